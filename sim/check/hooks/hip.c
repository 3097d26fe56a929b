/* The calls by which a program allocates and copies through HIP (hip/hip_runtime_api.h). */
#include "check/hooks/hook.h"

/* A stream's pool cuts buffers from larger ones, so each gets some bytes that nothing else has. */
#define POOL_PADDING 256

typedef void *stream;
typedef status wait_for_device(void);
typedef status wait_for_stream(stream queue);
typedef status ask_for_capture(stream queue, int *capture_status);

#define ON_DEVICE(bytes) ((struct new_buffer){ .size = (bytes), .is_on_device = true })
#define ON_HOST(bytes) ((struct new_buffer){ .size = (bytes) })

#define ALLOCATOR(name, where)                                                        \
	HOOK(name, void **address, size_t size)                                       \
	{                                                                             \
		return note_allocation(THIS_CALL, REAL(name)(address, size), address, \
				       where(size));                                  \
	}

#define ALLOCATOR_WITH_FLAGS(name, where)                                                    \
	HOOK(name, void **address, size_t size, unsigned flags)                              \
	{                                                                                    \
		return note_allocation(THIS_CALL, REAL(name)(address, size, flags), address, \
				       where(size));                                         \
	}

ALLOCATOR(hipMalloc, ON_DEVICE)
ALLOCATOR(hipMallocHost, ON_HOST)
ALLOCATOR(hipMemAllocHost, ON_HOST)
ALLOCATOR_WITH_FLAGS(hipExtMallocWithFlags, ON_DEVICE)
ALLOCATOR_WITH_FLAGS(hipHostMalloc, ON_HOST)
ALLOCATOR_WITH_FLAGS(hipHostAlloc, ON_HOST)
ALLOCATOR_WITH_FLAGS(hipMallocManaged, ON_HOST)

HOOK(hipMallocPitch, void **address, size_t *pitch, size_t width, size_t height)
{
	const status result = REAL(hipMallocPitch)(address, pitch, width, height);

	return note_allocation(THIS_CALL, result, address,
			       ON_DEVICE(result == 0 && pitch ? *pitch * height : 0));
}

/* These wait for the device in any case, and a copy can be judged only after that. */
#define RELEASER(name)                                                             \
	HOOK(name, void *address)                                                  \
	{                                                                          \
		if (hsalite_sim_has_pending_copies((uintptr_t)address))            \
			REAL_AS(wait_for_device, hipDeviceSynchronize)();          \
		const uint64_t own = begin_release(THIS_CALL, address);            \
                                                                                   \
		return note_release(THIS_CALL, REAL(name)(address), address, own); \
	}

RELEASER(hipFree)
RELEASER(hipHostFree)
RELEASER(hipFreeHost)

/* A call that is recorded into a graph does nothing yet, and the graph may never run. */
static bool is_recorded(stream queue, void *caller)
{
	static void *_Atomic cache;
	ask_for_capture *ask = real_function(&cache, "hipStreamIsCapturing", caller);
	int capture_status = 0;

	return queue && ask(queue, &capture_status) == 0 && capture_status != 0;
}

static struct new_buffer pooled_buffer(size_t size, stream queue, void *caller)
{
	if (!size || size > SIZE_MAX - POOL_PADDING || is_recorded(queue, caller))
		return (struct new_buffer){ 0 };
	return (struct new_buffer){ .size = size, .padding = POOL_PADDING, .is_on_device = true };
}

HOOK(hipMallocAsync, void **address, size_t size, stream queue)
{
	const struct new_buffer buffer = pooled_buffer(size, queue, CALLER);

	return note_allocation(THIS_CALL,
			       REAL(hipMallocAsync)(address, size + buffer.padding, queue), address,
			       buffer);
}

HOOK(hipMallocFromPoolAsync, void **address, size_t size, void *pool, stream queue)
{
	const struct new_buffer buffer = pooled_buffer(size, queue, CALLER);

	return note_allocation(
		THIS_CALL,
		REAL(hipMallocFromPoolAsync)(address, size + buffer.padding, pool, queue), address,
		buffer);
}

/* The kernels before it in the stream may still use the buffer, so they are waited for. */
HOOK(hipFreeAsync, void *address, stream queue)
{
	if (is_recorded(queue, CALLER))
		return REAL(hipFreeAsync)(address, queue);
	REAL_AS(wait_for_stream, hipStreamSynchronize)(queue);

	const uint64_t own = begin_release(THIS_CALL, address);

	return note_release(THIS_CALL, REAL(hipFreeAsync)(address, queue), address, own);
}

HOOK(hipMemcpy, void *to, const void *from, size_t size, int kind)
{
	return note_copy(THIS_CALL, REAL(hipMemcpy)(to, from, size, kind), to, from, size, true);
}

HOOK(hipMemcpyWithStream, void *to, const void *from, size_t size, int kind, stream queue)
{
	return note_copy(THIS_CALL, REAL(hipMemcpyWithStream)(to, from, size, kind, queue), to,
			 from, size, true);
}

HOOK(hipMemcpyDtoH, void *to, const void *from, size_t size)
{
	return note_copy(THIS_CALL, REAL(hipMemcpyDtoH)(to, from, size), to, from, size, true);
}

HOOK(hipMemcpyHtoD, void *to, const void *from, size_t size)
{
	return note_copy(THIS_CALL, REAL(hipMemcpyHtoD)(to, from, size), to, from, size, true);
}

HOOK(hipMemcpyAsync, void *to, const void *from, size_t size, int kind, stream queue)
{
	const size_t copied = is_recorded(queue, CALLER) ? 0 : size;

	return note_copy(THIS_CALL, REAL(hipMemcpyAsync)(to, from, size, kind, queue), to, from,
			 copied, false);
}

HOOK(hipMemcpyDtoHAsync, void *to, const void *from, size_t size, stream queue)
{
	const size_t copied = is_recorded(queue, CALLER) ? 0 : size;

	return note_copy(THIS_CALL, REAL(hipMemcpyDtoHAsync)(to, from, size, queue), to, from,
			 copied, false);
}
