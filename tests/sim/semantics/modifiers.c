/* What an encoding adds to an operation: modifiers, constants, SDWA, packed and dual forms. */
#include "models.h"

static void neg_abs_and_clamp_wrap_the_operation(void)
{
	BINARY(f16, "v_add_f16_e64 $d, -$a, |$b|", -a + fabs(b));
	BINARY(f32, "v_mul_f32_e64 $d, -|$a|, -$b", -fabs(a) * -b);
	TERNARY(f64, "v_fma_f64 $d, |$a|, -$b, -|$c|", fma_f64(fabs(a), -b, -fabs(c)));
	CONVERT(f64, f32, "v_cvt_f64_f32_e64 $d, -|$a|", -fabs(a));
	CHECK(f32, f32, i8, none, "v_bfe_i32 $b, $b, 0, 8\nv_ldexp_f32 $d, -$a, $b", ldexp(-a, b));
	BINARY(u32, "v_cndmask_b32_e64 $d, -$a, |$b|, VCC",
	       now.flag ? b & INT32_MAX : a ^ 1u << 31);
	TEST(f32, f32, "v_cmp_lt_f32_e64 VCC, |$a|, -$b", fabs(a) < -b);

	BINARY(f32, "v_add_f32_dpp $d, -$a, |$b| quad_perm:[0,1,2,3]", -a + fabs(b), ONE_MODE);

	BINARY(f16, "v_mul_f16_e64 $d, $a, $b clamp", clamp(a * b));
	BINARY(f32, "v_add_f32_e64 $d, $a, $b clamp", clamp(a + b));
	UNARY(f32, "v_max_f32_e64 $d, $a, $a clamp",
	      is_signalling(a) ? unspecified() : clamp(maximum(a, a)));
	BINARY(f64, "v_mul_f64 $d, $a, $b clamp",
	       fabs(a * b) == DBL_MIN ? unspecified() : clamp(a * b));
}

/*
 * Before gfx12 the output modifier works only outside IEEE mode and where results are flushed. It
 * scales the rounded result. captures.c has what it does at the low end of the range.
 */
static long double scaled(const struct type *type, long double value, double factor)
{
	if (gpu < GFX12 && (now.ieee || !now.flushes_output))
		return value;
	if (fabsl(value) < ldexp(2, smallest_exponent(type)))
		return unspecified();
	return round_to(type, value) * factor;
}

static void the_output_modifier_scales_the_result(void)
{
	BINARY(f32, "v_add_f32_e64 $d, $a, $b mul:2", scaled(&type_f32, a + b, 2));
	BINARY(f32, "v_mul_f32_e64 $d, $a, $b div:2", scaled(&type_f32, (a * b), 0.5));
	BINARY(f32, "v_add_f32_e64 $d, $a, $b clamp mul:4", clamp(scaled(&type_f32, a + b, 4)));
	BINARY(f16, "v_add_f16_e64 $d, $a, $b div:2", scaled(&type_f16, a + b, 0.5));
	BINARY(f16, "v_mul_f16_e64 $d, $a, $b mul:4", scaled(&type_f16, (a * b), 4));
	BINARY(f64, "v_mul_f64 $d, $a, $b mul:2", scaled(&type_f64, product(a, b), 2));
	BINARY(f64, "v_add_f64 $d, $a, $b mul:4", scaled(&type_f64, a + b, 4));
}

