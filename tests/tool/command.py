"""Runs the tool under test, which the environment names in LULL."""

import json
import os
import subprocess
from typing import Any

LULL = os.environ["LULL"]
COLLECTORS = ("cms", "g1")
CLASSICS = ("epsilon", "marksweep", "semispace", "markcompact", "refcount", "incremental",
            "serial", "parnew", "parallel")
BASELINES = ("--collector=shenandoah", "--collector=zgc", "--collector=lxr", "--collector=immix",
             "--collector=immix --sticky")


def lull(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([LULL, *words], capture_output=True, text=True, check=False)


def result_of(*words: str) -> Any:
    """The JSON of a run that must succeed."""
    done = lull("run", *words, "--json")
    if done.returncode:
        raise AssertionError(f"lull run {' '.join(words)}: exit {done.returncode}: {done.stderr}")
    return json.loads(done.stdout)
