"""The tutorial's way from a pacer to a paper, by its own commands."""

import os
import re
import subprocess
import textwrap
import unittest

from hosts import BUILD, ProgramCase
from modules import ROOT

PROGRAMS = ("ocamlopt", "js_of_ocaml")


def blocks_of(heading: str) -> list[str]:
    section = (ROOT / "docs/tutorial.md").read_text().split(f"\n## {heading}\n")[1]
    prose = re.sub(r"(?s)```.*?```", "C", section.split("\n## ")[0])
    return [textwrap.dedent(block) for block in re.findall(r"(?m)^    .*\n(?:\n*    .*\n)*", prose)]


@unittest.skipUnless(all((BUILD / "libexec/lull" / name).exists() for name in PROGRAMS),
                     "the OCaml programs are not built")
class Tutorial(ProgramCase):
    def shell(self, commands: str) -> str:
        done = subprocess.run(["sh", "-ec", commands], cwd=self.scratch, stdin=subprocess.DEVNULL,
                              env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, f"{commands}{done.stdout[-2000:]}{done.stderr}")
        return done.stdout

    def test_a_new_pacer_ends_as_a_pdf(self) -> None:
        for block in blocks_of("From a pacer to a paper"):
            if file := re.match(r"[#%] (\S+)\n", block):
                (self.scratch / file[1]).write_text(block)
            else:
                self.shell(block)

        self.out = self.scratch / "pacers"
        self.assertEqual([each["outcome"] for each in self.records()], ["ok"] * 20)
        text = self.shell("pdftotext -layout paper.pdf -")
        self.assertRegex(text, r"collector +geomean +cache")
        # The mean and the five workloads, each with its interval.
        self.assertEqual(len(re.findall(r"[\d.]+ \[[\d.]+, \S+\]", text)), 6, text)
        self.assertNotIn("??", text)
        self.assertRegex(text, r"Figure 1: .*on.schedule")
        self.assertRegex((self.scratch / "paper.log").read_text(), r"<figures/chart-counter-on-")
