"""Exact decoding against the faster of FAISS IndexFlatIP and a BLAS product with argmax."""

import json
import subprocess
from collections.abc import Iterator

import faiss
import numpy as np
from harness import Context, Row, best_time, peak_memory
from numpy_peer import Array, Peer

# Each alphabet has noise levels, with None for pure noise, and the target for each.
CASES: dict[str, dict[float | None, float | None]] = {
    "utf8:4": {0: 10_000, 0.2: 1000, 0.4: None, 0.5: None, None: 2},
    "utf8:3": {0.2: 100, None: 2},
    "utf8:2": {0.2: 5},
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


def compare(context: Context, book: str, cases: dict[float | None, float | None]) -> Iterator[Row]:
    rows = Peer(context, book).export("dense")[1:]
    table = rows.astype(np.float32)
    table /= np.sqrt(table.sum(axis=1, keepdims=True))
    index = faiss.IndexFlatIP(table.shape[1])
    index.add(table)
    random = np.random.default_rng(0)
    batch = 128 if len(table) > 100_000 else 256
    # An exhaustive search takes the same time whatever the vectors hold.
    probe = random.normal(size=(batch, table.shape[1])).astype(np.float32)
    peers = {
        "FAISS": best_time(lambda: index.search(probe, 1), repeats=1) / batch,
        "BLAS": best_time(lambda: blas_search(table, probe), repeats=1) / batch,
    }
    name = min(peers, key=lambda peer: peers[peer])
    path, answers = context.scratch / "vectors.npy", context.scratch / "ids.npy"
    for noise, target in cases.items():
        count = 256 if noise is None else (20_000 if noise < 0.3 else 2048)
        vectors = random.normal(0, 1 if noise is None else noise, (count, table.shape[1]))
        if noise is not None:
            vectors += rows[random.integers(len(rows), size=count)]
        np.save(path, vectors := vectors.astype(np.float32))
        ours = context.ours("bench_decode", path, book, answers)["decode"] / count
        if not np.array_equal(np.load(answers)[:16] - 1, blas_search(table, vectors[:16])):
            raise RuntimeError(f"{book} and the exhaustive search disagree")
        what = "pure noise" if noise is None else f"noise {noise}"
        yield Row(f"{book} {what}, a vector", ours, name, peers[name], target)
    if book == "rs-4":
        memory = peak_memory(
            context.tool, "decode", path, "-c", book, "-o", context.scratch / "text"
        )
        yield Row(f"{book} pure noise, the tool's memory", memory, "64 MB", 64e6, 1, "B")


def run(context: Context) -> Iterator[Row]:
    command = [str(context.tool), "info", "--presets", "--json"]
    for preset in json.loads(subprocess.run(command, capture_output=True, check=True).stdout):
        # The peers would need a table of 9 GB for wide-4, which is meant for input only.
        if preset["preset"] != "wide-4" and (cases := CASES.get(preset["codebook"].split("/")[0])):
            yield from compare(context, preset["preset"], cases)
