"""The harness can fail: its verdicts on made-up programs, which need no root. ctest runs this."""

import os
import re
import tempfile
import time
import unittest
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import gtest
import llama
from results import faults
from roots import Root
from row import Row
from run import HSALITE, ROCR, Process, Run, Settings, Verdict

OURS = "/build/lib/libhsalite.so.0"
AMDS = "/usr/lib/x86_64-linux-gnu/libhsa-runtime64.so.1"
ROW = Row("row", "Row", "suite", ["gfx906"], [], "package", lambda run: None)


class PretendRoot(Root):
    """Runs the last word as a shell script, with no simulator."""

    def command(self, *words: str | Path) -> list[str]:
        return ["sh", "-c", str(words[-1])]


class Harness(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        os.environ.update(HSALITE_ROOTS=folder.name, HSALITE_BUILD_DIR=folder.name)
        self.ours = self.new_run(HSALITE)

    def new_run(self, runtime: str) -> Run:
        run = Run(Settings(self.folder, 60, None, [], []), PretendRoot("suite", self.folder),
                  self.folder, "gfx906", 1, runtime)
        run.logs.mkdir(parents=True)
        return run

    def execute(self, script: str, libraries: Sequence[str] = (OURS,)) -> Process:
        (self.ours.logs / "case.ld.1").write_text(
            "".join(f"1: calling init: {library}\n" for library in libraries))
        return self.ours.execute("case", [script])

    def faults_of(self, script: str, libraries: Sequence[str] = (OURS,)) -> str:
        self.ours = replace(self.ours, verdicts={}, reasons={}, complaints=[])
        self.ours.judge("case", self.execute(script, libraries), "it works")
        return "\n".join(faults(ROW, self.ours))

    def test_a_case_needs_its_status_and_its_words(self) -> None:
        self.assertEqual(self.faults_of("echo it works"), "")
        self.assertIn("status 3", self.faults_of("echo it works; exit 3"))
        self.assertIn("lacks 'it works'", self.faults_of("echo it fails"))

    def test_a_word_from_hsalite_fails_a_case_that_went_well(self) -> None:
        self.assertIn("hsalite: note", self.faults_of("echo it works; echo hsalite: note >&2"))

    def test_the_runtime_under_test_must_be_the_only_one(self) -> None:
        self.assertIn("loaded no runtime", self.faults_of("echo it works", []))
        self.assertIn("loaded rocr", self.faults_of("echo it works", [AMDS]))
        self.assertIn("loaded hsalite and rocr", self.faults_of("echo it works", [OURS, AMDS]))

    def test_a_silent_process_is_ended_with_its_children(self) -> None:
        self.ours.settings = replace(self.ours.settings, timeout=2)
        process = self.execute("sleep 600 & echo $!; wait")
        self.assertIsNone(process.status)
        for _ in range(600):
            try:
                if ") Z " in Path(f"/proc/{int(process.out)}/stat").read_text():
                    return
            except OSError:
                return
            time.sleep(0.1)
        self.fail("the child lives on")

    def test_a_batch_goes_on_after_the_case_that_ends_its_process(self) -> None:
        def start(_: str, waiting: Sequence[str]) -> Process:
            lines = {"s.good": "echo '[       OK ] s.good (1 ms)'", "s.fatal": "exit 125",
                     "s.wrong": "echo '[  FAILED  ] s.wrong, where GetParam() = 1.5'",
                     "s.unfit": "echo '[  SKIPPED ] s.unfit (0 ms)'"}
            return self.execute(";".join(lines[case] for case in waiting))

        self.ours.batch("s", ["s.good", "s.fatal", "s.wrong", "s.unfit"], start,
                        gtest.read_verdicts)
        self.assertEqual([verdict.value for verdict in self.ours.verdicts.values()],
                         ["passed", "failed", "failed", "skipped"])
        self.assertIn("status 125", self.ours.reasons["s.fatal"])

    def test_too_few_cases_fail_a_row_unless_some_were_chosen(self) -> None:
        self.ours.verdicts = {"one": Verdict.PASSED, "two": Verdict.SKIPPED}
        self.assertTrue(faults(replace(ROW, least=2), self.ours))
        self.ours.settings = replace(self.ours.settings, cases=re.compile("o"))
        self.assertFalse(faults(replace(ROW, least=2), self.ours))

    def test_only_a_row_that_says_so_excuses_what_rocr_fails_too(self) -> None:
        control, lenient = self.new_run(ROCR), replace(ROW, excuses_what_rocr_fails=True)
        self.ours.verdicts["easy"] = Verdict.PASSED
        self.ours.fail("hard", "wrong")
        self.assertTrue(faults(lenient, self.ours, control))
        control.fail("hard", "wrong")
        self.assertFalse(faults(lenient, self.ours, control))
        self.assertTrue(faults(ROW, self.ours, control))

    def test_a_failed_operation_is_not_hidden_by_its_twin(self) -> None:
        out = "  ADD(n=1): \x1b[1;31mFAIL\x1b[0m\n  ADD(n=1): \x1b[1;32mOK\x1b[0m\n"
        self.assertEqual(llama.read_verdicts(out), {"ADD(n=1)": Verdict.FAILED})


if __name__ == "__main__":
    unittest.main()
