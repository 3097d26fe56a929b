/* What a HIP program feels. Each measure reads its results back, so the kernels have to run. */
#include "hip_client.h"
#include "measures.h"
#include "meter.h"

#include <dlfcn.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#define FIRST_VALUE 0x123456789abcdef
#define LAUNCHES_IN_A_BATCH 250
#define LIVE_BUFFERS 128
#define SMALLEST_BUFFER 256
#define DOUBLINGS 16 /* so the largest has nearly 16 MiB */
#define SIDE 32

static const struct hip_client *hip;

/* HIP asks for its runtime by AMD's name, and gets the library of that name which is loaded. */
static void open_hip(void)
{
	void *runtime = open_runtime(library);

	if (dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD) != runtime)
		errx(1, "HIP would not use %s: its SONAME is not libhsa-runtime64.so.1", library);

	void *hip_library = dlopen(KERNEL_FOLDER "/hip-client.so", RTLD_LAZY);

	hip = hip_library ? dlsym(hip_library, "hip_client") : NULL;
	if (!hip)
		errx(1, "cannot open the HIP client, which bench/host/run builds: %s", dlerror());
}

static void expect_word(const uint64_t *on_gpu, uint64_t expected)
{
	uint64_t word = ~expected;

	hip->copy(&word, on_gpu, sizeof(word));
	if (word != expected)
		errx(1, "the kernels left %#" PRIx64 ", not %#" PRIx64, word, expected);
}

static uint64_t *run_first_kernel(void)
{
	open_hip();

	uint64_t *word = hip->allocate(sizeof(*word));

	hip->store(word, FIRST_VALUE);
	hip->synchronize();
	return word;
}

void measure_hip_start(long count)
{
	struct meter meter = { 0 };

	(void)count;
	meter_start(&meter);
	uint64_t *word = run_first_kernel();
	meter_stop(&meter);
	expect_word(word, FIRST_VALUE);
	meter_print(&meter, "hip-start", 1);
}

/* The meter stands still while the simulated GPU catches up. */
void measure_hip_launch(long count)
{
	uint64_t *sum = run_first_kernel();
	struct meter meter = { 0 };
	long done = 0;

	hip->add(sum, 0); /* HIP prepares each kernel at its first launch */
	while (done < count) {
		meter_start(&meter);
		for (int i = 0; i < LAUNCHES_IN_A_BATCH; i++)
			hip->add(sum, ++done);
		meter_stop(&meter);
		hip->synchronize();
	}
	expect_word(sum, FIRST_VALUE + done * (done + 1) / 2);
	meter_print(&meter, "hip-launch", done);
}

struct buffer {
	uint64_t *words;
	size_t count;
};

/* Each doubling of the size is as likely as any other. Every process draws the same sizes. */
static struct buffer allocate_any_size(void)
{
	size_t least = (size_t)SMALLEST_BUFFER << lrand48() % DOUBLINGS;
	size_t count = (least + lrand48() % least) / sizeof(uint64_t);

	return (struct buffer){ hip->allocate(count * sizeof(uint64_t)), count };
}

static void check_buffers(const struct buffer *buffers)
{
	for (int i = 0; i < LIVE_BUFFERS; i++) {
		uintptr_t start = (uintptr_t)buffers[i].words;

		for (int j = 0; j < LIVE_BUFFERS; j++)
			if (j != i && (uintptr_t)buffers[j].words - start <
					      buffers[i].count * sizeof(uint64_t))
				errx(1, "two live buffers overlap");
		hip->store(&buffers[i].words[buffers[i].count - 1], FIRST_VALUE + i);
	}
	for (int i = 0; i < LIVE_BUFFERS; i++)
		expect_word(&buffers[i].words[buffers[i].count - 1], FIRST_VALUE + i);
}

void measure_hip_memory(long count)
{
	struct buffer buffers[LIVE_BUFFERS] = { 0 };
	struct meter meter = { 0 };

	run_first_kernel();
	srand48(1);
	meter_start(&meter);
	for (int i = 0; i < LIVE_BUFFERS; i++)
		buffers[i] = allocate_any_size();
	for (long i = 0; i < count; i++) {
		struct buffer *buffer = &buffers[lrand48() % LIVE_BUFFERS];

		hip->release(buffer->words);
		*buffer = allocate_any_size();
	}
	meter_stop(&meter);
	check_buffers(buffers);
	meter_print(&meter, "hip-memory", LIVE_BUFFERS + count);
	meter_print(&meter, "hip-memory-in-all", 1);
}

/* By columns. The elements are small whole numbers, so every order of summing is exact. */
struct matrices {
	float a[SIDE][SIDE], b[SIDE][SIDE], product[SIDE][SIDE];
};

static void check_product(const struct matrices *matrices)
{
	for (int column = 0; column < SIDE; column++)
		for (int row = 0; row < SIDE; row++) {
			float sum = 0;

			for (int i = 0; i < SIDE; i++)
				sum += matrices->a[i][row] * matrices->b[column][i];
			if (matrices->product[column][row] != sum)
				errx(1, "the product is wrong in row %d, column %d", row, column);
		}
}

void measure_rocblas(long count)
{
	static struct matrices matrices;
	struct meter meter = { 0 };

	(void)count;
	for (int column = 0; column < SIDE; column++)
		for (int row = 0; row < SIDE; row++) {
			matrices.a[column][row] = (float)(1 + (row + 2 * column) % 7);
			matrices.b[column][row] = (float)(1 + (3 * row + column) % 5);
		}
	meter_start(&meter);
	open_hip();

	struct matrices *on_gpu = hip->allocate(sizeof(matrices));

	hip->copy(on_gpu, &matrices, sizeof(matrices));
	hip->multiply(on_gpu->product[0], on_gpu->a[0], on_gpu->b[0], SIDE);
	hip->synchronize();
	meter_stop(&meter);
	hip->copy(matrices.product, on_gpu->product, sizeof(matrices.product));
	check_product(&matrices);
	meter_print(&meter, "rocblas", 1);
}
