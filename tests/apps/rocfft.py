"""rocfft-test, which compares with FFTW, on a small transform of each kind."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import gtest
from row import Row, pick
from run import Run

PACKAGE = "librocfft0-tests"
# With a seed, its own thinning is repeatable; it spares each start 300,000 cases. By default it
# would skip a case in which a call to HIP fails.
COMMAND = [f"/usr/libexec/rocm/{PACKAGE}/rocfft-test", "--seed", "1", "--test_prob", "0.05",
           "--skip_runtime_fails", "0"]
NAME = re.compile(r"/accuracy_test\.vs_fftw/(?P<transform>\w+?)_len_(?P<lengths>[\d_]+)"
                  r"_(?P<precision>half|single|double)_.._batch_(?P<batch>\d+)_")
FEWEST_POINTS, MOST_POINTS = 16, 8192


def is_smooth(number: int) -> bool:
    """A prime factor above 5 may take several kernels, and each takes seconds to compile."""
    return pow(2 * 3 * 5, number.bit_length(), number) == 0


def sample(cases: Sequence[str]) -> list[str]:
    """One for each transform and precision, in one dimension and in more."""
    kinds = defaultdict(list)
    for case in cases:
        if name := NAME.search(case):
            lengths = [int(length) for length in name["lengths"].split("_")]
            points = math.prod(lengths)
            if FEWEST_POINTS <= points <= MOST_POINTS / int(name["batch"]) and is_smooth(points):
                kinds[name["transform"], name["precision"], len(lengths) > 1].append(case)
    chosen = {case for alike in kinds.values() for case in pick(alike, 1)}
    return [case for case in cases if case in chosen]


def test(run: Run) -> None:
    gtest.run_cases(run, "rocfft", COMMAND, sample(gtest.list_cases(run, "rocfft", COMMAND)))


ROWS = [Row("rocfft", "rocFFT", "experimental", ("gfx1100", "gfx90a"), [PACKAGE], PACKAGE, test,
            least=12)]
