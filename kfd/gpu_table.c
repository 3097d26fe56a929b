/* The supported GPUs. Adding one is a row. */
#include "kfd/gpu_table.h"

#include <stdio.h>

/* Invalidate the instruction, scalar and L2 caches and write L2 back, for all addresses. */
#define GFX9_CODE_FLUSH { 0xc0055800, 0x28840000, 0xffffffff, 0xff, 0, 0, 0 }
/* Invalidate GLI, GLK, GLV, GL1 and GL2, for all addresses. */
#define GFX11_CODE_FLUSH { 0xc0065800, 0, 0xffffffff, 0xff, 0, 0, 0, 0x4381 }

#define LIKE_GFX9                                                                             \
	.saved_waves_per_cu = 40, .saved_waves_per_engine = 512, .control_bytes_per_wave = 8, \
	.scratch_granule = 1024, .scratch_swizzle = 1U << 31, .scratch_format = 0x00ea4fac,   \
	.code_flush = GFX9_CODE_FLUSH, .code_flush_words = 7

static const struct gpu_family gfx9 = {
	LIKE_GFX9,
	.generation = GPU_GFX9,
	.has_eop_buffer = true,
	.sdma_max_copy = 0x3fffff,

};

static const struct gpu_family gfx90a = {
	LIKE_GFX9,
	.generation = GPU_GFX90A,
	.has_eop_buffer = true,
	.sdma_max_copy = 0x3fffffff,

};

static const struct gpu_family gfx94x = {
	LIKE_GFX9,
	.generation = GPU_GFX94X,
	.sdma_max_copy = 0x3fffff,
};

static const struct gpu_family gfx11 = {
	.generation = GPU_GFX11,
	.saved_waves_per_cu = 32,
	.control_bytes_per_wave = 12,
	.has_eop_buffer = true,
	.scratch_granule = 256,
	.scratch_waves_per_engine = true,
	.scratch_swizzle = 1U << 30,
	.scratch_format = 0x20814fac,
	.code_flush = GFX11_CODE_FLUSH,
	.code_flush_words = 8,
	.sdma_max_copy = 0x3fffffff,
	.sdma_fence_flags = 3 << 16, /* uncached */
	.sdma_controls_caches = true,
	.pairs_cus = true,
};

static const struct gpu_model models[] = {
	{ 90000, &gfx9, 0x40000, .sdma_min_submission = 256 },
	{ 90002, &gfx9, 0x40000, .sdma_min_submission = 256 },
	{ 90004, &gfx9, 0x40000, .sdma_min_submission = 256 },
	{ 90006, &gfx9, .vgpr_bytes_per_cu = 0x40000 },
	{ 90008, &gfx9, .vgpr_bytes_per_cu = 0x80000 },
	{ 90009, &gfx9, 0x40000, .sdma_min_submission = 256 },
	{ 90010, &gfx90a, .vgpr_bytes_per_cu = 0x80000 },
	{ 90012, &gfx9, 0x40000, .sdma_min_submission = 256 },
	{ 90402, &gfx94x, .vgpr_bytes_per_cu = 0x80000 },
	{ 110000, &gfx11, 0x60000, .runs_with_traps_off = true },
	{ 110001, &gfx11, 0x60000, .runs_with_traps_off = true },
	{ 110002, &gfx11, 0x40000, .runs_with_traps_off = true },
	{ 110003, &gfx11, 0x40000, .runs_with_traps_off = true },
	{ 110500, &gfx11, .vgpr_bytes_per_cu = 0x40000 },
	{ 110501, &gfx11, .vgpr_bytes_per_cu = 0x60000 },
	{ 110502, &gfx11, .vgpr_bytes_per_cu = 0x40000 },
	{ 110503, &gfx11, .vgpr_bytes_per_cu = 0x40000 },
};

const struct gpu_model *gpu_model_find(uint32_t version)
{
	for (size_t i = 0; i < sizeof(models) / sizeof(models[0]); i++)
		if (models[i].version == version)
			return &models[i];
	return NULL;
}

struct gpu_name gpu_version_name(uint32_t version)
{
	struct gpu_name name;

	snprintf(name.text, sizeof(name.text), "gfx%u%u%x", version / 10000, version / 100 % 100,
		 version % 100);
	return name;
}
