/* What one work-item does in each benchmark. The GPU and the host compile this same code. */
#ifndef BENCH_SIM_WORK_H
#define BENCH_SIM_WORK_H

#include <stdint.h>

#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#pragma STDC FP_CONTRACT OFF

#define GROUP_SIZE 256
#define TILE 16 /* a group is a square of this side */
#define ORDER 512

/* Independent chains, so that the host's core is kept busy and not waiting for results. */
static inline float arithmetic(uint32_t item)
{
	uint32_t random = item + 1;
	float sums[4] = { 0 };

	for (unsigned round = 0; round < 256; round++) {
		random ^= random << 13;
		random ^= random >> 17;
		random ^= random << 5;

		const float x = (float)(int32_t)random * 0x1p-31F;

		sums[0] += x;
		sums[1] += x * x;
		sums[2] += (x * 0.25F + 0.5F) * x;
		sums[3] = sums[3] * 0.75F + x;
	}
	return sums[0] + sums[1] + sums[2] + sums[3];
}

static inline void add_vectors(const float *a, const float *b, float *out, uint32_t item)
{
	out[item] = a[item] + 3 * b[item];
}

/* A product of matrices, tile by tile. A barrier follows each of the two steps. */
struct tiles {
	float a[TILE][TILE];
	float b[TILE][TILE];
};

static inline uint32_t row_of(uint32_t group, uint32_t place)
{
	return group / (ORDER / TILE) * TILE + place / TILE;
}

static inline uint32_t column_of(uint32_t group, uint32_t place)
{
	return group % (ORDER / TILE) * TILE + place % TILE;
}

static inline void load_tiles(struct tiles *tiles, const float *a, const float *b, uint32_t group,
			      uint32_t place, uint32_t first)
{
	tiles->a[place / TILE][place % TILE] =
		a[row_of(group, place) * ORDER + first + place % TILE];
	tiles->b[place / TILE][place % TILE] =
		b[(first + place / TILE) * ORDER + column_of(group, place)];
}

static inline float multiply_tiles(const struct tiles *tiles, uint32_t place, float sum)
{
	for (unsigned k = 0; k < TILE; k++)
		sum += tiles->a[place / TILE][k] * tiles->b[k][place % TILE];
	return sum;
}

/* One level of a sum over a group. A barrier follows it. */
static inline void fold(float *values, uint32_t place, uint32_t half)
{
	if (place < half)
		values[place] += values[place + half];
}

#endif
