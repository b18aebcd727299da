"""Trains a small character language model on a text file, and prints what it then writes.

The model has no vocabulary: it reads and predicts any Unicode character.
"""

import argparse
from pathlib import Path

import runebook
import torch
from runebook.torch import ChainHead, CodeEmbedding
from torch import Tensor, nn

TOKENIZER = runebook.Tokenizer("wide-4")
WINDOW = 48


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = CodeEmbedding(TOKENIZER.codebook, 64, std=1)
        self.recurrent = nn.GRU(64, 128, batch_first=True)
        self.head = ChainHead("segment-4", 128)  # Every utf8:4 codebook has the same ids.

    def forward(self, ids: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        indices = torch.from_numpy(TOKENIZER.codebook.indices(ids))
        outputs, last = self.recurrent(self.embedding(indices), state)
        return outputs, last


def train(model: Model, ids: Tensor, steps: int) -> None:
    windows = ids.unfold(0, WINDOW + 1, 1)
    optimizer = torch.optim.AdamW(model.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for step in range(1, steps + 1):
        batch = windows[torch.randint(len(windows), (32,))]
        loss = model.head(model(batch[:, :-1])[0], batch[:, 1:])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 100 == 0:
            print(f"step {step}: {loss.item():.3f} nats a character")


@torch.no_grad()
def generate(model: Model, prompt: Tensor, length: int) -> str:
    drawn, state = [prompt[None]], None
    for _ in range(length):
        outputs, state = model(drawn[-1], state)
        drawn.append(model.head.sample(outputs[:, -1:], temperature=0.8, top_k=20))
    return TOKENIZER.decode(torch.cat(drawn, dim=1)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="UTF-8 text")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--head", type=Path, help="save the head here, for C++")
    arguments = parser.parse_args()
    try:
        ids = torch.from_numpy(TOKENIZER.ids(arguments.file.read_text("utf-8-sig"))).long()
    except (OSError, UnicodeError) as error:
        parser.error(str(error))
    if len(ids) <= WINDOW or arguments.steps < 1:
        parser.error(f"training needs more than {WINDOW} characters, and at least one step")
    torch.manual_seed(0)
    model = Model()
    train(model, ids, arguments.steps)
    # A control character that the model draws must not reach the terminal.
    for line in generate(model, ids[:8], 200).split("\n"):
        print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line))
    if arguments.head:
        model.head.save(arguments.head)


if __name__ == "__main__":
    main()
