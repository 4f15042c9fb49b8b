"""What --export writes, as pdflatex takes it."""

import re
import subprocess
from itertools import product
from pathlib import Path

from command import lull
from records import MS, RELEASES, ReportCase, failure, record


def text_of(pdf: Path) -> str:
    return subprocess.run(["pdftotext", "-raw", pdf, "-"], capture_output=True, text=True,
                          check=True).stdout


class Export(ReportCase):
    def compile(self, source: Path) -> str:
        """The document's text, without white space."""
        done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error",
                               "-no-shell-escape", source.name], cwd=source.parent, check=False,
                              capture_output=True, text=True, errors="replace")
        self.assertEqual(done.returncode, 0, done.stdout[-2000:])
        self.assertNotIn("Float too large", done.stdout)
        return "".join(text_of(source.with_suffix(".pdf")).split())

    def test_results_of_every_release_make_a_document(self) -> None:
        for release in RELEASES.glob("[0-9]*"):
            done = lull("report", str(release), f"--out={self.folder}", f"--export={self.paper}")
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            text = self.compile(self.paper / "all-exhibits.tex")
            self.assertIn(f"Measuredbylull{release.name}", text)
            self.assertIn("Boundedmutatorutilisation:cache", text)

    def test_a_paper_takes_single_exhibits_from_another_folder(self) -> None:
        for workload, (name, scale), seconds in product(("cache", "ring"), (("cms", 1), ("g1", 2)),
                                                        (9, 10, 11)):
            self.write(record(wall_s=scale * seconds, collector=name, workload=workload))
        self.paper = self.folder / "figures"
        self.export("--baseline=cms")
        source = self.folder / "paper.tex"
        source.write_text(r"""\documentclass{article}\usepackage{graphicx}
            \newcommand{\lulldir}{figures}\begin{document}
            \input{figures/table-wall-time-relative-to-cms-heap-2x}
            \input{figures/chart-wall-time-relative-to-cms-heap-2x_cms_g1}\end{document}""")
        text = self.compile(source)
        for words in ("g12.00[1.75,2.29]", "Meansof3runs,with95%", "Figure1:Walltimerelativetocms"):
            self.assertIn(words, text)
        picture = text_of(self.paper / "chart-wall-time-ring-heap-2x_cms_g1.pdf")
        self.assertLessEqual({"Wall time: ring, heap 2x", "cms", "g1"},
                             {*picture.splitlines(), *picture.split()})

    def test_names_stay_text(self) -> None:
        names = [r"\input{x}", "a&b#c%d$e", "[x]--<y>|z", "=1+1", "../../up", "é漢\n\x1b^^5c~_",
                 "*" + "long" * 80]
        self.write(*(record([(0, MS)], collector=name, workload="../}$w") for name in names))
        self.export()
        text = self.compile(self.paper / "all-exhibits.tex")
        for name in (*names[:5], "[U+6F22]"):
            self.assertIn(name, text)
        for path in self.paper.iterdir():
            self.assertRegex(path.name, r"^([a-z0-9_-]+\.(tex|csv|pdf|aux|log)|\.exported)$")
        self.assertEqual(set(self.points("wall-time-w-*")), {*names, "'=1+1"} - {"=1+1"})

    def test_names_that_differ_only_in_punctuation_get_files_of_their_own(self) -> None:
        self.write(record(wall_s=1, workload="a.b"), record(wall_s=2, workload="a+b"))
        self.export()
        self.assertEqual({self.points(f"wall-time-a-b-heap-2x{end}")["g1"]["2x"]
                          for end in ("_g1", "--2_g1")}, {1, 2})

    def test_a_large_table_goes_on_in_further_floats(self) -> None:
        self.write(*(record(collector=f"c{number}") for number in range(40)))
        self.export()
        table = (self.paper / "table-times-cache-heap-2x.tex").read_text()
        self.assertEqual((table.count(r"\begin{table}"), len(re.findall(r"(?m)^c\d+ &", table))),
                         (2, 40))

    def test_no_chart_outlives_its_results(self) -> None:
        self.write(record())
        self.export()
        (self.paper / "chart-of-my-own.pdf").touch()
        self.write(failure("crash"))
        self.export()
        self.assertEqual([path.name for path in self.paper.glob("*.pdf")], ["chart-of-my-own.pdf"])
        self.assertIn("No configuration has this figure",
                      (self.paper / "chart-wall-time-cache-heap-2x.tex").read_text())

    def test_a_folder_that_cannot_be_made_is_named(self) -> None:
        self.write(record())
        done = lull("report", str(self.folder), f"--export={self.folder}/0.json/below")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("0.json/below: Not a directory", done.stderr)

    def test_a_users_file_is_neither_replaced_nor_removed(self) -> None:
        def refused(mine: Path) -> None:
            before = {path: path.read_bytes() for path in self.paper.iterdir()}
            done = lull("report", str(self.folder), f"--export={self.paper}")
            self.assertEqual(done.returncode, 2)
            self.assertIn(mine.name, done.stderr)
            self.assertEqual({path: path.read_bytes() for path in self.paper.iterdir()}, before)

        self.write(record())
        self.paper.mkdir(exist_ok=True)
        mine = self.paper / "chart-wall-time-cache-heap-2x_g1.tex"
        mine.write_text("unlisted")
        refused(mine)
        mine.unlink()
        self.export()
        mine.write_text("edited")
        refused(mine)
        self.write(record(collector="cms"))
        self.export()
        self.assertEqual(mine.read_text(), "edited")
        self.assertFalse(mine.with_suffix(".pdf").exists())

    def test_a_failed_bar_is_a_cross_and_stays_in_the_legend(self) -> None:
        self.write(record(collector="cms"), failure("crash"))
        self.export("--baseline=cms")
        for what in ("cache", "relative-to-cms"):
            words = text_of(self.paper / f"chart-wall-time-{what}-heap-2x_cms_g1.pdf").split()
            self.assertEqual((words.count("×"), words.count("g1")), (1, 1))
