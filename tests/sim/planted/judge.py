#!/usr/bin/env python3
"""Runs planted bugs and their twins under hsalite-sim --check, and judges the findings.

A program's comments say what is expected:

    // Finds: KIND where CONDITION    or "nothing". In Python, over the names of `facts`
    // May also find: KIND            what follows from the bug, in some orders of the waves
    // Not at -O0: REASON             the program is left out at that level
    // HERE, // OTHER                 the lines of the finding, and of its other side
    // ALLOCATED, // FREED            those of its buffer
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Finding = dict[str, Any]

PROGRAMS = Path(__file__).resolve().parent / "programs"
FOUND_A_BUG = 125


class Wrong(Exception):
    """The simulator has not said what it should."""


def stated(source: str, label: str) -> str:
    match = re.search(rf"^// {label}: (.*)", source, re.MULTILINE)
    return match[1] if match else ""


def marked_lines(source: str) -> dict[str, int]:
    lines = {}
    for number, line in enumerate(source.splitlines(), 1):
        if match := re.search(r"; +// ([A-Z, ]+)$", line):
            lines.update(dict.fromkeys(match[1].split(", "), number))
    return lines


def facts(finding: Finding) -> dict[str, Any]:
    """The thread is x and y and the block bx, with an o before them for the other side."""
    names = {key: finding.get("buffer", {}).get(key) for key in ("size", "offset")}
    names["message"] = finding["message"]
    for prefix, side in (("", finding), ("o", finding.get("other", {}))):
        if "thread" in side:
            names[prefix + "x"], names[prefix + "y"], _ = side["thread"]
            names[prefix + "bx"] = side["block"][0]
    return names


def check_finding(path: Path, finding: Finding, condition: str) -> None:
    buffer = finding.get("buffer", {})
    places = {"HERE": finding, "OTHER": finding.get("other"),
              "ALLOCATED": buffer.get("allocated"), "FREED": buffer.get("freed")}
    lines = marked_lines(path.read_text())
    if "HERE" not in lines:
        raise Wrong("no line is marked HERE")
    for mark, line in lines.items():
        place = places[mark] or {}
        if (Path(place.get("file") or "").name, place.get("line")) != (path.name, line):
            raise Wrong(f"{mark} is line {line}")
    if "thread" in finding and f"planted::{path.stem}::" not in finding["kernel"]:
        raise Wrong("it names another kernel")
    if not eval(condition, facts(finding)):
        raise Wrong(f"{condition} does not hold")


def check_bug(path: Path, status: int, findings: list[Finding]) -> None:
    source = path.read_text()
    kind, condition = stated(source, "Finds").split(" where ")
    findings = [each for each in findings if each["kind"] != stated(source, "May also find")]
    if [each["kind"] for each in findings] != [kind]:
        raise Wrong(f"the one finding should be {kind}")
    check_finding(path, findings[0], condition)
    if status != (0 if kind == "leak" else FOUND_A_BUG):
        raise Wrong(f"the status is {status}")


def check_twin(status: int, findings: list[Finding]) -> None:
    if findings:
        raise Wrong("a correct program has findings")
    if status != 0:
        raise Wrong(f"the status is {status}")


def passes(options: argparse.Namespace, path: Path, twin: str) -> bool:
    with tempfile.NamedTemporaryFile("r") as file:
        command = [options.simulator, "--gpu", options.gpu, "--check", f"--json={file.name}",
                   "--max-instructions=1000000000",
                   *(["--chaos", options.chaos] if options.chaos else []),
                   "--", options.binary, f"{twin}/{path.stem}"]
        run = subprocess.run(command, stderr=subprocess.PIPE, text=True)
        findings = [json.loads(line) for line in Path(file.name).read_text().splitlines()]
    try:
        if twin == "planted":
            check_bug(path, run.returncode, findings)
        else:
            check_twin(run.returncode, findings)
    except Wrong as wrong:
        print(f"FAILED: {twin}/{path.stem}: {wrong}\n{' '.join(command)}\n{run.stderr}", flush=True)
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("simulator")
    parser.add_argument("binary", help="all programs, as CMakeLists.txt builds them")
    parser.add_argument("names", nargs="?", default="", help="a regular expression")
    parser.add_argument("--gpu", required=True)
    parser.add_argument("--level", default="O2", help="at which the binary was optimised")
    parser.add_argument("--chaos", metavar="SEED", help="for races, barriers and idioms alone")
    parser.add_argument("--share", default="0/1", metavar="I/N", help="every Nth from the Ith on")
    options = parser.parse_intermixed_args()
    first, step = map(int, options.share.split("/"))
    results = []
    for path in sorted(PROGRAMS.glob("*.hip"))[first::step]:
        source = path.read_text()
        if not re.search(options.names, path.stem) or stated(source, f"Not at -{options.level}"):
            continue
        # Of the other bugs, chaos changes only which thread is the first.
        if options.chaos and not re.match(r".*race|divergent|nothing", stated(source, "Finds")):
            continue
        if stated(source, "Finds") != "nothing":
            results.append(passes(options, path, "planted"))
        results.append(passes(options, path, "fixed"))
    print(f"{sum(results)} of {len(results)} runs are as expected")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
