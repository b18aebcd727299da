"""Chains, and the chain head in PyTorch against that in C++."""

import copy
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import runebook
import torch
from runebook.torch import ChainHead

ROOT = Path(__file__).resolve().parents[2]


def sharp_head(line, **options):
    torch.manual_seed(0)
    head = ChainHead(line, 6, 9, **options)
    head.output.weight.data *= 6
    return head


def all_log_probs(head, state):
    ids = torch.arange(head.chain.codebook.size)
    return (
        head.log_prob(state.expand(len(ids), -1), ids).detach().index_fill(0, ids[:1], -torch.inf)
    )


def test_a_chain_over_a_function():
    chain = pickle.loads(pickle.dumps(runebook.Chain("segment-4", allowed="aé世")))
    assert chain.widths == [256, 64, 64, 64]
    assert chain.steps("aé").tolist() == [[97, -100, -100, -100], [0xC3, 0x29, -100, -100]]
    assert chain.steps([-100]).tolist() == [[-100] * 4]
    assert chain.next().tolist() == [97, 0xC3, 0xE4]
    assert (chain.find(chain.steps("世")[0]), chain.find([98]), chain.find([-1])) == (
        0x4E16,
        None,
        None,
    )

    def model(rows, prefixes):
        return np.arange(chain.widths[prefixes.shape[1]]) * (rows[:, None] - 1)

    assert chain.top_k(model, 3, 1)[0].tolist() == [[97], [97], [0x4E16]]
    assert chain.log_probabilities(model, "bé").tolist() == pytest.approx([-np.inf, -np.log(3)])
    assert chain.sample(model, 3, seed=1)[[0, 2]].tolist() == [97, 0x4E16]
    with pytest.raises(ZeroDivisionError):
        chain.sample(lambda rows, prefixes: 1 / 0, 1)
    with pytest.raises(runebook.Error, match="segment-4"):
        runebook.Chain("choose-4")


@pytest.mark.parametrize(
    ("line", "allowed"),
    [("segment-3", None), ("rs-3", None), ("european", None), ("wide-4", "ab世😀")],
)
def test_the_head_is_a_distribution_and_finds_its_best(line, allowed):
    head, states = sharp_head(line, allowed=allowed), torch.randn(2, 1, 6)
    logs = all_log_probs(head, states[1])
    assert logs.double().exp().sum().item() == pytest.approx(1, abs=1e-5)
    ids, scores = head.top_k(states, 4)
    assert ids[1, 0].tolist() == logs.topk(4).indices.tolist()
    torch.testing.assert_close(scores[1, 0], logs.topk(4).values)
    assert head.greedy(states).tolist() == ids[..., 0].tolist()


def test_draws_follow_the_probabilities_and_the_seed():
    head, state = sharp_head("coprime-1"), torch.randn(6)
    states = state.expand(20000, -1)
    draws = head.sample(states, temperature=0.7, generator=torch.Generator().manual_seed(3))
    expected = (all_log_probs(head, state) / 0.7).softmax(0)
    torch.testing.assert_close(draws.bincount(minlength=135) / 20000, expected, atol=0.012, rtol=0)
    assert torch.equal(
        draws, head.sample(states, temperature=0.7, generator=torch.Generator().manual_seed(3))
    )
    assert set(head.sample(states[:500], top_k=3).tolist()) == set(
        expected.topk(3).indices.tolist()
    )


def test_independent_blocks_take_top_k_and_top_p():
    book = runebook.Codebook("chars:61-63/onehot")
    logits = np.full((300, book.dimension), -np.inf)
    logits[:, 33:] = np.log([0.5, 0.3, 0.2])
    assert (
        set(book.sample(logits, top_k=2, seed=0))
        == set(book.sample(logits, top_p=0.7, seed=0))
        == {33, 34}
    )


def test_the_loss_skips_padding_and_has_the_right_gradient():
    head = sharp_head("segment-4", dtype=torch.float64)
    ids = torch.tensor([[97, 0x4E16, 0], [0x1EE00, 233, -100]])
    states = torch.randn(2, 3, 6, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: head(x, ids), (states,))
    assert head(states, ids).item() == pytest.approx(
        -head.log_prob(states, ids)[:, :2].mean().item()
    )
    assert head(states[:0], ids[:0]).item() == 0
    half = copy.deepcopy(head).bfloat16()
    assert half(states.bfloat16(), ids).item() == pytest.approx(head(states, ids).item(), rel=0.05)
    assert half.sample(states.bfloat16()).shape == (2, 3)
    assert set(head.state_dict()) == {
        "_extra_state",
        "projection.weight",
        "projection.bias",
        "columns",
        "output.weight",
        "output.bias",
    }


def test_the_head_survives_the_ways_of_pytorch():
    head, states, ids = sharp_head("segment-2"), torch.randn(3, 6), torch.tensor([97, 156, 156])
    empty = ChainHead("segment-2", 6, 9, device="meta").to_empty(device="cpu")
    empty.load_state_dict(head.state_dict())
    assert empty(states, ids) == head(states, ids) == head(states, ids.to(torch.uint8))
    with torch.autocast("cpu"):
        head.greedy(states)
        loss = head(states, ids)
    loss.backward()
    assert all(weight.grad.any() for weight in head.parameters())


def test_bad_input_names_its_row():
    head, states = sharp_head("coprime-1"), torch.zeros(2, 6)
    with pytest.raises(runebook.RowError, match="row 1: the id"):
        head.log_prob(states, torch.tensor([5, 135]))
    states[1, 0] = torch.nan
    for call in (lambda x: head.log_prob(x, torch.tensor([5, 6])), head.sample, head.greedy):
        with pytest.raises(runebook.RowError, match="row 1.*NaN"):
            call(states)


def test_a_saved_head_gives_the_same_in_python_and_in_cpp(tmp_path):
    head, states = sharp_head("segment-4"), torch.randn(5, 6)
    head.save(tmp_path / "x.head")
    np.save(tmp_path / "states.npy", states.numpy())
    ids, logs = head.top_k(states, 1)
    torch.testing.assert_close(
        ChainHead.load(tmp_path / "x.head").log_prob(states, ids[:, 0]), logs[:, 0]
    )
    program = (
        Path(os.environ.get("RUNEBOOK_BIN", ROOT / "build" / "bin")) / "example_next_character"
    )
    printed = subprocess.check_output([program, "x.head", "states.npy"], cwd=tmp_path, text=True)
    rows = [line.split("\t") for line in printed.splitlines()]
    assert [int(row[0]) for row in rows] == ids[:, 0].tolist()
    assert [float(row[1]) for row in rows] == pytest.approx(logs[:, 0].tolist(), abs=1e-4)

    sharp_head("rs-2", allowed="abc").save(tmp_path / "x.head")
    assert ChainHead.load(tmp_path / "x.head").chain.allowed.tolist() == [97, 98, 99]
    with pytest.raises(runebook.Error, match="not a chain head"):
        ChainHead.load(tmp_path / "states.npy")


def test_the_example_learns_a_text(tmp_path):
    (tmp_path / "text").write_text("Grüße, 世界! " * 20)
    script = ROOT / "examples" / "python" / "character_model.py"
    command = [sys.executable, script, "text", "--steps", "60", "--head", "x.head"]
    assert "世界! Grüße, 世界" in subprocess.check_output(command, cwd=tmp_path, text=True)
    assert ChainHead.load(tmp_path / "x.head").in_features == 128
