"""Starts xhpl in a scratch folder, as a user would. CTest sets XHPL and MPIEXEC."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

XHPL = os.environ["XHPL"]
SAMPLES = Path(__file__).resolve().parents[2] / "hpl_dat"


class XhplTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def shell(self, command: str, status: int = 0) -> str:
        """Runs a command in which `xhpl` is the built program; returns stdout and stderr, merged."""
        done = subprocess.run(
            ["bash", "-c", f'xhpl() {{ "$XHPL" "$@"; }}; {command}'],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def mpirun(self, ranks: int, arguments: str, status: int = 0) -> str:
        return self.shell(f'"$MPIEXEC" -n {ranks} "$XHPL" {arguments}', status)

    def write_input(self, name: str = "HPL.dat", output: str = "HPL.out", device: int = 6) -> None:
        """Saves the smoke test, made smaller, with another destination."""
        lines = (SAMPLES / "smoke.dat").read_text().replace("1024 1500", "40 50").splitlines()
        lines[2:4] = [output, str(device)]
        (self.folder / name).write_text("\n".join(lines))

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def records(self, name: str, kind: str) -> list[dict[str, Any]]:
        records = [json.loads(line) for line in self.read(name).splitlines()]
        return [record for record in records if record["record"] == kind]

    def assert_one_error(self, log: str, pattern: str) -> None:
        self.assertEqual(log.count("xhpl: error:"), 1, log)
        self.assertRegex(log, f"xhpl: error: .*{pattern}")


def rows(log: str) -> list[tuple[int, ...]]:
    """N, NB, P and Q of each result row."""
    lines = [line.split() for line in log.splitlines() if line.startswith(("WR", "WC"))]
    return [tuple(map(int, fields[1:5])) for fields in lines]
