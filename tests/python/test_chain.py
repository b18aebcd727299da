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
import safetensors.torch
import torch
from runebook import _chain_layers
from runebook.torch import ChainHead

ROOT = Path(__file__).resolve().parents[2]


def sharp_head(line, **options):
    torch.manual_seed(0)
    head = ChainHead(line, 6, 9, **options)
    head.output.weight.data *= 6
    head.prefix.bias.data.normal_(std=0.3)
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
        "prefix.bias",
        "extra_gain.bias",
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
    assert all(weight.grad.any() for weight in head.parameters() if weight.requires_grad)


def test_bad_input_names_its_row():
    head, states = sharp_head("coprime-1"), torch.zeros(2, 6)
    with pytest.raises(runebook.RowError, match="row 1: the id"):
        head.log_prob(states, torch.tensor([5, 135]))
    states[1, 0] = torch.nan
    for call in (lambda x: head.log_prob(x, torch.tensor([5, 6])), head.sample, head.greedy):
        with pytest.raises(runebook.RowError, match="row 1.*NaN"):
            call(states)


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("segment-4", None),
        ("segment-4", "ab"),
        ("wide-4", None),
        ("european", None),
        ("rs-3", "aé世"),
        ("segment-1", None),
    ],
)
def test_the_loss_in_fixed_shapes_is_the_same(line, allowed, monkeypatch):
    head = sharp_head(line, allowed=allowed)
    ids = torch.cat([torch.randint(head.chain.codebook.size, (200,)), torch.tensor([97, 0, -100])])
    states = torch.randn(203, 6).index_fill(0, torch.tensor([201, 202]), torch.nan)

    def results():
        logs = head.log_prob(states, ids)
        weights = [
            weight for weight in head.parameters() if weight.numel() and weight.requires_grad
        ]
        return logs, torch.autograd.grad(logs[logs.isfinite()].sum(), weights)

    expected = results()
    monkeypatch.setattr(_chain_layers, "is_eager_on_cpu", lambda _: False)
    torch.testing.assert_close(results(), expected, atol=1e-4, rtol=1e-4)


