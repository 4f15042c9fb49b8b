"""What a sweep runs, and what it records."""

import contextlib
import shutil
import subprocess
from collections import Counter

from command import lull
from modules import SOURCES, compile_module
from sweeps import AWKWARD, TINY, SweepCase, queue_that_does


class Lists(SweepCase):
    def test_an_option_multiplies_only_what_has_it(self) -> None:
        self.sweep("--workloads=synthetic,cache", "--size=70k", "--collectors=cms,G1,g1",
                   "--waste=10,20%,20", "--survival", "5,6", "--ops=9")
        made = [(one["config"]["workload"], one["config"].get("survival"),
                 one["config"]["collector"], one["config"].get("waste")) for one in self.records()]
        self.assertCountEqual(made, [
            workload + collector
            for workload in (("cache", None), ("synthetic", "5%"), ("synthetic", "6%"))
            for collector in (("cms", None), ("g1", "10%"), ("g1", "20%"))])

    def test_plug_ins_bring_options_and_keep_apart(self) -> None:
        paths = [compile_module(shutil.copytree(SOURCES["starter"], self.scratch / name))
                 for name in ("one", "two")]
        self.sweep(f"--collectors=cms,{','.join(paths)}", "--compact-every=1,2")
        made = [(one["config"]["collector"], one["result"]["options"].get("compact-every"))
                for one in self.records()]
        self.assertCountEqual(made, [("cms", None), ("starter", "1"), ("starter", "2"),
                                     (paths[1], "1"), (paths[1], "2")])

    def test_bad_usage_is_found_before_anything_is_made(self) -> None:
        for message, words in {
            "did you mean '--pause-target'": ["--pause-targt=1ms"],
            "did you mean '--repeat'": ["--repeats=2"],
            "has the option '--waste'": ["--collectors=cms", "--waste=5"],
            "banana": ["--pause-target=1ms,banana"],
            "empty item": ["--threads=1,,2"],
            "no multiple": ["--heap=2x,0x"],
            "power of two": ["--block-size=8K,12K"],
            "unknown workload": ["--workloads=ring,rang"],
            "unknown collector": ["--collectors=g1,g2"],
            "size": ["--workloads=ring,trees"],
            "single run": ["--trace=file"],
            "no value": ["--out="],
            "not both": ["--slurm", "--print-commands"],
            "cannot read the sweep file": ["missing.sweep"],
        }.items():
            with self.subTest(words):
                self.assert_refused(message, *words)
                self.assertFalse(self.out.exists())

    def test_a_file_may_come_from_windows_and_is_overridden(self) -> None:
        path = self.scratch / "my sweep"
        path.write_bytes("\ufeffcollectors = cms, g1  # both\r\n\r\n# verify = off\r\n"
                         "--Pause_Target=2ms\r\nverify\r\nrepeat = 9".encode())
        self.sweep(str(path))
        self.assertCountEqual(
            [[one["config"][key] for key in ("collector", "pause-target", "verify")]
             for one in self.records()], [["cms", "2ms", "on"], ["g1", "2ms", "on"]])

    def test_the_order_is_interleaved_and_follows_its_seed(self) -> None:
        def order(seed: int) -> list[list[str]]:
            lines = self.sweep("--seed=1,2,3,4,5,6", "--repeat=2", f"--order-seed={seed}",
                               "--print-commands").stdout.splitlines()
            self.assertEqual([line[-2] for line in lines], list("000000111111"))
            seeds = [line.split("--seed=")[1][0] for line in lines]
            return [seeds[:6], seeds[6:]]

        first, second = order(1)
        self.assertCountEqual(first, "123456")
        self.assertCountEqual(second, "123456")
        self.assertNotEqual(first, second)
        self.assertEqual(order(1), [first, second])
        self.assertNotEqual(order(2), [first, second])


