"""A conditional breakpoint in collatz.hip: python3 condition.py collatz.co LINE CONDITION"""

import sys
from array import array

import hsalite

hsalite.simulate(unless_gpu=True)
_, path, line, condition = sys.argv
out = array("i", [0] * 8)

with hsalite.Session() as session, hsalite.Gpu() as gpu:
    kernel = gpu.load(path).kernel("collatz")
    session.break_at_line("collatz.hip", int(line))
    kernel.launch(out, grid=len(out), block=len(out))
    for wave in session.stops(gpu):
        for lane in wave.lanes_where(condition):
            print(f"lane {lane}:", *(f"{v} = {wave.evaluate(v, lane)}" for v in ("n", "steps")))
print("out:", *out)
