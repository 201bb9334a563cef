"""Three nodes in network namespaces, with the faults of faulty_parts.cpp."""

import os
import signal
import subprocess
import sys
import unittest

from launch import XHPL, rows
from nodes_test import NODES, can_make_nodes
from verdicts import VerdictTest

CPUS = "accept --device cpu --threads 1"
GPUS = "accept --threads 1 --transport staged --soak 0"
# The nodes share their cores with each other and with whatever else runs. A test of speed sets every node's
# pace, and any other test leaves speed out.
ANY_SPEED = "--max-behind-median off --max-network-behind off"
PACED = "--max-behind-median 50% --max-network-behind off"


class FaultyNodes(VerdictTest):
    def wrap(self, script: str) -> None:
        """Writes what each rank's shell does before it starts; it knows $node and $rank."""
        start = """node=$(hostname) rank=$OMPI_COMM_WORLD_RANK
            set -a
            LD_LIBRARY_PATH=$FAULTY_NVML${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"""
        (self.folder / "rank").write_text(f'{start}\n{script}\nexec "$@"\n')

    def launch(self, script: str, arguments: str, status: int = 3, layout: str = "") -> str:
        self.wrap(script)
        return self.shell(
            f'"{NODES[0]}" --nodes 3 {layout} sh rank "$XHPL" {arguments} --json r.jsonl', status
        )


class CpuNodes(FaultyNodes):
    def test_sound_nodes_pass_every_stage(self) -> None:
        options = f"{CPUS} {ANY_SPEED} -N 400 --duration 0.2s --nodes 3 --min-system-gflops 1e-6"
        self.launch("", f"{options} --same-bits require --locate-faults", 0, "--ranks-per-node 2")
        self.verdict("accepted")
        stages = [record["stage"] for record in self.records("r.jsonl", "stage")]
        self.assertEqual(stages, ["node", "network", "system", "burn-in"])
        self.assertEqual([solve["ranks"] for solve in self.solves("node")], 3 * [[0, 1], [2, 3], [4, 5]])

    def test_a_slow_node_is_named_and_no_other(self) -> None:
        script = "FAULT_GFLOPS=0.2; [ $node != node2 ] || FAULT_GFLOPS=0.04"
        log = self.launch(script, f"{CPUS} {PACED} -N 600 --stages node")
        self.assertEqual(self.culprits("host", "ranks"), {"max-behind-median": {"node2 [1]"}})
        self.assertRegex(log, r"node2, rank 1.*: node stage: .* behind the median")

    def test_ranks_wait_for_a_slow_node_beyond_the_stall_timeout(self) -> None:
        options = (
            f"{CPUS} {ANY_SPEED} -N 700 --update-depth 8 --nb 8 --stages node --repeat 1 --stall-timeout 2"
        )
        self.launch("[ $node != node3 ] || FAULT_GFLOPS=0.012", options, 0)
        self.assertGreater(self.records("r.jsonl", "round")[0]["seconds"], 3)

    def test_a_slow_link_is_blamed_on_its_node(self) -> None:
        script = (
            "[ $node != node3 ] || tc qdisc replace dev eth0 root tbf rate 250mbit burst 256kb latency 50ms"
        )
        self.launch(script, f"{CPUS} -N 10 --stages network --max-network-behind 60%", 3, "--rate 2gbit")
        self.assertEqual(self.culprits("host"), {"max-network-behind": {"node3"}})
        links = [link for each in self.records("r.jsonl", "round") for link in each["links"]]
        self.assertEqual(
            [link["gb_per_s"] < 0.033 for link in links], [link["second"] == 2 for link in links]
        )

    def test_peers_trace_an_error_that_the_residual_misses(self) -> None:
        self.launch("[ $rank != 2 ] || FAULT_ERROR=1e-14", f"{CPUS} {ANY_SPEED} -N 500 --stages node")
        self.assertEqual(self.culprits("host", "ranks"), {"same-bits": {"node3 [2]"}})

    def test_other_thread_counts_are_not_compared(self) -> None:
        script = '[ $rank != 2 ] || FAULT_ERROR=1e-14; set -- "$@" --threads $((1 + rank / 2))'
        self.launch(script, f"accept --device cpu {ANY_SPEED} -N 500 --stages node --repeat 1", 0)
        self.assertEqual(self.verdict("healthy")["same-bits"]["measured"], "2 of 2 equal")

    def test_checksums_trace_an_error_in_the_whole_system(self) -> None:
        options = f"{CPUS} -N 900 --nb 64 --stages system --locate-faults"
        self.launch("[ $rank != 3 ] || FAULT_ERROR=1e-3", options, 3, "--ranks-per-node 2")
        self.assertEqual(self.culprits("host", "ranks"), {"residuals": {"node2 [3]"}})

    def test_a_job_that_loses_a_node_keeps_what_it_found(self) -> None:
        with (self.folder / "log").open("w") as log:
            options = f"{CPUS} {ANY_SPEED} -N 400 --stages node,burn-in --duration 1h --json r.jsonl"
            self.job = subprocess.Popen(
                [*NODES, XHPL, *options.split()], cwd=self.folder, stdout=log, stderr=log
            )
        self.addCleanup(self.end_job)
        self.await_tests(2)
        os.kill(self.ranks()[1], signal.SIGKILL)
        self.log_of_failure()
        self.assertRegex(
            self.shell("xhpl report r.jsonl", 3), "(?s)cut short .* the burn-in.*Verdict: +incomplete"
        )

    def test_runs_of_their_own_outlive_a_killed_node(self) -> None:
        own_run = f"{CPUS} {ANY_SPEED} -N 300 --one-of 'node[1-4]' --stages node,burn-in --json $node.jsonl"
        self.wrap(f"""time=0.1s; [ $node != node2 ] || time=1h
            env -i PATH="$PATH" LD_LIBRARY_PATH="$LD_LIBRARY_PATH" TMPDIR=/dev/shm \\
                "$XHPL" {own_run} --duration $time &
            until grep -qs '"stage":"burn-in"' $node.jsonl || ! kill -0 $!; do sleep 0.05; done
            [ $node != node2 ] || kill -KILL $!
            wait""")
        self.shell(f'"{NODES[0]}" --nodes 3 sh rank true')
        self.verdict("healthy", "node1.jsonl")
        report = self.shell("xhpl report node*.jsonl --html page.html", 3)
        self.assertRegex(report, "node2.*: the run was cut short .* the burn-in stage")
        self.assertRegex(report, "(?s)node4: it is absent.*Verdict: +incomplete")
        self.assertNotRegex(report, "node[13][,:]")
        self.assertTrue(all(f"node{number}" in self.read("page.html") for number in range(1, 5)))


