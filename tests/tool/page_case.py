"""What the tests of the report's page do to it, in either browser."""

import json
from typing import Any

from browser import Browser
from firefox import Firefox
from records import MS, ReportCase, record


def run_with_phases(kind: str, phases: dict[str, int], **config: str) -> Any:
    """It has one pause, at 5 ms, whose phases take those times in ms."""
    run = record([(5 * MS, sum(phases.values()) * MS)], (), 1, 1, **config)
    timeline = run["result"]["timeline"]
    timeline["names"] = [kind]
    timeline["pauses"]["phase_ns"] = {name: [ms * MS] for name, ms in phases.items()}
    return run


def frame_of(title: str) -> str:
    return f"""[...document.querySelectorAll("canvas")]
        .find(canvas => canvas.ariaLabel === {json.dumps(title)}).closest("figure")"""


class PageCase(ReportCase):
    browser: Browser | Firefox

    def show(self, *folders: str, at: str = "") -> None:
        self.report(*folders)
        self.browser.open(self.page, at)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.evaluate("document.title"), "lull report")
        self.assertEqual(self.browser.complaints(), [])
        if isinstance(self.browser, Browser):
            self.assertEqual(self.browser.requests(), [self.page.as_uri()])

    def choose(self, control: str, index: int) -> None:
        self.browser.evaluate(f"""(select => {{
            select.selectedIndex = {index};
            select.dispatchEvent(new Event("change"));
        }})(document.getElementById("{control}"))""")

    def text(self, selector: str) -> str:
        return str(self.browser.evaluate(f"document.querySelector('{selector}').textContent"))

    def titles(self) -> list[str]:
        """Of the charts that have something to draw."""
        return list(self.browser.evaluate(
            "[...document.querySelectorAll('canvas')].map(canvas => canvas.ariaLabel)"))

    def of_chart(self, title: str, expression: str) -> Any:
        """Draws the chart. The expression knows it as `chart`."""
        return self.browser.evaluate(f"""(frame => {{
            frame.draw();
            const chart = Chart.getChart(frame.querySelector("canvas"));
            return {expression};
        }})({frame_of(title)})""")

    def series(self, title: str, member: str = "data") -> Any:
        """The points, or another member, of each series."""
        return dict(self.of_chart(
            title, f"chart.data.datasets.map(each => [each.label, each.{member}])"))

    def saved(self, title: str, button: int) -> tuple[str, str]:
        """The name of the file that the chart's button offers, and the data in its URL."""
        name, url = self.browser.evaluate(f"""((frame, link) => {{
            HTMLAnchorElement.prototype.click = function () {{ link = this; }};
            frame.querySelectorAll("button")[{button}].click();
            return [link.download, link.href];
        }})({frame_of(title)})""")
        return name, url.split(",", 1)[1]
