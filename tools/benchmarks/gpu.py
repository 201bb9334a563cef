"""One rank on one GPU, against cuBLAS and cuSOLVER."""

import math
import statistics

from .bench import Bench, Run, commas, row, table, tflops

FULL_SIZE = 98304
# Against cuSOLVER. A size that is not round may fall 5% short of the line between its round neighbours.
TARGETS = {4096: 2.0, 8192: 2.0, 16384: 1.7, 32768: 1.4, 65536: 1.25}
ODD_SIZES = [10007, 50021, 77777]
# netlib HPL 2.3's residuals for its own matrix, with NB = 256 on a 1 x 2 grid.
NETLIB_RESIDUALS = {
    1000: 4.37e-3,
    1003: 4.22e-3,
    4096: 2.55e-3,
    10000: 2.69e-3,
    20000: 2.32e-3,
    46400: 2.04e-3,
}


def largest_in_memory(run: Run) -> int:
    """The largest multiple of 2048 that the GPU holds with three panels' worth of workspace."""
    elements = run.gpu["available_bytes"] / 8
    return int(math.sqrt(elements + 3200**2) - 3200) // 2048 * 2048


def target_at(n: int) -> float:
    if n in TARGETS:
        return TARGETS[n]
    below = max(size for size in TARGETS if size < n)
    if below == max(TARGETS):
        return 0.95 * TARGETS[below]
    above = min(size for size in TARGETS if size > n)
    return 0.95 * (TARGETS[below] + (TARGETS[above] - TARGETS[below]) * math.log(n / below, above / below))


def headline(bench: Bench) -> None:
    """N = 98304 against sustained DGEMM and cuSOLVER (1 minute)"""
    dgemm, cusolver = bench.peers("gpu-peers", "dgemm", FULL_SIZE)
    run = bench.baseline("-N", FULL_SIZE)
    table("TFLOP/s", "Sustained DGEMM", "Ratio", "cuSOLVER", "Ratio", "Seconds outside the clock")
    row(
        bench.at_least(run.rate / 1000, 50, ".2f"),
        tflops(dgemm),
        bench.at_least(run.rate / dgemm, 0.92),
        tflops(cusolver),
        bench.at_least(run.rate / cusolver, 1.15),
        bench.at_most(run.wall_seconds - run.tests[0]["seconds"], 3, ".1f"),
    )


def sizes(bench: Bench) -> None:
    """from N = 4096 to the largest that the GPU holds, and the residuals against netlib's (2 minutes)"""
    orders = sorted({*TARGETS, *ODD_SIZES})
    cusolver = bench.peers("gpu-peers", *orders)
    # As for cuSOLVER, the best of five where a run is short.
    run = bench.xhpl(
        "-N", commas([n for n in orders for _ in range(5 if n < 20000 else 2 if n < 40000 else 1)])
    )
    table("N", "TFLOP/s", "cuSOLVER", "Ratio")
    for n, peer in zip(orders, cusolver, strict=True):
        rate = max(test["gflops"] for test in run.tests if test["n"] == n)
        row(n, tflops(rate), tflops(peer), bench.at_least(rate / peer, target_at(n), ".2f"))

    (dgemm,) = bench.peers("gpu-peers", "dgemm")
    largest = bench.xhpl("-N", largest_in_memory(run))
    table("Largest N", "TFLOP/s", "Sustained DGEMM", "Ratio")
    row(
        largest.tests[0]["n"], tflops(largest.rate), tflops(dgemm), bench.at_least(largest.rate / dgemm, 0.96)
    )

    tests = bench.xhpl("-N", commas(list(NETLIB_RESIDUALS))).tests
    ratio = statistics.geometric_mean(test["residual"] / NETLIB_RESIDUALS[test["n"]] for test in tests)
    print(f"\nResiduals over netlib's, geometric mean: {bench.at_most(ratio, 2, '.2f')}")


def blocks(bench: Bench) -> None:
    """small NBs at N = 65536, merged into deep updates and not (1 minute)"""
    small = [192, 384, 768]
    *merged, best = bench.xhpl("-N", 65536, "--nb", commas([*small, 2048])).rates
    table("NB", "TFLOP/s", "Ratio to NB = 2048", "TFLOP/s with --update-depth NB")
    for nb, rate in zip(small, merged, strict=True):
        classic = bench.xhpl("-N", 65536, "--nb", nb, "--update-depth", nb).rate
        row(nb, tflops(rate), bench.at_least(rate / best, 0.95), tflops(classic))
