/* What a kernel in plain C needs. Sizes come from the packet, so no hidden argument is used. */
#ifndef TESTS_API_KERNELS_DEVICE_H
#define TESTS_API_KERNELS_DEVICE_H

#include "arguments.h"

#define EXPORTED __attribute__((visibility("protected")))
#define KERNEL __attribute__((amdgpu_kernel)) EXPORTED
#define LDS __attribute__((address_space(3), loader_uninitialized))

/* The workgroup sizes follow the packet's header and setup fields. */
static inline uint32_t group_size(int dimension)
{
	return ((const __attribute__((address_space(4)))
		 uint16_t *)__builtin_amdgcn_dispatch_ptr())[2 + dimension];
}

static inline uint32_t global_x(void)
{
	return __builtin_amdgcn_workgroup_id_x() * group_size(0) + __builtin_amdgcn_workitem_id_x();
}

static inline uint32_t global_y(void)
{
	return __builtin_amdgcn_workgroup_id_y() * group_size(1) + __builtin_amdgcn_workitem_id_y();
}

static inline uint32_t global_z(void)
{
	return __builtin_amdgcn_workgroup_id_z() * group_size(2) + __builtin_amdgcn_workitem_id_z();
}

static inline void group_barrier(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#endif
