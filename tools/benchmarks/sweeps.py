"""Long sweeps, and what telemetry costs."""

import statistics

from .bench import Bench, commas, row, table

MIB = 2**20


def long_sweep(bench: Bench) -> None:
    """peak memory of 5,000 tests against that of 500 (10 seconds)"""
    peaks = []
    for sizes in 5, 50:
        # The largest N is the same in both, and so is the solver's memory.
        orders = range(200, 200 - sizes, -1)
        run = bench.xhpl("-N", commas(orders), "--nb", commas(range(8, 58)), "--repeat", 2)
        peaks.append(run.peak_host_bytes / MIB)
    table("500 tests, MiB", "5,000 tests, MiB", "Growth, MiB")
    row(f"{peaks[0]:.1f}", f"{peaks[1]:.1f}", bench.at_most(peaks[1] - peaks[0], 1, ".1f"))


def telemetry(bench: Bench) -> None:
    """the rate with and without telemetry, for a tiny and a metered test (1 minute)"""
    table("N", "GFLOP/s without", "With", "Ratio", "Watts", "GFLOP/s per watt")
    tiny, metered_order = (2000, 64000) if bench.xhpl("-N", 1).gpu else (500, 8000)
    for n, repeats in (tiny, 300), (metered_order, 2):
        test = "-N", n, "--repeat", repeats
        # In this order a steady drift favours neither.
        runs = [bench.xhpl(*test, *options) for options in (["--no-telemetry"], [], [], ["--no-telemetry"])]
        without, metered = (statistics.median(runs[a].rates + runs[b].rates) for a, b in ((0, 3), (1, 2)))
        figures = runs[2].tests[-1]["telemetry"] or {}
        power = [f"{figures[key]:.1f}" if figures.get(key) else "-" for key in ("watts", "gflops_per_watt")]
        row(n, f"{without:.1f}", f"{metered:.1f}", bench.at_least(metered / without, 0.99), *power)
