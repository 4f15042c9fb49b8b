"""The page, as a local file in headless Chromium."""

import base64
import shutil
import struct
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from browser import Browser
from records import MS, RELEASES, ReportCase, failure, record


class Page(ReportCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, *folders: str) -> None:
        self.report(*folders)
        self.browser.open(self.page)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.evaluate("document.title"), "lull report")
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.browser.requests(), [self.page.as_uri()])

    def choose(self, control: str, index: int) -> None:
        self.browser.evaluate(f"""{{
            const select = document.getElementById("{control}");
            select.selectedIndex = {index};
            select.dispatchEvent(new Event("change"));
        }}""")

    def charts(self) -> dict[str, Any]:
        """For each chart's title, the points of each of its series."""
        return dict(self.browser.evaluate("""Object.values(Chart.instances).map(chart =>
            [chart.canvas.ariaLabel,
             Object.fromEntries(chart.data.datasets.map(each => [each.label, each.data]))])"""))

    def test_real_results_give_every_chart(self) -> None:
        self.show(str(RELEASES / "0.1.0"))
        titles: set[str] = set()
        for experiment in range(self.browser.evaluate("experiment.length")):
            self.choose("experiment", experiment)
            titles |= {title.rstrip(" 0123456789") for title in self.charts()}
        self.assertEqual(titles, {
            "Time lost to pauses and stalls", "The longest loss", "Time in stalls, by kind",
            "Stalls over time, by kind",
            "Wall time", "CPU time", "Lower-bound overhead, wall time",
            "Lower-bound overhead, CPU time", "Pause percentiles", "Latency percentiles",
            "Minimum mutator utilisation", "Pauses over time, by kind",
            "Pauses over time, by longest phase", "The mean pause of each kind, by phase",
            "Heap occupancy", "The heap at each collection", "Predicted and real pauses",
            "The value of the chosen regions", "The heap after pause",
            "The regions chosen in pause"})

    def test_a_collector_with_no_pause_has_its_stalls_drawn(self) -> None:
        for path in (RELEASES / "0.2.0").glob("*onthefly*.json"):
            shutil.copy(path, self.folder)
        self.show(str(self.folder))
        self.assertTrue(self.charts()["Stalls over time, by kind"]["handshake"])

    def test_every_chart_is_saved_for_print(self) -> None:
        self.show(str(RELEASES / "0.1.0"))
        for index in range(len(self.charts())):
            name, url = self.browser.saved_by(f"document.querySelectorAll('button')[{2 * index}]")
            drawing = unquote(url.split(",", 1)[1])
            self.assertTrue(ElementTree.fromstring(drawing).findall(".//{*}text"), name)
            self.assertNotRegex(drawing, "NaN|undefined", name)
        name, url = self.browser.saved_by("document.querySelectorAll('button')[1]")
        size = struct.unpack(">II", base64.b64decode(url.split(",", 1)[1])[16:24])
        self.assertEqual((name, size), ("time-lost-to-pauses-and-stalls.png", (2800, 1600)))

    def test_the_map_survives_thinning(self) -> None:
        count = 2000
        run = record([(i * MS, 1000 + i % 7) for i in range(count)], wall_s=2)
        run["result"]["timeline"]["map"] = {
            "regions": 16, "cells": 8, "changes": ["0o1o2o3o7y", "2c", *[""] * (count - 3), "1f"],
            "chosen": {"pause": [777], "region": [5], "live_bytes": [1], "reclaimable_bytes": [9],
                       "predicted_ns": [4000], "real_ns": [6000]}}
        self.write(run)
        self.show()
        charts = self.charts()
        self.assertEqual({state: [cell["note"][-1] for cell in cells]
                          for state, cells in charts["The heap after pause 778"].items()
                          if state != "chosen"},
                         {"free": [*"456"], "young": ["7"], "old": [*"013"], "candidate": ["2"]})
        bars = charts["The regions chosen in pause 778"]
        self.assertEqual([(bars[key][0]["x"], bars[key][0]["y"]) for key in ("predicted", "real")],
                         [("5", 4), ("5", 6)])

    def test_names_stay_text_and_failures_are_shown(self) -> None:
        names = ["</script><script>console.log(1)</script>", "<!--<img src=x>", "=1+1", "$(x)"]
        for name in names:
            run = record([(0, MS)], collector=name, workload=names[0])
            run["result"]["timeline"]["names"] = [name]
            run["result"]["events_dropped"] = 3
            self.write(run)
        self.write(failure("out-of-memory", workload="z"), record(workload="zz"))
        (self.folder / "<b>.json").write_text("{")
        self.show()
        text = self.browser.evaluate("document.querySelector('main').textContent")
        for words in (*names, "<b>.json", "1 out-of-memory (it went wrong)", "3 events",
                      "too few samples", "too few runs to tell", "Permission is hereby granted"):
            self.assertIn(words, text)
        self.choose("experiment", 1)
        self.assertIn("No run completed", self.browser.evaluate("detail.textContent"))
        self.choose("experiment", 2)
        self.assertEqual(self.charts()["Wall time"]["g1 (n = 1)"][0]["y"], 1)
