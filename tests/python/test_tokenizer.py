"""The tokenizer from Python, with lists and with Arrow columns."""

import gc
import pickle
import subprocess
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import runebook
from runebook import Tokenizer

ROOT = Path(__file__).resolve().parents[2]


def shown(tokenizer, batch):
    texts = tokenizer.batch_decode(batch["input_ids"], skip_special_tokens=False)
    return [t.replace("◁STX▷", "^").replace("◁ETX▷", "|").replace("◁PAD▷", "_") for t in texts]


def test_a_batch_is_normalised_and_padded():
    tokenizer = Tokenizer()
    batch = tokenizer([unicodedata.normalize("NFD", "é한"), "a😀c", b"\xc3\xa9"])
    assert list(batch) == ["input_ids", "attention_mask", "indices"]
    assert shown(tokenizer, batch) == ["é한_", "a😀c", "é__"]
    assert batch["attention_mask"].tolist() == [[1, 1, 0], [1, 1, 1], [1, 0, 0]]
    assert np.array_equal(batch["indices"], tokenizer.codebook.indices(batch["input_ids"]))
    assert batch["offset_mapping"][:, :2].tolist() == [
        [[0, 2], [2, 5]],
        [[0, 1], [1, 2]],
        [[0, 2], [0, 0]],
    ]
    assert batch["word_ids"][0].tolist() == [0, 0, -1]
    assert not batch["token_type_ids"].any()
    assert tokenizer("ab")["indices"].shape == (1, 2, 5)
    assert tokenizer([])["indices"].shape == (0, 0, 5)
    assert tokenizer(["", ""])["word_ids"].shape == (2, 0)
    assert runebook.normalize("ﬁẞ", "nfkc-casefold") == "fiss"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"max_length": 4, "add_special_tokens": True}, ["^ab|", "^x|_"]),
        ({"padding": "max_length", "max_length": 6, "padding_side": "left"}, ["_abcde", "_____x"]),
        ({"pad_to_multiple_of": 4, "etx": True}, ["abcde|__", "x|______"]),
        ({"padding": False}, ["abcde", "x"]),
        ({"max_length": 3, "return_overflowing_tokens": True, "stride": 1}, ["abc", "cde", "x__"]),
    ],
)
def test_options(options, expected):
    tokenizer = pickle.loads(pickle.dumps(Tokenizer(**options)))
    batch = tokenizer(text for text in ("abcde", "x"))
    assert shown(tokenizer, batch) == expected
    assert [len(row) for row in batch["indices"]] == list(map(len, expected))
    assert batch["overflow_to_sample_mapping"].tolist() == [0] * (len(expected) - 1) + [1]


def test_pairs_and_words():
    tokenizer = Tokenizer(max_length=7, truncation="only_second", add_special_tokens=True)
    batch = tokenizer("ab", "cdef")
    assert shown(tokenizer, batch) == ["^ab|cd|"]
    assert dict(batch)["token_type_ids"].tolist() == [[0, 0, 0, 0, 1, 1, 1]]
    for words in (["ab", "c"], [("ab", "c")], pa.array([["ab", "c"]])):
        batch = tokenizer(words, is_split_into_words=True)
        assert batch["word_ids"].tolist() == [[-1, 0, 0, -1, 1, -1]]
    with pytest.raises(TypeError, match="a list of strings"):
        tokenizer([["a"], "bc"], is_split_into_words=True)


def test_errors_name_the_text_and_the_character():
    tokenizer = Tokenizer("coprime-2")
    for column in (["a", "e\u0301я中"], pa.array(["a", "e\u0301я中"])):
        with pytest.raises(runebook.TextError) as caught:
            tokenizer(["", ""], column)
        error = caught.value
        assert (error.string, error.in_second_text, error.offset) == (1, True, 3)
    with pytest.raises(runebook.TextError, match="string 0"):
        Tokenizer(max_length=2, truncation=False)(["abc"])
    with pytest.raises(TypeError, match="text 1 must be str or bytes, not NoneType"):
        tokenizer(["a", None])
    for options in (
        {"max_length": 0},
        {"stride": 1},
        {"truncation": "x"},
        {"normalization": "nfd"},
    ):
        with pytest.raises(ValueError):
            Tokenizer(**options)


