"""A transformer for scikit-learn that gives each text a sparse row of character n-grams."""

import functools
import os
from typing import Any, Literal

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import csr_array, csr_matrix
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin

from runebook import _core
from runebook._errors import Error
from runebook._options import whole_number
from runebook._texts import as_texts

__all__ = ["NgramVectorizer"]

_core_for = functools.lru_cache(maxsize=16)(_core.Vectorizer)


class NgramVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Counts character n-grams, as `HashingVectorizer(analyzer="char")` does, and learns nothing.

    The options have that class's names and defaults. `ngram_range=(1, 4)` is a good start.
    `lowercase` puts text in NFKC and folds its case; without it, text is put in NFC. `n_jobs` is
    the number of threads, which changes no result.

    >>> NgramVectorizer(ngram_range=(1, 4)).transform(["Grüße", "世界"]).shape
    (2, 1048576)
    """

    def __init__(
        self,
        *,
        ngram_range: tuple[int, int] = (1, 1),
        n_features: int = 2**20,
        lowercase: bool = True,
        strip_accents: Literal["ascii", "unicode"] | None = None,
        decode_error: Literal["strict", "replace"] = "strict",
        binary: bool = False,
        norm: Literal["l1", "l2"] | None = "l2",
        dtype: Any = np.float64,
        n_jobs: int | None = None,
    ):
        self.ngram_range = ngram_range
        self.n_features = n_features
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.decode_error = decode_error
        self.binary = binary
        self.norm = norm
        self.dtype = dtype
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> "NgramVectorizer":  # noqa: N803
        """Only checks the options. It does not read `X`, which may be a generator."""
        self._checked()
        return self

    partial_fit = fit

    def transform(self, X: Any) -> Any:  # noqa: N803
        """Returns SciPy's CSR with sorted columns, for any container that a `Tokenizer` takes."""
        core, dtype = self._checked(), np.dtype(self.dtype)
        threads = 1 if self.n_jobs == 1 else effective_n_jobs(self.n_jobs)
        values, columns, offsets = core.transform(as_texts(X), dtype != np.float32, threads)
        kind = csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix
        arrays = (values.astype(dtype, copy=False), columns, offsets)
        rows = kind(arrays, shape=(len(offsets) - 1, int(self.n_features)), copy=False)
        rows.has_canonical_format = True  # This saves SciPy a pass to find that out.
        return rows

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `NgramVectorizer::load` opens in C++."""
        self._checked().save(os.fsencode(path))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.requires_fit = False
        return tags

    def _checked(self) -> _core.Vectorizer:
        if not isinstance(self.ngram_range, tuple | list) or len(self.ngram_range) != 2:
            raise Error(f"ngram_range must be a pair such as (1, 4), not {self.ngram_range!r}")
        if self.decode_error not in ("strict", "replace"):
            raise Error(f'decode_error must be "strict" or "replace", not {self.decode_error!r}')
        dtype = np.dtype(self.dtype)
        holds_counts = dtype.kind in "biu" and (self.binary or dtype.itemsize >= 4)
        if dtype.kind != "f" and (self.norm or not holds_counts):
            raise Error(f"{dtype} cannot hold these values; use a float, or norm=None and int32")
        low, high = (whole_number("an end of ngram_range", n, 1, 8) for n in self.ngram_range)
        return _core_for(
            low,
            high,
            whole_number("n_features", self.n_features, 1, 2**22),
            bool(self.lowercase),
            str(self.strip_accents or "none"),
            "error" if self.decode_error == "strict" else "replace",
            bool(self.binary),
            str(self.norm or "none"),
        )
