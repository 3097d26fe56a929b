/* The families. Each is a struct at the end of this file, and picks from the layouts above it. */
#include "gpu/family.h"
#include "gpu/pm4.h"
#include "gpu/registers.h"

#define BIT(position) (1U << (position))
#define NO_FIELD { 0, 0 }

/* Save areas */

#define SGPR_BYTES_PER_CU 0x4000
#define LDS_BYTES_PER_CU 0x10000
#define HWREG_BYTES_PER_CU 0x1000

static const struct save_area_sizes gfx9_save_area = {
	.waves_per_cu = 40,
	.waves_per_engine = 512,
	.control_bytes_per_wave = 8,
	.other_bytes_per_cu = SGPR_BYTES_PER_CU + LDS_BYTES_PER_CU + HWREG_BYTES_PER_CU,
};

static const struct save_area_sizes gfx11_save_area = {
	.waves_per_cu = 32,
	.waves_per_engine = 0,
	.control_bytes_per_wave = 12,
	.other_bytes_per_cu = SGPR_BYTES_PER_CU + LDS_BYTES_PER_CU + HWREG_BYTES_PER_CU,
};

/* Saved waves */

#define GFX9_TO_GFX11_REGISTERS                                                                 \
	.status_halt = BIT(STATUS_HALT), .status_skip_export = BIT(STATUS_SKIP_EXPORT),         \
	.status_fatal_halt = BIT(STATUS_FATAL_HALT), .mode_single_step = BIT(MODE_SINGLE_STEP), \
	.mode_watch_enable = BIT(MODE_WATCH_ENABLE),                                            \
	.mode_math_enables = { MODE_MATH_ENABLES_SHIFT, MODE_MATH_ENABLES_WIDTH },              \
	.trapsts_mem_viol = BIT(TRAPSTS_MEM_VIOL),                                              \
	.trapsts_illegal_inst = BIT(TRAPSTS_ILLEGAL_INST),                                      \
	.trapsts_xnack_error = BIT(TRAPSTS_XNACK_ERROR), .trapsts_watches = { TRAPSTS_WATCHES }

static const struct wave_registers gfx9_registers = {
	GFX9_TO_GFX11_REGISTERS, .trapsts_steps = 0,   .parks_pc = true,
	.ring_slot_ttmp = 6,	 .ring_slot_shift = 0, .ttmp11_initialized = 0,
};

static const struct wave_registers gfx94x_registers = {
	GFX9_TO_GFX11_REGISTERS,
	.trapsts_steps = TRAPSTS_GFX94X_STEP_MASK,
	.parks_pc = false,
	.ring_slot_ttmp = 11,
	.ring_slot_shift = TTMP11_GFX94X_RING_SLOT_SHIFT,
	.ttmp11_initialized = BIT(TTMP11_GFX94X_INITIALIZED),
};

static const struct wave_registers gfx11_registers = {
	GFX9_TO_GFX11_REGISTERS, .trapsts_steps = TRAPSTS_GFX11_STEP_MASK,
	.parks_pc = true,	 .ring_slot_ttmp = 6,
	.ring_slot_shift = 0,	 .ttmp11_initialized = 0,
};

#define EVERY_GFX9_SAVE                                                                       \
	.sizes_words = 1, .is_wave32 = NO_FIELD, .sgpr_granules = { 6, 3 },                   \
	.shared_vgpr_granules = NO_FIELD, .lds_granule = 512, .is_first_in_group = { 17, 1 }, \
	.has_scratch = { 15, 1 }, .scratch_slot = { 0, 9 }, .gap_words = 16,                  \
	.fixed_sgpr_slots = 0, .max_sgprs = 102, .mode_word = 9

static const struct save_format gfx9_save = {
	EVERY_GFX9_SAVE,     .lds_granules = { 9, 9 },	   .accumulators = NO_AGPRS,
	.engine = { 11, 2 }, .registers = &gfx9_registers,
};

