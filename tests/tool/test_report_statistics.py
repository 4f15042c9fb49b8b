"""The report's figures, against answers from textbook tables and from brute force."""

import math
import random
from itertools import product
from typing import Any

from records import MS, ReportCase, failure, record

# Student's t at 97.5%, by degrees of freedom.
T = {2: 4.302653, 4: 2.776445}


def one_after_another(lengths: list[int]) -> Any:
    return record([(i * 10 * MS, ns) for i, ns in enumerate(lengths)], wall_s=len(lengths) / 100)


class Statistics(ReportCase):
    def curve(self, chart: str) -> dict[float, float]:
        """A percentile chart's maximum is at 100."""
        self.export()
        points = self.points(f"{chart}-*")["g1"]
        return {100 if x == "max" else float(x): y for x, y in points.items()}

    def check_interval(self, row: dict[str, str], keys: str, *expected: float) -> None:
        for key, value in zip(keys.split(), expected, strict=True):
            self.assertAlmostEqual(float(row[key]), value, 3)

    def test_percentiles_are_nearest_ranks_and_end_where_samples_do(self) -> None:
        self.write(one_after_another(random.Random(1).sample(range(1000, 1001000, 1000), 1000)))
        self.assertEqual(self.curve("pause-percentiles"),
                         {50: .5, 75: .75, 90: .9, 95: .95, 98: .98, 99: .99, 99.5: .995, 100: 1})

    def test_p99_takes_368_samples_in_every_run(self) -> None:
        self.write(one_after_another(list(range(1, 369))))
        self.assertEqual(self.curve("pause-percentiles")[99], 365e-6)
        self.write(one_after_another(list(range(1, 368))))
        self.assertIn("too few samples", self.report())
        self.assertEqual(self.rows("pause_p99_ms")[0]["mean"], "")

    def test_latency_comes_from_buckets_and_never_exceeds_the_maximum(self) -> None:
        run = record()
        run["result"]["latency_ms"] = {"max": 7.5}
        run["result"]["timeline"]["latency"] = {"up_to_ns": [MS, 2 * MS, 8 * MS],
                                                "count": [5000, 4900, 100]}
        self.write(run)
        curve = self.curve("latency-percentiles")
        self.assertEqual([curve[level] for level in (50, 75, 99, 99.5, 100)], [1, 2, 2, 7.5, 7.5])
        self.assertEqual(max(curve.keys() - {100}), 99.95)
        self.assertEqual(self.rows("lbo_wall")[0]["mean"], "")

    def test_utilisation_agrees_with_trying_every_window(self) -> None:
        tick, ticks = 5000, 400
        for seed in range(12):
            draw = random.Random(seed).randrange
            pauses = [(start + draw(40), draw(1, 12)) for start in range(-25, ticks, 55)]
            stalls = [(draw(-9, ticks), draw(1, 25), draw(3)) for _ in range(seed * 2)]
            self.written = 0
            self.write(record([(at * tick, n * tick) for at, n in pauses],
                              [(at * tick, n * tick, thread) for at, n, thread in stalls],
                              wall_s=ticks * tick / 1e9))
            curve = self.curve("minimum-mutator-utilisation")
            self.assertEqual(max(curve), ticks * tick / MS)
            running = []
            for thread in range(3):
                own = [(at, n) for at, n, whose in stalls if whose == thread]
                running.append([all(not at <= now < at + n for at, n in pauses + own)
                                for now in range(ticks)])
            for ms, percent in curve.items():
                width = round(ms * MS / tick)
                least = min(sum(each[at:at + width])
                            for each in running for at in range(ticks - width + 1))
                self.assertAlmostEqual(percent, 100 * least / width, 5, (seed, ms))

    def test_the_interval_of_a_mean(self) -> None:
        self.write(*(record(wall_s=seconds) for seconds in (8, 9, 10, 11, 12)), failure("crash"))
        self.assertIn("10.0 [8.2, 12.2]", self.report())
        row, = self.rows("wall_s")
        factor = math.exp(T[4] * math.sqrt(2.5 / 5) / 10)
        self.check_interval(row, "mean low high", 10, 10 / factor, 10 * factor)
        self.assertEqual((row["runs"], row["failed"]), ("5", "1"))

    def test_differences_by_fieller(self) -> None:
        """Equal variances give 2 + 2 degrees of freedom; with one of zero, there are 2."""
        for name, times in {"a": (9, 10, 11), "b": (10, 11, 12), "c": (19, 20, 21),
                            "d": (5, 5, 5), "e": (50,), "f": (0.1, 0.2, 2.7)}.items():
            self.write(*(record(wall_s=seconds, collector=name) for seconds in times))
        self.assertIn("within the noise (+10.0%, from -", self.report())
        rows = self.rows("wall_s")
        self.assertEqual([row["verdict"] for row in rows], [
            "", "within the noise", "higher", "lower", "too few runs to tell", "lower"])
        for key in ("change_low", "change_high"):
            ratio = 1 + float(rows[2][key]) / 100
            self.assertAlmostEqual(abs(20 - 10 * ratio), T[4] * math.sqrt((1 + ratio ** 2) / 3), 4)
        margin = T[2] * math.sqrt(1 / 3)
        self.check_interval(rows[3], "change change_low change_high",
                            *(500 / base - 100 for base in (10, 10 + margin, 10 - margin)))
        self.assertEqual((rows[4]["low"], rows[4]["baseline_runs"]), ("", "3"))
        self.assertEqual(rows[5]["change_low"], "-100")

    def test_intervals_stay_possible_and_cover_the_truth(self) -> None:
        """Skewed times, of which g1's are 1.5 times cms's, and shares of pauses near 100%."""
        draw, sigma, kept = random.Random(3), 0.6, 0.93
        for ops, (name, scale), _ in product(range(300), (("cms", 1), ("g1", 1.5)), range(5)):
            pauses = [(at * 4 * MS, MS if draw.random() < kept else 3 * MS) for at in range(30)]
            cpu_s = scale * draw.lognormvariate(-sigma ** 2 / 2, sigma)
            self.write(record(pauses, (), 1, cpu_s, collector=name, ops=str(ops)))
        self.report()
        times, shares = self.rows("cpu_s"), self.rows("within_target")
        for rows, keys, truth, least, most in (
                (times[0::2], ("low", "high"), 1, 0, math.inf),
                (times[1::2], ("change_low", "change_high"), 50, -100, math.inf),
                (shares, ("low", "high"), 100 * kept, 0, 100)):
            bounds = [[float(row[key] or "inf") for key in keys] for row in rows]
            self.assertTrue(all(least <= low <= high <= most for low, high in bounds), keys)
            coverage = sum(low <= truth <= high for low, high in bounds) / len(bounds)
            self.assertTrue(0.9 <= coverage <= 0.985, (truth, coverage))

    def test_the_baseline_has_the_same_heap_and_tuning(self) -> None:
        self.write(*(record((), (), 1, 1, collector=name, heap=heap, workers=workers)
                     for name in ("cms", "g1") for workers in "12" for heap in ("2x", "3x")))
        self.report()
        self.assertEqual([row["baseline"] for row in self.rows("wall_s")],
                         ["", "cms workers=1", "cms workers=1", "cms workers=2"] * 2)

    def test_overhead_is_over_the_least_distilled_cost_of_the_same_work(self) -> None:
        small = record([(-1000 * MS, 2000 * MS), (2000 * MS, 3000 * MS)], wall_s=12, cpu_s=15)
        small["result"]["timeline"]["pauses"]["cpu_ns"] = [2000 * MS, 3000 * MS]
        self.write(small, record([(0, 1000 * MS)], wall_s=10, cpu_s=18, heap="3x"),
                   record(wall_s=1, cpu_s=1, ops="10"))
        self.report()
        self.assertEqual([row["mean"] for row in self.rows("lbo_wall")], ["50", "25", "0"])
        self.assertEqual([row["mean"] for row in self.rows("lbo_cpu")], ["25", "50", "0"])

    def test_thinning_keeps_the_longest_pauses(self) -> None:
        lengths = random.Random(2).sample(range(MS), 15000)
        self.write(*(one_after_another(lengths[at:at + 5000]) for at in (0, 5000, 10000)))
        self.report()
        pool = self.block("pauses-0")
        drawn = sorted(dot[1] for dot in pool["dots"])
        self.assertEqual((len(drawn), drawn[-200:]), (800, sorted(lengths)[-200:]))
        young = pool["kinds"]["young"]
        self.assertEqual((young["count"], young["max_ns"]), (15000, max(lengths)))
        frames = sorted(frame[2] for frame in self.block("history-0")["frames"])
        self.assertLessEqual(len(frames), 600)
        self.assertEqual(frames[-100:], sorted(lengths[:5000])[-100:])
