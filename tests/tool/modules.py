"""Builds modules straight from source, with changes, to test how lull treats faulty ones."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDES = [f"-I{ROOT / folder / 'include'}" for folder in ("core", "barriers", "workloads")]
# Some planted faults reach into the state of reference processing.
INSIDES = ["-include", "lull/kit/detail/references.h"]
SOURCES = {path.name: path for parent in ("collectors", "docs/examples")
           for path in (ROOT / parent).iterdir() if path.is_dir()}


def compile_module(folder: Path) -> str:
    sources = [path for path in folder.glob("*.c") if path.name != "test.c"]
    module = folder / "module.so"
    subprocess.run([os.environ["CC"], "-shared", "-fPIC", "-w", "-D_GNU_SOURCE", f"-I{folder}",
                    *INCLUDES, *INSIDES, *sources, "-o", module], check=True)
    return str(module)


def altered(scratch: str, collector: str, old: str, new: str, kit_header: str = "") -> str:
    """A copy of a collector, or of a kit header for it, with the one `old` replaced by `new`."""
    folder = Path(shutil.copytree(SOURCES[collector], Path(scratch) / collector))
    if kit_header:
        (folder / "lull/kit" / kit_header).parent.mkdir(parents=True)
        shutil.copy(ROOT / "core/include/lull/kit" / kit_header, folder / "lull/kit" / kit_header)
    return altered_again(str(folder / "module.so"), old, new)


def altered_again(module: str, old: str, new: str) -> str:
    folder = Path(module).parent
    files = [path for path in folder.rglob("*.[ch]") if old in path.read_text()]
    if [path.read_text().count(old) for path in files] != [1]:
        raise AssertionError(f"{folder.name} does not have exactly one {old!r}")
    files[0].write_text(files[0].read_text().replace(old, new))
    return compile_module(folder)
