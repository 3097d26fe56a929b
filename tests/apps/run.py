"""One row on one GPU and one runtime: its processes, their logs, and the verdict on each case."""

import contextlib
import enum
import os
import re
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from roots import Root

HSALITE, ROCR = "hsalite", "rocr"
# A batch that keeps dying has shown enough after so many new starts.
MOST_RESTARTS = 25
# However much it prints, a process has this many times the limit on silence.
SILENCES_IN_ALL = 10

HARNESS_VARIABLES = ("PATH", "HSALITE_ROOTS", "HSALITE_BUILD_DIR")

interrupted = threading.Event()


class Verdict(enum.Enum):
    PASSED = "passed"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Settings:
    build: Path
    timeout: float
    cases: re.Pattern[str] | None
    environment: Sequence[str]
    simulator_options: Sequence[str]


@dataclass(frozen=True)
class Process:
    status: int | None  # None if it ran out of time
    out: str
    err: str
    log: Path

    def ending(self) -> str:
        """How it ended, with the line that most likely says why."""
        if self.status is None:
            how = "timed out"
        else:
            how = f"signal {-self.status}" if self.status < 0 else f"status {self.status}"
        lines = (re.findall(r"hsalite(?:-sim)?: .*", self.err)[:1]
                 or re.findall(r"^(?!Warning).+", self.err, re.M))
        return f"{how}: {lines[-1]}" if lines else how


def wait_while_it_talks(child: subprocess.Popen[bytes], logs: Sequence[Path],
                        silence: float) -> int | None:
    started = heard = time.monotonic()
    size = 0
    while not interrupted.is_set():
        with contextlib.suppress(subprocess.TimeoutExpired):
            return child.wait(0.5)
        now, size_before = time.monotonic(), size
        size = sum(log.stat().st_size for log in logs)
        if size != size_before:
            heard = now
        if now - heard > silence or now - started > silence * SILENCES_IN_ALL:
            return None
    raise KeyboardInterrupt


def run_in_own_group(command: Sequence[str], log: Path, silence: float) -> Process:
    """The whole group is ended afterwards, as some programs leave a child spinning."""
    out, err = Path(f"{log}.out"), Path(f"{log}.err")
    Path(f"{log}.sh").write_text(f"cd {shlex.quote(str(log.parent))}\n{shlex.join(command)}\n")
    # Nothing of the user's environment may help or hinder a runtime.
    environment = {name: os.environ[name] for name in HARNESS_VARIABLES}
    with out.open("wb") as out_file, err.open("wb") as err_file:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out_file,
                                 stderr=err_file, cwd=log.parent, env=environment,
                                 start_new_session=True)
    try:
        status = wait_while_it_talks(child, (out, err), silence)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
    return Process(status, out.read_text(errors="replace"), err.read_text(errors="replace"), log)


def runtimes_loaded(log: Path) -> set[str]:
    """Reads the dynamic linker's account of each process, and removes it."""
    runtimes = set()
    for account in log.parent.glob(f"{log.name}.ld.*"):
        for library in re.findall(r"calling init: (.*)", account.read_text(errors="replace")):
            if Path(library).name.startswith("libhsalite.so"):
                runtimes.add(HSALITE)
            elif re.fullmatch(r"(/usr)?/lib/[^/]*-linux-gnu/libhsa-runtime64.*", library):
                runtimes.add(ROCR)
        account.unlink()
    return runtimes


@dataclass
class Run:
    settings: Settings
    root: Root
    files: Path  # what the row has prepared
    gpu: str
    gpu_count: int
    runtime: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # of the failed cases
    complaints: list[str] = field(default_factory=list)  # what is wrong, though no case failed
    notes: list[str] = field(default_factory=list)  # limits that the table has to mention

    @property
    def logs(self) -> Path:
        return self.files / self.gpu / self.runtime

    def wants(self, case: str) -> bool:
        return not self.settings.cases or bool(self.settings.cases.search(case))

    def count(self, verdict: Verdict) -> int:
        return list(self.verdicts.values()).count(verdict)

    def fail(self, case: str, reason: str) -> None:
        self.verdicts[case] = Verdict.FAILED
        self.reasons[case] = reason

    def execute(self, label: str, command: Sequence[str | Path], *,
                machine: Sequence[str] | None = None, environment: Sequence[str] = (),
                simulator: Sequence[str] = (), goes_well: bool = True) -> Process:
        """Runs a program on the simulator. Unless it is meant to go well, hsalite may speak."""
        log, commands = self.logs / label, self.settings.build / "bin"
        if (self.gpu, self.runtime) == ("gfx1151", ROCR):
            # Debian's ROCr makes too small a save area for it, which only such a kernel takes.
            simulator = [*simulator, "--small-save-area", "--waive", "small-save-area"]
        # The row's folder is the home, in which ROCm keeps what it has compiled.
        process = run_in_own_group(self.root.command(
            "env", f"HOME={self.files}", commands / "hsalite-sim",
            *(machine or ["--gpu", self.gpu] * self.gpu_count), *simulator,
            *self.settings.simulator_options, "--",
            *([f"{commands}/hsalite", "exec", "--"] if self.runtime == HSALITE else []),
            "env", "LD_DEBUG=files", f"LD_DEBUG_OUTPUT={log}.ld", *environment,
            *self.settings.environment, *command), log, self.settings.timeout)

        loaded = runtimes_loaded(log)
        if loaded != {self.runtime}:
            self.complaints.append(f"{label} loaded {' and '.join(sorted(loaded)) or 'no runtime'}")
        words = re.search(r"hsalite(-sim)?: .*", process.err)
        if words and goes_well and process.status == 0:
            self.complaints.append(f"{label} went well, yet its standard error has: {words[0]}")
        return process

    def judge(self, case: str, process: Process, *texts: str, status: int = 0) -> None:
        """The case passes if the process ended with the status, and printed all the texts."""
        missing = [text for text in texts if text not in process.out + process.err]
        if process.status != status:
            self.fail(case, f"{process.ending()} ({process.log.name}.err)")
        elif missing:
            self.fail(case, f"{process.log.name}.out lacks {missing[0]!r}")
        else:
            self.verdicts[case] = Verdict.PASSED

    def batch(self, label: str, cases: Sequence[str],
              start: Callable[[str, Sequence[str]], Process],
              read_verdicts: Callable[[str], dict[str, Verdict]]) -> None:
        """Runs cases in one process, in their order. If it dies, another takes up the rest."""
        waiting = [case for case in cases if self.wants(case)]
        idle_starts = 0
        for number in range(1, MOST_RESTARTS + 2):
            if not waiting or idle_starts == 3:
                break
            process = start(f"{label}-{number}", waiting)
            verdicts = read_verdicts(process.out)
            self.verdicts |= verdicts
            failed = [case for case in verdicts if verdicts[case] == Verdict.FAILED]
            self.reasons |= dict.fromkeys(failed, f"see {process.log.name}.out")
            idle_starts = 0 if verdicts else idle_starts + 1
            waiting = [case for case in waiting if case not in verdicts]
            ending = f"{process.ending()} ({process.log.name}.err)"
            if waiting:
                self.fail(waiting.pop(0), ending)
            elif process.status != 0 and not failed:
                self.complaints.append(f"after the last case: {ending}")
        for case in waiting:
            self.fail(case, "not reached")
