"""Trains one part-of-speech tagger on each kind of input, and prints the results as Markdown."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs
import tagging_report
import training
import treebank
from experiment import Scores, Setup, Study
from ngram_inputs import ROWS, Code, HalfCode, LearnedNgrams, N

STDS = (0.02, 0.1, 0.004)
RATES = (0.012, 0.006, 0.024)


@dataclass(frozen=True)
class Entrant:
    kind: type[inputs.Input]
    settings: tuple[Any, ...] = (None,)
    pools: bool = False
    is_tuned: bool = True


ENTRANTS = {
    "default": Entrant(Code, ((N, ROWS),)),
    "default-untuned": Entrant(Code, ((N, ROWS),), is_tuned=False),
    "bigrams": Entrant(Code, ((2, 3072),)),
    "unigrams": Entrant(HalfCode),
    "wide-4": Entrant(Code, ("wide-4",)),
    "segment-4": Entrant(Code, ("segment-4",)),
    "learned": Entrant(inputs.Characters, (2, 1, 3)),
    "learned-ngrams": Entrant(LearnedNgrams, (0.5, 1.0)),
    "hashing": Entrant(inputs.Hashes, (4, 2, 8)),
    "BPE": Entrant(inputs.Subwords, (400, 100, 1600)),
    "bytes": Entrant(inputs.Bytes),
    "default-pooled": Entrant(Code, ((N, ROWS),), pools=True),
    "learned-ngrams-pooled": Entrant(LearnedNgrams, (0.5, 1.0), pools=True),
    "BPE-pooled": Entrant(inputs.Subwords, (1600, 400, 6400), pools=True),
}


@dataclass(frozen=True)
class Comparison:
    study: Study
    pool: training.Workers

    def measure(self, name: str) -> tuple[Setup, list[Scores]]:
        entrant = ENTRANTS[name]
        options: dict[str, Any] = {"setting": entrant.settings, "std": STDS, "rate": RATES}
        setup = Setup(entrant.kind, entrant.settings[0], STDS[0], RATES[0], entrant.pools)
        if entrant.is_tuned:
            setup = self.pool.tune(setup, options, self.study.held_out_accuracy)
        runs = [self.pool.submit(self.study.measure, setup, seed) for seed in self.pool.seeds]
        scores = [run.result() for run in runs]
        print(f"finished {name}", file=sys.stderr)
        return setup, scores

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
        names = dict.fromkeys(arguments.inputs)
        results = dict(zip(names, waiters.map(comparison.measure, names), strict=True))
        tagging_report.print_results(results)
        if arguments.plot:
            tagging_report.plot(results, arguments.plot)
        setups = {name: results[name][0] for name in ("default", "learned") if name in results}
        if setups and len(treebank.languages(study.train)) > 1:
            language = study.newest_script()
            tagging_report.print_new_script(language, comparison.add_script(setups, language))


if __name__ == "__main__":
    main()
