"""Trains one part-of-speech tagger on each kind of input, and prints the results as Markdown."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import inputs
import tagging_report
import training
import treebank
from experiment import Scores, Setup, Study

STDS = (0.1, 0.02, 0.5)
RATES = (0.012, 0.006, 0.024)


@dataclass(frozen=True)
class Entrant:
    kind: type[inputs.Input]
    settings: tuple[Any, ...] = (None,)


ENTRANTS = {
    "wide-4": Entrant(inputs.Code, ("wide-4",)),
    "learned": Entrant(inputs.Characters, (2, 1, 3)),
    "wide-half": Entrant(inputs.Code, ("utf8:4/length+coprime:207,239,269,305",)),
    "hashing": Entrant(inputs.Hashes, (4, 2, 8)),
    "bytes": Entrant(inputs.Bytes),
    "BPE": Entrant(inputs.Subwords, (400, 100, 1600)),
    "segment-4": Entrant(inputs.Code, ("segment-4",)),
    "coprime-4": Entrant(inputs.Code, ("coprime-4",)),
    "rs-4": Entrant(inputs.Code, ("rs-4",)),
    "word-codes": Entrant(inputs.WordCodes),
}

OTHER_SIZES: dict[str, dict[str, Any]] = {
    "wide-4": {
        "wide-quarter": "utf8:4/length+coprime:103,119,134,151",
        "wide-double": "utf8:4/length+coprime:831,959,1084,1217",
    },
    "learned": {"learned-8": 8, "learned-24": 24},
}
"""These fill in the plot. They take over the tuning of the entrant that they are listed under."""


@dataclass(frozen=True)
class Comparison:
    study: Study
    pool: training.Workers

    def measure(self, name: str) -> tagging_report.Results:
        entrant = ENTRANTS[name]
        options: dict[str, Any] = {"setting": entrant.settings, "std": STDS, "rate": RATES}
        first = Setup(entrant.kind, entrant.settings[0], STDS[0], RATES[0])
        tuned = self.pool.tune(first, options, self.study.held_out_accuracy)
        sizes = {name: tuned.setting} | OTHER_SIZES.get(name, {})
        results = {}
        for label, setting in sizes.items():
            setup = replace(tuned, setting=setting)
            runs = [self.pool.submit(self.study.measure, setup, seed) for seed in self.pool.seeds]
            results[label] = (setup, [run.result() for run in runs])
            print(f"finished {label}", file=sys.stderr)
        return results

    def add_script(self, setups: dict[str, Setup], language: str) -> dict[str, list[Scores]]:
        runs = [
            (name, self.pool.submit(self.study.add_script, setup, language, seed))
            for name, setup in setups.items()
            for seed in self.pool.seeds
        ]
        results: dict[str, list[Scores]] = {}
        for name, run in runs:
            for variant, scores in run.result().items():
                results.setdefault(f"{name}, {variant}", []).append(scores)
        return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    treebank.add_arguments(parser)
    parser.add_argument("--inputs", nargs="+", choices=ENTRANTS, default=list(ENTRANTS))
    training.add_arguments(parser)
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="accuracy against weights")
    arguments = parser.parse_args()
    if arguments.plot and not (arguments.plot.suffix == ".svg" and arguments.plot.parent.is_dir()):
        parser.error("--plot needs a name that ends in .svg, in a folder that exists")
    study = Study(*treebank.read_named(parser, arguments), arguments.epochs)

    with training.Workers(arguments) as pool, ThreadPoolExecutor(len(ENTRANTS)) as waiters:
        comparison = Comparison(study, pool)
        groups = waiters.map(comparison.measure, dict.fromkeys(arguments.inputs))
        results = {name: result for group in groups for name, result in group.items()}
        tagging_report.print_results(results)
        if arguments.plot:
            tagging_report.plot(results, arguments.plot)
        setups = {name: results[name][0] for name in ("wide-4", "learned") if name in results}
        if setups and len(treebank.languages(study.train)) > 1:
            language = study.newest_script()
            tagging_report.print_new_script(language, comparison.add_script(setups, language))


if __name__ == "__main__":
    main()
