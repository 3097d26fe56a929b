"""rocRAND's tests: the generators in kernels, and the distributions through the library."""

import re

import gtest
from row import Row
from run import Run

PACKAGE = "librocrand1-tests"
FOLDER = f"/usr/libexec/rocm/{PACKAGE}"
# The library's tests repeat for each generator, and most of those take seconds to seed. The tests
# in kernels repeat for each mean of the Poisson distribution. The first parameter will do for both.
PROGRAMS = ("test_rocrand_kernel_*", "test_rocrand_generate", "test_rocrand_generate_*")
# These draw millions of numbers, where the others draw thousands.
LARGE = re.compile(r"_range$|scrambled_sobol|multiple_lambdas")


def is_small(case: str) -> bool:
    parameter = case.rpartition("/")[2]
    return (parameter == "0" or not parameter.isdecimal()) and not LARGE.search(case)


def test(run: Run) -> None:
    for pattern in PROGRAMS:
        for name in sorted(path.name for path in run.root.inside(FOLDER).glob(pattern)):
            command = [f"{FOLDER}/{name}"]
            cases = list(filter(is_small, gtest.list_cases(run, name, command)))
            gtest.run_cases(run, name, command, cases)


ROWS = [Row("rocrand", "rocRAND", "experimental", ("gfx1100", "gfx90a"), [PACKAGE], PACKAGE, test,
            least=100)]
