"""Ten times the input against ten times the cost of the usual size: 1 is linear."""

from collections.abc import Iterator

from harness import Context, Row


def run(context: Context) -> Iterator[Row]:
    only = "^(f32_reused|u8_new|bits_new|csr_new)/"
    usual, large = (
        context.ours(
            "bench_encode", context.save("text", context.text(size)), "choose-4", only=only
        )
        for size in (2_000_000, 20_000_000)
    )
    for job, seconds in large.items():
        yield Row(
            f"choose-4 {job}, 20 million characters", seconds, "10 x 2 million", 10 * usual[job]
        )