static void constants_take_the_operands_type(void)
{
	static const double constants[] = { 0.5, -0.5, 1, -1, 2, -2, 4, -4 };

	for (size_t i = 0; i < COUNT_OF(constants); i++) {
		double k = constants[i];

		UNARY(f16, text("v_mul_f16 $d, %.1f, $a", k), (k * a), ONE_MODE);
		UNARY(f32, text("v_mul_f32 $d, %.1f, $a", k), (k * a), ONE_MODE);
		UNARY(f64, text("v_mul_f64 $d, %.1f, $a", k), (k * a), ONE_MODE);
	}
	/* 1 / (2 pi), with the bits that LLVM gives it. */
	UNARY(f16, "v_mul_f16 $d, 0x3118, $a", decode_float(&type_f16, 0x3118) * a, ONE_MODE);
	UNARY(f32, "v_mul_f32 $d, 0x3e22f983, $a", decode_float(&type_f32, 0x3e22f983) * a,
	      ONE_MODE);
	UNARY(f64, "v_mul_f64 $d, 0x3fc45f306dc9c882, $a",
	      decode_float(&type_f64, 0x3fc45f306dc9c882) * a, ONE_MODE);

	UNARY(f32, "v_add_f32 $d, 3, $a", 0x3p-149 + a, ONE_MODE);
	UNARY(f16, "v_add_f16 $d, 10.5, $a", 10.5 + a, ONE_MODE);
	UNARY(f64, "v_floor_f64 $d, 10.5", 10, ONE_MODE);
	UNARY(u16, "v_max_u16 $d, -16, $a", MAX(0xfff0, a));
	TEST(i64, none, "v_cmp_lt_i64 VCC, -16, $a", -16 < a);
	TEST(u64, none, "v_cmp_lt_u64 VCC, 0x12345, $a", 0x12345 < a);
}

static void op_sel_picks_halves(void)
{
	for (unsigned bits = 0; bits < 16; bits++) {
		unsigned x = bits & 1, y = bits >> 1 & 1, z = bits >> 2 & 1, d = bits >> 3;
#define PICKING(name) text(name " $d, $a, $b, $c op_sel:[%u,%u,%u,%u]", x, y, z, d)
#define PICKED .at = { 16 * x, 16 * y, 16 * z, 16 * d }, .rest = REST_KEPT
		TERNARY(f16, PICKING("v_fma_f16"), fma(a, b, c), PICKED, ONE_MODE);
		TERNARY(u16, PICKING("v_mad_u16"), (u32)a * b + c, PICKED);
	}
}

static const struct part {
	const char *name;
	unsigned at, bits;
} parts[] = {
	{ "BYTE_0", 0, 8 },  { "BYTE_1", 8, 8 },   { "BYTE_2", 16, 8 }, { "BYTE_3", 24, 8 },
	{ "WORD_0", 0, 16 }, { "WORD_1", 16, 16 }, { "DWORD", 0, 32 },
};

static u32 take(const struct part *part, u32 value, bool is_signed)
{
	return is_signed ? (u64)sign_extend(value >> part->at, part->bits)
			 : value >> part->at & low_bits(part->bits);
}

static u32 put(const struct part *part, u32 value, u32 rest)
{
	u32 mask = low_bits(part->bits) << part->at;

	return (value << part->at & mask) | (rest & ~mask);
}

static void sdwa_picks_bytes_and_words(void)
{
	if (gpu >= GFX11)
		return;
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		const struct part *x = &parts[i], *y = &parts[(i + 3) % COUNT_OF(parts)];

#define SOURCES(code) text(code " src0_sel:%s src1_sel:%s", x->name, y->name)
#define INTO(unused) text("v_add_u32_sdwa $d, $a, $b dst_sel:%s dst_unused:" unused, x->name)
		BINARY(u32, SOURCES("v_sub_u32_sdwa $d, sext($a), $b"),
		       take(x, a, true) - take(y, b, false));
		TEST(u32, u32, SOURCES("v_cmp_lt_i32_sdwa VCC, $a, sext($b)"),
		     (i32)take(x, a, false) < (i32)take(y, b, true));
		BINARY(u32, INTO("UNUSED_PAD"), put(x, a + b, 0));
		BINARY(u32, INTO("UNUSED_PRESERVE"), put(x, a + b, now.old));
		BINARY(u32, INTO("UNUSED_SEXT"), (u64)sign_extend(a + b, x->bits) << x->at);
	}
	BINARY(f16,
	       "v_mul_f16_sdwa $d, -$a, |$b| dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE "
	       "src0_sel:WORD_1 src1_sel:WORD_0",
	       -a * fabs(b), .at = { 16, 0, 0, 16 }, .rest = REST_KEPT);
	CONVERT(f32, f16, "v_cvt_f32_f16_sdwa $d, -$a clamp src0_sel:WORD_1", clamp(-a),
		.at[A] = 16);
	CONVERT(f32, i8, "v_cvt_f32_i32_sdwa $d, sext($a) src0_sel:BYTE_2", a, .at[A] = 16);
}

