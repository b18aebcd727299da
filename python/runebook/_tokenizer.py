"""The tokenizer, with the names of Hugging Face's for its options."""

import os
import warnings
from collections.abc import Iterable
from typing import Any, Literal

from runebook import _core
from runebook._arrays import Array, ArrayLike
from runebook._batch import Batch
from runebook._codebook import Codebook, Side
from runebook._errors import Error
from runebook._options import whole_number
from runebook._special import Names, as_names
from runebook._texts import as_list, as_sentences, as_texts, is_missing

_MODEL_INPUTS = ("input_ids", "attention_mask", "indices")
_KEYS_OF_OVERFLOW = {"windows": ("overflow_to_sample_mapping",), "pack": ("position_ids",)}


class Tokenizer:
    """A codebook, a Unicode normalisation and batch options, saved as one file that C++ reads too.

    `codebook` is a `Codebook`, a preset's name or a line. A text with more than `max_length` rows,
    markers included, is truncated; with `truncation=False` it is an error, and with
    `return_overflowing_tokens` it is split into windows that share `stride` characters.
    `add_special_tokens` puts STX and ETX around each sequence, and `stx` or `etx` overrides that
    for one of them. `invalid` and `unknown` are as for `Codebook.ids`.

    `special_tokens` names tokens that get the ids after the codebook's. Text never becomes one. A
    text that is a list of strings and `Special`s places them, and `prefix`, `suffix` and
    `separator` put them around each text and between the texts of a pair.

    `truncation_side="left"` keeps the end of a text, and `whole_graphemes` cuts only between
    grapheme clusters. `packing` puts the texts end to end, each with an EOT after it, into blocks
    of `max_length`. `split_words` gives "word_ids" by splitting at white space, and after
    `max_word_length` characters without any.

    A tokenizer is immutable, and safe to share between threads and processes.
    """

    def __init__(
        self,
        codebook: Codebook | str = "wide-4",
        *,
        normalization: Literal["none", "nfc", "nfkc", "nfkc-casefold"] | None = "nfc",
        max_length: int | None = None,
        truncation: bool | Literal["longest_first", "only_second"] | None = None,
        return_overflowing_tokens: bool = False,
        stride: int = 0,
        padding: bool | Literal["longest", "max_length", "do_not_pad"] = "longest",
        padding_side: Side = "right",
        pad_to_multiple_of: int | None = None,
        add_special_tokens: bool = False,
        stx: bool | None = None,
        etx: bool | None = None,
        space_between_words: bool = True,
        special_tokens: Names = None,
        prefix: Names = None,
        suffix: Names = None,
        separator: Names = None,
        truncation_side: Side = "right",
        whole_graphemes: bool = False,
        packing: bool = False,
        split_words: bool = False,
        max_word_length: int = 16,
        invalid: Literal["error", "replace"] = "error",
        unknown: Literal["error", "unk"] = "error",
    ):
        if truncation not in (None, False, True, "longest_first", "only_second"):
            raise Error(
                f'truncation must be a bool, "longest_first" or "only_second", not {truncation!r}'
            )
        if padding not in (False, True, "longest", "max_length", "do_not_pad"):
            raise Error(f'padding must be a bool, "longest" or "max_length", not {padding!r}')
        pads = padding not in (False, "do_not_pad")
        truncates = max_length is not None if truncation is None else bool(truncation)
        stx = bool(add_special_tokens if stx is None else stx)
        etx = bool(add_special_tokens if etx is None else etx)
        # A sequence needs room for a character beside its markers, and a window for a new one.
        prefix, suffix = as_names("prefix", prefix), as_names("suffix", suffix)
        markers = 0 if packing else stx + etx + len(prefix) + len(suffix)
        limit = 0 if max_length is None else whole_number("max_length", max_length, 1 + markers)
        stride = whole_number("stride", stride or 0)
        multiple = whole_number("pad_to_multiple_of", pad_to_multiple_of or 1, 1)
        windows = return_overflowing_tokens
        for is_broken, rule in (
            (truncates and not limit, "truncation needs max_length"),
            (padding == "max_length" and not limit, 'padding="max_length" needs max_length'),
            (windows and not limit, "return_overflowing_tokens needs max_length"),
            (windows and not truncates, "return_overflowing_tokens contradicts truncation=False"),
            (packing and not limit, "packing needs max_length"),
            (packing and (truncation or windows), "packing neither truncates nor makes windows"),
            (stride and not windows, "stride needs return_overflowing_tokens"),
            (
                stride and stride >= limit - markers,
                f"stride must be less than {limit - markers}, "
                "which is max_length without the special tokens",
            ),
            (multiple > 1 and not pads, "pad_to_multiple_of needs padding"),
            (limit % multiple, "pad_to_multiple_of must divide max_length"),
            (padding_side not in ("right", "left"), 'padding_side must be "right" or "left"'),
        ):
            if is_broken:
                raise Error(rule)
        cutting = "windows" if windows else "truncate" if truncates else "error"
        core = _core.Tokenizer(
            Codebook(codebook),
            normalization=str(normalization or "none"),
            invalid=invalid,
            unknown=unknown,
            padding=padding_side if pads else "none",
            max_length=limit,
            fixed_length=padding == "max_length",
            multiple=multiple,
            overflow="pack" if packing else cutting,
            overlap=stride,
            stx=stx,
            etx=etx,
            only_second=truncation == "only_second",
            space_between_words=bool(space_between_words),
            special_tokens=as_names("special_tokens", special_tokens),
            prefix=prefix,
            suffix=suffix,
            separator=as_names("separator", separator),
            truncation_side=str(truncation_side),
            whole_graphemes=bool(whole_graphemes),
            split_words=bool(split_words),
            max_word_length=whole_number("max_word_length", max_word_length, 1),
        )
        self._adopt(core)

    def __getstate__(self) -> str:
        return self._core.saved()

    def __setstate__(self, saved: str) -> None:
        self._adopt(_core.Tokenizer.parse(saved))

    def _adopt(self, core: _core.Tokenizer) -> None:
        if mismatch := core.unicode_mismatch():
            warnings.warn(mismatch, UnicodeWarning, stacklevel=3)
        self._core = core
        self._own_codebook = core.codebook  # Holding it spares each batch a new wrapper.
        self._codebook = Codebook(core.codebook)
        self._keys = _MODEL_INPUTS + _KEYS_OF_OVERFLOW.get(core.overflow, ())
        self._keys += ("word_ids",) * core.splits_words

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tokenizer) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash(self.__getstate__())

    def __repr__(self) -> str:
        return f"<Tokenizer {' '.join(self.__getstate__().split())}>"

    @property
    def codebook(self) -> Codebook:
        """The codebook, which turns ids into rows and back."""
        return self._codebook

    @property
    def special_tokens(self) -> dict[str, int]:
        """The id of each special token, by its name."""
        return self._codebook.special_tokens

    def to_text(self) -> str:
        """Returns what `save` writes, which `parse_settings` reads in C++."""
        return self._core.saved()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file. An earlier one is replaced only once the new one is complete."""
        self._core.save(os.fsencode(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tokenizer":
        """Opens a file that Python, C++ or the command-line tool saved.

        It warns if the file was saved under another version of Unicode.
        """
        tokenizer = cls.__new__(cls)
        tokenizer._adopt(_core.Tokenizer.load(os.fsencode(path)))
        return tokenizer

    def __call__(
        self,
        text: Any,
        text_pair: Any = None,
        *,
        is_split_into_words: bool = False,
        return_offsets_mapping: bool = False,
    ) -> Batch:
        """Encodes an iterable of str or bytes, or a column. A missing text is an empty one.

        A text may also be a list of strings and `Special`s.
        One string counts as a batch of one. `text_pair` has a second text for each. With
        `is_split_into_words`, each text is a list of words. `return_offsets_mapping` only adds
        "offset_mapping" to the keys that iteration gives, as `datasets.map` needs.
        """
        keys = self._keys
        if return_offsets_mapping:
            keys += ("offset_mapping",)
        if text_pair is not None:
            keys += ("token_type_ids",)
            text_pair = _as_batch(text_pair, is_split_into_words)
        if is_split_into_words or type(text) is not list:
            text = _as_batch(text, is_split_into_words)
        return Batch(
            self._core, self._core.encode(text, text_pair, bool(is_split_into_words)), keys
        )

    def ids(self, text: str | bytes, *, threads: int = 1) -> Array:
        """Returns the ids of one whole text in its normal form, with no markers or truncation."""
        return self._core.ids(text, whole_number("threads", threads))

    def decode(self, ids: ArrayLike, skip_special_tokens: bool = True) -> str:
        """Returns the text of one sequence of ids. The -100 of labels counts as padding."""
        text = self._codebook.decode(ids, "ids", show_markers=not skip_special_tokens)
        if not isinstance(text, str):
            raise Error("decode takes one sequence of ids, and batch_decode takes a batch")
        return text

    def batch_decode(
        self, sequences: Iterable[ArrayLike], skip_special_tokens: bool = True
    ) -> list[str]:
        """Returns the text of each sequence of ids."""
        rows = as_list(sequences, "the sequences", "lists of ids")
        return [self.decode([] if is_missing(ids) else ids, skip_special_tokens) for ids in rows]


def _as_batch(texts: Any, is_split_into_words: bool) -> Any:
    if is_split_into_words:
        return as_sentences(texts)
    return (texts,) if isinstance(texts, (str, bytes)) else as_texts(texts)
