"""The output layers of a character language model: the chain head, and its peers."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import runebook
import torch
from runebook.torch import ChainHead, CodeEmbedding, TextEmbedding
from torch import Tensor, nn
from torch.nn import functional

STATE = 128
EMBEDDING = 64
BOOK = runebook.Codebook("wide-4")


class Input(nn.Module):
    """Looks up units of the shape [time, streams], and goes on from the `earlier` ones."""

    def __init__(self, name: str):
        super().__init__()
        self.layer = {
            "wide-4": lambda: CodeEmbedding(BOOK, EMBEDDING, std=1),
            "n-grams": lambda: TextEmbedding(EMBEDDING),
            "bytes": lambda: nn.Embedding(256, EMBEDDING),
        }[name]()

    def forward(self, units: Tensor, earlier: Tensor) -> Tensor:
        if isinstance(self.layer, TextEmbedding):
            vectors: Tensor = self.layer(units.T, earlier=earlier.T).transpose(0, 1)
        elif isinstance(self.layer, CodeEmbedding):
            vectors = self.layer(torch.from_numpy(BOOK.indices(units)))
        else:
            vectors = self.layer(units)
        return vectors


class Head(nn.Module, ABC):
    """Each kind is made from the ids of the training text and one setting of its own.

    Its units are ids, unless it says otherwise.
    """

    def __init__(self, _ids: Tensor, _setting: Any):
        super().__init__()

    @abstractmethod
    def log_prob(self, states: Tensor, units: Tensor) -> Tensor: ...

    @abstractmethod
    def sample(self, states: Tensor) -> Tensor: ...

    def units(self, text: str) -> Tensor:
        return torch.from_numpy(BOOK.ids(text, np.int64))

    def count_characters(self, units: Tensor) -> int:
        return units.numel()


class Chain(Head):
    def __init__(self, ids: Tensor, hidden: int):
        super().__init__(ids, hidden)
        self.head = ChainHead("segment-4", STATE, hidden)

    def log_prob(self, states: Tensor, units: Tensor) -> Tensor:
        return self.head.log_prob(states, units)

    def sample(self, states: Tensor) -> Tensor:
        return self.head.sample(states)


def draw(logits: Tensor) -> Tensor:
    """This is several times as fast as torch.multinomial, which draws a number for each class."""
    sums = logits.softmax(dim=-1).cumsum(dim=-1)
    return torch.searchsorted(sums, torch.rand(len(sums), 1) * sums[:, -1:])[:, 0]


class OverVocabulary(Head):
    """Rare characters are UNK, whose probability the rest of Unicode shares evenly."""

    def __init__(self, ids: Tensor, least_count: int):
        super().__init__(ids, least_count)
        counts = torch.bincount(ids, minlength=BOOK.size)
        known = counts.argsort(descending=True, stable=True)[: int((counts >= least_count).sum())]
        self.ids = torch.cat([torch.tensor([runebook.MARKERS["UNK"]]), known])
        self.classes = torch.zeros(BOOK.size, dtype=torch.long)
        self.classes[self.ids] = torch.arange(len(self.ids))

    @abstractmethod
    def class_log_prob(self, states: Tensor, classes: Tensor) -> Tensor: ...

    def log_prob(self, states: Tensor, units: Tensor) -> Tensor:
        classes = self.classes[units]
        others = math.log(BOOK.size - len(self.ids))
        return self.class_log_prob(states, classes) - others * (classes == 0)


class Softmax(OverVocabulary):
    def __init__(self, ids: Tensor, least_count: int):
        super().__init__(ids, least_count)
        self.output = nn.Linear(STATE, len(self.ids))

    def class_log_prob(self, states: Tensor, classes: Tensor) -> Tensor:
        return -functional.cross_entropy(self.output(states), classes, reduction="none")

    def sample(self, states: Tensor) -> Tensor:
        return self.ids[draw(self.output(states))]


class AdaptiveSoftmax(OverVocabulary):
    """A tenth of the classes are in the first softmax, and two clusters have the others."""

    def __init__(self, ids: Tensor, least_count: int):
        super().__init__(ids, least_count)
        size = len(self.ids)
        cutoffs = sorted({max(size // 10, 1), max(size // 3, 1)})
        self.output = nn.AdaptiveLogSoftmaxWithLoss(STATE, size, cutoffs, 2.0, head_bias=True)

    def class_log_prob(self, states: Tensor, classes: Tensor) -> Tensor:
        logs: Tensor = self.output(states, classes).output
        return logs

    def sample(self, states: Tensor) -> Tensor:
        classes = draw(self.output.head(states))
        first = classes.clone()
        for i, tail in enumerate(self.output.tail):
            rows = (first == self.output.shortlist_size + i).nonzero()[:, 0]
            if len(rows):
                classes[rows] = self.output.cutoffs[i] + draw(tail(states[rows]))
        return self.ids[classes]


class Bytes(Head):
    """The whole model works on UTF-8 bytes."""

    def __init__(self, ids: Tensor, setting: None):
        super().__init__(ids, setting)
        self.output = nn.Linear(STATE, 256)

    def log_prob(self, states: Tensor, units: Tensor) -> Tensor:
        return -functional.cross_entropy(self.output(states), units, reduction="none")

    def sample(self, states: Tensor) -> Tensor:
        return draw(self.output(states))

    def units(self, text: str) -> Tensor:
        return torch.tensor(np.frombuffer(text.encode(), np.uint8), dtype=torch.long)

    def count_characters(self, units: Tensor) -> int:
        return int((units & 0xC0 != 0x80).sum())
