"""The files beside an array belong to it, and to nothing else."""

import json
import subprocess
import unittest

import numpy as np
from harness import TOOL, ToolCase


class Companions(ToolCase):
    def names(self):
        return sorted(path.name for path in self.dir.iterdir())

    def test_a_file_that_runebook_did_not_write_is_kept(self):
        (self.dir / "m").mkdir()
        for name, args in (
            ("m.json", ("--as", "csr", "-o", "m")),
            ("m/data.npy", ("--as", "csr", "-o", "m")),
            ("x.json", ("-o", "x")),
            ("x.lengths.npy", ("-o", "x")),
            ("x.lengths.npy", ("--lines", "-o", "x")),
        ):
            mine = self.write(name, '["mine"]')
            self.assertIn(f"{name} is in the way", self.refusal("encode", *args, stdin="a"))
            self.assertIn(
                "in the way",
                self.refusal("table", "-c", "rs-1", *args[-4 if "csr" in args else -2 :]),
            )
            self.assertEqual(mine.read_text(), '["mine"]')
            mine.unlink()
        self.run_tool("encode", "--lines", "-o", "x", stdin="a")
        np.save(self.dir / "x.lengths.npy", [0, 1])
        self.assertIn("in the way", self.refusal("encode", "-o", "x", stdin="a"))

    def test_a_file_that_appears_during_the_run_is_kept(self):
        command = [TOOL, "encode", "--as", "ids", "-o", "x"]
        with subprocess.Popen(
            command, cwd=self.dir, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            process.stdin.write(b"a" * (1 << 20))
            self.write("x.json", "mine")
        self.assertEqual((process.returncode, self.names()), (1, ["x.json"]))

    def test_old_companions_go_with_the_array(self):
        for _ in range(2):
            self.run_tool("encode", "--as", "csr", "--lines", "-o", "m", stdin="a")
        self.run_tool("encode", "--lines", "-o", "x.npy", stdin="a")
        self.run_tool("encode", "--as", "csr", "-o", "m/", stdin="a")
        self.run_tool("compress", "-c", "coprime-1", "--epochs", 1, "-o", "x.npy")
        self.assertEqual(self.names(), ["m", "m.json", "x.npy"])
        self.write("x.npy.json", "mine")
        self.run_tool("compress", "-c", "coprime-1", "--epochs", 1, "-o", "x.npy")
        self.assertIn("x.npy.json", self.names())

    def test_an_array_that_does_not_match_its_description_is_named(self):
        self.run_tool("encode", "--lines", "--as", "ids", "-o", "l.npy", stdin="ab\ncd")
        np.save(self.dir / "l.npy", np.full((2, 2), 97))
        self.assertIn(
            "[2, 2], but l.npy.json describes the shape [4]", self.refusal("decode", "l.npy")
        )
        np.save(self.dir / "l.npy", np.full(4, 97.0))
        self.assertIn("floating-point numbers, but l.npy.json", self.refusal("decode", "l.npy"))
        np.save(self.dir / "l.npy", np.full(4, 97))
        np.save(self.dir / "l.npy.lengths.npy", [4])
        self.assertIn("lengths.npy has the shape [1]", self.refusal("decode", "l.npy"))
        released = json.loads((self.dir / "l.npy.json").read_text())
        del released["shape"], released["lengths_shape"]
        self.write("l.npy.json", json.dumps(released))
        np.save(self.dir / "l.npy", np.full((1, 4), 97))
        self.assertIn("2 dimensions", self.refusal("decode", "l.npy"))

    def test_a_noisy_copy_still_decodes(self):
        self.run_tool("encode", "--lines", "-c", "rs-4", "-o", "x.npy", stdin="ab\nc")
        x = np.load(self.dir / "x.npy")
        np.save(self.dir / "x.npy", x + np.random.default_rng(0).normal(0, 0.1, x.shape))
        self.assertEqual(self.output("decode", "x.npy"), "ab\nc\n")

    def test_runs_that_race_leave_one_whole_set(self):
        self.write("a", "one\ntwo\n")
        for _ in range(15):
            runs = [
                subprocess.Popen([TOOL, "encode", "a", "-c", *args, "-o", "x.npy"], cwd=self.dir)
                for args in (
                    ["rs-4", "--lines"],
                    ["coprime-cycle-4"],
                    ["coprime-choose-4", "--lines"],
                )
            ]
            if (self.dir / "x.npy").exists():
                self.assertEqual(self.output("decode", "x.npy"), "one\ntwo\n")
            self.assertEqual([run.wait() for run in runs], [0, 0, 0])
            self.assertEqual(self.output("decode", "x.npy"), "one\ntwo\n")
            self.assertFalse([name for name in self.names() if name.startswith(".")])


if __name__ == "__main__":
    unittest.main()
