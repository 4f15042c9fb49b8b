"""What the application lost: true intervals, and pauses and stalls together."""

import json
import os
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from statistics import fmean
from typing import Any

from command import lull, result_of
from hosts import HOST
from records import MS, RELEASES, ReportCase, record

Interval = tuple[int, int]

SMALL = ("cache", "--size=20000", "--warmup=0", "--ops=60k")


def intervals(table: Any) -> list[Interval]:
    return [(start, start + ns) for start, ns in zip(table["start_ns"], table["ns"])]


class Timeline(ReportCase):
    def assert_apart(self, times: list[Interval]) -> None:
        self.assertEqual([(a, b) for a, b in pairwise(sorted(times)) if a[1] > b[0]][:3], [])

    def test_no_moment_of_a_thread_is_in_two_events(self) -> None:
        cpus = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cpus)
        os.sched_setaffinity(0, sorted(cpus)[:2])
        for collector in ("g1", "cms", "onthefly", "incremental", "parallel", "marksweep"):
            with self.subTest(collector):
                result = result_of("exchange", f"--collector={collector}", "--threads=5",
                                   "--size=2000", "--ops=15k", "--warmup=0", "--heap=8m",
                                   "--pause-target=1ms", "--timeline")
                timeline = result["timeline"]
                pauses, stalls = sorted(intervals(timeline["pauses"])), timeline["stalls"]
                self.assertTrue(pauses or stalls["ns"])
                self.assert_apart(pauses)
                of_thread = defaultdict(list)
                for thread, (start, end) in zip(stalls["thread"], intervals(stalls)):
                    of_thread[thread].append((start, end))
                    later = bisect_left(pauses, (start, end))
                    self.assert_apart([*pauses[max(later - 1, 0):later + 1], (start, end)])
                for own in of_thread.values():
                    self.assert_apart(own)
                self.assertGreaterEqual(result["lost_ms"]["max"],
                                        max(result["pause_ms"]["max"] or 0,
                                            result["stall_ms"]["max"] or 0))

    def test_waiting_for_a_cycle_in_place_of_a_pause_is_a_stall(self) -> None:
        done = lull("run", "--json", "--concurrent-requests", "--", HOST, "create:", "collect:3")
        result = json.loads(done.stdout)
        self.assertEqual(result["collections"]["full"], 0)
        self.assertGreaterEqual(result["stall_kinds"]["waiting"]["count"], 6)

    def test_a_run_with_no_pause_has_losses_and_occupancy(self) -> None:
        words = (*SMALL, "--ops=600k", "--collector=onthefly")
        result = result_of(*words, "--timeline")
        self.assertEqual((result["pause_ms"]["count"], result["pause_ms"]["within_target"]),
                         (0, None))
        self.assertAlmostEqual(result["lost_share"],
                               result["stall_ms"]["total"] / 1000 / result["wall_s"], 5)
        self.assertGreater(len(set(result["timeline"]["occupancy"]["used_bytes"])), 2)
        self.assertIn("lost to pauses and stalls", lull("run", *words).stdout)


class Reports(ReportCase):
    def mean(self, metric: str) -> str:
        return self.rows(metric)[0]["mean"]

    def test_stalls_alone_are_no_perfect_score(self) -> None:
        self.write(record((), [(0, 400 * MS, 0), (500 * MS, MS, 0), (0, MS, 1), (9 * MS, MS, 1)]))
        self.assertRegex(self.report(), r"runs +time lost, %.*\n2x +g1 +1 +40\.1 ")
        self.assertEqual([self.mean(name) for name in (
            "stalled_s", "stall_max_ms", "lost_max_ms", "lost_within_target", "within_target")],
            ["0.403", "400", "400", "75", ""])

    def test_a_stall_that_touches_a_pause_is_one_loss(self) -> None:
        self.write(record([(10 * MS, MS)], [(9 * MS, MS, 0), (11 * MS, MS, 0)]))
        self.report()
        self.assertEqual([self.mean(name) for name in (
            "within_target", "lost_within_target", "lost_max_ms", "lost_share")],
            ["100", "0", "3", "0.3"])

    def test_stored_results_show_their_stalls(self) -> None:
        self.assertEqual(lull("report", str(RELEASES / "0.2.0"), f"--out={self.folder}").returncode,
                         0)
        totals = [json.loads(path.read_text())["result"]["stall_ms"]["total"] / 1000
                  for path in (RELEASES / "0.2.0").glob("*onthefly*.json")]
        row, = (row for row in self.rows("stalled_s") if row["collector"] == "onthefly")
        self.assertGreater(fmean(totals), 0)
        self.assertAlmostEqual(float(row["mean"]), fmean(totals), 6)


class Saturation(ReportCase):
    def test_a_rate_out_of_reach_is_flagged(self) -> None:
        result = result_of(*SMALL, "--rate=100m")
        self.assertTrue(result["saturated"])
        self.assertAlmostEqual(result["achieved_rate"] * result["wall_s"] / 60000, 1, 2)
        summary = lull("run", *SMALL, "--rate=100m").stdout
        self.assertIn("SATURATED", summary)
        self.assertNotIn("latency at", summary)

    def test_a_run_with_no_rate_is_never_saturated(self) -> None:
        result = result_of(*SMALL)
        self.assertEqual((result["saturated"], result["achieved_rate"]), (False, None))

    def test_no_latency_is_compared_from_such_a_run(self) -> None:
        lull("sweep", "--workloads=cache", *SMALL[1:], "--rate=100m", "--collectors=cms,g1",
             "--repeat=2", f"--out={self.folder}")
        self.assertIn("2 SATURATED", self.report())
        self.assertEqual([(row["mean"], row["verdict"], row["saturated"])
                          for row in self.rows("latency_p99_ms")], [("", "", "2")] * 2)


class Unknown(ReportCase):
    def test_nothing_is_known_to_be_live_without_a_marking(self) -> None:
        self.assertIsNone(result_of(*SMALL, "--ops=100", "--collector=epsilon")["live_bytes"])
