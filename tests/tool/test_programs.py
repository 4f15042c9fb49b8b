"""lull run -- PROGRAM"""

import json
import shlex
import signal
import subprocess
import sys

from command import LULL, lull, result_of
from hosts import BUILD, HOST, STATIC_HOST, ProgramCase
from modules import altered

SMALL = ("--", HOST, "create:heap=8m")


class Results(ProgramCase):
    def test_the_result_has_the_keys_of_a_workloads(self) -> None:
        built_in = result_of("ring", "--size=100", "--warmup=0", "--ops=100")
        for host in (HOST, STATIC_HOST):
            result = self.measure("--timeline", "--", host, "create:heap=8m", "keep:1000",
                                  "collect:3", "destroy")
            self.assertEqual(result.keys(), built_in.keys())
            self.assertEqual(result["pause_causes"]["request"]["count"], 3)
            self.assertEqual(result["collections"]["full"], 3)
            self.assertEqual(len(result["timeline"]["pauses"]["ns"]), result["pause_ms"]["count"])
            self.assertAlmostEqual(result["allocated_bytes"], 2e6, delta=1e5)
            self.assertAlmostEqual(result["live_bytes"], 1e6, delta=1e5)

    def test_only_what_was_given_overrides_the_host(self) -> None:
        host = ("--", HOST, "create:heap=8m young=1m pause-target=3ms")
        result = self.measure(*host)
        self.assertEqual((result["collector"], result["heap_bytes"], result["options"]["pretouch"]),
                         ("cms", 8 << 20, "off"))
        result = self.measure("--collector", "marksweep", "-Xmx16m", *host)
        self.assertEqual((result["collector"], result["heap_bytes"]), ("marksweep", 16 << 20))
        self.assertEqual(result["options"]["pause-target"], "3ms")

    def test_a_plug_in(self) -> None:
        result = self.measure(f"--collector={BUILD}/tests/starter.so", *SMALL, "collect:1")
        self.assertEqual((result["collector"], result["plug_in"]), ("starter", True))

    def test_the_checksum_is_of_the_output_and_the_status(self) -> None:
        def checksum(*actions: str, collector: str = "cms") -> str:
            return str(self.measure(f"--collector={collector}", *SMALL, *actions)["checksum"])

        self.assertEqual(checksum("print:a"), checksum("print:a", "collect:1", collector="g1"))
        self.assertEqual(len({checksum("print:a"), checksum("print:b"),
                              checksum("print:a", "exit:3")}), 3)

    def test_output_is_passed_on_whole_and_apart_from_the_json(self) -> None:
        lines = "".join(f"line {i}\n" for i in range(500000))
        done = self.succeed("run", "--json", *SMALL, "flood:500000")
        self.assertTrue(done.stderr == lines)
        self.assertEqual(json.loads(done.stdout)["program"]["output_bytes"], len(lines))
        self.assertRegex(self.succeed("run", *SMALL, "print:hello").stdout,
                         r"^hello\n\nhost.shared on cms")
        hidden = self.succeed("run", "--json", "--show-output=off", *SMALL, "flood:500000")
        self.assertEqual(hidden.stderr, "")
        self.assertEqual(json.loads(hidden.stdout)["checksum"], json.loads(done.stdout)["checksum"])

    def test_the_log_and_the_trace(self) -> None:
        log, trace = self.scratch / "log", self.scratch / "trace"
        self.assert_fails(128 + signal.SIGKILL, "ended by signal 9", "run", f"--gc-log={log}",
                          f"--trace={trace}", "--collector=g1", *SMALL, "collect:2", "raise:9")
        self.assertIn("Using G1", log.read_text())
        self.assertEqual(log.read_text().count("full, cause request"), 2)
        causes = [each.get("args", {}).get("cause") for each in json.loads(trace.read_text())]
        self.assertEqual(causes.count("request"), 2)

    def test_peak_memory_is_the_programs_own(self) -> None:
        report = "shell:grep VmHWM /proc/$PPID/status"
        for size in (1, 30000):
            done = self.succeed("run", "--json", "--", HOST, "create:", f"keep:{size}", report)
            self.assertAlmostEqual(json.loads(done.stdout)["program"]["max_rss_bytes"],
                                   int(done.stderr.split()[1]) << 10, delta=1 << 20)

    def test_totals_outlive_any_exit(self) -> None:
        for ending, final in (("exit:0", True), ("_exit:0", False)):
            result = self.measure(*SMALL, "keep:100", "collect:2", ending)
            self.assertEqual((result["pause_ms"]["count"], result["collections"]["full"]), (2, 2))
            self.assertGreater(result["allocated_bytes"], 200000)
            self.assertEqual(result["program"]["final_totals"], final)

    def test_heaps_add_up(self) -> None:
        result = self.measure(*SMALL, "collect:1", "destroy", "create:heap=4m", "collect:2",
                              "create:heap=4m", "collect:4")
        self.assertEqual((result["pause_ms"]["count"], result["collections"]["full"],
                          result["program"]["heaps"]), (7, 7, 3))

    def test_other_processes_stay_out_of_the_record(self) -> None:
        other = f"shell:{shlex.quote(HOST)} create:heap=4m collect:5 show:heap"
        done = self.succeed("run", "--json", "--collector=g1", "--", HOST, other, "create:heap=8m",
                            "collect:1", "fork:5", "collect:1")
        result = json.loads(done.stdout)
        self.assertEqual((result["pause_ms"]["count"], result["program"]["unmeasured_heaps"]),
                         (2, 2))
        self.assertIn("cms 4M", done.stderr)
        self.assertIn("not measured", done.stderr)

    def test_a_script_may_start_the_host(self) -> None:
        result = self.measure("--", "sh", "-c", f"{shlex.quote(HOST)} create: collect:2; true")
        self.assertEqual(result["collections"]["full"], 2)

    def test_every_event_is_read_or_counted(self) -> None:
        # With the tool stopped, the ring must overflow.
        tool = "$(cut -d' ' -f4 /proc/$PPID/stat)"
        result = self.measure("--event-buffer=16", "--collector=marksweep", *SMALL,
                              f"shell:kill -STOP {tool}", "collect:100", f"shell:kill -CONT {tool}",
                              "collect:2000")
        self.assertLess(result["pause_ms"]["count"], 2100)
        self.assertGreaterEqual(result["pause_ms"]["count"] + result["events_dropped"], 2100)
        self.assertEqual(self.measure(*SMALL, "collect:2100")["pause_ms"]["count"], 2100)

    def test_latencies(self) -> None:
        latency = self.measure(*SMALL, "serve:1000")["latency_ms"]
        self.assertEqual((latency["count"], latency["max"]), (1000, 1))
        self.assertIn("latency at 1000 steps/s", self.succeed("run", *SMALL, "serve:9").stdout)


