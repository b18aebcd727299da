"""The result of a tokenizer: a mapping whose arrays are computed when they are first read."""

import operator
from collections.abc import Callable, Iterator, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from runebook import _core
from runebook._arrays import Array

if TYPE_CHECKING:
    from runebook._tokenizer import Tokenizer


class Batch(MutableMapping[str, Any]):
    """NumPy arrays under the names that Hugging Face uses, with a row for each sequence.

    Iteration gives a model's inputs: "input_ids", "attention_mask" and "indices", and for pairs
    "token_type_ids". The keys "offset_mapping", "word_ids", "special_tokens_mask", "length" and
    "overflow_to_sample_mapping" can always be read too, and cost nothing until they are.
    Without padding, a value is a list with an array for each sequence. "indices" and `masked`
    follow changes to "input_ids". The other keys describe the text as it was encoded.
    """

    __slots__ = ("_encoded", "_keys", "_tokenizer", "_values")

    def __init__(self, tokenizer: "Tokenizer", encoded: _core.Encoded, keys: tuple[str, ...]):
        self._tokenizer = tokenizer
        self._encoded = encoded
        self._keys = keys
        self._values: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        values = self._values
        if key not in values:
            rows = _COMPUTE[key](self)
            values[key] = (
                rows if self._tokenizer._pads or key in _OF_SEQUENCES else self._split(rows)
            )
        return values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._values[key] = value
        if key == "input_ids":
            self._values.pop("indices", None)
        if key not in self._keys:
            self._keys += (key,)

    def pop(self, key: str, *default: Any) -> Any:
        return default[0] if default and key not in self else super().pop(key)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._values.pop(key, None)
        self._keys = tuple(other for other in self._keys if other != key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return f"Batch({dict(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Encoding again is quicker than computing the arrays that nobody has asked for.
        return _restore, (self._tokenizer, self._encoded.arguments(), self._keys, self._values)

    def masked(self, probability: float = 0.15, *, seed: int) -> "Batch":
        """Returns a copy for masked language modelling, with some characters replaced by MSK.

        Its "labels" have the hidden ids, and -100 elsewhere. The draws depend only on the seed and
        on a sequence's own ids, so use a new seed for each epoch.
        """
        ids, labels = self._encoded.masked(
            np.asarray(self._ids()), probability, operator.index(seed) % 2**64
        )
        copy = Batch(self._tokenizer, self._encoded, self._keys)
        copy._values = dict(self._values)
        copy.update(input_ids=self._split(ids), labels=self._split(labels))
        return copy

    def _split(self, values: Array) -> Array | list[Array]:
        if self._tokenizer._pads:
            return values
        ends = np.cumsum(self._encoded.lengths()).tolist()
        return [values[begin:end] for begin, end in zip([0, *ends], ends, strict=False)]

    def _ids(self) -> Any:
        ids = self["input_ids"]
        return ids if self._tokenizer._pads else np.concatenate([np.zeros(0, np.int32), *ids])

    def _word_ids(self) -> Array:
        """A text that was not split is one word."""
        ids = self._encoded.word_ids()
        return ids if ids.size else -self._encoded.special_mask().astype(np.int32)


_COMPUTE: dict[str, Callable[[Batch], Array]] = {
    "input_ids": lambda batch: batch._encoded.ids(),
    "attention_mask": lambda batch: batch._encoded.mask(),
    "indices": lambda batch: batch._tokenizer.codebook.indices(batch._ids()),
    "token_type_ids": lambda batch: batch._encoded.type_ids().astype(np.int32),
    "offset_mapping": lambda batch: batch._encoded.offsets(),
    "word_ids": Batch._word_ids,
    "special_tokens_mask": lambda batch: batch._encoded.special_mask(),
    "length": lambda batch: batch._encoded.lengths(),
    "overflow_to_sample_mapping": lambda batch: batch._encoded.strings(),
}
_OF_SEQUENCES = ("length", "overflow_to_sample_mapping")


def _restore(
    tokenizer: "Tokenizer",
    arguments: tuple[Any, ...],
    keys: tuple[str, ...],
    values: dict[str, Any],
) -> Batch:
    batch = Batch(tokenizer, tokenizer._core.encode(*arguments), keys)
    batch._values = dict(values)
    return batch
