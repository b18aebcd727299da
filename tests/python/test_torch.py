"""The embedding layer, also compiled and exported."""

import pickle

import numpy as np
import onnxruntime
import pytest
import runebook
import torch
from runebook.torch import CodeEmbedding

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


def test_an_index_out_of_range_is_named():
    indices = indices_of(TEXTS)
    indices[1, 2, 3] = 453
    with pytest.raises(runebook.RowError, match="row 31: the index 453 is not from 0 to 452"):
        CodeEmbedding("segment-4", 8)(indices)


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
    with pytest.raises(torch.jit.Error, match="input_ids"):
        version(other[..., 0])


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


@pytest.mark.parametrize("preset", ["wide-4", "segment-4", "rs-4", "utf8:4/utf8bits"])
def test_ids_are_not_taken_for_indices(preset):
    layer, book = CodeEmbedding(preset, 8), runebook.Codebook(preset)
    indices = torch.from_numpy(book.indices(np.arange(0, book.size, 97)))
    torch.testing.assert_close(torch.vmap(layer)(indices[:9]), layer(indices)[:9])
    ids = torch.arange(97, 97 + book.max_weight)
    for wrong in (ids, ids[None]):
        with pytest.raises(ValueError, match="input_ids"):
            layer(wrong)
