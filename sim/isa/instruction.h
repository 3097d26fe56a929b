/*
 * What the decoder and the semantics agree on. An *operation* is what happens ("add two floats"),
 * an *opcode* is a row of the tables that ties a name and a number to an operation, and an
 * *instruction* is one decoded use of an opcode. All three are constant once made, but for an
 * instruction's links, so any thread may read them.
 */
#ifndef SIM_ISA_INSTRUCTION_H
#define SIM_ISA_INSTRUCTION_H

#include "isa/matrix/shape.h"
#include "isa/wave.h"

struct core;
struct instruction;
struct step;

enum format {
	SOP2,
	SOPK,
	SOP1,
	SOPC,
	SOPP,
	SMEM,
	VOP2,
	VOP1,
	VOPC,
	VOP3,
	VOP3P,
	VOPD,
	DS,
	FLAT,
	SCRATCH,
	GLOBAL,
	MUBUF,
	MTBUF,
	MIMG,
	EXP,
	VINTRP,
	LDSDIR,
	FORMATS
};

/* An operand's type decides its size, what an inline constant means, and how MODE applies. */
enum type {
	TYPE_none,
	TYPE_u16,
	TYPE_i16,
	TYPE_f16,
	TYPE_u32,
	TYPE_i32,
	TYPE_f32,
	TYPE_u16x2,
	TYPE_f16x2,
	TYPE_bf16x2,
	TYPE_u64,
	TYPE_i64,
	TYPE_f64,
	TYPE_u128
};

static inline bool is_half(enum type type)
{
	return type >= TYPE_u16 && type <= TYPE_f16;
}

static inline bool is_wide(enum type type)
{
	return type >= TYPE_u64;
}

static inline bool is_float(enum type type)
{
	return type == TYPE_f16 || type == TYPE_f32 || type == TYPE_f64;
}

static inline unsigned registers_of(enum type type)
{
	if (type == TYPE_u128)
		return 4;
	return (type != TYPE_none) + is_wide(type);
}

typedef void execute_function(struct core *core, const struct instruction *in);

/* Runs a step and those that follow it, and returns the one at which it left them. See step.h. */
typedef const struct step *step_function(struct core *core, struct wave *wave,
					 const struct step *step);

/* What a lane function needs besides its operands. It fits two of the host's registers. */
struct lane_inputs {
	uint64_t carries;
	uint32_t mode;
	uint8_t kind;
	bool clamp;
	bool is_wave64;	    /* or else only the first 32 lanes are computed */
	bool takes_any_nan; /* the caller will put the right ones in */
};

/*
 * Computes every lane, active or not, and returns their carries or comparison results. An operand
 * of 64 bits is two rows. The result may be one of the sources.
 */
typedef uint64_t lane_function(lane_row *result_rows, lane_row *a_rows, lane_row *b_rows,
			       lane_row *c_rows, struct lane_inputs inputs);

enum {
	READS_CARRY = 1 << 0,	/* a lane mask goes in: VCC, or VOP3's third source */
	WRITES_CARRY = 1 << 1,	/* a lane mask comes out */
	ROUNDS = 1 << 2,	/* by MODE; all else rounds to nearest or is exact */
	RAW_SOURCES = 1 << 3,	/* MODE never flushes them */
	SCALAR_RESULT = 1 << 4, /* a vector instruction whose destination is an SGPR */
	LOADS = 1 << 5,
	STORES = 1 << 6, /* with LOADS: an atomic */
	USES_GWS = 1 << 7,
	PASSES_NANS = 1 << 8,  /* the first source that is a NaN comes out */
	UNDERFLOWS = 1 << 9,   /* it rounds a, a * 2^b, a * b or a * b + c, which may be tiny */
	ZERO_ANNULS = 1 << 10, /* DirectX 9's rule: zero times anything is zero */
	ALWAYS_FLUSHES = 1 << 11,
	APPROXIMATES = 1 << 12, /* the transcendental unit, which always rounds to nearest */
	NEVER_FLUSHES = 1 << 13,
	SELECTS = 1 << 14, /* its result is one of its sources, and is not flushed again */
	/* Though it is no lane function: no jump, no trap, and no look at the PC. */
	ONLY_COMPUTES = 1 << 15,
	RAW_FIRST_SOURCE = 1 << 16 /* MODE flushes only the others */
};

