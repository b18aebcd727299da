"""The weights of a chain head, and its log-probabilities in tensor operations."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from runebook._arrays import IGNORED, Array, as_numpy
from runebook._chain import Chain
from runebook._errors import Error
from runebook._layer import EmbeddingBase, is_eager_on_cpu
from runebook._options import real_number, whole_number
from runebook._tensor_codes import constant, formula_of

_PREFIX_SCALE = 4


class _Bias(torch.nn.Linear):
    """A linear layer without inputs, for values that are zero in a head of release 0.2.

    A loader that finds none in a checkpoint sets such a bias to zero, and so keeps its numbers.
    """

    def __init__(self, size: int, is_parameter: bool, device: Any, dtype: torch.dtype | None):
        torch.nn.Module.__init__(self)
        self.in_features, self.out_features = 0, size
        self.register_buffer("weight", torch.empty(1, 0, device=device, dtype=dtype), False)
        bias = torch.empty(size, device=device, dtype=dtype)
        if is_parameter:
            self.bias = torch.nn.Parameter(bias)
        else:
            self.register_buffer("bias", bias)

    def reset_parameters(self) -> None:
        torch.nn.init.zeros_(self.bias)


class ChainLayers(EmbeddingBase):
    """The base of `ChainHead`. As an embedding, its `weight` is `columns`."""

    def __init__(
        self,
        chain: Chain,
        in_features: int,
        hidden_features: int,
        prefix_weights: int,
        gains: tuple[float, float],
        device: torch.device | str | None,
        dtype: torch.dtype | None,
    ):
        torch.nn.Module.__init__(self)
        self.chain, self.line = chain, chain.codebook.line
        self.in_features = whole_number("in_features", in_features, 1)
        self.hidden_features = whole_number("hidden_features", hidden_features, 1)
        self._widths = widths = tuple(chain.widths)
        self._offsets = [0, *itertools.accumulate(widths)]
        self._starts = tuple(start for start, _ in chain._core.blocks())
        self._first_gains = tuple(real_number("a gain", gain) for gain in gains)
        if len(gains) != 2 or not all(1 <= gain <= 1024 for gain in self._first_gains):
            raise Error(f"gains must be two numbers from 1 to 1024, not {gains}")
        self._formula, self._size = formula_of(chain.codebook), chain.codebook.size
        self._prefix_width = max(widths[1:], default=0)
        rows = whole_number("prefix_weights", prefix_weights) // max(self._prefix_width, 1)
        self._modulus = max(min((rows - 1) // 2, math.prod(widths[:-1])), 0) * (len(widths) > 1)

        self.projection = torch.nn.Linear(
            self.in_features, self.hidden_features, True, device, dtype
        )
        shape = (self._offsets[-2], self.hidden_features)
        self.num_embeddings, self.embedding_dim = shape
        self.columns = torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype))
        self.output = torch.nn.Linear(self.hidden_features, self._offsets[-1], True, device, dtype)
        size = (2 * self._modulus + 1) * self._prefix_width if self._modulus else 0
        self.prefix = _Bias(size, size > 0, device, dtype)
        # The gains do not learn, but must travel with the parameters that they multiply.
        self.extra_gain = _Bias(2, self._first_gains != (1, 1), device, dtype).requires_grad_(False)
        # These follow from the chain. A loader could leave buffers uninitialised.
        arrays = (chain.next().astype(np.int64), *chain._core.tables())
        self._tables = {torch.device("cpu"): [*map(torch.from_numpy, arrays)]}
        self._tables_on(self.columns.device)
        self.reset_parameters()

    @property
    def weight(self) -> Tensor:  # type: ignore[override]
        return self.columns

    def __getstate__(self) -> dict[str, Any]:
        cpu = torch.device("cpu")
        return {**super().__getstate__(), "_tables": {cpu: self._tables[cpu]}}

    def reset_parameters(self) -> None:
        for layer in (self.projection, self.output, self.prefix):
            layer.reset_parameters()
        of_states, of_columns = self._first_gains
        with torch.no_grad():
            self.extra_gain.bias[0], self.extra_gain.bias[1] = of_states - 1, of_columns - 1
            self.projection.bias.add_(0.5)  # Most units then start out active.
            self.output.weight.div_(of_states)
            # Large vectors make each prefix switch on a different set of units from the start.
            self.columns.normal_(std=0.7 * of_states / of_columns)

    def extra_repr(self) -> str:
        return repr(self.line)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Any:
        super()._apply(fn, recurse)
        self._tables_on(self.columns.device)
        return self

    def _saved_line(self) -> str:
        if (ids := self.chain.allowed) is None:
            return self.line
        runs = np.split(ids, np.flatnonzero(np.diff(ids) > 1) + 1)
        return self.line + " allowed=" + ",".join(f"{run[0]}-{run[-1]}" for run in runs)

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *rest: Any) -> None:
        if prefix + "columns" in state_dict:  # A head of release 0.2 has neither of these.
            for name in ("prefix", "extra_gain"):
                key, size = f"{prefix}{name}.bias", getattr(self, name).out_features
                if len(state_dict.get(key, ())) == 0:
                    state_dict[key] = state_dict[prefix + "columns"].new_zeros(size)
        super()._load_from_state_dict(state_dict, prefix, *rest)

    def _tables_on(self, device: torch.device) -> list[Tensor]:
        """Returns the columns that can come first, and then a table for each step.

        A table has the next state after each state and column, or -1 if that cannot follow.
        """
        tables = self._tables.get(device)
        if tables is None:
            tables = [table.to(device) for table in self._tables[torch.device("cpu")]]
            if not torch.compiler.is_compiling():
                self._tables[device] = tables
        return tables

    def _rows_of(self, hidden: Tensor) -> Tensor:
        if hidden.shape[-1:] != (self.in_features,):
            raise Error(f"a state must have {self.in_features} values, not {tuple(hidden.shape)}")
        return hidden.reshape(-1, self.in_features)

    def _steps_of(self, ids: Tensor) -> Tensor:
        """Returns each id's column at each step, and a negative number if it has no such step."""
        if is_eager_on_cpu(ids):
            return torch.from_numpy(self.chain._core.steps(ids.int().numpy()))
        columns = self._formula(ids)[..., None] - constant(self._starts, ids)
        is_own = (columns < constant(self._widths, ids)) & (ids != 0)[:, None, None]
        return torch.where(is_own, columns, -1).amax(1)

    def _project(self, hidden: Tensor) -> Tensor:
        return apply(self.projection, hidden) * (self.extra_gain.bias[0] + 1)

    def _longer(
        self, sums: Tensor, numbers: Tensor, step: int, columns: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Adds this step's columns to some prefixes, which have `sums` and `numbers`."""
        vectors = self.columns.index_select(0, columns + self._offsets[step])
        sums = sums + vectors * (self.extra_gain.bias[1] + 1)
        return sums, (numbers * self._widths[step] + columns) % max(
            self._modulus * (self._modulus + 1), 1
        )

    def _logits(self, sums: Tensor, numbers: Tensor, step: int) -> Tensor:
        logits = apply(self.output, sums.relu(), slice(*self._offsets[step : step + 2]))
        if step == 0 or self._modulus == 0:
            return logits
        table, m = self.prefix.bias.view(-1, self._prefix_width), self._modulus
        biases = table.index_select(0, numbers % m) + table.index_select(0, numbers % (m + 1) + m)
        return logits.add(biases[:, : self._widths[step]], alpha=_PREFIX_SCALE)

    def _log_prob(self, hidden: Tensor, ids: Tensor) -> tuple[Tensor, Tensor, torch.dtype]:
        """Returns log-probabilities for rows, which ids the chain lacks, and the logits' type."""
        steps, rows = self._steps_of(ids), torch.arange(len(ids), device=ids.device)
        # Leaving out the rows that have ended saves work, but their number has to be read.
        compacts = is_eager_on_cpu(ids)
        sums = hidden if compacts else torch.where(steps[:, :1] >= 0, hidden, 0)
        states = numbers = torch.zeros_like(ids)
        logs = torch.zeros_like(ids, dtype=torch.promote_types(hidden.dtype, torch.float32))
        is_lacking = torch.zeros_like(ids, dtype=torch.bool)
        first_columns, *tables = self._tables_on(ids.device)
        for step, table in enumerate(tables):
            if compacts and len(kept := (steps[:, step] >= 0).nonzero()[:, 0]) < len(rows):
                if len(kept) == 0 and step > 1:  # By then, DDP has a gradient for every weight.
                    break
                steps, rows, sums, states, numbers = (
                    x.index_select(0, kept) for x in (steps, rows, sums, states, numbers)
                )
            has_step, columns = steps[:, step] >= 0, steps[:, step].clamp(min=0)
            following = table[states, columns]
            if step == 0:
                sums = self._project(sums)
                if len(tables) == 1:  # Then `columns` is empty, but DDP waits for its gradient.
                    sums = sums + self.columns.sum(0)
                # This step is the dearest, and has the same columns in every row.
                logits, dtype = apply(self.output, sums.relu(), first_columns), sums.dtype
                columns = (table[0] >= 0).cumsum(0)[columns] - 1
            else:
                sums, numbers = self._longer(
                    sums, numbers, step - 1, steps[:, step - 1].clamp(min=0)
                )
                logits = _masked(self._logits(sums, numbers, step), table, states)
            targets = torch.where(has_step & (following >= 0), columns, IGNORED)
            losses = functional.cross_entropy(logits.to(logs.dtype), targets, reduction="none")
            logs = logs.index_add(0, rows, losses, alpha=-1)
            is_lacking = is_lacking.index_put((rows,), has_step & (following < 0), True)
            states = following.clamp(min=0).long()
        return logs, is_lacking, dtype

    def _log_probs_of(self, hidden: Tensor, ids: Array) -> Tensor:
        """Returns the log-probability of each of these ids for each row, sharing prefixes."""

        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array).to(hidden.device)

        steps, places = self.chain.steps(ids), np.arange(len(ids))
        prefixes = np.zeros(len(ids), np.int64)  # Each id that goes on has one of the step's.
        sums = self._project(hidden)[:, None]
        states = numbers = torch.zeros(1, dtype=torch.long, device=hidden.device)
        logs = sums.new_zeros(
            (len(sums), len(ids)), dtype=torch.promote_types(sums.dtype, torch.float32)
        )
        for step, table in enumerate(self._tables_on(hidden.device)[1:]):
            width = self._widths[step]
            own = _masked(self._logits(sums, numbers, step), table, states).log_softmax(-1)
            choices = prefixes * width + steps[places, step]
            logs = logs.index_add(
                1, tensor(places), own.flatten(1).index_select(1, tensor(choices))
            )
            if step + 1 == len(self._widths):
                break
            goes_on = steps[places, step + 1] >= 0
            places = places[goes_on]
            choices, prefixes = np.unique(choices[goes_on], return_inverse=True)
            parents, columns = tensor(choices // width), tensor(choices % width)
            sums, numbers = self._longer(
                sums.index_select(1, parents), numbers[parents], step, columns
            )
            states = table[states[parents], columns].clamp(min=0).long()
        return logs

    def _as_model(self, hidden: Tensor) -> Callable[[Array, Array], Array]:
        """Returns the function that the library's searches call, if it cannot read the weights."""
        projected = self._project(hidden).detach()

        @torch.no_grad()
        def model(rows: Array, prefixes: Array) -> Array:
            sums = projected.index_select(0, torch.from_numpy(rows).to(hidden.device))
            numbers = sums.new_zeros(len(rows), dtype=torch.long)
            for step, columns in enumerate(torch.from_numpy(prefixes).to(hidden.device).T):
                sums, numbers = self._longer(sums, numbers, step, columns)
            return as_numpy(self._logits(sums, numbers, prefixes.shape[1]).cpu())

        return model


def _masked(logits: Tensor, table: Tensor, states: Tensor) -> Tensor:
    """Returns logits of at least 32 bits, with -inf for the columns that cannot follow."""
    closed = (table if len(table) == 1 else table.index_select(0, states)) < 0
    precise = torch.promote_types(logits.dtype, torch.float32)
    return logits + logits.new_zeros(closed.shape, dtype=precise).masked_fill(closed, -torch.inf)


def is_plain(layer: torch.nn.Module) -> bool:
    """Tests whether calling a layer would only apply its weights. PyTorch has no public way."""
    shared = torch.nn.modules.module
    return (
        type(layer) is torch.nn.Linear
        and layer.bias is not None
        and "forward" not in layer.__dict__
        and not (layer._forward_pre_hooks or shared._global_forward_pre_hooks)
        and not (layer._forward_hooks or shared._global_forward_hooks)
        and not (layer._backward_pre_hooks or shared._global_backward_pre_hooks)
        and not (layer._backward_hooks or shared._global_backward_hooks)
    )


def apply(layer: torch.nn.Linear, x: Tensor, outputs: slice | Tensor = slice(None)) -> Tensor:
    """Returns some outputs of a layer. Only one that is not plain has to compute them all."""
    if is_plain(layer):
        # Autocast caches no slice, so a call under no_grad cannot spoil a later gradient.
        if isinstance(outputs, slice):
            return functional.linear(x, layer.weight[outputs], layer.bias[outputs])
        return functional.linear(
            x, *(w.index_select(0, outputs) for w in (layer.weight, layer.bias))
        )
    result: Tensor = layer(x)
    return result[..., outputs]
