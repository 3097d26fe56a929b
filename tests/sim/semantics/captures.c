/*
 * Edge cases against the bits that real cards gave. The values are a choice from AMD's captures on
 * a Radeon Pro W7900 (gfx1100) and on gfx1201 (ROCm/rocm-systems, emulation/rocjitsu/tests:
 * valu_fp_mode_test.cpp, division_test.cpp and fixtures/float_dot; MIT licence). Those of
 * v_div_scale are from tinygrad's test/amd/hw, whose authors check them on RDNA3 cards; the bits of
 * its NaN are those of AMD's division.h.
 */
#include "rig/examples.h"

#define ON_GFX11(...) EXAMPLES_IF(gpu_is_within(GFX11, GFX115), __VA_ARGS__)
#define ON_GFX12(...) EXAMPLES_IF(gpu == GFX12, __VA_ARGS__)
#define ON_BOTH(...) EXAMPLES_IF(gpu >= GFX11, __VA_ARGS__)

/* clang-format off */
ON_GFX11(a_result_is_tiny_before_it_is_rounded_as_a_denormal,
	ROW("v_mul_f32" TWO, 0x00, 0x00000000, 0x00800000, 0x3f7fffff),
	ROW("v_mul_f32" TWO, 0x12, 0x80000000, 0x80800000, 0x3f7fffff),
	ROW("v_mul_f32" TWO, 0x20, 0x00800000, 0x00800000, 0x3f7fffff),
	ROW("v_fma_f16" THREE, 0x44, 0x0000, 0x0001, 0x03ff, 0x03ff),
	ROW("v_fma_dx9_zero_f32" THREE, 0x30, 0x00000000, 0x80800000, 0x33800000, 0x00800000),
	ROW("v_fma_dx9_zero_f32" THREE, 0x30, 0x00800000, 0x80800000, 0x33000000, 0x00800000),
	ROW("v_fma_dx9_zero_f32" THREE, 0xf0, 0x00000000, 0x00000001, 0x4b000000, 0),
	ROW("v_fma_dx9_zero_f32" THREE, 0x30, 0x00000000, 0x80000000, 0x3f800000, 0x80000000))

ON_GFX11(output_modifiers_come_after_rounding_and_flushing,
	ROW("v_rcp_f32_e64" ONE " mul:2", 0x0f0, 0x40000000, 0x3f800000),
	ROW("v_cos_f32_e64" ONE " mul:2", 0x0f0, 0x40000000, 0),
	ROW("v_log_f32_e64" ONE " mul:4", 0x2f0, 0x40000000, 0x40800000),
	ROW("v_exp_f32_e64" ONE " mul:2", 0x0f3, 0x7f800000, 0x42fe0000),
	ROW("v_exp_f32_e64" ONE " div:2", 0x0f0, 0x00000000, 0xc2fc0000),
	ROW("v_exp_f16_e64" ONE " mul:4", 0x0f0, 0x0200, 0xcb80),
	ROW("v_fma_f16" THREE " mul:4", 0x00, 0x0000, 0x0400, 0x3800, 0),
	ROW("v_fma_f16" THREE " mul:4", 0x00, 0x0000, 0x0400, 0xb800, 0),
	ROW("v_fma_f16" THREE " div:2", 0x40, 0x8000, 0x0001, 0x3400, 0x8400),
	ROW("v_fma_f16" THREE " div:2", 0x4c, 0x0000, 0x0001, 0x3400, 0x8400),
	ROW("v_fma_f16" THREE " div:2", 0x44, 0x7c00, 0x0400, 0x0400, 0x7bff),
	ROW("v_add_f32_e64" TWO " div:2", 0x10, 0x80000000, 0x807fffff, 0x80800000),
	ROW("v_fma_dx9_zero_f32" THREE " mul:2", 0x30, 0x40800000, 0x3f800000, 0x3f800000, 0x3f800000),
	ROW(SATURATING "v_mul_f16_e64" TWO " div:2", 0x00, 0x77ff, 0x3e00, 0x7bff))

