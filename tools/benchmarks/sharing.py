"""The cores' share beside a GPU, and matrices that the GPU does not hold."""

import itertools
import math
import os
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .bench import CORES, Bench, Record, commas, row, table, tflops
from .gpu import FULL_SIZE

WEAK_GPU = ("-N", 40000, "--gpu-sms", 8)
GPU_ONLY = ("--cpu-share", 0)


@contextmanager
def busy_cores(cores: list[int], start: float, seconds: float) -> Iterator[None]:
    """Keeps a process spinning on each of `cores` for a while, from `start` seconds on."""

    def occupy() -> None:
        spin = f"import time\nend = time.monotonic() + {seconds}\nwhile time.monotonic() < end: pass"
        processes = [subprocess.Popen([sys.executable, "-c", spin]) for _ in cores]
        for process, core in zip(processes, cores, strict=True):
            os.sched_setaffinity(process.pid, {core})
        for process in processes:
            process.wait()

    timer = threading.Timer(start, occupy)
    timer.start()
    try:
        yield
    finally:
        timer.join()


def longest_imbalance(steps: list[Record]) -> int:
    """The most steps in a row whose share was more than 12% from the one that their own rates call for."""
    off = [
        abs(step["cpu_share"] * (step["cpu_gflops"] + step["gpu_gflops"]) / step["cpu_gflops"] - 1) > 0.12
        for step in steps
    ]
    return max((len(list(run)) for is_off, run in itertools.groupby(off) if is_off), default=0)


def weak_gpu(bench: Bench) -> None:
    """the split on 8 multiprocessors at N = 40000: its gain, fixed shares and a changing load (2 minutes)"""
    (host,) = bench.peers("cpu-peers", "dgemm")
    alone = bench.xhpl(*WEAK_GPU, *GPU_ONLY).rate
    auto = bench.xhpl(*WEAK_GPU)
    table("GPU only, TFLOP/s", "With the cores", "Host's DGEMM", "Gain over the host's DGEMM")
    row(
        tflops(alone),
        tflops(auto.rate),
        tflops(host),
        bench.at_least((auto.rate - alone) / host, 0.75, ".2f"),
    )

    table("Fixed share", "TFLOP/s", "Measured share's rate over it")
    for factor in (0.85, 1, 1.15):
        share = round(factor * auto.tests[0]["cpu_share"], 3)
        fixed = bench.xhpl(*WEAK_GPU, "--cpu-share", share).rate
        row(share, tflops(fixed), bench.at_least(auto.rate / fixed, 0.98))

    seconds = auto.tests[0]["seconds"]
    with busy_cores(CORES[len(CORES) // 2 :], auto.wall_seconds - 0.9 * seconds, 0.45 * seconds):
        disturbed = bench.xhpl(*WEAK_GPU)
    steps = [step for step in disturbed.tests[0]["balance"] if step["cpu_gflops"] > 0]
    table("With half of the cores busy for a while, TFLOP/s", "Over GPU only", "Steps to follow")
    row(
        tflops(disturbed.rate),
        bench.at_least(disturbed.rate / alone, 1),
        bench.at_most(longest_imbalance(steps), 5, ".0f"),
    )
    first = steps[:14]
    table("Step", *map(str, range(len(first))))
    row("Cores' GFLOP/s", *(f"{step['cpu_gflops']:.0f}" for step in first))
    row("Share, %", *(f"{100 * step['cpu_share']:.1f}" for step in first))


def whole_gpu(bench: Bench) -> None:
    """the split beside the whole GPU (1 minute)"""
    table("N", "GPU only, TFLOP/s", "With the cores", "Ratio")
    orders = [8192, 32768]
    pairs = [
        [bench.xhpl("-N", commas(orders), *options).rates for options in (GPU_ONLY, ())] for _ in range(3)
    ]
    for i, n in enumerate(orders):
        alone, shared = ([pair[side][i] for pair in pairs] for side in (0, 1))
        middle = statistics.median(alone)
        spread = (max(alone) - min(alone)) / middle
        rate = statistics.median(shared)
        row(n, tflops(middle), tflops(rate), bench.at_least(rate / middle, 1 - spread))
    full_alone, full = (bench.baseline("-N", FULL_SIZE, *options).rate for options in (GPU_ONLY, ()))
    row(FULL_SIZE, tflops(full_alone), tflops(full), bench.at_least(full / full_alone, 1))


def compare_with_memory(bench: Bench, baseline_order: int, target: float, *arguments: object) -> None:
    in_memory = bench.baseline("-N", baseline_order).rate
    (test,) = bench.xhpl(*arguments).tests
    if not test["streamed"]:
        sys.exit("the test did not stream")
    table("N", "Update depth", "TFLOP/s", f"In memory at N = {baseline_order}", "Ratio", "Seconds to set up")
    row(
        test["n"],
        test["update_depth"],
        tflops(test["gflops"]),
        tflops(in_memory),
        bench.at_least(test["gflops"] / in_memory, target),
        bench.at_most(test["phase_seconds"]["setup"], test["seconds"], ".1f"),
    )


def streamed(bench: Bench) -> None:
    """N = 65536 with half of the matrix on the host (20 seconds)"""
    compare_with_memory(bench, 65536, 0.85, "-N", 65536, "--gpu-memory", "16G")


def oversize(bench: Bench) -> None:
    """a matrix of 1.3 times the GPU's memory (90 seconds)"""
    order = math.ceil(math.sqrt(1.3 * bench.xhpl("-N", 1).gpu["memory_bytes"] / 8))
    compare_with_memory(bench, FULL_SIZE, 0.92, "-N", order)
