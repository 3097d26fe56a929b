"""rocblas-test, on a sample of its small cases of every function and type."""

import hashlib
import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import gtest
from roots import Refusal
from row import Row, Workshop
from run import Run

PACKAGE = "librocblas5-tests"
PROGRAM = f"/usr/libexec/rocm/{PACKAGE}/rocblas-test"
DATA = f"/usr/share/{PACKAGE}/data/rocblas_gtest.data"

# The file has two marks with a specimen record between them, and then records of that size, which
# begin like this (rocBLAS, clients/include/rocblas_arguments.hpp).
FIRST_MARK, SECOND_MARK = b"rocBLAS\0", b"ROCblas\0"
RECORD = struct.Struct(
    "<64s 64x 64s"  # function, category
    "64x 88x"
    "3q 16x 4q 16x q"  # M, N and K; the leading dimensions; batch_count
    "32x 5i"  # the types of A, B, C and D, and of the arithmetic
)
LARGEST_SIDE, LARGEST_STRIDE, LARGEST_BATCH = 130, 1000, 5
# The kernels for matrix products differ most with shape and GPU, so they get more cases.
CASES_OF_A_KIND, CASES_OF_A_PRODUCT = 1, 6


def small_records(records: Iterator[bytes]) -> dict[tuple[bytes, ...], set[bytes]]:
    """Sorts those that give the GPU a little work by function and types."""
    kinds = defaultdict(set)
    for record in records:
        function, category, *numbers = RECORD.unpack_from(record)
        sides, strides, batch_count, types = numbers[:3], numbers[3:7], numbers[7], numbers[8:]
        if (category.rstrip(b"\0") == b"quick" and b"bad_arg" not in function
                and 1 < min(sides) and max(sides) <= LARGEST_SIDE
                and max(strides) <= LARGEST_STRIDE and 0 < batch_count <= LARGEST_BATCH):
            kinds[(function, *types)].add(record)
    return kinds


def write_sample(shop: Workshop) -> None:
    """The whole file takes rocblas-test minutes to read."""
    with shop.root.inside(DATA).open("rb") as data:
        start = data.read(4096)
        size = start.find(SECOND_MARK) - len(FIRST_MARK)
        if not start.startswith(FIRST_MARK) or size < RECORD.size:
            raise Refusal(f"cannot sample {data.name}: its format has changed. Adapt {__file__}.")
        header = start[:data.seek(len(FIRST_MARK) + size + len(SECOND_MARK))]
        kinds = small_records(iter(lambda: data.read(size), b""))
    sample = []
    for (function, *_), records in kinds.items():
        count = CASES_OF_A_PRODUCT if function.startswith(b"gemm") else CASES_OF_A_KIND
        sample += sorted(records, key=lambda record: hashlib.sha256(record).digest())[:count]
    (shop.folder / "sample.data").write_bytes(header + b"".join(sample))


def prepare(shop: Workshop) -> None:
    shop.make("sample.data", lambda: write_sample(shop), Path(__file__))


def test(run: Run) -> None:
    command = [PROGRAM, "--data", str(run.files / "sample.data")]
    environment = ["GTEST_LISTENER=PASS_LINE_IN_LOG"]
    cases = gtest.list_cases(run, "rocblas", command, environment)
    gtest.run_cases(run, "rocblas", command, cases, environment)


GPUS = ("gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1151", "gfx1201")
ROWS = [Row("rocblas", "rocBLAS", "experimental", GPUS, [PACKAGE], PACKAGE, test, prepare,
            least=700)]
