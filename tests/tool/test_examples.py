"""The example programs print what they should, and the environment chooses the instruction set."""

import os
import subprocess
import unittest

from harness import BIN, ROOT, ToolCase

OUTPUTS = {
    "own_generator": r"^(0 1 0 .* 1 0)\n(0 0 1 .* 0 1)\n$",
    "round_trip": "^11 x 192 noisy floats decode to: Grüße, 世界 😀\n$",
    "spelling": "^neccesary -> necessary .*\nSTRASE -> Straße .*\n.* молоко .*\ncafe -> café .*\n$",
}


class Examples(ToolCase):
    def test_the_programs_without_arguments(self):
        for source in (ROOT / "examples").glob("*.cpp"):
            if "usage:" not in source.read_text():
                printed = subprocess.check_output([BIN / f"example_{source.stem}"], cwd=self.dir)
                self.assertRegex(printed.decode(), OUTPUTS[source.stem])

    def test_every_name_of_an_instruction_set_works_and_no_other(self):
        text = {"stdin": "añ中😀" * 99}
        expected = self.run_tool("encode", "-o", "-", **text).stdout
        for name in ("", "portable", "neon", "avx2", "avx512"):
            environment = {**os.environ, "RUNEBOOK_ISA": name}
            self.assertEqual(
                self.run_tool("encode", "-o", "-", env=environment, **text).stdout, expected
            )
        environment["RUNEBOOK_ISA"] = "sse"
        self.assertIn(
            "RUNEBOOK_ISA must be", self.refusal("encode", env=environment, status=2, **text)
        )


if __name__ == "__main__":
    unittest.main()
