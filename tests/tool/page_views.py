"""How the reader moves about the page. test_report_page.py runs these in each browser."""

from page_case import PageCase, run_with_phases
from records import failure, record


class Views(PageCase):
    def test_it_opens_on_the_overview_and_draws_only_what_is_near(self) -> None:
        self.write(*(record(wall_s=wall_s, workload=workload, collector=collector, threads=threads)
                     for workload, collector, wall_s in (("a", "cms", 1), ("a", "g1", 2),
                                                         ("b", "cms", 1), ("b", "g1", 8))
                     for threads in "12"))
        self.show("--baseline=cms")
        self.assertIn("geomean", self.text("#overview table"))
        drawn = self.browser.evaluate("""new Promise(done => (function wait() {
            const count = Object.keys(Chart.instances).length;
            count ? done(count) : setTimeout(wait, 10);
        })())""")
        self.assertLess(drawn, len(self.titles()))
        bars = self.series("Wall time relative to cms, heap 2x")["g1"]
        self.assertEqual([bar["y"] for bar in bars], [2, 2, 8, 8, 4])
        line = self.series("Wall time against threads: b, heap 2x")["g1"]
        self.assertEqual([(point["x"], point["y"]) for point in line], [(1, 8), (2, 8)])

    def test_back_and_reloading_keep_the_lists_and_the_page_together(self) -> None:
        self.write(*(record(workload=workload, collector=collector)
                     for workload in ("a&b=c", "ring") for collector in ("cms", "g1")))
        self.show()
        for control, index in ("experiment", 1), ("group", 1), ("experiment", 2):
            self.choose(control, index)
        state = "[experiment.value, summary.firstChild.textContent, group.value]"
        self.assertEqual(self.browser.evaluate(state), ["ring", "ring", "g1"])
        fragment = self.browser.evaluate("""new Promise(done => {
            const later = location.hash;
            addEventListener("hashchange", () => location.hash !== later && done(location.hash));
            history.back();
        })""")
        self.assertEqual(self.browser.evaluate(state), ["a&b=c", "a&b=c", "g1"])
        self.page = self.page.rename(self.folder / "sent.html")
        self.browser.open(self.page, fragment)
        self.assertEqual(self.browser.evaluate(state), ["a&b=c", "a&b=c", "g1"])

    def test_names_stay_text_and_failures_are_shown(self) -> None:
        names = ["</script><script>console.log(1)</script>", "<!--<img src=x>", "=1+1", "$(x)"]
        for name in names:
            run = run_with_phases(name, {name: 1}, collector=name, workload=names[0])
            run["result"]["events_dropped"] = 3
            self.write(run)
        self.write(failure("out-of-memory", workload="z"), record(workload="zz"))
        (self.folder / "<b>.json").write_text("{")
        self.show()
        self.choose("experiment", 1)
        text = self.text("main")
        for words in (*names, "<b>.json", "1 out-of-memory (it went wrong)", "3 events",
                      "too few samples", "too few runs to tell", "Permission is hereby granted"):
            self.assertIn(words, text)
        self.choose("experiment", 2)
        self.assertIn("No run completed", self.text("#detail"))
        self.choose("experiment", 3)
        self.assertEqual(self.series("Wall time: zz, heap 2x")["g1"][0]["y"], 1)
