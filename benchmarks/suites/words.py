"""Word codes: how often they correct a misspelling, and how fast they compose and search.

The word lists are Debian's wamerican (SCOWL) and wngerman (igerman98). The real misspellings are
the codespell project's dictionary.
"""

import random
import re
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import faiss
import numpy as np
from harness import Context, Row, best_time
from numpy.typing import NDArray

ENGLISH = Path("/usr/share/dict/american-english")
GERMAN = Path("/usr/share/dict/ngerman")
CODESPELL = Path("/usr/lib/python3/dist-packages/codespell_lib/data/dictionary.txt")
BATCH = 1000
SINGLES = 20  # As in words.cpp.

Cases = list[tuple[str, str]]  # A misspelling and its word.


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def save(context: Context, name: str, tokens: list[str]) -> Path:
    return context.save(name, "\n".join(tokens) + "\n")


def held_out(words: list[str]) -> Cases:
    """The defaults are tuned on the words with an even CRC-32, and on no others."""
    known = set(words)
    cases = (line.partition("->")[::2] for line in lines_of(CODESPELL))
    return [(typo, word) for typo, word in cases if word in known and zlib.crc32(word.encode()) % 2]


def synthetic_typos(words: list[str], count: int, known: set[str], shortest: int = 4) -> Cases:
    """One letter dropped, added, replaced or swapped with the next, where that makes no word."""
    draw = random.Random(1)
    cases: Cases = []
    while len(cases) < count:
        word = draw.choice(words)
        if len(word) < shortest:
            continue
        at = draw.randrange(len(word))
        head, tail, letter = word[:at], word[at:], draw.choice(draw.choice(words).lower())
        edits = (tail[1:], letter + tail, letter + tail[1:], tail[1:2] + tail[0] + tail[2:])
        if (typo := head + draw.choice(edits)) not in known:
            cases.append((typo, word))
    return cases


def correct(context: Context, vocab: Path, queries: Path, *options: str | Path) -> list[str]:
    command = [context.tool, "words", "--vocab", vocab, queries, *options]
    table = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    return [line.split("\t")[1] for line in table.splitlines()]


