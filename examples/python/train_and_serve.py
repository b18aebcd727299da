"""Fits a first layer in Python, serves it from C++, and checks that both give the same vectors.

python3 examples/python/train_and_serve.py build/bin [--torch]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from runebook_tables import Array, Tables

BOOK = "utf8:4/segment"
TEXT = "你好，世界！Grüße 👍🏽❤️"  # Past U+D7FF, ids are not code points.
WIDTH = 8


def fit_with_numpy(tables: Tables, wanted: Array) -> tuple[Array, Array]:
    x = tables.dense(TEXT)
    weights = np.linalg.lstsq(x, wanted, rcond=None)[0]
    return weights, x @ weights


def fit_with_torch(tables: Tables, wanted: Array) -> tuple[Array, Array]:
    import torch

    layer = tables.torch_layer(WIDTH)
    indices = torch.from_numpy(tables.indices(TEXT))
    optimiser = torch.optim.Adam(layer.parameters(), lr=0.05)
    for _ in range(50):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(layer(indices), torch.from_numpy(wanted)).backward()
        optimiser.step()
    return layer.weight[:-1].detach().numpy(), layer(indices).detach().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder with runebook and example_serve")
    parser.add_argument("--torch", action="store_true", help="train with PyTorch, not NumPy")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: f"{scratch}/{name}.npy" for name in ("lookup", "indices", "w", "served")}
        for form in ("lookup", "indices"):
            export = ["table", "-c", BOOK, "--as", form, "-o", files[form]]
            subprocess.run([arguments.binaries / "runebook", *export], check=True)
        tables = Tables(files["lookup"], files["indices"])

        wanted = np.random.default_rng(0).normal(size=(len(TEXT), WIDTH)).astype(np.float32)
        weights, trained = (fit_with_torch if arguments.torch else fit_with_numpy)(tables, wanted)
        np.save(files["w"], weights)

        serve = [tables.codebook, files["w"], TEXT, files["served"]]
        subprocess.run([arguments.binaries / "example_serve", *serve], check=True)
        np.testing.assert_allclose(np.load(files["served"]), trained, atol=1e-5)
    print(f"Python and C++ agree on the embeddings of all {len(TEXT)} characters.")


if __name__ == "__main__":
    main()
