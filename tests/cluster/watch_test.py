"""Signals, stalls, suspension and the trace, on one node."""

import itertools
import json
import os
import signal
import time
import unittest

from launch import XhplTest
from running import PATIENCE, RunningJobTest

MPIRUN = [os.environ["MPIEXEC"], "-n", "2"]


class Signals(RunningJobTest):
    def assert_stopped_by(self, name: str) -> None:
        [record] = self.records("r.jsonl", "interrupted")
        finished = len(self.records("r.jsonl", "test"))
        self.assertEqual((record["signal"], record["finished"]), (name, finished))
        self.assertEqual(self.finished_tests(), finished)
        self.assertIn(f"Stopped by {name} with {finished} of 3001 tests finished and ", self.read("log"))

    def test_sigint_says_how_far_the_run_got(self) -> None:
        self.start(["env", "--default-signal=INT"], ["--trace", "t.json"])
        self.job.send_signal(signal.SIGINT)
        self.assertEqual(self.job.wait(PATIENCE), -signal.SIGINT)
        self.assert_stopped_by("SIGINT")
        self.assertTrue(json.loads(self.read("t.json")))

    def test_sigterm_to_all_ranks(self) -> None:
        self.start(MPIRUN, [])
        for pid in self.ranks().values():
            os.kill(pid, signal.SIGTERM)
        self.log_of_failure()
        self.assert_stopped_by("SIGTERM")

    def test_a_stall_closes_the_results_and_the_trace(self) -> None:
        self.start(MPIRUN, ["--stall-timeout", "2", "--trace", "t.json"])
        os.kill(self.ranks()[1], signal.SIGSTOP)
        self.assert_one_error(self.log_of_failure(), "no progress for")
        self.assert_stopped_by("a stall")
        self.assertTrue(json.loads(self.read("t.json")))

    def test_a_rank_that_stops_while_the_others_are_inside_mpi(self) -> None:
        rank = 'env LD_PRELOAD="$STOP_IN_SPLIT" "$XHPL" --device cpu -N 10 -P 1 -Q 2 --stall-timeout 2'
        log = self.shell(f'"$MPIEXEC" -n 2 {rank}', 1)
        self.assert_one_error(log, r"in the connecting of the grid: rank 0 on \S+ waits inside MPI")

    def test_a_suspended_job_goes_on(self) -> None:
        self.start(MPIRUN, ["--stall-timeout", "4"])
        ranks = self.ranks().values()
        for number, pause in ((signal.SIGSTOP, 5), (signal.SIGCONT, 0)):
            for pid in ranks:
                os.kill(pid, number)
                time.sleep(0.2)
            time.sleep(pause)
        self.await_tests(self.finished_tests() + 3)


class Trace(XhplTest):
    def test_every_rank_has_its_queues_and_times(self) -> None:
        self.mpirun(4, "--device cpu -N 300,400 --nb 32 -P 2 -Q 2 --trace t.json --json r.jsonl")
        events = json.loads(self.read("t.json"))
        spans = [event for event in events if event["ph"] == "X"]
        for rank, test in itertools.product(range(4), (1, 2)):
            names = {span["name"] for span in spans if (span["pid"], span["args"]["test"]) == (rank, test)}
            self.assertEqual(names, {"look-ahead", "panel", "broadcast", "swap", "update", "back-solve"})

        named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
        self.assertEqual(named, {(span["pid"], span["tid"]) for span in spans})
        for track in named:
            times = sorted((span["ts"], span["dur"]) for span in spans if (span["pid"], span["tid"]) == track)
            for (start, duration), (later, _) in itertools.pairwise(times):
                self.assertLessEqual(start + duration, later)

        for test_record in self.records("r.jsonl", "test"):
            self.assertEqual(len(test_record["rank_seconds"]), 4)
            for seconds in test_record["rank_seconds"]:
                self.assertGreater(seconds["compute"], 0)
                self.assertAlmostEqual(seconds["compute"] + seconds["wait"], test_record["seconds"])

    def test_the_trace_is_no_other_output(self) -> None:
        self.assert_one_error(self.shell("xhpl -N 10 --trace a --json a", 1), "--trace and --json")


if __name__ == "__main__":
    unittest.main()
