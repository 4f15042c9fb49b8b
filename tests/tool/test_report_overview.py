"""Collectors by workloads, and their geometric means."""

import math
import random
from itertools import product
from typing import Any

from command import lull
from records import MS, ReportCase, failure, record


def timed(collector: str, workload: str, *seconds: float, **config: str) -> list[Any]:
    return [record((), (), each, each, collector=collector, workload=workload, **config)
            for each in seconds]


class Overview(ReportCase):
    def geomeans(self, metric: str = "wall_s") -> dict[str, dict[str, str]]:
        return {f"{row['collector']} {row['heap']}".strip(): row for row in self.csv_rows(metric)
                if row["workload"] == "geomean"}

    def means(self, metric: str = "wall_s") -> dict[str, float | None]:
        return {name: round(float(row["mean"]), 4) if row["mean"] else None
                for name, row in self.geomeans(metric).items()}

    def write_two_by_two(self) -> None:
        self.write(*timed("cms", "cache", 1), *timed("g1", "cache", 4),
                   *timed("cms", "ring", 90), *timed("g1", "ring", 10))

    def test_the_terminal_opens_on_ratios_to_the_best(self) -> None:
        self.write_two_by_two()
        self.assertEqual([line.split() for line in self.report().splitlines()[:4]], [
            "== Wall time relative to the best, heap 2x".split(),
            ["collector", "geomean", "cache", "ring"],
            ["cms", "3.00", "1.00", "9.00"], ["g1", "2.00", "4.00", "1.00"]])
        self.assertEqual(self.means(), {"cms 2x": 3, "g1 2x": 2})
        self.assertEqual(self.geomeans()["g1 2x"]["low"], "")

    def test_a_baseline_is_what_all_else_is_compared_with(self) -> None:
        self.write_two_by_two()
        self.report("--baseline=g1")
        self.assertEqual(self.means(), {"g1 2x": 1, "cms 2x": 1.5})
        self.assertEqual([row["baseline"] for row in self.rows("wall_s")], ["g1", ""] * 2)

    def test_a_baseline_must_name_one_series(self) -> None:
        self.write(*timed("g1", "cache", 1, workers="1"), *timed("g1", "cache", 2, workers="2"))
        for name, message in (("cms", "is not in these results"), ("g1", "could be any of")):
            done = lull("report", str(self.folder), f"--baseline={name}")
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
            self.assertIn("'g1 workers=1', 'g1 workers=2'", done.stderr)
        self.assertIn("relative to g1 workers=2", self.report("--baseline=workers=2"))

    def test_the_interval_is_welchs(self) -> None:
        """Four samples of three with equal relative variances have 8 degrees of freedom."""
        for workload, (name, scale) in product(("cache", "ring"), (("cms", 1), ("g1", 2))):
            self.write(*timed(name, workload, 9 * scale, 10 * scale, 11 * scale))
        self.report("--baseline=cms")
        row = self.geomeans()["g1 2x"]
        factor = math.exp(2.306004 * math.sqrt(4 * 0.01 / 3) / 2)
        for key, value in (("low", 2 / factor), ("high", 2 * factor), ("change", 100)):
            self.assertAlmostEqual(float(row[key]), value, 5)
        self.assertEqual((row["verdict"], row["runs"]), ("higher", "6"))

    def test_the_interval_covers_the_truth(self) -> None:
        draw = random.Random(5)
        for heap, (workload, sigma), (name, scale) in product(
                range(2, 122), (("cache", 0.05), ("ring", 0.3)), (("cms", 1), ("g1", 1.5))):
            times = (scale * draw.lognormvariate(0, sigma) for _ in range(3))
            self.write(*timed(name, workload, *times, heap=f"{heap}x"))
        self.report("--baseline=cms")
        covered = [float(row["low"]) <= 1.5 <= float(row["high"])
                   for row in self.geomeans().values() if row["collector"] == "g1"]
        self.assertEqual(len(covered), 120)
        self.assertTrue(0.9 <= sum(covered) / 120 < 1, sum(covered))

    def test_a_failure_improves_no_mean(self) -> None:
        self.write_two_by_two()
        self.write(failure("timeout", collector="cms", workload="cache"))
        self.assertRegex(self.report(), r"cms +none +failed +9.00")
        self.assertEqual(self.means(), {"cms 2x": None, "g1 2x": 2})
        self.assertEqual(self.geomeans()["cms 2x"]["timed_out"], "1")
        self.assertIn("no baseline", self.report("--baseline=cms"))
        self.assertEqual(self.means(), {"cms 2x": None, "g1 2x": None})

    def test_multiples_line_up_whatever_each_workloads_options(self) -> None:
        for (workload, size, target), (name, scale), multiple in product(
                (("cache", 1, "1ms"), ("ring", 7, "5ms")), (("cms", 1), ("g1", 2)), (2, 3)):
            run, = timed(name, workload, size * scale ** multiple, heap=f"{multiple}x",
                         ops=str(size), **{"pause-target": target})
            run["heap_bytes"] = run["result"]["heap_bytes"] = size * multiple << 20
            self.write(run)
        self.report()
        self.assertEqual(self.means(), {"cms 2x": 1, "g1 2x": 4, "cms 3x": 1, "g1 3x": 8})

    def test_each_workload_may_have_one_heap_of_its_own(self) -> None:
        for (workload, heap), (name, seconds) in product((("cache", "8M"), ("ring", "64M")),
                                                         (("cms", 1), ("g1", 3))):
            self.write(*timed(name, workload, seconds, heap=heap))
        self.assertIn("ring (64M)", self.report())
        self.assertEqual(self.means(), {"cms": 1, "g1": 3})

    def test_programs_count_and_stock_stands_beside_every_heap(self) -> None:
        for program in ("ocamlopt", "why3"):
            stock, = timed("stock", program, 1)
            del stock["config"]["heap"]
            self.write(stock, *timed("g1", program, 8), *timed("g1", program, 2, heap="3x"))
        self.write(*timed("g1", "cache", 5))
        self.assertIn("not run", self.report())
        self.assertEqual(self.means(), {"g1 2x": 4, "stock 2x": None, "g1 3x": 2, "stock 3x": 1})
        self.assertIn("baseline was not run: cache", self.report("--baseline=stock"))
        self.assertEqual(self.means(), {"g1 2x": 8, "stock 2x": 1, "g1 3x": 2, "stock 3x": 1})

    def test_fixed_rates_and_simulations_stay_out_of_the_mean_time(self) -> None:
        self.write_two_by_two()
        for name, rate in product(("cms", "g1"), ("10", "20")):
            run, = timed(name, "cache", 1, rate=rate)
            ms = 5 if name == "g1" else 1
            run["result"]["latency_ms"] = {"max": ms}
            run["result"]["timeline"]["latency"] = {"up_to_ns": [ms * MS], "count": [1000]}
            self.write(run, {**timed(name, "ring", 1, size=rate)[0], "simulated": True})
        self.report()
        self.assertEqual(self.means(), {"cms 2x": 3, "g1 2x": 2})
        self.assertEqual(self.means("latency_p99_ms"), {"cms 2x": 1, "g1 2x": 5})
