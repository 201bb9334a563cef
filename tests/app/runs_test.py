"""Runs that succeed, and what they write."""

import json
import os
import re
import shutil
import unittest

from launch import SAMPLES, XHPL, XhplTest, rows


class Launching(XhplTest):
    def test_renamed_without_launcher_and_with_zero_threads(self) -> None:
        shutil.copy(XHPL, self.folder / "linpack")
        shutil.copy(SAMPLES / "smoke.dat", self.folder / "HPL.dat")
        log = self.shell("OMP_NUM_THREADS=0 ./linpack")
        self.assertEqual(rows(log), [(1024, 128, 1, 1), (1500, 128, 1, 1)])
        self.assertEqual(log.count("PASSED"), 2)

    def test_four_ranks_on_one_core(self) -> None:
        core = min(os.sched_getaffinity(0))
        log = self.shell(f'"$MPIEXEC" -n 4 taskset -c {core} "$XHPL" -N 300 --nb 32')
        self.assertEqual(rows(log), [(300, 32, 2, 2)])

    def test_every_variant_passes(self) -> None:
        log = self.mpirun(4, f"'{SAMPLES}/sweep.dat'")
        self.assertEqual(log.count("PASSED"), 567)
        self.assertEqual(len(set(re.findall(r"^WR\S+", log, re.MULTILINE))), 189)

    def test_ranks_sit_out_and_n_may_be_zero(self) -> None:
        log = self.mpirun(3, "-N 0,1,50 --nb 8 -P 1,2 -Q 1")
        self.assertEqual(rows(log), [(n, 8, p, 1) for p in (1, 2) for n in (0, 1, 50)])
        self.assertEqual(log.count("PASSED"), 6)

    def test_help_version_and_dry_run_print_once(self) -> None:
        self.assertEqual(self.mpirun(2, "--help").count("Usage:"), 1)
        self.assertRegex(self.mpirun(2, "--version"), r"\ATandem HPL \d\S+ \(commit \S+\)\n\Z")
        log = self.mpirun(2, "--dry-run --device cpu -N 100000 --nb 256 -P 8 -Q 8")
        self.assertEqual(log.count("N      :  100000"), 1)
        self.assertRegex(log, r"8 x 8: 1\.\d\d GiB on the host\n")

    def test_quick_stays_within_a_memory_cap(self) -> None:
        log = self.shell("xhpl -N quick --device cpu --host-memory 64M")
        [(n, *_)] = rows(log)
        self.assertTrue(500 < n <= 2048, log)

    def test_placement_lists_each_rank(self) -> None:
        self.mpirun(2, "placement --json plan.json")
        self.assertEqual([rank["rank"] for rank in json.loads(self.read("plan.json"))["ranks"]], [0, 1])


class Options(XhplTest):
    def test_options_override_the_file(self) -> None:
        self.write_input()
        log = self.mpirun(2, "--nb 4,8 -Q 2 --update-depth 8")
        self.assertEqual(rows(log), [(n, nb, 1, 2) for n in (40, 50) for nb in (4, 8)])
        self.assertIn("Test 2 of 4: update depth 8", log)

    def test_without_the_check_the_header_comes_once(self) -> None:
        log = self.shell("xhpl -N 20,30 --threshold 0")
        self.assertEqual((log.count("T/V"), len(rows(log)), log.count("PASSED")), (1, 2, 0))
        self.assertIn("2 tests completed without checking,", log)


class Outputs(XhplTest):
    def test_the_log_goes_to_standard_error(self) -> None:
        self.write_input(device=7)
        self.assertEqual(self.shell("xhpl 2>log"), "")
        self.assertEqual(self.read("log").count("PASSED"), 2)

    def test_earlier_outputs_are_kept(self) -> None:
        self.write_input(device=8)
        for n in (10, 20):
            self.assertNotIn("PASSED", self.shell(f"xhpl -N {n} --json r.jsonl"))
        self.assertEqual([rows(self.read(name))[0][0] for name in ("HPL.out.1", "HPL.out")], [10, 20])
        self.assertEqual([self.records(name, "test")[0]["n"] for name in ("r.jsonl.1", "r.jsonl")], [10, 20])
        self.assertIn("kept as r.jsonl.1", self.read("HPL.out"))

    def test_a_dry_run_says_what_a_cap_would_skip(self) -> None:
        log = self.shell("xhpl --dry-run --device cpu -N 1000,20000 --host-memory 1G")
        self.assertRegex(log, r"N = 1000, .* on the host\n  N = 20000, .*over --host-memory")

    def test_a_dry_run_touches_no_file(self) -> None:
        self.write_input(device=8)
        self.assertIn("N      :      40       50", self.shell("xhpl --dry-run"))
        self.assertEqual([file.name for file in self.folder.iterdir()], ["HPL.dat"])

    def test_results_may_share_a_redirected_standard_output(self) -> None:
        self.shell("xhpl -N 20 --json /dev/stdout >both")
        self.assertEqual(self.read("both").count('"format_version":1'), 3)
        self.assertEqual(self.read("both").count("PASSED"), 1)

    def test_results_hold_the_provenance_and_agree_with_the_log(self) -> None:
        self.write_input()
        log = self.shell('OMP_STACKSIZE=8M MY_TOKEN=secret "$MPIEXEC" -n 2 "$XHPL" --json r.jsonl')
        [run] = self.records("r.jsonl", "run")
        self.assertEqual(run["input"], {"path": "HPL.dat", "text": self.read("HPL.dat")})
        self.assertEqual(run["command"][1:], ["--json", "r.jsonl"])
        self.assertEqual(run["environment"]["OMP_STACKSIZE"], "8M")
        self.assertNotIn("MY_TOKEN", run["environment"])
        self.assertEqual(len(run["ranks"]), 2)
        self.assertIn(run["ranks"][1]["cpu"], log)
        tests = self.records("r.jsonl", "test")
        self.assertEqual([test["index"] for test in tests], [0, 1])
        for test in tests:
            self.assertIn(f"{test['gflops']:.4e}\n", log)
            self.assertIn(f"{test['residual']:.8e} ...... PASSED", log)
        self.assertEqual(self.records("r.jsonl", "end")[0]["passed"], 2)


class Emulation(XhplTest):
    def test_a_dry_run_is_marked_only_if_asked_to_emulate(self) -> None:
        self.write_input("my.dat")
        log = self.shell("xhpl --dry-run --device gpu --emulate-fp64 my.dat")
        self.assertRegex(log, "Input: +my.dat.*\nEmulation: FP64 emulated with 14 moduli")
        self.assertNotIn("Emulation", self.shell("xhpl --dry-run --device gpu my.dat"))

    def test_a_dry_run_without_a_gpu_says_what_to_add(self) -> None:
        log = self.shell("CUDA_VISIBLE_DEVICES= xhpl --dry-run -N 10 --emulate-fp64", 1)
        self.assert_one_error(log, "add --device gpu")


if __name__ == "__main__":
    unittest.main()
