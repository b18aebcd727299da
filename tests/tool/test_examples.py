"""The example programs run, and Python and C++ see the same inputs."""

import importlib.util
import subprocess
import sys
import unittest

from harness import BIN, ROOT, ToolCase

PYTHON = ROOT / "examples" / "python"


class Examples(ToolCase):
    def test_the_programs_without_arguments(self):
        for source in (ROOT / "examples").glob("*.cpp"):
            if source.stem != "serve":
                subprocess.run([BIN / f"example_{source.stem}"], cwd=self.dir, check=True)

    def test_trained_in_numpy_and_served_in_cpp(self):
        subprocess.run([sys.executable, "-B", PYTHON / "train_and_serve.py", BIN], check=True)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
    def test_trained_in_pytorch_and_served_in_cpp(self):
        script = PYTHON / "train_and_serve.py"
        subprocess.run([sys.executable, "-B", script, BIN, "--torch"], check=True)

    def test_the_python_tables_refuse_what_the_library_does(self):
        sys.path.append(str(PYTHON))
        tables = importlib.import_module("runebook_tables").Tables
        for name, book, form in (
            ("a", "rs-1", "lookup"),
            ("b", "rs-1", "indices"),
            ("c", "rs-2", "indices"),
        ):
            self.run_tool("table", "-c", book, "--as", form, "-o", f"{name}.npy")
        with self.assertRaisesRegex(ValueError, r"character 1, U\+00E9"):
            tables(self.dir / "a.npy", self.dir / "b.npy").ids("aé")
        with self.assertRaisesRegex(ValueError, "different codebooks"):
            tables(self.dir / "a.npy", self.dir / "c.npy")


if __name__ == "__main__":
    unittest.main()
