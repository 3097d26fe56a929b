/* The calls of HIP and rocBLAS behind hip_client.h. */
#include <dlfcn.h>
#include <err.h>
#include <hip/hip_runtime.h>

#include "hip_client.h"

/* HIP and rocBLAS both call success 0. */
#define CALL(call)                                                          \
	do {                                                                \
		if (int status = (call))                                    \
			errx(1, "%s failed with status %d", #call, status); \
	} while (0)

/* Debian's tests of rocBLAS bring no headers (rocBLAS, library/include/internal/rocblas-*.h). */
constexpr char ROCBLAS[] = "librocblas.so.5";
constexpr int ROCBLAS_OPERATION_NONE = 111;
using rocblas_create_handle = int(void **handle);
using rocblas_sgemm = int(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
			  const float *alpha, const float *a, int lda, const float *b, int ldb,
			  const float *beta, float *c, int ldc);

static __global__ void store_kernel(uint64_t *word, uint64_t value)
{
	*word = value;
}

static __global__ void add_kernel(uint64_t *word, uint64_t value)
{
	*word += value;
}

static void *allocate(size_t size)
{
	void *buffer;

	CALL(hipMalloc(&buffer, size));
	return buffer;
}

static void release(void *buffer)
{
	CALL(hipFree(buffer));
}

static void store(uint64_t *word, uint64_t value)
{
	store_kernel<<<1, 1>>>(word, value);
}

static void add(uint64_t *word, uint64_t value)
{
	add_kernel<<<1, 1>>>(word, value);
}

static void synchronize()
{
	CALL(hipGetLastError());
	CALL(hipDeviceSynchronize());
}

static void copy(void *to, const void *from, size_t size)
{
	CALL(hipMemcpy(to, from, size, hipMemcpyDefault));
}

static void *find_in_rocblas(const char *name)
{
	void *rocblas = dlopen(ROCBLAS, RTLD_LAZY);
	void *function = rocblas ? dlsym(rocblas, name) : nullptr;

	if (!function)
		errx(1, "cannot use rocBLAS: %s", dlerror());
	return function;
}

#define ROCBLAS_FUNCTION(name) reinterpret_cast<name *>(find_in_rocblas(#name))

static void multiply(float *product, const float *a, const float *b, int side)
{
	const float one = 1, zero = 0;
	void *handle;

	CALL(ROCBLAS_FUNCTION(rocblas_create_handle)(&handle));
	CALL(ROCBLAS_FUNCTION(rocblas_sgemm)(handle, ROCBLAS_OPERATION_NONE, ROCBLAS_OPERATION_NONE,
					     side, side, side, &one, a, side, b, side, &zero,
					     product, side));
}

struct hip_client hip_client = { allocate, release, store, add, synchronize, copy, multiply };
