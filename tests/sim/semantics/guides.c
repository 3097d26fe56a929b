/*
 * Rules that AMD's instruction set guides give in prose, each with results that were worked out
 * from its words. A test names the section, or the other source that it has.
 */
#include "rig/examples.h"

/* Memory starts as the first source. The atomic has the second, and what it leaves is the result.
 */
#define IN_LDS(atomic)                                                 \
	"ds_write_b64 OWN_SLOT, v[0:1]\nwait_for_memory\n" atomic "\n" \
	"ds_read_b64 v[6:7], OWN_SLOT"
#define DS(name) IN_LDS(name " OWN_SLOT, v2")
#define DS_64(name) IN_LDS(name " OWN_SLOT, v[2:3]")
#define IN_MEMORY(code)                                                         \
	"global_store_dwordx2 OWN_SLOT, v[0:1], MEMORY\nwait_for_memory\n" code \
	"\nwait_for_memory\nglobal_load_dwordx2 v[6:7], OWN_SLOT, MEMORY"
#define GLOBAL(name) IN_MEMORY(name " OWN_SLOT, v2, MEMORY")

/* A descriptor of all of MEMORY, whose last word is the third source. */
#define DESCRIPTOR \
	"s_mov_b64 s[0:1], MEMORY\ns_mov_b32 s2, 512\nv_readfirstlane_b32 s3, v4\ns_mov_b32 s4, 0\n"
#define BUFFER ", OWN_SLOT, s[0:3], s4 "
#define LOAD(instruction, format)                                                                 \
	"global_store_dwordx2 OWN_SLOT, v[0:1], MEMORY\nwait_for_memory\n" DESCRIPTOR instruction \
		BUFFER format " offen"
#define STORE(instruction) IN_MEMORY(DESCRIPTOR instruction BUFFER "offen")
#define STORE_A_TO_D                                                                            \
	"v_mov_b32 v8, 0xa\nv_mov_b32 v9, 0xb\nv_mov_b32 v10, 0xc\nv_mov_b32 v11, 0xd\n" STORE( \
		"buffer_store_format_xyzw v[8:11]")

/* The last word of a descriptor: DST_SEL in octal with X last, and the format. */
#define XYZW 07654
#define GFX9_WORD(selects, data, number) ((selects) | (number) << 12 | (data) << 15)
#define RDNA_WORD(selects, format) ((selects) | (format) << 12 | 3 << 28)

/* From "Buffer Resource" in the Vega guide, and from the table of formats in RDNA3's. */
enum {
	DATA_32 = 4,
	DATA_16_16 = 5,
	DATA_8_8_8_8 = 10,
	NUMBER_UINT = 4,
	NUMBER_FLOAT = 7,
	FORMAT_8_USCALED = 3,
	FORMAT_8_UINT = 5,
	FORMAT_16_FLOAT = 13,
	FORMAT_8_8_UINT = 18,
	FORMAT_32_UINT = 20,
	FORMAT_2_10_10_10_SNORM = 37,
	FORMAT_8_8_8_8_UINT = 46,
	FORMAT_32_32_UINT = 48,
	FORMAT_32_32_32_UINT = 58
};

/* clang-format off */
/* "Float Memory Atomics". 0x00800000 is the smallest normal float. */
EXAMPLES_IF(true, float_atomics_in_lds_flush_by_mode_and_never_round_by_it,
	ROW(DS("ds_add_f32"), 0xf0, 0x00800001, 0x00800000, 0x00000001),
	ROW(DS("ds_add_f32"), 0xe0, 0x00800000, 0x00800000, 0x00000001),
	ROW(DS("ds_add_f32"), 0xe0, 0x80000001, 0x00800000, 0x80800001),
	ROW(DS("ds_add_f32"), 0xd0, 0x80000000, 0x00800000, 0x80800001),
	ROW(DS("ds_add_f32"), 0xf1, 0x3f800000, 0x3f800000, 0x00800000),
	ROW(DS("ds_max_f32"), 0xf0, 0x00000002, 0x00000001, 0x00000002),
	ROW(DS("ds_min_f32"), 0xf0, 0x80000000, 0x00000000, 0x80000000),
	ROW(DS("ds_max_f32"), 0xf0, 0x00000000, 0x00000000, 0x80000000))

