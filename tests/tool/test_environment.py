"""LULL_OPTIONS, in hosts that the tool did not launch."""

import os
import subprocess
import unittest

from hosts import BUILD, HOST


def host(options: str, *actions: str) -> str:
    done = subprocess.run([HOST, *actions], env={**os.environ, "LULL_OPTIONS": options},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return done.stdout.strip()


class Environment(unittest.TestCase):
    def test_the_defaults_stand_without_it(self) -> None:
        self.assertEqual(host("", "environment:heap=8m", "show:heap"), "cms 8M")

    def test_it_wins_under_any_name(self) -> None:
        for options in ("heap=16m", "-Xmx16m", "--HEAP='16m'"):
            self.assertEqual(host(options, "environment:heap=8m", "show:heap"), "cms 16M")
        self.assertEqual(host("heap=4m", "environment:-Xmx64m -Xms32m", "show:heap"), "cms 4M")

    def test_it_chooses_the_collector(self) -> None:
        for options, name in (("collector=serial,collector=g1", "g1"), ("-XX:+UseG1GC", "g1"),
                              (f"collector='{BUILD}/tests/starter.so'", "starter")):
            self.assertEqual(host(options, "environment:heap=8m", "show:heap"), f"{name} 8M")

    def test_another_collector_gets_only_the_defaults_that_it_has(self) -> None:
        defaults = "-XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=50 young=1m heap=8m"
        self.assertEqual(host("collector=marksweep", f"environment:{defaults}", "show:heap"),
                         "marksweep 8M")

    def test_mistakes_are_named(self) -> None:
        for options, message in (("collector=g2", "did you mean 'g1'"),
                                 ("collector=marksweep young=1m", "unknown option 'young'"),
                                 ("collector=g1 -XX:+UseSerialGC", "contradicts the choice"),
                                 ("collector=/" + "a" * 300, "is over 255 characters")):
            self.assertIn(message, host(options, "environment:"))

    def test_a_plain_heap_ignores_it(self) -> None:
        self.assertEqual(host("collector=g1 heap=16m", "create:heap=8m", "show:heap"), "cms 8M")