#define SAME_PART .at = { at, at, at, at }, .rest = REST_CHECKED_APART

static void packed_integers_are_worked_on_apart(void)
{
	for (unsigned at = 0; at <= 16; at += 16) {
		BINARY(u16, "v_pk_add_u16", a + b, SAME_PART);
		BINARY(u16, "v_pk_sub_u16", a - b, SAME_PART);
		BINARY(i16, "v_pk_add_i16", a + b, SAME_PART);
		BINARY(i16, "v_pk_sub_i16", a - b, SAME_PART);
		BINARY(u16, "v_pk_add_u16 $d, $a, $b clamp", MIN(a + b, UINT16_MAX), SAME_PART);
		BINARY(i16, "v_pk_sub_i16 $d, $a, $b clamp", saturate(a - b, INT16_MIN, INT16_MAX),
		       SAME_PART);
		BINARY(u16, "v_pk_mul_lo_u16", (u32)a * b, SAME_PART);
		TERNARY(u16, "v_pk_mad_u16", (u32)a * b + c, SAME_PART);
		TERNARY(i16, "v_pk_mad_i16 $d, $a, $b, $c clamp",
			saturate((a * b) + c, INT16_MIN, INT16_MAX), SAME_PART);
		BINARY(u16, "v_pk_min_u16", MIN(a, b), SAME_PART);
		BINARY(u16, "v_pk_max_u16", MAX(a, b), SAME_PART);
		BINARY(i16, "v_pk_min_i16", MIN(a, b), SAME_PART);
		BINARY(i16, "v_pk_max_i16", MAX(a, b), SAME_PART);
		BINARY(u16, "v_pk_lshlrev_b16", b << a % 16, SAME_PART);
		BINARY(u16, "v_pk_lshrrev_b16", b >> a % 16, SAME_PART);
		BINARY(i16, "v_pk_ashrrev_i16", b >> (a & 15), SAME_PART);
		UNARY(u16, "v_pk_add_u16 $d, $a, 5 op_sel_hi:[1,0]", a + 5, SAME_PART);
	}
}

/* The low result gets a's high part, and the high result gets b's low part. */
#define CROSSING " op_sel:[1,0,0] op_sel_hi:[1,0,1] neg_lo:[1,0,0] neg_hi:[0,0,1]"
#define CROSSED(bits) .at = { bits, 0, at, at }, .rest = REST_CHECKED_APART

static void packed_floats_are_worked_on_apart(void)
{
	for (unsigned at = 0; at <= 16; at += 16) {
		BINARY(f16, "v_pk_add_f16", a + b, SAME_PART);
		BINARY(f16, "v_pk_mul_f16 $d, $a, $b clamp", clamp(a * b), SAME_PART);
		BINARY(f16, "v_pk_min_f16", minimum(a, b), SAME_PART);
		BINARY(f16, "v_pk_max_f16", maximum(a, b), SAME_PART);
		UNARY(f16, "v_pk_mul_f16 $d, $a, 4.0 op_sel_hi:[1,0]", a * 4, SAME_PART, ONE_MODE);
		TERNARY(f16, "v_pk_fma_f16 $d, $a, $b, $c" CROSSING,
			at ? fma(a, b, -c) : fma(-a, b, c), CROSSED(16));
		if (gpu >= GFX10)
			TERNARY(f16, "v_pk_fmac_f16", fma(a, b, c), SAME_PART, .accumulates = true);
	}
	for (unsigned at = 0; at <= 32 && gpu_is_within(GFX90A, GFX950); at += 32) {
#define PAIRS " v[6:7], v[0:1], v[2:3]"
		BINARY(f32, "v_pk_add_f32" PAIRS, a + b, SAME_PART);
		BINARY(f32, "v_pk_mul_f32" PAIRS, (a * b), SAME_PART);
		TERNARY(f32, "v_pk_fma_f32" PAIRS ", v[4:5]" CROSSING,
			at ? fma_f32(a, b, -c) : fma_f32(-a, b, c), CROSSED(32));
		BINARY(u32, "v_pk_mov_b32" PAIRS " op_sel:[1,0]", at ? b : a, CROSSED(32));
	}
}

