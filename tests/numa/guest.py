"""Placement in QEMU guests with several nodes, by the guest kernel's own account."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from cases import CASES
from command import LULL

RING = next(case for case in CASES if case.workload == "ring")
RUN = "lull run " + " ".join(RING.words(2, 4)) + " --event-buffer=4096 --json"
LOCAL = ("g1", "cms", "parallel", "semispace", "marksweep", "markcompact", "refcount")
CPUSET = ("echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control; cd /sys/fs/cgroup; mkdir -p one; "
          "echo 2-3 >one/cpuset.cpus; echo 1 >one/cpuset.mems; echo 0 >one/cgroup.procs; ")


def placement(collector: str, options: str) -> str:
    return f"numa.placement {collector} 'heap=32m {options}'"


class Guest(unittest.TestCase):
    """Boots once, and runs each command in a shell of its own."""

    said: dict[str, tuple[str, int]]

    @classmethod
    def boot(cls, nodes: list[tuple[str, int]], commands: dict[str, str]) -> None:
        """Each node is its CPUs and its memory in MiB."""
        options = ["-smp", "4,sockets=2,cores=2", "-m", str(sum(mib for _, mib in nodes))]
        for number, (cpus, mib) in enumerate(nodes):
            if mib:
                options += ["-object", f"memory-backend-ram,id=m{number},size={mib}M"]
            options += ["-numa", f"node,nodeid={number}" + (f",cpus={cpus}" if cpus else "")
                        + (f",memdev=m{number}" if mib else "")]
        with tempfile.NamedTemporaryFile("w") as script:
            for name, command in commands.items():
                print(f"echo '@@ {name}'; ({command}); echo \"@@ $?\"", file=script, flush=True)
            done = subprocess.run([str(Path(__file__).with_name("boot.sh")), script.name, LULL,
                                   os.environ["PLACEMENT"], "--", *options],
                                  capture_output=True, text=True, check=False)
        cls.said = {name: (text, int(status)) for name, text, status
                    in re.findall(r"@@ ([^\n]+)\n(.*?)@@ (\d+)\n", done.stdout, re.S)}
        if cls.said.keys() != commands.keys():
            raise AssertionError(f"the guest did not finish:\n{done.stdout}\n{done.stderr}")

    def lines(self, name: str) -> list[Any]:
        text, status = self.said[name]
        self.assertEqual(status, 0, text)
        return [json.loads(line) for line in text.splitlines()]

    def samples(self, name: str) -> list[Any]:
        samples = [line for line in self.lines(name) if isinstance(line, dict)]
        self.assertEqual(len(samples), 6)
        return samples

    def shares(self, name: str, node_of: list[int]) -> list[float]:
        """Of each sample, on the node that is expected for a thread on each node."""
        shares = [each["pages"][node_of[each["node"]]] / sum(each["pages"])
                  for each in self.samples(name)]
        print(f"{name}: {min(shares):.1%} to {max(shares):.1%}")
        return shares

    def assert_refused(self, name: str, message: str) -> None:
        self.assertEqual(self.said[name][1], 2)
        self.assertIn(message, self.said[name][0])


class TwoNodes(Guest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.boot([("0-1", 160), ("2-3", 128)], {
            **{f"local {name}": placement(name, "numa=local bind=spread") for name in LOCAL},
            "growing": placement("g1", "initial-heap=4m pretouch bind=spread"),
            "interleave": placement("g1", "numa=interleave bind=spread"),
            "bind": placement("cms", "numa=bind:1 bind=spread"),
            "remote": placement("g1", "numa=remote bind=spread"),
            "compact": placement("g1", "bind=compact"),
            "apart": placement("g1", "bind=0,2 bind-collector=apart") + " threads",
            "taskset": "taskset -c 2,3 " + placement("g1", "bind=spread"),
            "cpuset": CPUSET + placement("g1", "numa=interleave bind=spread"),
            "narrowed": placement("g1", "numa=interleave bind=spread")
            + f" after '{CPUSET.replace('echo 0', 'echo $PPID')}'",
            "widened": CPUSET + placement("g1", "bind=spread")
            + " after 'echo $PPID >/sys/fs/cgroup/cgroup.procs'",
            "forbidden node": CPUSET + RUN + " --numa=bind:0",
            "forbidden cpu": f"taskset -c 1,2 {RUN} --bind=3",
            **{f"run {policy}": f"{RUN} --numa={policy} --bind=spread"
               for policy in ("local", "interleave", "first-touch", "bind:1", "remote")},
            "alone": "lull run cache --size=20k --warmup=0 --ops=20k --heap=12m --json "
                     "--event-buffer=4096 --bind=spread --collector=marksweep",
            "sweep": "lull sweep --workloads=ring --size=100 --warmup=0 --ops=100 --repeat=1 "
                     "--event-buffer=4096 --out=/tmp/out >/dev/null 2>&1 && "
                     "cat /tmp/out/*.json | tr -d '\\n' && echo",
        })

    def test_local_pages_are_on_their_threads_node(self) -> None:
        for name in [*(f"local {collector}" for collector in LOCAL), "growing"]:
            with self.subTest(name):
                self.assertEqual({each["node"] for each in self.samples(name)}, {0, 1})
                self.assertGreaterEqual(min(self.shares(name, [0, 1])), 0.95)

    def test_interleave_is_even(self) -> None:
        for when in ("built", "young", "full"):
            pages = [each["pages"] for each in self.samples("interleave") if each["when"] == when]
            share = sum(each[0] for each in pages) / sum(map(sum, pages))
            print(f"interleave, {when}: {share:.1%}")
            self.assertAlmostEqual(share, 0.5, delta=0.025)

    def test_bind_puts_nothing_elsewhere(self) -> None:
        self.assertEqual(min(self.shares("bind", [1, 1])), 1)

    def test_remote_pages_are_on_the_other_node(self) -> None:
        self.assertGreaterEqual(min(self.shares("remote", [1, 0])), 0.95)

    def test_threads_run_where_they_were_bound(self) -> None:
        for name, cpus in {"local g1": {0, 2}, "compact": {0, 1}, "apart": {0, 2},
                           "taskset": {2, 3}, "cpuset": {2, 3}}.items():
            self.assertEqual({(each["cpu"], each["cpus"]) for each in self.samples(name)},
                             {(cpu, 1) for cpu in cpus}, name)
        self.assertEqual({line for line in self.lines("apart") if isinstance(line, str)},
                         {"1", "3", "1,3"})

    def test_a_confined_process_keeps_to_its_node(self) -> None:
        self.assertEqual(min(self.shares("taskset", [1, 1]) + self.shares("cpuset", [1, 1])), 1)
        self.assert_refused("forbidden node", "the allowed nodes are 1\n")
        self.assert_refused("forbidden cpu", "the allowed CPUs are 1-2\n")

    def test_a_later_heap_follows_a_changed_cpuset(self) -> None:
        for name, cpus in {"narrowed": {2, 3}, "widened": {0, 2}}.items():
            self.assertEqual({each["cpu"] for each in self.samples(name)}, cpus, name)
        self.assertEqual(min(self.shares("narrowed", [1, 1])), 1)
        self.assertGreaterEqual(min(self.shares("widened", [0, 1])), 0.95)

    def test_runs_have_the_right_checksum_and_know_where_their_pages_are(self) -> None:
        for name in (name for name in self.said if name.startswith("run ")):
            [result] = self.lines(name)
            nodes = result["numa"]["nodes"]
            self.assertEqual((result["checksum"], result["simulated"]), (RING.checksum(2), False))
            self.assertGreater(sum(node["sampled_pages"] for node in nodes), 0, name)
            if name != "run first-touch":  # There, a block's later pages may have another toucher.
                self.assertEqual([node["misplaced_pages"] for node in nodes], [0, 0], name)

    def test_a_lone_thread_gets_the_heap_on_its_node(self) -> None:
        [result] = self.lines("alone")
        own, other = result["numa"]["nodes"]
        self.assertGreater(own["sampled_pages"], 0)
        self.assertEqual((own["misplaced_pages"], own["spills"], other["sampled_pages"]), (0, 0, 0))

    def test_a_sweep_stores_the_probe(self) -> None:
        [record] = self.lines("sweep")
        self.assertEqual({(pair["from"], pair["to"]) for pair in record["probe"]["pairs"]},
                         {(0, 0), (0, 1), (1, 0), (1, 1)})


class LopsidedNodes(Guest):
    """Node 1 has no memory, and node 2 no CPUs."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.boot([("0-1", 160), ("2-3", 0), ("", 128)], {
            "topology": "lull topology --json",
            "local": f"{RUN} --numa=local --bind=spread",
            "no cpus": placement("g1", "numa=bind:2 bind=spread"),
            "no memory": f"{RUN} --numa=bind:1",
        })

    def test_the_topology_shows_what_each_lacks(self) -> None:
        nodes = self.lines("topology")[0]["nodes"]
        self.assertEqual([(node["cpus"], node["memory_allowed"]) for node in nodes],
                         [("0-1", True), ("2-3", False), ("", True)])

    def test_threads_without_memory_take_the_nearest(self) -> None:
        [result] = self.lines("local")
        self.assertEqual(result["checksum"], RING.checksum(2))
        self.assertEqual(sum(node["misplaced_pages"] for node in result["numa"]["nodes"]), 0)

    def test_only_memory_can_be_bound_to(self) -> None:
        self.assertEqual(min(self.shares("no cpus", [2, 2])), 1)
        self.assert_refused("no memory", "the allowed nodes are 0,2\n")
