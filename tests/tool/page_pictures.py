"""How the page's charts look, and the files that it saves. test_report_page.py runs these in each
browser."""

import base64
import re
import struct
import zlib
from itertools import pairwise, product
from urllib.parse import unquote
from xml.etree import ElementTree

from page_case import PageCase
from records import MS, RELEASES, failure, record

SVG, PNG = 0, 1
WALL_TIME = "Wall time against heap: cache"


def words_in(drawing: str) -> list[str]:
    return [each.text or "" for each in ElementTree.fromstring(drawing).findall(".//{*}text")]


def chunks_of(png: bytes) -> dict[bytes, bytes]:
    chunks, at = {}, 8
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at:at + 4], "big")
        if zlib.crc32(png[at + 4:end]) != int.from_bytes(png[end:end + 4], "big"):
            raise AssertionError(f"the PNG's chunk at {at} is corrupt")
        chunks[png[at + 4:at + 8]] = png[at + 8:end]
        at = end + 4
    return chunks


class Pictures(PageCase):
    def write_grid(self, collectors: list[str], heaps: list[float]) -> None:
        """All have the same times, so that every point would hide the others."""
        for collector, heap, wall_s in product(collectors, heaps, (1, 1.1)):
            run = record([(0, MS)], wall_s=wall_s, collector=collector, heap=f"{heap}x")
            run["heap_bytes"] = run["result"]["heap_bytes"] = int(heap * 1e8)
            self.write(run)

    def test_labels_and_points_stay_apart_and_the_plot_keeps_its_height(self) -> None:
        self.write_grid([f"a collector with a rather long name {i}" for i in range(16)],
                        [1.25, 1.3, 1.5, 2, 3, 4, 6, 16])
        self.show(at="#workload=cache")
        labels = self.of_chart(WALL_TIME, """chart.scales.x.ticks.map(({value, label}) =>
            [chart.scales.x.getPixelForValue(value), widthOfLabel(chart.ctx, label)])""")
        self.assertGreaterEqual(len(labels), 6)
        for (left, left_width), (right, right_width) in pairwise(labels):
            self.assertLess(left + left_width / 2, right - right_width / 2)
        places = self.of_chart(WALL_TIME, """chart.getSortedVisibleDatasetMetas()
            .map(meta => meta.data[4].x)""")
        self.assertGreaterEqual(min(right - left for left, right in pairwise(places)), 3)
        self.assertAlmostEqual(self.of_chart(WALL_TIME, "chart.chartArea.height"), 300, delta=5)
        self.assertEqual(len(set(self.series(WALL_TIME, "borderColor").values())), 16)

    def test_a_line_does_not_pass_through_a_heap_where_runs_failed(self) -> None:
        self.write_grid(["cms", "g1"], [2, 3, 4])
        self.write({**failure("crashed", heap="3x"), "heap_bytes": int(3e8)})
        self.show(at="#workload=cache")
        self.assertEqual([point["y"] for point in self.series(WALL_TIME)["g1"]], [1.05, None, 1.05])

    def test_a_missing_bar_or_stack_is_marked(self) -> None:
        split = record(workload="b", collector="cms")
        split["result"]["cpu_split_s"] = dict.fromkeys(
            ("mutator", "barriers", "pauses", "concurrent"), 0.25)
        self.write(record(workload="a"), failure("crashed", workload="b"),
                   record(workload="a", collector="cms"), split)
        self.show()
        drawing = self.saved("Wall time relative to the best, heap 2x", SVG)[1]
        self.assertEqual(words_in(unquote(drawing)).count("×"), 2)
        self.choose("experiment", 2)
        name, drawing = self.saved("CPU time by use: b, heap 2x", SVG)
        self.assertEqual(name, "cpu-time-by-use_b_heap-2x_cms-g1.svg")
        self.assertEqual(words_in(unquote(drawing)).count("×"), 1)

    def test_a_saved_chart_says_what_it_shows_and_leaves_out_what_is_hidden(self) -> None:
        self.write_grid(["cms", "g1", "zgc"], [2, 3])
        self.show(at="#workload=cache&heap=3x")
        self.of_chart("Pause percentiles: cache, heap 3x", "chart.hide(1)")
        name, drawing = self.saved("Pause percentiles: cache, heap 3x", SVG)
        self.assertEqual(name, "pause-percentiles_cache_heap-3x_cms-zgc.svg")
        words = words_in(unquote(drawing))
        self.assertLessEqual({"Pause percentiles", "cache; heap 3x; cms, zgc"}, set(words))
        self.assertNotIn("g1", " ".join(words))

        name, picture = self.saved("Heap occupancy", PNG)
        self.assertEqual(name, "heap-occupancy_cache_heap-3x_cms_repeat-2.png")
        chunks = chunks_of(base64.b64decode(picture))
        self.assertEqual(struct.unpack(">I", chunks[b"IHDR"][:4]), (7 * 400,))
        self.assertEqual(struct.unpack(">IIB", chunks[b"pHYs"]), (round(400 / 0.0254),) * 2 + (1,))

    def test_real_results_give_every_chart_and_each_is_saved(self) -> None:
        self.show(str(RELEASES / "0.1.0"))
        seen: set[str] = set()
        for experiment in range(self.browser.evaluate("experiment.length")):
            self.choose("experiment", experiment)
            for title in self.titles():
                topic = re.split(r": |, heap| \d+$", title)[0]
                if topic in seen or topic.startswith("Counter") and "Counter" in " ".join(seen):
                    continue
                drawing = unquote(self.saved(title, SVG)[1])
                self.assertIn(topic, " ".join(words_in(drawing)))
                self.assertNotRegex(drawing, "NaN|undefined", title)
                seen.add(topic)
        self.assertEqual({
            "Wall time against heap", "Lower-bound CPU overhead against heap", "Pause percentiles",
            "Latency percentiles", "Minimum mutator utilisation", "Bounded mutator utilisation",
            "Time in stalls, by kind", "Stalls over time, by kind", "Pauses over time, by kind",
            "Pauses over time, by longest phase", "The mean pause of each kind, by phase",
            "Heap occupancy", "The heap at each collection", "Predicted and real pauses",
            "The value of the chosen regions", "The heap after pause",
            "The regions chosen in pause"} - seen, set())
