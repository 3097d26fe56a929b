/*
 * Times one product of square matrices in rocBLAS, and checks it against the host. The library is
 * opened by name, so that one program serves every Debian root. `run` builds and starts it.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ORDER 512
#define ELEMENTS ((size_t)ORDER * ORDER)
#define REPEATS 3

/* From rocblas-types.h and hip_runtime_api.h. */
enum {
	NOT_TRANSPOSED = 111,
	TYPE_HALF = 150,
	TYPE_FLOAT = 151,
	COPY_BY_ADDRESS = 4
};

static struct {
	int (*allocate)(void **memory, size_t size);
	int (*copy)(void *to, const void *from, size_t size, int kind);
	int (*synchronize)(void);
	int (*create_handle)(void **handle);
	int (*gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
		    const float *alpha, const void *a, int a_type, int a_stride, const void *b,
		    int b_type, int b_stride, const float *beta, const void *c, int c_type,
		    int c_stride, void *d, int d_type, int d_stride, int sum_type, int algorithm,
		    int solution, unsigned flags);
} rocm;

static void check(int status, const char *step)
{
	if (status) {
		fprintf(stderr, "gemm: %s failed with status %d\n", step, status);
		exit(1);
	}
}

static void *loaded(void *handle)
{
	if (!handle) {
		fprintf(stderr, "gemm: %s\n", dlerror());
		exit(1);
	}
	return handle;
}

static void open_rocm(const char *name)
{
	void *library = loaded(dlopen(name, RTLD_NOW));

	rocm.allocate = loaded(dlsym(library, "hipMalloc"));
	rocm.copy = loaded(dlsym(library, "hipMemcpy"));
	rocm.synchronize = loaded(dlsym(library, "hipDeviceSynchronize"));
	rocm.create_handle = loaded(dlsym(library, "rocblas_create_handle"));
	rocm.gemm = loaded(dlsym(library, "rocblas_gemm_ex"));
}

/* Sixteenths from -2 to 2, so that every sum is exact, whatever the order of its terms. */
static float element(size_t index, unsigned pattern)
{
	return (float)((int)(index * pattern % 1021 % 65) - 32) / 16;
}

/* The value is zero, or a half holds it as a normal number. */
static uint16_t half_of(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return value == 0 ? 0 : (bits >> 16 & 0x8000) | (((bits >> 13) - (112 << 10)) & 0x7fff);
}

static void *upload(unsigned pattern, int type)
{
	static float floats[ELEMENTS];
	static uint16_t halves[ELEMENTS];
	const size_t size = type == TYPE_HALF ? sizeof(halves) : sizeof(floats);
	void *matrix;

	for (size_t i = 0; i < ELEMENTS; i++) {
		floats[i] = element(i, pattern);
		halves[i] = half_of(floats[i]);
	}
	check(rocm.allocate(&matrix, size), "hipMalloc");
	check(rocm.copy(matrix, type == TYPE_HALF ? (void *)halves : floats, size, COPY_BY_ADDRESS),
	      "hipMemcpy");
	return matrix;
}

/* The matrices lie column by column. Every seventh element samples all rows and columns. */
static bool is_product(const float *result, unsigned a_pattern, unsigned b_pattern)
{
	for (size_t i = 0; i < ELEMENTS; i += 7) {
		float sum = 0;

		for (size_t k = 0; k < ORDER; k++)
			sum += element(k * ORDER + i % ORDER, a_pattern) *
			       element(i / ORDER * ORDER + k, b_pattern);
		if (result[i] != sum) {
			fprintf(stderr, "gemm: element %zu is %a, but %a on the host\n", i,
				result[i], sum);
			return false;
		}
	}
	return true;
}

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return 1e3 * (double)now.tv_sec + (double)now.tv_nsec / 1e6;
}

/* Prints the best elapsed milliseconds. The first product loads the kernel, and does not count. */
int main(int argc, char **argv)
{
	static float result[ELEMENTS];
	const float alpha = 1, beta = 0;
	double best = 1e9;
	void *handle;

	if (argc != 3 || (strcmp(argv[2], "f32") != 0 && strcmp(argv[2], "f16") != 0)) {
		fputs("usage: gemm LIBROCBLAS f32|f16\n", stderr);
		return 2;
	}
	open_rocm(argv[1]);
	check(rocm.create_handle(&handle), "rocblas_create_handle");

	const int type = strcmp(argv[2], "f16") == 0 ? TYPE_HALF : TYPE_FLOAT;
	const void *a = upload(3, type), *b = upload(7, type);
	void *c = upload(0, TYPE_FLOAT);

	for (unsigned repeat = 0; repeat <= REPEATS; repeat++) {
		const double start = milliseconds();

		check(rocm.gemm(handle, NOT_TRANSPOSED, NOT_TRANSPOSED, ORDER, ORDER, ORDER, &alpha,
				a, type, ORDER, b, type, ORDER, &beta, c, TYPE_FLOAT, ORDER, c,
				TYPE_FLOAT, ORDER, TYPE_FLOAT, 0, 0, 0),
		      "rocblas_gemm_ex");
		check(rocm.synchronize(), "hipDeviceSynchronize");

		const double taken = milliseconds() - start;

		best = repeat && taken < best ? taken : best;
	}
	check(rocm.copy(result, c, sizeof(result), COPY_BY_ADDRESS), "hipMemcpy");
	if (!is_product(result, 3, 7))
		return 1;
	printf("%.1f\n", best);
	return 0;
}
