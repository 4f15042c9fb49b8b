"""Results with known contents, in the format that `lull sweep` writes, and reports on them."""

import csv
import json
import re
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from command import lull

MS = 1_000_000
RELEASES = Path(__file__).resolve().parents[1] / "data"


def record(pauses: Sequence[tuple[int, int]] = (), stalls: Sequence[tuple[int, int, int]] = (),
           wall_s: float = 1, cpu_s: float = 1, **config: str) -> Any:
    """A completed run. A pause is (start, length), and a stall (start, length, thread), in ns."""
    lengths = [ns for _, ns in pauses]
    zeros = [0] * len(pauses)
    timeline = {
        "names": ["young"], "target_ns": 2 * MS, "map": None,
        "pauses": {"start_ns": [start for start, _ in pauses], "ns": lengths, "kind": zeros,
                   "predicted_ns": zeros, "used_before": zeros, "used_after": zeros,
                   "phase_ns": {"copy": lengths}},
        "stalls": {key: [(*stall, 0)[i] for stall in stalls]
                   for i, key in enumerate(("start_ns", "ns", "thread", "kind"))},
        "latency": {"up_to_ns": [], "count": []}}
    return {"type": "lull-run", "format": 1, "version": "0.1.0", "build": "one", "outcome": "ok",
            "config": {"workload": "cache", "collector": "g1", "heap": "2x", **config},
            "machine": {"host": "here", "cpu": "some"}, "heap_bytes": 1 << 26,
            "result": {"wall_s": wall_s, "cpu_s": cpu_s, "heap_bytes": 1 << 26,
                       "events_dropped": 0, "timeline": timeline}}


def failure(outcome: str, **config: str) -> Any:
    return {**record((), (), 1, 1, **config), "outcome": outcome, "result": None,
            "message": "it went wrong"}


class ReportCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="lull report ")))
        self.page = self.folder / "report.html"
        self.paper = self.folder / "for a paper"
        self.written = 0

    def write(self, *runs: Any) -> None:
        for run in runs:
            text = json.dumps({"repeat": self.written, **run})
            (self.folder / f"{self.written}.json").write_text(text)
            self.written += 1

    def report(self, *words: str) -> str:
        """What it printed, on both streams."""
        done = lull("report", str(self.folder), *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout + done.stderr

    def csv_rows(self, metric: str) -> list[dict[str, str]]:
        with open(self.folder / "report.csv", newline="") as file:
            return [row for row in csv.DictReader(file) if row["metric"] == metric]

    def rows(self, metric: str) -> list[dict[str, str]]:
        """Those of single configurations."""
        return [row for row in self.csv_rows(metric) if not row["workload"].startswith("geomean")]

    def export(self, *words: str) -> str:
        return self.report(f"--export={self.paper}", *words)

    def exported(self, pattern: str) -> list[list[str]]:
        """The data of the one table or chart whose name matches."""
        path, = self.paper.glob(f"{pattern}.csv")
        with open(path, newline="") as file:
            return list(csv.reader(file))

    def points(self, pattern: str) -> dict[str, dict[str, float]]:
        """Each series of an exported chart, from x to y."""
        series: dict[str, dict[str, float]] = {}
        for name, x, y, *_ in self.exported(f"chart-{pattern}")[1:]:
            series.setdefault(name, {})[x] = float(y)
        return series

    def block(self, name: str = "report-0") -> Any:
        """Data from which the page draws."""
        return json.loads(re.findall(f'id="{name}">(.*)</script>', self.page.read_text())[0])
