/*
 * The targets, by version. A card's figures follow published rocminfo listings and KFD topologies
 * where there is one, and the product's data sheet otherwise; docs/hsalite-sim.md says which.
 */
#include "machine/targets.h"

#include <string.h>

/* AMDGPU_FAMILY_* (Linux, uapi amdgpu_drm.h). */
enum {
	DRM_VI = 130,
	DRM_AI = 141,
	DRM_RV = 142,
	DRM_NV = 143,
	DRM_VGH = 144,
	DRM_GC_11_0_0 = 145,
	DRM_YC = 146,
	DRM_GC_11_0_1 = 148,
	DRM_GC_10_3_6 = 149,
	DRM_GC_11_5_0 = 150,
	DRM_GC_12_0_0 = 152,
};

/* clang-format off */
const struct target targets[] = {
	/* Radeon RX 580 */
	{ .name = "gfx803", .asic = "polaris10", .version = 80003, .family = &gfx8_family,
	  .drm_family = DRM_VI, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 25000,
	  .card = { .device_id = 0x67df, .revision = 0xe7, .compute_units = 36, .engines = 4,
		    .units_per_array = 9, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1340,
		    .memory_mhz = 2000, .memory_bits = 256, .vram_mib = 8192,
		    .cache_kib = { 16, 2048 }, .cache_line = 64, .sdma_engines = 2,
		    .sdma_queues_per_engine = 2, .hardware_queues = 24, .firmware = 730,
		    .sdma_firmware = 58, .capability = 0x1280, .debug_properties = 0x0 } },
	/* Radeon RX Vega 64 */
	{ .name = "gfx900", .asic = "vega10", .version = 90000, .family = &gfx9_family,
	  .drm_family = DRM_AI, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 27000,
	  .sdma_count_bits = 22, .sdma_least_submission = 256, .old_device_ids = { 0x6860, 0x687f },
	  .sdma_polls_end_early = true,
	  .card = { .device_id = 0x687f, .revision = 0xc1, .compute_units = 64, .engines = 4,
		    .units_per_array = 16, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1630,
		    .memory_mhz = 945, .memory_bits = 2048, .vram_mib = 8176,
		    .cache_kib = { 16, 4096 }, .cache_line = 64, .sdma_engines = 2,
		    .sdma_queues_per_engine = 2, .hardware_queues = 24, .firmware = 33240,
		    .sdma_firmware = 434, .capability = 0x2803a280, .debug_properties = 0x5d6,
		    .has_serial = true } },
	/* Radeon Pro VII */
	{ .name = "gfx906", .asic = "vega20", .version = 90006, .family = &gfx9_family,
	  .drm_family = DRM_AI, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 25000,
	  .sdma_count_bits = 22, .has_xgmi = true, .sdma_polls_end_early = true,
	  .old_device_ids = { 0x66a0, 0x66af },
	  .card = { .device_id = 0x66a1, .revision = 0x06, .compute_units = 60, .engines = 4,
		    .units_per_array = 16, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1700,
		    .memory_mhz = 1000, .memory_bits = 4096, .vram_mib = 16368,
		    .cache_kib = { 16, 8192 }, .cache_line = 64, .sdma_engines = 2,
		    .sdma_queues_per_engine = 8, .hardware_queues = 24, .firmware = 472,
		    .sdma_firmware = 145, .capability = 0x2c63a280, .debug_properties = 0x5d6,
		    .has_serial = true } },
	/* Instinct MI100 */
	{ .name = "gfx908", .asic = "arcturus", .version = 90008, .family = &gfx9_family,
	  .drm_family = DRM_AI, .runs = true, .vgpr_bytes_per_unit = 0x80000, .clock_khz = 25000,
	  .sdma_count_bits = 22, .has_xgmi = true, .sdma_polls_end_early = true,
	  .old_device_ids = { 0x7388, 0x7390 },
	  .card = { .device_id = 0x738c, .revision = 0x01, .compute_units = 120, .engines = 8,
		    .units_per_array = 16, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1502,
		    .memory_mhz = 1200, .memory_bits = 4096, .vram_mib = 32752,
		    .cache_kib = { 16, 8192 }, .cache_line = 64, .sdma_engines = 2,
		    .sdma_xgmi_engines = 6, .sdma_queues_per_engine = 8, .hardware_queues = 24,
		    .firmware = 67, .sdma_firmware = 18, .capability = 0x2cb3a280,
		    .debug_properties = 0x5d6, .has_serial = true } },
	/* Instinct MI210 */
	{ .name = "gfx90a", .asic = "aldebaran", .version = 90010, .family = &gfx9_family,
	  .drm_family = DRM_AI, .runs = true, .vgpr_bytes_per_unit = 0x80000, .clock_khz = 25000,
	  .sdma_count_bits = 30, .barrier_value = true, .switches_xnack = true,
	  .debugs_per_process = true, .has_xgmi = true, .sdma0_uploads_only = true,
	  .card = { .device_id = 0x740f, .revision = 0x02, .compute_units = 104, .engines = 8,
		    .units_per_array = 14, .waves_per_simd = 8, .xccs = 1, .engine_mhz = 1700,
		    .memory_mhz = 1600, .memory_bits = 4096, .vram_mib = 65520,
		    .cache_kib = { 16, 8192 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_xgmi_engines = 3, .sdma_queues_per_engine = 8, .hardware_queues = 24,
		    .firmware = 92, .sdma_firmware = 9, .capability = 0x2c77a280,
		    .debug_properties = 0x1d6, .has_serial = true } },
	/* Ryzen 5 5600G */
	{ .name = "gfx90c", .asic = "renoir", .version = 90012, .family = &gfx9_family,
	  .drm_family = DRM_RV, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 22, .is_apu = true, .sdma_polls_end_early = true,
	  .switches_xnack = true, .starts_with_xnack = true,
	  .card = { .device_id = 0x1638, .revision = 0xc9, .compute_units = 7, .engines = 1,
		    .units_per_array = 8, .waves_per_simd = 10, .xccs = 1, .engine_mhz = 1900,
		    .memory_mhz = 1600, .memory_bits = 128, .vram_mib = 512,
		    .cache_kib = { 16, 1024 }, .cache_line = 64, .sdma_engines = 1,
		    .sdma_queues_per_engine = 2, .hardware_queues = 24, .firmware = 472,
		    .sdma_firmware = 40, .capability = 0x2803a280, .debug_properties = 0x5d6 } },
	/* Instinct MI300X */
	{ .name = "gfx942", .asic = "ip discovery", .version = 90402, .family = &gfx9_family,
	  .drm_family = DRM_AI, .runs = true, .vgpr_bytes_per_unit = 0x80000, .clock_khz = 100000,
	  .sdma_count_bits = 30, .barrier_value = true, .switches_xnack = true,
	  .debugs_per_process = true, .traps_at_wave_ends = true, .resets_queues = true,
	  .has_xgmi = true, .gws_is_formality = true, .caching = CACHES_NO_SYSTEM_MEMORY,
	  .reclaim_firmware = 177,
	  .card = { .device_id = 0x74a1, .revision = 0x00, .compute_units = 304, .engines = 32,
		    .units_per_array = 10, .waves_per_simd = 8, .xccs = 8, .engine_mhz = 2100,
		    .memory_mhz = 1300, .memory_bits = 8192, .vram_mib = 196592,
		    .cache_kib = { 32, 4096, 262144 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_xgmi_engines = 14, .sdma_queues_per_engine = 8, .hardware_queues = 24,
		    .firmware = 192, .sdma_firmware = 25, .capability = 0x2c77a280,
		    .debug_properties = 0x5e7, .has_serial = true } },
	/* Instinct MI300A */
	{ .name = "gfx942", .variant = "mi300a", .asic = "ip discovery", .version = 90402,
	  .family = &gfx9_family, .drm_family = DRM_AI, .runs = true,
	  .vgpr_bytes_per_unit = 0x80000, .clock_khz = 100000, .sdma_count_bits = 30,
	  .barrier_value = true, .switches_xnack = true, .debugs_per_process = true,
	  .traps_at_wave_ends = true, .resets_queues = true, .has_xgmi = true,
	  .gws_is_formality = true, .caching = CACHES_COHERENT_SYSTEM_MEMORY, .is_apu = true,
	  .xgmi_to_host = true,
	  .reclaim_firmware = 177,
	  .card = { .device_id = 0x74a0, .revision = 0x00, .compute_units = 228, .engines = 24,
		    .units_per_array = 10, .waves_per_simd = 8, .xccs = 6, .engine_mhz = 2100,
		    .memory_mhz = 1300, .memory_bits = 8192, .vram_mib = 0,
		    .cache_kib = { 32, 4096, 262144 }, .cache_line = 64, .sdma_engines = 2,
		    .sdma_xgmi_engines = 14, .sdma_queues_per_engine = 8, .hardware_queues = 24,
		    .firmware = 166, .sdma_firmware = 22, .capability = 0x3c37a280,
		    .debug_properties = 0x5e7, .has_serial = true } },
	/* Instinct MI350X */
	{ .name = "gfx950", .asic = "ip discovery", .version = 90500, .family = &gfx950_family,
	  .drm_family = DRM_AI, .runs = true, .vgpr_bytes_per_unit = 0x80000, .clock_khz = 100000,
	  .sdma_count_bits = 30, .barrier_value = true, .switches_xnack = true,
	  .debugs_per_process = true, .traps_at_wave_ends = true, .resets_queues = true,
	  .has_xgmi = true, .gws_is_formality = true, .caching = CACHES_COHERENT_SYSTEM_MEMORY,
	  .reclaim_firmware = 24,
	  .card = { .device_id = 0x75a0, .revision = 0x00, .compute_units = 256, .engines = 32,
		    .units_per_array = 9, .waves_per_simd = 8, .xccs = 8, .engine_mhz = 2200,
		    .memory_mhz = 1900, .memory_bits = 8192, .vram_mib = 294896,
		    .cache_kib = { 32, 4096, 262144 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_xgmi_engines = 14, .sdma_queues_per_engine = 8, .hardware_queues = 24,
		    .firmware = 36, .sdma_firmware = 12, .capability = 0x2c37a280,
		    .debug_properties = 0x5d6, .has_serial = true } },
	/* Radeon RX 5700 XT */
	{ .name = "gfx1010", .asic = "navi10", .version = 100100, .family = &gfx10_family,
	  .drm_family = DRM_NV, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 22,
	  .card = { .device_id = 0x731f, .revision = 0xc1, .compute_units = 40, .engines = 2,
		    .units_per_array = 10, .waves_per_simd = 20, .xccs = 1, .engine_mhz = 2100,
		    .memory_mhz = 875, .memory_bits = 256, .vram_mib = 8176,
		    .cache_kib = { 16, 4096 }, .cache_line = 64, .sdma_engines = 2,
		    .sdma_queues_per_engine = 8, .hardware_queues = 24, .firmware = 156,
		    .sdma_firmware = 35, .capability = 0x2883a280, .debug_properties = 0x5d7,
		    .lacks_gws = true } },
	/* Radeon RX 6900 XT */
	{ .name = "gfx1030", .asic = "sienna_cichlid", .version = 100300, .family = &gfx10_family,
	  .drm_family = DRM_NV, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 30,
	  .card = { .device_id = 0x73bf, .revision = 0xc0, .compute_units = 80, .engines = 4,
		    .units_per_array = 10, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2660,
		    .memory_mhz = 1000, .memory_bits = 256, .vram_mib = 16368,
		    .cache_kib = { 16, 4096, 131072 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_xgmi_engines = 2, .sdma_queues_per_engine = 8, .hardware_queues = 8,
		    .firmware = 120, .sdma_firmware = 85, .capability = 0x2843a280,
		    .debug_properties = 0x5d7, .has_serial = true } },
	/* Radeon RX 6700 XT */
	{ .name = "gfx1031", .asic = "navy_flounder", .version = 100301, .family = &gfx10_family,
	  .drm_family = DRM_NV, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 30,
	  .card = { .device_id = 0x73df, .revision = 0xc1, .compute_units = 40, .engines = 2,
		    .units_per_array = 10, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2855,
		    .memory_mhz = 1000, .memory_bits = 192, .vram_mib = 12272,
		    .cache_kib = { 16, 3072, 98304 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_queues_per_engine = 8, .hardware_queues = 8, .firmware = 122,
		    .sdma_firmware = 80, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	/* Radeon RX 6600 XT */
	{ .name = "gfx1032", .asic = "dimgrey_cavefish", .version = 100302, .family = &gfx10_family,
	  .drm_family = DRM_NV, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 30,
	  .card = { .device_id = 0x73ff, .revision = 0xc1, .compute_units = 32, .engines = 2,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2765,
		    .memory_mhz = 1000, .memory_bits = 128, .vram_mib = 8176,
		    .cache_kib = { 16, 2048, 32768 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_queues_per_engine = 8, .hardware_queues = 8, .firmware = 122,
		    .sdma_firmware = 76, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	/* Steam Deck */
	{ .name = "gfx1033", .asic = "vangogh", .version = 100303, .family = &gfx10_family,
	  .drm_family = DRM_VGH, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 30, .is_apu = true,
	  .card = { .device_id = 0x163f, .revision = 0xae, .compute_units = 8, .engines = 1,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 1600,
		    .memory_mhz = 687, .memory_bits = 128, .vram_mib = 1024,
		    .cache_kib = { 16, 1024 }, .cache_line = 128, .sdma_engines = 1,
		    .sdma_queues_per_engine = 2, .hardware_queues = 8, .firmware = 116,
		    .sdma_firmware = 47, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	/* Radeon RX 6500 XT */
	{ .name = "gfx1034", .asic = "beige_goby", .version = 100304, .family = &gfx10_family,
	  .drm_family = DRM_NV, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 30,
	  .card = { .device_id = 0x743f, .revision = 0xc1, .compute_units = 16, .engines = 1,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2975,
		    .memory_mhz = 1124, .memory_bits = 64, .vram_mib = 4080,
		    .cache_kib = { 16, 1024, 16384 }, .cache_line = 128, .sdma_engines = 1,
		    .sdma_queues_per_engine = 8, .hardware_queues = 8, .firmware = 122,
		    .sdma_firmware = 34, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	/* Radeon 680M, whose firmware the driver never calls fit for a debugger */
	{ .name = "gfx1035", .asic = "yellow_carp", .version = 100305, .family = &gfx10_family,
	  .drm_family = DRM_YC, .runs = true, .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000,
	  .sdma_count_bits = 30, .is_apu = true,
	  .card = { .device_id = 0x1681, .revision = 0xc8, .compute_units = 12, .engines = 1,
		    .units_per_array = 6, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2200,
		    .memory_mhz = 2400, .memory_bits = 128, .vram_mib = 512,
		    .cache_kib = { 16, 2048 }, .cache_line = 128, .sdma_engines = 1,
		    .sdma_queues_per_engine = 2, .hardware_queues = 8, .firmware = 116,
		    .sdma_firmware = 47, .capability = 0x803a280, .debug_properties = 0x5d7 } },
	/* Ryzen 9 7950X */
	{ .name = "gfx1036", .asic = "ip discovery", .version = 100306, .family = &gfx10_family,
	  .drm_family = DRM_GC_10_3_6, .runs = true, .vgpr_bytes_per_unit = 0x40000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .is_apu = true,
	  .card = { .device_id = 0x164e, .revision = 0xc1, .compute_units = 2, .engines = 1,
		    .units_per_array = 2, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2200,
		    .memory_mhz = 2400, .memory_bits = 128, .vram_mib = 512,
		    .cache_kib = { 16, 256 }, .cache_line = 64, .sdma_engines = 1,
		    .sdma_queues_per_engine = 2, .hardware_queues = 8, .firmware = 22,
		    .sdma_firmware = 9, .capability = 0x2843a280, .debug_properties = 0x5d7,
		    .has_one_array = true, .lacks_gws = true } },
	/* Radeon RX 7900 XTX */
	{ .name = "gfx1100", .asic = "ip discovery", .version = 110000, .family = &gfx11_family,
	  .drm_family = DRM_GC_11_0_0, .runs = true, .vgpr_bytes_per_unit = 0x60000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .traps_off = true, .debugs_per_process = true,
	  .resets_queues = true, .gws_is_formality = true,
	  .card = { .device_id = 0x744c, .revision = 0xc8, .compute_units = 96, .engines = 6,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2526,
		    .memory_mhz = 1249, .memory_bits = 384, .vram_mib = 24560,
		    .cache_kib = { 32, 6144, 98304 }, .cache_line = 64, .sdma_engines = 2,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 2576,
		    .sdma_firmware = 19, .capability = 0x2803a280, .debug_properties = 0x5d7,
		    .has_serial = true } },
	/* Radeon RX 7800 XT */
	{ .name = "gfx1101", .asic = "ip discovery", .version = 110001, .family = &gfx11_family,
	  .drm_family = DRM_GC_11_0_0, .runs = true, .vgpr_bytes_per_unit = 0x60000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .traps_off = true, .debugs_per_process = true,
	  .resets_queues = true, .gws_is_formality = true,
	  .card = { .device_id = 0x747e, .revision = 0xc8, .compute_units = 60, .engines = 3,
		    .units_per_array = 10, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2254,
		    .memory_mhz = 1218, .memory_bits = 256, .vram_mib = 16368,
		    .cache_kib = { 32, 4096, 65536 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 2590,
		    .sdma_firmware = 25, .capability = 0x2803a280, .debug_properties = 0x5d7,
		    .has_serial = true } },
	/* Radeon RX 7600 XT */
	{ .name = "gfx1102", .asic = "ip discovery", .version = 110002, .family = &gfx11_family,
	  .drm_family = DRM_GC_11_0_0, .runs = true, .vgpr_bytes_per_unit = 0x40000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .traps_off = true, .debugs_per_process = true,
	  .resets_queues = true, .gws_is_formality = true,
	  .card = { .device_id = 0x7480, .revision = 0xc0, .compute_units = 32, .engines = 2,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2539,
		    .memory_mhz = 1124, .memory_bits = 128, .vram_mib = 16368,
		    .cache_kib = { 32, 2048 }, .cache_line = 128, .sdma_engines = 2,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 2590,
		    .sdma_firmware = 21, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	/* Radeon 780M */
	{ .name = "gfx1103", .asic = "ip discovery", .version = 110003, .family = &gfx11_family,
	  .drm_family = DRM_GC_11_0_1, .runs = true, .vgpr_bytes_per_unit = 0x40000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .is_apu = true, .traps_off = true,
	  .debugs_per_process = true, .gws_is_formality = true,
	  .card = { .device_id = 0x15bf, .revision = 0xc1, .compute_units = 12, .engines = 1,
		    .units_per_array = 6, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2799,
		    .memory_mhz = 2800, .memory_bits = 128, .vram_mib = 512,
		    .cache_kib = { 32, 2048 }, .cache_line = 128, .sdma_engines = 1,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 35,
		    .sdma_firmware = 16, .capability = 0x29c3a280, .debug_properties = 0x5d7 } },
	/* Ryzen 5 8500G, whose graphics core (GC 11.0.4) keeps its traps on */
	{ .name = "gfx1103", .variant = "phoenix2", .asic = "ip discovery", .version = 110003,
	  .family = &gfx11_family, .drm_family = DRM_GC_11_0_1, .runs = true,
	  .vgpr_bytes_per_unit = 0x40000, .clock_khz = 100000, .sdma_count_bits = 30,
	  .debugs_per_process = true, .traps_at_wave_ends = true, .gws_is_formality = true,
	  .is_apu = true,
	  .card = { .device_id = 0x15c8, .revision = 0xc1, .compute_units = 4, .engines = 1,
		    .units_per_array = 4, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2800,
		    .memory_mhz = 2600, .memory_bits = 128, .vram_mib = 512,
		    .cache_kib = { 32, 1024 }, .cache_line = 128, .sdma_engines = 1,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 35,
		    .sdma_firmware = 16, .capability = 0x2803a280, .debug_properties = 0x5d7,
		    .has_one_array = true } },
	/* Radeon 890M */
	{ .name = "gfx1150", .asic = "ip discovery", .version = 110500, .family = &gfx11_family,
	  .drm_family = DRM_GC_11_5_0, .runs = true, .vgpr_bytes_per_unit = 0x40000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .debugs_per_process = true,
	  .traps_at_wave_ends = true, .gws_is_formality = true, .is_apu = true,
	  .card = { .device_id = 0x150e, .revision = 0xc1, .compute_units = 16, .engines = 1,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2900,
		    .memory_mhz = 2800, .memory_bits = 128, .vram_mib = 512,
		    .cache_kib = { 32, 2048 }, .cache_line = 128, .sdma_engines = 1,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 32,
		    .sdma_firmware = 14, .capability = 0x2903a280, .debug_properties = 0x5d7 } },
	/* Radeon 8060S */
	{ .name = "gfx1151", .asic = "ip discovery", .version = 110501, .family = &gfx11_family,
	  .drm_family = DRM_GC_11_5_0, .runs = true, .vgpr_bytes_per_unit = 0x60000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .debugs_per_process = true,
	  .traps_at_wave_ends = true, .gws_is_formality = true, .is_apu = true,
	  .mistaken_vgpr_bytes = 0x40000,
	  .card = { .device_id = 0x1586, .revision = 0xc1, .compute_units = 40, .engines = 2,
		    .units_per_array = 10, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2900,
		    .memory_mhz = 1000, .memory_bits = 256, .vram_mib = 512,
		    .cache_kib = { 32, 2048, 32768 }, .cache_line = 128, .sdma_engines = 1,
		    .sdma_queues_per_engine = 6, .hardware_queues = 8, .firmware = 32,
		    .sdma_firmware = 17, .capability = 0x2803a280, .debug_properties = 0x5d7 } },
	/* Radeon RX 9060 XT */
	{ .name = "gfx1200", .asic = "ip discovery", .version = 120000, .family = &gfx12_family,
	  .drm_family = DRM_GC_12_0_0, .runs = true, .vgpr_bytes_per_unit = 0x60000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .debugs_per_process = true,
	  .traps_at_wave_ends = true, .gws_is_formality = true, .resets_queues = true,
	  .caching = CACHES_ALL_BUT_UNCACHED,
	  .card = { .device_id = 0x7590, .revision = 0xc0, .compute_units = 32, .engines = 2,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2620,
		    .memory_mhz = 1258, .memory_bits = 128, .vram_mib = 16304,
		    .cache_kib = { 32, 4096, 32768 }, .cache_line = 256, .sdma_engines = 2,
		    .sdma_queues_per_engine = 6, .hardware_queues = 4, .firmware = 3250,
		    .sdma_firmware = 36502, .capability = 0x6803a280, .debug_properties = 0x5d7,
		    .has_serial = true } },
	/* Radeon RX 9070 XT */
	{ .name = "gfx1201", .asic = "ip discovery", .version = 120001, .family = &gfx12_family,
	  .drm_family = DRM_GC_12_0_0, .runs = true, .vgpr_bytes_per_unit = 0x60000,
	  .clock_khz = 100000, .sdma_count_bits = 30, .debugs_per_process = true,
	  .traps_at_wave_ends = true, .gws_is_formality = true, .resets_queues = true,
	  .caching = CACHES_ALL_BUT_UNCACHED,
	  .card = { .device_id = 0x7550, .revision = 0xc0, .compute_units = 64, .engines = 4,
		    .units_per_array = 8, .waves_per_simd = 16, .xccs = 1, .engine_mhz = 2400,
		    .memory_mhz = 1258, .memory_bits = 256, .vram_mib = 16304,
		    .cache_kib = { 32, 8192, 65536 }, .cache_line = 256, .sdma_engines = 2,
		    .sdma_queues_per_engine = 6, .hardware_queues = 4, .firmware = 3250,
		    .sdma_firmware = 36502, .capability = 0x6803a280, .debug_properties = 0x5d7,
		    .has_serial = true } },
	{ 0 },
};
/* clang-format on */

const struct target *target_named(const char *name)
{
	for (const struct target *target = targets; target->name; target++)
		if (strcmp(target_option(target), name) == 0)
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

const struct target *target_like(uint64_t version, uint64_t device_id)
{
	const struct target *nearest = targets;

	for (const struct target *target = targets; target->name; target++) {
		if (target->variant && target->card.device_id != device_id)
			continue;
		if (target->version == version || (!target->runs && target->version < version))
			nearest = target;
	}
	return nearest;
}
