"""Runs the suite's kernels under the simulator, and reads back what it says of them."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().with_name("kernels.hip")
BIN = Path(os.environ["HSALITE_TEST_BIN"])
TARGET = os.environ.get("HSALITE_TEST_TARGET", "gfx1102")
WAVE = int(os.environ.get("HSALITE_TEST_WAVE", "32"))
CODE = Path(os.environ["HSALITE_TEST_KERNELS"]) / TARGET / f"counted-{WAVE}.co"

Json = dict[str, Any]


def line_number(tag: str) -> int:
    lines = SOURCE.read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if f"/* @{tag} */" in line]
    return number


def buffer(name: str) -> str:
    """Whole pages, so that it starts where a segment does."""
    return f"out:{name}.bin:64K"


def launch(kernel: str, grid: str, block: str, *rest: str, code: Path = CODE) -> list[str]:
    return [str(BIN / "hsalite"), "run", str(code), kernel, "--grid", grid, "--block", block, *rest]


@dataclass
class Run:
    output: str
    errors: str
    dispatches: list[Json]

    @property
    def kernel(self) -> Json:
        (counted,) = [dispatch for dispatch in self.dispatches if "kernel" in dispatch]
        return counted

    def line(self, tag: str) -> Json:
        (line,) = [
            line for line in self.kernel["lines"]
            if (line.get("file"), line.get("line")) == (str(SOURCE), line_number(tag))
        ]
        found: Json = line
        return found

    @property
    def advice(self) -> str:
        return " ".join(self.errors.split("Try:")[1].split("\n\n")[0].split())

    def row(self, label: str) -> dict[str, str]:
        """A row of the first table, by its columns' titles."""
        rows = [line.split() for line in self.errors.splitlines()]
        titles = next(row for row in rows if row[-1:] == ["where"])
        return dict(zip(titles, next(row for row in rows if row[-1:] == [label])))


class SimulatorTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="hsalite-test.")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def simulate(self, command: list[str], *options: str, status: int = 0) -> Run:
        stats = self.folder / "stats.json"
        done = subprocess.run(
            [str(BIN / "hsalite-sim"), "--gpu", TARGET, "--stats", str(stats), *options, "--",
             *command],
            cwd=self.folder, capture_output=True, text=True, timeout=250, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return Run(done.stdout, done.stderr,
                   [json.loads(line) for line in stats.read_text().splitlines()])

    def count(self, kernel: str, grid: str, block: str, *rest: str) -> Run:
        return self.simulate(launch(kernel, grid, block, *rest), "--counters")

    def compile(self, source: Path, *options: str) -> bytes:
        return subprocess.run(
            [str(BIN / "hsalite-cc"), "--gpu", TARGET, *options, str(source)],
            cwd=self.folder, stdout=subprocess.PIPE, check=True).stdout
