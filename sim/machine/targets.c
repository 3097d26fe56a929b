/*
 * The families and targets. A card's figures follow published rocminfo listings and KFD
 * topologies where there is one, and the product's data sheet otherwise.
 */
#include "machine/targets.h"

#include <string.h>

static const struct family gfx8 = {
	.simds_per_unit = 4,
	.wave_size = 64,
	.arrays_per_engine = 1,
	.saved_waves_per_unit = 40,
	.saved_waves_per_engine = 512,
	.stack_bytes_per_wave = 8,
};

static const struct family gfx9 = {
	.simds_per_unit = 4,
	.wave_size = 64,
	.arrays_per_engine = 1,
	.gws_resources = 64,
	.saved_waves_per_unit = 40,
	.saved_waves_per_engine = 512,
	.stack_bytes_per_wave = 8,
	.stack_in_kernel = true,
	.exception_bits = 0x07fc00,
	.scratch_granule = 1024,
	.scratch_size_bits = 13,
	.scratch_swizzle = 1U << 31,
	.scratch_format = 0x00ea4fac,
	.acquire_mem_dwords = 7,
	.acquire_mem_control = 1,
	.acquire_mem_code = 1U << 29,
};

static const struct family gfx10 = {
	.simds_per_unit = 2,
	.wave_size = 32,
	.arrays_per_engine = 2,
	.gws_resources = 64,
	.saved_waves_per_unit = 32,
	.stack_bytes_per_wave = 12,
};

static const struct family gfx11 = {
	.simds_per_unit = 2,
	.wave_size = 32,
	.arrays_per_engine = 2,
	.gws_resources = 64,
	.saved_waves_per_unit = 32,
	.stack_bytes_per_wave = 12,
	.uses_mes = true,
	.exception_bits = 0xfffc00,
	.scratch_granule = 256,
	.scratch_size_bits = 15,
	.scratch_waves_per_engine = true,
	.scratch_swizzle = 1U << 30,
	.scratch_format = 0x20814fac,
	.acquire_mem_dwords = 8,
	.acquire_mem_control = 7,
	.acquire_mem_code = 1U << 0,
	.sdma_cache_control = true,
};

