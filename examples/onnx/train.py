"""Trains a small language classifier, exports it to ONNX, and checks it against the C++ server."""

import argparse
import json
import random
import subprocess
import unicodedata
from functools import partial
from pathlib import Path
from typing import Any

import runebook
import torch
from runebook.torch import TextEmbedding, collate

WORDS = {
    "English": "the quick brown fox jumps over a lazy dog while we watch",
    "French": "le vieux château près de la forêt était fermé cet été",
    "Russian": "быстрая лиса прыгает через ленивую собаку в этом лесу",
    "Korean": "빠른 여우가 숲에서 게으른 개를 뛰어 넘었다",
}
# The model has never seen decomposed text, emoji, or the scripts of the last text.
CHECKS = [
    "la forêt était fermée",
    unicodedata.normalize("NFD", "la forêt était fermée"),
    unicodedata.normalize("NFD", "여우가 뛰어 넘었다"),
    "the dog 🐕 and the family 👨‍👩‍👧",
    "ሰላም नमस्ते 𐍈",
]


class Classifier(torch.nn.Module):
    def __init__(self, width: int = 32):
        super().__init__()
        self.embedding = TextEmbedding(width)
        self.convolution = torch.nn.Conv1d(width, width, 3, padding=1)
        self.output = torch.nn.Linear(width, len(WORDS))

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        features = self.convolution(self.embedding(input_ids).transpose(1, 2)).relu()
        mask = attention_mask.unsqueeze(1).float()
        logits: torch.Tensor = self.output((features * mask).sum(2) / mask.sum(2))
        return logits


def train(tokenizer: runebook.Tokenizer) -> Classifier:
    samples: Any = [
        (" ".join(random.sample(words.split(), 4)), label)
        for label, words in enumerate(WORDS.values())
        for _ in range(500)
    ]
    batches = torch.utils.data.DataLoader(
        samples,
        batch_size=32,
        shuffle=True,
        collate_fn=partial(collate, tokenizer=tokenizer),
    )
    model = Classifier()
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for batch in batches:
        logits = model(batch["input_ids"], batch["attention_mask"])
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits, batch["labels"]).backward()
        optimiser.step()
    return model.eval()


def export(model: Classifier, tokenizer: runebook.Tokenizer, path: Path) -> None:
    example = collate(["any two texts", "will do"], tokenizer)
    varying = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    torch.onnx.export(
        model,
        (example["input_ids"], example["attention_mask"]),
        path,
        input_names=["input_ids", "attention_mask"],
        output_names=["logits"],
        dynamic_shapes=(varying, varying),
        dynamo=True,
        external_data=False,
        verbose=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the model and its tokenizer go")
    parser.add_argument("--server", type=Path, help="the program built from serve.cpp")
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)

    tokenizer = runebook.Tokenizer(max_length=128, add_special_tokens=True)
    model = train(tokenizer)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    files = [arguments.folder / "model.onnx", arguments.folder / "model.runebook"]
    export(model, tokenizer, files[0])
    tokenizer.save(files[1])
    if arguments.server is None:
        return

    batch = collate(CHECKS, tokenizer)
    trained = model(batch["input_ids"], batch["attention_mask"]).detach()
    lines = subprocess.check_output([arguments.server, *files, *CHECKS]).splitlines()
    served = torch.tensor([json.loads(line) for line in lines])
    torch.testing.assert_close(served, trained, rtol=1e-5, atol=1e-4)
    for text, logits in zip(CHECKS, served, strict=True):
        print(f"{list(WORDS)[int(logits.argmax())]:8} {text}")
    print(f"The logits of PyTorch and C++ differ by at most {(served - trained).abs().max():.1e}.")


if __name__ == "__main__":
    main()
