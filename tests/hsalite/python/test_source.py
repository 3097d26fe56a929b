"""Lines, frames and variables. The expected values follow from source.hip."""

import array
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import hsalite
from support import WithSession, kernel_file

LINES = Path(__file__).with_name("source.hip").read_text().splitlines()


def line_of(comment: str) -> int:
    return 1 + [text.endswith(f"/* {comment} */") for text in LINES].index(True)


class Source(WithSession):
    code = "python-source"

    def launch_to(self, comment: str) -> None:
        self.out = array.array("i", [0] * 4)
        self.session.break_at_line("source.hip", line_of(comment))
        self.module.kernel("sums").launch(self.out, grid=4, block=4)

    def test_a_condition_picks_a_lane_whose_variable_is_changed(self) -> None:
        self.launch_to("store")
        for wave in self.session.stops(self.gpu):
            [lane] = wave.lanes_where("negated == -2")
            variables = wave.variables(lane)
            self.assertEqual((variables["negated"].number, variables["sum"].text), (-2, "3"))
            self.assertRaisesRegex(hsalite.Error, "assignment", wave.evaluate, "sum = 1")
            self.assertRaisesRegex(hsalite.Error, "missing", wave.evaluate, "missing")
            wave.assign("sum = 100", lane)
        self.assertEqual(self.out.tolist(), [3, 2, 98, 0])

    def test_an_element_has_its_address_in_each_lane(self) -> None:
        self.launch_to("store")
        start = self.gpu.address_of(self.out)
        places = [wave.evaluate("out[threadIdx.x]", lane).address
                  for wave in self.session.stops(self.gpu) for lane in wave.active_lanes]
        self.assertEqual(places, [start, start + 4, start + 8, start + 12])

    def test_each_frame_of_a_recursion_has_its_own_values(self) -> None:
        self.launch_to("return")
        wave = next(self.session.stops(self.gpu))
        self.assertEqual([(frame.function, frame.line) for frame in wave.backtrace()],
                         [("sum_down", line_of("return")), ("sum_down", line_of("recursion")),
                          ("sum_down", line_of("recursion")), ("sums", line_of("call"))])
        self.assertEqual([wave.evaluate("n + weight", frame=frame).number for frame in range(3)],
                         [0.5, 1.5, 2.5])

    def test_a_line_without_code_is_refused(self) -> None:
        self.assertRaisesRegex(hsalite.Error, "-g", self.session.break_at_line, "other.hip", 1)


class CoreFile(unittest.TestCase):
    def test_it_has_the_line_and_the_variables_of_a_trap(self) -> None:
        crash = ("import hsalite, sys; gpu = hsalite.Gpu(); "
                 "gpu.load(sys.argv[1]).kernel('give_up').launch(hsalite.i32(42)); gpu.wait()")
        with tempfile.TemporaryDirectory() as folder:
            core = Path(folder, "core")
            subprocess.run([sys.executable, "-c", crash, kernel_file("python-source")],
                           env=os.environ | {"HSALITE_CORE": str(core)}, capture_output=True)
            with hsalite.Session(core) as session:
                [wave] = session.waves()
                self.assertEqual((wave.backtrace()[0].line, wave.evaluate("reason").number),
                                 (line_of("trap"), 42))
                self.assertEqual(session.disassemble(wave.pc), "s_trap 2")


if __name__ == "__main__":
    unittest.main()
