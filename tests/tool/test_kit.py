"""The installed kit: `lull new`, building outside the tree, and running what was built."""

import contextlib
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from cases import CASES
from command import CLASSICS, COLLECTORS, LULL
from modules import ROOT

EXAMPLES = ("starter", "generational", "concurrent", "baker")


def output_of(*words: str | Path) -> str:
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        raise AssertionError(f"{words}: exit {done.returncode}: {done.stdout}{done.stderr}")
    return done.stdout


def build(folder: str, *definitions: str) -> None:
    output_of("cmake", "-G", "Ninja", "-S", folder, "-B", f"{folder}/out", *definitions)
    output_of("cmake", "--build", f"{folder}/out")


def lines_in(folder: str) -> int:
    return sum(len(path.read_text().splitlines()) for path in Path(folder).glob("*.[ch]"))


class InstalledKit(unittest.TestCase):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.enterClassContext(contextlib.chdir(scratch))
        output_of("cmake", "--install", Path(LULL).parent, "--prefix", "installed")
        cls.prefix = Path("installed").rename(scratch / "moved since")
        for source in (*COLLECTORS, *EXAMPLES):
            choice = [] if source == "starter" else [f"--from={source}"]
            output_of(cls.prefix / "bin/lull", "new", f"my-{source}", *choice)
            build(f"my-{source}")

    def run_under(self, source: str, *words: str) -> Any:
        return json.loads(output_of(self.prefix / "bin/lull", "run", *words, "--json",
                                    "--collector", f"my-{source}/out/my-{source}.so"))

    def test_every_plug_in_gives_the_right_checksums(self) -> None:
        for source, case, threads in itertools.product((*COLLECTORS, *EXAMPLES), CASES, (1, 8)):
            with self.subTest(source=source, workload=case.workload, threads=threads):
                result = self.run_under(source, *case.words(threads, 3))
                self.assertEqual((result["collector"], result["checksum"]),
                                 (f"my-{source}", case.checksum(threads)))

    def test_they_agree_on_exchange(self) -> None:
        words = ("exchange", "--size=2000", "--warmup=0", "--ops=9000", "--threads=3", "--heap=8m")
        results = [self.run_under(source, *words) for source in (*COLLECTORS, *EXAMPLES)]
        self.assertEqual(len({result["checksum"] for result in results}), 1)

    def test_a_copy_of_each_classic_builds_and_runs(self) -> None:
        for source in CLASSICS:
            with self.subTest(source):
                output_of(self.prefix / "bin/lull", "new", f"my-{source}", f"--from={source}")
                build(f"my-{source}")
                words = CASES[2].words(1, 40 if source == "epsilon" else 3)
                result = self.run_under(source, *words)
                self.assertEqual((result["collector"], result["checksum"]),
                                 (f"my-{source}", CASES[2].checksum(1)))
        for source in ("semispace", "marksweep", "markcompact"):
            self.assertLess(lines_in(f"my-{source}"), 200)

    def test_the_examples_are_short(self) -> None:
        self.assertLessEqual(lines_in("my-starter"), 150)
        self.assertLessEqual(lines_in("my-concurrent"), 300)

    def test_a_plug_ins_own_names_show_up(self) -> None:
        result = self.run_under("starter", *CASES[1].words(1, 3), "--compact-every=2")
        self.assertEqual(result["options"]["compact-every"], "2")
        self.assertEqual(set(result["pause_kinds"]), {"mark-sweep", "full"})
        self.assertIn("sweep", result["pause_phases"])
        self.assertGreater(result["counters"]["sweeps"], 0)
        listed = output_of(self.prefix / "bin/lull", "list", "my-starter/out/my-starter.so")
        for name in ("--compact-every", "mark-sweep", "mark sweep compact", "sweeps"):
            self.assertIn(name, listed)

    def test_results_record_the_shape_of_the_barrier(self) -> None:
        case = CASES[3]
        for source, inline, shape in (("starter", "on", "unhooked"), ("baker", "on", "general"),
                                      ("concurrent", "on", "inlined:my-concurrent"),
                                      ("concurrent", "off", "general")):
            result = self.run_under(source, *case.words(2, 3), "--verify",
                                    f"--inline-barrier={inline}")
            self.assertEqual((result["barrier_shape"], result["checksum"]),
                             (shape, case.checksum(2)))

    def test_new_overwrites_nothing_and_takes_only_plain_names(self) -> None:
        Path("taken").mkdir()
        Path("taken/README.md").write_text("mine")
        refused: tuple[list[str], ...] = (["taken"], ["a b"], ["$(x)"], ["G1"],
                                          ["fine", "--from=g2"], [])
        for words in refused:
            done = subprocess.run([self.prefix / "bin/lull", "new", *words], capture_output=True,
                                  check=False)
            self.assertEqual(done.returncode, 2, words)
        self.assertEqual([path.read_text() for path in Path("taken").iterdir()], ["mine"])
        self.assertFalse(Path("fine").exists())

    def test_a_workload_module_and_hosts_build_with_the_cmake_package(self) -> None:
        Path("own").mkdir()
        Path("own/CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(own C)
            find_package(lull 0.1 REQUIRED)
            lull_add_workload(queue "{ROOT}/docs/examples/workload/queue.c")
            foreach(library lull static)
              add_executable(host_${{library}} "{ROOT}/tests/examples/embedding.c")
              target_link_libraries(host_${{library}} lull::${{library}})
            endforeach()""")
        build("own", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        for host in ("own/out/host_lull", "own/out/host_static"):
            self.assertEqual(output_of(host), "sum 9999500500\n")
        result = self.run_under("baker", "own/out/queue.so", "--ops=1000000", "--heap=8m")
        self.assertEqual(int(result["checksum"], 16), 0xcbf29ce484222325 + sum(range(1000000)))
        for source in ("starter", "baker"):
            shapes = {self.run_under(source, workload, "--size=9", "--ops=9")["barrier_shape"]
                      for workload in ("own/out/queue.so", "ring")}
            self.assertEqual(len(shapes), 1, source)

    def test_a_host_builds_with_pkg_config(self) -> None:
        Path("plain").symlink_to(self.prefix)
        package = next(Path("plain").glob("**/pkgconfig/lull.pc"))
        flags = output_of("pkg-config", "--cflags", "--libs", package).split()
        output_of(os.environ["CC"], ROOT / "tests/examples/embedding.c", *flags, "-o", "host",
                  f"-Wl,-rpath,{package.parents[1].resolve()}")
        self.assertEqual(output_of("./host"), "sum 9999500500\n")
