"""Every container of texts follows one rule."""

import collections
import pickle
import subprocess
import sys

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import runebook
from runebook import Tokenizer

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


GAPS = ["é", None, "ab"]
CONTAINERS = {
    "list": lambda: GAPS,
    "NaN": lambda: ["é", float("nan"), "ab"],
    "NA": lambda: ("é", pd.NA, "ab"),
    "generator": lambda: iter(["é", np.float32("nan"), b"ab"]),
    "objects": lambda: np.array(GAPS, object),
    "NumPy strings": lambda: np.array(["é", "", "ab"]),
    "dict values": lambda: dict(enumerate(GAPS)).values(),
    "Series": lambda: pd.Series(GAPS, index=[2, 0, 1]),
    "Series of objects": lambda: pd.Series(GAPS, dtype=object),
    "Series of Python strings": lambda: pd.Series(GAPS, dtype="string[python]"),
    "categories": lambda: pd.Series(GAPS, dtype="category"),
    "values": lambda: pd.Series(GAPS).values,
    "Index": lambda: pd.Index(GAPS),
    "Polars": lambda: pl.Series(GAPS),
    "Polars categories": lambda: pl.Series(GAPS, dtype=pl.Categorical),
    "Arrow scalars": lambda: list(pa.array(GAPS)),
    "datasets": lambda: datasets.Dataset.from_dict({"text": GAPS})["text"],
}


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
def test_a_missing_text_is_empty(make):
    tokenizer, words = Tokenizer(), runebook.Vocabulary(["ab", "é"])
    batch = pickle.loads(pickle.dumps(tokenizer(make())))
    assert tokenizer.batch_decode(batch["input_ids"]) == ["é", "", "ab"]
    assert tokenizer(["", "", ""], make())["length"].tolist() == [2, 1, 3]
    for sentences in (make(), [make()]):
        assert tokenizer(sentences, is_split_into_words=True)["word_ids"].tolist() == [
            [0, -1, -1, 2, 2]
        ]
    assert list(runebook.Vocabulary(make())) == ["é", "", "ab"]
    assert words.nearest_each(make()) == words.nearest_each(["é", "", "ab"])
    assert np.array_equal(words.vectors(make()), words.vectors(["é", "", "ab"]))


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pl.Series, pa.array])
def test_a_column_in_which_every_text_is_missing(kind):
    assert Tokenizer()(kind([np.nan, np.nan]))["length"].tolist() == [0, 0]
    with pytest.raises(TypeError):
        Tokenizer()(kind([np.nan, 1.5]))


@pytest.mark.parametrize(
    "kind", [list, pd.Series, pl.Series, pa.array, lambda s: pa.array(s).to_pandas()]
)
def test_a_missing_sentence_has_no_words(kind):
    batch = Tokenizer()(kind([None, ["a", "b"], []]), is_split_into_words=True)
    assert batch["length"].tolist() == [0, 3, 0]


@pytest.mark.parametrize(
    "kind", [dict, collections.UserDict, pd.DataFrame, pl.DataFrame, datasets.Dataset.from_dict]
)
def test_a_table_is_not_taken_for_its_keys(kind):
    for split in (False, True):
        with pytest.raises(TypeError, match="one .*column"):
            Tokenizer()(kind({"text": ["a"]}), is_split_into_words=split)


def test_a_series_is_read_as_its_list():
    series = pd.Series(["a\udc80"], dtype=object)
    assert Tokenizer(invalid="replace")(series)["input_ids"].tolist() == [[97, 0xFFFD - 0x800]]
    code = """import sys; sys.modules["pyarrow"] = None
import pandas, runebook
assert runebook.Tokenizer()(pandas.Series(["ab", None]))["length"].tolist() == [2, 0]"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("method", ["__arrow_c_stream__", "__arrow_c_array__"])
def test_a_consumed_capsule_is_an_error(method):
    column = pa.array(["a"]) if "array" in method else pa.chunked_array([["a"]])
    for consume in (Tokenizer(), pa.array if "array" in method else pa.chunked_array):
        capsules = getattr(column, method)()
        producer = type("Producer", (), {method: lambda *_, own=capsules, **__: own})()
        consume(producer)
        with pytest.raises(runebook.Error, match="consumed"):
            Tokenizer()(producer)
