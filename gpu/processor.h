/*
 * The AMDGPU processors, one row each: all that LLVM can name, so that any file can be read and
 * explained. Those that hsalite can drive have a family. Constant, so any thread may read it.
 */
#ifndef HSALITE_GPU_PROCESSOR_H
#define HSALITE_GPU_PROCESSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How waves start (LLVM, AMDGPUUsage.rst, "Initial Kernel Execution State"). */
enum isa_trait {
	ISA_PACKED_IDS = 1 << 0,       /* the three work-item ids share v0 */
	ISA_OWN_SCRATCH_BASE = 1 << 1, /* the hardware finds a wave's scratch, so no SGPR does */
	ISA_IDS_IN_TTMP = 1 << 2,      /* the work-group ids take no SGPRs */
	ISA_ACCUMULATORS = 1 << 3,     /* a descriptor divides one file into VGPRs and AGPRs */
	ISA_RDNA = 1 << 4,	       /* a descriptor chooses the wave size, and CU or WGP mode */
};

/* What a reader of code needs. Processors that share one start their waves alike. */
struct gpu_isa {
	unsigned traits;
	uint32_t default_wave_size;
	uint32_t send_interrupt; /* s_sendmsg sendmsg(MSG_INTERRUPT) */
	/* The word after that where the compiler has made it for __builtin_trap(), or 0. */
	uint32_t after_software_trap;
};

/* What code for a processor may count on, beyond its ISA (LLVM, the features in AMDGPU.td). */
enum processor_trait {
	HAS_MAD_MIX = 1 << 0,
	HAS_FMA_MIX = 1 << 1,
	KEEPS_OTHER_HALF = 1 << 2, /* a 16-bit load does, unless the SRAM has ECC */
	HAS_DOT = 1 << 3,
	HAS_MFMA = 1 << 4,
	HAS_FNUZ_FLOATS = 1 << 5,
	HAS_OCP_FLOATS = 1 << 6,
	TAKES_FEW_SGPRS = 1 << 7, /* on gfx1100 and gfx1102, a wave must start with 16 */
	HAS_SCALAR_FLOAT = 1 << 8,
};

/* There is one of these per processor, so pointers to them may be compared. */
struct processor {
	char name[16];	     /* "gfx906", "gfx11-generic" */
	const char *generic; /* the generic processor whose code also runs on this one, or NULL */
	uint8_t machine;     /* the low byte of e_flags */
	bool has_xnack;
	bool has_sramecc;
	const struct gpu_isa *isa;

	const struct gpu_family *family; /* NULL if it is not supported; the rest is then 0 */
	uint32_t vgpr_bytes_per_cu;	 /* Linux, amdkfd/kfd_queue.c */
	uint32_t sdma_min_submission;	 /* bytes (ROCr, amd_blit_sdma.cpp) */
	bool runs_with_traps_off;	 /* outside debug mode (Linux, amdkfd/kfd_debug.h) */
	unsigned traits;
};

/*
 * With traps off, taking a queue with a halted wave off the GPU can fail, and the driver then
 * resets the GPU (Linux, remove_queue_mes() in amdkfd/kfd_device_queue_manager.c).
 */
static inline bool halted_waves_risk_reset(const struct processor *processor, bool is_debugged)
{
	return processor->runs_with_traps_off && !is_debugged;
}

/* These return NULL if there is none. */
const struct processor *processor_at(size_t index);
const struct processor *processor_find(const char *name);
const struct processor *processor_of_machine(unsigned machine);

/* Completes "that code ...". NULL if code for one processor is safe on another, supported one. */
const char *why_code_is_unsafe(const struct processor *code, const struct processor *gpu);

/* The most VGPRs that each work-item of such a group can have. For RDNA, whose chips differ in it.
 */
uint32_t most_vgprs(const struct processor *gpu, uint32_t items, uint32_t lanes,
		    bool spans_two_cus);

/* The rest is about a topology's gfx_target_version, such as 90010, which may be of any GPU. */

/* Returns NULL unless it has a family. */
const struct processor *supported_processor(uint32_t version);

struct gpu_name {
	char text[24];
};

/* "gfx90a" for 90010. */
struct gpu_name gpu_version_name(uint32_t version);

/* "9.0.10" for gfx90a, as HSA_OVERRIDE_GFX_VERSION takes it. */
struct gpu_name override_for(const struct processor *processor);

/* One such GPU turns XNACK off for the whole process (Linux, kfd_process_xnack_mode). */
static inline bool gpu_version_forbids_xnack(uint32_t version)
{
	return version >= 100100;
}

/* Kernels that check a save area's size, but do not publish it, want too small a one for it. */
static inline bool gpu_version_was_undersized(uint32_t version)
{
	return version == 110501;
}

/* Whether the MES firmware schedules its queues. */
static inline bool gpu_version_has_mes(uint32_t version)
{
	return version >= 110000;
}

struct processor_list {
	char text[256];
};

/* "gfx900 to gfx90c, gfx942 and gfx1100 to gfx1103", for a message. */
struct processor_list list_supported_processors(void);

#endif
