/* The scalar unit's arithmetic against C's operators, with SCC as the flag. */
#include "models.h"

static u64 with_nonzero(u64 result)
{
	return with_flag(result, result != 0);
}

static u64 with_overflow(i64 wide)
{
	return with_flag(wide, wide != (i32)wide);
}

static u32 magnitude(u32 value)
{
	return (i32)value < 0 ? -value : value;
}

/* The guides of CDNA3 and RDNA3 have >= where those before them have >. */
static bool max_flags_equal_sources(void)
{
	return gpu >= GFX942 && gpu != GFX10;
}

static void arithmetic_sets_scc(void)
{
	BINARY(u32, "s_add_u32", with_carry((u64)a + b));
	BINARY(u32, "s_sub_u32", with_carry((u64)a - b));
	BINARY(u32, "s_addc_u32", with_carry((u64)a + b + now.flag));
	BINARY(u32, "s_subb_u32", with_carry((u64)a - b - now.flag));
	BINARY(i32, "s_add_i32", with_overflow((i64)a + b));
	BINARY(i32, "s_sub_i32", with_overflow((i64)a - b));
	for (int shift = 1; shift <= 4; shift++)
		BINARY(u32, text("s_lshl%d_add_u32", shift), with_carry(((u64)a << shift) + b));
	BINARY(u32, "s_mul_i32", (a * b));
	BINARY(u32, "s_mul_hi_u32", (u64)a * b >> 32);
	BINARY(i32, "s_mul_hi_i32", (i64)a * b >> 32);
	BINARY(i32, "s_min_i32", with_flag(MIN(a, b), a < b));
	BINARY(u32, "s_min_u32", with_flag(MIN(a, b), a < b));
	/* AMD's documents differ on SCC for equal operands. */
	BINARY(i32, "s_max_i32", with_flag(MAX(a, b), a == b ? max_flags_equal_sources() : a > b));
	BINARY(u32, "s_max_u32", with_flag(MAX(a, b), a == b ? max_flags_equal_sources() : a > b));
	UNARY(u32, "s_abs_i32", with_nonzero(magnitude(a)));
	BINARY(u32, "s_absdiff_i32", with_nonzero(magnitude(a - b)));
	CONVERT(i32, i8, "s_sext_i32_i8", a);
	CONVERT(i32, i16, "s_sext_i32_i16", a);
	BINARY(u32, "s_pack_ll_b32_b16", (u16)a | b << 16);
	BINARY(u32, "s_pack_lh_b32_b16", (u16)a | (b & 0xffff0000));
	BINARY(u32, "s_pack_hh_b32_b16", a >> 16 | (b & 0xffff0000));
	if (gpu >= GFX11)
		BINARY(u32, "s_pack_hl_b32_b16", a >> 16 | b << 16);
	if (gpu >= GFX12) {
		BINARY(u64, "s_add_nc_u64", a + b);
		BINARY(u64, "s_sub_nc_u64", a - b);
		BINARY(u64, "s_mul_u64", (a * b));
	}
}

/* For each group of four bits with any set: all four, or one bit in a mask of the groups. */
static u64 quads(u64 value, bool whole)
{
	u64 result = 0;

	for (unsigned quad = 0; quad < 16; quad++)
		if (value >> 4 * quad & 15)
			result |= whole ? UINT64_C(15) << 4 * quad : UINT64_C(1) << quad;
	return result;
}

static u64 double_bits(u32 value)
{
	return value ? double_bits(value / 2) << 2 | (value % 2 ? 3 : 0) : 0;
}

