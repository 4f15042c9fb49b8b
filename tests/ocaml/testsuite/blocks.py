"""Reads a test's TEST block, and rewrites it so that only its native half is run."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

NATIVE_ONCE = "native-once"
OPENING = re.compile(r"\s*[(/]\*[ \t]*TEST(_BELOW.*[(/]\*[ \t]*TEST)?", re.DOTALL)
TOKEN = re.compile(r'"[^"]*"|\(\*.*?\*\)|(?P<end>\*[)/])|(?P<depth>\*+)\s*(?P<action>[\w.-]+)',
                   re.DOTALL)
BYTECODE_BRANCH = re.compile(r"bytecode|toplevel|expect|ocamldoc|setup-ocaml(c\..*|)-build-env")


class Kind(Enum):
    NATIVE = auto()
    # Assembled from Cmm and linked with C alone, so there is no collector to replace.
    WITHOUT_RUNTIME = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Step:
    depth: int
    action: str
    span: tuple[int, int]


@dataclass(frozen=True)
class Block:
    body: str
    steps: list[Step]

    def branch(self, index: int) -> list[str]:
        """The actions of a step and of all that depend on it."""
        root = self.steps[index]
        below = takewhile(lambda step: step.depth > root.depth, self.steps[index + 1:])
        return [root.action, *(step.action for step in below)]

    def kind(self) -> Kind:
        branches = [self.branch(index) for index in range(len(self.steps))]
        if not branches or any(runs_natively(branch) for branch in branches):
            return Kind.NATIVE
        if any("asmgen" in branch and "run" in branch for branch in branches):
            return Kind.WITHOUT_RUNTIME
        return Kind.OTHER

    def native_half(self, file_name: str) -> str:
        """A block to keep in a file of its own, since some tests read their own source."""
        body = self.body if self.steps else f"{self.body}\n* {NATIVE_ONCE}"
        for index, step in reversed(list(enumerate(self.steps))):
            action = NATIVE_ONCE if step.action == "native" else step.action
            if BYTECODE_BRANCH.fullmatch(action) and not runs_natively(self.branch(index)):
                action = "skip"
            body = body[:step.span[0]] + action + body[step.span[1]:]
        return f'(* TEST\ntest_file = "{file_name}"\n{body}\n*)\n'


def runs_natively(actions: list[str]) -> bool:
    compiles = any(action.startswith("ocamlopt.") for action in actions)
    return "native" in actions or (compiles and "run" in actions)


def parse(text: str) -> Block | None:
    """Returns None for a file that is not a test."""
    opening = OPENING.match(text)
    if not opening:
        return None
    rest = text[opening.end():]
    steps: list[Step] = []
    for token in TOKEN.finditer(rest):
        if token["end"]:
            return Block(rest[:token.start()], steps)
        if token["action"]:
            steps.append(Step(len(token["depth"]), token["action"], token.span("action")))
    raise ValueError("a TEST block does not end")
