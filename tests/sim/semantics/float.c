/* Floating-point instructions and conversions against the host's, in every mode. */
#include <fenv.h>

#include "models.h"

#define F16_MAX 65504

static double fma_dx9(double a, double b, double c)
{
	return a != 0 && b != 0 ? fma_f32(a, b, c) : 0.0 + c;
}

/* Rounding a sum or a product first to double changes neither an f32 nor an f16. */
#define BASICS(type, fused, fma_rest)                \
	BINARY(type, "v_add_" #type, a + b);         \
	BINARY(type, "v_mul_" #type, product(a, b)); \
	TERNARY(type, "v_fma_" #type, fused(a, b, c), .rest = (fma_rest))

static void sums_and_products_round_as_the_mode_says(void)
{
	BASICS(f16, fma, REST_KEPT);
	BASICS(f32, fma_f32, REST_USUAL);
	BASICS(f64, fma_f64, REST_USUAL);
	BINARY(f16, "v_sub_f16", a - b);
	BINARY(f32, "v_sub_f32", a - b);
	BINARY(f16, "v_subrev_f16", b - a);
	BINARY(f32, "v_subrev_f32", b - a);
	BINARY(f32, "v_mul_legacy_f32", a == 0 || b == 0 ? 0 : a * b);
	CHECK(f16, f16, i16, none, "v_ldexp_f16", ldexp(a, saturate(b, -100, 100)));
	CHECK(f32, f32, i32, none, "v_ldexp_f32", ldexp(a, saturate(b, -400, 400)));
	CHECK(f64, f64, i32, none, "v_ldexp_f64", ldexpl(a, saturate(b, -4000, 4000)));

	if (gpu >= GFX906)
		TERNARY(f32, "v_fmac_f32", fma_f32(a, b, c), .accumulates = true);
	if (gpu_is_within(GFX90A, GFX950))
		TERNARY(f64, "v_fmac_f64", fma_f64(a, b, c), .accumulates = true);
	if (gpu >= GFX942) {
		BINARY(f32, "v_fmaak_f32 $d, $a, $b, 0x41280000", fma_f32(a, b, 10.5));
		BINARY(f32, "v_fmamk_f32 $d, $a, 0x41280000, $b", fma_f32(a, 10.5, b));
	}
	if (gpu >= GFX10) {
		TERNARY(f32, "v_fma_legacy_f32", fma_dx9(a, b, c), FLUSHES);
		TERNARY(f16, "v_fmac_f16", fma(a, b, c), .accumulates = true);
		BINARY(f16, "v_fmaak_f16 $d, $a, $b, 0x4940", fma(a, b, 10.5));
		BINARY(f16, "v_fmamk_f16 $d, $a, 0x4940, $b", fma(a, 10.5, b));
	}
}

static double unfused(const struct type *type, double a, double b, double c)
{
	return flush_denormal(type, round_to(type, a * b)) + c;
}

/* LLVM uses this one only where the mode flushes anyway. */
static double unfused_f16(double a, double b, double c)
{
	return now.flushes_input && now.flushes_output ? unfused(&type_f16, a, b, c)
						       : unspecified();
}

static void mad_rounds_twice_and_flushes(void)
{
	if (gpu <= GFX90A) {
		TERNARY(f32, "v_mad_f32", unfused(&type_f32, a, b, c), FLUSHES);
		TERNARY(f32, "v_mac_f32", unfused(&type_f32, a, b, c), FLUSHES,
			.accumulates = true);
		BINARY(f32, "v_madak_f32 $d, $a, $b, 0x41280000", unfused(&type_f32, a, b, 10.5),
		       FLUSHES);
		BINARY(f32, "v_madmk_f32 $d, $a, 0x41280000, $b", unfused(&type_f32, a, 10.5, b),
		       FLUSHES);
	}
	if (gpu < GFX10) {
		TERNARY(f16, "v_mad_f16", unfused_f16(a, b, c), .rest = REST_KEPT);
		TERNARY(f16, "v_mad_legacy_f16", unfused_f16(a, b, c));
	}
}

/* With a NaN it is the minimum. Which of two zeros is the median is left open. */
static double median(double a, double b, double c)
{
	now.flushes_output = false;
	if (isnan(a) || isnan(b) || isnan(c))
		return minimum(minimum(a, b), c);
	return (a == 0) + (b == 0) + (c == 0) > 1 ? unspecified() : MEDIAN(a, b, c);
}

#define EXTREMES(type)                               \
	BINARY(type, "v_min_" #type, minimum(a, b)); \
	BINARY(type, "v_max_" #type, maximum(a, b))

#define EXTREMES_OF_THREE(type)                                                       \
	TERNARY(type, "v_min3_" #type, minimum(minimum(a, b), c), .rest = REST_KEPT); \
	TERNARY(type, "v_max3_" #type, maximum(maximum(a, b), c), .rest = REST_KEPT); \
	TERNARY(type, "v_med3_" #type, median(a, b, c), .rest = REST_KEPT);           \
	if (gpu >= GFX11) {                                                           \
		TERNARY(type, "v_minmax_" #type, maximum(minimum(a, b), c));          \
		TERNARY(type, "v_maxmin_" #type, minimum(maximum(a, b), c));          \
	}

static void minima_and_maxima_follow_ieee_mode(void)
{
	EXTREMES(f16);
	EXTREMES(f32);
	EXTREMES(f64);
	EXTREMES_OF_THREE(f16);
	EXTREMES_OF_THREE(f32);
}

#define UNLESS_NAN(choose, a, b) (isunordered(a, b) ? NAN : choose(a, b))
#define NAN_EXTREMES(prefix, type, ...)                                                \
	BINARY(type, prefix "minimum_" #type, UNLESS_NAN(minimum, a, b), __VA_ARGS__); \
	BINARY(type, prefix "maximum_" #type, UNLESS_NAN(maximum, a, b), __VA_ARGS__)
#define NAN_EXTREME_OF_THREE(type, name, first, second) \
	TERNARY(type, name "_" #type, UNLESS_NAN(second, UNLESS_NAN(first, a, b), c), ONE_MODE)
#define NAN_EXTREMES_OF_THREE(type)                                       \
	NAN_EXTREME_OF_THREE(type, "v_minimum3", minimum, minimum);       \
	NAN_EXTREME_OF_THREE(type, "v_maximum3", maximum, maximum);       \
	NAN_EXTREME_OF_THREE(type, "v_minimummaximum", minimum, maximum); \
	NAN_EXTREME_OF_THREE(type, "v_maximumminimum", maximum, minimum)

static void ieee_2019_extremes_give_a_nan_for_any_nan(void)
{
	if (gpu < GFX12)
		return;
	NAN_EXTREMES("v_", f16, .rest = REST_KEPT);
	NAN_EXTREMES("v_", f32, .rest = REST_KEPT);
	NAN_EXTREMES("v_", f64, .rest = REST_KEPT);
	NAN_EXTREMES("v_pk_", f16, .rest = REST_CHECKED_APART, ONE_MODE);
	NAN_EXTREMES("s_", f16, .rest = REST_ZERO, ONE_MODE);
	NAN_EXTREMES("s_", f32, ONE_MODE);
	NAN_EXTREMES_OF_THREE(f16);
	NAN_EXTREMES_OF_THREE(f32);
}

/* It never rounds up to 1. The sign of a zero is known only when rounding to nearest. */
static double fraction(const struct type *type, double value)
{
	double result = value - floor(value), below_one = 1 - ldexp(0.5, -(int)type->fraction_bits);

	if (result == 0)
		return 0; /* as AMD measured on gfx1201, also when rounding down */
	return result > below_one ? below_one : result;
}

static double mantissa(double value)
{
	return is_signalling(value) ? unspecified() : frexp(value, &(int){ 0 });
}

static int exponent(double value)
{
	return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

#define PARTS(type, integer)                                      \
	UNARY(type, "v_floor_" #type, floor(a));                  \
	UNARY(type, "v_ceil_" #type, ceil(a));                    \
	UNARY(type, "v_trunc_" #type, trunc(a));                  \
	UNARY(type, "v_rndne_" #type, roundeven(a));              \
	UNARY(type, "v_fract_" #type, fraction(&type_##type, a)); \
	UNARY(type, "v_frexp_mant_" #type, mantissa(a));          \
	CONVERT(integer, type, "v_frexp_exp_" #integer "_" #type, exponent(a))

static void numbers_split_into_their_parts(void)
{
	PARTS(f16, i16);
	PARTS(f32, i32);
	PARTS(f64, i32);
}

static i64 truncate_to(double value, double low, double high)
{
	return isnan(value) ? 0 : (i64)MIN(MAX(value, low), high);
}

static double half_toward_zero(double value)
{
	int rounding = fegetround();

	fesetround(FE_TOWARDZERO);
	value = round_to(&type_f16, value);
	fesetround(rounding);
	return value;
}

static i64 normalised(double value, int low, int high)
{
	return truncate_to(roundeven(value * high), low, high);
}

static void conversions_round_and_saturate(void)
{
	CONVERT(f32, f64, "v_cvt_f32_f64", a);
	CONVERT(f64, f32, "v_cvt_f64_f32", a);
	CONVERT(f16, f32, "v_cvt_f16_f32", a);
	CONVERT(f32, f16, "v_cvt_f32_f16", a);
	CONVERT(f16, i16, "v_cvt_f16_i16", a);
	CONVERT(f16, u16, "v_cvt_f16_u16", a);
	CONVERT(f32, i32, "v_cvt_f32_i32", a);
	CONVERT(f32, u32, "v_cvt_f32_u32", a);
	CONVERT(f64, i32, "v_cvt_f64_i32", a);
	CONVERT(f64, u32, "v_cvt_f64_u32", a);
	for (unsigned byte = 0; byte < 4; byte++)
		CONVERT(f32, u8, text("v_cvt_f32_ubyte%u", byte), a, .at[A] = 8 * byte);
	CONVERT(f32, u32, "v_cvt_off_f32_i4", (double)sign_extend(a, 4) / 16);

	CONVERT(i16, f16, "v_cvt_i16_f16", truncate_to(a, INT16_MIN, INT16_MAX));
	CONVERT(u16, f16, "v_cvt_u16_f16", truncate_to(a, 0, UINT16_MAX));
	CONVERT(i32, f32, "v_cvt_i32_f32", truncate_to(a, INT32_MIN, INT32_MAX));
	CONVERT(u32, f32, "v_cvt_u32_f32", truncate_to(a, 0, UINT32_MAX));
	CONVERT(i32, f64, "v_cvt_i32_f64", truncate_to(a, INT32_MIN, INT32_MAX));
	CONVERT(u32, f64, "v_cvt_u32_f64", truncate_to(a, 0, UINT32_MAX));
	CONVERT(i32, f32, "v_cvt_flr_i32_f32",
		isnan(a) ? (signbit(a) ? INT32_MIN : INT32_MAX)
			 : truncate_to(floor(a), INT32_MIN, INT32_MAX));
	CONVERT(i32, f32, "v_cvt_rpi_i32_f32",
		isnan(a) ? (signbit(a) ? INT32_MIN : INT32_MAX)
			 : truncate_to(floor(a + 0.5), INT32_MIN, INT32_MAX));

	CONVERT(i16, f16, "v_cvt_norm_i16_f16", normalised(a, -INT16_MAX, INT16_MAX), ONE_MODE);
	CONVERT(u16, f16, "v_cvt_norm_u16_f16", normalised(a, 0, UINT16_MAX), ONE_MODE);

	for (unsigned at = 0; at <= 16; at += 16) {
#define HALF .at[D] = at, .rest = REST_CHECKED_APART
		CHECK(f16, f32, f32, none, "v_cvt_pkrtz_f16_f32", half_toward_zero(at ? b : a),
		      HALF);
		CHECK(i16, f32, f32, none, "v_cvt_pknorm_i16_f32",
		      normalised(at ? b : a, -INT16_MAX, INT16_MAX), HALF, ONE_MODE);
		CHECK(u16, f32, f32, none, "v_cvt_pknorm_u16_f32",
		      normalised(at ? b : a, 0, UINT16_MAX), HALF, ONE_MODE);
		CHECK(i16, f16, f16, none, "v_cvt_pknorm_i16_f16",
		      normalised(at ? b : a, -INT16_MAX, INT16_MAX), HALF, ONE_MODE);
		BINARY(f16, "v_pack_b32_f16",
		       isnan(at ? b : a) ? unspecified()
		       : at		 ? b
					 : a,
		       HALF, ONE_MODE);
	}
}

static double without_overflow(double value)
{
	return isfinite(value) && fabs(value) > F16_MAX ? copysign(F16_MAX, value) : value;
}

static void fp16_ovfl_keeps_only_true_infinities(void)
{
#define WITH_FP16_OVFL "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1\ns_nop 1\n"
	BINARY(f16, WITH_FP16_OVFL "v_mul_f16 $d, $a, $b", without_overflow(a * b));
	BINARY(f16, WITH_FP16_OVFL "v_pk_add_f16 $d, $a, $b", without_overflow(a + b),
	       .rest = REST_CHECKED_APART, ONE_MODE);
	CONVERT(f16, f32, WITH_FP16_OVFL "v_cvt_f16_f32 $d, $a", without_overflow(a));
	BINARY(f32, WITH_FP16_OVFL "v_mul_f32 $d, $a, $b", (a * b), ONE_MODE);
}

/* gfx942's 8-bit floats have no infinity, and a NaN in the place of -0 (LLVM, APFloat's FNUZ). */
static double decode_8_bits(u8 bits, int fraction_bits)
{
	int field = (bits & 0x7f) >> fraction_bits, bias = 64 >> fraction_bits;
	int significand = (bits & (int)low_bits(fraction_bits)) | (field != 0) << fraction_bits;

	return bits == 0x80 ? NAN
			    : ldexp(bits >> 7 ? -significand : significand,
				    MAX(field, 1) - bias - fraction_bits);
}

/* The nearest code, and of two the even one. */
static u8 encode_8_bits(double value, int fraction_bits)
{
	u8 code = 0;

	if (!(fabs(value) <= decode_8_bits(0x7f, fraction_bits)))
		return unspecified();
	for (u8 step = 0x40; step; step /= 2) {
		u8 next = code + step;
		double middle = (decode_8_bits(next - 1, fraction_bits) +
				 decode_8_bits(next, fraction_bits)) /
				2;

		if (fabs(value) > middle || (fabs(value) == middle && next % 2 == 0))
			code = next;
	}
	return code && value < 0 ? code | 0x80 : code;
}

static void eight_bit_floats_convert_both_ways(void)
{
	for (int fraction_bits = 2; fraction_bits <= 3 && gpu == GFX942; fraction_bits++) {
		const char *name = fraction_bits == 3 ? "fp8" : "bf8";

		CONVERT(f32, u8, text("v_cvt_f32_%s", name), decode_8_bits(a, fraction_bits),
			ONE_MODE);
		CHECK(u16, f32, f32, none, text("v_cvt_pk_%s_f32", name),
		      encode_8_bits(a, fraction_bits) | encode_8_bits(b, fraction_bits) << 8,
		      .rest = REST_KEPT, ONE_MODE);
	}
}

/* Each name's place is its truth table: 1 for less, 2 for equal, 4 for greater, 8 for unordered. */
static const char *const relations[] = { "f", "lt",  "eq",  "le",  "gt",  "lg",	 "ge",	"o",
					 "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru" };

static unsigned relation(double a, double b)
{
	return isunordered(a, b) ? 8 : a < b ? 1 : a == b ? 2 : 4;
}

/* The bit of v_cmp_class's mask. The negative classes mirror the positive ones. */
static unsigned class_of(const struct type *type, double value)
{
	if (isnan(value))
		return is_signalling(value) ? 0 : 1;
	unsigned size = value == 0			   ? 0
			: flush_denormal(type, value) == 0 ? 1
			: isinf(value)			   ? 3
							   : 2;
	return signbit(value) ? 5 - size : 6 + size;
}

/* gfx12 has dropped the two that are always false and always true. */
#define COMPARISONS(type)                                                                          \
	for (unsigned truth = gpu >= GFX12; truth < COUNT_OF(relations) - (gpu >= GFX12); truth++) \
		TEST(type, type, text("v_cmp_%s_" #type " VCC, $a, $b", relations[truth]),         \
		     (truth & relation(a, b)), .default_mode_only = truth % 3 != 2);               \
	TEST(type, u16, "v_cmp_class_" #type " VCC, $a, $b", b >> class_of(&type_##type, a) & 1,   \
	     .denormals = DENORMALS_KEPT)

static void comparisons_know_nans_and_denormals(void)
{
	COMPARISONS(f16);
	COMPARISONS(f32);
	COMPARISONS(f64);
}

/* A half clears the rest of its SGPR. */
#define SCALAR_FLOATS(type, fused)                                                              \
	BINARY(type, "s_add_" #type, a + b, .rest = REST_ZERO);                                 \
	BINARY(type, "s_sub_" #type, a - b, .rest = REST_ZERO, ONE_MODE);                       \
	BINARY(type, "s_mul_" #type, product(a, b), .rest = REST_ZERO, ONE_MODE);               \
	BINARY(type, "s_min_" #type, minimum(a, b), .rest = REST_ZERO, ONE_MODE);               \
	BINARY(type, "s_max_" #type, maximum(a, b), .rest = REST_ZERO, ONE_MODE);               \
	TERNARY(type, "s_fmac_" #type, fused(a, b, c), .rest = REST_ZERO, .accumulates = true); \
	UNARY(type, "s_floor_" #type, floor(a), .rest = REST_ZERO, ONE_MODE);                   \
	UNARY(type, "s_ceil_" #type, ceil(a), .rest = REST_ZERO, ONE_MODE);                     \
	UNARY(type, "s_trunc_" #type, trunc(a), .rest = REST_ZERO, ONE_MODE);                   \
	UNARY(type, "s_rndne_" #type, roundeven(a), .rest = REST_ZERO, ONE_MODE);               \
	for (unsigned truth = 1; truth < COUNT_OF(relations) - 1; truth++)                      \
	TEST(type, type, text("s_cmp_%s_" #type " $a, $b", relations[truth]),                   \
	     (truth & relation(a, b)), ONE_MODE)

/* The frame runs a scalar instruction lane by lane, so one wave size is enough. */
static void the_scalar_unit_computes_floats_too(void)
{
	if (gpu < GFX115 || lanes != 32)
		return;
	SCALAR_FLOATS(f16, fma);
	SCALAR_FLOATS(f32, fma_f32);
	BINARY(f32, "s_fmaak_f32 $d, $a, $b, 0x41280000", fma_f32(a, b, 10.5), ONE_MODE);
	BINARY(f32, "s_fmamk_f32 $d, $a, 0x41280000, $b", fma_f32(a, 10.5, b), ONE_MODE);
	UNARY(f16, "s_mul_f16 $d, -4.0, $a", -4 * a, .rest = REST_ZERO, ONE_MODE);
	CONVERT(f32, i32, "s_cvt_f32_i32", a);
	CONVERT(f32, u32, "s_cvt_f32_u32", a, ONE_MODE);
	CONVERT(i32, f32, "s_cvt_i32_f32", truncate_to(a, INT32_MIN, INT32_MAX), ONE_MODE);
	CONVERT(u32, f32, "s_cvt_u32_f32", truncate_to(a, 0, UINT32_MAX), ONE_MODE);
	CONVERT(f16, f32, "s_cvt_f16_f32", a, .rest = REST_ZERO);
	CONVERT(f32, f16, "s_cvt_f32_f16", a, ONE_MODE);
	CONVERT(f32, f16, "s_cvt_hi_f32_f16", a, .at[A] = 16, ONE_MODE);
	for (unsigned at = 0; at <= 16; at += 16)
		CHECK(f16, f32, f32, none, "s_cvt_pk_rtz_f16_f32", half_toward_zero(at ? b : a),
		      HALF, ONE_MODE);
}

/* The face of a cube at which a vector points: +x, -x, +y, -y, +z, -z. */
static int face(double x, double y, double z)
{
	if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
		return 4 + (z < 0);
	return fabs(y) >= fabs(x) ? 2 + (y < 0) : x < 0;
}

/* Denormals and the sign of a zero axis have rules of their own, which guides.c checks. */
static bool is_cube_edge_case(double x, double y, double z)
{
	return isnan(x) || isnan(y) || isnan(z) || fmax(fabs(x), fmax(fabs(y), fabs(z))) < 0x1p-126;
}

#define BY_FACE(name, ...)                                                               \
	TERNARY(f32, name,                                                               \
		is_cube_edge_case(a, b, c) ? unspecified()                               \
					   : ((double[]){ __VA_ARGS__ })[face(a, b, c)], \
		ONE_MODE)

static void cube_coordinates_depend_on_the_face(void)
{
	BY_FACE("v_cubeid_f32", 0, 1, 2, 3, 4, 5);
	BY_FACE("v_cubesc_f32", -c, c, a, a, a, -a);
	BY_FACE("v_cubetc_f32", -b, -b, c, -c, -b, -b);
	BY_FACE("v_cubema_f32", 2 * a, 2 * a, 2 * b, 2 * b, 2 * c, 2 * c);
}

/* The argument counts whole turns. */
static long double sine_of_turns(double turns, double phase)
{
	if (isfinite(turns) && fabs(turns) > 256)
		return unspecified();
	return sinl(2 * M_PIl * (turns + (long double)phase));
}

#define APPROXIMATIONS(type, sine_error, ...)                                                 \
	UNARY(type, "v_rcp_" #type, 1 / a, __VA_ARGS__);                                      \
	UNARY(type, "v_rsq_" #type, 1 / sqrt(a), __VA_ARGS__);                                \
	UNARY(type, "v_sqrt_" #type, sqrt(a), __VA_ARGS__);                                   \
	UNARY(type, "v_exp_" #type, exp2(a), __VA_ARGS__);                                    \
	UNARY(type, "v_log_" #type, log2(a), __VA_ARGS__);                                    \
	UNARY(type, "v_sin_" #type, sine_of_turns(a, 0), ONE_MODE, .absolute = (sine_error)); \
	UNARY(type, "v_cos_" #type, sine_of_turns(a, 0.25), ONE_MODE, .absolute = (sine_error))

/* The documents state no error for sin and cos. They are held to one ulp of 1 here. */
static void approximations_stay_within_the_stated_error(void)
{
	APPROXIMATIONS(f16, 0x1p-10, ONE_MODE, .ulp = 0.51);
	APPROXIMATIONS(f32, 0x1p-23, ONE_MODE, FLUSHES, .ulp = 1);
	UNARY(f32, "v_rcp_iflag_f32", 1 / a, ONE_MODE, FLUSHES, .ulp = 1);
	UNARY(f64, "v_rcp_f64", 1.0L / a, ONE_MODE, .ulp = 0x1p29);
	UNARY(f64, "v_rsq_f64", 1 / sqrtl(a), ONE_MODE, .ulp = 0x1p29);
	UNARY(f64, "v_sqrt_f64", sqrtl(a), ONE_MODE, .ulp = 0x1p29);
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(sums_and_products_round_as_the_mode_says),
		CHECKS(mad_rounds_twice_and_flushes),
		CHECKS(minima_and_maxima_follow_ieee_mode),
		CHECKS(ieee_2019_extremes_give_a_nan_for_any_nan),
		CHECKS(numbers_split_into_their_parts),
		CHECKS(conversions_round_and_saturate),
		CHECKS(fp16_ovfl_keeps_only_true_infinities),
		CHECKS(eight_bit_floats_convert_both_ways),
		CHECKS(comparisons_know_nans_and_denormals),
		CHECKS(the_scalar_unit_computes_floats_too),
		CHECKS(cube_coordinates_depend_on_the_face),
		CHECKS(approximations_stay_within_the_stated_error),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
