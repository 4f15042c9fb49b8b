"""The code in the docs is code that the tests build."""

import os
import re
import runpy
import subprocess
import unittest

from modules import INCLUDES, ROOT


def code_in(page: str) -> list[str]:
    return re.findall(r"```c\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


class Docs(unittest.TestCase):
    def test_the_embedding_guide_shows_the_compiled_example(self) -> None:
        self.assertEqual(code_in("embedding.md"),
                         [(ROOT / "tests/examples/embedding.c").read_text()])

    def test_the_tutorial_quotes_the_examples(self) -> None:
        examples = "".join(path.read_text() for path in ROOT.glob("docs/examples/*/*.[ch]"))
        snippets = code_in("tutorial.md")
        self.assertTrue(snippets)
        for snippet in snippets:
            self.assertTrue(snippet in examples, snippet)

    def test_links_lead_somewhere(self) -> None:
        for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
            for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_the_reference_pages_are_up_to_date(self) -> None:
        pages = runpy.run_path(str(ROOT / "bench/generators/references.py"))["pages"]()
        for name, text in pages.items():
            self.assertEqual((ROOT / "docs/reference" / name).read_text(), text, "run ./dev docs")

    def test_the_chart_shows_the_published_figures(self) -> None:
        chart = runpy.run_path(str(ROOT / "bench/generators/chart.py"))["chart"]()
        self.assertEqual((ROOT / "docs/latency.svg").read_text(), chart, "run ./dev docs")

    def test_the_reference_pages_name_each_function(self) -> None:
        pages = "".join(path.read_text() for path in ROOT.glob("docs/reference/*.md"))
        # A model takes the place of the default one, and hosting.md lists what it defines.
        source = "".join(f'#include "{path}"\n' for path in ROOT.glob("*/include/lull/**/*.h")
                         if path.parent.name not in ("models", "detail"))
        code = subprocess.check_output([os.environ["CC"], "-E", "-P", *INCLUDES, "-"], text=True,
                                       input=source)
        names = set(re.findall(r"\b(lull_\w+)\(", re.sub(r"typedef[^;{]*;", "", code)))
        insides = "".join(path.read_text() for path in ROOT.glob("core/include/lull/kit/detail/*"))
        names -= set(re.findall(r"^\w.*\b(lull_\w+)\(", insides, re.M))
        self.assertEqual(names - set(re.findall(r"(lull_\w+)[(`]", pages)), set())
