/*
 * A core runs one wave at a time: it is the wave's view of its work-group, its dispatch and
 * memory. Each worker thread owns one. It knows nothing of scheduling, so a test may fill one in
 * and run a wave from any state, with nothing else of the simulator started.
 */
#ifndef SIM_ISA_CORE_H
#define SIM_ISA_CORE_H

#include "isa/dispatch.h"
#include "isa/instruction.h"
#include "isa/target.h"

#define REMEMBERED_SPANS 8
#define LONGEST_BLOCK 128   /* instructions */
#define MAX_LDS_BYTES 65536 /* of one work-group */

struct code_cache;
struct gws;

/* Why core_run came back. */
enum stop {
	STOP_NONE,	 /* its budget is spent */
	STOP_SLEEPING,	 /* the wave waits for somebody else */
	STOP_BARRIER,	 /* STATUS.IN_BARRIER is set */
	STOP_RESCHEDULE, /* a trap, a halt or a message needs a look before the next instruction */
	STOP_RETURNED,	 /* s_rfe_b64 */
	STOP_EXCEPTION,	 /* the wave is now in the trap handler, or halted */
	STOP_ENDED,
	STOP_BROKEN_RULE
};

/* What the waves of a work-group share. */
struct group_state {
	uint32_t id[3];
	uint32_t unit; /* the compute unit that it is said to run on */
	uint32_t xcc;
	uint8_t barrier_members; /* its waves that have not ended */
	uint8_t barrier_signals; /* gfx12: since the barrier was last complete */
	uint32_t followed_waves; /* an observer wants every instruction of these; see observer.h */
	struct isa_span lds;
};

#define SHADER_ENGINES 4 /* that a wave's registers and messages tell of */

static inline uint32_t engine_of(const struct group_state *group)
{
	return group->unit % SHADER_ENGINES;
}

/* As s_get_barrier_state gives it: the valid bit, the members, and the signals. */
#define BARRIER_SIGNALS ((struct field){ 16, 7 })

static inline uint32_t barrier_state(const struct group_state *group)
{
	return 1 | group->barrier_members << 4 | in_field(group->barrier_signals, BARRIER_SIGNALS);
}

/* Instructions that a wave has run one after another, with no jump and the same EXEC. */
struct code_stretch {
	uint64_t first; /* their addresses */
	uint64_t last;
	uint64_t exec;
};

/* A zeroed core needs the first group of members filled in. */
struct core {
	struct wave *wave;
	const struct target *target;
	const struct isa_callbacks *callbacks;
	struct code_cache *code;
	struct group_state *group;

	void *context; /* for the callbacks */
	uint64_t dispatch_id;
	struct gws *gws;
	uint32_t gws_grant; /* as in struct isa_launch */
	struct isa_traps traps;
	uint64_t doorbell_reply; /* the id in bits 9:0; before gfx11 all of it lands in EXEC */
	uint32_t doorbell_delay; /* instructions that run before it does */
	unsigned waived_rules;	 /* as in isa_options */
	unsigned worker;	 /* its number, below MAX_WORKERS */
	bool sram_ecc;
	bool traced;
	bool observed; /* the group is one of schedule/objects.h, and its dispatch has observers */
	bool tells_instructions, tells_stretches; /* as its dispatch does */
	bool watching;				  /* one of the traps' watches is on */
	uint64_t *opcode_counts; /* by row of the opcode table; NULL unless wanted */

	enum stop stop;
	struct code_stretch stretch; /* that is under way, if it tells them */
	uint64_t executed;	     /* instructions, ever */
	struct isa_span spans[ISA_EXECUTE][REMEMBERED_SPANS]; /* by access, the latest first */
	/* Values of up to 64 bits on their way through the vector ALU. */
	_Alignas(64) lane_row staged_results[2][2];
	lane_row permuted[2]; /* by DPP */
};

/*
 * Runs at most budget instructions of a wave that has not ended and is neither halted nor waiting.
 * A budget that has room for the longest block is spent in whole blocks, so some of it may be left.
 */
enum stop core_run(struct core *core, uint32_t budget);

/* Whether to go on. The rest of a large budget would only leave a wave in the middle of a block. */
static inline bool is_worth_spending(uint64_t budget, uint64_t spent)
{
	return spent + (budget >= 8 * LONGEST_BLOCK ? LONGEST_BLOCK : 1) <= budget;
}

/* Enters the trap handler as the kernel's first level does. Trap id 0 is an exception. */
void enter_trap(struct core *core, unsigned trap_id);

/* Sets bits of TRAPSTS; the trap is taken once the instruction is over. */
void raise_exception(struct core *core, uint32_t causes);

/*
 * How many more instructions a wave runs before it learns of an exception, unless one of them
 * waits. A fault comes back from the page tables, a watch hit or a math exception from close by.
 */
