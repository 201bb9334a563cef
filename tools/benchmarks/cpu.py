"""CPUs alone, against netlib's HPL in Debian's hpcc and against OpenBLAS itself."""

import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .bench import CORES, ENVIRONMENT, Bench, commas, mpirun, row, table

ON_CPU = ("--device", "cpu")


def hpl_dat(*lists: Sequence[object]) -> str:
    """From N, NB, P, Q, PFACT, NBMIN, NDIV, RFACT, BCAST and DEPTH."""
    n, nb, p, q, *variants = ([len(values), " ".join(map(str, values))] for values in lists)
    lines = ["tools/bench", "input", "HPL.out", 6, *n, *nb, 0, *p, q[1], 16.0]
    lines += [line for variant in variants for line in variant]
    # The rest is HPCC's: no more sizes for PTRANS.
    return "".join(f"{line}\n" for line in [*lines, 2, 64, 0, 0, 1, 8, "-", 0, 0, 0, 0])


def hpcc(orders: Sequence[int], launcher: Sequence[str], p: int, q: int, threads: int) -> list[float]:
    """GFLOP/s of netlib's HPL at each order, with the better of two NBs."""
    if not shutil.which("hpcc"):
        sys.exit("this suite needs hpcc: apt-get install hpcc")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hpccinf.txt").write_text(
            hpl_dat(orders, [192, 256], [p], [q], [2], [4], [2], [1], [1], [1])
        )
        environment = {**ENVIRONMENT, "OPENBLAS_NUM_THREADS": str(threads)}
        subprocess.run([*launcher, "hpcc"], cwd=folder, env=environment, check=True, stdout=sys.stderr)
        rows = re.findall(r"^WR\S+ +(\d+) .* (\S+)$", Path(folder, "hpccoutf.txt").read_text(), re.MULTILINE)
    return [max(float(rate) for order, rate in rows if int(order) == n) for n in orders]


def best_rates(
    bench: Bench, orders: Sequence[int], *options: object, launcher: Sequence[str] = ()
) -> list[float]:
    """The best of two runs, as hpcc has, or of those that fit in some two seconds, as dgetrf has."""
    repeated = [n for n in orders for _ in range(max(2, round(2 * (5000 / n) ** 3)))]
    tests = bench.xhpl("-N", commas(repeated), *ON_CPU, *options, launcher=launcher).tests
    return [max(test["gflops"] for test in tests if test["n"] == n) for n in orders]


def netlib(bench: Bench) -> None:
    """all cores as one rank and as a rank each, against hpcc and dgetrf (8 minutes on 2 cores)"""
    orders = [2000, 4000, 8000, 12000]
    cores = len(CORES)
    p = max(rows for rows in range(1, math.isqrt(cores) + 1) if cores % rows == 0)
    dgetrf = bench.peers("cpu-peers", *orders)
    threaded = best_rates(bench, orders), hpcc(orders, [], 1, 1, cores)
    ranked = best_rates(bench, orders, launcher=mpirun(cores)), hpcc(orders, mpirun(cores), p, cores // p, 1)
    table("N", "1 rank, GFLOP/s", "hpcc", "Ratio", "dgetrf", "Ratio", f"{cores} ranks", "hpcc", "Ratio")
    for n, ours, theirs, lapack, ours_ranked, theirs_ranked in zip(
        orders, *threaded, dgetrf, *ranked, strict=True
    ):
        cells = [f"{ours:.1f}", f"{theirs:.1f}", bench.at_least(ours / theirs, 1, ".2f")]
        cells += [f"{lapack:.1f}", bench.at_least(ours / lapack, 1, ".2f"), f"{ours_ranked:.1f}"]
        row(n, *cells, f"{theirs_ranked:.1f}", bench.at_least(ours_ranked / theirs_ranked, 1, ".2f"))


def cores(bench: Bench) -> None:
    """one rank on all cores against DGEMM, and the cost outside the clock (1 minute)"""
    n, target = (20000, 0.95) if len(CORES) <= 2 else (32000, 0.90)
    (dgemm,) = bench.peers("cpu-peers", "dgemm")
    run = bench.xhpl("-N", n, *ON_CPU)
    seconds = run.tests[0]["seconds"]
    estimate = float(re.findall(r"([\d.]+) GiB", bench.output_of("xhpl", "-N", n, *ON_CPU, "--dry-run"))[-1])
    table(
        "N", "GFLOP/s", "DGEMM", "Ratio", "Time outside the clock over inside", "Error of --dry-run's memory"
    )
    row(
        n,
        f"{run.rate:.1f}",
        f"{dgemm:.1f}",
        bench.at_least(run.rate / dgemm, target),
        bench.at_most(run.wall_seconds / seconds - 1, 0.05 if n == 20000 else math.inf),
        bench.at_most(abs(estimate * 2**30 / run.peak_host_bytes - 1), 0.03),
    )


def grid(bench: Bench) -> None:
    """a rank on each core, as a square grid, against the cores' summed DGEMM rates (2 minutes on 16 cores)"""
    launcher = mpirun(len(CORES))
    alone = ["env", "OPENBLAS_NUM_THREADS=1", *launcher, "--bind-to", "core"]
    dgemm = sum(map(float, bench.output_of("cpu-peers", "dgemm", launcher=alone).split()))
    side = math.isqrt(len(CORES))
    problem = ("-N", 8000 * side, "-P", side, *ON_CPU)
    table("N", "Grid", "NB", "GFLOP/s", "DGEMM", "Ratio", "Predicted")
    for name, options in (("planned", ("--nb", "auto")), ("default", ())):
        (test,) = bench.xhpl(*problem, *options, launcher=launcher).tests
        rate = test["gflops"]
        row(
            test["n"],
            f"{test['p']} x {test['q']}",
            f"{test['nb']}, {name}",
            f"{rate:.1f}",
            f"{dgemm:.1f}",
            bench.at_least(rate / dgemm, 0.85),
            bench.against_model(rate, *problem, "--nb", test["nb"], launcher=launcher),
        )


def sweep(bench: Bench) -> None:
    """netlib's stock sweep of 864 tiny tests, on 4 ranks"""
    orders = [0, 1, 2]
    with tempfile.NamedTemporaryFile("w", suffix=".dat") as file:
        file.write(
            hpl_dat(
                [29, 30, 34, 35], [1, 2, 3, 4], [2, 1, 4], [2, 4, 1], orders, [2, 4], [2], orders, [0], [0]
            )
        )
        file.flush()
        run = bench.xhpl(file.name, *ON_CPU, launcher=mpirun(4))
    table("Tests passed", "Seconds")
    row(len(run.tests), bench.at_most(run.wall_seconds, 3, ".1f"))
