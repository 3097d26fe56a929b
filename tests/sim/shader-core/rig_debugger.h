/*
 * The smallest debugger for the rig: a trap handler that parks every wave, and a reader of the
 * context save area that knows only ROCdbgapi's layout. For the thread that runs the test.
 */
#ifndef TESTS_SIM_ISA_RIG_DEBUGGER_H
#define TESTS_SIM_ISA_RIG_DEBUGGER_H

#include "sim/shader-core/rig.h"

enum {
	MODE_STEP = 1 << 11,
	MODE_WATCH = 1 << 19,
	STATUS_HALT = 1 << 13,
	STATE_PRIV_HALT = 1 << 14
};

/* Positions among a record's hardware registers. gfx12 has STATE_PRIV and EXCP_FLAG_PRIV at 5
 * and 6. */
enum {
	SAVED_M0 = 0,
	SAVED_PC = 1,
	SAVED_EXEC = 3,
	SAVED_STATUS = 5,
	SAVED_TRAPSTS = 6,
	SAVED_TRAP_CTRL = 12, /* from here on for gfx12 */
	SAVED_BARRIER = 14
};

/* The pointers lead into the save area. */
struct saved_wave {
	uint32_t *vgprs;
	uint32_t *agprs;
	uint32_t *sgprs;
	uint32_t *vcc;
	uint32_t *flat_scratch;
	uint32_t *hardware;
	uint32_t *mode;
	uint32_t *math_causes;
	uint32_t *ttmps;
	uint32_t *lds;		    /* its group's */
	uint32_t halt_bit, scc_bit; /* at SAVED_STATUS */
	unsigned lanes;
	unsigned xcc;
	unsigned engine;
	unsigned scratch_slot;
	bool has_scratch;
};

struct debugger {
	struct rig *rig;
	struct isa_traps traps;
	struct isa_save_area areas[RIG_UNITS];
	struct saved_wave waves[RIG_WAVE_SLOTS];
	unsigned wave_count;
	const uint8_t *entry; /* of the latest debugger_start */
};

/* Adds its handler to the traps. It lives in the rig's memory. */
struct debugger *debugger_attach(struct rig *rig, struct isa_traps traps);

/* Starts assembly as one wave of the target's usual size, with 4 KiB of LDS. */
void debugger_start(struct debugger *debugger, const char *text, const void *arguments);

/* Saves the queue and lists its waves. */
struct rig_events debugger_save(struct debugger *debugger);

/* Waits for a report, and then does the same. A broken rule fails the test. */
struct rig_events debugger_wait(struct debugger *debugger);

/* Where the wave stopped, in bytes from the entry. */
int64_t stopped_at(const struct debugger *debugger, const struct saved_wave *wave);

/* Edits the record of a parked wave, so that it goes on without its causes. */
void release_wave(const struct saved_wave *wave);

/* Restores the waves as their records stand. */
void debugger_restore(struct debugger *debugger);

/* The same, after releasing the parked waves. */
void debugger_continue(struct debugger *debugger);

#endif
