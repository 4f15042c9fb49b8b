"""What a run reports."""

import json
import os
import pty
import signal
import subprocess
import unittest

from command import COLLECTORS, LULL, lull, result_of

BUSY = ("cache", "--size=20000", "--heap=16m", "--warmup=0", "--ops=100000")


def interrupted(stage: str, *words: str) -> tuple[int, str]:
    """Presses Ctrl-C when the progress line on the terminal has shown `stage` twice."""
    terminal, its_end = pty.openpty()
    with subprocess.Popen([LULL, "run", *words], stdout=subprocess.PIPE, stderr=its_end,
                          text=True) as process:
        os.close(its_end)
        shown = b""
        while shown.count(stage.encode()) < 2:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        output = process.communicate()[0]
    os.close(terminal)
    return process.returncode, output


class Json(unittest.TestCase):
    def test_the_parts_add_up(self) -> None:
        for collector in COLLECTORS:
            result = result_of(*BUSY, f"--collector={collector}")
            pauses, kinds = result["pause_ms"], result["pause_kinds"].values()
            self.assertGreater(result["collections"]["young"], 0)
            self.assertEqual(pauses["count"], sum(kind["count"] for kind in kinds))
            self.assertEqual(pauses["max"], max(kind["max"] for kind in kinds))
            self.assertAlmostEqual(pauses["total"], sum(kind["total"] for kind in kinds), places=3)
            self.assertAlmostEqual(
                pauses["total"], sum(phase["total"] for phase in result["pause_phases"].values()),
                places=3)
            self.assertTrue(0 < pauses["p50"] <= pauses["p99"] <= pauses["max"])
            self.assertEqual((result["complete"], result["steps"], result["latency_ms"]),
                             (True, 100000, None))

    def test_only_the_timed_part_counts(self) -> None:
        result = result_of("cache", "--warmup=100000", "--ops=0", "--start-occupancy=100")
        self.assertEqual(result["collections"]["young"], 0)
        self.assertNotIn("young", result["pause_kinds"])

    def test_a_rate_gives_a_latency_for_each_step_and_the_same_checksum(self) -> None:
        run = ("ring", "--size=1000", "--warmup=100", "--ops=5000", "--threads=2")
        paced = result_of(*run, "--rate=100000")
        self.assertEqual(paced["latency_ms"]["count"], 10000)
        self.assertEqual(paced["checksum"], result_of(*run)["checksum"])

    def test_each_choice_of_a_region_is_logged(self) -> None:
        result = result_of(*BUSY, "--ops=400000", "--collector=g1", "--log-choices")
        self.assertGreaterEqual(len(result["region_choices"]), result["collections"]["mixed"])
        self.assertGreater(result["collections"]["mixed"], 0)
        self.assertTrue(all(choice["predicted_ms"] > 0 for choice in result["region_choices"]))


class Summary(unittest.TestCase):
    def test_says_what_missed_the_target_and_why(self) -> None:
        text = lull("run", "ring", "--eden=16m", "--pause-target=50us", "--ops=50000").stdout
        self.assertRegex(text, r"young +\d+")
        self.assertIn("Pause lengths", text)
        self.assertRegex(text, r"missed the target. Their longest part was:.* copy in \d+")


class Interruption(unittest.TestCase):
    def test_in_the_timed_part(self) -> None:
        status, output = interrupted("timed", *BUSY, "--ops=1e11", "--threads=2", "--json")
        result = json.loads(output)
        self.assertEqual((status, result["complete"], result["stage"], result["checksum"]),
                         (130, False, "timed", None))
        self.assertGreater(result["steps"], 0)

    def test_before_it(self) -> None:
        status, output = interrupted("warm-up", *BUSY, "--warmup=1e11")
        self.assertEqual(status, 130)
        self.assertIn("INCOMPLETE: interrupted in the warm-up part", output)
