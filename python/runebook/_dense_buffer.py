"""Dense rows in memory that the library owns."""

from typing import Any, Literal

import numpy as np

from runebook import _core
from runebook._arrays import Array, ArrayLike
from runebook._codebook import Codebook
from runebook._options import whole_number


class DenseBuffer:
    """Room for `rows` dense rows. It remembers its ones, so a new text clears only those.

    For a wide code, that is several times as fast as `Codebook.dense` with `out=`. The arrays are
    read-only views of one piece of memory. Never write to it, not even through a tensor.
    They are float32 unless `dtype` says otherwise.
    """

    def __init__(self, codebook: Codebook | str, rows: int, dtype: Any = None):
        rows = whole_number("rows", rows, 1, 2**63 - 1)
        self._codebook = Codebook(codebook)
        own = np.dtype(np.float32 if dtype is None else dtype).newbyteorder("=")
        self._core = _core.DenseBuffer(self._codebook, rows, own.name)
        self._array: Array = self._core.memory().view(own).reshape(rows, -1)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty."""
        return type(self), (self._codebook, len(self._array), self._array.dtype)

    @property
    def array(self) -> Array:
        """All the rows. Those after the last text are padding."""
        return self._array.view()

    def encode(
        self,
        source: str | bytes | ArrayLike,
        *,
        invalid: Literal["error", "replace"] = "error",
        unknown: Literal["error", "unk"] = "error",
    ) -> Array:
        """Returns what `Codebook.dense` does, until the next call. An error changes nothing."""
        rows, shape = self._core.encode(source, invalid, unknown)
        return self._array[:rows].reshape(*shape, self._array.shape[1])
