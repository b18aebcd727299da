"""Trains one character language model with each head, and prints the results as Markdown."""

import argparse
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import heads
import runebook
import torch
import training
import treebank
from recurrent import LanguageModel
from tables import mean, print_table, with_spread
from treebank import Sentence

RATES = (0.01, 0.007, 0.015)
ENTRANTS: dict[str, tuple[type[heads.Head], tuple[Any, ...]]] = {
    "softmax": (heads.Softmax, (2, 3)),
    "bytes": (heads.Bytes, (None,)),
    "chain": (heads.Chain, (111,)),
    "adaptive": (heads.AdaptiveSoftmax, (2, 3)),
}


@dataclass(frozen=True)
class Setup:
    kind: type[heads.Head]
    setting: Any
    rate: float
    input_name: str

    def __str__(self) -> str:
        setting = "" if self.setting is None else f" {self.setting}"
        return f"{self.kind.__name__}{setting}, rate {self.rate}"


def lines_of(sentences: Sequence[Sentence]) -> list[str]:
    return [runebook.normalize(sentence.text) + "\n" for sentence in sentences]


@dataclass(frozen=True)
class Study:
    train: Sequence[Sentence]
    test: Sequence[Sentence]
    epochs: int

    def fit(self, setup: Setup, lines: list[str], seed: int) -> tuple[LanguageModel, float]:
        torch.manual_seed(seed)
        ids = torch.from_numpy(heads.BOOK.ids("".join(lines)))
        model = LanguageModel(setup.kind(ids, setup.setting), setup.input_name)
        start = time.process_time()
        model.fit(lines, self.epochs, setup.rate, seed)
        return model, time.process_time() - start

    def held_out_log_probability(self, setup: Setup) -> float:
        kept, held = map(lines_of, treebank.hold_out(self.train))
        return -self.fit(setup, kept, 0)[0].nats(held)

    def measure(self, setup: Setup, seed: int) -> dict[str, float]:
        model, seconds = self.fit(setup, lines_of(self.train), seed)
        scores = {"all": 0.0}
        for name in treebank.languages(self.test):
            lines = lines_of(treebank.split_off(self.test, name)[0])
            scores[f"language {name}"] = nats = model.nats(lines)
            scores["all"] += nats * sum(map(len, lines)) / sum(map(len, lines_of(self.test)))
        return scores | {
            "weights": sum(weight.numel() for weight in model.head.parameters()),
            "seconds": seconds,
            "head seconds": self.epochs * model.head_seconds(lines_of(self.train)),
            "one text": model.characters_a_second(1),
            "64 texts": model.characters_a_second(64),
            "one draw": model.draw_microseconds(lines_of(self.test), 1),
            "64 draws": model.draw_microseconds(lines_of(self.test), 64),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    treebank.add_arguments(parser)
    training.add_arguments(parser)
    parser.add_argument(
        "--input",
        choices=("wide-4", "n-grams"),
        default="wide-4",
        help="the input of every head but that of bytes",
    )
    parser.add_argument("--heads", nargs="+", choices=ENTRANTS, default=list(ENTRANTS))
    parser.add_argument(
        "--plain", action="store_true", help="the files are plain text, not CoNLL-U"
    )
    arguments = parser.parse_args()
    reader = treebank.read_lines if arguments.plain else treebank.read
    study = Study(*treebank.read_named(parser, arguments, reader), arguments.epochs)

    def measure(name: str) -> tuple[Setup, list[dict[str, float]]]:
        kind, settings = ENTRANTS[name]
        options: dict[str, Any] = {"rate": RATES, "setting": settings}
        setup = Setup(kind, settings[0], RATES[0], "bytes" if name == "bytes" else arguments.input)
        setup = workers.tune(setup, options, study.held_out_log_probability)
        return setup, list(workers.map(study.measure, [setup] * len(workers.seeds), workers.seeds))

    with training.Workers(arguments) as workers, ThreadPoolExecutor(len(ENTRANTS)) as waiters:
        results = dict(zip(arguments.heads, waiters.map(measure, arguments.heads), strict=True))
    languages = treebank.languages(study.test)
    keys = ["all", *(f"language {name}" for name in languages)]
    print_table(
        ["head", "nats a character", *languages],
        (
            [name, *(with_spread(runs, key, 3) for key in keys)]
            for name, (_, runs) in results.items()
        ),
    )
    keys = ["weights", "seconds", "head seconds", "one text", "64 texts", "one draw", "64 draws"]
    print_table(
        [
            "head",
            "weights",
            "training, s",
            "the head alone, s",
            "characters a second",
            "in 64 texts",
            "one draw, µs",
            "64 draws, µs",
            "tuned to",
        ],
        (
            [name, *(f"{mean(runs, key):,.{int('seconds' in key)}f}" for key in keys), str(setup)]
            for name, (setup, runs) in results.items()
        ),
    )


if __name__ == "__main__":
    main()
