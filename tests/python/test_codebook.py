"""Encoding and decoding from Python."""

import copy
import pickle
import threading
import time

import numpy as np
import pytest
import runebook
import scipy.sparse
import torch

# Python stores these as ASCII, Latin-1, UCS-2 and UCS-4.
TEXTS = ["", "plain\x00\x02", "café\x1a" * 30, "мир\ufffd中" * 700, "a😀\ue000" * 30]
BOOK = runebook.Codebook("coprime-4")


def test_the_known_rows():
    book = runebook.Codebook("utf8:1/coprime:3,5,11")
    assert (book.line, book.size, book.dimension) == ("utf8:1/coprime:3,5,11", 135, 19)
    assert (book.char2int("a"), book.int2char(97)) == (97, "a")
    assert book.indices("a").tolist() == [[1, 5, 17]]
    assert book.targets([97, 0]).tolist() == [[1, 2, 9], [-100] * 3]
    assert book.blocks[1] == (3, 5, 1, 1)


@pytest.mark.parametrize("text", TEXTS, ids=len)
@pytest.mark.parametrize("preset", ["segment-4", "rs-4"])
def test_all_forms_agree_and_decode(text, preset):
    book = runebook.Codebook(preset)
    ids = book.ids(text)
    assert ids.tolist() == [book.char2int(c) for c in text] == book.ids(text.encode()).tolist()
    dense = book.dense(text)
    assert dense.dtype == np.float32 and np.array_equal(dense, book.dense(ids))
    ones = np.zeros((len(text), book.dimension + 1))
    np.put_along_axis(ones, book.indices(text), 1, axis=1)
    assert np.array_equal(ones[:, :-1], dense)
    assert np.array_equal(book.bits(text), np.packbits(dense > 0, axis=1, bitorder="little"))
    assert np.array_equal(book.sparse(text).toarray(), dense)
    assert book.decode(ids) == book.decode(dense) == book.decode(book.sparse(text)) == text
    assert (
        book.decode(book.bits(text), "bits") == book.decode(book.indices(text), "indices") == text
    )


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float64"])
def test_dtypes(dtype):
    rows = BOOK.dense("hé", dtype=dtype)
    assert rows.dtype == dtype and np.array_equal(rows, BOOK.dense("hé"))
    assert BOOK.decode(rows) == "hé"


def test_ids_of_any_shape_and_type():
    ids = BOOK.ids("abcdef").reshape(2, 3)
    expected = BOOK.indices("abcdef").reshape(2, 3, 4)
    for source in (ids, ids.tolist(), ids.astype(">u2"), torch.tensor(ids), np.asfortranarray(ids)):
        assert np.array_equal(BOOK.indices(source), expected)
    assert BOOK.indices([]).shape == (0, 4)
    assert BOOK.decode(ids, "ids") == ["abc", "def"]
    for wrong in (["a", "b"], [1.5], None, bytearray(b"a")):
        with pytest.raises(TypeError):
            BOOK.ids(wrong)


def test_out_takes_arrays_and_tensors_and_clears_the_rest():
    wide = np.full((3, 200), 7, np.float32)
    for out in (
        wide[:, :134],
        torch.full((3, 134), 7, dtype=torch.bfloat16),
        torch.ones(1, 3, 134),
    ):
        assert BOOK.dense("hé", out=out) is out
        assert BOOK.decode_ids(out).ravel().tolist() == [104, 233, 0]
    assert (wide[:, 134:] == 7).all()


def test_a_bad_out_is_refused_and_left_alone():
    frozen = np.ones((2, 134), np.float32)
    frozen.flags.writeable = False
    shapes = (np.ones((1, 134)), np.ones((2, 135)), np.ones((134, 2)).T, np.ones((2, 134), ">f4"))
    for out in (frozen, *shapes, np.ones((2, 134), complex), [[1] * 134] * 2):
        with pytest.raises((ValueError, TypeError)):
            BOOK.dense("hé", out=out)
        assert np.all(np.asarray(out) == 1)
    with pytest.raises(ValueError, match="shape of the ids"):
        BOOK.dense([[97], [98]], out=np.ones((2, 3, 134)))
    memory = np.full((2, 4), 97, np.int32)
    with pytest.raises(ValueError, match="overlap"):
        BOOK.indices(memory[1, :2], out=memory)


