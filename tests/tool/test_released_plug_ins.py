"""Whatever a release's `lull new` wrote still builds, and is still a sound collector."""

import os
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from command import lull
from modules import INCLUDES, ROOT


class Released(unittest.TestCase):
    def test_each_builds_and_passes_the_check(self) -> None:
        scratch = Path(self.enterClassContext(tempfile.TemporaryDirectory()))
        with tarfile.open(ROOT / "tests/data/plug-ins/0.2.0.tar.gz") as archive:
            archive.extractall(scratch)
        folders = sorted(scratch.iterdir())
        self.assertEqual(len(folders), 16)
        for folder in folders:
            with self.subTest(folder.name):
                module = folder / "module.so"
                subprocess.run([os.environ["CC"], "-shared", "-fPIC", "-D_GNU_SOURCE", "-Werror",
                                *INCLUDES, *folder.glob("*.c"), "-o", module], check=True)
                done = lull("check", str(module), "--seed=1", "--rounds=2")
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
