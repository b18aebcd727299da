"""The chain head for PyTorch."""

import itertools
import os
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from runebook import _core
from runebook._arrays import Array, ArrayLike, as_numpy
from runebook._chain import Chain, Model
from runebook._codebook import Codebook, IdSet
from runebook._errors import Error, RowError

IGNORED = -100


class ChainHead(torch.nn.Module):
    """An output layer that gives an exact distribution over all of an alphabet.

    It predicts a character's blocks one after another, each from the hidden state and the blocks
    before it, through `hidden_features` ReLU units. By default there are `in_features` of them.
    `allowed` limits the head to some characters or ids. Hidden states have any leading shape.
    """

    def __init__(
        self,
        codebook: Codebook | str,
        in_features: int,
        hidden_features: int | None = None,
        *,
        allowed: str | ArrayLike | IdSet | None = None,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ):
        super().__init__()
        self.chain = Chain(codebook, allowed)
        self.in_features = in_features
        self.hidden_features = in_features if hidden_features is None else hidden_features
        if min(in_features, self.hidden_features) < 1:
            raise Error("a chain head needs inputs and hidden units")
        self._offsets = [0, *itertools.accumulate(self.chain.widths)]
        self.projection = torch.nn.Linear(in_features, self.hidden_features, True, device, dtype)
        shape = (self._offsets[-2], self.hidden_features)
        self.columns = torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype))
        self.output = torch.nn.Linear(self.hidden_features, self._offsets[-1], True, device, dtype)
        # These follow from the chain, so they are made when needed, and never saved or broadcast.
        self._tables: dict[torch.device, list[Tensor]] = {}
        self.reset_parameters()

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_tables": {}}

    def reset_parameters(self) -> None:
        self.projection.reset_parameters()
        self.output.reset_parameters()
        # Large vectors make each prefix switch on a different set of units from the start.
        torch.nn.init.normal_(self.columns, std=1.5)

    def forward(self, hidden: Tensor, ids: Tensor) -> Tensor:
        """Returns the mean cross-entropy in nats, over the ids other than PAD and -100."""
        logs = self.log_prob(hidden, ids)
        counted = (ids != 0) & (ids.long() != IGNORED)
        return -logs.sum() / counted.sum().clamp(min=1)

    def log_prob(self, hidden: Tensor, ids: Tensor) -> Tensor:
        """Returns each id's log-probability: 0 for PAD and -100, and -inf if it is not allowed."""
        if not isinstance(ids, Tensor):
            raise TypeError("expected a tensor of ids; convert an array with torch.from_numpy")
        if ids.is_floating_point() or ids.dtype == torch.bool or ids.shape != hidden.shape[:-1]:
            raise Error(
                f"expected integer ids of the shape {tuple(hidden.shape[:-1])}, "
                f"not {ids.dtype} of {tuple(ids.shape)}"
            )
        flat = ids.reshape(-1).long()
        flat = flat.masked_fill(flat == IGNORED, 0)
        all_choices, *masks = self._tables_on(hidden.device)
        _refuse((flat < 0) | (flat >= len(all_choices)), "the id is out of range")
        choices = all_choices[flat].long()
        rows = (choices[:, 0] >= 0).nonzero()[:, 0]
        sums = self.projection(self._rows_of(hidden).index_select(0, rows))
        precise = torch.promote_types(sums.dtype, torch.float32)
        logs = torch.zeros_like(flat, dtype=precise)
        widths = self.chain.widths
        layers = zip(self.output.weight.split(widths), self.output.bias.split(widths), strict=True)
        for step, (weight, bias) in enumerate(layers):
            chosen = choices[rows, step]
            columns = chosen % len(bias)
            closed = masks[step]
            if len(closed) > 1:
                closed = closed.index_select(0, chosen // len(bias))
            logits = functional.linear(sums.relu(), weight, bias).to(precise)
            logits = logits + logits.new_zeros(closed.shape).masked_fill_(closed, -torch.inf)
            losses = functional.cross_entropy(logits, columns, reduction="none")
            logs = logs.index_add(0, rows, losses, alpha=-1)
            if step + 1 == len(widths):
                break
            # Only the characters that have another step go on, which in most text are few.
            goes_on = (choices[rows, step + 1] >= 0).nonzero()[:, 0]
            rows = rows[goes_on]
            earlier = self.columns.index_select(0, self._offsets[step] + columns[goes_on])
            sums = sums.index_select(0, goes_on) + earlier
        _refuse(logs.isnan(), "the logits hold NaN, or no column is possible")
        return logs.masked_fill((choices[:, 0] < 0) & (flat != 0), -torch.inf).reshape(ids.shape)

    def sample(
        self,
        hidden: Tensor,
        *,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        generator: torch.Generator | None = None,
    ) -> Tensor:
        """Draws an id for each state. The options apply to whole characters, as for a softmax."""
        device = "cpu" if generator is None else generator.device
        seed = int(torch.randint(2**62, (), generator=generator, device=device))
        options: dict[str, Any] = {"temperature": temperature, "top_k": top_k, "top_p": top_p}
        ids = self.chain.sample(*self._model(hidden), **options, seed=seed)
        return torch.from_numpy(ids).to(hidden.device, torch.long).reshape(hidden.shape[:-1])

    def top_k(self, hidden: Tensor, k: int) -> tuple[Tensor, Tensor]:
        """Returns exactly the `k` likeliest ids of each state, and their log-probabilities."""
        ids, logs = map(torch.from_numpy, self.chain.top_k(*self._model(hidden), k))
        shape = (*hidden.shape[:-1], ids.shape[1])
        return ids.to(hidden.device, torch.long).reshape(shape), logs.to(hidden.device).reshape(
            shape
        )

    def greedy(self, hidden: Tensor) -> Tensor:
        """Returns exactly the likeliest id of each state."""
        return self.top_k(hidden, 1)[0][..., 0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the codebook, the allowed ids and float32 weights, for `load` here or in C++."""
        arrays = [weight.detach().float().cpu().contiguous().numpy() for weight in self._weights()]
        self.chain._core.save_head(arrays, os.fsencode(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "ChainHead":
        """Opens a file that `save` wrote, here or in C++."""
        chain, arrays = _core.load_head(os.fsencode(path))
        hidden_features, in_features = arrays[0].shape
        book, allowed = Codebook(chain.codebook()), chain.allowed()
        head = cls(book, in_features, hidden_features, allowed=allowed, device="meta")
        head.to_empty(device="cpu")
        for weight, array in zip(head._weights(), arrays, strict=True):
            weight.detach().copy_(torch.from_numpy(array))
        return head

    def extra_repr(self) -> str:
        return repr(self.chain.codebook.line)

    def _weights(self) -> list[Tensor]:
        return [*self.projection.parameters(), self.columns, *self.output.parameters()]

    def _tables_on(self, device: torch.device) -> list[Tensor]:
        """Returns each id's choices, and for each step the columns that its masks close."""
        if device not in self._tables:
            choices, masks = self.chain._core.tables()
            arrays = [choices, *(mask == 0 for mask in masks)]
            self._tables[device] = [torch.from_numpy(array).to(device) for array in arrays]
        return self._tables[device]

    def _rows_of(self, hidden: Tensor) -> Tensor:
        if hidden.shape[-1:] != (self.in_features,):
            raise Error(f"a state must have {self.in_features} values, not {tuple(hidden.shape)}")
        return hidden.reshape(-1, self.in_features)

    def _model(self, hidden: Tensor) -> tuple[Model, int]:
        """Returns the function that the library's searches call, and the number of rows."""
        # Under no_grad, autocast would cache these without their gradient, also for training.
        projection, bias, earlier, output, output_bias = (w.detach() for w in self._weights())
        projected = functional.linear(self._rows_of(hidden.detach()), projection, bias)

        def model(rows: Array, prefixes: Array) -> Array:
            step = prefixes.shape[1]
            sums = projected.index_select(0, torch.from_numpy(rows).to(hidden.device))
            if step > 0:
                columns = torch.from_numpy(prefixes + self._offsets[:step]).to(hidden.device)
                sums = sums + functional.embedding(columns, earlier).sum(dim=1)
            own = slice(self._offsets[step], self._offsets[step + 1])
            logits = functional.linear(sums.relu(), output[own], output_bias[own])
            return as_numpy(logits.cpu())

        return model, len(projected)


def _refuse(is_bad: Tensor, cause: str) -> None:
    if is_bad.any():
        row = int(is_bad.nonzero()[0])
        error = RowError(f"row {row}: {cause}")
        error.row = row
        raise error
