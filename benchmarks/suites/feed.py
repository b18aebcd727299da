"""The embedding layer against PyTorch, and padded batches against NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from harness import Context, Row, best_time
from numpy_peer import Array, Peer, code_points

from suites.encode import BOOKS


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


def run(context: Context) -> Iterator[Row]:
    text = context.text(1_000_000)
    lines = [line for line in text[20_000:].split("\n") if 30 <= len(line) <= 120][:64]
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
                yield Row(job, ours[f"embed{width}_new"], "PyTorch", theirs, 2)

        ours = context.ours(
            "bench_encode", context.save("lines.txt", "\n".join(lines)), book, only="^batch"
        )
        for form in ("ids", "indices"):
            ways = (partial(way, peer.table(form), lines) for way in (pad_by_mask, pad_by_dtype))
            yield Row(
                f"{book} batch of 64 {form}", ours[f"batch_{form}"], "NumPy", best_time(*ways), 10
            )
        yield Row(
            f"{book} batch of 64 f32", ours["batch_f32"], "memset", ours["batch_memset"], 1 / 1.5
        )
