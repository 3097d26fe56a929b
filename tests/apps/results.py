"""Decides whether a run has met its row's demand, and lays the runs out as a table."""

from collections.abc import Sequence

from row import Row
from run import HSALITE, ROCR, Run, Verdict


def faults(row: Row, run: Run, control: Run | None = None) -> list[str]:
    """Why the run does not meet the demand; nothing if it does."""
    reasons = dict(run.reasons)
    if row.excuses_what_rocr_fails and control:
        reasons = {case: reason for case, reason in reasons.items()
                   if control.verdicts.get(case) != Verdict.FAILED}
    found = [f"{case}: {reason}" for case, reason in reasons.items()] + run.complaints
    passed, least = run.count(Verdict.PASSED), 1 if run.settings.cases else row.least
    if passed < least:
        found.append(f"{passed} cases passed, and at least {least} must")
    return found


def counts(run: Run | None) -> str:
    if not run:
        return "not run"
    skipped = run.count(Verdict.SKIPPED)
    return (f"{run.count(Verdict.PASSED)} of {len(run.verdicts) - skipped}"
            + (f", {skipped} skipped" if skipped else ""))


def table(results: Sequence[tuple[Row, dict[str, Run]]]) -> str:
    """Each result is a row on one GPU, with its runs by runtime."""
    lines = [["Program", "Version", "Debian", "GPUs", "On ROCr", "On hsalite", "Result"]]
    for row, runs in results:
        either, ours, control = next(iter(runs.values())), runs.get(HSALITE), runs.get(ROCR)
        gpus = either.gpu if row.gpu_count == 1 else f"{row.gpu_count} x {either.gpu}"
        result = "" if not ours else "FAILED" if faults(row, ours, control) else "passed"
        lines.append([row.title, either.root.versions()[row.version_of], row.suite, gpus,
                      counts(control), counts(ours), result])
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    notes = dict.fromkeys(f"\n{row.name} on {runtime}: {note}\n" for row, runs in results
                          for runtime, run in runs.items() for note in run.notes)
    return "".join([*(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines),
                    *notes])
