"""One character from a 128-wide state: a chain head in C++, and a softmax over all of Unicode."""

from collections.abc import Iterator

import numpy as np
from harness import Context, Row, best_time


def run(context: Context) -> Iterator[Row]:
    random = np.random.default_rng(0)
    weights = random.random((1_112_071, 128), np.float32) - 0.5
    state = random.random(128, np.float32)

    def draw() -> object:
        logits = weights @ state
        logits -= logits.max()
        sums = np.exp(logits, out=logits).cumsum(out=logits)
        return sums.searchsorted(np.float32(random.random()) * sums[-1])

    peer = best_time(draw)
    for book in ("segment-4", "coprime-4", "rs-4"):
        times = context.ours("bench_chain", book)
        yield Row(f"{book} chain, build", times.pop("build"), "one softmax", peer)
        times["draw 64"] /= 64
        for job, seconds in times.items():
            yield Row(f"{book} chain, {job}", seconds, "BLAS softmax", peer)
