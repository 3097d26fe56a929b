"""OpenCL: clinfo, and a program with buffers, shared virtual memory and printf."""

import re

from row import PROGRAMS, Row, Workshop
from run import HSALITE, Run

CASES: dict[str, list[str]] = {
    "buffers": [], "coarse-svm": [], "fine-svm": [],
    "printf": ["item 0 says hello, 0.25 and 12,-34\n", "item 1 says hello, 1.25 and 12,-34\n"],
}


def compile_program(shop: Workshop) -> None:
    shop.compile("opencl", "gcc", PROGRAMS / "opencl.c", "-lOpenCL")


def test_clinfo(run: Run) -> None:
    process = run.execute("clinfo", ["clinfo", "--raw"])
    run.judge("clinfo", process)
    device = dict(re.findall(r"^\[AMD/0\] +(CL_\w+) +(.*)", process.out, re.M))
    expected = {"CL_DEVICE_NAME": run.gpu, "CL_DEVICE_AVAILABLE": "CL_TRUE",
                "CL_DEVICE_SVM_CAPABILITIES": "CL_DEVICE_SVM_FINE_GRAIN_BUFFER"}
    if run.runtime == HSALITE:
        expected["CL_DEVICE_IMAGE_SUPPORT"] = "CL_FALSE"
    for key, value in expected.items():
        if process.status == 0 and value not in device.get(key, ""):
            run.fail("clinfo", f"{key} is {device.get(key, 'not listed')}, and lacks {value}")


def test(run: Run) -> None:
    if run.wants("clinfo"):
        test_clinfo(run)
    for case in filter(run.wants, CASES):
        run.judge(case, run.execute(case, [run.files / "opencl", case]), f"{case} works",
                  *CASES[case])


ROWS = [Row(f"opencl-{suite}", "OpenCL", suite, ("gfx906", "gfx1100"),
            ("rocm-opencl-icd", "clinfo", "ocl-icd-opencl-dev", "gcc", "libc6-dev"),
            "rocm-opencl-icd", test, compile_program)
        for suite in ("forky", "experimental")]