def by_edit_distance(words: list[str], queries: list[str]) -> list[str]:
    """A swap counts as one edit, and a tie goes to the first word."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found: list[str] = []
    for at in range(0, len(queries), 256):
        distances = process.cdist(
            queries[at : at + 256], words, scorer=OSA.distance, dtype=np.uint8
        )
        found += [words[i] for i in distances.argmin(axis=1)]
    return found


def share_right(found: list[str], cases: Cases) -> float:
    return 100 * sum(a == b for a, (_, b) in zip(found, cases, strict=True)) / len(cases)


def quality(context: Context, name: str, words: list[str], cases: Cases) -> Iterator[Row]:
    def right(found: list[str]) -> float:
        return share_right(found, cases)

    typos = [typo for typo, _ in cases]
    vocab, queries = save(context, "vocab.txt", words), save(context, "typos.txt", typos)
    start = time.perf_counter()
    found = correct(context, vocab, queries)
    seconds = time.perf_counter() - start
    job = f"{len(cases):,} {name}, {len(words):,} words"
    summed = correct(context, vocab, queries, "--fields", "sum")
    yield Row(f"{job}: right", right(found), "the sum field", right(summed), unit="%")
    if find_spec("rapidfuzz") is None:
        print("words: no rapidfuzz, so no comparison with edit distance", file=sys.stderr)
        return
    start = time.perf_counter()
    edited = by_edit_distance(words, typos)
    yield Row(f"{job}: the whole tool", seconds, "rapidfuzz cdist", time.perf_counter() - start)
    yield Row(f"{job}: right", right(found), "edit distance", right(edited), unit="%")


def quality_with_counts(context: Context, path: Path) -> Iterator[Row]:
    """Sorting the words by count makes edit distance give its ties to the commoner word."""
    fields = (line.split() for line in path.read_text(encoding="utf-8-sig").splitlines())
    counts = {word: int(count) for word, count in fields}
    words = sorted(counts, key=lambda word: -counts[word])
    running = random.Random(3).choices(words, [counts[word] for word in words], k=100_000)
    for name, cases in (
        ("real misspellings", held_out(words)),
        ("typos in running text", synthetic_typos(running, 4000, set(words), shortest=3)),
    ):
        typos = [typo for typo, _ in cases]
        queries = save(context, "typos.txt", typos)
        ours = share_right(correct(context, path, queries), cases)
        job = f"{len(cases):,} {name}, with counts: right"
        plain = correct(context, path, queries, "--count-weight", "0")
        yield Row(job, ours, "no counts", share_right(plain, cases), unit="%")
        if find_spec("rapidfuzz") is not None:
            edited = share_right(by_edit_distance(words, typos), cases)
            yield Row(job, ours, "edit distance, count", edited, unit="%")


def urls(words: list[str], count: int) -> list[str]:
    draw = random.Random(4)
    prefix = "https://www.example.org/archive/documents/2020/department/reports/annual/"
    return list(dict.fromkeys(prefix + "-".join(draw.sample(words, 2)) for _ in range(count)))


def vectors_of(context: Context, tokens: Path) -> NDArray[np.float32]:
    matrix = context.scratch / "matrix.npy"
    correct(context, tokens, context.save("none.txt", ""), "--matrix", matrix)
    rows: NDArray[np.float32] = np.load(matrix)
    return rows


def speed(context: Context, label: str, words: list[str], typos: list[str]) -> Iterator[Row]:
    vocab, queries = save(context, "vocab.txt", words), save(context, "typos.txt", typos)
    ours = context.ours("bench_words", vocab, queries)
    for name in ("sum", "default"):
        yield Row(f"compose {label}, {name}", len(words) / ours[f"compose/{name}"], unit="words/s")

    rows, asked = vectors_of(context, vocab), vectors_of(context, queries)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    ids = {word: i for i, word in enumerate(words)}
    found = [ids[word] for word in correct(context, vocab, queries)]
    scores = np.einsum("ij,ij->i", asked, rows[found])
    if not np.allclose(scores, index.search(asked, 1)[0][:, 0], rtol=0, atol=2e-6):
        raise RuntimeError("FAISS finds other words")

    def peer_seconds(k: int) -> dict[str, float]:
        """FAISS takes as long whatever the vectors hold, and BLAS is sometimes its quicker way."""

        def singly() -> None:
            for i in range(SINGLES):
                index.search(asked[i : i + 1], k)

        batch = best_time(lambda: index.search(asked, k), repeats=2)
        single = best_time(singly, repeats=2)
        usual = faiss.cvar.distance_compute_blas_threshold
        faiss.cvar.distance_compute_blas_threshold = 1
        single = min(single, best_time(singly, repeats=2))
        faiss.cvar.distance_compute_blas_threshold = usual
        return {"batch": batch, "single": single}

    for k in (1, 10):
        for way, peer in peer_seconds(k).items():
            count = len(typos) if way == "batch" else SINGLES
            for kind, what in (("tokens", "misspelling"), ("noisy", "noisy vector")):
                seconds = ours[f"{way}/{kind}/{k}"] / count
                job = f"{label}: top {k} for a {what}, {way}"
                yield Row(job, seconds, "FAISS IndexFlatIP", peer / count)


def run(context: Context) -> Iterator[Row]:
    english = [word for word in lines_of(ENGLISH) if re.fullmatch("[a-z]+", word)]
    cases = held_out(english)
    yield from quality(context, "real English misspellings", english, cases)
    german = lines_of(GERMAN)
    yield from quality(
        context, "synthetic German typos", german, synthetic_typos(german, 2000, set(german))
    )
    if context.word_counts is not None:
        yield from quality_with_counts(context, context.word_counts)
    yield from speed(
        context, "words", english, random.Random(2).sample([t for t, _ in cases], BATCH)
    )
    links = urls(english, 100_000)
    yield from speed(
        context, "URLs", links, [t for t, _ in synthetic_typos(links, 200, set(links))]
    )
