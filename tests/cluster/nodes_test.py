"""Three nodes in network namespaces: a healthy run, and faults that must end the job."""

import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from launch import XHPL, rows
from running import RunningJobTest

NODES = [str(Path(__file__).resolve().parents[2] / "tools" / "nodes"), "--nodes", "3"]
WATCHED = ["--stall-timeout", "5"]


class ThreeNodes(RunningJobTest):
    def test_grids_across_a_slow_network(self) -> None:
        options = "--device cpu --threads 1 -N 600 --nb 32 -P 2,3,1 -Q 3,2,4 --json r.jsonl"
        log = self.shell(f'"{NODES[0]}" --nodes 3 --ranks-per-node 2 --rate 200mbit "$XHPL" {options}')
        self.assertEqual(rows(log), [(600, 32, 2, 3), (600, 32, 3, 2), (600, 32, 1, 4)])
        [run] = self.records("r.jsonl", "run")
        self.assertEqual([rank["host"][-1] for rank in run["ranks"]], list("112233"))

    def test_a_killed_rank(self) -> None:
        self.start(NODES, WATCHED)
        os.kill(self.ranks()[1], signal.SIGKILL)
        # The launcher sees this one first.
        self.assertRegex(self.log_of_failure(), r"rank 1 .*node (node2|10\.77\.0\.2) exited on signal 9")

    def test_a_stopped_rank(self) -> None:
        self.start(NODES, WATCHED)
        os.kill(self.ranks()[1], signal.SIGSTOP)
        self.assert_one_error(self.log_of_failure(), "in the .*: rank 1 on node2 did not answer rank 0 on")

    def test_a_stopped_rank_0(self) -> None:
        self.start(NODES, WATCHED)
        os.kill(self.ranks()[0], signal.SIGSTOP)
        self.assert_one_error(self.log_of_failure(), ": rank 0 on node1 did not answer rank 1 on node2")

    def test_a_rank_that_stops_in_the_network_trial(self) -> None:
        def bytes_sent() -> int:
            ports = Path(f"/proc/{self.job.pid}/net/dev").read_text().splitlines()
            return sum(int(port.split()[1]) for port in ports if "port1:" in port)

        doctor = [XHPL, "doctor", "--device", "cpu", "--threads", "1", *WATCHED]
        self.launch([NODES[0], "--rate", "50mbit", *doctor])
        self.await_that(lambda: bytes_sent() > 2e6)
        os.kill(self.ranks()[1], signal.SIGSTOP)
        self.assert_one_error(self.log_of_failure(), "in the network trial: rank 1 on node2 did not answer")

    def test_two_nodes_that_cannot_reach_each_other(self) -> None:
        misroute = "ip neigh add 10.77.0.2 lladdr 02:00:00:00:00:01 dev eth0"
        (self.folder / "rank").write_text(f'[ "$(hostname)" != node3 ] || {misroute}\nexec "$@"\n')
        log = self.shell(f'"{NODES[0]}" --nodes 3 sh rank "$XHPL" -N 10 {" ".join(WATCHED)}', 1)
        self.assert_one_error(log, "in the connectivity check: rank [12] did not answer rank [12] ")

    def test_a_cut_link(self) -> None:
        self.start(NODES, WATCHED)
        port = ["nsenter", f"--net=/proc/{self.job.pid}/ns/net", "ip", "link", "set", "port3"]
        ranks = self.ranks().values()
        subprocess.run([*port, "nomaster"], check=True)
        self.await_that(lambda: not any(Path(f"/proc/{pid}/exe").exists() for pid in ranks))
        self.assert_one_error(self.read("log"), ": rank 2 on node3 did not answer rank 0 on node1")

        # All ranks are gone, on both sides. mpirun still waits to hear that from its daemon.
        subprocess.run([*port, "master", "switch"], check=False)
        self.log_of_failure()


def can_make_nodes() -> bool:
    version = subprocess.run([os.environ["MPIEXEC"], "--version"], capture_output=True, check=False)
    if b"open-mpi" not in version.stdout:
        print("skipped: tools/nodes needs Open MPI")
        return False
    return subprocess.run([*NODES, "true"], check=False).returncode != 77


if __name__ == "__main__":
    if not can_make_nodes():
        sys.exit(77)
    unittest.main()
