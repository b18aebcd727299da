"""The definitions of docs/codes.md in tensor operations, for any device and for exported graphs.

A formula takes int64 ids, and returns the columns of their ones along a new last axis, with -1 for
a one that a row lacks. Its constants are tuples, which no loader of weights can leave
uninitialised. The row of PAD is left to the caller.
"""

import functools
import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from runebook import _core
from runebook._codebook import Codebook
from runebook._ngrams import NgramCode

Formula: TypeAlias = Callable[[Tensor], Tensor]
Numbers: TypeAlias = tuple[Any, ...]

_EOT = _core.markers["EOT"]
_MARKERS = tuple(_core.markers.values())


def formula_of(code: NgramCode | Codebook) -> Formula:
    if isinstance(code, NgramCode):
        return _coprime(code.moduli)
    parts, offset = [], 0
    for part in code.line.partition("/")[2].split("+"):
        formula, width = _part(code, part, offset)
        parts.append((formula, offset))
        offset += width
    return partial(_side_by_side, tuple(parts))


def _part(book: Codebook, part: str, offset: int) -> tuple[Formula, int]:
    """Returns the formula and the number of columns of the part that starts at `offset`."""
    name, _, listed = part.partition(":")
    sizes = tuple(map(int, listed.split(","))) if listed else ()
    alphabet = book.line.partition("/")[0].partition(";")[0]
    end = book.size - len(book.special_tokens)
    capacity = int(alphabet.partition("@")[2] or end)
    if name in ("coprime", "onehot"):
        return _coprime({1: list(sizes or [capacity])}), sum(sizes) or capacity
    if name == "cycle":
        return partial(_cycles, sizes, _starts(sizes), capacity), sum(sizes)
    if name == "binary":
        return partial(_bits, min(sizes[0], 21)), sizes[0]
    if name == "choose":
        return _choose(*sizes), sizes[0]
    if name == "rs":
        return _reed_solomon(book, offset, *sizes[:2]), sizes[0] * sizes[1]
    # The other parts spell a character in UTF-8. Only a custom alphabet has a list of those.
    first = end - len(_MARKERS) if alphabet.startswith("utf8:") else 0
    code_points = tuple(ord(book.int2char(i)) for i in range(first, end))
    spell = partial(_utf8, first, code_points)
    if name == "length":
        return partial(_length, spell), 4
    if name == "utf8bits":
        return partial(_utf8_bits, spell), 32
    segments = sizes[0] if sizes else int(alphabet[-1]) if first else 4
    return partial(_segments, spell), 196 + 64 * segments


def _starts(widths: Numbers) -> Numbers:
    return (0, *itertools.accumulate(widths[:-1]))


def constant(numbers: Numbers, ids: Tensor) -> Tensor:
    """Returns the numbers on the device of the ids. Callers must not change the tensor."""
    if torch.compiler.is_compiling() or torch.jit.is_tracing() or type(ids) is not Tensor:  # type: ignore[attr-defined]
        return torch.tensor(numbers, device=ids.device)
    return _kept_on(numbers, ids.device)


@functools.lru_cache(maxsize=256)
def _kept_on(numbers: Numbers, device: torch.device) -> Tensor:
    """Copying to a device waits for it, so each constant is copied once."""
    return torch.tensor(numbers, device=device)


def _side_by_side(parts: tuple[tuple[Formula, int], ...], ids: Tensor) -> Tensor:
    own = [(formula(ids), offset) for formula, offset in parts]
    return torch.cat([torch.where(columns < 0, -1, columns + at) for columns, at in own], -1)


def _coprime(orders: dict[int, list[int]]) -> Formula:
    moduli = tuple(itertools.chain(*orders.values()))
    factors = tuple(
        tuple(pow(2, 21 * j, m) * (j < n) for n, own in orders.items() for m in own)
        for j in range(max(orders))
    )
    return partial(_remainders, factors, moduli, _starts(moduli))


def _remainders(factors: Numbers, moduli: Numbers, starts: Numbers, ids: Tensor) -> Tensor:
    """`factors[j]` holds what the id that lies j places back counts, modulo each modulus."""
    sums = ids[..., None] * constant(factors[0], ids)
    goes_on = ids != _EOT
    for own in factors[1:]:
        ids = functional.pad(ids * goes_on, (1, 0))[..., :-1]
        sums = sums + ids[..., None] * constant(own, ids)
    return sums % constant(moduli, ids) + constant(starts, ids)