/* It has either execute or lanes. */
struct operation {
	execute_function *execute;
	lane_function *lanes;
	step_function *direct; /* the same as a step of a short cut, or NULL */
	uint8_t result;	       /* enum type */
	uint8_t sources[3];
	uint32_t traits;
};

/* How an opcode departs from its operation's plain form. */
enum {
	REVERSED = 1 << 0,	 /* the first two sources change places */
	ACCUMULATES = 1 << 1,	 /* the last source is the destination */
	LITERAL_FACTOR = 1 << 2, /* the second source is a literal */
	LITERAL_LAST = 1 << 3,	 /* the last one is */
	WRITES_EXEC = 1 << 4,
	KEEPS_HIGH = 1 << 5, /* gfx9: a 16-bit result leaves the other half alone */
	PACKED = 1 << 6,     /* the operation runs on both halves, or both registers of a pair */
	MIXED = 1 << 7,	     /* each source is a half or a float */
	RELATIVE_SOURCE = 1 << 8, /* M0 is added to the register's number */
	RELATIVE_RESULT = 1 << 9,
	RELATIVE_BOTH = RELATIVE_SOURCE | RELATIVE_RESULT,
	RELATIVE_SPLIT = 1 << 10, /* M0 holds one offset for each */
	AGPR_SOURCE = 1 << 11,
	AGPR_RESULT = 1 << 12,
	SIGN_BITS = 1 << 13, /* the negation bits say which sources are signed */
	SIGNED = 1 << 14,
	LOW_HALF = 1 << 15, /* the data is half of a register */
	HIGH_HALF = 1 << 16,
	RETURNS = 1 << 17,	    /* a DS atomic gives back the old value */
	TWO_ADDRESSES = 1 << 18,    /* DS: two offsets, counted in elements */
	STRIDE_64 = 1 << 19,	    /* or in 64 elements */
	LANE_ADDRESS = 1 << 20,	    /* the address is four times the lane's number */
	LDS_OPERAND = 1 << 21,	    /* the data comes from LDS or goes there */
	BUFFER_BASE = 1 << 22,	    /* SMEM: the base is a buffer descriptor */
	SCRATCH_BASE = 1 << 23,	    /* SMEM: the offset register counts 64 bytes */
	RAW_SELECTS = 1 << 24,	    /* OP_SEL means something else, and goes to the operation */
	WAITS = 1 << 25,	    /* a trap that is on its way arrives before it */
	INTEGER_DIVISION = 1 << 26, /* its only exception is that of dividing an integer by zero */
	ON_SCALARS = 1 << 27, /* a lane function runs once, whatever EXEC is, for an SGPR or SCC */
	SELECTS_BYTE = 1 << 28, /* OP_SEL names a byte of the first source */
	TRANSPOSES = 1 << 29,	/* a load whose result is a matrix as in matrix/tuples.h */
	TRUTH_TABLE = 1 << 30	/* OMOD, ABS and NEG together are the kind */
};

/* A comparison is the set of outcomes for which it holds. */
enum {
	LT = 1,
	EQ = 2,
	GT = 4,
	UNORDERED = 8
};

/* A bitwise function of a source and EXEC is its truth table. */
enum {
	SOURCE = 0xc,
	NOT_SOURCE = 0x3,
	EXEC = 0xa,
	NOT_EXEC = 0x5
};

/* In the kind of a conversion: the 8-bit floats are the Open Compute Project's E4M3 and E5M2. */
enum {
	OCP_F8 = 1 << 4
};

/* Which of a NaN and a number is the minimum or the maximum. */
enum {
	NANS_BY_MODE, /* the number, unless the NaN signals in IEEE mode */
	PREFERS_NUMBERS,
	PREFERS_NANS,
	SECOND_NAN_BY_MODE /* as NANS_BY_MODE, but of two NaNs it gives the second */
};