EXAMPLES_IF(true, an_atomic_sum_gives_its_first_nan_made_quiet,
	ROW(DS("ds_add_f32"), 0xf0, 0x7fc00001, 0x7f800001, 0xffc00002),
	ROW(DS("ds_add_f32"), 0xf0, 0xffc00002, 0x3f800000, 0xff800002),
	ROW(DS("ds_add_f32"), 0xf0, 0xffc00000, 0x7f800000, 0xff800000))

EXAMPLES_IF(gpu < GFX12, before_gfx12_atomic_min_and_max_give_a_signalling_nan_or_an_unflushed_source,
	ROW(DS("ds_min_f32"), 0xf0, 0x7fc00001, 0x3f800000, 0x7f800001),
	ROW(DS("ds_max_f32"), 0xf0, 0x7fc00001, 0x7f800001, 0x3f800000),
	ROW(DS("ds_max_f32"), 0xf0, 0x3f800000, 0x7fc00001, 0x3f800000),
	ROW(DS_64("ds_min_f64"), 0xf0, 0x7ff8000000000001, 0, 0x7ff0000000000001),
	ROW(DS("ds_max_f32"), 0xe0, 0x00000002, 0xbf800000, 0x00000002))

EXAMPLES_IF(gpu == GFX12, on_gfx12_atomic_min_and_max_give_a_flushed_number,
	ROW(DS("ds_min_num_f32"), 0xf0, 0x3f800000, 0x3f800000, 0x7f800001),
	ROW(DS("ds_max_num_f32"), 0xf0, 0x7fc00002, 0x7fc00001, 0x7f800002),
	ROW(DS("ds_max_num_f32"), 0xe0, 0x00000000, 0xbf800000, 0x00000002),
	ROW(GLOBAL("global_atomic_max_num_f32"), 0x00, 0x00000002, 0xbf800000, 0x00000002))

EXAMPLES_IF(gpu <= GFX10, a_compare_and_store_of_floats_flushes_what_it_compares_and_stores,
	ROW(IN_LDS("ds_cmpst_f32 OWN_SLOT, v2, v4"), 0xf0, 0x00000001, 0x00000001, 0x00000002, 0x80000003),
	ROW(IN_LDS("ds_cmpst_f32 OWN_SLOT, v2, v4"), 0xe0, 0x80000000, 0x00000001, 0x00000002, 0x80000003))

EXAMPLES_IF(gpu_is_within(GFX942, GFX950) || gpu == GFX12, atomic_sums_of_halves_flush_by_mode_only_in_lds,
	ROW(DS("ds_pk_add_f16"), 0xf0, 0x7e010401, 0x7c010400, 0x3c000001),
	ROW(DS("ds_pk_add_f16"), 0x30, 0x7e010400, 0x7c010400, 0x3c000001),
	ROW(DS("ds_pk_add_bf16"), 0xf0, 0xffc14000, 0x3f803f80, 0xff813f80),
	ROW(GLOBAL("global_atomic_pk_add_f16"), 0x00, 0x00000401, 0x00000400, 0x00000001))

EXAMPLES_IF(gpu_is_within(GFX908, GFX90A), until_gfx90a_an_atomic_sum_in_memory_flushes_its_sources,
	ROW(GLOBAL("global_atomic_add_f32"), 0xf0, 0x00800000, 0x00800000, 0x00000001))

/* LLVM relies on it since its pull request 96443. */
EXAMPLES_IF(gpu >= GFX942 && gpu != GFX10, from_gfx942_on_an_atomic_sum_in_memory_keeps_denormals,
	ROW(GLOBAL("global_atomic_add_f32"), 0x00, 0x00800001, 0x00800000, 0x00000001))

/* "Buffer Data". 0x3f803fff lies just below the half 0x3c02. */
EXAMPLES_IF(gpu <= GFX950, buffer_formats_follow_the_selects_and_cut_a_float_to_a_half,
	ROW(LOAD("buffer_load_format_d16_x v6", ""), 0xf0, 0x3c01, 0x3f803fff, 0, GFX9_WORD(XYZW, DATA_32, NUMBER_FLOAT)),
	ROW(LOAD("tbuffer_load_format_xyzw v[4:7]", "format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT]"), 0xf0, 0, 7, 0, GFX9_WORD(XYZW, DATA_32, NUMBER_UINT)),
	ROW(LOAD("tbuffer_load_format_x v6", "format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT]"), 0xf0, 7, 7, 0, GFX9_WORD(XYZW, DATA_32, NUMBER_UINT)),
	ROW(LOAD("tbuffer_load_format_x v6", "format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT]"), 0xf0, 0, 7, 0, GFX9_WORD(XYZW, 0, NUMBER_UINT)),
	ROW(STORE("buffer_store_format_xy v[2:3]"), 0xf0, 0x00010002, 0, 0x200000001, GFX9_WORD(00045, DATA_16_16, NUMBER_UINT)),
	ROW(STORE("buffer_store_format_xy v[2:3]"), 0xf0, 0x01050700, 0, 0x700000005, GFX9_WORD(01456, DATA_8_8_8_8, NUMBER_UINT)))

