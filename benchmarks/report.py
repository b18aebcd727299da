"""Runs benchmark suites and prints one table: ours, the peer, and their ratio."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from harness import Context, Row

DEFAULT = (
    "encode",
    "rows",
    "ids",
    "tokenizer",
    "decode",
    "chain",
    "feed",
    "ngrams",
    "embedding",
    "vectorizer",
    "python",
    "files",
    "growth",
    "train",
    "words",
    "compile",
)
SCALES = {
    "s": ((1, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")),
    "B": ((1e9, "GB"), (1e6, "MB")),
}


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def amount(value: float, unit: str) -> str:
    scales = SCALES.get(unit, ((1, unit),))
    scale, name = next((pair for pair in scales if value >= pair[0]), scales[-1])
    return f"{figure(value / scale)} {name}"


def line(row: Row) -> str:
    peer = (amount(row.peer, row.unit), figure(row.ratio)) if row.peer_name else ("", "")
    cells = (row.job, amount(row.ours, row.unit), row.peer_name, *peer)
    return "| {:48} | {:>9} | {:15} | {:>9} | {:>7} |".format(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument(
        "corpora", nargs="*", type=Path, help="UTF-8 files; by default, generated text"
    )
    parser.add_argument("--suite", action="append", choices=(*DEFAULT, "sweep"))
    parser.add_argument(
        "--word-counts", type=Path, help="English words, a line of `word count` each"
    )
    parser.add_argument("--binaries", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    # Peers get one thread, as runebook does. They read these when they are imported.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ.update(TOKENIZERS_PARALLELISM="false")
    # This process has a large heap, in which glibc reuses freed blocks. The benchmark programs are
    # new processes, and would otherwise map their pages anew for each result.
    os.environ.update(MALLOC_MMAP_THRESHOLD_=str(32 << 20), MALLOC_TRIM_THRESHOLD_=str(1 << 30))

    with tempfile.TemporaryDirectory() as scratch:
        context = Context(
            arguments.binaries.resolve(), Path(scratch), arguments.corpora, arguments.word_counts
        )
        if not context.corpora:
            text = importlib.import_module("texts").multilingual()
            context.corpora.append(context.save("generated.txt", text))
        print("| job | runebook | peer | its cost | ratio |\n|---|--:|---|--:|--:|")
        for suite in arguments.suite or DEFAULT:
            for row in importlib.import_module(f"suites.{suite}").run(context):
                print(line(row), flush=True)


if __name__ == "__main__":
    main()
