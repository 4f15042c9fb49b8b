"""Where a run's CPU time goes: the split, --contention, --counters and --time-barriers."""

import json
import unittest
from typing import Any

from cases import CASES
from command import lull, result_of
from hosts import HOST

CACHE = next(case for case in CASES if case.workload == "cache")


def cache(*words: str, threads: int = 1) -> Any:
    result = result_of(*CACHE.words(threads, 4), "--event-buffer=4096", *words)
    assert result["checksum"] == CACHE.checksum(threads), words
    return result


class CpuSplit(unittest.TestCase):
    def test_the_parts_add_up_and_belong_to_their_collectors(self) -> None:
        for collector, pauses, concurrent in (("serial", True, False), ("onthefly", False, True)):
            result = cache(f"--collector={collector}")
            split = result["cpu_split_s"]
            self.assertIsNone(split.pop("barriers"))
            self.assertAlmostEqual(sum(split.values()), result["cpu_s"], places=6)
            self.assertEqual((split["pauses"] > split["concurrent"], split["concurrent"] > 0),
                             (pauses, concurrent))

    def test_only_slow_paths_count_as_barriers(self) -> None:
        def barriers_s(collector: str) -> float:
            result = result_of("graph", "--size=2000", "--warmup=0", "--ops=1m", "--heap=256M",
                               "--time-barriers", "--pretouch=off", f"--collector={collector}")
            return float(result["cpu_split_s"]["barriers"])

        self.assertEqual(barriers_s("semispace"), 0)
        self.assertGreater(barriers_s("refcount"), 0)


class Contention(unittest.TestCase):
    def test_locks_phases_and_a_model(self) -> None:
        found = cache("--collector=cms", "--contention", "--workers=4", "--step-size=16",
                      threads=8)["contention"]
        locks = {lock["name"]: lock for lock in found["locks"]}
        self.assertLessEqual({"world", "block pool", "eden.c: young->lock"}, set(locks))
        self.assertGreater(locks["packets.c: shelf->lock"]["locks"], 1)
        self.assertIn(("young", "copy"),
                      [(each["kind"], each["phase"]) for each in found["phases"]])
        for each in found["phases"]:
            self.assertLessEqual(max(each["serial_ms"], each["critical_path_ms"]),
                                 each["work_ms"] + 1e-6)
        self.assertIn(found["model"]["bound_by"], {"serial work in pauses", *locks} - {"world"})

    def test_one_worker_is_all_serial(self) -> None:
        for each in cache("--collector=serial", "--contention")["contention"]["phases"]:
            self.assertEqual(each["serial_ms"], each["work_ms"])

    def test_the_summary_calls_it_a_model(self) -> None:
        self.assertIn("A model, not a measurement",
                      lull("run", *CACHE.words(1, 4), "--contention").stdout)
        self.assertIsNone(cache()["contention"])


class Counters(unittest.TestCase):
    def test_software_events_are_counted_by_phase(self) -> None:
        result = cache("--collector=semispace", "--counters=task-clock,page-faults")
        events = result["perf_counters"]
        self.assertEqual(list(events), ["task-clock", "page-faults"])
        if events["task-clock"] is None:
            self.assertIn("no such counter", lull("run", "ring", "--ops=1", "--warmup=0",
                                                  "--size=10", "--counters=task-clock").stdout)
        else:
            self.assertGreater(events["task-clock"]["mutator"], 0)
            self.assertGreater(events["task-clock"]["full: copy"], 0)

    def test_a_program_is_profiled_too(self) -> None:
        result = json.loads(lull("run", "--json", "--counters=page-faults+task-clock",
                                 "--contention", "--", HOST, "create:", "collect:1").stdout)
        self.assertEqual(list(result["perf_counters"]), ["page-faults", "task-clock"])
        self.assertTrue(result["contention"]["phases"])

    def test_bad_lists_are_refused(self) -> None:
        for names, cause in (("cyclez", "'cyclez'"), ("+".join(["cycles"] * 9), "at most 8")):
            done = lull("run", "ring", f"--counters={names}")
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)


class IdleTime(unittest.TestCase):
    def test_it_is_lent_only_at_a_rate(self) -> None:
        cache("--collector=onthefly", "--rate=100k", "--lend-idle", "--cores=1")
        self.assertIn("needs --rate", lull("run", "ring", "--lend-idle").stderr)
