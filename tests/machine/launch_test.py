"""Starts xhpl as users do and looks at where its threads are.

Usage: launch_test.py XHPL MPIEXEC
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import suppress
from pathlib import Path

XHPL, MPIEXEC = sys.argv[1:3]
ALLOWED = sorted(os.sched_getaffinity(0))
ON_LAST_CPU = ["taskset", "-c", str(ALLOWED[-1])]
ONE_RANK = [MPIEXEC, "-n", "1"]
CPU = ["--device", "cpu"]


def run(command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def plan(launcher, *options, **variables):
    """The CPUs of each rank."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "plan.json")
        done = run([*launcher, XHPL, "placement", "--json", file, *CPU, *options], **variables)
        assert done.returncode == 0, done.stderr
        return [rank["cpus"] for rank in json.loads(file.read_text())["ranks"]]


def mask(status):
    """The CPUs in the Cpus_allowed line of a status file."""
    bits = int(status.split("Cpus_allowed:")[1].split()[0].replace(",", ""), 16)
    return tuple(cpu for cpu in range(bits.bit_length()) if bits >> cpu & 1)


def thread_masks(session):
    """The masks of the threads of each xhpl in a session."""
    ranks = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it ended, or is someone else's
            if os.getsid(int(process.name)) == session and (process / "exe").samefile(XHPL):
                ranks.append({mask(status.read_text()) for status in process.glob("task/*/status")})
    return ranks


def follows(masks, cpus):
    """Each CPU has a thread bound to it alone, and no thread may leave them."""
    return all((cpu,) in masks for cpu in cpus) and set().union(*masks) == set(cpus)


class Launch(unittest.TestCase):
    def setUp(self):
        os.environ.pop("OMP_NUM_THREADS", None)

    def assert_runs_on(self, launcher, expected):
        self.assertEqual(plan(launcher), expected)
        sweep = ["-N", ",".join(["3000"] * 20), "--nb", "128"]
        command = [*launcher, XHPL, *CPU, *sweep]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as job:
            try:
                while job.poll() is None:
                    ranks = thread_masks(job.pid)
                    if all(any(follows(masks, cpus) for masks in ranks) for cpus in expected):
                        return
                    time.sleep(0.05)
            finally:
                job.terminate()
        self.fail(f"the threads never were on {expected}")

    def test_default_binding_is_widened_to_all_cores(self):
        siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
        cores = {Path(siblings.format(cpu)).read_text() for cpu in ALLOWED}
        alone = plan([])
        if "quota" not in run([XHPL, "placement", *CPU]).stdout:
            self.assertEqual(len(alone[0]), len(cores))
        self.assert_runs_on(ONE_RANK, alone)

    def test_two_ranks_divide_the_cores(self):
        launcher = [MPIEXEC, "-n", "2"]
        first, second = plan(launcher)
        if len(plan([])[0]) > 1:
            self.assertFalse(set(first) & set(second))
        self.assert_runs_on(launcher, [first, second])

    def test_taskset_is_kept_wherever_it_stands(self):
        for launcher in (ON_LAST_CPU, ON_LAST_CPU + ONE_RANK, ONE_RANK + ON_LAST_CPU):
            with self.subTest(launcher):
                self.assert_runs_on(launcher, [ALLOWED[-1:]])
        self.assertEqual(plan([*ONE_RANK, "taskset", "-c", str(ALLOWED[0])]), [ALLOWED[:1]])

    def test_an_explicit_binding_is_kept(self):
        self.assertEqual(len(plan([*ONE_RANK, "--bind-to", "core"])[0]), 1)

    def test_omp_num_threads(self):
        self.assertEqual(len(plan([], OMP_NUM_THREADS="1")[0]), 1)
        self.assertEqual(plan([], OMP_NUM_THREADS="0"), plan([]))

    def test_four_ranks_solve_on_one_core(self):
        done = run([*ON_LAST_CPU, MPIEXEC, "-n", "4", XHPL, *CPU, "-N", "300"])
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("4 ranks have 1 core", done.stdout)
        self.assertIn("PASSED", done.stdout)

    def test_a_fault_is_reported_once(self):
        done = run([MPIEXEC, "-n", "2", XHPL, *CPU, "-N", "10", "--cpu-affinity", "0"])
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stderr.count(f"rank 0 on {os.uname().nodename}: --cpu-affinity"), 1)

    def test_another_launchers_tasks_are_refused(self):
        done = run([XHPL, *CPU, "-N", "10"], PMI_SIZE="2")
        self.assertEqual(done.returncode, 1)
        self.assertIn("MPI sees only one", done.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
