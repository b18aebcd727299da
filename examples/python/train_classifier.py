"""Trains a text classifier from a CSV file, and saves it for examples/classify.cpp.

The model is a pooled `TextEmbedding` and one linear layer.
"""

import argparse
import csv
import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import runebook
import safetensors.torch
import torch
from runebook.torch import TextEmbedding
from torch import Tensor, nn

TOKENIZER = runebook.Tokenizer(normalization="nfkc-casefold", add_special_tokens=True)
BATCH = 64
EPOCHS = 20


class Classifier(nn.Module):
    def __init__(self, labels: Sequence[str], width: int = 64):
        super().__init__()
        self.labels = list(labels)
        code = runebook.NgramCode(n=5, rows=16384, slices=2)  # Fewer slices are quicker to serve.
        self.embedding = TextEmbedding(width, code, equal_orders=True)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(width, len(labels))

    def forward(self, texts: Sequence[str]) -> Tensor:
        ids = torch.from_numpy(TOKENIZER(texts)["input_ids"])
        if self.training:  # Turning a few characters into padding makes the model overfit less.
            ids = ids * (torch.rand(ids.shape) > 0.05)
        logits: Tensor = self.output(self.dropout(self.embedding(ids, pool="text")))
        return logits


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yields each row that is not blank, with the number of its first line."""
    try:
        content = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {number}: the text is not UTF-8; save it as CSV UTF-8") from None
    csv.field_size_limit(2**31 - 1)
    reader, number = csv.reader(io.StringIO(content), strict=True, skipinitialspace=True), 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {number}: {error}") from None


def read_csv(path: Path, text_column: str, label_column: str) -> tuple[list[str], list[str]]:
    """Returns the texts and their labels, or raises a ValueError that names the line."""
    rows = read_rows(path)
    header = [name.strip() for name in next(rows, (0, []))[1]]
    for name in (text_column, label_column):
        if header.count(name) != 1:
            raise ValueError(
                f"the first line must name the column {name!r} once, between commas, "
                f"but has {header!r:.200}"
            )
    texts, labels = [], []
    for number, row in rows:
        if len(row) != len(header):
            raise ValueError(f"line {number}: expected {len(header)} columns, found {len(row)}")
        texts.append(row[header.index(text_column)])
        labels.append(row[header.index(label_column)].strip())
        if not labels[-1] or min(labels[-1]) < " ":
            raise ValueError(
                f"line {number}: the label {labels[-1][:60]!r} is empty or has a control character"
            )
    if len(set(labels)) < 2:
        raise ValueError("there must be at least two different labels")
    return texts, labels


def read_named(
    parser: argparse.ArgumentParser, path: Path, arguments: argparse.Namespace
) -> tuple[list[str], list[str]]:
    """Reads the columns that the arguments name, or ends the program with a message."""
    try:
        return read_csv(path, arguments.text, arguments.label)
    except (OSError, ValueError) as error:
        parser.error(f"{path}: {error}")


def train(model: Classifier, texts: Sequence[str], labels: Sequence[str], epochs: int) -> None:
    numbers = {label: number for number, label in enumerate(model.labels)}
    targets = torch.tensor([numbers[label] for label in labels])
    optimizer = torch.optim.AdamW(model.parameters(), 0.004, fused=True)
    steps = epochs * math.ceil(len(texts) / BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(epochs):
        for chosen in torch.randperm(len(texts)).split(BATCH):
            logits = model([texts[i] for i in chosen.tolist()])
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, targets[chosen]).backward()
            optimizer.step()
            schedule.step()
    model.eval()


def save(model: Classifier, path: Path) -> None:
    """The labels and the tokenizer go in the same file, so that they cannot get mixed up.

    The model becomes float16, which halves the file.
    """
    if not all(weight.half().isfinite().all() for weight in model.parameters()):
        raise ValueError("training has diverged, so the model was not saved")
    metadata = {"labels": "\n".join(model.labels), "tokenizer": TOKENIZER.to_text()}
    runebook.save_file(path, safetensors.torch.save(model.half().state_dict(), metadata))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, help="a UTF-8 file whose first line names its columns")
    parser.add_argument("model", type=Path, help="the safetensors file to write")
    parser.add_argument("--text", default="text", help="the column of the texts")
    parser.add_argument("--label", default="label", help="the column of the labels")
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    arguments = parser.parse_args()
    if (
        arguments.epochs < 1
        or arguments.model.suffix != ".safetensors"
        or not arguments.model.parent.is_dir()
    ):
        parser.error(
            "there must be an epoch, and a name that ends in .safetensors in a folder that exists"
        )
    texts, labels = read_named(parser, arguments.csv, arguments)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # The optimiser's averages for rare n-grams decay into those.
    model = Classifier(sorted(set(labels)))
    train(model, texts, labels, arguments.epochs)
    try:
        save(model, arguments.model)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(f"Saved a classifier of {len(model.labels)} labels, trained on {len(texts)} texts.")


if __name__ == "__main__":
    main()
