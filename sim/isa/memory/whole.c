/* Finds the window through which a wave's lanes reach the host's memory, and moves their bytes. */
#include "isa/memory/whole.h"
#include "isa/check/waitcnt.h"
#include "isa/memory/access.h"
#include "isa/operations.h"
#include "isa/simd.h"

#define PREFETCH_DISTANCE 512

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
	_Alignas(64) uint32_t outside[BATCH];

	for (; active; active >>= BATCH, words += BATCH) {
		FOR_BATCH
		outside[place] = -(uint32_t)(words[place] - least > most - least);
		if (mask_of_flags(outside) & active)
			return false;
	}
	return true;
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

/* Whether a batch's lanes are all active, and each one's bytes follow those of the one before. */
ALWAYS_INLINE bool is_run(const uint32_t *offsets, uint32_t active, unsigned size)
{
	_Alignas(64) uint32_t astray[BATCH];

	if (active != UINT32_MAX || (uint64_t)offsets[0] + (BATCH - 1) * size != offsets[BATCH - 1])
		return false;
	FOR_BATCH
	astray[place] = -(uint32_t)(offsets[place] != offsets[0] + (uint32_t)place * size);
	return !mask_of_flags(astray);
}

/* The next waves usually want what follows a run, and the host's own prefetch lags. */
ALWAYS_INLINE uint8_t *start_of_run(const struct window *window, size_t first, unsigned size)
{
	const uintptr_t start = window->origin + window->offsets[first];

	for (unsigned line = 0; !window->in_lds && line < BATCH * size; line += 64)
		__builtin_prefetch((void *)(start + PREFETCH_DISTANCE + line));
	return (uint8_t *)start;
}

typedef uint32_t any_word __attribute__((aligned(1), may_alias));
typedef uint16_t any_half __attribute__((aligned(1), may_alias));

/* From the lanes' bytes, one lane after another, to a row for each word. */
ALWAYS_INLINE void unpack_batch(uint32_t words[][BATCH], const uint8_t *bytes, unsigned size)
{
	FOR_BATCH
	{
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
	FOR_BATCH
	{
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
	_Alignas(64) uint32_t astray[BATCH], sources[BATCH];

	if (VECTOR_BYTES < 64 || start + (int64_t)sizeof(lane_row) > window->end)
		return false;
	FOR_BATCH
	{
		const uint32_t distance = offsets[place] - start;

		astray[place] = -(uint32_t)((distance | (distance & misaligned) << 16) >
					    (uint32_t)sizeof(lane_row) - size);
	}
	if ((mask_of_flags(astray) & active) || start > UINT32_MAX - sizeof(lane_row))
		return false;
	for (unsigned word = 0; word < divide_up(size, 4); word++) {
		FOR_BATCH
		sources[place] = (offsets[place] - start) / 4 + word;
		permute_batch(words[word], (const void *)(window->origin + start), sources);
	}
	if (size < 4)
		FOR_BATCH
	words[0][place] =
		words[0][place] >> (offsets[place] - start) % 4 * 8 & (uint32_t)low_bits(8 * size);
	return true;
}

ALWAYS_INLINE void fetch_batch(uint32_t words[][BATCH], const struct window *window, size_t first,
			       uint32_t active, unsigned size, enum format format)
{
	_Alignas(64) uint8_t gathered[BATCH * MAX_LANE_BYTES];
	const uint8_t *bytes = gathered;

	if (is_run(window->offsets + first, active, size)) {
		bytes = start_of_run(window, first, size);
	} else if (permute_from_stretch(words, window, first, active, size)) {
		return;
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
	words[place] = (((words[place] ^ sign) - sign) << shift & bits) | (old[place] & kept);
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

typedef bool whole_function(struct core *core, const struct instruction *in);

/* Observers see the addresses first, and may cut lanes short. */
static void access_observed(struct core *core, const struct instruction *in, whole_function *wholly)
{
	struct destinations destinations[2];
	const unsigned count = locate_all(core, in, destinations);
	bool is_whole = !core->stop;

	for (unsigned which = 0; which < count; which++)
		is_whole &= destinations[which].count == 1 && !destinations[which].spaces->clipped;
	if (is_whole && wholly(core, in))
		return;
	(access_of(in) == ISA_READ ? load_located : store_located)(core, in, destinations);
}

#define ACCESS(name, format, count, size, access)                                  \
	static bool name##_wholly(struct core *core, const struct instruction *in) \
	{                                                                          \
		return access_wholly(core, in, format, count, size, access);       \
	}                                                                          \
	static void name(struct core *core, const struct instruction *in)          \
	{                                                                          \
		if (UNLIKELY(core->observed))                                      \
			access_observed(core, in, name##_wholly);                  \
		else if (UNLIKELY(!name##_wholly(core, in)))                       \
			in->execute(core, in);                                     \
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
	execute_function *load, *store;
} shapes[] = { SHAPES(SHAPE_ROW) };

/* From a plain address in one span, into ordinary SGPRs. */
ALWAYS_INLINE void load_scalars(struct core *core, const struct instruction *in, unsigned size)
{
	const struct transfer *transfer = &in->transfer;
	struct wave *wave = core->wave;
	const uint64_t offset = (uint64_t)(int64_t)transfer->offsets[0] +
				(uint32_t)read_scalar_as(wave, &transfer->scalar_offset, TYPE_u32);
	const uint64_t address = (scalar_address(wave, transfer->base) + offset) & ~UINT64_C(3);
	const struct isa_span *span =
		core->observed ? NULL : span_if_mapped(core, address, ISA_READ);

	if (UNLIKELY(!span || span->size - (address - span->start) < size || core->watching)) {
		in->execute(core, in);
		return;
	}
	move_bytes((uint8_t *)span->host + (address - span->start), &wave->sgpr[transfer->result],
		   size, ISA_READ);
	expect_scalar_result(core, in,
			     (struct register_use){ .first = transfer->result, .count = size / 4 });
}

#define SCALAR_LOAD(size)                                                                \
	static void load_scalars_##size(struct core *core, const struct instruction *in) \
	{                                                                                \
		load_scalars(core, in, size);                                            \
	}

SCALAR_LOAD(4)
SCALAR_LOAD(8)
SCALAR_LOAD(16)
SCALAR_LOAD(32)
SCALAR_LOAD(64)

static void plan_scalar_load(struct instruction *in)
{
	static execute_function *const loads[] = { load_scalars_4, load_scalars_8, load_scalars_16,
						   load_scalars_32, load_scalars_64 };
	const struct transfer *transfer = &in->transfer;

	if (transfer->is_scoped || in->opcode->flags ||
	    transfer->result + transfer->result_count > REG_TTMP)
		return;
	for (unsigned i = 0; i < COUNT_OF(loads); i++)
		if (in->opcode->bytes == 4U << i)
			in->short_cut = loads[i];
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

void plan_whole_access(struct instruction *in)
{
	if (in->execute == op_scalar_load.execute)
		plan_scalar_load(in);
	if (!is_ordinary(in))
		return;
	const enum format own = in->opcode->format;
	const enum format format = own == FLAT || own == MUBUF ? GLOBAL : own;
	const unsigned count = in->opcode->flags & TWO_ADDRESSES ? 2 : 1;

	for (const struct shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++)
		if (shape->format == format && shape->count == count &&
		    shape->size == in->opcode->bytes)
			in->short_cut = access_of(in) == ISA_READ ? shape->load : shape->store;
}