/* What an instruction does to the data cache. */
enum {
	WRITES_BACK = 1,
	INVALIDATES = 2
};

enum atomic {
	SWAP,
	ADD,
	SUB,
	SUB_REVERSED,
	SUB_CLAMPED,
	SUB_IF_ENOUGH,
	MIN_SIGNED,
	MIN_UNSIGNED,
	MAX_SIGNED,
	MAX_UNSIGNED,
	AND,
	OR,
	XOR,
	INCREMENT,
	DECREMENT,
	ADD_FLOAT,
	MIN_FLOAT,
	MAX_FLOAT,
	ADD_F16X2,
	ADD_BF16X2,
	SWAP_MARKED,
	/* Those from here on have a second operand. */
	COMPARE_SWAP,
	COMPARE_SWAP_FLOAT,
	MASK_OR,
	WRAP
};

enum condition {
	ALWAYS,
	NEVER,
	IF_SCC0,
	IF_SCC1,
	IF_VCCZ,
	IF_VCCNZ,
	IF_EXECZ,
	IF_EXECNZ
};

enum refusal {
	IMAGES,
	GRAPHICS,
	INTERPOLATION, /* graphics too, with an attribute where VOP3 has its first source */
	GLOBAL_SHARE,
	NO_GWS,
	BRANCH_STACK,
	NAMED_BARRIERS,
	DYNAMIC_VGPRS,
	REGISTER_BLOCKS,
	DEBUG_AID
};

/* One of gfx950's conversions of several elements at a time, by a scale that they share. */
struct conversion {
	uint8_t from, to; /* enum factor_type */
	uint8_t count;	  /* 0 if the opcode is no such conversion */
	enum __attribute__((packed)) {
		FROM_TWO_SOURCES = 1,	/* the first two, in turns */
		STOCHASTIC = 2,		/* the second source is the seed */
		UNSCALED_CONVERSION = 4 /* or else the last source is the scale */
	} ways;
};

struct opcode {
	const char *name;
	const struct operation *operation;
	uint32_t flags;
	uint16_t number;
	uint16_t instruction_sets;
	uint8_t format;
	uint8_t kind;  /* a comparison, truth table, atomic, condition, refusal or plain number */
	uint8_t bytes; /* that each lane moves */
	struct matrix_shape shape;
	struct conversion conversion;
};

/* The half of its last data register that a store or a d16 load has no bytes for. */
static inline enum spared_half half_spared_by_transfer(const struct opcode *opcode)
{
	if (opcode->flags & HIGH_HALF)
		return SPARES_LOW;
	return opcode->bytes % 4 ? SPARES_HIGH : SPARES_NEITHER;
}

enum operand_kind {
	ABSENT,
	VECTOR,
	CONSTANT,
	SCALAR,
	VCC_IS_ZERO,
	EXEC_IS_ZERO,
	SCC_VALUE
};

/* A part of a register. Up to DWORD these are SDWA's numbers. */
enum part {
	BYTE_0,
	BYTE_1,
	BYTE_2,
	BYTE_3,
	WORD_0,
	WORD_1,
	DWORD,
	WORDS_SWAPPED,
	WORD_0_TWICE,
	WORD_1_TWICE
};

/* What becomes of the bits that a partial result leaves. SDWA's numbers. */
enum unused_bits {
	UNUSED_ZERO,
	UNUSED_SIGN,
	UNUSED_KEEP
};

struct operand {
	uint64_t constant;
	uint32_t cleared; /* sign bits, by abs */
	uint32_t flipped; /* and then by neg */
	uint16_t reg;
	uint8_t kind;
	uint8_t type;
	uint8_t part;
	bool sign_extended;
	bool permuted; /* by DPP */
	bool modified; /* it is not simply the register's or the constant's bits */
};

