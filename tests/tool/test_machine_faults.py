"""What the machine does to a run is no result of the collector's."""

import json
import os
import resource
import signal
import subprocess
import sys

from command import LULL, lull, result_of
from hosts import HOST
from sweeps import TINY, SweepCase, queue_that_does, wait_until


class Faults(SweepCase):
    def test_a_run_that_was_suspended_is_made_again(self) -> None:
        starts, gate = self.scratch / "starts", self.scratch / "gate"
        module = queue_that_does(self.scratch / "queue", f"""
            if (!number) system("echo >>{starts}");
            while (access("{gate}", F_OK)) usleep(1000);""")
        words = self.words(f"--workloads={module}")
        with subprocess.Popen([LULL, *words], start_new_session=True, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True) as sweep:
            wait_until(lambda: starts.exists() and starts.read_text(), "the run")
            os.killpg(sweep.pid, signal.SIGSTOP)
            os.waitid(os.P_PID, sweep.pid, os.WSTOPPED)
            gate.touch()
            os.killpg(sweep.pid, signal.SIGCONT)
            self.assertIn("suspended", sweep.communicate()[1])
        record, = self.records()
        self.assertEqual((sweep.returncode, record["outcome"], starts.read_text()),
                         (0, "ok", "\n\n"))
        self.assertFalse(record["result"]["machine_load"]["suspended"])

    def test_a_program_that_was_suspended_alone_is_flagged(self) -> None:
        until_stopped = 'until grep -q "^State:.T" /proc/$$/status; do sleep 0.01; done'
        script = f"({until_stopped}; kill -CONT $$) & kill -STOP $$; exec {HOST} create:"
        done = lull("run", "--json", "--", "sh", "-c", script)
        self.assertTrue(json.loads(done.stdout)["machine_load"]["suspended"])

    def test_a_limit_on_files_leaves_no_record(self) -> None:
        done = subprocess.run(
            [LULL, *self.words()], capture_output=True, text=True, check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)))
        self.assertEqual((done.returncode, self.records()), (1, []), done.stderr)
        self.sweep()
        self.assertEqual([each["outcome"] for each in self.records()], ["ok"])

    def test_a_thread_that_is_refused_leaves_no_record(self) -> None:
        """A limit on processes does not bind root, whereas too large a stack fails alike."""
        done = subprocess.run(
            ["sh", "-c", 'ulimit -s 1000000000 && ulimit -v 100000000 && exec "$@"', "sh", LULL,
             *self.words()], capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, self.records()), (1, []), done.stderr)
        self.assertIn("the threads", done.stderr)

    def test_a_busy_neighbour_is_noticed(self) -> None:
        cpus = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cpus)
        os.sched_setaffinity(0, [min(cpus)])
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
            try:
                result = result_of("ring", *TINY, "--rate=4000")
            finally:
                neighbour.kill()
        self.assertTrue(result["disturbed"])
        self.assertGreater(result["machine_load"]["others_cpu_s"], 0)
        self.assertGreaterEqual(result["machine_load"]["steal_s"], 0)
