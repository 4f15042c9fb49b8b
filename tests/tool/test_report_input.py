"""What may be in a folder of results, and what may go wrong with the output."""

import json
import os
import shutil
import subprocess
from statistics import fmean

from command import LULL, lull
from records import MS, RELEASES, ReportCase, failure, record


class Input(ReportCase):
    def test_bad_files_are_named_and_skipped(self) -> None:
        self.write(record())
        good = json.dumps({**record([(0, MS)]), "repeat": 1})
        bad = {"truncated": good[:-40], "empty": "", "foreign": '{"name": "x"}', "list": "[1]",
               "short column": good.replace('"kind": [0]', '"kind": []'),
               "unknown kind": good.replace('"kind": [0]', '"kind": [9]'),
               "negative": good.replace(f'"ns": [{MS}]', '"ns": [-1]'),
               "no time": good.replace('"wall_s": 1', '"wall_s": 0'),
               "no timeline": good.replace("timeline", "other"),
               "number for text": good.replace('"2x"', "2"),
               "twice": (self.folder / "0.json").read_text()}
        for name, text in bad.items():
            (self.folder / f"{name}.json").write_text(text)
        os.mkfifo(self.folder / "pipe.json")
        printed = self.report()
        for name in (*bad, "pipe"):
            self.assertIn(f"skipped {self.folder}/{name}.json: ", printed)
        self.assertEqual((self.block()["runs"], len(self.block()["skipped"])), (1, len(bad) + 1))

    def test_a_newer_format_is_refused(self) -> None:
        self.write(record(), {**record(), "format": 2})
        done = lull("report", str(self.folder))
        self.assertEqual(done.returncode, 2)
        self.assertIn("1.json: it has format 2", done.stderr)
        self.assertFalse(self.page.exists())

    def test_nothing_to_report(self) -> None:
        for word, message in (("--pool-hosts", "name a folder"), (self.folder, "found no result"),
                              (self.folder / "none", "cannot read the folder")):
            done = lull("report", str(word))
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)

    def test_a_full_disk_leaves_the_earlier_report(self) -> None:
        self.write(record())
        self.report()
        self.write(record(wall_s=2))
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        script = 'ln -s /dev/full "$1/.report.html.$$" && exec "$0" report "$1"'
        done = subprocess.run(["sh", "-c", script, LULL, self.folder], capture_output=True,
                              text=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("report.html: No space left on device", done.stderr)
        self.assertEqual(set(self.folder.iterdir()), set(before))
        self.assertEqual({path: path.read_bytes() for path in before}, before)

    def test_failures_and_dropped_events_are_shown(self) -> None:
        lossy = record()
        lossy["result"]["events_dropped"] = 17
        self.write(lossy, failure("timeout"), failure("out-of-memory", heap="1x"), failure("crash"))
        printed = self.report()
        for words in ("1 timeout", "1 crash", "1 out-of-memory", "17 events"):
            self.assertIn(words, printed)
        keys = "runs", "failed", "out_of_memory", "timed_out", "events_dropped", "mean"
        self.assertEqual([[row[key] for key in keys] for row in self.rows("wall_s")],
                         [["0", "1", "1", "0", "0", ""], ["1", "2", "0", "1", "17", "1"]])

    def test_unlike_runs_are_not_repeats(self) -> None:
        changes: list[dict[str, object]] = [
            {}, {"build": "two"}, {"machine": {"host": "here", "cpu": "other"}},
            {"machine": {"host": "there", "cpu": "some"}}, {"heap_bytes": 1 << 27},
            {"modules": {"collector": "abcd"}}]
        self.write(*({**record(), **change} for change in changes))
        self.assertIn("[module abcd]", self.report())
        self.assertEqual([row["runs"] for row in self.rows("wall_s")], ["1"] * 6)
        self.report("--pool-hosts")
        self.assertEqual(sorted(row["runs"] for row in self.rows("wall_s")), ["1"] * 4 + ["2"])

    def test_names_stay_text(self) -> None:
        names = ["$(x)", "<script>", "=1+1", "@a", 'a,"b"\n\x1b[2J']
        self.write(*(record(collector=name) for name in names))
        self.assertNotIn("\x1b", self.report())
        self.assertEqual([row["collector"] for row in self.rows("wall_s")],
                         ["$(x)", "<script>", "'=1+1", "'@a", names[-1]])

    def test_results_of_every_release_are_read(self) -> None:
        releases = list(RELEASES.glob("[0-9]*"))
        self.assertTrue(releases)
        for release in releases:
            done = lull("report", str(release), f"--out={self.folder}")
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            runs = [json.loads(path.read_text()) for path in release.glob("*.json")]
            self.assertEqual(self.block()["runs"], len(runs))
            longest: dict[str, list[float]] = {}
            for run in runs:
                if run["outcome"] == "ok":
                    longest.setdefault(str(run["config"]), []).append(
                        run["result"]["pause_ms"]["max"])
            means = [float(row["mean"]) for row in self.rows("pause_max_ms") if row["mean"]]
            self.assertEqual(len(means), len(longest))
            for found, expected in zip(sorted(means), sorted(map(fmean, longest.values()))):
                self.assertAlmostEqual(found, expected, 5)

    def test_a_fresh_sweep_is_read_from_several_folders(self) -> None:
        first, second = self.folder / "a b", self.folder / "c"
        done = lull("sweep", "--workloads=cache", "--size=1k", "--warmup=0", "--ops=20k",
                    "--heap=8M", "--repeat=2", f"--out={first}")
        self.assertEqual(done.returncode, 0, done.stderr)
        second.mkdir()
        shutil.move(next(first.glob("*.json")), second)
        self.assertNotIn("lull: skipped", self.report(str(first), str(second)))
        self.assertEqual([row["runs"] for row in self.rows("wall_s")], ["2"])
