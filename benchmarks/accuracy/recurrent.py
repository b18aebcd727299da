"""The small character language model that every head is tried in."""

import random
import time
from collections.abc import Iterator, Sequence

import torch
from heads import EMBEDDING, STATE, Head, Input
from torch import Tensor, nn
from training import make_optimizer

STREAMS = 32
STEP_CHARACTERS = 32
DROPOUT = 0.2

State = tuple[Tensor, Tensor]
"""This is the GRU's state, and the last two units."""


class LanguageModel(nn.Module):
    def __init__(self, head: Head, input_name: str):
        super().__init__()
        self.head = head
        self.embedding = Input(input_name)
        self.recurrent = nn.GRU(EMBEDDING, STATE)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, units: Tensor, state: State | None) -> tuple[Tensor, State]:
        hidden, earlier = state or (None, units[:0])
        outputs, hidden = self.recurrent(self.embedding(units, earlier), hidden)
        return self.dropout(outputs).flatten(0, 1), (
            hidden.detach(),
            torch.cat([earlier, units])[-2:],
        )

    def log_probs(self, lines: Sequence[str], streams: int) -> Iterator[Tensor]:
        """Reads the text as parallel streams, and yields the log-probabilities of each step."""
        units = self.head.units("\n" + "".join(lines))
        length = (len(units) - 1) // streams
        inputs, targets = (units[i : i + streams * length].view(streams, -1).T for i in (0, 1))
        # A step has as many characters whatever the units are, and so an epoch has as many steps.
        steps = count_steps(lines, streams)
        state = None
        for given, wanted in zip(
            inputs.tensor_split(steps), targets.tensor_split(steps), strict=True
        ):
            outputs, state = self(given, state)
            yield self.head.log_prob(outputs, wanted.flatten())

    def fit(self, lines: Sequence[str], epochs: int, rate: float, seed: int) -> None:
        streams = min(STREAMS, len(lines))
        step = make_optimizer(self, rate, epochs * count_steps(lines, streams))
        order = random.Random(seed)
        self.train()
        for _ in range(epochs):
            for logs in self.log_probs(order.sample(lines, len(lines)), streams):
                step(-logs.mean())

    @torch.no_grad()
    def nats(self, lines: Sequence[str]) -> float:
        """Returns the loss for each character. Eight streams leave out under eight units."""
        self.eval()
        streams = min(8, len(lines))
        logs = torch.cat(list(self.log_probs(lines, streams)))
        return -float(logs.mean()) * len(self.head.units("".join(lines))) / sum(map(len, lines))

    def head_seconds(self, lines: Sequence[str]) -> float:
        """Returns the time of the head's own forward and backward passes over a text."""
        units = self.head.units("".join(random.Random(0).sample(lines, len(lines))))
        steps = units.tensor_split(count_steps(lines, STREAMS))
        states = torch.randn(len(steps[0]), STATE, requires_grad=True)
        start = time.process_time()
        for wanted in steps:
            self.head.log_prob(states[: len(wanted)], wanted).sum().backward()
        return time.process_time() - start

    @torch.no_grad()
    def characters_a_second(self, texts: int) -> float:
        self.eval()
        units, state = self.head.units("\n" * texts), None
        drawn = []
        start = time.process_time()
        for _ in range(300):
            outputs, state = self(units[None], state)
            drawn.append(units := self.head.sample(outputs))
        return self.head.count_characters(torch.cat(drawn)) / (time.process_time() - start)

    @torch.no_grad()
    def draw_microseconds(self, lines: Sequence[str], texts: int) -> float:
        """Returns the time of one call of the head alone, on the states of some real text."""
        self.eval()
        units = self.head.units("".join(random.Random(0).sample(lines, len(lines))))
        states = self(units[: 200 * texts, None], None)[0].split(texts)
        start = time.process_time()
        for some in states:
            self.head.sample(some)
        return 1e6 * (time.process_time() - start) / len(states)


def count_steps(lines: Sequence[str], streams: int) -> int:
    return max(sum(map(len, lines)) // (streams * STEP_CHARACTERS), 1)
