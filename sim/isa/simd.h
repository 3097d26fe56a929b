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

typedef uint32_t any_word __attribute__((aligned(1), may_alias));
typedef uint16_t any_half __attribute__((aligned(1), may_alias));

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

/* The other way round. */
ALWAYS_INLINE void flags_of_mask(uint32_t *flags, uint32_t mask)
{
#if defined(__AVX512F__)
	for (unsigned i = 0; i < BATCH; i += 16)
		_mm512_storeu_si512(flags + i, _mm512_movm_epi32((__mmask16)(mask >> i)));
#else
	FOR_BATCH
		flags[place] = -(uint32_t)((mask & lane_bits[place]) != 0);
#endif
}

/* One bit for each lane of a batch whose first word is the larger, as an unsigned number. */
ALWAYS_INLINE uint32_t lanes_above(const uint32_t *words, const uint32_t *limits)
{
#if defined(__AVX512F__)
	return _mm512_kunpackw(
		_mm512_cmpgt_epu32_mask(_mm512_loadu_si512(words + 16),
					_mm512_loadu_si512(limits + 16)),
		_mm512_cmpgt_epu32_mask(_mm512_loadu_si512(words), _mm512_loadu_si512(limits)));
#else
	_Alignas(64) uint32_t flags[BATCH];

	FOR_BATCH
		flags[place] = -(uint32_t)(words[place] > limits[place]);
	return mask_of_flags(flags);
#endif
}

/* The same for the lanes whose word does not lie between the two, which are included. */
ALWAYS_INLINE uint32_t lanes_outside(const uint32_t *words, uint32_t least, uint32_t most)
{
	_Alignas(64) uint32_t distances[BATCH], limits[BATCH];

	FOR_BATCH {
		distances[place] = words[place] - least;
		limits[place] = most - least;
	}
	return lanes_above(distances, limits);
}

/* For each lane of a batch, the sum of two products of signed halves. */
ALWAYS_INLINE void multiply_halves(uint32_t *to, const uint32_t *a, const uint32_t *b)
{
#if defined(__AVX512F__)
	for (unsigned i = 0; i < BATCH; i += 16)
		_mm512_storeu_si512(to + i, _mm512_madd_epi16(_mm512_loadu_si512(a + i),
							      _mm512_loadu_si512(b + i)));
#elif defined(__AVX2__)
	for (unsigned i = 0; i < BATCH; i += 8)
		_mm256_storeu_si256((void *)(to + i),
				    _mm256_madd_epi16(_mm256_loadu_si256((const void *)(a + i)),
						      _mm256_loadu_si256((const void *)(b + i))));
#else
	FOR_BATCH
		to[place] = (uint32_t)((int16_t)a[place] * (int16_t)b[place]) +
			    (uint32_t)((int16_t)(a[place] >> 16) * (int16_t)(b[place] >> 16));
#endif
}

/* One bit for each of a batch's words that does not lie at its distance from `base`. */
ALWAYS_INLINE uint32_t mask_of_strays(const uint32_t *words, uint32_t base,
				      const uint32_t *distances)
{
#if defined(__AVX512F__)
	__mmask16 halves[2];

	for (size_t i = 0; i < 2; i++)
		halves[i] = _mm512_cmpneq_epi32_mask(
			_mm512_loadu_si512(words + 16 * i),
			_mm512_add_epi32(_mm512_loadu_si512(distances + 16 * i),
					 _mm512_set1_epi32((int)base)));
	return _mm512_kunpackw(halves[1], halves[0]);
#else
	_Alignas(64) uint32_t astray[BATCH];

	FOR_BATCH
		astray[place] = -(uint32_t)(words[place] != base + distances[place]);
	return mask_of_flags(astray);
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

/*
 * Each lane of a batch takes the word of the lane that it names, among the first 32 or all 64. No
 * two of the three overlap.
 */
ALWAYS_INLINE void permute_batch(uint32_t *to, const uint32_t *from, const uint32_t *sources,
				 unsigned lanes)
{
#if defined(__AVX512F__)
	for (unsigned i = 0; i < BATCH; i += 16) {
		const __m512i names = _mm512_loadu_si512(sources + i);
		__m512i words = _mm512_permutex2var_epi32(_mm512_loadu_si512(from), names,
							  _mm512_loadu_si512(from + 16));

		if (lanes > BATCH)
			words = _mm512_mask_mov_epi32(
				words, _mm512_test_epi32_mask(names, _mm512_set1_epi32(BATCH)),
				_mm512_permutex2var_epi32(_mm512_loadu_si512(from + 32), names,
							  _mm512_loadu_si512(from + 48)));
		_mm512_storeu_si512(to + i, words);
	}
#elif defined(__AVX2__)
	/* Eight neighbours mostly name lanes of one vector. */
	for (unsigned i = 0; i < BATCH; i += 8) {
		const __m256i names = _mm256_loadu_si256((const void *)(sources + i));
		const __m256i vector_bits = _mm256_set1_epi32((int)lanes - 8);
		const void *vector = from + (sources[i] & (lanes - 8));

		if (_mm256_testz_si256(names ^ _mm256_set1_epi32((int)sources[i]), vector_bits))
			_mm256_storeu_si256(
				(void *)(to + i),
				_mm256_permutevar8x32_epi32(_mm256_loadu_si256(vector), names));
		else
			for (unsigned place = i; place < i + 8; place++)
				to[place] = from[sources[place] % lanes];
	}
#else
	FOR_BATCH
		to[place] = from[sources[place] % lanes];
#endif
}

#endif
