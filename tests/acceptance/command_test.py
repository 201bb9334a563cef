"""xhpl accept on one node."""

import signal
import subprocess
import unittest

from launch import XHPL, rows
from running import PATIENCE
from verdicts import VerdictTest

ACCEPT = "accept --device cpu --threads 1 --json r.jsonl"


class OneNode(VerdictTest):
    def test_only_a_contract_rate_gets_a_machine_accepted(self) -> None:
        self.assertIn("Verdict:   healthy", self.shell(f"xhpl {ACCEPT} -N 200"))
        (self.folder / "c.conf").write_text("min-node-gflops = 1e9\nnodes = 1\n")
        self.shell(f"xhpl {ACCEPT} -N 200 --config c.conf", 3)
        self.assertEqual(self.culprits("ranks"), {"min-node-gflops": {"[0]"}})

        log = self.shell(f"xhpl {ACCEPT} -N 200 --config c.conf --min-node-gflops 1e-6")
        self.verdict("accepted")
        table = log[log.index("Criterion") : log.rindex("Results:")]
        self.assertIn(table, self.shell("xhpl report r.jsonl"))

    def test_what_cannot_be_measured_is_no_pass(self) -> None:
        self.shell(f"xhpl {ACCEPT} -N 200 --min-gpu-gflops 1 --min-node-gflops 1e-6", 3)
        self.assertEqual(self.verdict("incomplete")["min-gpu-gflops"]["outcome"], "not measured")
        self.shell(f"xhpl {ACCEPT} -N 200 --stages gpu,network", 3)
        self.shell(f"xhpl {ACCEPT} -N 2000 --host-memory 1M --duration 10h", 3)
        self.assertEqual(self.verdict("incomplete")["residuals"]["outcome"], "not measured")

    def test_a_planned_run_names_its_own_file(self) -> None:
        log = self.mpirun(2, "accept --device cpu --threads 1 --time 0.2s --repeat 1")
        [results] = self.folder.glob("tandem-accept-*.jsonl")
        self.assertIn(results.name, log)
        [(n, _, p, q)] = rows(log)
        self.assertEqual((n > 0, p * q), (True, 2))

    def test_an_input_and_a_burn_in(self) -> None:
        self.write_input("in.dat")
        log = self.mpirun(2, f"{ACCEPT} in.dat -P 2 -Q 1 --duration 0.3s --same-bits require")
        self.assertEqual({(n, p, q) for n, _, p, q in rows(log)}, {(50, 2, 1)})
        self.assertIn("End of Tests.", log)
        *_, before, last = self.records("r.jsonl", "round")
        self.assertTrue(before["seconds"] < 0.3 <= last["seconds"] + 0.1)

    def test_a_burn_in_that_is_stopped(self) -> None:
        with (self.folder / "log").open("w") as log:
            command = [XHPL, *ACCEPT.split(), "-N", "300", "--duration", "1h", "--min-system-gflops", "1e-6"]
            self.job = subprocess.Popen(command, cwd=self.folder, stdout=log)
        self.addCleanup(self.end_job)
        self.await_tests(3)
        self.job.send_signal(signal.SIGTERM)
        self.assertEqual(self.job.wait(PATIENCE), -signal.SIGTERM)
        for text in (self.read("log"), self.shell("xhpl report r.jsonl", 3)):
            self.assertRegex(text, "(?s)cut short in the burn-in stage.*Verdict: +incomplete")

    def test_bad_input_is_refused_before_any_file_is_made(self) -> None:
        (self.folder / "c.conf").write_text("min-node-gflop = 5\n")
        for options, error in (
            ("--threshold 0", "residual check"),
            ("--config c.conf", "c.conf, line 1: 'min-node-gflop' is not a key"),
            ("--one-of other[1-2]", "is not among the hosts"),
        ):
            self.assert_one_error(self.shell(f"xhpl {ACCEPT} -N 100 {options}", 1), error)
        self.assertFalse((self.folder / "r.jsonl").exists())


if __name__ == "__main__":
    unittest.main()
