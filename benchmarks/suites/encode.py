"""Text to rows, on two million characters and on one short string."""

from collections.abc import Iterator

from harness import Context, Row, best_time
from numpy_peer import Peer

BOOKS = ("segment-4", "coprime-4", "rs-4")
LARGE = ("f32_reused", "f32_new", "u8_new", "csr_reused", "csr_new", "ids_new", "bits_new")
SHORT = ("ids_new", "bits_new", "indices_new")


def peer_name(job: str) -> str:
    return "SciPy" if job.startswith("csr") else "NumPy"


def run(context: Context) -> Iterator[Row]:
    text = context.text(2_000_000)
    start = next((i for i, c in enumerate(text[:-40]) if i > 1000 and not c.isascii()), 20)
    short = text[start - 20 : start + 20]
    path, short_path = context.save("large.txt", text), context.save("short.txt", short)
    for book in BOOKS:
        peer = Peer(context, book)
        jobs = "|".join([*LARGE, "f32_memset", "f32_threads", "build"])
        ours = context.ours("bench_encode", path, book, only=f"^({jobs})/")
        theirs = {job: best_time(peer.job(job, text), repeats=3) for job in LARGE}
        for job in LARGE:
            yield Row(f"{book} {job}", ours[job], peer_name(job), theirs[job])
        yield Row(f"{book} f32_reused", ours["f32_reused"], "memset", ours["f32_memset"])
        yield Row(f"{book} f32_new, 2 threads", ours["f32_threads"], "NumPy, 1", theirs["f32_new"])
        yield Row(f"{book} build", ours["build"])
        if book == "coprime-4":
            obvious = context.ours("bench_encode", path, book, only="^obvious")
            for form in ("f32", "csr"):
                yield Row(
                    f"{book} {form}_new",
                    ours[f"{form}_new"],
                    "obvious C++",
                    obvious[f"obvious_{form}"],
                )

        jobs = "|".join([*SHORT, "f32_reused", "f32_memset"])
        ours = context.ours("bench_encode", short_path, book, only=f"^({jobs})/")
        for job in SHORT:
            yield Row(f"{book} 40 chars {job}", ours[job], "NumPy", best_time(peer.job(job, short)))
        yield Row(f"{book} 40 chars f32_reused", ours["f32_reused"], "memset", ours["f32_memset"])

    ours = context.ours("bench_encode", short_path, "choose-4", only="^table")
    yield Row("choose-4 whole table", ours["table"], "allocate, zero", ours["table_zero"])
