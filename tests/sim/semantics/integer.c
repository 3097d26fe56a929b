/* The vector unit's integer, bit and comparison instructions, against C's operators. */
#include "models.h"

static i64 i24(u32 value)
{
	return sign_extend(value, 24);
}

static u64 u24(u32 value)
{
	return value & 0xffffff;
}

static void sums_carry_and_saturate(void)
{
	BINARY(u32, "v_add_u32", a + b);
	BINARY(u32, "v_sub_u32", a - b);
	BINARY(u32, "v_subrev_u32", b - a);
	BINARY(u32, "v_add_u32_e64 $d, $a, $b clamp", MIN((u64)a + b, UINT32_MAX));
	BINARY(u32, "v_sub_u32_e64 $d, $a, $b clamp", a > b ? a - b : 0);
	BINARY(u32, "v_add_i32", a + b);
	BINARY(u32, "v_sub_i32", a - b);
	BINARY(i32, "v_add_i32 $d, $a, $b clamp", saturate((i64)a + b, INT32_MIN, INT32_MAX));
	BINARY(i32, "v_sub_i32 $d, $a, $b clamp", saturate((i64)a - b, INT32_MIN, INT32_MAX));
	TERNARY(u32, "v_add3_u32", a + b + c);

	BINARY(u32, "v_add_co_u32 $d, VCC, $a, $b", with_carry((u64)a + b));
	BINARY(u32, "v_sub_co_u32 $d, VCC, $a, $b", with_carry((u64)a - b));
	BINARY(u32, "v_subrev_co_u32 $d, VCC, $a, $b", with_carry((u64)b - a));
	const char *const *with_carry_in =
		gpu >= GFX10 ? (const char *[]){ "add_co_ci", "sub_co_ci", "subrev_co_ci" }
			     : (const char *[]){ "addc_co", "subb_co", "subbrev_co" };
	for (int encoding = 32; encoding <= 64; encoding += 32) {
#define CARRYING(n) text("v_%s_u32_e%d $d, VCC, $a, $b, VCC", with_carry_in[n], encoding)
		BINARY(u32, CARRYING(0), with_carry((u64)a + b + now.flag));
		BINARY(u32, CARRYING(1), with_carry((u64)a - b - now.flag));
		BINARY(u32, CARRYING(2), with_carry((u64)b - a - now.flag));
	}
}

static u64 mad_u64(u64 product, u64 addend)
{
	return with_flag(product + addend, product + addend < addend);
}

static void products_keep_the_right_bits(void)
{
	BINARY(u32, "v_mul_lo_u32", (a * b));
	BINARY(u32, "v_mul_hi_u32", (u64)a * b >> 32);
	BINARY(i32, "v_mul_hi_i32", (i64)a * b >> 32);
	BINARY(u32, "v_mul_u32_u24", u24(a) * u24(b));
	BINARY(u32, "v_mul_i32_i24", i24(a) * i24(b));
	BINARY(u32, "v_mul_hi_u32_u24", u24(a) * u24(b) >> 32);
	BINARY(u32, "v_mul_hi_i32_i24", i24(a) * i24(b) >> 32);
	TERNARY(u32, "v_mad_u32_u24", u24(a) * u24(b) + c);
	TERNARY(u32, "v_mad_i32_i24", i24(a) * i24(b) + c);
	CHECK(u32, u16, u16, u32, "v_mad_u32_u16", (u32)a * b + c);
	CHECK(i32, i16, i16, i32, "v_mad_i32_i16", (i64)a * b + c);
	CHECK(u64, u32, u32, u64, "v_mad_u64_u32 $d, VCC, $a, $b, $c", mad_u64((u64)a * b, c));
	CHECK(u64, i32, i32, u64, "v_mad_i64_i32 $d, MASK, $a, $b, $c", (i64)a * b + c);
}

