"""HotSpot's flags on the command line, as people type them for a JVM."""

import re
import unittest

from cases import CASES
from command import lull, result_of

RUN = CASES[2].words(1, 1)[:-1]

# The flags, the collector that they choose, and options that must then be in force.
GOOD = (
    ("-Xms20M -Xmx20M -Xmn10M -XX:+PrintGCDetails -XX:SurvivorRatio=8 -XX:+UseSerialGC "
     "-XX:PretenureSizeThreshold=3145728 -XX:+HandlePromotionFailure", "serial",
     "initial-heap=20M heap=20M young=10M print-log=on survivor-ratio=8 pretenure=3M"),
    ("-XX:+UseParNewGC -XX:NewSize=1m -XX:MaxNewSize=2m -XX:MaxTenuringThreshold=1 "
     "-XX:TargetSurvivorRatio=90 -XX:+PrintTenuringDistribution", "parnew",
     "min-young=1M max-young=2M max-age=1 target-survivor=90% log-ages=on print-log=on"),
    ("-XX:+UseParallelGC -XX:+UseParallelOldGC -XX:ParallelGCThreads=3 -XX:GCTimeRatio=19 "
     "-XX:MaxGCPauseMillis=100 -XX:+UseAdaptiveSizePolicy -XX:+DisableExplicitGC", "parallel",
     "workers=3 time-ratio=19 pause-target=100ms adaptive-size=on ignore-requests=on"),
    ("-XX:+UseParallelOldGC -XX:-UseAdaptiveSizePolicy -XX:NewRatio=3 -XX:-AlwaysPreTouch "
     "-XX:InitialHeapSize=1m -XX:MaxHeapSize=33554432", "parallel",
     "adaptive-size=off new-ratio=3 pretouch=off initial-heap=1M heap=32M"),
    ("-XX:+UseParNewGC -XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=70 "
     "-XX:+UseCMSInitiatingOccupancyOnly -XX:+UseCMSCompactAtFullCollection -XX:ConcGCThreads=2 "
     "-XX:+ExplicitGCInvokesConcurrent -XX:SoftRefLRUPolicyMSPerMB=50", "cms",
     "start-occupancy=70% predict-start=off concurrent-threads=2 concurrent-requests=on "
     "soft-idle=50ms"),
    ("-XX:+UseG1GC -XX:G1HeapRegionSize=2m -XX:InitiatingHeapOccupancyPercent=35", "g1",
     "block-size=2M start-occupancy=35%"),
    ("-XX:+UseZGC -XX:ConcGCThreads=2", "zgc", "concurrent-threads=2"),
    ("-XX:+UseShenandoahGC -XX:ConcGCThreads=2", "shenandoah", "concurrent-threads=2"),
    ("-Xms32m --collector=serial -XX:+UseSerialGC", "serial", "initial-heap=32M heap=32M"),
    ("-Xms1m -Xmx64m --collector=semispace", "semispace", "initial-heap=1M heap=64M"),
    ("-XX:+UseSerialGC --policy=hotspot", "serial",
     "new-ratio=2 survivor-ratio=8 max-age=15 early-tenuring=off cache-eden=off"),
)

# Each exits 2, and its message has every word before the bar.
BAD = """
-XX:+UseJVMCICompiler |
-XX:NewRation=2 |
-Xzz1m |
-XX:UseG1GC |
-XX:+NewRatio |
-XX:MaxTenuringThreshold=16 |
-Xmx12q |
-Xmx |
-XX:-HandlePromotionFailure |
-XX:+UseSerialGC -XX:+UseG1GC |
-XX:+UseParNewGC -XX:+UseParallelOldGC |
-XX:+UseG1GC | --collector=serial
-XX:-UseParNewGC | -XX:+UseConcMarkSweepGC
-Xms64m -Xmx32m |
-Xmn32m -Xmx32m |
-Xmn16m -Xms8m | -Xmx64m
-Xmx32m --heap=64M |
-XX:NewSize=8m -XX:MaxNewSize=4m |
-Xmn8m -XX:MaxNewSize=4m |
-Xmn2m -XX:NewSize=4m |
-Xmn4m -XX:NewRatio=3 |
-XX:NewSize=4m -XX:NewRatio=3 | -XX:MaxNewSize=4m
-Xmx16m -XX:G1HeapRegionSize=4m |
-XX:G1HeapRegionSize=3m | -Xmx64m
-XX:+DisableExplicitGC -XX:+ExplicitGCInvokesConcurrent |
-XX:GCTimeRatio=9 -XX:-UseAdaptiveSizePolicy | -XX:+UseParallelGC
-XX:GCTimeRatio=9 --eden=1M | -XX:+UseParallelGC
-XX:+UseAdaptiveSizePolicy --eden=1M | -XX:+UseParallelGC
-Xmn2m --min-young-share=40 |
-XX:NewSize=2m --min-young-share=40 |
-XX:NewRatio=2 --cache-eden=on |
-XX:ParallelGCThreads=4 | -XX:+UseSerialGC
-XX:ConcGCThreads=2 | -XX:+UseParallelGC
-XX:+ExplicitGCInvokesConcurrent | -XX:+UseSerialGC
-XX:CMSInitiatingOccupancyFraction=70 | -XX:+UseG1GC
-XX:G1HeapRegionSize=1m | -XX:+UseConcMarkSweepGC
-XX:+UseAdaptiveSizePolicy | -XX:+UseParNewGC
-Xmn4m | --collector=marksweep
--workers=2 | --collector=incremental
--policy=hotspot | --collector=semispace
-XX:MaxTenuringThreshold=3 | --collector=markcompact
"""


