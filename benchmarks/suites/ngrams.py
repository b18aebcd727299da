"""The indices of the default n-gram code, against the same arithmetic in NumPy."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from harness import Context, Row, best_time
from numpy_peer import Array


def with_numpy(code: Any, text: str) -> Array:
    """It takes code points for ids. Up to three of those spell a number that fits in int64."""
    ids = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.int64)
    rows = np.empty((code.max_weight, len(ids)), np.int32)
    spelled = np.zeros_like(ids)
    one = offset = 0
    for order, moduli in code.moduli.items():
        spelled[order - 1 :] |= ids[: len(ids) - order + 1] << 21 * (order - 1)
        for modulus in moduli:
            # NumPy divides by a scalar much faster than it takes a remainder.
            rows[one] = spelled - spelled // modulus * modulus + offset
            one, offset = one + 1, offset + modulus
    return rows.T


def run(context: Context) -> Iterator[Row]:
    if find_spec("runebook") is None:
        print("ngrams: the package is not installed, so it is not timed", file=sys.stderr)
        return
    import runebook

    code = runebook.NgramCode()
    for length in (40, 20_000, 2_000_000):
        text = context.text(length)
        peer = best_time(partial(with_numpy, code, text), repeats=3)
        ours = context.ours("bench_ngrams", context.save("ngrams.txt", text), only="indices|sparse")
        job = f"trigrams of {length:,} characters"
        yield Row(f"{job}, indices", ours["indices"], "NumPy", peer)
        yield Row(f"{job}, Python", best_time(partial(code.indices, text)), "NumPy", peer)
        yield Row(f"{job}, sparse", ours["sparse"])
