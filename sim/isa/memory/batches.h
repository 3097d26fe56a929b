/*
 * Moves the bytes of 32 lanes through a window, in as few steps as their offsets allow. For the
 * thread that owns the core.
 */
#ifndef SIM_ISA_MEMORY_BATCHES_H
#define SIM_ISA_MEMORY_BATCHES_H

#include "isa/memory/gather.h"
#include "isa/memory/window.h"

#define PREFETCH_DISTANCE 512

/* Whether a batch's lanes are all active, and each one's bytes follow those of the one before. */
ALWAYS_INLINE bool is_run(const uint32_t *offsets, uint32_t active, unsigned size)
{
	_Alignas(64) uint32_t starts[BATCH];

	if (active != UINT32_MAX || (uint64_t)offsets[0] + (BATCH - 1) * size != offsets[BATCH - 1])
		return false;
	FOR_BATCH
		starts[place] = offsets[place] - (uint32_t)place * size;
	return !lanes_outside(starts, offsets[0], offsets[0]);
}

/* The next waves usually want what follows a run, and the host's own prefetch lags. */
ALWAYS_INLINE uint8_t *start_of_run(const struct window *window, size_t first, unsigned size)
{
	const uintptr_t start = window->origin + window->offsets[first];

	for (unsigned line = 0; !window->in_lds && line < BATCH * size; line += 64)
		__builtin_prefetch((void *)(start + PREFETCH_DISTANCE + line));
	return (uint8_t *)start;
}

/* From the lanes' bytes, one lane after another, to a row for each word. */
ALWAYS_INLINE void unpack_batch(uint32_t words[][BATCH], const uint8_t *bytes, unsigned size)
{
	FOR_BATCH {
		if (size < 4)
			words[0][place] =
				size == 1 ? bytes[place] : ((const any_half *)bytes)[place];
		for (unsigned word = 0; word < size / 4; word++)
			words[word][place] = ((const any_word *)bytes)[place * (size / 4) + word];
	}
}

ALWAYS_INLINE void pack_batch(uint8_t *bytes, lane_row *rows, size_t first, unsigned size,
			      unsigned shift)
{
	FOR_BATCH {
		if (size == 1)
			bytes[place] = (uint8_t)(rows[0][first + place] >> shift);
		if (size == 2)
			((any_half *)bytes)[place] = (uint16_t)(rows[0][first + place] >> shift);
		for (unsigned word = 0; word < size / 4; word++)
			((any_word *)bytes)[place * (size / 4) + word] = rows[word][first + place];
	}
}

/* No other thread sees LDS, so it needs no atomic accesses. */
ALWAYS_INLINE void move_lane_bytes(const struct window *window, size_t lane, uint8_t *bytes,
				   unsigned size, enum format format, enum isa_access access)
{
	uint8_t *host = (uint8_t *)(window->origin + window->offsets[lane]);

	if (format == DS)
		memcpy(access == ISA_READ ? bytes : host, access == ISA_READ ? host : bytes, size);
	else
		move_bytes(host, bytes, size, access);
}

ALWAYS_INLINE void move_apart(const struct window *window, size_t first, uint32_t active,
			      uint8_t *bytes, unsigned size, enum format format,
			      enum isa_access access)
{
	if (active != UINT32_MAX) {
		FOR_EACH_LANE(active)
			move_lane_bytes(window, first + lane, bytes + lane * size, size, format,
					access);
		return;
	}
#pragma GCC unroll 8
	for (size_t place = 0; place < BATCH; place++)
		move_lane_bytes(window, first + place, bytes + place * size, size, format, access);
}

/* For lanes whose bytes lie at these distances from a stretch's start, within so many words. */
ALWAYS_INLINE void permute_stretch(uint32_t words[][BATCH], const void *stretch,
				   const uint32_t *distances, unsigned size, unsigned length)
{
	_Alignas(64) uint32_t sources[BATCH];

#pragma GCC unroll 4
	for (unsigned word = 0; word < divide_up(size, 4); word++) {
		FOR_BATCH
			sources[place] = distances[place] / 4 + word;
		permute_batch(words[word], stretch, sources, length);
	}
	if (size < 4)
		FOR_BATCH
			words[0][place] = words[0][place] >> distances[place] % 4 * 8 &
					  (uint32_t)low_bits(8 * size);
}

/*
 * Lanes that share a tile's row or column read from a stretch no longer than a register, which
 * AVX-512 permutes far sooner than it gathers. False if these lanes do not.
 */
ALWAYS_INLINE bool permute_from_stretch(uint32_t words[][BATCH], const struct window *window,
					size_t first, uint32_t active, unsigned size)
{
	const uint32_t *offsets = window->offsets + first;
	const uint32_t start = offsets[__builtin_ctz(active)];
	const uint32_t misaligned = smaller_of(size, 4) - 1;
	const void *stretch = (const void *)(window->origin + start);
	_Alignas(64) uint32_t distances[BATCH];

	if (start + (int64_t)sizeof(lane_row) > window->end ||
	    start > UINT32_MAX - sizeof(lane_row))
		return false;
	/* A lane that is not aligned counts as far away. */
	FOR_BATCH
		distances[place] =
			(offsets[place] - start) | ((offsets[place] - start) & misaligned) << 16;
	if (!(lanes_outside(distances, 0, 4 * BATCH - size) & active))
		permute_stretch(words, stretch, distances, size, BATCH);
	else if (!(lanes_outside(distances, 0, 4 * MAX_LANES - size) & active))
		permute_stretch(words, stretch, distances, size, MAX_LANES);
	else
		return false;
	return true;
}

ALWAYS_INLINE void fetch_batch(uint32_t words[][BATCH], const struct window *window, size_t first,
			       uint32_t active, unsigned size, enum format format)
{
	_Alignas(64) uint8_t gathered[BATCH * MAX_LANE_BYTES];
	const uint8_t *bytes = gathered;

	if (is_run(window->offsets + first, active, size)) {
		bytes = start_of_run(window, first, size);
	} else if (VECTOR_BYTES == 64 && permute_from_stretch(words, window, first, active, size)) {
		return;
#if VECTOR_BYTES == 32
	} else if (size != 12) {
		gather_batch(words, window->origin, window->offsets + first, active, size);
		return;
#endif
	} else {
		if (active != UINT32_MAX)
			memset(gathered, 0, (size_t)BATCH * size);
		move_apart(window, first, active, gathered, size, format, ISA_READ);
	}
	unpack_batch(words, bytes, size);
}

ALWAYS_INLINE void put_batch(lane_row *rows, const struct window *window, size_t first,
			     uint32_t active, unsigned size, enum format format, unsigned shift)
{
	_Alignas(64) uint8_t packed[BATCH * MAX_LANE_BYTES];
	const bool in_one_move = is_run(window->offsets + first, active, size);

	pack_batch(in_one_move ? start_of_run(window, first, size) : packed, rows, first, size,
		   shift);
	if (!in_one_move)
		move_apart(window, first, active, packed, size, format, ISA_WRITE);
}

#endif