static const struct save_format gfx908_save = {
	EVERY_GFX9_SAVE,     .lds_granules = { 9, 9 },	   .accumulators = AS_MANY_AGPRS,
	.engine = { 11, 3 }, .registers = &gfx9_registers,
};

static const struct save_format gfx90a_save = {
	EVERY_GFX9_SAVE,    .lds_granules = { 9, 8 },	  .accumulators = AGPRS_AFTER_VGPRS,
	.engine = { 9, 3 }, .registers = &gfx9_registers,
};

static const struct save_format gfx94x_save = {
	EVERY_GFX9_SAVE,    .lds_granules = { 9, 8 },	    .accumulators = AGPRS_AFTER_VGPRS,
	.engine = { 9, 2 }, .registers = &gfx94x_registers,
};

static const struct save_format gfx11_save = {
	.sizes_words = 2,
	.is_wave32 = { 24, 1 },
	.sgpr_granules = NO_FIELD,
	.shared_vgpr_granules = { 26, 4 },
	.lds_granules = { 10, 8 },
	.lds_granule = 512,
	.accumulators = NO_AGPRS,
	.is_first_in_group = { 12, 1 },
	.has_scratch = { 11, 1 },
	.scratch_slot = { 0, 10 },
	.engine = { 24, 3 },
	.gap_words = 0,
	.fixed_sgpr_slots = 128,
	.max_sgprs = 106,
	.mode_word = 8,
	.registers = &gfx11_registers,
};

/*
 * Scratch. The fields of its buffer descriptor are SQ_BUF_RSRC_WORD1 and 3 in ROCr's registers.h.
 */

#define DST_SEL_XYZW (4 << 0 | 5 << 3 | 6 << 6 | 7 << 9)
#define ADD_TID_ENABLE BIT(23)
#define GFX9_SWIZZLE_ENABLE BIT(31)
#define GFX9_NUM_FORMAT_UINT (4 << 12)
#define GFX9_DATA_FORMAT_32 (4 << 15)
#define GFX9_ELEMENT_SIZE_4 (1 << 19)
#define GFX9_INDEX_STRIDE_64 (3 << 21)
#define GFX11_SWIZZLE_ENABLE BIT(30)
#define GFX11_FORMAT_32_UINT (20 << 12)
#define GFX11_OOB_SELECT_NO_CHECK (2 << 28)

/* What gfx9's field of 13 bits can say. gfx11's says a little more, which ROCr does not use. */
#define MAX_WAVE_SCRATCH (8191 * 1024)

static const struct scratch_format gfx9_scratch = {
	.granule = 1024,
	.max_wave_size = MAX_WAVE_SCRATCH,
	.counts_waves_per_engine = false,
	.descriptor_word1 = GFX9_SWIZZLE_ENABLE,
	.descriptor_word3 = DST_SEL_XYZW | GFX9_NUM_FORMAT_UINT | GFX9_DATA_FORMAT_32 |
			    GFX9_ELEMENT_SIZE_4 | GFX9_INDEX_STRIDE_64 | ADD_TID_ENABLE,
};

static const struct scratch_format gfx11_scratch = {
	.granule = 256,
	.max_wave_size = MAX_WAVE_SCRATCH,
	.counts_waves_per_engine = true,
	.descriptor_word1 = GFX11_SWIZZLE_ENABLE,
	.descriptor_word3 =
		DST_SEL_XYZW | GFX11_FORMAT_32_UINT | ADD_TID_ENABLE | GFX11_OOB_SELECT_NO_CHECK,
};

/* Code caches */

static const struct code_flush gfx9_code_flush = {
	.word_count = 7,
	.words = { PM4_HEADER(PM4_ACQUIRE_MEM, 7),
		   PM4_SH_ICACHE_ACTION | PM4_SH_KCACHE_ACTION | PM4_TC_ACTION | PM4_TC_WB_ACTION,
		   PM4_ALL_ADDRESSES, 0 },
};

static const struct code_flush gfx11_code_flush = {
	.word_count = 8,
	.words = { PM4_HEADER(PM4_ACQUIRE_MEM, 8), 0, PM4_ALL_ADDRESSES, 0,
		   PM4_GLI_INV | PM4_GLK_INV | PM4_GLV_INV | PM4_GL1_INV | PM4_GL2_INV },
};

