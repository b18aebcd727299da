"""The layer from ids to vectors: its two routes, its graphs, and its files."""

import copy
import pickle

import numpy as np
import onnxruntime
import pytest
import runebook
import safetensors.torch
import torch
from runebook import _kernels, _tensor_codes
from runebook.torch import ChainHead, CodeEmbedding, TextEmbedding
from torch.nn.utils import parametrizations

pytestmark = pytest.mark.filterwarnings("ignore")

SMALL = runebook.NgramCode(n=3, rows=256)
CODES = [
    SMALL.line,
    runebook.NgramCode(n=1, rows=64, slices=2).line,
    runebook.NgramCode(n=8, rows=4096, slices=1).line,
    "2-gram:70001,3+4-gram:5,7",
    "wide-4",
    "segment-4",
]
SENTENCES = [
    ["Grüße", "aus", "Köln"],
    [],
    ["世界", "😀"],
    ["a", "longer", "text", "than", "others"],
]


def batch_of(sentences, **options):
    batch = runebook.Tokenizer(**options)(sentences, is_split_into_words=True)
    return torch.from_numpy(batch["input_ids"]).long(), torch.from_numpy(batch["word_ids"]).long()


IDS, WORDS = batch_of(SENTENCES)


@pytest.fixture(params=["kernels", "tensors"])
def route(request, monkeypatch):
    if request.param == "tensors":
        monkeypatch.setattr(_kernels, "can_run", lambda *_: False)


def by_definition(layer, ids):
    code = layer.code
    weight = torch.cat([layer.weight, layer.weight.new_zeros(1, layer.weight.shape[1])])
    rows = weight[torch.from_numpy(code.indices(ids)).long()]
    if isinstance(code, runebook.Codebook):
        return rows.sum(-2)
    orders = rows.flatten(-2).unflatten(-1, (-1, layer.embedding_dim)).unbind(-2)
    base = 1 if layer.equal_orders else 2
    return sum(order / base ** (n - 1) for n, order in zip(code.moduli, orders, strict=True))


