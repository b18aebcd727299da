"""The tokenizer, with the names of Hugging Face's for its options."""

import os
from collections.abc import Iterable
from typing import Any, Literal

from runebook import _core
from runebook._arrays import Array, ArrayLike
from runebook._batch import Batch
from runebook._codebook import Codebook, Side
from runebook._errors import Error

_MODEL_INPUTS = ("input_ids", "attention_mask", "indices")


class Tokenizer:
    """A codebook, a Unicode normalisation and batch options, saved as one file that C++ reads too.

    `codebook` is a `Codebook`, a preset's name or a line. A text with more than `max_length` rows,
    markers included, is truncated; with `truncation=False` it is an error, and with
    `return_overflowing_tokens` it is split into windows that share `stride` characters.
    `add_special_tokens` puts STX and ETX around each sequence, and `stx` or `etx` overrides that
    for one of them. `invalid` and `unknown` are as for `Codebook.ids`.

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
        invalid: Literal["error", "replace"] = "error",
        unknown: Literal["error", "unk"] = "error",
    ):
        if truncation not in (None, False, True, "longest_first", "only_second"):
            raise Error(
                f'truncation must be a bool, "longest_first" or "only_second", not {truncation!r}'
            )
        if padding not in (False, True, "longest", "max_length", "do_not_pad"):
            raise Error(f'padding must be a bool, "longest" or "max_length", not {padding!r}')
        if (max_length is not None and max_length < 1) or min(stride, pad_to_multiple_of or 0) < 0:
            raise Error(
                "max_length must be positive, and stride and pad_to_multiple_of not negative"
            )
        if stride and not return_overflowing_tokens:
            raise Error("stride needs return_overflowing_tokens")
        if (max_length or 0) % (pad_to_multiple_of or 1) != 0:
            raise Error("pad_to_multiple_of must divide max_length")
        truncates = max_length is not None if truncation is None else bool(truncation)
        overflow = "truncate" if truncates else "error"
        core = _core.Tokenizer(
            Codebook(codebook) if isinstance(codebook, str) else codebook,
            normalization=normalization or "none",
            invalid=invalid,
            unknown=unknown,
            padding="none" if padding in (False, "do_not_pad") else padding_side,
            max_length=max_length or 0,
            fixed_length=padding == "max_length",
            multiple=pad_to_multiple_of or 1,
            overflow="windows" if return_overflowing_tokens else overflow,
            overlap=stride,
            stx=add_special_tokens if stx is None else stx,
            etx=add_special_tokens if etx is None else etx,
            only_second=truncation == "only_second",
            space_between_words=space_between_words,
        )
        self._adopt(core)

    def __getstate__(self) -> str:
        return self._core.saved()

    def __setstate__(self, saved: str) -> None:
        self._adopt(_core.Tokenizer.parse(saved))

    def _adopt(self, core: _core.Tokenizer) -> None:
        self._core = core
        self._codebook = Codebook(core.codebook)
        self._pads = core.pads
        self._keys = _MODEL_INPUTS + ("overflow_to_sample_mapping",) * core.makes_windows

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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file. An earlier one is replaced only once the new one is complete."""
        self._core.save(os.fsencode(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tokenizer":
        """Opens a file that Python, C++ or the command-line tool saved."""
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
        """Encodes an iterable of str or bytes, or an Arrow column, in which a null is empty.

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
        return Batch(self, self._core.encode(text, text_pair, is_split_into_words), keys)

    def ids(self, text: str | bytes, *, threads: int = 1) -> Array:
        """Returns the ids of one whole text in its normal form, with no markers or truncation."""
        return self._core.ids(text, threads)

    def decode(self, ids: ArrayLike, skip_special_tokens: bool = True) -> str:
        """Returns the text of one sequence of ids."""
        text = self._codebook.decode(ids, "ids", show_markers=not skip_special_tokens)
        if not isinstance(text, str):
            raise Error("decode takes one sequence of ids, and batch_decode takes a batch")
        return text

    def batch_decode(
        self, sequences: Iterable[ArrayLike], skip_special_tokens: bool = True
    ) -> list[str]:
        """Returns the text of each sequence of ids."""
        return [self.decode(ids, skip_special_tokens) for ids in sequences]


def _as_batch(texts: Any, is_split_into_words: bool) -> Any:
    if is_split_into_words:
        if hasattr(texts, "to_pylist"):
            texts = [words or [] for words in texts.to_pylist()]
        is_one = isinstance(texts, list | tuple) and texts and isinstance(texts[0], str | bytes)
        return (texts,) if is_one else texts
    return (texts,) if isinstance(texts, (str, bytes)) else texts
