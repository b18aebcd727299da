"""The time to compile a program that encodes and decodes, against one that only includes Eigen."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import Context, Row, best_time

OURS = """#include <runebook/runebook.hpp>
int main(int, char** argv) {
  const runebook::Codebook book = runebook::make_codebook(argv[1]);
  return static_cast<int>(book.decode(book.dense<float>(argv[2])).size());
}"""

EIGEN = "#include <Eigen/Dense>\n#include <Eigen/Sparse>\nint main() {}"


def run(context: Context) -> Iterator[Row]:
    include = Path(__file__).resolve().parents[2] / "include"
    eigen = subprocess.run(
        ["pkg-config", "--cflags", "eigen3"], capture_output=True, text=True, check=True
    )
    command = [
        os.environ.get("CXX", "c++"),
        "-std=c++20",
        "-O2",
        f"-I{include}",
        *shlex.split(eigen.stdout),
    ]

    def seconds(source: str, *flags: str) -> float:
        files = ["-c", str(context.save("program.cpp", source)), "-o", str(context.scratch / "o")]
        return best_time(lambda: subprocess.run([*command, *flags, *files], check=True), repeats=3)

    peer = seconds(EIGEN)
    yield Row("compile, header-only", seconds(OURS), "Eigen's headers", peer)
    compiled = seconds(OURS, "-DRUNEBOOK_COMPILED")
    yield Row("compile with runebook::compiled", compiled, "Eigen's headers", peer, 1 / 1.3)
