/*
 * The headers of HIP 5.2 make __syncthreads and __threadfence of this function, which later device
 * libraries no longer have. hsalite-cc includes this file where it borrows such headers.
 */
#ifdef __HIP_DEVICE_COMPILE__

#define HSALITE_FENCE(scope)                                             \
	do {                                                             \
		if (order == __ATOMIC_ACQUIRE)                           \
			__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope); \
		else if (order == __ATOMIC_RELEASE)                      \
			__builtin_amdgcn_fence(__ATOMIC_RELEASE, scope); \
		else if (order != __ATOMIC_RELAXED)                      \
			__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope); \
	} while (0)

/* The label gives it HIP's name, whose declaration has types that are not known here yet. */
__attribute__((device)) inline void __hsalite_fence(unsigned, int order,
						    int scope) __asm__("__atomic_work_item_fence");

__attribute__((device)) inline void __hsalite_fence(unsigned, int order, int scope)
{
	if (scope == __OPENCL_MEMORY_SCOPE_SUB_GROUP)
		HSALITE_FENCE("wavefront");
	else if (scope == __OPENCL_MEMORY_SCOPE_WORK_GROUP)
		HSALITE_FENCE("workgroup");
	else if (scope == __OPENCL_MEMORY_SCOPE_DEVICE)
		HSALITE_FENCE("agent");
	else if (scope == __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES)
		HSALITE_FENCE("");
}

#undef HSALITE_FENCE
#endif
