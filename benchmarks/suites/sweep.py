"""Every preset, output, script and size against NumPy: the worst cases, and the median."""

from collections.abc import Iterator
from dataclasses import replace

import texts
from harness import Context, Row, best_time
from numpy_peer import Peer

from suites.encode import BOOKS, peer_name

JOBS = ("ids_new", "bits_new", "indices_new", "csr_new", "u8_new", "f32_new", "f32_reused")
ENDS = {"utf8:1": 0x80, "utf8:2": 0x800, "utf8:3": 0x10000, "utf8:4": 0x110000}


def measure(
    context: Context, peer: Peer, name: str, text: str, jobs: tuple[str, ...]
) -> Iterator[Row]:
    path = context.save("sweep.txt", text)
    ours = context.ours("bench_encode", path, peer.book, only=f"^({'|'.join(jobs)})/", least=0.001)
    for job in jobs:
        theirs = best_time(peer.job(job, text), repeats=3, least=0.001)
        yield Row(f"{peer.book} {job} {name} x {len(text):,}", ours[job], peer_name(job), theirs)


def run(context: Context) -> Iterator[Row]:

    rows: list[Row] = []
    for book, line in context.presets().items():
        peer = Peer(context, book)
        end = ENDS.get(line.split("/")[0], 0)
        # NumPy's dense tables would take gigabytes for wide-4.
        jobs = JOBS[:4] if peer.book == "wide-4" else JOBS + ("f64_new",) * (end == 0x800)
        samples = {
            s: texts.words(s, 100_000)
            for s, letters in texts.SCRIPTS.items()
            if letters.stop < (end or 0x500)
        }
        if end:
            samples["random"] = texts.uniform(100_000, end)
        for name, text in samples.items():
            for part in (text[:40], text):
                rows += measure(context, peer, name, part, jobs)
            if peer.book == BOOKS[1]:
                rows += measure(context, peer, name, text * (10**8 // len(text.encode())), JOBS[:1])

    rows.sort(key=lambda row: row.ratio)
    for kind in ("words", "random"):
        own = [row for row in rows if (" random " in row.job) == (kind == "random")]
        yield from own[:4]
        slower = sum(row.ratio < 1 for row in own)
        job = f"median of {len(own)} cases on {kind} text; {slower} are under 1"
        yield replace(own[len(own) // 2], job=job)

    for name, text in (("words", context.text(500_000)), ("random", texts.uniform(500_000))):
        path = context.save("sweep.txt", text)
        parsed, typed = (
            context.ours("bench_encode", path, book, only="^indices_reused")
            for book in (BOOKS[1], "typed")
        )
        yield Row(
            f"run-time API, {name}", parsed["indices_reused"], "typed API", typed["indices_reused"]
        )
