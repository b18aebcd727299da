"""Markdown tables of figures that were measured with several seeds."""

import statistics
from collections.abc import Iterable, Mapping, Sequence


def mean(runs: Sequence[Mapping[str, float]], key: str) -> float:
    return statistics.fmean(run[key] for run in runs)


def with_spread(runs: Sequence[Mapping[str, float]], key: str, digits: int = 1) -> str:
    """Returns the mean, and the standard deviation if there are several seeds."""
    centre = mean(runs, key)
    if centre != centre:
        return "none"
    spread = f" ± {statistics.stdev(run[key] for run in runs):.{digits}f}" if runs[1:] else ""
    return f"{centre:.{digits}f}{spread}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        cells = (repr(cell)[1:-1].replace("|", "\\|") for cell in row)
        print("|", " | ".join(cells), "|")
    print(flush=True)
