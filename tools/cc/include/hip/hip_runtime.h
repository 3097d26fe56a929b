/* The device side of HIP, as far as small kernels use it. hsalite-cc includes this file ahead of
 * every HIP source, so that no HIP installation is needed. */
#ifndef HSALITE_HIP_RUNTIME_H
#define HSALITE_HIP_RUNTIME_H

#include <assert.h>
#include <hip/hip_vector_types.h>
#include <hip/hsalite_intrinsics.h>
#include <hip/hsalite_wave.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

/* Where a work-item is. */

struct dim3 {
	unsigned x, y, z;

	constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
	{
	}
};

/* Makes `name.x` a call of `query(0)`, so that a kernel asks only for the dimensions it reads. */
#define __HSALITE_COORDINATES(name, query)                                        \
	__HSALITE_EXTERN __attribute__((const)) size_t query(unsigned dimension); \
	struct __hsalite_##name {                                                 \
		__HSALITE_COORDINATE(x, query(0))                                 \
		__HSALITE_COORDINATE(y, query(1))                                 \
		__HSALITE_COORDINATE(z, query(2))                                 \
		__device__ operator dim3() const                                  \
		{                                                                 \
			return dim3(x, y, z);                                     \
		}                                                                 \
	};                                                                        \
	static constexpr __device__ __hsalite_##name name = {}

#define __HSALITE_COORDINATE(axis, value)                       \
	__declspec(property(get = __get_##axis)) unsigned axis; \
	__HSALITE_INLINE unsigned __get_##axis()                \
	{                                                       \
		return value;                                   \
	}

__HSALITE_COORDINATES(threadIdx, __ockl_get_local_id);
__HSALITE_COORDINATES(blockIdx, __ockl_get_group_id);
__HSALITE_COORDINATES(blockDim, __ockl_get_enqueued_local_size);
__HSALITE_COORDINATES(gridDim, __ockl_get_num_groups);

/* Barriers and fences. */

__HSALITE_INLINE void __syncthreads()
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* The block's votes. The last barrier keeps a later vote from clearing a count that is still read.
 */
__HSALITE_INLINE int __syncthreads_count(int predicate)
{
	__shared__ int count;

	if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0)
		count = 0;
	__syncthreads();
	if (predicate)
		__hip_atomic_fetch_add(&count, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
	__syncthreads();

	int result = count;

	__syncthreads();
	return result;
}

__HSALITE_FUNCTION(int, __syncthreads_or, (int predicate), __syncthreads_count(predicate) != 0)
__HSALITE_FUNCTION(int, __syncthreads_and, (int predicate), __syncthreads_count(!predicate) == 0)

__HSALITE_INLINE void __threadfence_block()
{
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}

__HSALITE_INLINE void __threadfence()
{
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

__HSALITE_INLINE void __threadfence_system()
{
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

/* Atomics. They are relaxed and return the old value. The plain ones hold among the work-items
 * of one GPU, those ending in _system also against the host. */

/* Keeps an operand out of type deduction, so that atomicAdd(&an_unsigned, 1) compiles. */
template <typename T> struct __hsalite_operand {
	using type = T;
};

#define __HSALITE_ATOMIC(name, builtin, scope)                                         \
	template <typename T>                                                          \
	__HSALITE_INLINE T name(T *address, typename __hsalite_operand<T>::type value) \
	{                                                                              \
		return builtin(address, value, __ATOMIC_RELAXED, scope);               \
	}

#define __HSALITE_ATOMICS(suffix, scope)                                                          \
	__HSALITE_ATOMIC(atomicAdd##suffix, __hip_atomic_fetch_add, scope)                        \
	__HSALITE_ATOMIC(atomicAnd##suffix, __hip_atomic_fetch_and, scope)                        \
	__HSALITE_ATOMIC(atomicExch##suffix, __hip_atomic_exchange, scope)                        \
	__HSALITE_ATOMIC(atomicMax##suffix, __hip_atomic_fetch_max, scope)                        \
	__HSALITE_ATOMIC(atomicMin##suffix, __hip_atomic_fetch_min, scope)                        \
	__HSALITE_ATOMIC(atomicOr##suffix, __hip_atomic_fetch_or, scope)                          \
	__HSALITE_ATOMIC(atomicXor##suffix, __hip_atomic_fetch_xor, scope)                        \
	template <typename T>                                                                     \
	__HSALITE_INLINE T atomicSub##suffix(T *address,                                          \
					     typename __hsalite_operand<T>::type value)           \
	{                                                                                         \
		return atomicAdd##suffix(address, -value);                                        \
	}                                                                                         \
	template <typename T>                                                                     \
	__HSALITE_INLINE T atomicCAS##suffix(T *address,                                          \
					     typename __hsalite_operand<T>::type expected,        \
					     typename __hsalite_operand<T>::type value)           \
	{                                                                                         \
		__hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, \
						     __ATOMIC_RELAXED, scope);                    \
		return expected;                                                                  \
	}

__HSALITE_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
__HSALITE_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)

/* These count round from `most` to 0, and from 0 to `most`. */
__HSALITE_FUNCTION(unsigned, atomicInc, (unsigned *address, unsigned most),
		   __builtin_amdgcn_atomic_inc32(address, most, __ATOMIC_RELAXED, "agent"))
__HSALITE_FUNCTION(unsigned, atomicDec, (unsigned *address, unsigned most),
		   __builtin_amdgcn_atomic_dec32(address, most, __ATOMIC_RELAXED, "agent"))

/* Small arithmetic. */

template <typename A, typename B> __HSALITE_INLINE auto min(A a, B b)
{
	return b < a ? b : a;
}

template <typename A, typename B> __HSALITE_INLINE auto max(A a, B b)
{
	return a < b ? b : a;
}

template <typename T> __HSALITE_INLINE T abs(T value)
{
	return __builtin_elementwise_abs(value);
}

#endif