ON_GFX11(approximations_of_halves_saturate_and_round_to_nearest,
	ROW(SATURATING "v_rcp_f16" ONE, 0xc0, 0x7bff, 0x0000),
	ROW(SATURATING "v_rsq_f16" ONE, 0xc0, 0xfbff, 0x8000),
	ROW(SATURATING "v_log_f16" ONE, 0x30, 0xfbff, 0x0001),
	ROW(SATURATING "v_log_f16" ONE, 0xf0, 0x7c00, 0x7c00),
	ROW(SATURATING "v_exp_f16" ONE, 0xf0, 0x7bff, 0x4c00),
	ROW("v_exp_f16" ONE, 0xfc, 0x3c01, 0x11c5),
	ROW("v_exp_f16_e64" ONE " div:2", 0x3c, 0x7c00, 0x4c00),
	ROW("v_rcp_f16" ONE, 0xc0, 0x7401, 0x03ff),
	ROW("v_sin_f16" ONE, 0xc0, 0x0006, 0x0001))

ON_GFX11(the_first_nan_comes_out_and_is_quiet_only_in_ieee_mode,
	ROW("v_add_f32" TWO, 0x000, 0x7f801abc, 0x3f800000, 0x7f801abc),
	ROW("v_add_f32" TWO, 0x0f0, 0x7f801abc, 0x7f801abc, 0xffc00222),
	ROW("v_mul_f32" TWO, 0x2f0, 0x7fc01abc, 0x7f801abc, 0xffc00222),
	ROW("v_fma_dx9_zero_f32" THREE, 0x200, 0x7fc00111, 0x7fc00111, 0x7fc00222, 0x7fc00333),
	ROW("v_fma_dx9_zero_f32" THREE, 0x000, 0x7f800012, 0, 0x7f800000, 0x7f800012),
	ROW("v_fma_mix_f32" THREE, 0x000, 0x7f800012, 0x7f800012, 0x3f800000, 0x3f800000),
	ROW("v_fma_mixlo_f16" THREE, 0x000, 0xfe00, 0, 0x7f800000, 0x7fe9a000),
	ROW("v_fma_mixlo_f16" THREE, 0x000, 0x7e09, 0x7fc12000, 0x3f800000, 0x7fe9a000),
	ROW("v_fma_f16" THREE, 0x0c0, 0xfc12, 0x3c00, 0xfc12, 0x7e01),
	ROW("v_fma_f16" THREE, 0x200, 0xfe00, 0x0001, 0x7c00, 0x7e01),
	ROW("v_pk_min_f16" TWO, 0x0c0, 0x7c01, 0x7c01, 0xff80),
	ROW("v_pk_max_f16" TWO, 0x2c0, 0xfe02, 0x7fc1, 0xfc02),
	ROW("v_cvt_f64_f32 v[6:7], v0", 0x0f0, 0x7ff42468a0000000, 0x7fa12345),
	ROW("v_cvt_f64_f32 v[6:7], v0", 0x2f0, 0x7ffc2468a0000000, 0x7fa12345),
	ROW("v_rsq_f32" ONE, 0x000, 0x7f800001, 0x7f800001),
	ROW("v_log_f32" ONE, 0x2f0, 0xffc00000, 0xbf800000),
	ROW("v_log_f32_e64" ONE " clamp", 0x0f0, 0x7f800123, 0x7f800123),
	ROW("v_sqrt_f16_e64" ONE " mul:2", 0x000, 0x7c01, 0x7c01))

#define DOT(type, expected, ...) ROW("v_dot2_f32_" #type THREE, MODE_DEFAULT, expected, __VA_ARGS__)

