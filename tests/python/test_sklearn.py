"""The vectorizer keeps scikit-learn's contracts, and counts what its vectorizers count."""

import pickle

import numpy as np
import pandas as pd
import pytest
import runebook
import scipy.sparse
from runebook.sklearn import NgramVectorizer
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks, get_tags
from test_containers import CONTAINERS

TEXTS = ["Crème Brûlée", "", "Привет, мир! ёж", "世界世界 😀", "aaaa" * 99]


def assert_same(a, b):
    assert a.shape == b.shape and (a != b).nnz == 0


def test_the_options_have_the_defaults_of_hashing():
    ours, theirs = NgramVectorizer().get_params(), HashingVectorizer().get_params()
    assert ours == {name: theirs[name] for name in ours if name != "n_jobs"} | {"n_jobs": None}
    assert get_tags(NgramVectorizer()) == get_tags(HashingVectorizer())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"norm": "l1", "dtype": np.float32},
        {"norm": None, "dtype": np.int64, "lowercase": False},
        {"binary": True, "strip_accents": "unicode"},
        {"strip_accents": "ascii", "n_features": 2**18},
    ],
)
def test_the_values_are_those_of_hashing_in_other_columns(options):
    ours = NgramVectorizer(**options).transform(TEXTS)
    theirs = HashingVectorizer(analyzer="char", alternate_sign=False, **options).transform(TEXTS)
    assert (type(ours), ours.shape, ours.dtype) == (type(theirs), theirs.shape, theirs.dtype)
    assert ours.indices.dtype == np.int32
    for own, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(np.sort(own.data), np.sort(other.data), rtol=1e-6)


def test_the_rows_are_sums_of_the_code_that_is_saved(tmp_path):
    vectorizer = NgramVectorizer(ngram_range=(2, 4), n_features=5000, norm=None)
    vectorizer.save(tmp_path / "v")
    code = runebook.NgramCode((tmp_path / "v").read_text().split()[0])
    texts = [*TEXTS, "ab" * 50_000] * 3
    rows = pickle.loads(pickle.dumps(vectorizer.set_params(n_jobs=2))).transform(texts)
    assert scipy.sparse.csr_array((rows.data, rows.indices, rows.indptr)).has_canonical_format
    expected = [code.sparse(text.lower()).sum(0) for text in texts]
    assert np.array_equal(rows.toarray()[:, : code.dimension], expected)


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container(make):
    vectorizer = NgramVectorizer(ngram_range=(1, 2))
    assert_same(vectorizer.fit_transform(make()), vectorizer.transform(["é", "", "ab"]))


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_mixin_order",
    ],
)
def test_the_checks_that_need_no_numbers_as_input(check):
    """`check_estimator` runs hardly any check on a transformer of text."""
    getattr(estimator_checks, check)("NgramVectorizer", NgramVectorizer())


@pytest.mark.filterwarnings("ignore")
def test_pipelines_columns_and_grid_search():
    estimator_checks.check_estimator(NgramVectorizer())
    # The letters are the same in both classes, so only longer n-grams tell them apart.
    table = pd.DataFrame({"text": ["abab", "aabb"] * 6, "size": 1.0})
    columns = make_column_transformer(
        (NgramVectorizer(n_features=999), "text"), remainder="passthrough"
    )
    model = make_pipeline(columns, TfidfTransformer(), LinearSVC())
    option = "columntransformer__ngramvectorizer__ngram_range"
    search = GridSearchCV(model, {option: [(1, 1), (1, 3)]}, cv=2).fit(table, [0, 1] * 6)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]
    assert make_pipeline(NgramVectorizer()).transform([]).shape == (0, 2**20)


def test_bad_input_is_named():
    for options, message in (
        ({"ngram_range": 3}, "must be a pair"),
        ({"ngram_range": (0, 2)}, "ngram_range must be from 1 to 8"),
        ({"n_features": 2**23}, "n_features must be from 1 to 4194304"),
        ({"norm": "max"}, "norm must be one of"),
        ({"strip_accents": str.lower}, "strip_accents must be one of"),
        ({"decode_error": "ignore"}, "decode_error must be"),
        ({"dtype": int}, "cannot hold"),
        ({"dtype": np.uint8, "norm": None}, "cannot hold"),
    ):
        with pytest.raises(ValueError, match=message):
            NgramVectorizer(**options).fit(TEXTS)
    for wrong in ("one text", pd.DataFrame({"text": TEXTS}), ["a", 1]):
        with pytest.raises((TypeError, ValueError), match="must be"):
            NgramVectorizer().transform(wrong)
    with pytest.raises(runebook.TextError, match="string 1, byte offset 2"):
        NgramVectorizer().transform([b"a", b"ab\xff"])
    lenient = NgramVectorizer(decode_error="replace")
    assert_same(lenient.transform([b"\xff"]), lenient.transform(["\ufffd"]))
