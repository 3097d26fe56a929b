/*
 * Shared by the test kernels and the host: the kernels' arguments, and the C functions that both
 * sides compile, so that the host CPU supplies the expected results.
 */
#ifndef TESTS_API_KERNELS_ARGUMENTS_H
#define TESTS_API_KERNELS_ARGUMENTS_H

#include <stdint.h>

/* Most kernels turn in[i] into out[i]. */
struct map_args {
	uint32_t *out;
	const uint32_t *in;
};

struct vector_add_args {
	float *sum;
	const float *a;
	const float *b;
};

struct grid_args {
	uint32_t *out;
	uint32_t width;
	uint32_t height;
};

#define REDUCTION_GROUP 256
#define COUNTER_START 1000

#define SMALL_SCRATCH_WORDS 24
#define LARGE_SCRATCH_WORDS 200

/* Indexes the words by data, which keeps a kernel's array out of registers. */
static inline uint32_t shuffle(uint32_t *words, uint32_t count, uint32_t seed)
{
	uint32_t result = seed;

	for (uint32_t i = 0; i < count; i++)
		words[i] = seed * (2 * i + 1) + i;
	for (uint32_t i = 0; i < 16; i++) {
		uint32_t *word = &words[(result >> 7) % count];

		result = result * 31 + *word;
		*word ^= result;
	}
	return result;
}

/* Neither struct has padding. A divisor is never 0, nor -1 under the most negative dividend. */
struct operands {
	uint64_t a64, b64;
	double x64, y64;
	uint32_t a32, b32;
	float x32, y32;
};

struct results {
	uint64_t u64[9];
	double f64[7];
	uint32_t u32[10];
	float f32[8];
};

struct arithmetic_args {
	struct results *out;
	const struct operands *in;
};

/* No product feeds a sum, so that neither compiler can fuse the two. */
static inline void calculate(struct results *out, const struct operands *in)
{
	out->u32[0] = in->a32 + in->b32;
	out->u32[1] = in->a32 - in->b32;
	out->u32[2] = in->a32 * in->b32;
	out->u32[3] = in->a32 / in->b32;
	out->u32[4] = in->a32 % in->b32;
	out->u32[5] = (int32_t)in->a32 / (int32_t)in->b32;
	out->u32[6] = (int32_t)in->a32 % (int32_t)in->b32;
	out->u32[7] = (int32_t)in->a32 >> (in->b32 & 31);
	out->u32[8] = __builtin_popcount(in->a32) + __builtin_clz(in->b32);
	out->u32[9] = (in->x32 < in->y32) + 2 * (in->x64 < in->y64) + 4 * (in->a64 < in->b64);

	out->u64[0] = in->a64 + in->b64;
	out->u64[1] = in->a64 - in->b64;
	out->u64[2] = in->a64 * in->b64;
	out->u64[3] = in->a64 / in->b64;
	out->u64[4] = in->a64 % in->b64;
	out->u64[5] = (int64_t)in->a64 / (int64_t)in->b64;
	out->u64[6] = (int64_t)in->a64 % (int64_t)in->b64;
	out->u64[7] = in->a64 << (in->b64 & 63);
	out->u64[8] = (int64_t)in->x64;

	out->f32[0] = in->x32 + in->y32;
	out->f32[1] = in->x32 - in->y32;
	out->f32[2] = in->x32 * in->y32;
	out->f32[3] = in->x32 / in->y32;
	out->f32[4] = __builtin_fmaf(in->x32, in->y32, in->x32);
	out->f32[5] = __builtin_sqrtf(__builtin_fabsf(in->x32));
	out->f32[6] = (float)in->a64;
	out->f32[7] = (float)in->x64;

	out->f64[0] = in->x64 + in->y64;
	out->f64[1] = in->x64 - in->y64;
	out->f64[2] = in->x64 * in->y64;
	out->f64[3] = in->x64 / in->y64;
	out->f64[4] = __builtin_fma(in->x64, in->y64, in->x64);
	out->f64[5] = __builtin_sqrt(__builtin_fabs(in->x64));
	out->f64[6] = (double)(int64_t)in->a64;
}

/* What the kernel "step" does to its word. It has a long period, so every step counts. */
static inline uint32_t next_step(uint32_t value)
{
	return value * 1664525 + 1013904223;
}

#endif
