"""The time to compile a small program, against one that uses only Eigen."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import Context, Row, best_time

OURS = """#include <runebook/runebook.hpp>
int main(int, char** argv) {
  return static_cast<int>(runebook::make_codebook(argv[1]).dense<float>(argv[2]).sum());
}"""

EIGEN = """#include <Eigen/Dense>
#include <Eigen/Sparse>
#include <string>
#include <vector>
int main(int, char** argv) {
  const std::string text = argv[1];
  const int rows = static_cast<int>(text.size());
  std::vector<Eigen::Triplet<float>> ones;
  for (int i = 0; i < rows; ++i) ones.emplace_back(i, text[i] & 0xFF, 1.0F);
  Eigen::SparseMatrix<float, Eigen::RowMajor> sparse(rows, 256);
  sparse.setFromTriplets(ones.begin(), ones.end());
  return static_cast<int>(Eigen::MatrixXf(sparse).sum());
}
"""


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

    def seconds(source: str) -> float:
        files = ["-c", str(context.save("program.cpp", source)), "-o", str(context.scratch / "o")]
        return best_time(lambda: subprocess.run(command + files, check=True), repeats=2)

    yield Row("compile a program that encodes", seconds(OURS), "Eigen alone", seconds(EIGEN), 0.5)
