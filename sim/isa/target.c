/* The targets. Features are those of LLVM's AMDGPU.td and AMDGPUUsage.rst, and what concerns
 * traps and saves is from ROCdbgapi's architecture.cpp and Linux's kfd_queue.c. */
#include "isa/target.h"
#include "isa/wave.h"

#include <stddef.h>
#include <string.h>

static const struct family gfx9 = {
	.vm_count_low = { 0, 4 },
	.vm_count_high = { 14, 2 },
	.lgkm_count = { 8, 4 },
	.ds_gds = { 16, 1 },
	.flat_glc = { 16, 1 },
	.buffer_offen = { 12, 1 },
	.buffer_idxen = { 13, 1 },
	.buffer_lds = { 16, 1 },
	.smem_glc = { 16, 1 },
	.smem_offset = { 32, 21 },
	.trap_id = { 48, 8 },
	.buffer_swizzle = { 31, 1 },
	.vop3_of_vop1 = 320,
	.simd_sgprs = 800,
	.sharing_units = 1,
	.m0_operand = 124,
	.flat_offset_bits = 13,
	.vgpr_size_shift = 8,
	.message_bits = 4,
	.has_sdwa = true,
	.has_gpr_index = true,
	.cmpx_writes_mask = true,
	.stores_count_as_vm = true,
	.m0_needs_wait_state = true,
	.saves_ib_status = true,
};

static const struct family gfx10 = {
	.vm_count_low = { 0, 4 },
	.vm_count_high = { 14, 2 },
	.lgkm_count = { 8, 6 },
	.ds_gds = { 17, 1 },
	.flat_glc = { 16, 1 },
	.buffer_offen = { 12, 1 },
	.buffer_idxen = { 13, 1 },
	.buffer_lds = { 16, 1 },
	.smem_glc = { 16, 1 },
	.smem_offset = { 32, 21 },
	.trap_id = { 48, 8 },
	.buffer_swizzle = { 31, 1 },
	.vop3_of_vop1 = 384,
	.sharing_units = 2,
	.m0_operand = 124,
	.null_operand = 125,
	.flat_offset_bits = 12,
	.vgpr_size_shift = 8,
	.message_bits = 4,
	.has_wave32 = true,
	.permutes_by_halves = true,
	.has_sdwa = true,
	.has_vop3_literal = true,
	.keeps_other_half = true,
	.has_row_share = true,
	.has_scaled_packed_formats = true,
	.has_unified_formats = true,
};

static const struct family gfx11 = {
	.vm_count_low = { 10, 6 },
	.lgkm_count = { 4, 6 },
	.ds_gds = { 17, 1 },
	.flat_glc = { 14, 1 },
	.buffer_offen = { 54, 1 },
	.buffer_idxen = { 55, 1 },
	.smem_glc = { 14, 1 },
	.smem_offset = { 32, 21 },
	.trap_id = { 48, 8 },
	.buffer_swizzle = { 30, 2 },
	.vop3_of_vop1 = 384,
	.sharing_units = 2,
	.m0_operand = 125,
	.null_operand = 124,
	.flat_offset_bits = 13,
	.vgpr_size_shift = 12,
	.message_bits = 8,
	.has_wave32 = true,
	.permutes_by_halves = true,
	.has_vop3_literal = true,
	.has_vop3_dpp = true,
	.has_register_halves = true,
	.keeps_other_half = true,
	.has_d16_hazard = true,
	.has_returning_messages = true,
	.has_row_share = true,
	.has_unified_formats = true,
};

