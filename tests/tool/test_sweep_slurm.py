"""--slurm, on a cluster of one node that lives in a temporary folder."""

import getpass
import os
import re
import socket
import subprocess
from pathlib import Path
from unittest import mock

from command import lull
from modules import compile_module
from sweeps import SweepCase, wait_until

CONFIG = """
ClusterName=lull
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize=3
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=1000
PartitionName=default-one Nodes=node Default=YES
PartitionName=chosen Nodes=node
"""

# Slurm listens either on all addresses or on that of the host's name, so the daemons get this one.
LOOPBACK_NAME = """
#include <stdio.h>
int gethostname(char *name, size_t size) { return snprintf(name, size, "localhost") < 0; }
"""


def free_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as one:
        with socket.create_server(("127.0.0.1", 0)) as other:
            return one.getsockname()[1], other.getsockname()[1]


def output_of(*words: str) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout


class Slurm(SweepCase):
    def start(self, home: Path, daemon: str, *words: str) -> None:
        log = self.enterContext((home / f"{daemon}.log").open("w"))
        process = self.enterContext(subprocess.Popen(
            [daemon, *words], stdout=log, stderr=log,
            env=os.environ | {"LD_PRELOAD": self.loopback_name}))
        self.addCleanup(process.terminate)
        self.daemons[log.name] = process

    def daemons_are_up(self) -> bool:
        for log, process in self.daemons.items():
            self.assertIsNone(process.poll(), Path(log).read_text())
        return True

    def setUp(self) -> None:
        super().setUp()
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}
        self.scratch.chmod(0o755)  # munged insists that everyone can reach its socket.
        home = self.scratch / "cluster"
        (home / "state").mkdir(parents=True)
        (home / "spool").mkdir()
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "name.c").write_text(LOOPBACK_NAME)
        self.loopback_name = compile_module(home)
        controller_port, node_port = free_ports()
        (home / "slurm.conf").write_text(CONFIG.format(
            home=home, user=getpass.getuser(), controller_port=controller_port,
            node_port=node_port))
        self.enterContext(mock.patch.dict(os.environ, clear=True, values={
            "SLURM_CONF": str(home / "slurm.conf"), "PATH": os.environ["PATH"] + ":/usr/sbin"}))

        self.start(home, "munged", "--foreground", f"--socket={home}/munge.socket",
                   *(f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")))
        wait_until(lambda: self.daemons_are_up() and (home / "munge.socket").exists(), "munged")
        self.start(home, "slurmctld", "-D")
        self.start(home, "slurmd", "-D", "-N", "node")
        wait_until(lambda: self.daemons_are_up() and output_of("sinfo", "-ho%t") == "idle\n",
                   "the node")

    def test_the_runs_are_made_as_exclusive_job_arrays(self) -> None:
        self.out = self.out.with_name(self.out.name + " 100%j")
        words = ("--collectors=cms,g1", "--heap=4x", "--repeat=2")
        self.assertIn("sbatch failed", lull(*self.words(*words, "--slurm=-p missing")).stderr)

        said = self.sweep(*words, "--slurm=--partition=chosen --comment='two words'").stdout
        self.assertEqual(re.findall(r"with (\d+) runs", said), ["3", "1"])
        wait_until(lambda: self.daemons_are_up() and not output_of("squeue", "-h"), "the jobs")
        jobs = output_of("scontrol", "--oneliner", "show", "jobs").splitlines()
        self.assertEqual(len(jobs), 4)
        for job in jobs:
            for fact in ("JobState=COMPLETED", "ArrayTaskId=", "OverSubscribe=NO", "NumCPUs=4",
                         "Partition=chosen", "Comment=two words"):
                self.assertIn(fact, job)

        self.assertEqual([one["outcome"] for one in self.records()], ["ok"] * 4)
        self.assertEqual(len(list(self.out.glob("slurm/*.log"))), 4)
        self.assertEqual(list(self.scratch.rglob("hacked")), [])
        self.assertIn("0 runs made", self.sweep(*words, "--slurm").stdout)
