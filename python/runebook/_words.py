"""Word codes, and the exact search for the nearest spellings."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from runebook import _core
from runebook._arrays import Array, ArrayLike, as_numpy, as_rows
from runebook._options import real_number, whole_number
from runebook._texts import as_texts

Matches: TypeAlias = list[tuple[str, float]]


class Vocabulary:
    """An immutable list of words, which can be searched for the nearest spelling.

    `words` is an iterable of strings, an Arrow column, or a mapping from words to their counts.
    With counts, a search prefers the commoner word. `config` is a saved word configuration.
    """

    def __init__(
        self,
        words: Iterable[str] | Mapping[str, float],
        counts: Iterable[float] | None = None,
        config: str | None = None,
    ):
        if isinstance(words, Mapping):
            counts = words.values() if counts is None else counts
            words = list(words)
        if not isinstance(config, str | None):
            raise TypeError(f"config must be a saved word configuration, not {config!r}")
        given = (
            None
            if counts is None
            else as_numpy(counts if hasattr(counts, "__array__") else list(counts)).tolist()
        )
        self._core = _core.Vocabulary(as_texts(words, "the words"), given, config)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self), self._core.counts(), self.config)

    def __len__(self) -> int:
        return self._core.size()

    def __iter__(self) -> Iterator[str]:
        return iter(self._core.words())

    def __contains__(self, word: object) -> bool:
        return self._core.has(word)

    @property
    def config(self) -> str:
        """The saved form of everything that decides a word's vector."""
        return self._core.config()

    def vectors(self, words: Iterable[str] | None = None) -> Array:
        """Returns a float32 row for each of any words, or by default for those of the list."""
        return self._core.vectors(as_texts(self if words is None else words, "the words"))

    def nearest(
        self, word: str, k: int = 1, *, min_score: float = -1, count_weight: float = 0.1
    ) -> Matches:
        """Returns the `k` nearest words with their cosines, the best first."""
        return self.nearest_each([word], k, min_score=min_score, count_weight=count_weight)[0]

    def nearest_each(
        self,
        words: Iterable[str],
        k: int = 1,
        *,
        min_score: float = -1,
        count_weight: float = 0.1,
        threads: int = 1,
    ) -> list[Matches]:
        """Returns `nearest` for each word, which is much quicker than a call for each."""
        return self._core.nearest(
            as_texts(words, "the words"), _options(k, min_score, threads, count_weight)
        )

    def decode(
        self,
        vectors: ArrayLike,
        k: int = 1,
        *,
        min_score: float = -1,
        count_weight: float = 0.1,
        threads: int = 1,
    ) -> list[Matches]:
        """Returns the `k` nearest words to each row of an array."""
        rows = np.ascontiguousarray(as_rows(as_numpy(vectors)), np.float64)
        return self._core.decode(rows, _options(k, min_score, threads, count_weight))


def _options(k: int, min_score: float, threads: int, count_weight: float) -> _core.SearchOptions:
    return _core.SearchOptions(
        whole_number("k", k, 1, sys.maxsize),
        real_number("min_score", min_score),
        whole_number("threads", threads),
        real_number("count_weight", count_weight),
    )
