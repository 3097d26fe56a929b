/*
 * Short cuts for the common arithmetic on halves. With F16C it is done in floats, which hold a sum
 * or a product so closely that rounding twice does no harm. Pure functions.
 */
#ifndef SIM_ISA_EXECUTE_HALVES_H
#define SIM_ISA_EXECUTE_HALVES_H

#include "isa/execute/lanes.h"

#ifdef __F16C__

/* It makes a signalling NaN quiet, but run_directly does not use the NaNs of an operation. */
ALWAYS_INLINE void widen_floats(f32 *to, const u32 *from, enum type type)
{
	if (type != TYPE_f16)
		copy_batch((u32 *)to, from);
#ifdef __AVX512F__
	for (unsigned i = 0; type == TYPE_f16 && i < BATCH; i += 16)
		_mm512_storeu_ps(to + i, _mm512_cvtph_ps(_mm512_cvtepi32_epi16(
						 _mm512_loadu_si512(from + i))));
#else
	for (unsigned i = 0; type == TYPE_f16 && i < BATCH; i += 8) {
		const __m256i words = _mm256_and_si256(_mm256_loadu_si256((const void *)(from + i)),
						       _mm256_set1_epi32(0xffff));

		_mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_packus_epi32(
						 _mm256_castsi256_si128(words),
						 _mm256_extracti128_si256(words, 1))));
	}
#endif
}

/* Rounds to nearest. */
ALWAYS_INLINE void narrow_floats(u32 *to, const f32 *from, enum type type)
{
	if (type == TYPE_f32)
		copy_batch(to, (const u32 *)from);
#ifdef __AVX512F__
	for (unsigned i = 0; type == TYPE_f16 && i < BATCH; i += 16)
		_mm512_storeu_si512(
			to + i, _mm512_cvtepu16_epi32(_mm512_cvtps_ph(_mm512_loadu_ps(from + i),
								      _MM_FROUND_TO_NEAREST_INT)));
#else
	for (unsigned i = 0; type == TYPE_f16 && i < BATCH; i += 8)
		_mm256_storeu_si256((void *)(to + i),
				    _mm256_cvtepu16_epi32(_mm256_cvtps_ph(
					    _mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT)));
#endif
}

/* As fused_as_double. The product of two halves is a float, so only the sum can be inexact. */
ALWAYS_INLINE f32 fused_halves(f32 a, f32 b, f32 c)
{
	const f32 product = a * b;
	const f32 sum = product + c;
	const f32 taken = sum - product;
	const f32 error = (product - (sum - taken)) + (c - taken);
	const u32 bits = f32_bits(sum);

	return f32_from_bits(fabsf(error) > 0 ? (bits - ((bits ^ f32_bits(error)) >> 31)) | 1
					      : bits);
}

/* As VECTOR, with the same expression once more for `a`, `b` and `c` as floats. */
#define ON_HALVES(name, result_type, first, second, third, traits, expression, in_floats) \
	ALWAYS_INLINE void name##_in_floats(struct batch *batch, lane_row *a_rows,        \
					    lane_row *b_rows, lane_row *c_rows,           \
					    struct lane_inputs inputs, size_t upper)      \
	{                                                                                 \
		_Alignas(64) f32 sources[3][BATCH], results[BATCH];                       \
                                                                                          \
		(void)inputs;                                                             \
		widen_floats(sources[0], *a_rows + BATCH * upper, TYPE_##first);          \
		widen_floats(sources[1], *b_rows + BATCH * upper, TYPE_##second);         \
		widen_floats(sources[2], *c_rows + BATCH * upper, TYPE_##third);          \
		FOR_BATCH {                                                               \
			const f32 a = sources[0][place], b = sources[1][place],           \
				  c = sources[2][place];                                  \
                                                                                          \
			(void)b, (void)c;                                                 \
			results[place] = (in_floats);                                     \
			batch->flags[place] = -(u32)IS_NAN(results[place]);               \
		}                                                                         \
		narrow_floats(batch->words[0], results, TYPE_##result_type);              \
	}                                                                                 \
	WITH_OWN_BATCH(name, result_type, first, second, third, traits, expression, 0,    \
		       name##_in_floats)

#else

#define ON_HALVES(name, result_type, first, second, third, traits, expression, in_floats) \
	VECTOR(name, result_type, first, second, third, traits, expression)

#endif

#endif
