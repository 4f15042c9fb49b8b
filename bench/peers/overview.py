#!/usr/bin/env python3
"""The figures that compare all of lull's collectors with each other.

chart:    CPU time at full speed against p99.9 at the suite's rates, as an SVG and a table.
barriers: the mutator's time under each barrier, in a heap so large that nothing is collected.

$LULL names the lull binary.
"""

import argparse
import math
from pathlib import Path
from statistics import geometric_mean

from compare import faults, median, print_head, print_row, resized, shown, side_by_side
from load_chart import text
from systems import SUITE, Case, Result

COLLECTORS = ("epsilon", "marksweep", "semispace", "markcompact", "refcount", "incremental",
              "serial", "parnew", "parallel", "cms", "g1", "onthefly", "shenandoah", "zgc", "immix",
              "lxr")
WITH_TARGET = ("refcount", "incremental", "cms", "g1", "lxr")
SCALE, LATENCY_S = 0.25, 2

BARRIERS = {
    "none": "lull:epsilon",
    "card table, `serial`": "lull:serial,--young=700m",
    "remembering, `g1`": "lull:g1,--eden=550m",
    "field logging, `lxr`": "lull:lxr,--eden=550m",
    "sticky marks, `immix`": "lull:immix,--sticky",
    "loads, `shenandoah`": "lull:shenandoah,--start-occupancy=100",
    "colours, `zgc`": "lull:zgc,--start-occupancy=100",
}
# The live data stays in the cache, so that no misses hide the barriers.
UNCOLLECTED = [Case("splay", 1000, 1700, 0, 500_000, 0), Case("graph", 2000, 1700, 0, 2_500_000, 0)]

WIDTH, HEIGHT, LEFT, TOP, LINE = 640, 400, 70, 40, 13


def system_of(collector: str) -> str:
    target = "@2" * (collector in WITH_TARGET)
    return f"lull:{collector}{target}" + ",--heap=700m" * (collector == "epsilon")


def sound(systems: list[str], case: Case, runs: int) -> list[list[Result]]:
    results = side_by_side(systems, case, runs)
    if found := faults(results):
        raise SystemExit(f"{case.workload}: {found}")
    return list(results.values())


def means(cases: list[Case], path: str, runs: int) -> list[float]:
    systems = [system_of(collector) for collector in COLLECTORS]
    medians = [[median(each, path) or math.nan for each in sound(systems, case, runs)]
               for case in cases]
    return [geometric_mean(figures) for figures in zip(*medians)]


def scatter(points: dict[str, tuple[float, float]]) -> str:
    most = math.ceil(2 * max(cpu for cpu, _ in points.values()) + 0.5) / 2
    low = math.floor(math.log10(min(ms for _, ms in points.values())))
    high = math.ceil(math.log10(max(ms for _, ms in points.values())))

    def place(cpu: float, ms: float) -> tuple[float, float]:
        return LEFT + WIDTH * cpu / most, TOP + HEIGHT * (high - math.log10(ms)) / (high - low)

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH + LEFT + 30}" '
             f'height="{HEIGHT + TOP + 50}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, 22, "start", "The application's p99.9 in ms, against CPU time"),
             text(LEFT + WIDTH / 2, TOP + HEIGHT + 40, "middle", "CPU time over epsilon's")]
    for ms in (10.0**power for power in range(low, high + 1)):
        _, y = place(0, ms)
        parts += [f'<path d="M{LEFT} {y:.0f}h{WIDTH}" stroke="#ddd"/>',
                  text(LEFT - 8, y + 4, "end", f"{ms:g}")]
    parts += [text(place(half / 2, 1)[0], TOP + HEIGHT + 18, "middle", f"{half / 2:g}")
              for half in range(int(2 * most) + 1)]
    labels: list[tuple[float, float]] = []
    for name, point in sorted(points.items(), key=lambda item: -item[1][1]):
        x, y = place(*point)
        row = max([y, *(above + LINE for left, above in labels if abs(left - x) < 7 * LINE)])
        labels.append((x, row))
        parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="#0072b2"/>',
                  f'<path d="M{x:.0f} {y:.0f}L{x + 22:.0f} {row:.0f}" stroke="#0072b2"/>',
                  text(x + 24, row + 4, "start", name)]
    return "\n".join([*parts, "</svg>\n"])


def chart(options: argparse.Namespace) -> None:
    cases = [resized(SUITE[name], SCALE, 2.5) for name in ("cache", "graph")]
    cpu = means([case._replace(rate=0) for case in cases], "cpu_s", options.runs)
    latency = means([case._replace(ops=case.rate * LATENCY_S) for case in cases],
                    "latency_ms.p999", options.runs)
    points = {name: (seconds / cpu[0], ms) for name, seconds, ms in zip(COLLECTORS, cpu, latency)}
    print_head("collector", "CPU time over epsilon's", "p99.9, ms")
    for name, point in points.items():
        print_row(name, *map(shown, point))
    options.out.write_text(scatter(points))


def barriers(options: argparse.Namespace) -> None:
    columns = []
    for case in UNCOLLECTED:
        results = sound(list(BARRIERS.values()), case, options.runs)
        if any(sum(run["collections"].values()) for runs in results for run in runs):
            raise SystemExit(f"{case.workload}: a run was collected")
        times = [median(runs, "wall_s") or math.nan for runs in results]
        columns.append([f"{time / times[0]:.2f}" for time in times])
    print_head("barrier", *(f"`{case.workload}`" for case in UNCOLLECTED))
    for row in zip(BARRIERS, *columns):
        print_row(*row)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    figures = {"chart": chart, "barriers": barriers}
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("overview.svg"), help="for the chart")
    options = parser.parse_args()
    figures[options.figure](options)


if __name__ == "__main__":
    main()
