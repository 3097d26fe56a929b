/*
 * What the driver does not tell us about a GPU, for each family of processors that the runtime
 * treats alike. No other folder asks which GPU it has: it reads these members.
 *
 * A family names every member, also one that is 0, and a test fails if it leaves one out.
 * Constant, so any thread may read it.
 */
#ifndef HSALITE_GPU_FAMILY_H
#define HSALITE_GPU_FAMILY_H

#include "gpu/processor.h"
#include "gpu/programs.h"

/* A queue's save area, as Linux sizes it (amdkfd/kfd_queue.c). */
struct save_area_sizes {
	uint32_t waves_per_cu;
	uint32_t waves_per_engine; /* 0 if only the CUs set a limit */
	uint32_t control_bytes_per_wave;
	uint32_t other_bytes_per_cu; /* all but the VGPRs: SGPRs, LDS and hardware registers */
};

/* With a width of 0, the family lacks the field, and it reads as 0. */
struct bit_field {
	uint8_t shift, width;
};

enum accumulators {
	NO_AGPRS,
	AS_MANY_AGPRS,
	AGPRS_AFTER_VGPRS
};

#define WAVE_WATCHES 4

/* Masks in a wave's STATUS, MODE and TRAPSTS, and where the trap ABI keeps things in its ttmps. */
struct wave_registers {
	uint32_t status_halt, status_skip_export, status_fatal_halt;
	uint32_t mode_single_step, mode_watch_enable;
	struct bit_field mode_math_enables; /* one for each of the lowest bits of TRAPSTS */
	uint32_t trapsts_mem_viol, trapsts_illegal_inst, trapsts_xnack_error, trapsts_steps;
	uint32_t trapsts_watches[WAVE_WATCHES];

	bool parks_pc; /* a stopped wave waits in the handler, with its own PC in two ttmps */
	uint8_t ring_slot_ttmp, ring_slot_shift;
	uint32_t
		ttmp11_initialized; /* ttmp4 to ttmp6 hold garbage without it; 0 if they never do */
};

/* How a wave is saved (Linux's first-level trap handlers; ROCdbgapi, src/architecture.cpp). */
struct save_format {
	/* The entry of the control stack that gives the sizes of the waves after it. */
	uint32_t sizes_words;
	struct bit_field is_wave32, sgpr_granules, shared_vgpr_granules, lds_granules;
	uint32_t lds_granule; /* bytes */
	enum accumulators accumulators;

	/* A wave's own entry. */
	struct bit_field is_first_in_group, has_scratch, scratch_slot, engine;

	/* Its record. */
	uint32_t gap_words;	   /* at the top */
	uint32_t fixed_sgpr_slots; /* 0 if the sizes give them */
	uint32_t max_sgprs;
	uint32_t mode_word; /* among the hardware registers */
	const struct wave_registers *registers;
};

/* Scratch, as the firmware reads it from a queue (ROCr, amd_aql_queue.cpp). */
struct scratch_format {
	uint32_t granule;	/* the unit of a wave's share, in bytes */
	uint32_t max_wave_size; /* bytes */
	bool counts_waves_per_engine;
	uint32_t descriptor_word1; /* the bits above the address */
	uint32_t descriptor_word3;
};

/* The PM4 command that empties the code caches (ROCr, amd_gpu_agent.cpp). */
struct code_flush {
	uint32_t word_count;
	uint32_t words[8];
};

/* ROCr, amd_blit_sdma.cpp. */
struct sdma_format {
	uint32_t max_copy; /* bytes in one packet */
	uint32_t fence_flags;
	bool controls_caches;
	bool polls_reliably; /* on gfx9.0 a poll may end before the word has its value */

	/* Which engine faces which way (ROCr, amd_gpu_agent.cpp). */
	bool chooses_engines;
	uint8_t engine_in;	 /* for copies from the host; the other of 0 and 1 has the rest */
	bool reserves_engine_in; /* for a defect of gfx90a, no other copy may run on it */
};

struct gpu_family {
	const struct trap_handler *trap_handler;
	const struct trap_handler *direct_trap_handler;
	const struct trap_handler *first_level_trap_handler;
	const struct blit_kernels *blit_kernels;
	uint32_t s_endpgm, s_trap; /* as llvm-mc encodes them, with an operand of 0 */
	uint32_t release_vgprs;	   /* s_sendmsg sendmsg(MSG_DEALLOC_VGPRS), or 0 */

	bool has_eop_buffer;
	bool pairs_cus; /* a CU mask enables both CUs of a work-group processor, or neither */
	const struct save_area_sizes *save_area;
	const struct save_format *save_format;
	const struct scratch_format *scratch;
	const struct code_flush *code_flush;
	const struct sdma_format *sdma;
};

extern const struct gpu_family family_gfx9, family_gfx908, family_gfx90a, family_gfx94x,
	family_gfx11;

#endif
