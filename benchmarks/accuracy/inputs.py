"""The ways to turn words into a network's input: their interface, and the usual ones."""

import json
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from tagger import WIDTH, FirstLayer
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from torch import nn

Array: TypeAlias = NDArray[Any]
Words: TypeAlias = Sequence[str]


class Input(ABC):
    """Each kind is made from the training words and one setting of its own."""

    @abstractmethod
    def __init__(self, words: Words, setting: Any): ...

    @abstractmethod
    def encode(self, words: Words, normalize: bool = True) -> tuple[Array, Array]:
        """Returns the features of all the units, and the number of units in each word."""

    @abstractmethod
    def layer(self, std: float) -> FirstLayer:
        """Returns the first layer, whose vectors start with this standard deviation."""

    def saved(self) -> bytes:
        """Returns what must be shipped beside the weights."""
        return b""


def spaced(words: Words, normalize: bool) -> list[str]:
    return [(unicodedata.normalize("NFC", word) if normalize else word) + " " for word in words]


def code_points(words: Words, normalize: bool) -> tuple[Array, Array]:
    texts = spaced(words, normalize)
    points = np.frombuffer("".join(texts).encode("utf-32-le"), "<i4")
    return points, np.array([len(text) for text in texts])


def table(rows: int, std: float, width: int = WIDTH) -> nn.Embedding:
    return nn.Embedding(rows, width, _weight=std * torch.randn(rows, width))


class Characters(Input):
    """A learned vocabulary. Row 0 is UNK, which the characters below `least_count` train."""

    def __init__(self, words: Words, least_count: int):
        self.least_count = least_count
        self.rows = np.zeros(0x110000, np.int32)
        self.learn(words)

    def learn(self, words: Words) -> None:
        """Gives rows to new characters, and leaves the others as they are."""
        counts = np.bincount(code_points(words, True)[0], minlength=len(self.rows))
        new = np.flatnonzero((counts >= self.least_count) & (self.rows == 0))
        self.rows[new] = self.rows.max() + 1 + np.arange(len(new))

    def encode(self, words: Words, normalize: bool = True) -> tuple[Array, Array]:
        points, sizes = code_points(words, normalize)
        return self.rows[points], sizes

    def layer(self, std: float) -> FirstLayer:
        return FirstLayer(table(int(self.rows.max()) + 1, std))

    def grown(self, layer: FirstLayer, std: float) -> FirstLayer:
        """Resizes an earlier layer. A new row starts near UNK, which its character was so far."""
        old = layer.table.get_parameter("weight").detach()
        new = old[0] + std * torch.randn(int(self.rows.max()) + 1 - len(old), WIDTH)
        return FirstLayer(nn.Embedding(len(old) + len(new), WIDTH, _weight=torch.cat([old, new])))

    def saved(self) -> bytes:
        return "".join(map(chr, np.flatnonzero(self.rows))).encode()


class Bytes(Input):
    def __init__(self, _words: Words, _setting: None):
        pass

    def encode(self, words: Words, normalize: bool = True) -> tuple[Array, Array]:
        texts = [text.encode() for text in spaced(words, normalize)]
        units = np.frombuffer(b"".join(texts), np.uint8).astype(np.int32)
        return units, np.array([len(text) for text in texts])

    def layer(self, std: float) -> FirstLayer:
        return FirstLayer(table(256, std))


class Hashes(Input):
    """As in CANINE, each hash of the code point picks a slice of the vector from its own table."""

    BUCKET_BITS = 11

    def __init__(self, _: Words, count: int):
        self.factors = np.random.default_rng(0).integers(2**64, size=(2, count), dtype=np.uint64)

    def encode(self, words: Words, normalize: bool = True) -> tuple[Array, Array]:
        points, sizes = code_points(words, normalize)
        factor, term = self.factors
        buckets = (points[:, None].astype(np.uint64) * factor + term) >> (64 - self.BUCKET_BITS)
        return buckets.astype(np.int32) + (np.arange(len(factor)) << self.BUCKET_BITS), sizes

    def layer(self, std: float) -> FirstLayer:
        count = self.factors.shape[1]
        return FirstLayer(
            nn.Sequential(table(count << self.BUCKET_BITS, std, WIDTH // count), nn.Flatten())
        )


class Subwords(Input):
    """BPE with this many merges, over the characters that occur twice or more."""

    def __init__(self, words: Words, merges: int):
        alphabet = sum(count > 1 for count in Counter("".join(spaced(words, True))).values())
        self.tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
        self.tokenizer.normalizer = normalizers.NFC()
        self.tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.BpeTrainer(
            vocab_size=1 + alphabet + merges,
            min_frequency=2,
            limit_alphabet=alphabet,
            special_tokens=["[UNK]"],
            show_progress=False,
        )
        self.tokenizer.train_from_iterator(words, trainer)

    def encode(self, words: Words, normalize: bool = True) -> tuple[Array, Array]:
        tokenizer = self.tokenizer
        if not normalize:
            tokenizer = Tokenizer.from_str(
                json.dumps(json.loads(self.saved()) | {"normalizer": None})
            )
        encoded = tokenizer.encode(list(words), is_pretokenized=True)
        return np.array(encoded.ids), np.bincount(np.array(encoded.word_ids))

    def layer(self, std: float) -> FirstLayer:
        return FirstLayer(table(self.tokenizer.get_vocab_size(), std))

    def saved(self) -> bytes:
        return str(self.tokenizer.to_str()).encode()
