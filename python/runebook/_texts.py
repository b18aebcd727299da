"""The one rule that turns a container into texts, for every call that takes some.

A text is a str or bytes. A missing one (None, NaN, pandas' NA, or an Arrow null) is empty.
"""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from runebook._special import Special


def is_missing(item: object) -> bool:
    if isinstance(item, float | np.floating):
        return bool(np.isnan(item))
    pandas = sys.modules.get("pandas")
    return item is None or (pandas is not None and (item is pandas.NA or item is pandas.NaT))


def as_text(item: Any) -> Any:
    """The extension calls this for an item that is no string, and refuses any result but one."""
    if isinstance(item, Special):
        raise TypeError("a Special must be in a list of parts, as in [[Special(name), text]]")
    item = _unwrapped(item)
    return "" if is_missing(item) else item


def as_list(items: Any, name: str, of: str = "strings") -> list[Any]:
    """Returns the items of any one-dimensional container. The other arguments are for a message."""
    # Iterating over these would give characters, keys, or the names of columns.
    is_table = hasattr(items, "columns") or hasattr(items, "column_names")
    if is_table or isinstance(items, str | bytes | Mapping):
        kind = type(items).__name__
        raise TypeError(f"{name} must be a list of {of} or one column of {of}, not {kind}")
    for method in ("to_pylist", "to_list"):
        if hasattr(items, method):
            return list(getattr(items, method)())
    if not isinstance(items, Iterable) and not hasattr(items, "__getitem__"):
        raise TypeError(f"{name} must be a list of {of}, not {type(items).__name__}")
    return list(items)


def as_texts(items: Any, name: str = "the texts") -> Any:
    """Returns a list, or an Arrow column that the extension reads in place."""
    if type(items) is list:
        return items
    is_arrow = hasattr(items, "__arrow_c_array__") or hasattr(items, "__arrow_c_stream__")
    # pandas offers Arrow for any column, but has to convert those that are not stored so.
    if (
        hasattr(items, "iloc")
        and getattr(getattr(items, "dtype", None), "storage", "") != "pyarrow"
    ):
        is_arrow = False
    return items if is_arrow else as_list(items, name)


def as_sentences(items: Any) -> list[Any]:
    """Returns what `as_texts` does for each sentence. One list of words is a batch of one."""
    sentences = [_unwrapped(item) for item in as_list(items, "the sentences", "lists of words")]
    if isinstance(next((s for s in sentences if not is_missing(s)), None), str | bytes):
        return [sentences]
    return [
        [] if is_missing(words) else as_texts(words, f"sentence {i}")
        for i, words in enumerate(sentences)
    ]


def arrow_capsules(column: Any) -> tuple[Any, ...]:
    """Returns a schema and an array, or else a stream, by the Arrow PyCapsule interface."""
    if hasattr(column, "__arrow_c_array__"):
        schema, array = column.__arrow_c_array__()
        return schema, array
    return (column.__arrow_c_stream__(),)


def _unwrapped(item: Any) -> Any:
    """Iterating over a pyarrow array gives wrappers around its values."""
    return item.as_py() if hasattr(item, "as_py") else item
