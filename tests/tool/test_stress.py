"""Every workload with all that can run at once doing so. This is what the sanitizers run."""

import itertools
import unittest

from cases import CASES, exchange_words
from command import BASELINES, CLASSICS, COLLECTORS, result_of

CROWDED = ("--workers=4", "--concurrent-threads=2", "--pause-target=2ms")


class Stress(unittest.TestCase):
    def test_reference_workloads(self) -> None:
        for case, collector in itertools.product(CASES, COLLECTORS):
            words = [*case.words(2, 2.5), f"--collector={collector}", *CROWDED]
            with self.subTest(" ".join(words)):
                self.assertEqual(result_of(*words)["checksum"], case.checksum(2))

    def test_exchange_is_the_same_everywhere(self) -> None:
        run = ("exchange", "--size=2000", "--warmup=0", "--ops=8000", "--threads=3", *CROWDED)
        # A sanitizer would shrink an eden that follows the target, and each pause verifies.
        variants = (("--heap=3m",), ("--heap=6m", "--eden=384k", "--verify", "--start-occupancy=0"),
                    ("--heap=24m", "--eden=4m", "--start-occupancy=0"))
        checksums = set()
        for collector, variant in itertools.product(COLLECTORS, variants):
            with self.subTest(collector=collector, variant=variant):
                checksums.add(result_of(*run, f"--collector={collector}", *variant)["checksum"])
        self.assertEqual(len(checksums), 1)

    def test_the_baselines_agree_on_exchange(self) -> None:
        expected = result_of(*exchange_words("epsilon", 3), "--collector=epsilon")["checksum"]
        for baseline in BASELINES:
            with self.subTest(baseline):
                result = result_of(*exchange_words(baseline, 3), *baseline.split(), "--workers=4")
                self.assertEqual(result["checksum"], expected)
                self.assertGreater(result["pause_ms"]["count"], 0)

    def test_the_classics_agree_on_exchange(self) -> None:
        expected = result_of(*exchange_words("epsilon", 3), "--collector=epsilon")["checksum"]
        for collector in CLASSICS[1:]:
            workers = 1 if collector in ("serial", "incremental") else 4
            with self.subTest(collector):
                result = result_of(*exchange_words(collector, 3), f"--collector={collector}",
                                   f"--workers={workers}", "--step-size=8", "--event-buffer=16k")
                self.assertEqual(result["checksum"], expected)
                self.assertGreater(result["pause_ms"]["count"], 0)
