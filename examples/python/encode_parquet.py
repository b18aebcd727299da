"""Adds a column of ids to a Parquet data set, with a task for each row group on a Dask cluster.

The text goes from Arrow's memory to the tokenizer without becoming Python strings. The workers of
a real cluster need runebook and pyarrow, and must see both folders under the same paths.
"""

import argparse
import shutil
import uuid
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import runebook
from distributed import Client, LocalCluster


def encode_row_group(
    source: Path, group: int, column: str, tokenizer: runebook.Tokenizer, target: Path
) -> int:
    """Writes one row group with its ids, and returns the number of rows."""
    table = pq.ParquetFile(source).read_row_group(group)
    sequences = [np.zeros(0, np.int32)]
    # Small batches keep one long text from padding all the others.
    for first in range(0, len(table), 256):
        try:
            batch = tokenizer(table[column].slice(first, 256))
        except runebook.TextError as error:
            raise ValueError(f"{source}, row group {group}, from row {first}: {error}") from None
        if len(batch["length"]) != min(256, len(table) - first):
            raise ValueError("a tokenizer with windows gives more than one sequence for a row")
        sequences += [ids[ids != runebook.MARKERS["PAD"]] for ids in batch["input_ids"]]
    offsets = np.cumsum([len(ids) for ids in sequences])
    ids = pa.LargeListArray.from_arrays(offsets, np.concatenate(sequences))
    pq.write_table(table.append_column("input_ids", ids), target)
    return len(table)


def encode(arguments: argparse.Namespace, folder: Path) -> int:
    source: Path = arguments.source.resolve()
    files = sorted(source.rglob("*.parquet")) if source.is_dir() else [source]
    groups = [(path, i) for path in files for i in range(pq.ParquetFile(path).num_row_groups)]
    if not groups:
        raise SystemExit(f"{source} holds no Parquet data")
    saved = arguments.tokenizer
    tokenizer = runebook.Tokenizer.load(saved) if saved else runebook.Tokenizer(padding=False)
    tasks = [
        (path, group, arguments.column, tokenizer, folder / f"part-{i:06}.parquet")
        for i, (path, group) in enumerate(groups)
    ]
    if arguments.workers == 0:
        return sum(encode_row_group(*task) for task in tasks)
    with ExitStack() as stack:
        cluster = arguments.scheduler or stack.enter_context(
            LocalCluster(n_workers=arguments.workers, threads_per_worker=1, dashboard_address=None)
        )
        client = stack.enter_context(Client(cluster))
        return sum(client.gather([client.submit(encode_row_group, *task) for task in tasks]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a Parquet file, or a folder of them")
    parser.add_argument("target", type=Path, help="a new folder for the result")
    parser.add_argument("--column", default="text")
    parser.add_argument("--tokenizer", type=Path, help="a saved tokenizer; by default wide-4, NFC")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", help="the address of a running cluster")
    where.add_argument("--workers", type=int, default=2, help="local processes; 0 for no cluster")
    arguments = parser.parse_args()
    if arguments.target.exists():
        parser.error(f"{arguments.target} exists already")
    # The result gets its name only when it is complete.
    draft = arguments.target.resolve().with_name(f".{arguments.target.name}-{uuid.uuid4().hex}")
    draft.mkdir(parents=True)
    try:
        rows = encode(arguments, draft)
        draft.rename(arguments.target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    print(f"Encoded {rows} rows.")


if __name__ == "__main__":
    main()
