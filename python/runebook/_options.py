"""Checks the numbers that a caller passes, so that an error names the caller's own argument."""

import operator
from typing import Any

from runebook._errors import Error


def whole_number(name: str, value: Any, least: int = 0, most: int = 2**31 - 1) -> int:
    """Takes any integer, and a float without a fraction, as a JSON file may hold one."""
    try:
        is_whole = isinstance(value, float) and value.is_integer()
        number = int(value) if is_whole else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise Error(f"{name} must be from {least} to {most}, not {number}")
    return number


def real_number(name: str, value: Any) -> float:
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def seed_bits(seed: Any) -> int:
    """Takes any integer, and keeps the 64 bits that the library's generator has."""
    return whole_number("seed", seed, -(2**256), 2**256) % 2**64
