"""Heaps as multiples of the live data and of the minimum heap, in sweeps and in single runs."""

import json

from command import lull
from hosts import HOST, ProgramCase
from sweeps import TINY

GRAIN = 64 << 10
RING = (*TINY, "--size=2000", "--threads=2")


class Multiples(ProgramCase):
    def test_the_minimum_is_that_of_the_default_collector_and_is_found_once(self) -> None:
        words = ("--workloads=ring", *TINY, "--collectors=g1,semispace", "--heap=1xmin,3xmin")
        self.assertEqual(self.sweep(*words).stderr.count("the minimum heap of"), 1)
        least = json.loads(self.succeed("minheap", "ring", *TINY, "--json").stdout)["heap_bytes"]
        found = {each["min_heap_bytes"] for each in self.records()}
        self.assertEqual(len(found), 1)
        self.assertAlmostEqual(min(found), least, delta=GRAIN)
        for each in self.records():
            self.assertEqual(each["heap_bytes"], int(each["config"]["heap"][0]) * min(found))
            self.assertIsNone(each["peak_live_bytes"])

        (self.out / "sweep.index").unlink()
        again = self.sweep(*words, "--repeat=2")
        self.assertIn("4 runs made", again.stdout)
        self.assertNotIn("the minimum heap of", again.stderr)

    def test_a_run_gets_the_heap_that_a_sweep_would(self) -> None:
        program = ("--", HOST, "create:", "keep:900")
        for name, of_run, of_sweep in (("workload", ("ring", *TINY), ("--workloads=ring", *TINY)),
                                       ("program", program, program)):
            self.out = self.scratch / name
            self.sweep("--collectors=cms", "--heap=3x,2.5xmin", *of_sweep)
            heaps = {each["config"]["heap"]: each["heap_bytes"] for each in self.records()}
            for heap, typed in (("3x", ["--HEAP=3X"]), ("2.5xmin", ["--heap", "2.5xmin"])):
                with self.subTest(name, heap=heap):
                    result = self.measure("--collector=cms", *typed, *of_run)
                    self.assertAlmostEqual(result["heap_bytes"], heaps[heap], delta=3 * GRAIN)

    def test_each_thread_counts(self) -> None:
        one, two = (self.measure("ring", *RING, f"--threads={count}", "--ops=200k", "--heap=4x")
                    for count in (1, 2))
        self.assertGreater(two["heap_bytes"], 1.5 * one["heap_bytes"])

    def test_the_last_mention_wins(self) -> None:
        done = self.succeed("run", "ring", *TINY, "--json", "--heap=3x", "--heap=5M")
        self.assertEqual((json.loads(done.stdout)["heap_bytes"], done.stderr), (5 << 20, ""))

    def test_bad_usage_is_found_before_anything_is_measured(self) -> None:
        for word, message in (("--heap=0x", "no multiple"), ("--heap=2min", "1.5xmin"),
                              ("--heap=nanx", "no multiple"), ("--sise=3", "did you mean")):
            done = lull("run", "ring", "--heap=3x", word)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
            self.assertNotIn("measuring", done.stderr)
