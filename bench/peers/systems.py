"""The reference workloads, and how each system is built and run on one."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

Result = dict[str, Any]

HERE = Path(__file__).resolve().parent
PEERS = Path(os.environ.get("LULL_PEERS", Path.home() / ".cache/lull-peers"))
LULL = os.environ.get("LULL", "build/lull")
RUN_LIMIT_S = 500
MOST_TRIES, TOLERATED_STEAL_PERCENT = int(os.environ.get("LULL_TRIES", 3)), 1
# Those of lull's release build.
C_COMPILER = ["cc", "-O3", "-DNDEBUG", "-fno-plt", "-fno-semantic-interposition"]


class Case(NamedTuple):
    workload: str
    size: int
    heap_mb: int
    warmup: int
    ops: int
    rate: int
    seed: int = 1
    threads: int = 1
    cpus: str = ""  # As taskset takes them.


# Each heap is about HEAP_FACTOR times the peak live data. The rate is the latency mode's.
HEAP_FACTOR = 2.5
SUITE = {
    case.workload: case
    for case in [
        Case("trees", 20, 256, 500_000, 2_000_000, 0),
        Case("ring", 200_000, 512, 1_000_000, 5_000_000, 400_000),
        Case("cache", 500_000, 320, 500_000, 1_500_000, 120_000),
        Case("splay", 100_000, 192, 200_000, 600_000, 40_000),
        Case("graph", 500_000, 320, 2_000_000, 5_000_000, 300_000),
        Case("gcbench", 16, 40, 89_624, 448_120, 0),
    ]
}

# What the floor must have room for. It reuses each temporary tree and each replaced message.
FLOOR_LIMIT_MB = 12_000
BYTES_PER_STEP = {"trees": 0, "ring": 0, "cache": 1320, "splay": 784, "graph": 152, "gcbench": 0}

JDK_FLAGS = {11: "-XX:-UseBiasedLocking", 25: "-XX:+UseCompactObjectHeaders"}
JVMS = {
    "serial": (25, "-XX:+UseSerialGC"),
    "parallel": (25, "-XX:+UseParallelGC"),
    "g1": (25, "-XX:+UseG1GC"),
    "zgc": (25, "-XX:+UseZGC"),
    "shenandoah": (25, "-XX:+UseShenandoahGC"),
    "genshen": (25, "-XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational"),
    "cms": (11, "-XX:+UseConcMarkSweepGC"),
}


def conda(name: str, spec: str) -> Path:
    prefix = PEERS / name
    if not prefix.exists():
        subprocess.run(
            ["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", spec],
            check=True,
            stdout=sys.stderr,
        )
    return prefix / "bin"


def jdk(version: int) -> Path:
    return conda(f"jdk{version}", f"openjdk={version}")


def built(output: Path, source: Path, command: list[Any]) -> Path:
    """Builds again when the source has changed, or the command in this file."""
    changed = max(source.stat().st_mtime, Path(__file__).stat().st_mtime)
    if not output.exists() or output.stat().st_mtime < changed:
        output.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*command, source], check=True, env={**os.environ, "CGO_ENABLED": "0"})
    return output


def parse_system(system: str) -> tuple[str, str, str, list[str]]:
    """Family, collector, pause target and extra flags."""
    head, *extra = system.split(",")
    name, _, target = head.partition("@")
    family, _, collector = name.partition(":")
    return family, collector, target, extra


def invocation(system: str, case: Case, log: Path) -> tuple[list[Any], dict[str, str]]:
    """The command and the extra environment that run one case on one system."""
    family, collector, target, extra = parse_system(system)
    heap = f"{case.heap_mb}M"
    args = [case.workload, case.size, case.warmup, case.ops, case.rate, case.seed]
    if family == "lull":
        flags = {
            "collector": collector,
            "heap": heap,
            "size": case.size,
            "warmup": case.warmup,
            "ops": case.ops,
            "rate": case.rate,
            "seed": case.seed,
            "threads": case.threads,
        }
        if target:
            flags["pause-target"] = f"{target}ms"
        return [
            LULL,
            "run",
            case.workload,
            "--json",
            *(f"--{k}={v}" for k, v in flags.items()),
            *(["--garbage"] if case.workload == "gcbench" else []),
            *extra,
        ], {}
    if family == "jvm":
        version, jvm_flags = JVMS[collector]
        built(
            PEERS / "classes/Peer.class",
            HERE / "Peer.java",
            [jdk(11) / "javac", "-d", PEERS / "classes"],
        )
        return [
            jdk(version) / "java",
            "-cp",
            PEERS / "classes",
            f"-Xms{heap}",
            f"-Xmx{heap}",
            *jvm_flags.split(),
            "-XX:+AlwaysPreTouch",
            "-XX:+UseTransparentHugePages",
            "-Xlog:disable",
            f"-Xlog:safepoint:file={log}:timenanos",
            *([f"-XX:MaxGCPauseMillis={target}"] if target else []),
            JDK_FLAGS[version],
            *extra,
            "Peer",
            *args,
            case.threads,
        ], {}
    if case.threads > 1:
        sys.exit(f"compare: {system} has only one mutator")
    if family == "go":
        binary = PEERS / "go-peer"
        built(binary, HERE / "peer.go", [conda("go", "go-nocgo") / "go", "build", "-o", binary])
        return [binary, *args], {
            "GOGC": "off",
            "GOMEMLIMIT": f"{heap}iB",
            "HEAP_MB": str(case.heap_mb),
        }
    if family == "boehm":
        binary = PEERS / "boehm-peer"
        built(binary, HERE / "peer.c", [*C_COMPILER, "-o", binary, "-Wl,--no-as-needed", "-lgc"])
        return [binary, *args], {
            "GC_INITIAL_HEAP_SIZE": heap,
            "GC_UNMAP_THRESHOLD": "0",
            "HEAP_MB": str(case.heap_mb),
        }
    if family == "floor":
        binary = built(
            PEERS / "floor-peer",
            HERE / "peer.c",
            [*C_COMPILER, "-DFLOOR", "-o", PEERS / "floor-peer"],
        )
        allocated_mb = (case.warmup + case.ops) * BYTES_PER_STEP[case.workload] >> 20
        if allocated_mb > FLOOR_LIMIT_MB:
            sys.exit(f"compare: the floor would need {allocated_mb} MB for {case.workload}")
        return [binary, *args], {"HEAP_MB": str(case.heap_mb + allocated_mb)}
    sys.exit(f"compare: no system {system!r}")


def jvm_pauses(log: Path, result: Result, target_ms: float) -> Result:
    """Safepoint times of the timed part, time to reach the safepoint included."""
    pauses = []
    for stamp, ns, seconds in re.findall(
        r"^\[(\d+)ns\].*(?:Total: (\d+) ns|were stopped: ([\d.]+) seconds)", log.read_text(), re.M
    ):
        if result["start_ns"] <= int(stamp) <= result["end_ns"]:
            pauses.append(int(ns) / 1e6 if ns else float(seconds) * 1e3)
    if not pauses:
        return {"count": 0}
    pauses.sort()
    summary = {
        "count": len(pauses),
        "total": sum(pauses),
        "p50": pauses[len(pauses) // 2],
        "p99": pauses[int(len(pauses) * 0.99)],
        "max": pauses[-1],
    }
    if target_ms:
        summary["within_target"] = sum(pause <= target_ms for pause in pauses) / len(pauses)
    return summary


def is_saturated(planned_s: float, taken_s: float) -> bool:
    """The rule of tool/measure/saturation.h, for every system."""
    return taken_s - planned_s > max(0.02 * planned_s, min(0.02, planned_s / 2))


def stolen_s() -> float:
    """What the hypervisor has taken from all CPUs."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def measure(system: str, case: Case) -> Result:
    """A run from which the hypervisor took little, or else the least disturbed of a few."""
    runs = []
    for _ in range(MOST_TRIES):
        began, stolen = time.monotonic(), stolen_s()
        runs.append(run_once(system, case))
        runs[-1]["steal_percent"] = 100 * (stolen_s() - stolen) / (time.monotonic() - began)
        if runs[-1]["steal_percent"] <= TOLERATED_STEAL_PERCENT or "error" in runs[-1]:
            return runs[-1]
    return min(runs, key=itemgetter("steal_percent"))


def run_once(system: str, case: Case) -> Result:
    """One run: the JSON that the system printed plus its peak memory, or {"error": why}."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        log = Path(folder) / "safepoints.log"
        command, env = invocation(system, case, log)
        confined = ["taskset", "--cpu-list", case.cpus] if case.cpus else []
        process = subprocess.Popen(
            [str(word) for word in (*confined, *command)],
            stdout=subprocess.PIPE,
            stderr=errors,
            env={**os.environ, **env},
            text=True,
        )
        watchdog = threading.Timer(RUN_LIMIT_S, process.kill)
        watchdog.start()
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        watchdog.cancel()
        if status:
            errors.seek(0)
            return {
                "error": f"exit {os.waitstatus_to_exitcode(status)}: {errors.read().strip()[-160:]}"
            }
        result: Result = json.loads(output)
        result["rss_mb"] = usage.ru_maxrss / 1024
        result["saturated"] = bool(case.rate) and is_saturated(case.ops / case.rate,
                                                               result["wall_s"])
        if log.exists():
            result["pause_ms"] = jvm_pauses(log, result, float(parse_system(system)[2] or 0))
        return result
