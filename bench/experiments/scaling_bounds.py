#!/usr/bin/env python3
"""What bounds scaling, as far as a small machine can show it: docs/performance.md has the tables.

$LULL names the lull binary.
"""

import json
import os
import subprocess
from statistics import median
from typing import Any

LULL = os.environ.get("LULL", "build/lull")
RUNS = 3
# Each has the live data of its reference workload, divided between the mutators.
CROWDS = {"cache": "--size=8k --warmup=10k --ops=30k", "graph": "--size=8k --warmup=40k --ops=100k"}
CROWD = "--threads=64 --workers=64 --heap=320M --contention"
# Such an eden has over 64 MiB of survivors.
SURVIVORS = "--collector=parallel --heap=2G --eden=512M --max-age=0"


def run(words: str) -> Any:
    return json.loads(subprocess.check_output([LULL, "run", "--json", *words.split()]))


def phases(result: Any, kind: str, phase: str = "") -> list[Any]:
    return [each for each in result["contention"]["phases"]
            if each["kind"] == kind and phase in ("", each["phase"])]


def serial_percent(accounts: list[Any]) -> float:
    return float(100 * sum(each["serial_ms"] for each in accounts)
                 / sum(each["work_ms"] for each in accounts))


def print_locks() -> None:
    print("| collector | workload | busiest lock | held, of the mutators' CPU time |")
    print("|---|---|---|---|")
    for collector in ("parallel", "cms", "g1", "onthefly", "zgc"):
        for workload, sizes in CROWDS.items():
            shares: dict[str, list[float]] = {}
            for _ in range(RUNS):
                result = run(f"{workload} {sizes} {CROWD} --collector={collector}")
                for lock in result["contention"]["locks"]:
                    shares.setdefault(lock["name"], []).append(lock["share_of_mutators"])
            shares.pop("world")
            name = max(shares, key=lambda each: median(shares[each]))
            print(f"| `{collector}` | `{workload}` | {name} | {median(shares[name]):.2%} |")


def print_serial_parts() -> None:
    print("\n| work | workload | serial part |\n|---|---|---|")
    for title, flags, kind, phase in (
            ("concurrent marking", "--collector=cms --stress-cycles", "concurrent", "mark"),
            ("a full collection", "--collector=markcompact", "full", ""),
            ("a young pause", SURVIVORS, "young", "")):
        for workload, sizes in CROWDS.items():
            parts = [serial_percent(phases(run(f"{workload} {sizes} {CROWD} {flags}"), kind, phase))
                     for _ in range(RUNS)]
            print(f"| {title} | `{workload}` | {median(parts):.1f}% |")


def print_speed_ups() -> None:
    print("\n| phase | workload | two workers against one |\n|---|---|---|")
    for phase, collector in (("mark", "marksweep --heap=320M"), ("copy", "semispace --heap=640M")):
        for workload, ops in (("cache", "500k"), ("graph", "5m")):
            words = f"{workload} --size=500k --warmup=0 --ops={ops} --collector={collector}"
            times = [[run(f"{words} --workers={workers}")["pause_phases"][phase]["p50"]
                      for workers in (1, 2)] for _ in range(RUNS)]
            one, two = (float(median(each)) for each in zip(*times))
            print(f"| {phase} | `{workload}` | {one / two:.2f} |")


if __name__ == "__main__":
    print_locks()
    print_serial_parts()
    print_speed_ups()