class Records(SweepCase):
    def test_a_record_describes_its_run(self) -> None:
        self.assertRegex(self.sweep("--repeat=2", "--seed=7", "--heap=8m").stderr,
                         r"\[2/2, \d+:\d\d:\d\d left\] ring g1 .* ok")
        first, second = self.records()
        self.assertEqual(
            [first[key] for key in ("type", "format", "seed", "outcome", "heap_bytes", "repeat")],
            ["lull-run", 1, "7", "ok", 8 << 20, 0])
        self.assertEqual(first["version"], first["result"]["version"])
        self.assertEqual(first["options"], first["result"]["options"])
        self.assertGreater(first["max_rss_bytes"], 8 << 20)
        for key in ("host", "cpu", "cores", "topology", "kernel", "governor", "huge_pages"):
            self.assertTrue(first["machine"][key], key)
        self.assertIsNotNone(first["result"]["timeline"]["map"])
        self.assertIsNone(second["result"]["timeline"]["map"])
        again = subprocess.run(first["command"], capture_output=True, text=True, check=True)
        self.assertIn(first["result"]["checksum"], again.stdout)

    def test_a_multiple_is_measured_once_for_each_live_size(self) -> None:
        words = ("--size=1000,2000", "--collectors=cms,g1", "--heap=3.50X")
        self.assertEqual(self.sweep(*words).stderr.count("measuring"), 2)
        (self.out / "sweep.index").unlink()
        self.assertNotIn("measuring", self.sweep(*words, "--heap=3.5x,5x").stderr)
        heaps = Counter((one["config"]["size"], one["config"]["heap"], one["heap_bytes"])
                        for one in self.records())
        self.assertEqual(list(heaps.values()), [2] * 4)
        for one in self.records():
            live, messages = one["peak_live_bytes"], int(one["config"]["size"])
            self.assertAlmostEqual(live / messages, 1100, delta=200)
            self.assertAlmostEqual(one["result"]["heap_bytes"],
                                   float(one["config"]["heap"][:-1]) * live, delta=64 << 10)

    def test_failures_are_results(self) -> None:
        module = queue_that_does(self.scratch / "queue", """
            if (run->size == 1) abort();
            if (run->size == 2) lull_give_up(run, &(lull_error){LULL_CORRUPT, "bad \\xff sum"});""")
        words = (f"--workloads={module}", "--size=1,2,3,1m", "--heap=1m")
        self.sweep(*words)
        made = {one["config"]["size"]: one for one in self.records()}
        self.assertEqual({size: one["outcome"] for size, one in made.items()},
                         {"1": "crash", "2": "corrupt", "3": "ok", "1000000": "out-of-memory"})
        self.assertIn("bad \ufffd sum", made["2"]["message"])
        self.assertIsNone(made["1"]["result"])
        self.assertEqual(made["1"]["options"], made["3"]["result"]["options"] | {"size": "1"})
        self.assertIn("0 runs made", self.sweep(*words).stdout)

    def test_a_time_out_is_a_result_of_its_limit(self) -> None:
        self.sweep("--ops=1000g", "--time-limit=50ms")
        self.assertEqual([one["outcome"] for one in self.records()], ["timeout"])
        self.assert_refused("another --time-limit", "--ops=1000g", "--time-limit=60ms")


class Commands(SweepCase):
    def test_gnu_parallel_makes_the_runs_that_are_left(self) -> None:
        home = self.scratch / f"modules {AWKWARD}"
        queue_that_does(home, "")
        words = ("--workloads=./module.so", "--size=50k", "--collectors=cms,g1", "--heap=4x")
        with contextlib.chdir(home):
            self.sweep(*words)
            before = self.files()
            commands = self.sweep(*words, "--repeat=3", "--print-commands").stdout
            self.assertEqual(len(commands.splitlines()), 4)
            done = subprocess.run(["parallel", "--will-cite", "--jobs=3"], input=commands * 2,
                                  text=True, capture_output=True, cwd=self.scratch, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(done.stderr.count("ok in"), 4)
            self.assertIn("0 runs made", self.sweep(*words, "--repeat=3").stdout)
        self.assertEqual([one["outcome"] for one in self.records()], ["ok"] * 6)
        self.assertLess(before.items(), self.files().items())
        self.assertEqual(list(self.scratch.rglob("hacked")), [])

    def test_a_command_cannot_bring_other_options(self) -> None:
        self.sweep("--print-commands")
        self.assert_refused("other options", "--only-repeat=0", "--ops=5")

    def test_help_names_the_options(self) -> None:
        self.assertIn("--time-limit=TIME", lull("sweep", *TINY, "--help").stdout)
