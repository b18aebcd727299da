"""Chains, which predict a character one block at a time. This file gives them their shapes."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from runebook import _core
from runebook._arrays import IGNORED, Array, ArrayLike, as_numpy, as_rows, without_ignored
from runebook._codebook import Codebook, IdSet, sampling_arguments
from runebook._options import whole_number
from runebook._tokenizer import Tokenizer

Model: TypeAlias = Callable[[Array, Array], ArrayLike]
"""`model(rows, prefixes)` returns the logits of the next step for each prefix.

`prefixes` has the shape [n, step], and `rows` has the row of the batch that each belongs to.
"""

Allowed: TypeAlias = str | ArrayLike | IdSet | None


class Chain:
    """The steps of a codebook's ids, and the columns that can follow each prefix of steps.

    A softmax over those columns at each step gives an exact distribution over the `allowed`
    characters or ids, or over all ids but PAD. It is immutable, and safe to share between threads.
    A `Tokenizer` stands for the code `segment` over its ids.

    In a call, `allowed` works as a mask on one softmax over all ids would.
    """

    def __init__(self, codebook: Codebook | Tokenizer | str, allowed: Allowed = None):
        if isinstance(codebook, Tokenizer):
            alphabet = codebook.codebook.line.partition("/")[0]
            codebook = f"{alphabet}/segment" + ":2" * alphabet.startswith("utf8:1")
        book = Codebook(codebook)
        self._core = _core.Chain(book, None if allowed is None else book.id_set(allowed))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.codebook, self.allowed)

    @property
    def codebook(self) -> Codebook:
        return Codebook(self._core.codebook())

    @property
    def allowed(self) -> Array | None:
        """The allowed ids in ascending order, or None if all are."""
        return self._core.allowed()

    @property
    def widths(self) -> list[int]:
        """The number of logits at each step."""
        return [width for _, width in self._core.blocks()]

    def steps(self, source: str | bytes | ArrayLike) -> Array:
        """Returns each character's column at each step, with -100 after its last and for PAD."""
        ids = self.codebook.ids(without_ignored(source))
        return self._core.steps(ids.ravel()).reshape(*ids.shape, len(self.widths))

    def next(self, prefix: Sequence[int] = ()) -> Array:
        """Returns the columns that can follow some steps. A whole id has none."""
        return self._core.next(_columns(prefix))

    def find(self, steps: Sequence[int]) -> int | None:
        """Returns the id that has exactly these steps, if any."""
        return self._core.find(_columns(steps))

    def log_probabilities(
        self, model: Model, ids: str | ArrayLike, *, allowed: Allowed = None
    ) -> Array:
        """Returns the log-probability of each id: 0 for PAD, and -inf if it is ruled out."""
        wanted = self.codebook.ids(without_ignored(ids))
        logs = self._core.log_probabilities(
            for_rows(model, wanted.size), self._set(allowed), wanted.ravel()
        )
        return logs.reshape(wanted.shape)

    def log_softmax(self, model: Model, rows: int, allowed: str | ArrayLike | IdSet) -> Array:
        """Returns the log-probabilities of all the allowed ids, in ascending order of those."""
        return self._core.log_softmax(for_rows(model, rows), self.codebook.id_set(allowed))

    def top_k(
        self, model: Model, rows: int, k: int, *, allowed: Allowed = None
    ) -> tuple[Array, Array]:
        """Returns exactly the `k` likeliest ids of each row, and their log-probabilities."""
        k = whole_number("k", k, 1, sys.maxsize)
        return self._core.top_k(for_rows(model, rows), self._set(allowed), k)

    def sample(
        self,
        model: Model,
        rows: int,
        *,
        temperature: float | None = 1.0,
        top_k: int | None = None,
        top_p: float | None = 1.0,
        seed: int | None = None,
        allowed: Allowed = None,
    ) -> Array:
        """Draws an id for each row. The options are those of `Codebook.sample`."""
        options = sampling_arguments(temperature, top_k, top_p, seed)
        return self._core.sample(for_rows(model, rows), self._set(allowed), *options)

    def _set(self, allowed: Allowed) -> IdSet | None:
        return None if allowed is None else self.codebook.id_set(allowed)


def _columns(steps: Sequence[int]) -> list[int]:
    """Drops the -100 that `steps` pads with. No step has a column of 2^31."""
    return [int(column) if 0 <= column < 2**31 else 2**31 for column in steps if column != IGNORED]


def for_rows(model: Model, count: int) -> tuple[int, Callable[[Array, Array], Array]]:
    """Returns a model as the extension takes it."""
    return whole_number("rows", count), lambda *given: as_rows(as_numpy(model(*given)), floats=True)