/* "Unbound Resources". gfx9 too finds a data format in the first word, and none in the others. */
EXAMPLES_IF(true, a_descriptor_without_a_data_format_reaches_no_memory,
	ROW(LOAD("buffer_load_dword v6", ""), 0xf0, 7, 7, 0, RDNA_WORD(XYZW, FORMAT_32_UINT)),
	ROW(LOAD("buffer_load_dword v6", ""), 0xf0, 0, 7, 0, RDNA_WORD(XYZW, 0)),
	ROW(STORE("buffer_store_dword v2"), 0xf0, 7, 7, 9, RDNA_WORD(XYZW, 0)))

/* What AMD reports of gfx1100 and gfx1201 (ROCm/rocm-systems, rocjitsu's buffer_format.cpp). */
EXAMPLES_IF(gpu >= GFX11, buffer_formats_depart_from_the_guides_as_was_measured,
	ROW(LOAD("buffer_load_format_xy v[6:7]", ""), 0xf0, 0x700000007, 7, 0, RDNA_WORD(XYZW, FORMAT_32_UINT)),
	ROW(STORE("buffer_store_format_x v2"), 0xf0, 0x3c01, 0, 0x3f803fff, RDNA_WORD(XYZW, FORMAT_16_FLOAT)),
	ROW(STORE("buffer_store_format_x v2"), 0xf0, 0xff, 0, 0x3f800000, RDNA_WORD(XYZW, FORMAT_8_USCALED)),
	ROW("v_mov_b32 v11, v2\n" STORE("buffer_store_format_xyzw v[8:11]"), 0xf0, 0x40000000, 0, 0x3f000000, RDNA_WORD(XYZW, FORMAT_2_10_10_10_SNORM)))

EXAMPLES_IF(gpu_is_within(GFX11, GFX115), gfx11_stores_0_for_a_missing_component,
	ROW(STORE("buffer_store_format_x v2"), 0xf0, 0x000000007, 0x100000001, 7, RDNA_WORD(XYZW, FORMAT_32_32_UINT)))

EXAMPLES_IF(gpu == GFX12, gfx12_stores_the_first_component_for_a_missing_one,
	ROW(STORE("buffer_store_format_x v2"), 0xf0, 0x700000007, 0x100000001, 7, RDNA_WORD(XYZW, FORMAT_32_32_UINT)))

