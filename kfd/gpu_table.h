/*
 * What the driver does not tell us about a GPU: one row per processor, and one per family of
 * processors that a runtime treats alike. Constant, so any thread may read it.
 */
#ifndef HSALITE_KFD_GPU_TABLE_H
#define HSALITE_KFD_GPU_TABLE_H

#include <stdbool.h>
#include <stdint.h>

/* Processors of one generation start their waves alike, and run the same helper code. */
enum gpu_generation {
	GPU_GFX9,
	GPU_GFX90A,
	GPU_GFX94X,
	GPU_GFX11
};

struct gpu_family {
	enum gpu_generation generation;

	/* The save area, as Linux sizes it (amdkfd/kfd_queue.c). */
	uint32_t saved_waves_per_cu;
	uint32_t saved_waves_per_engine; /* 0 if only the CUs set a limit */
	uint32_t control_bytes_per_wave;
	bool has_eop_buffer;

	/* Scratch, as the firmware reads it from a queue (ROCr, amd_aql_queue.cpp). */
	uint32_t scratch_granule; /* the unit of a wave's share, in bytes */
	bool scratch_waves_per_engine;
	uint32_t scratch_swizzle; /* the enable bit in word 1 of the buffer descriptor */
	uint32_t scratch_format;  /* word 3 */

	/* The PM4 ACQUIRE_MEM that empties the code caches (ROCr, amd_gpu_agent.cpp). */
	uint32_t code_flush[8];
	uint32_t code_flush_words;

	/* SDMA (ROCr, amd_blit_sdma.cpp). */
	uint32_t sdma_max_copy;
	uint32_t sdma_fence_flags;
	bool sdma_controls_caches;

	bool pairs_cus; /* a CU mask must enable both halves of a work-group processor, or neither
			 */
};

struct gpu_model {
	uint32_t version; /* the topology's gfx_target_version */
	const struct gpu_family *family;
	uint32_t vgpr_bytes_per_cu;
	uint32_t sdma_min_submission; /* bytes */
	bool runs_with_traps_off;     /* outside debug mode (Linux, amdkfd/kfd_debug.h) */
};

struct gpu_name {
	char text[24];
};

/* Returns NULL for a GPU that hsalite does not support. */
const struct gpu_model *gpu_model_find(uint32_t version);

/* "gfx90a" for 90010, whether it is supported or not. */
struct gpu_name gpu_version_name(uint32_t version);

#endif
