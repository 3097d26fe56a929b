/* HIP's half-precision types. Arithmetic on two halves is done in half precision, and with any
 * other number in that of the other, or in float. */
#ifndef HSALITE_HIP_FP16_H
#define HSALITE_HIP_FP16_H

#include <hip/hip_runtime.h>

struct __half {
	_Float16 __value;

	__half() = default;
	template <typename T, typename = decltype(static_cast<_Float16>(T()))>
	constexpr __half(T number) : __value(static_cast<_Float16>(number))
	{
	}
	constexpr operator float() const
	{
		return __value;
	}
};

struct alignas(4) __half2 {
	__half x, y;

	__half2() = default;
	constexpr __half2(__half x, __half y) : x(x), y(y)
	{
	}
};

using half = __half;
using half2 = __half2;

/* Conversions, which round to the nearest unless their names say otherwise. */

__HSALITE_FUNCTION(half, __float2half, (float x), x)
__HSALITE_FUNCTION(half, __float2half_rn, (float x), x)
__HSALITE_FUNCTION(half, __int2half_rn, (int x), x)
__HSALITE_FUNCTION(float, __half2float, (half x), x)
__HSALITE_FUNCTION(int, __half2int_rn, (half x), __float2int_rn(x))
__HSALITE_FUNCTION(int, __half2int_rz, (half x), __float2int_rz(x))
__HSALITE_FUNCTION(unsigned short, __half_as_ushort, (half x), __builtin_bit_cast(uint16_t, x))
__HSALITE_FUNCTION(half, __ushort_as_half, (unsigned short x), __builtin_bit_cast(half, x))

__HSALITE_FUNCTION(half2, make_half2, (half x, half y), half2(x, y))
__HSALITE_FUNCTION(half2, __halves2half2, (half x, half y), half2(x, y))
__HSALITE_FUNCTION(half2, __half2half2, (half x), half2(x, x))
__HSALITE_FUNCTION(half2, __floats2half2_rn, (float x, float y), half2(x, y))
__HSALITE_FUNCTION(half2, __float2half2_rn, (float x), half2(x, x))
__HSALITE_FUNCTION(half2, __float22half2_rn, (float2 v), half2(v.x, v.y))
__HSALITE_FUNCTION(float2, __half22float2, (half2 v), float2(v.x, v.y))
__HSALITE_FUNCTION(half, __low2half, (half2 v), v.x)
__HSALITE_FUNCTION(half, __high2half, (half2 v), v.y)
__HSALITE_FUNCTION(float, __low2float, (half2 v), v.x)
__HSALITE_FUNCTION(float, __high2float, (half2 v), v.y)

/* Arithmetic and comparison. An operator takes no converted number, or h * 2.0f would be ambiguous.
 */

template <typename T> struct __hsalite_if_half {
};
template <> struct __hsalite_if_half<half> {
	using type = half;
};

#define __HSALITE_HALF_OPERATOR(op, name, name2)                                               \
	__HSALITE_FUNCTION(half, name, (half a, half b), a.__value op b.__value)               \
	__HSALITE_FUNCTION(half2, name2, (half2 a, half2 b),                                   \
			   half2(name(a.x, b.x), name(a.y, b.y)))                              \
	template <typename T>                                                                  \
	__HSALITE_FUNCTION(typename __hsalite_if_half<T>::type, operator op, (T a, T b),       \
			   name(a, b))                                                         \
	__HSALITE_FUNCTION(half2, operator op, (half2 a, half2 b), name2(a, b))                \
		__HSALITE_FUNCTION(half &, operator op##=, (half & a, half b), a = name(a, b)) \
			__HSALITE_FUNCTION(half2 &, operator op##=, (half2 & a, half2 b),      \
					   a = name2(a, b))

__HSALITE_HALF_OPERATOR(+, __hadd, __hadd2)
__HSALITE_HALF_OPERATOR(-, __hsub, __hsub2)
__HSALITE_HALF_OPERATOR(*, __hmul, __hmul2)
__HSALITE_HALF_OPERATOR(/, __hdiv, __h2div)

__HSALITE_FUNCTION(half, __hfma, (half a, half b, half c),
		   (_Float16)__builtin_fmaf16(a.__value, b.__value, c.__value))
__HSALITE_FUNCTION(half2, __hfma2, (half2 a, half2 b, half2 c),
		   half2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)))
__HSALITE_FUNCTION(half, __hneg, (half a), -a.__value)
__HSALITE_FUNCTION(half2, __hneg2, (half2 a), half2(__hneg(a.x), __hneg(a.y)))
__HSALITE_FUNCTION(half, operator-, (half a), __hneg(a))
__HSALITE_FUNCTION(half2, operator-, (half2 a), __hneg2(a))
__HSALITE_FUNCTION(half, __habs, (half a), fabsf(a))
__HSALITE_FUNCTION(half, __hmax, (half a, half b), fmaxf(a, b))
__HSALITE_FUNCTION(half, __hmin, (half a, half b), fminf(a, b))

__HSALITE_FUNCTION(bool, __heq, (half a, half b), a == b)
__HSALITE_FUNCTION(bool, __hne, (half a, half b), a<b || a> b) /* false for a NaN too */
__HSALITE_FUNCTION(bool, __hlt, (half a, half b), a < b)
__HSALITE_FUNCTION(bool, __hle, (half a, half b), a <= b)
__HSALITE_FUNCTION(bool, __hgt, (half a, half b), a > b)
__HSALITE_FUNCTION(bool, __hge, (half a, half b), a >= b)
__HSALITE_FUNCTION(bool, __hisnan, (half a), isnan(float(a)))
__HSALITE_FUNCTION(bool, __hisinf, (half a), isinf(float(a)))

/* Math, by way of float. */

#define __HSALITE_HALF_MATH(name)                               \
	__HSALITE_FUNCTION(half, h##name, (half a), name##f(a)) \
	__HSALITE_FUNCTION(half2, h2##name, (half2 a), half2(h##name(a.x), h##name(a.y)))

__HSALITE_HALF_MATH(ceil)
__HSALITE_HALF_MATH(cos)
__HSALITE_HALF_MATH(exp)
__HSALITE_HALF_MATH(exp2)
__HSALITE_HALF_MATH(floor)
__HSALITE_HALF_MATH(log)
__HSALITE_HALF_MATH(log2)
__HSALITE_HALF_MATH(rint)
__HSALITE_HALF_MATH(rsqrt)
__HSALITE_HALF_MATH(sin)
__HSALITE_HALF_MATH(sqrt)
__HSALITE_HALF_MATH(trunc)
__HSALITE_FUNCTION(half, hrcp, (half a), 1 / float(a))

#endif