/* clang-format off */
const struct target targets[] = {
	{ .name = "gfx803", .asic = "polaris10", .version = 80003, .family = &gfx8,
	  .vgpr_bytes_per_unit = 0x40000, .clock_khz = 25000,
	  .card = { .device_id = 0x67df, .revision = 0xe7, .compute_units = 36, .engines = 4,
		    .units_per_array = 9, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1340,
		    .memory_mhz = 2000, .memory_bits = 256, .vram_mib = 8192,
		    .cache_kib = { 16, 2048 }, .cache_line = 64, .sdma_xgmi_engines = 0,
		    .sdma_queues_per_engine = 2, .hardware_queues = 24, .firmware = 730,
		    .sdma_firmware = 58, .capability = 0x1280, .debug_properties = 0x0 } },
	{ .name = "gfx900", .asic = "vega10", .version = 90000, .family = &gfx9,
	  .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 27000, .sdma_count_bits = 22,
	  .sdma_least_submission = 256, .old_device_ids = { 0x6860, 0x687f },
	  .sdma_polls_end_early = true,
	  .card = { .device_id = 0x687f, .revision = 0xc1, .compute_units = 64, .engines = 4,
		    .units_per_array = 16, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1630,
		    .memory_mhz = 945, .memory_bits = 2048, .vram_mib = 8176,
		    .cache_kib = { 16, 4096 }, .cache_line = 64, .sdma_xgmi_engines = 0,
		    .sdma_queues_per_engine = 2, .hardware_queues = 24, .firmware = 33240,
		    .sdma_firmware = 434, .capability = 0x2803a280, .debug_properties = 0x5d6,
		    .has_serial = true } },
	{ .name = "gfx906", .asic = "vega20", .version = 90006, .family = &gfx9,
	  .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 25000, .sdma_count_bits = 22,
	  .has_xgmi = true, .sdma_polls_end_early = true, .old_device_ids = { 0x66a0, 0x66af },
	  .card = { .device_id = 0x66a1, .revision = 0x06, .compute_units = 60, .engines = 4,
		    .units_per_array = 16, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1700,
		    .memory_mhz = 1000, .memory_bits = 4096, .vram_mib = 16368,
		    .cache_kib = { 16, 8192 }, .cache_line = 64, .sdma_xgmi_engines = 0,
		    .sdma_queues_per_engine = 8, .hardware_queues = 24, .firmware = 472,
		    .sdma_firmware = 145, .capability = 0x2c63a280, .debug_properties = 0x5d6,
		    .has_serial = true } },
	{ .name = "gfx908", .asic = "arcturus", .version = 90008, .family = &gfx9,
	  .runs = true, .vgpr_bytes_per_unit = 0x80000, .clock_khz = 25000, .sdma_count_bits = 22,
	  .has_xgmi = true, .sdma_polls_end_early = true, .old_device_ids = { 0x7388, 0x7390 },
	  .card = { .device_id = 0x738c, .revision = 0x01, .compute_units = 120, .engines = 8,
		    .units_per_array = 16, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1502,
		    .memory_mhz = 1200, .memory_bits = 4096, .vram_mib = 32752,
		    .cache_kib = { 16, 8192 }, .cache_line = 64, .sdma_xgmi_engines = 6,
		    .sdma_queues_per_engine = 8, .hardware_queues = 24, .firmware = 67,
		    .sdma_firmware = 18, .capability = 0x2cb3a280, .debug_properties = 0x5d6,
		    .has_serial = true } },
	{ .name = "gfx90a", .asic = "aldebaran", .version = 90010, .family = &gfx9,
	  .runs = true, .vgpr_bytes_per_unit = 0x80000, .clock_khz = 25000, .sdma_count_bits = 30,
	  .barrier_value = true, .switches_xnack = true, .debugs_per_process = true,
	  .has_xgmi = true, .sdma0_uploads_only = true,
	  .card = { .device_id = 0x740f, .revision = 0x02, .compute_units = 104, .engines = 8,
		    .units_per_array = 14, .waves_per_simd = 8, .xccs = 1, .engine_mhz = 1700,
		    .memory_mhz = 1600, .memory_bits = 4096, .vram_mib = 65520,
		    .cache_kib = { 16, 8192 }, .cache_line = 128, .sdma_xgmi_engines = 3,
		    .sdma_queues_per_engine = 8, .hardware_queues = 24, .firmware = 92,
		    .sdma_firmware = 9, .capability = 0x2c77a280, .debug_properties = 0x1d6,
		    .has_serial = true } },
	{ .name = "gfx942", .asic = "ip discovery", .version = 90402, .family = &gfx9,
	  .runs = true, .vgpr_bytes_per_unit = 0x80000, .clock_khz = 100000, .sdma_count_bits = 30,
	  .barrier_value = true, .switches_xnack = true, .never_caches_system = true,
	  .debugs_per_process = true, .traps_at_wave_ends = true, .resets_queues = true,
	  .has_xgmi = true, .gws_is_formality = true, .reclaim_firmware = 177,
	  .card = { .device_id = 0x74a1, .revision = 0x00, .compute_units = 304, .engines = 32,
		    .units_per_array = 10, .waves_per_simd = 8, .xccs = 8, .engine_mhz = 2100,
		    .memory_mhz = 1300, .memory_bits = 8192, .vram_mib = 196592,
		    .cache_kib = { 32, 4096, 262144 }, .cache_line = 128, .sdma_xgmi_engines = 14,
		    .sdma_queues_per_engine = 8, .hardware_queues = 24, .firmware = 192,
		    .sdma_firmware = 25, .capability = 0x2c77a280, .debug_properties = 0x5e7,
		    .has_serial = true } },
	{ .name = "gfx1032", .asic = "dimgrey_cavefish", .version = 100302, .family = &gfx10,
	  .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .card = { .device_id = 0x73ff, .revision = 0xc1, .compute_units = 32, .engines = 2,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2765,
		    .memory_mhz = 1000, .memory_bits = 128, .vram_mib = 8176,
		    .cache_kib = { 16, 2048, 32768 }, .cache_line = 128, .sdma_xgmi_engines = 0,
		    .sdma_queues_per_engine = 8, .hardware_queues = 8, .firmware = 122,
		    .sdma_firmware = 76, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	{ .name = "gfx1100", .asic = "ip discovery", .version = 110000, .family = &gfx11,
	  .runs = true, .vgpr_bytes_per_unit = 0x60000, .clock_khz = 100000, .sdma_count_bits = 30,
	  .traps_off = true, .debugs_per_process = true, .resets_queues = true,
	  .gws_is_formality = true,
	  .card = { .device_id = 0x744c, .revision = 0xc8, .compute_units = 96, .engines = 6,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2526,
		    .memory_mhz = 1249, .memory_bits = 384, .vram_mib = 24560,
		    .cache_kib = { 32, 6144, 98304 }, .cache_line = 64, .sdma_xgmi_engines = 0,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 2576,
		    .sdma_firmware = 19, .capability = 0x2803a280, .debug_properties = 0x5d7,
		    .has_serial = true } },
	{ .name = "gfx1101", .asic = "ip discovery", .version = 110001, .family = &gfx11,
	  .runs = true, .vgpr_bytes_per_unit = 0x60000, .clock_khz = 100000, .sdma_count_bits = 30,
	  .traps_off = true, .debugs_per_process = true, .resets_queues = true,
	  .gws_is_formality = true,
	  .card = { .device_id = 0x747e, .revision = 0xc8, .compute_units = 60, .engines = 3,
		    .units_per_array = 10, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2254,
		    .memory_mhz = 1218, .memory_bits = 256, .vram_mib = 16368,
		    .cache_kib = { 32, 4096, 65536 }, .cache_line = 128, .sdma_xgmi_engines = 0,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 2590,
		    .sdma_firmware = 25, .capability = 0x2803a280, .debug_properties = 0x5d7,
		    .has_serial = true } },
	{ .name = "gfx1102", .asic = "ip discovery", .version = 110002, .family = &gfx11,
	  .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000, .sdma_count_bits = 30,
	  .traps_off = true, .debugs_per_process = true, .resets_queues = true,
	  .gws_is_formality = true,
	  .card = { .device_id = 0x7480, .revision = 0xc0, .compute_units = 32, .engines = 2,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2539,
		    .memory_mhz = 1124, .memory_bits = 128, .vram_mib = 16368,
		    .cache_kib = { 32, 2048 }, .cache_line = 128, .sdma_xgmi_engines = 0,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 2590,
		    .sdma_firmware = 21, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	{ 0 },
};
/* clang-format on */

const struct target *target_named(const char *name)
{
	for (const struct target *target = targets; target->name; target++)
		if (strcmp(target->name, name) == 0)
			return target;
	return NULL;
}

const struct target *target_of_old_device(uint64_t device_id)
{
	for (const struct target *target = targets; target->name; target++)
		if (device_id && target->old_device_ids[0] <= device_id &&
		    device_id <= target->old_device_ids[1])
			return target;
	return NULL;
}

const struct target *target_like(uint64_t version)
{
	const struct target *nearest = targets;

	for (const struct target *target = targets; target->name; target++)
		if (target->version == version || (!target->runs && target->version < version))
			nearest = target;
	return nearest;
}
