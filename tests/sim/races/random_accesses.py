#!/usr/bin/env python3
"""Usage: random_accesses.py TARGET COUNT

Has the kernel `replay` make random accesses under --check, and compares the verdict with that of a
search through all pairs. With barriers as the only order, the two must agree exactly.
"""
import itertools
import json
import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

LOAD, STORE, ADD = 1, 2, 3
BLOCKS, WAVES, PHASES, LENGTH = 3, 3, 3, 2
MEMORY_BYTES = 8192

Thread = tuple[int, int]  # its block, and its number there
Race = tuple[bool, frozenset[Thread]]  # in LDS, and between whom


class Step(NamedTuple):
    """As in kernels.hip."""
    kind: int = 0
    size: int = 0
    first_lane: int = 0
    lanes: int = 0
    offset: int = 0
    stride: int = 0
    value: int = 0
    in_lds: bool = False


class Touch(NamedTuple):
    block: int
    wave: int
    phase: int
    thread: int
    kind: int


def random_step(dice: random.Random, wave_size: int, value: int, in_lds: bool) -> Step:
    """All lie around the end of a page, so that they meet, and some lie across it."""
    kind = dice.choice([LOAD, LOAD, LOAD, STORE, ADD])
    size = 4 if kind == ADD else dice.choice([1, 2, 4, 4, 16])
    lanes = dice.choice([1, 3, 16, 32])
    stride = size * dice.choice([1, 1, 2] if kind == STORE else [0, 1, 1, 2])
    unit = dice.choice([min(size, 4), 128])
    offset = 4096 + dice.randrange(-512, 512) // unit * unit
    first_lane = dice.randrange(wave_size - lanes + 1)
    return Step(kind, size, first_lane, lanes, offset, stride, value, in_lds)


def races_of(steps: list[Step], wave_size: int) -> set[Race]:
    touches: dict[tuple[int, int], list[Touch]] = {}
    slots = itertools.product(range(BLOCKS), range(WAVES), range(PHASES), range(LENGTH))
    for (block, wave, phase, _), step in zip(slots, steps):
        for lane, byte in itertools.product(range(step.lanes), range(step.size)):
            place = (block if step.in_lds else -1, step.offset + lane * step.stride + byte)
            thread = wave * wave_size + step.first_lane + lane
            touches.setdefault(place, []).append(Touch(block, wave, phase, thread, step.kind))
    return {(owner >= 0, frozenset([(a.block, a.thread), (b.block, b.thread)]))
            for (owner, _), here in touches.items() if len({each.kind for each in here}) > 1
            or here[0].kind == STORE
            for a, b in itertools.combinations(here, 2)
            if (a.kind != b.kind or a.kind == STORE)
            and (a.block != b.block or (a.wave != b.wave and a.phase == b.phase))}


def random_steps(dice: random.Random, wave_size: int, wants_race: bool) -> list[Step]:
    """Many steps that do not race, and perhaps one that does."""
    steps = [Step()] * (BLOCKS * WAVES * PHASES * LENGTH)
    in_lds = dice.random() < 0.5
    racy = None
    for value, slot in enumerate(dice.sample(range(len(steps)), 24), 1):
        step = random_step(dice, wave_size, value, in_lds)
        # A load that an atomic at its address follows is excused, which the search does not know.
        if any({step.kind, old.kind} == {LOAD, ADD} and step.offset == old.offset for old in steps):
            continue
        tried = [*steps[:slot], step, *steps[slot + 1:]]
        if races_of(tried, wave_size):
            racy = tried
        else:
            steps = tried
    return racy if wants_race and racy else steps


def reported_races(target: str, seed: int, steps: list[Step], wave_size: int) -> set[Race]:
    programs = Path(os.environ["HSALITE_TEST_BIN"])
    code = Path(os.environ["HSALITE_TEST_KERNELS"], target, "races.co")
    block = WAVES * wave_size
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "steps").write_bytes(b"".join(struct.pack("8I", *step) for step in steps))
        run = subprocess.run(
            [str(programs / "hsalite-sim"), "--gpu", target, "--check", "--json=findings",
             *(["--chaos", str(seed)] if seed % 3 else []), "--",
             str(programs / "hsalite"), "run", str(code), "replay",
             f"--grid={BLOCKS * block}", f"--block={block}", "in:steps",
             f"out:memory:{MEMORY_BYTES}", f"out:sums:{4 * BLOCKS * block}",
             f"u32:{PHASES}", f"u32:{LENGTH}"], cwd=folder, stderr=subprocess.PIPE, text=True)
        findings = [json.loads(line) for line in Path(folder, "findings").read_text().splitlines()]
    if run.returncode != (125 if findings else 0) or any("other" not in one for one in findings):
        sys.exit(f"seed {seed}: status {run.returncode}\n{run.stderr}")
    return {(finding["kind"] == "lds-race",
             frozenset((side["block"][0], side["thread"][0])
                       for side in (finding, finding["other"])))
            for finding in findings}


def main(target: str, count: int) -> None:
    wave_size = 64 if target.startswith("gfx9") else 32
    racy = 0
    for seed in range(count):
        steps = random_steps(random.Random(seed), wave_size, seed % 2 == 0)
        real = races_of(steps, wave_size)
        reported = reported_races(target, seed, steps, wave_size)
        if bool(real) != bool(reported) or not reported <= real:
            sys.exit(f"seed {seed}: the races are {real}, but the report has {reported}")
        racy += bool(real)
    if not count // 4 <= racy < count:
        sys.exit(f"{racy} of {count} cases have a race, which is no fair test")
    print(f"{count} verdicts agree, of which {racy} are races")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]))
