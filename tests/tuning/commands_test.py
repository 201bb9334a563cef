"""plan and tune, as a user starts them."""

import os
import re
import shutil
import unittest

from launch import XhplTest, rows

H100S = "--nodes 2 --gpus-per-node 4 --gpu-memory 80G"
TINY_NODE = "--nodes 1 --host-memory 8M"
SMALL_TUNE = "tune -N 600 --device cpu --threads 1"


class PlanTest(XhplTest):
    def test_the_file_goes_to_standard_output_and_the_account_does_not(self) -> None:
        account = self.shell(f"xhpl plan {H100S} --gpu-gflops 55000 > HPL.dat")
        self.assertRegex(account, r"N: +2\d{5}, the largest within 90% of the GPU memory")
        self.assertRegex(account, r"Expected: +[\d.]+ GFLOP/s in [\d.]+ s, estimated from the given rates")
        self.assertEqual(len(self.read("HPL.dat").splitlines()), 31)
        self.assertNotIn("Notice", self.shell("xhpl --dry-run --device gpu"))

    def test_no_time_is_made_up_without_a_rate(self) -> None:
        self.assertIn("no rate or time", self.shell(f"xhpl plan {H100S} --output HPL.dat"))
        self.assert_one_error(self.shell(f"xhpl plan {H100S} --time 1m", 1), "--gpu-gflops")

    def test_a_plan_for_this_machine_runs_within_its_memory(self) -> None:
        account = self.mpirun(2, "plan --device cpu --threads 1 --host-memory 32M --output HPL.dat")
        self.assertIn("from measurements on this machine", account)
        ((n, _, p, q),) = rows(self.mpirun(2, "--device cpu --threads 1 --host-memory 16M"))
        self.assertEqual(p * q, 2)
        self.assertGreater(n, 1200)

    def test_a_run_plans_for_itself(self) -> None:
        self.write_input()
        ((n, nb, _, _),) = rows(
            self.shell("xhpl -N 50% --nb auto --device cpu --threads 1 --host-memory 32M")
        )
        self.assertTrue(8 << 20 < 8 * n * n < 16 << 20, n)
        self.assertEqual(n % nb, 0)

    @unittest.skipUnless(shutil.which("hpcc"), "needs netlib's HPL, in hpcc")
    def test_netlib_reads_the_file(self) -> None:
        account = self.shell(f"xhpl plan {TINY_NODE} -N 200 --nb 50 --output hpccinf.txt")
        self.shell("hpcc")
        self.assertEqual(rows(self.read("hpccoutf.txt")), [(200, 50, 1, 1)], account)
        self.assertIn("WR11R2C8", self.read("hpccoutf.txt"))

    def test_an_old_file_is_explained_and_never_lost(self) -> None:
        self.write_input()
        old = self.read("HPL.dat")
        account = self.shell(f"xhpl plan {H100S} --from HPL.dat --output HPL.dat")
        self.assertRegex(account, r"Changed: +Grid 1x1 -> \dx\d: the old file was for 1 rank")
        self.assertIn("kept as HPL.dat.1", account)
        self.assertEqual(self.read("HPL.dat.1"), old)
        self.assertRegex(self.read("HPL.dat"), "(?m)^40 50 ")

        (self.folder / "link").symlink_to("HPL.dat.1")
        self.assert_one_error(self.shell(f"xhpl plan {H100S} --output link", 1), "link to a file")
        self.assertEqual(self.read("HPL.dat.1"), old)

    def test_bad_options_are_named(self) -> None:
        for options, message in {
            "--memory 90": "percentage",
            "--nodes 2": "needs --host-memory",
            "--nodes 2 --gpu-memory 80G": "--gpus-per-node",
            "--nodes 60000 --gpus-per-node 60000 --gpu-memory 1G": "at most",
            f"{TINY_NODE} -N 5000": "does not fit",
            "--gpus-per-node 8 --gpu-memory 80G --host-memory 16G": "0 B of 2.00 GiB on the host",
            f"{H100S} --gpu-gflops 55000 --cpu-share 0.1": "--cpu-gflops",
            f"{H100S} --device cpu": "contradicts",
            f"{TINY_NODE} --device gpu": "--gpus-per-node",
            "--output missing/HPL.dat": "cannot write",
        }.items():
            self.assert_one_error(self.shell(f"xhpl plan {options}", 1), message)


class TuneTest(XhplTest):
    def test_it_ranks_estimates_and_writes_a_file_beside_the_users(self) -> None:
        self.write_input()
        old = self.read("HPL.dat")
        log = self.mpirun(2, f"{SMALL_TUNE} --budget 4s")
        self.assertEqual(rows(log), [])
        self.assertNotRegex(log, "Gflops|PASSED")
        self.assertRegex(log, r"(?m)^ +1 +~[\d.]+ ")
        self.assertEqual(self.read("HPL.dat"), old)
        self.assertEqual(rows(self.mpirun(2, "HPL-tuned.dat --device cpu"))[0][0], 600)

        (results,) = re.findall(r"Results: +(\S+)", log)
        (tuning,) = self.records(results, "tuning")
        self.assertEqual(tuning["hpl_dat"], self.read("HPL-tuned.dat"))
        self.assertEqual(len(tuning["ranking"]), len(re.findall(r"(?m)^ +\d+ +~", log)))
        self.assertEqual(self.records(results, "test"), [])
        self.assertEqual(len(self.records(results, "end")), 1)

    def test_without_time_it_says_that_nothing_was_timed(self) -> None:
        self.assertIn("no time for a trial", self.shell(f"xhpl {SMALL_TUNE} --budget 0.1"))
        self.assertIn("basis: model", self.read("HPL.dat"))

    def test_a_signal_leaves_the_best_so_far(self) -> None:
        start = '"$XHPL" tune -N 3000 --device cpu --budget 50 --json r.jsonl > log & '
        self.shell(
            start + "until grep -qs ^Trial log || ! kill -0 $!; do sleep 0.05; done; kill $!; wait $!", 143
        )
        self.assertIn("Stopped by SIGTERM", self.read("log"))
        self.assertEqual(self.records("r.jsonl", "tuning")[0]["hpl_dat"], self.read("HPL.dat"))
        self.assertEqual(len(self.records("r.jsonl", "interrupted")), 1)

    @unittest.skipIf(
        os.access("/sys/class/powercap/intel-rapl:0/energy_uj", os.R_OK), "this machine meters its CPUs"
    )
    def test_power_is_refused_where_none_is_metered(self) -> None:
        for option in ("--max-watts 500", "--objective efficiency"):
            self.assert_one_error(self.shell(f"xhpl {SMALL_TUNE} {option}", 1), "no power is metered")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
