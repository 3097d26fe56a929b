/* Vector operations on integers and bits. With `clamp`, arithmetic saturates. */
#include "isa/execute/integer_batches.h"
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#define MEDIAN(a, b, c) LARGER(SMALLER(a, b), SMALLER(LARGER(a, b), c))

/* Bit 4a + 2b + c of the table is the result for the bits a, b and c. */
ALWAYS_INLINE u32 by_truth_table(u32 table, u32 a, u32 b, u32 c)
{
	const u32 entries[] = { -(table & 1),	   -(table >> 1 & 1), -(table >> 2 & 1),
				-(table >> 3 & 1), -(table >> 4 & 1), -(table >> 5 & 1),
				-(table >> 6 & 1), -(table >> 7 & 1) };

	return merge_bits(merge_bits(merge_bits(entries[0], entries[1], c),
				     merge_bits(entries[2], entries[3], c), b),
			  merge_bits(merge_bits(entries[4], entries[5], c),
				     merge_bits(entries[6], entries[7], c), b),
			  a);
}

static u32 shifted_byte(i32 value, u32 shift, bool is_signed)
{
	return (u32)limit(value >> shift % 32, is_signed ? INT8_MIN : 0,
			  is_signed ? INT8_MAX : UINT8_MAX) &
	       0xff;
}

