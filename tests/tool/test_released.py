"""The files that earlier releases stored still open."""

import shutil
import unittest

from harness import DATA, ToolCase


class Released(ToolCase):
    def test_the_files_of_release_0_1(self):
        self.replay("released-0.1")

    def test_the_files_of_release_0_2(self):
        self.replay("released-0.2")

    def replay(self, release):
        shutil.copytree(DATA / release, self.dir, dirs_exist_ok=True)
        commands = (self.dir / "commands.txt").read_text(encoding="utf-8").splitlines()
        transcript = "".join(
            f"$ runebook {command}\n{self.output(*command.split())}\n" for command in commands
        )
        self.assertEqual(transcript, (self.dir / "expected.txt").read_bytes().decode())


if __name__ == "__main__":
    unittest.main()
