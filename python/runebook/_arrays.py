"""Brings the arrays of any library into a shape that the extension reads in place."""

import math
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from runebook._errors import Error

IGNORED = -100
"""The label that PyTorch's cross-entropy skips."""

Array: TypeAlias = NDArray[Any]
ArrayLike: TypeAlias = Any
"""A NumPy array, a CPU tensor, nested lists, or anything else that NumPy can convert."""


def is_tensor(values: object) -> bool:
    """Tests for a PyTorch tensor. It refuses one in a trace, which cannot record the library."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(values, torch.Tensor):
        return False
    if torch.jit.is_tracing() or getattr(torch.compiler, "is_exporting", bool)():
        raise Error(
            "this call runs in runebook's C++ library, so a traced or exported graph would hold "
            "only its result for the example; make the call outside the model"
        )
    return True


def as_numpy(values: ArrayLike) -> Array:
    """Shares the memory where NumPy can. A tensor may have a gradient."""
    if is_tensor(values):
        values = values.detach()
        if "bfloat16" in str(values.dtype):
            values = values.float()
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.name != "bfloat16":
        raise TypeError(f"expected a rectangular array of real numbers, not of {array.dtype}")
    return array.astype(np.float32)


def as_rows(array: Array, floats: bool = False) -> Array:
    """Flattens the leading dimensions. It copies only if the cells of a row are not neighbours."""
    if array.ndim == 0:
        raise TypeError("expected an array of rows, not one number")
    dtype = array.dtype.newbyteorder("=")
    if floats or dtype.itemsize > 8:
        dtype = np.dtype(np.float32 if np.can_cast(dtype, np.float32) else np.float64)
    rows = np.require(array, dtype, "A").reshape(math.prod(array.shape[:-1]), array.shape[-1])
    return rows if rows.strides[1] == rows.itemsize else np.ascontiguousarray(rows)


def as_ids(source: ArrayLike) -> Array:
    """Returns contiguous int32 or int64. The extension calls this for a source that is no text."""
    if isinstance(source, bytearray | memoryview):
        raise TypeError(f"UTF-8 text must be bytes, not {type(source).__name__}")
    ids = np.asarray(source.detach() if is_tensor(source) else source)
    if ids.dtype.kind not in "iu" and ids.size:
        raise TypeError("expected str, bytes or integer ids; a Tokenizer takes a list of texts")
    if ids.dtype == np.int32 and ids.flags.carray:
        return ids
    return np.require(ids, np.int32 if ids.dtype == np.int32 else np.int64, ["C", "A"])


def as_csr(arrays: tuple[Array, Array, Array], columns: int, dtype: Any) -> Any:
    """Wraps the extension's values, indices and offsets as a SciPy array, without a copy."""
    from scipy.sparse import csr_array

    data, indices, offsets = arrays
    typed = (data.astype(dtype, copy=False), indices, offsets)
    return csr_array(typed, shape=(len(offsets) - 1, columns), copy=False)


def without_ignored(labels: ArrayLike) -> ArrayLike:
    """Turns the padding of labels into PAD, and leaves a text as it is."""
    if isinstance(labels, str | bytes):
        return labels
    ids = as_ids(labels)
    return np.where(ids == IGNORED, 0, ids)


def as_output(out: ArrayLike) -> ArrayLike:
    """Prepares the argument `out` for the extension, which is about to write to it."""
    if not is_tensor(out):
        return out
    if out.requires_grad:
        raise Error("out must not require a gradient, since autograd cannot record the call")
    # Autograd then notices if it saved the tensor for a backward pass that is still to come.
    sys.modules["torch"].autograd.graph.increment_version(out)
    return out.__dlpack__()
