"""RCCL: an all-reduce over two GPUs, in one process and in two."""

from hip import PACKAGES, architectures
from row import PROGRAMS, Row, Workshop
from run import Run

GPUS = ("gfx1100", "gfx90a")


def compile_program(shop: Workshop) -> None:
    shop.compile("all_reduce", "hipcc", PROGRAMS / "all_reduce.hip", *architectures(GPUS), "-lrccl")


def test(run: Run) -> None:
    for case in filter(run.wants, ("one-process", "two-processes")):
        process = run.execute(case, [run.files / "all_reduce", case],
                              environment=["NCCL_SOCKET_IFNAME=lo"])
        run.judge(case, process, f"{case} works")


ROWS = [Row("rccl", "RCCL", "experimental", GPUS, (*PACKAGES, "librccl-dev"), "librccl-dev", test,
            compile_program, gpu_count=2)]
