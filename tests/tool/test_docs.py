"""The code in the docs is code that the tests build."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Docs(unittest.TestCase):
    def test_the_embedding_guide_shows_the_compiled_example(self) -> None:
        shown = re.findall(r"```c\n(.*?)```", (ROOT / "docs/embedding.md").read_text(), re.S)
        self.assertEqual(shown, [(ROOT / "tests/examples/embedding.c").read_text()])
