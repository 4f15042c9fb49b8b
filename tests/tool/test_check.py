"""What `lull check` does with collectors that are sound."""

import tempfile
import unittest

from command import COLLECTORS, lull
from modules import altered


class Check(unittest.TestCase):
    def test_a_seed_fixes_the_schedule(self) -> None:
        for collector in COLLECTORS:
            first, again, other = (
                lull("check", collector, "--mode=scheduled", "--rounds=3", f"--seed={seed}")
                for seed in (7, 7, 70))
            self.assertEqual((first.returncode, first.stdout), (0, again.stdout))
            self.assertNotEqual(first.stdout.splitlines()[1], other.stdout.splitlines()[1])

    def test_reclaiming_is_skipped_for_a_collector_that_never_does(self) -> None:
        never = (".reclaims_within = LULL_NEVER_RECLAIMS, .name = \"starter\",",
                 ".collect = (void (*)(lull_pause *, lull_collection))lull_now_ns,")
        with tempfile.TemporaryDirectory() as scratch:
            module = altered(scratch, "starter", ".collect = collect,", "".join(never))
            done = lull("check", module, "--seed=1", "--rounds=2")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertIn("0 full", done.stdout)
        self.assertIn("skipped: the tests of reclaiming", done.stdout)

    def test_bad_usage(self) -> None:
        for line, cause in (("check", "name a collector"), ("check g2", "did you mean 'g1'"),
                            ("check g1 --secnds=1", "did you mean '--seconds'"),
                            ("check cms --waste=5", "an option of g1"),
                            ("check g1 --block-size=5k", "power of two")):
            with self.subTest(line):
                done = lull(*line.split())
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, done.stderr)
