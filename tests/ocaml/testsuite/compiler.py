"""Stands in for ocamlopt under ocamltest, so that each step of a test is compiled only once.

The first call of a step runs the compiler, and keeps what it printed and the files that it wrote.
Later calls put those back. For lull, a step that made a program is then linked again.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# The runner's side of the arrangement: three folders, of which the last is set only for lull.
WORK = "LULL_TESTSUITE_WORK"
COMPILED = "LULL_TESTSUITE_COMPILED"
RELINKED = "LULL_TESTSUITE_RELINKED"

MAKE_NO_PROGRAM = {"-c", "-a", "-i", "-pack", "-shared", "-output-obj", "-stop-after"}
OBJECT_SUFFIXES = {".ml": ".cmx", ".c": ".o"}


def name_step(work: Path, arguments: list[str]) -> str:
    """A test may give the same command twice, with other files in place."""
    command = hashlib.sha256(repr((os.getcwd(), arguments)).encode()).hexdigest()[:16]
    with open(work / "steps", "a+") as steps:
        print(command, file=steps)
        steps.seek(0)
        return f"{command}-{steps.read().count(command)}"


def modification_times(folder: Path) -> dict[Path, int]:
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")
            if path.is_file() and not path.is_symlink()}


def record(step: Path, work: Path, arguments: list[str]) -> None:
    before = modification_times(work)
    result = subprocess.run(["ocamlopt", *arguments], stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
    (step / "files").mkdir(parents=True, exist_ok=True)
    for path, time in modification_times(work).items():
        if before.get(path) != time:
            kept = step / "files" / path.relative_to(work)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, kept)
    (step / "output").write_bytes(result.stdout)
    (step / "status").write_text(str(result.returncode))


def with_objects(arguments: list[str]) -> Iterator[str]:
    """The same arguments, with each source replaced by what was compiled from it."""
    for previous, argument in zip(["", *arguments], arguments):
        stem, suffix = os.path.splitext(argument)
        if previous == "-impl":
            suffix = ".ml"
        if argument != "-impl" and suffix != ".mli":
            yield stem + OBJECT_SUFFIXES.get(suffix, suffix)


def relink(program: Path, kept: Path, arguments: list[str]) -> None:
    if kept.exists():
        shutil.copy(kept, program)
        return
    command = ["ocamlfind", "ocamlopt", "-package", "lull", "-linkpkg", *with_objects(arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"linking with lull failed: {' '.join(command)}\n{result.stdout}{result.stderr}")
    if b"lull_" not in program.read_bytes():
        sys.exit(f"{program.name} has none of lull's symbols, so it would test the stock collector")
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, kept.with_suffix(".part"))
    kept.with_suffix(".part").rename(kept)


def main(arguments: list[str]) -> int:
    work = Path(os.environ[WORK])
    name = name_step(work, arguments)
    step = Path(os.environ[COMPILED], name)
    if (step / "status").exists():
        shutil.copytree(step / "files", work, dirs_exist_ok=True)
    else:
        record(step, work, arguments)
    status = int((step / "status").read_text())
    if RELINKED in os.environ and status == 0 and MAKE_NO_PROGRAM.isdisjoint(arguments):
        outputs = [value for flag, value in zip(arguments, arguments[1:]) if flag == "-o"]
        relink(Path(outputs[-1] if outputs else "a.out"), Path(os.environ[RELINKED], name),
               arguments)
    sys.stdout.buffer.write((step / "output").read_bytes())
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
