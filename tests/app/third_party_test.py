"""Checks against netlib's own output and real users' files, which TANDEM_DATA_DIR points to."""

import os
import sys
import unittest
from pathlib import Path

from launch import XhplTest

DATA = Path(os.environ.get("TANDEM_DATA_DIR", ""))
SKIPPED = 77


def echo(log: str) -> str:
    """The lines from the echo's first sentence to its ALIGN."""
    last = "double precision words\n"
    return log[log.index("The following parameter") : log.index(last) + len(last)]


class RealInputs(XhplTest):
    def inputs(self, kind: str) -> list[Path]:
        files = sorted((DATA / "hpl-dat" / kind).glob("*.dat"))
        self.assertTrue(files)
        return files

    def test_valid_files_echo_as_in_netlib(self) -> None:
        for file in self.inputs("valid"):
            with self.subTest(file.name):
                expected = (DATA / "hpl-dat/expected" / f"{file.stem}.txt").read_text()
                self.assertEqual(echo(self.shell(f"xhpl --dry-run --device cpu '{file}'")), echo(expected))

    def test_invalid_files_name_the_line(self) -> None:
        for file in self.inputs("invalid"):
            with self.subTest(file.name):
                self.assert_one_error(self.shell(f"xhpl '{file}'", 1), rf"{file.name}, line [67]: found")


class RealOutputs(XhplTest):
    def assert_compatible(self, log: str) -> None:
        (self.folder / "log").write_text(log)
        self.shell(f"'{sys.executable}' '{DATA}/../tools/check-log' log")

    def test_the_stock_sweep(self) -> None:
        log = self.mpirun(4, f"'{DATA}/hpl-dat/valid/icl-utk-edu__hpcc__2.dat'")
        self.assertEqual(log.count("PASSED"), 864)
        self.assert_compatible(log)

    def test_scripts_can_read_awkward_logs(self) -> None:
        name = "WRF PASSED Gflops 1 2 3 4 5.0 6.dat"
        self.write_input(name)
        self.assert_compatible(self.shell(f"xhpl '{name}' -N 0,100,1000000000 --threshold 1e-9", 2))
        self.assert_compatible(self.shell(f"xhpl '{name}' --threshold 0"))

    def test_fixed_lines_equal_netlibs(self) -> None:
        log = self.shell("xhpl -N 0,100 --threshold 1e-9", 2).splitlines()
        sample = (DATA / "sample-output.txt").read_text().splitlines()
        varying = ("WR", "HPL_pdgesv", "||Ax-b||_oo/")
        fixed = [line for line in sample[sample.index("") :] if not line.startswith(varying)]
        ours = log[log.index("ALIGN  : 8 double precision words") + 1 :]
        self.assertEqual([line for line in ours if not line.startswith((*varying, "Test "))], fixed)

    def test_reference_norms(self) -> None:
        lines = [line.split() for line in (DATA / "reference-norms.tsv").read_text().splitlines()]
        reference = {int(row[0]): row[1:6] for row in lines if row[0].isdigit() and int(row[0]) <= 4096}
        sizes = ",".join(map(str, reference))
        self.mpirun(4, f"-N {sizes} --nb 96 -P 1,2,1,3 -Q 1,2,3,1 --json r.jsonl")
        tests = self.records("r.jsonl", "test")
        self.assertEqual(len(tests), 4 * len(reference))
        for test in tests:
            with self.subTest(n=test["n"], p=test["p"], q=test["q"]):
                a_inf, a_one, x_inf, x_one, b_inf = reference[test["n"]]
                norms = test["norms"]
                self.assertEqual(
                    [f"{norms[key]:.6f}" for key in ("a_inf", "a_one", "b_inf")], [a_inf, a_one, b_inf]
                )
                self.assertAlmostEqual(norms["x_inf"] / float(x_inf), 1, delta=1e-6)
                self.assertAlmostEqual(norms["x_one"] / float(x_one), 1, delta=1e-6)


if __name__ == "__main__":
    if not os.environ.get("TANDEM_DATA_DIR"):
        sys.exit(SKIPPED)
    unittest.main()
