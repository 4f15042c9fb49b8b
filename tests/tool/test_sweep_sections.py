"""Sweep files that give workloads and collectors their own options, and what a sweep skips."""

import shlex
import subprocess

from command import lull
from hosts import HOST, ProgramCase

SMALL = "size = 500\nwarmup = 0\nops = 2000\nevent-buffer = 4096\n"


class FileCase(ProgramCase):
    def file(self, text: str, name: str = "plan.sweep") -> str:
        (self.scratch / name).write_bytes(text.encode())
        return str(self.scratch / name)

    def listed(self, *words: str) -> list[str]:
        return self.succeed("sweep", "--dry-run", *words).stdout.splitlines()[:-1]


class Sections(FileCase):
    def test_the_nearest_value_wins(self) -> None:
        plan = self.file("workloads = splay\ncollectors = cms\nsize = 1\nops = 2\nheap = 8M\n"
                         "[ring, cache]\nsize = 3\nheap = 9M\n[g1]\nheap = 10M\nops = 4\n")
        self.assertEqual(self.listed(plan, "--ops=5"), [
            f"{workload} {collector} size={size} ops=5 heap={heap}M"
            for workload, size, usual in (("splay", 1, 8), ("ring", 3, 9), ("cache", 3, 9))
            for collector, heap in (("cms", usual), ("g1", 10))])

    def test_each_section_makes_its_own_runs_but_none_twice(self) -> None:
        plan = self.file("workloads = ring\nsize = 9\n[g1]\n[g1]\npacing = off\n[g1, cms]\n")
        self.assertEqual(self.listed(plan),
                         ["ring g1 size=9", "ring g1 size=9 pacing=off", "ring cms size=9"])

    def test_the_command_line_chooses_among_them(self) -> None:
        plan = self.file("[ring]\nsize = 7\n[gcbench]\ngarbage\n[cms]\nmax-age = 2\n[serial]\n")
        self.assertEqual(self.listed(plan, "--workloads=ring", "--collectors=cms,g1"),
                         ["ring cms size=7 max-age=2", "ring g1 size=7"])

    def test_they_are_read_as_people_type_them(self) -> None:
        self.assertEqual(
            self.listed(self.file("\ufeff [ Ring ,CACHE ]  # two\r\n--Heap = 1.50 X min, 3X\r\n")),
            self.listed(self.file("[ring, cache]\nheap = 1.5xmin, 3x\n")))

    def test_an_included_file_lies_beside_its_includer(self) -> None:
        self.file("seed = 2\n[ring]\nsize = 7\n", "shared")
        self.assertEqual(self.listed(self.file("include = shared\nseed = 3\n")),
                         ["ring g1 size=7 seed=2", "ring g1 size=7 seed=3"])

    def test_mistakes_are_named(self) -> None:
        for text, message in {
            "[rang]": "did you mean 'ring'",
            "[ring]\n[cmss]": "did you mean 'cms'",
            "[ring": "does not end in ']'",
            "[ ]": "a heading names",
            "[ring, g1]": "both workloads and collectors",
            "[gcbench]\n[ring]\ngarbage": "[ring] has the option '--garbage'",
            "[ring]\nsize = banana": "banana",
            "[ring]\nrepeat = 2": "put it above [ring]",
            "[ring]\n-Xmx64m": "put it above [ring]",
            "[ring]\ninclude = plan.sweep": "above [ring]",
            "include = plan.sweep": "includes itself",
            "include = missing": "not a regular file",
            "[-- ./missing]": "no such program",
            "[-- sh 'open]": "cannot take",
            "[g1]": "needs --workloads",
        }.items():
            with self.subTest(text):
                self.assert_fails(2, message, "sweep", "--dry-run", self.file(text))

    def test_programs_and_workloads_share_a_file_and_its_printed_commands(self) -> None:
        plan = self.file(f"collectors = cms\n[ring]\n{SMALL}heap = 4M\n"
                         f"[-- {shlex.quote(HOST)} create: keep:300]\nheap = 6M\n")
        subprocess.run(["sh", "-ec", self.sweep(plan, "--print-commands").stdout], check=True,
                       capture_output=True)
        self.assertEqual([(each["config"]["workload"], each["heap_bytes"] >> 20, each["outcome"])
                          for each in self.records()],
                         [("host.shared", 6, "ok"), ("ring", 4, "ok")])
        self.assertIn("0 runs made", self.sweep(plan).stdout)


class Misfits(FileCase):
    def test_they_are_skipped_with_one_note_for_each_reason(self) -> None:
        done = self.sweep(self.file(SMALL), "--workloads=ring,splay", "--heap=8x", "--workers=1,2",
                          "--collectors=serial,g1,stock")
        self.assertEqual({(each["config"]["collector"], each["config"]["workers"])
                          for each in self.records()}, {("serial", "1"), ("g1", "1"), ("g1", "2")})
        notes = [line for line in done.stderr.splitlines() if "skipping" in line]
        self.assertEqual(len(notes), 2, notes)
        self.assertRegex(notes[0], "ring serial .* and 1 more: --workers=2: serial does not use")
        self.assertIn("stock runs only programs", notes[1])

    def test_two_options_may_contradict_each_other_only_at_some_heaps(self) -> None:
        done = self.sweep(self.file(SMALL), "--workloads=ring", "--heap=3x,100x", "--young=8M")
        self.assertIn("contradict each other", done.stderr)
        self.assertEqual([each["config"]["heap"] for each in self.records()], ["100x"])

    def test_a_program_finds_its_own(self) -> None:
        done = lull("sweep", f"--out={self.out}", "--repeat=2", "--collectors=serial,g1",
                    "--workers=2", "--", HOST, "create:")
        self.assertEqual((done.returncode, done.stderr.count("skipped\n")), (0, 1), done.stderr)
        self.assertIn("2 runs made", done.stdout)
        self.assertRegex(done.stderr, "skipping host.shared serial .*serial does not use")

    def test_a_sweep_of_nothing_else_is_an_error(self) -> None:
        for subject in (["--workloads=ring"], ["--", HOST, "create:"]):
            self.assert_fails(2, "no combination is left", "sweep", f"--out={self.out}",
                              "--collectors=serial", "--workers=2", *subject)