def test_decoders_take_any_layout():
    rows = BOOK.dense("héllo") + np.random.default_rng(0).normal(0, 0.05, (5, 134))
    tensor = torch.tensor(rows, requires_grad=True)
    layouts = (
        np.asfortranarray(rows),
        rows.astype(">f4"),
        rows.tolist(),
        tensor,
        tensor.bfloat16(),
    )
    for layout in (*layouts, scipy.sparse.coo_matrix(rows), rows.astype(np.longdouble)):
        assert BOOK.decode(layout) == "héllo"
    assert BOOK.decode(rows[::-1]) == "olléh"
    assert BOOK.decode(np.broadcast_to(rows[0], (3, 134))) == "hhh"
    assert BOOK.decode(rows[1]) == "é"


def test_batches_decode_with_their_lengths():
    rows = BOOK.dense("abcdef").reshape(2, 3, -1)
    assert BOOK.decode(rows) == ["abc", "def"]
    assert BOOK.decode(rows, lengths=torch.tensor([1, 2]), padding_side="left") == ["c", "ef"]
    assert BOOK.decode(rows.reshape(6, -1), lengths=[2, 0, 4]) == ["ab", "", "cdef"]
    assert BOOK.decode(rows[:0]) == []
    assert BOOK.decode([[97, 3, 98]], "ids", stop_at_etx=True, show_markers=True) == ["a◁ETX▷"]
    with pytest.raises(ValueError, match="lengths"):
        BOOK.decode(rows, lengths=[1, 1, 1])
    for integers in (BOOK.indices("ab"), BOOK.ids("a" * 134).reshape(1, -1)):
        with pytest.raises(ValueError, match="form="):
            BOOK.decode(integers)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16", "int64"])
def test_ids_that_are_as_many_as_the_columns_are_not_taken_for_a_row(dtype):
    ids = np.full((2, 134), 97, dtype)
    with pytest.raises(ValueError, match="form="):
        BOOK.decode(ids)
    assert BOOK.decode(ids, "ids") == ["a" * 134] * 2
    assert BOOK.decode(BOOK.dense("hé", dtype) * 100, "dense") == "hé"
    assert BOOK.decode(BOOK.dense("hé", "int8") * 100 - 50) == "hé"


def test_a_set_from_another_alphabet_is_refused():
    book, european = runebook.Codebook("rs-4"), runebook.Codebook("european")
    rows, other = book.dense("héllo"), pickle.loads(pickle.dumps(european.id_set("héllo")))
    for call in (book.decode, book.sample, lambda _, allowed: runebook.Chain(book, allowed)):
        with pytest.raises(runebook.Error, match="another alphabet"):
            call(rows, allowed=other)
    assert book.decode(rows, allowed=runebook.Codebook("rs-2").id_set("héllo")) == "héllo"


