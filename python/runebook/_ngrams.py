"""The n-gram code."""

from typing import Any, Literal

import numpy as np

from runebook import _core
from runebook._arrays import Array, ArrayLike, as_csr
from runebook._batch import Batch
from runebook._errors import Error
from runebook._options import whole_number

Source = str | bytes | ArrayLike | Batch


class NgramCode(_core.NgramCode):
    """Gives each character a sparse row that also tells which characters came before it.

    `NgramCode(n, rows, slices)` has `slices` moduli for each order from 1 to `n`, and at most
    `rows * slices` columns. `NgramCode(line)` opens a saved one.

    A source is a text, a padded `Batch`, or ids whose last axis is the sequence. Text is not
    normalised. To go on with a sequence, put its last `n - 1` ids first and drop their rows.
    """

    def __init__(self, n: int | str | _core.NgramCode = 3, rows: int = 8192, slices: int = 8):
        if isinstance(n, str | _core.NgramCode):
            if (rows, slices) != (8192, 8):
                raise Error("a line has its own moduli, so it takes neither rows nor slices")
            super().__init__(n if isinstance(n, str) else n.line)
        else:
            sizes = whole_number("rows", rows), whole_number("slices", slices)
            super().__init__(whole_number("n", n), *sizes)

    def __repr__(self) -> str:
        return f"NgramCode({self.line!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.line,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NgramCode) and self.line == other.line

    def __hash__(self) -> int:
        return hash(self.line)

    def indices(
        self, source: Source, *, invalid: Literal["error", "replace"] = "error", threads: int = 1
    ) -> Array:
        """Returns the int32 columns of each row's ones. The row of padding holds `dimension`."""
        return self._indices(_ids_or_text(source), invalid, threads)

    def sparse(
        self,
        source: Source,
        dtype: Any = np.float32,
        *,
        invalid: Literal["error", "replace"] = "error",
        threads: int = 1,
    ) -> Any:
        """Returns a `scipy.sparse.csr_array` with a row for each id, sequence after sequence."""
        return as_csr(self._sparse(_ids_or_text(source), invalid, threads), self.dimension, dtype)


def _ids_or_text(source: Source) -> str | bytes | ArrayLike:
    if not isinstance(source, Batch):
        return source
    if isinstance(source["input_ids"], list):
        raise Error("a batch without padding has no common shape; pass each of its input_ids")
    return source["input_ids"]
