/* What sets one GPU's shader core apart from another's, as constant data. For any thread. */
#ifndef SIM_ISA_TARGET_H
#define SIM_ISA_TARGET_H

#include "isa/bits.h"

/* Instruction sets. A row of the opcode tables names those that have it. */
enum {
	GFX900 = 1 << 0,
	GFX906 = 1 << 1,
	GFX908 = 1 << 2,
	GFX90A = 1 << 3,
	GFX942 = 1 << 4,
	GFX950 = 1 << 5,
	GFX103 = 1 << 6, /* gfx1030 to gfx1036 */
	GFX110 = 1 << 7, /* gfx1100 to gfx1103 */
	GFX115 = 1 << 8, /* gfx1150 and gfx1151 */
	GFX12 = 1 << 9,
	GFX11 = GFX110 | GFX115,
	SINCE_11 = GFX11 | GFX12,
	SINCE_115 = GFX115 | GFX12,
	SINCE_942 = GFX942 | GFX950,
	SINCE_90A = GFX90A | SINCE_942,
	SINCE_908 = GFX908 | SINCE_90A,
	SINCE_906 = GFX906 | SINCE_908,
	UNTIL_908 = GFX900 | GFX906 | GFX908,
	UNTIL_90A = UNTIL_908 | GFX90A,
	GFX9 = GFX900 | SINCE_906
};

/* Field positions follow the microcode formats in AMD's Vega and RDNA instruction set guides. */
struct family {
	/* In s_waitcnt's operand, or s_wait_loadcnt_dscnt's. A high part counts sixteens. */
	struct field vm_count_low, vm_count_high, lgkm_count;
	struct field ds_gds;
	struct field flat_glc, buffer_offen, buffer_idxen, buffer_lds;
	struct field smem_glc, smem_scope, smem_offset;
	struct field trap_id;	     /* beside the PC, in ttmp0 and ttmp1 */
	struct field buffer_swizzle; /* in a descriptor's second word */
	uint16_t vop3_of_vop1;	     /* the VOP3 opcode of VOP1's opcode 0 */
	uint16_t simd_sgprs;	     /* 0 if waves do not compete for them */
	uint8_t sharing_units;	     /* compute units that a group spreads over; 2 are a WGP */
	uint8_t m0_operand;
	uint8_t null_operand;	  /* it reads 0, and stands for "no register"; 0 if there is none */
	uint8_t flat_offset_bits; /* with the sign, which only global and scratch accesses have */
	uint8_t vgpr_size_shift;  /* in the register GPR_ALLOC */
	uint8_t message_bits;	  /* of s_sendmsg's operand */
	bool has_wave32;
	bool has_sdwa;
	bool has_gpr_index;
	bool has_vop3_literal;
	bool has_vop3_dpp;
	bool has_register_halves;    /* 16-bit operands name a half */
	bool keeps_other_half;	     /* of a register, when a result has 16 bits */
	bool has_row_share;	     /* DPP stays inside rows of 16 lanes, and there is DPP8 */
	bool has_returning_messages; /* and the one that gives VGPRs back; else EXEC takes replies
				      */
	bool has_scaled_packed_formats; /* buffer formats of 10 and 11 bits take every number type
					 */
	bool has_unified_formats; /* a buffer descriptor has one format field and OOB_SELECT */
	bool cmpx_writes_mask;	  /* v_cmpx writes its scalar result as well as EXEC */
	bool stores_count_as_vm;  /* else they have a counter of their own */
	bool m0_needs_wait_state; /* between a scalar write and s_sendmsg */
	bool has_d16_hazard;	  /* LLVM's FeatureD16Writes32BitVgpr */
	bool has_split_counters;  /* each has its own wait, and scalar loads count apart from LDS */
	bool has_split_barrier;	  /* s_barrier_signal and s_barrier_wait */
	bool has_split_registers; /* those of split_registers.h */
	bool has_ids_in_ttmps;	  /* a work-group's; else they follow the user SGPRs */
	bool has_fixed_ieee_mode; /* IEEE and DX10_CLAMP are always on, and yet OMOD works */
	bool permutes_by_halves;  /* in a wave64, ds_permute and ds_bpermute stay inside 32 lanes */
	bool saves_ib_status;	  /* the kernel's trap entry moves IB_STS into a ttmp */
};

/* Bits of TRAPSTS that only some targets have; 0 on the others. */
struct debug_causes {
	uint32_t wave_start;
	uint32_t wave_end;
	uint32_t step;
};

/* The words of a context save's control stack (ROCdbgapi, architecture.cpp). */
struct stack_format {
	uint8_t state_words;
	struct field vgprs, accum_offset, sgprs, lds, wave32;	     /* in a state word */
	struct field first, last, has_scratch, scratch_slot, engine; /* in a wave's word */
};

struct target {
	const char *name;
	const struct family *family;
	const struct stack_format *stack_format;
	struct debug_causes causes;
	unsigned instruction_set;
	uint32_t unit_vgpr_bytes; /* in a compute unit, with the AGPRs */
	uint32_t lds_bytes;	  /* in a compute unit, and the most that a group can have */
	uint16_t lds_granule;	  /* in bytes */
	uint16_t simd_vgprs;	  /* registers of 64 lanes in one SIMD */
	uint8_t vgpr_granule;	  /* of RSRC1's count, in wave64 */
	uint8_t vgpr_block; /* that is allocated at a time, in wave64 (LLVM, getVGPRAllocGranule) */
	uint8_t trap_flags_ttmp;  /* where the kernel's trap entry leaves its flags */
	struct field flat_lds;	  /* the load goes to LDS */
	struct field scratch_sve; /* scratch_* says by a bit whether it has a VGPR offset */
	struct field buffer_tfe;
	bool unified_registers;	  /* memory instructions reach AGPRs; tuples start at even registers
				   */
	bool packed_ids;	  /* all three work-item ids arrive in v0 */
	bool architected_scratch; /* hardware sets FLAT_SCRATCH */
	bool kernarg_preload;
	bool has_xcc_id;
	bool has_scope_bits;	      /* SC0 and SC1, where others have GLC and SCC */
	bool mfma_misreads_constants; /* LLVM's FeatureMFMAInlineLiteralBug */
	bool mfma_flushes_halves;     /* denormals, in the 16-bit forms */
	bool mfma_negates_doubles;    /* by the bits of BLGP */
	bool mfma_saturates;	      /* with MODE's FP16_OVFL */
	bool halts_anywhere;	      /* or else a wave that is halted at its end cannot be saved */
	bool save_ignores_step;	      /* or else a save stops a stepping wave where it is */
	bool slot_in_ttmp11;	      /* the packet's ring slot; elsewhere it is in ttmp6 */
};

/* NULL if there is no such target. */
const struct target *target_find(const char *name);

#endif
