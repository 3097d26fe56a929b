/*
 * The loads and stores of a whole wave, in a copy for each size, and which instructions get them.
 */
#include "isa/memory/whole.h"
#include "isa/memory/batches.h"
#include "isa/memory/observed.h"
#include "isa/observer.h"
#include "isa/operations.h"

/* Gives a byte or a half its sign and its place, beside what the register keeps. */
ALWAYS_INLINE void widen_batch(const struct core *core, const struct opcode *opcode,
			       uint32_t *words, const uint32_t *old, unsigned size)
{
	const unsigned shift = opcode->flags & HIGH_HALF ? 16 : 0;
	const uint32_t bits =
		opcode->flags & (LOW_HALF | HIGH_HALF) ? 0xffffU << shift : UINT32_MAX;
	const uint32_t kept = half_spared_by_load(core, opcode) == SPARES_NEITHER ? 0 : ~bits;
	const uint32_t sign = opcode->flags & SIGNED ? 1U << (8 * size - 1) : 0;

	FOR_BATCH
		words[place] =
			(((words[place] ^ sign) - sign) << shift & bits) | (old[place] & kept);
}

/* The results may take the place of the addresses, so a batch's are written last. */
ALWAYS_INLINE void load_windows(struct core *core, const struct instruction *in,
				const struct window *windows, unsigned count, uint64_t active,
				unsigned size, enum format format)
{
	const unsigned per_window = divide_up(size, 4);
	lane_row *result = vector_rows(core->wave, in->transfer.result);

	for (size_t first = 0; active; active >>= BATCH, first += BATCH) {
		_Alignas(64) uint32_t words[MAX_LANE_BYTES / 4][BATCH];

		if (!(uint32_t)active)
			continue;
		for (size_t i = 0; i < count; i++)
			fetch_batch(&words[i * per_window], &windows[i], first, (uint32_t)active,
				    size, format);
		if (size < 4)
			widen_batch(core, in->opcode, words[0], result[0] + first, size);
		/* A result that changes whole is not read, since it is seldom cached. */
		if ((uint32_t)active == UINT32_MAX)
			for (unsigned row = 0; row < count * per_window; row++)
				copy_batch(result[row] + first, words[row]);
		else
			for (unsigned row = 0; row < count * per_window; row++)
				blend_batch(result[row] + first, words[row], (uint32_t)active);
	}
}

ALWAYS_INLINE void store_windows(struct core *core, const struct instruction *in,
				 const struct window *windows, unsigned count, uint64_t active,
				 unsigned size, enum format format)
{
	const unsigned shift = size < 4 && (in->opcode->flags & HIGH_HALF) ? 16 : 0;

	for (unsigned i = 0; i < count; i++)
		for (size_t first = 0; first < MAX_LANES && active >> first; first += BATCH)
			put_batch(vector_rows(core->wave, in->transfer.data[i]), &windows[i], first,
				  (uint32_t)(active >> first), size, format, shift);
}

/*
 * False if nothing has been done. All but the first two arguments are constants, and any format
 * but DS stands for all the others.
 */
ALWAYS_INLINE bool access_wholly(struct core *core, const struct instruction *in,
				 enum format format, unsigned count, unsigned size,
				 enum isa_access access)
{
	const uint64_t active = active_lanes(core->wave);
	struct window windows[2];

	if (UNLIKELY(!active || core->watching))
		return false;
	for (unsigned i = 0; i < count; i++)
		if (UNLIKELY(!open_window(core, in, format, i, &windows[i], active, size, access)))
			return false;
	if (access == ISA_READ)
		load_windows(core, in, windows, count, active, size, format);
	else
		store_windows(core, in, windows, count, active, size, format);
	count_on_counters(core, format == DS ? DS : in->opcode->format, access == ISA_WRITE);
	if (access == ISA_READ)
		expect_result(core->wave, in, result_of_load(core, in),
			      windows[0].in_lds ? COUNTER_LGKM : COUNTER_VM);
	return true;
}