/* The same source has the rule that AMD found by trying every select on gfx1201. */
EXAMPLES_IF(gpu >= GFX11, a_store_knows_only_some_orders_of_selects,
	ROW(STORE_A_TO_D, 0xf0, 0x0a, 0, 0, RDNA_WORD(00004, FORMAT_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0d, 0, 0, RDNA_WORD(00040, FORMAT_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0b0a, 0, 0, RDNA_WORD(01054, FORMAT_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0a0b, 0, 0, RDNA_WORD(01045, FORMAT_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0d0a, 0, 0, RDNA_WORD(XYZW, FORMAT_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0a0d, 0, 0, RDNA_WORD(04445, FORMAT_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0d0a, 0, 0, RDNA_WORD(04005, FORMAT_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0d0a0b0c, 0, 0, RDNA_WORD(07456, FORMAT_8_8_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x010a0b0a, 0, 0, RDNA_WORD(01454, FORMAT_8_8_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0a0b0c0d, 0, 0, RDNA_WORD(04567, FORMAT_8_8_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0d0d0d01, 0, 0, RDNA_WORD(01444, FORMAT_8_8_8_8_UINT)),
	ROW(STORE_A_TO_D, 0xf0, 0x0c0b0a0d, 0, 0, RDNA_WORD(04765, FORMAT_8_8_8_8_UINT)),
	ROW("v_lshlrev_b32 OWN_SLOT, 1, OWN_SLOT\nv_and_b32 OWN_SLOT, 255, OWN_SLOT\n" STORE_A_TO_D, 0xf0, 0xc0000000b, 0, 0, RDNA_WORD(00465, FORMAT_32_32_32_UINT)))

/* V_MIN_F32 and its kin in the Vega, CDNA and RDNA2 guides. */
EXAMPLES_IF(gpu <= GFX10, before_gfx11_min_and_max_give_the_second_of_two_nans,
	ROW("v_min_f32" TWO, 0x2f0, 0xffc00002, 0x7fc00001, 0xffc00002),
	ROW("v_max_f32" TWO, 0x0f0, 0x7f800002, 0x7f800001, 0x7f800002),
	ROW("v_max_f32" TWO, 0x2f0, 0x7fc00001, 0x7f800001, 0x7f800002),
	ROW("v_max_f64 v[6:7], v[0:1], v[2:3]", 0x2f0, 0x7ff8000000000002, 0x7ff8000000000001, 0x7ff8000000000002),
	ROW("v_min_f16" TWO, 0x2f0, 0x7e02, 0x7e01, 0x7e02),
	ROW("v_pk_max_f16" TWO, 0x2f0, 0x7e047e02, 0x7e037e01, 0x7e047e02),
	ROW("v_med3_f32" THREE, 0x2f0, 0x7fc00003, 0x7fc00001, 0x7fc00002, 0x7fc00003))

/* By the rules of AMD's emulator (rocjitsu's division.h), which flushes a result that vanishes. */
EXAMPLES_IF(true, a_denormal_quotient_of_any_width_is_passed_on,
	ROW("v_div_fixup_f64 v[6:7], v[0:1], v[2:3], v[4:5]", 0x30, 0x8000000000000001, 1, 0x3ff0000000000000, 0xbff0000000000000),
	ROW("v_div_fixup_f16" THREE, 0x30, 0x0001, 0x0001, 0x3c00, 0x3c00),
	ROW("v_div_fixup_f32" THREE, 0xd2, 0x80000000, 0x7fc00000, 0x7b800000, 0x8d800000))

/* By the rules of AMD's emulator (rocjitsu's cube.h). */
EXAMPLES_IF(true, cube_maps_take_denormals_for_zero_and_yet_copy_them,
	ROW("v_cubeid_f32" THREE, 0xf0, 0x40800000, 0x00000003, 0x00000002, 0x80000001),
	ROW("v_cubesc_f32" THREE, 0x00, 0x00000003, 0x00000003, 0, 0x3f800000),
	ROW("v_cubetc_f32" THREE, 0x00, 0x80000002, 0, 0x00000002, 0x3f800000),
	ROW("v_cubema_f32" THREE, 0xf0, 0x00000000, 0, 0, 0x807fffff),
	ROW("v_cubema_f32" THREE, 0xf2, 0x80000000, 0, 0, 0x807fffff),
	ROW("v_cubema_f32" THREE, 0xf0, 0x7f800000, 0x7f000000, 0, 0),
	ROW("v_cubema_f32" THREE, 0xf1, 0xff7fffff, 0xff000000, 0, 0),
	ROW("v_cubeid_f32" THREE, 0xf0, 0x00000000, 0xffc00000, 0x3f800000, 0x40000000),
	ROW("v_cubetc_f32" THREE, 0x2f0, 0xffc00001, 0x3f800000, 0x7f800001, 0),
	ROW("v_cubeid_f32" THREE " mul:2", 0x0f0, 0x41000000, 0, 0, 0x3f800000))

EXAMPLES_IF(gpu < GFX12, before_gfx12_cube_maps_pass_a_signalling_nan_outside_ieee_mode,
	ROW("v_cubema_f32" THREE, 0x0f0, 0x7f800001, 0x7f800001, 0, 0))

/* V_MULLIT_F32 in the RDNA3 and RDNA4 guides. */
EXAMPLES_IF(gpu >= GFX10, the_product_for_lighting_is_the_least_float_where_there_is_no_light,
	ROW("v_mullit_f32" THREE, 0xf0, 0x40c00000, 0x40000000, 0x40400000, 0x3f800000),
	ROW("v_mullit_f32" THREE, 0xf0, 0xff7fffff, 0x40000000, 0x40400000, 0),
	ROW("v_mullit_f32" THREE, 0xf0, 0xff7fffff, 0x40000000, 0x40400000, 0x7fc00000),
	ROW("v_mullit_f32" THREE, 0xf0, 0xff7fffff, 0x3f000000, 0xff7fffff, 0x3f800000),
	ROW("v_mullit_f32" THREE, 0xf0, 0xff7fffff, 0, 0xff800000, 0x3f800000),
	ROW("v_mullit_f32" THREE, 0xf0, 0xff7fffff, 0x40000000, 0x7fc00000, 0x3f800000),
	ROW("v_mullit_f32" THREE, 0xf0, 0x00000000, 0, 0x7f800000, 0x3f800000))

/* "Inline Constants with Packed Math". LLVM 22 encodes 0x40004000 for v_pk_fmac_f16 as 2.0. */
EXAMPLES_IF(gpu >= GFX11, packed_sources_and_constants_reach_the_right_halves,
	ROW("v_pk_fmac_f16 v6, 2.0, v2", 0xf0, 0x46004000, 0, 0x42003c00),
	ROW("v_pk_fmac_f16 v6, 0x3e00, v2", 0xf0, 0x00003e00, 0, 0x42003c00),
	ROW("v_dot2_bf16_bf16 v6, v0, v2, 2.0", 0xf0, 0x4040, 0x3f80, 0x3f80),
	ROW("v_dot4_u32_u8" THREE, 0xf0, 1 + 2 * 16, 0x04030201, 0x00001001),
	/* LLVM does not assemble OP_SEL here: v_dot4_u32_u8 v6, v0 or 5, v2, v4 op_sel:[1,0,0] */
	ROW(".long 0xcc174806, 0x1c120500", 0xf0, 3 + 4 * 16, 0x04030201, 0x00001001),
	ROW(".long 0xcc174806, 0x1c120485", 0xf0, 5, 0, 0x00001001))

EXAMPLES_IF(gpu == GFX10, before_gfx11_an_inline_constant_is_a_low_half,
	ROW("v_pk_fmac_f16 v6, 2.0, v2", 0xf0, 0x00004000, 0, 0x42003c00))

/* V_CVT_SR_FP8_F32 in the CDNA3 guide. 0x3f880000 lies halfway between 0x40 and 0x41. */
EXAMPLES_IF(gpu == GFX942, stochastic_rounding_takes_the_high_bits_of_the_seed,
	ROW("v_cvt_sr_fp8_f32" TWO, 0xf0, 0x41, 0x3f880000, 0x80000000),
	ROW("v_cvt_sr_fp8_f32" TWO, 0xf0, 0x40, 0x3f880000, 0x7fffffff))
/* clang-format on */

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(float_atomics_in_lds_flush_by_mode_and_never_round_by_it),
		CHECKS(an_atomic_sum_gives_its_first_nan_made_quiet),
		CHECKS(before_gfx12_atomic_min_and_max_give_a_signalling_nan_or_an_unflushed_source),
		CHECKS(on_gfx12_atomic_min_and_max_give_a_flushed_number),
		CHECKS(a_compare_and_store_of_floats_flushes_what_it_compares_and_stores),
		CHECKS(atomic_sums_of_halves_flush_by_mode_only_in_lds),
		CHECKS(until_gfx90a_an_atomic_sum_in_memory_flushes_its_sources),
		CHECKS(from_gfx942_on_an_atomic_sum_in_memory_keeps_denormals),
		CHECKS(buffer_formats_follow_the_selects_and_cut_a_float_to_a_half),
		CHECKS(a_descriptor_without_a_data_format_reaches_no_memory),
		CHECKS(buffer_formats_depart_from_the_guides_as_was_measured),
		CHECKS(gfx11_stores_0_for_a_missing_component),
		CHECKS(gfx12_stores_the_first_component_for_a_missing_one),
		CHECKS(a_store_knows_only_some_orders_of_selects),
		CHECKS(before_gfx11_min_and_max_give_the_second_of_two_nans),
		CHECKS(a_denormal_quotient_of_any_width_is_passed_on),
		CHECKS(cube_maps_take_denormals_for_zero_and_yet_copy_them),
		CHECKS(before_gfx12_cube_maps_pass_a_signalling_nan_outside_ieee_mode),
		CHECKS(the_product_for_lighting_is_the_least_float_where_there_is_no_light),
		CHECKS(packed_sources_and_constants_reach_the_right_halves),
		CHECKS(before_gfx11_an_inline_constant_is_a_low_half),
		CHECKS(stochastic_rounding_takes_the_high_bits_of_the_seed),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
