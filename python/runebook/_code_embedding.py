"""The PyTorch layer from the indices of characters to vectors."""

import functools

import torch

from runebook import _kernels
from runebook._codebook import Codebook
from runebook._layer import EmbeddingBase
from runebook._options import real_number, whole_number


class CodeEmbedding(EmbeddingBase):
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
        book = Codebook(codebook)
        # Plain values keep the layer free of extension objects, which no exporter can trace.
        self.line = book.line
        self.max_weight = book.max_weight
        self.std = real_number("std", std)
        width = whole_number("embedding_dim", embedding_dim, 1)
        super().__init__(book.dimension, width, device=device, dtype=dtype)

    def reset_parameters(self) -> None:
        """Gives the sum of `max_weight` rows the standard deviation `std`."""
        torch.nn.init.normal_(self.weight, std=self.std * self.max_weight**-0.5)

    def forward(self, indices: torch.Tensor) -> torch.Tensor:
        if not isinstance(indices, torch.Tensor):
            raise TypeError("expected a tensor; convert an array with torch.from_numpy")
        if indices.is_floating_point():
            raise TypeError("the indices must be integers")
        if indices.dtype != torch.int32:
            indices = indices.long()
        if not torch.jit.is_tracing():  # type: ignore[attr-defined]
            fits = indices.dim() > 0 and indices.shape[-1] == self.max_weight
            if not torch.jit.is_scripting():  # type: ignore[attr-defined]
                fits = fits and not self._holds_ids(indices)
                if fits and _kernels.can_run(self.weight, indices):
                    shape = (*indices.shape[:-1], self.embedding_dim)
                    return _kernels.gather(self.weight, indices, "", shape)
            if not fits:
                raise ValueError(
                    f'expected the "indices" of a batch, which are {self.max_weight} columns for a '
                    'character, and not its "input_ids"; codebook.indices(ids) converts those'
                )
        # Indices are padded with the number of columns, which picks this last row of zeros.
        weight = torch.nn.functional.pad(self.weight, (0, 0, 0, 1))
        return torch.nn.functional.embedding(indices, weight).sum(dim=-2)

    def extra_repr(self) -> str:
        return f"{self.line!r}, {self.embedding_dim}"

    @torch.jit.unused
    def _holds_ids(self, indices: torch.Tensor) -> bool:
        """Ids whose length happens to be `max_weight` have a fitting shape, but not its values."""
        # A batch's indices have three dimensions, so training never waits for this check.
        if indices.dim() > 2 or torch.compiler.is_compiling():
            return False
        first, end, filler = _column_ranges(self.line)
        is_inside = (indices >= indices.new_tensor(first)) & (indices < indices.new_tensor(end))
        try:
            return not (is_inside | (indices == filler)).all()
        except RuntimeError:  # Under vmap and on the meta device, there are no values to see.
            return False


@functools.lru_cache(maxsize=16)
def _column_ranges(line: str) -> tuple[list[int], list[int], int]:
    """Returns the columns between which each of a row's ones lies, and the value of padding."""
    book = Codebook(line)
    first = [block.offset for block in book.blocks for _ in range(block.max_ones)]
    end = [block.offset + block.width for block in book.blocks for _ in range(block.min_ones)]
    end += [book.dimension] * book.max_weight
    return first[: book.max_weight], end[: book.max_weight], book.dimension