/* Only gfx900 rounds to a float on the way to a half. */
static double mixed(double a, double b, double c)
{
	return gpu == GFX900 ? fma_f32(a, b, c) : fma(a, b, c);
}

/* The product of two halves is exact as a float, so gfx900's unfused form gives the same. */
static void mixed_precision_widens_its_halves(void)
{
#define MIX(ending, modifiers) \
	text("v_%s_mix" ending " $d, $a, -$b, |$c| " modifiers, gpu == GFX900 ? "mad" : "fma")
	CHECK(f32, f16, f16, tame_f32, MIX("_f32", "op_sel:[1,0,0] op_sel_hi:[1,1,0]"),
	      fma_f32(a, -b, fabs(c)), .at[A] = 16, ONE_MODE);
	TERNARY(f16, MIX("lo_f16", "op_sel:[0,0,1] op_sel_hi:[1,1,1]"), mixed(a, -b, fabs(c)),
		.at[C] = 16, .rest = REST_KEPT, ONE_MODE);
	TERNARY(f16, MIX("hi_f16", "op_sel_hi:[1,1,1] clamp"), clamp(mixed(a, -b, fabs(c))),
		.at[D] = 16, .rest = REST_KEPT, ONE_MODE);
	if (gpu >= GFX906)
		TERNARY(f32, MIX("_f32", ""), fma_f32(a, -b, fabs(c)), ONE_MODE);
}

static i64 dot(u32 a, u32 b, unsigned bits, bool a_is_signed, bool b_is_signed)
{
	i64 sum = 0;

	for (struct part part = { .bits = bits }; part.at < 32; part.at += bits)
		sum += (i64)(i32)take(&part, a, a_is_signed) * (i32)take(&part, b, b_is_signed);
	return sum;
}

/* A bfloat16 is the upper half of a float. */
static double float_dot(u32 a, u32 b, const struct type *type)
{
	unsigned up = type->bits - 16;

	return decode_float(type, (a & 0xffff) << up) * decode_float(type, (b & 0xffff) << up) +
	       decode_float(type, a >> 16 << up) * decode_float(type, b >> 16 << up);
}

/* gfx11 is off by a few units of 2^-24 times the largest product. captures.c has the very bits. */
#define ON_GRID .absolute = gpu >= GFX11 ? 0x1p-17 : 0

