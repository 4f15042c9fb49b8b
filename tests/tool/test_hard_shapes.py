"""Each hard shape, small, gives one checksum whichever collector runs it."""

import unittest

from command import COLLECTORS, result_of

SHAPES = (
    "array --size=20000 --ops=60000",
    "list --size=8000 --ops=60000",
    "buffers --size=60 --buffer-size=4k --ops=1500",
    "buffers --size=40 --buffer-size=8k --of-references --ops=800",
    "tables --size=500000 --ops=15000",
    "sleepers --size=5000 --sleepers=8 --deep-frames=1500 --wake-every=5000 --ops=80000",
    "roots --size=4000 --ops=40000",
    "popular --size=8000 --ops=80000",
    "fragments --size=500000 --ops=300",
)
# Each run allocates more than this for each thread, so that it must collect.
HEAP_MIB = 3


class HardShapes(unittest.TestCase):
    def check(self, threads: int, *flags: str) -> None:
        for shape in SHAPES:
            words = [*shape.split(), "--warmup=0", f"--threads={threads}",
                     f"--heap={HEAP_MIB * threads}m"]
            expected = result_of(*words, "--collector=marksweep", *flags)["checksum"]
            for collector in (*COLLECTORS, "onthefly"):
                with self.subTest(shape, collector=collector):
                    result = result_of(*words, f"--collector={collector}", *flags)
                    self.assertEqual(result["checksum"], expected)
                    self.assertGreater(result["allocated_bytes"], result["heap_bytes"])

    def test_one_thread_verified(self) -> None:
        self.check(1, "--verify")

    def test_two_threads(self) -> None:
        self.check(2)
