/* The common math functions for kernels, over ocml, the math part of AMD's device library. */
#ifndef HSALITE_MATH_H
#define HSALITE_MATH_H

#include <hsalite_device.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_E 2.718281828459045
#define M_PI 3.141592653589793

#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)

#define __HSALITE_X(type) (type x)
#define __HSALITE_XY(type) (type x, type y)
#define __HSALITE_XYZ(type) (type x, type y, type z)
#define __HSALITE_XN(type) (type x, int n)

#define __HSALITE_WRAP(type, name, ocml_name, parameters, arguments) \
	__HSALITE_EXTERN type ocml_name parameters(type);            \
	__HSALITE_INLINE type name parameters(type)                  \
	{                                                            \
		return ocml_name arguments;                          \
	}

/* In C++, sin of a float is computed in float. The template loses to the double version for
 * every other argument, so that sin(1) and pow(2.0f, 0.5) are not ambiguous. */
#ifdef __cplusplus
template <typename...> struct __hsalite_if_float {
};
template <> struct __hsalite_if_float<float> {
	using type = float;
};
template <typename... Rest>
struct __hsalite_if_float<float, float, Rest...> : __hsalite_if_float<float, Rest...> {
};

#define __HSALITE_OVERLOAD(name)                                                           \
	template <typename... Types>                                                       \
	__HSALITE_INLINE typename __hsalite_if_float<Types...>::type name(Types... values) \
	{                                                                                  \
		return name##f(values...);                                                 \
	}                                                                                  \
	namespace std                                                                      \
	{                                                                                  \
	using ::name;                                                                      \
	}
#else
#define __HSALITE_OVERLOAD(name)
#endif

#define __HSALITE_MATH(name, parameters, arguments)                                \
	__HSALITE_WRAP(double, name, __ocml_##name##_f64, parameters, arguments)   \
	__HSALITE_WRAP(float, name##f, __ocml_##name##_f32, parameters, arguments) \
	__HSALITE_OVERLOAD(name)

#define __HSALITE_UNARY(name) __HSALITE_MATH(name, __HSALITE_X, (x))
#define __HSALITE_BINARY(name) __HSALITE_MATH(name, __HSALITE_XY, (x, y))

__HSALITE_UNARY(acos)
__HSALITE_UNARY(acosh)
__HSALITE_UNARY(asin)
__HSALITE_UNARY(asinh)
__HSALITE_UNARY(atan)
__HSALITE_UNARY(atanh)
__HSALITE_UNARY(cbrt)
__HSALITE_UNARY(ceil)
__HSALITE_UNARY(cos)
__HSALITE_UNARY(cosh)
__HSALITE_UNARY(erf)
__HSALITE_UNARY(erfc)
__HSALITE_UNARY(exp)
__HSALITE_UNARY(exp10)
__HSALITE_UNARY(exp2)
__HSALITE_UNARY(expm1)
__HSALITE_UNARY(fabs)
__HSALITE_UNARY(floor)
__HSALITE_UNARY(lgamma)
__HSALITE_UNARY(log)
__HSALITE_UNARY(log10)
__HSALITE_UNARY(log1p)
__HSALITE_UNARY(log2)
__HSALITE_UNARY(rint)
__HSALITE_UNARY(round)
__HSALITE_UNARY(rsqrt)
__HSALITE_UNARY(sin)
__HSALITE_UNARY(sinh)
__HSALITE_UNARY(sqrt)
__HSALITE_UNARY(tan)
__HSALITE_UNARY(tanh)
__HSALITE_UNARY(tgamma)
__HSALITE_UNARY(trunc)
__HSALITE_BINARY(atan2)
__HSALITE_BINARY(copysign)
__HSALITE_BINARY(fdim)
__HSALITE_BINARY(fmax)
__HSALITE_BINARY(fmin)
__HSALITE_BINARY(fmod)
__HSALITE_BINARY(hypot)
__HSALITE_BINARY(nextafter)
__HSALITE_BINARY(pow)
__HSALITE_BINARY(remainder)
__HSALITE_MATH(fma, __HSALITE_XYZ, (x, y, z))
__HSALITE_MATH(ldexp, __HSALITE_XN, (x, n))

__HSALITE_INLINE void sincos(double x, double *sine, double *cosine)
{
	*sine = sin(x);
	*cosine = cos(x);
}

__HSALITE_INLINE void sincosf(float x, float *sine, float *cosine)
{
	*sine = sinf(x);
	*cosine = cosf(x);
}

#endif
