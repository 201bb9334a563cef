"""A job that is under way, for tests that disturb it."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from launch import XHPL, XhplTest

PATIENCE = 120

# Tests enough for minutes, of which the first ends at once.
LONG_SWEEP = ["--device", "cpu", "--threads", "1", "--nb", "64", "-N", "100" + ",1500" * 3000]


def descendants(pid: int) -> list[int]:
    found = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, task.read_text().split()):
            found += [child, *descendants(child)]
    return found


class RunningJobTest(XhplTest):
    def start(self, launcher: list[str], options: list[str]) -> None:
        """Returns when the first test of a long sweep is finished."""
        self.launch([*launcher, XHPL, *LONG_SWEEP, "--json", "r.jsonl", *options])
        self.await_tests(1)

    def launch(self, command: list[str]) -> None:
        with (self.folder / "log").open("w") as log:
            self.job = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.addCleanup(self.end_job)

    def end_job(self) -> None:
        if self.job.poll() is None:
            for pid in [*descendants(self.job.pid), self.job.pid]:
                subprocess.run(["kill", "-KILL", str(pid)], check=False)
        self.job.wait()

    def finished_tests(self) -> int:
        return self.read("log").count("PASSED")

    def await_that(self, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), deadline, self.read("log")[-2000:])
            time.sleep(0.05)

    def await_tests(self, count: int) -> None:
        self.await_that(lambda: self.finished_tests() >= count or self.job.poll() is not None)
        self.assertIsNone(self.job.poll(), self.read("log")[-2000:])

    def ranks(self) -> dict[int, int]:
        """The process of each rank."""
        processes = {}
        for pid in descendants(self.job.pid):
            if Path(f"/proc/{pid}/exe").samefile(XHPL):
                for entry in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                    name, _, value = entry.partition(b"=")
                    if name in (b"PMIX_RANK", b"PMI_RANK"):
                        processes[int(value)] = pid
        return processes

    def log_of_failure(self) -> str:
        self.assertNotEqual(self.job.wait(PATIENCE), 0)
        return self.read("log")
