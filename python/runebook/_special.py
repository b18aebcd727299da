"""Special tokens, as the parts of a text name them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Special:
    """Places a special token or a marker in a text: `tokenizer([[Special("user"), "Hello"]])`."""

    name: str

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise TypeError(f"the name of a special token must be a str, not {self.name!r}")
        self.name.encode()  # This names a lone surrogate, which the library cannot be given.


Names: TypeAlias = str | Special | Iterable[str | Special] | None


def as_names(option: str, tokens: Names) -> list[str]:
    """Takes one token or several, each as a name or a `Special`."""
    if isinstance(tokens, set | frozenset):
        raise TypeError(f"{option} must be a list, since a set has another order in each process")
    if isinstance(tokens, Mapping):
        raise TypeError(f"{option} must be a list of names, not a mapping")
    several = [tokens] if isinstance(tokens, str | Special) else [] if tokens is None else tokens
    return [(token if isinstance(token, Special) else Special(token)).name for token in several]
