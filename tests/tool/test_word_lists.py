"""Word lists with counts, as people have them."""

import unittest

from harness import DATA, ToolCase

COUNTS = {"tech": 40, "the": 5000, "ice cream": 7, "winch": 2, "which": 900, "1990": 3}


def lines(pattern):
    return "".join(pattern.format(word, count) + "\n" for word, count in COUNTS.items())


def numbered(pattern):
    return "".join(pattern.format(i, *item) + "\n" for i, item in enumerate(COUNTS.items()))


class WordLists(ToolCase):
    def read(self, content, *args):
        """The words of a list, and its answers to two misspellings."""
        vocab = self.write("vocab", content)
        table = self.output(
            "words", "--vocab", vocab, "--save-vocab", "rows", *args, stdin="teh\nwich"
        )
        words = (self.dir / "rows").read_text(encoding="utf-8").splitlines()
        return words, [line.split("\t")[1] for line in table.splitlines()]

    def refused(self, content, *args):
        return self.refusal("words", "--vocab", self.write("vocab", content), *args)

    def test_every_usual_layout_gives_the_same_words_and_ranking(self):
        for content in (
            lines("{} {}"),
            lines("{}\t{}"),
            lines("{1}\t{0}"),
            lines("{}: {}"),
            lines("{};{}.0"),
            lines("{}\t{}e-9"),
            "     12 \n" + lines("{1:7} {0}"),
            "Word Frequency\n" + lines("{}   {}"),
            "\ufeffword,count\r\n\r\n" + lines("{},{}\r"),
            '"count","word"\n' + lines('"{1}","{0}"'),
            lines("{},{},"),
            "word;count;;\r\n" + lines("{};{};;\r\n;;;\r"),
            lines("{},{}") + ",\n,\n",
            lines("{}\t{}\tDET"),
            lines('{},{},NOUN,"a, note"'),
            "word_class,word,count\n" + lines("noun,{},{}"),
            "word count_total\n" + lines("{} {}"),
            lines("{}\t{}").replace("\n", "\ta note\n", 1),
            ",word,count\n" + numbered("{},{},{}"),
            "\tword\tcount\n" + numbered("{}\t{}\t{}"),
            numbered("{};{};{}"),
            "Token,Year,Frequency\n" + lines("{},1990,{}"),
        ):
            with self.subTest(content):
                self.assertEqual(self.read(content), (list(COUNTS), ["the", "which"]))
        for name in ("counts-space.txt", "counts-header.csv"):
            self.assertEqual(self.read((DATA / "faults" / name).read_bytes())[1], ["the", "which"])
        self.assertEqual(self.read('"a,b",5\n"say ""hi""",3\n,,9\n')[0], ["a,b", 'say "hi"', ","])

    def test_lists_without_counts_stay_as_they_are(self):
        self.assertEqual(self.read(lines("{}"))[1][0], "tech")
        self.assertEqual(self.read(lines("{} {}"), "--count-weight", 0)[1][0], "tech")
        self.assertEqual(self.read('the,,\n,,\n"a,b",,\n')[0], ["the", "a,b"])
        for table in ("word,pos\ncat,N\nrun,V\n", "word,count,pos\ncat,,N\nrun,9,V\n,7,\n"):
            self.assertEqual(self.read(table)[0], ["cat", "run"])
        for words in (
            [",", ";", "a,", "b"],
            ["Windows 10", "door", "floor"],
            ["1", "22", "3,14"],
            ["3", "and/or", *"abcdefghijklmnopqrst"],
        ):
            self.assertEqual(self.read("\n".join(words))[0], words)
        self.assertEqual(self.read(lines("{} {}"), "--counts", "no")[0][0], "tech 40")

    def test_an_ambiguous_list_names_the_option(self):
        for content in (
            "Apollo 11\nApollo 13\nGemini 4\n",
            "the 50\nof 40\nand\n",
            "the\t50\nof\nand\n",
            "1\tthe\n2\tof\n3\tand\n",
            "Boeing Model 40\nFord Model 18\n",
        ):
            with self.subTest(content):
                self.assertIn("--counts yes|no", self.refused(content))
                self.assertEqual(self.read(content, "--counts", "no")[0][0][0], content[0])
        self.assertEqual(
            self.read("the 50\nof 40\nand\n", "--counts", "yes")[0], ["the", "of", "and"]
        )

    def test_other_tables_are_named(self):
        for content, cause in (
            ("the\t50\t7\nof\t40\t3\n", "line 1.*only those two columns"),
            ("of\tthe\t500\nin\tthe\t300\n", "line 1.*only those two columns"),
            ("id,lemma,count\nw1,cat,5\nw2,dog,9\n", "line 2.*only those two columns"),
            ("word,count\ncat,1,500\ncar,9\nrun,2\n", "line 2.*plain count"),
            ("the,5,000\nof,900\nand,700\n", "line 1.*plain count"),
            ("the\t5,000\nof\t900\n", "line 1.*plain count"),
            ("the;5.000\nof;900\n", "line 1.*thousands"),
            ("the\t-3.5\nof\t-4.5\n", "line 1.*is not from 0"),
            ((DATA / "faults" / "affixes.dic").read_bytes(), "line 2.*Hunspell"),
            ("one\u2028two", "U\\+2028"),
        ):
            with self.subTest(content):
                self.assertRegex(self.refused(content), cause)
        self.assertIn("plain count", self.refused("the\nof\n", "--counts", "yes"))


if __name__ == "__main__":
    unittest.main()