/* The large locals belong to a function apart, which has returned when the next step runs. */
#define ACCESS(name, format, count, size, access)                                         \
	__attribute__((noinline)) static bool name##_wholly(struct core *core,            \
							    const struct instruction *in) \
	{                                                                                 \
		return access_wholly(core, in, format, count, size, access);              \
	}                                                                                 \
	static STEP_FUNCTION(name)                                                        \
	{                                                                                 \
		return run_access(core, wave, step, name##_wholly);                       \
	}

ALWAYS_INLINE const struct step *run_access(struct core *core, struct wave *wave,
					    const struct step *step, whole_function *wholly)
{
	if (UNLIKELY(core->observed)) {
		wave->pc = end_of(step->in);
		access_observed(core, step->in, wholly);
		return next_step_if_undisturbed(core, wave, step);
	}
	return LIKELY(wholly(core, step->in)) ? next_step(core, wave, step)
					      : run_generally(core, wave, step);
}

#define BOTH_WAYS(name, format, count, size)               \
	ACCESS(load_##name, format, count, size, ISA_READ) \
	ACCESS(store_##name, format, count, size, ISA_WRITE)

/* clang-format off */
#define SHAPES(X) \
	X(lds_1, DS, 1, 1) X(lds_2, DS, 1, 2) X(lds_4, DS, 1, 4) X(lds_8, DS, 1, 8) X(lds_16, DS, 1, 16) \
	X(lds_two_4, DS, 2, 4) X(lds_two_8, DS, 2, 8) \
	X(memory_1, GLOBAL, 1, 1) X(memory_2, GLOBAL, 1, 2) X(memory_4, GLOBAL, 1, 4) \
	X(memory_8, GLOBAL, 1, 8) X(memory_12, GLOBAL, 1, 12) X(memory_16, GLOBAL, 1, 16)
/* clang-format on */

SHAPES(BOTH_WAYS)

#define SHAPE_ROW(name, format, count, size) { format, count, size, load_##name, store_##name },

static const struct shape {
	uint8_t format, count, size;
	step_function *load, *store;
} shapes[] = { SHAPES(SHAPE_ROW) };

ALWAYS_INLINE uint64_t address_of_scalars(const struct wave *wave, const struct transfer *transfer)
{
	const uint64_t offset =
		(uint64_t)(int64_t)transfer->offsets[0] +
		((uint32_t)read_scalar_as(wave, &transfer->scalar_offset, TYPE_u32) & ~3U);

	return (scalar_address(wave, transfer->base) + offset) & ~UINT64_C(3);
}

ALWAYS_INLINE bool can_load_from(const struct core *core, const struct isa_span *span,
				 uint64_t address, unsigned size)
{
	return span && span->size - (address - span->start) >= size && !core->watching;
}

ALWAYS_INLINE void fetch_scalars(struct core *core, const struct instruction *in,
				 const struct isa_span *span, uint64_t address, unsigned size)
{
	const unsigned result = in->transfer.result;

	move_bytes((uint8_t *)span->host + (address - span->start), &core->wave->sgpr[result], size,
		   ISA_READ);
	expect_scalar_result(core, in, (struct register_use){ .first = result, .count = size / 4 });
}

/* With observers, or from a span that the core has yet to learn. */
ALWAYS_INLINE const struct step *load_scalars_with_care(struct core *core, struct wave *wave,
							const struct step *step, unsigned size)
{
	const struct instruction *in = step->in;
	const uint64_t address = address_of_scalars(wave, &in->transfer);
	const struct isa_span *found = span_if_mapped(core, address, ISA_READ);

	if (!can_load_from(core, found, address, size))
		return run_generally(core, wave, step);
	wave->pc = end_of(in);

	const struct isa_span span = *found;
	const unsigned valid = core->observed ? observe_scalar_load(core, in, address) : size;

	fetch_scalars(core, in, &span, address, size);
	if (valid < size)
		memset((uint8_t *)&wave->sgpr[in->transfer.result] + valid, 0, size - valid);
	return next_step_if_undisturbed(core, wave, step);
}

/* From a plain address in one span, into ordinary SGPRs. */
ALWAYS_INLINE const struct step *load_scalars(struct core *core, struct wave *wave,
					      const struct step *step, unsigned size,
					      step_function *with_care)
{
	const uint64_t address = address_of_scalars(wave, &step->in->transfer);
	const struct isa_span *span = remembered_span(core, address, ISA_READ);

	if (UNLIKELY(core->observed || !can_load_from(core, span, address, size) ||
		     !has_room_for_load(&wave->pending, COUNTER_KM)))
		return with_care(core, wave, step);
	fetch_scalars(core, step->in, span, address, size);
	return next_step(core, wave, step);
}

#define SCALAR_LOAD(size)                                                                   \
	NEVER_INLINE STEP_FUNCTION(load_scalars_with_care_##size)                           \
	{                                                                                   \
		return load_scalars_with_care(core, wave, step, size);                      \
	}                                                                                   \
	static STEP_FUNCTION(load_scalars_##size)                                           \
	{                                                                                   \
		return load_scalars(core, wave, step, size, load_scalars_with_care_##size); \
	}

SCALAR_LOAD(4)
SCALAR_LOAD(8)
SCALAR_LOAD(16)
SCALAR_LOAD(32)
SCALAR_LOAD(64)

static void plan_scalar_load(struct plan *plan)
{
	static step_function *const loads[] = { load_scalars_4, load_scalars_8, load_scalars_16,
						load_scalars_32, load_scalars_64 };
	const struct instruction *in = plan->in;
	const struct transfer *transfer = &in->transfer;

	if (transfer->is_scoped || in->opcode->flags ||
	    transfer->result + transfer->result_count > REG_TTMP)
		return;
	for (unsigned i = 0; i < COUNT_OF(loads); i++)
		if (in->opcode->bytes == 4U << i)
			add_step(plan, loads[i]);
}

/* An access that reaches beyond its wave must be made in the order and the pieces that it names. */
static bool is_ordinary(const struct instruction *in)
{
	const struct transfer *transfer = &in->transfer;

	return (in->execute == op_load.execute || in->execute == op_store.execute) &&
	       transfer->address != REG_NONE && transfer->index == REG_NONE &&
	       !transfer->lds_operand && !transfer->is_scoped &&
	       !(in->opcode->flags & LANE_ADDRESS);
}

void plan_whole_access(struct plan *plan)
{
	const struct instruction *in = plan->in;

	if (in->execute == op_scalar_load.execute)
		plan_scalar_load(plan);
	if (!is_ordinary(in))
		return;
	const enum format own = in->opcode->format;
	const enum format format = own == FLAT || own == MUBUF ? GLOBAL : own;
	const unsigned count = in->opcode->flags & TWO_ADDRESSES ? 2 : 1;

	for (const struct shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++)
		if (shape->format == format && shape->count == count &&
		    shape->size == in->opcode->bytes)
			add_step(plan, access_of(in) == ISA_READ ? shape->load : shape->store);
}
