/*
 * Everything that belongs to one wave, as plain data without pointers: copying the struct saves
 * the wave. One thread at a time owns it. Register fields follow "Kernel State" in AMD's Vega and
 * RDNA3 instruction set guides.
 */
#ifndef SIM_ISA_WAVE_H
#define SIM_ISA_WAVE_H

#include "isa/bits.h"

#include <stddef.h>
#include <string.h>

#define MAX_LANES 64
#define TTMPS 16
#define PC_BITS 48

/* One word for each lane. */
typedef uint32_t lane_row[MAX_LANES];

/* One numbering for all registers. Up to EXEC it is gfx9's operand encoding, on every family. */
enum {
	REG_FLAT_SCRATCH_GFX9 = 102, /* ordinary SGPRs on RDNA */
	REG_VCC = 106,
	REG_TTMP = 108,
	REG_M0 = 124,
	REG_EXEC = 126,
	SCALAR_OPERANDS = 128,
	REG_SHARED_BASE = 128, /* the apertures: read-only pairs */
	REG_SHARED_LIMIT = 130,
	REG_PRIVATE_BASE = 132,
	REG_PRIVATE_LIMIT = 134,
	REG_FLAT_SCRATCH = 136,	     /* on RDNA, and where the hardware sets it */
	REG_DISCARD = 138,	     /* takes what is written to null */
	REG_ZERO = REG_DISCARD + 16, /* what is read from null */
	SCALAR_REGISTERS = REG_ZERO + 16,
	REG_NONE = 255,
	REG_VGPR = 256,
	REG_AGPR = 512,
	REG_END = 768
};

enum {
	MODE_ROUND_SINGLE = 0, /* positions of two-bit fields */
	MODE_ROUND_DOUBLE = 2, /* also for half precision */
	MODE_DENORM_SINGLE = 4,
	MODE_DENORM_DOUBLE = 6,
	MODE_ROUNDING = 0x0f, /* both fields of each kind */
	MODE_DENORMALS = 0xf0,
	MODE_USUAL = 0xf0, /* round to nearest, keep denormals: what the host does by itself */
	MODE_DX10_CLAMP = 1 << 8,
	MODE_IEEE = 1 << 9,
	MODE_STEP = 1 << 11,
	MODE_EXCEPTION_SHIFT = 12, /* of the enables for TRAPSTS_MATH */
	MODE_MATH = 0x7f << MODE_EXCEPTION_SHIFT,
	MODE_WATCH = 1 << 19,
	MODE_TRAP_AT_END = 1 << 21,
	MODE_FP16_OVERFLOW = 1 << 23,
	MODE_SCALAR_PREFETCH = 1 << 24, /* gfx12; it has no effect here */
	MODE_GPR_INDEX = 1 << 27
};

enum rounding {
	ROUND_NEAREST,
	ROUND_UP,
	ROUND_DOWN,
	ROUND_TO_ZERO
};

/* The bits of a denormal field. */
enum {
	KEEP_SOURCE_DENORMALS = 1,
	KEEP_RESULT_DENORMALS = 2
};

enum {
	STATUS_SCC = 1 << 0,
	STATUS_SPI_PRIORITY = 3 << 1,
	STATUS_USER_PRIORITY = 3 << 3,
	STATUS_PRIV = 1 << 5,
	STATUS_TRAP_EN = 1 << 6,
	STATUS_EXECZ = 1 << 9,
	STATUS_VCCZ = 1 << 10,
	STATUS_IN_GROUP = 1 << 11, /* its work-group has several waves */
	STATUS_IN_BARRIER = 1 << 12,
	STATUS_HALT = 1 << 13,
	STATUS_VALID = 1 << 16,
	STATUS_ECC_ERROR = 1 << 17,
	STATUS_SKIP_EXPORT = 1 << 18,
	STATUS_FATAL_HALT = 1 << 23,
	STATUS_NO_VGPRS = 1 << 24,
	STATUS_BARRIER_COMPLETE = 1 << 30 /* gfx12, which shows it in another register */
};

enum {
	TRAPSTS_INVALID = 1 << 0,
	TRAPSTS_INPUT_DENORMAL = 1 << 1,
	TRAPSTS_FLOAT_DIVISION = 1 << 2,
	TRAPSTS_OVERFLOW = 1 << 3,
	TRAPSTS_UNDERFLOW = 1 << 4,
	TRAPSTS_INEXACT = 1 << 5,
	TRAPSTS_INTEGER_DIVISION = 1 << 6,
	TRAPSTS_MATH = 0x7f,
	TRAPSTS_WATCH_0 = 1 << 7,
	TRAPSTS_MEM_VIOL = 1 << 8,
	TRAPSTS_ILLEGAL_INST = 1 << 11,
	TRAPSTS_WATCH_1 = 1 << 12, /* and the other two above it */
	TRAPSTS_WATCHES = TRAPSTS_WATCH_0 | 7 * TRAPSTS_WATCH_1,
	TRAPSTS_START_GFX11 = 1 << 17,
	TRAPSTS_END_GFX11 = 1 << 18,
	TRAPSTS_STEP_GFX11 = 1 << 20,
	TRAPSTS_XNACK_ERROR = 1 << 28
};

/* gfx12 calls the first two LOADcnt and DScnt, and has the third for scalar loads and messages. */
enum counter {
	COUNTER_VM,
	COUNTER_LGKM,
	COUNTER_KM,
	COUNTERS
};

/* Which part of a register something leaves alone. */
enum spared_half {
	SPARES_NEITHER,
	SPARES_LOW,
	SPARES_HIGH
};

