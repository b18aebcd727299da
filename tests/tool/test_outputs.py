"""Output appears whole or not at all."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np
from harness import SANITIZED, TOOL, ToolCase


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
        for name in ("INT", "TERM", "USR1", "ALRM", "RTMIN", "KILL"):
            number = getattr(signal, "SIG" + name)
            with subprocess.Popen(
                [TOOL, "encode", "--as", "csr", "-o", "m"],
                cwd=self.dir,
                stdin=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                process.stdin.write(b"a" * (1 << 20))  # It returns once the tool is reading.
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

    def shell(self, script, status=0):
        done = subprocess.run(
            ["bash", "-c", script, TOOL], cwd=self.dir, capture_output=True, timeout=60, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_every_name_of_a_descriptor_is_written_through(self):
        self.run_tool("encode", "-o", "x.npy", stdin="new")
        (self.dir / "link").symlink_to("/dev/fd/1")
        for redirect in ("/dev/fd/1 >>", "/dev/stderr 2>>", "/proc/self/fd/3 3>>", "link >>"):
            self.write("log", "old ")
            self.shell(f'"$0" decode x.npy -o {redirect} log')
            self.assertEqual((self.dir / "log").read_text(), "old new")
        for number in range(3, 8):  # None of these was handed to the tool.
            self.assertIn("Bad file", self.refusal("decode", "x.npy", "-o", f"/dev/fd/{number}"))
        self.shell('"$0" encode log >> log', status=2)

    def test_a_dangling_link_gets_its_target(self):
        for link, args in (("file", ()), ("folder", ("--as", "csr"))):
            (self.dir / link).symlink_to(f"{link}-target")
            self.run_tool("encode", *args, "-o", link, stdin="a")
            self.assertTrue((self.dir / link).is_symlink())
            self.assertEqual(self.output("decode", f"{link}-target"), "a")
        (self.dir / "loop").symlink_to("missing/../loop")
        self.assertIn("symbolic links", self.refusal("encode", "-o", "loop"))

    def test_the_table_for_people_is_printed_as_it_comes(self):
        self.assertEqual(self.shell('yes | "$0" encode | head -n 3').stdout.count(b"\n"), 3)
        with subprocess.Popen(
            [TOOL, "encode", "--lines"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        ) as process:
            process.stdin.write(b"z\n")
            process.stdout.readline()
            self.assertIn(b"U+007A", process.stdout.readline())

    def test_process_1_obeys_a_signal(self):
        if subprocess.run("unshare -pf true", shell=True, check=False).returncode != 0:
            self.skipTest("not tested, since unshare is not allowed: signals to process 1")
        with subprocess.Popen(
            ["unshare", "-pf", TOOL, "encode", "--as", "ids", "-o", "x"],
            cwd=self.dir,
            stdin=subprocess.PIPE,
        ) as process:
            process.stdin.write(b"a" * (1 << 20))
            os.kill(
                int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()),
                signal.SIGTERM,
            )
            self.assertEqual(process.wait(20), 128 + signal.SIGTERM)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_a_failure_at_any_step_of_a_replacement_keeps_the_earlier_set(self):
        if SANITIZED or not shutil.which("strace"):
            self.skipTest("not tested, since strace cannot run: failing system calls")
        self.run_tool("encode", "--lines", "-o", "x.npy", stdin="old")
        self.write("in", "new\ntext")
        before = self.contents()
        encode = '"$0" encode in -c rs-4 --lines -o x.npy'
        for call in ("fsync", "/^rename", "linkat"):
            for nth in (1, 2, 3):
                self.shell(f"strace -o /dev/null -e inject={call}:error=EIO:when={nth} {encode}", 1)
                self.assertEqual(self.contents(), before, (call, nth))
        # Without /proc, as without O_TMPFILE, the drafts have names.
        named = "strace -o /dev/null -e inject=/access:error=ENOENT"
        self.shell(f'{named} -e inject=write:signal=USR2 "$0" encode in -o y.npy; true')
        self.assertEqual(self.contents(), before)
        self.shell(f'{named} "$0" encode in -o y.npy')
        self.assertEqual(self.output("decode", "y.npy"), "new\ntext")


if __name__ == "__main__":
    unittest.main()
