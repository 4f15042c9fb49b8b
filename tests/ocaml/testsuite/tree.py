"""Unpacks OCaml's tests, builds ocamltest, and dresses the installed compiler as a built tree."""

import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path

import blocks

HERE = Path(__file__).resolve().parent
# Tests read the last two.
UNPACKED = ["testsuite", "ocamltest", "VERSION", "utils/warnings.ml"]
COMPILER_FOLDERS = ("asmcomp bytecomp compilerlibs driver file_formats lambda middle_end parsing "
                    "toplevel typing").split()
PICKED_FILES = {"otherlibs/unix": "unix*", "otherlibs/str": "str.*",
                "otherlibs/dynlink": "dynlink*", "utils": "compiler-libs/config.*"}
TOOLS = {"ocaml": "ocaml", "ocamlc": "ocamlc", "ocamlc.opt": "ocamlc", "lex/ocamllex": "ocamllex",
         "yacc/ocamlyacc": "ocamlyacc", "tools/ocamlmklib": "ocamlmklib",
         "tools/ocamlobjinfo": "ocamlobjinfo"}


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE,
                          text=True).stdout.strip()


def digest(files: Iterable[Path]) -> str:
    state = hashlib.sha256()
    for file in files:
        state.update(bytes(file) + file.read_bytes())
    return state.hexdigest()[:16]


def native_block_of(test: Path) -> Path:
    """It has the test's stem, by which ocamltest finds references and scripts."""
    return test.with_name(f"{test.name}-native")


