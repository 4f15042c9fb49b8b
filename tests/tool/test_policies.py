"""Policy modules: `lull new` for each kind, and what the tool and hosts do with a module."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from command import LULL, lull
from hosts import HOST, STATIC_HOST, ProgramCase
from modules import SOURCES, altered, compile_module
from sweeps import AWKWARD, TINY

# For each kind, the collectors that have it and the counters of its example.
KINDS = {"pacer": (("cms", "g1", "onthefly"), ("on_schedule", "behind_schedule")),
         "trigger": (("cms", "g1", "onthefly"), ("due_by_fill", "due_by_growth")),
         "young-sizing": (("cms", "g1", "serial", "parnew", "parallel"),
                          ("eden_grown", "eden_shrunk")),
         "region-choice": (("g1",), ("regions_ranked",))}
BUSY = ("cache", "--size=10000", "--warmup=0", "--ops=150000", "--heap=12m", "--event-buffer=4096")


class PolicyCase(ProgramCase):
    modules: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        """Their folder's name needs quoting, and has no comma, which would split a list."""
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        folder /= AWKWARD.replace(",", "")
        cls.modules = {kind: compile_module(shutil.copytree(SOURCES[kind], folder / kind))
                       for kind in KINDS}

    def flag(self, kind: str) -> str:
        return f"--{kind}={self.modules[kind]}"

    def pacer_with(self, old: str, new: str) -> str:
        return altered(tempfile.mkdtemp(dir=self.scratch), "pacer", old, new)


class NewPolicies(ProgramCase):
    def test_each_is_short_and_builds_and_passes_its_own_test(self) -> None:
        """One project holds all four, since CMake takes long to start."""
        project = "cmake_minimum_required(VERSION 3.25)\nproject(all C)\nenable_testing()\n"
        for kind in KINDS:
            self.succeed("new", str(self.scratch / f"my-{kind}"), f"--from={kind}")
            self.assertLess((self.scratch / f"my-{kind}/policy.c").read_text().count("\n"), 60)
            project += f"add_subdirectory(my-{kind})\n"
        (self.scratch / "CMakeLists.txt").write_text(project)
        for words in (["cmake", "-G", "Ninja", "-S", ".", "-B", "out"], ["cmake", "--build", "out"],
                      ["ctest", "--test-dir", "out", "--output-on-failure"]):
            done = subprocess.run(words, cwd=self.scratch, capture_output=True, text=True,
                                  check=False)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("0 tests failed out of 4", done.stdout)
        for kind in KINDS:
            result = self.measure("ring", *TINY, f"--{kind}={self.out}/my-{kind}/my-{kind}.so")
            self.assertEqual(result["policies"], {kind: f"my-{kind}"})

    def test_a_built_in_name_is_refused(self) -> None:
        self.assert_fails(2, "is a built-in policy", "new", str(self.scratch / "oldest"),
                          "--from=region-choice")


