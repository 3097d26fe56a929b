"""OpenCL: clinfo, and a program with buffers, shared virtual memory and printf."""

import re

from row import PROGRAMS, Row, Workshop
from run import HSALITE, Run

CASES: dict[str, list[str]] = {
    "buffers": [], "coarse-svm": [], "fine-svm": [],
    "printf": ["item 0 says hello, 0.25 and 12,-34\n", "item 1 says hello, 1.25 and 12,-34\n"],
}
# Not the size of an image in a buffer, for which AMD's OpenCL has a constant.
IMAGE_LIMITS = [f"CL_DEVICE_IMAGE{limit}" for limit in (
    "2D_MAX_WIDTH", "2D_MAX_HEIGHT", "3D_MAX_WIDTH", "3D_MAX_HEIGHT", "3D_MAX_DEPTH",
    "_MAX_ARRAY_SIZE")]


def compile_program(shop: Workshop) -> None:
    shop.compile("opencl", "gcc", PROGRAMS / "opencl.c", "-lOpenCL")


def check_image_limits(run: Run, device: dict[str, str]) -> None:
    """OpenCL 7 takes image support from its compiler's table, whatever the runtime answers."""
    if run.root.versions()["rocm-opencl-icd"].startswith("6."):
        run.fail("clinfo", "CL_DEVICE_IMAGE_SUPPORT is not CL_FALSE")
    for key in IMAGE_LIMITS:
        if device.get(key) != "0":
            run.fail("clinfo", f"{key} is {device.get(key, 'not listed')}, and not 0")
    run.notes.append("CL_DEVICE_IMAGE_SUPPORT is true, as this OpenCL does not ask the runtime. "
                     "The limits on 2-D and 3-D images are 0, and no image can be made.")


def test_clinfo(run: Run) -> None:
    process = run.execute("clinfo", ["clinfo", "--raw"])
    run.judge("clinfo", process)
    if process.status != 0:
        return
    device = dict(re.findall(r"^\[AMD/0\] +(CL_\w+) +(.*)", process.out, re.M))
    expected = {"CL_DEVICE_NAME": run.gpu, "CL_DEVICE_AVAILABLE": "CL_TRUE",
                "CL_DEVICE_SVM_CAPABILITIES": "CL_DEVICE_SVM_FINE_GRAIN_BUFFER"}
    if run.runtime == HSALITE and device.get("CL_DEVICE_IMAGE_SUPPORT") != "CL_FALSE":
        check_image_limits(run, device)
    for key, value in expected.items():
        if value not in device.get(key, ""):
            run.fail("clinfo", f"{key} is {device.get(key, 'not listed')}, and lacks {value}")


def test(run: Run) -> None:
    if run.wants("clinfo"):
        test_clinfo(run)
    for case in filter(run.wants, CASES):
        run.judge(case, run.execute(case, [run.files / "opencl", case]), f"{case} works",
                  *CASES[case])
    if run.runtime == HSALITE and run.wants(case := "no-image"):
        process = run.execute(case, [run.files / "opencl", case], goes_well=False)
        run.judge(case, process, f"{case} works")


ROWS = [Row(f"opencl-{suite}", "OpenCL", suite, ("gfx906", "gfx1100"),
            ("rocm-opencl-icd", "clinfo", "ocl-icd-opencl-dev", "gcc", "libc6-dev"),
            "rocm-opencl-icd", test, compile_program)
        for suite in ("forky", "experimental")]
