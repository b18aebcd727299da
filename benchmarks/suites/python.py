"""The Python package against Hugging Face tokenizers and bare NumPy."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from harness import Context, Row, best_time
from numpy_peer import Array, Peer, code_points

from suites.encode import BOOKS


def hugging_face(text: str) -> Any:
    """Makes a tokenizer with a token for each character. BPE without merges is its quickest way."""
    from tokenizers import Tokenizer, models, normalizers

    vocabulary = {c: i for i, c in enumerate(["[PAD]", "[UNK]", *sorted(set(text))])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.enable_padding()
    return tokenizer


def pad_with_hugging_face(tokenizer: Any, lines: list[str]) -> tuple[Array, Array]:
    encodings = tokenizer.encode_batch_fast(lines)
    ids = np.array([encoding.ids for encoding in encodings], np.int32)
    return ids, ids != 0  # This is quicker than asking for its mask.


def pad_with_numpy(lines: list[str]) -> tuple[Array, Array]:
    """NumPy's own strings are padded code points. This neither normalises nor checks them."""
    points = np.array(lines).view(np.uint32).reshape(len(lines), -1)
    return points, points != 0


def with_options(job: str, text: str, lines: list[str]) -> Iterator[Row]:
    """Hugging Face cannot keep graphemes whole, so there it only truncates."""
    import runebook
    from tokenizers import pre_tokenizers

    def row(name: str, texts: Any, keys: tuple[str, ...], peer: Any, **options: Any) -> Row:
        tokenizer = runebook.Tokenizer(**options)

        def encode() -> list[Array]:
            batch = tokenizer(texts)
            return [batch[key] for key in ("input_ids", *keys)]

        return Row(f"{job}, {name}", best_time(encode), "Hugging Face", best_time(peer))

    chat, cutter, packer, splitter = (hugging_face(text) for _ in range(4))
    mask = ("attention_mask",)
    chat.add_special_tokens(["<user>", "<end>"])
    user, end = runebook.Special("user"), runebook.Special("end")
    peer = partial(pad_with_hugging_face, chat, [f"<user>{line}<end>" for line in lines])
    yield row("parts", [[user, x, end] for x in lines], mask, peer, special_tokens=[user, end])

    cutter.enable_truncation(48, direction="left")
    peer = partial(pad_with_hugging_face, cutter, lines)
    options = {"max_length": 48, "truncation_side": "left"}
    yield row("left", lines, mask, peer, **options)
    yield row("graphemes", lines, mask, peer, whole_graphemes=True, **options)

    def pack() -> tuple[Array, Array]:
        texts = [[*encoding.ids, 1] for encoding in packer.encode_batch_fast(lines)]
        return np.concatenate(texts), np.concatenate([np.arange(len(ids)) for ids in texts])

    packer.no_padding()
    yield row("packed", lines, ("position_ids",), pack, max_length=512, packing=True)

    def split() -> tuple[Array, list[Any]]:
        encodings = splitter.encode_batch(lines)
        return np.array([own.ids for own in encodings]), [own.word_ids for own in encodings]

    splitter.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_previous")
    yield row("words", lines, ("word_ids",), split, split_words=True)


def batches(context: Context) -> Iterator[Row]:
    import pyarrow
    import runebook

    tokenizer = runebook.Tokenizer()

    def pad(lines: Any) -> tuple[Array, Array]:
        batch = tokenizer(lines)
        return batch["input_ids"], batch["attention_mask"]

    for path in context.corpora:
        text = path.read_bytes().decode()
        lines = [line for line in text[20_000:].split("\n") if 30 <= len(line) <= 120][:64]
        if len(lines) < 64:
            continue
        ours = best_time(partial(pad, lines))
        job = f"64 lines of {path.name}"
        theirs = best_time(partial(pad_with_hugging_face, hugging_face(text), lines))
        yield Row(job, ours, "Hugging Face", theirs)
        yield Row(job, ours, "bare NumPy", best_time(partial(pad_with_numpy, lines)))
        yield Row(
            f"{job}, from Arrow", best_time(partial(pad, pyarrow.array(lines))), "a list", ours
        )
        yield from with_options(job, text, lines)


def outputs(context: Context, name: str) -> Iterator[Row]:
    import runebook

    book, peer = runebook.Codebook(name), Peer(context, name)
    for path in context.corpora:
        text = path.read_bytes().decode()[:100_000]
        theirs = best_time(peer.job("indices_new", text))
        yield Row(
            f"{name} indices of {path.name}",
            best_time(partial(book.indices, text)),
            "NumPy",
            theirs,
        )
    for length in () if name == "wide-4" else (4096, 1_000_000):
        text = context.text(length + 20_000)[20_000:]
        out = book.dense(text)
        take = partial(peer.table("f32").take, axis=0, out=out, mode="clip")
        theirs = best_time(lambda: take(code_points(text)))  # noqa: B023
        ours = best_time(partial(book.dense, text, out=out))
        yield Row(f"{name} {length:,} dense rows, reused", ours, "NumPy", theirs)
    short = context.text(20_040)[20_000:]
    for form in ("ids", "indices", "bits", "dense"):
        ours = best_time(partial(getattr(book, form), short))
        yield Row(f"{name} 40 characters as {form}", ours)


def run(context: Context) -> Iterator[Row]:
    if find_spec("runebook") is None:
        print("python: the package is not installed, so it is not timed", file=sys.stderr)
        return
    yield from batches(context)
    for name in ("wide-4", *BOOKS):
        yield from outputs(context, name)
