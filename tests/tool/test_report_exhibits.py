"""Swept options as axes, the split of CPU time, bounded utilisation, memory and counters."""

import random
from itertools import accumulate, product
from typing import Any

from records import MS, ReportCase, failure, record

MIB = 1 << 20


def having(run: Any, **result: Any) -> Any:
    run["result"].update(result)
    return run


class Exhibits(ReportCase):
    def mean_of(self, metric: str) -> list[str]:
        return [row["mean"] for row in self.rows(metric)]

    def test_threads_give_a_curve_of_throughput(self) -> None:
        for threads in (1, 2, 16):
            self.write(having(record(wall_s=2, threads=str(threads)), steps=100 * threads))
        self.export()
        self.assertEqual(self.points("throughput-against-threads-cache-heap-2x_g1"),
                         {"g1": {"1": 50, "2": 100, "16": 800}})

    def test_an_options_values_are_amounts_or_else_names(self) -> None:
        for (target, seconds), pacing in product((("500us", 3), ("2ms", 1)), ("on", "off")):
            run = record(wall_s=seconds + (pacing == "on"), pacing=pacing)
            run["config"]["pause-target"] = target
            self.write(run)
        self.export()
        self.assertEqual(self.exported("chart-wall-time-against-pause-target-*")[0][1],
                         "pause-target (ms)")
        self.assertEqual(self.points("wall-time-against-pause-target-*"),
                         {"g1 pacing=off": {"0.5": 3, "2": 1}, "g1 pacing=on": {"0.5": 4, "2": 2}})
        self.assertEqual(self.points("wall-time-against-pacing-*")["g1 pause-target=2ms"],
                         {"off": 1, "on": 2})

    def test_a_plug_ins_option_is_an_axis_and_its_counter_a_chart(self) -> None:
        for gain in (0.5, 2):
            run = having(record(wall_s=gain, pacer="mine", gain=str(gain)),
                         counters={"nudges": int(10 * gain), "idle": 0})
            self.write({**run, "policy_options": {"gain": "pacer"}})
        self.write(having(record(wall_s=7, pacer="built-in"), counters={"idle": 0}))
        self.export()
        self.assertEqual(self.points("wall-time-against-gain-*"), {
            "g1 pacer=mine": {"0.5": 0.5, "2": 2},
            "g1 pacer=built-in (no gain given)": {"0.5": 7, "2": 7}})
        self.assertEqual(self.points("counter-nudges-*"),
                         {"g1 gain=0.5 pacer=mine": {"2x": 5}, "g1 gain=2 pacer=mine": {"2x": 20}})
        self.assertEqual(self.mean_of("counter_nudges"), ["5", "20"])
        self.assertEqual(self.exported("table-counters-*")[2], ["idle", "0", "0", "0"])

    def test_a_configuration_with_a_failed_run_has_no_point(self) -> None:
        self.write(record(), record(heap="3x"), record(heap="4x"), failure("timeout"))
        self.export()
        self.assertEqual(self.points("wall-time-against-heap-*"), {"g1": {"3": 1, "4": 1}})
        self.assertIn("runs failed: g1 at 2x (1 of 2)",
                      (self.paper / "chart-wall-time-against-heap-cache_g1.tex").read_text())

    def test_overhead_subtracts_all_of_the_collectors_cpu_time(self) -> None:
        split = {"mutator": 4, "barriers": 1, "pauses": 2, "concurrent": 3}
        self.write(having(record(cpu_s=10), cpu_split_s=split),
                   having(record(cpu_s=6, collector="serial"),
                          cpu_split_s={"mutator": 5, "barriers": None, "pauses": 1,
                                       "concurrent": 0}),
                   having(record(), cpu_split_s={**split, "pauses": -1}))
        self.assertIn("2.json: malformed: 'pauses' in the split of CPU time", self.export())
        self.assertEqual(self.mean_of("lbo_cpu"), ["150", "50"])
        self.assertEqual(self.mean_of("cpu_barriers_s"), ["1", ""])
        self.assertEqual(self.points("cpu-time-by-use-*")["pauses"], {"g1": 2, "serial": 1})
        self.assertIn("sampled about once a millisecond",
                      (self.paper / "table-cpu-time-by-use-cache-heap-2x.tex").read_text())

    def test_bounded_utilisation_agrees_with_trying_every_window(self) -> None:
        tick, ticks, expected = 5000, 200, {}
        for seed in range(12):
            draw = random.Random(seed).randrange
            pauses = [(start + draw(25), draw(1, 12)) for start in range(-15, ticks, 40)]
            stalls = [(draw(-9, ticks), draw(1, 15), draw(2)) for _ in range(seed)]
            self.write(record([(at * tick, n * tick) for at, n in pauses],
                              [(at * tick, n * tick, thread) for at, n, thread in stalls],
                              wall_s=ticks * tick / 1e9, collector=str(seed)))
            sums = []
            for thread in range(2):
                lost = pauses + [(at, n) for at, n, whose in stalls if whose == thread]
                sums.append([0, *accumulate(all(not at <= now < at + n for at, n in lost)
                                            for now in range(ticks))])
            expected[str(seed)] = [min(b - a for each in sums for a, b in zip(each, each[width:]))
                                   / width for width in range(1, ticks + 1)]
        self.export()
        curves = self.points("bounded-*")
        self.assertEqual([len(curve) for curve in curves.values()], [13] * 12)
        self.assertNotEqual(curves, self.points("minimum-*"))
        for name, curve in curves.items():
            for ms, percent in curve.items():
                width = round(float(ms) * MS / tick)
                self.assertAlmostEqual(percent, 100 * min(expected[name][width - 1:]), 5)

    def test_memory_is_the_area_under_its_samples(self) -> None:
        """From 0 up to 96 MiB in a second, down to 10 in a pause of no length, and then level."""
        run = record([(1000 * MS, 0)], wall_s=2)
        timeline = run["result"]["timeline"]
        timeline["pauses"].update(used_before=[96 * MIB], used_after=[10 * MIB])
        timeline["occupancy"] = {"at_ns": [0], "used_bytes": [0]}
        self.write(run, record(collector="unsampled"))
        self.export()
        self.assertEqual([self.mean_of(f"memory_{name}") for name in
                          ("mib_s", "mean_mib", "peak_mib")], [["58", ""], ["29", ""], ["96", ""]])
        self.assertEqual(list(self.points("heap-in-use-over-time-*")["g1"].values()),
                         [*range(2, 96, 4), *[10] * 24])

    def test_the_machines_counters_by_phase(self) -> None:
        for phases in ({"mutator": 10}, {"mutator": 20, "full": 8}):
            self.write(having(record(), perf_counters={"page-faults": phases, "cycles": None}))
        self.export()
        self.assertEqual([self.mean_of(f"perf_{name}") for name in
                          ("page-faults", "page-faults_full", "cycles")], [["19"], ["4"], [""]])
        self.assertEqual(self.points("event-page-faults-by-phase-*"),
                         {"mutator": {"g1": 15}, "full": {"g1": 4}})
        self.assertIn(["cycles", "not on this machine"], self.exported("table-events-*"))
        self.write(having(record(), perf_counters={"page-faults": None}))
        self.report()
        self.assertEqual(self.mean_of("perf_page-faults_mutator"), [""])

    def test_a_failed_run_on_either_side_leaves_no_verdict(self) -> None:
        for name, seconds in product(("g1", "zgc"), (1, 1.01, 1.02)):
            self.write(having(record(wall_s=seconds * len(name), collector=name),
                              counters={"nudges": len(name)}))
        self.write(failure("timeout"))
        for name in ("g1", "zgc"):
            self.assertIn("no verdict, since runs failed", self.report(f"--baseline={name}"))
            for metric in ("wall_s", "counter_nudges"):
                self.assertEqual([row["verdict"] for row in self.rows(metric)], ["", ""])

    def test_a_baseline_may_be_in_capitals(self) -> None:
        self.write(record(), record(wall_s=2, workers="2"), record(collector="cms"))
        for name in ("g1", "workers=2"):
            self.assertEqual(self.report(f"--baseline={name.upper()}"),
                             self.report(f"--baseline={name}"))

    def test_small_phases_are_charted_together(self) -> None:
        self.write(having(record(), perf_counters={"cycles": {f"p{n}": n for n in range(1, 14)}}))
        self.export()
        self.assertEqual(self.points("event-cycles-by-phase-*"),
                         {"other": {"g1": 6}, **{f"p{n}": {"g1": n} for n in range(4, 14)}})

    def test_the_terminal_names_a_missing_counter_once(self) -> None:
        for workload in ("cache", "ring"):
            self.write(having(record(workload=workload),
                              perf_counters={"page-faults": {"mutator": 1}, "cycles": None}))
        self.assertEqual(self.report().count("on the machine, in some or all runs: cycles.\n"), 1)
