"""The result of a tokenizer: a mapping whose arrays are computed when they are first read."""

import functools
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

import numpy as np

from runebook import _core
from runebook._arrays import Array, as_numpy
from runebook._options import real_number, seed_bits


class Batch(MutableMapping[str, Any]):
    """NumPy arrays under the names that Hugging Face uses, with a row for each sequence.

    Iteration gives a model's inputs: "input_ids", "attention_mask" and "indices", and for pairs
    "token_type_ids". The keys "offset_mapping", "word_ids", "position_ids", "special_tokens_mask",
    "length" and "overflow_to_sample_mapping" can always be read, and cost nothing until they are.
    Without padding, a value is a list with an array for each sequence. "indices" and `masked`
    follow changes to "input_ids". The other keys describe the text as it was encoded.
    """

    __slots__ = ("_encoded", "_indexed", "_keys", "_tokenizer", "_values")

    def __init__(self, tokenizer: _core.Tokenizer, encoded: _core.Encoded, keys: tuple[str, ...]):
        self._tokenizer = tokenizer
        self._encoded = encoded
        self._keys = keys
        self._values: dict[str, Any] = {}
        # What `_snapshot` gave for the ids that the value of "indices" belongs to.
        self._indexed: object = None

    def __getitem__(self, key: str) -> Any:
        values = self._values
        if key == "indices":
            self._update_indices()
        elif key not in values:
            rows = _COMPUTE[key](self._encoded)
            values[key] = rows if key in _OF_SEQUENCES else self._split(rows)
        return values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._values[key] = value
        if key == "input_ids":
            self._values.pop("indices", None)
        elif key == "indices":
            self._indexed = self._snapshot()
        if key not in self._keys:
            self._keys += (key,)

    def pop(self, key: str, *default: Any) -> Any:
        return default[0] if default and key not in self else super().pop(key)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        if key != "input_ids":  # The indices still follow from them.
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
        if "indices" in self._values:
            self._update_indices()
        saved = self._tokenizer.saved()
        return _restore, (saved, self._encoded.arguments(), self._keys, self._values)

    def masked(self, probability: float = 0.15, *, seed: int) -> "Batch":
        """Returns a copy for masked language modelling, with some characters replaced by MSK.

        Its "labels" have the hidden ids, and -100 elsewhere. The draws depend only on the seed and
        on a sequence's own ids, so use a new seed for each epoch.
        """
        ids, labels = self._encoded.masked(
            self._ids(), real_number("probability", probability), seed_bits(seed)
        )
        copy = Batch(self._tokenizer, self._encoded, self._keys)
        copy._values = dict(self._values)
        copy.update(input_ids=self._split(ids), labels=self._split(labels))
        return copy

    def _split(self, values: Array) -> Array | list[Array]:
        return values if self._tokenizer.pads else _cut(values, self._encoded.lengths())

    def _ids(self) -> Array:
        ids = self["input_ids"]
        if not self._tokenizer.pads:
            return np.concatenate([np.zeros(0, np.int32), *(row for row in ids if len(row))])
        return ids if type(ids) is np.ndarray else as_numpy(ids)

    def _snapshot(self) -> object:
        """The caller can change the ids in place, which only a comparison with a copy shows."""
        ids = self["input_ids"]
        if type(ids) is np.ndarray:
            return ids.shape, ids.tobytes()
        rows = ids if isinstance(ids, list) else [ids]
        # Looking at a tensor on another device would wait for it.
        return [as_numpy(row).tobytes() for row in rows if getattr(row, "is_cpu", True)]

    def _update_indices(self) -> None:
        seen = self._snapshot()
        if seen == self._indexed and "indices" in self._values:
            return
        rows: Any = self._tokenizer.codebook.indices(self._ids())
        if not self._tokenizer.pads:
            rows = _cut(rows, [len(row) for row in self["input_ids"]])
        self._values["indices"], self._indexed = rows, seen


def _cut(values: Array, lengths: Array | list[int]) -> list[Array]:
    ends = np.cumsum(lengths).tolist()
    return [values[begin:end] for begin, end in zip([0, *ends], ends, strict=False)]


def _word_ids(encoded: _core.Encoded) -> Array:
    """A text that was not split is one word."""
    ids = encoded.word_ids()
    return ids if ids.size else -encoded.special_mask().astype(np.int32)


_COMPUTE: dict[str, Callable[[_core.Encoded], Array]] = {
    "input_ids": lambda encoded: encoded.ids(),
    "attention_mask": lambda encoded: encoded.mask(),
    "token_type_ids": lambda encoded: encoded.type_ids().astype(np.int32),
    "offset_mapping": lambda encoded: encoded.offsets(),
    "word_ids": _word_ids,
    "position_ids": lambda encoded: encoded.position_ids(),
    "special_tokens_mask": lambda encoded: encoded.special_mask(),
    "length": lambda encoded: encoded.lengths(),
    "overflow_to_sample_mapping": lambda encoded: encoded.strings(),
}
_OF_SEQUENCES = ("length", "overflow_to_sample_mapping")


@functools.lru_cache(maxsize=4)
def _parsed(saved: str) -> _core.Tokenizer:
    """The batches that come from a worker process share one tokenizer, and so its cache of rows."""
    return _core.Tokenizer.parse(saved)


def _restore(
    saved: Any, arguments: tuple[Any, ...], keys: tuple[str, ...], values: dict[str, Any]
) -> Batch:
    # Release 0.2 pickled the whole Tokenizer.
    tokenizer = _parsed(saved) if isinstance(saved, str) else saved._core
    batch = Batch(tokenizer, tokenizer.encode(*arguments), keys)
    batch._values = dict(values)
    batch._indexed = batch._snapshot() if "indices" in values else None
    return batch