ON_GFX11(dot_products_are_summed_on_a_grid_in_ones_complement,
	DOT(f16, 0x34000000, 0x3c003c00, 0x3c003c00, 0xc0000000),
	DOT(f16, 0x425c0001, 0x48004200, 0x44004800, 0xbf800000),
	DOT(f16, 0x3f7fffc0, 0x4800c800, 0x48004800, 0x3f800000),
	DOT(f16, 0x3f7fffff, 0x3c00bc00, 0x3c000000, 0x00000000),
	DOT(f16, 0x3f800001, 0x3c003c00, 0x3c000000, 0x80000000),
	DOT(f16, 0x00800000, 0x80008000, 0x3c003c00, 0x00800000),
	DOT(f16, 0xa7880000, 0x00000001, 0x3c008001, 0x00000000),
	DOT(f16, 0xc2886106, 0x058ef3f3, 0x2b241c4a, 0xb8eed486),
	DOT(f16, 0x2c800000, 0x84950495, 0x3d283d28, 0x80000000),
	DOT(f16, 0xffc12345, 0x3c003c00, 0x3c003c00, 0xff812345),
	DOT(f16, 0xffc00a3d, 0x7c007e01, 0x00003c00, 0x7fc12345),
	DOT(f16, 0xffc00000, 0xfc007c00, 0x3c003c00, 0x7fc12345),
	DOT(f16, 0xff800000, 0x8000fc00, 0x04013c00, 0x00800000),
	DOT(bf16, 0x5d504185, 0xc395629b, 0xd9633359, 0xdc60025c),
	DOT(bf16, 0xd0bfbe00, 0x058ef3f3, 0x2b241c4a, 0xb8eed486),
	DOT(bf16, 0xff800000, 0xff7f7f7f, 0x7f7f7f7f, 0x00000000),
	DOT(bf16, 0xfe000000, 0xce354e35, 0x7bfd7bfd, 0x00000000),
	DOT(bf16, 0x00800000, 0x00800080, 0x3f003f00, 0x00000000),
	DOT(bf16, 0x00000000, 0x00000001, 0x3f804980, 0x00000000),
	DOT(bf16, 0x00000000, 0xafb72fb7, 0x0d170d17, 0x00000000),
	ROW("v_dot2_f16_f16" THREE, MODE_DEFAULT, 0x6402, 0x3e006400, 0x3c003c00, 0x8001))

#define SCALE(expected, flag, ...) \
	{ "v_div_scale_f32 v6, VCC, v0, v2, v4", MODE_DEFAULT, { __VA_ARGS__ }, expected, .vcc = (flag) }

ON_GFX11(division_goes_by_exponent_fields,
	SCALE(0x40000000, false, 0x40000000, 0x40800000, 0x40000000),
	SCALE(0xffc00000, true, 0x3f800000, 0, 0x3f800000),
	SCALE(0xffc00000, true, 0, 0x3f800000, 0),
	SCALE(0x5f800000, true, 0x3f800000, 0x3f800000, 0x7f7fffff),
	SCALE(0x20800000, true, 0x00800000, 0x3f800000, 0x00800000),
	SCALE(0x3f800000, true, 0x3f800000, 0x7f000000, 0x3f800000),
	ROW("v_div_scale_f64 v[6:7], VCC, v[0:1], v[0:1], v[0:1]", 0x0f0, 0x7ff19bde510b2fa8, 0x7ff19bde510b2fa8),
	ROW("v_div_fixup_f16" THREE, 0xf4, 0xfbff, 0x7c00, 0xbc00, 0x3c00),
	ROW("v_div_fixup_f16" THREE, 0xf0, 0xfe00, 0xc200, 0, 0))

#define NEAR(instruction, bound, expected, source) \
	{ instruction ONE, MODE_DEFAULT, { source }, expected, .ulp = (bound) }

ON_BOTH(approximations_are_within_the_stated_ulp_of_a_card,
	NEAR("v_sin_f32", 5, 0x3f3504f4, 0x3e000000),
	NEAR("v_sin_f32", 5, 0x3c06c500, 0x3aab9885),
	NEAR("v_sin_f32", 5, 0x3f0e9072, 0x3dc084ad),
	NEAR("v_cos_f32", 5, 0x3f7853c7, 0x3d2001fb),
	NEAR("v_cos_f32", 5, 0x37c2c761, 0x3e7fff08),
	NEAR("v_cos_f32", 5, 0x390ef149, 0x3e7ffa50),
	NEAR("v_exp_f32", 1, 0x3acecc1e, 0xc114ed44),
	NEAR("v_exp_f32", 1, 0x3f800004, 0x35500000),
	NEAR("v_exp_f32", 1, 0x3fd7453e, 0x3f40006f),
	NEAR("v_exp_f32", 1, 0x7f7fffa7, 0x42ffffff),
	NEAR("v_log_f32", 1, 0xbf425164, 0x3f174424))

ON_BOTH(the_end_of_a_division_flushes_its_operands_but_not_its_quotient,
	ROW("v_div_fixup_f32" THREE, 0xc0, 0x00000001, 0x00000001, 0x3f800000, 0x3f800000),
	ROW("v_div_fixup_f32" THREE, 0xd0, 0x00000001, 0x00000001, 0x3f800000, 0x3f800000),
	ROW("v_div_fixup_f32" THREE, 0xe0, 0x00000001, 0x00000001, 0x3f800000, 0x3f800000),
	ROW("v_div_fixup_f32" THREE, 0xe0, 0x00000000, 0x3f800000, 0x3f800000, 0x00000001),
	ROW("v_div_fixup_f32" THREE, 0xd0, 0x3f800000, 0x3f800000, 0x3f800000, 0x00000001),
	ROW("v_div_fixup_f32" THREE, 0xf2, 0x80000001, 0x7fc00000, 0x7b800000, 0x8d800000))

