"""The small part-of-speech tagger that every input is tried in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from training import make_optimizer

WIDTH = 64
BATCH_SENTENCES = 32
DROPOUT = 0.1


@dataclass(frozen=True)
class Example:
    """A sentence as units, which are characters, bytes or subwords."""

    features: Tensor
    word_sizes: Tensor
    tags: Tensor


class Convolutions(nn.Module):
    """Two residual convolutions over sequences that lie end to end, so that none is padded."""

    def __init__(self, kernel: int):
        super().__init__()
        self.reach = kernel // 2
        self.layers = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, kernel, padding=self.reach) for _ in range(2)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))

    def forward(self, x: Tensor, sequence: Tensor) -> Tensor:
        # Rows of zeros keep neighbouring sequences out of each other's reach.
        places = torch.arange(len(x)) + self.reach * sequence
        blank = x.new_zeros(int(places[-1]) + 1, WIDTH)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            spaced = blank.index_copy(0, places, norm(x))
            x = x + layer(spaced.T).T.index_select(0, places).relu()
        return x


class FirstLayer(nn.Module):
    """Gives each unit the vector that `table` has for its features."""

    def __init__(self, table: nn.Module):
        super().__init__()
        self.table = table

    def forward(self, features: Tensor, sentence: Tensor) -> Tensor:
        vectors: Tensor = self.table(features)
        return vectors

    def pooled(self, features: Tensor, sentence: Tensor, sizes: Tensor) -> Tensor:
        """Sums the units of each word, over the root of their number."""
        x: Tensor = self(features, sentence)
        sums = x.new_zeros(len(sizes), WIDTH).index_add(0, torch.repeat_interleave(sizes), x)
        return sums * sizes.rsqrt()[:, None]


class Tagger(nn.Module):
    """Convolutions over the units, their maximum in each word, and convolutions over the words.

    If it `pools`, the first layer gives a vector for each word, in place of the first two steps.
    """

    def __init__(self, embedding: FirstLayer, tags: int, pools: bool):
        super().__init__()
        self.embedding = embedding
        self.over_units = None if pools else Convolutions(5)
        self.over_words = Convolutions(3)
        self.output = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Dropout(DROPOUT), nn.Linear(WIDTH, tags)
        )

    def forward(self, batch: Sequence[Example]) -> Tensor:
        sizes = torch.cat([example.word_sizes for example in batch])
        features = torch.cat([example.features for example in batch])
        of_word = torch.repeat_interleave(torch.tensor([len(e.word_sizes) for e in batch]))
        of_unit = of_word.repeat_interleave(sizes)
        if self.over_units is None:
            x = self.embedding.pooled(features, of_unit, sizes)
        else:
            x = functional.dropout(self.embedding(features, of_unit), DROPOUT, self.training)
            x, starts = self.over_units(x, of_unit), sizes.cumsum(0) - sizes
            x = functional.embedding_bag(torch.arange(len(x)), x, starts, mode="max")
        x = self.over_words(functional.dropout(x, DROPOUT, self.training), of_word)
        logits: Tensor = self.output(x)
        return logits


def fit(model: Tagger, examples: Sequence[Example], epochs: int, rate: float) -> None:
    step = make_optimizer(model, rate, epochs * math.ceil(len(examples) / BATCH_SENTENCES))
    model.train()
    for _ in range(epochs):
        for chosen in torch.randperm(len(examples)).split(BATCH_SENTENCES):
            batch = [examples[i] for i in chosen.tolist()]
            step(functional.cross_entropy(model(batch), torch.cat([e.tags for e in batch])))


@torch.no_grad()
def right_words(model: Tagger, examples: Sequence[Example]) -> NDArray[np.bool_]:
    """Returns whether each word gets its tag."""
    model.eval()
    batches = (examples[i : i + BATCH_SENTENCES] for i in range(0, len(examples), BATCH_SENTENCES))
    guesses = torch.cat([model(batch).argmax(dim=1) for batch in batches])
    return np.asarray(guesses == torch.cat([example.tags for example in examples]))
