"""Special tokens, left truncation, graphemes and packing in the tool."""

import json
import unittest

import numpy as np
from harness import ToolCase

USER, SEP = 1112071, 1112072
TOKENS = ("--special", "user", "--special", "sep")


class SpecialTokens(ToolCase):
    def encode(self, text, *options):
        self.run_tool("encode", "--as", "ids", "-o", "x.npy", *options, stdin=text)
        return [np.load(self.dir / name).tolist() for name in ("x.npy", "x.npy.lengths.npy")]

    def test_a_saved_tokenizer_frames_records_and_pairs(self):
        self.run_tool("tokenizer", *TOKENS, "--prefix", "sep", "--separator", "sep", "-o", "t")
        self.assertEqual(self.encode("user\n", "--lines", "-c", "@t")[0], [SEP, *b"user"])
        self.assertEqual(self.output("decode", "x.npy", "--markers"), "◁sep▷user\n")
        self.assertIn("◈\tsep", self.output("encode", "--lines", "-c", "@t", stdin="a"))
        for length in (1, 1_100_000):  # A long line takes another path.
            record = {"q": "a", "d": "b" * length}
            ids, _ = self.encode(json.dumps(record), "-c", "@t", "--jsonl", "q", "--jsonl", "d")
            self.assertEqual(ids, [SEP, 97, SEP] + [98] * length)
            self.assertEqual(json.loads(self.output("decode", "x.npy")), record)
        self.assertIn("max_word_length=3", self.output("tokenizer", "--split-words", 3))

    def test_json_lists_place_them(self):
        lines = '{"t": [{"special": "user"}, "a\\n"]}\n{"t": "[user]"}\n'
        self.assertEqual(
            self.encode(lines, *TOKENS, "--jsonl", "t"), [[USER, 97, 10, *b"[user]"], [3, 6]]
        )
        for value, message in (
            ('[{"special": "bot"}]', "has the name 'bot'"),
            ('["two", "words"]', "nor a list of strings and special tokens"),
            ('[{"special": "user"}, 1]', "nor a list of strings and special tokens"),
        ):
            refusal = self.refusal("encode", *TOKENS, "--jsonl", "t", stdin=f'{{"t": {value}}}')
            self.assertRegex(refusal, f"line 1.*{message}")
        self.assertIn("is taken", self.refusal("tokenizer", *TOKENS, *TOKENS, status=2))

    def test_a_pair_is_told_apart_again(self):
        pair = ("--jsonl", "a", "--jsonl", "b")
        line = '{"a": ["x", {"special": "sep"}], "b": "y"}'
        refusal = self.refusal("encode", *TOKENS, *pair, "--separator", "sep", stdin=line)
        self.assertIn("line 1: the first text places 'sep'", refusal)
        self.encode(line, *TOKENS, *pair, "--separator", "ETX", "--separator", "ETX", "--etx")
        decoded = self.output("decode", "x.npy", "--stop-at-etx")
        self.assertEqual(json.loads(decoded), {"a": "x", "b": "y"})
        self.assertEqual(
            self.output("alphabet", *pair, stdin=line), self.output("alphabet", stdin="xy")
        )

    def test_truncation_on_the_left_and_between_graphemes(self):
        options = ("--lines", "--truncate", 3, "--truncation-side", "left", "--whole-graphemes")
        self.encode("x" * 99_999 + "🇩🇪ab\nabcd\n", *options)
        self.assertEqual(self.output("decode", "x.npy"), "ab\nbcd\n")

    def test_packed_rows_fill_whole_blocks_and_decode_to_their_records(self):
        expected = [[97, 98, 4, 99, 4, 0, 0, 0], [3, 5]]
        self.assertEqual(
            self.encode('{"t":"ab"}\n{"t":"c"}', "--jsonl", "t", "--pack", 4), expected
        )
        self.assertEqual(self.encode("ab\nc\n", "--lines", "--pack", 4), expected)
        self.assertEqual(self.output("decode", "x.npy"), "ab\nc\n")


if __name__ == "__main__":
    unittest.main()