#define BIT_OPERATIONS(n)                                                               \
	UNARY(u##n, "s_mov_b" #n, a);                                                   \
	UNARY(u##n, "s_cmov_b" #n, now.flag ? a : now.old);                             \
	BINARY(u##n, "s_cselect_b" #n, now.flag ? a : b);                               \
	UNARY(u##n, "s_not_b" #n, with_nonzero(~a));                                    \
	BINARY(u##n, "s_and_b" #n, with_nonzero((a & b)));                              \
	BINARY(u##n, "s_or_b" #n, with_nonzero(a | b));                                 \
	BINARY(u##n, "s_xor_b" #n, with_nonzero(a ^ b));                                \
	BINARY(u##n, "s_nand_b" #n, with_nonzero(~(a & b)));                            \
	BINARY(u##n, "s_nor_b" #n, with_nonzero(~(a | b)));                             \
	BINARY(u##n, "s_xnor_b" #n, with_nonzero(~(a ^ b)));                            \
	BINARY(u##n, "s_andn2_b" #n, with_nonzero(a & ~b));                             \
	BINARY(u##n, "s_orn2_b" #n, with_nonzero(a | ~b));                              \
	CHECK(u##n, u##n, u32, none, "s_lshl_b" #n, with_nonzero(a << b % (n)));        \
	CHECK(u##n, u##n, u32, none, "s_lshr_b" #n, with_nonzero(a >> b % (n)));        \
	CHECK(i##n, i##n, u32, none, "s_ashr_i" #n, with_nonzero(a >> b % (n)));        \
	CHECK(u##n, u32, u32, none, "s_bfm_b" #n, low_bits(a % (n)) << b % (n));        \
	CHECK(u##n, u##n, u32, none, "s_bfe_u" #n,                                      \
	      with_nonzero(a >> b % (n) & low_bits(b >> 16 & 127)));                    \
	CHECK(i##n, i##n, u32, none, "s_bfe_i" #n,                                      \
	      with_nonzero(signed_field(a, b % (n), b >> 16 & 127)));                   \
	UNARY(u##n, "s_brev_b" #n, reverse_bits(a, n));                                 \
	UNARY(u##n, "s_wqm_b" #n, with_nonzero(quads(a, true)));                        \
	UNARY(u##n, "s_quadmask_b" #n, with_nonzero(quads(a, false)));                  \
	CONVERT(u32, u##n, "s_bcnt1_i32_b" #n, with_nonzero(__builtin_popcountll(a)));  \
	CONVERT(u32, u##n, "s_bcnt0_i32_b" #n, with_nonzero(__builtin_popcountll(~a))); \
	CONVERT(u32, u##n, "s_ff1_i32_b" #n, trailing_zeros(a));                        \
	CONVERT(u32, u##n, "s_flbit_i32_b" #n, leading_zeros(a, n));                    \
	CONVERT(u##n, u32, "s_bitset0_b" #n, now.old & ~(UINT64_C(1) << a % (n)));      \
	CONVERT(u##n, u32, "s_bitset1_b" #n, now.old | UINT64_C(1) << a % (n));         \
	TEST(u##n, u32, "s_bitcmp0_b" #n " $a, $b", !(a >> b % (n) & 1));               \
	TEST(u##n, u32, "s_bitcmp1_b" #n " $a, $b", a >> b % (n) & 1)

static void bits_of_a_word_move_as_in_c(void)
{
	BIT_OPERATIONS(32);
	UNARY(i32, "s_flbit_i32", leading_zeros(a < 0 ? ~a : a, 32));
}

static void bits_of_a_pair_move_as_in_c(void)
{
	BIT_OPERATIONS(64);
	CONVERT(u64, u32, "s_bitreplicate_b64_b32", double_bits(a));
	CONVERT(i32, i64, "s_flbit_i32_i64", leading_zeros(a < 0 ? ~a : a, 64));
}

#define COMPARE(name, relation)                                                       \
	TEST(i32, i32, "s_cmp_" name "_i32 $a, $b", a relation b);                    \
	TEST(u32, u32, "s_cmp_" name "_u32 $a, $b", a relation b);                    \
	if (gpu < GFX12) {                                                            \
		TEST(i32, none, "s_cmpk_" name "_i32 $a, 0xffe0", a relation(-32));   \
		TEST(u32, none, "s_cmpk_" name "_u32 $a, 0x8000", a relation 0x8000); \
	}

static void comparisons_agree_with_c(void)
{
	COMPARE("eq", ==);
	COMPARE("lg", !=);
	COMPARE("lt", <);
	COMPARE("le", <=);
	COMPARE("gt", >);
	COMPARE("ge", >=);
	TEST(u64, u64, "s_cmp_eq_u64 $a, $b", a == b);
	TEST(u64, u64, "s_cmp_lg_u64 $a, $b", a != b);
}

static void constants_are_extended_by_their_type(void)
{
	UNARY(i32, "s_movk_i32 $d, 0x8001", -0x7fff);
	UNARY(u32, "s_cmovk_i32 $d, 0x8001", now.flag ? 0xffff8001 : now.old);
	TERNARY(i32, "s_addk_i32 $d, 0x8001", with_overflow((i64)c - 0x7fff), .accumulates = true);
	TERNARY(i32, "s_mulk_i32 $d, 0x8001", (i64)c * -0x7fff, .accumulates = true);
	UNARY(i64, "s_mov_b64 $d, -16", -16);
	UNARY(u64, "s_mov_b64 $d, 0x7fffffff", 0x7fffffff);
	UNARY(u64, "s_mov_b64 $d, 0.5", encode_float(&type_f64, 0.5));
	UNARY(u32, "s_mov_b32 $d, -4.0", encode_float(&type_f32, -4));
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(arithmetic_sets_scc),
		CHECKS(bits_of_a_word_move_as_in_c),
		CHECKS(bits_of_a_pair_move_as_in_c),
		CHECKS(comparisons_agree_with_c),
		CHECKS(constants_are_extended_by_their_type),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
