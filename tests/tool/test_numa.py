"""Placement on simulated machines, its outputs and its errors. tests/numa has the real thing."""

import csv
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import Browser
from cases import CASES
from command import LULL, lull, result_of
from sweeps import TINY, SweepCase

CACHE = next(case for case in CASES if case.workload == "cache")
SETS = ("cpuset", "complete_cpuset", "nodeset", "complete_nodeset")
QUIET = "--event-buffer=4096"


def machine(nodes: int, cores: int = 2) -> str:
    return f"--topology=pack:{nodes} numa:1 core:{cores} pu:1"


def column(result: Any, name: str) -> list[int]:
    return [node[name] for node in result["numa"]["nodes"]]


def share_across(result: Any) -> float:
    across = sum(column(result, "copied_across_bytes"))
    return across / (across + sum(column(result, "copied_within_bytes")))


def cache(*words: str, threads: int = 2, room: float = 4) -> Any:
    result = result_of(*CACHE.words(threads, room), QUIET, *words)
    assert result["checksum"] == CACHE.checksum(threads), words
    return result


class Policies(unittest.TestCase):
    def test_local_copies_within_nodes_and_interleave_does_not(self) -> None:
        for nodes, collector in itertools.product((2, 4, 8), ("g1", "cms", "parallel")):
            local, interleave = (
                share_across(cache(machine(nodes), f"--collector={collector}", f"--numa={policy}",
                                   threads=8, room=5)) for policy in ("local", "interleave"))
            print(f"{nodes} nodes, {collector}: local {local:.2%}, interleave {interleave:.1%}")
            self.assertLess(local, 0.05)
            self.assertGreater(interleave, 0.4)

    def test_every_collector_allocates_at_home(self) -> None:
        for collector in ("epsilon", "semispace", "marksweep", "markcompact", "incremental",
                          "refcount", "serial", "parnew", "immix", "shenandoah", "zgc", "lxr"):
            with self.subTest(collector):
                result = cache(machine(2), f"--collector={collector}",
                               room=40 if collector == "epsilon" else 6)
                allocated = column(result, "allocated_bytes")
                self.assertAlmostEqual(sum(allocated) / result["allocated_bytes"], 1, delta=0.01)
                self.assertGreater(min(allocated), 0.3 * sum(allocated))

    def test_concurrent_copying_and_a_plug_ins_are_counted(self) -> None:
        for collector in ("zgc", "shenandoah", f"{Path(LULL).parent}/tests/baker.so"):
            with self.subTest(collector):
                result = cache(machine(2), f"--collector={collector}")
                self.assertGreater(sum(column(result, "copied_within_bytes")), 0)

    def test_copying_that_is_not_counted_is_not_called_none(self) -> None:
        compactor = "--collector=markcompact"
        self.assertEqual(column(cache(machine(2), compactor), "copied_across_bytes"), [None, None])
        self.assertIn("not counted", lull("run", "ring", *TINY, machine(2), compactor).stdout)

    def test_remote_stores_are_sampled(self) -> None:
        for policy, share in (("local", 0), ("remote", 1)):
            seen = cache(machine(2), f"--numa={policy}")["numa"]["accesses"]
            self.assertEqual(seen["source"], "sampled stores")
            self.assertAlmostEqual(seen["remote"] / seen["all"], share, delta=0.05)

    def test_eden_is_promoted_in_place_on_each_node(self) -> None:
        for collector in ("cms", "g1"):
            result = cache(machine(2), f"--collector={collector}", "--stress-in-place=2",
                           "--eden=1m", "--verify", "--stress-cycles")
            self.assertGreater(result["counters"]["promoted_in_place_bytes"], 0)

    def test_every_option_leaves_a_sound_heap_when_it_is_tight(self) -> None:
        run = ("cache", "--size=2000", "--warmup=0", "--ops=3000", "--threads=2", "--heap=1600k",
               "--step-size=64", QUIET)
        checksum = result_of(*run)["checksum"]
        for word, collector in itertools.product(
                ("--numa=remote", "--numa=first-touch", "--numa=interleave", "--numa=bind:0,2",
                 "--numa-steal", "--numa-survivors=follow", "--workers=2", "--initial-heap=1m"),
                ("g1", "cms")):
            with self.subTest(f"{word} {collector}"):
                result = result_of(*run, machine(3), word, f"--collector={collector}")
                self.assertEqual(result["checksum"], checksum)

    def test_bind_and_remote_choose_the_node(self) -> None:
        for words, node in ((("--numa=bind:2",), 2), (("--numa=remote", "--bind=0-1"), 2),
                            (("--bind=2+3",), 1)):
            allocated = column(cache(machine(3), *words), "allocated_bytes")
            self.assertEqual(allocated[node], sum(allocated), words)

    def test_a_lone_thread_keeps_to_its_node(self) -> None:
        result = cache(machine(4), threads=1, room=2)
        self.assertEqual(column(result, "allocated_bytes")[1:], [0, 0, 0])

    def test_a_full_node_spills(self) -> None:
        result = cache(machine(4), "--numa=bind:0-3", threads=1, room=2)
        self.assertGreater(column(result, "spills")[0], 0)
        self.assertGreater(column(result, "spilled_bytes")[0], 0)

    def test_gaps_and_nodes_without_cores(self) -> None:
        result = cache("--topology=pack:2 numa:1(indexes=1,5) core:2 pu:1", "--numa=bind:5")
        self.assertEqual(column(result, "node"), [1, 5])
        self.assertEqual(column(result, "allocated_bytes")[0], 0)
        result = cache("--topology=pack:2 [numa] [numa] core:2 pu:1")
        self.assertEqual([bool(each) for each in column(result, "allocated_bytes")],
                         [True, False, True, False])

    def test_an_xml_file_with_a_node_without_memory(self) -> None:
        def package(number: int, memory: int) -> str:
            sets = " ".join(f'{name}="{1 << number:#x}"' for name in SETS)
            return (f'<object type="Package" os_index="{number}" {sets}><object type="NUMANode" '
                    f'os_index="{number}" {sets} local_memory="{memory}"/>'
                    f'<object type="PU" os_index="{number}" {sets}/></object>')
        whole = " ".join(f'{name}="0x3"' for name in SETS)
        with tempfile.NamedTemporaryFile("w", prefix="it's, ", suffix=".xml") as file:
            print(f'<?xml version="1.0"?>\n<topology version="2.0"><object type="Machine" {whole}>'
                  f"{package(0, 0)}{package(1, 1 << 30)}</object></topology>",
                  file=file, flush=True)
            result = cache(f"--topology={file.name}")
        self.assertEqual([bool(each) for each in column(result, "allocated_bytes")], [False, True])

    def test_handoff_is_the_same_everywhere_and_its_messages_stay_put(self) -> None:
        words = ("handoff", "--size=2000", "--warmup=0", "--ops=10k", "--threads=4", "--eden=256k",
                 "--heap=32m", QUIET)
        for share in (0, 50):
            result = result_of(*words, machine(2), f"--remote-share={share}", "--verify")
            self.assertEqual(result["checksum"],
                             result_of(*words, f"--remote-share={share}")["checksum"])
            self.assertLess(share_across(result), 0.05)


