"""decode, on arrays that NumPy wrote."""

import io
import unittest

import numpy as np
from harness import DATA, SANITIZED, ToolCase, cap_memory

TEXT = "añ中😀"
BOOK = ("-c", "rs-4")
IDS = (*BOOK, "--from", "ids")


class Decode(ToolCase):
    def setUp(self):
        super().setUp()
        self.run_tool("encode", *BOOK, "-o", "x.npy", stdin=TEXT)
        self.x = np.load(self.dir / "x.npy")

    def save(self, array, version=None, name="y.npy"):
        with (self.dir / name).open("wb") as file:
            np.lib.format.write_array(file, np.asanyarray(array), version)
        return name

    def test_every_type_order_and_version(self):
        for kind in ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"):
            for order, layout, version in (("<", "C", 1), (">", "F", 2), (">", "C", 3)):
                name = self.save(self.x.astype(order + kind, order=layout), (version, 0))
                self.assertEqual(self.output("decode", name, *BOOK), TEXT)
        cube = np.asfortranarray(self.x.reshape(2, 2, -1))
        piped = (self.dir / self.save(cube)).read_bytes()
        self.assertEqual(self.output("decode", "-", *BOOK, stdin=piped), TEXT)
        self.assertEqual(self.output("decode", self.save(np.array([97, 233], ">u2")), *BOOK), "aé")

    def test_noise_logits_and_allowed_characters(self):
        noisy = self.x + np.random.default_rng(0).normal(0, 0.2, self.x.shape)
        self.assertEqual(self.output("decode", self.save(noisy), *BOOK), TEXT)
        self.assertEqual(
            self.output("decode", self.save(noisy * 9 - 50), *BOOK, "--from", "logits"), TEXT
        )
        self.assertEqual(
            self.output("decode", self.save(self.x * 0.9), *BOOK, "--from", "probs"), TEXT
        )
        self.assertEqual(
            self.output("decode", "x.npy", "--allowed", self.write("set", "\ufeffñ")), "ññññ"
        )

    def test_a_padded_batch_with_lengths(self):
        batch = self.x.reshape(2, 2, -1).astype("f4")
        batch[0, 1] = np.nan
        lengths = self.save([1, 2], name="n.npy")
        self.assertEqual(
            self.output("decode", self.save(batch), *BOOK, "--lengths", lengths), "a\n中😀\n"
        )
        ids = self.save([[97, 10], [3, 98]])
        self.assertEqual(
            self.output("decode", ids, *IDS, "--lengths", lengths, "--stop-at-etx"),
            "a\n\n",
        )
        self.assertIn(
            "line feed",
            self.refusal("decode", self.save([10, 97, 98]), *BOOK, "--lengths", lengths),
        )
        self.assertIn("unused", self.refusal("decode", "x.npy", "--lengths", lengths))

    def test_generated_and_left_padded_batches(self):
        ids = self.save([[97, 3, 120], [98, 99, 3]])
        self.assertEqual(self.output("decode", ids, *IDS, "--stop-at-etx"), "a\nbc\n")
        left = (*IDS, "--padding", "left", "--lengths", self.save([1, 2], name="n.npy"))
        self.assertEqual(self.output("decode", ids, *left), "x\nc\n")

    def test_allowed_characters_follow_the_saved_settings(self):
        corpus = self.write("corpus", "\ufeffab中\r\n")
        self.run_tool("encode", corpus, "-c", "rs-1", "--lines", "--unknown", "unk", "-o", "y.npy")
        self.assertEqual(self.output("decode", "y.npy", "--allowed", corpus), "ab\ufffd\n")
        self.save(np.ones((3, 64)))  # Every id ties, and a line feed is the lowest in the corpus.
        self.assertEqual(self.output("decode", "y.npy", "--allowed", corpus), "\ufffd" * 3 + "\n")
        self.assertIn(
            "none: there is no",
            self.refusal("decode", "y.npy", "--allowed", self.write("none", "")),
        )

    def test_an_extended_codebook_is_used(self):
        self.run_tool(
            "encode", "-c", "chars:61-62@64/choose:12,2", "--as", "ids", "-o", "y.npy", stdin="ab"
        )
        self.save([33, 35])
        self.assertEqual(self.output("decode", "y.npy", "-c", "chars:61-63@64/choose:12,2"), "ac")

    def test_settings_follow_a_link(self):
        (self.dir / "latest.npy").symlink_to("x.npy")
        self.assertEqual(self.output("decode", "latest.npy"), TEXT)
        self.run_tool("encode", "-c", "coprime-choose-4", "-o", "latest.npy", stdin="new")
        self.assertEqual(self.output("decode", "x.npy"), "new")

    def test_a_form_or_an_alphabet_is_never_guessed(self):
        for form in ("ids", "indices"):
            piped = self.run_tool("encode", "-c", "european", "--as", form, "-o", "-", stdin="ß")
            bare = self.write("bare.npy", piped.stdout)
            self.assertEqual(self.output("decode", bare, "--from", form, "-c", "european"), "ß")
        self.assertIn("pass it as -c", self.refusal("decode", self.save([97])))
        indices = (self.save([[0, 101, 452, 452, 452]]), "--from", "indices")
        self.assertIn("pass it as -c", self.refusal("decode", *indices))
        for form in ("dense", "bits"):
            encode = ("encode", "--as", form, "-o", "-")
            own = self.run_tool(*encode, stdin=TEXT).stdout
            self.assertEqual(self.output("decode", "-", "--from", form, stdin=own), TEXT)
            as_wide = ("-c", "utf8:4/coprime:109,111,113,119")
            other = self.run_tool(*encode, *as_wide, stdin=TEXT).stdout
            self.assertIn("pass it as -c", self.refusal("decode", "-", "--from", form, stdin=other))
        ids = self.save(np.full((1, 192), 97, "u2"))
        self.assertIn("--from ids", self.refusal("decode", ids, *BOOK))
        self.assertEqual(self.output("decode", self.save([97, -100]), *BOOK), "a")

    def test_the_wrong_codebook_is_refused(self):
        self.assertIn("rs:16,12,6", self.refusal("decode", "x.npy", "-c", "coprime-cycle-4"))
        self.assertEqual(self.output("decode", "x.npy", "-c", "utf8:4/rs:16,12,6"), TEXT)

    def test_bad_arrays_are_named_and_print_nothing(self):
        self.assertIn("191 columns", self.refusal("decode", self.save(self.x[:, 1:]), *BOOK))
        self.assertIn(
            "row 1: the id 1112071", self.refusal("decode", self.save([97, 1112071]), *BOOK)
        )
        late = np.tile(self.x.astype("f4"), (4000, 1))
        late[15000, 7] = np.nan
        done = self.run_tool("decode", self.save(late), *BOOK, status=1)
        self.assertEqual(done.stdout, b"")
        self.assertIn(b"row 15000: column 7 is NaN", done.stderr)
        self.assertIn(
            "truncated",
            self.refusal("decode", self.write("cut", (self.dir / "x.npy").read_bytes()[:-1])),
        )
        empty = (self.dir / self.save(np.zeros(0, int))).read_bytes()
        self.assertIn("goes on after", self.refusal("decode", "-", stdin=empty + b"more"))
        self.assertIn("zip archive", self.refusal("decode", self.write("z", "PK\3\4....")))
        self.assertIn("is not bool", self.refusal("decode", self.save(["a"])))

    def test_input_past_a_limit_is_refused_under_a_memory_cap(self):
        for fortran in (False, True):
            header = io.BytesIO()
            np.lib.format.write_array_header_1_0(
                header, {"descr": "<f8", "fortran_order": fortran, "shape": (2**40, 452)}
            )
            self.assertIn(
                "truncated",
                self.refusal("decode", "-", stdin=header.getvalue(), preexec_fn=cap_memory),
            )
        huge_header = b"\x93NUMPY\2\0\xff\xff\xff\x7f"
        self.assertIn(
            "limit", self.refusal("decode", "-", stdin=huge_header, preexec_fn=cap_memory)
        )
        for line in (
            "utf8:4/coprime:2097153",
            "utf8:4/cycle:2097152,2097152,1",
            "utf8:4/choose:2097152,1025",
            "utf8:4/" + "+".join(["choose:2097152,2"] * 65),
            "chars:21@2097153/onehot",
        ):
            self.assertIn(
                "limit", self.refusal("info", "-c", line, status=2, preexec_fn=cap_memory)
            )
        self.assertIn("limit", self.refusal("info", "-c", "@/dev/zero", preexec_fn=cap_memory))
        token = {"stdin": b"a" * (300 << 20), "preexec_fn": cap_memory}
        self.assertIn("limit", self.refusal("words", "--vocab", "-", "/dev/null", **token))

    def test_masks_and_offsets(self):
        faults, book = DATA / "faults", ("-c", "coprime-4")
        self.assertEqual(
            self.output("decode", faults / "masked-logits.npy", *book, "--from", "logits"), "ok"
        )
        self.assertEqual(self.output("decode", faults / "huge-mask.npy", *book), "ok")
        for kind in ("f8", "i8"):
            self.assertEqual(
                self.output("decode", self.save(self.x.astype(kind) + 10**9), *BOOK), TEXT
            )
        masked = self.save(np.where([[1], [1], [0], [1]], self.x, -np.inf))
        self.assertIn("row 2: no id", self.refusal("decode", masked, *BOOK, "--from", "logits"))

    def test_no_string_of_any_shape_is_lost(self):
        stop = (*IDS, "--stop-at-etx")
        self.assertEqual(
            self.output("decode", DATA / "faults" / "beams.npy", *stop), "hi\njk\nlm\nno\n"
        )
        for array, text in (
            ([[[97], [3], [120]], [[98], [99], [3]]], "a\nbc\n"),
            ([[97], [3], [98]], "a\n\nb\n"),
            (np.zeros((2, 0), int), "\n\n"),
            (np.zeros((0, 2), int), ""),
        ):
            self.assertEqual(self.output("decode", self.save(array), *stop), text)
        column = self.save([[97], [98], [99]])
        lengths = (*IDS, "--lengths", self.save([1, 2], name="n.npy"))
        self.assertEqual(self.output("decode", column, *lengths), "a\nbc\n")
        beams = self.save(self.x.reshape(2, 1, 2, -1))
        self.assertEqual(self.output("decode", beams, *BOOK, "--stop-at-etx"), "añ\n中😀\n")
        self.assertEqual(self.output("decode", "x.npy", "--jsonl", "t"), f'{{"t":"{TEXT}"}}\n')

    def test_one_long_string_is_streamed(self):
        logits = self.save(np.tile(self.x.astype("f2"), (1, 1000 if SANITIZED else 40_000, 1)))
        options = ("--from", "logits", "--stop-at-etx", "--threads", 1)
        text = self.output("decode", logits, *BOOK, *options, preexec_fn=cap_memory)
        self.assertEqual(text, TEXT * (1000 if SANITIZED else 40_000) + "\n")


if __name__ == "__main__":
    unittest.main()