def assert_same_with_gradient(layer, vectors, expected):
    torch.testing.assert_close(vectors, expected)
    upstream = torch.randn_like(vectors)
    gradients = (torch.autograd.grad(y, layer.weight, upstream) for y in (vectors, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_both_routes_follow_the_definition(route, code, dtype):
    torch.manual_seed(0)
    layer = TextEmbedding(24, code, std=1, equal_orders=dtype == torch.float64, dtype=dtype)
    ids = torch.randint(1112071, (3, 2, 200)) // torch.tensor([1, 20, 200_000])[:, None, None]
    assert_same_with_gradient(layer, layer(ids), by_definition(layer, ids))


@pytest.mark.parametrize("letters", [3, 24, 5000])
def test_repeated_ngrams_are_computed_once_with_the_same_result(letters):
    torch.manual_seed(0)
    layer, ids = TextEmbedding(8, SMALL, dtype=torch.float64), torch.randint(letters, (300, 101))
    assert_same_with_gradient(layer, layer(ids), by_definition(layer, ids))


@pytest.mark.parametrize("code", [SMALL, "wide-4"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_pooling(route, code, side):
    layer = TextEmbedding(8, code, std=1)
    ids, word_ids = batch_of(SENTENCES, padding_side=side, add_special_tokens=True)
    words, texts = torch.zeros(4, 5, 8), torch.zeros(4, 8)
    for i, sentence in enumerate(SENTENCES):
        rows = by_definition(layer, ids[i][ids[i] != 0])
        texts[i] = rows.sum(0) / len(rows) ** 0.5
        sizes = [len(word) + 1 for word in sentence]
        for j, own in enumerate(rows[1 : 1 + sum(sizes)].split(sizes)):
            words[i, j] = own.sum(0) / len(own) ** 0.5
    pooled = torch.cat([layer(ids, pool=word_ids), layer(ids, pool="text")[:, None]], 1)
    assert_same_with_gradient(layer, pooled, torch.cat([words, texts[:, None]], 1))
    assert torch.equal(layer(ids, word_ids, words=7)[:, :5], pooled[:, :5])
    with pytest.raises(runebook.RowError, match="word id"):
        layer(ids, word_ids, words=4)


def test_word_ids_in_one_run_may_come_in_any_order(monkeypatch):
    torch.manual_seed(0)
    layer = TextEmbedding(8, SMALL, std=1, dtype=torch.float64)
    ids, word_ids = torch.randint(3, (5, 300)), torch.randint(6, (5, 300))
    word_ids[:, :9] = word_ids[:, -9:] = -3
    vectors = layer(ids, word_ids)
    monkeypatch.setattr(_kernels, "can_run", lambda *_: False)
    assert_same_with_gradient(layer, vectors, layer(ids, word_ids))


@pytest.mark.parametrize("code", CODES)
def test_it_goes_on_from_earlier_ids(route, code):
    layer = TextEmbedding(8, code, std=1)
    steps = [layer(IDS[:, t : t + 1], earlier=IDS[:, :t]) for t in range(IDS.shape[1])]
    torch.testing.assert_close(torch.cat(steps, 1), layer(IDS))
    longer = torch.stack([layer(torch.cat([own[own != 0], IDS[0, :2]]))[-2:] for own in IDS])
    torch.testing.assert_close(layer(IDS[0, :2].expand(4, 2), earlier=IDS), longer)
    rest = layer(IDS[3, 5:], "text", earlier=IDS[3, :5])
    torch.testing.assert_close(rest, layer(IDS[3])[5:].sum(0) / (IDS.shape[1] - 5) ** 0.5)


def test_any_shape_dtype_and_device(route):
    layer = copy.deepcopy(pickle.loads(pickle.dumps(TextEmbedding(8, SMALL))))
    for ids in (IDS[0], IDS[None], IDS[:0], IDS[:, :0], IDS[:, ::2], IDS.int(), IDS[:1].byte()):
        torch.testing.assert_close(layer(ids), by_definition(layer, ids.long()))
        assert layer(ids, "text").shape == (*ids.shape[:-1], 8)
        assert layer(ids, torch.full(ids.shape, -1)).shape == (*ids.shape[:-1], 0, 8)
    expected = layer(IDS, WORDS)
    for dtype in (torch.float16, torch.bfloat16):
        narrow = copy.deepcopy(layer).to(dtype)
        torch.testing.assert_close(narrow(IDS, WORDS), expected.to(dtype), atol=1e-3, rtol=0.02)
        narrow(IDS).sum().backward()
        assert narrow.weight.grad.dtype == dtype
    assert TextEmbedding(8, device="meta")(IDS.to("meta"), "text").is_meta


def test_the_defaults():
    torch.manual_seed(0)
    for width in (64, 100, 7):
        layer = TextEmbedding(width)
        assert 8000 * width < layer.weight.numel() <= 8192 * width
        vectors = layer(torch.randint(1, 5000, (2000,)))
        assert vectors.std().item() == pytest.approx(0.02, rel=0.1)


@pytest.mark.parametrize(
    "line",
    [
        *runebook.PRESETS,
        "utf8:4/binary:30+utf8bits+length",
        "utf8:3;" + ",".join(map(str, range(70))) + "/segment+cycle:9+utf8bits+choose:37,4",
        "chars:41-5A@99;a,b/segment+onehot",
        "utf8:2/segment:4+onehot+choose:40,38+choose:300,12",
        "chars:1F600,0,41-5A,4E16@99/segment+utf8bits+cycle:7+onehot+rs:8,5,2",
    ],
)
def test_the_tensor_formulas_give_the_bits_of_every_family(line):
    book = runebook.Codebook(line)
    edges = [np.arange(at - 20, at + 20) for at in (0x800, 0xD800, 0xF800, book.size)]
    ids = np.concatenate([np.arange(300), *edges, np.arange(0, book.size, 997)])
    ids = ids[(ids > 0) & (ids < book.size)]
    columns = _tensor_codes.formula_of(book)(torch.from_numpy(ids))
    dense = torch.zeros(len(ids), book.dimension + 1).scatter_add(1, columns + 1, columns * 0.0 + 1)
    assert np.array_equal(dense[:, 1:], book.dense(ids))


@pytest.mark.parametrize("bad", [-1, 1116167, 2**32 + 97])
def test_an_id_out_of_range_is_named(route, bad):
    with pytest.raises(runebook.RowError, match=r"row 3: the id .*is out of range"):
        TextEmbedding(8, SMALL)(torch.tensor([[97, 98], [99, bad]]))


def test_bad_arguments_are_named():
    layer, trigrams = TextEmbedding(8, "segment-1"), TextEmbedding(8, SMALL)
    pair = runebook.Tokenizer()([["a"]], [["b"]], is_split_into_words=True)
    for call, message in (
        (lambda: layer(torch.tensor([135])), "ids run from 0 to 134"),
        (lambda: layer(IDS.numpy()), "from_numpy"),
        (lambda: layer(IDS.float()), "must hold integers"),
        (lambda: layer(IDS[0, 0]), "needs an axis"),
        (lambda: layer(IDS, "word"), "pool must be"),
        (lambda: layer(IDS, WORDS[0]), "must have the shape"),
        (lambda: layer(IDS, "text", words=3), "words needs"),
        (lambda: layer(IDS, WORDS, words=-1), "words must be from 0"),
        (lambda: trigrams(IDS, earlier=IDS[:1]), "earlier must have"),
        (lambda: trigrams(IDS - 72, earlier=IDS), "row 0: the id -1"),
        (
            lambda: trigrams(*(torch.from_numpy(pair[k]) for k in ("input_ids", "word_ids"))),
            "row 2: .* number the words",
        ),
        (lambda: TextEmbedding(1000, 64), "after the width comes"),
        (lambda: TextEmbedding(12, SMALL), "multiple of the code's 8 slices"),
        (lambda: TextEmbedding(8, "1-gram:3,5+2-gram:7"), "as many moduli"),
        (lambda: TextEmbedding(SMALL, 8), "embedding_dim must be"),
    ):
        with pytest.raises((TypeError, runebook.Error), match=message):
            call()


def test_threads_change_no_bit():
    torch.manual_seed(0)
    layer, ids = TextEmbedding(64, SMALL), torch.randint(9, (60, 999))
    results, threads = [], torch.get_num_threads()
    for count in (1, 3):
        torch.set_num_threads(count)
        vectors = torch.cat([layer(ids), layer(ids, ids)], 1)
        results.append((vectors, *torch.autograd.grad(vectors, layer.weight, vectors)))
    torch.set_num_threads(threads)
    torch.testing.assert_close(*results, rtol=0, atol=0)


def test_transforms_and_higher_derivatives():
    layer = TextEmbedding(2, "1-gram:3,5+2-gram:7,9", dtype=torch.float64)

    def call(weight):
        return torch.func.functional_call(layer, {"weight": weight}, (IDS, WORDS))

    assert torch.autograd.gradcheck(call, layer.weight, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(lambda weight: call(weight).square(), layer.weight)
    torch.testing.assert_close(torch.vmap(layer)(IDS), layer(IDS))
    before = layer(IDS)
    torch.testing.assert_close(parametrizations.weight_norm(layer)(IDS), before)


class Everything(torch.nn.Module):
    def __init__(self, code):
        super().__init__()
        self.layer = TextEmbedding(8, code, std=1)

    def forward(self, ids, word_ids):
        layer = self.layer
        last = layer(ids[:, -1:], earlier=ids[:, :-1])
        return layer(ids), layer(ids, word_ids), layer(ids, "text"), last


SHAPES = ({0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC},) * 2
EXAMPLE = batch_of([["an", "example"], ["b"]])


@pytest.mark.parametrize("code", [SMALL, "wide-4"])
def test_compile_and_export(route, code):
    model = Everything(code)
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    compiled(*EXAMPLE)
    program = torch.export.export(model, EXAMPLE, dynamic_shapes=SHAPES)
    assert "runebook." not in program.graph_module.code
    torch.testing.assert_close(program.module()(IDS, WORDS), model(IDS, WORDS))
    results = [torch.cat([y.flatten() for y in m(IDS, WORDS)]) for m in (compiled, model)]
    assert_same_with_gradient(model.layer, *results)
    for version in (compiled, program.module()):
        with pytest.raises((RuntimeError, runebook.RowError), match="out of range"):
            version(IDS - 1, WORDS)


def test_a_compiled_layer_keeps_its_kernels_on_the_cpu():
    graphs = []
    layer = TextEmbedding(8, SMALL)
    torch.compile(layer, backend=lambda graph, _: graphs.append(graph.code) or graph)(IDS)
    assert "runebook.gather" in graphs[0]


def test_the_default_compiler_takes_the_tensor_route(monkeypatch):
    """That is what it gets on a GPU."""
    monkeypatch.setattr(_kernels, "can_run", lambda *_: False)
    layer = TextEmbedding(2, "2-gram:7").requires_grad_(False)
    torch.testing.assert_close(torch.compile(layer, fullgraph=True)(IDS, WORDS), layer(IDS, WORDS))


@pytest.mark.parametrize(
    ("code", "dynamo"),
    [(CODES[2], True), (SMALL, False), ("utf8:4/segment+choose:9,3+rs:4,3,2+cycle:3", True)],
)
def test_onnx(tmp_path, code, dynamo):
    model, path, names = Everything(code).eval(), tmp_path / "x.onnx", ["ids", "word_ids"]
    axes = {name: {0: "batch", 1: "length"} for name in names}
    shapes = {"dynamic_shapes": SHAPES} if dynamo else {"dynamic_axes": axes}
    torch.onnx.export(model, EXAMPLE, path, input_names=names, dynamo=dynamo, **shapes)
    session = onnxruntime.InferenceSession(path)
    served = session.run(None, {"ids": IDS.numpy(), "word_ids": WORDS.numpy()})
    torch.testing.assert_close([*map(torch.from_numpy, served)], [*model(IDS, WORDS)])
    with pytest.raises(Exception, match="out of data bounds"):
        session.run(None, {"ids": IDS.numpy() - 1, "word_ids": WORDS.numpy()})


@pytest.mark.parametrize(
    "make",
    [
        lambda order: TextEmbedding(8, f"2-gram:{order}"),
        lambda order: CodeEmbedding(f"utf8:1/coprime:{order}", 8),
        lambda order: ChainHead(f"utf8:1/coprime:{order},7", 8),
    ],
)
def test_weights_of_another_code_are_refused(make):
    ours, same, other = (torch.nn.Sequential(make(x)) for x in ("11,13", "11,13", "13,11"))
    before = copy.deepcopy(ours.state_dict())
    with pytest.raises(RuntimeError, match="belong to the code .*13,11.* not to .*11,13"):
        ours.load_state_dict(other.state_dict(), strict=False)
    torch.testing.assert_close(ours.state_dict(), before)
    ours.load_state_dict({key: (3 * x / 3).bfloat16() for key, x in same.state_dict().items()})
    ours.load_state_dict(dict(same.named_parameters()))
    torch.testing.assert_close(ours.state_dict(), same.state_dict())


def test_files(tmp_path):
    TextEmbedding(8, SMALL, equal_orders=True).save(tmp_path / "equal")
    with pytest.raises(RuntimeError, match="equal-orders"):
        TextEmbedding(8, SMALL).load_state_dict(TextEmbedding.load(tmp_path / "equal").state_dict())
    model, path = Everything(SMALL).bfloat16(), tmp_path / "x.safetensors"
    safetensors.torch.save_model(model, path)
    TextEmbedding.load(path, "layer").save(tmp_path / "alone")
    broken = TextEmbedding(8, SMALL, std=float("inf"))
    with pytest.raises(runebook.Error, match="not finite"):
        broken.save(tmp_path / "alone")
    loaded = TextEmbedding.load(tmp_path / "alone")
    assert loaded.code == SMALL
    assert torch.equal(loaded(IDS), model.layer(IDS))
    with pytest.raises(runebook.Error, match=r"x\.safetensors: .*'other'; the file has \['layer"):
        TextEmbedding.load(path, "other")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(runebook.Error, match=r"x\.safetensors: "):
        TextEmbedding.load(path, "layer")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("code", CODES)
def test_a_gpu_gives_the_same(code):
    model = Everything(code)
    there = copy.deepcopy(model).cuda()
    for version in (there, torch.compile(there, fullgraph=True)):
        results = version(IDS.cuda(), WORDS.cuda()), model(IDS, WORDS)
        torch.testing.assert_close(*results, check_device=False)
        gradients = (
            torch.autograd.grad(sum(y.square().sum() for y in own), m.layer.weight)
            for own, m in zip(results, (there, model), strict=True)
        )
        torch.testing.assert_close(*gradients, check_device=False, atol=1e-4, rtol=1e-4)
    ids, word_ids = IDS.cuda(), WORDS.cuda()
    torch.cuda.set_sync_debug_mode("error")
    try:
        there.layer(ids, word_ids, words=5)
    finally:
        torch.cuda.set_sync_debug_mode("default")
