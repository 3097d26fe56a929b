/*
 * The sums of gfx11's WMMA: a chain of the steps that execute/dot.h describes. That function takes
 * one lane and any operands. This is the same for finite factors, without a branch and with each
 * factor taken apart only once, since a matrix library spends most of its time here.
 */
#include "isa/matrix/totals.h"

#include <math.h>

ALWAYS_INLINE i32 complemented(f32 product, u32 addend_sign)
{
	const u32 bits = f32_bits(product) ^ addend_sign;

	return (i32)f32_from_bits(bits) - (i32)(bits >> 31);
}

/* The units are counted in the direction of the addend's sign. */
ALWAYS_INLINE struct total add_pair(const struct terms *terms, unsigned k, size_t lane, u32 addend,
				    i32 least_exponent)
{
	const i32 field = (i32)(addend >> 23 & 0xff);
	const i32 exponent = field ? field - 127 : ZERO_EXPONENT;
	const u32 digits = field ? ((addend & 0x7fffff) | 0x800000) << (BITS_OF_ADDEND - 23) : 0;
	const i32 of_products =
		LARGER(exponent_at(terms, k, lane), exponent_at(terms, k + 1, lane));
	const i32 grid = LARGER(of_products - BITS_OF_PRODUCTS,
				LARGER(exponent, least_exponent) - BITS_OF_ADDEND);
	const i32 units =
		(i32)(digits >> SMALLER((u32)(grid + BITS_OF_ADDEND - exponent), 31)) +
		complemented(product_on_grid(terms, k, lane, grid), addend & F32_SIGN) +
		complemented(product_on_grid(terms, k + 1, lane, grid), addend & F32_SIGN);

	return (struct total){ units, grid };
}

/* It is rounded to 24 bits first, and only then flushed to plus zero. */
ALWAYS_INLINE u32 round_to_single(struct total total, u32 addend_sign)
{
	const u32 rounded = f32_bits((f32)total.units) ^ addend_sign;
	const i32 field = (i32)(rounded >> 23 & 0xff) + total.grid;
	const u32 bits = field < 0xff ? rounded + ((u32)total.grid << 23)
				      : (rounded & F32_SIGN) | F32_EXPONENT;

	return bits & -(u32)(total.units != 0) & -(u32)(field > 0);
}

ALWAYS_INLINE void add_as_singles(lane_row *sums, const struct terms *terms, unsigned count,
				  u32 kept_bits)
{
	for (unsigned k = 0; k < count; k += 2) {
		FOR_ALL_LANES {
			const u32 addend = sums[0][lane];
			const struct total total = add_pair(terms, k, lane, addend, ZERO_EXPONENT);

			sums[0][lane] = unless_special(
				addend, round_to_single(total, addend & F32_SIGN) & kept_bits);
		}
	}
}

ALWAYS_INLINE void dot2_f32_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	add_as_singles(sums, terms, product_count(rules.shape), UINT32_MAX);
}

/* Each step cuts off the low half. */
ALWAYS_INLINE void dot2_bf16_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	add_as_singles(sums, terms, product_count(rules.shape), 0xffff0000);
}

ALWAYS_INLINE void dot2_f16_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	const f32 beyond_range = rules.saturates ? LARGEST_HALF : INFINITY;
	const unsigned count = product_count(rules.shape);

	for (unsigned k = 0; k < count; k += 2) {
		FOR_ALL_LANES {
			const u32 addend = sums[0][lane];
			const struct total total =
				add_pair(terms, k, lane, addend, LEAST_HALF_EXPONENT);

			sums[0][lane] = unless_special(
				addend, round_to_half(total, addend & F32_SIGN, beyond_range));
		}
	}
}

ARITHMETIC(dot2_f32, split_prepare, 2)
ARITHMETIC(dot2_bf16, split_prepare, 2)
ARITHMETIC(dot2_f16, split_prepare, 2)
