"""The counts of 1- to 4-grams from Python, against scikit-learn's HashingVectorizer."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

from harness import Context, Row, best_time

CHARACTERS = 300_000


def run(context: Context) -> Iterator[Row]:
    if find_spec("runebook") is None or find_spec("sklearn") is None:
        print(
            "vectorizer: it needs the package and scikit-learn, so it is not timed", file=sys.stderr
        )
        return
    from runebook.sklearn import NgramVectorizer
    from sklearn.feature_extraction.text import HashingVectorizer

    ours = NgramVectorizer(ngram_range=(1, 4))
    peer = HashingVectorizer(analyzer="char", ngram_range=(1, 4), alternate_sign=False)
    for path in context.corpora:
        text = path.read_bytes().decode()
        text = (text * (CHARACTERS // len(text) + 1))[:CHARACTERS]
        for count, length in ((1, 60), (5000, 60), (150, 2000), (1, CHARACTERS)):
            texts = [text[i * length : (i + 1) * length] for i in range(count)]
            yield Row(
                f"{path.stem}, {count:,} x {length:,} characters",
                best_time(partial(ours.transform, texts)),
                "scikit-learn",
                best_time(partial(peer.transform, texts), repeats=3),
            )
