"""ROCdbgapi, the library under ROCgdb, judges the trap ABI, the save area and our core files."""

from hip import PACKAGES, architectures
from row import CLIENTS, PROGRAMS, PROJECT, Row, Workshop
from run import HSALITE, Run

GPUS = ("gfx906", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1102", "gfx1151", "gfx1201")
WITH_TWO_WAVE_SIZES = GPUS[4:]
SOURCES = PROGRAMS / "dbgapi"
# One process goes through these, in this order.
STAGES = ("attach", "code-objects", "stops", "dispatch", "breakpoint", "step", "registers",
          "result")


def prepare(shop: Workshop) -> None:
    libraries = shop.folder.parents[1] / "lib"
    # hipcc would link HIP too. The compiler under it has only a name with its version.
    clang = max(shop.root.inside("/usr/bin").glob("clang++-*")).name
    kernel = ["hipcc", "--genco", "-nogpuinc", "-nogpulib", "-O2", f"{SOURCES}/kernel.hip"]
    commands = {
        "kernel.co": [*kernel, *architectures(GPUS)],
        "wave64.co": [*kernel, *architectures(WITH_TWO_WAVE_SIZES), "-mwavefrontsize64"],
        "judge": [clang, "-Wall", f"-I{PROJECT}", f"-I{PROJECT}/include", f"{SOURCES}/judge.cpp",
                  f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lhsalite", "-lrocm-dbgapi"],
    }
    for name, command in commands.items():
        shop.make(name, lambda: shop.root.output(*command, "-o", shop.folder / name), *command,
                  *sorted(SOURCES.iterdir()), CLIENTS / "check.h")


def test_code_object(run: Run, name: str, prefix: str) -> None:
    judge, code = run.files / "judge", run.files / name
    if stages := [stage for stage in STAGES if run.wants(prefix + stage)]:
        process = run.execute(f"{prefix}live", [judge, "live", code])
        for stage in stages:
            # A stage that has passed is not to blame for a later one.
            is_past = f"{stage} works" in process.out and stage != STAGES[-1]
            run.judge(prefix + stage, process, f"{stage} works",
                      status=process.status or 0 if is_past else 0)
        if "ROCdbgapi: " in process.err:
            run.complaints.append(f"ROCdbgapi has a warning in {process.log.name}.err")
    if run.wants(case := f"{prefix}core"):
        core = run.logs / f"{case}.gpucore"
        run.execute(f"{prefix}crash", [judge, "crash", code], environment=[f"HSALITE_CORE={core}"],
                    goes_well=False)
        run.judge(case, run.execute(case, [judge, "core", core]), "core works")


def test(run: Run) -> None:
    test_code_object(run, "kernel.co", "")
    if run.gpu in WITH_TWO_WAVE_SIZES:
        test_code_object(run, "wave64.co", "wave64-")


ROWS = [Row("dbgapi", "ROCdbgapi", "experimental", GPUS, (*PACKAGES, "amd-dbgapi-dev"),
            "amd-dbgapi-dev", test, prepare, least=len(STAGES) + 1, runtimes=[HSALITE])]
