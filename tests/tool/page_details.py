"""What the page says of one configuration and its runs. None of it depends on the browser, so
test_report_page.py runs these in one."""

import shutil

from page_case import PageCase, run_with_phases
from records import MS, RELEASES, record


class Details(PageCase):
    def test_the_longest_pause_is_named_and_its_run_can_be_seen(self) -> None:
        self.write(*(run_with_phases("full", {"mark": 1, "sweep": ms}) for ms in (2, 8, 3)))
        self.show(at="#workload=cache")
        words = "full pause of 9 ms, at 5 ms in repeat 1; its longest phase, sweep, took 8 ms"
        self.assertIn(words, self.text(".worst"))
        self.assertIn(words, [dot["note"] for dot in
                              self.series("Pauses over time, by longest phase")["sweep"]])
        self.assertIn("repeat 1, longest pause (9 ms)", self.text("#run"))
        for repeat, end_ms in enumerate((8, 14, 9)):
            self.choose("run", repeat)
            self.assertAlmostEqual(self.series("Heap occupancy")["in use"][-1]["x"], end_ms / 1000)

    def test_a_phase_or_kind_keeps_its_colour(self) -> None:
        self.write(run_with_phases("full", {"mark": 2, "sweep": 1}, collector="a"),
                   run_with_phases("young", {"copy": 1, "mark": 2}, collector="b"),
                   run_with_phases("full", {"copy": 1, "mark": 2}, collector="b"))
        self.show(at="#workload=cache")
        colours = []
        for index in range(2):
            self.choose("group", index)
            colours.append(self.series("Pauses over time, by kind", "borderColor") |
                           self.series("The mean pause of each kind, by phase", "backgroundColor"))
        first, second = colours
        self.assertEqual((first["full"], first["mark"]), (second["full"], second["mark"]))
        self.assertNotEqual(second["young"], second["full"])
        self.assertNotEqual(second["copy"], second["mark"])

    def test_an_empty_chart_says_why(self) -> None:
        self.write(record())
        self.show(at="#workload=cache")
        reasons = dict(self.browser.evaluate("""[...document.querySelectorAll("figure.empty")]
            .map(frame => [...frame.children].map(each => each.textContent))"""))
        self.assertEqual(reasons["Pauses over time, by kind"], "There was no pause in any run.")
        self.assertEqual(reasons["Predicted and real pauses"], "This run had no pause.")
        self.assertNotIn("", reasons.values())

    def test_a_collector_with_no_pause_has_its_stalls_drawn(self) -> None:
        for path in (RELEASES / "0.2.0").glob("*onthefly*.json"):
            shutil.copy(path, self.folder)
        self.show()
        self.choose("experiment", 1)
        self.assertTrue(self.series("Stalls over time, by kind")["handshake"])

    def test_the_map_survives_thinning(self) -> None:
        count = 2000
        run = record([(i * MS, 1000 + i % 7) for i in range(count)], wall_s=2)
        run["result"]["timeline"]["map"] = {
            "regions": 16, "cells": 8, "changes": ["0o1o2o3o7y", "2c", *[""] * (count - 3), "1f"],
            "chosen": {"pause": [777], "region": [5], "live_bytes": [1], "reclaimable_bytes": [9],
                       "predicted_ns": [4000], "real_ns": [6000]}}
        self.write(run)
        self.show(at="#workload=cache")
        self.assertEqual({state: "".join(cell["note"][-1] for cell in cells)
                          for state, cells in self.series("The heap after pause 778").items()},
                         {"free": "456", "young": "7", "old": "013", "candidate": "2",
                          "chosen": "2"})
        bars = self.series("The regions chosen in pause 778")
        self.assertEqual([(bars[key][0]["x"], bars[key][0]["y"]) for key in ("predicted", "real")],
                         [("5", 4), ("5", 6)])

    def test_the_map_dots_every_chosen_cell_though_choices_are_sampled(self) -> None:
        pauses, regions = 20, 399
        run = record([(i * MS, 1000) for i in range(pauses)])
        run["result"]["timeline"]["map"] = {
            "regions": 512, "cells": 512, "changes": [""] * pauses,
            "chosen": {"pause": sorted([*range(pauses)] * regions),
                       "region": [*range(regions)] * pauses,
                       **dict.fromkeys(("live_bytes", "reclaimable_bytes", "predicted_ns",
                                        "real_ns"), [1000] * pauses * regions)}}
        self.write(run)
        self.show(at="#workload=cache")
        self.assertEqual(len(self.series("The heap after pause 1")["chosen"]), regions)
        bars = len(self.series("The regions chosen in pause 1")["real"])
        self.assertIn(f"399 old regions chosen, of which {bars} are", self.text("#collection"))
