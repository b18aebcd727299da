"""Brings the arrays of any library into a shape that the extension reads in place."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
ArrayLike: TypeAlias = Any
"""A NumPy array, a CPU tensor, nested lists, or anything else that NumPy can convert."""


def as_numpy(values: ArrayLike) -> Array:
    """Shares the memory where NumPy can. A tensor may have a gradient."""
    if hasattr(values, "detach"):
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