static const struct family gfx12 = {
	.vm_count_low = { 8, 6 },
	.lgkm_count = { 0, 6 },
	.smem_scope = { 21, 2 },
	.smem_offset = { 32, 24 },
	.trap_id = { 60, 4 },
	.buffer_swizzle = { 30, 2 },
	.vop3_of_vop1 = 384,
	.sharing_units = 2,
	.m0_operand = 125,
	.null_operand = 124,
	.vgpr_size_shift = 12,
	.message_bits = 8,
	.has_wave32 = true,
	.has_vop3_literal = true,
	.has_vop3_dpp = true,
	.has_register_halves = true,
	.keeps_other_half = true,
	.has_returning_messages = true,
	.has_row_share = true,
	.has_unified_formats = true,
	.has_split_counters = true,
	.has_split_barrier = true,
	.has_split_registers = true,
	.has_ids_in_ttmps = true,
	.has_fixed_ieee_mode = true,
};

#define GFX9_STACK                                                                  \
	.state_words = 1, .vgprs = { 0, 6 }, .sgprs = { 6, 3 }, .first = { 17, 1 }, \
	.last = { 16, 1 }, .has_scratch = { 15, 1 }, .scratch_slot = { 0, 9 }
#define UNIFIED_STACK GFX9_STACK, .accum_offset = { 24, 6 }, .lds = { 9, 8 }
#define RDNA_STACK                                                                  \
	.state_words = 2, .vgprs = { 0, 6 }, .lds = { 10, 8 }, .wave32 = { 24, 1 }, \
	.first = { 12, 1 }, .last = { 29, 1 }, .has_scratch = { 11, 1 }, .scratch_slot = { 0, 10 }

static const struct stack_format vega_stack = { GFX9_STACK, .lds = { 9, 9 }, .engine = { 11, 2 } };
static const struct stack_format gfx908_stack = { GFX9_STACK, .lds = { 9, 9 },
						  .engine = { 11, 3 } };
static const struct stack_format gfx90a_stack = { UNIFIED_STACK, .engine = { 9, 3 } };
static const struct stack_format gfx942_stack = { UNIFIED_STACK, .engine = { 9, 2 } };
static const struct stack_format gfx10_stack = { RDNA_STACK, .engine = { 24, 2 } };
static const struct stack_format gfx11_stack = { RDNA_STACK, .engine = { 24, 3 } };

#define LDS_64K .lds_bytes = 0x10000, .lds_granule = 512
#define GFX9_TARGET .family = &gfx9, LDS_64K, .trap_flags_ttmp = 11, .flat_lds = { 13, 1 }
#define VEGA_TARGET \
	GFX9_TARGET, .simd_vgprs = 256, .vgpr_granule = 4, .vgpr_block = 4, .buffer_tfe = { 55, 1 }
#define UNIFIED_REGISTERS                                                                 \
	.simd_vgprs = 512, .vgpr_granule = 8, .vgpr_block = 8, .unified_registers = true, \
	.packed_ids = true, .kernarg_preload = true, .unit_vgpr_bytes = 0x80000
#define GFX94_TARGET                                                                         \
	.family = &gfx9, UNIFIED_REGISTERS, .trap_flags_ttmp = 13, .scratch_sve = { 13, 1 }, \
	.architected_scratch = true, .has_xcc_id = true, .has_scope_bits = true,             \
	.mfma_negates_doubles = true, .mfma_saturates = true, .stack_format = &gfx942_stack, \
	.causes = { .wave_start = 1 << 23, .wave_end = 1 << 24, .step = 1 << 25 },           \
	.halts_anywhere = true, .save_ignores_step = true, .slot_in_ttmp11 = true
#define GFX103_TARGET                                                            \
	.family = &gfx10, LDS_64K, .instruction_set = GFX103, .vgpr_granule = 4, \
	.trap_flags_ttmp = 11, .flat_lds = { 13, 1 }, .buffer_tfe = { 55, 1 },   \
	.stack_format = &gfx10_stack, .halts_anywhere = true
#define SINCE_GFX11                                                            \
	LDS_64K, .vgpr_granule = 4, .trap_flags_ttmp = 11, .packed_ids = true, \
		.architected_scratch = true, .stack_format = &gfx11_stack,     \
		.causes = { TRAPSTS_START_GFX11, TRAPSTS_END_GFX11, TRAPSTS_STEP_GFX11 }
