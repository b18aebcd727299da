"""Special tokens, left truncation, graphemes, packing and words, as Python offers them."""

import pickle

import pyarrow as pa
import pytest
import runebook
import torch
from runebook import Special, Tokenizer
from runebook.torch import ChainHead, TextEmbedding, collate

USER, END = 1112071, 1112072
CHAT = Tokenizer(special_tokens=["user", "<|end|>"], suffix="<|end|>")


def test_parts_place_special_tokens_and_text_never_does(tmp_path):
    CHAT.save(tmp_path / "t")
    tokenizer = pickle.loads(pickle.dumps(Tokenizer.load(tmp_path / "t")))
    assert tokenizer.special_tokens == {"user": USER, "<|end|>": END}
    texts = [["e\u0301", Special("user"), b"x"], "user", None, (Special("SOH"),)]
    batch = pickle.loads(pickle.dumps(tokenizer(texts)))
    assert batch["input_ids"][0].tolist() == [233, USER, 120, END, 0]
    assert batch["offset_mapping"][0].tolist() == [[0, 2], [0, 0], [2, 3], [0, 0], [0, 0]]
    assert batch["special_tokens_mask"][0].tolist() == [0, 1, 0, 1, 1]
    assert batch["word_ids"][0].tolist() == [0, -1, 0, -1, -1]
    assert batch["indices"].shape == (4, 5, 5)
    assert batch.masked(1, seed=0)["labels"][0].tolist() == [233, -100, 120, -100, -100]
    assert tokenizer.batch_decode(batch["input_ids"]) == ["éx", "user", "", ""]
    assert tokenizer.decode(batch["input_ids"][0], False).startswith("é◁user▷x◁<|end|>▷")
    pair = CHAT(pa.array(["é"]), [[Special("user")]])
    assert pair["input_ids"].tolist() == [[233, 3, USER, END]]


def test_a_model_reads_and_predicts_them_and_survives_adding_more():
    ids = torch.tensor([[USER, 97, END]])
    more = Tokenizer(CHAT.codebook, special_tokens="tool")
    assert more.special_tokens == {**CHAT.special_tokens, "tool": END + 1}
    assert TextEmbedding(8)(ids).any(-1).all()
    old, new = (TextEmbedding(8, tokenizer.codebook) for tokenizer in (CHAT, more))
    new.load_state_dict(old.state_dict())
    assert torch.equal(new(ids), old(ids))
    with pytest.raises(RuntimeError, match="belong to the code"):
        old.load_state_dict(new.state_dict())
    head, state = ChainHead(CHAT, 4), torch.randn(1, 4)
    assert head.chain.steps([END]).tolist() == [[0x80, 1, -100, -100]]
    optimizer = torch.optim.SGD(head.parameters(), 0.5)
    for _ in range(20):
        optimizer.zero_grad()
        head(state, ids[:, 2]).backward()
        optimizer.step()
    assert head.greedy(state).tolist() == [END]


def test_truncation_on_the_left_and_between_graphemes():
    def cut(text, pair=None, **options):
        tokenizer = Tokenizer(**options)
        return tokenizer.batch_decode(tokenizer(text, pair)["input_ids"], False)[0]

    assert cut("go 🇩🇪", max_length=4) == "go 🇩"
    assert cut("go 🇩🇪", max_length=4, whole_graphemes=True) == "go "
    assert cut("नमस्ते", max_length=5, whole_graphemes=True) == "नम"
    assert cut("abc", "xyz", max_length=5, truncation_side="left", separator="EOT") == "bc◁EOT▷yz"


def test_packing(monkeypatch):
    tokenizer = Tokenizer(max_length=4, packing=True)
    batch = collate(["ab", "cde", ""], tokenizer)
    assert batch["input_ids"].tolist() == [[97, 98, 4, 99], [100, 101, 4, 4]]
    assert batch["position_ids"].tolist() == [[0, 1, 2, 0], [0, 1, 2, 0]]
    layer = TextEmbedding(8)
    for _ in range(2):
        assert torch.equal(layer(batch["input_ids"])[0, 3:], layer(torch.tensor([99])))
        monkeypatch.setattr(runebook._kernels, "can_run", lambda *_: False)
    with pytest.raises(runebook.Error, match="cannot carry their 'labels'"):
        collate([("ab", 1)], tokenizer)


def test_raw_text_is_pooled_by_word():
    tokenizer = Tokenizer(split_words=True, max_word_length=2)
    batch = collate([{"a": "a\tb", "b": "世界你好吗"}], tokenizer, "a", "b")
    assert batch["word_ids"].tolist() == [[0, -1, 1, -1, 2, 2, 3, 3, 4]]
    assert TextEmbedding(8)(batch["input_ids"], batch["word_ids"]).shape == (1, 5, 8)


@pytest.mark.parametrize(
    "options", [{"max_length": 8, "truncation_side": "left"}, {"separator": "EOT"}]
)
def test_pooling_never_mixes_the_texts_of_a_pair(options):
    batch = Tokenizer(**options)([[*"abc"]], [[*"def"]], is_split_into_words=True)
    with pytest.raises(runebook.RowError, match="number the words of a second text"):
        TextEmbedding(8)(*(torch.from_numpy(batch[key]) for key in ("input_ids", "word_ids")))


def test_a_head_for_ascii_survives_its_first_special_tokens():
    old, new = (ChainHead(Tokenizer("coprime-1", special_tokens=s), 4) for s in ([], ["user"]))
    new.load_state_dict(old.state_dict())
    assert torch.equal(new.output.weight, old.output.weight)


def test_mistakes_are_named():
    for call, message in (
        (lambda: Tokenizer(special_tokens=["a", "a"]), "the name 'a' is taken"),
        (lambda: Tokenizer(special_tokens={"a", "b"}), "must be a list"),
        (lambda: Tokenizer(special_tokens=[1]), "must be a str"),
        (lambda: Tokenizer(prefix="CLS"), "has the name 'CLS'"),
        (lambda: Tokenizer(prefix=["SOH"], max_length=1), "max_length must be from 2"),
        (lambda: Tokenizer(packing=True), "packing needs max_length"),
        (lambda: Tokenizer(truncation_side="top"), "truncation_side must be one of"),
        (lambda: CHAT(["a", [Special("bot")]]), "string 1: .* the special tokens are 'user"),
        (lambda: CHAT([["two", "words"]]), "words need is_split_into_words"),
        (lambda: CHAT([[Special("user"), 1]]), "text 0 must be"),
        (lambda: CHAT([Special("user"), "Hi"]), "in a list of parts"),
        (lambda: Tokenizer(special_tokens={"cls": "[CLS]"}), "not a mapping"),
    ):
        with pytest.raises((TypeError, runebook.Error), match=message):
            call()
