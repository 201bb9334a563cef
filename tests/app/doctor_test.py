"""xhpl doctor on this machine's cores, and its findings in a run's header."""

import json
import unittest
from pathlib import Path

from launch import XhplTest


class Doctor(XhplTest):
    def test_an_odd_number_of_ranks_is_measured(self) -> None:
        log = self.mpirun(3, "doctor --device cpu --threads 1 --json doctor.json")
        self.assertEqual(log.count("Estimate:"), 1)
        report = json.loads(self.read("doctor.json"))
        ranks = report["ranks"]
        self.assertEqual([rank["partner"] for rank in ranks], [1, 0, 0])
        for rank in ranks:
            self.assertEqual(rank["gpu_dgemm_gflops"], {"alone": None, "together": None})
            for key in ("host_dgemm_gflops", "host_memory_gb_per_s", "mpi_latency_us", "mpi_gb_per_s"):
                self.assertGreater(rank[key]["alone"], 0)
        total = sum(rank["host_dgemm_gflops"]["together"] for rank in ranks)
        self.assertAlmostEqual(report["expected_gflops"], 0.9 * total)

    def test_a_file_that_cannot_be_written_is_one_error(self) -> None:
        log = self.mpirun(2, "doctor --device cpu --json missing/doctor.json", status=1)
        self.assert_one_error(log, "missing/doctor.json")

    @unittest.skipUnless("avx2" in Path("/proc/cpuinfo").read_text(), "needs a CPU with AVX2")
    def test_a_run_says_once_that_its_kernel_is_old(self) -> None:
        log = self.shell('OPENBLAS_CORETYPE=Nehalem "$MPIEXEC" -n 2 "$XHPL" --device cpu -N 50')
        if "Nehalem kernel" not in log:
            self.skipTest("this OpenBLAS has only one kernel")
        self.assertEqual(log.count("OPENBLAS_CORETYPE is set"), 1, log)


if __name__ == "__main__":
    unittest.main()