#define GFX11_TARGET \
	.family = &gfx11, SINCE_GFX11, .scratch_sve = { 55, 1 }, .buffer_tfe = { 53, 1 }
#define GFX12_TARGET                                                                       \
	.family = &gfx12, .instruction_set = GFX12, SINCE_GFX11, .scratch_sve = { 49, 1 }, \
	.buffer_tfe = { 22, 1 }

/* RDNA's two register files. The larger is LLVM's Feature1_5xVGPRs. */
#define VGPRS_128K .simd_vgprs = 512, .vgpr_block = 8, .unit_vgpr_bytes = 0x40000
#define VGPRS_192K .simd_vgprs = 768, .vgpr_block = 12, .unit_vgpr_bytes = 0x60000

static const struct target targets[] = {
	{ .name = "gfx900",
	  .instruction_set = GFX900,
	  VEGA_TARGET,
	  .stack_format = &vega_stack,
	  .unit_vgpr_bytes = 0x40000 },
	{ .name = "gfx906",
	  .instruction_set = GFX906,
	  VEGA_TARGET,
	  .stack_format = &vega_stack,
	  .unit_vgpr_bytes = 0x40000 },
	{ .name = "gfx908",
	  .instruction_set = GFX908,
	  VEGA_TARGET,
	  .mfma_misreads_constants = true,
	  .stack_format = &gfx908_stack,
	  .unit_vgpr_bytes = 0x80000 },
	{ .name = "gfx90a",
	  .instruction_set = GFX90A,
	  GFX9_TARGET,
	  UNIFIED_REGISTERS,
	  .mfma_flushes_halves = true,
	  .stack_format = &gfx90a_stack },
	{ .name = "gfx90c",
	  .instruction_set = GFX900,
	  VEGA_TARGET,
	  .stack_format = &vega_stack,
	  .unit_vgpr_bytes = 0x40000 },
	{ .name = "gfx942", .instruction_set = GFX942, GFX94_TARGET, LDS_64K },
	{ .name = "gfx950",
	  .instruction_set = GFX950,
	  GFX94_TARGET,
	  .lds_bytes = 0x28000,
	  .lds_granule = 1280 },
	{ .name = "gfx1030", GFX103_TARGET, VGPRS_128K },
	{ .name = "gfx1031", GFX103_TARGET, VGPRS_128K },
	{ .name = "gfx1032", GFX103_TARGET, VGPRS_128K },
	{ .name = "gfx1033", GFX103_TARGET, VGPRS_128K },
	{ .name = "gfx1034", GFX103_TARGET, VGPRS_128K },
	{ .name = "gfx1035", GFX103_TARGET, VGPRS_128K },
	{ .name = "gfx1036", GFX103_TARGET, VGPRS_128K },
	{ .name = "gfx1100", .instruction_set = GFX110, GFX11_TARGET, VGPRS_192K },
	{ .name = "gfx1101", .instruction_set = GFX110, GFX11_TARGET, VGPRS_192K },
	{ .name = "gfx1102", .instruction_set = GFX110, GFX11_TARGET, VGPRS_128K },
	{ .name = "gfx1103", .instruction_set = GFX110, GFX11_TARGET, VGPRS_128K },
	{ .name = "gfx1150", .instruction_set = GFX115, GFX11_TARGET, VGPRS_128K },
	{ .name = "gfx1151", .instruction_set = GFX115, GFX11_TARGET, VGPRS_192K },
	{ .name = "gfx1200", GFX12_TARGET, VGPRS_192K },
	{ .name = "gfx1201", GFX12_TARGET, VGPRS_192K },
};

const struct target *target_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(targets); i++)
		if (strcmp(targets[i].name, name) == 0)
			return &targets[i];
	return NULL;
}
