/* The families. Each is a struct at the end of this file, and picks from the layouts above it. */
#include "gpu/family.h"
#include "gpu/pm4.h"
#include "gpu/registers.h"

#define BIT(position) (1U << (position))
#define NO_FIELD { 0, 0 }

/* Save areas */

#define SGPR_BYTES_PER_CU 0x4000
#define LDS_BYTES_PER_CU 0x10000
#define GFX950_LDS_BYTES_PER_CU 0x28000
#define HWREG_BYTES_PER_CU 0x1000

static const struct save_area_sizes gfx9_save_area = {
	.waves_per_cu = 40,
	.waves_per_engine = 512,
	.control_bytes_per_wave = 8,
	.max_control_stack = UINT32_MAX,
	.other_bytes_per_cu = SGPR_BYTES_PER_CU + LDS_BYTES_PER_CU + HWREG_BYTES_PER_CU,
};

static const struct save_area_sizes gfx950_save_area = {
	.waves_per_cu = 40,
	.waves_per_engine = 512,
	.control_bytes_per_wave = 8,
	.max_control_stack = UINT32_MAX,
	.other_bytes_per_cu = SGPR_BYTES_PER_CU + GFX950_LDS_BYTES_PER_CU + HWREG_BYTES_PER_CU,
};

static const struct save_area_sizes gfx103_save_area = {
	.waves_per_cu = 32,
	.waves_per_engine = 0,
	.control_bytes_per_wave = 12,
	.max_control_stack = 0x7000,
	.other_bytes_per_cu = SGPR_BYTES_PER_CU + LDS_BYTES_PER_CU + HWREG_BYTES_PER_CU,
};

static const struct save_area_sizes gfx11_save_area = {
	.waves_per_cu = 32,
	.waves_per_engine = 0,
	.control_bytes_per_wave = 12,
	.max_control_stack = UINT32_MAX,
	.other_bytes_per_cu = SGPR_BYTES_PER_CU + LDS_BYTES_PER_CU + HWREG_BYTES_PER_CU,
};

/* Saved waves */

/* The words of a saved wave. MODE's differs. */
enum {
	STATUS = 5,
	TRAPSTS = 6,
	RDNA_MODE = 8,
	GFX9_MODE = 9,

	STATE_PRIV = 5,
	EXCP_FLAG_PRIV = 6,
	EXCP_FLAG_USER = 11,
	TRAP_CTRL = 12,
	GFX12_STATUS = 13,
};

#define TTMP(number) (16 + (number))
#define WHOLE(word) { word, UINT32_MAX }
#define ONE_BIT(word, position) { word, BIT(position) }
#define FIELD(word, shift, width) { word, (BIT(width) - 1) << (shift) }
#define NO_BITS { 0, 0 }

/* clang-format off */
#define GFX9_TO_GFX11_REGISTERS(MODE) \
	.status = WHOLE(STATUS), .mode = WHOLE(MODE), .trapsts = WHOLE(TRAPSTS), \
	.state_priv = NO_BITS, .excp_flag_priv = NO_BITS, .excp_flag_user = NO_BITS, \
	.trap_ctrl = NO_BITS, \
	.scc = ONE_BIT(STATUS, STATUS_SCC), \
	.halt = ONE_BIT(STATUS, STATUS_HALT), \
	.skip_export = ONE_BIT(STATUS, STATUS_SKIP_EXPORT), \
	.fatal_halt = ONE_BIT(STATUS, STATUS_FATAL_HALT), \
	.single_step = ONE_BIT(MODE, MODE_SINGLE_STEP), \
	.watch_enable = ONE_BIT(MODE, MODE_WATCH_ENABLE), \
	.math_enables = FIELD(MODE, MODE_MATH_ENABLES_SHIFT, MATH_ERRORS_WIDTH), \
	.math_errors = FIELD(TRAPSTS, 0, MATH_ERRORS_WIDTH), \
	.mem_viol = ONE_BIT(TRAPSTS, TRAPSTS_MEM_VIOL), \
	.illegal_inst = ONE_BIT(TRAPSTS, TRAPSTS_ILLEGAL_INST), \
	.xnack_error = ONE_BIT(TRAPSTS, TRAPSTS_XNACK_ERROR), \
	.watches = { ONE_BIT(TRAPSTS, TRAPSTS_WATCH_0), ONE_BIT(TRAPSTS, TRAPSTS_WATCH_1), \
		     ONE_BIT(TRAPSTS, TRAPSTS_WATCH_1 + 1), ONE_BIT(TRAPSTS, TRAPSTS_WATCH_1 + 2) }, \
	.group = { WHOLE(TTMP(8)), WHOLE(TTMP(9)), WHOLE(TTMP(10)) }, .has_group_yz = NO_BITS, \
	.wave_in_group = FIELD(TTMP(11), 0, TTMP11_WAVE_IN_GROUP_WIDTH)
