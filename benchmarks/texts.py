"""Generated texts, so that the benchmarks need no corpus."""

import numpy as np

SCRIPTS = {
    "ascii": range(0x61, 0x7B),
    "cyrillic": range(0x430, 0x450),
    "chinese": range(0x4E00, 0x5C00),
    "emoji": range(0x1F600, 0x1F650),
}


def words(script: str, characters: int, seed: int = 0) -> str:
    """Letters of one script with Zipf's frequencies, among spaces and line ends."""
    random = np.random.default_rng(seed)
    letters = random.permutation(np.array(SCRIPTS[script], np.uint32))
    weights = 1 / np.arange(1, len(letters) + 1)
    points = random.choice(letters, characters, p=weights / weights.sum())
    gaps = random.random(characters)
    points[gaps < 0.15] = ord(" ")
    points[gaps < 0.0125] = ord("\n")
    return points.astype("<u4").tobytes().decode("utf-32-le")


def uniform(characters: int, below: int = 0x110000) -> str:
    """Uniformly random characters: the worst case for any table."""
    points = np.random.default_rng(0).integers(0, below - (below > 0xD800) * 0x800, characters)
    return (points + (points >= 0xD800) * 0x800).astype("<u4").tobytes().decode("utf-32-le")


def multilingual() -> str:
    """Short runs of each script, most of them ASCII, as on a web page."""
    random = np.random.default_rng(1)
    scripts = random.choice(list(SCRIPTS), 8000, p=[0.6, 0.25, 0.13, 0.02])
    pools = {script: words(script, 1_000_000) for script in SCRIPTS}
    ends = random.integers(5, 120, len(scripts)).cumsum()
    return "".join(pools[s][a:b] for s, a, b in zip(scripts, [0, *ends], ends, strict=False))
