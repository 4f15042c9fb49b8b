"""Holds object files to the layers of docs/architecture.md: none may use a symbol, or its source
include a private header, from a layer above its own. The argument is a file that lists them."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["platform", "policy", "memory", "telemetry", "settings", "objects", "threads", "tracing",
          "spaces", "control", "hotspot", "heap", "leaks", "barriers", "library", "collectors"]


def layer_of(path: str) -> str:
    """An object's path ends in its source's, from some folder on."""
    folders = Path(re.sub(r"CMakeFiles/[^/]+/", "", path)).parent.parts
    start = max(at for at, each in enumerate(folders) if each in ("core", "barriers", "collectors"))
    return folders[start + (folders[start] == "core")]


def is_above(one: str, other: str) -> bool:
    return LAYERS.index(one) > LAYERS.index(other)


def symbols(objects: list[str], choice: str) -> Iterator[tuple[str, str]]:
    listing = subprocess.check_output(["nm", "--portability", "--print-file-name", "--extern-only",
                                       choice, *objects], text=True)
    for path, symbol in re.findall(r"^(.*): (lull_\w+) ", listing, re.M):
        yield path, symbol


def calls_upward(objects: list[str]) -> Iterator[str]:
    homes = {symbol: layer_of(path) for path, symbol in symbols(objects, "--defined-only")}
    for path, symbol in symbols(objects, "--undefined-only"):
        if is_above(homes.get(symbol, LAYERS[-1]), layer_of(path)):
            yield f"{layer_of(path)}: {Path(path).stem} uses {symbol}, of {homes.get(symbol)}"


def includes_upward() -> Iterator[str]:
    for path in sorted((ROOT / "core").glob("**/*.[ch]")):
        own = path.relative_to(ROOT / "core").parts[0]
        for other in re.findall(r'^#include "(\w+)/', path.read_text(), re.M):
            if own == "include" or is_above(other, own):
                yield f"{own}: {path.name} includes a header of {other}"


if __name__ == "__main__":
    faults = [*calls_upward(Path(sys.argv[1]).read_text().splitlines()), *includes_upward()]
    sys.exit("\n".join(faults) or None)
