"""The PyTorch layer from ids to vectors."""

import math
import os
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from runebook import _core, _kernels
from runebook._codebook import Codebook
from runebook._errors import Error, RowError
from runebook._files import save_file
from runebook._layer import EmbeddingBase, line_in, require
from runebook._ngrams import NgramCode
from runebook._options import real_number, whole_number
from runebook._tensor_codes import constant, formula_of

_NO_WORD = -1


class TextEmbedding(EmbeddingBase):
    """Maps `input_ids`, of shape [..., length], to vectors [..., length, embedding_dim].

    By default, a character's vector depends on that character and the two before it, and the layer
    has as many weights as an embedding of 8,192 rows. `code` may be another `NgramCode`, a
    `Codebook`, or the line of either. Padding gives zeros and no gradient.

    A vector starts with the standard deviation `std`, where `torch.nn.Embedding` has 1. Each order
    of n-grams counts half as much as the one before, so that rare, long ones overfit less. To
    classify pooled texts, which long n-grams tell apart best, set `equal_orders`.

    >>> TextEmbedding(64)(torch.tensor([[72, 105, 0]])).shape
    torch.Size([1, 3, 64])
    """

    def __init__(
        self,
        embedding_dim: int,
        code: NgramCode | Codebook | str | None = None,
        *,
        std: float = 0.02,
        equal_orders: bool = False,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ):
        width = whole_number("embedding_dim", embedding_dim, 1)
        if code is None:
            fitting = (
                count for count in (8, 10, 6, 9, 7, 11, 5, 13, 4, 3, 2, 1) if width % count == 0
            )
            code = NgramCode(slices=next(fitting))
        elif isinstance(code, str):
            code = _kernels.code_of(code)
        elif not isinstance(code, NgramCode | Codebook):
            raise TypeError(
                f"after the width comes an NgramCode, a Codebook or a line, not {code!r}"
            )
        # Plain values keep the layer free of extension objects, which no exporter can trace.
        self.line = code.line
        self.std = real_number("std", std)
        self.equal_orders = bool(equal_orders) and isinstance(code, NgramCode)
        # The rows of a codebook are summed like so many orders of single characters.
        orders = list(code.moduli) if isinstance(code, NgramCode) else [1] * code.max_weight
        self._factors = tuple(1.0 if equal_orders else 2.0 ** (1 - n) for n in orders)
        self._reach = orders[-1] - 1
        self._slices = _slices_of(code)
        if width % self._slices != 0:
            raise Error(
                f"embedding_dim must be a multiple of the code's {self._slices} slices, not {width}"
            )
        self._size = code.size if isinstance(code, Codebook) else _core.most_ids
        self._columns = formula_of(code)
        super().__init__(code.dimension, width // self._slices, device=device, dtype=dtype)
        self.embedding_dim = width

    @property
    def code(self) -> NgramCode | Codebook:
        return _kernels.code_of(self.line)

    def reset_parameters(self) -> None:
        torch.nn.init.normal_(self.weight, std=self.std / math.hypot(*self._factors))

    def forward(
        self,
        input_ids: Tensor,
        pool: Tensor | Literal["text"] | None = None,
        *,
        words: int | None = None,
        earlier: Tensor | None = None,
    ) -> Tensor:
        """Returns a vector for each character, or pools them.

        `pool="text"` gives [..., embedding_dim]. The `word_ids` of a batch give
        [..., words, embedding_dim], where `words` is by default the highest word id plus one.
        Pooling sums the vectors, and divides by the root of their number. A word takes in the
        space or marker after it.

        `earlier` holds the ids that came before, padded on either side. Only the last n - 1 matter.
        """
        ids = _integers("input_ids", input_ids)
        if pool is None or isinstance(pool, str):
            if pool not in (None, "text") or words is not None:
                raise Error(
                    'pool must be "text" or a tensor of word ids, and words needs the latter'
                )
            word_ids, count = (torch.zeros_like(ids).long(), 1) if pool else (None, ids.shape[-1])
        else:
            word_ids = _word_ids(pool, ids)
            count = _count_words(word_ids, words)
        if earlier is None or self._reach == 0:
            vectors = self._vectors(ids, word_ids, count)
        else:
            vectors = self._vectors_after(_integers("earlier", earlier), ids, word_ids, count)
        return vectors[..., 0, :] if isinstance(pool, str) else vectors

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the weights and the code's line as safetensors, for `load` here or in C++."""
        from safetensors.torch import save

        if not self.weight.isfinite().all():
            raise Error("some weights are not finite, so the file could not be opened again")
        tensors = {"weight": self.weight.detach(), "_extra_state": self.get_extra_state()}
        save_file(path, save(tensors, {"format": "pt"}))

    @classmethod
    def load(cls, path: str | os.PathLike[str], name: str = "") -> "TextEmbedding":
        """Opens a layer that was saved alone, or the one with this name in a model's file."""
        from safetensors import SafetensorError, safe_open

        prefix = name and name + "."
        open(path, "rb").close()  # Unlike the errors of safetensors, this one names the file.
        try:
            with safe_open(path, "pt") as file:
                keys = file.keys()
                layers = [k.rpartition(".")[0] for k in keys if k.endswith("_extra_state")]
                if name not in layers:
                    raise Error(f"no layer has the name {name!r}; the file has {layers[:20]}")
                saved = line_in(file.get_tensor(prefix + "_extra_state"))
                weight = file.get_tensor(prefix + "weight").clone()
            code = _kernels.code_of(saved.removesuffix(_kernels.EQUAL_ORDERS))
            if weight.dim() != 2 or len(weight) != code.dimension or not weight.isfinite().all():
                raise Error(f"the weights must be {code.dimension} rows of finite numbers")
        except (SafetensorError, Error) as error:
            raise Error(f"{os.fspath(path)}: {error}") from None
        width = weight.shape[1] * _slices_of(code)
        layer = cls(width, code, equal_orders=saved.endswith(_kernels.EQUAL_ORDERS), device="meta")
        layer.weight = torch.nn.Parameter(weight)
        return layer

    def extra_repr(self) -> str:
        return f"{self.embedding_dim}, {self.line!r}" + ", equal_orders=True" * self.equal_orders

    def _saved_line(self) -> str:
        return self.line + _kernels.EQUAL_ORDERS if self.equal_orders else self.line

    def _vectors_after(
        self, earlier: Tensor, ids: Tensor, word_ids: Tensor | None, count: int
    ) -> Tensor:
        """Puts the last ids of `earlier` first, and drops their vectors."""
        if not torch.jit.is_tracing() and earlier.shape[:-1] != ids.shape[:-1]:  # type: ignore[attr-defined]
            raise Error(f"earlier must have {tuple(ids.shape[:-1])} sequences, as input_ids has")
        extra = self._reach
        earlier = functional.pad(earlier, (extra, 0))
        places = torch.arange(earlier.shape[-1], device=ids.device)
        last = (places * (earlier != 0)).amax(-1, True).clamp(min=extra - 1)
        joined = torch.cat([earlier.gather(-1, last - extra + 1 + places[:extra]), ids], -1)
        try:
            if word_ids is None:
                return self._vectors(joined, None, count + extra)[..., extra:, :]
            return self._vectors(
                joined, functional.pad(word_ids, (extra, 0), value=_NO_WORD), count
            )
        except RowError:
            self._vectors(
                ids, word_ids, count
            )  # If the fault is here, this names the caller's row.
            raise

    def _vectors(self, ids: Tensor, word_ids: Tensor | None, count: int) -> Tensor:
        weight = self.weight
        if _kernels.can_run(weight, ids):
            shape = (*ids.shape[:-1], count, self.embedding_dim)
            return _kernels.gather(weight, ids, self._saved_line(), shape, word_ids)
        ids = ids.long()
        is_valid = (ids >= 0) & (ids < self._size)
        require(is_valid, f"the id is out of range; ids run from 0 to {self._size - 1}")
        columns = self._columns(ids).unflatten(-1, (-1, self._slices))
        factors = ((columns[..., :1] >= 0) & (ids != 0)[..., None, None]).to(weight.dtype)
        if min(self._factors) < 1:
            factors = factors * constant(self._factors, ids).to(weight.dtype)[:, None]
        # ONNX keeps no assertion, so there a bad id shows as a row past the weights.
        columns = torch.where(is_valid[..., None, None], columns.clamp(min=0), self.num_embeddings)
        vectors: Tensor = (functional.embedding(columns, weight).flatten(-2) * factors).sum(-2)
        if word_ids is not None:
            vectors = _pool(vectors, ids, word_ids, count)
        return vectors.to(weight.dtype)


def _slices_of(code: NgramCode | Codebook) -> int:
    counts = {*map(len, code.moduli.values())} if isinstance(code, NgramCode) else {1}
    if len(counts) > 1:
        raise Error(f"an embedding needs as many moduli in each order, not {sorted(counts)}")
    return counts.pop()


def _integers(name: str, given: Tensor) -> Tensor:
    if not isinstance(given, Tensor):
        raise TypeError(f"{name} must be a tensor; convert an array with torch.from_numpy")
    if given.is_floating_point() or given.is_complex() or given.dtype == torch.bool:
        raise TypeError(f"{name} must hold integers, not {given.dtype}")
    if given.dim() == 0:
        raise Error(f"{name} needs an axis for its sequence")
    return given if given.dtype == torch.int32 else given.long()


def _word_ids(pool: Tensor, ids: Tensor) -> Tensor:
    words = _integers("pool", pool).long()
    if not torch.jit.is_tracing() and words.shape != ids.shape:  # type: ignore[attr-defined]
        raise Error(f"pool must have the shape {tuple(ids.shape)}, not {tuple(words.shape)}")
    if not torch.onnx.is_in_onnx_export():  # ONNX has neither assertions nor a running maximum.
        # In a pair, the word ids start again after the separator, so pooling would mix the texts.
        before = functional.pad(words, (1, 0), value=_NO_WORD)[..., :-1]
        restarts = (before < 0) & (words >= 0) & (words <= before.cummax(-1).values)
        require(
            ~restarts,
            "the word ids must go up after a row without a word; "
            "number the words of a second text on from the first's",
        )
    return words


def _count_words(word_ids: Tensor, words: int | None) -> int:
    if words is not None:
        return words if isinstance(words, torch.SymInt) else whole_number("words", words)
    highest = functional.pad(word_ids.flatten(), (0, 1), value=_NO_WORD).max()
    # A trace would record a number as a constant.
    count: int = highest + 1 if torch.jit.is_tracing() else highest.item() + 1  # type: ignore[attr-defined, assignment]
    if torch.compiler.is_compiling():
        torch._check(count >= 0)
    return count


def _pool(vectors: Tensor, ids: Tensor, word_ids: Tensor, count: int) -> Tensor:
    require(word_ids < count, "the word id is past the number of words")
    before = functional.pad(word_ids, (1, 0), value=_NO_WORD)[..., :-1]
    # Row 0 collects the positions that belong to no word.
    rows = (torch.where(word_ids >= 0, word_ids, before).clamp(min=_NO_WORD) + 1) * (ids != 0)
    vectors = vectors.to(torch.promote_types(vectors.dtype, torch.float32))
    sums = vectors.new_zeros((*ids.shape[:-1], count + 1, vectors.shape[-1]))
    sums = sums.scatter_add(-2, rows[..., None].expand_as(vectors), vectors)
    sizes = sums.new_zeros(sums.shape[:-1]).scatter_add(-1, rows, vectors.new_ones(rows.shape))
    return (sums * sizes.clamp(min=1).rsqrt()[..., None]).narrow(-2, 1, count)
