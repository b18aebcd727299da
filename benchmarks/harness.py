"""What the benchmark suites share: inputs, timing, and the rows of the report."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPEATS = 5


@dataclass(frozen=True)
class Row:
    """One comparison. With `unit` "s" or "B" less is better; with any other, more."""

    job: str
    ours: float
    peer_name: str = ""  # It is empty for a cost that has no peer.
    peer: float = 0
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.peer / self.ours if self.unit in ("s", "B") else self.ours / self.peer


@dataclass(frozen=True)
class Context:
    binaries: Path  # The folder with the tool and the bench_* programs.
    scratch: Path  # An empty folder for this run.
    corpora: list[Path]  # The files that the user named, or one generated file.
    word_counts: Path | None = None  # A frequency list that the user named.

    @property
    def tool(self) -> Path:
        return self.binaries / "runebook"

    def presets(self, alphabet: str = "") -> dict[str, str]:
        """The line of each preset, or of those over one alphabet."""
        printed = subprocess.check_output([str(self.tool), "info", "--presets", "--json"])
        lines = {preset["preset"]: preset["codebook"] for preset in json.loads(printed)}
        return {name: line for name, line in lines.items() if line.startswith(alphabet)}

    def text(self, characters: int) -> str:
        """The corpora back to back, repeated or cut to this length."""
        whole = "".join(path.read_bytes().decode() for path in self.corpora)
        return (whole * (characters // len(whole) + 1))[:characters]

    def save(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.write_bytes(text.encode())
        return path

    def ours(
        self, program: str, *args: object, only: str = ".", least: float = 0.03
    ) -> dict[str, float]:
        """Runs a Google Benchmark program: the least seconds an iteration, by benchmark name."""
        report = self.scratch / "report.json"
        flags = [f"--benchmark_filter={only}", f"--benchmark_out={report}"]
        flags += [f"--benchmark_repetitions={REPEATS}", f"--benchmark_min_time={least}"]
        command = [str(self.binaries / program), *flags, *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"{program} failed: {done.stderr}")
        scale = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
        best: dict[str, float] = {}
        for run in json.loads(report.read_text())["benchmarks"]:
            if run["run_type"] == "iteration":
                name = run["run_name"].removesuffix("/real_time")
                seconds = run["real_time"] * scale[run["time_unit"]]
                best[name] = min(seconds, best.get(name, seconds))
        return best


def best_time(*ways: Callable[[], object], repeats: int = REPEATS, least: float = 0.03) -> float:
    """The seconds of the fastest way to do one job, timed as `Context.ours` times ours."""
    best = float("inf")
    for way in ways:
        start = time.perf_counter()
        way()
        calls = max(1, int(least / (time.perf_counter() - start)))
        for _ in range(repeats):
            start = time.perf_counter()
            for _ in range(calls):
                way()
            best = min(best, (time.perf_counter() - start) / calls)
    return best


def peak_memory(*command: object) -> float:
    """The most bytes that a program holds, by GNU time."""
    timed = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    report = subprocess.run(timed, capture_output=True, text=True, check=True).stderr
    return 1024 * int(report.split()[-1])