/* One use of an operation. VOPD and packed instructions have two. */
struct alu {
	const struct operation *operation;
	struct operand sources[3];
	uint16_t result;
	uint8_t carry_in;  /* any register, if the operation reads no carries */
	uint8_t carry_out; /* or REG_NONE */
	uint8_t result_part;
	uint8_t unused_bits;
	uint8_t output_scale; /* OMOD */
	uint8_t kind;	      /* the opcode's, or what the encoding adds to the operation */
	bool clamp;
	bool always_scales; /* or else MODE decides whether OMOD works */
};

struct dpp {
	enum {
		NO_DPP,
		DPP16,
		DPP8
	} form;
	uint32_t control;
	uint8_t row_mask;
	uint8_t bank_mask;
	bool zero_if_invalid; /* BOUND_CTRL */
	bool fetch_inactive;
};

/* Register numbers are REG_NONE where the instruction has no such operand. */
struct transfer {
	struct operand scalar_offset;
	int32_t offsets[2];
	uint16_t base;	  /* scalar address or buffer descriptor */
	uint16_t address; /* vector address or offset */
	uint16_t index;	  /* vector index into a buffer */
	uint16_t data[2];
	uint16_t result;
	uint8_t result_count;
	uint8_t buffer_format; /* MTBUF's */
	bool coherent;	       /* GLC, or a scope that takes in other work-groups */
	bool is_scoped;	       /* it reaches beyond the wave, as atomic and volatile accesses do */
	bool agent_scope;      /* or a wider one, where the encoding names scopes */
	bool system_scope;     /* it goes past the data cache */
	bool lds_operand;
};

/* The operands of an MFMA or of gfx12's WMMA, by their first registers, and the modifiers. */
struct matrix_operands {
	struct operand c;	   /* registers, or one constant for all elements */
	struct operand scales[2];  /* of A and of B, as a byte for each lane; ABSENT without any */
	struct matrix_shape shape; /* the opcode's, with the formats that the encoding chose */
	uint16_t a, b, d;
	uint16_t indexes; /* of a sparse A */
	uint8_t index_shift;
	uint8_t broadcast_mask;	 /* these bits of a block's number are replaced, to find its A, */
	uint8_t broadcast_block; /* by these */
	uint8_t lane_group_pattern;
	uint8_t negated;      /* one bit each for A, B and C */
	uint8_t negated_high; /* from here on for gfx12 */
	uint8_t index_key;
	bool clamp;
};

#define MAX_INSTRUCTION_WORDS 4
#define MAX_REGISTER_USES 12

struct register_use {
	uint16_t first;
	uint8_t count;
	bool written;
	uint8_t spared; /* enum spared_half, in the last register */
};

/* What loads and stores need comes first, in as few lines of the host's cache as may be. */
struct instruction {
	register_set result_summary; /* of the registers that it loads */
	uint64_t address;
	const struct opcode *opcode; /* NULL if the encoding is illegal */
	uint8_t length;		     /* in bytes */
	uint8_t alu_count;
	bool is_wave64;
	bool writes_exec;
	int16_t immediate; /* SOPP's */
	uint16_t vgprs_needed;
	union {
		struct alu alu[2];
		struct transfer transfer;
		struct matrix_operands matrix;
		uint8_t allowed[COUNTER_LGKM +
				1]; /* the accesses that s_waitcnt leaves outstanding */
	};
	register_set use_summary;
	execute_function *execute; /* it takes every case, and is the short cut's oracle in tests */
	/* The short cut, or NULL: so many steps, and one that ends them. */
	const struct step *steps;
	uint8_t step_count;
	uint32_t mode_bits; /* the short cut is open while these bits of MODE are as usual */
	struct dpp dpp;
	const struct opcode *second_opcode; /* VOPD's */
	execute_function *if_waived;	    /* what one that breaks a rule would do otherwise */
	const char *objection;		    /* why the simulator will not run it, if so */
	uint32_t words[MAX_INSTRUCTION_WORDS];
	uint8_t use_count;
	struct register_use uses[MAX_REGISTER_USES];
};

static inline uint64_t end_of(const struct instruction *in)
{
	return in->address + in->length;
}

#endif
