"""Today's baselines give the reference checksums, and do what they are named for."""

import itertools
import unittest

from cases import CASES, THREADS
from command import BASELINES, result_of


class Checksums(unittest.TestCase):
    def test_usual_and_tight_heaps(self) -> None:
        runs = (*((threads, 2.5) for threads in THREADS), (1, 1.25))
        for case, baseline, (threads, factor) in itertools.product(CASES, BASELINES, runs):
            words = [*case.words(threads, factor), *baseline.split()]
            with self.subTest(" ".join(words)):
                self.assertEqual(result_of(*words)["checksum"], case.checksum(threads))

    def test_64_threads(self) -> None:
        run = ("graph", "--size=500", "--warmup=0", "--ops=3000", "--threads=64", "--heap=16m")
        expected = result_of(*run, "--collector=markcompact")["checksum"]
        for baseline in BASELINES:
            with self.subTest(baseline):
                self.assertEqual(result_of(*run, *baseline.split())["checksum"], expected)


class Algorithms(unittest.TestCase):
    def test_shenandoah_copies_and_updates_beside_the_mutators(self) -> None:
        result = result_of(*CASES[2].words(1, 4), "--collector=shenandoah", "--verify")
        self.assertGreater(result["counters"]["copied_bytes"], 0)
        self.assertLessEqual({"mark", "evacuate", "update"}, set(result["concurrent_phases"]))

    def test_shenandoah_degenerates_when_memory_runs_out_first(self) -> None:
        result = result_of(*CASES[2].words(1, 2.5), "--collector=shenandoah", "--verify",
                           "--start-occupancy=100", "--pacing=off")
        self.assertEqual(result["checksum"], CASES[2].checksum(1))
        self.assertGreater(result["counters"]["degenerate_cycles"], 0)
        self.assertIn("degenerate", result["pause_kinds"])

    def test_zgc_relocates_both_generations_beside_the_mutators(self) -> None:
        result = result_of(*CASES[2].words(1, 4), "--collector=zgc", "--verify", "--stress-cycles",
                           "--fragmentation-limit=0")
        self.assertGreater(result["counters"]["copied_bytes"], 0)
        self.assertGreater(result["counters"]["old_relocations"], 0)
        self.assertLessEqual({"mark-young", "mark", "relocate"}, set(result["concurrent_phases"]))

    def test_lxr_frees_by_counting_alone(self) -> None:
        result = result_of("ring", "--size=2k", "--ops=100k", "--warmup=0", "--heap=16m",
                           "--collector=lxr", "--start-occupancy=100", "--eden=256k")
        self.assertEqual(result["collections"]["concurrent"] + result["collections"]["full"], 0)
        self.assertGreater(result["counters"]["bytes_freed_by_counting"], 64 << 20)

    def test_immix_evacuates_where_it_would_have_to_compact(self) -> None:
        run = ("fragments", "--size=20m", "--heap=32m", "--ops=400", "--collector=immix")
        moving, fixed = result_of(*run), result_of(*run, "--defragment=off")
        self.assertEqual(moving["checksum"], fixed["checksum"])
        self.assertGreater(moving["counters"]["evacuated_blocks"], 0)
        self.assertIn("compact", fixed["pause_phases"])
        self.assertNotIn("compact", moving["pause_phases"])

    def test_sticky_marks_spare_most_whole_traces(self) -> None:
        plain, sticky = (result_of(*CASES[0].words(1, 2.5), *baseline.split())["collections"]
                         for baseline in BASELINES[-2:])
        self.assertEqual(plain["young"], 0)
        self.assertLess(sticky["full"], plain["full"] / 4)
