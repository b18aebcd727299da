from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, overload

from runebook._arrays import Array, ArrayLike

_Source: TypeAlias = str | bytes | ArrayLike
_Invalid: TypeAlias = Literal["error", "replace"]
_Unknown: TypeAlias = Literal["error", "unk"]
_Figures: TypeAlias = tuple[str, int, int, int, int, bool, int]
_Model: TypeAlias = tuple[int, Callable[[Array, Array], Array]] | tuple[Array, Sequence[Array]]
_Matches: TypeAlias = list[list[tuple[str, float]]]

version: str
presets: dict[str, str]
markers: dict[str, int]
most_ids: int

class Codebook:
    def __init__(self, line: str | Codebook = "utf8:4/segment") -> None: ...
    @property
    def line(self) -> str:
        """The canonical line, which is all that needs saving."""
    @property
    def size(self) -> int:
        """The number of ids, markers included."""
    @property
    def dimension(self) -> int:
        """The number of columns in a dense row."""
    @property
    def max_weight(self) -> int:
        """The most ones in a row, which is the width of `indices`."""
    @property
    def special_tokens(self) -> dict[str, int]:
        """The id of each special token, by its name."""
    def char2int(self, character: str) -> int:
        """Returns the id of a character."""
    def int2char(self, id: int) -> str:
        """Returns the character of an id, or a marker's glyph."""
    def ids(
        self,
        source: _Source,
        dtype: Any = None,
        out: ArrayLike = None,
        *,
        invalid: _Invalid = "error",
        unknown: _Unknown = "error",
        threads: int = 1,
    ) -> Array:
        """Returns the id of each character, as int32 by default."""
    def indices(
        self,
        source: _Source,
        dtype: Any = None,
        out: ArrayLike = None,
        *,
        invalid: _Invalid = "error",
        unknown: _Unknown = "error",
        threads: int = 1,
    ) -> Array:
        """Returns the columns of each row's ones, padded with `dimension`, as int32 by default."""
    def bits(
        self,
        source: _Source,
        dtype: Any = None,
        out: ArrayLike = None,
        *,
        invalid: _Invalid = "error",
        unknown: _Unknown = "error",
        threads: int = 1,
    ) -> Array:
        """Returns rows of bytes, as numpy.packbits(dense, bitorder="little") would."""
    def dense(
        self,
        source: _Source,
        dtype: Any = None,
        out: ArrayLike = None,
        *,
        invalid: _Invalid = "error",
        unknown: _Unknown = "error",
        threads: int = 1,
    ) -> Array:
        """Returns a row of zeros and ones for each character, as float32 by default."""
    def targets(
        self, source: _Source, *, invalid: _Invalid = "error", unknown: _Unknown = "error"
    ) -> Array:
        """Returns the training targets of a head, with -100 for empty blocks and padding."""
    def _sparse(
        self, source: _Source, invalid: str, unknown: str, threads: int, /
    ) -> tuple[Array, Array, Array]: ...
    def _blocks(self) -> list[tuple[int, int, int, int]]: ...

class DenseBuffer:
    def __init__(self, book: Codebook, rows: int, dtype: str, /) -> None: ...
    def memory(self) -> Array: ...
    def encode(self, source: _Source, invalid: str, unknown: str, /) -> tuple[int, list[int]]: ...

class NgramCode:
    @overload
    def __init__(self, line: str, /) -> None: ...
    @overload
    def __init__(self, n: int, rows: int, slices: int, /) -> None: ...
    @property
    def line(self) -> str: ...
    @property
    def n(self) -> int: ...
    @property
    def dimension(self) -> int: ...
    @property
    def max_weight(self) -> int: ...
    @property
    def tells_all_apart(self) -> bool: ...
    @property
    def moduli(self) -> dict[int, list[int]]: ...
    def _indices(self, source: _Source, invalid: str, threads: int) -> Array: ...
    def _sparse(
        self, source: _Source, invalid: str, threads: int
    ) -> tuple[Array, Array, Array]: ...

def look_up(
    code: NgramCode | Codebook | None,
    equal_orders: bool,
    ids: Array,
    word_ids: Array | None,
    words: int,
    table: Array,
    vectors: Array,
    backward: bool,
    threads: int,
) -> None: ...
def save_file(path: bytes, content: bytes, /) -> None: ...

class IdSet:
    def __init__(self, ids: Array, alphabet: str | Codebook | None = None, /) -> None: ...
    @property
    def alphabet(self) -> str | None:
        """The line of the alphabet that the ids belong to."""
    @property
    def ids(self) -> Array:
        """The ids, in ascending order."""

class DecodeOptions:
    def __init__(
        self,
        allowed: IdSet | None,
        lengths: Sequence[int],
        padding: str,
        stop_at_etx: bool,
        show_markers: bool,
        threads: int,
    ) -> None: ...

class Sampling:
    def __init__(self, temperature: float, top_k: int, top_p: float, /) -> None: ...