class Failures(ProgramCase):
    def test_bad_usage(self) -> None:
        for message, words in (
                ("name a program", ["--"]), ("not both", ["cache", *SMALL]),
                ("no such program", ["--", "/none"]), ("not an executable", ["--", __file__]),
                ("does not link lull", ["--", "true"]), ("never created a heap", ["--", HOST]),
                ("did you mean 'g1'", ["--collector=g2", *SMALL]),
                ("did you mean 'heap'", ["--haep=1m", *SMALL]),
                ("--threads is an option of other", ["--threads=2", *SMALL]),
                ("--collector=stock", ["--ocamlrunparam=b", *SMALL]),
                ("lull-stock.o", ["--collector=stock", *SMALL]),
                ("only programs in OCaml", ["--collector=stock", "cache"]),
                ("part of --json", ["--timeline", *SMALL])):
            with self.subTest(message):
                self.assert_fails(2, message, "run", *words)

    def test_out_of_memory(self) -> None:
        self.assert_fails(3, "lull: out of memory", "run", "--heap=1m", *SMALL, "keep:5000")

    def test_a_corrupt_heap(self) -> None:
        """The fault is in a pause that the host cannot end without; it could outrun a cycle."""
        faulty = altered(str(self.scratch), "starter", "lull_marker_finish(&gc->marker);", ";")
        self.assert_fails(4, "lull: the heap is corrupt", "run", f"--collector={faulty}",
                          "--verify", *SMALL, "keep:5000")

    def test_a_stream_of_another_version_is_left_alone(self) -> None:
        stream = self.scratch / "stream"
        greeting = (7).to_bytes(8, sys.byteorder) + (99).to_bytes(4, sys.byteorder) + bytes(4)
        stream.write_bytes(greeting + bytes(1 << 20))
        subprocess.run([HOST, "create:", "collect:1"], env={"LULL_STREAM": f"7:{stream}"},
                       check=True)
        self.assertEqual(stream.read_bytes().rstrip(b"\0"), greeting + b"\2")

    def test_an_interrupted_run_is_marked(self) -> None:
        with subprocess.Popen([LULL, "run", "--json", *SMALL, "collect:2", "hang:ready"], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
            assert tool.stderr
            self.assertEqual(tool.stderr.readline(), "ready\n")
            tool.terminate()
            result = json.loads(tool.communicate()[0])
        self.assertEqual((tool.returncode, result["complete"], result["checksum"]),
                         (128 + signal.SIGTERM, False, None))
        self.assertEqual(result["pause_ms"]["count"], 2)

    def test_a_failing_status_is_a_result_and_is_shown(self) -> None:
        done = lull("run", *SMALL, "exit:5")
        self.assertEqual(done.returncode, 0)
        self.assertIn("exited with status 5", done.stderr)
