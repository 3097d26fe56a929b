/*
 * What HIP programs commonly do, on two GPUs. It is one process because HIP compiles its own
 * kernels at every start. With the argument "assert", it ends with an assertion that fails on the
 * GPU.
 */
#include <assert.h>
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>
#include <string.h>
#include <time.h>

#include "check.h"

constexpr int COUNT = 1024, BLOCK = 128, BLOCKS = COUNT / BLOCK;
constexpr size_t BYTES = COUNT * sizeof(int);

/* The kernels */

#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR <= 2
/* HIP 5.2's headers build __syncthreads on this, which the newer device library no longer has. */
extern "C" __device__ void __atomic_work_item_fence(unsigned, __memory_order, __memory_scope)
{
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
#endif

static __device__ int item()
{
	return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ int addend = 11;
__device__ int results[COUNT];

extern "C" {

__global__ void multiply_add(int *values, int factor, int term)
{
	values[item()] = values[item()] * factor + term;
}

__global__ void reverse_each_block(int *values)
{
	__shared__ int fixed[BLOCK];
	extern __shared__ int sized_at_launch[];

	fixed[threadIdx.x] = values[item()];
	sized_at_launch[threadIdx.x] = 2 * values[item()];
	__syncthreads();
	values[item()] = fixed[BLOCK - 1 - threadIdx.x] + sized_at_launch[BLOCK - 1 - threadIdx.x];
}

__global__ void tally(int *sum_and_maximum)
{
	atomicAdd(&sum_and_maximum[0], item());
	atomicMax(&sum_and_maximum[1], item());
}

__global__ void use_variables()
{
	results[item()] = item() + addend;
}

__global__ void print_lanes()
{
	printf("lane %d says %s and %.2f\n", item(), "hello", item() + 0.25);
}

__global__ void insist_on_42(int value)
{
	assert(value == 42);
}

/* The device library serves small sizes itself, and asks the host for large ones. */
static __device__ int heap_words()
{
	return item() % 2 ? 8 : 2048;
}

__global__ void allocate_blocks(int **blocks)
{
	int *block = blocks[item()] = (int *)malloc(heap_words() * sizeof(int));

	block[0] = item();
	block[heap_words() - 1] = 100;
}

__global__ void free_blocks(int **blocks, int *sums)
{
	sums[item()] = blocks[item()][0] + blocks[item()][heap_words() - 1];
	free(blocks[item()]);
}
}

/* Helpers */

static int host[COUNT];

static void count_up(int *values, int count = COUNT)
{
	for (int i = 0; i < count; i++)
		values[i] = i;
}

static void check_line(const int *values, int slope, int start, int count = COUNT)
{
	for (int i = 0; i < count; i++)
		CHECK_EQUAL(values[i], slope * i + start);
}

/* Device memory that holds 0, 1, 2 and so on. */
struct device_array {
	int *values;

	device_array()
	{
		count_up(host);
		CALL(hipMalloc(&values, BYTES));
		CALL(hipMemcpy(values, host, BYTES, hipMemcpyHostToDevice));
	}
	~device_array()
	{
		CALL(hipFree(values));
	}
	const int *read() const
	{
		memset(host, 0xee, BYTES);
		CALL(hipMemcpy(host, values, BYTES, hipMemcpyDeviceToHost));
		return host;
	}
};

static double now_ms()
{
	timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

/* The features */

/* HIP stages a small pageable buffer, and pins a large one. */
static void memcpy_works_in_every_direction()
{
	for (int count : { 3, COUNT, 2 * COUNT * COUNT + 1 }) {
		size_t bytes = count * sizeof(int);
		int *first = (int *)malloc(bytes), *back = (int *)calloc(1, bytes), *a, *b;

		count_up(first, count);
		CALL(hipMalloc(&a, bytes));
		CALL(hipMalloc(&b, bytes));
		CALL(hipMemcpy(a, first, bytes, hipMemcpyHostToDevice));
		CALL(hipMemcpy(b, a, bytes, hipMemcpyDeviceToDevice));
		CALL(hipMemcpy(back, b, bytes, hipMemcpyDeviceToHost));
		memset(first, 0, bytes);
		CALL(hipMemcpy(first, back, bytes, hipMemcpyHostToHost));
		check_line(first, 1, 0, count);
		CALL(hipFree(a));
		CALL(hipFree(b));
		free(first);
		free(back);
	}
}

static void memset_fills_its_range_of_device_and_host_memory()
{
	device_array array;
	int expected[COUNT], *pinned;

	count_up(expected);
	memset((char *)expected + 5, 0x5a, 1001);
	CALL(hipMemset((char *)array.values + 5, 0x5a, 1001));
	CHECK(!memcmp(array.read(), expected, BYTES));

	CALL(hipHostMalloc(&pinned, BYTES));
	count_up(pinned);
	CALL(hipMemset((char *)pinned + 5, 0x5a, 1001));
	CALL(hipDeviceSynchronize());
	CHECK(!memcmp(pinned, expected, BYTES));
	CALL(hipHostFree(pinned));
}

static int *allocate_rows(size_t *pitch, size_t width, size_t rows)
{
	int *memory;

#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR == 7
	int has_images;

	/* This HIP ties pitched memory to images. */
	CALL(hipDeviceGetAttribute(&has_images, hipDeviceAttributeImageSupport, 0));
	if (!has_images) {
		CHECK_EQUAL(hipMallocPitch((void **)&memory, pitch, width, rows),
			    hipErrorInvalidValue);
		(void)hipGetLastError();
		printf("hipMallocPitch needs images\n");
		*pitch = 2 * width;
		CALL(hipMalloc(&memory, *pitch * rows));
		return memory;
	}
#endif
	CALL(hipMallocPitch((void **)&memory, pitch, width, rows));
	return memory;
}

/* HIP gives a rectangle in pinned memory to the copy engine in one piece. */
static void copies_in_2d_keep_to_their_rectangle()
{
	constexpr int SIDE = 32, COLUMNS = 13, ROWS = 7, ROW = SIDE * sizeof(int);
	constexpr int WIDTH = COLUMNS * sizeof(int);
	int *pinned, *a, *b;
	size_t pitch;

	CALL(hipHostMalloc(&pinned, BYTES));
	for (int *grid : { host, pinned }) {
		a = allocate_rows(&pitch, WIDTH, ROWS);
		b = allocate_rows(&pitch, WIDTH, ROWS);
		count_up(grid);
		CALL(hipMemcpy2D(a, pitch, grid + SIDE + 1, ROW, WIDTH, ROWS,
				 hipMemcpyHostToDevice));
		CALL(hipMemcpy2D(b, pitch, a, pitch, WIDTH, ROWS, hipMemcpyDeviceToDevice));
		CALL(hipMemcpy2D(grid, ROW, b, pitch, WIDTH, ROWS, hipMemcpyDeviceToHost));
		for (int i = 0; i < COUNT; i++)
			CHECK_EQUAL(grid[i],
				    i % SIDE < COLUMNS && i / SIDE < ROWS ? i + SIDE + 1 : i);
		CALL(hipFree(a));
		CALL(hipFree(b));
	}
	CALL(hipHostFree(pinned));
}

static void kernels_use_pinned_memory()
{
	int *pinned;

	CALL(hipHostMalloc(&pinned, BYTES));
	count_up(pinned);
	multiply_add<<<BLOCKS, BLOCK>>>(pinned, 3, 1);
	CALL(hipDeviceSynchronize());
	check_line(pinned, 3, 1);
	CALL(hipHostFree(pinned));
}

static void kernels_and_copies_use_registered_memory()
{
	device_array array;
	int *values = (int *)malloc(BYTES), *on_device;

	count_up(values);
	CALL(hipHostRegister(values, BYTES, hipHostRegisterMapped));
	CALL(hipHostGetDevicePointer((void **)&on_device, values, 0));
	multiply_add<<<BLOCKS, BLOCK>>>(on_device, 5, 2);
	CALL(hipMemcpy(array.values, values, BYTES, hipMemcpyHostToDevice));
	CALL(hipHostUnregister(values));
	check_line(values, 5, 2);
	check_line(array.read(), 5, 2);
	free(values);
}

static void a_stream_waits_for_an_event_of_another()
{
	device_array array;
	hipStream_t first, second;
	hipEvent_t doubled;
	int *pinned;

	CALL(hipHostMalloc(&pinned, BYTES));
	CALL(hipStreamCreate(&first));
	CALL(hipStreamCreate(&second));
	CALL(hipEventCreate(&doubled));
	for (int i = 0; i < COUNT; i++)
		pinned[i] = i + 1;

	CALL(hipMemcpyAsync(array.values, pinned, BYTES, hipMemcpyHostToDevice, first));
	multiply_add<<<BLOCKS, BLOCK, 0, first>>>(array.values, 2, 0);
	CALL(hipEventRecord(doubled, first));
	CALL(hipStreamWaitEvent(second, doubled, 0));
	multiply_add<<<BLOCKS, BLOCK, 0, second>>>(array.values, 1, 5);
	CALL(hipMemcpyAsync(pinned, array.values, BYTES, hipMemcpyDeviceToHost, second));
	CALL(hipStreamSynchronize(second));
	check_line(pinned, 2, 7);

	CALL(hipEventDestroy(doubled));
	CALL(hipStreamDestroy(first));
	CALL(hipStreamDestroy(second));
	CALL(hipHostFree(pinned));
}

/* The events' interval holds the pause and lies within the host's, however busy the machine is. */
static void elapsed_time_agrees_with_the_host_clock()
{
	constexpr int PAUSE_MS = 50;
	const timespec pause = { 0, PAUSE_MS * 1000000 };
	device_array array;
	hipEvent_t start, stop;
	float elapsed_ms;

	CALL(hipEventCreate(&start));
	CALL(hipEventCreate(&stop));
	double before = now_ms();

	CALL(hipEventRecord(start));
	CALL(hipEventSynchronize(start));
	nanosleep(&pause, nullptr);
	multiply_add<<<BLOCKS, BLOCK>>>(array.values, 1, 1);
	CALL(hipEventRecord(stop));
	CALL(hipEventSynchronize(stop));
	CALL(hipEventElapsedTime(&elapsed_ms, start, stop));
	CHECK(elapsed_ms > 0.95 * PAUSE_MS);
	CHECK(elapsed_ms < 1.05 * (now_ms() - before));
	CALL(hipEventDestroy(start));
	CALL(hipEventDestroy(stop));
}

static void add_100(hipStream_t, hipError_t status, void *values)
{
	CALL(status);
	for (int i = 0; i < COUNT; i++)
		((int *)values)[i] += 100;
}

static void a_callback_runs_between_two_kernels()
{
	hipStream_t stream;
	int *pinned;

	CALL(hipHostMalloc(&pinned, BYTES));
	CALL(hipStreamCreate(&stream));
	count_up(pinned);
	multiply_add<<<BLOCKS, BLOCK, 0, stream>>>(pinned, 2, 0);
	CALL(hipStreamAddCallback(stream, add_100, pinned, 0));
	multiply_add<<<BLOCKS, BLOCK, 0, stream>>>(pinned, 3, 0);
	CALL(hipStreamSynchronize(stream));
	check_line(pinned, 6, 300);
	CALL(hipStreamDestroy(stream));
	CALL(hipHostFree(pinned));
}

static void a_block_shares_memory()
{
	device_array array;

	reverse_each_block<<<BLOCKS, BLOCK, BLOCK * sizeof(int)>>>(array.values);
	const int *values = array.read();

	for (int first = 0; first < COUNT; first += BLOCK)
		check_line(values + first, -3, 3 * (first + BLOCK - 1), BLOCK);
}

static void atomics_count_every_item()
{
	device_array array;

	tally<<<BLOCKS, BLOCK>>>(array.values);
	CHECK_EQUAL(array.read()[0], COUNT * (COUNT - 1) / 2);
	CHECK_EQUAL(array.read()[1], COUNT - 1);
}

static void device_variables_are_initialised_written_and_read()
{
	int value = 0;

	CALL(hipMemcpyFromSymbol(&value, HIP_SYMBOL(addend), sizeof(value)));
	CHECK_EQUAL(value, 11);
	value = 500;
	CALL(hipMemcpyToSymbol(HIP_SYMBOL(addend), &value, sizeof(value)));
	use_variables<<<BLOCKS, BLOCK>>>();
	CALL(hipMemcpyFromSymbol(host, HIP_SYMBOL(results), BYTES));
	check_line(host, 1, 500);
}

static void kernels_print()
{
	print_lanes<<<1, 2>>>();
}

static void a_true_assertion_passes()
{
	insist_on_42<<<1, 1>>>(42);
}

static void one_kernel_frees_what_another_allocated()
{
	constexpr int LANES = 4;
	device_array blocks, sums;

	allocate_blocks<<<1, LANES>>>((int **)blocks.values);
	free_blocks<<<1, LANES>>>((int **)blocks.values, sums.values);
	check_line(sums.read(), 1, 100, LANES);
}

static void a_kernel_from_hiprtc_runs()
{
	const char *source = "extern \"C\" __global__ void compiled_late(int *values)"
			     "{ values[threadIdx.x] *= 9; }";
	device_array array;
	void *arguments[] = { &array.values };
	hiprtcProgram program;
	hipModule_t module;
	hipFunction_t kernel;
	size_t size;

	CALL(hiprtcCreateProgram(&program, source, "late.hip", 0, nullptr, nullptr));
	CALL(hiprtcCompileProgram(program, 0, nullptr));
	CALL(hiprtcGetCodeSize(program, &size));
	char *code = (char *)malloc(size);

	CALL(hiprtcGetCode(program, code));
	CALL(hiprtcDestroyProgram(&program));
	CALL(hipModuleLoadData(&module, code));
	CALL(hipModuleGetFunction(&kernel, module, "compiled_late"));
	CALL(hipModuleLaunchKernel(kernel, 1, 1, 1, BLOCK, 1, 1, 0, nullptr, arguments, nullptr));
	check_line(array.read(), 9, 0, BLOCK);
	CALL(hipModuleUnload(module));
	free(code);
}

static void memory_is_copied_between_two_gpus()
{
	device_array first;

	multiply_add<<<BLOCKS, BLOCK>>>(first.values, 2, 0);
	CALL(hipDeviceSynchronize());
	CALL(hipSetDevice(1));
	device_array second;

	CALL(hipMemcpyPeer(second.values, 1, first.values, 0, BYTES));
	multiply_add<<<BLOCKS, BLOCK>>>(second.values, 2, 1);
	check_line(second.read(), 4, 1);
	CALL(hipMemcpyPeer(first.values, 0, second.values, 1, BYTES));
	CALL(hipDeviceSynchronize());
	CALL(hipSetDevice(0));
	check_line(first.read(), 4, 1);
}

static void run(void (*feature)(), const char *name)
{
	printf("%s\n", name);
	feature();
	CALL(hipGetLastError());
	CALL(hipDeviceSynchronize());
}

#define RUN(feature) run(feature, #feature)

int main(int argc, char **argv)
{
	setvbuf(stdout, nullptr, _IOLBF, 0);
	if (argc > 1 && !strcmp(argv[1], "assert")) {
		insist_on_42<<<1, 1>>>(41);
		return hipDeviceSynchronize() != hipSuccess;
	}
	RUN(memcpy_works_in_every_direction);
	RUN(memset_fills_its_range_of_device_and_host_memory);
	RUN(copies_in_2d_keep_to_their_rectangle);
	RUN(kernels_use_pinned_memory);
	RUN(kernels_and_copies_use_registered_memory);
	RUN(a_stream_waits_for_an_event_of_another);
	RUN(elapsed_time_agrees_with_the_host_clock);
	RUN(a_callback_runs_between_two_kernels);
	RUN(a_block_shares_memory);
	RUN(atomics_count_every_item);
	RUN(device_variables_are_initialised_written_and_read);
	RUN(kernels_print);
	RUN(a_true_assertion_passes);
	RUN(one_kernel_frees_what_another_allocated);
	RUN(a_kernel_from_hiprtc_runs);
	RUN(memory_is_copied_between_two_gpus);
	printf("every feature works\n");
}
