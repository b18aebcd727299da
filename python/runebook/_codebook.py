"""Codebooks. The extension has the encoders, and this file gives the decoders their shapes."""

import math
import operator
import secrets
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from runebook import _core
from runebook._arrays import Array, ArrayLike, as_numpy, as_rows
from runebook._errors import Error

Form: TypeAlias = Literal["dense", "ids", "indices", "bits", "logits", "probs"]
Output: TypeAlias = Literal["logits", "probs"]
Head: TypeAlias = Literal["softmax", "sigmoid"]
Side: TypeAlias = Literal["right", "left"]


class Block(NamedTuple):
    """A run of columns in which every row has from `min_ones` to `max_ones` ones."""

    offset: int
    width: int
    min_ones: int
    max_ones: int


class Summary(NamedTuple):
    """The figures of a codebook. Unless `distance_is_exact`, the distance is a lower bound."""

    line: str
    dimension: int
    min_weight: int
    max_weight: int
    distance: int
    distance_is_exact: bool
    corrects: int


class IdSet(_core.IdSet):
    """The ids that a decoder may answer with. Make one with `Codebook.id_set`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.ids,)


class Codebook(_core.Codebook):
    """An alphabet and a code, which give each character a sparse binary row.

    `Codebook(line)` takes a preset's name, such as "coprime-4", or a line, such as
    "utf8:4/coprime:23,31,37,43". It is immutable, and safe to share between threads.
    """

    def __repr__(self) -> str:
        return f"Codebook({self.line!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.line,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Codebook) and self.line == other.line

    def __hash__(self) -> int:
        return hash(self.line)

    @property
    def blocks(self) -> list[Block]:
        """The blocks that the columns fall into. A head has a softmax for each."""
        return [Block(*block) for block in self._blocks()]

    def summary(self) -> Summary:
        """Returns the weights of the rows and their minimum distance."""
        return Summary(*_core.summarize(self))

    def sparse(
        self,
        source: str | bytes | ArrayLike,
        dtype: Any = np.float32,
        *,
        invalid: Literal["error", "replace"] = "error",
        unknown: Literal["error", "unk"] = "error",
        threads: int = 1,
    ) -> Any:
        """Returns the rows as a `scipy.sparse.csr_array`. The arguments are those of `dense`."""
        from scipy.sparse import csr_array

        data, columns, offsets = self._sparse(source, invalid, unknown, threads)
        arrays = (data.astype(dtype, copy=False), columns, offsets)
        return csr_array(arrays, shape=(len(offsets) - 1, self.dimension), copy=False)

    def id_set(self, allowed: str | ArrayLike | IdSet) -> IdSet:
        """Prepares some characters or ids for `allowed=`, which is quicker if it is reused."""
        if isinstance(allowed, IdSet):
            return allowed
        if isinstance(allowed, set | frozenset | list | tuple):
            allowed = [self.char2int(item) if isinstance(item, str) else item for item in allowed]
        return IdSet(self.ids(allowed).ravel())

    def decode_ids(
        self,
        rows: ArrayLike,
        form: Form | None = None,
        *,
        head: Head = "softmax",
        allowed: str | ArrayLike | IdSet | None = None,
        lengths: Iterable[int] | None = None,
        padding_side: Side = "right",
        stop_at_etx: bool = False,
        threads: int = 1,
    ) -> Array:
        """Returns the id that is nearest to each row, in the shape of the leading dimensions.

        `rows` is any CPU array or tensor, or a SciPy sparse matrix. By default it holds dense rows,
        or ids if it is a vector of integers; `form` names anything else. For "logits" and "probs",
        `head` is the activation that they belong to, and the answer is the most probable id.

        `allowed` limits the answers to some characters or ids. `lengths` has the rows of each
        string: the rest of a padded batch is not read, and a flat array is split into strings.
        """
        options = (allowed, lengths, padding_side, stop_at_etx, threads)
        return self._decode(rows, form, head, *options)[0]

    def decode(
        self,
        rows: ArrayLike,
        form: Form | None = None,
        *,
        head: Head = "softmax",
        allowed: str | ArrayLike | IdSet | None = None,
        lengths: Iterable[int] | None = None,
        padding_side: Side = "right",
        stop_at_etx: bool = False,
        show_markers: bool = False,
        threads: int = 1,
    ) -> Any:
        """Returns the text of `decode_ids`: a str, or a list of them for a batch or with `lengths`.

        Markers are dropped, and UNK becomes U+FFFD, unless `show_markers` is set.
        """
        options = (allowed, lengths, padding_side, stop_at_etx, threads, show_markers)
        ids, sizes, decoding = self._decode(rows, form, head, *options)
        texts = _core.texts(self, ids.ravel(), decoding)
        return texts[0] if sizes is None else texts[: len(sizes)]

    def top_k(
        self,
        rows: ArrayLike,
        k: int,
        form: Literal["dense", "logits", "probs"] = "dense",
        *,
        head: Head = "softmax",
        allowed: str | ArrayLike | IdSet | None = None,
        threads: int = 1,
    ) -> tuple[Array, Array]:
        """Returns the `k` best ids of each row and their scores: cosines, or log-probabilities."""
        if k < 1:
            raise Error("k must be at least 1")
        array = as_numpy(rows.toarray() if hasattr(rows, "tocsr") else rows)
        options = _core.DecodeOptions(self._allowed(allowed), [], "right", False, False, threads)
        ids, scores = _core.top_k(self, as_rows(array, floats=True), k, form, head, options)
        shape = (*array.shape[:-1], ids.shape[1])
        return ids.reshape(shape), scores.reshape(shape)

    def probabilities(self, logits: ArrayLike, head: Head = "softmax") -> Array:
        """Applies a softmax to each block of columns, or a sigmoid to each column."""
        array = as_numpy(logits)
        return _core.probabilities(self, as_rows(array, floats=True), head).reshape(array.shape)

    def log_probabilities(
        self,
        output: ArrayLike,
        ids: str | ArrayLike,
        form: Output = "logits",
        *,
        head: Head = "softmax",
    ) -> Array:
        """Returns the log-probability that each row of a head gives its id, or 0 for PAD."""
        array = as_numpy(output)
        rows = as_rows(array, floats=True)
        wanted = self.ids(ids)
        if wanted.ndim > 1 and wanted.shape != array.shape[:-1]:
            raise Error(f"the ids have the shape {wanted.shape}, but the rows {array.shape[:-1]}")
        logs = _core.log_probabilities(self, rows, form, head, wanted.ravel())
        return logs.reshape(array.shape[:-1])

    def sample(
        self,
        output: ArrayLike,
        form: Output = "logits",
        *,
        head: Head = "softmax",
        allowed: str | ArrayLike | IdSet | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        seed: int | None = None,
    ) -> Array:
        """Draws an id for each row of a head's output, in exact proportion to its probability.

        Log-probabilities are divided by `temperature`. Then only the `top_k` likeliest ids stay,
        and of those the fewest that have the share `top_p` of the probability.
        """
        array = as_numpy(output)
        rows = as_rows(array, floats=True)
        options = sampling_arguments(temperature, top_k, top_p, seed)
        ids = _core.sample(self, rows, form, head, self._allowed(allowed), *options)
        return ids.reshape(array.shape[:-1])

    def _allowed(self, allowed: str | ArrayLike | IdSet | None) -> IdSet | None:
        return None if allowed is None else self.id_set(allowed)

    def _form_of(self, array: Array) -> Form:
        """Ids, indices and bits are all integers, so a matrix of those is never guessed at."""
        if array.shape == (0,) or (array.ndim < 2 and array.dtype.kind in "iu"):
            is_row = array.shape == (self.dimension,) and (array.min(), array.max()) == (0, 1)
            return "dense" if is_row else "ids"
        if array.dtype.kind in "iu" and (
            array.shape[-1] != self.dimension or (array.itemsize > 2 and array.max(initial=0) > 1)
        ):
            raise Error(
                f"these integers are not zeros and ones in {self.dimension} columns, "
                'so pass form="ids", "indices", "bits" or "dense"'
            )
        return "dense"

    def _decode(
        self,
        rows: ArrayLike,
        form: Form | None,
        head: Head,
        allowed: str | ArrayLike | IdSet | None,
        lengths: Iterable[int] | None,
        padding_side: Side,
        stop_at_etx: bool,
        threads: int,
        show_markers: bool = False,
    ) -> tuple[Array, list[int] | None, _core.DecodeOptions]:
        """Returns the ids, the length of each string if there are several, and the options."""
        is_sparse = hasattr(rows, "tocsr")
        array = rows if is_sparse else as_numpy(rows)
        form = form or ("dense" if is_sparse else self._form_of(array))
        shape = array.shape if form == "ids" else array.shape[:-1]
        is_padded = len(shape) > 1
        strings = math.prod(shape[:-1])
        sizes = [shape[-1]] * strings if is_padded else None
        if lengths is not None:
            given = as_numpy(lengths if hasattr(lengths, "shape") else list(lengths))
            sizes = [operator.index(size) for size in given.ravel()]
            if min(sizes, default=0) < 0:
                raise Error("a length is negative")
            if len(sizes) != strings if is_padded else not sizes and math.prod(shape):
                raise Error(f"{len(sizes)} lengths do not fit strings of the shape {shape}")
        padding = padding_side if is_padded else "none"
        options = _core.DecodeOptions(
            self._allowed(allowed), sizes or [], padding, stop_at_etx, show_markers, threads
        )
        if is_sparse:
            if form != "dense":
                raise Error(f"a sparse matrix cannot hold the form {form!r}")
            matrix = rows.reshape(-1, rows.shape[-1]).tocsr()
            matrix.check_format(full_check=True)
            arrays = (matrix.data, matrix.indices, matrix.indptr)
            ids = _core.decode_sparse(self, *arrays, matrix.shape[1], options)
        else:
            if form == "ids":
                array = array.reshape(-1, 1) if array.size else np.zeros((0, 1), np.int32)
            ids = _core.decode_array(self, as_rows(array), form, head, options)
        return ids.reshape(shape), sizes, options


def sampling_arguments(
    temperature: float, top_k: int | None, top_p: float, seed: int | None
) -> tuple[_core.Sampling, int]:
    if top_k is not None and top_k < 0:
        raise Error(f"top_k must be positive, or 0 or None for all ids, not {top_k}")
    seed = secrets.randbits(64) if seed is None else operator.index(seed) % 2**64
    return _core.Sampling(temperature, operator.index(top_k or 0), top_p), seed


def plan(alphabet: str = "utf8:4", dimension: int | None = None) -> list[Summary]:
    """Proposes codes that fill `dimension` columns, or else the shortest of each family."""
    return [Summary(*figures) for figures in _core.plan(alphabet, dimension, False)]


def plan_input(alphabet: str, budget: int) -> list[Summary]:
    """Proposes codes for a network's input within `budget` columns, the recommended one first."""
    if budget < 1:
        raise Error(f"the budget must be positive, not {budget}")
    return [Summary(*figures) for figures in _core.plan(alphabet, budget, True)]
