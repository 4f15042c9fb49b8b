"""Latency against load as an SVG, with a panel for each workload and a line for each system."""

import math
from html import escape

Points = list[tuple[int, float]]

COLOURS = ["#0072b2", "#009e73", "#56b4e9", "#d55e00", "#e69f00", "#cc79a7", "#000", "#8c8c8c"]
PANEL_WIDTH, PANEL_HEIGHT, LEFT, TOP, GAP, LEGEND_ROW = 320, 200, 60, 60, 60, 20
TICKS_MS = [0.01, 0.1, 1, 10, 100, 1000]


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def pen(place: int, system: str) -> str:
    dashes = "" if system.startswith("lull:") else ' stroke-dasharray="5 3"'
    return f'fill="none" stroke="{COLOURS[place % len(COLOURS)]}" stroke-width="2"{dashes}'


def y_of(ms: float) -> float:
    share = math.log(max(ms, TICKS_MS[0]) / TICKS_MS[0], TICKS_MS[-1] / TICKS_MS[0])
    return PANEL_HEIGHT * (1 - min(share, 1))


def panel(workload: str, systems: dict[str, Points]) -> list[str]:
    fastest = max((rate for points in systems.values() for rate, _ in points), default=1)
    decade = 10 ** math.floor(math.log10(fastest))
    tick = next(step * decade for step in (0.2, 0.5, 1, 2) if fastest <= 5 * step * decade)
    scale = PANEL_WIDTH / (math.ceil(fastest / tick) * tick)
    parts = [text(PANEL_WIDTH / 2, -10, "middle", workload)]
    for ms in TICKS_MS:
        parts += [f'<path d="M0 {y_of(ms):.0f}H{PANEL_WIDTH}" stroke="#ddd"/>',
                  text(-8, y_of(ms) + 4, "end", f"{ms:g}")]
    parts += [text(step * tick * scale, PANEL_HEIGHT + 18, "middle", f"{step * tick / 1000:g}")
              for step in range(math.ceil(fastest / tick) + 1)]
    for place, (system, points) in enumerate(systems.items()):
        spots = [(round(rate * scale), round(y_of(ms))) for rate, ms in points]
        line = " ".join(f"{x},{y}" for x, y in spots)
        parts.append(f'<polyline points="{line}" {pen(place, system)}/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{COLOURS[place % len(COLOURS)]}"/>'
                  for x, y in spots]
    return parts


def load_chart(workloads: dict[str, dict[str, Points]]) -> str:
    systems = list(next(iter(workloads.values())))
    width = 2 * (LEFT + PANEL_WIDTH) + 20
    legend_top = TOP + (len(workloads) + 1) // 2 * (PANEL_HEIGHT + GAP)
    height = legend_top + (len(systems) + 2) // 3 * LEGEND_ROW
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(width / 2, 22, "middle",
                  "The application's p99.9 in ms, against the rate in thousands of steps a second")]
    for place, (workload, curves) in enumerate(workloads.items()):
        x, y = LEFT + place % 2 * (LEFT + PANEL_WIDTH), TOP + place // 2 * (PANEL_HEIGHT + GAP)
        parts += [f'<g transform="translate({x} {y})">', *panel(workload, curves), "</g>"]
    for place, system in enumerate(systems):
        x, y = LEFT + place % 3 * 240, legend_top + place // 3 * LEGEND_ROW
        parts += [f'<path d="M{x} {y - 4}h30" {pen(place, system)}/>',
                  text(x + 38, y, "start", system)]
    return "\n".join([*parts, "</svg>\n"])
