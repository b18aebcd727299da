"""The collate function, also in worker processes, and the tokenizer in a data set."""

from functools import partial

import datasets
import numpy as np
import pandas as pd
import pytest
import runebook
import torch
from runebook.torch import TextEmbedding, collate

TOKENIZER = runebook.Tokenizer("segment-4")
TEXTS = ["Grüße", "世界 😀", "", "a longer text than the others"]
SEQUENCES = {
    "tuple": tuple,
    "NumPy integers": lambda labels: list(np.array(labels, np.int32)),
    "array": lambda labels: np.array(labels, np.uint8),
    "objects": lambda labels: np.array(labels, object),
    "tensor": lambda labels: torch.tensor(labels, dtype=torch.int16),
    "tensors": lambda labels: list(torch.tensor(labels)),
    "Series": pd.Series,
}


def indices_of(texts):
    return torch.from_numpy(TOKENIZER(texts)["indices"]).long()


@pytest.mark.parametrize("kind", SEQUENCES.values(), ids=SEQUENCES)
def test_any_sequence_of_numbers_is_a_row_of_labels(kind):
    labels = collate([("a", kind([1, 2])), ("b", kind([3, 4]))], TOKENIZER)["labels"]
    assert labels.tolist() == [[1, 2], [3, 4]] and labels.dtype == torch.int64
    tagged = [{"w": ["ab", "c"], "ner_tags": kind([5, 6])}, {"w": None, "ner_tags": None}]
    batch = collate(tagged, TOKENIZER, "w", is_split_into_words=True, label_keys="ner_tags")
    assert batch["ner_tags"].tolist() == [[5, 5, -100, 6], [-100] * 4]


def test_labels_by_word_suit_the_pooled_vectors():
    samples = [(["ab", "", "c", "defg", "cut"], [1, 2, 3, 4, 5]), ([], []), (["x"], [6])]
    batch = collate(
        samples, runebook.Tokenizer(max_length=8), is_split_into_words=True, labels_by_word=True
    )
    assert batch["labels"].tolist() == [[1, -100, 3, 4], [-100] * 4, [6, -100, -100, -100]]
    assert TextEmbedding(8)(batch["input_ids"], batch["word_ids"]).shape == (3, 4, 8)


def test_other_values_keep_a_row_for_each_sample():
    samples = [
        {"text": "a", "tags": [f"x{i}", "y"], "more": {"span": (i, 9)}, "grid": [[i, 2]]}
        for i in (0, 1)
    ]
    batch = collate(samples, TOKENIZER)
    assert batch["tags"] == [["x0", "y"], ["x1", "y"]]
    assert batch["more"]["span"].tolist() == [[0, 9], [1, 9]]
    assert collate([{"text": "", "id": i} for i in (2**63, 7)], TOKENIZER)["id"] == [2**63, 7]
    assert batch["grid"].tolist() == [[[0, 2]], [[1, 2]]]


def test_the_tensors_suit_the_losses():
    batch = collate([("ab", np.int32(1)), (None, np.int32(0))], TOKENIZER)
    assert {tensor.dtype for tensor in batch.values()} == {torch.int64}
    assert torch.nn.functional.cross_entropy(torch.zeros(2, 128, 2), batch["input_ids"]) > 0
    assert collate([("a", 0.5)], TOKENIZER)["labels"].dtype == torch.float32


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        ([("a", "b", 1)], {}, r"must be \(text, labels\).*text_pair="),
        ([{"sentence": "a"}], {}, "sample 0 has no key 'text'"),
        ([("a", 1), "b"], {}, "sample 1 has no key 'labels'"),
        ([{"text": "a"}], {"label_keys": ["tags"]}, "no key 'tags'"),
        ([{"text": "a", "tags": [1]}, {"text": "b", "tags": []}], {}, "'tags'.*label_keys"),
        ([(["a"], ["B-PER"])], {"is_split_into_words": True}, "a number for each word"),
    ],
)
def test_a_bad_sample_is_named(samples, options, message):
    with pytest.raises(runebook.Error, match=message):
        collate(samples, TOKENIZER, **options)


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
