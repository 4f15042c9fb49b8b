"""Lists, sweep files and JVM command lines, as people write them."""

import os
import re
from unittest import mock

from command import lull, result_of
from sweeps import TINY, SweepCase

# A line, its collector, the options that it sets, and the flags that have no meaning.
JVM_LINES = (
    ("-server -Xms64m -Xmx64m -XX:+UseG1GC -XX:+UnlockExperimentalVMOptions -Dmode=fast "
     "-XX:G1NewSizePercent=10 -XX:G1HeapWastePercent=7 -XX:G1MixedGCLiveThresholdPercent=80 "
     "-XX:InitiatingHeapOccupancyPercent=20 -XX:G1ReservePercent=15 -XX:G1HeapRegionSize=1M", "g1",
     "min-young-share=10% waste=7% live-threshold=80% start-occupancy=20% predict-start=on",
     "-server -XX:+UnlockExperimentalVMOptions -Dmode=fast -XX:G1ReservePercent=15"),
    ("-XX:+UseConcMarkSweepGC -XX:+CMSParallelRemarkEnabled -XX:CMSWaitDuration=500 -Xss1m "
     "-XX:+PrintGCDateStamps -Xmn4M -XX:SurvivorRatio=4 -XX:+AlwaysPreTouch", "cms",
     "young=4M survivor-ratio=4 pretouch=on",
     "-XX:+CMSParallelRemarkEnabled -XX:CMSWaitDuration=500 -Xss1m -XX:+PrintGCDateStamps"),
    ("-XX:+UseSerialGC -XX:-UseSerialGC -XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=20 "
     "-XX:-G1UseAdaptiveIHOP -ea", "g1", "predict-start=off", "-ea"),
)


class Lists(SweepCase):
    def values(self, name: str) -> list[str]:
        return sorted(each["config"][name] for each in self.records())

    def sweep_file(self, text: str) -> str:
        (self.scratch / "sweep.txt").write_text(text)
        return str(self.scratch / "sweep.txt")

    def test_commas_may_mark_thousands(self) -> None:
        self.sweep("--rate=100,000", self.sweep_file("seed = 1,000, 2,000\n"))
        self.assertEqual({(each["options"]["rate"], each["seed"]) for each in self.records()},
                         {("100000", "1000"), ("100000", "2000")})

    def test_what_could_be_read_two_ways_is_refused(self) -> None:
        self.assert_refused("one number or several", "--rate=1,000,2,000")

    def test_lines_add_up(self) -> None:
        self.sweep(self.sweep_file("collectors = cms\ncollectors = g1, serial\n"))
        self.assertEqual(self.values("collector"), ["cms", "g1", "serial"])
        self.assert_refused("gives out twice", self.sweep_file("out = a\nout = b\n"))

    def test_a_tilde_is_the_home_folder(self) -> None:
        self.out = self.scratch / "res"
        with mock.patch.dict(os.environ, HOME=str(self.scratch)):
            done = lull("sweep", *TINY, self.sweep_file("workloads=ring\nrepeat=1\nout = ~/res\n"))
        self.assertEqual((done.returncode, len(self.records())), (0, 1), done.stderr)


class JvmLines(SweepCase):
    def test_they_run_as_pasted(self) -> None:
        for number, (line, collector, options, ignored) in enumerate(JVM_LINES):
            with self.subTest(line):
                self.out = self.scratch / str(number)
                for done in (lull("run", "ring", *TINY, *line.split()), self.sweep(*line.split())):
                    self.assertEqual(re.findall("no meaning here: (.*)", done.stderr), [ignored])
                for result in (result_of("ring", *TINY, *line.split()),
                               self.records()[0]["result"]):
                    self.assertEqual((result["collector"], result["ignored_flags"]),
                                     (collector, ignored.split()))
                    for name, value in (word.split("=") for word in options.split()):
                        self.assertEqual(result["options"][name], value, name)

    def test_their_logs_are_written(self) -> None:
        log = self.scratch / "gc.log"
        for flags, text in (([f"-Xloggc:{log}", "-verbose:gc"], "Pause Young"),
                            ([f"-Xlog:gc*,gc+age=trace:file={log}:time,tags"], "gc,age")):
            done = lull("run", "ring", *TINY, "--eden=256k", *flags)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            self.assertIn(text, log.read_text())

    def test_a_misspelling_is_refused(self) -> None:
        self.assert_refused("did you mean 'G1ReservePercent'", "-XX:G1ReservPercent=15")
        self.assertEqual(lull("run", "ring", "-XX:+ParallelRefProcEnable").returncode, 2)
