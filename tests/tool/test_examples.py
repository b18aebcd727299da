"""The example programs run."""

import subprocess
import unittest

from harness import BIN, ROOT, ToolCase


class Examples(ToolCase):
    def test_the_programs_without_arguments(self):
        for source in (ROOT / "examples").glob("*.cpp"):
            if "usage:" not in source.read_text():
                subprocess.run([BIN / f"example_{source.stem}"], cwd=self.dir, check=True)


if __name__ == "__main__":
    unittest.main()
