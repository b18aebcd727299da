"""runebook words."""

import unicodedata
import unittest

import numpy as np
from harness import SANITIZED, ToolCase, cap_memory

WORDS = ["Masse", "Maße", "receive", "recipe", "молоко", "ice cream"]
CLEAN = "".join(word + "\n" for word in WORDS)


def mix(value):
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
    return value ^ value >> 31


def documented_vector(word, casing, kind):
    """The default code, from docs/words.md alone, for characters below the surrogates."""
    text = [ord(c) for c in unicodedata.normalize("NFKD", word).casefold()]
    n = len(text)
    order = np.zeros((131, 4))
    for i, c in enumerate(text):
        ones = [c % 31, 31 + c % 32, 63 + c % 33, 96 + c % 35]
        order[ones] += [max(0, 3 * n - abs((2 * i + 1) * 4 - (2 * s + 1) * n)) for s in range(4)]
    terms = [(0x110000, c, w) for c, w in zip(text, (12, 4), strict=False)]
    terms += [(c, 0x110001, w) for c, w in zip(text[::-1], (12, 4), strict=False)]
    for gap in (1, 2):
        terms += [(text[i], text[i + gap], 5) for i in range(n - gap)]
    terms += [(text[i + 1], text[i], 2) for i in range(n - 1)]
    pairs = np.zeros(211)
    for a, b, weight in terms:
        h = mix(a << 32 | b)
        pairs[(h >> 32) * 211 >> 32] += -weight if h & 1 else weight
    length = np.maximum(0, 4 - abs(np.arange(24) - min(n, 23)))
    fields = [order.ravel(), pairs, length, np.eye(5)[casing], np.eye(4)[kind]]
    shares = zip(fields, (0.48, 0.40, 0.09, 0.02, 0.01), strict=True)
    return np.concatenate([field / np.linalg.norm(field) * share**0.5 for field, share in shares])


