/*
 * The waves in a queue's save area: where their registers lie, and what the trap handler has noted
 * in them. A saved wave points into the area, so it holds only while the queue is off the GPU, and
 * whatever is written there takes effect when the queue returns. The caller serialises that.
 */
#ifndef HSALITE_TRAP_SAVED_WAVES_H
#define HSALITE_TRAP_SAVED_WAVES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gpu/family.h"
#include "trap/registers.h"

struct saved_wave {
	const struct save_format *format;
	uint32_t *vgprs, *agprs; /* register by register, a word for each lane */
	uint32_t *sgprs, *ttmps;
	uint32_t *m0;		       /* the first of the words that a saved_bits counts */
	uint32_t *raw_pc, *exec, *vcc; /* pairs */
	uint8_t *lds;
	uint32_t lanes, vgpr_count, agpr_count, sgpr_count, lds_size;
	bool has_scratch;
	uint32_t engine, scratch_slot;
};

/*
 * Visits the waves in one XCC's part of a save area, whose header the driver has filled in.
 * Returns false if the visitor does, or if the part makes no sense.
 */
typedef bool saved_wave_visitor(const struct saved_wave *wave, void *context);
bool saved_waves_visit(const struct save_format *format, void *part, size_t size,
		       saved_wave_visitor *visit, void *context);

static inline const struct wave_registers *registers_of(const struct saved_wave *wave)
{
	return wave->format->registers;
}

/* The value is counted from the lowest of the bits. */
uint32_t saved_wave_get(const struct saved_wave *wave, struct saved_bits bits);
void saved_wave_set(const struct saved_wave *wave, struct saved_bits bits, uint32_t value);

/* Whether the handler has stopped it, and for which s_trap; 0 for none. */
bool saved_wave_is_stopped(const struct saved_wave *wave);
uint32_t saved_wave_trap_id(const struct saved_wave *wave);

/* Where it goes on, parked or not. */
uint64_t saved_wave_pc(const struct saved_wave *wave);
void saved_wave_set_pc(const struct saved_wave *wave, uint64_t pc);

/* Undoes the handler's stop, if any, and cancels a single step and the watches that have hit. */
void saved_wave_release(const struct saved_wave *wave);

/* Has a wave that runs on stop again after one instruction. */
void saved_wave_set_stepping(const struct saved_wave *wave);

/* Whether an access to a watched address is to stop it, and whether that watch has been hit. */
void saved_wave_set_watching(const struct saved_wave *wave, bool is_watching);
bool saved_wave_has_hit_watch(const struct saved_wave *wave, uint32_t watch);

/* Takes back every exception, and every halt that one has caused. */
void saved_wave_clear_exceptions(const struct saved_wave *wave);

/* The bits of one of its words that hold a stop, a parked PC or a debugger's note. */
uint32_t saved_wave_stop_bits(const struct saved_wave *wave, const uint32_t *word);

struct wave_exceptions {
	bool page_fault, aperture_violation, illegal_instruction, math_error, watch;
	bool fatal_halt; /* where traps are off, the compiler's code for __builtin_trap() ends in it
			  */
};

/* Those that the wave has raised, and that are enabled. */
struct wave_exceptions saved_wave_exceptions(const struct saved_wave *wave);

/* Its group's place in the grid, if the GPU recorded it at launch. */
void saved_wave_group(const struct saved_wave *wave, uint32_t group[3]);

/* The two words that belong to a debugger. They are zeroed first if they hold launch garbage. */
uint32_t *saved_wave_debugger_words(const struct saved_wave *wave);

static inline uint64_t read_pair(const uint32_t *words)
{
	return words[0] | (uint64_t)words[1] << 32;
}

static inline void write_pair(uint32_t *words, uint64_t value)
{
	words[0] = (uint32_t)value;
	words[1] = (uint32_t)(value >> 32);
}

#endif
