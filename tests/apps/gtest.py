"""Lists and runs the cases of a program that is written with GoogleTest."""

import re
from collections.abc import Sequence
from pathlib import Path

from run import Process, Run, Verdict

VERDICTS = {"OK": Verdict.PASSED, "SKIPPED": Verdict.SKIPPED, "FAILED": Verdict.FAILED}


def read_listing(listing: str) -> list[str]:
    """The names of the enabled cases, in the order in which they run."""
    cases, suite = [], None
    for line in listing.splitlines():
        if heading := re.fullmatch(r"(\S+\.)(  # .*)?", line):
            suite = heading[1]
        elif suite and (case := re.fullmatch(r"  (\S+)(  # .*)?", line)):
            cases.append(suite + case[1])
    return [case for case in cases if "DISABLED_" not in case]


def read_verdicts(out: str) -> dict[str, Verdict]:
    return {case: VERDICTS[word] for word, case in
            re.findall(r"\[ +(OK|SKIPPED|FAILED) +\] ([^\s,]+\.[^\s,]+)", out)}


def list_cases(run: Run, label: str, command: Sequence[str | Path],
               environment: Sequence[str] = ()) -> list[str]:
    process = run.execute(f"{label}-list", [*command, "--gtest_list_tests"],
                          environment=environment)
    cases = read_listing(process.out)
    if process.status != 0 or not cases:
        run.fail(f"listing {label}", f"{process.ending()} ({process.log.name}.err)")
    return cases


def run_cases(run: Run, label: str, command: Sequence[str | Path], cases: Sequence[str],
              environment: Sequence[str] = ()) -> None:
    def start(name: str, waiting: Sequence[str]) -> Process:
        return run.execute(name, [*command, f"--gtest_filter={':'.join(waiting)}"],
                           environment=environment)

    run.batch(label, cases, start, read_verdicts)