def test_a_batch_outlives_its_texts_and_pickles():
    texts = ["e\u0301" * 3 + str(i) for i in range(2000)]
    batch = Tokenizer()(texts)
    ids = Tokenizer()(texts)["input_ids"]
    texts.clear()
    gc.collect()
    batch["labels"] = 1
    for copy in (batch, pickle.loads(pickle.dumps(batch))):
        assert np.array_equal(copy["input_ids"], ids) and copy["labels"] == 1
        assert copy["offset_mapping"][0, 3].tolist() == [6, 7]


def test_only_indices_and_masking_follow_edits():
    batch = Tokenizer("utf8:4/coprime:1061,1063", stx=True)(["ab", ""], ["c", ""])
    assert batch["indices"][0, 1, 0] == 97
    batch["input_ids"][:] = 99
    batch["input_ids"] = batch["input_ids"] + 1
    assert batch["indices"][0, 1, 0] == 100 and (batch.masked(0, seed=1)["input_ids"] == 100).all()
    assert batch["special_tokens_mask"].tolist() == [[1, 0, 0, 1, 0], [1] * 5]
    assert batch.pop("word_ids", None) is None and batch.pop("indices").shape == (2, 5, 2)
    with pytest.raises(KeyError):
        del batch["indices"]
    batch["input_ids"] = batch["input_ids"][:, :2]
    with pytest.raises(ValueError, match="shape"):
        batch.masked(seed=1)


def test_masking():
    tokenizer = Tokenizer(add_special_tokens=True)
    batch = tokenizer(["x" * 2000, "y"])
    before = batch["indices"].copy()
    masked = pickle.loads(pickle.dumps(batch.masked(0.25, seed=1)))
    hidden = masked["input_ids"] == runebook.MARKERS["MSK"]
    assert 400 < hidden.sum() < 600
    assert np.array_equal(masked["labels"], np.where(hidden, batch["input_ids"], -100))
    assert np.array_equal(masked["indices"], tokenizer.codebook.indices(masked["input_ids"]))
    assert np.array_equal(batch["indices"], before)


VALUES = ["skipped", "e\u0301", None, "", "a string of more than twelve bytes 😀", "e\u0301"]
TYPES = [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())]


@pytest.mark.parametrize("kind", TYPES, ids=str)
def test_arrow_columns_equal_lists(kind):
    column = pa.array(VALUES, kind)
    expected = Tokenizer()([value or "" for value in VALUES[1:]])
    for source in (column[1:], pa.chunked_array([column[1:3], column[:0], column[3:]])):
        batch = pickle.loads(pickle.dumps(Tokenizer()(source)))
        del source
        for key in ("input_ids", "offset_mapping"):
            assert np.array_equal(batch[key], expected[key])


def test_other_arrow_data():
    assert len(pickle.dumps(Tokenizer()(pa.array(["a" * 99] * 999)[:1]))) < 2000
    words = pa.array([["a", "b"], None])
    assert Tokenizer()(words, is_split_into_words=True)["length"].tolist() == [3, 0]
    assert Tokenizer()(pa.array([None, None]))["length"].tolist() == [0, 0]
    assert Tokenizer()(pa.array(["é".encode()]))["offset_mapping"].tolist() == [[[0, 2]]]
    for wrong in (pa.array([1]), pa.table({"text": ["a"]})):
        with pytest.raises(TypeError, match="column of strings"):
            Tokenizer()(wrong)


def test_files_are_shared_with_the_tool(tmp_path):
    tool = ROOT / "build" / "bin" / "runebook"
    tokenizer = Tokenizer("rs-4", normalization="nfkc", max_length=3, etx=True)
    tokenizer.save(tmp_path / "saved")
    command = [tool, "encode", "-c", "@saved", "--lines", "--as", "indices", "-o", "x.npy"]
    subprocess.run(command, input="ﬁn\n".encode(), cwd=tmp_path, check=True)
    assert np.array_equal(np.load(tmp_path / "x.npy"), tokenizer("ﬁn")["indices"][0])
    assert Tokenizer.load(tmp_path / "x.npy.json") == tokenizer
    old = Tokenizer.load(ROOT / "tests" / "data" / "released-0.1" / "model.runebook")
    assert len(old.ids("e\u0301")) == 2
    with pytest.raises(ValueError, match="NUL"):
        tokenizer.save(tmp_path / "a\0b")
    with pytest.raises(FileNotFoundError):
        Tokenizer.load(tmp_path / "missing")
    with pytest.raises(ValueError, match="x.npy"):
        Tokenizer.load(tmp_path / "x.npy")
