"""One run of the tagger: how it is set up, and what is measured."""

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import inputs
import numpy as np
import tagger
import torch
import treebank
from treebank import Sentence

TYPO_RATE = 0.2

Scores: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Setup:
    kind: type[inputs.Input]
    setting: Any
    std: float
    rate: float
    pools: bool

    def __str__(self) -> str:
        setting = "" if self.setting is None else f" {self.setting}"
        setting += " pooled" * self.pools
        return f"{self.kind.__name__}{setting}, std {self.std}, rate {self.rate}"


def words_of(sentences: Sequence[Sentence]) -> list[str]:
    return [word for sentence in sentences for word in sentence.words]


class Run:
    """A tagger that is trained as soon as it is made. `tags` has every tag that can occur."""

    def __init__(
        self, setup: Setup, train: Sequence[Sentence], tags: Sequence[str], epochs: int, seed: int
    ):
        torch.manual_seed(seed)
        self.setup, self.epochs = setup, epochs
        self.tag_ids = {tag: i for i, tag in enumerate(tags)}
        words = words_of(train)
        start = time.process_time()
        self.input = setup.kind(words, setup.setting)
        self.input.encode(words)
        self.preprocessing_seconds = time.process_time() - start
        self.model = tagger.Tagger(self.input.layer(setup.std), len(tags), setup.pools)
        self.training_seconds = self.fit(train)

    def fit(self, sentences: Sequence[Sentence]) -> float:
        examples = self.examples(sentences)
        start = time.process_time()
        tagger.fit(self.model, examples, self.epochs, self.setup.rate)
        return time.process_time() - start

    def examples(
        self, sentences: Sequence[Sentence], normalize: bool = True
    ) -> list[tagger.Example]:
        features, sizes = map(torch.tensor, self.input.encode(words_of(sentences), normalize))
        word_sizes = sizes.split([len(sentence.words) for sentence in sentences])
        units = features.split([int(own.sum()) for own in word_sizes])
        tags = (torch.tensor([self.tag_ids[tag] for tag in s.tags]) for s in sentences)
        return [tagger.Example(*parts) for parts in zip(units, word_sizes, tags, strict=True)]

    def right_words(self, sentences: Sequence[Sentence], normalize: bool = True) -> inputs.Array:
        return tagger.right_words(self.model, self.examples(sentences, normalize))

    def accuracy(self, sentences: Sequence[Sentence], normalize: bool = True) -> float:
        """Returns the mean over the languages."""
        return float(
            np.mean([*by_language(sentences, self.right_words(sentences, normalize)).values()])
        )

    def weights(self) -> int:
        return sum(weight.numel() for weight in self.model.embedding.parameters())


def by_language(sentences: Sequence[Sentence], right: inputs.Array) -> Scores:
    language = np.array([s.language for s in sentences for _ in s.words])
    return {name: 100 * right[language == name].mean() for name in treebank.languages(sentences)}


def are_unseen(train: Sequence[Sentence], test: Sequence[Sentence]) -> inputs.Array:
    """Returns whether each word of `test` has a character that `train` lacks."""
    seen = set("".join(inputs.spaced(words_of(train), True)))
    return np.array([not seen.issuperset(word) for word in inputs.spaced(words_of(test), True)])


@dataclass(frozen=True)
class Study:
    train: Sequence[Sentence]
    test: Sequence[Sentence]
    epochs: int

    def run(self, setup: Setup, train: Sequence[Sentence], seed: int) -> Run:
        tags = sorted({tag for sentence in (*self.train, *self.test) for tag in sentence.tags})
        return Run(setup, train, tags, self.epochs, seed)

    def held_out_accuracy(self, setup: Setup) -> float:
        kept, held = treebank.hold_out(self.train)
        return self.run(setup, kept, 0).accuracy(held)

    def measure(self, setup: Setup, seed: int) -> Scores:
        run = self.run(setup, self.train, seed)
        right = run.right_words(self.test)
        languages = by_language(self.test, right)
        unseen = right[are_unseen(self.train, self.test)]
        decomposed = treebank.decomposed(self.test)
        return {f"language {name}": value for name, value in languages.items()} | {
            "mean": float(np.mean([*languages.values()])),
            "unseen": 100 * unseen.mean() if unseen.size else np.nan,
            "typos": run.accuracy(treebank.with_typos(self.test, TYPO_RATE)),
            "nfd": run.accuracy(decomposed),
            "nfd_raw": run.accuracy(decomposed, normalize=False),
            "weights": run.weights(),
            "tokenizer_bytes": len(run.input.saved()),
            "preprocessing_seconds": run.preprocessing_seconds,
            "training_seconds": run.training_seconds,
        }

    def newest_script(self) -> str:
        """Returns the language with the most words that the others cannot spell."""

        def novelty(language: str) -> float:
            own, others = treebank.split_off(self.train, language)
            return float(are_unseen(others, own).mean())

        return max(treebank.languages(self.train), key=novelty)

    def add_script(self, setup: Setup, language: str, seed: int) -> dict[str, Scores]:
        """Trains without a language, and then fine-tunes on it with some of the earlier text."""
        new_train, old_train = treebank.split_off(self.train, language)
        new_test, old_test = treebank.split_off(self.test, language)
        # Without the earlier languages in the mix, every input would forget them.
        mix = new_train + old_train[:: max(len(old_train) // len(new_train), 1)]
        base = self.run(setup, old_train, seed)
        before = {"new_before": base.accuracy(new_test), "old_before": base.accuracy(old_test)}
        runs = {"as it is": base}
        if isinstance(base.input, inputs.Characters):
            vocabulary = copy.deepcopy(base.input)
            vocabulary.learn(words_of(new_train))
            runs["resized"] = resized = copy.deepcopy(base)
            resized.input = vocabulary
            resized.model.embedding = vocabulary.grown(base.model.embedding, setup.std)
        results = {}
        for name, run in runs.items():
            run.fit(mix)
            after = {"new": run.accuracy(new_test), "old": run.accuracy(old_test)}
            results[name] = before | after | {"weights": run.weights()}
        return results
