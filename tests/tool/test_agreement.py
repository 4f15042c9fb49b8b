"""Runs of the same work must end in the same checksum."""

import json
import shutil
from typing import Any

from command import lull
from records import RELEASES, ReportCase, record
from sweeps import SweepCase, queue_that_does


def ending_in(checksum: str, cpu_s: float = 1, **config: str) -> Any:
    run = record((), (), 1, cpu_s, **config)
    run["result"]["checksum"] = checksum
    return run


class Sweeps(SweepCase):
    def sweep_with_one_wrong_run(self, repeat: int) -> list[str]:
        """Returns the words. The first run takes a file away, and so ends in another checksum."""
        (self.scratch / "once").touch()
        module = queue_that_does(self.scratch / "queue",
                                 f'run->checksum += !number && !unlink("{self.scratch}/once");')
        return self.words(f"--workloads={module}", "--collectors=cms,g1", f"--repeat={repeat}")

    def test_the_run_that_dissents_is_named_now_and_on_resuming(self) -> None:
        words = self.sweep_with_one_wrong_run(3)
        for done in (lull(*words), lull(*words)):
            wrong, = (name for name, text in self.files().items()
                      if json.loads(text) == self.records()[0])
            self.assertEqual(done.returncode, 4, done.stderr)
            self.assertRegex(done.stdout, "5 ok, 1 wrong-checksum")
            self.assertRegex(done.stderr, f"wrong-checksum: .*{wrong}: .* 5 of 6 runs")
        self.assertEqual(lull("report", str(self.out)).returncode, 4)

    def test_with_no_majority_all_are_suspect(self) -> None:
        done = lull(*self.sweep_with_one_wrong_run(1))
        self.assertEqual(done.returncode, 4)
        self.assertIn("2 suspect-checksum", done.stdout)

    def test_other_work_may_end_otherwise(self) -> None:
        self.sweep("--seed=1,2", "--threads=1,2", "--collectors=cms,serial", "--heap=8m,9m")
        self.assertEqual(len({each["result"]["checksum"] for each in self.records()}), 4)


class Reports(ReportCase):
    def test_a_wrong_run_counts_in_no_mean(self) -> None:
        self.write(*(ending_in("a", collector=name) for name in ("cms", "cms", "cms", "g1", "g1")),
                   ending_in("b", 0.1))
        done = lull("report", str(self.folder))
        self.assertEqual(done.returncode, 4)
        self.assertIn("5.json", done.stderr)
        self.assertEqual([(row["runs"], row["failed"], row["mean"]) for row in self.rows("cpu_s")],
                         [("3", "0", "1"), ("2", "1", "1")])

    def test_heaps_tunings_and_rates_are_the_same_work(self) -> None:
        for config in ({"heap": "3x"}, {"workers": "2"}, {"rate": "100"}, {"waste": "9"}):
            with self.subTest(config):
                self.written = 0
                self.write(ending_in("a"), ending_in("b", 1, **config))
                self.assertEqual(lull("report", str(self.folder)).returncode, 4)
                self.assertEqual({row["runs"] for row in self.rows("cpu_s")}, {"0"})

    def test_stored_results_are_compared_too(self) -> None:
        for release in RELEASES.glob("[0-9]*"):
            folder = shutil.copytree(release, self.folder / release.name)
            path = next(path for path in sorted(folder.glob("*.json"))
                        if json.loads(path.read_text())["outcome"] == "ok")
            run = json.loads(path.read_text())
            run["result"]["checksum"] = "0" * 16
            path.write_text(json.dumps(run))
            done = lull("report", str(folder))
            self.assertEqual(done.returncode, 4)
            self.assertIn(path.name, done.stderr)
