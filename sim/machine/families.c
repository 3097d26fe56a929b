/* What the targets of one generation have in common. */
#include "machine/targets.h"

#define GCN                                                                                       \
	.simds_per_unit = 4, .wave_size = 64, .arrays_per_engine = 1, .saved_waves_per_unit = 40, \
	.saved_waves_per_engine = 512, .stack_bytes_per_wave = 8

#define GFX9                                                                                     \
	GCN, .gws_resources = 64, .stack_in_kernel = true, .exception_bits = 0x07fc00,           \
		.scratch_granule = 1024, .scratch_size_bits = 13, .scratch_swizzle = 1U << 31,   \
		.scratch_format = 0x00ea4fac, .acquire_mem_dwords = 7, .acquire_mem_control = 1, \
		.acquire_mem_code = 1U << 29, .sdma_window = &narrow_window

#define RDNA                                                                            \
	.simds_per_unit = 2, .wave_size = 32, .arrays_per_engine = 2, .lds_kib = 64,    \
	.gws_resources = 64, .saved_waves_per_unit = 32, .stack_bytes_per_wave = 12,    \
	.acquire_mem_dwords = 8, .acquire_mem_control = 7, .acquire_mem_code = 1U << 0, \
	.sdma_cache_control = true

#define SINCE_GFX11                                                                 \
	RDNA, .uses_mes = true, .exception_bits = 0xfffc00, .scratch_granule = 256, \
		.scratch_waves_per_engine = true, .scratch_swizzle = 1U << 30,      \
		.scratch_format = 0x20814fac

static const struct window_format narrow_window = {
	.xy_bits = 14, .z_bits = 11, .pitch_shift = 13, .slice_bits = 28
};
static const struct window_format wide_window = {
	.xy_bits = 16, .z_bits = 14, .pitch_shift = 16, .slice_bits = 32
};

const struct family gfx8_family = { GCN, .lds_kib = 64, .sdma_window = &narrow_window };
const struct family gfx9_family = { GFX9, .lds_kib = 64 };
const struct family gfx950_family = { GFX9, .lds_kib = 160 };

const struct family gfx10_family = {
	RDNA,
	.most_stack_bytes = 0x7000,
	.exception_bits = 0x07fc00,
	.scratch_granule = 1024,
	.scratch_size_bits = 13,
	.scratch_swizzle = 1U << 31,
	.scratch_format = 0x21814fac,
	.sdma_window = &narrow_window,
};

const struct family gfx11_family = {
	SINCE_GFX11,
	.scratch_size_bits = 15,
	.sdma_window = &narrow_window,
};

const struct family gfx12_family = {
	SINCE_GFX11,
	.scratch_size_bits = 18,
	.sdma_window = &wide_window,
};
