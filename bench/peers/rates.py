"""The search of `lull maxrate`, for any system."""

import math
from statistics import median

from systems import Case, Result, measure

PRECISION = 1.1


class Curve:
    """One system's p99.9 against the rate, measured where a search needs it.

    Every run takes the same steps. The searches for several bounds share their runs, and go no
    lower than the case's own rate.
    """

    def __init__(self, system: str, case: Case, repeat: int) -> None:
        self.system, self.case, self.repeat = system, case, repeat
        self.runs: list[Result] = []
        self.latencies: dict[int, list[float]] = {}
        self.full_speed = int(case.ops / self.run(0).get("wall_s", math.inf))

    def run(self, rate: int) -> Result:
        self.runs.append(measure(self.system, self.case._replace(rate=rate)))
        return self.runs[-1]

    def keeps(self, bound_ms: float, rate: int, times: int = 1) -> bool:
        seen = self.latencies.setdefault(rate, [])
        while len(seen) < times and max(seen, default=0) <= bound_ms:
            result = self.run(rate)
            has_latency = "error" not in result and not result["saturated"]
            seen.append(result["latency_ms"]["p999"] if has_latency else math.inf)
        return max(seen) <= bound_ms

    def highest_rate(self, bound_ms: float) -> int | None:
        missed, step = self.full_speed, 2.0
        while missed > self.case.rate:
            kept = max(int(missed / step), self.case.rate)
            if not self.keeps(bound_ms, kept):
                missed, step = kept, min(step * step, 2)
                continue
            while missed > PRECISION * kept + 1:
                rate = math.ceil(math.sqrt(kept * missed))
                kept, missed = (rate, missed) if self.keeps(bound_ms, rate) else (kept, rate)
            if self.keeps(bound_ms, kept, self.repeat):
                return kept
            missed, step = kept, PRECISION
        return None

    def points(self) -> list[tuple[int, float]]:
        """The median at each rate that saturated no run."""
        return sorted((rate, median(seen)) for rate, seen in self.latencies.items()
                      if max(seen) < math.inf)