def test_autograd_sees_a_write_to_out():
    weight, out = torch.ones(134, requires_grad=True), torch.empty(1, 134)
    loss = (BOOK.dense("a", out=out) * weight).sum()
    BOOK.dense("b", out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with pytest.raises(runebook.Error, match="gradient"):
        BOOK.dense("a", out=weight)
    with torch.inference_mode():
        assert BOOK.dense("a", out=torch.empty(1, 134)).sum() == 4


def test_top_k_equals_brute_force():
    book = runebook.Codebook("rs-1")
    rows = np.random.default_rng(1).normal(size=(2, 3, book.dimension))
    table = book.dense(np.arange(1, book.size))
    ids, scores = book.top_k(rows, 4)
    assert np.array_equal(ids, np.argsort(-rows @ table.T)[..., :4] + 1)
    assert scores.shape == (2, 3, 4) and (np.diff(scores) <= 0).all()


def test_heads():
    logits = np.random.default_rng(2).normal(size=(1, 134))
    probabilities = BOOK.probabilities(logits)
    logs = BOOK.log_probabilities(np.repeat(logits, 2, 0), "ab")
    assert np.allclose(np.exp(logs), probabilities[0, BOOK.indices("ab")].prod(axis=1))
    assert BOOK.decode(probabilities, "probs", allowed="ab") == "ab"[logs.argmax()]
    with pytest.raises(ValueError, match="shape"):
        BOOK.log_probabilities(np.zeros((2, 3, 134)), np.ones((3, 2), int))
    many = np.broadcast_to(logits, (4000, 134))
    drawn = BOOK.sample(many, allowed=pickle.loads(pickle.dumps(BOOK.id_set("ab"))), seed=1)
    assert np.array_equal(drawn, BOOK.sample(many, allowed={"a", 98}, seed=1))
    assert (drawn == 97).mean() == pytest.approx(1 / (1 + np.exp(logs[1] - logs[0])), abs=0.03)


def test_errors_have_positions_and_pickle():
    small = runebook.Codebook("coprime-1")
    for text, offset in (("abé", 2), ("ab😀", 2), ("abé".encode(), 2), (b"a\xff", 1)):
        with pytest.raises(runebook.TextError) as caught:
            small.dense(text)
        assert pickle.loads(pickle.dumps(caught.value)).offset == offset
    # Python does not join two surrogates into one character, whatever else the string holds.
    for text in ("é\ud83d\ude00", "😀\ud83d\ude00"):
        with pytest.raises(ValueError, match="offset 1.*lone surrogate"):
            BOOK.ids(text)
        assert BOOK.decode(BOOK.ids(text, invalid="replace")) == text[0] + "\ufffd" * 2
    with pytest.raises(runebook.RowError) as caught:
        BOOK.decode([[0.0] * 134, [np.nan] * 134])
    assert caught.value.row == 1
    for wrong in (lambda: BOOK.int2char(-1), lambda: BOOK.char2int("ab"), lambda: BOOK.ids([-1])):
        with pytest.raises(ValueError):
            wrong()
    with pytest.raises(ValueError, match="'error', 'unk'"):
        BOOK.ids("a", unknown="skip")


def test_a_large_call_lets_other_threads_run():
    noise = np.random.default_rng(3).normal(size=(64, 192))
    worker = threading.Thread(target=runebook.Codebook("rs-4").decode, args=(noise,))
    turns = 0
    worker.start()
    while worker.is_alive():
        turns += 1
        time.sleep(0)
    assert turns > 20


def test_plan_and_pickle():
    assert runebook.plan_input("utf8:4", 2048)[0].line == runebook.PRESETS["wide-4"]
    best = runebook.plan("utf8:4", 192)[0]
    assert (best.dimension, best.distance) == (192, 14)
    assert runebook.Codebook(best.line).summary() == best
    assert pickle.loads(pickle.dumps(BOOK)) == copy.deepcopy(BOOK) == BOOK
    assert runebook.PRESETS["coprime-4"] == BOOK.line


def test_word_search():
    words = pickle.loads(pickle.dumps(runebook.Vocabulary({"the": 2e10, "tech": 9e7, "Straße": 1})))
    assert list(words) == ["the", "tech", "Straße"] and "Straße" in words and 1 not in words
    assert "\ud800" not in words
    assert words.nearest("teh")[0][0] == "the"
    assert words.nearest_each(["strasse", "tech"], 1)[1] == [("tech", pytest.approx(1))]
    assert [found[0][0] for found in words.decode(words.vectors())] == list(words)
    with pytest.raises(runebook.TextError, match="string 1, offset 1"):
        runebook.Vocabulary(["a", "é\ud800"])


@pytest.mark.parametrize("dtype", ["float32", "float16", bool])
def test_a_dense_buffer_holds_the_last_text_alone(dtype):
    book = runebook.Codebook("wide-4")
    buffer = pickle.loads(pickle.dumps(runebook.DenseBuffer(book, 8, dtype)))
    for source in ("Grüße 😀", np.array([[97, 0], [0x4E16, 98]]), "", "é"):
        rows = buffer.encode(source)
        np.testing.assert_array_equal(rows, book.dense(source, dtype), strict=True)
    with pytest.raises(runebook.Error, match="9 are needed"):
        buffer.encode("a" * 9)
    assert buffer.array.sum() == 5
    assert runebook.DenseBuffer(book, 1, None).array.dtype == book.dense("a", None).dtype
    assert not rows.flags.writeable
    del buffer
    assert book.decode(rows) == "é"
