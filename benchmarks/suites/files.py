"""The tool from file to file, and how its time and memory grow."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from harness import Context, Row, peak_memory
from numpy_peer import Peer

NUMPY_SCRIPT = """
import sys, numpy as np
text = open(sys.argv[1], encoding="utf-8", newline="").read()
points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
np.save(sys.argv[3], np.load(sys.argv[2]).take(points, axis=0))
"""


JSON_SCRIPT = """
import json, sys, numpy as np
text = "".join([json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8")])
np.save(sys.argv[2], np.frombuffer(text.encode("utf-32-le"), np.int32))
"""


def time_to_make(path: Path, make: Callable[[], object], repeats: int = 7) -> float:
    """The best of several, each into a file that does not exist yet."""
    best = float("inf")
    for _ in range(repeats):
        # Replacing any earlier file would make the tool wait for the disk, which the peer does not.
        for earlier in path.parent.glob(path.name + "*"):
            earlier.unlink()
        start = time.perf_counter()
        make()
        best = min(best, time.perf_counter() - start)
    return best


def write_bytes(path: Path, size: int) -> None:
    chunk = bytes(1 << 20)
    with path.open("wb", buffering=0) as file:
        for _ in range(size >> 20):
            file.write(chunk)


def json_lines(context: Context) -> Iterator[Row]:
    out, lines = context.scratch / "out.npy", context.text(20_000_000).split("\n")
    for name, is_escaped in (("UTF-8", False), ("escaped", True)):
        records = (
            json.dumps({"id": i, "text": line}, ensure_ascii=is_escaped)
            for i, line in enumerate(lines)
        )
        path = context.save("large.jsonl", "\n".join(records))
        script = time_to_make(
            out, partial(subprocess.run, [sys.executable, "-c", JSON_SCRIPT, path, out], check=True)
        )
        for threads in ("1", "2"):
            command = [
                context.tool,
                "encode",
                path,
                "--jsonl",
                "text",
                "--as",
                "ids",
                "-o",
                out,
                "--threads",
                threads,
            ]
            ours = time_to_make(out, partial(subprocess.run, list(map(str, command)), check=True))
            yield Row(
                f"tool, {name} JSON Lines, {threads} thread(s)", ours, "Python script", script
            )


def run(context: Context) -> Iterator[Row]:
    yield from json_lines(context)
    out, back, table = (context.scratch / name for name in ("out.npy", "back.txt", "by_point.npy"))
    peer = Peer(context, "coprime-4")
    for form, characters in (("ids", 100_000_000), ("bits", 30_000_000), ("dense", 4_000_000)):
        text = context.save("large.txt", context.text(characters))
        encode = [
            str(context.tool),
            "encode",
            str(text),
            "-c",
            peer.book,
            "--as",
            form,
            "-o",
            str(out),
        ]
        ours = time_to_make(out, partial(subprocess.run, encode, check=True))
        theirs = time_to_make(back, partial(write_bytes, back, out.stat().st_size))
        yield Row(f"tool, {characters:,} characters as {form}", ours, "writing as much", theirs)
        np.save(table, peer.table("u8" if form == "dense" else form))
        script = peak_memory(sys.executable, "-c", NUMPY_SCRIPT, text, table, out)
        yield Row(f"tool's memory, {form}", peak_memory(*encode), "NumPy script", script, unit="B")

    costs = []
    for size in (100_000_000, 1_000_000_000):
        piece = context.text(1_000_000).encode()
        with (text := context.scratch / "large.txt").open("wb") as file:
            for _ in range(size // len(piece) + 1):
                file.write(piece)
        for stage, arguments in (
            ("encode", [text, "--as", "ids", "-o", out]),
            ("decode", [out, "-o", back]),
        ):
            command = [str(context.tool), stage, *map(str, arguments)]
            made = out if stage == "encode" else back
            seconds = time_to_make(made, partial(subprocess.run, command, check=True), repeats=3)
            made.unlink()
            costs.append((stage, seconds, peak_memory(*command)))
        subprocess.run(["cmp", str(text), str(back)], check=True)
    yield Row("tool, decode 100 MB of ids", costs[1][1], "encoding them", costs[0][1])
    for (stage, small, _), (_, large, memory) in zip(costs[:2], costs[2:], strict=True):
        yield Row(f"tool, {stage} 1 GB as ids", large, "10 x 100 MB", 10 * small)
        yield Row(f"tool's memory, {stage} 1 GB", memory, unit="B")
    for path in (out, back, text):
        path.unlink()
