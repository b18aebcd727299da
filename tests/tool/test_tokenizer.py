"""Normalisation, saved tokenizers, JSON Pointers, pairs and several files."""

import json
import re
import unicodedata
import unittest

import numpy as np
from harness import ToolCase

TEXT = "Tiếng Việt, 한국어 문장, ﬁn Ａ\n" * 20 + "a" + "\u0301\u0323" * 400 + "z\n"
DECOMPOSED = unicodedata.normalize("NFD", TEXT)


class Tokenizers(ToolCase):
    def ids(self, *args, **options):
        self.run_tool("encode", *args, "--as", "ids", "-o", "x.npy", **options)
        return np.load(self.dir / "x.npy").tolist()

    def lengths(self):
        return np.load(self.dir / "x.npy.lengths.npy").tolist()

    def write_records(self, records):
        return self.write("r.jsonl", "".join(json.dumps(record) + "\n" for record in records))

    def test_encode_is_exact_unless_asked(self):
        self.assertEqual(len(self.ids(stdin=DECOMPOSED)), len(DECOMPOSED))
        for form in ("NFC", "NFKC"):
            self.ids("--normalize", form.lower(), stdin=DECOMPOSED)
            self.assertEqual(self.output("decode", "x.npy"), unicodedata.normalize(form, TEXT))

    def test_another_version_of_unicode_is_reported(self):
        saved = self.output("tokenizer")
        self.assertEqual(self.run_tool("encode", "-c", f"@{self.write('same', saved)}").stderr, b"")
        self.write("other", re.sub("unicode=.+", "unicode=99.0.0", saved))
        done = self.run_tool("encode", "-c", "@other", "-o", "x.npy")
        self.assertIn(b"other: the tokenizer was saved under Unicode 99.0.0", done.stderr)
        self.assertIn(
            f"unicode={json.loads((self.dir / 'x.npy.json').read_text())['unicode']}\n", saved
        )

    def test_files_and_shards_may_be_cut_anywhere(self):
        data = DECOMPOSED.encode()
        cuts = [0, 4, 4, 23, len(data) - 301, len(data)]
        files = [self.write(f"{i}.txt", data[cuts[i] : cuts[i + 1]]) for i in range(5)]
        for form in ("none", "nfc"):
            whole = self.ids("--normalize", form, stdin=data)
            self.assertEqual(self.ids(*files, "--normalize", form), whole)
            shards = [self.ids(*files, "--normalize", form, "--shard", f"{i}/7") for i in range(7)]
            self.assertEqual(sum(shards, []), whole)

    def test_each_file_of_records_has_its_own_start_and_end(self):
        files = [
            self.write("a", "\ufeffab\r\nc"),
            self.write("b", ""),
            self.write("c", "\ufeffde\n"),
        ]
        self.assertEqual(bytes(self.ids(*files, "--lines")), b"abcde")
        self.assertEqual(self.lengths(), [2, 1, 2])
        lengths = []
        for i in range(9):
            self.ids(*files, "--lines", "--shard", f"{i}/9")
            lengths += self.lengths()
        self.assertEqual(lengths, [2, 1, 2])

    def test_an_error_names_its_own_file(self):
        self.write("a", b"abc\xe4\xb8")
        self.write("b", b"xy\xff")
        self.write("good", "abc")
        self.assertIn("a: byte offset 3:", self.refusal("encode", "a", "good", "-o", "x.npy"))
        message = self.refusal("encode", "good", "b", "--normalize", "nfc", "-o", "x.npy")
        self.assertIn("b: byte offset 2:", message)
        self.assertIn("missing", self.refusal("encode", "good", "missing", "-o", "x.npy"))
        self.refusal("encode", "a", "good", "-o", "good", status=2)

    def test_a_saved_tokenizer_and_a_description_carry_the_normalisation(self):
        self.run_tool("tokenizer", "--etx", "--truncate", 3, "-o", "saved")
        self.assertIn(
            "length+coprime:415,479,543,607\nformat=3\n", (self.dir / "saved").read_text()
        )
        self.assertEqual(self.ids("-c", "@saved", "--lines", stdin="e\u0301bc"), [233, 98, 3])
        (self.dir / "x.npy.json").rename(self.dir / "about.json")
        (self.dir / "x.npy.lengths.npy").unlink()
        self.assertEqual(
            self.output("tokenizer", "-c", "@about.json"), (self.dir / "saved").read_text()
        )
        exact = self.ids("-c", "@saved", "--lines", "--normalize", "none", stdin="e\u0301bc")
        self.assertEqual(exact, [101, 0x301, 3])

    def test_nested_pairs_come_back(self):
        records = [{"a/b": {"turns": [{"text": f"q{i}"}, {"text": "é\n" * i}]}} for i in range(3)]
        keys = ["--jsonl", "/a~1b/turns/1/text", "--jsonl", "/a~1b/turns/0/text"]
        ids = self.ids(self.write_records(records), *keys, "--stx", "--etx")
        self.assertEqual(ids[5:12], [2, 233, 10, 3, 113, 49, 3])
        for options in ([], ["--stop-at-etx"]):
            back = self.output("decode", "x.npy", *options).splitlines()
            self.assertEqual(list(map(json.loads, back)), records)

    def test_pairs_stay_pairs(self):
        record = {"a": {"0": "x", "b": "y"}}
        self.ids(self.write_records([record]), "--jsonl", "/a/0", "--jsonl", "/a/b")
        self.assertEqual(json.loads(self.output("decode", "x.npy")), record)
        self.write("out.npy", (self.dir / "x.npy").read_bytes())
        decode = ["decode", "out.npy", "-c", "@x.npy.json", "--lengths", "x.npy.lengths.npy"]
        self.assertEqual(json.loads(self.output(*decode)), record)
        self.assertIn("pairs", self.refusal("decode", "x.npy", "--jsonl", "t", status=2))

    def test_only_saved_settings_bring_a_normalisation(self):
        self.write("line", "wide-4\n")
        self.assertIn("normalization=nfc", self.output("tokenizer", "-c", "@line"))
        self.run_tool("tokenizer", "--normalize", "none", "-o", "exact")
        for spec, form in (("@line", "nfc"), ("@exact", "none")):
            report = self.output("train", "-c", spec, "--json", "--epochs", 1, stdin="ab")
            self.assertEqual(json.loads(report)["normalization"], form)
        self.assertIn("put @ before", self.refusal("encode", "-c", "exact", status=2))

    def test_pairs_are_truncated(self):
        self.write_records([{"q": "abcd", "c": "123456"}])
        pair = ["r.jsonl", "--jsonl", "q", "--jsonl", "c", "--truncate", 7]
        self.assertEqual(bytes(self.ids(*pair)), b"abc\x03123")
        self.assertEqual(bytes(self.ids(*pair, "--truncation", "only-second")), b"abcd\x0312")

    def test_bad_pointers_and_records_are_named(self):
        self.write_records([{"a": {"b": "x"}, "c": "e\u0301"}, {"a": None, "c": "y"}, {"a": 1}])
        encode = ["encode", "r.jsonl", "-o", "x.npy", "--jsonl"]
        self.assertIn(
            "line 3: there is no string under the key '/a/b'", self.refusal(*encode, "/a/b")
        )
        message = self.refusal(*encode, "/a/b", "--jsonl", "c", "-c", "coprime-1")
        self.assertIn("line 1, in its second text at byte offset 1:", message)
        self.assertIn("~0", self.refusal(*encode, "/a~", status=2))
        self.assertIn("different", self.refusal(*encode, "c", "--jsonl", "/c", status=2))
        self.assertIn("twice", self.refusal(*encode, "a", "--jsonl", "b", "--jsonl", "c", status=2))

    def test_alphabet_counts_the_normalised_texts_of_records(self):
        self.write_records([{"a": {"b": "e\u0301"}, "c": "中", "other": "x"}])
        keys = ["r.jsonl", "--jsonl", "/a/b", "--jsonl", "c"]
        self.assertEqual(self.output("alphabet", *keys), "chars:65,301,4E2D\n")
        self.assertEqual(self.output("alphabet", *keys, "--normalize", "nfc"), "chars:E9,4E2D\n")

    def test_training_uses_nfc_and_the_model_records_it(self):
        def model(text, *options):
            self.run_tool("train", "-q", "--epochs", 30, "-o", "m", *options, stdin=text)
            return (self.dir / "m").read_bytes()

        self.assertEqual(model(DECOMPOSED, "--exact")[8], 1)
        records = "".join(json.dumps({"t": line}) + "\n" for line in DECOMPOSED.splitlines())
        self.assertEqual({model(TEXT), model(DECOMPOSED)}, {model(records, "--jsonl", "t")})
        sampled = self.output("sample", "m", "--greedy", "-n", 2, "--prompt", "\u1112\u1161\u11ab")
        self.assertEqual(sampled, "\u1112\u1161\u11ab국어")

    def test_training_errors_point_into_the_original(self):
        train = ["train", "-c", "coprime-2"]
        self.assertIn("byte offset 9:", self.refusal(*train, stdin="\ufeffe\u0301e\u0301中"))
        self.assertIn("byte offset 3: a NUL", self.refusal(*train, stdin="e\u0301\0"))
        records = '{"t": "a"}\n\n{"t": "e\\u0301中"}\n'
        message = self.refusal(*train, "--jsonl", "t", stdin=records)
        self.assertIn("line 3, in its text at byte offset 3:", message)

    def test_words_ignore_invisible_characters_unless_asked(self):
        self.write("list", "receive\n")
        words = ["words", "--vocab", "list"]
        self.assertIn("receive\t1.0000", self.output(*words, stdin="re\xadceive"))
        self.assertNotIn("1.0000", self.output(*words, "--invisible", "keep", stdin="re\xadceive"))


if __name__ == "__main__":
    unittest.main()
