/*
 * What differs between GPUs, as data: a row for each family and a row for each target.
 * All of it is constant.
 */
#ifndef SIM_MACHINE_TARGETS_H
#define SIM_MACHINE_TARGETS_H

#include <stdbool.h>
#include <stdint.h>

struct family {
	unsigned simds_per_unit;
	unsigned wave_size;
	unsigned arrays_per_engine;
	unsigned gws_resources; /* with firmware as new as the cards' (amdkfd, kfd_gws_init) */

	/* Context save (Linux, amdkfd/kfd_queue.c). */
	unsigned saved_waves_per_unit;
	unsigned saved_waves_per_engine; /* 0 is no limit */
	unsigned stack_bytes_per_wave;
	bool stack_in_kernel; /* the control stack lies beside the MQD (kfd_mqd_manager_v9.c) */

	/* The MES firmware schedules queues, and not the command processor (amdkfd). */
	bool uses_mes;
	/* The bits of a privileged wave's interrupt that hold exceptions (kfd_int_process_*.c). */
	uint32_t exception_bits;

	/* Scratch (ROCr, amd_aql_queue.cpp and registers.h). */
	unsigned scratch_granule;
	unsigned scratch_size_bits;
	bool scratch_waves_per_engine;
	uint32_t scratch_swizzle;
	uint32_t scratch_format;

	/* ACQUIRE_MEM (Linux, amdgpu/soc15d.h and nvd.h). */
	unsigned acquire_mem_dwords;
	unsigned acquire_mem_control; /* the dword that names the caches */
	uint32_t acquire_mem_code;    /* the instruction cache's bit in it */

	bool sdma_cache_control;
};

struct target {
	const char *name;
	const char *asic; /* the kernel's name for it */
	uint32_t version; /* gfx_target_version */
	const struct family *family;
	bool runs; /* false: it appears in the topology, but has no shader core */

	uint32_t vgpr_bytes_per_unit;
	unsigned clock_khz; /* of the constant-rate counter */
	unsigned sdma_count_bits;
	unsigned sdma_least_submission;
	bool sdma0_uploads_only;   /* for a RAS defect (ROCr, amd_gpu_agent.cpp) */
	bool sdma_polls_end_early; /* now and then (ROCr, amd_blit_sdma.cpp) */
	bool has_xgmi;
	bool barrier_value;	  /* the firmware knows that vendor packet */
	bool switches_xnack;	  /* a process may turn retries on */
	bool traps_off;		  /* outside debug mode (kfd_dbg_has_cwsr_workaround) */
	bool debugs_per_process;  /* kfd_dbg_is_per_vmid_supported */
	bool traps_at_wave_ends;  /* a debugger may ask for traps at a wave's start and end */
	bool resets_queues;	  /* one at a time, in Linux 7.3 (kfd_topology_set_capabilities) */
	bool gws_is_formality;	  /* it only marks the queue (amdkfd, pqm_set_gws) */
	bool never_caches_system; /* gmc_v9_0_get_coherence_flags */
	/* The least firmware with asynchronous scratch reclaim, or 0 (ROCr, amd_gpu_agent.h). */
	uint32_t reclaim_firmware;
	uint32_t old_device_ids[2]; /* first and last; old kernels give no gfx_target_version */

	/* The card that stands for the target. */
	struct card {
		uint32_t device_id, revision;
		unsigned compute_units, engines, units_per_array, waves_per_simd, xccs;
		unsigned engine_mhz, memory_mhz, memory_bits, vram_mib;
		unsigned cache_kib[3], cache_line;
		unsigned sdma_xgmi_engines, sdma_queues_per_engine, hardware_queues;
		uint32_t firmware, sdma_firmware, capability, debug_properties;
		bool has_serial; /* in unique_id (Linux, pm/amdgpu_pm.c, and published topologies)
				  */
	} card;
};

/* Ends with a row without a name. */
extern const struct target targets[];

/* Each gives NULL if there is no such row. */
const struct target *target_named(const char *name);
const struct target *target_of_old_device(uint64_t device_id);

/* That version's row or, if it has none, the nearest older row that does not run. */
const struct target *target_like(uint64_t version);

#endif
