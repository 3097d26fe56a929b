"""Starts the running script again, under hsalite-sim."""

import os
import sys

from ._library import PREFIX, Error


def is_simulated() -> bool:
    return "HSALITE_SIM_ROOT" in os.environ


def simulate(*options: str, unless_gpu: bool = False) -> None:
    """Makes sure that the script runs on the simulator, with options such as "--gpu", "gfx906".

    The script begins again from its first line, so call this before it does anything. Under a
    simulator it does nothing, and that simulator's options hold. With unless_gpu, it also does
    nothing on a machine that has AMD's driver.
    """
    if is_simulated() or (unless_gpu and os.path.exists("/dev/kfd")):
        return
    if sys.argv[0] in ("", "-") or hasattr(sys, "ps1"):
        raise Error("cannot start again under the simulator: what was typed or piped into Python "
                    "would be lost. Start it as `hsalite-sim -- python3`.")
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    simulator = str(PREFIX / "bin/hsalite-sim")
    try:
        os.execv(simulator, [simulator, *options, "--", sys.executable, *sys.orig_argv[1:]])
    except OSError as error:
        raise Error(f"cannot start {simulator}: {error.strerror}. Import the package from "
                    "lib/python3/dist-packages of a whole build or installation.") from None
