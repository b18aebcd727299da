"""Deterministic sparse codes for every Unicode character, and a tokenizer with no vocabulary.

>>> import runebook
>>> batch = runebook.Tokenizer()(["Grüße", "世界"])
>>> batch["indices"].shape
(2, 5, 5)

`runebook.torch` has the layers for PyTorch, and `runebook.sklearn` a vectorizer for scikit-learn.
"""

from runebook import _core
from runebook._batch import Batch
from runebook._chain import Chain
from runebook._codebook import Block, Codebook, IdSet, Summary, plan, plan_input
from runebook._core import normalize
from runebook._dense_buffer import DenseBuffer
from runebook._errors import Error, RowError, TextError
from runebook._files import save_file
from runebook._ngrams import NgramCode
from runebook._special import Special
from runebook._tokenizer import Tokenizer
from runebook._words import Vocabulary

__version__: str = _core.version

PRESETS: dict[str, str] = _core.presets
"""The codebook line of each preset's name."""

MARKERS: dict[str, int] = _core.markers
"""The id of each marker, such as "PAD", "STX" or "MSK"."""

__all__ = [
    "MARKERS",
    "PRESETS",
    "Batch",
    "Block",
    "Chain",
    "Codebook",
    "DenseBuffer",
    "Error",
    "IdSet",
    "NgramCode",
    "RowError",
    "Special",
    "Summary",
    "TextError",
    "Tokenizer",
    "Vocabulary",
    "normalize",
    "plan",
    "plan_input",
    "save_file",
]
