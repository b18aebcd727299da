"""Exact decoding against the faster of FAISS IndexFlatIP and a BLAS product with argmax."""

from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from harness import Context, Row, best_time, peak_memory
from numpy_peer import Array, Peer

# Each alphabet has noise levels, with None for pure noise.
CASES: dict[str, list[float | None]] = {
    "utf8:4": [0, 0.2, 0.5, None],
    "utf8:3": [0.2, None],
    "utf8:2": [0.2],
}


def blas_search(table: Array, vectors: Array) -> Array:
    """In tiles of the table, so that the scores stay in the cache."""
    best = np.full(len(vectors), -np.inf, np.float32)
    found = np.zeros(len(vectors), np.int64)
    rows = np.arange(len(vectors))
    for first in range(0, len(table), 4096):
        scores = vectors @ table[first : first + 4096].T
        columns = scores.argmax(axis=1)
        values = scores[rows, columns]
        better = values > best
        best[better], found[better] = values[better], first + columns[better]
    return found


def compare(context: Context, book: str, cases: list[float | None]) -> Iterator[Row]:
    peer = Peer(context, book)
    table = peer.dense_rows(np.arange(1, len(peer.indices)))
    table /= np.sqrt(
        (peer.indices[1:] < peer.dimension).sum(axis=1, keepdims=True, dtype=np.float32)
    )
    # An exhaustive search takes the same time whatever the vectors hold. It finds only the best.
    probe = peer.noisy_rows(128 if len(table) > 100_000 else 256, None)
    searches = {"BLAS": partial(blas_search, table)}
    if book != "wide-4":  # Its table takes 9 GB, and FAISS would copy it.
        index = faiss.IndexFlatIP(table.shape[1])
        index.add(np.ascontiguousarray(table))
        searches["FAISS"] = partial(index.search, k=1)
    many, one = (
        min(
            (best_time(partial(search, some), repeats=1) / len(some), name)
            for name, search in searches.items()
        )
        for some in (probe, probe[:1])
    )
    path, answers = context.scratch / "vectors.npy", context.scratch / "ids.npy"
    for noise in cases:
        np.save(path, vectors := peer.noisy_rows(256, noise))
        ours = context.ours("bench_decode", path, book, answers, least=0.01)
        if noise != 0 and not np.array_equal(
            np.load(answers)[:4] - 1, blas_search(table, vectors[:4])
        ):
            raise RuntimeError(f"{book} and the exhaustive search disagree")
        job = f"{book} " + ("pure noise" if noise is None else f"noise {noise}")
        yield Row(f"{job}, best", ours["decode"] / 256, many[1], many[0])
        yield Row(f"{job}, best five", ours["best five"] / 256, many[1], many[0])
        yield Row(f"{job}, one vector", ours["alone"], one[1], one[0])
        if noise is None:
            yield Row(f"{job}, a draw", ours["sample"] / 256, many[1], many[0])
    if book == "rs-4":
        memory = peak_memory(
            context.tool, "decode", path, "-c", book, "-o", context.scratch / "text"
        )
        yield Row(f"{book} pure noise, the tool's memory", memory, unit="B")


def run(context: Context) -> Iterator[Row]:
    for alphabet, cases in CASES.items():
        for book in context.presets(alphabet):
            yield from compare(context, book, cases)
