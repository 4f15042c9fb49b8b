"""What people type: good input in all its forms, bad input, and heaps that are too small."""

import itertools
import unittest

from command import COLLECTORS, lull, result_of

TINY = ("--size=10", "--warmup=0", "--ops=10")


class GoodInput(unittest.TestCase):
    def test_spellings(self) -> None:
        for words, option, value in (
                (["--heap=64m"], "heap", "64M"),
                (["--heap", "0.25G"], "heap", "256M"),
                (["--heap=16 MiB\r"], "heap", "16M"),
                (["--heap=1g", "--heap=8m"], "heap", "8M"),
                (["--pause-target=500us"], "pause-target", "500us"),
                (["--Pause_Target", "2"], "pause-target", "2ms"),
                (["--seed=18446744073709551615"], "seed", "18446744073709551615"),
                (["--verify"], "verify", "on"),
                (["--region-choice=Oldest"], "region-choice", "oldest")):
            with self.subTest(words):
                self.assertEqual(result_of("cache", *TINY, *words)["options"][option], value)

    def test_names_ignore_case(self) -> None:
        result = result_of("Cache", *TINY, "--collector=G1")
        self.assertEqual((result["workload"], result["collector"]), ("cache", "g1"))

    def test_list_and_help_show_every_option_in_force(self) -> None:
        for collector, command in itertools.product(COLLECTORS, (["list"], ["run", "--help"])):
            text = lull(*command).stdout
            for option in result_of("cache", *TINY, f"--collector={collector}")["options"]:
                self.assertIn(f"--{option}", text)


class BadInput(unittest.TestCase):
    def test_exits_2_and_names_the_cause(self) -> None:
        for line, cause in (
                ("rnu cache", "did you mean 'run'"),
                ("run", "name a workload"),
                ("run cahce", "did you mean 'cache'"),
                ("run cache ring", "unexpected 'ring'"),
                ("run cache --collector=cns", "did you mean 'cms'"),
                ("run cache --pause=2ms", "did you mean '--pause-target'"),
                ("run cache --haep=1g", "did you mean '--heap'"),
                ("run cache -heap=1g", "did you mean '--heap'"),
                ("run cache --heap", "requires an argument"),
                ("run cache --heap=", "needs a value"),
                ("run cache --heap=-64m", "negative"),
                ("run cache --heap -64m", "negative"),
                ("run cache --heap=99999999999999999999999G", "too large"),
                ("run cache --heap=64q", "unknown unit"),
                ("run cache --heap=1t", "may use only"),
                ("run cache --threads=0", "too small"),
                ("run cache --ops=1.5", "not a whole number"),
                ("run cache --pause-target=0", "too small"),
                ("run cache --pause-target=2h", "unknown unit"),
                ("run cache --size=0", "too small"),
                ("run trees --size=100000", "too large"),
                ("run cache --block-size=48k", "power of two"),
                ("run cache --region-choice=randm", "did you mean 'random'"),
                ("run cache --survival=5", "an option of synthetic"),
                ("run cache --collector=cms --region-choice=random", "an option of g1")):
            with self.subTest(line):
                done = lull(*line.split())
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(cause, done.stderr)

    def test_a_small_heap_exits_3_with_the_live_size(self) -> None:
        workloads = ("trees", "ring", "cache", "splay", "graph", "exchange")
        for workload, collector, threads in itertools.product(workloads, COLLECTORS, (1, 2, 32)):
            with self.subTest(workload=workload, collector=collector, threads=threads):
                done = lull("run", workload, f"--collector={collector}", f"--threads={threads}",
                            "--heap=2m")
                self.assertEqual(done.returncode, 3)
                self.assertRegex(done.stderr, r"^lull: out of memory: .* [\d.]+ [KM]iB is live")
