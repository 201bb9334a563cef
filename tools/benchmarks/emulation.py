"""FP64 emulated on INT8 tensor cores, against the GPU's own."""

from .bench import Bench, row, table, tflops

DEFAULT_MODULI = 14
MOST_MODULI = 16


def emulation(bench: Bench) -> None:
    """12 to 16 moduli against native FP64, at the largest N that the GPU holds with all of them (1 minute)"""
    most = bench.xhpl("-N", "100%", "--emulate-fp64", MOST_MODULI)
    n = most.tests[0]["n"]
    (native,) = bench.xhpl("-N", n).tests
    on_h200 = "H200" in most.gpu["name"]

    table("Moduli", "N", "TFLOP/s", "Over native", "Residual", "Over native", "Flops emulated")
    row("Native", native["n"], tflops(native["gflops"]), "", f"{native['residual']:.4f}", "", "")
    for moduli in range(12, MOST_MODULI + 1):
        (test,) = (most if moduli == MOST_MODULI else bench.xhpl("-N", n, "--emulate-fp64", moduli)).tests
        rate, gain = test["gflops"] / 1000, test["gflops"] / native["gflops"]
        error = test["residual"] / native["residual"]
        is_default = moduli == DEFAULT_MODULI
        row(
            moduli,
            test["n"],
            bench.at_least(rate, 76, ".2f") if moduli == 12 and on_h200 else f"{rate:.2f}",
            bench.at_least(gain, 1.3, ".2f") if is_default else f"{gain:.2f}",
            f"{test['residual']:.4f}",
            bench.at_most(error, 4, ".2f") if is_default else f"{error:.2f}",
            f"{test['emulated_share']:.1%}",
        )
