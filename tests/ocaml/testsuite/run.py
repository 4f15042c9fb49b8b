"""Runs OCaml's own tests: each that runs a native program and passes on stock must pass on lull."""

import argparse
import os
import shlex
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from blocks import Kind
from tree import HERE, Tree
from trial import Outcome, Trials, Variant


@dataclass(frozen=True)
class Result:
    test: str
    stock: Outcome
    # Empty unless a program ran and passed on stock. None stands for a pass.
    failures: dict[Variant, str | None]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev test ocaml", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="run only the tests whose path contains one of these")
    parser.add_argument("--collectors", default="cms,g1,onthefly", help="default: %(default)s")
    parser.add_argument("--options", action="append", metavar="TEXT",
                        help="lull's options, as in LULL_OPTIONS; repeat it for several sets")
    parser.add_argument("--timeout", type=int, default=120, metavar="SECONDS",
                        help="for one test on one collector (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    parser.add_argument("--build", type=Path, default=HERE.parents[2] / "build", metavar="FOLDER")
    return parser.parse_args()


def read_exceptions(tests: list[str]) -> dict[str, str]:
    reasons: dict[str, str] = {}
    for line in (HERE / "exceptions.txt").read_text().splitlines():
        if line.strip() and not line.startswith("#"):
            pattern, _, reason = line.partition(" ")
            matches = [test for test in tests if fnmatch(test, pattern)]
            if not matches or not reason.strip():
                sys.exit(f"exceptions.txt: {pattern} must name a native test, and give a reason")
            reasons |= dict.fromkeys(matches, reason.strip())
    return reasons


def examine(trials: Trials, test: str, variants: list[Variant]) -> Result:
    stock = trials.on_stock(test)
    failures = {}
    for variant in variants if stock.programs and not stock.failure else []:
        outcome = trials.run(test, variant)
        differs = outcome.programs != stock.programs
        failures[variant] = outcome.failure or ("it ran other steps than on stock" if differs
                                                else None)
    return Result(test, stock, failures)


def judge(result: Result, exception: str | None, trials: Trials) -> str:
    """Prints what is of note about a test, and returns passed, failed or skipped."""
    test, stock = result.test, result.stock
    failures = {variant: why for variant, why in result.failures.items() if why}
    if stock.failure:
        print(f"FAILS ON STOCK {test}: {stock.failure}; see {trials.remains(test, None)}/log")
    elif not stock.programs:
        print(f"NOT FOR THIS SYSTEM {test}: {', '.join(stock.unmet) or 'it is disabled'}")
    elif exception and failures:
        print(f"EXCEPTION {test}: {exception}")
    elif exception:
        print(f"EXCEPTION PASSES {test}: it may no longer belong in exceptions.txt")
        return "passed"
    else:
        for variant, why in failures.items():
            rerun = ["./dev", "test", "ocaml", test, f"--collectors={variant.collector}"]
            rerun += [f"--options={variant.options}"] if variant.options else []
            print(f"FAILED {test} on {variant}: {why}\n"
                  f"    see {trials.remains(test, variant)}/log\n    rerun: {shlex.join(rerun)}")
        return "failed" if failures else "passed"
    return "skipped"


def print_counts(found: int, results: list[Result], variants: list[Variant]) -> None:
    compared = [result for result in results if result.failures]
    print(f"\n{found:5} tests found\n{len(results):5} run a native program on OCaml's runtime\n"
          f"{len(compared):5} pass on stock")
    for variant in variants:
        print(f"{sum(not result.failures[variant] for result in compared):5} pass on {variant}")


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    if not (build / "lib/ocaml/lull/META").exists():
        sys.exit(f"{build} has no findlib package: build the target lull_ocaml_package")
    tree = Tree(build / "ocaml-testsuite")
    kinds = tree.prepare()
    exceptions = read_exceptions([test for test in kinds if kinds[test] is Kind.NATIVE])
    chosen = [test for test in kinds if any(name in test for name in arguments.names or [""])]
    native = [test for test in chosen if kinds[test] is Kind.NATIVE]
    if not native:
        sys.exit("no test of that name runs a native program")
    variants = [Variant(collector, options) for options in arguments.options or [""]
                for collector in arguments.collectors.split(",")]
    trials = Trials(tree, build / "lib/ocaml", arguments.timeout)

    verdicts: Counter[str] = Counter()
    results = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for result in pool.map(lambda test: examine(trials, test, variants), native):
            results.append(result)
            verdicts[judge(result, exceptions.get(result.test), trials)] += 1
            sys.stdout.flush()
    for test in chosen:
        if kinds[test] is Kind.WITHOUT_RUNTIME:
            print(f"NOT SET UP {test}: its program links no OCaml runtime")
            verdicts["skipped"] += 1
    print_counts(len(chosen), results, variants)
    print(", ".join(f"{verdicts[word]} {word}" for word in ("passed", "failed", "skipped")))
    return 1 if verdicts["failed"] or not any(result.failures for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
