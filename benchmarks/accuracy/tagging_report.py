"""The tables and the plot of the tagging comparison."""

import statistics
from itertools import cycle
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
from experiment import Scores, Setup
from matplotlib import ticker
from ngram_inputs import Code
from tables import mean, print_table, with_spread

Results: TypeAlias = dict[str, tuple[Setup, list[Scores]]]


def print_results(results: Results) -> None:
    runs_of = {name: runs for name, (_, runs) in results.items()}
    languages = [key for key in next(iter(runs_of.values()))[0] if key.startswith("language ")]
    print_table(
        ["input", "weights", "mean", *(key.removeprefix("language ") for key in languages)],
        (
            [name, f"{mean(runs, 'weights'):,.0f}"]
            + [with_spread(runs, key) for key in ("mean", *languages)]
            for name, runs in runs_of.items()
        ),
    )
    print_table(
        ["input", "unseen characters", "typos", "NFD", "NFD, not normalised"],
        (
            [name] + [with_spread(runs, key) for key in ("unseen", "typos", "nfd", "nfd_raw")]
            for name, runs in runs_of.items()
        ),
    )
    print_table(
        ["input", "tokenizer, bytes", "with weights, kB", "preprocessing, ms", "training, s"],
        (
            [
                name,
                f"{mean(runs, 'tokenizer_bytes'):,.0f}",
                f"{(mean(runs, 'tokenizer_bytes') + 4 * mean(runs, 'weights')) / 1000:,.0f}",
                f"{1000 * min(run['preprocessing_seconds'] for run in runs):.0f}",
                f"{mean(runs, 'training_seconds'):.0f}",
            ]
            for name, runs in runs_of.items()
        ),
    )
    print_table(["input", "tuned to"], ([n, str(setup)] for n, (setup, _) in results.items()))


def print_new_script(language: str, results: dict[str, list[Scores]]) -> None:
    keys = ("new_before", "new", "old_before", "old")
    print_table(
        ["input", "weights", f"{language} before", "after", "the others before", "after"],
        (
            [name, f"{mean(runs, 'weights'):,.0f}"] + [with_spread(runs, key) for key in keys]
            for name, runs in results.items()
        ),
    )


def plot(results: Results, path: Path) -> None:
    """Draws each input's mean, with a bar of one standard deviation over the seeds."""
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "runebook"})
    figure, axes = plt.subplots(figsize=(8, 5), layout="constrained")
    for (name, (setup, runs)), marker in zip(results.items(), cycle("os^vD<>PX*ph"), strict=False):
        bar = statistics.stdev(run["mean"] for run in runs) if runs[1:] else 0
        style: dict[str, Any] = {"marker": marker, "linestyle": "", "capsize": 2, "label": name}
        style["color"] = "tab:blue" if issubclass(setup.kind, Code) else "tab:orange"
        style["fillstyle"] = "none" if setup.pools else "full"
        axes.errorbar(mean(runs, "weights"), mean(runs, "mean"), bar, **style)
    axes.set(xscale="log", xlabel="weights of the input layer (runebook in blue)")
    axes.set(ylabel="words tagged correctly, mean of the languages (%)")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
