"""Lines, JSON Lines and shards."""

import json
import unittest

import numpy as np
from harness import DATA, SANITIZED, ToolCase, cap_memory


class Records(ToolCase):
    def encode(self, content, *args):
        """The ids, and the lengths if there are any."""
        self.run_tool("encode", self.write("in", content), "--as", "ids", "-o", "x.npy", *args)
        lengths = self.dir / "x.npy.lengths.npy"
        return list(np.load(self.dir / "x.npy")), list(np.load(lengths)) if lengths.exists() else []

    def test_lines_as_people_save_them(self):
        for text in ("aé\n\nb\n", "aé\n\nb", "\ufeffaé\r\n\r\nb\r\n"):
            self.assertEqual(self.encode(text, "--lines"), ([97, 233, 98], [2, 0, 1]))
            self.assertEqual(self.output("decode", "x.npy"), "aé\n\nb\n")
        self.assertEqual(self.encode("\ufeff", "--lines"), ([], []))
        self.assertEqual(self.encode("a\rb\r\r\n", "--lines"), ([97, 13, 98, 13], [4]))
        self.assertEqual(self.output("decode", "x.npy"), "a\rb\r\r\n")
        self.assertEqual(self.encode("a\n"), ([97, 10], []))

    def test_a_line_end_or_character_on_a_chunk_edge(self):
        for shift in range(4):
            length = 2**18 - shift
            self.assertEqual(self.encode("a" * length + "\r\nb", "--lines")[1], [length, 1])
            self.assertEqual(self.encode("a" * length + "😀\nb", "--lines")[1], [length + 1, 1])

    def test_markers_and_truncation(self):
        found = self.encode("abcd\n\n", "--lines", "--stx", "--etx", "--truncate", 4)
        self.assertEqual(found, ([2, 97, 98, 3, 2, 3], [4, 2]))
        self.assertEqual(self.output("decode", "x.npy", "--markers"), "◁STX▷ab◁ETX▷\n◁STX▷◁ETX▷\n")

    def test_json_lines_stay_aligned_with_their_labels(self):
        texts = ["a\nb\0", "", "😀"]
        lines = [json.dumps({"label": i, "text": text}) for i, text in enumerate(texts)]
        self.assertEqual(
            self.encode("\ufeff" + "\r\n".join([" \t", *lines, "", ""]), "--jsonl", "text")[1],
            [4, 0, 1],
        )
        decoded = [json.loads(line) for line in self.output("decode", "x.npy").splitlines()]
        self.assertEqual(decoded, [{"text": text} for text in texts])

    def test_threads_keep_the_order_of_json_lines_and_of_their_errors(self):
        texts = [f"é{i}" * (i % 9) for i in range(80000)]
        texts[40000] = texts[40001] = texts[60000] = "long" * 300000  # These are read alone.
        lines = [json.dumps({"text": text}) for text in texts]
        expected = ([ord(c) for text in texts for c in text], list(map(len, texts)))
        for threads in (1, 3):
            options = ("--jsonl", "text", "--threads", threads)
            self.assertEqual(self.encode("\n".join(lines), *options), expected)
            self.write("bad", "\n".join([*lines[:25000], "{", *lines[:12000], "["]))
            self.assertIn("line 25001:", self.refusal("encode", "bad", *options, "-o", "y.npy"))

    def test_a_long_line_takes_a_small_multiple_of_its_size(self):
        size = 2_000_000 if SANITIZED else 20_000_000
        line = b'{"a": "x", "b": "' + b"y" * size + b'\xff"}'
        options = ("--jsonl", "a", "--jsonl", "b", "--invalid", "replace", "--threads", 1)
        rows = ("--stx", "--etx", "--as", "ids", "-o", "x.npy")
        self.run_tool("encode", self.write("in", line), *options, *rows, preexec_fn=cap_memory)
        ids = np.load(self.dir / "x.npy")
        self.assertEqual([*ids[:4], *ids[-3:]], [2, 120, 3, 121, 121, 0xFFFD - 0x800, 3])
        self.assertEqual(list(np.load(self.dir / "x.npy.lengths.npy")), [size + 5])
        self.write("in", line[:-3] + 'é"}'.encode())
        self.run_tool("alphabet", "in", *options[:4], preexec_fn=cap_memory)
        message = self.refusal("encode", "in", *options, "-c", "rs-1", *rows)
        self.assertIn(f"line 1, in its second text at byte offset {size}:", message)

    def test_replacement_covers_lone_surrogates_in_json(self):
        line = json.dumps({"text": "\ud83d😀\ude00\\ud800"})
        self.encode(line, "--jsonl", "text", "--invalid", "replace")
        self.assertEqual(
            json.loads(self.output("decode", "x.npy"))["text"], "\ufffd😀\ufffd\\ud800"
        )

    def test_errors_name_the_line(self):
        good = b'{"text": "a"}\n'
        for bad, cause in (
            (b'{"text": 1}', "no string"),
            (b"[1]", "one object a line"),
            (b'{"other": "a"}', "no string"),
            (good[:-1] * 2, "one object a line"),
            (good[:-1] + b"\r" + good, "carriage return"),
            (b'{"text": "\xff"}', "ill-formed"),
            (b'{"text"', "not JSON"),
            (b'{"text": "\\ud800"}', "surrogate.*--invalid replace"),
            (good[:-1] + b"\0x", "NUL"),
            ('{"text": "aé"}'.encode(), "in its text at byte offset 1"),
        ):
            message = self.refusal(
                "encode", "--jsonl", "text", "-c", "rs-1", "-o", "x.npy", stdin=good + bad
            )
            self.assertRegex(message, f"line 2.*{cause}")
        self.assertIn(
            "line 3, byte offset 4", self.refusal("encode", "--lines", stdin=b"a\n\nb\xff")
        )

    def test_shards_concatenate_to_the_whole(self):
        content = "\ufeffa😀😀\r\n\ufeff中\n\n".encode() + b"\xf0\x9f\x80\x80\x80\x80\xe2\x82\nlast"
        for mode in ([], ["--lines"]):
            whole = self.encode(content, "--invalid", "replace", *mode)
            for count in (1, 3, len(content) + 2):
                shards = [
                    self.encode(content, "--invalid", "replace", "--shard", f"{i}/{count}", *mode)
                    for i in range(count)
                ]
                self.assertEqual(
                    tuple(sum(parts, []) for parts in zip(*shards, strict=True)), whole
                )
        self.assertIn("byte offset 26", self.refusal("encode", "in", "--shard", "2/3"))
        self.refusal("encode", "in", "--shard", "2/2", status=2)

    def test_json_lines_as_python_writes_them(self):
        done = self.run_tool(
            "encode", DATA / "faults" / "python-made.jsonl", "--jsonl", "text", "-o", "x.npy"
        )
        self.assertIn(b"1 null", done.stderr)
        texts = [json.loads(line)["text"] for line in self.output("decode", "x.npy").splitlines()]
        self.assertEqual(texts, ["first", "second", ""])
        rows = [{"\ud83d": [{"é": "inner"}, float("inf")], "é": "ab"}, {"é": float("nan")}]
        content = "\n".join(map(json.dumps, rows)) + '\n\ufeff{"é": "a", "é": "last"}'
        self.assertEqual(self.encode(content, "--jsonl", "é")[1], [2, 0, 4])

    def test_carriage_returns_alone_are_named(self):
        self.assertIn(
            "carriage return", self.refusal("encode", DATA / "faults" / "cr-lines.txt", "--lines")
        )
        self.assertEqual(self.encode("a\nb\r", "--lines"), ([97, 98, 13], [1, 2]))


if __name__ == "__main__":
    unittest.main()
