"""Reads treebanks in CoNLL-U, and makes the damaged copies that test a model's robustness."""

import argparse
import random
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

HELD_OUT_EVERY = 5
"""One training sentence in this many is held out for tuning."""


@dataclass(frozen=True)
class Sentence:
    language: str
    words: tuple[str, ...]
    tags: tuple[str, ...]
    text: str


Reader = Callable[[Path, str], list[Sentence]]


def read(path: Path, language: str) -> list[Sentence]:
    """Returns the sentences of a file, with the universal part-of-speech tag of each word."""
    found: list[tuple[str, list[list[str]]]] = []
    text = ""
    for number, raw in enumerate(path.read_bytes().splitlines(), 1):
        place = f"{path}, line {number}"
        try:
            line = raw.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise ValueError(f"{place}: the text is not UTF-8") from None
        cells = line.split("\t")
        if "\0" in line:
            raise ValueError(f"{place}: the text has a NUL byte, as UTF-16 does")
        if line.startswith("# text ="):
            text = line.partition("=")[2].strip()
        elif not line or line.startswith("#"):
            continue
        elif len(cells) != 10 or not all(cells):
            raise ValueError(f"{place}: expected the 10 tab-separated columns of CoNLL-U")
        # A range is a contraction of the words after it, and a decimal is a word left unsaid.
        elif not re.fullmatch(r"\d+[-.]\d+", cells[0]):
            # The numbers divide the sentences, so a lost or an added blank line changes nothing.
            if cells[0] == "1":
                found.append((text, []))
                text = ""
            if not found or cells[0] != str(len(found[-1][1]) + 1):
                raise ValueError(f"{place}: the word number {cells[0]!r} is out of order")
            if cells[3] == "_":
                raise ValueError(f"{place}: the word has no part-of-speech tag")
            found[-1][1].append(cells)
    if not found:
        raise ValueError(f"{path} has no sentences")
    sentences = []
    for text, rows in found:
        words, tags = (tuple(row[column] for row in rows) for column in (1, 3))
        sentences.append(Sentence(language, words, tags, text or " ".join(words)))
    return sentences


def read_lines(path: Path, language: str) -> list[Sentence]:
    """Returns each line of a plain text that is not blank, as a sentence without words."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}, byte offset {error.start}: the text is not UTF-8") from None
    if not (sentences := [Sentence(language, (), (), line) for line in lines if line.strip()]):
        raise ValueError(f"{path} has no sentences")
    return sentences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, about in (
        ("--train", "a CoNLL-U file for each language"),
        ("--test", "their test files, in the same order"),
    ):
        parser.add_argument(name, nargs="+", type=Path, required=True, metavar="FILE", help=about)


def read_all(
    train: Sequence[Path], test: Sequence[Path], reader: Reader = read
) -> tuple[list[Sentence], list[Sentence]]:
    """Each language is named after its training file, such as "en_ewt" for en_ewt-ud-dev.conllu."""
    if len(train) != len(test):
        raise ValueError(f"there are {len(train)} training files, but {len(test)} test files")
    names = [path.stem.partition("-ud-")[0] for path in train]
    if len(set(names)) < len(names):
        names = [str(path) for path in train]
    first, second = (
        [s for path, name in zip(paths, names, strict=True) for s in reader(path, name)]
        for paths in (train, test)
    )
    for path, name in zip(train, names, strict=True):
        if sum(s.language == name for s in first) < HELD_OUT_EVERY:
            raise ValueError(f"{path} needs at least {HELD_OUT_EVERY} sentences")
    return first, second


def read_named(
    parser: argparse.ArgumentParser, arguments: argparse.Namespace, reader: Reader = read
) -> tuple[list[Sentence], list[Sentence]]:
    """Reads the files of --train and --test, or ends the program with a message."""
    try:
        return read_all(arguments.train, arguments.test, reader)
    except (OSError, ValueError) as error:
        parser.error(str(error))


def languages(sentences: Sequence[Sentence]) -> list[str]:
    return list(dict.fromkeys(s.language for s in sentences))


def split_off(
    sentences: Sequence[Sentence], language: str
) -> tuple[list[Sentence], list[Sentence]]:
    """Returns the sentences of a language, and the others."""
    own = [s for s in sentences if s.language == language]
    return own, [s for s in sentences if s.language != language]


def hold_out(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Holds out the end of each language, since neighbouring sentences share their rare words."""
    kept, held = [], []
    for language in languages(sentences):
        own, _ = split_off(sentences, language)
        cut = len(own) - len(own) // HELD_OUT_EVERY
        kept += own[:cut]
        held += own[cut:]
    return kept, held


def decomposed(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [
        replace(s, words=tuple(unicodedata.normalize("NFD", word) for word in s.words))
        for s in sentences
    ]


def with_typos(sentences: Sequence[Sentence], rate: float) -> list[Sentence]:
    """Drops, adds, replaces or swaps one letter in this share of the words of two or more."""
    draw = random.Random(0)

    def damage(word: str, letters: str) -> str:
        if len(word) < 2 or draw.random() >= rate:
            return word
        i = draw.randrange(len(word) - 1)
        first, second, other = word[i], word[i + 1], draw.choice(letters)
        edits = (
            first,
            second,
            first + other + second,
            other + second,
            first + other,
            second + first,
        )
        # Dropping and replacing can each hit either letter, so the other two edits count twice.
        return word[:i] + draw.choices(edits, (1, 1, 2, 1, 1, 2))[0] + word[i + 2 :]

    # A wrong letter is drawn from the same sentence, and so from the same script.
    return [
        replace(s, words=tuple(damage(word, "".join(s.words)) for word in s.words))
        for s in sentences
    ]
