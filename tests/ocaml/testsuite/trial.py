"""Runs one test once, through ocamltest, on the stock collector or on one of lull's."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import blocks
import compiler
from tree import Tree, digest, native_block_of

STEP_RESULT = re.compile(r" \.\.\. testing '.*?' with ([\d.]+) \((\S+)\) => (\S+) ?(.*)")


@dataclass(frozen=True)
class Outcome:
    # The steps that ran a program and passed, by their place in the test.
    programs: list[str]
    # The conditions that did not hold here, so that the steps after them were left out.
    unmet: list[str]
    failure: str | None = None


@dataclass(frozen=True)
class Variant:
    collector: str
    options: str

    def __str__(self) -> str:
        return f"{self.collector} {self.options}".strip()


def interpret(printed: str, status: int) -> Outcome:
    steps = STEP_RESULT.findall(printed)
    programs = [place for place, action, result, _ in steps
                if action in ("run", blocks.NATIVE_ONCE) and result == "passed"]
    unmet = [f"{action} {reason}".removesuffix("()").strip() for _, action, result, reason in steps
             if result == "skipped" and action != "skip"]
    for place, action, result, reason in steps:
        if result == "failed":
            ending = re.search(r"failed with exit code (-?\d+)", printed)
            why = "its output differs" if "reference" in reason else reason.strip("()")
            if ending and "reference" not in reason:
                why = f"{reason.lstrip('(').split(' /')[0].lower()} ended with status {ending[1]}"
            return Outcome(programs, unmet, f"step {place} ({action}): {why}")
    return Outcome(programs, unmet, f"ocamltest ended with status {status}" if status else None)


class Trials:
    def __init__(self, tree: Tree, findlib_path: Path, timeout: int) -> None:
        self.tree = tree
        self.findlib_path = findlib_path
        self.timeout = timeout
        package = sorted(path for path in (findlib_path / "lull").rglob("*") if path.is_file())
        self.relinked = tree.folder / "relinked" / digest(package)
        for stale in self.relinked.parent.glob("*"):
            if stale != self.relinked:
                shutil.rmtree(stale)

    def remains(self, test: str, variant: Variant | None) -> Path:
        """Where a failure leaves its programs and its log."""
        return self.tree.folder / "failed" / test / re.sub(r"[ /]", "_", str(variant or "stock"))

    def on_stock(self, test: str) -> Outcome:
        """Only a pass is remembered, so that a chance failure does not excuse lull for good."""
        memory = self.tree.folder / "compiled" / test / "outcome.json"
        if memory.exists():
            return Outcome(**json.loads(memory.read_text()))
        outcome = self.run(test, None)
        if not outcome.failure:
            memory.parent.mkdir(parents=True, exist_ok=True)
            memory.write_text(json.dumps(vars(outcome)))
        return outcome

    def environment(self, test: str, work: Path, variant: Variant | None) -> dict[str, str]:
        environment = {name: value for name, value in os.environ.items()
                       if not re.match(r"O?CAML|LULL_", name)}
        environment |= {"OCAMLTESTDIR": str(work), "SORT": "sort", compiler.WORK: str(work),
                        compiler.COMPILED: str(self.tree.folder / "compiled" / test)}
        if variant:
            environment |= {"LULL_OPTIONS": f"collector={variant}",
                            "OCAMLPATH": str(self.findlib_path),
                            compiler.RELINKED: str(self.relinked / test)}
        return environment

    def run(self, test: str, variant: Variant | None) -> Outcome:
        work, remains = self.tree.folder / "work" / test, self.remains(test, variant)
        for folder in (work, remains):
            shutil.rmtree(folder, ignore_errors=True)
        work.mkdir(parents=True)
        source = native_block_of(self.tree.tests / test)
        with open(work / "log", "wb") as log:
            process = subprocess.Popen(
                [self.tree.ocamltest, source.name], cwd=source.parent, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, env=self.environment(test, work, variant),
                start_new_session=True)
        try:
            status = process.wait(self.timeout)
            outcome = interpret((work / "log").read_text(errors="replace"), status)
        except subprocess.TimeoutExpired:
            outcome = Outcome([], [], f"no end within {self.timeout} s")
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if outcome.failure:
            remains.parent.mkdir(parents=True, exist_ok=True)
            work.rename(remains)
        else:
            shutil.rmtree(work)
        return outcome
