/*
 * Reads 32 scattered lanes with AVX2. Each eight are put together in the host's registers: a wide
 * load of narrow stores would wait for them, and the gather instructions are slow on many CPUs.
 * Pure functions.
 */
#ifndef SIM_ISA_MEMORY_GATHER_H
#define SIM_ISA_MEMORY_GATHER_H

#include "isa/simd.h"

#if VECTOR_BYTES == 32

#define LOW_PAIRS _MM_SHUFFLE(1, 0, 1, 0)
#define HIGH_PAIRS _MM_SHUFFLE(3, 2, 3, 2)

ALWAYS_INLINE int narrow_at(uintptr_t address, unsigned size)
{
	if (size == 4)
		return (int)*(const any_word *)address;
	return size == 2 ? *(const any_half *)address : *(const uint8_t *)address;
}

ALWAYS_INLINE __m128 two_pairs_at(uintptr_t origin, const uint32_t *offsets)
{
	return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadu_si64((const void *)(origin + offsets[0]))),
			    (const void *)(origin + offsets[1]));
}

/* The words of lanes 0 and 1 in the low half, and of 4 and 5 in the high one. */
ALWAYS_INLINE __m256 four_pairs_at(uintptr_t origin, const uint32_t *offsets)
{
	return _mm256_set_m128(two_pairs_at(origin, offsets + 4), two_pairs_at(origin, offsets));
}

/* The same for lanes 0 and 4. */
ALWAYS_INLINE __m256 two_quads_at(uintptr_t origin, const uint32_t *offsets)
{
	return _mm256_loadu2_m128((const float *)(origin + offsets[4]),
				  (const float *)(origin + offsets[0]));
}

ALWAYS_INLINE void part_words(uint32_t *even, uint32_t *odd, __m256 first, __m256 second)
{
	_mm256_storeu_ps((float *)even, _mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0)));
	_mm256_storeu_ps((float *)odd, _mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)));
}

ALWAYS_INLINE void gather_eight(uint32_t words[][BATCH], size_t place, uintptr_t origin,
				const uint32_t *offsets, unsigned size)
{
	if (size == 16) {
		const __m256 a = two_quads_at(origin, offsets);
		const __m256 b = two_quads_at(origin, offsets + 1);
		const __m256 c = two_quads_at(origin, offsets + 2);
		const __m256 d = two_quads_at(origin, offsets + 3);

		part_words(&words[0][place], &words[1][place], _mm256_shuffle_ps(a, b, LOW_PAIRS),
			   _mm256_shuffle_ps(c, d, LOW_PAIRS));
		part_words(&words[2][place], &words[3][place], _mm256_shuffle_ps(a, b, HIGH_PAIRS),
			   _mm256_shuffle_ps(c, d, HIGH_PAIRS));
	} else if (size == 8) {
		part_words(&words[0][place], &words[1][place], four_pairs_at(origin, offsets),
			   four_pairs_at(origin, offsets + 2));
	} else {
#define LANE(i) narrow_at(origin + offsets[i], size)
		_mm256_storeu_si256((void *)&words[0][place],
				    _mm256_setr_epi32(LANE(0), LANE(1), LANE(2), LANE(3), LANE(4),
						      LANE(5), LANE(6), LANE(7)));
#undef LANE
	}
}

/* A row for each word of 1, 2, 4, 8 or 16 bytes. An inactive lane repeats an active one. */
ALWAYS_INLINE void gather_batch(uint32_t words[][BATCH], uintptr_t origin, const uint32_t *offsets,
				uint32_t active, unsigned size)
{
	_Alignas(64) uint32_t safe_offsets[BATCH];

	if (active != UINT32_MAX) {
		const uint32_t safe = offsets[__builtin_ctz(active)];

		FOR_BATCH
			safe_offsets[place] = safe;
		blend_batch(safe_offsets, offsets, active);
		offsets = safe_offsets;
	}
#pragma GCC unroll 4
	for (size_t place = 0; place < BATCH; place += 8)
		gather_eight(words, place, origin, offsets + place, size);
}

#endif
#endif
