"""Turns the samples of a PyTorch data set into a batch of tensors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from runebook._arrays import IGNORED
from runebook._errors import Error
from runebook._texts import as_list, is_missing
from runebook._tokenizer import Tokenizer

_NUMBERS = (int, float, np.number, np.bool_)


def collate(
    samples: Sequence[Any],
    tokenizer: Tokenizer,
    text: str = "text",
    text_pair: str | None = None,
    is_split_into_words: bool = False,
    label_keys: str | Sequence[str] = "labels",
    labels_by_word: bool = False,
) -> dict[str, Any]:
    """Tokenizes samples into a dictionary of tensors. Bind the tokenizer with `functools.partial`.

    A sample is a text, a tuple of a text and its label, or a mapping with the text under the key
    `text`. The tokenizer's arrays become int64. Labels, and a mapping's other values, are stacked
    into tensors where they are numbers or sequences of numbers, and are otherwise lists.

    Labels are the values under `label_keys`. If split words have a sequence with a label for each,
    every row gets the label of its word, and the other rows get -100. With `labels_by_word`, there
    is instead a label for each vector that `TextEmbedding` gives for `pool=batch["word_ids"]`.
    """
    names = (label_keys,) if isinstance(label_keys, str) else tuple(label_keys or ())
    records = [_as_record(sample, text, names, is_split_into_words) for sample in samples]
    texts = _take(records, text, is_split_into_words)
    pairs = None if text_pair is None else _take(records, text_pair, is_split_into_words)
    batch = tokenizer(texts, pairs, is_split_into_words=is_split_into_words)
    if isinstance(batch["input_ids"], list):
        raise Error("tensors need a tokenizer that pads")
    keys = [*batch, "word_ids"] if is_split_into_words else batch
    tensors = {key: torch.from_numpy(batch[key]).long() for key in keys}

    # Each window of a long text gets the values of its sample.
    origins = batch["overflow_to_sample_mapping"].tolist()
    others = {}
    named = () if names == ("labels",) else names  # Samples need no labels, unless they are named.
    for key in dict.fromkeys([*named, *(key for record in records for key in record)]):
        if "position_ids" in batch:
            raise Error(f"a packed block holds several samples, so it cannot carry their {key!r}")
        values = _take(records, key)
        if key in names:
            values = [_as_labels(value) for value in values]
        if key in names and is_split_into_words and any(map(_is_sequence, values)):
            words = tensors["word_ids"]
            if pairs is not None:
                words = words.masked_fill(tensors["token_type_ids"] == 1, -1)
            if labels_by_word:
                words = _present(words)
            padded = [_with_ignored(values[i], len(texts[i]), i, key) for i in range(len(values))]
            others[key] = _stack([padded[i][words[row]] for row, i in enumerate(origins)], key)
        else:
            others[key] = _stack([values[i] for i in origins], key)
    return {**others, **tensors}


def _as_record(sample: Any, text: str, names: Sequence[str], has_words: bool) -> dict[str, Any]:
    if isinstance(sample, Mapping):
        return dict(sample)
    if not isinstance(sample, tuple) or (has_words and all(isinstance(w, str) for w in sample)):
        return {text: sample}
    if len(sample) != 1 + len(names):
        raise Error(
            f"a sample that is a tuple must be ({', '.join((text, *names))}), but one has "
            f"{len(sample)} items; for a pair of texts, use a mapping and pass text_pair="
        )
    return dict(zip((text, *names), sample, strict=True))


def _take(records: list[dict[str, Any]], key: str, has_words: bool = False) -> list[Any]:
    """Removes one key from every record, and returns its values."""
    for i, record in enumerate(records):
        if key not in record:
            raise Error(f"sample {i} has no key {key!r}")
    values = [record.pop(key) for record in records]
    if not has_words:
        return values
    return [[] if is_missing(v) else as_list(v, f"sample {i}") for i, v in enumerate(values)]


def _is_sequence(value: Any) -> bool:
    is_sized = hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0
    return is_sized and not isinstance(value, str | bytes | Mapping)


def _as_tensor(value: Any) -> Any:
    """The one rule for numbers: an array or a sequence of them, of any type, is one tensor."""
    if isinstance(value, Tensor) or not _is_sequence(value):
        return value
    try:
        array = np.array(value)
        if array.dtype == object:
            array = np.array(array.tolist())
    except ValueError:  # Its items differ in shape.
        return value
    if array.dtype.kind not in "biuf":
        return value
    tensor = torch.from_numpy(array.astype(array.dtype.newbyteorder("="), copy=False))
    if hasattr(value, "dtype") or array.dtype.kind != "f":
        return tensor
    # Python's floats have no type of their own to keep, and an empty list has none at all.
    return tensor.to(torch.get_default_dtype() if array.size else torch.long)


def _as_labels(value: Any) -> Any:
    """PyTorch's losses take int64, or floats of the model's type."""
    labels = torch.as_tensor(value) if isinstance(value, _NUMBERS) else _as_tensor(value)
    is_integer = isinstance(labels, Tensor) and not labels.is_floating_point()
    return labels.long() if is_integer and labels.dtype != torch.bool else labels


def _with_ignored(labels: Any, words: int, sample: int, key: str) -> Tensor:
    """Appends the label of the rows that are in no word, whose word id is -1."""
    if words == 0 and not _is_sequence(labels):
        return torch.tensor([IGNORED])
    if not isinstance(labels, Tensor) or labels.dim() == 0:
        raise Error(f"sample {sample} must have a number for each word under {key!r}")
    if len(labels) != words:
        raise Error(f"sample {sample} has {len(labels)} labels for {words} words under {key!r}")
    return torch.cat([labels, torch.full((1, *labels.shape[1:]), IGNORED)])


def _present(word_ids: Tensor) -> Tensor:
    """Returns each word id up to the highest, or -1 in a sequence that lacks that word."""
    count = int(word_ids.max()) + 1 if word_ids.numel() else 0
    return word_ids.new_full((len(word_ids), count + 1), -1).scatter(1, word_ids + 1, word_ids)[
        :, 1:
    ]


def _stack(values: list[Any], key: str) -> Any:
    """PyTorch's own collation goes through sequences item by item, which transposes them."""
    values = [_as_tensor(value) for value in values]
    if all(isinstance(value, Mapping) and value.keys() == values[0].keys() for value in values):
        return {name: _stack([value[name] for value in values], name) for name in values[0]}
    if all(isinstance(value, _NUMBERS) for value in values):
        is_too_large = any(isinstance(value, int) and abs(value) >= 2**63 for value in values)
        return values if is_too_large else torch.from_numpy(np.array(values))
    if not all(isinstance(value, Tensor) for value in values):
        return values
    if any(value.shape != values[0].shape for value in values):
        raise Error(
            f"the values under {key!r} differ in length; if they are the labels of words, pass "
            "is_split_into_words=True and name the key in label_keys, and otherwise remove them"
        )
    return torch.stack(values)
