/*
 * Finds the one window through which all of a wave's lanes reach the host's memory, if there is
 * one. For the thread that owns the core.
 */
#ifndef SIM_ISA_MEMORY_WINDOW_H
#define SIM_ISA_MEMORY_WINDOW_H

#include "isa/memory/access.h"
#include "isa/simd.h"

/* Each active lane's bytes lie at `origin` plus its offset. */
struct window {
	uintptr_t origin;
	const uint32_t *offsets;
	int64_t end; /* as an offset: what lies before it may be read */
	bool in_lds;
};

/* Whether every active lane's word lies between the two, which are included. */
ALWAYS_INLINE bool are_within(const uint32_t *words, uint64_t active, uint32_t least, uint32_t most)
{
	return !(lanes_outside(words, least, most) & active) &&
	       (!(active >> BATCH) ||
		!(lanes_outside(words + BATCH, least, most) & active >> BATCH));
}

/* Each lane's address is `base` plus its offset, which may be `most` at the most. */
ALWAYS_INLINE bool open_span(struct window *window, const struct isa_span *span, uint64_t base,
			     uint64_t active, unsigned size, int64_t most)
{
	const int64_t first = (int64_t)(span->start - base);
	const int64_t last = first + (int64_t)span->size - size;
	const int64_t least = first > 0 ? first : 0;

	most = last < most ? last : most;
	window->end = first + (int64_t)span->size;
	window->origin = (uintptr_t)span->host - (uintptr_t)first;
	return least <= most &&
	       are_within(window->offsets, active, (uint32_t)least, (uint32_t)most);
}

ALWAYS_INLINE bool open_memory(struct core *core, struct window *window, uint64_t base,
			       uint64_t active, unsigned size, int64_t most, enum isa_access access)
{
	const struct isa_span *span =
		span_if_mapped(core, base + window->offsets[__builtin_ctzll(active)], access);

	return span && open_span(window, span, base, active, size, most);
}

/* An address of two registers needs the same high word in all lanes. */
ALWAYS_INLINE bool open_pairs(struct core *core, const struct instruction *in,
			      struct window *window, uint64_t active, unsigned size,
			      enum isa_access access)
{
	const uint32_t *highs = window->offsets + MAX_LANES;
	const uint32_t high = highs[__builtin_ctzll(active)];
	const uint32_t *sgpr = core->wave->sgpr;
	const uint64_t offset = (uint64_t)(int64_t)in->transfer.offsets[0];

	if (!are_within(highs, active, high, high))
		return false;
	if (in->opcode->format == FLAT && high == sgpr[REG_PRIVATE_BASE + 1])
		return false;
	window->in_lds = in->opcode->format == FLAT && high == sgpr[REG_SHARED_BASE + 1];
	if (window->in_lds)
		return open_span(window, &core->group->lds, offset, active, size, UINT32_MAX);
	return open_memory(core, window, join_words(0, high) + offset, active, size, UINT32_MAX,
			   access);
}

ALWAYS_INLINE bool open_buffer(struct core *core, const struct instruction *in,
			       struct window *window, uint64_t active, unsigned size,
			       enum isa_access access)
{
	const int32_t offset = in->transfer.offsets[0];
	struct raw_buffer buffer;

	return offset >= 0 && is_raw_buffer(core, in, &buffer) &&
	       open_memory(core, window, buffer.start + (uint64_t)offset, active, size,
			   (int64_t)buffer.size - offset - size, access);
}

/* False, and no fault, if the lanes have no window in common. */
ALWAYS_INLINE bool open_window(struct core *core, const struct instruction *in, enum format format,
			       unsigned which, struct window *window, uint64_t active,
			       unsigned size, enum isa_access access)
{
	const struct transfer *transfer = &in->transfer;
	const uint64_t offset = (uint64_t)(int64_t)transfer->offsets[which];

	window->offsets = vector_register(core->wave, transfer->address);
	window->in_lds = format == DS;
	if (format == DS)
		return open_span(window, &core->group->lds, offset, active, size, UINT32_MAX);
	if (in->opcode->format == MUBUF)
		return open_buffer(core, in, window, active, size, access);
	if (transfer->base == REG_NONE)
		return open_pairs(core, in, window, active, size, access);
	return open_memory(core, window, scalar_address(core->wave, transfer->base) + offset,
			   active, size, UINT32_MAX, access);
}

#endif
