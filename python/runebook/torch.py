"""The embedding layer, the chain head and a collate function for PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.data import default_collate

from runebook._chain_head import ChainHead
from runebook._codebook import Codebook
from runebook._errors import Error
from runebook._tokenizer import Tokenizer

__all__ = ["ChainHead", "CodeEmbedding", "collate"]


class CodeEmbedding(torch.nn.Module):
    """Maps the `indices` of characters, of shape [..., ones], to vectors [..., embedding_dim].

    A character's vector is the sum of the rows of `weight` at its ones, so it equals
    `dense @ weight`, and C++ gets the same from `embed`. Padding gives zeros and no gradient.

    A vector starts with the standard deviation `std`. Starting small lets training outweigh the
    random start of rare characters. `torch.nn.Embedding` starts at 1.
    """

    def __init__(
        self,
        codebook: Codebook | str,
        embedding_dim: int,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
        *,
        std: float = 0.1,
    ):
        super().__init__()
        book = Codebook(codebook) if isinstance(codebook, str) else codebook
        # Plain values keep the layer free of extension objects, which no exporter can trace.
        self.line = book.line
        self.max_weight = book.max_weight
        self.embedding_dim = embedding_dim
        self.std = std
        shape = (book.dimension, embedding_dim)
        self.weight = torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Gives the sum of `max_weight` rows the standard deviation `std`."""
        torch.nn.init.normal_(self.weight, std=self.std * self.max_weight**-0.5)

    def forward(self, indices: torch.Tensor) -> torch.Tensor:
        if not isinstance(indices, torch.Tensor):
            raise TypeError("expected a tensor; convert an array with torch.from_numpy")
        is_traced = torch.jit.is_tracing()  # type: ignore[attr-defined]
        if not is_traced and (indices.dim() == 0 or indices.shape[-1] != self.max_weight):
            raise ValueError(
                f"expected a batch's indices, with a last dimension of {self.max_weight}"
            )
        if not indices.is_floating_point() and indices.dtype != torch.int32:
            indices = indices.long()
        # Indices are padded with the number of columns, which picks this last row of zeros.
        weight = torch.nn.functional.pad(self.weight, (0, 0, 0, 1))
        return torch.nn.functional.embedding(indices, weight).sum(dim=-2)

    def extra_repr(self) -> str:
        return f"{self.line!r}, {self.embedding_dim}"


def collate(
    samples: Sequence[Any],
    tokenizer: Tokenizer,
    text: str = "text",
    text_pair: str | None = None,
    is_split_into_words: bool = False,
) -> dict[str, Any]:
    """Tokenizes samples into a dictionary of tensors. Bind the tokenizer with `functools.partial`.

    A sample is a text, a tuple of a text and its label, or a mapping with the text under the key
    `text`. Labels, under "labels", and a mapping's other values are stacked into tensors where they
    are numbers. If split words have a list with a label for each, every row gets the label of its
    word, and the other rows get -100.
    """
    records = [_as_record(sample, text, is_split_into_words) for sample in samples]
    texts = [record.pop(text) for record in records]
    pairs = None if text_pair is None else [record.pop(text_pair) for record in records]
    batch = tokenizer(texts, pairs, is_split_into_words=is_split_into_words)
    if isinstance(batch["input_ids"], list):
        raise Error("tensors need a tokenizer that pads")
    keys = [*batch, "word_ids"] if is_split_into_words else batch
    tensors = {key: torch.from_numpy(batch[key]) for key in keys}
    # Each window of a long text gets the values of its sample.
    others = []
    for sequence, i in enumerate(batch["overflow_to_sample_mapping"]):
        values = {key: _as_tensor(value) for key, value in records[i].items()}
        labels = values.get("labels")
        if is_split_into_words and isinstance(labels, torch.Tensor) and labels.dim() == 1:
            if len(labels) != len(texts[i]):
                raise Error(f"sample {i} has {len(labels)} labels for {len(texts[i])} words")
            words = tensors["word_ids"][sequence]
            if pairs is not None:
                words = words.masked_fill(tensors["token_type_ids"][sequence] == 1, -1)
            values["labels"] = torch.cat([labels, torch.tensor([-100])])[words]
        others.append(values)
    return {**(default_collate(others) if others else {}), **tensors}


def _as_tensor(value: Any) -> Any:
    """PyTorch would collate lists item by item, which transposes them."""
    if isinstance(value, list) and all(isinstance(item, int | float) for item in value):
        return torch.tensor(value) if value else torch.zeros(0, dtype=torch.long)
    return (
        torch.from_numpy(value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
        else value
    )


def _as_record(sample: Any, text: str, is_split_into_words: bool) -> dict[str, Any]:
    if isinstance(sample, Mapping):
        return dict(sample)
    if isinstance(sample, tuple) and not (is_split_into_words and isinstance(sample[0], str)):
        return dict(zip((text, "labels"), sample, strict=True))
    return {text: sample}