class GpuNodes(FaultyNodes):
    """Each node has two ranks and two GPUs."""

    def launch_on_gpus(self, script: str, options: str) -> str:
        return self.launch(f"FAULT_GPUS=2\n{script}", f"{GPUS} {options}", 3, "--ranks-per-node 2")

    def test_bad_gpus_are_named(self) -> None:
        script = """FAULT_GFLOPS=0.2; case $rank in
            1) FAULT_GFLOPS=0.04 ;; 2) FAULT_ERROR=1e-14 ;; 3) FAULT_ERROR=1 ;;
            4) FAULT_ECC=1 ;; 5) FAULT_HEAT=1 ;;
            esac"""
        options = f"{PACED} -N 1000 --nb 64 --update-depth 64 --stages gpu --cpu-share 0.5 --repeat 2"
        self.launch_on_gpus(script, options)
        expected = {
            "max-behind-median": {"node1 [1] 0000:e1:00.0 SN-1"},
            "same-bits": {"node2 [2] 0000:e0:00.0 SN-0"},
            "residuals": {"node2 [3] 0000:e1:00.0 SN-1"},
            "ecc": {"node3 [4] 0000:e0:00.0 SN-0"},
            "slowdown": {"node3 [5] 0000:e1:00.0 SN-1"},
        }
        self.assertEqual(self.culprits("host", "ranks", "pci_id", "serial"), expected)
        self.assertEqual({solve["cpu_share"] for solve in self.solves("gpu")}, {0})

    def test_nodes_that_lack_a_gpu_are_left_out(self) -> None:
        script = "case $node in node1) FAULT_GPUS=0 ;; node3) FAULT_GPUS=1 ;; esac"
        log = self.launch_on_gpus(script, f"{ANY_SPEED} -N 600 --nb 64 -P 2 -Q 3 --repeat 1")
        self.assertEqual(self.culprits("host"), {"present": {"node1", "node3"}})
        self.assertIn("node3: it has 1 GPU for 2 ranks, where other nodes have 2", log)
        self.assertEqual(rows(log), [(346, 64, 1, 2)])
        self.assertEqual([solve["ranks"] for solve in self.solves("gpu")], [[2], [3]])

    def test_a_node_with_a_dead_gpu_is_left_out(self) -> None:
        options = f"{ANY_SPEED} -N 300 --stages system --gpus 6"
        log = self.launch_on_gpus("[ $node != node2 ] || FAULT_DEAD_GPU=1", options)
        self.assertEqual(self.culprits("host"), {"present": {"node2"}, "gpus": {""}})
        self.assertIn("the GPU 0000:e1:00.0, serial SN-1, of rank 3 cannot be used: it has fallen off", log)
        self.assertEqual([solve["ranks"] for solve in self.solves("system")], [[0, 1, 4, 5]])

    def test_a_gpu_that_breaks_down_is_named(self) -> None:
        log = self.launch_on_gpus("[ $rank != 3 ] || FAULT_CRASH=250", f"{ANY_SPEED} -N 1500 --nb 256")
        self.assertEqual(self.culprits("ranks", "serial"), {"residuals": {"[3] SN-1"}, "complete": {"[] "}})
        self.assertIn("1 of 1 solve failed: uncorrectable ECC error", log)
        self.assertEqual(len(self.solves("gpu")), 1 + 5 * 3)

    def test_ranks_that_share_a_gpu_soak_it_once(self) -> None:
        self.wrap("FAULT_GPUS=1")
        options = (
            "accept --threads 1 --transport staged -N 300 --stages gpu --soak 0.2s --gpus 1 --json r.jsonl"
        )
        self.shell(f'"$MPIEXEC" -n 2 sh rank "$XHPL" {options}')
        rounds = self.records("r.jsonl", "round")
        self.assertEqual([each["soak"] for each in rounds[-4:]], [True, False, False, False])
        self.assertGreaterEqual(rounds[-3]["seconds"], 0.2)
        self.assertEqual({len(each["solves"]) for each in rounds}, {1})


if __name__ == "__main__":
    if not can_make_nodes():
        sys.exit(77)
    unittest.main()