def write_script(path: Path, body: str) -> None:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class Tree:
    """Everything under `folder` is made again when the package or this runner changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "root"
        self.tests = self.root / "testsuite/tests"
        self.ocamltest = self.root / "ocamltest/ocamltest"
        self.library = Path(output_of("ocamlopt", "-where"))
        self.package = Path(f"/usr/src/ocaml-source-{output_of('ocamlopt', '-version')}.tar")

    def prepare(self) -> dict[str, blocks.Kind]:
        """Returns every test, by its path among the tests."""
        if not self.package.exists():
            sys.exit(f"{self.package} is missing: install Debian's ocaml-source")
        recipe = ["tree.py", "blocks.py", "compiler.py", "native_once.ml"]
        version = digest([self.package, self.library / "libasmrun.a", *(HERE / f for f in recipe)])
        index = self.folder / f"index-{version}.json"
        if not index.exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.unpack()
            self.link_installed_compiler()
            self.build_ocamltest()
            self.build_testing_library()
            index.write_text(json.dumps(self.write_native_blocks()))
        return {name: blocks.Kind[kind] for name, kind in json.loads(index.read_text()).items()}

    def unpack(self) -> None:
        self.root.mkdir(parents=True)
        with tarfile.open(self.package) as package:
            upstream = package.extractfile(
                next(name for name in package.getnames() if name.endswith(".orig.tar.gz")))
            assert upstream
            subprocess.run(["tar", "--extract", "--gzip", "--no-same-owner", "--strip-components=1",
                            "--wildcards", "--no-wildcards-match-slash",
                            *(f"*/{member}" for member in UNPACKED)],
                           input=upstream.read(), cwd=self.root, check=True)

    def link_installed_compiler(self) -> None:
        compiler_library = self.library / "compiler-libs"
        links = {name: compiler_library for name in COMPILER_FOLDERS}
        links |= {"stdlib": self.library,
                  "otherlibs/systhreads": self.library / "threads",
                  "runtime/caml": self.library / "caml"}
        # These are installed among other files, which would hide modules of the standard library.
        for folder, pattern in PICKED_FILES.items():
            links |= {f"{folder}/{path.name}": path for path in self.library.glob(pattern)}
        links |= {name: Path(shutil.which(tool) or tool) for name, tool in TOOLS.items()}
        for name, target in links.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).symlink_to(target)
        # A test knows GCC only by its plain name.
        settings = (self.library / "Makefile.config").read_text()
        (self.root / "Makefile.config").write_text(re.sub(r"(?m)^CC=\S+-gcc", "CC=gcc", settings))
        # Some tests link this module alone, and it is installed only within an archive.
        output_of("ar", "x", compiler_library / "ocamlcommon.a", "config.o",
                  folder=self.root / "utils")
        stand_in = shlex.join([sys.executable, "-IBS", str(HERE / "compiler.py")])
        for name in ("ocamlopt", "ocamlopt.opt"):
            write_script(self.root / name, f'exec {stand_in} "$@"')
        # ocamltest takes the tree's tools for bytecode, but here they run by themselves.
        write_script(self.root / "runtime/ocamlrun",
                     f'case $1 in {shlex.quote(str(self.root))}/*) exec "$@" ;; esac\n'
                     'exec ocamlrun "$@"')

    def configuration(self, names: list[str]) -> dict[str, str]:
        """The installed compiler's settings, under the names that ocamltest has for them."""
        makefile = "\n".join([f"include {self.library}/Makefile.config", "mkexe = $(MKEXE)",
                              *(f"$(info {name}=$({name}))" for name in names), "all:;@:"])
        printed = subprocess.run(["make", "--silent", "--file=-"], input=makefile, check=True,
                                 stdout=subprocess.PIPE, text=True).stdout
        settings = dict(line.split("=", 1) for line in printed.splitlines())
        return settings | {"ocamlsrcdir": str(self.root), "unix": "Some true", "str": "true",
                           "systhreads": "true", "WITH_OCAMLDOC": "false",
                           "WITH_OCAMLDEBUG": "false"}

    def build_ocamltest(self) -> None:
        folder = self.ocamltest.parent
        template = (folder / "ocamltest_config.ml.in").read_text()
        placeholder = re.compile(r"%%(\w+)%%")
        settings = self.configuration(placeholder.findall(template))
        (folder / "ocamltest_config.ml").write_text(
            placeholder.sub(lambda match: settings[match[1]], template))
        (folder / "ocamltest_unix_real.ml").rename(folder / "ocamltest_unix.ml")
        (folder / "ocamltest_unix_dummy.ml").unlink()
        shutil.copy(HERE / "native_once.ml", folder)
        output_of("ocamllex", "-q", "tsl_lexer.mll", folder=folder)
        output_of("ocamlyacc", "tsl_parser.mly", folder=folder)
        # Modules register their tests as they start, so these two wait for all the others.
        last = ["options.mli", "options.ml", "main.mli", "main.ml"]
        sources = [path.name for path in folder.iterdir()
                   if path.suffix in (".ml", ".mli") and path.name not in last]
        output_of("ocamlopt", "-w", "-a", "-I", "+compiler-libs", "-ccopt", "-DCAML_INTERNALS",
                  "ocamlcommon.cmxa", "ocamlbytecomp.cmxa", "unix.cmxa", "run_unix.c",
                  "run_stubs.c", *output_of("ocamldep", "-sort", *sources, folder=folder).split(),
                  *last, "-o", self.ocamltest, folder=folder)

    def build_testing_library(self) -> None:
        for compiler, archive in (("ocamlc", "testing.cma"), ("ocamlopt", "testing.cmxa")):
            output_of(compiler, "-a", "-linkall", "testing.mli", "testing.ml", "-o", archive,
                      folder=self.root / "testsuite/lib")

    def write_native_blocks(self) -> dict[str, str]:
        kinds = {}
        for path in sorted(self.tests.rglob("*")):
            block = blocks.parse(path.read_text("latin-1")) if path.is_file() else None
            if block:
                kinds[str(path.relative_to(self.tests))] = block.kind().name
                if block.kind() is blocks.Kind.NATIVE:
                    native_block_of(path).write_text(block.native_half(path.name), "latin-1")
        return kinds
