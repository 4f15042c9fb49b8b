"""A sweep that is interrupted, or finds something in its folder, loses and mixes nothing."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from command import LULL, lull
from modules import compile_module
from sweeps import SweepCase, queue_that_does, wait_until


def is_running(pid: str) -> bool:
    try:
        return ") Z " not in Path("/proc", pid, "stat").read_text()
    except OSError:
        return False


class Interruptions(SweepCase):
    def setUp(self) -> None:
        """Runs wait in their first step for as long as the gate exists, and leave their pid."""
        super().setUp()
        self.gate = self.scratch / "gate"
        self.module = queue_that_does(self.scratch / "queue", f"""
            if (number == 0 && access("{self.gate}", F_OK) == 0) {{
                char pid[20];
                __builtin_sprintf(pid, "%d", getpid());
                symlink(pid, "{self.scratch}/pid");
                while (access("{self.gate}", F_OK) == 0) usleep(1000);
            }}""")
        self.lists = (f"--workloads={self.module}", "--repeat=3")
        self.sweep(*self.lists, "--repeat=1")

    def start_and_hold(self) -> "subprocess.Popen[str]":
        self.gate.touch()
        sweep = self.enterContext(subprocess.Popen(
            [LULL, *self.words(*self.lists)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
            text=True, start_new_session=True))
        self.addCleanup(sweep.kill)
        wait_until((self.scratch / "pid").is_symlink, "a run to start")
        return sweep

    def assert_resumes_after(self, number: int, whole_group: bool, status: int) -> None:
        before = self.files()
        sweep = self.start_and_hold()
        (os.killpg if whole_group else os.kill)(sweep.pid, number)
        self.assertEqual(sweep.wait(), status)
        wait_until(lambda: not is_running(os.readlink(self.scratch / "pid")), "the run to end")
        self.assertEqual(self.files(), before)
        self.gate.unlink()
        self.assertIn("2 runs made", self.sweep(*self.lists).stdout)
        self.assertLess(before.items(), self.files().items())
        self.assertEqual([one["outcome"] for one in self.records()], ["ok"] * 3)

    def test_ctrl_c(self) -> None:
        self.assert_resumes_after(signal.SIGINT, True, 128 + signal.SIGINT)

    def test_kill_9(self) -> None:
        self.assert_resumes_after(signal.SIGKILL, False, -signal.SIGKILL)

    def test_a_second_sweep_is_kept_out(self) -> None:
        first = self.start_and_hold()
        second = lull(*self.words(*self.lists))
        self.assertEqual(second.returncode, 1)
        self.assertIn("another sweep is using", second.stderr)
        self.gate.unlink()
        self.assertEqual(first.wait(), 0)
        self.assertEqual(len(self.records()), 3)

    def test_a_rebuilt_module_is_refused_during_the_sweep_and_after(self) -> None:
        sweep = self.start_and_hold()
        os.replace(queue_that_does(self.scratch / "other", ""), self.module)
        self.gate.unlink()
        self.assertIn("rebuilt during the sweep", sweep.communicate()[1])
        self.assertEqual(len(self.records()), 1)
        self.assert_refused("another build", *self.lists)


class Folders(SweepCase):
    def setUp(self) -> None:
        super().setUp()
        self.sweep()
        self.record, = self.out.glob("*.json")

    def test_lists_may_grow_but_not_change(self) -> None:
        self.assert_refused("other options", "--ops=3000")
        self.assert_refused("other options", "--verify")
        self.assertIn("3 runs made", self.sweep("--ops=2k,3k", "--repeat=2").stdout)

    def test_another_build_of_the_tool_is_refused(self) -> None:
        rebuilt = Path(shutil.copy(LULL, self.scratch))
        rebuilt.write_bytes(rebuilt.read_bytes() + b"\0")
        for words in (["--repeat=2"], ["--only-repeat=1"]):
            done = subprocess.run([rebuilt, *self.words(*words)], capture_output=True, text=True,
                                  check=False)
            self.assertIn("another build", done.stderr)
        self.assertEqual(len(self.files()), 1)

    def test_a_foreign_file_is_named_and_skipped(self) -> None:
        (self.out / "notes.json").write_text("[1, 2")
        self.assertRegex(self.sweep().stderr, "skipping .*notes.json")

    def test_a_truncated_record_is_not_overwritten(self) -> None:
        os.truncate(self.record, 100)
        self.assert_refused(f"{self.record.name} is damaged")

    def test_a_newer_format_is_refused_by_name(self) -> None:
        self.record.write_text(json.dumps({"type": "lull-run", "format": 2}))
        self.assert_refused(f"{self.record.name} has format 2")

    def test_a_full_disk_loses_nothing(self) -> None:
        (self.scratch / "full.c").write_text("""
            #include <errno.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            ssize_t write(int file, const void *bytes, size_t count) {
                if (file <= 2 || count < 1000) return syscall(SYS_write, file, bytes, count);
                syscall(SYS_write, file, bytes, count / 2);
                errno = ENOSPC;
                return -1;
            }""")
        before, names = self.files(), set(self.out.iterdir())
        done = subprocess.run([LULL, *self.words("--repeat=3")], capture_output=True, text=True,
                              env={"LD_PRELOAD": compile_module(self.scratch)}, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left on device", done.stderr)
        self.assertEqual((self.files(), set(self.out.iterdir())), (before, names))
        self.assertIn("2 runs made", self.sweep("--repeat=3").stdout)
