"""The embedding layer against PyTorch, and padded batches against NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
import torch
from harness import Context, Row, best_time
from numpy_peer import Array, Peer, code_points

from suites.encode import BOOKS, peer_name


def embedding_bag(table: Array, weights: torch.Tensor, text: str) -> torch.Tensor:
    """The weights end in a row of zeros for the filler; padding_idx would take a slower path."""
    indices = torch.from_numpy(table.take(code_points(text), axis=0, mode="clip"))
    return torch.nn.functional.embedding_bag(indices, weights, mode="sum")


def pad_by_mask(table: Array, lines: list[str]) -> Array:
    lengths = np.fromiter(map(len, lines), np.int64, len(lines))
    points = np.zeros((len(lines), lengths.max()), np.intp)
    points[np.arange(points.shape[1]) < lengths[:, None]] = code_points("".join(lines))
    return table.take(points, axis=0, mode="clip")


def pad_by_dtype(table: Array, lines: list[str]) -> Array:
    """NumPy's own strings are padded code points. It cannot tell a final NUL from padding."""
    return table.take(np.array(lines).view(np.uint32).reshape(len(lines), -1), axis=0, mode="clip")


def pad_as_csr(pad: Callable[[], Array], dimension: int) -> object:
    """The row of padding is all filler, which must be left out."""
    indices = pad()
    is_one = indices < dimension
    offsets = np.zeros(indices.shape[0] * indices.shape[1] + 1, np.int32)
    np.cumsum(np.einsum("ijk->ij", is_one.view(np.uint8)), out=offsets[1:])
    arrays = (np.ones(offsets[-1], np.float32), indices[is_one], offsets)
    return scipy.sparse.csr_array(arrays, shape=(len(offsets) - 1, dimension), copy=False)


def batches(context: Context, lines: list[str]) -> Iterator[Row]:
    path = context.save("lines.txt", "\n".join(lines))
    for book in context.presets("utf8:4"):
        peer = Peer(context, book)
        ours = context.ours("bench_encode", path, book, only="^batch", least=0.005)
        peer.table("indices")[0] = peer.dimension  # Here the code point 0 stands for padding.
        for form in ("ids", "indices", "bits", "csr"):
            table = peer.table("indices" if form == "csr" else form)
            ways: list[Callable[[], Any]] = [
                partial(way, table, lines) for way in (pad_by_mask, pad_by_dtype)
            ]
            if form == "csr":
                ways = [partial(pad_as_csr, way, peer.dimension) for way in ways]
            theirs = best_time(*ways, least=0.005)
            yield Row(f"{book} batch of 64 {form}", ours[f"batch_{form}"], peer_name(form), theirs)
        yield Row(f"{book} batch of 64 f32", ours["batch_f32"], "memset", ours["batch_memset"])


def run(context: Context) -> Iterator[Row]:
    text = context.text(1_000_000)
    yield from batches(
        context, [line for line in text[20_000:].split("\n") if 30 <= len(line) <= 120][:64]
    )
    for book in BOOKS:
        peer = Peer(context, book)
        for length in (4096, 1_000_000):
            part = text[-length:]
            ours = context.ours("bench_encode", context.save("part.txt", part), book, only="^embed")
            for width in (64, 256):
                weights = torch.randn(peer.dimension + 1, width)
                theirs = best_time(
                    partial(embedding_bag, peer.table("indices"), weights, part), repeats=3
                )
                job = f"{book} embed {length} x {width}"
                yield Row(job, ours[f"embed{width}_new"], "PyTorch", theirs)
