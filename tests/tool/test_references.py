"""The workloads with references, loaders and a leak, and the leak tools' command line."""

import itertools
import re
import unittest

from command import COLLECTORS, lull, result_of

OTHERS = ("serial", "parnew", "parallel", "semispace", "marksweep", "markcompact", "incremental",
          "refcount", "immix", "shenandoah", "zgc", "lxr")
KINDS = ("none", "weak", "ephemeron", "finalizable", "chain")
SMALL_LEAK = ("leak", "--size=100", "--warmup=800", "--heap=4m")


class Workloads(unittest.TestCase):
    def agree(self, counter: str, *words: str) -> None:
        """Every collector gives epsilon's checksum, and has had such work to do."""
        run = (*words, "--warmup=0", "--threads=2")
        expected = result_of(*run, "--collector=epsilon", "--heap=64m")["checksum"]
        for collector in COLLECTORS + OTHERS:
            with self.subTest(collector):
                result = result_of(*run, f"--collector={collector}", "--heap=4m", "--verify")
                self.assertEqual(result["checksum"], expected)
                self.assertGreater(result["counters"][counter], 0)

    def test_weakcache(self) -> None:
        self.agree("references_cleared", "weakcache", "--size=1000", "--ops=60000")

    def test_loaders(self) -> None:
        self.agree("loaders_unloaded", "loaders", "--size=200", "--ops=10000")

    def test_every_kind_of_reference_gives_one_checksum(self) -> None:
        run = ("references", "--size=3000", "--churn=512k", "--warmup=0", "--ops=20000",
               "--heap=4m", "--lifetime=3000")
        checksums = set()
        for collector, kind in itertools.product((*COLLECTORS, "serial"), KINDS):
            with self.subTest(collector=collector, kind=kind):
                words = (*run, f"--collector={collector}", f"--kind={kind}")
                dying, living = result_of(*words, "--die-together"), result_of(*words)
                checksums.add((dying["checksum"], living["checksum"]))
                self.assertEqual(dying["counters"]["references_cleared"] > 0,
                                 kind not in ("none", "finalizable"))
                self.assertEqual(living["counters"]["references_cleared"], 0)
                self.assertEqual(living["counters"]["finalizers_run"], 0)
        self.assertEqual(len(checksums), 1)


class Leaks(unittest.TestCase):
    def test_growth_and_path(self) -> None:
        found = result_of(*SMALL_LEAK, "--ops=8000", "--histogram", "--path-to=session")["leaks"]
        self.assertEqual(found["histogram"][0]["type"], "session")
        self.assertEqual([row["type"] for row in found["growth"]], ["session", "listener"])
        self.assertEqual(found["growth"][1]["objects"], 1000)
        self.assertEqual((found["path"]["root"], found["path"]["soft"]), ("global", False))
        self.assertEqual([step["type"] for step in found["path"]["steps"]],
                         ["registry", "listener", "listener", "session"])

    def test_nothing_is_reported_unasked(self) -> None:
        self.assertIsNone(result_of(*SMALL_LEAK, "--ops=10")["leaks"])

    def test_running_out_names_the_type_and_its_root(self) -> None:
        report = re.compile(r"out of memory.*Live objects.*?\n  session .*typical session:\n"
                            r"  root: global \d\n  -> registry", re.S)
        for collector, threads in itertools.product(COLLECTORS + OTHERS, (1, 2)):
            with self.subTest(collector=collector, threads=threads):
                done = lull("run", *SMALL_LEAK, "--ops=100000000", f"--collector={collector}",
                            f"--threads={threads}")
                self.assertEqual(done.returncode, 3)
                self.assertRegex(done.stderr, report)

    def test_a_misspelt_type_gets_a_suggestion(self) -> None:
        done = lull("run", *SMALL_LEAK, "--ops=10", "--path-to=sesion")
        self.assertIn("did you mean 'session'", done.stdout)

    def test_bad_options(self) -> None:
        for words in (("references", "--kind=strong"), ("references", "--lifetime=0"),
                      ("references", "--churn=1"), ("leak", "--die-together"),
                      ("leak", "--path-to"), ("loaders", "--size=0")):
            with self.subTest(words):
                self.assertEqual(lull("run", *words).returncode, 2)