class Words(ToolCase):
    def setUp(self):
        super().setUp()
        self.write("vocab", CLEAN)

    def table(self, queries, *args):
        text = self.output("words", "--vocab", "vocab", *args, stdin=queries)
        return [line.split("\t") for line in text.split("\n")[:-1]]

    def refused(self, *args, **options):
        return self.refusal("words", "--vocab", "vocab", *args, **options)

    def test_a_line_for_each_query(self):
        rows = self.table("recieve\n\n \nMaße\nMasse\nмалоко\nicecream")
        self.assertEqual(
            [row[1] for row in rows], ["receive", "", "", "Maße", "Masse", "молоко", "ice cream"]
        )
        self.assertEqual(rows[1:4], [["", "", ""], ["", "", ""], ["Maße", "Maße", "1.0000"]])
        self.assertEqual(self.table(""), [])

    def test_k_best_and_minimum_score(self):
        (row,) = self.table("recieve", "-k", 100)
        scores = [float(score) for score in row[2::2]]
        self.assertEqual(sorted(row[1::2]), sorted(WORDS))
        self.assertEqual(scores, sorted(scores, reverse=True))
        self.assertEqual(
            self.table("recieve\nzzz", "-k", 3, "--min-score", scores[1] - 0.001),
            [row[:5] + ["", ""], ["zzz"] + [""] * 6],
        )

    def test_lists_as_people_save_them(self):
        expected = self.table(CLEAN, "-k", 9)
        for saved in (
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            " " + CLEAN.replace("\n", " \t\u00a0\n\u3000\ufeff").rstrip("\n\u3000\ufeff"),
        ):
            self.write("vocab", saved + "\n\n" + saved + "\n \n")
            self.assertEqual(self.table(saved, "-k", 9), expected)

    def test_many_queries_keep_their_order(self):
        queries = [f"{WORDS[i % 6]}{i}" for i in range(9000)]
        rows = self.table("\n".join(queries), "--threads", 2)
        self.assertEqual([row[0] for row in rows], queries)
        self.assertEqual(rows[8996:], self.table("\n".join(queries[8996:])))

    def test_text_cannot_break_the_table(self):
        self.write("vocab", "a\tb\x1b[2J\n")
        self.assertEqual(self.table("a\tb\x1b[2J"), [["a\\tb\\u{1B}[2J"] * 2 + ["1.0000"]])

    def test_matrix_follows_the_manual(self):
        self.write("vocab", "a\n\nÉlan\na\nйод2\nPneumonoultramicroscopicsilicovolcanoconiosis!\n")
        (row,) = self.table("elan", "--matrix", "m.npy", "--save-vocab", "rows")
        words = (self.dir / "rows").read_bytes().decode().split()
        traits = zip(words, (1, 2, 1, 2), (1, 1, 2, 3), strict=True)
        matrix = np.load(self.dir / "m.npy")
        self.assertEqual(matrix.dtype, np.float32)
        np.testing.assert_allclose(matrix, [documented_vector(*t) for t in traits], atol=1e-6)
        self.assertAlmostEqual(float(row[2]), matrix[1] @ documented_vector("elan", 1, 1), 3)

    def test_saved_configuration(self):
        chosen = ("--fields", "bare-sum+circular", "-c", "coprime-1", "--unknown", "unk")
        rows = self.table("ecipér", *chosen, "--save-config", "saved")
        self.assertIn(";unicode=", (self.dir / "saved").read_text())
        self.assertEqual(self.table("ecipér", "--config", "saved"), rows)
        self.assertNotEqual(self.table("ecipér"), rows)
        self.refused("--config", "saved", "--fields", "sum", status=2)
        self.write("saved", "words:1;unicode=99.0.0;fields=sum;characters=rs-4")
        self.assertEqual(self.table("recipe", "--config", "saved")[0][1], "recipe")
        self.assertIn("99.0.0", self.refused("--config", "saved", stdin="\U000d0000"))

    def test_bad_lines_are_named_and_nothing_is_printed(self):
        for content, message in (
            (b"ok\n\n caf\xe9\n", "line 3, byte offset 8: ill-formed UTF-8"),
            ("one\ntwo\n".encode("utf-16"), "UTF-16"),
            ("one\ntwo\n".encode("utf-16-be"), "UTF-16"),
            (b"one\rtwo\r", "line 1, byte offset 3: a carriage return"),
            (b"ok\n" + b"a" * 65537, "line 2, byte offset 3: the line is longer"),
            (b"ok\n" * 9000 + b"\xff", "line 9001"),
        ):
            with self.subTest(message):
                self.write("bad", content)
                self.assertIn(message, self.refusal("words", "--vocab", "bad", "--matrix", "m.npy"))
                done = self.run_tool("words", "--vocab", "vocab", "bad", status=1)
                self.assertEqual(done.stdout, b"")
                self.assertIn(message, done.stderr.decode())
        self.assertIn("vocab: line 3", self.refused("--fields", "linear:5"))
        self.assertIn("vocab: line 5", self.refused("-c", "coprime-1"))

    def test_bad_usage(self):
        for args in (
            ("-k", 0),
            ("-k", -1),
            ("--min-score", 80),
            ("--min-score", "nan"),
            ("--fields", "linear"),
            ("--matrix", "vocab"),
            ("--matrix", ""),
            ("-o", "same", "--save-vocab", "same"),
        ):
            with self.subTest(args):
                self.refused(*args, status=2)
        self.refusal("words", "--vocab", "-", stdin=CLEAN, status=2)
        self.assertIn("absent", self.refused("absent"))
        self.write("vocab", "\ufeff\r\n \n")
        self.assertIn("no words", self.refused())

    @unittest.skipIf(SANITIZED, "memory cannot be capped")
    def test_the_matrix_is_written_in_pieces(self):
        self.write("vocab", "".join(f"w{i}\n" for i in range(60_000)))
        self.run_tool("words", "--vocab", "vocab", "--matrix", "m.npy", preexec_fn=cap_memory)
        matrix = np.load(self.dir / "m.npy", mmap_mode="r")
        np.testing.assert_allclose(matrix[59_999], documented_vector("w59999", 1, 2), atol=1e-6)


if __name__ == "__main__":
    unittest.main()
