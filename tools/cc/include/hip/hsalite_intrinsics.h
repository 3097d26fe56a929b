/* HIP's functions that stand for an instruction or two: bits, conversions and fast math. */
#ifndef HSALITE_HIP_INTRINSICS_H
#define HSALITE_HIP_INTRINSICS_H

#include <math.h>

/* Bits. */

__HSALITE_FUNCTION(unsigned, __popc, (unsigned x), __builtin_popcount(x))
__HSALITE_FUNCTION(unsigned, __popcll, (unsigned long long x), __builtin_popcountll(x))
__HSALITE_FUNCTION(int, __clz, (int x), x ? __builtin_clz(x) : 32)
__HSALITE_FUNCTION(int, __clzll, (long long x), x ? __builtin_clzll(x) : 64)
__HSALITE_FUNCTION(unsigned, __ffs, (int x), __builtin_ffs(x))
__HSALITE_FUNCTION(unsigned, __ffsll, (long long x), __builtin_ffsll(x))
__HSALITE_FUNCTION(unsigned, __brev, (unsigned x), __builtin_bitreverse32(x))
__HSALITE_FUNCTION(unsigned long long, __brevll, (unsigned long long x), __builtin_bitreverse64(x))
__HSALITE_FUNCTION(int, __mulhi, (int x, int y), ((long long)x * y) >> 32)
__HSALITE_FUNCTION(unsigned, __umulhi, (unsigned x, unsigned y), ((unsigned long long)x * y) >> 32)

/* The same bits as another type, and the same number. */

__HSALITE_FUNCTION(int, __float_as_int, (float x), __builtin_bit_cast(int, x))
__HSALITE_FUNCTION(unsigned, __float_as_uint, (float x), __builtin_bit_cast(unsigned, x))
__HSALITE_FUNCTION(float, __int_as_float, (int x), __builtin_bit_cast(float, x))
__HSALITE_FUNCTION(float, __uint_as_float, (unsigned x), __builtin_bit_cast(float, x))
__HSALITE_FUNCTION(long long, __double_as_longlong, (double x), __builtin_bit_cast(long long, x))
__HSALITE_FUNCTION(double, __longlong_as_double, (long long x), __builtin_bit_cast(double, x))
__HSALITE_FUNCTION(int, __float2int_rn, (float x), (int)rintf(x))
__HSALITE_FUNCTION(int, __float2int_rz, (float x), (int)x)
__HSALITE_FUNCTION(int, __float2int_ru, (float x), (int)ceilf(x))
__HSALITE_FUNCTION(int, __float2int_rd, (float x), (int)floorf(x))
__HSALITE_FUNCTION(float, __int2float_rn, (int x), (float)x)

/* The hardware's approximations. */

#define __HSALITE_NATIVE(name)                                    \
	__HSALITE_EXTERN float __ocml_native_##name##_f32(float); \
	__HSALITE_FUNCTION(float, __##name##f, (float x), __ocml_native_##name##_f32(x))

__HSALITE_NATIVE(sin)
__HSALITE_NATIVE(cos)
__HSALITE_NATIVE(exp)
__HSALITE_NATIVE(exp2)
__HSALITE_NATIVE(exp10)
__HSALITE_NATIVE(log)
__HSALITE_NATIVE(log2)
__HSALITE_NATIVE(log10)
__HSALITE_FUNCTION(float, __fdividef, (float x, float y), (x * __builtin_amdgcn_rcpf(y)))
__HSALITE_FUNCTION(float, __tanf, (float x), __fdividef(__sinf(x), __cosf(x)))
__HSALITE_FUNCTION(float, __powf, (float x, float y), powf(x, y))
__HSALITE_FUNCTION(float, __frsqrt_rn, (float x), __builtin_amdgcn_rsqf(x))
__HSALITE_FUNCTION(float, __saturatef, (float x), fminf(fmaxf(x, 0), 1))

__HSALITE_INLINE void __sincosf(float x, float *sine, float *cosine)
{
	*sine = __sinf(x);
	*cosine = __cosf(x);
}

/* One rounding each, to the nearest, and never fused with another operation. */

#define __HSALITE_ROUNDED(name, op)                              \
	__HSALITE_INLINE float name(float x, float y)            \
	{                                                        \
		_Pragma("clang fp contract(off)") return x op y; \
	}

__HSALITE_ROUNDED(__fadd_rn, +)
__HSALITE_ROUNDED(__fsub_rn, -)
__HSALITE_ROUNDED(__fmul_rn, *)
__HSALITE_ROUNDED(__fdiv_rn, /)
__HSALITE_FUNCTION(float, __fmaf_rn, (float x, float y, float z), fmaf(x, y, z))
__HSALITE_FUNCTION(float, __frcp_rn, (float x), __fdiv_rn(1, x))
__HSALITE_FUNCTION(float, __fsqrt_rn, (float x), sqrtf(x))

/* These GPUs have no cache for constant data that a vector load could use. */
template <typename T> __HSALITE_FUNCTION(T, __ldg, (const T *address), *address)

#endif
