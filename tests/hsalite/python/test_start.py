"""A script starts under the simulator by itself, and may end at any point."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import hsalite
from support import kernel_file

START = "import hsalite, sys\nhsalite.simulate('--gpu', 'gfx1102')\n"
LOAD = f"gpu = hsalite.Gpu()\nmodule = gpu.load({str(kernel_file())!r})\n"


def python(*arguments: str | Path, typed: str = "", **environment: str) -> tuple[int, str, str]:
    done = subprocess.run([sys.executable, *arguments], input=typed, text=True,
                          capture_output=True, env=os.environ | environment)
    return done.returncode, done.stdout, done.stderr


class Start(unittest.TestCase):
    def test_a_script_keeps_its_arguments_its_input_and_its_status(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "my script.py")
            script.write_text(START + LOAD + "print(sys.argv[1:], __debug__, input())\n"
                              "module.kernel('greet').launch(hsalite.i32(4))\n"
                              "gpu.wait()\nsys.exit(3)\n")
            self.assertEqual(python("-O", script, "--gpu", "a b", typed="typed\n"),
                             (3, "['--gpu', 'a b'] False typed\nnumber 4\n", ""))

    def test_a_script_on_standard_input_is_refused(self) -> None:
        status, _, said = python("-", typed=START)
        self.assertEqual(status, 1)
        self.assertIn("hsalite-sim -- python3", said)

    def test_a_script_may_end_while_a_wave_is_stopped_on_its_array(self) -> None:
        self.assertEqual(python("-c", START + "session = hsalite.Session()\n" + LOAD +
                                "session.break_at('spin')\n"
                                "module.kernel('spin').launch(bytearray(4))\n"
                                "print(next(session.stops(gpu)).place)\n"), (0, "spin+0x0\n", ""))

    def test_the_package_works_through_a_link_and_without_numpy(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "hsalite").symlink_to(Path(hsalite.__file__).parent)
            self.assertEqual(python("-S", "-c", START + LOAD + "print(hsalite.is_simulated())",
                                    PYTHONPATH=folder), (0, "True\n", ""))


if __name__ == "__main__":
    unittest.main()
