/*
 * Which bytes of a buffer have been written. Waves are seen to write, and leave a bit for each
 * byte. The CPU is not, so a new buffer is filled with a mark, and a word that no longer holds it
 * counts as written. A copy by any engine carries the mark along. Any thread may call any of this.
 */
#ifndef SIM_CHECK_CONTENTS_H
#define SIM_CHECK_CONTENTS_H

#include "check/buffers.h"

#include <stddef.h>

/*
 * Nothing that programs like to compute, and harmless where it is used all the same: a negative
 * integer, so no loop runs up to it, and a tiny float or double.
 */
#define UNWRITTEN_MARK 0xa5c396e1U
#define ALL_WRITTEN 0xf /* the state of a word has a bit for each byte */

static inline uint8_t state_of_word(const _Atomic uint8_t *state)
{
	return atomic_load_explicit(state, memory_order_relaxed);
}

/* A word's state, once what it holds has been taken into account. */
static inline uint8_t settle_word(_Atomic uint8_t *state, const uint32_t *word)
{
	uint8_t written = state_of_word(state);

	if (written == ALL_WRITTEN)
		return written;
	const uint32_t changes = __atomic_load_n(word, __ATOMIC_RELAXED) ^ UNWRITTEN_MARK;

	if (!written && changes) {
		atomic_store_explicit(state, ALL_WRITTEN, memory_order_relaxed);
		return ALL_WRITTEN;
	}
	for (unsigned byte = 0; byte < 4; byte++)
		written |= (uint8_t)(changes >> 8 * byte) ? 1 << byte : 0;
	return written;
}

/* Fills a new buffer with the mark, and returns its words' states. NULL if it is not followed. */
_Atomic uint8_t *contents_begin(uint64_t start, uint64_t size);

bool is_mapped_for_a_gpu(uint64_t address);
bool is_in_vram(uint64_t address);

/* These need a hold on the buffers, and a range within one whose contents are followed. */

void contents_set_written(const struct buffer_facts *buffer, uint64_t start, uint64_t size);

struct gaps {
	uint64_t first; /* the address of the first byte that was never written */
	uint64_t bytes, runs, longest_run;
};

struct gaps contents_find_gaps(const struct buffer_facts *buffer, uint64_t start, uint64_t size);

#endif
