"""Runs the built tool in a scratch folder."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["RUNEBOOK_BIN"])
TOOL = BIN / "runebook"
ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
SANITIZED = b"__asan_init" in TOOL.read_bytes()  # Such a build reserves terabytes of addresses.


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))


class ToolCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def write(self, name, content):
        path = self.dir / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_tool(self, *args, stdin=b"", status=0, **options):
        """Returns the finished process, after checking its exit status."""
        done = subprocess.run(
            [TOOL, *map(str, args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.dir,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done

    def output(self, *args, **options):
        return self.run_tool(*args, **options).stdout.decode()

    def refusal(self, *args, status=1, **options):
        """Returns the message of a run that must fail and leave no file behind."""
        before = sorted(self.dir.rglob("*"))
        done = self.run_tool(*args, status=status, **options)
        self.assertEqual(sorted(self.dir.rglob("*")), before)
        return done.stderr.decode()
