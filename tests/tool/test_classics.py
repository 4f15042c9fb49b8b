"""The classic collectors on every workload, and what they report."""

import itertools
import os
import unittest
from typing import Any
from unittest import mock

from cases import CASES, THREADS, exchange_words
from command import CLASSICS, COLLECTORS, lull, result_of


def synthetic_words(_: str, threads: int) -> list[str]:
    return ["synthetic", "--size=100k", "--warmup=0", "--ops=2500", "--sizes=exponential",
            f"--threads={threads}", f"--heap={512 * (1 + threads)}k"]


def lisp_words(_: str, threads: int) -> list[str]:
    return ["lisp", "--size=200", "--warmup=0", "--ops=1500", f"--threads={threads}",
            f"--heap={512 * (1 + threads)}k"]


def gcbench_words(_: str, threads: int) -> list[str]:
    return ["gcbench", "--size=8", "--garbage", "--ops=1200", f"--threads={threads}",
            f"--heap={1 + 6 * threads}m", "--pretouch=off"]


def run_under(collector: str, *words: str) -> Any:
    roomy = ["--heap=2g", "--pretouch=off"] if collector == "epsilon" else []
    return result_of(*words, f"--collector={collector}", "--event-buffer=16k", *roomy)


class Checksums(unittest.TestCase):
    def test_reference_workloads(self) -> None:
        for case, collector, threads in itertools.product(CASES, CLASSICS, THREADS):
            with self.subTest(workload=case.workload, collector=collector, threads=threads):
                result = run_under(collector, *case.words(threads, 2.5))
                self.assertEqual(result["checksum"], case.checksum(threads))

    def test_the_other_workloads(self) -> None:
        """They have no independent checksums. `epsilon` cannot damage a heap, so it judges."""
        workloads = itertools.product((exchange_words, synthetic_words, lisp_words), THREADS)
        for words, threads in (*workloads, (gcbench_words, 2)):
            expected = run_under("epsilon", *words("epsilon", threads))["checksum"]
            for collector in (*CLASSICS[1:], *COLLECTORS):
                with self.subTest(words.__name__, collector=collector, threads=threads):
                    result = run_under(collector, *words(collector, threads))
                    self.assertEqual(result["checksum"], expected)
                    self.assertGreater(result["pause_ms"]["count"], 0)


class Reports(unittest.TestCase):
    def test_marksweep_reports_its_fragmentation(self) -> None:
        in_order, scattered = (run_under("marksweep", *case.words(1, 2.5))["fragmentation"]
                               for case in CASES[1:3])
        self.assertLess(in_order["between_objects"], 0.5)
        self.assertGreater(scattered["between_objects"], 0.5)
        self.assertLessEqual(scattered["in_small_pieces"], scattered["between_objects"])
        self.assertGreater(scattered["mean_hole_bytes"], 0)
        summary = lull("run", *CASES[2].words(1, 2.5), "--collector=marksweep").stdout
        self.assertIn("Fragmentation: ", summary)
        self.assertIsNone(run_under("markcompact", *CASES[2].words(1, 2.5))["fragmentation"])

    def test_incremental_needs_no_full_collection_in_a_usual_heap(self) -> None:
        for case in CASES:
            with self.subTest(case.workload):
                result = run_under("incremental", *case.words(1, 3))
                self.assertEqual(result["collections"]["full"], 0)
                self.assertGreater(result["collections"]["concurrent"], 0)
                self.assertFalse(result["concurrent_phases"])

    def test_epsilon_says_why_it_ran_out(self) -> None:
        done = lull("run", *CASES[0].words(1, 2.5), "--collector=epsilon")
        self.assertEqual(done.returncode, 3)
        self.assertIn("epsilon never collects", done.stderr)


class Surroundings(unittest.TestCase):
    def test_refcount_needs_no_more_room_under_jemallocs_profiler(self) -> None:
        with mock.patch.dict(os.environ, MALLOC_CONF="prof:true,lg_prof_sample:12"):
            result = run_under("refcount", *CASES[2].words(1, 2.5))
            self.assertGreater(result["pause_ms"]["count"], 0)

    def test_no_thread_waits_out_a_loose_pause_target(self) -> None:
        for collector in ("cms", "g1"):
            result = run_under(collector, "ring", "--heap=32m", "--pause-target=60s")
            self.assertGreater(result["collections"]["concurrent"], 0)
            self.assertLess(result["stall_ms"]["max"] or 0, 60_000 / 4)