class Input(unittest.TestCase):
    def test_mistakes_exit_2_and_say_what_there_is(self) -> None:
        for word, message in {
                "--numa=bind:2": "the allowed nodes are 0-1", "--numa=bind:": "not a list",
                "--numa=bind:99999999999999999999": "the allowed nodes are 0-1",
                "--numa=locl": "did you mean 'local'", "--bind=1,4": "the allowed CPUs are 0-3",
                "--bind=3-1": "not a list", "--bind=sprad": "did you mean 'spread'",
                "--bind-collector=9": "the allowed CPUs are 0-3",
                "--topology=pack:two": "neither", "--topology=./absent.xml": "neither",
                "--topology=numa:65 pu:1": "at most 64"}.items():
            done = lull("run", "ring", *TINY, machine(2), word)
            self.assertEqual(done.returncode, 2, word)
            self.assertIn(message, done.stderr)
        for words in ((machine(1), "--numa=remote"), (machine(2, 1), "--bind-collector=apart")):
            self.assertEqual(lull("run", "ring", *TINY, *words).returncode, 2, words)

    def test_a_real_run_is_not_simulated(self) -> None:
        self.assertFalse(result_of("ring", *TINY, "--bind=compact")["simulated"])

    def test_hwlocs_own_pretence_is_simulated(self) -> None:
        done = subprocess.run([LULL, "run", "ring", *TINY, "--json"], capture_output=True,
                              env={**os.environ, "HWLOC_SYNTHETIC": "pack:2 numa:1 pu:2"},
                              check=True)
        self.assertTrue(json.loads(done.stdout)["simulated"])

    def test_topology(self) -> None:
        words = ("topology", "--topology=pack:2 numa:1 l3:1(size=8388608) core:2 pu:2")
        shown = json.loads(lull(*words, "--json").stdout)
        self.assertEqual([(node["cpus"], node["cores"], node["distances"])
                          for node in shown["nodes"]], [("0-3", 2, [10, 20]), ("4-7", 2, [20, 10])])
        self.assertEqual(shown["caches"], [{"type": "L3", "bytes": 8 << 20,
                                            "cpus": ["0-3", "4-7"]}])
        self.assertIn("simulated", lull(*words).stdout)
        self.assertEqual(lull(*words, "--probe").returncode, 2)

    def test_every_output_says_simulated(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            log, trace = Path(folder, "log"), Path(folder, "trace")
            done = lull("run", "ring", *TINY, machine(2), f"--gc-log={log}", f"--trace={trace}")
            for text in (done.stdout, log.read_text(), json.dumps(json.loads(trace.read_text()))):
                self.assertIn("simulated", text)


class Sweeps(SweepCase):
    def test_a_report_keeps_simulated_runs_apart(self) -> None:
        self.sweep("--topology=none,pack:2 numa:1(indexes=0,2) core:2 pu:1",
                   "--numa=auto,interleave", "--bind=none")
        self.assertEqual(sorted(record["simulated"] for record in self.records()),
                         [False, False, True, True])
        done = lull("report", str(self.out))
        self.assertEqual([line.endswith("[simulated]") for line in done.stdout.splitlines()
                          if line.startswith("==")], [False, True])
        with open(self.out / "report.csv", newline="") as file:
            rows = [row for row in csv.DictReader(file) if "[simulated]" in row["workload"]]
        self.assertIn("node2_allocated_bytes", {row["metric"] for row in rows})
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(self.out / "report.html")
        self.assertIn("Nodes (simulated)", browser.evaluate(
            "const list = document.getElementById('experiment'); list.selectedIndex = 2;"
            "list.onchange(); document.getElementById('nodes').textContent"))
        self.assertEqual(browser.complaints(), [])
