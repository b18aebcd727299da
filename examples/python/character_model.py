"""Trains a small character language model on a text file, and prints what it then writes.

The model has no vocabulary: it reads and predicts any Unicode character. examples/generate.cpp
serves the saved model.
"""

import argparse
from pathlib import Path
from typing import Any

import runebook
import safetensors.torch
import torch
from runebook.torch import ChainHead, TextEmbedding
from torch import Tensor, nn

BOOK = runebook.Codebook("segment-4")
WINDOW = 48


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = TextEmbedding(64)
        self.recurrent = nn.GRU(64, 128, batch_first=True)
        self.head = ChainHead(BOOK, 128)

    def forward(self, ids: Tensor) -> Tensor:
        outputs: Tensor = self.recurrent(self.embedding(ids))[0]
        return outputs

    def generate(self, prompt: str, **options: Any) -> str:
        """Returns the text that follows a prompt. The options are those of `ChainHead.generate`."""
        state = torch.empty(0)

        def step(ids: Tensor, parents: Tensor | None) -> Tensor:
            nonlocal state
            if parents is None:
                _, state = self.recurrent(self.embedding(ids))
            else:
                last = self.embedding(ids[:, -1:], earlier=ids[:, :-1])
                _, state = self.recurrent(last, state[:, parents])
            outputs: Tensor = state[0]
            return outputs

        text: str = BOOK.decode(self.head.generate(step, [BOOK.ids(prompt)], **options)[0])
        return text


def train(model: Model, ids: Tensor, steps: int) -> None:
    windows = ids.unfold(0, WINDOW + 1, 1)
    optimizer = torch.optim.AdamW(model.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for step in range(1, steps + 1):
        batch = windows[torch.randint(len(windows), (32,))]
        loss = model.head(model(batch[:, :-1]), batch[:, 1:])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 100 == 0:
            print(f"step {step}: {loss.item():.3f} nats a character")


def show(text: str) -> None:
    """A control character that the model writes must not reach the terminal."""
    for line in text.split("\n"):
        print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="UTF-8 text")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--prompt", help="by default the start of the file")
    parser.add_argument("--save", type=Path, metavar="MODEL.safetensors")
    arguments = parser.parse_args()
    try:
        text = arguments.file.read_text("utf-8-sig")
        prompt = arguments.prompt or text[:8]
        BOOK.ids(prompt)
    except (OSError, UnicodeError, runebook.Error) as error:
        parser.error(str(error))
    if len(text) <= WINDOW or arguments.steps < 1:
        parser.error(f"training needs more than {WINDOW} characters, and at least one step")
    path = arguments.save
    if path and (path.suffix != ".safetensors" or not path.parent.is_dir()):
        parser.error("--save takes a name that ends in .safetensors, in a folder that exists")
    torch.manual_seed(0)
    model = Model()
    train(model, torch.from_numpy(BOOK.ids(text)).long(), arguments.steps)
    if path:
        runebook.save_file(path, safetensors.torch.save(model.state_dict()))
    show("\nSampled:\n" + prompt + model.generate(prompt, do_sample=True, temperature=0.8))
    show("\nGreedy:\n" + prompt + model.generate(prompt))


if __name__ == "__main__":
    main()
