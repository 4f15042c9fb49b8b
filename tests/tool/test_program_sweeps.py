"""Sweeps, reports and minimum heaps of programs, and the suite's names."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path
from unittest.mock import patch

from command import LULL
from hosts import BUILD, HOST, ProgramCase
from sweeps import AWKWARD

KEEPS = ("--", HOST, "create:", "keep:3000")


class Sweeps(ProgramCase):
    def test_a_sweep_resumes_and_reports(self) -> None:
        words = ("--collectors=cms,g1", "--heap=3x,1m", *KEEPS)
        self.assertIn("4 runs made", self.sweep(*words).stdout)
        self.assertIn("0 runs made", self.sweep(*words).stdout)
        for record in self.records():
            if record["config"]["heap"] == "1M":
                self.assertEqual(record["outcome"], "out-of-memory")
                continue
            self.assertAlmostEqual(record["heap_bytes"], 9e6, delta=1e6)
            self.assertEqual(record["result"]["collector"], record["config"]["collector"])
            self.assertEqual(record["max_rss_bytes"], record["result"]["program"]["max_rss_bytes"])
        report = self.succeed("report", str(self.out))
        self.assertIn("host.shared", report.stdout)
        self.assertNotIn("skipp", report.stderr)

    def test_without_a_list_the_programs_collector_stands(self) -> None:
        self.sweep(*KEEPS)
        self.assertEqual(self.records()[0]["result"]["collector"], "cms")

    def test_arguments_stay_text_in_printed_commands(self) -> None:
        actions = ["create:", f"print:{AWKWARD}", 'print: "--" \\ # --help']
        commands = self.sweep("--print-commands", "--collectors=g1", "--", HOST, *actions).stdout
        subprocess.run(["sh", "-ec", commands], cwd=self.scratch, check=True, capture_output=True)
        (record,) = self.records()
        self.assertEqual(record["result"]["program"]["command"], [HOST, *actions])
        self.assertEqual(list(self.scratch.iterdir()), [self.out])

    def test_a_crash_and_a_time_out_are_results(self) -> None:
        for action, outcome in (("raise:11", "crash"), ("hang:", "timeout")):
            self.out = self.scratch / outcome
            self.sweep("--time-limit=" + ("200ms" if outcome == "timeout" else "600s"), "--", HOST,
                       "create:", action)
            self.assertEqual(self.records()[0]["outcome"], outcome)

    def test_what_the_program_refuses_stops_the_sweep(self) -> None:
        junk = self.scratch / "junk.so"
        junk.write_text("no module")
        self.assert_fails(2, "cannot load", "sweep", f"--out={self.out}", f"--collectors={junk}",
                          "--its-own=1,2", *KEEPS)
        self.assertEqual(self.records(), [])

    def test_a_rebuilt_program_is_refused(self) -> None:
        copy = Path(shutil.copy(HOST, self.scratch))
        self.sweep("--", str(copy), "create:")
        copy.write_bytes(copy.read_bytes() + b"\0")
        self.assert_fails(2, "another build", "sweep", f"--out={self.out}", "--", str(copy),
                          "create:")

    def test_minheap(self) -> None:
        found = json.loads(self.succeed("minheap", "--json", "--collectors=markcompact",
                                        *KEEPS).stdout)
        self.assertAlmostEqual(found["heap_bytes"], 3.3e6, delta=0.3e6)
        self.assertEqual(found["too_small_outcome"], "out-of-memory")


class Suite(ProgramCase):
    """A copy of the tool, with scripts in place of the suite's programs."""

    def setUp(self) -> None:
        super().setUp()
        (self.scratch / "bin").mkdir()
        (self.scratch / "libexec/lull").mkdir(parents=True)
        self.enterContext(patch("command.LULL", shutil.copy(LULL, self.scratch / "bin")))
        self.enterContext(patch.dict("os.environ", LD_LIBRARY_PATH=str(BUILD)))

    def install(self, name: str, actions: str) -> None:
        script = self.scratch / "libexec/lull" / name
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(HOST)} create: "print:$*" {actions}\n')
        script.chmod(0o755)

    def test_what_is_not_built_names_its_packages(self) -> None:
        self.install("why3", "")
        listing = self.succeed("list").stdout
        self.assertIn("install libcoq-core-ocaml-dev", listing)
        self.assertNotIn("libwhy3-ocaml-dev", listing)
        self.assert_fails(2, "libcoq-core-ocaml-dev", "run", "coqc")

    def test_options_become_arguments(self) -> None:
        self.install("coqc", "")
        self.install("service", "serve:100")
        self.assertRegex(self.succeed("run", "coqc").stdout, "^small\n")
        self.assertRegex(self.succeed("run", "--input", "large", "coqc").stdout, "^large\n")
        self.assertRegex(self.succeed("run", "service", "--rate=20k", "--seed=0").stdout,
                         "^--rate=20000 --seed=0\n(.*\n)*  latency at")
        self.assert_fails(2, "huge", "run", "coqc", "--input=huge")
        self.assert_fails(2, "not of coqc", "run", "coqc", "--rate=1")

    def test_a_member_must_succeed(self) -> None:
        self.install("coqc", "exit:9")
        self.assert_fails(1, "coqc failed, with status 9", "run", "coqc")

    def test_members_sweep_beside_workloads(self) -> None:
        self.install("why3", "")
        self.sweep("--workloads=why3,ring", "--collectors=g1", "--input=small,large", "--size=100",
                   "--warmup=0", "--ops=100")
        self.assertEqual(sorted((each["config"]["workload"], each["config"].get("input", ""),
                                 each["outcome"]) for each in self.records()),
                         [("ring", "", "ok"), ("why3", "large", "ok"), ("why3", "small", "ok")])
