/* Ordinary C that is compiled both for the GPU and for the host, whose results must agree. */
#ifndef TESTS_SIM_ISA_KERNELS_WORK_H
#define TESTS_SIM_ISA_KERNELS_WORK_H

#include <stdint.h>

#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#pragma STDC FP_CONTRACT OFF

#define GROUP_SIZE 192

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 29;
}

static inline uint64_t integer_work(uint64_t a, uint64_t b)
{
	const int32_t small = (int32_t)(b >> 40) | 2;
	uint64_t hash = mix(a / (b >> (a & 63) | 1), a % (b | 1));

	hash = mix(hash, (uint64_t)((int64_t)a / small));
	hash = mix(hash, (uint32_t)a / (uint32_t)small + (uint32_t)((int32_t)a % small));
	hash = mix(hash, (uint64_t)((int64_t)a >> (b & 63)) + (a << (b >> 8 & 63)));
	hash = mix(hash, (uint16_t)((int16_t)a * (int16_t)b) + (uint8_t)((uint8_t)a >> (b & 7)));
	hash = mix(hash,
		   __builtin_popcountll(a) + __builtin_clzll(a | 1) + __builtin_ctzll(b | 256));
	hash = mix(hash, a + 0xffffffff80000123 > b ? __builtin_bswap64(a) : 0x80000123);
	return mix(hash, (int16_t)a < (int16_t)b ? (uint64_t)(int8_t)a : (uint16_t)b);
}

/* Random bits, so the exponents cover the whole range. All NaNs count as one. */
static inline uint64_t float_work(uint64_t a, uint64_t b)
{
	union {
		uint64_t bits;
		double wide;
		float narrow;
	} x = { a }, y = { b }, results[6] = { { 0 } };
	uint64_t hash = 0;

	results[0].narrow = x.narrow / y.narrow;
	results[1].narrow = x.narrow * y.narrow + (float)(int64_t)a;
	results[2].narrow = (float)x.wide - (float)(uint32_t)b;
	results[3].wide = x.wide / y.wide;
	results[4].wide = __builtin_fma(x.wide, y.narrow, (double)b);
	results[5].wide =
		__builtin_floor((double)(int32_t)a / 1000) + (int32_t)((float)(int16_t)b * 1.75F);
	for (unsigned i = 0; i < 6; i++) {
		const int is_nan = i < 3 ? __builtin_isnan(results[i].narrow)
					 : __builtin_isnan(results[i].wide);

		hash = mix(hash, is_nan ? 0 : results[i].bits);
	}
	return hash;
}

/* Through a pointer that may lead to any kind of memory, and with a stack. */
static __attribute__((noinline, unused)) uint64_t walk(const uint8_t *bytes, unsigned depth)
{
	return depth ? mix(walk(bytes + 1, depth - 1), *bytes) : 1;
}

static inline uint64_t stack_work(uint64_t a, uint64_t b)
{
	uint8_t bytes[64];
	int16_t halves[16];

	for (unsigned i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)(a >> i);
	for (unsigned i = 0; i < 16; i++)
		halves[i] = (int16_t)(b >> 3 * i);
	halves[a % 16] = -5;
	return mix(walk(bytes + b % 32, a % 8), (uint64_t)halves[b % 16]);
}

/* An index that is the same in all lanes, into an array that stays in registers. */
static inline uint64_t register_work(uint64_t a, uint32_t index)
{
	typedef uint32_t words __attribute__((vector_size(128)));
	words values = { 0 };

	for (unsigned i = 0; i < 32; i++)
		values[i] = (uint32_t)(a >> i);
	values[index % 32] = 7;
	return mix(values[(index + 5) % 32], values[index * 3 % 32]);
}

static inline uint64_t all_work(uint32_t item, uint32_t group)
{
	const uint64_t a = mix(item + 1, 12345);
	const uint64_t b = mix(a, item);

	return mix(mix(integer_work(a, b), float_work(a, b)),
		   mix(stack_work(a, b), register_work(a, group)));
}

#endif