static void dot_products_add_every_part(void)
{
#define FLOAT_DOT(name, pair, type, ...)                                                        \
	CHECK(f32, pair, pair, tame_f32, name, float_dot(a, b, &(type)) + c, ONE_MODE, ON_GRID, \
	      __VA_ARGS__)
	if (gpu == GFX900)
		return;
	FLOAT_DOT("v_dot2_f32_f16", tame_f16x2, type_f16);
	TERNARY(u32, "v_dot4_u32_u8", dot(a, b, 8, false, false) + c);
	TERNARY(u32, "v_dot8_u32_u4 $d, $a, $b, $c clamp",
		MIN(dot(a, b, 4, false, false) + c, UINT32_MAX));
	if (gpu_is_within(GFX908, GFX115))
		FLOAT_DOT("v_dot2c_f32_f16", tame_f16x2, type_f16, .accumulates = true);
	if (gpu >= GFX11) {
		CHECK(f16, tame_f16x2, tame_f16x2, none, "v_dot2_f16_f16 $d, $a, $b, 1.0",
		      float_dot(a, b, &type_f16) + 1, ONE_MODE, ON_GRID, .ulp = 0.51);
		FLOAT_DOT("v_dot2_f32_bf16", tame_bf16x2, type_f32);
		TERNARY(i32, "v_dot4_i32_iu8 $d, $a, $b, $c neg_lo:[1,0,0] clamp",
			saturate(dot(a, b, 8, true, false) + c, INT32_MIN, INT32_MAX));
		TERNARY(i32, "v_dot8_i32_iu4 $d, $a, $b, $c neg_lo:[0,1,0]",
			dot(a, b, 4, false, true) + c);
		return;
	}
	TERNARY(i32, "v_dot8_i32_i4", dot(a, b, 4, true, true) + c);
	TERNARY(i32, "v_dot4_i32_i8", dot(a, b, 8, true, true) + c);
	TERNARY(u32, "v_dot2_u32_u16", dot(a, b, 16, false, false) + c);
	TERNARY(i32, "v_dot2_i32_i16 $d, $a, $b, $c clamp",
		saturate(dot(a, b, 16, true, true) + c, INT32_MIN, INT32_MAX));
	if (gpu >= GFX908)
		TERNARY(i32, "v_dot4c_i32_i8", dot(a, b, 8, true, true) + c, .accumulates = true);
	if (gpu_is_within(GFX908, GFX950)) {
		TERNARY(i32, "v_dot2c_i32_i16", dot(a, b, 16, true, true) + c, .accumulates = true);
		TERNARY(i32, "v_dot8c_i32_i4", dot(a, b, 4, true, true) + c, .accumulates = true);
	}
}

/* X works on the even registers and Y on the odd ones, which are the upper halves of the pairs. */
#define DUAL(type, x, y, x_model, y_model, ...)                                           \
	TERNARY(type, "v_dual_" x " :: v_dual_" y, at ? (y_model) : (x_model), SAME_PART, \
		.accumulates = true, __VA_ARGS__)

static void dual_issue_does_both_operations(void)
{
	for (unsigned at = 0; at <= 32 && gpu >= GFX11 && lanes == 32; at += 32) {
		DUAL(f32, "fmac_f32 v6, v0, v2", "subrev_f32 v7, v1, v3", fma_f32(a, b, c), b - a);
		DUAL(f32, "mul_f32 v6, v0, v2", "add_f32 v7, v1, v3", (a * b), a + b, ONE_MODE);
		if (gpu >= GFX12) {
			DUAL(f32, "min_num_f32 v6, v0, v2", "max_num_f32 v7, v1, v3", minimum(a, b),
			     maximum(a, b), ONE_MODE);
		} else {
			DUAL(f32, "min_f32 v6, v0, v2", "max_f32 v7, v1, v3", minimum(a, b),
			     maximum(a, b), ONE_MODE);
		}
		DUAL(f32, "fmaak_f32 v6, v0, v2, 0x41280000", "fmamk_f32 v7, v1, 0x41280000, v3",
		     fma_f32(a, b, 10.5), fma_f32(a, 10.5, b), ONE_MODE);
		DUAL(u32, "cndmask_b32 v6, v0, v2", "add_nc_u32 v7, v1, v3", now.flag ? b : a,
		     a + b);
		DUAL(u32, "mov_b32 v6, v0", "lshlrev_b32 v7, v1, v3", a, b << a % 32);
		DUAL(u32, "mov_b32 v6, v2", "and_b32 v7, v1, v3", b, (a & b));
	}
	if (gpu >= GFX11 && lanes == 32) /* Both read before either writes. */
		UNARY(u64, "v_dual_mov_b32 v6, v7 :: v_dual_mov_b32 v7, v6",
		      now.old << 32 | now.old >> 32);
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(neg_abs_and_clamp_wrap_the_operation),
		CHECKS(the_output_modifier_scales_the_result),
		CHECKS(constants_take_the_operands_type),
		CHECKS(op_sel_picks_halves),
		CHECKS(sdwa_picks_bytes_and_words),
		CHECKS(packed_integers_are_worked_on_apart),
		CHECKS(packed_floats_are_worked_on_apart),
		CHECKS(mixed_precision_widens_its_halves),
		CHECKS(dot_products_add_every_part),
		CHECKS(dual_issue_does_both_operations),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
