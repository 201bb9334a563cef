"""plan and tune against an exhaustive sweep of whole runs."""

import re
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .bench import Bench, Record, commas, mpirun, row, table
from .cpu import hpl_dat

ORDERS = ["Left", "Crout", "Right"]


@dataclass
class Case:
    name: str
    launcher: Sequence[str]
    run_seconds: float  # sizes N
    nb: Sequence[int]
    p: Sequence[int]
    q: Sequence[int]
    depth: Sequence[int]
    rfact: Sequence[int] = (2,)
    ndiv: Sequence[int] = (2,)
    # The sweep's best is also its luckiest, so its leaders run again, in turn with the two files.
    finalists: int = 2
    turns: int = 3
    runs_per_turn: int = 1


# On one GPU, NB does next to nothing. Starting the program takes as long as a run there.
GPU = Case(
    "GPU", [], 1.2, [1024, 2048], [1], [1], [0, 1, 2], [1, 2], [2, 4], finalists=1, turns=1, runs_per_turn=3
)
TWO_RANKS = Case("2 ranks", mpirun(2), 4, [64, 128, 192, 256, 384], [1, 2], [2, 1], [0, 1])
FOUR_RANKS = Case("4 ranks", mpirun(4), 4, [96, 128, 192, 256], [1, 2, 4], [4, 2, 1], [0, 1])


def input_of(test: Record) -> str:
    """A test of the sweep as a file of its own."""
    values = [test["n"], test["nb"], test["p"], test["q"], 1, 8, test["ndiv"], ORDERS.index(test["rfact"]), 1]
    return hpl_dat(*([value] for value in [*values, test["depth"]]))


def first_words(path: Path) -> tuple[str, ...]:
    """What an input file sets."""
    return tuple(line.split()[0] for line in path.read_text().splitlines()[4:31])


def name_of(test: Record) -> str:
    return f"NB {test['nb']}, {test['p']} x {test['q']}, {test['variant']}"


def compare(bench: Bench, case: Case, folder: Path) -> None:
    planned, tuned, swept = folder / "planned.dat", folder / "tuned.dat", folder / "sweep.dat"
    account = bench.output_of(
        "xhpl", "plan", "--time", case.run_seconds, "--output", planned, launcher=case.launcher
    )
    n = int(re.findall(r"^N: +(\d+)", account, re.MULTILINE)[0])
    expected_rate = float(re.findall(r"^Expected: +([\d.]+)", account, re.MULTILINE)[0])

    swept.write_text(hpl_dat([n], case.nb, case.p, case.q, [1], [8], case.ndiv, case.rfact, [1], case.depth))
    sweep = bench.xhpl(swept, launcher=case.launcher)

    start = time.monotonic()
    options = [
        "-N",
        n,
        "--budget",
        sweep.wall_seconds / 10,
        "--output",
        tuned,
        "--json",
        folder / "tune.jsonl",
    ]
    log = bench.output_of("xhpl", "tune", *options, launcher=case.launcher)
    tune_seconds = time.monotonic() - start
    tuned_options = tuple(" ".join(re.findall(r"^Run with: +(.*)", log, re.MULTILINE)).split())

    leaders = sorted(sweep.tests, key=lambda test: -test["gflops"])[: case.finalists]
    entrants: list[tuple[Path, tuple[str, ...]]] = [(planned, ()), (tuned, tuned_options)]
    for number, test in enumerate(leaders):
        entrants.append((folder / f"leader{number}.dat", ()))
        entrants[-1][0].write_text(input_of(test))
    distinct = {(first_words(path), extra): (path, extra) for path, extra in entrants}
    runs: dict[object, list[Record]] = {key: [] for key in distinct}
    for _ in range(case.turns):
        for key, (path, extra) in distinct.items():
            runs[key] += bench.xhpl(
                path, "-N", commas([n] * case.runs_per_turn), *extra, launcher=case.launcher
            ).tests

    tests = [runs[first_words(path), extra] for path, extra in entrants]
    rates = [statistics.median(test["gflops"] for test in repeats) for repeats in tests]
    spreads = [statistics.variance(test["gflops"] for test in repeats) for repeats in runs.values()]
    best = max(rates[2:])
    noise = statistics.mean(spreads) ** 0.5 / best

    print(f"\n{case.name}: N = {n}; {len(sweep.tests)} settings in {sweep.wall_seconds:.0f} s, from ", end="")
    print(f"{min(sweep.rates):.1f} to {sweep.rate:.1f} GFLOP/s; noise {noise:.1%}; ", end="")
    print(f"{len(re.findall(r'^Trial ', log, re.MULTILINE))} trials")
    table("", "Setting", "GFLOP/s", "Of the best", "Error of the expected time", "Of the sweep's time")
    row("Sweep", name_of(tests[rates.index(best, 2)][0]), f"{best:.1f}", "", "", "")
    error = bench.at_most(abs(rates[0] / expected_rate - 1), 0.1)
    row("plan", name_of(tests[0][0]), f"{rates[0]:.1f}", bench.at_least(rates[0] / best, 0.97), error, "")
    part = bench.at_most(tune_seconds / sweep.wall_seconds, 0.1)
    row(
        "tune",
        name_of(tests[1][0]),
        f"{rates[1]:.1f}",
        bench.at_least(rates[1] / best, 1 - max(0.01, noise)),
        "",
        part,
    )


def tuning(bench: Bench) -> None:
    """plan and tune against a sweep, on the GPU (1 minute) or else on 2 and 4 ranks (5 minutes)"""
    for case in [GPU] if bench.xhpl("-N", 1).gpu else [TWO_RANKS, FOUR_RANKS]:
        with tempfile.TemporaryDirectory() as folder:
            compare(bench, case, Path(folder))
