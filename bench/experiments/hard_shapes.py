#!/usr/bin/env python3
"""Runs the hard shapes, and prints their pauses, stalls and utilisation as a table."""

import argparse
import bisect
import itertools
import json
import os
import subprocess
from typing import Any

WINDOW_NS = 20_000_000

# Each heap is about 2.5 times the live data, and each run fills it several times.
SHAPES = {
    "half-region": "buffers --buffer-size=32k --size=4000 --heap=320m --warmup=10k --ops=60k",
    "one-region": "buffers --buffer-size=64k --size=2000 --heap=320m --warmup=5k --ops=30k",
    "tables": "tables --size=100m --heap=320m --warmup=1m --ops=8m",
    "tables-in-arrays": "tables --page=0 --size=100m --heap=320m --warmup=1m --ops=8m",
    "sleepers": "sleepers --sleepers=2000 --size=1m --heap=200m --warmup=2m --ops=12m",
    "roots": "roots --size=1m --heap=320m --warmup=1m --ops=6m",
    "popular": "popular --size=1m --heap=180m --warmup=2m --ops=12m",
    "fragments": "fragments --size=192m --heap=320m --ops=8000",  # 60% of it is live.
    "survival-jump": "synthetic --size=100m --heap=256m --survival=1 --phase-survival=100"
                     " --phase-steps=300k --warmup=0 --ops=2m",
    "rate-jump": "synthetic --size=100m --heap=256m --allocation-rate=100m --phase-rate=1000"
                 " --phase-steps=300k --warmup=0 --ops=1200k",
    "weak": "references --kind=weak --die-together --size=1m --heap=400m --ops=10m",
    "finalizable": "references --kind=finalizable --die-together --size=1m --heap=400m --ops=10m",
    # Last, as a virtual machine may stop its cores while it gives their gigabytes back to its host.
    "array": "array --size=50m --heap=1200m --warmup=2m --ops=24m",
    "list": "list --size=10m --heap=2100m --warmup=0 --ops=40m",
}


def least_utilisation(spans: list[tuple[int, int]]) -> float:
    """The mutator's least share of any window, given the (start, length) of what stopped it."""
    merged: list[list[int]] = []
    for start, length in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], start + length)
        else:
            merged.append([start, start + length])
    starts = [start for start, _ in merged]
    before = [0, *itertools.accumulate(end - start for start, end in merged)]

    def lost_until(time: int) -> int:
        count = bisect.bisect_right(starts, time)
        return before[count] - max(merged[count - 1][1] - time, 0) if count else 0

    # The worst window starts where a span does.
    worst = max((lost_until(start + WINDOW_NS) - lost_until(start) for start in starts), default=0)
    return 1 - worst / WINDOW_NS


def utilisation_of(timeline: Any) -> float:
    pauses = list(zip(timeline["pauses"]["start_ns"], timeline["pauses"]["ns"]))
    stalls = timeline["stalls"]
    by_thread: dict[int, list[tuple[int, int]]] = {}
    for thread, start, length in zip(stalls["thread"], stalls["start_ns"], stalls["ns"]):
        by_thread.setdefault(thread, []).append((start, length))
    # A thread's stalls add to the pauses, so only those that stall the most can be the worst.
    most = sorted(by_thread.values(), key=lambda own: -sum(length for _, length in own))[:8]
    return min(least_utilisation(pauses + own) for own in most or [[]])


def row(name: str, collector: str, flags: list[str]) -> str:
    command = [os.environ.get("LULL", "build/lull"), "run", *SHAPES[name].split(), *flags,
               f"--collector={collector}", "--json", "--timeline"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return f"| {name} | {collector} | {done.stderr.splitlines()[0]} |"
    result = json.loads(done.stdout)
    pauses, counts = result["pause_ms"], result["collections"]
    within = min((kind["within_target"] for kind in result["pause_kinds"].values()), default=1)
    in_target = pauses["within_target"] if pauses["count"] else 1
    return (f"| {name} | {collector} | {result['wall_s']:.1f} | {pauses['count']} "
            f"| {in_target:.1%} | {within:.1%} | {pauses['max'] or 0:.2f} "
            f"| {result['stall_ms']['max'] or 0:.2f} | {utilisation_of(result['timeline']):.0%} "
            f"| {counts['concurrent']} | {counts['full']} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to lull run.")
    parser.add_argument("--shapes", default=",".join(SHAPES))
    parser.add_argument("--collectors", default="cms,g1,onthefly")
    chosen, flags = parser.parse_known_args()
    print("| shape | collector | wall s | pauses | in target | worst kind | longest ms "
          "| longest stall ms | least of 20 ms | cycles | full |\n" + "|---" * 11 + "|")
    for name, collector in itertools.product(chosen.shapes.split(","),
                                             chosen.collectors.split(",")):
        print(row(name, collector, ["--pause-target=2ms", *flags]), flush=True)


if __name__ == "__main__":
    main()
