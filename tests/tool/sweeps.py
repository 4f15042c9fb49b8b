"""What the tests of sweeps share."""

import json
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import Any

from command import lull
from modules import SOURCES, compile_module

TINY = ("--size=500", "--warmup=0", "--ops=2000", "--event-buffer=4096")
AWKWARD = "a b,'$(touch hacked)' `touch hacked` {} =1+1"


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)


def queue_that_does(folder: Path, statement: str) -> str:
    """The example workload, with a statement at the start of each step."""
    shutil.copytree(SOURCES["workload"], folder, dirs_exist_ok=True)
    source = folder / "queue.c"
    start = "static void step(lull_instance *run, uint64_t number) {"
    source.write_text("#include <stdlib.h>\n#include <unistd.h>\n"
                      + source.read_text().replace(start, start + statement))
    return compile_module(folder)


class SweepCase(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.out = self.scratch / AWKWARD

    def words(self, *words: str) -> list[str]:
        return ["sweep", "--workloads=ring", "--repeat=1", f"--out={self.out}", *TINY, *words]

    def sweep(self, *words: str) -> subprocess.CompletedProcess[str]:
        done = lull(*self.words(*words))
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.out.glob("*.json")}

    def records(self) -> list[Any]:
        """In the order in which they were made."""
        return sorted(map(json.loads, self.files().values()), key=itemgetter("ended_unix_us"))

    def assert_refused(self, message: str, *words: str) -> None:
        before = self.files()
        done = lull(*self.words(*words))
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(message, done.stderr)
        self.assertEqual(self.files(), before)
