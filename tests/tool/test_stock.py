"""--collector=stock, on a real OCaml program."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from hosts import BUILD, HOST, ProgramCase

PROBE = BUILD / "lull-stock.o"


@unittest.skipUnless(PROBE.exists(), "OCaml is not installed")
class Stock(ProgramCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(Path(__file__).parent / "programs/churn.ml", self.scratch)
        subprocess.run(["ocamlopt", "unix.cmxa", "churn.ml", PROBE, "-o", "churn.stock"],
                       cwd=self.scratch, check=True)
        # A script stands in for the same program on lull.
        self.program = self.scratch / "churn"
        self.program.write_text(f"#!/bin/sh\nexec '{HOST}' create: keep:1000 print:4\n")
        self.program.chmod(0o755)

    def test_each_minor_collection_is_in_a_pause(self) -> None:
        for ending in ("exit", "_exit"):
            done = self.succeed("run", "--json", "--collector=stock", "--show-output=off", "--",
                                str(self.program), ending)
            result, minor = json.loads(done.stdout), int(done.stderr.split()[0])
            self.assertEqual(result["collections"]["young"], minor)
            self.assertEqual(result["pause_phases"]["minor"]["count"], minor)
            self.assertGreater(result["collections"]["concurrent"], 0)
            self.assertGreater(result["allocated_bytes"], 96e6)
            self.assertEqual(result["events_dropped"], 0)
            # A cycle starts with a minor collection and a slice, which are one pause.
            self.assertLess(result["pause_ms"]["count"],
                            minor + result["pause_phases"]["slice"]["count"])

    def test_a_requested_compaction_is_a_full_pause(self) -> None:
        result = self.measure("--collector=stock", "--", str(self.program), "compact")
        self.assertGreater(result["counters"]["compactions"], 0)
        self.assertEqual(result["pause_phases"]["compact"]["count"], 1)
        self.assertEqual(result["pause_causes"]["request"], result["pause_kinds"]["full"])

    def test_its_options(self) -> None:
        done = self.succeed("run", "--collector=stock", "--ocamlrunparam=s=1M,o=200",
                            "--pause-target=1ms", "--", str(self.program), "exit")
        self.assertEqual(int(done.stderr.split()[1]), 1 << 20)
        self.assertIn("pause target 1.00 ms", done.stdout)
        self.assert_fails(2, "is set with --ocamlrunparam", "run", "--collector=stock", "--heap=9m",
                          "--", str(self.program), "exit")
        self.assert_fails(2, "no smallest one", "minheap", "--collectors=stock", "--",
                          str(self.program), "exit")

    def test_it_sweeps_and_reports_beside_the_others(self) -> None:
        done = self.sweep("--collectors=stock,g1", "--heap=8m,16m", "--pause-target=1ms",
                          "--ocamlrunparam=none;s=1M,o=200", "--", str(self.program), "exit")
        self.assertEqual(done.stderr.count("stock has no use for --heap"), 1)
        records = self.records()
        self.assertEqual(sorted(each["config"].get("ocamlrunparam") or each["config"]["heap"]
                                for each in records), ["16M", "8M", "none", "s=1M,o=200"])
        self.assertEqual({each["result"]["timeline"]["target_ns"] for each in records}, {1000000})
        self.assertEqual(len({each["result"]["checksum"] for each in records}), 1)
        table = self.succeed("report", str(self.out)).stdout
        self.assertLess(table.index("stock ocamlrunparam=none"), table.index("g1"))
