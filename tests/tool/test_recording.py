"""The GC log, the trace and the timeline tell the same story as the summary."""

import json
import re
import tempfile
import unittest
from pathlib import Path
from typing import Any

from command import COLLECTORS, lull, result_of
from modules import altered

BUSY = ("cache", "--size=20000", "--warmup=0", "--ops=300000", "--threads=2",
        "--heap=32m", "--workers=2")
LOG_LINE = re.compile(r"\[(\d+\.\d{3})s\]\[info\]\[(gc[a-z,]*)\] (.*)")
PAUSE = re.compile(r"GC\((\d+)\) (Pause [A-Za-z1 ()]+) \d+M->\d+M\(32M\) (\d+\.\d{3})ms")

# As JDK 11 writes them.
HOTSPOT_NAMES = {
    "cms": {"Pause Young (Allocation Failure)", "Pause Initial Mark", "Pause Remark"},
    "g1": {"Pause Young (Normal) (G1 Evacuation Pause)", "Pause Remark", "Pause Cleanup",
           "Pause Young (Concurrent Start) (G1 Evacuation Pause)",
           "Pause Young (Mixed) (G1 Evacuation Pause)"}}


class Recording(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = self.enterContext(tempfile.TemporaryDirectory(" with spaces"))
        self.log, self.trace = Path(self.scratch) / "gc.log", Path(self.scratch) / "trace.json"
        self.files = (f"--gc-log={self.log}", "--trace", str(self.trace))

    def log_lines(self) -> list[tuple[str, ...]]:
        matches = [LOG_LINE.fullmatch(line) for line in self.log.read_text().splitlines()]
        self.assertNotIn(None, matches)
        return [match.groups() for match in matches if match]

    def assert_log_has(self, collector: str, pause_ns: list[int]) -> None:
        lines = self.log_lines()
        self.assertEqual(lines[0][2],
                         "Using " + {"cms": "Concurrent Mark Sweep", "g1": "G1"}[collector])
        times = [float(line[0]) for line in lines]
        self.assertEqual(times, sorted(times))
        pauses = [(index, match) for index, line in enumerate(lines)
                  if (match := PAUSE.fullmatch(line[2]))]
        self.assertLessEqual(HOTSPOT_NAMES[collector], {match[2] for _, match in pauses})
        for index, match in pauses:
            self.assertRegex(lines[index + 1][2], rf"^GC\({match[1]}\) User=.* Real=\d+\.\d\ds$")
        self.assertEqual(len(pauses), sum(line[1] == "gc,start" for line in lines))
        self.assertIn(" ".join(f"{ns / 1e6:.3f}" for ns in pause_ns),
                      " ".join(match[3] for _, match in pauses))

    def assert_trace_has(self, pause_ns: list[int]) -> None:
        records = json.loads(self.trace.read_text())
        roles = {each["tid"]: each["args"]["name"] for each in records
                 if each["name"] == "thread_name"}
        self.assertLessEqual({"pauses", "mutator", "cycle"}, set(roles.values()))
        self.assertEqual(list(roles.values()).count("mutator"), 2)
        slices = [each for each in records if each["ph"] == "X"]
        self.assertLessEqual({each["tid"] for each in slices}, set(roles))
        self.assertIn(" ".join(map(str, pause_ns)),
                      " ".join(str(round(each["dur"] * 1000)) for each in slices if "args" in each))

    def assert_timeline_adds_up(self, result: Any) -> None:
        pauses, heap_map = result["timeline"]["pauses"], result["timeline"]["map"]
        self.assertAlmostEqual(sum(pauses["ns"]) / 1e6, result["pause_ms"]["total"], places=3)
        self.assertEqual([sum(parts) for parts in zip(*pauses["phase_ns"].values())], pauses["ns"])
        self.assertEqual(len(result["timeline"]["stalls"]["ns"]), result["stall_ms"]["count"])
        cells = ["f"] * heap_map["cells"]
        for changes, used in zip(heap_map["changes"], pauses["used_after"], strict=True):
            for cell, state in re.findall(r"(\d+)([fyoc])", changes):
                cells[int(cell)] = state
            self.assertGreater(1 - cells.count("f") / len(cells), used / result["heap_bytes"] - 0.1)
        self.assertEqual(bool(heap_map["chosen"]["pause"]), result["collector"] == "g1")

    def test_all_three_agree(self) -> None:
        for collector in COLLECTORS:
            with self.subTest(collector):
                result = result_of(*BUSY, f"--collector={collector}", *self.files, "--timeline",
                                   "--map-heap")
                self.assert_timeline_adds_up(result)
                self.assert_log_has(collector, result["timeline"]["pauses"]["ns"])
                self.assert_trace_has(result["timeline"]["pauses"]["ns"])

    def test_the_log_has_every_cycle_under_its_own_number(self) -> None:
        for collector, first, last in (("onthefly", "Concurrent Mark", "Concurrent Sweep"),
                                       ("cms", "Pause Initial Mark", "Concurrent Sweep"),
                                       ("g1", r"Concurrent Mark \([\d.]+s\)$", "Pause Cleanup")):
            with self.subTest(collector):
                result = result_of(*BUSY, f"--collector={collector}", "--stress-cycles",
                                   "--ops=50k", *self.files)
                text = "\n".join(line[2] for line in self.log_lines())
                self.assertNotIn("Using Serial", text)
                begun = re.findall(rf"^GC\((\d+)\) {first}", text, re.M)
                ended = re.findall(rf"^GC\((\d+)\) {last} .*ms$", text, re.M)
                self.assertGreaterEqual(len(ended), max(result["collections"]["concurrent"], 1))
                self.assertEqual(len(set(ended)), len(ended))
                self.assertLessEqual(set(ended), set(begun))

    def test_they_outlive_running_out_of_memory(self) -> None:
        done = lull("run", "cache", "--heap=4m", "--threads=4", *self.files)
        self.assertEqual(done.returncode, 3)
        self.assertIn("Pause Full", self.log.read_text())
        self.assertIn("full", {each["name"] for each in json.loads(self.trace.read_text())})

    def test_dropped_events_are_counted_and_shown(self) -> None:
        done = lull("run", "ring", "--ops=20000", "--eden=16k", "--event-buffer=16", *self.files)
        self.assertRegex(done.stdout, r"lack \d+ events")
        for file in (self.log, self.trace):
            self.assertIn("events were dropped", file.read_text())

    def test_files_that_cannot_be_written(self) -> None:
        for words, status, cause in (
                ([f"--trace={self.scratch}/no/trace"], 2, "No such file"),
                ([f"--trace={self.log}", f"--gc-log={self.log}"], 2, "the same file"),
                (["--gc-log=/dev/full"], 1, "No space left"),
                (["--timeline"], 2, "part of --json")):
            done = lull("run", "ring", "--ops=1000", *words)
            self.assertEqual(done.returncode, status)
            self.assertIn(cause, done.stderr)
            self.assertEqual("checksum" in done.stdout, status == 1)

    def test_a_pause_counts_against_every_step_behind_it(self) -> None:
        """Step k of those that fall due during a pause of 300 ms waits 300 - k / 10 ms or more."""
        sleeper = altered(self.scratch, "starter", "LULL_ADD(gc->sweeps, 1);",
                          "if (!gc->sweeps++) lull_sleep(300 * LULL_MILLISECOND);")
        result = result_of("ring", f"--collector={sleeper}", "--size=10", "--heap=1m", "--warmup=0",
                           "--ops=6000", "--rate=10000", "--timeline")
        self.assertGreaterEqual(result["pause_ms"]["max"], 300)
        buckets = result["timeline"]["latency"]
        for waited_ms in (1, 100, 200, 299):
            late = sum(count for edge, count in zip(buckets["up_to_ns"], buckets["count"])
                       if edge >= waited_ms * 1e6)
            self.assertGreaterEqual(late, (300 - waited_ms) * 10)


class Census(unittest.TestCase):
    def test_it_finds_the_peak_to_within_a_tenth(self) -> None:
        for words, peak in ((["trees", "--size=14", "--ops=2000"], 2 * 24 * (2 ** 15 - 1)),
                            (["ring", "--size=1000", "--ops=5000", "--threads=2"], 2 * 1000 * 1048),
                            (["synthetic", "--size=3m", "--ops=5000", "--short-life=0"], 3e6)):
            for collector in COLLECTORS:
                result = result_of(*words, "--warmup=0", "--census", f"--collector={collector}")
                with self.subTest(words):
                    self.assertTrue(0.9 * peak <= result["peak_live_bytes"] <= 1.02 * peak)
