/*
 * What the driver does not tell us about a GPU, for each family of processors that the runtime
 * treats alike. No other folder asks which GPU it has: it reads these members.
 *
 * A family names every member, also one that is 0, and a test fails if it leaves one out.
 * Constant, so any thread may read it.
 */
#ifndef HSALITE_GPU_FAMILY_H
#define HSALITE_GPU_FAMILY_H

#include "gpu/encodings.h"
#include "gpu/processor.h"
#include "gpu/programs.h"

/* A queue's save area, as Linux sizes it (amdkfd/kfd_queue.c). */
struct save_area_sizes {
	uint32_t waves_per_cu;
	uint32_t waves_per_engine; /* 0 if only the CUs set a limit */
	uint32_t control_bytes_per_wave;
	uint32_t max_control_stack;  /* bytes */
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

/*
 * Some bits of a saved wave, whose hardware registers are words 0 to 15 and whose ttmps follow.
 * With a mask of 0, the family lacks them: they read as 0, and a write does nothing.
 */
struct saved_bits {
	uint8_t word;
	uint32_t mask;
};

/* Where the hardware and the trap ABI keep things. */
struct wave_registers {
	/* Whole registers. gfx12 has divided the first three among seven. */
	struct saved_bits status, mode, trapsts;
	struct saved_bits state_priv, excp_flag_priv, excp_flag_user, trap_ctrl;

	struct saved_bits scc, halt, skip_export, fatal_halt;
	struct saved_bits single_step, watch_enable, math_enables;
	struct saved_bits math_errors, mem_viol, illegal_inst, xnack_error, steps;
	struct saved_bits watches[WAVE_WATCHES];

	/* What the hardware records at launch. Where there is a `has_group_yz`, they need it. */
	struct saved_bits ring_slot, group[3], has_group_yz, wave_in_group;

	struct saved_bits parked_pc_low; /* if a stopped wave waits in the handler */
	struct saved_bits initialized;	 /* ttmp4 to ttmp6 hold garbage without it */
};

/* How a wave is saved (Linux's first-level trap handlers; ROCdbgapi, src/architecture.cpp). */
struct save_format {
	/* The entry of the control stack that gives the sizes of the waves after it. */
	uint32_t sizes_words;
	struct bit_field is_wave32, sgpr_granules, shared_vgpr_granules, lds_granules;
	struct bit_field has_all_lds; /* of its work-group processor, whatever the granules say */
	uint32_t lds_granule;	      /* bytes */
	enum accumulators accumulators;

	/* A wave's own entry. */
	struct bit_field is_first_in_group, has_scratch, scratch_slot, engine;

	/* Its record. */
	uint32_t gap_words;	   /* at the top */
	uint32_t fixed_sgpr_slots; /* 0 if the sizes give them */
	uint32_t max_sgprs;
	const struct wave_registers *registers;
};

/* Scratch, as the firmware reads it from a queue (ROCr, amd_aql_queue.cpp). */
struct scratch_format {
	uint32_t granule;	/* the unit of a wave's share, in bytes */
	uint32_t max_wave_size; /* bytes */
	uint64_t max_size_per_xcc;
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
	uint8_t pitch_shift; /* in a copy of a window; the pitch has the rest of its word */
	bool controls_caches;
	bool polls_reliably; /* on gfx9.0 a poll may end before the word has its value */

	/* Which engine faces which way (ROCr, amd_gpu_agent.cpp). */
	bool chooses_engines;
	uint8_t engine_in;	 /* for copies from the host; the other of 0 and 1 has the rest */
	bool reserves_engine_in; /* for a defect of gfx90a, no other copy may run on it */
};

struct gpu_family {
	const struct trap_handlers *trap_handlers;
	const struct blit_kernels *blit_kernels;
	uint64_t branch_opcodes;   /* a bit for each in the format SOPP */
	uint32_t s_endpgm, s_trap; /* as llvm-mc encodes them, with an operand of 0 */
	uint32_t release_vgprs;	   /* s_sendmsg sendmsg(MSG_DEALLOC_VGPRS), or 0 */

	bool has_eop_buffer;
	bool has_extended_fine_vram;
	bool pairs_cus; /* a CU mask enables both CUs of a work-group processor, or neither */
	uint32_t waves_per_simd; /* LLVM, getMaxWavesPerEU() */
	uint32_t lds_bytes_per_cu;
	const struct save_area_sizes *save_area;
	const struct save_format *save_format;
	const struct scratch_format *scratch;
	const struct code_flush *code_flush;
	const struct sdma_format *sdma;
	const struct encoding *encodings;
};

extern const struct gpu_family family_gfx9, family_gfx908, family_gfx90a, family_gfx94x,
	family_gfx950, family_gfx103, family_gfx11, family_gfx12;

#endif