/* clang-format on */

static const struct wave_registers gfx9_registers = {
	GFX9_TO_GFX11_REGISTERS(GFX9_MODE),
	.steps = NO_BITS,
	.ring_slot = FIELD(TTMP(6), 0, RING_SLOT_WIDTH),
	.parked_pc_low = WHOLE(TTMP(7)),
	.initialized = NO_BITS,
};

static const struct wave_registers gfx94x_registers = {
	GFX9_TO_GFX11_REGISTERS(GFX9_MODE),
	.steps = { TRAPSTS, TRAPSTS_GFX94X_STEP_MASK },
	.ring_slot = FIELD(TTMP(11), TTMP11_GFX94X_RING_SLOT_SHIFT, RING_SLOT_WIDTH),
	.parked_pc_low = NO_BITS,
	.initialized = ONE_BIT(TTMP(11), TTMP11_GFX94X_INITIALIZED),
};

static const struct wave_registers gfx103_registers = {
	GFX9_TO_GFX11_REGISTERS(RDNA_MODE),
	.steps = NO_BITS,
	.ring_slot = FIELD(TTMP(6), 0, RING_SLOT_WIDTH),
	.parked_pc_low = NO_BITS,
	.initialized = NO_BITS,
};

static const struct wave_registers gfx11_registers = {
	GFX9_TO_GFX11_REGISTERS(RDNA_MODE),
	.steps = { TRAPSTS, TRAPSTS_GFX11_STEP_MASK },
	.ring_slot = FIELD(TTMP(6), 0, RING_SLOT_WIDTH),
	.parked_pc_low = WHOLE(TTMP(7)),
	.initialized = NO_BITS,
};