class Runs(PolicyCase):
    def test_each_is_asked_by_every_collector_that_has_its_kind(self) -> None:
        plain = self.measure(*BUSY)
        self.assertEqual((plain["policies"], plain["options"]["region-choice"]), ({}, "value"))
        for kind, (collectors, counters) in KINDS.items():
            for collector in collectors:
                with self.subTest(kind=kind, collector=collector):
                    result = self.measure(*BUSY, f"--collector={collector}", self.flag(kind))
                    self.assertEqual(result["checksum"], plain["checksum"])
                    self.assertGreater(sum(result["counters"][name] for name in counters), 0)

    def test_options_come_in_any_order_and_spelling(self) -> None:
        words = ("--gain", "5e-1", "--age-weight", "-.25", "ring", *TINY, "--pacer",
                 self.modules["pacer"], f"--Region_Choice={self.modules['region-choice']}")
        options = self.measure(*words)["options"]
        self.assertEqual([options[name] for name in ("pacer", "gain", "age-weight")],
                         [self.modules["pacer"], "0.5", "-0.25"])
        self.assertIn("  pacer: pacer gain=0.5 longest-slice=100us\n",
                      self.succeed("run", *words).stdout)
        self.assertEqual(self.measure("ring", *TINY, self.flag("pacer"),
                                      "--pacer=built-in")["policies"], {})

    def test_list_shows_a_module(self) -> None:
        listed = self.succeed("list", self.modules["trigger"]).stdout
        for part in ("kind:     trigger", "due_by_fill", "--fill=NUMBER", "default 0.6; 0 to 1"):
            self.assertIn(part, listed)

    def test_check_picks_no_option_that_contradicts_a_module(self) -> None:
        for kind in KINDS:
            self.succeed("check", f"--{kind}", self.modules[kind], "g1", "--seed=1", "--rounds=12",
                         "--ops=200")

    def test_a_replay_has_the_module_and_its_options(self) -> None:
        broken = self.pacer_with("    pacer *self = state;", "    pacer *self = 0;")
        done = lull("check", "cms", f"--pacer={broken}", "--gain=0.5", "--seed=1", "--rounds=1",
                    "--mode=scheduled", "--stress-cycles")
        self.assertEqual(done.returncode, 4, done.stderr)
        replay = shlex.split(done.stdout.splitlines()[-1])
        self.assertEqual(replay[-2:], [f"--pacer={broken}", "--gain=0.5"])
        self.assertEqual(lull(*replay[1:]).returncode, 4)

    def test_other_modules_have_real_options_too(self) -> None:
        plug_in = altered(str(self.scratch), "starter", "    LULL_MARKER_OPTIONS",
                          'LULL_REAL_OPTION("ratio", offsetof(collector, sweeps), "0", 0, 1, NULL),'
                          "LULL_MARKER_OPTIONS")
        workload = altered(str(self.scratch), "workload", ".set_up =",
                           ".settings_bytes = 8, .options = (const lull_option[]){"
                           'LULL_REAL_OPTION("skew", 0, "1", -1, 1, NULL), {0}}, .set_up =')
        self.sweep(f"--workloads={workload}", f"--collectors={plug_in}", *TINY, "--ratio=.25",
                   "--skew", "-0.5,1e-3")
        options = [each["result"]["options"] for each in self.records()]
        self.assertEqual({(each["ratio"], each["skew"]) for each in options},
                         {("0.25", "-0.5"), ("0.25", "0.001")})

    def test_misuse_is_refused(self) -> None:
        pacer = self.flag("pacer")
        for message, words in (
                ("incremental has no pacer", [pacer, "--collector=incremental"]),
                ("cms has no region-choice", [self.flag("region-choice"), "--collector=cms"]),
                ("is for --trigger, and not for --pacer", [f"--pacer={self.modules['trigger']}"]),
                ("No such file", ["--pacer=./missing.so"]),
                ("is no policy", [f"--pacer={Path(LULL).parent}/liblull.so"]),
                ("did you mean 'built-in'", ["--pacer=builtin"]),
                ("unknown option '--gain'", ["--gain=1"]),
                ("the range is 0 to 1000", [pacer, "--gain=-1"]),
                ("contradict", [pacer, "--pacing=off"]),
                ("contradict", [self.flag("trigger"), "--start-occupancy=50"]),
                ("contradict", [self.flag("young-sizing"), "--eden=1m"])):
            with self.subTest(message):
                self.assert_fails(2, message, "run", "ring", *TINY, *words)

    def test_a_faulty_module_is_refused(self) -> None:
        for message, old, new in (("exactly one of", ".pace = pace,", ""),
                                  ("rebuild it", "LULL_POLICY_VERSION", '.version = "0.0.1"'),
                                  ("a default that it would refuse", '"4"', '"-4"'),
                                  ("a name that is taken", '"on_schedule"', '"promoted_bytes"')):
            with self.subTest(message):
                self.assert_fails(2, message, "run", "ring", *TINY,
                                  f"--pacer={self.pacer_with(old, new)}")

    def test_an_option_may_not_have_a_name_that_is_taken(self) -> None:
        for name, owner, words in (("seed", "lull run", ["run", "ring"]),
                                   ("json", "lull run", ["run", "--", HOST]),
                                   ("stepwise", "lisp", ["run", "ring"]),
                                   ("waste", "g1", ["run", "ring"]),
                                   ("fill", "pacer", ["run", "ring", self.flag("trigger")]),
                                   ("repeat", "lull minheap", ["minheap", "ring"])):
            with self.subTest(name):
                module = self.pacer_with('"gain"', f'"{name}"')
                self.assert_fails(2, f"has the option '{name}', and so has {owner}", words[0],
                                  f"--pacer={module}", *words[1:])


