"""lull minheap, against `lull run` at the sizes that it names."""

import json
import shutil
from typing import Any

from command import COLLECTORS, lull
from modules import SOURCES, compile_module
from sweeps import TINY, SweepCase, queue_that_does


class Minheap(SweepCase):
    def found(self, *words: str) -> list[Any]:
        done = lull("minheap", *TINY, "--json", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_the_answer_is_enough_and_the_next_size_down_is_not(self) -> None:
        # This collector has no threads of its own, so a heap either always suffices or never does.
        plug_in = compile_module(shutil.copytree(SOURCES["starter"], self.scratch / "starter"))
        found, = self.found("ring", f"--collector={plug_in}", "--precision=0", "--repeat=2")
        self.assertEqual(found["heap_bytes"] - found["too_small_bytes"], 64 << 10)
        for key, status in (("heap_bytes", 0), ("too_small_bytes", 3)):
            done = lull("run", "ring", *TINY, f"--collector={plug_in}", f"--heap={found[key]}")
            self.assertEqual(done.returncode, status)

    def test_each_collector_gets_an_answer_near_the_live_data(self) -> None:
        found = self.found("ring", "--collectors=cms,g1", "--size=2048", "--precision=10")
        self.assertEqual(tuple(one["config"]["collector"] for one in found), COLLECTORS)
        for one in found:
            self.assertTrue(2 << 20 < one["heap_bytes"] < 6 << 20, one)
            self.assertGreaterEqual(one["too_small_bytes"], 0.9 * one["heap_bytes"])

    def test_the_search_grows_past_a_default_heap_that_is_too_small(self) -> None:
        module = queue_that_does(self.scratch / "queue",
                                 "for (int i = 0; i < 400; i++) append((queue *)run, 0);")
        self.assertEqual(lull("run", module, *TINY).returncode, 3)
        found, = self.found(module, "--precision=50")
        self.assertGreater(found["heap_bytes"], 2000 * 400 * 16)

    def test_a_heap_with_too_few_blocks_is_too_small(self) -> None:
        done = lull("minheap", "ring", *TINY, "--size=1", "--block-size=256K", "--precision=20")
        self.assertRegex(done.stdout, r"ring g1 .*: 2(\.\d+)? MiB \(--heap=\w+\); error at")

    def test_a_crash_is_not_taken_for_a_lack_of_memory(self) -> None:
        done = lull("minheap", queue_that_does(self.scratch / "queue", "abort();"), *TINY)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("crash", done.stderr)

    def test_bad_usage(self) -> None:
        for message, words in {"name a workload": "", "leave it out": "ring --heap=2x",
                               "did you mean '--precision'": "ring --precison=1"}.items():
            done = lull("minheap", *words.split())
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
