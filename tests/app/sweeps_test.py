"""Repeats, the ranking, and sweeps that are cut short and resumed."""

import json
import os
import random
import re
import signal
import statistics
import subprocess
import time
import unittest
from collections.abc import Callable

from launch import XHPL, XhplTest, rows

CPU = "--device cpu --threads 1"
SIX_TESTS = f"{CPU} -N 20,30 --nb 4 --repeat 3"
ENDLESS = f"{CPU} -N 300 --repeat 1000000"


class SweepTest(XhplTest):
    def start(self, arguments: str) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("w") as log:
            job = subprocess.Popen([XHPL, *arguments.split()], cwd=self.folder, stdout=log, stderr=log)
        self.addCleanup(job.wait)
        self.addCleanup(job.kill)
        return job

    def wait_until(self, job: subprocess.Popen[bytes], condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while not condition() and job.poll() is None:
            self.assertLess(time.monotonic(), deadline, self.read("log"))
            time.sleep(0.001)

    def cut(self, lines: int, more: int = 0) -> None:
        """Leaves that many lines of r.jsonl, and `more` bytes."""
        whole = (self.folder / "r.jsonl").read_bytes().splitlines(keepends=True)[:lines]
        os.truncate(self.folder / "r.jsonl", sum(map(len, whole)) + more)

    def assert_each_test_once(self, tests: int, name: str = "r.jsonl") -> None:
        self.assertEqual([test["index"] for test in self.records(name, "test")], list(range(tests)))
        self.assertEqual(len(self.records(name, "run")), 1)
        [end] = self.records(name, "end")
        self.assertEqual(end["passed"] + end["failed"] + end["skipped"], tests)

    def assert_ranked(self, log: str, repeats: int) -> None:
        """The log's table against the medians of r.jsonl."""
        rates = [test["gflops"] for test in self.records("r.jsonl", "test")]
        medians = {
            first + 1: statistics.median(rates[first : first + repeats])
            for first in range(0, len(rates), repeats)
        }
        table = [line.split() for line in log.split("Ranking:")[1].split("====")[0].splitlines()[2:]]
        self.assertEqual(
            [int(cells[-1]) for cells in table], sorted(medians, key=lambda test: -medians[test])[:10]
        )
        for cells in table:
            self.assertAlmostEqual(float(cells[0]), medians[int(cells[-1])], delta=0.051)


class Repeating(SweepTest):
    def test_repeats_give_median_spread_and_a_ranking(self) -> None:
        log = self.shell(f"xhpl {CPU} -N 50,200,100,150 --nb 4,8,16 --repeat 4 --json r.jsonl")
        self.assertEqual([row[:2] for row in rows(log)][:5], [(50, 4)] * 4 + [(50, 8)])
        rates = [test["gflops"] for test in self.records("r.jsonl", "test")][4:8]
        spread = 100 * (max(rates) - min(rates)) / statistics.median(rates)
        self.assertRegex(log, rf"Tests 5 to 8: median .* spread {spread:.1f}%")
        self.assert_ranked(log, 4)

    def test_failed_tests_do_not_rank(self) -> None:
        self.assertNotIn("Ranking", self.shell(f"xhpl {SIX_TESTS} --threshold 1e-30", 2))


class Resuming(SweepTest):
    def test_a_sweep_that_is_killed_at_random_has_each_test_once(self) -> None:
        arguments = f"{CPU} -N 250,300 --nb 8,16,32 --repeat 200 --json r.jsonl --resume"
        moments = random.Random(7)
        for _ in range(8):
            job = self.start(arguments)
            finished = moments.randrange(60)  # with 0, the kill comes as the job starts
            self.wait_until(job, lambda: self.read("log").count("PASSED") >= finished)  # noqa: B023
            time.sleep(moments.uniform(0, 0.005))
            job.kill()
            self.assertEqual(job.wait(), -signal.SIGKILL, self.read("log"))
        log = self.shell(f"xhpl {arguments}")
        self.assert_each_test_once(1200)
        self.assertLess(len(rows(log)), 1200)
        self.assertIn("1200 tests completed and passed", log)
        self.assert_ranked(log, 200)

    def test_several_ranks_go_on_after_a_torn_line(self) -> None:
        self.mpirun(2, f"{SIX_TESTS} --json r.jsonl")
        self.cut(3, 100)
        log = self.mpirun(2, f"{SIX_TESTS} --resume r.jsonl")
        self.assertIn("Line 4 of r.jsonl was cut short", log)
        self.assertEqual([row[0] for row in rows(log)], [20, 30, 30, 30])
        self.assert_each_test_once(6)
        self.assert_ranked(log, 3)

    def test_a_cut_at_any_edge_is_mended(self) -> None:
        self.shell(f"xhpl {SIX_TESTS} --json r.jsonl")
        for lines, more, left in (0, 30, 6), (3, -1, 4), (8, 0, 0), (9, 0, 0):
            with self.subTest(lines=lines, more=more):
                self.cut(lines, more)
                self.assertEqual(len(rows(self.shell(f"xhpl {SIX_TESTS} --resume r.jsonl"))), left)
                self.assert_each_test_once(6)

    def test_an_earlier_skip_decides_the_exit_status(self) -> None:
        arguments = f"{CPU} -N 9000000,20,30 --json r.jsonl --resume"
        self.shell(f"xhpl {arguments}", 2)
        self.cut(2)
        for _ in "unfinished", "finished":
            log = self.shell(f"xhpl {arguments}", 2)
            self.assertIn("1 tests skipped", log)
            self.assertIn("the best 2 of 3 settings; 1 left out", log)

    def test_a_chosen_n_comes_from_the_file(self) -> None:
        arguments = f"{CPU} --host-memory 32M --repeat 2 --json r.jsonl --resume"
        self.shell(f"xhpl -N quick {arguments}")
        [run] = self.records("r.jsonl", "run")
        run["sweep"].update(n=[123], nb=[7])
        (self.folder / "r.jsonl").write_text(json.dumps(run))
        self.assert_one_error(
            self.shell(f"xhpl -N auto {arguments}", 1), "-N quick where this job has -N auto"
        )
        self.assertEqual(rows(self.shell(f"xhpl -N quick {arguments}")), [(123, 7, 1, 1)] * 2)

    def test_another_input_or_launch_is_refused_and_nothing_is_touched(self) -> None:
        self.write_input(device=8)
        self.shell(f"xhpl {CPU} --json r.jsonl")
        self.cut(2, 10)
        before = {file.name: file.read_bytes() for file in self.folder.iterdir()}
        for command, cause in (
            (f"xhpl {CPU} -N 40,51 --resume r.jsonl", r"n = \[40,50\] where this job has \[40,51\]"),
            (f"xhpl {CPU} --threshold 0 --resume r.jsonl", "threshold"),
            (f'"$MPIEXEC" -n 2 "$XHPL" {CPU} --resume r.jsonl', "ranks = 1"),
            ("xhpl --resume HPL.dat", "--resume and the input"),
            ("xhpl --resume absent.jsonl", "no results file absent.jsonl"),
            ("xhpl --resume", "no run has left a results file"),
        ):
            self.assert_one_error(self.shell(command, 1), cause)
        self.assertEqual({file.name: file.read_bytes() for file in self.folder.iterdir()}, before)

    def test_a_missing_test_is_refused(self) -> None:
        log = self.shell(
            f"xhpl {SIX_TESTS} --json r.jsonl; sed -i 3d r.jsonl; xhpl {SIX_TESTS} --resume r.jsonl", 1
        )
        self.assert_one_error(log, "r.jsonl, line 3: a test before this one is missing")


class Unasked(SweepTest):
    def test_a_long_run_has_a_file_that_is_resumed_once_its_job_is_gone(self) -> None:
        job = self.start(ENDLESS)
        self.wait_until(job, lambda: "PASSED" in self.read("log"))
        [name] = re.findall(r"^Results: +(tandem-run-\d{8}-\d{6}\.jsonl)$", self.read("log"), re.MULTILINE)
        self.assert_one_error(
            self.shell(f"xhpl {ENDLESS} --resume", 1), f"another job is still writing {name}"
        )
        job.terminate()
        job.wait()
        self.assertIn(f"--resume {name}", self.read("log"))

        [stop] = self.records(name, "interrupted")
        job = self.start(f"{ENDLESS} --resume")
        self.wait_until(job, lambda: "PASSED" in self.read("log"))
        job.terminate()
        job.wait()
        self.assertIn(f"after {stop['finished']} of 1000000 tests", self.read("log"))
        indices = [test["index"] for test in self.records(name, "test")]
        self.assertEqual(indices, list(range(max(len(indices), stop["finished"] + 1))))

    def test_a_short_run_has_none(self) -> None:
        self.shell(f"xhpl {CPU} -N 100,9000000", 2)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
