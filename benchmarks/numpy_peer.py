"""NumPy and SciPy at their best: a table by code point that is built beforehand, and `take`."""

import subprocess
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
from harness import Context

Array = np.ndarray[Any, Any]
TYPES = {"f64": np.float64, "f32": np.float32, "u8": np.uint8}


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


class Peer:
    def __init__(self, context: Context, book: str):
        self.context = context
        self.book = book
        self.tables: dict[str, Array] = {}

    def export(self, form: str) -> Array:
        path = self.context.scratch / "table.npy"
        command = [str(self.context.tool), "table", "-c", self.book, "--as", form, "-o", str(path)]
        subprocess.run(command, check=True)
        table: Array = np.load(path)
        path.unlink()
        return table

    @cached_property
    def lookup(self) -> Array:
        lookup = self.export("lookup")
        return lookup[: np.flatnonzero(lookup >= 0)[-1] + 1]

    @cached_property
    def indices(self) -> Array:
        return self.export("indices")

    @cached_property
    def dimension(self) -> int:
        return int(self.indices[0, 0])  # The row of PAD is all filler.

    def dense_rows(self, ids: Array) -> Array:
        rows = np.zeros((len(ids), self.dimension + 1), np.float32)
        np.put_along_axis(rows, self.indices[ids], 1, axis=1)
        return rows[:, :-1]

    def noisy_rows(self, count: int, noise: float | None) -> Array:
        """The rows of random ids with Gaussian noise, or for None that noise alone."""
        random = np.random.default_rng(0)
        rows = self.dense_rows(random.integers(1, len(self.indices), count))
        normal = random.standard_normal((count, self.dimension), np.float32)
        return normal if noise is None else rows + np.float32(noise) * normal

    def table(self, form: str) -> Array:
        if form not in self.tables:
            if form == "ids":
                self.tables[form] = self.lookup
            elif form in ("f32", "f64"):
                self.tables[form] = self.table("u8").astype(TYPES[form])
            else:
                self.tables[form] = self.export("dense" if form == "u8" else form)[self.lookup]
        return self.tables[form]

    def job(self, name: str, text: str) -> Callable[[], object]:
        """The peer's way to do the job that bench_encode calls `name`."""
        form, memory = name.split("_")
        if form == "csr":
            return self.csr(text, memory == "reused")
        table = self.table(form)
        # Any mode but "raise" lets NumPy write straight into `out`.
        out = table.take(code_points(text), axis=0) if memory == "reused" else None
        return lambda: table.take(code_points(text), axis=0, out=out, mode="clip")

    def csr(self, text: str, reused: bool) -> Callable[[], object]:
        table, dimension = self.table("indices"), self.dimension
        weights = (table < dimension).sum(axis=1, dtype=np.int32)
        uniform = weights[32] == weights.min() == weights.max()

        def build() -> Any:
            points = code_points(text)
            indices = table.take(points, axis=0, mode="clip").ravel()
            if uniform:
                offsets = np.arange(0, indices.size + 1, table.shape[1], dtype=np.int32)
            else:
                indices = indices[indices < dimension]
                offsets = np.zeros(len(points) + 1, np.int32)
                np.cumsum(weights.take(points, mode="clip"), out=offsets[1:])
            arrays = (np.ones(indices.size, np.float32), indices, offsets)
            return scipy.sparse.csr_array(arrays, shape=(len(points), dimension), copy=False)

        if not reused:
            return build
        matrix = build()
        padded = np.empty((len(text), table.shape[1]), np.int32)
        starts = np.arange(len(text) + 1, dtype=np.int32)

        def refill() -> object:
            """Writes all three arrays of the same matrix again, as `sparse_into` does."""
            points = code_points(text)
            if uniform:
                table.take(points, axis=0, out=matrix.indices.reshape(padded.shape), mode="clip")
                np.multiply(starts, table.shape[1], out=matrix.indptr)
            else:
                flat = table.take(points, axis=0, out=padded, mode="clip").ravel()
                matrix.indices[:] = flat[flat < dimension]
                np.cumsum(weights.take(points, mode="clip"), out=matrix.indptr[1:])
            matrix.data.fill(1)
            return matrix

        return refill
