"""The modules keep PyTorch's contracts: initialising, hooks, autocast, DDP and compiling."""

import pytest
import runebook
import torch
import transformers
from runebook.torch import ChainHead, CodeEmbedding
from torch.nn.utils import parametrizations, prune

IDS = torch.tensor([97, 233, 19990])
pytestmark = pytest.mark.filterwarnings("ignore")


class Model(torch.nn.Module):
    """It calls the library inside `forward`."""

    def __init__(self):
        super().__init__()
        self.book = runebook.Codebook("wide-4")
        self.embedding, self.head = CodeEmbedding(self.book, 128), ChainHead("segment-4", 128)

    def forward(self, ids):
        return self.embedding(torch.from_numpy(self.book.indices(ids)))


@pytest.fixture
def model():
    return Model()


class Tagger(transformers.BertPreTrainedModel):
    def __init__(self, config):
        super().__init__(config)
        self.bert = transformers.BertModel(config)
        self.codes = CodeEmbedding("wide-4", 8)
        self.head = ChainHead("segment-4", 8)
        self.post_init()


def test_from_pretrained_initialises_what_a_checkpoint_lacks(tmp_path):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=9, num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path / "stock")
    model = Tagger.from_pretrained(tmp_path / "stock")
    for weight in (model.codes.weight, model.head.columns, model.head.output.weight):
        assert weight.std().item() == pytest.approx(config.initializer_range, rel=0.1)
    assert not model.head.prefix.bias.any() and not model.head.extra_gain.bias.any()
    model.head.reset_parameters()
    model.head.prefix.bias.data.normal_()
    model.save_pretrained(tmp_path / "own")
    torch.testing.assert_close(
        Tagger.from_pretrained(tmp_path / "own").state_dict(), model.state_dict()
    )


CHANGES = {
    "hook": lambda layer: layer.register_forward_hook(lambda _, __, y: 3 * y.tanh()),
    "clipping hook": lambda layer: layer.register_forward_hook(lambda _, __, y: y.clamp(-9, 9)),
    "prune": lambda layer: prune.l1_unstructured(layer, "weight", 0.5),
    "weight_norm": torch.nn.utils.weight_norm,
    "parametrization": parametrizations.weight_norm,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", ["projection", "output"])
def test_all_calls_use_the_same_layers(tmp_path, name, change):
    torch.manual_seed(0)
    head, states = ChainHead("segment-3", 6), torch.randn(3, 6)
    CHANGES[change](getattr(head, name))
    head(states, IDS).backward()
    torch.optim.SGD(head.parameters(), 1).step()
    if "hook" in change:
        with pytest.raises(runebook.Error, match=f"changes what '{name}' computes"):
            head.save(tmp_path / "x.head")
    else:
        head.save(tmp_path / "x.head")
        loaded = ChainHead.load(tmp_path / "x.head")
        torch.testing.assert_close(loaded.log_prob(states, IDS), head.log_prob(states, IDS))
    ids, logs = head.top_k(states, 1)
    torch.testing.assert_close(head.log_prob(states, ids[:, 0]), logs[:, 0])


def test_a_scaler_skips_a_step_that_overflows():
    head = ChainHead("segment-4", 8)
    before = head.output.weight.clone()
    optimizer, scaler = torch.optim.SGD(head.parameters(), 1), torch.amp.GradScaler("cpu")
    states = torch.full((3, 8), 1e5)
    with torch.autocast("cpu", torch.float16):
        loss = head(states, IDS)
        assert not loss.isfinite() and not head.log_prob(states, IDS).isfinite().any()
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    assert torch.equal(head.output.weight, before)


def test_a_target_that_is_not_allowed_is_named():
    with pytest.raises(runebook.RowError, match="row 1: the target is not among the allowed"):
        ChainHead("segment-3", 8, allowed="a世")(torch.zeros(3, 8), IDS)


@pytest.mark.parametrize("line", ["segment-1", "segment-3"])
def test_distributed_data_parallel(line, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.distributed.init_process_group(
        "gloo", store=torch.distributed.HashStore(), rank=0, world_size=1
    )
    try:
        head = torch.nn.parallel.DistributedDataParallel(ChainHead(line, 8))
        for ids in ([97, 98], [0, 0], [99, 0]):
            head(torch.randn(2, 8), torch.tensor(ids)).backward()
        assert all(weight.grad is not None for weight in head.parameters() if weight.requires_grad)
    finally:
        torch.distributed.destroy_process_group()


def test_compiled_calls_give_the_same(model):
    ids, tokenizer = IDS[None], runebook.Tokenizer()

    def everything(ids):
        states = model(ids)
        drawn = model.head.sample(states, generator=torch.Generator().manual_seed(1))
        text = tokenizer.batch_decode(tokenizer(tokenizer.decode(ids[0]))["input_ids"])
        return model.head(states, ids), model.head.greedy(states), drawn, len(text[0])

    torch.testing.assert_close(torch.compile(everything, backend="aot_eager")(ids), everything(ids))
    for call in (model.head.sample, model.head.greedy):
        assert torch.compile(call, backend="aot_eager")(torch.randn(2, 128)).shape == (2,)


class Call(torch.nn.Module):
    def __init__(self, head, name):
        super().__init__()
        self.head, self.name = head, name

    def forward(self, *inputs):
        return getattr(self.head, self.name)(*inputs)


def test_a_traced_graph_works_or_is_refused(tmp_path, model):
    path, states = tmp_path / "x.onnx", torch.randn(3, 128)
    for module, example in (
        (model, IDS[None]),
        (Call(model.head, "greedy"), states),
        (Call(model.head, "sample"), states),
    ):
        with pytest.raises(runebook.Error, match="traced or exported graph"):
            torch.onnx.export(module, (example,), path, dynamo=False)
        with pytest.raises(runebook.Error, match="traced or exported graph"):
            torch.export.export(module, (example,))
    traced = torch.jit.trace(Call(model.head, "log_prob"), (states, IDS), check_trace=False)
    other = (torch.randn(3, 128), torch.tensor([0x1EE00, 0, 98]))
    torch.testing.assert_close(traced(*other), model.head.log_prob(*other))
