"""encode, table and alphabet, as NumPy and SciPy see their output."""

import gzip
import json
import os
import unittest

import numpy as np
import scipy.sparse
from harness import ToolCase

TEXT = "\ufeffañ中，😀\r\n\0◌z"
MODULI = (23, 31, 37, 43)


def expected_ids(text):
    return [1112064 if c == "\0" else ord(c) - 0x800 * (ord(c) > 0xD7FF) for c in text]


def expected_dense(ids):
    return np.hstack([np.eye(m, dtype=np.uint8)[np.array(ids, int) % m] for m in MODULI])


class Encode(ToolCase):
    def encoded(self, *args, text=TEXT):
        self.run_tool("encode", "-c", "coprime-4", "-o", "x.npy", *args, stdin=text)
        return np.load(self.dir / "x.npy")

    def assert_array(self, found, expected, dtype):
        self.assertEqual(found.dtype, dtype)
        np.testing.assert_array_equal(found, expected)

    def test_every_form_loads_and_decodes(self):
        dense = expected_dense(expected_ids(TEXT))
        forms = {
            "dense": (dense, "u1"),
            "ids": (expected_ids(TEXT), "i4"),
            "indices": (dense.nonzero()[1].reshape(-1, 4), "i4"),
            "bits": (np.packbits(dense, axis=1, bitorder="little"), "u1"),
        }
        for form, (expected, dtype) in forms.items():
            self.assert_array(self.encoded("--as", form), expected, dtype)
            self.assertEqual(self.output("decode", "x.npy"), TEXT)
            self.assertEqual(len(self.encoded("--as", form, text="")), 0)
            self.assertEqual(self.output("decode", "x.npy"), "")
        for name, dtype in {
            "bool": "?",
            "i8": "i1",
            "f16": "f2",
            "float32": "f4",
            "f64": "f8",
            "i64": "i8",
            "u16": "u2",
        }.items():
            self.assert_array(self.encoded("--dtype", name), dense, dtype)
        self.assert_array(self.encoded("--as", "ids", "--dtype", "i64"), expected_ids(TEXT), "i8")

    def test_csr_is_a_folder_that_scipy_takes(self):
        text = TEXT * 9000
        self.run_tool("encode", "--as", "csr", "-o", "m/", stdin=text)
        self.run_tool("encode", "-o", "x.npy", stdin=text)
        names = ("data", "indices", "indptr", "shape")
        *arrays, shape = (np.load(self.dir / "m" / f"{name}.npy") for name in names)
        self.assertEqual([array.dtype for array in arrays], ["f4", "i8", "i8"])
        matrix = scipy.sparse.csr_matrix(tuple(arrays), shape=shape)
        self.assertEqual((matrix != scipy.sparse.csr_matrix(np.load(self.dir / "x.npy"))).nnz, 0)
        self.assertEqual((matrix.T @ matrix)[4 + ord("z"), 4 + ord("z")], 9000)
        self.assertEqual(self.output("decode", "m"), text)
        half = ("--as", "csr", "--dtype", "f16", "-o", "h")
        self.assertIn("SciPy", self.refusal("encode", *half, status=2))

    def test_the_thread_count_and_chunk_edges_change_nothing(self):
        text = TEXT * 40_000
        for threads in (1, 3):
            found = self.encoded("--as", "bits", "--threads", threads, text=text)
            rows = np.packbits(expected_dense(expected_ids(TEXT)), axis=1, bitorder="little")
            np.testing.assert_array_equal(found, np.tile(rows, (40_000, 1)))

    def test_without_output_it_shows_a_safe_table(self):
        table = self.output("encode", "-c", "coprime-1", stdin="a\x1b")
        self.assertRegex(table, r"a\s+U\+0061\s+97\s+1 5 17\n\\u\{1B\}")

    def test_bad_text_is_named_and_leaves_the_old_output(self):
        before = self.encoded()
        message = self.refusal("encode", "-o", "x.npy", stdin=b"a" * 300_000 + b"\xe9x")
        self.assertIn("byte offset 300000: ill-formed UTF-8", message)
        self.assertIn(
            "utf8:3 has it",
            self.refusal("encode", "-c", "rs-2", "--as", "csr", "-o", "m", stdin="中"),
        )
        self.assertEqual(self.run_tool("encode", stdin=b"ab\xff", status=1).stdout, b"")
        np.testing.assert_array_equal(np.load(self.dir / "x.npy"), before)
        lenient = ("--invalid", "replace", "--unknown", "unk", "--as", "ids", "-o", "x.npy")
        self.run_tool("encode", "-c", "european", *lenient, stdin="中".encode() + b"\xff")
        self.assertEqual(self.output("decode", "x.npy", "--markers"), "◁UNK▷\ufffd")

    def test_bad_usage_is_status_2(self):
        for args in (
            ["-c", "nope"],
            ["-c", ""],
            ["--as", "ids", "--dtype", "u8"],
            ["--dtype", "x"],
            ["--stx"],
            ["--shard", "0/2"],
            ["--lines", "--jsonl", "k"],
            ["--threads", "-1"],
            ["--what"],
        ):
            self.refusal("encode", "-o", "x.npy", *args, status=2)
        self.run_tool(status=2)
        self.assertIn("No such file", self.refusal("encode", "missing.txt"))
        self.assertIn("directory", self.refusal("encode", "."))

    def test_saved_settings_are_reused(self):
        self.encoded("--lines", "--stx", "--truncate", 3, "--unknown", "unk")
        saved = json.loads((self.dir / "x.npy.json").read_text())
        self.assertEqual(saved["codebook"], "utf8:4/coprime:23,31,37,43")
        self.assertEqual((saved["stx"], saved["max_length"], saved["unknown"]), (True, 3, "unk"))
        self.run_tool(
            "encode", "-c", "@x.npy.json", "--lines", "--as", "ids", "-o", "y.npy", stdin="abc"
        )
        self.assertEqual(list(np.load(self.dir / "y.npy")), [2, 97, 98])
        self.write("book.txt", "\ufeffrs-4\r\n\r\n")
        self.assertIn("rs:16,12,6", self.output("info", "-c", "@book.txt"))

    def test_the_table_and_lookup_reproduce_encode(self):
        for form in ("lookup", "dense"):
            self.run_tool("table", "-c", "european", "--as", form, "-o", f"{form}.npy")
        lookup, table = np.load(self.dir / "lookup.npy"), np.load(self.dir / "dense.npy")
        self.run_tool("encode", "-c", "european", "-o", "x.npy", stdin="é€😀")
        np.testing.assert_array_equal(
            table[lookup[[0xE9, 0x20AC, 0x1F600]]], np.load(self.dir / "x.npy")
        )
        self.assertEqual((len(lookup), lookup[0x4E2D], table[0].sum()), (0x110000, -1, 0))

    def test_alphabet(self):
        self.write("a", "\ufeffzé\r\nz")
        self.write("b", "a\0")
        self.assertEqual(self.output("alphabet", "a", "b"), "chars:0,61,7A,E9\n")
        self.assertEqual(
            self.output("alphabet", "b", "a", "--min-count", 2, "--capacity", 36), "chars:7A@36\n"
        )
        self.assertEqual(
            self.output("alphabet", "b", "--extend", "chars:7A@37/segment"), "chars:7A,0,61@37\n"
        )
        self.assertIn(
            "capacity of 36", self.refusal("alphabet", "a", "b", "--extend", "chars:7A@36")
        )
        self.assertIn(
            "segment:2 fits", self.refusal("alphabet", "a", "--extend", "chars:7A@99/segment:1")
        )
        self.assertIn(
            "c: byte offset 4", self.refusal("alphabet", self.write("c", b"\xef\xbb\xbfa\xff"))
        )

    def test_info_and_plan(self):
        info = json.loads(self.output("info", "-c", "rs-4", "--json"))
        self.assertEqual(
            [info[k] for k in ("size", "dimension", "min_distance", "corrects")],
            [1112071, 192, 14, 6],
        )
        self.assertEqual(
            json.loads(self.output("plan", "--alphabet", "utf8:4", "--dim", 192, "--json"))[0], info
        )
        best = json.loads(self.output("plan", "--input", "--dim", 2048, "--json"))[0]
        self.assertEqual(best, json.loads(self.output("info", "-c", "wide-4", "--json")))
        self.assertIn("--dim", self.refusal("plan", "--input", status=2))
        shortest = self.output("plan", "--symbols", 59328)
        for code in ("choose:72,3", "choose:37,4", "choose:26,5", "choose:22,6"):
            self.assertIn(code, shortest)
        self.assertEqual(len(json.loads(self.output("info", "--presets", "--json"))), 36)

    def test_arguments_are_taken_as_typed(self):
        self.write("draft", "z")
        for name in ("[draft]", "[a,b]", "[[draft]]", "{}", "%%", "++", "encode", "a="):
            self.write(name, "y")
            self.assertEqual(self.output("alphabet", name), "chars:79\n")
            self.run_tool("encode", "draft", "--output=" + name)
            self.assertEqual(self.output("decode", name), "z")
        self.run_tool("train", "-o", "model", stdin="abab")
        self.assertEqual(self.output("sample", "model", "--prompt=", "--greedy", "-n", 2), "ba")
        self.assertEqual(self.output("sample", "model", "--prompt", "{}", "-n", 0), "{}")
        self.refusal("words", "--vocab", "draft", "--min-score=", status=2)
        self.refusal("encode", "--output=", "--lines", status=2)

    def test_messages_name_the_cause(self):
        self.write("a.gz", gzip.compress(b"text"))
        self.write("a.parquet", b"PAR1\x15\x00\x15\x90\x01")
        for command in (
            ["encode"],
            ["encode", "--jsonl", "t"],
            ["alphabet"],
            ["train"],
            ["decode"],
            ["words", "--vocab"],
        ):
            self.assertIn("gzip", self.refusal(*command, "a.gz"))
            self.assertIn("Parquet", self.refusal(*command, "a.parquet"))
        missing = {**os.environ, "TMPDIR": "nowhere"}
        self.assertIn("nowhere (TMPDIR): No such", self.refusal("encode", "-o", "-", env=missing))
        self.assertIn("bits, not bytes", self.refusal("encode", "--dtype", "f4", status=2))
        self.assertIn("count bits", " ".join(self.output("encode", "--help").split()))
        self.assertIn("UTF-16", self.refusal("train", stdin="abab".encode("utf-16-le")))
        self.run_tool("train", "--exact", "--epochs", 1, stdin="abab".encode("utf-16-le"))


if __name__ == "__main__":
    unittest.main()
