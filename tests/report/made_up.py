"""Writes results files of machines that do not exist, with the faults that a test asks for.

As a program, `made_up.py XHPL FOLDER` writes files of full size there and times their reports.
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import islice, product
from pathlib import Path
from typing import Any

Record = dict[str, Any]

GPU_GFLOPS = 45_000
CPU, GPU = "Example CPU, 48 cores", "Example GPU"
SETTING = {"variant": "WR11R2C8", "n": 90_000, "nb": 512, "p": 1, "q": 1, "pmap": "Row-major"}
SETTING |= {"pfact": "Crout", "nbmin": 8, "ndiv": 2, "rfact": "Right", "bcast": "1ringM", "depth": 1}
SETTING |= {"swap": "Mix", "swap_threshold": 64}
CRITERIA = dict.fromkeys(
    "min-gpu-gflops min-node-gflops min-system-gflops rpeak-gflops min-rpeak-share min-network-gb-per-s "  # noqa: SIM905
    "max-behind-median max-behind-best max-network-behind max-spread nodes gpus".split()
) | dict.fromkeys(["ecc", "slowdown", "same-bits"], "auto")


def record(kind: str, **fields: Any) -> Record:
    return {"format": "tandem-hpl-results", "format_version": 1, "record": kind, **fields}


def save(path: Path, records: Iterable[Record]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(each, separators=(",", ":")) + "\n" for each in records)
    return path


@dataclass
class Machine:
    hosts: list[str]
    gpus_per_node: int = 4
    slow: dict[tuple[str, int], float] = field(default_factory=dict)  # the speed of a host's nth GPU
    serials: dict[tuple[str, int], str] = field(default_factory=dict)
    driver: str = "13.0"
    seconds: float = 0

    def __post_init__(self) -> None:
        self.random = random.Random(self.hosts[0])
        self.gpus = list(product(self.hosts, range(self.gpus_per_node)))
        self.all = list(range(len(self.gpus)))
        self.nodes = [self.all[at : at + self.gpus_per_node] for at in self.all[:: self.gpus_per_node]]

    def now(self) -> str:
        moment = datetime(2027, 3, 1, 8, tzinfo=UTC) + timedelta(seconds=self.seconds)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def identity(self, host: str, nth: int) -> Record:
        number = random.Random(f"{host}{nth}").randrange(10**12)
        serial = self.serials.get((host, nth), f"1{number:012}")
        return {
            "pci_id": f"0000:{0x17 + 0x20 * nth:02x}:00.0",
            "uuid": f"GPU-{number:032x}",
            "serial": serial,
        }

    def speed(self, rank: int) -> float:
        return self.slow.get(self.gpus[rank], 1)

    def rate(self, ranks: list[int]) -> float:
        return GPU_GFLOPS * len(ranks) * min(map(self.speed, ranks)) * self.random.gauss(1, 0.004)

    def sensors(self, rank: int) -> tuple[float, int, int]:
        """Watts, degrees and MHz. A slow GPU is a hot one."""
        speed = self.speed(rank)
        celsius = round(self.random.gauss(64, 2) + 150 * (1 - speed))
        return round(self.random.gauss(680, 5) * speed, 1), celsius, round(1755 * speed)

    def run(self, mode: str, tests: int = 1, kind: str = "run") -> Record:
        card = {
            "name": GPU,
            "memory_bytes": 80 << 30,
            "driver": self.driver,
            "runtime": "12.9",
            "cublas": "12.9",
        }
        node = {"cpu": CPU, "threads": 12, "blas": "OpenBLAS 0.3.26", "blas_kernel": "Zen"}
        ranks = [
            {"host": gpu[0], **node, "gpu": card | self.identity(*gpu) | {"dgemm_gflops": self.rate([rank])}}
            for rank, gpu in enumerate(self.gpus)
        ]
        return record(
            kind,
            mode=mode,
            start=self.now(),
            **{"version": "0.1.0", "commit": "0123abc", "compiler": "GNU 12.2.0", "mpi": "Open MPI v4.1.4"},
            command=["xhpl", "--json", "made up.jsonl"],
            environment={"OMP_PROC_BIND": "close"},
            input={"path": "HPL.dat", "text": "HPLinpack benchmark input file\nMade up\n"},
            sweep={"tests": tests, "threshold": 16},
            ranks=ranks,
            notices=[],
            transport="nccl" if len(ranks) > 1 else None,
        )

    def test(self, index: int, seconds: float = 20, detail: int = 0, **changes: Any) -> Record:
        """With `detail` steps and slices, or else with no telemetry."""
        test = record("test", index=index, verdict="passed", reason=None, **SETTING, start=self.now())
        self.seconds += seconds
        test |= {"q": len(self.all), "end": self.now(), "seconds": seconds, "gflops": self.rate(self.all)}
        test |= {"residual": self.random.uniform(1e-3, 4e-3), "cpu_share": self.random.gauss(0.02, 0.001)}
        test |= {
            "phase_seconds": {"panel": 0.2 * seconds, "update": 0.9 * seconds},
            "telemetry": None,
        } | changes
        if detail:
            ranks = [self.telemetry(rank) for rank in self.all]
            watts = sum(rank["gpu_watts"] for rank in ranks)
            power = {"watts": watts, "gpu_watts": watts, "gflops_per_watt": test["gflops"] / watts}
            test["telemetry"] = power | {"ranks": ranks, "series": [self.telemetry(0) for _ in range(detail)]}
            test["rank_seconds"] = [{"compute": 0.8 * seconds / self.speed(rank)} for rank in self.all]
            test["balance"] = [
                {"column": test["n"] * step // detail, "cpu_share": 0.02}
                | {"gpu_gflops": self.rate([0]) * (1 - (step / detail) ** 9 / 2), "cpu_gflops": 900}
                for step in range(detail)
            ]
        return test

    def telemetry(self, rank: int) -> Record:
        watts, celsius, mhz = self.sensors(rank)
        health = {"ecc_uncorrected": 0, "thermal_slowdown_seconds": 5 * (celsius > 85)}
        return {"gpu_watts": watts, "gpu_celsius": celsius, "gpu_mhz": mhz, **health}

    def end(self, failed: int = 0) -> Record:
        return record("end", end=self.now(), failed=failed)

    def sweep(self, tests: int, repeats: int = 1, detail: int = 0) -> Iterator[Record]:
        """NB 512 and BCAST 1ringM are the best, and so is the largest N."""
        yield self.run("run", tests)
        settings = product(
            range(20_000, 10**9, 100)[:tests], [256, 384, 512, 768], ["1ring", "1ringM", "Blong"]
        )
        repeated = (setting for setting in settings for _ in range(repeats))
        for index, (n, nb, bcast) in enumerate(islice(repeated, tests)):
            share = n / (n + 9000) * (1 - abs(nb - 512) / 3000) * (1 if bcast == "1ringM" else 0.95)
            yield self.test(index, detail=detail, n=n, nb=nb, bcast=bcast, gflops=share * self.rate(self.all))
        yield self.end()

    def tuning(self) -> Iterator[Record]:
        yield self.run("tune")
        yield from (record("trial", **SETTING, columns=4096, whole=False, seconds=1.5) for _ in range(9))
        ranking = [
            SETTING
            | {"nb": nb, "change": f"NB {nb}", "estimated_gflops": gflops, "trials": trials}
            | {"basis": "slices" if trials else "model"}
            for nb, gflops, trials in ((512, 43_210, 6), (1024, 42_000, 3), (128, 39_000, 0))
        ]
        search = {"objective": "speed", "budget_seconds": 60, "seconds": 55, "noise": 0.004}
        yield record("tuning", **search, hpl_dat="The best input\n", options="", ranking=ranking)
        self.seconds += 55
        yield self.end()

    def round(self, stage: str, seconds: float, parts: list[list[int]], fails: bool = False) -> Record:
        common = {"n": 90_000, "nb": 512, "p": 1, "residual": 0.002, "arithmetic": "", "digest": ""}
        common |= {
            "verdict": "failed" if fails else "passed",
            "reason": "the residual is 31" if fails else "",
        }
        common |= {"checksums": False, "faults": [], "cpu_share": self.random.gauss(0.02, 0.001)}
        solves = [{"ranks": part, "q": len(part), "gflops": self.rate(part), **common} for part in parts]
        gpus = [
            {"rank": rank, "watts": watts, "celsius": celsius, "mhz": mhz, "ecc_errors": 0}
            | {"thermal_slowdown": celsius > 85, "hardware_slowdown": False}
            for rank in self.all
            for watts, celsius, mhz in [self.sensors(rank)]
        ]
        return record("round", stage=stage, soak=False, seconds=seconds, solves=solves, gpus=gpus, links=[])

    def acceptance(
        self, criteria: Record, hours: float = 1, solves: int = 12, one_of: str = "", failing: int = -1
    ) -> Iterator[Record]:
        """With `one_of`, this machine is one node of that list. Solve `failing` of the burn-in fails."""
        stages = ["gpu", "node", *([] if one_of else ["network", "system"]), "burn-in"]
        members = [
            {"host": host, "host_serial": f"SN-{host.upper()}", "cpu": CPU, "gpu": GPU, "left_out": ""}
            | self.identity(host, nth)
            for host, nth in self.gpus
        ]
        config = "".join(f"{key} = {value}\n" for key, value in criteria.items())
        yield self.run("accept")
        yield record(
            "acceptance",
            **{"criteria": CRITERIA | criteria, "stages": stages, "soak_seconds": 300, "deferred": []},
            **{"burn_in_seconds": 3600 * hours, "configs": [{"path": "contract.conf", "text": config}]},
            **{"one_of": one_of, "listed_as": self.hosts[0] if one_of else "", "members": members},
        )
        for stage in stages:
            rounds = {"gpu": 3, "node": 3, "burn-in": solves}.get(stage, 1)
            parts = {"gpu": [[rank] for rank in self.all], "node": self.nodes, "network": []}.get(
                stage, [self.all]
            )
            step = 3600 * hours / solves if stage == "burn-in" else 60
            for index in range(rounds):
                each = self.round(stage, step * (index + 1), parts, stage == "burn-in" and index == failing)
                if stage == "network":
                    pairs = zip(self.nodes, self.nodes[1:] + self.nodes[:1], strict=True)
                    rate = self.random.gauss
                    each["links"] = [
                        {"first": a[0], "second": b[0], "gb_per_s": rate(46, 0.4)} for a, b in pairs
                    ]
                if stage in ("system", "burn-in"):
                    gflops = each["solves"][0]["gflops"]
                    yield self.test(
                        index, step, detail=40 if stage == "system" else 0, stage=stage, gflops=gflops
                    )
                yield each
            yield record("stage", stage=stage, rounds=rounds)
        yield record("verdict")
        yield self.end()


def emulated(records: Iterable[Record], moduli: int = 14) -> Iterator[Record]:
    """The same run with emulated FP64, at twice the rate."""
    for each in records:
        if each["record"] == "run":
            yield each | {"format_version": 2, "sweep": each["sweep"] | {"moduli": moduli}}
        elif each["record"] == "test":
            yield each | {
                "format_version": 2,
                "moduli": moduli,
                "emulated_share": 0.935,
                "gflops": 2 * each["gflops"],
            }
        else:
            yield each


def cluster(nodes: int, **faults: Any) -> Machine:
    return Machine([f"n{number:04}" for number in range(1, nodes + 1)], **faults)


def time_reports(xhpl: str, folder: Path) -> None:
    criteria = {"min-gpu-gflops": 42_000, "min-node-gflops": 165_000}
    slow = {(f"n{number:04}", number % 4): 0.82 + number % 7 / 70 for number in (17, 433, 434, 436, 1208)}
    slow_all = dict.fromkeys(cluster(2500).gpus, 0.8)
    per_node = folder / "per-node"
    per_node.mkdir(parents=True, exist_ok=True)
    for host in cluster(1249).hosts:
        node = Machine([host], gpus_per_node=8, slow=slow)
        save(per_node / f"{host}.jsonl", node.acceptance(criteria, 12, 144, one_of="n[0001-1250]"))
    cases = [
        save(folder / "10000-gpus.jsonl", cluster(2500, slow=slow).acceptance(criteria, 12, 72)),
        save(folder / "all-rejected.jsonl", cluster(2500, slow=slow_all).acceptance(criteria, 1, 6)),
        per_node,
        save(folder / "12-hours.jsonl", cluster(1).acceptance(criteria, 12, 4320, failing=3000)),
        save(folder / "100000-tests.jsonl", cluster(1).sweep(100_000)),
    ]
    print("| Results | MB | CPU seconds | Peak memory, MB | Page, kB |\n|---|---|---|---|---|")
    for case in cases:
        page = case.with_suffix(".html")
        page.unlink(missing_ok=True)
        size = sum(file.stat().st_size for file in (case.iterdir() if case.is_dir() else [case]))
        process = subprocess.Popen([xhpl, "report", case, "--html", page], stdout=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
        seconds = usage.ru_utime + usage.ru_stime
        memory, kilobytes = usage.ru_maxrss / 1e3, page.stat().st_size / 1e3
        print(
            f"| {case.name} | {size / 1e6:.0f} | {seconds:.1f} | {memory:.0f} | {kilobytes:.0f} |", flush=True
        )


if __name__ == "__main__":
    time_reports(sys.argv[1], Path(sys.argv[2]))
