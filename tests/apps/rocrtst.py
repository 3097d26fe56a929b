"""rocrtst, the tests of AMD's runtime itself, each in a process of its own."""

import re

import gtest
from row import PROGRAMS, Row, Workshop
from run import Run, Verdict

PACKAGE = "libhsa-runtime64-tests"
FOLDER = f"/usr/libexec/rocm/{PACKAGE}"
PROGRAM = f"{FOLDER}/rocrtst64"
# These give the runtime wrong input on purpose, of which hsalite may speak.
NEGATIVE = ("rocrtstNeg.", "rocrtstFunc.Max_Reference_Count")
# A test that finds one of these features absent says so, and then counts as passed.
SKIP = re.compile(r"(SVM is|Virtual Memory API) not supported.*")


def compile_stand_in(shop: Workshop) -> None:
    shop.compile("libamd_smi.so.26", "gcc", PROGRAMS / "amd_smi.c", "-shared", "-fPIC")
    shop.root.output("cp", shop.folder / "libamd_smi.so.26", "/usr/lib")


def test(run: Run) -> None:
    environment = [f"ROCRTST_KERNELS_PATH={FOLDER}"]
    for case in filter(run.wants, gtest.list_cases(run, "rocrtst", [PROGRAM])):
        process = run.execute(case, [PROGRAM, f"--gtest_filter={case}"], environment=environment,
                              goes_well=not case.startswith(NEGATIVE))
        if skip := SKIP.search(process.out):
            run.verdicts[case] = Verdict.SKIPPED
            run.complaints.append(f"{case}: {skip[0]}")
        elif process.status == 0 and case in (verdicts := gtest.read_verdicts(process.out)):
            run.verdicts[case] = verdicts[case]
        else:
            run.fail(case, f"{process.ending()} ({case}.out)")


ROWS = [Row("rocrtst", "rocrtst", "experimental", ["gfx1100"],
            ("libhsa-runtime64-1", "libhwloc15", "libnuma1", "gcc", "libc6-dev"),
            "libhsa-runtime64-1", test, compile_stand_in, unpacked=[PACKAGE],
            excuses_what_rocr_fails=True)]