def stderr_of(flags: str) -> str:
    done = lull("run", *RUN, *flags.split())
    if done.returncode:
        raise AssertionError(f"{flags}: exit {done.returncode}: {done.stderr}")
    return done.stderr


class Flags(unittest.TestCase):
    def test_they_are_other_names_for_options(self) -> None:
        for flags, collector, options in GOOD:
            with self.subTest(flags):
                result = result_of(*flags.split(), *RUN)
                self.assertEqual((result["collector"], result["checksum"]),
                                 (collector, CASES[2].checksum(1)))
                for name, value in (word.split("=") for word in options.split()):
                    self.assertEqual(result["options"][name], value, name)

    def test_bad_ones_exit_2_and_are_named(self) -> None:
        for line in BAD.strip().splitlines():
            named, others = (part.split() for part in line.split("|"))
            with self.subTest(line):
                done = lull("run", *RUN, *named, *others)
                self.assertEqual(done.returncode, 2)
                for word in named:
                    self.assertIn(word, done.stderr)

    def test_an_idle_pause_target_brings_a_warning(self) -> None:
        for flags, idle in (("--collector=marksweep", True), ("--collector=epsilon -Xmx1g", True),
                            ("-XX:+UseSerialGC -Xmn2m", True),
                            ("-XX:+UseParNewGC --policy=hotspot", True),
                            ("-XX:+UseParallelGC -XX:-UseAdaptiveSizePolicy", True),
                            ("-XX:+UseSerialGC", False), ("-XX:+UseParallelGC -Xmn2m", False),
                            ("--collector=incremental", False)):
            with self.subTest(flags):
                warning = stderr_of(f"{flags} -XX:-AlwaysPreTouch -XX:MaxGCPauseMillis=5")
                self.assertEqual("-XX:MaxGCPauseMillis=5 only judges" in warning, idle)
        self.assertEqual(stderr_of("--collector=marksweep"), "")


class PrintedLog(unittest.TestCase):
    def test_each_collector_speaks_its_originals_dialect(self) -> None:
        for flag, name, young, old in (("Serial", "Serial", "DefNew", "Tenured"),
                                       ("Parallel", "Parallel", "PSYoungGen", "ParOldGen")):
            with self.subTest(flag):
                log = stderr_of(f"-XX:+Use{flag}GC -Xmx3m -Xmn1m -XX:+PrintGCDetails")
                self.assertRegex(log, rf"\A\[0\.\d+s\]\[info\]\[gc\] Using {name}\n")
                pauses = re.findall(r"\[gc\] GC\((\d+)\) Pause (Young|Full) \(Allocation Failure\) "
                                    r"\d+M->\d+M\(3M\) \d+\.\d+ms\n", log)
                self.assertEqual([int(number) for number, _ in pauses], list(range(len(pauses))))
                self.assertEqual({kind for _, kind in pauses}, {"Young", "Full"})
                for text in (f" {young}: ", f" {old}: ", "[gc,cpu]"):
                    self.assertEqual(log.count(text), len(pauses))
                self.assertNotIn("gc,age", log)

    def test_the_tenuring_distribution(self) -> None:
        log = stderr_of("-XX:+UseSerialGC -Xmx8m -Xmn1280k -XX:MaxTenuringThreshold=3 "
                        "-XX:+PrintTenuringDistribution --policy=hotspot")
        self.assertIn("GC(0) Desired survivor size 65536 bytes, new threshold 1 (max threshold 3)",
                      log)
        self.assertRegex(log, r"\[gc,age\] GC\(0\) - age   1: +(\d+) bytes, +\1 total\n")
        self.assertRegex(log, r"\[gc,lull\] GC\(0\) promoted_by_overflow_bytes \d+\n")
