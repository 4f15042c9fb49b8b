"""What `lull check` does with collectors that are sound."""

import tempfile
import unittest

from command import COLLECTORS, lull
from modules import altered, altered_again


class Check(unittest.TestCase):
    def test_a_seed_fixes_the_schedule(self) -> None:
        for collector in COLLECTORS:
            first, again, other = (
                lull("check", collector, "--mode=scheduled", "--rounds=3", f"--seed={seed}")
                for seed in (7, 7, 70))
            self.assertEqual((first.returncode, first.stdout), (0, again.stdout))
            self.assertNotEqual(first.stdout.splitlines()[1], other.stdout.splitlines()[1])

    def test_reclaiming_is_skipped_for_a_collector_that_never_does(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            module = altered(scratch, "starter", "LULL_COLLECTOR = {", """
                static void do_nothing(lull_pause *pause, lull_collection collection) {}
                LULL_COLLECTOR = {LULL_THIS_VERSION, .name = "never", .start = start,
                                  .reclaims_within = LULL_NEVER_RECLAIMS, .refill = refill,
                                  .collect = do_nothing, .state_bytes = sizeof(collector)};
                const lull_collector unused = {""")
            done = lull("check", module, "--seed=1", "--rounds=2")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertIn("0 full", done.stdout)
        self.assertIn("skipped: the tests of reclaiming", done.stdout)

    def test_the_snapshot_barrier_still_logs_under_hooks(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            module = altered(scratch, "concurrent", "marking ? LULL_BARRIER_HOOK_STORE : 0",
                             "marking ? LULL_BARRIER_HOOK_STORE | LULL_BARRIER_SNAPSHOT : 0")
            module = altered_again(module, "lull_is_object(value) &&", "false &&")
            done = lull("check", module, "--seed=1", "--rounds=10", "--mode=scheduled")
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_bad_usage(self) -> None:
        for line, cause in (("check", "name a collector"), ("check g2", "did you mean 'g1'"),
                            ("check g1 --secnds=1", "did you mean '--seconds'"),
                            ("check cms --waste=5", "an option of g1"),
                            ("check g1 --block-size=5k", "power of two")):
            with self.subTest(line):
                done = lull(*line.split())
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, done.stderr)
