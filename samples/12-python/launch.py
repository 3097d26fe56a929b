"""Launches the kernel of scale.hip through the package hsalite."""

import sys
from array import array

import hsalite

hsalite.simulate(unless_gpu=True)

if len(sys.argv) != 2:
    print("usage: python3 launch.py scale.co", file=sys.stderr)
    sys.exit(2)

values = array("f", range(1000))
try:
    with hsalite.Gpu() as gpu:
        scale = gpu.load(sys.argv[1]).kernel("scale")
        scale.launch(values, hsalite.f32(1.5), grid=len(values), block=256)
        gpu.wait()
except hsalite.Error as error:
    sys.exit(f"launch.py: {error}")

print(*values[:4], "...", values[-1])
print("sum", sum(values))
