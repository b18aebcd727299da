"""A classifier that is trained from a CSV file gives the same scores in C++."""

import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "examples" / "python"))
import train_classifier  # noqa: E402

CLEAN = 'label,text\nhund,"der Hund, er bellt"\n猫,"猫が\n鳴く"\nhund,\n'
EXPECTED = (["der Hund, er bellt", "猫が\n鳴く", ""], ["hund", "猫", "hund"])


def read(tmp_path, content):
    (tmp_path / "x.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return train_classifier.read_csv(tmp_path / "x.csv", "text", "label")


@pytest.mark.parametrize(
    "content", [CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n"), "\n" + CLEAN + "\n,\n", CLEAN[:-1]]
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_labels_in_any_script_and_spaces_after_commas(tmp_path):
    labels = read(tmp_path, 'text, label\na, "x\u00a0y"\nb, می\u200cخواهم')[1]
    assert labels == ["x\u00a0y", "می\u200cخواهم"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must name the column 'text'"),
        (
            CLEAN.replace("label", "class"),
            "the column 'label' once, between commas, but has \\['class'",
        ),
        (CLEAN + "a,b,c\n", "line 6: expected 2 columns, found 3"),
        (CLEAN + 'a,"open\nb,c\n', "line 6: unexpected end"),
        (CLEAN + ",text\n", "line 6: the label '' is empty"),
        (CLEAN.replace("猫,", "hund,"), "two different labels"),
        (CLEAN.encode("utf-16"), "line 1: the text is not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def classify(path, lines):
    program = ROOT / "build" / "bin" / "example_classify"
    return subprocess.run([program, path], input=lines, capture_output=True, check=False)


def test_cpp_gives_the_scores_of_pytorch(tmp_path, monkeypatch):
    read(tmp_path, CLEAN)
    path = tmp_path / "model.safetensors"
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "x.csv"), str(path), "--epochs", "30"])
    train_classifier.main()
    torch.set_flush_denormal(False)
    model = train_classifier.Classifier(["hund", "猫"]).eval()
    safetensors.torch.load_model(model, path)
    lines = ["der HUND", "", "猫が", "Hu\u0308ndin 😀"]
    best = model(lines).softmax(-1).max(-1)
    assert best.indices[[0, 2]].tolist() == [0, 1]

    printed = classify(path, "\n".join(lines).encode()).stdout
    assert printed == classify(path, ("\ufeff" + "\r\n".join(lines) + "\r\n").encode()).stdout
    labels, scores = zip(*(line.split("\t") for line in printed.decode().splitlines()), strict=True)
    assert [*labels] == [model.labels[i] for i in best.indices]
    assert [*map(float, scores)] == pytest.approx(best.values.tolist(), abs=2e-5)

    assert b"line 2, byte offset 1" in classify(path, b"a\nb\xff").stderr
    assert b"CR alone" in classify(path, b"a\rb\r").stderr
    model.embedding.save(path)
    failed = classify(path, b"a")
    assert failed.returncode == 1 and b"no embedding with a code has the name" in failed.stderr
