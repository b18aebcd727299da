"""The inputs that look back at earlier characters: runebook's layer, and learned n-grams."""

import numpy as np
import runebook
import torch
from inputs import Array, Input, Words, code_points, table
from runebook.torch import TextEmbedding
from tagger import WIDTH, FirstLayer
from torch import Tensor, nn
from torch.nn import functional

N = 3
ROWS = 8192


class LooksBack(FirstLayer):
    """Puts padding between the sentences, so that no n-gram reaches across two."""

    def forward(self, features: Tensor, sentence: Tensor) -> Tensor:
        ids, places = self.spaced(features, sentence)
        vectors: Tensor = self.table(ids).index_select(0, places)
        return vectors

    def pooled(self, features: Tensor, sentence: Tensor, sizes: Tensor) -> Tensor:
        if not isinstance(self.table, TextEmbedding):
            return super().pooled(features, sentence, sizes)
        word_ids = self.spaced(torch.repeat_interleave(sizes), sentence)[0]
        vectors: Tensor = self.table(self.spaced(features, sentence)[0], pool=word_ids)
        return vectors

    @staticmethod
    def spaced(values: Tensor, sentence: Tensor) -> tuple[Tensor, Tensor]:
        places = torch.arange(len(values)) + (N - 1) * sentence
        return values.new_zeros(int(places[-1]) + 1).index_copy(0, places, values), places


class Code(Input):
    """A `TextEmbedding` on a codebook's line, or on the n-gram code with this n and these rows."""

    def __init__(self, _: Words, code: str | tuple[int, int]):
        self.code = code if isinstance(code, str) else runebook.NgramCode(*code)
        self.tokenizer = runebook.Tokenizer(space_between_words=False)

    def encode(self, words: Words, normalize: bool = True) -> tuple[Array, Array]:
        exact = runebook.Tokenizer(normalization=None, space_between_words=False)
        tokenizer = self.tokenizer if normalize else exact
        batch = tokenizer([[word + " " for word in words]], is_split_into_words=True)
        return batch["input_ids"][0], np.bincount(batch["word_ids"][0])

    def layer(self, std: float) -> FirstLayer:
        return LooksBack(TextEmbedding(WIDTH, self.code, std=std))

    def saved(self) -> bytes:
        return self.tokenizer.to_text().encode()


class HalfCode(Code):
    """The code of single characters, with half the weights that a row for each would take."""

    def __init__(self, words: Words, _: None):
        characters = len(np.unique(code_points(words, True)[0]))
        super().__init__(words, (1, max(characters // 2, 32)))


def ngram_numbers(points: Tensor) -> Tensor:
    """Returns a number for each n-gram that ends at each code point, negative if n is above 1."""
    numbers = [points.long()]
    for _ in range(1, N):
        numbers.append(numbers[0] + (functional.pad(numbers[-1], (1, 0))[:-1] << 21))
    return torch.stack([numbers[0], *(-own for own in numbers[1:])], -1)


class NgramTable(nn.Module):
    """Sums the rows of the n-grams. Those of one order that are not `known` share a row."""

    def __init__(self, known: Tensor, std: float, decay: float):
        super().__init__()
        self.known, self.factors = known, decay ** torch.arange(N)
        self.rows = table(len(known) + N, std / float(self.factors.norm()))

    def forward(self, points: Tensor) -> Tensor:
        numbers = ngram_numbers(points)
        found = torch.searchsorted(self.known, numbers).clamp(max=len(self.known) - 1)
        rows = torch.where(self.known[found] == numbers, found + N, torch.arange(N))
        factors = self.factors.expand(rows.shape)
        return functional.embedding_bag(
            rows, self.rows.weight, mode="sum", per_sample_weights=factors
        )


class LearnedNgrams(Input):
    """Every character, and the commonest longer n-grams, in as many rows as the default code has.

    Each order counts `decay` times as much as the one before.
    """

    def __init__(self, words: Words, decay: float):
        points = torch.tensor(code_points(words, True)[0])
        numbers, counts = ngram_numbers(points).unique(return_counts=True)
        counts[numbers >= 0] = counts.max() + 1
        commonest = counts.argsort(descending=True, stable=True)[: ROWS - N]
        self.known, self.decay = numbers[commonest].sort().values, decay

    def encode(self, words: Words, normalize: bool = True) -> tuple[Array, Array]:
        return code_points(words, normalize)

    def layer(self, std: float) -> FirstLayer:
        return LooksBack(NgramTable(self.known, std, self.decay))

    def saved(self) -> bytes:
        digits = self.known.abs()[:, None] >> 21 * torch.arange(N) & (2**21 - 1)
        return "\n".join("".join(map(chr, filter(None, row))) for row in digits.tolist()).encode()