class Chain:
    def __init__(self, book: Codebook, allowed: IdSet | None) -> None: ...
    def codebook(self) -> Codebook: ...
    def allowed(self) -> Array | None: ...
    def blocks(self) -> list[tuple[int, int]]: ...
    def steps(self, ids: Array, /) -> Array: ...
    def next(self, prefix: Sequence[int], /) -> Array: ...
    def find(self, steps: Sequence[int], /) -> int | None: ...
    def tables(self) -> list[Array]: ...
    def log_probabilities(self, model: _Model, allowed: IdSet | None, ids: Array) -> Array: ...
    def log_softmax(self, model: _Model, allowed: IdSet, /) -> Array: ...
    def top_k(self, model: _Model, allowed: IdSet | None, k: int) -> tuple[Array, Array]: ...
    def sample(
        self, model: _Model, allowed: IdSet | None, sampling: Sampling, seed: int
    ) -> Array: ...
    def generate(
        self,
        step: Callable[[Array, Array], _Model],
        prompts: Sequence[Sequence[int]],
        max_new_ids: int,
        stop: Sequence[int],
        sampling: Sampling | None,
        seed: int,
        beams: int,
        length_penalty: float,
        allowed: IdSet | None,
    ) -> Array: ...
    def save_head(self, weights: Sequence[Array], path: bytes, /) -> None: ...

class Vectorizer:
    def __init__(
        self,
        min_n: int,
        max_n: int,
        n_features: int,
        lowercase: bool,
        strip_accents: str,
        invalid: str,
        binary: bool,
        norm: str,
        /,
    ) -> None: ...
    def save(self, path: bytes, /) -> None: ...
    def transform(
        self, texts: Any, doubles: bool, threads: int, /
    ) -> tuple[Array, Array, Array]: ...

class Encoded:
    def ids(self) -> Array: ...
    def word_ids(self) -> Array: ...
    def mask(self) -> Array: ...
    def special_mask(self) -> Array: ...
    def type_ids(self) -> Array: ...
    def position_ids(self) -> Array: ...
    def lengths(self) -> Array: ...
    def offsets(self) -> Array: ...
    def strings(self) -> Array: ...
    def masked(self, ids: Array, probability: float, seed: int, /) -> tuple[Array, Array]: ...
    def arguments(self) -> tuple[Any, Any, bool]: ...

class Tokenizer:
    def __init__(self, book: Codebook, **options: str | int | list[str]) -> None: ...
    @staticmethod
    def parse(saved: str, /) -> Tokenizer: ...
    @staticmethod
    def load(path: bytes, /) -> Tokenizer: ...
    def save(self, path: bytes, /) -> None: ...
    @property
    def codebook(self) -> Codebook: ...
    @property
    def pads(self) -> bool: ...
    @property
    def overflow(self) -> str: ...
    @property
    def splits_words(self) -> bool: ...
    def saved(self) -> str: ...
    def unicode_mismatch(self) -> str | None: ...
    def encode(self, texts: Any, pairs: Any, has_words: bool) -> Encoded: ...
    def ids(self, text: str | bytes, threads: int, /) -> Array: ...

class SearchOptions:
    def __init__(self, k: int, min_score: float, threads: int, count_weight: float, /) -> None: ...

class Vocabulary:
    def __init__(self, words: Any, counts: Sequence[float] | None, config: str | None) -> None: ...
    def size(self) -> int: ...
    def words(self) -> list[str]: ...
    def config(self) -> str: ...
    def has(self, word: object, /) -> bool: ...
    def counts(self) -> Array: ...
    def vectors(self, words: Any, /) -> Array: ...
    def nearest(self, queries: Any, options: SearchOptions, /) -> _Matches: ...
    def decode(self, vectors: Array, options: SearchOptions, /) -> _Matches: ...

def normalize(
    text: str | bytes, form: Literal["none", "nfc", "nfkc", "nfkc-casefold"] = "nfc"
) -> str:
    """Returns a text in a normal form, as a Tokenizer sees it."""

def load_head(path: bytes, name: str | None) -> tuple[Chain, tuple[Array, ...]]: ...
def summarize(book: Codebook, /) -> _Figures: ...
def plan(alphabet: str, width: int | None, for_input: bool) -> list[_Figures]: ...
def may_hold_ids(array: Array, /) -> bool: ...
def decode_array(
    book: Codebook, array: Array, form: str, head: str, options: DecodeOptions, /
) -> Array: ...
def decode_sparse(
    book: Codebook,
    values: Array,
    columns: Array,
    offsets: Array,
    width: int,
    options: DecodeOptions,
    /,
) -> Array: ...
def texts(book: Codebook, ids: Array, options: DecodeOptions, /) -> list[str]: ...
def top_k(
    book: Codebook, array: Array, k: int, form: str, head: str, options: DecodeOptions, /
) -> tuple[Array, Array]: ...
def sample(
    book: Codebook,
    array: Array,
    form: str,
    head: str,
    allowed: IdSet | None,
    sampling: Sampling,
    seed: int,
) -> Array: ...
def log_probabilities(
    book: Codebook, array: Array, form: str, head: str, ids: Array, /
) -> Array: ...
def probabilities(book: Codebook, array: Array, head: str, /) -> Array: ...
