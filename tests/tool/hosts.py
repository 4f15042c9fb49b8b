"""What the tests of measuring programs share. programs/host.c lists the host's actions."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from command import LULL, lull

BUILD = Path(LULL).parent
HOST = str(BUILD / "tests/host.shared")
STATIC_HOST = str(BUILD / "tests/host.static")


class ProgramCase(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.out = self.scratch / "out"

    def succeed(self, *words: str) -> subprocess.CompletedProcess[str]:
        done = lull(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def measure(self, *words: str) -> Any:
        return json.loads(self.succeed("run", "--json", *words).stdout)

    def assert_fails(self, status: int, message: str, *words: str) -> None:
        done = lull(*words)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr)

    def sweep(self, *words: str) -> subprocess.CompletedProcess[str]:
        return self.succeed("sweep", "--repeat=1", f"--out={self.out}", *words)

    def records(self) -> list[Any]:
        return [json.loads(path.read_text()) for path in sorted(self.out.glob("*.json"))]
