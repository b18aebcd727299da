"""Every preset for all of Unicode, on real text and on random code points, and the dense buffer."""

from collections.abc import Iterator

import texts
from harness import Context, Row, best_time
from numpy_peer import Peer

from suites.encode import BOOKS, peer_name

JOBS = ("indices_reused", "bits_reused", "csr_reused", "csr_new")


def run(context: Context) -> Iterator[Row]:
    # Each corpus gives an equal share of the text.
    share = 200_000 // len(context.corpora)
    real = "".join(path.read_bytes().decode()[-share:] for path in context.corpora)
    for book in context.presets("utf8:4"):
        peer = Peer(context, book)
        for name, text in (("text", real), ("random", texts.uniform(200_000))):
            path = context.save("rows.txt", text)
            ours = context.ours(
                "bench_encode", path, book, only=f"^({'|'.join(JOBS)})/", least=0.005
            )
            for job in JOBS:
                theirs = best_time(peer.job(job, text), least=0.005)
                yield Row(f"{book} {job}, {name}", ours[job], peer_name(job), theirs)

    for book in ("wide-4", *BOOKS):
        for rows in (1024, 8192):
            path = context.save("rows.txt", real[:: len(real) // rows][:rows])
            ours = context.ours("bench_encode", path, book, only="^f32_(buffer|reused|memset)/")
            job, memset = f"{book} {rows} dense rows", ours["f32_memset"]
            yield Row(f"{job}, buffer", ours["f32_buffer"], "memset", memset)
            yield Row(f"{job}, dense_into", ours["f32_reused"], "memset", memset)
