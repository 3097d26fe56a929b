"""Runs real ROCm programs from Debian on the simulator, on hsalite and on AMD's runtime."""

import argparse
import os
import re
import resource
import shutil
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dbgapi
import headers
import hip
import llama
import opencl
import rccl
import rocblas
import rocfft
import rocminfo
import rocrand
import rocrtst
from results import counts, faults, table
from roots import Refusal, Root, debian_mirror
from row import Row, Workshop
from run import HSALITE, ROCR, Run, Settings, interrupted

MODULES = (hip, opencl, llama, rocblas, rocfft, rocrand, rccl, rocrtst, rocminfo, headers, dbgapi)
ROWS = [row for module in MODULES for row in module.ROWS]
FAULTS_SHOWN = 5

Plan = Sequence[tuple[Row, Run]]


def say(text: str) -> None:
    sys.stdout.write(f"==> {text}\n")
    sys.stdout.flush()


def regular_expression(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from error


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number above 0")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/test --apps --", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", type=regular_expression, metavar="PATTERN",
        help="do only the runs whose names, ROW/GPU/RUNTIME, match one of these expressions")
    add("--list", action="store_true", help="print the names of the runs, and do nothing")
    add("--cases", type=regular_expression, metavar="PATTERN",
        help="of each run, do only the cases that match")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="runs at a time (one for each core)")
    add("--timeout", type=positive, default=180, metavar="SECONDS",
        help="end a process that is silent for so long, or runs ten times as long (180)")
    add("--env", action="append", default=[], metavar="NAME=VALUE",
        help="give the programs a variable, to look into a fault")
    add("--simulator", action="append", default=[], metavar="OPTION",
        help="give hsalite-sim an option, as in --simulator=--small-bar")
    add("--mirror", metavar="URL", help="the Debian mirror (the one that apt uses)")
    return parser.parse_intermixed_args()


def name_of(row: Row, run: Run) -> str:
    return f"{row.name}/{run.gpu}/{run.runtime}"


def make_plan(options: argparse.Namespace, settings: Settings) -> Plan:
    roots = Path(os.environ["HSALITE_ROOTS"])
    plan = [(row, Run(settings, Root(row.suite, roots / row.suite),
                      settings.build / "apps" / row.name, gpu, row.gpu_count, runtime))
            for row in ROWS for gpu in row.gpus for runtime in row.runtimes]
    for pattern in options.patterns:
        if not any(pattern.search(name_of(*step)) for step in plan):
            raise Refusal(f"no run matches {pattern.pattern!r}. --list shows their names.")
    return [step for step in plan if not options.patterns
            or any(pattern.search(name_of(*step)) for pattern in options.patterns)]


def complete_roots(plan: Plan, mirror: str | None) -> None:
    rows: dict[Root, list[Row]] = defaultdict(list)
    for row, run in plan:
        rows[run.root].append(row)
    needs = {root: root.needs((name for row in rows[root] for name in row.packages),
                              (name for row in rows[root] for name in row.unpacked))
             for root in rows}
    needs = {root: need for root, need in needs.items() if need.names}
    if not needs:
        say("No package to download: the roots have all that these runs need")
        return
    mirror = mirror or debian_mirror()
    megabytes = {root.suite: root.download_size(needs[root], mirror) / 1e6 for root in needs}
    say(f"This will download {sum(megabytes.values()):,.1f} MB of packages ("
        + ", ".join(f"{suite} {size:,.1f} MB" for suite, size in megabytes.items()) + ")")
    for root, need in needs.items():
        say(f"Installing into {root.folder}: {' '.join(need.names)}")
        root.install(need, mirror)


def prepare(row: Row, run: Run) -> None:
    run.files.mkdir(parents=True, exist_ok=True)
    if row.prepare:
        versions = run.root.versions()
        row.prepare(Workshop(run.root, run.files, [versions[name] for name in row.packages]))


def carry_out(row: Row, run: Run) -> None:
    shutil.rmtree(run.logs, ignore_errors=True)
    run.logs.mkdir(parents=True)
    started = time.monotonic()
    row.test(run)
    (run.logs / "verdicts.txt").write_text("".join(
        f"{verdict.value} {case} {run.reasons.get(case, '')}".rstrip() + "\n"
        for case, verdict in run.verdicts.items()))
    found = faults(row, run)
    lines = [f"{name_of(row, run)}: {counts(run)}, in {time.monotonic() - started:.0f} s"]
    lines += [fault[:400] for fault in found[:FAULTS_SHOWN]]
    if found:
        lines.append(f"The logs and verdicts.txt are in {run.logs}")
    say("\n    ".join(lines))


def carry_out_all(plan: Plan, jobs: int) -> None:
    one_of_each_row = {row.name: (row, run) for row, run in plan}.values()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            say("Preparing the programs and samples")
            list(pool.map(lambda step: prepare(*step), one_of_each_row))
            # The second runtime then finds what the first has compiled at run time.
            in_order = sorted(plan, key=lambda step: step[1].runtime != ROCR)
            list(pool.map(lambda step: carry_out(*step), in_order))
        except BaseException:
            # The programs have process groups of their own, which no Ctrl-C reaches.
            interrupted.set()
            pool.shutdown(cancel_futures=True)
            raise


def conclude(plan: Plan, build: Path) -> None:
    pairs: dict[tuple[str, str], tuple[Row, dict[str, Run]]] = {}
    for row, run in plan:
        pairs.setdefault((row.name, run.gpu), (row, {}))[1][run.runtime] = run
    text = table(list(pairs.values()))
    (build / "apps/table.md").write_text(text)
    print(f"\n{text}", flush=True)
    # AMD's runtime is only the control, unless it alone was asked for.
    failed = []
    for row, runs in pairs.values():
        judged = runs.get(HSALITE, runs.get(ROCR))
        assert judged
        if faults(row, judged, runs.get(ROCR) if judged.runtime == HSALITE else None):
            failed.append(name_of(row, judged))
    if failed:
        raise Refusal(f"failed: {' '.join(failed)}; see the findings above")


def main() -> None:
    options = parse_arguments()
    settings = Settings(Path(os.environ["HSALITE_BUILD_DIR"]), options.timeout, options.cases,
                        options.env, options.simulator)
    plan = make_plan(options, settings)
    if options.list:
        print("\n".join(name_of(*step) for step in plan))
        return
    for ending in signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, signal.default_int_handler)
    # Some cases abort on purpose.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    complete_roots(plan, options.mirror)
    carry_out_all(plan, options.jobs)
    conclude(plan, settings.build)


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        sys.exit(f"scripts/test: {refusal}")
    except KeyboardInterrupt:
        sys.exit("scripts/test: interrupted")
