"""Each collector gives the reference checksums, in heaps from roomy to barely enough."""

import itertools
import unittest
from collections.abc import Sequence

from cases import CASES, THREADS, Case
from command import COLLECTORS, result_of


class Checksums(unittest.TestCase):
    def check(self, heap_factor: float, *flags: str, cases: Sequence[Case] = CASES,
              crowds: Sequence[int] = THREADS) -> None:
        for case, collector, threads in itertools.product(cases, COLLECTORS, crowds):
            words = [*case.words(threads, heap_factor), f"--collector={collector}", *flags]
            with self.subTest(" ".join(words)):
                self.assertEqual(result_of(*words)["checksum"], case.checksum(threads))

    def test_roomy(self) -> None:
        self.check(8)

    def test_usual(self) -> None:
        self.check(2.5)

    def test_barely_enough(self) -> None:
        self.check(1.08)

    def test_roomy_verified(self) -> None:
        self.check(8, "--verify")

    def test_tight_verified(self) -> None:
        """Verifying takes time by the square of the threads, so only two cases have the most."""
        self.check(1.4, "--verify", crowds=THREADS[:-1])
        self.check(1.4, "--verify", cases=CASES[1:3], crowds=THREADS[-1:])
