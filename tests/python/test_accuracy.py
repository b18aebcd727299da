"""The comparisons in benchmarks/accuracy, on a tiny case of made-up sentences."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "benchmarks" / "accuracy"
sys.path.insert(0, str(FOLDER))
import treebank  # noqa: E402

CLEAN = (
    "# text = Im Café\n1-2\tIm" + "\t_" * 8 + "\n"
    "1\tIn\t_\tADP" + "\t_" * 6 + "\n2\tdem\t_\tDET" + "\t_" * 6 + "\n"
    "2.1\tleer\t_\tADJ" + "\t_" * 6 + "\n3\tCafé\t_\tNOUN" + "\t_" * 6 + "\n\n"
    "1\t#\t_\tSYM" + "\t_" * 6 + "\n\n"
)


def read(tmp_path, content):
    (tmp_path / "x.conllu").write_bytes(content if isinstance(content, bytes) else content.encode())
    return treebank.read(tmp_path / "x.conllu", "x")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n\n", "\n").rstrip(),
    ],
)
def test_a_treebank_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == [
        treebank.Sentence("x", ("In", "dem", "Café"), ("ADP", "DET", "NOUN"), "Im Café"),
        treebank.Sentence("x", ("#",), ("SYM",), "#"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("latin-1"), "line 1: the text is not UTF-8"),
        (CLEAN.replace("\t", " "), "line 2: expected the 10"),
        (CLEAN.replace("3\tCafé", "4\tCafé"), "line 6: the word number"),
        (CLEAN.replace("DET", "_"), "line 4: the word has no"),
        ("\n", "no sentences"),
    ],
)
def test_a_bad_treebank_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def test_a_typo_is_one_edit():
    words = ("abcdef",) * 200 + ("x",)
    damaged = treebank.with_typos([treebank.Sentence("x", words, (), "")], 1)[0].words
    assert damaged[-1] == "x"
    assert {len(word) for word in damaged[:-1]} == {5, 6, 7}
    assert sum(word != "abcdef" for word in damaged[:-1]) > 180


def compare(program, tmp_path, *options):
    """In two made-up languages, a word's last letter tells its tag. Returns the tables' rows."""
    draw = random.Random(0)
    for name, letters in (("latin", "abcdéf"), ("hangul", "가나다라마바")):
        for part in ("train", "test"):
            lines = []
            for number in [1, 2, 3, 4] * 100:
                stem, tag = "".join(draw.choices(letters[2:], k=2)), draw.randrange(2)
                word = stem + letters[tag]
                lines.append(f"{number}\t{word}\t_\t{('NOUN', 'VERB')[tag]}" + "\t_" * 6 + "\n")
            (tmp_path / f"{name}-ud-{part}.conllu").write_text("".join(lines))
    command = [sys.executable, "-B", FOLDER / program, *options]
    for part in ("train", "test"):
        command += [f"--{part}", *sorted(tmp_path.glob(f"*-{part}.conllu"))]
    printed = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True)
    tables = [re.findall(r"\| (.*) \|", table) for table in printed.stdout.split("\n\n")]
    return [{row.split(" | ")[0]: row.split(" | ")[1:] for row in rows[2:]} for rows in tables]


def test_every_input_learns_to_tag(tmp_path):
    options = ("--seeds", "1", "--epochs", "4", "--no-tuning", "--jobs", "1", "--plot", "p.svg")
    accuracy, robustness, _, _, new_script, _ = compare("tagging.py", tmp_path, *options)
    assert len(accuracy) == 14
    assert all(float(row[1]) > 90 for row in accuracy.values())
    assert accuracy["wide-4"][0] == "131,072"
    assert robustness["default"][2] == accuracy["default"][1]
    assert float(robustness["default"][3]) < 90
    assert (
        float(new_script["learned, as it is"][2]) < 70 < float(new_script["default, as it is"][2])
    )
    assert float(new_script["learned, resized"][2]) > 70
    assert "learned-ngrams" in (tmp_path / "p.svg").read_text()


def test_every_head_learns_to_predict(tmp_path):
    options = ("--seeds", "1", "--epochs", "12", "--no-tuning", "--jobs", "1")
    losses, costs, _ = compare("language_model.py", tmp_path, *options)
    assert set(losses) == {"softmax", "bytes", "chain", "adaptive"}
    # The made-up text has 0.9 nats a character, and a guess among its characters would have 2.6.
    assert all(0.8 < float(row[0]) < 2.2 for row in losses.values())
    assert costs["chain"][0] == "123,441"
