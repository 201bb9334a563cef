"""What one machine can show of a cluster: the code for P > 1, the transports, a slow link and the model."""

import itertools
import statistics

from .bench import CORES, ROOT, Bench, commas, mpirun, row, table, tflops
from .cpu import ON_CPU, hpcc
from .gpu import FULL_SIZE
from .sharing import GPU_ONLY

# A single run or prediction on a shared host can be off by more than the targets allow.
TURNS = 7


def exchange(bench: Bench) -> None:
    """one rank through the code for P > 1, at N = 98304 (45 seconds)"""
    direct = bench.baseline("-N", FULL_SIZE, *GPU_ONLY).rate
    exchanged = float(bench.output_of("exchange-alone", FULL_SIZE))
    table("P = 1, TFLOP/s", "As for P > 1", "Ratio", "Predicted, GFLOP/s")
    predicted = bench.against_model(exchanged, "-N", FULL_SIZE, *GPU_ONLY, "--always-exchange", "--direct")
    row(tflops(direct), tflops(exchanged), bench.at_least(exchanged / direct, 0.96), predicted)


def transports(bench: Bench) -> None:
    """two ranks on one GPU against one, at N = 65536; needs a CUDA-aware mpirun (1 minute)"""
    alone = bench.xhpl("-N", 65536, *GPU_ONLY, launcher=mpirun(1)).rate
    table("Transport", "1 x 2, TFLOP/s", "One rank", "Ratio", "Predicted, GFLOP/s")
    for transport, target in (("cuda-mpi", 0.85), ("staged", 0)):
        problem = ("-N", 65536, *GPU_ONLY, "--transport", transport)
        rate = bench.xhpl(*problem, launcher=mpirun(2)).rate
        predicted = bench.against_model(rate, *problem, launcher=mpirun(2))
        row(transport, tflops(rate), tflops(alone), bench.at_least(rate / alone, target), predicted)


def grids(bench: Bench) -> None:
    """four grids on each transport, with and without a CPU share; needs a CUDA-aware mpirun (90 seconds)"""
    # NCCL takes ranks for different nodes if their ids differ, and only then lets them share a GPU.
    apart = [
        "sh",
        "-c",
        'NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_HOSTID=$OMPI_COMM_WORLD_RANK exec "$@"',
        "apart",
    ]
    table("Transport", "CPU share", "Passed, with the share that the cores did")
    for transport, share in itertools.product(("staged", "cuda-mpi", "nccl"), (0, 0.5)):
        problem = ("-N", 2000, "--nb", 96, "-P", "1,2,2,2", "-Q", "2,1,2,3")
        tests = bench.xhpl(
            *problem, "--transport", transport, "--cpu-share", share, launcher=mpirun(6) + apart
        ).tests
        row(
            transport,
            share,
            ", ".join(f"{test['p']} x {test['q']}: {test['cpu_share']:.2f}" for test in tests),
        )


def two_nodes(*options: str) -> list[str]:
    """Both nodes see all cores, so each rank is sent to its own, where MPI need not yield."""
    pin = f'exec taskset -c $((OMPI_COMM_WORLD_RANK == 0 ? {CORES[0]} : {CORES[1]})) "$@"'
    return [
        "env",
        "OMPI_MCA_mpi_yield_when_idle=0",
        str(ROOT / "tools/nodes"),
        *options,
        "sh",
        "-c",
        pin,
        "pin",
    ]


def slow_link(bench: Bench) -> None:
    """two nodes of one core, on a link where the traffic alone takes half the time; as root (18 minutes)"""
    n = 8000
    sides = ["On the slow link", "Ratio"]
    table("Grid", "Link, Mbit/s", "GFLOP/s", *sides, "Predicted", "hpcc", *sides)
    for p, q in ((1, 2), (2, 1)):
        problem = ("-N", n, "-P", p, "-Q", q, *ON_CPU)
        seconds = min(bench.xhpl(*problem, launcher=two_nodes()).tests[0]["seconds"] for _ in range(2))
        # Half of the matrix crosses the link: as panels on 1 x 2, and as rows, in each direction, on 2 x 1.
        megabits = round(64e-6 * n * n / 2 / (seconds / 2))
        slow = two_nodes("--rate", f"{megabits}mbit")
        turns = [
            (
                bench.xhpl(*problem, launcher=two_nodes()).rate,
                bench.xhpl(*problem, launcher=slow).rate,
                float(bench.output_of("predict", *problem, launcher=slow)),
            )
            for _ in range(TURNS)
        ]
        free, rate, prediction = map(statistics.median, zip(*turns, strict=True))
        (peer_free,), (peer,) = (hpcc([n], nodes, p, q, 1) for nodes in (two_nodes(), slow))
        ours = [f"{free:.1f}", f"{rate:.1f}", bench.at_least(rate / free, 0.9)]
        ours.append(bench.predicted(prediction, rate))
        row(f"{p} x {q}", megabits, *ours, f"{peer_free:.1f}", f"{peer:.1f}", f"{peer / peer_free:.3f}")


def model(bench: Bench) -> None:
    """predict against real runs, on the GPU or else on two ranks (1 minute)"""
    has_gpu = bool(bench.xhpl("-N", 1).gpu)
    cases: list[tuple[list[int], list[str], list[object]]] = [([12000, 30000, 60000], [], [*GPU_ONLY])]
    if not has_gpu:
        cases = [([5000, 9000], mpirun(2), ["-P", p, "-Q", 3 - p]) for p in (1, 2)]
    table("N", "Grid", "GFLOP/s", "Predicted")
    for orders, launcher, options in cases:
        predicted = bench.output_of("predict", "-N", commas(orders), *options, launcher=launcher).split()
        tests = bench.xhpl("-N", commas(orders), *options, launcher=launcher).tests
        for test, rate in zip(tests, map(float, predicted), strict=True):
            grid = f"{test['p']} x {test['q']}"
            row(test["n"], grid, f"{test['gflops']:.1f}", bench.predicted(rate, test["gflops"]))