def _cycles(sizes: Numbers, starts: Numbers, capacity: int, ids: Tensor) -> Tensor:
    ids = ids.clamp(max=capacity - 1)[..., None]
    return ids * constant(sizes, ids) // capacity + constant(starts, ids)


def _bits(count: int, numbers: Tensor) -> Tensor:
    bits = numbers[..., None] // constant(tuple([2**i for i in range(count)]), numbers) % 2
    return bits * torch.arange(1, count + 1, device=numbers.device) - 1


def _choose(n: int, k: int) -> Formula:
    """Only so many ones on the right move as it takes to number every id."""
    moving = next((j for j in range(1, k) if math.comb(n - k + j, j) >= 2**21), k)
    levels = (range(moving, 1, -1), range(n - k + 1))
    binomials = tuple(tuple(math.comb(s + j - 1, j) for s in levels[1]) for j in levels[0])
    return partial(_subsets, n, k, math.comb(n - k + moving, moving), binomials)


def _subsets(n: int, k: int, count: int, binomials: Numbers, ids: Tensor) -> Tensor:
    """A rank from the end is a sum of binomials, one for each one, as in codes/choose.hpp."""
    rank = count - 1 - ids % count
    ones = [torch.full_like(ids, column) for column in range(k - 1 - len(binomials))]
    for level in binomials:
        sums = constant(level, ids)
        shift = (sums <= rank[..., None]).sum(-1) - 1
        rank = rank - sums[shift]
        ones.append(n - k + len(ones) - shift)
    return torch.stack([*ones, n - 1 - rank], -1)


def _reed_solomon(book: Codebook, offset: int, q: int, n: int) -> Formula:
    """The symbols are linear in the bits of an id, so the rows of single bits define them all."""
    rows = book.dense([2**bit for bit in range((book.size - 1).bit_length())], "uint8")
    symbols = rows[:, offset : offset + q * n].reshape(-1, n, q).argmax(-1)
    return partial(_symbols, tuple(map(tuple, symbols.tolist())), _starts((q,) * n))


def _symbols(of_bits: Numbers, starts: Numbers, ids: Tensor) -> Tensor:
    symbols = ids[..., None] * 0
    for bit, own in enumerate(of_bits):
        symbols = symbols ^ (ids[..., None] // 2**bit % 2 * constant(own, ids))
    return symbols + constant(starts, ids)


def _utf8(first: int, code_points: Numbers, ids: Tensor) -> Tensor:
    """Returns four bytes for each id, with -1 for those that it lacks."""
    listed = constant(code_points, ids)[(ids - first).clamp(0, len(code_points) - 1)]
    c = torch.where(ids >= first, listed, ids + (ids >= 0xD800) * 0x800)[..., None]
    is_marker = ids[..., None] == constant(_MARKERS, ids)
    marks = (is_marker * constant(_MARK_BYTES, ids)).sum(-1, True)
    tails = (c >= constant((0x80, 0x800, 0x10000), ids)).sum(-1, True) * (marks == 0)
    digits = c // constant(_PLACES, ids)[tails[..., 0]]
    lead = digits[..., :1] + constant((0, 0xC0, 0xE0, 0xF0), ids)[tails]
    rest = torch.where(constant((0, 1, 2), ids) < tails, digits[..., 1:] % 64 + 0x80, -1)
    spelled = torch.cat([torch.where(marks > 0, marks, lead), rest], -1)
    special = ids[..., None] - first - len(code_points)
    digits = special // constant((64, 1, 1, 1), ids) % 64 * constant((1, 1, 0, 0), ids)
    return torch.where(special < 0, spelled, digits + constant((0x80, 0x80, -1, -1), ids))


_MARK_BYTES = tuple(range(0xF8, 0xFF))
_PLACES = ((1, 1, 1, 1), (64, 1, 1, 1), (4096, 64, 1, 1), (262144, 4096, 64, 1))


def _length(spell: Formula, ids: Tensor) -> Tensor:
    return (spell(ids)[..., 1:] >= 0).sum(-1, True)


def _segments(spell: Formula, ids: Tensor) -> Tensor:
    spelled = spell(ids)
    columns = spelled + constant((4, 260 - 0x80, 324 - 0x80, 388 - 0x80), ids)
    length = (spelled[..., 1:] >= 0).sum(-1, True)
    return torch.cat([length, torch.where(spelled < 0, -1, columns)], -1)


def _utf8_bits(spell: Formula, ids: Tensor) -> Tensor:
    word = (spell(ids).clamp(min=0) * constant((1, 2**8, 2**16, 2**24), ids)).sum(-1)
    return _bits(32, torch.where(word == 0, 0x80C0, word))
