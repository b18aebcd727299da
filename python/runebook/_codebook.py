"""Codebooks. The extension has the encoders, and this file gives the decoders their shapes."""

import math
import secrets
import sys
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from runebook import _core
from runebook._arrays import Array, ArrayLike, as_csr, as_numpy, as_rows, without_ignored
from runebook._errors import Error
from runebook._options import real_number, seed_bits, whole_number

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
        return type(self), (self.ids, self.alphabet)


class Codebook(_core.Codebook):
    """An alphabet and a code, which give each character a sparse binary row.

    `Codebook(line)` takes a preset's name, such as "coprime-4", or a line, such as
    "utf8:4/coprime:23,31,37,43". It is immutable, and safe to share between threads.
    """

    def __init__(self, line: "str | _core.Codebook" = "segment-4"):
        if not isinstance(line, str | _core.Codebook):
            raise TypeError(f"expected a Codebook, a preset's name or a line, not {line!r}")
        super().__init__(line)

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
        return as_csr(self._sparse(source, invalid, unknown, threads), self.dimension, dtype)

    def id_set(self, allowed: str | ArrayLike | IdSet) -> IdSet:
        """Prepares some characters or ids for `allowed=`, which is quicker if it is reused."""
        if isinstance(allowed, IdSet):
            return allowed
        is_array = hasattr(allowed, "__array__") and np.asarray(allowed).dtype.kind in "iu"
        if isinstance(allowed, Iterable) and not (is_array or isinstance(allowed, str | bytes)):
            allowed = [self.char2int(item) if isinstance(item, str) else item for item in allowed]
        return IdSet(self.ids(allowed).ravel(), self)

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
        or ids if it is a vector of integers; `form` names anything else, and any other integers
        that could be ids. For "logits" and "probs",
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
        return "".join(texts) if sizes is None else texts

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
        k = whole_number("k", k, 1, sys.maxsize)
        array = as_numpy(rows.toarray() if hasattr(rows, "tocsr") else rows)
        threads = whole_number("threads", threads)
        options = _core.DecodeOptions(self._allowed(allowed), [], "right", False, False, threads)
        floats = as_rows(array, floats=True)
        ids, scores = _core.top_k(self, floats, k, str(form), str(head), options)
        shape = (*array.shape[:-1], ids.shape[1])
        return ids.reshape(shape), scores.reshape(shape)

    def probabilities(self, logits: ArrayLike, head: Head = "softmax") -> Array:
        """Applies a softmax to each block of columns, or a sigmoid to each column."""
        array = as_numpy(logits)
        rows = as_rows(array, floats=True)
        return _core.probabilities(self, rows, str(head)).reshape(array.shape)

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
        wanted = self.ids(without_ignored(ids))
        if wanted.ndim > 1 and wanted.shape != array.shape[:-1]:
            raise Error(f"the ids have the shape {wanted.shape}, but the rows {array.shape[:-1]}")
        logs = _core.log_probabilities(self, rows, str(form), str(head), wanted.ravel())
        return logs.reshape(array.shape[:-1])

    def sample(
        self,
        output: ArrayLike,
        form: Output = "logits",
        *,
        head: Head = "softmax",
        allowed: str | ArrayLike | IdSet | None = None,
        temperature: float | None = 1.0,
        top_k: int | None = None,
        top_p: float | None = 1.0,
        seed: int | None = None,
    ) -> Array:
        """Draws an id for each row of a head's output, in exact proportion to its probability.

        Log-probabilities are divided by `temperature`. Then only the `top_k` likeliest ids stay,
        and of those the fewest that have the share `top_p` of the probability.
        """
        array = as_numpy(output)
        rows = as_rows(array, floats=True)
        options = sampling_arguments(temperature, top_k, top_p, seed)
        ids = _core.sample(self, rows, str(form), str(head), self._allowed(allowed), *options)
        return ids.reshape(array.shape[:-1])

    def _allowed(self, allowed: str | ArrayLike | IdSet | None) -> IdSet | None:
        return None if allowed is None else self.id_set(allowed)

    def _form_of(self, array: Array) -> Form:
        """Ids, indices and bits are all integers, so a matrix of those is never guessed at."""
        if array.shape == (0,) or (array.ndim < 2 and array.dtype.kind in "iu"):
            is_row = array.shape == (self.dimension,) and (array.min(), array.max()) == (0, 1)
            return "dense" if is_row else "ids"
        if array.dtype.kind in "iu" and (
            array.shape[-1] != self.dimension or _core.may_hold_ids(as_rows(array))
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
            sizes = [whole_number("a length", n, 0, sys.maxsize) for n in given.ravel().tolist()]
            if len(sizes) != strings if is_padded else not sizes and math.prod(shape):
                raise Error(f"{len(sizes)} lengths do not fit strings of the shape {shape}")
        options = _core.DecodeOptions(
            self._allowed(allowed),
            sizes or [],
            str(padding_side) if is_padded else "none",
            bool(stop_at_etx),
            bool(show_markers),
            whole_number("threads", threads),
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
            ids = _core.decode_array(self, as_rows(array), str(form), str(head), options)
        return ids.reshape(shape), sizes, options


def sampling_arguments(
    temperature: float | None, top_k: int | None, top_p: float | None, seed: int | None
) -> tuple[_core.Sampling, int]:
    """None leaves an option out, as it does in Hugging Face's `generate`."""
    sampling = _core.Sampling(
        1.0 if temperature is None else real_number("temperature", temperature),
        whole_number("top_k", top_k or 0, 0, sys.maxsize),
        1.0 if top_p is None else real_number("top_p", top_p),
    )
    return sampling, secrets.randbits(64) if seed is None else seed_bits(seed)


def plan(alphabet: str = "utf8:4", dimension: int | None = None) -> list[Summary]:
    """Proposes codes that fill `dimension` columns, or else the shortest of each family."""
    width = None if dimension is None else whole_number("dimension", dimension, 1)
    return [Summary(*figures) for figures in _core.plan(str(alphabet), width, False)]


def plan_input(alphabet: str, budget: int) -> list[Summary]:
    """Proposes codes for a network's input within `budget` columns, the recommended one first."""
    width = whole_number("budget", budget, 1)
    return [Summary(*figures) for figures in _core.plan(str(alphabet), width, True)]
