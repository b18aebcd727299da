"""Compares runebook's vectorizer with scikit-learn's, and its classifier with fastText."""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import training
from runebook.sklearn import NgramVectorizer
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from tables import mean, print_table, with_spread

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "examples" / "python"))
import train_classifier  # noqa: E402

Examples = Sequence[tuple[str, str]]
Scores = dict[str, float]


@dataclass(frozen=True)
class Svm:
    hashes: bool
    sublinear_tf: bool = True
    c: float = 1

    def __call__(self, train: Examples, test: Examples, seed: int) -> Scores:
        hashing = partial(HashingVectorizer, analyzer="char", alternate_sign=False)
        counts = (hashing if self.hashes else NgramVectorizer)(ngram_range=(1, 4), norm=None)
        tfidf = TfidfTransformer(sublinear_tf=self.sublinear_tf)
        model = make_pipeline(counts, tfidf, LinearSVC(C=self.c, random_state=seed))
        model.fit(*zip(*train, strict=True))
        return {"accuracy": 100 * model.score(*zip(*test, strict=True))}


@dataclass(frozen=True)
class Example:
    """The classifier of the examples, as it is. Its scores come from the C++ program."""

    epochs: int

    def __call__(self, train: Examples, test: Examples, seed: int) -> Scores:
        torch.manual_seed(seed)
        texts, labels = zip(*train, strict=True)
        model = train_classifier.Classifier(sorted(set(labels)))
        train_classifier.train(model, texts, labels, self.epochs)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.safetensors"
            train_classifier.save(model, path)
            command = [ROOT / "build" / "bin" / "example_classify", path]
            lines = [" ".join(text.split()) for text, _ in test]
            return served(command, lines, [label for _, label in test], path) | timed(
                command, lines
            )


@dataclass(frozen=True)
class FastText:
    """Its text is in lower case with the punctuation set apart, as its tutorial advises."""

    subwords: tuple[int, int] = (2, 5)
    word_ngrams: int = 2
    rate: float = 0.5
    epochs: int = 50
    width: int = 64
    buckets: int = 200_000
    loss: str = "softmax"
    quantises: bool = False

    def __call__(self, train: Examples, test: Examples, seed: int) -> Scores:
        numbers = {
            label: f"__label__{i}" for i, label in enumerate({x: 0 for _, x in (*train, *test)})
        }
        order = np.random.default_rng(seed).permutation(len(train))  # It reads its file in order.
        with tempfile.TemporaryDirectory() as folder:
            data, stem = Path(folder) / "train.txt", Path(folder) / "model"
            data.write_text(
                "".join(f"{numbers[train[i][1]]} {spaced(train[i][0])}\n" for i in order)
            )
            options = f"-minn {self.subwords[0]} -maxn {self.subwords[1]} -lr {self.rate} "
            options += f"-wordNgrams {self.word_ngrams} -epoch {self.epochs} -dim {self.width} "
            options += f"-bucket {self.buckets} -loss {self.loss} -seed {seed} "
            common = ["-input", data, "-output", stem, "-thread", "1", "-verbose", "0"]
            output(["fasttext", "supervised", *common, *options.split()])
            if self.quantises:
                output(["fasttext", "quantize", *common, "-qnorm", "-retrain", "-cutoff", "20000"])
            path = stem.with_suffix(".ftz" if self.quantises else ".bin")
            lines, labels = [spaced(text) for text, _ in test], [numbers[x] for _, x in test]
            scores = served(["fasttext", "predict", path, "-"], lines, labels, path)
            # `predict` flushes each line, so the quicker `test`, which prints none, is timed.
            labelled = [f"{label} {line}" for label, line in zip(labels, lines, strict=True)]
            return scores | timed(["fasttext", "test", path, "-"], labelled)


def spaced(text: str) -> str:
    return " ".join(re.sub(r"([^\w\s])", r" \1 ", text.lower()).split())


def output(command: Sequence[Any], lines: Sequence[str] = ()) -> str:
    with tempfile.TemporaryFile("w+") as given:
        given.writelines(f"{line}\n" for line in lines)
        given.seek(0)
        return subprocess.check_output(command, stdin=given, text=True)


def served(
    command: Sequence[Any], lines: Sequence[str], labels: Sequence[str], path: Path
) -> Scores:
    guesses = [line.split("\t")[0] for line in output(command, lines).splitlines()]
    right = sum(guess == label for guess, label in zip(guesses, labels, strict=True))
    return {"accuracy": 100 * right / len(labels), "megabytes": path.stat().st_size / 1e6}


def timed(command: Sequence[Any], lines: Sequence[str]) -> Scores:
    """Returns the processor time for a line, without the time to load the model."""

    def seconds(repeats: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output(command, [*lines] * repeats)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return {"microseconds": 1e6 * (seconds(31) - seconds(1)) / (30 * len(lines))}


def held_out_accuracy(train: Examples, setup: Callable[..., Scores]) -> float:
    kept = [example for i, example in enumerate(train) if i % 5]
    return setup(kept, train[::5], 0)["accuracy"]


SVM_OPTIONS: dict[str, Any] = {"sublinear_tf": (True, False), "c": (1, 0.5, 2)}
FASTTEXT_OPTIONS: dict[str, Any] = {
    "subwords": ((2, 5), (3, 6), (0, 0), (3, 4)),
    "word_ngrams": (2, 1, 3),
    "rate": (0.5, 1.0, 0.25),
    "epochs": (50, 25, 100),
    "loss": ("softmax", "ova"),
    "width": (64, 32, 128),
    "buckets": (200_000, 50_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--train", "--test"):
        parser.add_argument(name, type=Path, required=True, metavar="FILE.csv")
    parser.add_argument("--text", default="text", help="the column of the texts")
    parser.add_argument("--label", default="label", help="the column of the labels")
    training.add_arguments(parser)
    parser.set_defaults(epochs=train_classifier.EPOCHS)
    arguments = parser.parse_args()
    train, test = (
        [*zip(*train_classifier.read_named(parser, path, arguments), strict=True)]
        for path in (arguments.train, arguments.test)
    )
    with training.Workers(arguments) as pool:
        score = partial(held_out_accuracy, train)
        fasttext = pool.tune(FastText(), FASTTEXT_OPTIONS, score)
        setups: dict[str, Callable[..., Scores]] = {
            "NgramVectorizer and SVM": pool.tune(Svm(False), SVM_OPTIONS, score),
            "HashingVectorizer and SVM": pool.tune(Svm(True), SVM_OPTIONS, score),
            "runebook's classifier": Example(arguments.epochs),
            "fastText": fasttext,
            "fastText, quantised": replace(fasttext, quantises=True),
        }
        runs = {
            n: [pool.submit(s, train, test, seed) for seed in pool.seeds] for n, s in setups.items()
        }
        results = {name: [run.result() for run in own] for name, own in runs.items()}
    print_table(
        ["model", "accuracy", "file, MB", "microseconds a line"],
        (
            [name, with_spread(own, "accuracy")]
            + (
                [f"{mean(own, 'megabytes'):.1f}", f"{min(run['microseconds'] for run in own):.1f}"]
                if "megabytes" in own[0]
                else ["", ""]
            )
            for name, own in results.items()
        ),
    )
    print_table(["model", "tuned to"], ([name, str(setup)] for name, setup in setups.items()))


if __name__ == "__main__":
    main()
