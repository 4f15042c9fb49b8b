"""OCaml programs on lull's collectors, linked as users link them."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
BUILD = Path(os.environ["LULL"]).parent
SEED = os.environ.get("LULL_SEED", "1")
CONCURRENT = ["cms", "g1", "onthefly"]
OTHERS = ["immix", "incremental", "lxr", "markcompact", "marksweep", "parallel", "parnew",
          "semispace", "serial"]
PLUG_INS = [str(BUILD / f"tests/{name}.so") for name in ("starter", "generational", "concurrent")]
LINKED_WITH: dict[str, list[str]] = {
    "graph": [],
    "weakness": [],
    "foreign": ["-thread", "-package", "threads.posix", "stubs.c"],
    "sharing": ["-thread", "-package", "threads.posix"],
    "limits": ["-package", "dynlink", "-linkall"],
}
STEPS = {"graph": 20000, "weakness": 60000, "foreign": 20000, "sharing": 6000}

scratch = tempfile.TemporaryDirectory()
FOLDER = Path(scratch.name)


def tool(*command: str, cwd: Path = FOLDER) -> None:
    subprocess.run(command, cwd=cwd, check=True,
                   env=os.environ | {"OCAMLPATH": str(BUILD / "lib/ocaml")})


def setUpModule() -> None:
    shutil.copytree(PROGRAMS, FOLDER, dirs_exist_ok=True)
    ocamlopt = ["ocamlfind", "ocamlopt", "-g", "-w", "+a-4-40-41-42-44-70", "-warn-error", "+a"]
    for name, flags in LINKED_WITH.items():
        tool(*ocamlopt, *flags, "-linkpkg", f"{name}.ml", "-o", f"{name}.stock")
        tool(*ocamlopt, *flags, "-package", "lull", "-linkpkg", f"{name}.cmx", "-o", name)
    tool(*ocamlopt, "-shared", "plug.ml", "-o", "plug.cmxs")


def tearDownModule() -> None:
    scratch.cleanup()


def run(program: str, *arguments: str, options: str = "") -> "subprocess.CompletedProcess[str]":
    return subprocess.run([FOLDER / program, *arguments], text=True, capture_output=True,
                          env=os.environ | {"LULL_OPTIONS": options}, timeout=300, check=False)


class Case(unittest.TestCase):
    def assert_like_stock(self, program: str, arguments: list[str], variants: list[str]) -> None:
        stock = run(f"{program}.stock", *arguments)
        self.assertEqual((stock.returncode, stock.stderr), (0, ""))
        with ThreadPoolExecutor(2) as pool:
            runs = pool.map(lambda options: run(program, *arguments, options=options), variants)
            for options, ran in zip(variants, runs):
                with self.subTest(f"LULL_OPTIONS='{options}' {program} {' '.join(arguments)}"):
                    self.assertEqual((ran.returncode, ran.stderr, ran.stdout),
                                     (0, "", stock.stdout))


class Contract(Case):
    def check(self, variants: list[str], share: int = 1) -> None:
        for program, steps in STEPS.items():
            self.assert_like_stock(program, [SEED, str(steps // share)], variants)

    def test_every_collector_and_plug_in(self) -> None:
        self.check([f"collector={name}" for name in CONCURRENT + OTHERS + PLUG_INS])

    def test_cycles_without_rest_beside_a_tiny_eden(self) -> None:
        self.check([f"collector={name} stress-cycles verify poison {eden}" for name, eden in [
            ("cms", "eden=64K"), ("g1", "eden=64K"), ("onthefly", ""),
            ("cms", "eden=64K stress-in-place=2 pretenure=256"),
            ("g1", "eden=64K stress-failures=3")]], share=4)

    def test_a_collection_at_nearly_every_allocation(self) -> None:
        self.check([f"collector={name} stress-every=97 poison" for name in CONCURRENT], share=10)


class Edges(Case):
    ALL = [f"collector={name}" for name in CONCURRENT]

    def test_the_figures_of_gc_are_true(self) -> None:
        for options in self.ALL:
            ran = run("limits", "figures", options=options)
            self.assertEqual((ran.stderr, ran.stdout), ("", "200 100000\n"), options)

    def test_a_stack_overflow_is_an_exception(self) -> None:
        self.assert_like_stock("limits", ["stack-overflow"], self.ALL)

    def test_deaths_are_found_and_kept_in_order(self) -> None:
        for options in self.ALL:
            ran = run("limits", "deaths", options=options)
            self.assertEqual((ran.stderr, ran.stdout), ("", "first second third"), options)

    def test_dynlink(self) -> None:
        self.assert_like_stock("limits", [str(FOLDER / "plug.cmxs")],
                               [f"{options} verify poison" for options in self.ALL])

    def test_out_of_memory_is_an_exception(self) -> None:
        for options in self.ALL:
            ran = run("limits", "out-of-memory", options=f"{options} heap=8M")
            self.assertEqual((ran.stderr, ran.stdout), ("", "recovered\n" * 5), options)

    def test_memory_is_given_back_unasked(self) -> None:
        for options in self.ALL:
            ran = run("limits", "giving-back", options=options)
            self.assertEqual((ran.stderr, ran.stdout), ("", "given back\n"), options)

    def test_what_cannot_work_is_refused_by_name(self) -> None:
        for argument, options, cause in [
            ("memprof", "", "Memprof does not work with lull"),
            ("figures", "collector=refcount", "refcount cannot run a host with the ocaml"),
            ("figures", f"collector={BUILD}/tests/baker.so", "baker cannot run .* on loads"),
            ("figures", "block-size=4K", "block-size of at least 8K"),
            ("figures", "colector=g1", "colector"),
        ]:
            ran = run("limits", argument, options=options)
            self.assertEqual(ran.returncode, 2)
            self.assertRegex(ran.stderr, cause)


class Tools(unittest.TestCase):
    def test_dune_links_it_and_the_tool_measures_it(self) -> None:
        project = FOLDER / "project"
        project.mkdir()
        shutil.copy(PROGRAMS / "graph.ml", project)
        (project / "dune-project").write_text("(lang dune 2.9)\n")
        (project / "dune").write_text("(executable (name graph) (libraries lull))\n")
        tool("dune", "build", "--root=.", "./graph.exe", cwd=project)
        result = json.loads(subprocess.check_output(
            [BUILD / "lull", "run", "--json", "--collector=g1", "--show-output=off", "--",
             project / "_build/default/graph.exe", SEED, "20000"]))
        self.assertEqual((result["collector"], result["program"]["exit_status"]), ("g1", 0))
        self.assertGreater(result["collections"]["young"], 0)
