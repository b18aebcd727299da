"""Normalisation: normal text against plain ids, and other text against ICU."""

import unicodedata
from collections.abc import Iterator

from harness import Context, Row


def run(context: Context) -> Iterator[Row]:
    for path in context.corpora:
        text = path.read_bytes().decode()
        normal = context.save("nfc.txt", unicodedata.normalize("NFC", text))
        times = context.ours("bench_tokenizer", normal, "nfc")
        name = f"{path.name} in NFC"
        yield Row(name, times["normal"], "plain ids", times["plain"])
        yield Row(f"{name}, a batch", times["normal_batch"], "plain ids", times["plain_batch"])
        yield Row(f"{path.name} as UTF-32", times["plain_utf32"], "as UTF-8", times["plain"])
        if "icu" not in times:
            continue
        yield Row(name, times["normal"], "ICU", times["icu"])
        decomposed = context.save("nfd.txt", unicodedata.normalize("NFD", text))
        for source, form in ((decomposed, "nfc"), (path, "nfkc"), (path, "nfkc-casefold")):
            times = context.ours("bench_tokenizer", source, form, only="^(normal|icu)/")
            job = f"{path.name}{' in NFD' * (source == decomposed)} to {form}"
            yield Row(job, times["normal"], "ICU", times["icu"])
