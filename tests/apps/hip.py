"""HIP of each suite: the programs of the ordinary HIP test, and from 6.4 on those of programs/."""

import signal
from functools import partial

from row import CLIENTS, PROGRAMS, Row, Workshop
from run import HSALITE, ROCR, Process, Run

PACKAGES = ("hipcc", "libamdhip64-dev")
OLD_GPUS, GPUS = ("gfx906", "gfx1100"), ("gfx906", "gfx942", "gfx1100")
NEWEST_GPUS = (*GPUS, "gfx950", "gfx1030", "gfx1151", "gfx1201")
# No MI300, MI350 or APU lacks them. On gfx942 even buffered printf needs them.
ALWAYS_WITH_ATOMICS = ("gfx942", "gfx950", "gfx1151")
NEWER_CASES = {"stream-ordered": "allocation", "graph": "allocation", "map": "allocation",
               "managed": "allocation", "cooperative": "cooperative", "ipc-memory": "ipc",
               "ipc-event": "ipc"}
SUMS = "288 of 288 sums are right"
GREETINGS = ("hello from lane 0\n", "hello from lane 1\n")


def architectures(gpus: tuple[str, ...]) -> list[str]:
    return [f"--offload-arch={gpu}" for gpu in gpus]


def compile_common(shop: Workshop, gpus: tuple[str, ...], *libraries: str) -> None:
    targets = architectures(gpus)
    shop.compile("features", "hipcc", CLIENTS / "features.hip", *targets, *libraries)
    shop.compile("hello", "hipcc", CLIENTS / "hello.hip", *targets)
    shop.compile("fault", "hipcc", PROGRAMS / "fault.hip", *targets)
    shop.compile("buffered", "hipcc", CLIENTS / "hello.hip", *targets, "-mprintf-kind=buffered",
                 "-DNDEBUG")


def compile_all(shop: Workshop, gpus: tuple[str, ...]) -> None:
    # HIP 5 had hiprtc in its main library.
    compile_common(shop, gpus, "-lhiprtc")
    for name in dict.fromkeys(NEWER_CASES.values()):
        shop.compile(name, "hipcc", PROGRAMS / f"{name}.hip", *architectures(gpus))


def failing_status(process: Process) -> int:
    """HIP 7 returns an error, which our programs pass on as 1, where earlier ones abort."""
    return 1 if process.status == 1 else -signal.SIGABRT


def test_fault(run: Run, case: str) -> None:
    process = run.execute(case, [run.files / "fault"], goes_well=False)
    run.judge(case, process, "writing to 0x", status=failing_status(process))
    address = process.out.partition("writing to ")[2].split()[:1]
    if run.runtime == HSALITE and not all(text in process.err for text in ("hsalite: ", *address)):
        run.fail(case, f"hsalite did not report the address: {process.ending()}")


def test_without_atomics(run: Run) -> None:
    machine = ["--gpu", run.gpu, "--no-pcie-atomics"]
    if run.wants(case := "no-atomics-buffered"):
        run.judge(case, run.execute(case, [run.files / "buffered"], machine=machine), SUMS,
                  *GREETINGS)
    if run.wants(case := "no-atomics-dropped"):
        process = run.execute(case, [run.files / "hello"], machine=machine, goes_well=False)
        if run.runtime == HSALITE:
            run.judge(case, process, "hsalite: ", "greet", "PCIe atomics", status=1)
        else:
            run.judge(case, process, SUMS)
        if GREETINGS[0] in process.out:
            run.fail(case, "the kernel that needs PCIe atomics ran without them")


def test_common(run: Run) -> None:
    features, two_gpus = run.files / "features", ["--gpu", run.gpu] * 2
    if run.wants(case := "features"):
        process = run.execute(case, [features], machine=two_gpus)
        run.judge(case, process, "lane 0 says hello and 0.25\nlane 1 says hello and 1.25\n",
                  "every feature works")
        if "hipMallocPitch needs images" in process.out:
            run.notes.append("hipMallocPitch fails, as this HIP ties it to images.")
    if run.wants(case := "assert"):
        process = run.execute(case, [features, "assert"], goes_well=False)
        run.judge(case, process, "Device-side assertion `value == 42' failed",
                  status=failing_status(process))
    if run.wants(case := "fault"):
        test_fault(run, case)
    if run.wants(case := "hello"):
        run.judge(case, run.execute(case, [run.files / "hello"]), SUMS, *GREETINGS)
    if run.gpu not in ALWAYS_WITH_ATOMICS:
        test_without_atomics(run)


def test_all(run: Run) -> None:
    test_common(run)
    # ROCr 6.4 would otherwise share memory through ioctls that only AMD's own driver package has.
    environment = ["HSA_ENABLE_IPC_MODE_LEGACY=0"] if run.runtime == ROCR else []
    for case in filter(run.wants, NEWER_CASES):
        process = run.execute(case, [run.files / NEWER_CASES[case], case], environment=environment)
        run.judge(case, process, f"{case} works")
        if "the event is complete before its stream" in process.out:
            run.notes.append("An IPC event can be shared, but this HIP never waits for it.")


ROWS = [
    Row("hip-trixie", "HIP", "trixie", OLD_GPUS, PACKAGES, "libamdhip64-dev", test_common,
        partial(compile_common, gpus=OLD_GPUS)),
    *(Row(f"hip-{suite}", "HIP", suite, gpus, PACKAGES, "libamdhip64-dev", test_all,
          partial(compile_all, gpus=gpus))
      for suite, gpus in (("forky", GPUS), ("experimental", NEWEST_GPUS))),
]
