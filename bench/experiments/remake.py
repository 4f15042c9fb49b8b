#!/usr/bin/env python3
"""Make the manual's figures again: those that are named, or all but scaling.

A sweep leaves its records, its report and its exported tables and charts in OUT/NAME. A script
leaves what it prints in OUT/NAME.txt. What is already there is not made again.
Any other --option=value goes to lull sweep, as --repeat=10 or --slurm does.
$LULL names the lull binary.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from catalogue import BASELINES, ONLY_BY_NAME, PLUG_INS, ROOT, SCRIPTS, SWEEPS

LULL = Path(os.environ.get("LULL", ROOT / "build/lull")).absolute()


def run_in(folder: Path, *words: str | Path) -> None:
    subprocess.run(words, cwd=folder, check=True)


def build_plug_in(folder: Path, collector: str) -> None:
    name = f"plug-in-{collector}"
    if not (folder / name).exists():
        run_in(folder, LULL, "new", name, f"--from={collector}")
    run_in(folder / name, "cmake", "-B", "out")
    run_in(folder / name, "cmake", "--build", "out")


def sweep(name: str, folder: Path, flags: list[str]) -> None:
    for collector in PLUG_INS.get(name, ()):
        build_plug_in(folder, collector)
    run_in(folder, LULL, "sweep", SWEEPS[name], f"--out={name}", *flags)
    # The runs are made elsewhere, and later.
    if any(flag.startswith(("--slurm", "--print-commands")) for flag in flags):
        return
    baseline = [f"--baseline={BASELINES[name]}"] if name in BASELINES else []
    run_in(folder, LULL, "report", name, f"--export={name}/paper", *baseline)


def script(name: str, folder: Path) -> None:
    finished, partial = folder / f"{name}.txt", folder / f"{name}.partial"
    if not finished.exists():
        program, *words = SCRIPTS[name].split()
        with partial.open("w") as output:
            subprocess.run([ROOT / program, *words], cwd=folder, stdout=output, check=True,
                           env={**os.environ, "LULL": str(LULL)})
        partial.rename(finished)
    print(finished.read_text(), flush=True)


def rehearse(name: str, flags: list[str]) -> None:
    if name in SCRIPTS:
        print(SCRIPTS[name], flush=True)
        return
    # The plug-ins do not exist yet, so their originals stand in.
    originals = [f"--collectors={','.join(PLUG_INS[name])}"] if name in PLUG_INS else []
    run_in(ROOT, LULL, "sweep", SWEEPS[name], "--dry-run", *originals, *flags)


def make(name: str, options: argparse.Namespace, flags: list[str]) -> bool:
    print(f"== {name}", file=sys.stderr, flush=True)
    try:
        if options.dry_run:
            rehearse(name, flags)
            return True
        options.out.mkdir(parents=True, exist_ok=True)
        if name in SWEEPS:
            sweep(name, options.out, flags)
        else:
            script(name, options.out)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return False
    return True


def main() -> None:
    known = [*SWEEPS, *SCRIPTS]
    parser = argparse.ArgumentParser(prog="./dev experiments", description=__doc__,
                                     epilog="Names:\n  " + "\n  ".join(known), allow_abbrev=False,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--out", type=Path, default=ROOT / "build/experiments")
    parser.add_argument("--dry-run", action="store_true", help="check and list what would be run")
    options, flags = parser.parse_known_intermixed_args()
    names = [Path(name).name.removesuffix(".sweep") for name in options.names]
    for name in names:
        if name not in known:
            parser.error(f"there is no experiment '{name}'; there are {', '.join(known)}")
    names = names or [name for name in known if name not in ONLY_BY_NAME]
    if failed := [name for name in names if not make(name, options, flags)]:
        sys.exit(f"these failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