enum {
	AT_ONCE = 0,
	NEAR_DELAY = 1,
	FAULT_DELAY = 6
};

/* The trap, and these bits of TRAPSTS, come after the delay, or with a trap that is earlier. */
void raise_late(struct core *core, uint32_t causes, unsigned delay);

/* The same for a fault or a watch hit, which the GPU may have been told to make precise. */
void raise_from_memory(struct core *core, uint32_t causes, unsigned delay);

/* Whether TRAPSTS would send the first level, entered for a context save, on to the second. */
bool has_reason_to_trap(const struct target *target, const struct wave *wave);

/* STATUS as s_getreg reads it. */
uint32_t read_status(const struct wave *wave);

/* Reports through the callback, naming the instruction and the wave, and stops the core. */
void break_rule(struct core *core, const struct instruction *in, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The same for a rule that has a name. If the user has waived it, the core goes on. */
void break_named_rule(struct core *core, const struct instruction *in, enum isa_rule rule,
		      const char *format, ...) __attribute__((format(printf, 4, 5)));

static inline bool waives(const struct core *core, enum isa_rule rule)
{
	return bit_at(core->waived_rules, rule);
}

/* With traps disabled a wave is privileged all its life, and never in the handler. */
static inline uint32_t privilege_at_start(const struct isa_traps *traps)
{
	return traps->disabled ? STATUS_PRIV : STATUS_TRAP_EN;
}

static inline bool can_trap(const struct wave *wave)
{
	return (wave->status & (STATUS_TRAP_EN | STATUS_PRIV)) == STATUS_TRAP_EN;
}

static inline bool is_in_handler(const struct wave *wave)
{
	return (wave->status & STATUS_TRAP_EN) && (wave->status & STATUS_PRIV);
}

static inline bool is_stepping(const struct wave *wave)
{
	return (wave->mode & MODE_STEP) && can_trap(wave);
}

/* s_endpgm, or the message with which gfx11 gives its VGPRs back just before. */
bool begins_the_end(const struct target *target, const struct instruction *in);

/* HALT waits until the trap handler has returned. */
static inline bool is_halted(const struct wave *wave)
{
	return (wave->status & STATUS_FATAL_HALT) ||
	       (wave->status & (STATUS_HALT | STATUS_PRIV)) == STATUS_HALT;
}

/* Any operand but a vector register. Of a narrow constant, only the low bits count. */
ALWAYS_INLINE uint64_t read_scalar_as(const struct wave *wave, const struct operand *operand,
				      enum type type)
{
	if (operand->kind == SCALAR)
		return is_wide(type) ? scalar_pair(wave, operand->reg) : wave->sgpr[operand->reg];
	if (UNLIKELY(operand->kind > SCALAR)) {
		if (operand->kind == SCC_VALUE)
			return wave->scc;
		return !lane_mask(wave, operand->kind == VCC_IS_ZERO ? REG_VCC : REG_EXEC);
	}
	return operand->constant;
}

static inline uint64_t read_scalar(const struct wave *wave, const struct operand *operand)
{
	return read_scalar_as(wave, operand, operand->type);
}

/* Whether the instruction's short cut is open. */
ALWAYS_INLINE bool has_usual_mode(const struct wave *wave, uint32_t mode_bits)
{
	return !((wave->mode ^ MODE_USUAL) & mode_bits);
}

/* Only a privileged wave can change a ttmp, and a hazard follows a write of M0. */
static inline bool is_guarded(unsigned reg)
{
	return reg >= REG_TTMP && reg <= REG_M0;
}

static inline void write_scalar(struct wave *wave, unsigned reg, uint64_t value, bool wide)
{
	if (UNLIKELY(is_guarded(reg))) {
		if (reg == REG_M0)
			wave->after_m0_write = wave->pc;
		else if (!(wave->status & STATUS_PRIV))
			return;
	}
	if (wide)
		set_scalar_pair(wave, reg, value);
	else
		wave->sgpr[reg] = (uint32_t)value;
}

/* Opens the definition of an operation that is no lane function. The body sees `core` and `in`. */
#define INSTRUCTION(name, result_type, first, second, third, operation_traits) \
	WITH_SHORT_CUT(name, result_type, first, second, third, operation_traits, NULL)

#define WITH_SHORT_CUT(name, result_type, first, second, third, operation_traits, short_cut) \
	static execute_function execute_##name;                                              \
	const struct operation op_##name = { .execute = execute_##name,                      \
					     .direct = (short_cut),                          \
					     .result = TYPE_##result_type,                   \
					     .sources = { TYPE_##first, TYPE_##second,       \
							  TYPE_##third },                    \
					     .traits = (operation_traits) };                 \
	static void execute_##name(struct core *core __attribute__((unused)),                \
				   const struct instruction *in __attribute__((unused)))

#endif
