"""One epoch of a one-hot bigram model in batches of 32, against the same loop in PyTorch."""

import json
import subprocess
import time
from collections.abc import Iterator

import numpy as np
import torch
from harness import Context, Row, best_time

BATCH = 32
RATE = 0.001
COOLING = 0.3  # The last share of the steps, over which the rate falls to zero.
COLUMNS = 135  # Of utf8:1/onehot.


def pytorch(text: bytes) -> tuple[float, float]:
    """The seconds of the loop alone, and the loss over the text after it."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    codes = np.frombuffer(text, np.uint8)
    letters, symbols = np.unique(codes, return_inverse=True)
    inputs, targets = torch.tensor(codes[:-1]).long(), torch.tensor(symbols[1:])
    model = torch.nn.Embedding(COLUMNS, len(letters))
    torch.nn.init.uniform_(model.weight, -0.05, 0.05)
    adam = torch.optim.Adam(model.parameters(), lr=RATE, fused=True)
    order = torch.randperm(len(inputs))
    batches = list(zip(inputs[order].split(BATCH), targets[order].split(BATCH), strict=True))

    start = time.perf_counter()
    for step, (x, y) in enumerate(batches):
        adam.param_groups[0]["lr"] = RATE * min(1, (1 - step / len(batches)) / COOLING)
        adam.zero_grad()
        torch.nn.functional.cross_entropy(model(x), y).backward()
        adam.step()
    seconds = time.perf_counter() - start
    return seconds, -model.weight.log_softmax(1)[inputs, targets].mean().item()


def run(context: Context) -> Iterator[Row]:
    # utf8:1 holds only ASCII, so both sides get the corpus without its other characters.
    text = context.corpora[0].read_text(encoding="utf-8").encode("ascii", "ignore")
    command = [str(context.tool), "train", str(context.save("train.txt", text.decode())), "--json"]
    command += ["-c", "utf8:1/onehot", "--hidden", "0", "--epochs", "1", "--batch", str(BATCH)]

    def ours() -> bytes:
        return subprocess.run(command, capture_output=True, check=True).stdout

    loss = json.loads(ours())["loss"]
    peer_seconds, peer_loss = pytorch(text)
    if abs(loss - peer_loss) > 0.01:
        raise RuntimeError(f"the two loops end at different losses: {loss} and {peer_loss}")
    # Our time is that of the whole process: reading, counting, shuffling and evaluating too.
    job = f"bigram epoch, batch {BATCH} (loss {loss:.4f}, PyTorch {peer_loss:.4f})"
    yield Row(job, best_time(ours, repeats=3), "PyTorch, fused Adam", peer_seconds)
