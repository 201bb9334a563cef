"""Runs xhpl and its peers, and prints what they reached."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CORES = sorted(os.sched_getaffinity(0))
ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", **os.environ}

Record = dict[str, Any]


@dataclass
class Run:
    """One start of xhpl: its `run` record, its `test` records, and what it cost."""

    header: Record
    tests: list[Record]
    wall_seconds: float
    peak_host_bytes: int  # of the largest process

    @property
    def rates(self) -> list[float]:
        return [test["gflops"] for test in self.tests]

    @property
    def rate(self) -> float:
        return max(self.rates)

    @property
    def gpu(self) -> Record:
        return dict(self.header["ranks"][0]["gpu"] or {})


def mpirun(ranks: int) -> list[str]:
    return ["mpirun", "--oversubscribe", "-np", str(ranks)]


def commas(values: Sequence[int]) -> str:
    return ",".join(map(str, values))


class Bench:
    def __init__(self, programs: Path, keep: Path | None) -> None:
        self.programs = programs.resolve()
        self.keep = keep
        self.missed = 0
        self._peers: dict[tuple[str, str], float] = {}
        self._baselines: dict[tuple[object, ...], Run] = {}

    def build(self) -> None:
        subprocess.run([ROOT / "tools/run", "--version"], check=True, stdout=sys.stderr)
        subprocess.run(
            ["cmake", "--build", self.programs, "--target", "peers"], check=True, stdout=sys.stderr
        )

    def xhpl(self, *arguments: object, launcher: Sequence[str] = ()) -> Run:
        """Ends the benchmark unless every test passes."""
        with tempfile.TemporaryDirectory() as folder:
            results, log = Path(folder, "results.jsonl"), Path(folder, "log")
            command = [*launcher, str(self.programs / "xhpl"), *map(str, arguments), "--json", str(results)]
            start = time.monotonic()
            with log.open("w") as output:
                process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=output, stderr=output)
                _, status, usage = os.wait4(process.pid, 0)
            wall_seconds = time.monotonic() - start
            if status != 0:
                sys.exit(f"{log.read_text()}\nthis failed: {' '.join(command)}")
            text = results.read_text()
        if self.keep:
            with self.keep.open("a") as kept:
                kept.write(text)
        header, *records = map(json.loads, text.splitlines())
        tests = [record for record in records if record["record"] == "test"]
        return Run(header, tests, wall_seconds, usage.ru_maxrss * 1024)

    def baseline(self, *arguments: object) -> Run:
        """Like xhpl, for a long run that several suites need. It is made once."""
        if arguments not in self._baselines:
            self._baselines[arguments] = self.xhpl(*arguments)
        return self._baselines[arguments]

    def output_of(self, program: str, *arguments: object, launcher: Sequence[str] = ()) -> str:
        command = [*launcher, str(self.programs / program), *map(str, arguments)]
        return subprocess.run(command, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True).stdout

    def peers(self, program: str, *arguments: object) -> list[float]:
        """GFLOP/s for each argument of gpu-peers or cpu-peers. Each is measured once in a run."""
        new = [str(argument) for argument in arguments if (program, str(argument)) not in self._peers]
        if new:
            for argument, rate in zip(new, self.output_of(program, *new).split(), strict=True):
                self._peers[program, argument] = float(rate)
        return [self._peers[program, str(argument)] for argument in arguments]

    def describe_machine(self) -> bool:
        """Returns whether there is a GPU."""
        run = self.xhpl("-N", 1)
        rank, gpu = run.header["ranks"][0], run.gpu
        print(f"Commit {run.header['commit']}; {len(CORES)} cores of {rank['cpu']}; ", end="")
        print(f"{rank['blas']}, {rank['blas_kernel']} kernel; {run.header['mpi']}")
        if gpu:
            print(f"{gpu['name']}; CUDA {gpu['runtime']}, cuBLAS {gpu['cublas']}")
        return bool(gpu)

    def at_least(self, value: float, target: float, form: str = ".3f") -> str:
        return self._judge(value >= target, f"{value:{form}} (>= {target:{form}}")

    def at_most(self, value: float, target: float, form: str = ".3f") -> str:
        return self._judge(value <= target, f"{value:{form}} (<= {target:{form}}")

    def predicted(self, prediction: float, rate: float) -> str:
        error = prediction / rate - 1
        return self._judge(abs(error) <= 0.05, f"{prediction:.1f} ({error:+.1%}, within 5%")

    def against_model(self, rate: float, *arguments: object, launcher: Sequence[str] = ()) -> str:
        return self.predicted(float(self.output_of("predict", *arguments, launcher=launcher)), rate)

    def _judge(self, met: bool, text: str) -> str:
        self.missed += not met
        return text + (")" if met else ", missed)")


def table(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def tflops(gflops: float) -> str:
    return f"{gflops / 1000:.2f}"
