"""An ordinary argument works, or gets a message in the caller's own terms."""

import numpy as np
import pytest
import runebook
from runebook import Codebook, Tokenizer

BOOK = Codebook("coprime-1")
ROWS = BOOK.dense("ab") * 30
WORDS = runebook.Vocabulary(["a"])


def test_arguments_of_a_neighbouring_type_work():
    loose = Tokenizer(
        add_special_tokens=1, max_length=8.0, space_between_words=np.True_, stride=None
    )
    assert loose == Tokenizer(add_special_tokens=True, max_length=8)
    assert BOOK.sample(ROWS, temperature=None, top_k=None, top_p=None).tolist() == [97, 98]
    assert BOOK.top_k(ROWS, np.int8(1), threads=1.0)[0].tolist() == [[97], [98]]
    assert BOOK.decode([97, 3, 98], stop_at_etx=1, show_markers=0, lengths=[3.0]) == ["a"]
    assert BOOK.ids("a", threads=np.int64(2)).tolist() == [97]
    for allowed in ({"x": 0}.keys(), {"x": 0}, iter("x"), range(120, 121), np.array(["x"])):
        assert BOOK.decode(ROWS, allowed=allowed) == "xx"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tokenizer(max_length=8.5), "max_length must be a whole number"),
        (lambda: Tokenizer(max_length=int(1e30)), "max_length must be from 1 to"),
        (lambda: Tokenizer(max_length=2, add_special_tokens=True), "max_length must be from 3"),
        (
            lambda: Tokenizer(max_length=4, etx=True, stride=3, return_overflowing_tokens=True),
            "stride must be less than 3",
        ),
        (lambda: Tokenizer(return_overflowing_tokens=True), "return_overflowing_tokens needs"),
        (lambda: Tokenizer(padding="max_length"), 'padding="max_length" needs'),
        (lambda: Tokenizer(padding=False, pad_to_multiple_of=8), "pad_to_multiple_of needs"),
        (lambda: Tokenizer(padding_side="none"), "padding_side must be"),
        (lambda: Tokenizer(invalid=None), "invalid must be a string"),
        (lambda: Tokenizer(4), "expected a Codebook"),
        (lambda: Tokenizer()(None), "the texts must be a list"),
        (lambda: Tokenizer().ids(None), "the text must be str"),
        (lambda: Tokenizer()("a").masked("half", seed=1), "probability must be a number"),
        (lambda: Tokenizer()("a").masked(seed=None), "seed must be a whole number"),
        (lambda: BOOK.dense(None), "expected str, bytes or integer ids"),
        (lambda: BOOK.sparse("a", threads=-1), "threads must be from 0"),
        (lambda: BOOK.targets("a", unknown=True), "unknown must be a string"),
        (lambda: BOOK.char2int(97), "the character must be a str"),
        (lambda: BOOK.int2char("a"), "the id must be a whole number"),
        (lambda: BOOK.decode(ROWS, "logits", head=None), "head must be one of"),
        (lambda: BOOK.top_k(ROWS, 0), "k must be from 1"),
        (lambda: BOOK.sample(ROWS, top_p="0.9"), "top_p must be a number"),
        (lambda: WORDS.nearest("a", min_score=None), "min_score must be a number"),
        (lambda: runebook.normalize("a", None), "form must be a string"),
        (lambda: runebook.plan("utf8:1", -3), "dimension must be from 1"),
        (lambda: runebook.DenseBuffer(BOOK, 1).encode(None), "expected str"),
    ],
)
def test_a_message_names_the_argument(call, message):
    with pytest.raises((TypeError, runebook.Error), match=message):
        call()
