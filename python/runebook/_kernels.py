"""The C++ kernels of the embedding layers, as PyTorch operators for the CPU.

The vectors are linear in the weights, so each of the two operators is the other's derivative.
"""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from runebook import _core
from runebook._arrays import Array
from runebook._codebook import Codebook
from runebook._ngrams import NgramCode

EQUAL_ORDERS = " equal-orders"
"""In a saved layer, this follows the line of an n-gram code whose orders count equally."""

# Without this flag, which came with PyTorch 2.7, a layer cannot tell that it is being exported.
# `is_exporting()` returns it, but in some versions also says yes under torch.compile.
_HAS_OPERATORS = hasattr(torch.compiler, "_is_exporting_flag")


@functools.lru_cache(maxsize=16)
def code_of(line: str) -> NgramCode | Codebook:
    return NgramCode(line) if line[:1].isdigit() else Codebook(line)


def can_run(weight: Tensor, ids: Tensor) -> bool:
    """Tests whether the kernels can take a call. Exported graphs and transforms need plain ones."""
    if not (_HAS_OPERATORS and weight.is_cpu and ids.is_cpu and weight.is_floating_point()):
        return False
    if torch.compiler._is_exporting_flag or torch.jit.is_tracing():  # type: ignore[attr-defined]
        return False
    # Narrow floats are converted for the kernels, which a few ids do not repay.
    if weight.dtype not in (torch.float32, torch.float64) and ids.numel() * 256 < len(weight):
        return False
    return (
        type(weight) in (Tensor, torch.nn.Parameter)
        and not torch._C._are_functorch_transforms_active()
        and (torch.compiler.is_compiling() or forward_ad.unpack_dual(weight).tangent is None)
    )


def gather(
    weight: Tensor, ids: Tensor, line: str, shape: tuple[int, ...], word_ids: Tensor | None = None
) -> Tensor:
    """Returns the vectors, which have this shape. Without a saved line, `ids` are indices."""
    is_narrow = weight.dtype not in (torch.float32, torch.float64)
    words = 0 if word_ids is None else shape[-2]
    arguments = (weight.float() if is_narrow else weight, ids, word_ids, words, line, shape)
    # The operator costs as much as a thousand ids, so it is skipped if nothing records the call.
    is_recorded = (
        torch.compiler.is_compiling()
        or (weight.requires_grad and torch.is_grad_enabled())
        or torch._C._len_torch_dispatch_stack() > 0
    )
    vectors = torch.ops.runebook.gather(*arguments) if is_recorded else _run(*arguments)
    return vectors.to(weight.dtype) if is_narrow else vectors


def _run(
    given: Tensor,
    ids: Tensor,
    word_ids: Tensor | None,
    words: int,
    line: str,
    shape: Sequence[int],
    backward: bool = False,
) -> Tensor:
    result = given.new_empty(shape)
    if ids.numel() == 0:
        return result.zero_()
    table, vectors = (result, given) if backward else (given, result)
    _core.look_up(
        code_of(line.removesuffix(EQUAL_ORDERS)) if line else None,
        line.endswith(EQUAL_ORDERS),
        _array(ids),
        None if word_ids is None else _array(word_ids),
        words,
        _array(table),
        _array(vectors),
        backward,
        torch.get_num_threads(),
    )
    return result


def _array(tensor: Tensor) -> Array:
    return tensor.contiguous().numpy(force=True)


def _define(name: str, derivative: str) -> None:
    def remember(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        given, ids, word_ids, words, line, _ = inputs
        ctx.save_for_backward(ids, word_ids)
        ctx.others = (words, line, given.shape)

    def differentiate(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        operator = getattr(torch.ops.runebook, derivative)
        return operator(gradient, *ctx.saved_tensors, *ctx.others), *[None] * 5

    full_name = f"runebook::{name}"
    torch.library.define(
        full_name,
        "(Tensor given, Tensor ids, Tensor? word_ids, SymInt words, str line, SymInt[] shape)"
        " -> Tensor",
    )
    torch.library.impl(full_name, "cpu", functools.partial(_run, backward=name == "scatter"))
    torch.library.register_fake(full_name, lambda given, *rest: given.new_empty(rest[-1]))
    torch.library.register_autograd(full_name, differentiate, setup_context=remember)


if _HAS_OPERATORS:
    _define("gather", "scatter")
    _define("scatter", "gather")
