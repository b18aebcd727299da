"""The embedding layers against the same layers in tensor operations, and against nn.Embedding."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch
from harness import Context, Row, best_time
from torch import Tensor
from torch.nn import functional

Forward = Callable[[], Tensor]


def in_tensor_operations(layer: Any, ids: Tensor) -> list[Forward]:
    """Returns two ways to compute the default layer. Neither checks ids or looks for padding."""
    moduli = torch.tensor([*layer.code.moduli.values()], device=ids.device)
    offsets = moduli.flatten().cumsum(0).view_as(moduli) - moduli
    factors = 0.5 ** torch.arange(3, device=ids.device)

    def columns() -> Tensor:
        numbers = [ids]
        for _ in range(2):
            numbers.append(ids + (functional.pad(numbers[-1], (1, 0))[:, :-1] << 21))
        return torch.stack(numbers, -1)[..., None] % moduli + offsets

    def by_rows() -> Tensor:
        return factors @ functional.embedding(columns(), layer.weight).flatten(-2)

    def by_bags() -> Tensor:
        bags = columns().mT.reshape(-1, 3)
        weights = factors.expand(bags.shape)
        sums = functional.embedding_bag(bags, layer.weight, mode="sum", per_sample_weights=weights)
        return sums.view(*ids.shape, -1)

    for way in (by_rows, by_bags):
        torch.testing.assert_close(way(), layer(ids))
    return [by_rows, by_bags]


def seconds(weight: Tensor, *ways: Forward, backward: bool) -> float:
    upstream = torch.randn_like(ways[0]())

    def call(way: Forward) -> None:
        with torch.set_grad_enabled(backward):
            vectors = way()
        if backward:
            torch.autograd.grad(vectors, weight, upstream)
        if weight.is_cuda:
            torch.cuda.synchronize()

    return best_time(*(partial(call, way) for way in ways))


def text_layer(job: str, layer: Any, ids: Tensor) -> Iterator[Row]:
    plain = torch.nn.Embedding(8192, layer.embedding_dim, device=ids.device)
    ways = in_tensor_operations(layer, ids)
    for name, backward in (("forward", False), ("forward and backward", True)):
        timed = partial(seconds, backward=backward)
        ours = timed(layer.weight, partial(layer, ids))
        yield Row(f"{job}, {name}", ours, "tensor operations", timed(layer.weight, *ways))
        lookup = timed(plain.weight, partial(plain, ids % 8192))
        yield Row(f"{job}, {name}", ours, "nn.Embedding", lookup)


def code_layer(job: str, layer: Any, indices: Tensor) -> Row:
    ours = seconds(layer.weight, partial(layer, indices), backward=True)
    peer = seconds(
        layer.weight,
        lambda: functional.embedding(indices, layer.weight).sum(-2),
        lambda: functional.embedding_bag(indices.flatten(0, 1), layer.weight, mode="sum").view(
            *indices.shape[:2], -1
        ),
        backward=True,
    )
    return Row(f"{job}, CodeEmbedding, forward and backward", ours, "tensor operations", peer)


def run(context: Context) -> Iterator[Row]:
    if find_spec("runebook") is None:
        print("embedding: the package is not installed, so it is not timed", file=sys.stderr)
        return
    import runebook
    from runebook.torch import CodeEmbedding, TextEmbedding

    book = runebook.Codebook("wide-4")
    for batch, length in ((8, 64), (32, 256), (256, 512)):
        text = context.text(1_000_000)[-batch * length :]
        ids = torch.from_numpy(book.ids(text, "int64")).view(batch, length)
        native = context.ours("bench_ngrams", context.save("part.txt", text), only="embed|pool")
        for width in (64, 256):
            job, layer = f"{batch} x {length} x {width}", TextEmbedding(width)
            yield from text_layer(job, layer, ids)
            peer = seconds(layer.weight, *in_tensor_operations(layer, ids), backward=False)
            yield Row(f"{job}, forward in C++", native[f"embed{width}"], "tensor operations", peer)
            yield Row(f"{job}, pooled in C++", native[f"pool{width}"])
            yield code_layer(job, CodeEmbedding(book, width), torch.from_numpy(book.indices(ids)))
            if torch.cuda.is_available():
                yield from text_layer(f"{job} on the GPU", layer.cuda(), ids.cuda())
