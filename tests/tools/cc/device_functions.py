#!/usr/bin/env python3
"""Compares the device functions of hsalite-cc's headers with Python's results.

Usage: device_functions.py [OPTION OF hsalite-cc]...
Each row is an expression in HIP, and what it must give in work-item i of one block.
"""
import math
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import NamedTuple

BLOCK = 128
WIDE = "-mwavefrontsize64" in sys.argv or os.environ["HSALITE_TEST_TARGET"].startswith("gfx9")
WAVE = 64 if WIDE else 32


class Row(NamedTuple):
    expression: str
    expected: Callable[[int], float]
    tolerance: float = 0


def single(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def half(number: float) -> float:
    return float(struct.unpack("e", struct.pack("e", number))[0])


def bits(number: float, float_format: str, integer_format: str) -> int:
    return int(struct.unpack(integer_format, struct.pack(float_format, number))[0])


# The kernel's variables of the same names. x is exact in a float, and not in a half.
def x(i: int) -> float:
    return (4099 * i + 4097) / 131072


def h(i: int) -> float:
    return half(x(i))


def n(i: int) -> int:
    return i * 0x01010500


G = half(1.3)

KERNEL = """
#include <hip/hip_fp16.h>
static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float4) == 16);
static_assert(alignof(uchar4) == 4 && alignof(double2) == 16 && alignof(half2) == 4);
extern "C" __global__ void rows(double *out, float one)
{
    __shared__ float4 shared[128];
    __shared__ unsigned counters[128];
    int i = threadIdx.x;
    unsigned n = i * 0x01010500U;
    float x = (4099 * i + 4097) / 131072.0f, s, c;
    half h = x, g = 1.3f * one, t;
    half2 p = make_half2(h, g), q = make_half2(g, g);
    float4 v = make_float4(i, 2, 3, x), w = { 8, 4, 2, one };
    out += i;
    %s
}
"""


def wave_of(i: int) -> range:
    return range(i - i % WAVE, i - i % WAVE + WAVE)


def wave_rows() -> list[Row]:
    def shuffles(width: int) -> list[Row]:
        return [
            Row(f"__shfl(i, 3 * i, {width})", lambda i: i - i % width + 3 * i % width),
            Row(f"__shfl_up(i, 3, {width})", lambda i: i - 3 if i % width >= 3 else i),
            Row(f"__shfl_down(i, 5, {width})", lambda i: i + 5 if i % width + 5 < width else i),
            Row(f"__shfl_xor(i, {width // 2 + 1}, {width})", lambda i: i ^ (width // 2 + 1)),
        ]

    def ballot(i: int, predicate: Callable[[int], bool]) -> int:
        return sum(1 << other % WAVE for other in wave_of(i) if predicate(other))

    return shuffles(8) + shuffles(WAVE) + [
        Row("warpSize", lambda i: WAVE),
        Row("__shfl(x, warpSize - 1)", lambda i: x(wave_of(i)[-1])),
        Row("__shfl_xor(i / 3.0, 1)", lambda i: (i ^ 1) / 3),
        Row("__shfl_xor(h, 2)", lambda i: h(i ^ 2)),
        Row("__shfl_sync(~0ULL, v, 1).w", lambda i: x(wave_of(i)[1])),
        Row("__shfl_down_sync(~0ULL, i, 1)", lambda i: min(i + 1, wave_of(i)[-1])),
        Row("i % 2 ? __shfl_xor(i, warpSize - 2) : -1", lambda i: i ^ (WAVE - 2) if i % 2 else -1),
        Row("unsigned(__ballot(i % 3))", lambda i: ballot(i, lambda j: j % 3 > 0) % 2**32),
        Row("__ballot(i % 3) >> 32", lambda i: ballot(i, lambda j: j % 3 > 0) >> 32),
        Row("__ballot_sync(0xf0ULL, i % 2)", lambda i: 0xA0),
        Row("i % 4 ? 0 : __popcll(__activemask())", lambda i: 0 if i % 4 else WAVE // 4),
        Row("__any(i == 40)", lambda i: 40 in wave_of(i)),
        Row("__all(i != 40)", lambda i: 40 not in wave_of(i)),
        Row("__any_sync(3ULL, i == 1 || i == 66)", lambda i: i < WAVE),
        Row("__all_sync(3ULL, i < 2)", lambda i: i < WAVE),
        Row("__syncthreads_count(i % 3 == 0)", lambda i: len(range(0, BLOCK, 3))),
        Row("2 * __syncthreads_or(i == 99) + __syncthreads_or(0)", lambda i: 2),
        Row("2 * __syncthreads_and(i != 99) + __syncthreads_and(5)", lambda i: 1),
        Row("shared[i] = v, __syncwarp(), shared[i ^ 1].x", lambda i: i ^ 1),
        Row("counters[i] = i, atomicInc(&counters[i], 50), counters[i]",
            lambda i: 0 if i >= 50 else i + 1),
        Row("counters[i] = i, atomicDec(&counters[i], 50), counters[i]",
            lambda i: i - 1 if 0 < i <= 50 else 50),
    ]


def vector_rows() -> list[Row]:
    return [
        Row("(v + w).x", lambda i: i + 8),
        Row("(v - w).y + (v * w).z", lambda i: 4),
        Row("(v / w).x", lambda i: i / 8),
        Row("(2 * v).w + (v - 1.0f).z", lambda i: 2 * x(i) + 2, 1e-6),
        Row("(-v).w", lambda i: -x(i)),
        Row("w += v, w *= 2, w.x", lambda i: 2 * (i + 8)),
        Row("(make_uchar4(i, 0, 0, 0) * 3).x", lambda i: 3 * i % 256),
        Row("(double3(0.1) + make_double3(0, 0, i)).z", lambda i: 0.1 + i),
        Row("make_int2(1, i) == make_int2(1, 7)", lambda i: i == 7),
        Row("make_short1(i) != make_short1(7)", lambda i: i != 7),
    ]


def bit_rows() -> list[Row]:
    return [
        Row("__popc(n)", lambda i: bin(n(i)).count("1")),
        Row("__clz(n)", lambda i: 32 - n(i).bit_length()),
        Row("__clzll(n)", lambda i: 64 - n(i).bit_length()),
        Row("__ffs(n)", lambda i: (n(i) & -n(i)).bit_length()),
        Row("__ffsll((long long)i << 40)", lambda i: ((i & -i) << 40).bit_length()),
        Row("__brev(n)", lambda i: int(f"{n(i):032b}"[::-1], 2)),
        Row("__brevll(i) >> 40", lambda i: int(f"{i:024b}"[::-1], 2)),
        Row("__mulhi(n, -77777)", lambda i: n(i) * -77777 >> 32),
        Row("__umulhi(n, 4000000000U)", lambda i: n(i) * 4000000000 >> 32),
        Row("__float_as_int(-x)", lambda i: bits(-x(i), "f", "i")),
        Row("__uint_as_float(__float_as_uint(x) + (1 << 23))", lambda i: 2 * x(i)),
        Row("__int_as_float(0x3fc00000)", lambda i: 1.5),
        Row("__longlong_as_double(__double_as_longlong(x) + (1LL << 52))", lambda i: 2 * x(i)),
        Row("__float2int_rn(i / 2.0f - 9)", lambda i: round(i / 2 - 9)),
        Row("__float2int_rz(x - 2)", lambda i: math.trunc(x(i) - 2)),
        Row("__float2int_ru(x - 2)", lambda i: math.ceil(x(i) - 2)),
        Row("__float2int_rd(x - 2)", lambda i: math.floor(x(i) - 2)),
        Row("__int2float_rn(n + 1)", lambda i: single(n(i) + 1)),
        Row("__ldg(&x)", x),
    ]


def of_x(expression: str, function: Callable[[float], float], tolerance: float = 0) -> Row:
    return Row(expression, lambda i: single(function(x(i))), tolerance)


def of_h(expression: str, function: Callable[[float], float], tolerance: float = 0) -> Row:
    return Row(expression, lambda i: half(function(h(i))), tolerance)


def math_rows() -> list[Row]:
    fast = 1e-5
    names = "sin", "cos", "exp", "log", "log2", "log10"
    return [of_x(f"__{name}f(x)", getattr(math, name), fast) for name in names] + [
        of_x("__tanf(x / 4)", lambda a: math.tan(a / 4), fast),
        of_x("__exp2f(x)", lambda a: math.pow(2, a), fast),
        of_x("__exp10f(x)", lambda a: math.pow(10, a), fast),
        of_x("__powf(x, 1.5f)", lambda a: math.pow(a, 1.5), fast),
        of_x("__fdividef(3, x)", lambda a: 3 / a, fast),
        of_x("__frsqrt_rn(x)", lambda a: 1 / math.sqrt(a), fast),
        of_x("__fsqrt_rn(x)", math.sqrt, 2e-7),
        of_x("__sincosf(x, &s, &c), s - 2 * c", lambda a: math.sin(a) - 2 * math.cos(a), fast),
        of_x("sincosf(x, &s, &c), s - 2 * c", lambda a: math.sin(a) - 2 * math.cos(a), fast),
        of_x("__saturatef(x - 1)", lambda a: min(max(a - 1, 0), 1)),
        of_x("__fadd_rn(__fmul_rn(x, x), -one)", lambda a: single(a * a) - 1),
        of_x("__fsub_rn(one, __fmul_rn(x, x))", lambda a: 1 - single(a * a)),
        of_x("__fmaf_rn(x, x, -one)", lambda a: a * a - 1),
        of_x("__fdiv_rn(3, x)", lambda a: 3 / a),
        of_x("__frcp_rn(x)", lambda a: 1 / a),
    ]


def half_rows() -> list[Row]:
    near = 1e-3
    names = "ceil", "cos", "exp", "floor", "log", "log2", "sin", "sqrt", "trunc"
    return [of_h(f"h{name}(h)", getattr(math, name), near) for name in names] + [
        of_h("hrsqrt(h)", lambda a: 1 / math.sqrt(a), near),
        of_h("hrcp(h)", lambda a: 1 / a, near),
        of_h("h2exp2(p).x", lambda a: math.pow(2, a), near),
        of_h("hrint(h)", round),
        of_h("__half2float(__float2half(x))", float),
        of_h("h + g", lambda a: a + G),
        of_h("__hsub(h, g)", lambda a: a - G),
        of_h("h * g", lambda a: a * G),
        of_h("h / g", lambda a: a / G, near),
        of_h("t = h, t -= g, __habs(t)", lambda a: abs(a - G)),
        of_h("-h", lambda a: -a),
        of_h("__hfma(h, g, -g)", lambda a: a * G - G),
        of_h("__hmax(h, g)", lambda a: max(a, G)),
        of_h("__hmin(h, g)", lambda a: min(a, G)),
        of_h("__half2int_rn(h) + 8 * __half2int_rz(h)", lambda a: round(a) + 8 * int(a)),
        of_h("__hlt(h, g) + 2 * __hge(h, g) + 4 * __heq(h, h) + 8 * __hne(h, NAN)",
             lambda a: 5 if a < G else 6),
        of_h("__hgt(h, g) + 2 * __hle(h, g)", lambda a: 1 if a > G else 2),
        of_h("__hisinf(half(x * 1e9f)) + 2 * __hisnan(hsqrt(-h)) + 4 * __hisnan(h)", lambda a: 3),
        of_h("__low2float(p + q)", lambda a: a + G),
        of_h("__high2float(__hsub2(q, __half2half2(h)))", lambda a: G - a),
        of_h("__half22float2(__hfma2(p, q, -q)).x", lambda a: a * G - G),
        of_h("q *= __floats2half2_rn(2, x), __high2half(q)", lambda a: G * a),
        of_h("__low2half(__float22half2_rn(make_float2(x, 0)))", float),
        Row("h * 1.1f", lambda i: single(h(i) * single(1.1))),
        Row("__half_as_ushort(h)", lambda i: bits(h(i), "e", "H")),
        Row("__ushort_as_half(0x3c00 + i)", lambda i: 1 + i / 1024),
        Row("__int2half_rn(2049 + i)", lambda i: half(2049 + i)),
    ]


def compute(rows: list[Row]) -> list[list[float]]:
    programs = os.environ["HSALITE_TEST_BIN"]
    stores = (f"out[{BLOCK * k}] = ({row.expression});" for k, row in enumerate(rows))
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/k.hip", "w") as source:
            source.write(KERNEL % "\n".join(stores))
        subprocess.run([f"{programs}/hsalite-cc", "-Wall", "-Wextra", "-Werror", *sys.argv[1:],
                        "k.hip", "-o", "k.co"], cwd=folder, check=True)
        shown = subprocess.check_output(
            [f"{programs}/hsalite", "run", "k.co", "rows", f"--grid={BLOCK}", f"--block={BLOCK}",
             f"show:f64:{len(rows)},{BLOCK}", "f32:1"], cwd=folder, text=True)
    return [[float(word) for word in line.split()] for line in shown.splitlines()]


def main() -> int:
    rows = wave_rows() + vector_rows() + bit_rows() + math_rows() + half_rows()
    wrong = 0
    for row, results in zip(rows, compute(rows), strict=True):
        for i in range(BLOCK):
            if not math.isclose(results[i], row.expected(i), rel_tol=row.tolerance,
                                abs_tol=row.tolerance):
                print(f"{row.expression} gives {results[i]} for i = {i}, not {row.expected(i)}")
                wrong += 1
                break
    print(f"{len(rows) - wrong} of {len(rows)} expressions are right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
