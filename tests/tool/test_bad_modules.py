"""Modules that cannot be loaded, each refused with its cause."""

import contextlib
import tempfile
import unittest
from pathlib import Path

from command import lull
from modules import altered


class BadModules(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = self.enterContext(tempfile.TemporaryDirectory())

    def assert_refused(self, path: str, cause: str) -> None:
        for words in (["run", "cache", f"--collector={path}"], ["check", path], ["list", path]):
            done = lull(*words)
            self.assertEqual(done.returncode, 2, words)
            self.assertIn(cause, done.stderr)

    def test_what_is_no_library(self) -> None:
        text = Path(self.scratch) / "text.so"
        text.write_text("not a library\n" * 20)
        self.assert_refused(f"{self.scratch}/missing.so", "No such file")
        self.assert_refused(self.scratch, "not a file")
        self.assert_refused(str(text), "invalid ELF header")

    def test_faulty_descriptors(self) -> None:
        for old, new, cause in (
                ("LULL_COLLECTOR =", "const lull_collector other =", "is no collector"),
                ("LULL_THIS_VERSION", '.size = 8, .version = "0.0.9"', "built for lull 0.0.9"),
                ("LULL_THIS_VERSION,", "", "LULL_THIS_VERSION"),
                ("lull_marker_finish(", "lull_gone(", "built for another version"),
                (".refill = refill,", "", "leaves out 'refill'"),
                (".collect = collect,", "", "leaves out 'collect'"),
                (".reclaims_within = 1,", "", "leaves out 'reclaims_within'"),
                ('{"compact-every"', '{"heap"', "'heap' has a name that is taken"),
                ('compact_every), "0"', 'compact_every), "x"', "default that it would refuse")):
            with self.subTest(cause), tempfile.TemporaryDirectory() as scratch:
                self.assert_refused(altered(scratch, "starter", old, new), cause)

    def test_the_current_folder_is_never_searched(self) -> None:
        module = Path(altered(self.scratch, "starter", '"starter"', '"module"'))
        with contextlib.chdir(module.parent):
            self.assert_refused("module.so", "./")
            self.assert_refused("module", "unknown collector")
            self.assertEqual(lull("list", "./module.so").returncode, 0)

    def test_workloads(self) -> None:
        collector = altered(self.scratch, "starter", '"starter"', '"other"')
        stepless = altered(self.scratch, "workload", ".step = step", ".step = NULL")
        for path, cause in ((collector, "is no workload"), (stepless, "leaves out 'step'")):
            done = lull("run", path)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)
