"""Output appears whole or not at all."""

import os
import pty
import resource
import signal
import subprocess
import time
import unittest

import numpy as np
from harness import TOOL, ToolCase


class Outputs(ToolCase):
    def contents(self):
        return {path: path.read_bytes() for path in self.dir.rglob("*") if path.is_file()}

    def test_an_input_is_never_replaced(self):
        self.write("in.json", "text")
        (self.dir / "link").symlink_to("in.json")
        for out in ("in.json", "./link", "in"):
            self.assertIn(
                "replace an input", self.refusal("encode", "in.json", "-o", out, status=2)
            )
        self.run_tool("encode", "in.json", "-o", "x.npy")
        for out in ("x.npy", "x.npy.json"):
            self.refusal("decode", "x.npy", "-o", out, status=2)
        with (self.dir / "in.json").open() as text:
            done = subprocess.run(
                [TOOL, "encode", "-o", self.dir / "in.json"],
                stdin=text,
                capture_output=True,
                check=False,
            )
        self.assertEqual((done.returncode, (self.dir / "in.json").read_text()), (2, "text"))

    def test_a_full_disk_leaves_the_earlier_files(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        self.run_tool("encode", "--lines", "-o", "x.npy", stdin="old")
        before = self.contents()
        for threads in (1, 2):
            arguments = ("encode", "--lines", "--threads", threads, "-o", "x.npy")
            self.assertIn(
                "cannot write x.npy: File too large",
                self.refusal(*arguments, stdin="a" * 30000, preexec_fn=limit_files),
            )
        self.assertEqual(self.contents(), before)
        self.assertIn("No space", self.refusal("decode", "x.npy", "-o", "/dev/full"))
        self.assertIn(
            "needs at least",
            self.refusal(
                "table",
                "-c",
                "chars:0-10FFFF@2097152/onehot+onehot",
                "--dtype",
                "f64",
                "-o",
                "t.npy",
            ),
        )

    def test_an_interrupt_leaves_nothing(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(
                [TOOL, "encode", "--as", "csr", "-o", "m"],
                cwd=self.dir,
                stdin=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                while process.poll() is None and len(list(self.dir.rglob("*"))) < 6:
                    time.sleep(0.01)
                process.send_signal(number)
                self.assertEqual(process.wait(), -number)
            self.assertEqual(list(self.dir.iterdir()), [])

    def test_links_permissions_and_streams_are_kept(self):
        self.write("real.npy", "old").chmod(0o640)
        (self.dir / "link.npy").symlink_to("real.npy")
        self.run_tool("encode", "--as", "ids", "-o", "link.npy", stdin="a")
        self.assertEqual(list(np.load(self.dir / "real.npy")), [97])
        self.assertEqual((self.dir / "real.npy").stat().st_mode & 0o777, 0o640)
        piped = self.run_tool("encode", "--as", "ids", "-o", "-", stdin="a").stdout
        self.assertEqual(piped, (self.dir / "real.npy").read_bytes())

    def test_a_closed_standard_error_does_not_reach_a_file(self):
        self.run_tool("train", "-o", "model", stdin="abab", preexec_fn=lambda: os.close(2))
        self.assertEqual(self.output("sample", "model", "--prompt", "a", "-n", "03"), "abab")

    def test_two_outputs_cannot_share_standard_output(self):
        self.refusal("train", "-o", "-", "--weights", "/dev/stdout", stdin="abab", status=2)

    def test_training_that_cannot_work_saves_nothing(self):
        hopeless = ("--non-negative", "--head", "sigmoid", "-o", "model")
        self.assertIn("sigmoid", self.refusal("train", *hopeless, stdin="abab", status=2))
        wild = ("-c", "coprime-2", "--lr", "1e39", "--batch", 1000000, "--epochs", 1)
        self.assertIn("diverged", self.refusal("compress", *wild, "-o", "table.npy"))

    def test_a_terminal_gets_progress_and_no_control_characters(self):
        self.run_tool("encode", "-o", "x.npy", stdin="a\x1b[2J\tb")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run([TOOL, "decode", "x.npy"], cwd=self.dir, stdout=terminal, check=True)
        shown = b""
        while not shown.endswith(b"\n"):
            shown += os.read(screen, 100)
        self.assertIn(b"a\\u{1B}[2J\tb", shown)

        command = [TOOL, "encode", "--as", "ids", "-o", "/dev/null"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
            for _ in range(2):
                process.stdin.write(b"a" * 600_000)
                time.sleep(0.15)
        os.write(terminal, b"the end\n")
        self.assertIn(b"bytes read", os.read(screen, 1000))


if __name__ == "__main__":
    unittest.main()
