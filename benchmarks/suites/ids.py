"""The UTF-8 kernel against simdutf, and custom alphabets against the built-in one."""

import subprocess
from collections.abc import Iterator

from harness import Context, Row


def run(context: Context) -> Iterator[Row]:
    for path in context.corpora:
        times = context.ours("bench_ids", path)
        if "simdutf" in times:
            yield Row(f"ids, {path.name}", times["ids"], "simdutf", times["simdutf"])

    path = context.save("large.txt", context.text(2_000_000).replace("\ufeff", " "))
    command = [str(context.tool), "alphabet", str(path)]
    alphabet = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    only = "^(ids_new|ids_reused|bits_new)/"
    built_in = context.ours("bench_encode", path, "utf8:4/choose:45,5", only=only)
    custom = context.ours("bench_encode", path, f"{alphabet}/choose:45,5", only=only)
    for job, seconds in custom.items():
        yield Row(f"custom alphabet {job}", seconds, "utf8:4", built_in[job])
