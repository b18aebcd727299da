"""Draws the docs' pictures of the codes and of decoding, and prints the decoding errors.

python3 benchmarks/figures.py build/benchmarks-c++/bin docs/images
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from harness import Context
from numpy_peer import Array, Peer, code_points

TRIALS = 2000
SIGMAS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)
FLIPS = (1, 2, 3, 4, 6, 8, 12, 16)


def error_rate(peer: Peer, vectors: Array, ids: Array) -> float:
    path = peer.context.scratch / "noisy.npy"
    np.save(path, vectors.astype(np.float32))
    command = [str(peer.context.tool), "decode", str(path), "-c", peer.book, "--markers"]
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    # A marker is shown in five characters; it is wrong, and so is the NUL that stands in for it.
    for name in ("PAD", "SOH", "STX", "ETX", "EOT", "UNK", "MSK"):
        text = text.replace(f"◁{name}▷", "\0")
    return float(np.mean(peer.lookup[code_points(text)] != ids))


def error_rates(context: Context, book: str) -> tuple[list[float], list[float]]:
    peer = Peer(context, book)
    random = np.random.default_rng(0)
    ids = random.choice(peer.lookup[1:][peer.lookup[1:] >= 0], TRIALS)
    rows = peer.dense_rows(ids).astype(np.uint8)
    order = random.random((TRIALS, peer.dimension)).argsort(axis=1)
    return (
        [error_rate(peer, rows + random.normal(0, s, rows.shape), ids) for s in SIGMAS],
        [error_rate(peer, rows ^ (order < flips), ids) for flips in FLIPS],
    )


def draw_errors(context: Context, path: Path) -> None:

    figure, axes = plt.subplots(2, 4, figsize=(13, 7), sharey=True, layout="constrained")
    styles: dict[str, str] = {}
    print("preset: noise", *SIGMAS, "| flips", *FLIPS)
    for preset in context.presets():
        family, _, size = preset.rpartition("-")
        if not family:
            continue
        noise, flips = error_rates(context, preset)
        print(preset, *(f"{e:.2%}" for e in noise), "|", *(f"{e:.2%}" for e in flips))
        style = styles.setdefault(family, f"C{len(styles) % 10}" + ".-" + "-" * (len(styles) > 6))
        for row, (steps, errors) in enumerate(((SIGMAS, noise), (FLIPS, flips))):
            plot = axes[row, int(size) - 1]
            plot.semilogy(steps, np.where(errors, errors, np.nan), style, label=family)
            plot.set_xlabel(("Gaussian noise, standard deviation", "flipped bits")[row])
            plot.set(title=f"utf8:{size}", ylim=(0.7 / TRIALS, 1.2))
    for plot in axes[:, 0]:
        plot.set_ylabel("share of characters decoded wrongly")
    lines = {line.get_label(): line for plot in axes[0] for line in plot.get_lines()}
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=6)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_speed(context: Context, path: Path) -> None:
    sigmas = (0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.7, 1.0)
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.5), sharey=True, layout="constrained")
    vectors, answers = context.scratch / "vectors.npy", context.scratch / "ids.npy"
    for book in context.presets("utf8:4"):
        peer, times = Peer(context, book), []
        for sigma in sigmas:
            np.save(vectors, peer.noisy_rows(128, sigma))
            times.append(
                context.ours(
                    "bench_decode", vectors, book, answers, only="^(decode|best)", least=0.002
                )
            )
        for plot, job in zip(axes, ("decode", "best five"), strict=True):
            plot.semilogy(sigmas, [1e6 * time[job] / 128 for time in times], ".-", label=book)
    for plot, title in zip(axes, ("the best id", "the best five"), strict=True):
        plot.set(title=title, xlabel="Gaussian noise, standard deviation")
        plot.grid(alpha=0.3)
    axes[0].set_ylabel("microseconds a vector")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_codes(context: Context, path: Path) -> None:
    text = "abcéЯ世界😀"
    books = {"segment-4": "segment", "coprime-4": "coprime:23,31,37,43", "rs-4": "rs:16,12,6"}
    figure, axes = plt.subplots(3, figsize=(10, 5), layout="constrained")
    for plot, (book, code) in zip(axes, books.items(), strict=True):
        rows = Peer(context, book).table("u8")[code_points(text)]
        ones = rows.nonzero()
        plot.scatter(ones[1], ones[0], marker="s", s=16)
        plot.set(xlim=(-1, rows.shape[1]), ylim=(len(text), -1), yticks=range(len(text)))
        plot.set_yticklabels(text, fontsize=8)
        plot.set_title(f"utf8:4/{code}, {rows.shape[1]} columns", loc="left", fontsize=10)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path)
    parser.add_argument("images", type=Path)
    pictures = {"codes": draw_codes, "noise": draw_errors, "decoding": draw_speed}
    parser.add_argument("--only", action="append", choices=pictures)
    arguments = parser.parse_args()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "runebook"})
    with tempfile.TemporaryDirectory() as scratch:
        context = Context(arguments.binaries, Path(scratch), [])
        for name in arguments.only or pictures:
            pictures[name](context, arguments.images / f"{name}.svg")


if __name__ == "__main__":
    main()