class Programs(PolicyCase):
    def test_a_relative_path_survives_a_change_of_folder(self) -> None:
        for host in (HOST, STATIC_HOST):
            result = self.measure("--gain", "0.5", "--pacer",
                                  "./" + os.path.relpath(self.modules["pacer"]), "--",
                                  "env", "-C", "/", host, "create:heap=8m")
            self.assertEqual((result["policies"], result["options"]["gain"]),
                             ({"pacer": "pacer"}, "0.5"))
            self.assertIn("behind_schedule", result["counters"])

    def test_a_host_takes_one_from_the_environment(self) -> None:
        for gain, status, message in (("2", 0, ""), ("-2", 70, "the range is 0 to 1000")):
            options = f"collector=g1 gain={gain} pacer={shlex.quote(self.modules['pacer'])}"
            done = subprocess.run([HOST, "environment:heap=8m", "collect:1"], check=False,
                                  env={**os.environ, "LULL_OPTIONS": options},
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertIn(message, done.stderr)

    def test_a_hosts_own_policy_leaves_with_its_options(self) -> None:
        own = f"create:heap=8m gain=2 pacer={shlex.quote(self.modules['pacer'])}"
        self.assertEqual(self.measure("--", HOST, own)["policies"],
                         {"pacer": self.modules["pacer"]})
        for override in ("--pacer=built-in", "--collector=serial"):
            self.assertNotIn("gain", self.measure(override, "--", HOST, own)["options"])


class Sweeps(PolicyCase):
    def series(self) -> set[str]:
        """The report's names for each series, which must all be of one experiment."""
        self.succeed("report", str(self.out))
        rows = list(csv.DictReader((self.out / "report.csv").read_text().splitlines()))
        self.assertEqual(len({row["workload"] for row in rows}), 1)
        return {row["collector"] for row in rows}

    def test_a_modules_options_multiply_only_its_own_runs(self) -> None:
        plan = self.scratch / "plan"
        plan.write_text(f"pacer = built-in, {self.modules['pacer']}\ngain = 0.50, 1\n")
        self.sweep(str(plan), "--workloads=ring", "--collectors=g1,serial", *TINY)
        self.assertEqual(self.series(), {"serial", "g1 pacer=built-in", "g1 gain=0.5 pacer=pacer",
                                         "g1 gain=1 pacer=pacer"})

    def test_so_they_do_for_a_program(self) -> None:
        self.sweep(f"--pacer=built-in,{self.modules['pacer']}", "--gain=0.5,1", "--", HOST,
                   "create:heap=8m")
        self.assertEqual(self.series(), {"default pacer=built-in", "default gain=0.5 pacer=pacer",
                                         "default gain=1 pacer=pacer"})

    def test_two_kinds_are_not_taken_for_two_builds(self) -> None:
        self.sweep("--workloads=ring", *TINY, self.flag("pacer"),
                   f"--trigger=built-in,{self.modules['trigger']}")
        self.assertEqual(self.series(), {"g1 trigger=built-in", "g1 trigger=trigger"})

    def test_namesakes_keep_apart_and_a_rebuilt_one_is_not_resumed(self) -> None:
        second = self.pacer_with('"4"', '"5"')
        words = ("--workloads=ring", *TINY, f"--pacer={self.modules['pacer']},{second}")
        self.sweep(*words)
        records = self.records()
        self.assertEqual({each["config"]["pacer"] for each in records}, {"pacer", second})
        self.sweep(*words)
        self.assertEqual(self.records(), records)
        shutil.copy(self.pacer_with('"4"', '"6"'), second)
        self.assert_fails(2, "another build", "sweep", f"--out={self.out}", *words)

    def test_a_missing_module_is_bad_usage(self) -> None:
        self.assert_fails(2, "No such file", "sweep", "--workloads=ring", f"--out={self.out}",
                          "--pacer=./missing.so")

    def test_minheap_takes_one(self) -> None:
        done = self.succeed("minheap", "ring", *TINY, "--json", "--precision=50",
                            self.flag("young-sizing"), "--aim=0.25")
        config = json.loads(done.stdout)["config"]
        self.assertEqual((config["young-sizing"], config["aim"]), ("young-sizing", "0.25"))