/* A selector picks one of eight bytes, the sign of an odd one, zeros or ones. */
static u32 permute_bytes(u64 bytes, u32 selectors)
{
	u32 result = 0;

	for (unsigned shift = 0; shift < 32; shift += 8) {
		u8 selector = selectors >> shift, byte = selector == 12 ? 0 : 0xff;

		if (selector < 8)
			byte = bytes >> 8 * selector;
		else if (selector < 12)
			byte = -(bytes >> (16 * (selector - 8) + 15) & 1);
		result |= (u32)byte << shift;
	}
	return result;
}

static void bits_move_as_in_c(void)
{
	UNARY(u32, "v_mov_b32", a);
	UNARY(u32, "v_not_b32", ~a);
	BINARY(u32, "v_and_b32", (a & b));
	BINARY(u32, "v_or_b32", a | b);
	BINARY(u32, "v_xor_b32", a ^ b);
	BINARY(u32, "v_cndmask_b32 $d, $a, $b, VCC", now.flag ? b : a);
	TERNARY(u32, "v_or3_b32", a | b | c);
	TERNARY(u32, "v_and_or_b32", (a & b) | c);
	TERNARY(u32, "v_xad_u32", (a ^ b) + c);
	TERNARY(u32, "v_bfi_b32", (a & b) | (~a & c));

	BINARY(u32, "v_lshlrev_b32", b << a % 32);
	BINARY(u32, "v_lshrrev_b32", b >> a % 32);
	BINARY(i32, "v_ashrrev_i32", b >> (a & 31));
	CHECK(u64, u32, u64, none, "v_lshlrev_b64", b << a % 64);
	CHECK(u64, u32, u64, none, "v_lshrrev_b64", b >> a % 64);
	CHECK(i64, u32, i64, none, "v_ashrrev_i64", b >> a % 64);
	TERNARY(u32, "v_lshl_add_u32", (a << b % 32) + c);
	TERNARY(u32, "v_add_lshl_u32", (a + b) << c % 32);
	TERNARY(u32, "v_lshl_or_b32", a << b % 32 | c);
	TERNARY(u32, "v_alignbit_b32", ((u64)a << 32 | b) >> c % 32);
	TERNARY(u32, "v_alignbyte_b32", ((u64)a << 32 | b) >> c % 4 * 8);

	TERNARY(u32, "v_bfe_u32", a >> b % 32 & low_bits(c % 32));
	CHECK(i32, i32, u32, u32, "v_bfe_i32", signed_field(a, b % 32, c % 32));
	BINARY(u32, "v_bfm_b32", low_bits(a % 32) << b % 32);
	UNARY(u32, "v_bfrev_b32", reverse_bits(a, 32));
	BINARY(u32, "v_bcnt_u32_b32", __builtin_popcount(a) + b);
	UNARY(u32, "v_ffbh_u32", leading_zeros(a, 32));
	UNARY(i32, "v_ffbh_i32", leading_zeros(a < 0 ? ~a : a, 32));
	UNARY(u32, "v_ffbl_b32", trailing_zeros(a));
	TERNARY(u32, "v_perm_b32", permute_bytes((u64)a << 32 | b, c));
	TERNARY(u32, "v_and_b32 v8, 0x0f0f0f0f, $c\nv_perm_b32 $d, $a, $b, v8",
		permute_bytes((u64)a << 32 | b, c & 0x0f0f0f0f));

	UNARY(u32, "v_swap_b32 $a, $d", a);
	if (gpu >= GFX906)
		BINARY(u32, "v_xnor_b32", ~(a ^ b));
	if (gpu_is_within(GFX942, GFX950)) {
		UNARY(u64, "v_mov_b64", a);
		CHECK(u64, u64, u32, u64, "v_and_b32 $b, 3, $b\nv_lshl_add_u64 $d, $a, $b, $c",
		      (a << b % 4) + c);
	}
	if (gpu >= GFX10)
		TERNARY(u32, "v_xor3_b32", a ^ b ^ c);
}

