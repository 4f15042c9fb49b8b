"""Each way of getting lull, used from outside the checkout. It needs a built build/lull."""

import contextlib
import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
RIGHT_SUM = "sum 9999500500\n"
LIBRARY_MODULES = ("liburcu-bp", "jemalloc", "hwloc", "libxxhash")
# Others are built only where their packages are installed.
PROGRAMS = {"ocamlopt", *(path.stem for path in BUILD.glob("libexec/lull/*.stock"))}
HOSTS = """
    foreach(source embedding.c embedding.cpp own_malloc.c own_malloc.cpp)
      foreach(library lull static)
        add_executable(${source}.${library} ${source})
        target_link_libraries(${source}.${library} lull::${library})
      endforeach()
    endforeach()"""


def output_of(*words: str | Path, **variables: str) -> str:
    done = subprocess.run(words, env={**os.environ, **variables}, capture_output=True, text=True,
                          check=False)
    if done.returncode:
        raise AssertionError(f"{words}: exit {done.returncode}: {done.stdout}{done.stderr}")
    return done.stdout


def needed_by(program: str | Path) -> set[str]:
    return set(re.findall(r"NEEDED.*\[(.*?)\.so", output_of("readelf", "--dynamic", program)))


def commit_a_copy(folder: str) -> None:
    """Of the work tree, so that what is not yet committed is tested too."""
    for name in output_of("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, Path(folder, name))
    for words in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Copy"]):
        output_of("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost",
                  "-c", "commit.gpgsign=false", *words)


class Routes(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        for name, suffix in itertools.product(("embedding", "own_malloc"), ("c", "cpp")):
            shutil.copy(ROOT / f"tests/examples/{name}.c", f"{name}.{suffix}")

    def check_hosts(self, getting_lull: str, *definitions: str) -> None:
        """pkg-config is left with the library's own modules, as on a machine without the tool's."""
        Path("modules").mkdir()
        wanted = list(LIBRARY_MODULES)
        for module in wanted:
            shutil.copy(output_of("pkg-config", "--path", module).strip(), "modules")
            needs = output_of("pkg-config", "--print-requires", "--print-requires-private", module)
            wanted += {line.split()[0] for line in needs.splitlines()} - set(wanted)
        Path("CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.25)\nproject(host C CXX)\n{getting_lull}{HOSTS}")
        output_of("cmake", "-G", "Ninja", "-B", "out", *definitions,
                  PKG_CONFIG_LIBDIR=os.path.abspath("modules"), PKG_CONFIG_PATH="")
        output_of("cmake", "--build", "out")
        for variant in ("c.lull", "c.static", "cpp.lull", "cpp.static"):
            self.assertEqual(output_of(f"out/embedding.{variant}"), RIGHT_SUM)
            output_of(f"out/own_malloc.{variant}")
            self.assertNotRegex(output_of("ldd", f"out/embedding.{variant}"),
                                "libglib|libgsl|libjansson|libbenchmark|libgc[.]")

    def check_tool(self, tool: Path) -> None:
        for collector in ("cms", "g1"):
            self.assertIn("checksum", output_of(tool, "run", "cache", f"--collector={collector}",
                                                "--size=2000", "--warmup=0", "--ops=20000"))
        self.assertIn(os.getcwd(), re.findall("liblull.*", output_of("ldd", tool))[0])

    def check_program(self, prefix: Path, name: str, collector: str = "g1") -> str:
        """Returns its checksum."""
        brief = ["--size=1000", "--warmup=0", "--ops=1000"] if name == "service" else []
        result = json.loads(output_of(prefix / "bin/lull", "run", name, "--json", *brief,
                                      f"--collector={collector}"))
        self.assertTrue(Path(result["program"]["command"][0]).is_relative_to(prefix))
        self.assertGreater(result["allocated_bytes"], 0)
        return str(result["checksum"])

    def check_prefix(self, prefix: Path) -> None:
        self.check_tool(prefix / "bin/lull")
        self.check_hosts("find_package(lull REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
        [package] = prefix.glob("lib*/**/lull.pc")
        flags = output_of("pkg-config", "--cflags", "--libs", package).split()
        output_of("cc", "embedding.c", *flags, f"-Wl,-rpath,{package.parents[1]}", "-o", "host")
        self.assertEqual(output_of("./host"), RIGHT_SUM)
        flags = output_of("pkg-config", "--cflags", "--libs", "--static", package).split()
        output_of("c++", "own_malloc.cpp", "-o", "static_host",
                  *("-l:liblull.a" if flag == "-llull" else flag for flag in flags))
        output_of("./static_host")

    def test_the_debian_package(self) -> None:
        # Compressing the OCaml programs would take most of the test's time.
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packed",
                  "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none")
        [package] = Path("packed").glob("*.deb")
        output_of("dpkg-deb", "--extract", package, "root")
        prefix = Path("root/usr").resolve()
        self.check_prefix(prefix)

        checksums = {name: self.check_program(prefix, name) for name in PROGRAMS}
        self.assertEqual(self.check_program(prefix, "ocamlopt", "stock"), checksums["ocamlopt"])
        self.assertIn("ocaml-compiler-libs",
                      output_of("dpkg-deb", "--field", package, "Recommends"))
        (prefix / "libexec/lull/inputs/ctype.ml").unlink()
        with self.assertRaisesRegex(AssertionError, "ctype.ml is missing\n.*Debian's ocaml"):
            self.check_program(prefix, "ocamlopt")

        depends = {each.split()[0] for each
                   in output_of("dpkg-deb", "--field", package, "Depends").split(",")}
        self.assertLessEqual({"liburcu-dev", "libjemalloc-dev", "libhwloc-dev", "libcairo2"},
                             depends)
        [library] = prefix.glob("lib*/**/liblull.so")
        for name in (needed_by(library) | needed_by(prefix / "bin/lull")) - {"liblull"}:
            owners = re.findall(r"^[^:]+", output_of("dpkg", "--search", f"*/{name}.so.*"), re.M)
            self.assertTrue(depends & set(owners), name)
        self.assertNotIn("lull", depends)
        self.assertIn("ldconfig", output_of("dpkg-deb", "--info", package, "postinst"))

    def test_a_moved_prefix(self) -> None:
        output_of("cmake", "--install", BUILD, "--prefix", "installed")
        prefix = Path("installed").rename("moved").resolve()
        self.check_prefix(prefix)

        commands = re.findall(r"^  ([a-z]+)", output_of(prefix / "bin/lull", "--help"), re.M)
        page = output_of("man", "--local-file", prefix / "share/man/man1/lull.1")
        for command in commands:
            self.assertRegex(page, rf"(?m)^ +{command}\b")
        for typed, offered in (("''", set(commands)), ("run ca", {"cache"}),
                               ("run cache --collector = g", {"g1"}), ("check cm", {"cms"}),
                               ("run cache --pause-t", {"--pause-target="})):
            self.assertEqual(offered, set(output_of("bash", "-c", f"""
                source {prefix}/share/bash-completion/completions/lull
                COMP_WORDS=({prefix}/bin/lull {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                _lull; echo "${{COMPREPLY[@]}}" """).split()), typed)

    def test_an_object_model_from_a_moved_prefix(self) -> None:
        output_of("cmake", "--install", BUILD, "--prefix", "installed")
        prefix = Path("installed").rename("moved").resolve()
        for source in ("tests/hosted/tagged.h", "tests/examples/hosting.c",
                       "docs/examples/generational/collector.c"):
            shutil.copy(ROOT / source, ".")
        Path("CMakeLists.txt").write_text("""
            cmake_minimum_required(VERSION 3.25)
            project(runtime C)
            find_package(lull REQUIRED)
            lull_add_model(lull_tagged tagged.h)
            add_executable(runtime hosting.c)
            target_link_libraries(runtime PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,lull_tagged>)
            set_target_properties(runtime PROPERTIES ENABLE_EXPORTS ON)
            lull_add_collector(mine collector.c MODELS tagged.h)""")
        output_of("cmake", "-G", "Ninja", "-B", "out", "-DCMAKE_BUILD_TYPE=Debug",
                  f"-DCMAKE_PREFIX_PATH={prefix}")
        output_of("cmake", "--build", "out")
        for collector in ("cms", "g1", "out/mine.so"):
            self.assertEqual(output_of("out/runtime", collector), "sum 999499500\n")

    def test_a_git_url(self) -> None:
        commit_a_copy("origin")
        self.check_hosts(f"""
            include(FetchContent)
            FetchContent_Declare(lull GIT_REPOSITORY file://{os.getcwd()}/origin GIT_TAG main)
            FetchContent_MakeAvailable(lull)""")
        output_of("cmake", "-B", "out", "-DLULL_TOOL=ON")
        output_of("cmake", "--build", "out", "--parallel", str(os.cpu_count()), "--target", "lull",
                  "lull_ocaml_ocamlopt")
        self.check_tool(Path("out/_deps/lull-build/lull"))

        output_of("cmake", "--install", "out", "--prefix", "installed")
        shutil.rmtree("out")
        shutil.rmtree("origin")
        self.check_program(Path("installed").resolve(), "ocamlopt")

    def test_the_library_is_versioned_and_exports_only_its_own_names(self) -> None:
        library = BUILD / "liblull.so"
        self.assertRegex(output_of("readelf", "--dynamic", library), r"SONAME.*liblull\.so\.\d")
        symbols = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
        symbols += output_of("nm", "--extern-only", "--defined-only", "--just-symbols",
                             BUILD / "liblull.a").split()
        self.assertEqual(symbols.count("lull_heap_create"), 2)
        self.assertEqual([name for name in symbols if not name.startswith("lull_")], [])


if __name__ == "__main__":
    unittest.main()