def test_the_loss_is_one_graph_and_reads_no_value():
    head, ids = sharp_head("segment-4"), torch.tensor([[97, 0x4E16, 0], [0x1EE00, 233, -100]])
    states = torch.randn(2, 3, 6)
    compiled = torch.compile(head, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(states, ids), head(states, ids))
    with pytest.raises(RuntimeError, match="out of range"):
        compiled(states, ids - 1)
    # A meta tensor has no values, so any wait for a device would fail here.
    head.to("meta")(states.to("meta"), ids.to("meta")).backward()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_the_head_on_a_gpu():
    head, ids, states = sharp_head("segment-4"), torch.tensor([97, 0x4E16, 0]), torch.randn(3, 6)
    expected = head(states, ids), head.greedy(states), head.log_softmax(states, "a世")
    head, ids, states = head.cuda(), ids.cuda(), states.cuda()
    found = head(states, ids), head.greedy(states), head.log_softmax(states, "a世")
    torch.testing.assert_close(found, expected, check_device=False, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(torch.compile(head, fullgraph=True)(states, ids), found[0])
    torch.cuda.set_sync_debug_mode("error")
    try:
        head(states, ids).backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(
    ("line", "own"), [("segment-3", None), ("coprime-3", None), ("segment-3", "aé世界")]
)
def test_an_allowed_set_in_a_call_masks_one_softmax(line, own, dtype):
    head, states = sharp_head(line, allowed=own, dtype=dtype), torch.randn(2, 3, 6, dtype=dtype)
    allowed = "世ab丗é"
    ids = torch.tensor(sorted(map(ord, allowed)))
    expected = head.log_prob(
        states[..., None, :].expand(2, 3, 5, 6), ids.expand(2, 3, 5)
    ).log_softmax(-1)
    for same in (allowed, allowed.encode(), ids, ids[None].numpy(), {*allowed}):
        torch.testing.assert_close(head.log_softmax(states, same), expected)
    assert torch.equal(head.greedy(states, allowed=allowed), ids[expected.argmax(-1)])
    torch.testing.assert_close(
        head.top_k(states, 2, allowed=allowed)[1], expected.topk(2).values.float()
    )
    assert set(head.sample(states, temperature=9, allowed=allowed).flatten().tolist()) <= set(
        ids.tolist()
    )
    targets = torch.tensor([[97, 0, 233]] * 2)
    loss = head(states, targets, allowed=allowed)
    torch.testing.assert_close(loss, -(expected[:, 0, 0] + expected[:, 2, 2]).mean() / 2)
    assert torch.autograd.grad(loss, head.columns)[0].isfinite().all()
    assert head.log_prob(states, targets + 2 * (targets == 97), allowed=allowed)[0, 0] == -torch.inf


def test_a_head_with_its_own_set_serves_ctc():
    head = sharp_head(runebook.Tokenizer(special_tokens="blank"), allowed=[97, 0x4E16, 1112071])
    logs = head.log_softmax(torch.randn(7, 1, 6))
    torch.nn.functional.ctc_loss(logs, torch.tensor([[0, 1]]), [7], [2], blank=2).backward()
    assert head.projection.weight.grad.isfinite().all() and head.projection.weight.grad.any()
    with pytest.raises(runebook.Error, match="PAD has no probability"):
        head.log_softmax(torch.randn(6), [0, 97])
    with pytest.raises(runebook.Error, match="needs an allowed set"):
        sharp_head("segment-1").log_softmax(torch.randn(6))


def test_weights_keep_their_numbers_in_another_head():
    states, ids = torch.randn(3, 6), torch.tensor([97, 233, 0x4E16])
    for source in (
        sharp_head("segment-4"),
        sharp_head("segment-4", prefix_weights=0, gains=(1, 1)),
    ):
        for weights in (dict(source.named_parameters()), source.state_dict()):
            head = ChainHead("segment-4", 6, 9)
            head.load_state_dict(weights)
            assert torch.equal(head.log_prob(states, ids), source.log_prob(states, ids))
    with pytest.raises(RuntimeError, match="belong to the code .* allowed=97-98"):
        head.load_state_dict(sharp_head("segment-4", allowed="ab").state_dict())


def test_searches_read_the_weights_in_place(monkeypatch):
    head, states = sharp_head("segment-4"), torch.randn(9, 6)
    head.greedy(states)
    monkeypatch.setattr(head, "_as_model", None)
    head.output.bias.data[97] = 1000  # This leaves no trace that a cache could notice.
    assert head.greedy(states).tolist() == head.sample(states.T.contiguous().T).tolist() == [97] * 9


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_generation(dtype):
    head = sharp_head("segment-3", allowed="a世é.", dtype=dtype)
    table = torch.randn(101, 6, dtype=dtype) / 3
    prompts = runebook.Tokenizer()(["ab", "世", "xyz"])["input_ids"]
    cache = None

    def state_of(ids):
        return table[ids.sum(-1) % 101]

    def step(ids, parents):
        nonlocal cache
        cache = ids.sum(-1) if parents is None else cache[parents] + ids[:, -1]
        assert torch.equal(cache, ids.sum(-1))
        return state_of(ids)

    greedy = head.generate(step, prompts, max_new_tokens=5, stop=".")
    for prompt, new in zip(torch.from_numpy(prompts), greedy.tolist(), strict=True):
        own = []
        while len(own) < 5 and own[-1:] != [46]:
            own.append(int(head.greedy(state_of(torch.cat([prompt, torch.tensor(own).int()])))))
        assert new == own + [0] * (len(new) - len(own))

    texts = torch.cartesian_prod(*[torch.from_numpy(head.chain.allowed).long()] * 3)
    logs = head.log_prob(table[(texts.cumsum(1) - texts + 195) % 101], texts).sum(1)
    beams = head.generate(step, prompts, max_new_tokens=3, stop=[], num_beams=16)
    assert torch.equal(beams[0], texts[logs.argmax()])

    def draw(seed):
        generator = torch.Generator().manual_seed(seed)
        return head.generate(
            step, prompts, do_sample=True, temperature=5, generator=generator
        ).tolist()

    assert draw(1) == draw(1) != draw(2)
    for call, message in (
        (lambda: head.generate(step, prompts, top_p=0.9), "need do_sample"),
        (lambda: head.generate(lambda *_: (table,), prompts, stop=46), "one tensor, not tuple"),
        (lambda: head.generate(step, ["ab"]), "a row of ids"),
        (lambda: head.generate(step, [97, 98]), "a row of ids"),
        (lambda: head.generate(lambda *_: table, prompts), "101 states for 3 sequences"),
    ):
        with pytest.raises((TypeError, runebook.Error), match=message):
            call()


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("segment-4", {}),
        ("rs-2", {"allowed": "abcé"}),
        ("segment-4", {"prefix_weights": 0, "gains": (1, 1)}),
        ("segment-1", {"gains": (1, 1)}),
    ],
)
def test_a_saved_head_is_the_same(tmp_path, line, options):
    head = sharp_head(line, **options)
    head.save(tmp_path / "x.head")
    safetensors.torch.save_model(torch.nn.ModuleDict({"lm": head}), tmp_path / "x.safetensors")
    for loaded in (
        ChainHead.load(tmp_path / "x.head"),
        ChainHead.load(tmp_path / "x.safetensors", "lm"),
    ):
        torch.testing.assert_close(loaded.state_dict(), head.state_dict(), rtol=0, atol=0)
    with pytest.raises(runebook.Error, match="give the head's name"):
        ChainHead.load(tmp_path / "x.safetensors")
    with pytest.raises(runebook.Error, match="no chain head has the name 'x'; the file has 'lm'"):
        ChainHead.load(tmp_path / "x.safetensors", "x")


@pytest.mark.parametrize("ranges", ["", "9-8", "97-99,98-98", "97-99999999", "x"])
def test_damaged_allowed_ids_are_refused(tmp_path, ranges):
    state = sharp_head("segment-1").state_dict()
    state["_extra_state"] = torch.tensor([*f"segment-1 allowed={ranges}".encode()]).int()
    safetensors.torch.save_file(state, tmp_path / "x")
    with pytest.raises(runebook.Error, match="allowed ids are damaged"):
        ChainHead.load(tmp_path / "x", "")


def test_the_example_learns_a_text_and_cpp_writes_the_same(tmp_path):
    (tmp_path / "text").write_text("Grüße, 世界!\n" * 20)
    script = ROOT / "examples" / "python" / "character_model.py"
    command = [
        sys.executable,
        script,
        "text",
        "--steps",
        "60",
        "--prompt",
        "üße",
        "--save",
        "x.safetensors",
    ]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    greedy = printed.partition("Greedy:\n")[2]
    assert greedy.startswith("üße, 世界!\nGrüße, 世界")
    program = Path(os.environ.get("RUNEBOOK_BIN", ROOT / "build" / "bin")) / "example_generate"
    assert (
        subprocess.check_output([program, "x.safetensors", "üße"], cwd=tmp_path, text=True)
        == greedy
    )
