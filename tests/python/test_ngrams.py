import pickle

import numpy as np
import pytest
import runebook
import torch


def defined_rows(code, ids):
    """The definition in docs/codes.md, in Python's own integers."""
    moduli = [(n, m) for n, some in code.moduli.items() for m in some]
    offsets = np.cumsum([0] + [m for _, m in moduli])
    rows = []
    for t, own in enumerate(ids):
        spelled = [sum(int(ids[t - j]) << 21 * j for j in range(min(n, t + 1))) for n, _ in moduli]
        ones = [x % m for x, (_, m) in zip(spelled, moduli, strict=True)] + offsets[:-1]
        rows.append(ones if own != 0 else [code.dimension] * len(moduli))
    return np.array(rows, np.int64).reshape(len(ids), len(moduli))


@pytest.mark.parametrize("code", [runebook.NgramCode(), runebook.NgramCode("2-gram:7,9+5-gram:11")])
@pytest.mark.parametrize("side", ["left", "right"])
def test_each_sequence_of_a_batch_follows_the_definition(code, side):
    texts = ["Grüße, 世界 🌍", "", "a", "twelve chars"]
    batch = runebook.Tokenizer(padding_side=side)(texts)
    expected = np.stack([defined_rows(code, ids) for ids in batch["input_ids"]])
    for source in (batch, batch["input_ids"], torch.tensor(batch["input_ids"]).long()):
        assert np.array_equal(code.indices(source), expected)
    for text, rows, mask in zip(texts, expected, batch["attention_mask"], strict=True):
        assert np.array_equal(code.indices(text), rows[mask == 1])
        assert np.array_equal(code.indices(text.encode()), rows[mask == 1])

    sparse = code.sparse(batch, np.int8)
    assert sparse.shape == (batch["input_ids"].size, code.dimension)
    assert np.array_equal(sparse.indices, expected[expected < code.dimension])
    assert np.array_equal(sparse.sum(axis=1), batch["attention_mask"].ravel() * code.max_weight)


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3), (2, 3, 1)])
def test_any_shape_keeps_its_axes(shape):
    assert runebook.NgramCode(2).indices(np.ones(shape, int)).shape == (*shape, 16)


def test_a_code_is_its_line():
    code = runebook.NgramCode(n=2, rows=2048)
    assert (code.n, code.max_weight, code.tells_all_apart) == (2, 16, True)
    assert code.dimension <= 2048 * 8
    copies = (
        runebook.NgramCode(code.line),
        runebook.NgramCode(code),
        pickle.loads(pickle.dumps(code)),
    )
    assert {*copies} == {code}
    assert code != runebook.NgramCode()


def test_bad_input_names_its_cause():
    code = runebook.NgramCode()
    with pytest.raises(runebook.RowError, match="row 3: the id 1116167"):
        code.indices([[1, 2], [3, 1116167]])
    with pytest.raises(runebook.TextError, match="offset 1"):
        code.sparse(b"a\xff")
    with pytest.raises(runebook.Error, match="an axis"):
        code.indices(np.int64(5))
    with pytest.raises(runebook.Error, match="without padding"):
        code.indices(runebook.Tokenizer(padding=False)(["ab", "cd"]))
    with pytest.raises(runebook.Error, match="neither rows"):
        runebook.NgramCode(code.line, rows=5)
    with pytest.raises(TypeError, match="n must be a whole number"):
        runebook.NgramCode(2.5)