static const struct wave_registers gfx12_registers = {
	.status = WHOLE(GFX12_STATUS),
	.mode = WHOLE(RDNA_MODE),
	.trapsts = NO_BITS,
	.state_priv = WHOLE(STATE_PRIV),
	.excp_flag_priv = WHOLE(EXCP_FLAG_PRIV),
	.excp_flag_user = WHOLE(EXCP_FLAG_USER),
	.trap_ctrl = WHOLE(TRAP_CTRL),
	.scc = ONE_BIT(STATE_PRIV, STATE_PRIV_SCC),
	.halt = ONE_BIT(STATE_PRIV, STATE_PRIV_HALT),
	.skip_export = NO_BITS,
	.fatal_halt = ONE_BIT(GFX12_STATUS, STATUS_FATAL_HALT),
	.single_step = ONE_BIT(TRAP_CTRL, TRAP_CTRL_SINGLE_STEP),
	.watch_enable = ONE_BIT(TRAP_CTRL, TRAP_CTRL_WATCH_ENABLE),
	.math_enables = FIELD(TRAP_CTRL, TRAP_CTRL_MATH_ENABLES_SHIFT, MATH_ERRORS_WIDTH),
	.math_errors = FIELD(EXCP_FLAG_USER, 0, MATH_ERRORS_WIDTH),
	.mem_viol = ONE_BIT(EXCP_FLAG_PRIV, EXCP_FLAG_PRIV_MEM_VIOL),
	.illegal_inst = ONE_BIT(EXCP_FLAG_PRIV, EXCP_FLAG_PRIV_ILLEGAL_INST),
	.xnack_error = ONE_BIT(EXCP_FLAG_PRIV, EXCP_FLAG_PRIV_XNACK_ERROR),
	.steps = { EXCP_FLAG_PRIV, EXCP_FLAG_PRIV_STEP_MASK },
	.watches = { ONE_BIT(EXCP_FLAG_PRIV, 0), ONE_BIT(EXCP_FLAG_PRIV, 1),
		     ONE_BIT(EXCP_FLAG_PRIV, 2), ONE_BIT(EXCP_FLAG_PRIV, 3) },
	.ring_slot = FIELD(TTMP(8), 0, RING_SLOT_WIDTH),
	.group = { WHOLE(TTMP(9)), FIELD(TTMP(7), 0, 16), FIELD(TTMP(7), 16, 16) },
	.has_group_yz = ONE_BIT(TTMP(8), TTMP8_GFX12_HAS_GROUP_YZ),
	.wave_in_group =
		FIELD(TTMP(8), TTMP8_GFX12_WAVE_IN_GROUP_SHIFT, TTMP8_GFX12_WAVE_IN_GROUP_WIDTH),
	.parked_pc_low = WHOLE(TTMP(10)),
	.initialized = ONE_BIT(TTMP(8), TTMP8_GFX12_INITIALIZED),
};

#define EVERY_GFX9_SAVE                                                                            \
	.sizes_words = 1, .is_wave32 = NO_FIELD, .sgpr_granules = { 6, 3 },                        \
	.shared_vgpr_granules = NO_FIELD, .has_all_lds = NO_FIELD, .is_first_in_group = { 17, 1 }, \
	.has_scratch = { 15, 1 }, .scratch_slot = { 0, 9 }, .gap_words = 16,                       \
	.fixed_sgpr_slots = 0, .max_sgprs = 102

static const struct save_format gfx9_save = {
	EVERY_GFX9_SAVE,	  .lds_granules = { 9, 9 }, .lds_granule = 512,
	.accumulators = NO_AGPRS, .engine = { 11, 2 },	    .registers = &gfx9_registers,
};

static const struct save_format gfx908_save = {
	EVERY_GFX9_SAVE,     .lds_granules = { 9, 9 },
	.lds_granule = 512,  .accumulators = AS_MANY_AGPRS,
	.engine = { 11, 3 }, .registers = &gfx9_registers,
};

static const struct save_format gfx90a_save = {
	EVERY_GFX9_SAVE,    .lds_granules = { 9, 8 },
	.lds_granule = 512, .accumulators = AGPRS_AFTER_VGPRS,
	.engine = { 9, 3 }, .registers = &gfx9_registers,
};

static const struct save_format gfx94x_save = {
	EVERY_GFX9_SAVE,    .lds_granules = { 9, 8 },
	.lds_granule = 512, .accumulators = AGPRS_AFTER_VGPRS,
	.engine = { 9, 2 }, .registers = &gfx94x_registers,
};

static const struct save_format gfx950_save = {
	EVERY_GFX9_SAVE,     .lds_granules = { 9, 8 },
	.lds_granule = 1280, .accumulators = AGPRS_AFTER_VGPRS,
	.engine = { 9, 2 },  .registers = &gfx94x_registers,
};

#define EVERY_RDNA_SAVE                                                                     \
	.sizes_words = 2, .is_wave32 = { 24, 1 }, .sgpr_granules = NO_FIELD,                \
	.shared_vgpr_granules = { 26, 4 }, .lds_granules = { 10, 8 }, .lds_granule = 512,   \
	.accumulators = NO_AGPRS, .is_first_in_group = { 12, 1 }, .has_scratch = { 11, 1 }, \
	.scratch_slot = { 0, 10 }, .gap_words = 0, .fixed_sgpr_slots = 128, .max_sgprs = 106

