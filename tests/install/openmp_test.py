"""With OpenBLAS's OpenMP build, xhpl must still own its threads and its cores.

Usage: openmp_test.py XHPL, where XHPL loads such a build. tools/portability runs this.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

XHPL = sys.argv.pop(1)


def xhpl(*arguments, **variables):
    command = [XHPL, *arguments, "--device", "cpu"]
    output = subprocess.check_output(
        command, env=os.environ | variables, stderr=subprocess.STDOUT, timeout=120
    )
    return output.decode()


def planned_cpus(**variables):
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.json")
        xhpl("placement", "--json", plan, **variables)
        return json.loads(plan.read_text())["ranks"][0]["cpus"]


class OpenMp(unittest.TestCase):
    def test_no_thread_starts_a_team(self):
        # The runtime prints this format for each thread of a parallel region.
        announce = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "in a team of %N"}
        log = xhpl("-N", "1500", "--threads", "2", OMP_NUM_THREADS="2", **announce)
        self.assertIn("PASSED", log)
        self.assertNotIn("in a team of", log)

    def test_the_runtimes_binding_costs_no_cores(self):
        self.assertEqual(planned_cpus(OMP_PROC_BIND="true"), planned_cpus())


if __name__ == "__main__":
    unittest.main()
