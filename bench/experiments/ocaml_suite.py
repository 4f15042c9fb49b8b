#!/usr/bin/env python3
"""Run the OCaml suite by turns with the best OCAMLRUNPARAM that fits in about the same memory.

Which settings fit is known only from runs, so no sweep file can list them.

$LULL names the lull binary.
"""

import argparse
import json
import os
import subprocess
from statistics import geometric_mean, median
from typing import Any, Callable

Result = dict[str, Any]

LULL = os.environ.get("LULL", "build/lull")
PROGRAMS = "ocamlopt,coqc,why3,frama-c,js_of_ocaml"
STOCK = "--collector=stock"
# Each is a minor heap in words, and space overheads from the fastest down.
MINOR_HEAPS = {"256k": [200, 160], "1M": [200, 120, 80], "4M": [200, 120, 80], "32M": [200]}


def run(program: str, flags: str) -> Result:
    command = [LULL, "run", *program.split(), "--json", "--show-output=off", *flags.split()]
    result: Result = json.loads(subprocess.check_output(command))
    return result


def by_turns(program: str, systems: list[str], runs: int) -> list[list[Result]]:
    rounds = [[run(program, flags) for flags in systems] for _ in range(runs)]
    if len({result["checksum"] for results in rounds for result in results}) != 1:
        raise SystemExit(f"{program}: the outputs differ")
    return [list(results) for results in zip(*rounds)]


def wall(result: Result) -> float:
    return float(result["wall_s"])


def cpu(result: Result) -> float:
    return float(result["cpu_s"])


def megabytes(result: Result) -> float:
    return float(result["program"]["max_rss_bytes"]) / 2**20


def middle(results: list[Result], figure: Callable[[Result], float]) -> float:
    return median(map(figure, results))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def tunings_that_fit(program: str) -> list[str]:
    """For each minor heap, the most overhead that fits in the memory that lull is allowed."""
    usual = megabytes(run(program, STOCK))
    fitting = []
    for minor, overheads in MINOR_HEAPS.items():
        for overhead in overheads:
            flags = f"{STOCK} --ocamlrunparam=s={minor},o={overhead}"
            if megabytes(run(program, flags)) <= max(1.15 * usual, usual + 8):
                fitting.append(flags)
                break
    return fitting


def compare_defaults(programs: list[str], arguments: argparse.Namespace) -> None:
    head("program", "stock: s", "MiB", "lull: wall", "CPU", "memory", "best `OCAMLRUNPARAM`",
         "wall against that")
    ratios = []
    for program in programs:
        stocks = [STOCK] + (tunings_that_fit(program) if arguments.tune else [])
        lull, *tuned = by_turns(program, [arguments.flags, *stocks], arguments.runs)
        best = min(range(len(tuned)), key=lambda index: middle(tuned[index], wall))
        against = [(tuned[0], wall), (tuned[0], cpu), (tuned[0], megabytes), (tuned[best], wall)]
        ratios.append([middle(lull, each) / middle(stock, each) for stock, each in against])
        cells = [f"{ratio:.2f}" for ratio in ratios[-1]]
        row(program, f"{middle(tuned[0], wall):.2f}", f"{middle(tuned[0], megabytes):.0f}",
            *cells[:3], stocks[best].partition("param=")[2] or "none", cells[3])
    means = [f"{geometric_mean(column):.2f}" for column in zip(*ratios)]
    row("geometric mean", "", "", *means[:3], "", means[3])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", default=PROGRAMS)
    parser.add_argument("--inputs", default="small,large")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--flags", default="", help="for lull")
    parser.add_argument("--tune", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    programs = [f"{program} --input={size}" for program in arguments.programs.split(",")
                for size in arguments.inputs.split(",")]
    compare_defaults(programs, arguments)


if __name__ == "__main__":
    main()
