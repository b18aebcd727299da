"""Builds a separate CMake project that uses runebook."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["RUNEBOOK_BUILD"])
INCLUDE = ROOT / "include" / "runebook"
HEADERS = sorted(path.relative_to(INCLUDE) for path in INCLUDE.rglob("*.hpp"))


def direct_includes(header):
    return re.findall(r'#include "runebook/(.*)"', (INCLUDE / header).read_text())


class ConsumerCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def call(self, *command, cwd=None):
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd or self.dir,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def build(self, cmake, sources, *options):
        """Returns the build folder."""
        header = "cmake_minimum_required(VERSION 3.21)\nproject(consumer CXX)\n"
        for name, content in {"CMakeLists.txt": header + cmake, **sources}.items():
            (self.dir / name).write_text(content, encoding="utf-8")
        generator = ["-G", "Ninja"] if shutil.which("ninja") else []
        self.call("cmake", "-S", ".", "-B", "out", *generator, *options)
        self.call("cmake", "--build", "out", "--parallel", os.cpu_count())
        return self.dir / "out"

    def build_against_install(self, cmake, sources):
        self.call("cmake", "--install", BUILD, "--prefix", self.dir / "prefix")
        use = "find_package(runebook REQUIRED)\n"
        use += "link_libraries(runebook::compose runebook::compiled)\n"
        return self.build(use + cmake, sources, f"-DCMAKE_PREFIX_PATH={self.dir / 'prefix'}")
