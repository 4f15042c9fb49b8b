"""The experiments behind the manual's figures stay runnable."""

import re
import runpy
import subprocess
import sys

from hosts import BUILD, ProgramCase
from modules import ROOT

FOLDER = ROOT / "bench/experiments"
CATALOGUE = runpy.run_path(str(FOLDER / "catalogue.py"))
PROGRAMS = ("ocamlopt", "coqc", "why3", "frama-c", "js_of_ocaml", "service")


def experiments(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-B", FOLDER / "remake.py", *words], capture_output=True,
                          text=True, check=False)


def lacks_a_program(text: str) -> bool:
    return any(name in text and not (BUILD / "libexec/lull" / name).exists() for name in PROGRAMS)


class Experiments(ProgramCase):
    def test_each_sweep_is_accepted_whole(self) -> None:
        names = [name for name, path in CATALOGUE["SWEEPS"].items()
                 if name != "scaling" and not lacks_a_program(path.read_text())]
        done = experiments("--dry-run", *names)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("skipping", done.stderr)
        self.assertEqual(done.stdout.count(" combinations, "), len(names))

    def test_scaling_has_only_collectors_with_workers(self) -> None:
        done = experiments("scaling", "--threads=128", "--dry-run", "--workers=128")
        self.assertEqual((done.returncode, done.stderr), (0, "== scaling\n"))
        self.assertIn("graph g1 warmup=200000 ops=1000000 threads=128 workers=128\n", done.stdout)

    def test_a_sweep_ends_in_a_report_for_a_paper(self) -> None:
        done = experiments("region-choice", f"--out={self.out}", "--repeat=1", "--size=500",
                           "--warmup=0", "--ops=2000")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("3 runs made", done.stdout)
        self.assertTrue(list(self.out.glob("region-choice/paper/*.tex")))

    def test_a_failure_is_named_and_the_rest_go_on(self) -> None:
        done = experiments("--dry-run", "--waste=5", "tight-heap", "region-choice")
        self.assertEqual(done.returncode, 1)
        self.assertTrue(done.stderr.endswith("these failed: tight-heap\n"), done.stderr)
        self.assertIn("3 combinations", done.stdout)
        self.assertIn("no experiment 'latncy'", experiments("latncy").stderr)

    def test_the_manual_lists_each(self) -> None:
        rows = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/experiments.md").read_text()
                          .partition("## The manual's figures")[2])
        self.assertCountEqual(re.findall("`(.*?)`", " ".join(rows)),
                              [*CATALOGUE["SWEEPS"], *CATALOGUE["SCRIPTS"]])
