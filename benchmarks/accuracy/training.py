"""What the comparisons share: the optimiser, the worker processes, and the tuning."""

import argparse
import multiprocessing
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

import torch

Setup = TypeVar("Setup", bound=Any)


def make_optimizer(
    model: torch.nn.Module, rate: float, steps: int
) -> Callable[[torch.Tensor], None]:
    """Returns a function that takes a step of AdamW on a loss.

    The rate rises over a tenth of the steps, and then falls to zero.
    """
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min(10 * (done + 1) / steps, 1, (steps - done) / (0.9 * steps))
    )

    def step(loss: torch.Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()

    return step


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--epochs", type=positive, default=6)
    parser.add_argument("--seeds", type=positive, default=3)
    parser.add_argument("--no-tuning", action="store_true", help="use each option's first value")
    parser.add_argument("--jobs", type=positive, help="processes; by default one for each core")


def use_one_thread() -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


class Workers(ProcessPoolExecutor):
    """Processes of one thread each, for the options of `add_arguments`."""

    def __init__(self, arguments: argparse.Namespace):
        super().__init__(arguments.jobs, multiprocessing.get_context("spawn"), use_one_thread)
        self.seeds = range(1, arguments.seeds + 1)
        self.tunes = not arguments.no_tuning

    def tune(
        self, best: Setup, options: Mapping[str, Sequence[Any]], score: Callable[[Setup], float]
    ) -> Setup:
        """Tries the values of one field of a dataclass after another, and keeps the best."""
        scores: dict[Setup, float] = {}
        for option, values in options.items() if self.tunes else ():
            trials = [replace(best, **{option: value}) for value in values]
            new = [trial for trial in trials if trial not in scores]
            scores |= zip(new, self.map(score, new), strict=True)
            best = max(trials, key=scores.__getitem__)
        for setup, value in scores.items():
            print(f"held out {value:.3f}: {setup}", file=sys.stderr)
        return best
