"""Encodes strings from the two tables that the tool exports. It holds no code logic of its own.

runebook table -c BOOK --as lookup -o lookup.npy
runebook table -c BOOK --as indices -o indices.npy
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


class Tables:
    def __init__(self, lookup: str | Path, indices: str | Path):
        lines = [json.loads(Path(f"{p}.json").read_bytes())["codebook"] for p in (lookup, indices)]
        if lines[0] != lines[1]:
            raise ValueError(f"{lookup} and {indices} come from different codebooks")
        self.codebook: str = lines[0]
        self.id_of_point: Array = np.load(lookup)
        self.ones_of_id: Array = np.load(indices)
        self.dimension = int(self.ones_of_id[0, 0])  # The row of PAD holds only the filler.

    def ids(self, text: str) -> Array:
        ids: Array = self.id_of_point[np.frombuffer(text.encode("utf-32-le"), "<u4")]
        if (ids < 0).any():
            at = int(ids.argmin())
            raise ValueError(f"character {at}, U+{ord(text[at]):04X}, is not in the alphabet")
        return ids

    def indices(self, text: str) -> Array:
        return self.ones_of_id.take(self.ids(text), axis=0)

    def dense(self, text: str) -> Array:
        rows = np.zeros((len(text), self.dimension + 1), np.float32)
        np.put_along_axis(rows, self.indices(text), 1, axis=1)
        return rows[:, :-1]

    def torch_layer(self, width: int) -> Any:
        """Maps `indices(text)` to embeddings. Save `weight[:-1]`: the last row is the filler's."""
        import torch

        rows = self.dimension + 1
        return torch.nn.EmbeddingBag(rows, width, mode="sum", padding_idx=self.dimension)
