"""Small runs of the reference workloads, with their checksums for 1, 2 and 8 threads.

The checksums come from an independent C implementation on the Boehm collector, with seeds 1 to 8.
"""

from typing import NamedTuple


class Case(NamedTuple):
    workload: str
    size: int
    warmup: int
    ops: int
    peak_live_kib: int
    checksums: tuple[str, str, str]

    def words(self, threads: int, heap_factor: float) -> list[str]:
        heap_kib = int(self.peak_live_kib * threads * heap_factor) + 64
        return [self.workload, f"--size={self.size}", f"--warmup={self.warmup}",
                f"--ops={self.ops}", f"--threads={threads}", f"--heap={heap_kib}k"]

    def checksum(self, threads: int) -> str:
        return self.checksums[THREADS.index(threads)]


THREADS = (1, 2, 8)
CASES = (
    Case("trees", 13, 2000, 12000, 768,
         ("3ac43c01a0e631fe", "7588780341cc63fc", "d621e00d07318ff0")),
    Case("ring", 1500, 5000, 25000, 1730,
         ("ac5e8df40117411f", "0f3f3033d080fb26", "0618bc39aa1aca70")),
    Case("cache", 5000, 5000, 15000, 1340,
         ("dc3e03c53b19de45", "1df57dd0d8d4e429", "6942968ffe82505a")),
    Case("splay", 1500, 3000, 9000, 1180,
         ("8d7613b207e6ce8f", "d4aba95b7539ae5f", "6a13606ee1956506")),
    Case("graph", 6000, 15000, 45000, 1650,
         ("4f8dac830786bc01", "5f1e86995ba22143", "d6aff6bc88eb60d8")),
)


def exchange_words(collector: str, threads: int) -> list[str]:
    """A run that collects. Its large tables need free blocks, and in a small heap it is chance
    whether a collector that never moves has any; so that one gets room, and is made to collect."""
    heap = ["--heap=64m" if collector == "epsilon" else "--heap=3m"]
    if collector in ("marksweep", "refcount", "incremental"):
        heap = ["--heap=64m", "--stress-every=10000"]
    return ["exchange", "--size=500", "--warmup=0", f"--ops={9000 // threads}",
            f"--threads={threads}", "--pretouch=off", *heap]