/* Registers folded into 128 bits. If two summaries do not meet, neither do their registers. */
typedef unsigned __int128 register_set;

/* No counter holds more than 63. */
#define MAX_PENDING_LOADS 64

/*
 * A load that no s_waitcnt has covered yet. Its value is there already; reading it is the mistake.
 */
struct pending_load {
	register_set summary;
	uint64_t address; /* of the instruction */
	uint32_t ticket;  /* its queue's `issued`, just after it */
	uint16_t first;
	uint8_t count;
	uint8_t spared : 2; /* enum spared_half, in the last register */
	bool is_flat : 1;
};

/* The loads from `oldest` to `end`, in the order of their issue. */
struct load_queue {
	register_set summary;
	uint32_t issued;
	uint8_t oldest, end;
};

/*
 * There is a queue for each counter. That of COUNTER_KM has the scalar loads on every family, which
 * come back in any order, so that only a wait for zero covers them.
 */
struct pending_loads {
	register_set summary;
	struct load_queue queues[COUNTERS];
	uint8_t scalar_counter; /* on which those count */
	struct pending_load loads[COUNTERS][MAX_PENDING_LOADS];
};

/* A trap that is on its way to the wave. */
struct late_trap {
	bool raised;
	uint8_t delay;	 /* instructions that may still run before it */
	uint32_t causes; /* for TRAPSTS; a step has none on gfx900 to gfx90a */
};

/* A wave's place in the queue of a GWS resource. The GPU keeps it across a context save. */
struct gws_wait {
	uint64_t ticket; /* 0 if it does not wait */
	uint8_t resource;
	bool at_barrier; /* or else at a semaphore, or the last at a barrier */
};

/* On gfx9, FLAT_SCRATCH, XNACK_MASK and VCC are other names of the last SGPRs that a wave has. */
#define ALIASED_SGPRS 6

#define REMEMBERED_CALLS 16

struct wave {
	uint32_t sgpr[SCALAR_REGISTERS]; /* first, so that a batch of them lies in whole lines */
	uint64_t pc;
	bool scc;
	bool ended;
	uint8_t lanes;
	uint8_t index; /* in its work-group */
	uint32_t mode;
	uint32_t status; /* without SCC, EXECZ and VCCZ, which are kept elsewhere */
	uint32_t trap_status;
	uint32_t ib_status;
	uint32_t scheduling_mode; /* gfx12; it has no effect here */
	uint32_t vgpr_count;
	uint32_t slot;		 /* among its queue's waves on its XCC, and so in scratch */
	uint64_t after_m0_write; /* the address that follows the last scalar write of M0 */
	uint32_t doorbell_due; /* instructions until MSG_GET_DOORBELL is answered; 0 if not asked */
	struct late_trap late;
	struct gws_wait gws_wait;
	uint32_t aliased[ALIASED_SGPRS];  /* their values when both names last agreed */
	uint16_t plain_vgprs, sgpr_slots; /* as the register GPR_ALLOC shows them */
	/* For reports: the return addresses of the outermost calls that the wave is in. */
	uint32_t call_depth;
	uint64_t returns[REMEMBERED_CALLS];
	struct pending_loads pending;
	/* Sources that are no plain VGPRs, on their way into the vector ALU. They hold no state. */
	_Alignas(64) lane_row spread;
	lane_row staged[3][2];
	lane_row vgpr[REG_END - REG_VGPR]; /* the AGPRs come second */
};

static inline uint32_t *vector_register(struct wave *wave, unsigned reg)
{
	return wave->vgpr[reg - REG_VGPR];
}

/* The same register, as the first of several. */
static inline lane_row *vector_rows(struct wave *wave, unsigned reg)
{
	return &wave->vgpr[reg - REG_VGPR];
}

static inline uint64_t scalar_pair(const struct wave *wave, unsigned reg)
{
	uint64_t pair;

	memcpy(&pair, &wave->sgpr[reg], sizeof(pair));
	return pair;
}

/* The same for an address. Its words were just computed one by one, and one load would wait for
 * both. */
static inline uint64_t scalar_address(const struct wave *wave, unsigned reg)
{
	const volatile uint32_t *words = &wave->sgpr[reg];

	return join_words(words[0], words[1]);
}

static inline void set_scalar_pair(struct wave *wave, unsigned reg, uint64_t value)
{
	memcpy(&wave->sgpr[reg], &value, sizeof(value));
}

/* One bit for each lane: one register in wave32, two in wave64. */
static inline uint64_t lane_mask(const struct wave *wave, unsigned reg)
{
	return wave->lanes == 32 ? wave->sgpr[reg] : scalar_pair(wave, reg);
}

static inline void set_lane_mask(struct wave *wave, unsigned reg, uint64_t mask)
{
	if (wave->lanes == 32)
		wave->sgpr[reg] = (uint32_t)mask;
	else
		set_scalar_pair(wave, reg, mask);
}

static inline uint64_t active_lanes(const struct wave *wave)
{
	return lane_mask(wave, REG_EXEC);
}

static inline register_set register_summary(unsigned first, unsigned count)
{
	/*
	 * Scalars run down from the top, so that the low ones of both kinds stay apart. VCC and all
	 * that follows it share the top bit, or they would meet the first VGPRs.
	 */
	const bool is_scalar = first < REG_VGPR;
	const unsigned start = (is_scalar ? 127 - first - count : first) % 128;
	const register_set run = low_bits(count), top = (register_set)1 << 127;

	if (is_scalar && first >= REG_VCC)
		return count ? top : 0;
	if (is_scalar && first + count > REG_VCC)
		return run << start | top;

	return run << start | run >> (-start % 128);
}

#endif