/* Copy engines */

#define FENCE_MTYPE_UNCACHED (3 << 16)

/* The size fields say 22 or 30 bits. A page less keeps the later packets of a copy aligned. */
#define MAX_COPY(bits) (BIT(bits) - 4096)

static const struct sdma_format gfx9_sdma = {
	.max_copy = MAX_COPY(22),
	.fence_flags = 0,
	.controls_caches = false,
	.polls_reliably = false,
	.chooses_engines = false,
	.engine_in = 0,
	.reserves_engine_in = false,
};

static const struct sdma_format gfx90a_sdma = {
	.max_copy = MAX_COPY(30),
	.fence_flags = 0,
	.controls_caches = false,
	.polls_reliably = true,
	.chooses_engines = true,
	.engine_in = 0,
	.reserves_engine_in = true,
};

static const struct sdma_format gfx94x_sdma = {
	.max_copy = MAX_COPY(30),
	.fence_flags = 0,
	.controls_caches = false,
	.polls_reliably = true,
	.chooses_engines = true,
	.engine_in = 1,
	.reserves_engine_in = false,
};

static const struct sdma_format gfx11_sdma = {
	.max_copy = MAX_COPY(30),
	.fence_flags = FENCE_MTYPE_UNCACHED,
	.controls_caches = true,
	.polls_reliably = true,
	.chooses_engines = false,
	.engine_in = 0,
	.reserves_engine_in = false,
};

/* The families */

const struct gpu_family family_gfx9 = {
	.trap_handler = &trap_handler_gfx9,
	.direct_trap_handler = &trap_handler_gfx9_direct,
	.first_level_trap_handler = &trap_handler_gfx9_first,
	.blit_kernels = &blit_kernels_gfx9,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.pairs_cus = false,
	.save_area = &gfx9_save_area,
	.save_format = &gfx9_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx9_sdma,
};

const struct gpu_family family_gfx908 = {
	.trap_handler = &trap_handler_gfx9,
	.direct_trap_handler = &trap_handler_gfx9_direct,
	.first_level_trap_handler = &trap_handler_gfx9_first,
	.blit_kernels = &blit_kernels_gfx9,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.pairs_cus = false,
	.save_area = &gfx9_save_area,
	.save_format = &gfx908_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx9_sdma,
};

const struct gpu_family family_gfx90a = {
	.trap_handler = &trap_handler_gfx9,
	.direct_trap_handler = &trap_handler_gfx9_direct,
	.first_level_trap_handler = &trap_handler_gfx9_first,
	.blit_kernels = &blit_kernels_gfx90a,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.pairs_cus = false,
	.save_area = &gfx9_save_area,
	.save_format = &gfx90a_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx90a_sdma,
};

const struct gpu_family family_gfx94x = {
	.trap_handler = &trap_handler_gfx94x,
	.direct_trap_handler = &trap_handler_gfx94x_direct,
	.first_level_trap_handler = &trap_handler_gfx94x_first,
	.blit_kernels = &blit_kernels_gfx942,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = false,
	.pairs_cus = false,
	.save_area = &gfx9_save_area,
	.save_format = &gfx94x_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx94x_sdma,
};

const struct gpu_family family_gfx11 = {
	.trap_handler = &trap_handler_gfx11,
	.direct_trap_handler = &trap_handler_gfx11_direct,
	.first_level_trap_handler = &trap_handler_gfx11_first,
	.blit_kernels = &blit_kernels_gfx11,
	.s_endpgm = 0xbfb00000,
	.s_trap = 0xbf900000,
	.release_vgprs = 0xbfb60003,
	.has_eop_buffer = true,
	.pairs_cus = true,
	.save_area = &gfx11_save_area,
	.save_format = &gfx11_save,
	.scratch = &gfx11_scratch,
	.code_flush = &gfx11_code_flush,
	.sdma = &gfx11_sdma,
};