/* clang-format off */
#define ORDERING(MACRO, type) \
	VECTOR(min_##type, type, type, type, none, 0, SMALLER(a, b)) \
	VECTOR(max_##type, type, type, type, none, 0, LARGER(a, b)) \
	MACRO(min3_##type, type, type, type, type, 0, SMALLER(SMALLER(a, b), c)) \
	MACRO(max3_##type, type, type, type, type, 0, LARGER(LARGER(a, b), c)) \
	MACRO(med3_##type, type, type, type, type, 0, MEDIAN(a, b, c))

#define COMPARISON(type, batch_function) \
	WITH_OWN_BATCH(compare_##type, none, type, type, none, WRITES_CARRY, \
		       merge_bits(merge_bits(kind / GT, kind / EQ, -(u32)(a == b)), kind / LT, -(u32)(a < b)) & 1, \
		       result, batch_function)
/* clang-format on */

ALWAYS_INLINE u32 unsigned_24(u32 value)
{
	return value & 0xffffff;
}

ALWAYS_INLINE i32 signed_24(u32 value)
{
	return (i32)(value << 8) >> 8;
}

ALWAYS_INLINE u32 add_unsigned(u32 a, u32 b, bool clamp)
{
	return clamp ? a + SMALLER(b, ~a) : a + b;
}

ALWAYS_INLINE u32 carry_of_sum(u32 a, u32 b, u32 sum)
{
	return ((a & b) | ((a | b) & ~sum)) >> 31;
}

ALWAYS_INLINE u32 subtract_unsigned(u32 a, u32 b, bool clamp)
{
	return clamp ? a - SMALLER(a, b) : a - b;
}

ALWAYS_INLINE i64 fit_unsigned(i64 value, unsigned width, bool clamp)
{
	return clamp ? limit(value, 0, (i64)low_bits(width)) : value;
}

ALWAYS_INLINE i64 fit_signed(i64 value, unsigned width, bool clamp)
{
	const i64 highest = (i64)low_bits(width - 1);

	return clamp ? limit(value, -highest - 1, highest) : value;
}

ALWAYS_INLINE i32 add_signed(i32 a, i32 b, bool clamp)
{
	return clamp ? (i32)fit_signed((i64)a + b, 32, true) : (i32)((u32)a + (u32)b);
}

/* Bit 64 of the true sum of two signed numbers. */
ALWAYS_INLINE bool sum_is_negative(i64 a, i64 b, i64 sum)
{
	return ((a & b) | ((a | b) & sum)) < 0;
}

ALWAYS_INLINE i64 add_signed_wide(i64 a, i64 b, bool clamp)
{
	const i64 sum = (i64)((u64)a + (u64)b);

	if (clamp && sum_is_negative(a, b, sum) != (sum < 0))
		return a < 0 ? INT64_MIN : INT64_MAX;
	return sum;
}

ALWAYS_INLINE i32 signed_field(i32 value, u32 first, u32 width)
{
	return width ? (i32)((u32)(value >> first) << (32 - width)) >> (32 - width) : 0;
}

/* A selector names one of eight bytes, the sign of one of four words, or a constant. */
ALWAYS_INLINE u32 selected_byte(u32 low, u32 high, u32 selector)
{
	const u32 index = selector < 8 ? selector : 2 * selector + 1;
	const u32 byte = (index & 4 ? high : low) >> 8 * (index & 3) & 0xff;
	const u32 is_full = selector < 12 ? byte >> 7 : selector > 12;

	return selector < 8 ? byte : -is_full & 0xff;
}

ALWAYS_INLINE u32 permute_bytes(u32 low, u32 high, u32 selectors)
{
	return selected_byte(low, high, selectors & 0xff) |
	       selected_byte(low, high, selectors >> 8 & 0xff) << 8 |
	       selected_byte(low, high, selectors >> 16 & 0xff) << 16 |
	       selected_byte(low, high, selectors >> 24) << 24;
}

/* The compiler's own count is a single instruction, but no SIMD. */
ALWAYS_INLINE u32 count_ones(u32 value)
{
	const u32 pairs = (value & 0x55555555) + (value >> 1 & 0x55555555);
	const u32 fours = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
	const u32 bytes = (fours + (fours >> 4)) & 0x0f0f0f0f;
	const u32 halves = bytes + (bytes >> 8);

	return (halves + (halves >> 16)) & 0x3f;
}

/* With `masked`, elements whose reference is zero do not count. */
static u32 sum_of_distances(u32 values, u32 references, unsigned width, bool masked)
{
	u32 sum = 0;

	for (unsigned first = 0; first < 32; first += width)
		if (!masked || bits_at(references, first, width))
			sum += distance(bits_at(values, first, width),
					bits_at(references, first, width));
	return sum;
}

/* Four sums of byte distances, each of a window that lies one byte further on. */
static u64 sliding_distances(u64 bytes, u32 references, u64 sums, bool masked, bool clamp)
{
	u64 result = 0;

	for (unsigned i = 0; i < 4; i++) {
		const u32 sum = sum_of_distances(bytes >> 8 * i, references, 8, masked) +
				bits_at(sums, 16 * i, 16);

		result |= (u64)(u16)fit_unsigned(sum, 16, clamp) << 16 * i;
	}
	return result;
}

static u32 average_bytes(u32 a, u32 b, u32 rounding)
{
	u32 result = 0;

	for (unsigned first = 0; first < 32; first += 8)
		result |=
			(bits_at(a, first, 8) + bits_at(b, first, 8) + bit_at(rounding, first)) / 2
			<< first;
	return result;
}

ALWAYS_INLINE i32 element_at(u32 word, unsigned first, unsigned width, u32 is_signed)
{
	const u32 sign = is_signed << (width - 1);

	return (i32)(((word >> first & ((1U << width) - 1)) ^ sign) - sign);
}

/* Of elements of 8 bits or fewer. Bits 0 and 1 of `signs` say whether a's and b's are signed. */
ALWAYS_INLINE i32 dot_product(u32 a, u32 b, unsigned width, u32 signs)
{
	i32 sum = 0;

#pragma GCC unroll 8
	for (unsigned first = 0; first < 32; first += width)
		sum += element_at(a, first, width, signs & 1) *
		       element_at(b, first, width, signs >> 1 & 1);
	return sum;
}

ALWAYS_INLINE i64 dot_of_halves(u32 a, u32 b, bool is_signed)
{
	return (i64)element_at(a, 0, 16, is_signed) * element_at(b, 0, 16, is_signed) +
	       (i64)element_at(a, 16, 16, is_signed) * element_at(b, 16, 16, is_signed);
}

/* clang-format off */
VECTOR(move_b32, u32, u32, none, none, 0, a)
VECTOR(move_b16, u16, u16, none, none, 0, a)
VECTOR(move_b64, u64, u64, none, none, 0, a)
VECTOR(move_pair, u32, u32, u32, none, 0, a)
VECTOR(cndmask_b32, u32, u32, u32, none, READS_CARRY, carry ? b : a)
VECTOR(cndmask_b16, u16, u16, u16, none, READS_CARRY, carry ? b : a)

VECTOR(add_u32, u32, u32, u32, none, 0, add_unsigned(a, b, clamp))
VECTOR(sub_u32, u32, u32, u32, none, 0, subtract_unsigned(a, b, clamp))
VECTOR(add_i32, i32, i32, i32, none, 0, add_signed(a, b, clamp))
VECTOR(sub_i32, i32, i32, i32, none, 0, fit_signed((i64)a - b, 32, clamp))
WITH_OWN_BATCH(add_co_u32, u32, u32, u32, none, WRITES_CARRY, add_unsigned(a, b, clamp), carry_of_sum(a, b, a + b), add_words)
WITH_CARRY(sub_co_u32, u32, u32, u32, none, WRITES_CARRY, subtract_unsigned(a, b, clamp), b > a)
WITH_OWN_BATCH(addc_co_u32, u32, u32, u32, none, READS_CARRY | WRITES_CARRY,
	   add_unsigned(add_unsigned(a, b, clamp), carry, clamp), carry_of_sum(a, b, a + b + carry), add_words_and_carries)
WITH_CARRY(subb_co_u32, u32, u32, u32, none, READS_CARRY | WRITES_CARRY,
	   subtract_unsigned(subtract_unsigned(a, b, clamp), carry, clamp), carry_of_sum(~a, b, ~(a - b - carry)))
VECTOR(add3_u32, u32, u32, u32, u32, 0, a + b + c)
VECTOR(xad_u32, u32, u32, u32, u32, 0, (a ^ b) + c)
VECTOR(lshl_add_u32, u32, u32, u32, u32, 0, (a << b % 32) + c)
VECTOR(add_lshl_u32, u32, u32, u32, u32, 0, (a + b) << c % 32)
VECTOR(lshl_add_u64, u64, u64, u32, u64, 0, (a << b % 8) + c)

VECTOR(mul_lo_u32, u32, u32, u32, none, 0, a * b)
VECTOR(mul_hi_u32, u32, u32, u32, none, 0, (u64)a * b >> 32)
VECTOR(mul_hi_i32, i32, i32, i32, none, 0, (i64)a * b >> 32)
VECTOR(mul_u32_u24, u32, u32, u32, none, 0, fit_unsigned((i64)unsigned_24(a) * unsigned_24(b), 32, clamp))
VECTOR(mul_i32_i24, i32, u32, u32, none, 0, fit_signed((i64)signed_24(a) * signed_24(b), 32, clamp))
VECTOR(mul_hi_u32_u24, u32, u32, u32, none, 0, (u64)unsigned_24(a) * unsigned_24(b) >> 32)
VECTOR(mul_hi_i32_i24, i32, u32, u32, none, 0, (i64)signed_24(a) * signed_24(b) >> 32)
VECTOR(mad_u32_u24, u32, u32, u32, u32, 0, fit_unsigned((i64)unsigned_24(a) * unsigned_24(b) + c, 32, clamp))
VECTOR(mad_i32_i24, i32, u32, u32, i32, 0, fit_signed((i64)signed_24(a) * signed_24(b) + c, 32, clamp))
VECTOR(mad_u32_u16, u32, u16, u16, u32, 0, fit_unsigned((i64)a * b + c, 32, clamp))
VECTOR(mad_i32_i16, i32, i16, i16, i32, 0, fit_signed((i64)a * b + c, 32, clamp))
WITH_CARRY(mad_u64_u32, u64, u32, u32, u64, WRITES_CARRY,
	   clamp && (u64)a * b + c < c ? UINT64_MAX : (u64)a * b + c, (u64)a * b + c < c)
WITH_CARRY(mad_i64_i32, i64, i32, i32, i64, WRITES_CARRY, add_signed_wide((i64)a * b, c, clamp),
	   sum_is_negative((i64)a * b, c, result))

VECTOR(add_u16, u16, u16, u16, none, 0, fit_unsigned(a + b, 16, clamp))
VECTOR(sub_u16, u16, u16, u16, none, 0, fit_unsigned(a - b, 16, clamp))
VECTOR(add_i16, i16, i16, i16, none, 0, fit_signed(a + b, 16, clamp))
VECTOR(sub_i16, i16, i16, i16, none, 0, fit_signed(a - b, 16, clamp))
VECTOR(mul_lo_u16, u16, u16, u16, none, 0, (u32)a * b)
VECTOR(mad_u16, u16, u16, u16, u16, 0, fit_unsigned((i64)a * b + c, 16, clamp))
VECTOR(mad_i16, i16, i16, i16, i16, 0, fit_signed((i64)a * b + c, 16, clamp))

ORDERING(VECTOR, u32)
ORDERING(VECTOR, i32)
ORDERING(PLAIN, u16)
ORDERING(PLAIN, i16)
PLAIN(maxmin_u32, u32, u32, u32, u32, 0, SMALLER(LARGER(a, b), c))
PLAIN(minmax_u32, u32, u32, u32, u32, 0, LARGER(SMALLER(a, b), c))
PLAIN(maxmin_i32, i32, i32, i32, i32, 0, SMALLER(LARGER(a, b), c))
PLAIN(minmax_i32, i32, i32, i32, i32, 0, LARGER(SMALLER(a, b), c))
COMPARISON(u16, compare_u16_batch)
COMPARISON(i16, compare_i16_batch)
COMPARISON(u32, compare_unsigned_words)
COMPARISON(i32, compare_signed_words)
COMPARISON(u64, compare_u64_batch)
COMPARISON(i64, compare_i64_batch)

VECTOR(and_b32, u32, u32, u32, none, 0, a & b)
VECTOR(or_b32, u32, u32, u32, none, 0, a | b)
VECTOR(xor_b32, u32, u32, u32, none, 0, a ^ b)
VECTOR(not_b32, u32, u32, none, none, 0, ~a)
VECTOR(xnor_b32, u32, u32, u32, none, 0, ~(a ^ b))
VECTOR(and_b16, u16, u16, u16, none, 0, a & b)
VECTOR(or_b16, u16, u16, u16, none, 0, a | b)
VECTOR(xor_b16, u16, u16, u16, none, 0, a ^ b)
PLAIN(not_b16, u16, u16, none, none, 0, ~a)
VECTOR(or3_b32, u32, u32, u32, u32, 0, a | b | c)
VECTOR(xor3_b32, u32, u32, u32, u32, 0, a ^ b ^ c)
VECTOR(bitop3_b32, u32, u32, u32, u32, 0, by_truth_table(kind, a, b, c))
PLAIN(bitop3_b16, u16, u16, u16, u16, 0, by_truth_table(kind, a, b, c))
PLAIN(prng_b32, u32, u32, none, none, 0, next_seed(a))
/* The kind says whether the bytes are signed. */
PLAIN(ashr_pk_8_i32, u16, i32, i32, u32, 0, shifted_byte(a, c, kind) | shifted_byte(b, c, kind) << 8)
VECTOR(and_or_b32, u32, u32, u32, u32, 0, (a & b) | c)
VECTOR(lshl_or_b32, u32, u32, u32, u32, 0, a << b % 32 | c)
VECTOR(bfi_b32, u32, u32, u32, u32, 0, merge_bits(c, b, a))

VECTOR(lshl_b16, u16, u16, u16, none, 0, a << b % 16)
VECTOR(lshr_b16, u16, u16, u16, none, 0, a >> b % 16)
VECTOR(ashr_i16, i16, i16, u16, none, 0, a >> b % 16)
VECTOR(lshl_b32, u32, u32, u32, none, 0, a << b % 32)
VECTOR(lshr_b32, u32, u32, u32, none, 0, a >> b % 32)
VECTOR(ashr_i32, i32, i32, u32, none, 0, a >> b % 32)
VECTOR(lshl_b64, u64, u64, u32, none, 0, a << (u64)b % 64)
VECTOR(lshr_b64, u64, u64, u32, none, 0, a >> (u64)b % 64)
VECTOR(ashr_i64, i64, i64, u32, none, 0, a >> (u64)b % 64)
VECTOR(alignbit_b32, u32, u32, u32, u16, 0, b >> c % 32 | a << 1 << (31 - c % 32))
PLAIN(alignbyte_b32, u32, u32, u32, u16, 0, b >> 8 * (c % 4) | a << 1 << (31 - 8 * (c % 4)))
VECTOR(perm_b32, u32, u32, u32, u32, 0, permute_bytes(b, a, c))
VECTOR(bfe_u32, u32, u32, u32, u32, 0, a >> b % 32 & ((1U << c % 32) - 1))
VECTOR(bfe_i32, i32, i32, u32, u32, 0, signed_field(a, b % 32, c % 32))
PLAIN(bfm_b32, u32, u32, u32, none, 0, ((1U << a % 32) - 1) << b % 32)
PLAIN(bfrev_b32, u32, u32, none, none, 0, reverse_bits(a))

PLAIN(clz_i32_u32, i32, u32, none, none, 0, leading_zeros(a, 32))
PLAIN(ctz_i32_b32, i32, u32, none, none, 0, trailing_zeros(a))
PLAIN(cls_i32, i32, i32, none, none, 0, leading_signs(a, 32))
VECTOR(bcnt_u32_b32, u32, u32, u32, none, 0, count_ones(a) + b)
VECTOR(mbcnt_lo_u32_b32, u32, u32, u32, none, 0, count_ones(upper ? a : a & (lane_bit - 1)) + b)
VECTOR(mbcnt_hi_u32_b32, u32, u32, u32, none, 0, count_ones(upper ? a & (lane_bit - 1) : 0) + b)

VECTOR(cvt_i32_i16, i32, i16, none, none, 0, a)
VECTOR(cvt_u32_u16, u32, u16, none, none, 0, a)
PLAIN(cvt_pk_u16_u32, u32, u32, u32, none, 0, pack_halves(fit_unsigned(a, 16, true), fit_unsigned(b, 16, true)))
PLAIN(cvt_pk_i16_i32, u32, i32, i32, none, 0, pack_halves(fit_signed(a, 16, true), fit_signed(b, 16, true)))
PLAIN(sat_pk_u8_i16, u16, u32, none, none, 0, fit_unsigned((i16)a, 8, true) | fit_unsigned((i16)(a >> 16), 8, true) << 8)

PLAIN(lerp_u8, u32, u32, u32, u32, 0, average_bytes(a, b, c))
PLAIN(sad_u8, u32, u32, u32, u32, 0, add_unsigned(sum_of_distances(a, b, 8, false), c, clamp))
PLAIN(sad_hi_u8, u32, u32, u32, u32, 0, add_unsigned(sum_of_distances(a, b, 8, false) << 16, c, clamp))
PLAIN(sad_u16, u32, u32, u32, u32, 0, add_unsigned(sum_of_distances(a, b, 16, false), c, clamp))
PLAIN(sad_u32, u32, u32, u32, u32, 0, add_unsigned(distance(a, b), c, clamp))
PLAIN(msad_u8, u32, u32, u32, u32, 0, add_unsigned(sum_of_distances(a, b, 8, true), c, clamp))
PLAIN(qsad_pk_u16_u8, u64, u64, u32, u64, 0, sliding_distances(a, b, c, false, clamp))
PLAIN(mqsad_pk_u16_u8, u64, u64, u32, u64, 0, sliding_distances(a, b, c, true, clamp))

VECTOR(dot2_i32_i16, i32, u16x2, u16x2, i32, 0, fit_signed(dot_of_halves(a, b, true) + c, 32, clamp))
PLAIN(dot2_u32_u16, u32, u16x2, u16x2, u32, 0, fit_unsigned(dot_of_halves(a, b, false) + c, 32, clamp))
WITH_OWN_BATCH(dot4_i32_i8, i32, u32, u32, i32, 0, add_signed(dot_product(a, b, 8, kind), c, clamp), 0, add_byte_products)
VECTOR(dot4_u32_u8, u32, u32, u32, u32, 0, add_unsigned(dot_product(a, b, 8, 0), c, clamp))
VECTOR(dot8_i32_i4, i32, u32, u32, i32, 0, add_signed(dot_product(a, b, 4, kind), c, clamp))
VECTOR(dot8_u32_u4, u32, u32, u32, u32, 0, add_unsigned(dot_product(a, b, 4, 0), c, clamp))
/* clang-format on */

/* The one operation with operands of 128 bits. */
INSTRUCTION(mqsad_u32_u8, u128, u64, u32, u128, 0)
{
	struct wave *wave = core->wave;
	const struct alu *alu = in->alu;

	FOR_EACH_LANE(active_lanes(wave)) {
		const u64 bytes = join_words(read_lane(wave, &alu->sources[0], 0, lane),
					     read_lane(wave, &alu->sources[0], 1, lane));
		const u32 references = read_lane(wave, &alu->sources[1], 0, lane);
		u32 sums[4];

		for (unsigned i = 0; i < 4; i++)
			sums[i] = add_unsigned(
				sum_of_distances(bytes >> 8 * i, references, 8, true),
				read_lane(wave, &alu->sources[2], i, lane), alu->clamp);
		for (unsigned i = 0; i < 4; i++)
			vector_register(wave, alu->result + i)[lane] = sums[i];
	}
}
