"""train, sample, compare and compress."""

import csv
import json
import math
import random
import unittest
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
from harness import ToolCase

WORDS = ["the", "codes", "=1+1", "<b>&", '"a",', "мир", "世界", "😀", "@-", "\x1b[2J", "\n"]
TEXT = " ".join(random.Random(1).choices(WORDS, k=1500))
LETTERS = sorted(set(TEXT))
PAIRS = Counter(pairwise(TEXT))
STARTS = Counter(TEXT[:-1])
OPTIMUM = -sum(n * math.log(n / STARTS[a]) for (a, _), n in PAIRS.items()) / (len(TEXT) - 1)


class TrainingCase(ToolCase):
    def setUp(self):
        super().setUp()
        self.write("text.txt", TEXT)

    def report(self, *args, **options):
        return json.loads(self.output(*args, "--json", **options))

    def rows(self, name):
        with open(self.dir / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def labels(self, name):
        return [node.text for node in ElementTree.parse(self.dir / name).iter() if node.text]


class Train(TrainingCase):
    def test_a_chain_head_predicts_with_any_one_hot_code(self):
        options = ["text.txt", "--head", "chain", "--epochs", 200]
        report = self.report("train", *options, "-c", "rs-4", "-o", "m", "--weights", "w.csv")
        self.assertLess(max(report["excess"], report["outside"]), 0.01)
        self.assertEqual(len(self.rows("w.csv")) - 1, report["stored_parameters"])
        for more in ([], ["--any-character"]):
            text = self.output("sample", "m", "--prompt", "ми", "-n", 1, "--top-p", 0.9, *more)
            self.assertEqual(text, "мир")
        results = self.report("compare", *options[:3], "--epochs", 1)["results"]
        self.assertEqual(
            [row["name"] for row in results[:3]], ["one-hot", "segment-4", "coprime-4"]
        )
        self.assertIn("segment-4", self.refusal("train", *options, "-c", "choose-4", status=2))

    def test_the_loss_ends_at_the_optimum(self):
        report = self.report("train", "text.txt", "-c", "coprime-4")
        self.assertAlmostEqual(report["optimum"], OPTIMUM, 9)
        self.assertTrue(0 < report["loss"] - OPTIMUM < 0.005, report)
        self.assertEqual(report["pairs"], len(TEXT) - 1)
        self.assertEqual(report["parameters"], 135 * 64 + 65 * len(LETTERS))

    def test_each_mode_has_its_defaults(self):
        counted = self.report("train", "text.txt", "--held-out", 0.25)
        batched = self.report("train", "text.txt", "--batch", 32)
        self.assertEqual((counted["rate"], batched["rate"]), (0.03, 0.001))
        self.assertGreater(counted["held_out_loss"], OPTIMUM)
        self.assertNotIn("held_out_loss", batched)

    def test_progress_goes_to_standard_error(self):
        self.assertIn(b"step 500 of 500", self.run_tool("train", "text.txt").stderr)
        self.assertEqual(self.run_tool("train", "text.txt", "--epochs=20", "-q").stderr, b"")

    def test_a_windows_file_gives_the_same_model(self):
        saved = "\ufeff" + TEXT.replace("\n", "\r\n")
        clean = self.run_tool("train", "text.txt", "--epochs=5", "-o", "-").stdout
        self.assertEqual(self.run_tool("train", "--epochs=5", "-o", "-", stdin=saved).stdout, clean)
        exact = self.report("train", "--exact", "--epochs=1", stdin=saved)
        self.assertEqual(exact["characters"], len(LETTERS) + 2)

    def test_exports_hold_the_model_and_stay_text(self):
        files = ["--probabilities", "p.csv", "--counted", "c.csv", "--weights", "w.csv"]
        files += ["--heat-map", "map.svg"]
        report = self.report("train", "text.txt", "-c", "utf8:4/onehot", "--hidden", 0, *files)
        learned, counted, weights = map(self.rows, ["p.csv", "c.csv", "w.csv"])
        labels = learned[0][1:] + [row[0] for row in learned[1:]] + [row[1] for row in weights[1:]]
        self.assertEqual({chr(int(label.split()[0][2:], 16)) for label in labels}, set(LETTERS))
        self.assertTrue(all(label.startswith("U+") and label.isprintable() for label in labels))

        counts = np.array([[PAIRS[a, b] for b in LETTERS] for a in LETTERS])
        p, c = (np.array([row[1:] for row in rows[1:]], float) for rows in (learned, counted))
        np.testing.assert_allclose(c, counts / counts.sum(1, keepdims=True), atol=1e-6)
        self.assertAlmostEqual(-(counts * np.log(p)).sum() / counts.sum(), report["loss"], 5)
        powers = np.exp(np.array([row[2] for row in weights[1:]], float).reshape(p.shape))
        np.testing.assert_allclose(p, powers / powers.sum(1, keepdims=True), atol=1e-5)
        self.assertLessEqual(
            {"Counted", "Learned", "<", "&", "\\u{1B}"}, set(self.labels("map.svg"))
        )

    def test_weights_can_be_kept_non_negative(self):
        report = self.report(
            "train", "text.txt", "--non-negative", "--epochs=20", "--weights", "w.csv"
        )
        weights = [float(row[2]) for row in self.rows("w.csv")[1:]]
        self.assertEqual((len(weights), min(weights)), (report["stored_parameters"], 0))

    def test_bad_input_leaves_no_model(self):
        for stdin, args, cause in [
            ("a", [], "at least two characters"),
            (TEXT.encode("utf-16"), [], "byte offset 0: ill-formed UTF-8"),
            ("abc世", ["-c", "coprime-2"], "byte offset 3"),
            (TEXT, ["--lr", "1e6"], "diverged"),
        ]:
            self.assertIn(cause, self.refusal("train", "-o", "model", *args, stdin=stdin))

    def test_bad_usage(self):
        for args, cause in [
            (["--init", "zeros"], "equal weights"),
            (["--constant=2"], "--init constant"),
            (["--epochs=-1"], "whole number"),
            (["--batch=0"], "whole number"),
            (["--hidden=99999"], "limit"),
            (["--held-out=10"], "below 1"),
            (["--head", "tanh"], "multi-softmax"),
            (["-o", "text.txt"], "replace an input"),
        ]:
            self.assertIn(cause, self.refusal("train", "text.txt", *args, status=2))


class Sample(TrainingCase):
    def test_text_follows_the_seed_and_the_prompt(self):
        self.output("train", "text.txt", "-c", "coprime-4", "--head", "sigmoid", "-o", "model")

        def text(*args):
            return self.output("sample", "model", "-n", 200, *args)

        self.assertEqual(len(text()), 200)
        self.assertEqual(text("--seed", 1), text("--seed", 1))
        self.assertNotEqual(text("--seed", 1), text("--seed", 2))
        self.assertEqual(text("--greedy", "--seed", 1), text("--top-k", 1, "--seed", 2))
        self.assertTrue(text("--greedy", "--prompt", "ми").startswith("мир "))
        self.assertLessEqual(set(text("--prompt", "ש")[1:]), set(LETTERS))
        self.assertFalse(set(text("--any-character")) <= set(LETTERS))

    def test_a_file_that_is_no_whole_model_is_refused(self):
        self.write("cut", self.run_tool("train", "text.txt", "--epochs=5", "-o", "-").stdout[:-99])
        self.assertIn("cut: the model ends at byte", self.refusal("sample", "cut", "-o", "out"))
        self.assertIn("not a runebook model", self.refusal("sample", "text.txt"))


class Compare(TrainingCase):
    def test_every_kind_of_input_takes_part(self):
        report = self.report(
            "compare", "text.txt", "--hidden=32", "--epochs=200", "--plot", "plot.svg"
        )
        results = {row["name"]: row for row in report["results"]}
        self.assertEqual(results["one-hot"]["columns"], len(LETTERS))
        self.assertEqual(report["whole_alphabet_one_hot"]["columns"], 1112071)
        for name in ["one-hot", "segment-4", "rs-4", "utf8:4/binary:21", "hashed-ids"]:
            self.assertAlmostEqual(results[name]["loss"], OPTIMUM, delta=0.02)
            self.assertIn(name, self.labels("plot.svg"))

    def test_the_table_shows_what_train_reports(self):
        options = ["text.txt", "-c", "choose-4", "--hidden", 0, "--head", "sigmoid", "--epochs=20"]
        alone = self.report("train", *options)
        row = next(r for r in self.output("compare", *options).splitlines() if "choose-4" in r)
        self.assertEqual(
            row.split()[-3:], [f"{alone[k]:.4f}" for k in ("loss", "excess", "outside")]
        )

    def test_an_alphabet_that_is_too_small_is_refused_before_training(self):
        message = self.refusal("compare", "-c", "rs-4", "-c", "rs-1", "-o", "plot.svg", stdin="abé")
        self.assertIn("byte offset 2", message)
        self.assertNotIn("training loss", message)


class Compress(TrainingCase):
    def decoded_share(self, *args):
        """The report, and the share that NumPy finds from the files."""
        files = ["-o", "table.npy", "--decoder", "decoder.npy"]
        report = self.report("compress", "-c", "coprime-2", *files, *args)
        table, decoder = np.load(self.dir / "table.npy"), np.load(self.dir / "decoder.npy")
        self.assertEqual(
            (table.shape, table.nbytes), ((2055, report["dimension"]), report["table_bytes"])
        )
        logits = table[1:] @ decoder[:-1] + decoder[-1]
        ids = np.arange(1, 2055)
        scores = sum(logits[:, at + ids % m] for at, m in [(0, 3), (3, 5), (8, 11), (19, 13)])
        return report, np.mean(ids[scores.argmax(1)] == ids)

    def test_32_columns_hold_utf8_2(self):
        report, share = self.decoded_share("--dim", 32)
        self.assertEqual((report["accuracy"], share), (1, 1))

    def test_the_share_is_exact_when_it_falls_short(self):
        report, share = self.decoded_share("--dim", 4, "--epochs", 1)
        self.assertLess(share, 0.9)
        self.assertAlmostEqual(report["accuracy"], share, delta=0.001)

    def test_bad_usage(self):
        for args in (["--dim", 0], ["--dim", 5000], ["--head", "softmax"]):
            self.refusal("compress", "-c", "rs-2", "-o", "table.npy", *args, status=2)


if __name__ == "__main__":
    unittest.main()