ON_GFX12(gfx12_always_scales_and_makes_nans_quiet,
	ROW("v_add_f32" TWO, 0x00, 0x7fc01abc, 0x3f800000, 0x7f801abc),
	ROW("v_log_f16_e64" ONE " clamp", 0x30, 0x0000, 0xfc01),
	ROW("v_exp_f16_e64" ONE " mul:4", 0xf0, 0x0000, 0xcb80),
	ROW("v_rcp_f16_e64" ONE " mul:4", 0xff, 0x7c00, 0x0400),
	ROW("v_trunc_f16_e64" ONE " mul:4", 0xff, 0x7bff, 0x7bff),
	ROW("v_max_num_f32_e64" TWO " mul:2", 0xf0, 0x00000000, 0x80000000, 0x80000000),
	ROW("v_min_num_f32" TWO, 0xf0, 0x7fc00001, 0x7f800001, 0x7fc00000),
	ROW("v_med3_num_f32" THREE, 0xf0, 0x80000000, 0x80000000, 0, 0x80000000),
	ROW("v_pack_b32_f16" TWO, 0x30, 0x00007e01, 0x31d27c01, 0x31a90000),
	ROW("v_pack_b32_f16" TWO " op_sel:[1,1,0]", 0xf0, 0xff62a683, 0xa6830100, 0xfd620000))

ON_GFX12(min_and_max_give_the_first_nan_and_flush_only_their_sources,
	ROW("v_maximum_f32" TWO, 0xf0, 0xffc00000, 0xffc00000, 0x7f800001),
	ROW("v_minimum_f32" TWO, 0xf0, 0x7fc00001, 0x00000001, 0x7f800001),
	ROW("v_maximum_f32" TWO, 0x20, 0x00000000, 0x00000001, 0),
	ROW("v_maximum_f32" TWO, 0x10, 0x00000001, 0x00000001, 0))

ON_GFX12(conversions_round_and_flush_by_the_right_field_of_mode,
	ROW("v_cvt_pk_u8_f32" THREE, 0xf0, 2, 0x3fc00000),
	ROW("v_cvt_pk_u8_f32" THREE, 0xf6, 1, 0x3fc00000),
	ROW("v_cvt_pk_u8_f32" THREE, 0xf9, 1, 0x3f000000),
	ROW("v_cvt_f32_i32" ONE, 0xf9, 0xceffffff, 0x80000001),
	ROW("v_cvt_f16_u16" ONE, 0xf9, 0x77ff, 0x7fff),
	ROW("v_cvt_f16_f32" ONE, 0x30, 0x0000, 0x387fc000),
	ROW("v_cvt_f16_f32" ONE, 0xf6, 0x3c01, 0x3f800001),
	ROW("v_cvt_f32_f64 v6, v[0:1]", 0xc0, 0x00000000, 0x380fffffe0000000),
	ROW("v_cvt_floor_i32_f32" ONE, 0xc0, 0x00000000, 0x80000001),
	ROW("v_cvt_norm_i16_f16" ONE, 0xc0, 0xfffe, 0x83ff),
	ROW("v_cvt_sr_fp8_f32" TWO, 0xf0, 0x01, 0x384b85fd, 0xffffffff))
/* clang-format on */

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(a_result_is_tiny_before_it_is_rounded_as_a_denormal),
		CHECKS(output_modifiers_come_after_rounding_and_flushing),
		CHECKS(approximations_of_halves_saturate_and_round_to_nearest),
		CHECKS(the_first_nan_comes_out_and_is_quiet_only_in_ieee_mode),
		CHECKS(dot_products_are_summed_on_a_grid_in_ones_complement),
		CHECKS(division_goes_by_exponent_fields),
		CHECKS(the_end_of_a_division_flushes_its_operands_but_not_its_quotient),
		CHECKS(approximations_are_within_the_stated_ulp_of_a_card),
		CHECKS(gfx12_always_scales_and_makes_nans_quiet),
		CHECKS(min_and_max_give_the_first_nan_and_flush_only_their_sources),
		CHECKS(conversions_round_and_flush_by_the_right_field_of_mode),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
