"""A ReFrame test of an installed xhpl: every solve must pass, and the best rate is the figure of merit.

reframe -c tandem_hpl.py -r -S xhpl=/opt/tandem/bin/xhpl -S num_tasks=4 -S order=100000
"""

# ReFrame publishes no types, so its base class and decorators cannot be checked.
# mypy: disable-error-code="import-not-found, attr-defined, name-defined, misc, untyped-decorator, has-type"

from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable


@rfm.simple_test
class TandemHpl(rfm.RunOnlyRegressionTest):
    descr = "Tandem HPL (Linpack)"
    valid_systems = ["*"]  # noqa: RUF012 - ReFrame takes only a list
    valid_prog_environs = ["*"]  # noqa: RUF012 - ReFrame takes only a list

    xhpl = variable(str, value="xhpl")
    #: The argument of -N: matrix orders between commas, or "quick".
    order = variable(str, value="quick")

    @run_before("run")
    def write_command(self) -> None:
        self.executable = self.xhpl
        self.executable_opts = ["-N", self.order, *self.executable_opts]

    @sanity_function
    def all_tests_passed(self) -> Any:
        planned = sn.extractsingle(r"^Finished +(\d+) tests", self.stdout, 1, int)
        passed = sn.count(sn.findall(r"\.\.\. PASSED$", self.stdout))
        return sn.assert_eq(passed, planned, "{0} of {1} tests passed")

    @performance_function("Gflop/s")
    def rmax(self) -> Any:
        return sn.max(sn.extractall(r"^W[RC]\S+(?: +\S+){5} +(\S+)$", self.stdout, 1, float))