static const struct save_format gfx103_save = {
	EVERY_RDNA_SAVE,
	.has_all_lds = NO_FIELD,
	.engine = { 24, 2 },
	.registers = &gfx103_registers,
};

static const struct save_format gfx11_save = {
	EVERY_RDNA_SAVE,
	.has_all_lds = NO_FIELD,
	.engine = { 24, 3 },
	.registers = &gfx11_registers,
};

static const struct save_format gfx12_save = {
	EVERY_RDNA_SAVE,
	.has_all_lds = { 6, 1 },
	.engine = { 24, 3 },
	.registers = &gfx12_registers,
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
#define RDNA_FORMAT_32_UINT (20 << 12)
#define RDNA_OOB_SELECT_NO_CHECK (2 << 28)
#define GFX10_RESOURCE_LEVEL BIT(24)
#define GFX11_SWIZZLE_ENABLE BIT(30)

/* What gfx9's field of 13 bits can say. gfx11's says a little more, which ROCr does not use. */
#define MAX_WAVE_SCRATCH (8191 * 1024)
#define MAX_DESCRIBED_SCRATCH UINT32_MAX /* word 2 of the descriptor */

static const struct scratch_format gfx9_scratch = {
	.granule = 1024,
	.max_wave_size = MAX_WAVE_SCRATCH,
	.max_size_per_xcc = MAX_DESCRIBED_SCRATCH,
	.counts_waves_per_engine = false,
	.descriptor_word1 = GFX9_SWIZZLE_ENABLE,
	.descriptor_word3 = DST_SEL_XYZW | GFX9_NUM_FORMAT_UINT | GFX9_DATA_FORMAT_32 |
			    GFX9_ELEMENT_SIZE_4 | GFX9_INDEX_STRIDE_64 | ADD_TID_ENABLE,
};

static const struct scratch_format gfx103_scratch = {
	.granule = 1024,
	.max_wave_size = MAX_WAVE_SCRATCH,
	.max_size_per_xcc = MAX_DESCRIBED_SCRATCH,
	.counts_waves_per_engine = false,
	.descriptor_word1 = GFX9_SWIZZLE_ENABLE,
	.descriptor_word3 = DST_SEL_XYZW | RDNA_FORMAT_32_UINT | ADD_TID_ENABLE |
			    GFX10_RESOURCE_LEVEL | RDNA_OOB_SELECT_NO_CHECK,
};

static const struct scratch_format gfx11_scratch = {
	.granule = 256,
	.max_wave_size = MAX_WAVE_SCRATCH,
	.max_size_per_xcc = MAX_DESCRIBED_SCRATCH,
	.counts_waves_per_engine = true,
	.descriptor_word1 = GFX11_SWIZZLE_ENABLE,
	.descriptor_word3 =
		DST_SEL_XYZW | RDNA_FORMAT_32_UINT | ADD_TID_ENABLE | RDNA_OOB_SELECT_NO_CHECK,
};

/* The limits are ROCr's. No wave reads the descriptor, so its size is no limit. */
static const struct scratch_format gfx12_scratch = {
	.granule = 256,
	.max_wave_size = (64 << 20) - 2048,
	.max_size_per_xcc = (UINT64_C(8) << 30) - 1,
	.counts_waves_per_engine = true,
	.descriptor_word1 = GFX11_SWIZZLE_ENABLE,
	.descriptor_word3 =
		DST_SEL_XYZW | RDNA_FORMAT_32_UINT | ADD_TID_ENABLE | RDNA_OOB_SELECT_NO_CHECK,
};

/* Code caches */

static const struct code_flush gfx9_code_flush = {
	.word_count = 7,
	.words = { PM4_HEADER(PM4_ACQUIRE_MEM, 7),
		   PM4_SH_ICACHE_ACTION | PM4_SH_KCACHE_ACTION | PM4_TC_ACTION | PM4_TC_WB_ACTION,
		   PM4_ALL_ADDRESSES, 0 },
};

static const struct code_flush rdna_code_flush = {
	.word_count = 8,
	.words = { PM4_HEADER(PM4_ACQUIRE_MEM, 8), 0, PM4_ALL_ADDRESSES, 0,
		   PM4_GLI_INV | PM4_GLK_INV | PM4_GLV_INV | PM4_GL1_INV | PM4_GL2_INV },
};

/* Copy engines */

#define FENCE_MTYPE_UNCACHED (3 << 16)
#define FENCE_SYSTEM_MEMORY BIT(20)

/* The size fields say 22 or 30 bits. A page less keeps the later packets of a copy aligned. */
#define MAX_COPY(bits) (BIT(bits) - 4096)

static const struct sdma_format gfx9_sdma = {
	.max_copy = MAX_COPY(22),
	.fence_flags = 0,
	.pitch_shift = 13,
	.controls_caches = false,
	.polls_reliably = false,
	.chooses_engines = false,
	.engine_in = 0,
	.reserves_engine_in = false,
};

static const struct sdma_format gfx90a_sdma = {
	.max_copy = MAX_COPY(30),
	.fence_flags = 0,
	.pitch_shift = 13,
	.controls_caches = false,
	.polls_reliably = true,
	.chooses_engines = true,
	.engine_in = 0,
	.reserves_engine_in = true,
};

static const struct sdma_format gfx94x_sdma = {
	.max_copy = MAX_COPY(30),
	.fence_flags = 0,
	.pitch_shift = 13,
	.controls_caches = false,
	.polls_reliably = true,
	.chooses_engines = true,
	.engine_in = 1,
	.reserves_engine_in = false,
};

static const struct sdma_format rdna_sdma = {
	.max_copy = MAX_COPY(30),
	.fence_flags = FENCE_MTYPE_UNCACHED,
	.pitch_shift = 13,
	.controls_caches = true,
	.polls_reliably = true,
	.chooses_engines = false,
	.engine_in = 0,
	.reserves_engine_in = false,
};

static const struct sdma_format gfx12_sdma = {
	.max_copy = MAX_COPY(30),
	.fence_flags = FENCE_MTYPE_UNCACHED | FENCE_SYSTEM_MEMORY,
	.pitch_shift = 16,
	.controls_caches = true,
	.polls_reliably = true,
	.chooses_engines = false,
	.engine_in = 0,
	.reserves_engine_in = false,
};

/* The families */

/* s_branch and each s_cbranch (LLVM, SOPInstructions.td). */
#define OPCODES(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))
#define GFX9_BRANCHES (OPCODES(2, 2) | OPCODES(4, 9) | OPCODES(23, 26))
#define GFX11_BRANCHES OPCODES(32, 42)
#define GFX12_BRANCHES OPCODES(32, 38)

const struct gpu_family family_gfx9 = {
	.trap_handlers = &trap_handlers_gfx9,
	.blit_kernels = &blit_kernels_gfx9,
	.branch_opcodes = GFX9_BRANCHES,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.has_extended_fine_vram = true,
	.pairs_cus = false,
	.waves_per_simd = 10,
	.lds_bytes_per_cu = LDS_BYTES_PER_CU,
	.save_area = &gfx9_save_area,
	.save_format = &gfx9_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx9_sdma,
	.encodings = gfx9_encodings,
};

const struct gpu_family family_gfx908 = {
	.trap_handlers = &trap_handlers_gfx9,
	.blit_kernels = &blit_kernels_gfx9,
	.branch_opcodes = GFX9_BRANCHES,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.has_extended_fine_vram = true,
	.pairs_cus = false,
	.waves_per_simd = 10,
	.lds_bytes_per_cu = LDS_BYTES_PER_CU,
	.save_area = &gfx9_save_area,
	.save_format = &gfx908_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx9_sdma,
	.encodings = gfx9_encodings,
};

const struct gpu_family family_gfx90a = {
	.trap_handlers = &trap_handlers_gfx9,
	.blit_kernels = &blit_kernels_gfx90a,
	.branch_opcodes = GFX9_BRANCHES,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.has_extended_fine_vram = true,
	.pairs_cus = false,
	.waves_per_simd = 8,
	.lds_bytes_per_cu = LDS_BYTES_PER_CU,
	.save_area = &gfx9_save_area,
	.save_format = &gfx90a_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx90a_sdma,
	.encodings = gfx9_encodings,
};

const struct gpu_family family_gfx94x = {
	.trap_handlers = &trap_handlers_gfx94x,
	.blit_kernels = &blit_kernels_gfx942,
	.branch_opcodes = GFX9_BRANCHES,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = false,
	.has_extended_fine_vram = true,
	.pairs_cus = false,
	.waves_per_simd = 8,
	.lds_bytes_per_cu = LDS_BYTES_PER_CU,
	.save_area = &gfx9_save_area,
	.save_format = &gfx94x_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx94x_sdma,
	.encodings = gfx9_encodings,
};

const struct gpu_family family_gfx950 = {
	.trap_handlers = &trap_handlers_gfx94x,
	.blit_kernels = &blit_kernels_gfx942,
	.branch_opcodes = GFX9_BRANCHES,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.has_extended_fine_vram = true,
	.pairs_cus = false,
	.waves_per_simd = 8,
	.lds_bytes_per_cu = GFX950_LDS_BYTES_PER_CU,
	.save_area = &gfx950_save_area,
	.save_format = &gfx950_save,
	.scratch = &gfx9_scratch,
	.code_flush = &gfx9_code_flush,
	.sdma = &gfx94x_sdma,
	.encodings = gfx9_encodings,
};

const struct gpu_family family_gfx103 = {
	.trap_handlers = &trap_handlers_gfx103,
	.blit_kernels = &blit_kernels_gfx103,
	.branch_opcodes = GFX9_BRANCHES,
	.s_endpgm = 0xbf810000,
	.s_trap = 0xbf920000,
	.release_vgprs = 0,
	.has_eop_buffer = true,
	.has_extended_fine_vram = true,
	.pairs_cus = true,
	.waves_per_simd = 16,
	.lds_bytes_per_cu = LDS_BYTES_PER_CU,
	.save_area = &gfx103_save_area,
	.save_format = &gfx103_save,
	.scratch = &gfx103_scratch,
	.code_flush = &rdna_code_flush,
	.sdma = &rdna_sdma,
	.encodings = gfx103_encodings,
};

const struct gpu_family family_gfx11 = {
	.trap_handlers = &trap_handlers_gfx11,
	.blit_kernels = &blit_kernels_gfx11,
	.branch_opcodes = GFX11_BRANCHES,
	.s_endpgm = 0xbfb00000,
	.s_trap = 0xbf900000,
	.release_vgprs = 0xbfb60003,
	.has_eop_buffer = true,
	.has_extended_fine_vram = true,
	.pairs_cus = true,
	.waves_per_simd = 16,
	.lds_bytes_per_cu = LDS_BYTES_PER_CU,
	.save_area = &gfx11_save_area,
	.save_format = &gfx11_save,
	.scratch = &gfx11_scratch,
	.code_flush = &rdna_code_flush,
	.sdma = &rdna_sdma,
	.encodings = gfx11_encodings,
};

const struct gpu_family family_gfx12 = {
	.trap_handlers = &trap_handlers_gfx12,
	.blit_kernels = &blit_kernels_gfx12,
	.branch_opcodes = GFX12_BRANCHES,
	.s_endpgm = 0xbfb00000,
	.s_trap = 0xbf900000,
	.release_vgprs = 0xbfb60003,
	.has_eop_buffer = true,
	.has_extended_fine_vram = false,
	.pairs_cus = true,
	.waves_per_simd = 16,
	.lds_bytes_per_cu = LDS_BYTES_PER_CU,
	.save_area = &gfx11_save_area,
	.save_format = &gfx12_save,
	.scratch = &gfx12_scratch,
	.code_flush = &rdna_code_flush,
	.sdma = &gfx12_sdma,
	.encodings = gfx12_encodings,
};
