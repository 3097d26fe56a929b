/* float4 and its kin, with the names, sizes and alignments that they have in HIP. */
#ifndef HSALITE_HIP_VECTOR_TYPES_H
#define HSALITE_HIP_VECTOR_TYPES_H

#include <hsalite_device.h>

template <typename T, unsigned count> struct HIP_vector_type;

/* Each of these makes a list with one item for each member. */
#define __HSALITE_EACH_1(item, extra) item(x, extra)
#define __HSALITE_EACH_2(item, extra) __HSALITE_EACH_1(item, extra), item(y, extra)
#define __HSALITE_EACH_3(item, extra) __HSALITE_EACH_2(item, extra), item(z, extra)
#define __HSALITE_EACH_4(item, extra) __HSALITE_EACH_3(item, extra), item(w, extra)

#define __HSALITE_MEMBER(member, unused) member
#define __HSALITE_PARAMETER(member, type) type member
#define __HSALITE_COPY(member, unused) member(member)
#define __HSALITE_FILL(member, value) member(value)
#define __HSALITE_COMBINE(member, op) T(a.member op b.member)
#define __HSALITE_COUNT_SAME(member, counter) counter += a.member == b.member

#define __HSALITE_VECTOR_OPERATOR(each, op)                                                \
	__HSALITE_FRIEND HIP_vector_type operator op(HIP_vector_type a, HIP_vector_type b) \
	{                                                                                  \
		return HIP_vector_type(each(__HSALITE_COMBINE, op));                       \
	}                                                                                  \
	__HSALITE_FRIEND HIP_vector_type operator op(HIP_vector_type a, T b)               \
	{                                                                                  \
		return a op HIP_vector_type(b);                                            \
	}                                                                                  \
	__HSALITE_FRIEND HIP_vector_type operator op(T a, HIP_vector_type b)               \
	{                                                                                  \
		return HIP_vector_type(a) op b;                                            \
	}                                                                                  \
	template <typename B>                                                              \
	__HSALITE_FRIEND HIP_vector_type &operator op##=(HIP_vector_type & a, const B & b) \
	{                                                                                  \
		return a = a op b;                                                         \
	}

#define __HSALITE_VECTOR(count, each, alignment, ...)                                            \
	template <typename T> struct alignas(alignment * sizeof(T)) HIP_vector_type<T, count> {  \
		T each(__HSALITE_MEMBER, );                                                      \
                                                                                                 \
		HIP_vector_type() = default;                                                     \
		constexpr HIP_vector_type(each(__HSALITE_PARAMETER, T)) : each(__HSALITE_COPY, ) \
		{                                                                                \
		}                                                                                \
		__VA_ARGS__                                                                      \
		__HSALITE_VECTOR_OPERATOR(each, +)                                               \
		__HSALITE_VECTOR_OPERATOR(each, -)                                               \
		__HSALITE_VECTOR_OPERATOR(each, *)                                               \
		__HSALITE_VECTOR_OPERATOR(each, /)                                               \
		__HSALITE_FRIEND HIP_vector_type operator-(HIP_vector_type a)                    \
		{                                                                                \
			return a * T(-1);                                                        \
		}                                                                                \
		__HSALITE_FRIEND bool operator==(HIP_vector_type a, HIP_vector_type b)           \
		{                                                                                \
			unsigned same = 0;                                                       \
                                                                                                 \
			each(__HSALITE_COUNT_SAME, same);                                        \
			return same == count;                                                    \
		}                                                                                \
		__HSALITE_FRIEND bool operator!=(HIP_vector_type a, HIP_vector_type b)           \
		{                                                                                \
			return !(a == b);                                                        \
		}                                                                                \
	}

/* With several members, one value can also fill them all. */
#define __HSALITE_WIDE_VECTOR(count, each, alignment) \
	__HSALITE_VECTOR(count, each, alignment,      \
			 explicit constexpr HIP_vector_type(T all) : each(__HSALITE_FILL, all){})

__HSALITE_VECTOR(1, __HSALITE_EACH_1, 1, );
__HSALITE_WIDE_VECTOR(2, __HSALITE_EACH_2, 2);
__HSALITE_WIDE_VECTOR(3, __HSALITE_EACH_3, 1);
__HSALITE_WIDE_VECTOR(4, __HSALITE_EACH_4, 4);

/* make_ is a template so that a kernel pays only for the types that it uses. */
#define __HSALITE_NAME_VECTOR(name, type, count)                                               \
	using name##count = HIP_vector_type<type, count>;                                      \
	template <typename Vector = name##count>                                               \
	constexpr Vector make_##name##count(__HSALITE_EACH_##count(__HSALITE_PARAMETER, type)) \
	{                                                                                      \
		return Vector(__HSALITE_EACH_##count(__HSALITE_MEMBER, ));                     \
	}

#define __HSALITE_NAME_VECTORS(name, type)   \
	__HSALITE_NAME_VECTOR(name, type, 1) \
	__HSALITE_NAME_VECTOR(name, type, 2) \
	__HSALITE_NAME_VECTOR(name, type, 3) \
	__HSALITE_NAME_VECTOR(name, type, 4)

__HSALITE_NAME_VECTORS(char, char)
__HSALITE_NAME_VECTORS(uchar, unsigned char)
__HSALITE_NAME_VECTORS(short, short)
__HSALITE_NAME_VECTORS(ushort, unsigned short)
__HSALITE_NAME_VECTORS(int, int)
__HSALITE_NAME_VECTORS(uint, unsigned)
__HSALITE_NAME_VECTORS(long, long)
__HSALITE_NAME_VECTORS(ulong, unsigned long)
__HSALITE_NAME_VECTORS(longlong, long long)
__HSALITE_NAME_VECTORS(ulonglong, unsigned long long)
__HSALITE_NAME_VECTORS(float, float)
__HSALITE_NAME_VECTORS(double, double)

#endif
