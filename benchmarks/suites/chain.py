"""Drawing a character: chain heads and independent blocks, and a softmax over all of Unicode."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from harness import Context, Row, best_time
from numpy.typing import NDArray

Floats = NDArray[np.float32]
RANDOM = np.random.default_rng(0)
IDS = 1_112_071


def draw(logits: Callable[[], Floats], cuts: bool) -> object:
    """With `cuts`, it draws from the nucleus. Sorting the weights alone beats sorting the ids."""
    weights = logits()
    weights -= weights.max()
    np.exp(weights, out=weights)
    if cuts:
        ranked = np.sort(weights)
        sums = ranked.cumsum()
        weights *= weights >= ranked[sums.searchsorted(0.1 * sums[-1])]
    sums = weights.cumsum(out=weights)
    return sums.searchsorted(np.float32(RANDOM.random()) * sums[-1])


def run(context: Context) -> Iterator[Row]:
    weights = RANDOM.random((IDS, 128), np.float32) - np.float32(0.5)
    logits = partial(np.matmul, weights, RANDOM.random(128, np.float32))
    plain, ranked = (best_time(partial(draw, logits, cuts)) for cuts in (False, True))
    for book in ("segment-4", "coprime-4", "rs-4", "wide-4"):
        times = context.ours("bench_chain", book)
        yield Row(f"{book} chain, build", times.pop("build"), "one softmax", plain)
        times["draw 64"] /= 64
        for kind in ("chain", "blocks"):
            sweep = {job: times.pop(job) for job in [*times] if job.startswith(f"{kind}: ")}
            slowest = max(sweep, key=sweep.__getitem__)
            job = f"{book}, the slowest of {len(sweep)} draws, {slowest}"
            yield Row(job, sweep[slowest], "sorted BLAS softmax", ranked)
        for job, seconds in times.items():
            yield Row(f"{book} chain, {job}", seconds, "BLAS softmax", plain)
