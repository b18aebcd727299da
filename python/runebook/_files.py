"""Saving a file without risking the one that it replaces."""

import os

from runebook import _core


def save_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Writes a file. An earlier one is replaced only once the new one is complete."""
    _core.save_file(os.fsencode(path), content)
