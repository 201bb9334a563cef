"""Runs that fail, their exit codes and their messages."""

import re
import unittest

from launch import XhplTest, rows


class BadInput(XhplTest):
    def test_no_input_says_what_to_do(self) -> None:
        self.assert_one_error(self.shell("xhpl", 1), "no HPL.dat.*-N quick")

    def test_bad_input_ends_all_ranks_without_an_abort(self) -> None:
        (self.folder / "bad.dat").write_text("a\nb\nHPL.out\n6\n1\n1e5 Ns\n")
        for arguments, message in [
            ("bad.dat", "bad.dat, line 6: found '1e5'"),
            ("absent.dat", "cannot read absent.dat"),
            ("-N 10 --threshold nan", "found 'nan' for --threshold"),
            ("-N 10 20", "a list has commas"),
            ("-N 10 -P 2 -Q 2", "needs 4 ranks, but the job has 2"),
        ]:
            with self.subTest(arguments):
                log = self.mpirun(2, arguments, 1)
                self.assert_one_error(log, message)
                self.assertNotIn("MPI_ABORT", log)


class BadOutput(XhplTest):
    def test_full_or_unwritable_output(self) -> None:
        self.write_input("full.dat", output="/dev/full", device=8)
        for arguments, message in [
            ("full.dat", "/dev/full: No space left"),
            ("-N 10 >/dev/full", "standard output: No space left"),
            ("-N 10 --dry-run >/dev/full", "standard output: No space left"),
            ("-N 10 --json /dev/full", "/dev/full: No space left"),
            ("-N 10 --json absent/r.jsonl", "absent/r.jsonl: No such file"),
        ]:
            with self.subTest(arguments):
                self.assert_one_error(self.shell(f"xhpl {arguments}", 1), message)

    def test_a_bad_name_moves_no_earlier_file(self) -> None:
        self.write_input(output="absent/HPL.out", device=8)
        (self.folder / "r.jsonl").write_text("earlier")
        self.assert_one_error(self.shell("xhpl --json r.jsonl", 1), "absent/HPL.out: No such file")
        self.assertEqual(self.read("r.jsonl"), "earlier")

    def test_output_that_fails_during_the_sweep(self) -> None:
        sizes = ",".join(["10"] * 2000)
        reader = "mkfifo pipe; head -n 2 pipe >/dev/null &"
        log = self.shell(f"{reader} xhpl -N {sizes} --json pipe", 1)
        self.assert_one_error(log, "rank 0 on .*cannot write to pipe")
        self.assertNotIn("End of Tests", log)

    def test_the_input_is_never_the_output(self) -> None:
        self.write_input(output="./HPL.dat", device=8)
        before = self.read("HPL.dat")
        self.assert_one_error(self.shell("xhpl", 1), "the output file and the input")
        self.assert_one_error(self.shell("xhpl --json HPL.dat", 1), "--json and the input")
        self.assertEqual(self.read("HPL.dat"), before)


class BadTests(XhplTest):
    def test_a_failed_check(self) -> None:
        log = self.mpirun(2, "-N 100 --threshold 1e-9", 2)
        self.assertIn("...... FAILED\n||Ax-b||_oo  .", log)
        self.assertIn("1 tests completed and failed", log)

    def test_a_test_too_large_for_the_machine_is_skipped(self) -> None:
        log = self.mpirun(2, "-N 1000000000,50 --nb 16 --json r.jsonl", 2)
        self.assertRegex(log, r"skipped: it needs .*iB of .* is available; the largest N that fits is \d+")
        self.assertEqual(rows(log), [(50, 16, 1, 2)])
        self.assertEqual([test["verdict"] for test in self.records("r.jsonl", "test")], ["skipped", "passed"])

    def test_the_largest_n_named_does_fit(self) -> None:
        command = "xhpl --device cpu --host-memory 16M --nb 32 -N"
        [largest] = re.findall(r"fits is (\d+)", self.shell(f"{command} 5000", 2))
        log = self.shell(f"{command} {largest},{int(largest) + 1}", 2)
        self.assertEqual(rows(log), [(int(largest), 32, 1, 1)])


class RankFailures(XhplTest):
    def test_one_message_however_many_ranks_fail(self) -> None:
        for failing in ("2", "1 3", "0 1 2 3"):
            with self.subTest(failing):
                log = self.shell(f'"$MPIEXEC" -n 4 "$FAILING_JOB" {failing}', 1)
                self.assert_one_error(log, rf"rank [{failing}] on \S+: the planted fault")


if __name__ == "__main__":
    unittest.main()