#define EXTREMES(type)                                                        \
	BINARY(type, "v_min_" #type, MIN(a, b));                              \
	BINARY(type, "v_max_" #type, MAX(a, b));                              \
	TERNARY(type, "v_min3_" #type, MIN(MIN(a, b), c), .rest = REST_KEPT); \
	TERNARY(type, "v_max3_" #type, MAX(MAX(a, b), c), .rest = REST_KEPT); \
	TERNARY(type, "v_med3_" #type, MEDIAN(a, b, c), .rest = REST_KEPT)

/* M0, or the index that s_set_gpr_idx_on puts there, is added to a register's number. */
static void registers_are_reached_by_index_and_through_agprs(void)
{
	if (gpu >= GFX10) {
		BINARY(u32, "s_mov_b32 m0, 2\nv_movrels_b32 $d, $a", b);
		UNARY(u32, "s_mov_b32 m0, 4\nv_movreld_b32 v2, $a", a);
	} else {
		TERNARY(u32,
			"s_set_gpr_idx_on 2, gpr_idx(SRC1,DST)\nv_sub_u32 v4, $a, $b\ns_set_gpr_idx_off",
			a - c);
	}
	if (gpu_is_within(GFX908, GFX950))
		BINARY(u32,
		       "v_accvgpr_write_b32 a0, $a\nv_accvgpr_write_b32 a2, $b\ns_nop 3\nv_accvgpr_read_b32 $d, a0",
		       a);
}

static void minima_and_maxima_respect_the_sign(void)
{
	EXTREMES(i32);
	EXTREMES(u32);
	EXTREMES(i16);
	EXTREMES(u16);
	if (gpu >= GFX11) {
		TERNARY(i32, "v_minmax_i32", MAX(MIN(a, b), c));
		TERNARY(u32, "v_minmax_u32", MAX(MIN(a, b), c));
		TERNARY(i32, "v_maxmin_i32", MIN(MAX(a, b), c));
		TERNARY(u32, "v_maxmin_u32", MIN(MAX(a, b), c));
	}
}

static void halves_leave_the_other_half_as_their_family_does(void)
{
	const char *no_carry = gpu >= GFX10 ? "_nc" : "";

	BINARY(u16, text("v_add%s_u16", no_carry), a + b);
	BINARY(u16, text("v_sub%s_u16", no_carry), a - b);
	BINARY(u16, text("v_add%s_u16 $d, $a, $b clamp", no_carry), MIN(a + b, UINT16_MAX));
	BINARY(u16, text("v_sub%s_u16 $d, $a, $b clamp", no_carry), MAX(a - b, 0));
	BINARY(i16, text("v_add%s_i16 $d, $a, $b clamp", no_carry),
	       saturate(a + b, INT16_MIN, INT16_MAX), .rest = REST_KEPT);
	BINARY(i16, text("v_sub%s_i16", no_carry), a - b, .rest = REST_KEPT);
	BINARY(u16, "v_mul_lo_u16", (u32)a * b);
	TERNARY(u16, "v_mad_u16", (u32)a * b + c, .rest = REST_KEPT);
	TERNARY(i16, "v_mad_i16", (a * b) + c, .rest = REST_KEPT);
	BINARY(u16, "v_lshlrev_b16", b << a % 16);
	BINARY(u16, "v_lshrrev_b16", b >> a % 16);
	BINARY(i16, "v_ashrrev_i16", b >> (a & 15));
	if (gpu >= GFX11) {
		UNARY(u16, "v_not_b16", ~a);
		BINARY(u16, "v_and_b16", (a & b));
		BINARY(u16, "v_or_b16", a | b);
		BINARY(u16, "v_xor_b16", a ^ b);
		BINARY(u16, "v_cndmask_b16 $d, $a, $b, VCC", now.flag ? b : a);
		CONVERT(i32, i16, "v_cvt_i32_i16", a);
		CONVERT(u32, u16, "v_cvt_u32_u16", a);
	} else if (gpu < GFX10) {
		BINARY(u16, "v_subrev_u16", b - a);
	}
}

static u32 differences(u32 a, u32 b, unsigned bits, bool skips_zeros)
{
	u32 sum = 0;

	for (unsigned shift = 0; shift < 32; shift += bits) {
		u32 x = a >> shift & low_bits(bits), y = b >> shift & low_bits(bits);

		if (y || !skips_zeros)
			sum += MAX(x, y) - MIN(x, y);
	}
	return sum;
}

static u64 sliding_differences(u64 a, u32 b, u64 c, bool skips_zeros)
{
	u64 result = 0;

	for (unsigned i = 0; i < 4; i++)
		result |= (u64)(u16)(differences(a >> 8 * i, b, 8, skips_zeros) + (c >> 16 * i))
			  << 16 * i;
	return result;
}

static u32 average_bytes(u32 a, u32 b, u32 round_up)
{
	u32 result = 0;

	for (unsigned shift = 0; shift < 32; shift += 8)
		result |= ((u8)(a >> shift) + (u8)(b >> shift) + (round_up >> shift & 1)) / 2
			  << shift;
	return result;
}

static void bytes_are_compared_and_packed_apart(void)
{
	TERNARY(u32, "v_sad_u8", differences(a, b, 8, false) + c);
	TERNARY(u32, "v_sad_hi_u8", (differences(a, b, 8, false) << 16) + c);
	TERNARY(u32, "v_sad_u16", differences(a, b, 16, false) + c);
	TERNARY(u32, "v_sad_u32", differences(a, b, 32, false) + c);
	TERNARY(u32, "v_msad_u8", differences(a, b, 8, true) + c);
	CHECK(u64, u64, u32, u64, "v_qsad_pk_u16_u8", sliding_differences(a, b, c, false));
	CHECK(u64, u64, u32, u64, "v_mqsad_pk_u16_u8", sliding_differences(a, b, c, true));
	TERNARY(u32, "v_lerp_u8", average_bytes(a, b, c));
	BINARY(u32, "v_cvt_pk_u16_u32", MIN(a, UINT16_MAX) | MIN(b, UINT16_MAX) << 16);
	BINARY(i32, "v_cvt_pk_i16_i32",
	       (u16)saturate(a, INT16_MIN, INT16_MAX) | (u64)saturate(b, INT16_MIN, INT16_MAX)
								<< 16);
	CONVERT(u16, u32, "v_sat_pk_u8_i16",
		saturate((i16)a, 0, 255) | saturate((i16)(a >> 16), 0, 255) << 8);
}

/* Each name's place is its truth table: 1 for less, 2 for equal and 4 for greater. */
static const char *const relations[] = { NULL, "lt", "eq", "le", "gt", "ne", "ge" };

#define COMPARE(type)                                                              \
	TEST(type, type, text("v_cmp_%s_" #type " VCC, $a, $b", relations[truth]), \
	     truth >> ((a >= b) + (a > b)) & 1)

static void comparisons_agree_with_c(void)
{
	for (unsigned truth = 1; truth < COUNT_OF(relations); truth++) {
		COMPARE(i16);
		COMPARE(u16);
		COMPARE(i32);
		COMPARE(u32);
		COMPARE(i64);
		COMPARE(u64);
	}
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(sums_carry_and_saturate),
		CHECKS(products_keep_the_right_bits),
		CHECKS(bits_move_as_in_c),
		CHECKS(registers_are_reached_by_index_and_through_agprs),
		CHECKS(minima_and_maxima_respect_the_sign),
		CHECKS(halves_leave_the_other_half_as_their_family_does),
		CHECKS(bytes_are_compared_and_packed_apart),
		CHECKS(comparisons_agree_with_c),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
