/*
 * Loops over lanes that the compiler turns into SIMD, and the few steps for which it finds no good
 * instructions by itself. The core is compiled once for each level of x86-64. Pure functions.
 */
#ifndef SIM_ISA_SIMD_H
#define SIM_ISA_SIMD_H

#include "isa/wave.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define BATCH 32 /* lanes; a wave64 takes two */

/* All lanes run the same code. The static analyser would take minutes to combine their branches. */
#ifdef __clang_analyzer__
#define LANES_IN_LOOP 1
#else
#define LANES_IN_LOOP BATCH
#endif

/* No lane touches another's words, so the compiler need not care whether two rows are the same. */
#ifdef __clang__
#define INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

/* Runs the next statement for each `place` in a batch. */
#define FOR_BATCH         \
	INDEPENDENT_LANES \
	for (size_t place = 0; place < LANES_IN_LOOP; place++)

/* Runs the next statement for `lane` = `batch` + `place`, in batches of a fixed length. */
#define FOR_LANES(is_wave64)                                                       \
	for (size_t batch = 0; batch <= ((is_wave64) ? BATCH : 0); batch += BATCH) \
		INDEPENDENT_LANES                                                  \
	for (size_t place = 0, lane = batch; place < LANES_IN_LOOP; place++, lane++)

/* A table, since the portable SIMD instructions cannot shift each lane by its own amount. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const _Alignas(64) uint32_t lane_bits[BATCH] = { FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
							FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
							FOUR_BITS(24), FOUR_BITS(28) };

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/* A plain copy may be made in narrower pieces, which the next instruction's loads wait for. */
ALWAYS_INLINE void copy_batch(uint32_t *to, const uint32_t *from)
{
	typedef uint32_t piece __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

	for (size_t i = 0; i < BATCH * sizeof(*to) / sizeof(piece); i++)
		((piece *)to)[i] = ((const piece *)from)[i];
}

/* Changes a batch's active lanes. */
ALWAYS_INLINE void blend_batch(uint32_t *to, const uint32_t *from, uint32_t active)
{
#if defined(__AVX512F__)
	for (unsigned i = 0; i < BATCH; i += 16)
		_mm512_storeu_si512(to + i, _mm512_mask_mov_epi32(_mm512_loadu_si512(to + i),
								  (__mmask16)(active >> i),
								  _mm512_loadu_si512(from + i)));
#else
	if (LIKELY(active == UINT32_MAX))
		copy_batch(to, from);
	else
		FOR_BATCH
			to[place] = merge_bits(to[place], from[place],
					       -(uint32_t)((active & lane_bits[place]) != 0));
#endif
}

/* The same for a whole row. */
ALWAYS_INLINE void blend_row(uint32_t *to, const uint32_t *from, uint64_t active)
{
	blend_batch(to, from, (uint32_t)active);
	if (active >> BATCH)
		blend_batch(to + BATCH, from + BATCH, (uint32_t)(active >> BATCH));
}

/* One bit for each of a batch's flags, which are all ones or zero. */
ALWAYS_INLINE uint32_t mask_of_flags(const uint32_t *flags)
{
#if defined(__AVX512F__)
	return _mm512_kunpackw(_mm512_movepi32_mask(_mm512_loadu_si512(flags + 16)),
			       _mm512_movepi32_mask(_mm512_loadu_si512(flags)));
#else
	uint32_t mask = 0;

#if defined(__AVX2__)
	for (unsigned i = 0; i < BATCH; i += 8)
		mask |= (uint32_t)_mm256_movemask_ps(_mm256_loadu_ps((const float *)flags + i))
			<< i;
#else
	FOR_BATCH
		mask |= flags[place] & lane_bits[place];
#endif
	return mask;
#endif
}

/* Whether one of a batch's words is a float that is a NaN. */
ALWAYS_INLINE bool has_nan(const uint32_t *words)
{
#if defined(__AVX512F__)
	return _mm512_cmp_ps_mask(_mm512_loadu_ps(words), _mm512_loadu_ps(words + 16),
				  _CMP_UNORD_Q);
#elif defined(__AVX2__)
	const float *floats = (const float *)words;
	const __m256 low =
		_mm256_cmp_ps(_mm256_loadu_ps(floats), _mm256_loadu_ps(floats + 8), _CMP_UNORD_Q);
	const __m256 high = _mm256_cmp_ps(_mm256_loadu_ps(floats + 16),
					  _mm256_loadu_ps(floats + 24), _CMP_UNORD_Q);

	return _mm256_movemask_ps(_mm256_or_ps(low, high));
#else
	uint32_t found = 0;

	FOR_BATCH
		found |= 0x7f800000 - (words[place] & INT32_MAX);
	return found >> 31;
#endif
}

/* Each lane of a batch takes the word of the lane that it names. No two of the three overlap. */
ALWAYS_INLINE void permute_batch(uint32_t *to, const lane_row from, const uint32_t *sources)
{
#if defined(__AVX512F__)
	for (unsigned i = 0; i < BATCH; i += 16) {
		const __m512i names = _mm512_loadu_si512(sources + i);
		const __m512i low = _mm512_permutex2var_epi32(_mm512_loadu_si512(from), names,
							      _mm512_loadu_si512(from + 16));
		const __m512i high = _mm512_permutex2var_epi32(_mm512_loadu_si512(from + 32), names,
							       _mm512_loadu_si512(from + 48));
		const __mmask16 is_high = _mm512_test_epi32_mask(names, _mm512_set1_epi32(BATCH));

		_mm512_storeu_si512(to + i, _mm512_mask_mov_epi32(low, is_high, high));
	}
#else
	FOR_BATCH
		to[place] = from[sources[place] % MAX_LANES];
#endif
}

#endif
