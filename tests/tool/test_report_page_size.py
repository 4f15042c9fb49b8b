"""The page of a large sweep, which must stay small enough to open at once."""

import json

from records import MS, ReportCase, record


class LargeSweep(ReportCase):
    def test_the_page_is_bounded_and_keeps_each_longest_pause_with_its_run(self) -> None:
        spans = [(i * 10 * MS, MS + i) for i in range(267)]
        run = record(spans, [(*span, 0) for span in spans], wall_s=3, workload="WORKLOAD",
                     collector="COLLECTOR")
        text = json.dumps({**run, "repeat": "REPEAT"})
        for group in range(672):
            named = text.replace("WORKLOAD", f"w{group // 8}").replace("COLLECTOR", f"c{group % 8}")
            for repeat, longest in enumerate((2 * MS, 9 * MS, 3 * MS)):
                (self.folder / f"{group}-{repeat}.json").write_text(
                    named.replace('"REPEAT"', str(repeat)).replace(str(MS + 200), str(longest)))
        self.report()
        self.assertLess(self.page.stat().st_size, 32 << 20)
        runs = self.block()["groups"][0]["histories"]
        self.assertEqual([(run["repeat"], run["longest_ns"]) for run in runs], [(1, 9 * MS)])
        self.assertIn(9 * MS, [frame[2] for frame in self.block("history-0")["frames"]])
        pool = self.block("pauses-0")
        self.assertEqual(pool["kinds"]["young"]["count"], 801)
        self.assertTrue(200 < len(pool["dots"]) < 800)
        self.assertIn([9 * MS, 0, 1], [dot[1:4] for dot in pool["dots"]])
