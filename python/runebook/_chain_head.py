"""The chain head for PyTorch."""

import itertools
import os
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from runebook import _core
from runebook._arrays import IGNORED, Array, ArrayLike, as_numpy, is_tensor
from runebook._chain import Chain, Model
from runebook._codebook import Codebook, IdSet
from runebook._errors import Error
from runebook._layer import EmbeddingBase, refuse_rows
from runebook._options import whole_number
from runebook._tokenizer import Tokenizer


class ChainHead(EmbeddingBase):
    """An output layer that gives an exact distribution over all of an alphabet.

    It predicts a character's blocks one after another, each from the hidden state and the blocks
    before it, through `hidden_features` ReLU units. By default there are `in_features` of them.
    `allowed` limits the head to some characters or ids. Hidden states have any leading shape.
    A `Tokenizer` in place of the codebook stands for the code `segment` over its ids.

    As an embedding, its `weight` is `columns`, the vectors of the earlier steps.
    """

    def __init__(
        self,
        codebook: Codebook | Tokenizer | str,
        in_features: int,
        hidden_features: int | None = None,
        *,
        allowed: str | ArrayLike | IdSet | None = None,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ):
        torch.nn.Module.__init__(self)  # The embedding's weight has the name `columns` here.
        self.chain = Chain(codebook, allowed)
        self.in_features = in_features = whole_number("in_features", in_features, 1)
        hidden_features = in_features if hidden_features is None else hidden_features
        self.hidden_features = whole_number("hidden_features", hidden_features, 1)
        self._offsets = [0, *itertools.accumulate(self.chain.widths)]
        self.projection = torch.nn.Linear(in_features, self.hidden_features, True, device, dtype)
        shape = (self._offsets[-2], self.hidden_features)
        self.num_embeddings, self.embedding_dim = shape
        self.columns = torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype))
        self.output = torch.nn.Linear(self.hidden_features, self._offsets[-1], True, device, dtype)
        # These follow from the chain, so they are made when needed, and never saved or broadcast.
        self._tables: dict[torch.device, list[Tensor]] = {}
        self.reset_parameters()

    @property
    def weight(self) -> Tensor:  # type: ignore[override]
        return self.columns

    @property
    def line(self) -> str:  # type: ignore[override]
        return self.chain.codebook.line

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_tables": {}}

    def reset_parameters(self) -> None:
        self.projection.reset_parameters()
        self.output.reset_parameters()
        # Large vectors make each prefix switch on a different set of units from the start.
        torch.nn.init.normal_(self.columns, std=1.5)

    def forward(self, hidden: Tensor, ids: Tensor) -> Tensor:  # type: ignore[override]
        """Returns the mean cross-entropy in nats, over the ids other than PAD and -100.

        If the logits overflow, the loss is not finite, which tells a `GradScaler` to skip the step.
        """
        logs, is_excluded, _ = self._log_prob(hidden, ids)
        refuse_rows(is_excluded, "the target is not among the allowed ids")
        counted = (ids != 0) & (ids.long() != IGNORED)
        return -logs.sum() / counted.sum().clamp(min=1)

    def log_prob(self, hidden: Tensor, ids: Tensor) -> Tensor:
        """Returns each id's log-probability: 0 for PAD and -100, and -inf if it is not allowed.

        NaN is an error, except in float16, where overflows are a part of training.
        """
        logs, is_excluded, dtype = self._log_prob(hidden, ids)
        if dtype != torch.float16:
            refuse_rows(logs.isnan(), "the logits hold NaN, or no column is possible")
        return logs.masked_fill(is_excluded, -torch.inf).reshape(ids.shape)

    def _log_prob(self, hidden: Tensor, ids: Tensor) -> tuple[Tensor, Tensor, torch.dtype]:
        """Returns flat log-probabilities, which ids are not allowed, and the type of the logits."""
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
        refuse_rows((flat < 0) | (flat >= len(all_choices)), "the id is out of range")
        choices = all_choices[flat].long()
        rows = (choices[:, 0] >= 0).nonzero()[:, 0]
        sums = self.projection(self._rows_of(hidden).index_select(0, rows))
        precise = torch.promote_types(sums.dtype, torch.float32)
        logs = torch.zeros_like(flat, dtype=precise)
        widths = self.chain.widths
        if len(widths) == 1:
            sums = sums + self.columns.sum(0)  # It is empty, but DDP waits for its gradient.
        for step, width in enumerate(widths):
            chosen = choices[rows, step]
            columns = chosen % width
            closed = masks[step]
            if len(closed) > 1:
                closed = closed.index_select(0, chosen // width)
            logits = self._logits(sums, step)
            dtype, logits = logits.dtype, logits.to(precise)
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
        return logs, (choices[:, 0] < 0) & (flat != 0), dtype

    def sample(
        self,
        hidden: Tensor,
        *,
        temperature: float | None = 1.0,
        top_k: int | None = None,
        top_p: float | None = 1.0,
        generator: torch.Generator | None = None,
    ) -> Tensor:
        """Draws an id for each state. The options apply to whole characters, as for a softmax."""
        options = {"temperature": temperature, "top_k": top_k, "top_p": top_p}
        ids: Tensor = _sample(self, hidden, generator, options)
        return ids

    def top_k(self, hidden: Tensor, k: int) -> tuple[Tensor, Tensor]:
        """Returns exactly the `k` likeliest ids of each state, and their log-probabilities."""
        best: tuple[Tensor, Tensor] = _top_k(self, hidden, k)
        return best

    def greedy(self, hidden: Tensor) -> Tensor:
        """Returns exactly the likeliest id of each state."""
        return self.top_k(hidden, 1)[0][..., 0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the codebook, the allowed ids and float32 weights, for `load` here or in C++."""
        weights = [*self._as_linear("projection"), self.columns, *self._as_linear("output")]
        arrays = [weight.detach().float().cpu().contiguous().numpy() for weight in weights]
        self.chain._core.save_head(arrays, os.fsencode(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "ChainHead":
        """Opens a file that `save` wrote, here or in C++."""
        chain, arrays = _core.load_head(os.fsencode(path))
        hidden_features, in_features = arrays[0].shape
        book, allowed = Codebook(chain.codebook()), chain.allowed()
        head = cls(book, in_features, hidden_features, allowed=allowed, device="meta")
        head.to_empty(device="cpu")
        weights = [*head.projection.parameters(), head.columns, *head.output.parameters()]
        for weight, array in zip(weights, arrays, strict=True):
            weight.detach().copy_(torch.from_numpy(array))
        return head

    def extra_repr(self) -> str:
        return repr(self.line)

    def _logits(self, sums: Tensor, step: int) -> Tensor:
        own = slice(self._offsets[step], self._offsets[step + 1])
        return _apply(self.output, sums.relu(), own)

    def _as_linear(self, name: str) -> tuple[Tensor, Tensor]:
        """Returns the weight and bias that a layer computes with, or refuses if it does more."""
        layer = getattr(self, name)
        if _is_plain(layer):
            return layer.weight, layer.bias
        width = self.in_features if name == "projection" else self.hidden_features
        # A hook that clips or rounds shows only at some scales.
        probe = torch.randn(9, width, generator=torch.Generator().manual_seed(0))
        probe = (probe * torch.logspace(-3, 3, 9)[:, None]).to(self.columns)
        with torch.autocast(probe.device.type, enabled=False):
            result = layer(probe)  # Pruning and weight_norm bring `weight` up to date in this call.
            weight, bias = getattr(layer, "weight", None), getattr(layer, "bias", None)
            if isinstance(weight, Tensor) and isinstance(bias, Tensor):  # noqa: SIM102
                if torch.equal(result, functional.linear(probe, weight, bias)):
                    return weight, bias
        raise Error(
            f"a hook or a wrapper changes what {name!r} computes, which the file cannot hold; "
            "remove it, or merge it into the weights"
        )

    @torch.compiler.disable  # type: ignore[untyped-decorator]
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
        projected = _apply(self.projection, self._rows_of(hidden.detach())).detach()
        earlier = self.columns.detach()

        def model(rows: Array, prefixes: Array) -> Array:
            step = prefixes.shape[1]
            sums = projected.index_select(0, torch.from_numpy(rows).to(hidden.device))
            if step > 0:
                columns = torch.from_numpy(prefixes + self._offsets[:step]).to(hidden.device)
                sums = sums + functional.embedding(columns, earlier).sum(dim=1)
            return as_numpy(self._logits(sums, step).cpu())

        return model, len(projected)


# The searches run in the library, so a compiled graph pauses for them. These are not methods,
# since torch.compile drops `self` from a method that is marked in this way.


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _sample(
    head: ChainHead, hidden: Tensor, generator: torch.Generator | None, options: dict[str, Any]
) -> Tensor:
    is_tensor(hidden)  # This refuses a trace, before the seed would trip it with a worse message.
    device = "cpu" if generator is None else generator.device
    seed = int(torch.randint(2**62, (), generator=generator, device=device))
    ids = head.chain.sample(*head._model(hidden), **options, seed=seed)
    return torch.from_numpy(ids).to(hidden.device, torch.long).reshape(hidden.shape[:-1])


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _top_k(head: ChainHead, hidden: Tensor, k: int) -> tuple[Tensor, Tensor]:
    found = head.chain.top_k(*head._model(hidden), k)
    shape = (*hidden.shape[:-1], found[0].shape[1])
    ids, logs = (torch.from_numpy(array).to(hidden.device).reshape(shape) for array in found)
    return ids.long(), logs


def _is_plain(layer: torch.nn.Module) -> bool:
    """Tests whether calling a layer would only apply its weights. PyTorch has no public way."""
    everywhere = torch.nn.modules.module
    kinds = ("forward_pre_hooks", "forward_hooks", "backward_pre_hooks", "backward_hooks")
    has_hooks = any(getattr(layer, f"_{k}") or getattr(everywhere, f"_global_{k}") for k in kinds)
    is_linear = type(layer) is torch.nn.Linear and layer.bias is not None
    return is_linear and not has_hooks and "forward" not in layer.__dict__


def _apply(layer: torch.nn.Linear, x: Tensor, outputs: slice = slice(None)) -> Tensor:
    """Returns some outputs of a layer. Only one that is not plain has to compute them all."""
    if _is_plain(layer):
        # Autocast caches no slice, so a call under no_grad cannot spoil a later gradient.
        return functional.linear(x, layer.weight[outputs], layer.bias[outputs])
    result: Tensor = layer(x)
    return result[:, outputs]
