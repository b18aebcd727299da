"""The time to compile programs, against one that only includes Eigen."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import Context, Row, best_time

ROOT = Path(__file__).resolve().parents[2]
EIGEN = "#include <Eigen/Dense>\n#include <Eigen/Sparse>\nint main() {}"
CORE = """#include <runebook/runebook.hpp>
int main(int, char** argv) {
  const runebook::Codebook book = runebook::make_codebook("wide-4");
  return static_cast<int>(%s.size());
}"""
ENCODES = "book.dense<float>(argv[1])"


def documented_programs() -> Iterator[tuple[str, str]]:
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
        for i, code in enumerate(re.findall(r"```cpp\n(.*?)```", page.read_text(), re.S), 1):
            yield f"{page.name}, program {i}", code


def run(context: Context) -> Iterator[Row]:
    eigen = subprocess.run(
        ["pkg-config", "--cflags", "eigen3"], capture_output=True, text=True, check=True
    )
    command = [
        os.environ.get("CXX", "c++"),
        "-std=c++20",
        "-O2",
        f"-I{ROOT}/include",
        *shlex.split(eigen.stdout),
    ]

    def seconds(source: str, *flags: str) -> float:
        files = ["-c", str(context.save("program.cpp", source)), "-o", str(context.scratch / "o")]
        return best_time(lambda: subprocess.run([*command, *flags, *files], check=True), repeats=2)

    peer = seconds(EIGEN)
    for job, call in (("encode", ENCODES), ("encode and decode", f"book.decode({ENCODES})")):
        yield Row(f"compile header-only: {job}", seconds(CORE % call), "Eigen's headers", peer)
    for name, code in documented_programs():
        compiled = seconds(code, "-DRUNEBOOK_COMPILED")
        yield Row(f"runebook::compiled: {name}", compiled, "Eigen's headers", peer)
