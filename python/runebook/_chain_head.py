"""The chain head for PyTorch."""

import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from runebook import _core
from runebook._arrays import IGNORED, Array, ArrayLike, as_numpy, is_tensor
from runebook._chain import Allowed, Chain, for_rows
from runebook._chain_layers import ChainLayers, is_plain
from runebook._codebook import Codebook, IdSet, sampling_arguments
from runebook._errors import Error
from runebook._layer import is_eager_on_cpu, require
from runebook._options import real_number, whole_number
from runebook._tokenizer import Tokenizer

_Result = TypeVar("_Result")
_GAINS = (4, 32)
_STOPS = (_core.markers["ETX"], _core.markers["EOT"])


class ChainHead(ChainLayers):
    """An output layer that gives an exact distribution over all of an alphabet.

    It predicts a character's blocks one after another, each from the hidden state and the blocks
    before it, through `hidden_features` ReLU units. By default there are `in_features` of them.
    Up to `prefix_weights` biases let it learn how common each single character is. The `gains`
    multiply the projected state and the vectors of earlier steps, so that Adam trains those sooner.
    `allowed` limits the head to some characters or ids. Hidden states have any leading shape.
    A `Tokenizer` in place of the codebook stands for the code `segment` over its ids.

    In a call, `allowed` works as a mask on one softmax over all ids would.
    """

    def __init__(
        self,
        codebook: Codebook | Tokenizer | str,
        in_features: int,
        hidden_features: int | None = None,
        *,
        allowed: Allowed = None,
        prefix_weights: int = 16384,
        gains: tuple[float, float] = _GAINS,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ):
        units = in_features if hidden_features is None else hidden_features
        super().__init__(
            Chain(codebook, allowed), in_features, units, prefix_weights, gains, device, dtype
        )

    def forward(self, hidden: Tensor, ids: Tensor, *, allowed: Allowed = None) -> Tensor:  # type: ignore[override]
        """Returns the mean cross-entropy in nats, over the ids other than PAD and -100.

        If the logits overflow, the loss is not finite, which tells a `GradScaler` to skip the step.
        """
        logs, is_excluded, _ = self._score(hidden, ids, allowed)
        require(~is_excluded, "the target is not among the allowed ids")
        counted = (ids != 0) & (ids.long() != IGNORED)
        return -logs.sum() / counted.sum().clamp(min=1)

    def log_prob(self, hidden: Tensor, ids: Tensor, *, allowed: Allowed = None) -> Tensor:
        """Returns each id's log-probability: 0 for PAD and -100, and -inf if it is not allowed.

        On the CPU, NaN is an error, except in float16, where overflows are a part of training.
        """
        logs, is_excluded, dtype = self._score(hidden, ids, allowed)
        logs = logs.masked_fill(is_excluded, -torch.inf)
        if dtype != torch.float16 and is_eager_on_cpu(logs):
            require(~logs.isnan(), "the logits hold NaN, or no column is possible")
        return logs.reshape(ids.shape)

    def log_softmax(self, hidden: Tensor, allowed: Allowed = None) -> Tensor:
        """Returns the log-probabilities of all the allowed ids along a new last axis.

        The ids are in ascending order, and by default are those that the head is limited to.
        """
        if allowed is not None and not isinstance(allowed, str | bytes | IdSet):
            allowed = as_numpy(allowed) if hasattr(allowed, "__array__") else [*allowed]
            if 0 in allowed:
                raise Error("PAD has no probability; for CTC, make the blank a special token")
        own, chosen = self.chain.allowed, self.chain._set(allowed)
        if (ids := own if chosen is None else chosen.ids) is None:
            raise Error("log_softmax needs an allowed set, in the call or in the head")
        if own is not None and not np.isin(ids, own).any():
            raise Error("the chain has none of the allowed ids")
        logs = self._log_probs_of(self._rows_of(hidden), ids).log_softmax(-1)
        return logs.reshape(*hidden.shape[:-1], len(ids))

    def sample(
        self,
        hidden: Tensor,
        *,
        temperature: float | None = 1.0,
        top_k: int | None = None,
        top_p: float | None = 1.0,
        generator: torch.Generator | None = None,
        allowed: Allowed = None,
    ) -> Tensor:
        """Draws an id for each state. The options apply to whole characters, as for a softmax."""
        return self._draw(
            hidden, allowed, lambda: sampling_arguments(temperature, top_k, top_p, _seed(generator))
        )

    def top_k(self, hidden: Tensor, k: int, *, allowed: Allowed = None) -> tuple[Tensor, Tensor]:
        """Returns exactly the `k` likeliest ids of each state, and their log-probabilities."""

        def search() -> tuple[Tensor, Tensor]:
            count = whole_number("k", k, 1, sys.maxsize)
            ids, logs = self.chain._core.top_k(self._model(hidden), self.chain._set(allowed), count)
            return _shaped(ids, hidden, ids.shape[1]), _shaped(logs, hidden, ids.shape[1])

        return _outside_graph(search)

    def greedy(self, hidden: Tensor, *, allowed: Allowed = None) -> Tensor:
        """Returns exactly the likeliest id of each state."""
        return self._draw(hidden, allowed, lambda: sampling_arguments(1, 1, 1, 0))

    def generate(
        self,
        step: Callable[[Tensor, Tensor | None], Tensor],
        prompts: Iterable[ArrayLike],
        *,
        max_new_tokens: int = 256,
        stop: int | str | Iterable[int | str] | None = _STOPS,
        num_beams: int = 1,
        length_penalty: float = 1.0,
        do_sample: bool = False,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        generator: torch.Generator | None = None,
        allowed: Allowed = None,
    ) -> Tensor:
        """Continues the ids of each prompt, and returns the new ones, padded on the right.

        `step(ids, parents)` gets the unfinished sequences, padded on the left, and returns a state
        for each. `parents` is None at first. Later, row i is row `parents[i]` of the call before
        with one more id. A text ends after any of the characters or ids of `stop`.
        """
        if not do_sample and (temperature, top_k, top_p, generator) != (None,) * 4:
            raise Error("temperature, top_k, top_p and generator need do_sample=True")
        book, device = self.chain.codebook, self.columns.device
        rows = [
            _prompt(book, row)
            for row in (prompts.cpu() if isinstance(prompts, Tensor) else prompts)
        ]
        stops = () if stop is None else stop if isinstance(stop, Iterable) else [stop]
        seed = _seed(generator) if do_sample else 0
        sampling, seed = sampling_arguments(temperature, top_k, top_p, seed)

        def run(ids: Array, parents: Array) -> Any:
            earlier = torch.from_numpy(parents).to(device) if len(parents) else None
            return self._model(step(torch.from_numpy(ids).to(device), earlier))

        with torch.no_grad():
            new = self.chain._core.generate(
                run,
                rows,
                whole_number("max_new_tokens", max_new_tokens),
                [
                    book.char2int(x) if isinstance(x, str) else whole_number("a stop", x)
                    for x in stops
                ],
                sampling if do_sample else None,
                seed,
                whole_number("num_beams", num_beams, 1),
                real_number("length_penalty", length_penalty),
                self.chain._set(allowed),
            )
        return torch.from_numpy(new).to(device)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the codebook, the allowed ids and float32 weights, for `load` here or in C++."""
        first, last = self._as_linear("projection"), self._as_linear("output")
        weights = [*first, self.columns, *last, self.prefix.bias, self.extra_gain.bias]
        arrays = [weight.float().numpy(force=True) for weight in weights]
        self.chain._core.save_head(arrays, os.fsencode(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], name: str | None = None) -> "ChainHead":
        """Opens a file that `save` wrote, or the head of this `name` in a safetensors file."""
        if name is None and os.fspath(path).endswith(".safetensors"):
            raise Error(f"{os.fspath(path)}: give the head's name in the model, or '' for none")
        chain, arrays = _core.load_head(os.fsencode(path), name)
        hidden_features, in_features = arrays[0].shape
        # The library has multiplied the weights by their gains. Powers of two undo that exactly.
        gains = _GAINS if len(arrays[-1]) else (1, 1)
        options: dict[str, Any] = {"allowed": chain.allowed(), "gains": gains, "device": "meta"}
        book = Codebook(chain.codebook())
        head = cls(book, in_features, hidden_features, prefix_weights=len(arrays[-1]), **options)
        if len(head.prefix.bias) != len(arrays[-1]):
            raise Error(f"{os.fspath(path)}: the prefix bias has more rows than it can use")
        head.to_empty(device="cpu")
        head.extra_gain.bias.copy_(torch.tensor(gains) - 1)
        for weight, array, gain in zip(
            head._weights(), arrays, (gains[0], *gains, 1, 1, 1), strict=True
        ):
            weight.detach().copy_(torch.from_numpy(array / gain))
        return head

    def _draw(
        self, hidden: Tensor, allowed: Allowed, options: Callable[[], tuple[_core.Sampling, int]]
    ) -> Tensor:
        def draw() -> Tensor:
            model, chosen = self._model(hidden), self.chain._set(allowed)
            return _shaped(self.chain._core.sample(model, chosen, *options()), hidden)

        return _outside_graph(draw)

    def _weights(self) -> tuple[Tensor, ...]:
        projection, output = self.projection, self.output
        return (
            projection.weight,
            projection.bias,
            self.columns,
            output.weight,
            output.bias,
            self.prefix.bias,
        )

    def _score(
        self, hidden: Tensor, ids: Tensor, allowed: Allowed
    ) -> tuple[Tensor, Tensor, torch.dtype]:
        """Returns flat log-probabilities, which ids are not allowed, and the type of the logits."""
        if not isinstance(ids, Tensor):
            raise TypeError("expected a tensor of ids; convert an array with torch.from_numpy")
        if ids.is_floating_point() or ids.dtype == torch.bool or ids.shape != hidden.shape[:-1]:
            raise Error(
                f"expected integer ids of the shape {tuple(hidden.shape[:-1])}, "
                f"not {ids.dtype} of {tuple(ids.shape)}"
            )
        flat, rows = ids.reshape(-1).long(), self._rows_of(hidden)
        flat = flat.masked_fill(flat == IGNORED, 0)
        require((flat >= 0) & (flat < self._size), "the id is out of range")
        if allowed is None:
            return self._log_prob(rows, flat)
        chosen, counts = self.chain.codebook.id_set(allowed), flat != 0
        members = torch.from_numpy(chosen.ids.astype(np.int64)).to(flat.device)
        places = torch.searchsorted(members, flat).clamp(max=len(members) - 1)
        logs = self.log_softmax(torch.where(counts[:, None], rows, 0), chosen)
        logs = torch.where(counts, logs.gather(1, places[:, None])[:, 0], 0)
        return logs, counts & ((members[places] != flat) | logs.isneginf()), hidden.dtype

    def _as_linear(self, name: str) -> tuple[Tensor, Tensor]:
        """Returns the weight and bias that a layer computes with, or refuses if it does more."""
        layer = getattr(self, name)
        if is_plain(layer):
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

    def _model(self, hidden: Tensor) -> Any:
        """Returns the head for these states as the extension takes it."""
        if not is_tensor(hidden):  # This also refuses a trace.
            raise TypeError(f"the states must be one tensor, not {type(hidden).__name__}")
        rows = hidden if hidden.shape[1:] == (self.in_features,) else self._rows_of(hidden)
        if is_plain(self.projection) and is_plain(self.output):
            weights = (*self._weights(), self.extra_gain.bias)
            if all(
                x.is_cpu and x.dtype is torch.float32 and type(x) in _PLAIN
                for x in (rows, *weights)
            ):
                return rows.numpy(force=True), [x.numpy(force=True) for x in weights]
        return for_rows(self._as_model(rows.detach()), len(rows))


_PLAIN = (Tensor, torch.nn.Parameter)


def _prompt(book: Codebook, row: ArrayLike) -> list[int]:
    if isinstance(row, str | bytes) or (ids := book.ids(row)).ndim != 1:
        raise TypeError("each prompt must be a row of ids, as a tokenizer gives them")
    kept: list[int] = ids[ids != 0].tolist()
    return kept


def _seed(generator: torch.Generator | None) -> int:
    device = "cpu" if generator is None else generator.device
    return int(torch.randint(2**62, (), generator=generator, device=device))


def _shaped(array: Array, hidden: Tensor, *more: int) -> Tensor:
    array = array.reshape(hidden.shape[:-1] + more)
    result = torch.from_numpy(array.astype(np.int64) if array.dtype.kind == "i" else array)
    return result if hidden.is_cpu else result.to(hidden.device)


def _outside_graph(search: Callable[[], _Result]) -> _Result:
    """A search runs in the library, so a compiled graph pauses for it, which takes time."""
    return _paused(search) if torch.compiler.is_compiling() else search()


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _paused(search: Callable[[], Any]) -> Any:
    return search()
