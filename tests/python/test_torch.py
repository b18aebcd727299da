"""The layer and the collate function, compiled, exported and in worker processes."""

import pickle
from functools import partial

import datasets
import numpy as np
import onnxruntime
import pytest
import runebook
import torch
from runebook.torch import CodeEmbedding, collate

TOKENIZER = runebook.Tokenizer("segment-4")
TEXTS = ["Grüße", "世界 😀", "", "a longer text than the others"]


def indices_of(texts):
    return torch.from_numpy(TOKENIZER(texts)["indices"])


def test_the_layer_is_the_dense_product_and_so_is_its_gradient():
    layer = CodeEmbedding(TOKENIZER.codebook, 8, dtype=torch.float64)
    dense = torch.from_numpy(TOKENIZER.codebook.dense(TOKENIZER(TEXTS)["input_ids"], "float64"))
    vectors, expected = layer(indices_of(TEXTS)), dense @ layer.weight
    torch.testing.assert_close(vectors, expected)
    assert not vectors[2].any()
    torch.testing.assert_close(
        *(torch.autograd.grad(y.square().sum(), layer.weight) for y in (vectors, expected))
    )


def test_any_shape_dtype_and_device():
    indices = indices_of(TEXTS)
    layer = pickle.loads(pickle.dumps(CodeEmbedding("segment-4", 8)))
    for part in (indices[0, 0], indices[None], indices[:0], indices.short(), indices.long()):
        assert layer(part).shape == (*part.shape[:-1], 8)
    assert layer.bfloat16()(indices).dtype == torch.bfloat16
    assert CodeEmbedding("segment-4", 8, device="meta")(indices.to("meta")).is_meta
    with pytest.raises(ValueError, match="indices"):
        layer(torch.from_numpy(TOKENIZER(TEXTS)["input_ids"]))


@pytest.mark.parametrize("preset", ["wide-4", "rs-4"])
def test_vectors_start_with_the_given_deviation(preset):
    torch.manual_seed(0)
    indices = runebook.Codebook(preset).indices(np.arange(100, 50000))
    for layer, std in ((CodeEmbedding(preset, 64), 0.1), (CodeEmbedding(preset, 64, std=1), 1)):
        assert layer(torch.from_numpy(indices)).std().item() == pytest.approx(std, rel=0.1)


def test_compile_and_export():
    layer = CodeEmbedding("segment-4", 8).eval()
    example, other = indices_of(TEXTS[:2]), indices_of(TEXTS)
    shapes = ({0: torch.export.Dim("batch"), 1: torch.export.Dim("length")},)
    exported = torch.export.export(layer, (example,), dynamic_shapes=shapes).module()
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    for version in (exported, compiled, torch.jit.script(layer)):
        torch.testing.assert_close(version(other), layer(other))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dynamo", [True, False])
def test_onnx(tmp_path, dynamo):
    layer = CodeEmbedding("segment-4", 8).eval()
    example, other = indices_of(TEXTS[:2]), indices_of(TEXTS)
    axes = {"x": {0: "batch", 1: "length"}}
    path = tmp_path / "layer.onnx"
    torch.onnx.export(layer, (example,), path, input_names=["x"], dynamic_axes=axes, dynamo=dynamo)
    (served,) = onnxruntime.InferenceSession(path).run(None, {"x": other.numpy()})
    torch.testing.assert_close(torch.from_numpy(served), layer(other))


def test_collate_keeps_labels_with_their_windows():
    tokenizer = runebook.Tokenizer(max_length=3, return_overflowing_tokens=True)
    assert collate([("abcd", 7), ("e", 8)], tokenizer)["labels"].tolist() == [7, 7, 8]
    sample = {"q": "a", "c": "b", "score": 0.5}
    batch = collate([sample], tokenizer, text="q", text_pair="c")
    assert batch["token_type_ids"].tolist() == [[0, 0, 1]] and batch["score"].tolist() == [0.5]
    assert len(sample) == 3
    assert collate([["a", "b"]], tokenizer, is_split_into_words=True)["word_ids"].tolist() == [
        [0, -1, 1]
    ]


def test_collate_stacks_lists_and_spreads_the_labels_of_words():
    samples = [{"text": "a", "labels": [1, 0, 0]}, {"text": "b", "labels": [0, 1, 1]}]
    assert collate(samples, TOKENIZER)["labels"].tolist() == [[1, 0, 0], [0, 1, 1]]
    tagged = [(["ab", "c"], [5, 6]), (["d"], np.array([7])), ([], [])]
    labels = collate(tagged, TOKENIZER, is_split_into_words=True)["labels"]
    assert labels.tolist() == [[5, 5, -100, 6], [7, -100, -100, -100], [-100] * 4]
    with pytest.raises(ValueError, match="2 labels for 1 words"):
        collate([(["a"], [1, 2])], TOKENIZER, is_split_into_words=True)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_data_loader_workers(start):
    function = partial(collate, tokenizer=TOKENIZER)
    loader = torch.utils.data.DataLoader(
        TEXTS, 2, collate_fn=function, num_workers=1, multiprocessing_context=start
    )
    for i, batch in enumerate(loader):
        assert torch.equal(batch["indices"], indices_of(TEXTS[2 * i : 2 * i + 2]))
    assert i == 1


def test_datasets_map():
    tokenizer = runebook.Tokenizer(padding=False)
    data = datasets.Dataset.from_dict({"text": TEXTS})
    mapped = data.map(
        lambda rows: tokenizer(rows["text"], return_offsets_mapping=True), batched=True, num_proc=2
    )
    assert tokenizer.batch_decode(mapped["input_ids"]) == TEXTS
    assert mapped[0]["indices"] == tokenizer.codebook.indices(TEXTS[0]).tolist()
    assert mapped[1]["offset_mapping"][-1] == [3, 4]
