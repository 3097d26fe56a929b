// A HIP program with one mistake for each argument, and none with "right". Lines whose places a
// test expects have a comment with a name.
#include <hip/hip_runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL(call) \
	((call) == hipSuccess ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(1)))

enum {
	ITEMS = 100
};

__global__ void increment(char *bytes, int n)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < n)
		bytes[i]++; // increment
}

__global__ void count(int *total)
{
	atomicAdd(total, 1); // count
}

__global__ void number(int *values, int n)
{
	if ((int)threadIdx.x < n)
		values[threadIdx.x] = threadIdx.x;
}

static void increment_and_wait(char *bytes, int n, hipStream_t stream = nullptr)
{
	increment<<<2, 64, 0, stream>>>(bytes, n);
	CALL(hipStreamSynchronize(stream));
}

static void use_device_memory(int n, bool frees_first)
{
	char *bytes;

	CALL(hipMalloc(&bytes, ITEMS + 1)); // malloc
	CALL(hipMemset(bytes, 0, ITEMS + 1));
	if (frees_first)
		CALL(hipFree(bytes)); // free
	increment_and_wait(bytes, n + 1);
	if (!frees_first)
		CALL(hipFree(bytes));
}

static void use_pinned_memory(int n, size_t written)
{
	char *bytes;

	CALL(hipHostMalloc(&bytes, ITEMS));
	memset(bytes, 0, written);
	increment_and_wait(bytes, n);
	CALL(hipHostFree(bytes));
}

static void use_managed_memory(int n)
{
	char *bytes;

	CALL(hipMallocManaged(&bytes, ITEMS));
	memset(bytes, 0, ITEMS);
	increment_and_wait(bytes, n);
	CALL(hipFree(bytes));
}

// The pool hands the first buffer out again, and it is larger than was asked for.
static void use_pool(int n)
{
	hipStream_t stream;
	char *bytes;

	CALL(hipStreamCreate(&stream));
	for (int size = ITEMS + 4; size >= ITEMS; size -= 4) {
		CALL(hipMallocAsync((void **)&bytes, size, stream));
		CALL(hipMemsetAsync(bytes, 0, size, stream));
		increment<<<2, 64, 0, stream>>>(bytes, size > ITEMS ? size : n);
		CALL(hipFreeAsync(bytes, stream));
	}
	CALL(hipStreamDestroy(stream));
}

static void use_counter(bool clears)
{
	int *total, zero = 0;

	CALL(hipMalloc(&total, sizeof(*total)));
	if (clears)
		CALL(hipMemcpy(total, &zero, sizeof(zero), hipMemcpyHostToDevice));
	count<<<1, 1>>>(total);
	CALL(hipFree(total));
}

static void fetch_numbers(int n, bool waits)
{
	int *values, results[ITEMS];

	CALL(hipMalloc(&values, sizeof(results)));
	number<<<1, ITEMS>>>(values, n);
	if (waits)
		CALL(hipMemcpy(results, values, sizeof(results), hipMemcpyDefault)); // copy
	else
		CALL(hipMemcpyAsync(results, values, sizeof(results), hipMemcpyDefault)); // later
	CALL(hipFree(values));
}

int main(int, char **argv)
{
	auto is = [&](const char *word) { return !strcmp(argv[1], word); };
	static char on_host[ITEMS];
	void *kept;

	use_device_memory(ITEMS + is("device"), is("freed"));
	use_pinned_memory(ITEMS + is("pinned"), is("unwritten") ? ITEMS - 4 : ITEMS);
	use_managed_memory(ITEMS + is("managed"));
	use_pool(ITEMS + is("pool"));
	use_counter(!is("counter"));
	fetch_numbers(ITEMS - is("copy"), true);
	fetch_numbers(ITEMS - is("later"), false);
	if (is("host"))
		increment_and_wait(on_host, ITEMS);
	if (is("leak"))
		CALL(hipMalloc(&kept, 12345)); // leak
	puts("the program goes on");
}
