"""The tokenizer from Python."""

import gc
import pickle
import re
import subprocess
import sys
import unicodedata
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import runebook
import torch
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
    with pytest.raises(TypeError, match="sentence 1 must be a list of strings"):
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
    with pytest.raises(TypeError, match="text 1 must be str or bytes, not int"):
        tokenizer(["a", 1])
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
    assert batch["indices"][0, 1, 0] == 99 and batch["indices"] is batch["indices"]
    batch["input_ids"] = batch["input_ids"] + 1
    assert batch["indices"][0, 1, 0] == 100 and (batch.masked(0, seed=1)["input_ids"] == 100).all()
    assert batch["special_tokens_mask"].tolist() == [[1, 0, 0, 1, 0], [1] * 5]
    assert batch.pop("word_ids", None) is None and batch.pop("indices").shape == (2, 5, 2)
    with pytest.raises(KeyError):
        del batch["indices"]
    batch["input_ids"] = batch["input_ids"][:, :2]
    with pytest.raises(ValueError, match="shape"):
        batch.masked(seed=1)


@pytest.mark.parametrize("padding", [True, False])
def test_a_mask_made_in_place_does_not_leak_its_answer(padding):
    tokenizer = Tokenizer(padding=padding)
    batch = tokenizer(["abc", "d"])
    repr(batch)
    batch["input_ids"][0][0] = runebook.MARKERS["MSK"]
    for copy in (batch, pickle.loads(pickle.dumps(batch))):
        assert np.array_equal(copy["indices"][0], tokenizer.codebook.indices([26, 98, 99]))


def test_indices_follow_ids_that_were_taken_out_or_made_tensors():
    tokenizer = Tokenizer()
    hidden = tokenizer.codebook.indices([[26, 26]])
    batch = tokenizer("ab").masked(1, seed=1)
    batch.pop("input_ids")
    assert np.array_equal(batch["indices"], hidden) and "input_ids" not in batch
    batch = tokenizer("ab")
    batch.update({key: torch.from_numpy(value) for key, value in batch.items()})
    batch["indices"][0, 0, 0] = 7
    assert pickle.loads(pickle.dumps(batch))["indices"][0, 0, 0] == 7
    batch["input_ids"][:] = 26
    assert np.array_equal(batch["indices"], hidden)


def test_ragged_indices_follow_ids_of_other_lengths():
    batch = Tokenizer(padding=False)(["abc", "d"])
    batch["input_ids"] = [[97], [], [98, 99, 100]]
    assert [len(rows) for rows in batch["indices"]] == [1, 0, 3]


def test_truncation_follows_hugging_face():
    for windows in (False, True):
        tokenizer = Tokenizer(
            max_length=4, truncation="only_second", return_overflowing_tokens=windows
        )
        assert tokenizer("abcd")["length"].tolist() == [4]
        with pytest.raises(runebook.TextError, match="string 1, .*offset 4.*only the second text"):
            tokenizer(["a", "abcde"])
        with pytest.raises(runebook.TextError, match="ill-formed"):
            tokenizer([b"\xff"])
    with pytest.raises(ValueError, match="truncation=False"):
        Tokenizer(max_length=4, truncation=False, return_overflowing_tokens=True)


def test_labels_and_ragged_columns_decode():
    tokenizer = Tokenizer()
    assert tokenizer.batch_decode([[104, 105, -100]]) == ["hi"]
    assert tokenizer.batch_decode(np.full((1, 200), -100)) == [""]
    ragged = [[104, 105], None, [], [233]]
    column = pa.array(ragged)
    for ids in (ragged, column, pa.chunked_array([column]), column.to_pandas(), pl.Series(ragged)):
        assert tokenizer.batch_decode(ids) == ["hi", "", "", "é"]
    assert tokenizer.batch_decode([]) == []


def test_another_version_of_unicode_is_reported(tmp_path):
    Tokenizer().save(tmp_path / "saved")
    text = (tmp_path / "saved").read_text()
    (tmp_path / "other").write_text(re.sub("unicode=.+", "unicode=99.1.0", text))
    with warnings.catch_warnings(action="error"):
        Tokenizer.load(tmp_path / "saved")
    with pytest.warns(UnicodeWarning, match="saved under Unicode 99.1.0"):
        assert Tokenizer.load(tmp_path / "other").ids("e\u0301").tolist() == [233]


def test_saving_to_standard_output_appends(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    code = "import runebook; runebook.Tokenizer().save('/dev/stdout')"
    with (tmp_path / "log").open("a") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_text().startswith("earlier\nutf8:4/")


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
