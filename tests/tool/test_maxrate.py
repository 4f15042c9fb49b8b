"""lull maxrate, and the same search in the comparison with peers."""

import json
import sys
import unittest
from pathlib import Path
from typing import Any
from unittest import mock
from xml.etree import ElementTree

from command import LULL, lull
from modules import ROOT
from sweeps import TINY, SweepCase, queue_that_does

sys.path.append(str(ROOT / "bench/peers"))
import load_chart  # noqa: E402
import rates  # noqa: E402
import systems  # noqa: E402


class Maxrate(SweepCase):
    def found(self, *words: str) -> Any:
        done = lull("maxrate", *TINY, "--json", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_the_rate_is_confirmed_and_a_slightly_higher_one_failed(self) -> None:
        found = self.found("ring", "--latency=100s", "--ops=20000", "--precision=20")
        self.assertTrue(found["rate"] < found["too_high_rate"] <= 1.2 * found["rate"] + 1)
        kept = [probe["latency_ms"] for probe in found["probes"] if probe["rate"] == found["rate"]]
        self.assertEqual([ms is not None for ms in kept[-3:]], [True] * 3)

    def test_a_bound_that_no_rate_keeps(self) -> None:
        module = queue_that_does(self.scratch / "queue", "if (number == 5) usleep(2000);")
        found = self.found(module, "--latency=1ms", "--percentile=100")
        self.assertIsNone(found["rate"])
        self.assertTrue(all((probe["latency_ms"] or 2) >= 2 for probe in found["probes"]))

    def test_bad_usage(self) -> None:
        for message, words in {"name a workload": "", "leave it out": "ring --rate=5",
                               "above 0 and up to 100": "ring --percentile=101"}.items():
            done = lull("maxrate", *words.split())
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)


def queue_model(_: str, case: systems.Case) -> Any:
    """A million steps a second at full speed, and a p99.9 of 1 ms for each 100,000 of rate."""
    return {"wall_s": case.ops / 1e6, "saturated": case.rate > 800_000,
            "latency_ms": {"p999": case.rate / 100_000}}


class Peers(unittest.TestCase):
    def test_the_search_finds_the_highest_rate(self) -> None:
        with mock.patch.object(rates, "measure", queue_model):
            curve = rates.Curve("model", systems.SUITE["splay"], 3)
            for bound_ms, highest in ((1, 100_000), (3.3, 330_000), (50, 800_000)):
                rate = curve.highest_rate(bound_ms) or 0
                self.assertTrue(highest / rates.PRECISION <= rate <= highest, rate)
                self.assertEqual(len(curve.latencies[rate]), 3)
            self.assertIsNone(curve.highest_rate(0.1))
        chart = ElementTree.fromstring(load_chart.load_chart({"a": {"<b>": curve.points()}}))
        self.assertEqual(len(chart.findall(".//{*}circle")), len(curve.points()))
        self.assertIn("<b>", [each.text for each in chart.findall(".//{*}text")])

    def test_peers_in_c_are_compiled_as_the_workloads_are(self) -> None:
        commands = json.loads((Path(LULL).parent / "compile_commands.json").read_text())
        ours = next(each["command"] for each in commands if each["file"].endswith("/trees.c"))
        self.assertEqual({flag for flag in ours.split() if flag.startswith(("-O", "-fno-", "-m"))},
                         set(systems.C_COMPILER) - {"cc", "-DNDEBUG"})
