/* Looks at every access of the program's kernels. A lane that is out of bounds moves nothing. */
#include "check/memory.h"
#include "check/contents.h"
#include "check/suspects.h"
#include "isa/memory/access.h"
#include "isa/pattern.h"
#include "isa/schedule/launch.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#define REMEMBERED_REGIONS 8
#define SPARSEST_SWEEP 4 /* lanes are checked together if they read one byte in so many */

/* Addresses that may be used: a live buffer, or memory of which the checks know nothing. */
struct region {
	uint64_t start, size;
	const struct buffer_facts *buffer;
};

/* Of one work-group, and then of its successors. */
struct watch {
	uint64_t version; /* of the buffers, when the regions were found */
	struct region regions[REMEMBERED_REGIONS];
	unsigned next_region;
	struct suspects *suspects[MAX_GROUP_WAVES]; /* NULL until the wave has had one */
	uint64_t lds_filled;	       /* all bytes of LDS below this offset are written */
	_Atomic uint8_t lds_written[]; /* as in check/contents.h */
};

/* The lanes of one access that have gone wrong in one way, and the first of them. */
struct failures {
	uint64_t lanes;
	uint64_t address;
};

struct inspection {
	struct core *core;
	struct watch *watch;
	struct memory_access *access;
	struct failures strays, unwritten;
};

static atomic_uint running_kernels;

bool any_kernel_runs(void)
{
	return running_kernels;
}

static void *begin_dispatch(const struct dispatch *dispatch)
{
	if (dispatch->launch.program_kernel->is_runtimes)
		return NULL;
	buffers_hold();
	running_kernels++;
	return &running_kernels;
}

static void end_dispatch(void *state, const struct dispatch *dispatch, bool finished)
{
	(void)state, (void)dispatch, (void)finished;
	running_kernels--;
	buffers_release();
}

static void begin_group(struct core *core, struct observation *own)
{
	const size_t lds_words = group_of(core)->dispatch->kernel.lds_bytes / 4;

	if (!own->group)
		own->group = must(calloc(1, sizeof(struct watch) + lds_words));

	struct watch *watch = own->group;

	memset((void *)watch->lds_written, 0, lds_words);
	watch->lds_filled = 0;
	for (unsigned i = 0; i < MAX_GROUP_WAVES; i++)
		if (watch->suspects[i] && watch->suspects[i]->count)
			memset(watch->suspects[i], 0, sizeof(struct suspects));
}

static void free_watch(void *group)
{
	struct watch *watch = group;

	for (unsigned i = 0; i < MAX_GROUP_WAVES; i++)
		free(watch->suspects[i]);
	free(watch);
}

static void add_failure(struct failures *failures, unsigned lane, uint64_t address)
{
	if (!failures->lanes)
		failures->address = address;
	failures->lanes |= UINT64_C(1) << lane;
}

static void suspect_lane(const struct inspection *inspection, unsigned lane, uint64_t address,
			 unsigned words, bool is_unwritten)
{
	struct suspects **suspects = &inspection->watch->suspects[inspection->core->wave->index];

	if (!*suspects)
		*suspects = must(calloc(1, sizeof(**suspects)));
	inspection->core->group->followed_waves |= 1U << inspection->core->wave->index;
	suspect_words(*suspects, inspection->core, inspection->access, lane, address, words,
		      is_unwritten);
}

/*
 * Cuts a lane down to the bytes that are in bounds. A load that starts there may have been widened:
 * by whole words, and a scalar one also from a byte to a word.
 */
static void cut_lane(struct inspection *inspection, unsigned lane, uint64_t address, unsigned valid)
{
	struct memory_access *access = inspection->access;
	const unsigned whole_words = low_bits(divide_up(bytes_of_lane(access, lane), 4));
	const unsigned beyond = whole_words & ~low_bits(divide_up(valid, 4));

	if (!valid || !can_wait_for_use(access) || (valid % 4 && !access->is_scalar))
		add_failure(&inspection->strays, lane, address);
	else if (beyond)
		suspect_lane(inspection, lane, address, beyond, false);
	clip_lane(access, lane, valid);
}

/* Memory whose words have states. Those of LDS say all, and need no look at the contents. */
struct followed {
	_Atomic uint8_t *states;
	uint64_t start;
	struct core *core; /* NULL for LDS */
};

static uint8_t written_bytes(const struct followed *memory, uint64_t word)
{
	_Atomic uint8_t *state = &memory->states[word];
	const uint64_t address = memory->start + 4 * word;

	if (!memory->core || state_of_word(state) == ALL_WRITTEN)
		return state_of_word(state);
	const struct isa_span *span = span_if_mapped(memory->core, address, ISA_READ);

	return span ? settle_word(state,
				  (uint32_t *)((uint8_t *)span->host + (address - span->start)))
		    : ALL_WRITTEN;
}

/* A bit for each four bytes of an access, set if nothing has written any of them. */
ALWAYS_INLINE unsigned unwritten_words(const struct followed *memory, uint64_t address,
				       unsigned size)
{
	const uint64_t offset = address - memory->start;
	unsigned words = low_bits(divide_up(size, 4));
	uint8_t all = ALL_WRITTEN;

	for (uint64_t word = offset / 4; 4 * word < offset + size; word++)
		all &= state_of_word(&memory->states[word]);
	if (LIKELY(all == ALL_WRITTEN))
		return 0;
	for (unsigned byte = 0; byte < size; byte++)
		if (bit_at(words, byte / 4) &&
		    bit_at(written_bytes(memory, (offset + byte) / 4), (offset + byte) % 4))
			words &= ~(1U << byte / 4);
	return words;
}

/* Before part of a word changes, it still shows whether the CPU has written the rest. */
static void set_part_written(const struct followed *memory, uint64_t offset, unsigned size)
{
	for (uint64_t word = offset / 4; 4 * word < offset + size; word++) {
		const unsigned skipped = 4 * word < offset ? offset % 4 : 0;
		const unsigned bytes =
			low_bits(smaller_of(offset + size - 4 * word, 4)) & ~low_bits(skipped);

		if (written_bytes(memory, word) != ALL_WRITTEN)
			atomic_fetch_or_explicit(&memory->states[word], bytes,
						 memory_order_relaxed);
	}
}

ALWAYS_INLINE void set_written(const struct followed *memory, uint64_t address, unsigned size)
{
	const uint64_t offset = address - memory->start;

	if ((offset | size) % 4)
		set_part_written(memory, offset, size);
	else
		for (uint64_t word = offset / 4; word < (offset + size) / 4; word++)
			atomic_store_explicit(&memory->states[word], ALL_WRITTEN,
					      memory_order_relaxed);
}

/* An exchange needs no old value, and a load into LDS is a copy that may take padding along. */
static bool needs_old_value(const struct memory_access *access)
{
	const struct instruction *in = access->in;

	if (access->kind == ISA_ATOMIC)
		return in->opcode->kind != SWAP;
	return access->kind == ISA_READ && !in->transfer.lds_operand;
}

static void note_unwritten(struct inspection *inspection, unsigned lane, unsigned size,
			   unsigned words)
{
	const struct memory_access *access = inspection->access;

	if (can_wait_for_use(access))
		suspect_lane(inspection, lane, access->addresses[lane], words, true);
	else if (words == low_bits(divide_up(size, 4)))
		add_failure(&inspection->unwritten, lane, access->addresses[lane]);
}

ALWAYS_INLINE void follow_sized(struct inspection *inspection, const struct followed *memory,
				uint64_t lanes, unsigned size)
{
	const struct memory_access *access = inspection->access;
	const uint64_t *addresses = access->addresses;

	FOR_EACH_LANE(needs_old_value(access) ? lanes : 0) {
		const unsigned words = unwritten_words(memory, addresses[lane], size);

		if (UNLIKELY(words))
			note_unwritten(inspection, lane, size, words);
	}
	FOR_EACH_LANE(access->kind == ISA_READ ? 0 : lanes)
		set_written(memory, addresses[lane], size);
}

static void follow_lanes(struct inspection *inspection, const struct followed *memory,
			 uint64_t lanes, unsigned size)
{
	if (size == 4)
		follow_sized(inspection, memory, lanes, 4);
	else
		follow_sized(inspection, memory, lanes, size);
}

/* From the first byte that any lane touches to the last. */
struct extent {
	uint64_t start, size;
};

/* For an access that has a pattern, or is scalar. */
static struct extent extent_of(const struct memory_access *access)
{
	const struct pattern *pattern = access->pattern;

	return pattern ? (struct extent){ access->base + pattern->lowest, pattern->extent }
		       : (struct extent){ access->base, access->size };
}

/* Otherwise its lanes are looked at one by one. */
static bool has_extent(const struct memory_access *access)
{
	return access->pattern || (access->is_scalar && !access->places->clipped);
}

typedef uint64_t eight_states __attribute__((may_alias));

#define EIGHT_WRITTEN (ALL_WRITTEN * UINT64_C(0x0101010101010101))

static void fill_states(_Atomic uint8_t *states, uint64_t count)
{
	const _Atomic uint8_t *end = states + count;

	for (; states < end && (uintptr_t)states % 8; states++)
		atomic_store_explicit(states, ALL_WRITTEN, memory_order_relaxed);
	for (; end - states >= 8; states += 8)
		__atomic_store_n((eight_states *)states, EIGHT_WRITTEN, __ATOMIC_RELAXED);
	for (; states < end; states++)
		atomic_store_explicit(states, ALL_WRITTEN, memory_order_relaxed);
}

/* The bits that all these states have. It takes eight at a time where they are aligned. */
static uint8_t common_state(const _Atomic uint8_t *states, uint64_t count)
{
	const _Atomic uint8_t *end = states + count;
	uint64_t all = UINT64_MAX;

	for (; states < end && (uintptr_t)states % 8; states++)
		all &= state_of_word(states) | ~0xffULL;
	for (; end - states >= 8; states += 8)
		all &= __atomic_load_n((const eight_states *)states, __ATOMIC_RELAXED);
	for (; states < end; states++)
		all &= state_of_word(states) | ~0xffULL;
	for (unsigned shift = 32; shift >= 8; shift /= 2)
		all &= all >> shift;
	return (uint8_t)all;
}

/* Nearly every load reads a stretch that has been written from end to end. */
static bool is_all_written(const struct followed *memory, const struct memory_access *access,
			   struct extent extent)
{
	const uint64_t first = (extent.start - memory->start) / 4;
	const uint64_t count = divide_up(extent.start - memory->start + extent.size, 4) - first;
	_Atomic uint8_t *states = &memory->states[first];

	uint8_t all = common_state(states, count);

	if (all == ALL_WRITTEN || !memory->core || access->kind != ISA_READ)
		return all == ALL_WRITTEN;

	const uint64_t address = memory->start + 4 * first;
	const struct isa_span *span = span_if_mapped(memory->core, address, ISA_READ);

	if (!span || address - span->start + 4 * count > span->size)
		return false;
	const uint32_t *words = (uint32_t *)((uint8_t *)span->host + (address - span->start));

	all = ALL_WRITTEN;
	for (uint64_t i = 0; i < count; i++)
		all &= settle_word(&states[i], &words[i]);
	return all == ALL_WRITTEN;
}

static bool is_dense(const struct memory_access *access, struct extent extent)
{
	return extent.size <=
	       (uint64_t)SPARSEST_SWEEP * access->size * __builtin_popcountll(access->lanes);
}

static void follow_run(struct inspection *inspection, const struct followed *memory,
		       const struct lane_run *run)
{
	const struct memory_access *access = inspection->access;
	const struct extent extent = { access->base + run->distance, run->length };
	const uint64_t offset = extent.start - memory->start;

	if (access->kind == ISA_WRITE && (offset | extent.size) % 4 == 0)
		fill_states(&memory->states[offset / 4], extent.size / 4);
	else if (!is_all_written(memory, access, extent))
		follow_lanes(inspection, memory,
			     low_bits(run->length / access->size) << run->first_lane, access->size);
}

/* The lanes of an atomic all find what was there before it, so they cannot go run by run. */
static void follow_access(struct inspection *inspection, const struct followed *memory,
			  struct extent extent)
{
	const struct memory_access *access = inspection->access;
	const struct pattern *pattern = access->pattern;

	if (!memory->states || (is_dense(access, extent) && is_all_written(memory, access, extent)))
		return;
	if (!pattern || access->kind == ISA_ATOMIC) {
		follow_lanes(inspection, memory, access->lanes, access->size);
		return;
	}
	for (unsigned i = 0; i < pattern->run_count; i++)
		follow_run(inspection, memory, &pattern->runs[i]);
}

static void follow_lane(struct inspection *inspection, const struct followed *memory, unsigned lane)
{
	const struct memory_access *access = inspection->access;

	if (memory->states && bit_at(access->lanes, lane))
		follow_lanes(inspection, memory, UINT64_C(1) << lane, bytes_of_lane(access, lane));
}

/* A size of 0 if the address may not be used. */
static struct region discover_region(struct core *core, uint64_t address)
{
	const struct buffer_facts *buffer = buffer_at(address);

	if (buffer && (buffer->release.function || distance_from(buffer, address)))
		return (struct region){ 0 };
	if (buffer)
		return (struct region){ buffer->start, buffer->size, buffer };

	const struct isa_span *span = span_if_mapped(core, address, ISA_READ);
	const uint64_t page = address & -PAGE;

	if (!span)
		return (struct region){ 0 };
	if (!any_buffer_within(span->start, span->start + span->size))
		return (struct region){ span->start, span->size, NULL };
	return any_buffer_within(page, page + PAGE) ? (struct region){ address, 1, NULL }
						    : (struct region){ page, PAGE, NULL };
}

NEVER_INLINE struct region learn_region(const struct inspection *inspection, uint64_t address)
{
	struct watch *watch = inspection->watch;
	const struct region region = discover_region(inspection->core, address);

	if (region.size)
		watch->regions[watch->next_region++ % REMEMBERED_REGIONS] = region;
	return region;
}

ALWAYS_INLINE struct region find_region(const struct inspection *inspection, uint64_t address)
{
	struct watch *watch = inspection->watch;
	const uint64_t version = buffers_version;

	if (UNLIKELY(watch->version != version)) {
		memset(watch->regions, 0, sizeof(watch->regions));
		watch->version = version;
	}
	for (unsigned i = 0; i < REMEMBERED_REGIONS; i++)
		if (address - watch->regions[i].start < watch->regions[i].size)
			return watch->regions[i];
	return learn_region(inspection, address);
}

/* An access that passes the GPU's cache does not read what the core's spans show. */
static struct followed contents_of(const struct inspection *inspection, struct region region)
{
	const bool is_hidden = inspection->access->places->passes_cache && varies(VARY_WRITE_BACK);

	return (struct followed){ region.buffer && !is_hidden ? region.buffer->written : NULL,
				  region.start, inspection->core };
}

static void inspect_global(struct inspection *inspection)
{
	struct memory_access *access = inspection->access;
	const struct extent extent = extent_of(access);
	struct region region = find_region(inspection, extent.start);

	if (LIKELY(has_extent(access) && region.size &&
		   extent.size <= region.start + region.size - extent.start)) {
		const struct followed contents = contents_of(inspection, region);

		follow_access(inspection, &contents, extent);
		return;
	}
	FOR_EACH_LANE(access->lanes) {
		const uint64_t address = access->addresses[lane];

		region = find_region(inspection, address);

		const uint64_t left = region.size ? region.start + region.size - address : 0;

		if (left < bytes_of_lane(access, lane) && (region.buffer || !left))
			cut_lane(inspection, lane, address, left);

		const struct followed contents = contents_of(inspection, region);

		follow_lane(inspection, &contents, lane);
	}
}

/* A read from beyond any LDS gives zeros, and kernels in assembly clear registers that way. */
static bool only_fetches_zeros(const struct memory_access *access, struct extent extent)
{
	return access->kind == ISA_READ && access->in->opcode->format == DS &&
	       extent.size == access->size && extent.start >= MAX_LDS_BYTES &&
	       extent.start <= INT32_MAX;
}

static void extend_filled_lds(struct watch *watch, uint32_t limit)
{
	uint64_t word = watch->lds_filled / 4;

	while (word + 8 <= limit / 4 && common_state(&watch->lds_written[word], 8) == ALL_WRITTEN)
		word += 8;
	while (word < limit / 4 && state_of_word(&watch->lds_written[word]) == ALL_WRITTEN)
		word++;
	watch->lds_filled = 4 * word;
}

static void inspect_lds(struct inspection *inspection)
{
	struct memory_access *access = inspection->access;
	const uint32_t limit = group_of(inspection->core)->dispatch->kernel.asked_lds_bytes;
	const struct followed memory = { .states = waives(inspection->core, ISA_RULE_UNINITIALISED)
							   ? NULL
							   : inspection->watch->lds_written };
	const struct extent extent = extent_of(access);

	if (LIKELY(has_extent(access) && extent.start + extent.size <= limit)) {
		follow_access(inspection, &memory, extent);
		if (access->kind == ISA_READ)
			extend_filled_lds(inspection->watch, limit);
		return;
	}
	FOR_EACH_LANE(only_fetches_zeros(access, extent) ? 0 : access->lanes) {
		const uint64_t address = access->addresses[lane];

		if (address + access->size > limit)
			cut_lane(inspection, lane, address, limit - smaller_of(address, limit));
		follow_lane(inspection, &memory, lane);
	}
}

/* The lanes' words lie side by side, so each lane has one word in every row. */
static void inspect_scratch(struct inspection *inspection)
{
	struct memory_access *access = inspection->access;
	const struct group *group = group_of(inspection->core);
	const struct wave *wave = inspection->core->wave;
	const uint64_t base = group->dispatch->launch.scratch.base + offset_in_scratch(group, wave);
	const uint64_t limit = 4 * divide_up(group->dispatch->kernel.private_bytes, 4);
	const unsigned row_shift = __builtin_ctz(4 * wave->lanes);

	FOR_EACH_LANE(access->lanes) {
		const uint64_t in_wave = access->addresses[lane] - base;
		const uint64_t offset = 4 * (in_wave >> row_shift) + in_wave % 4;

		if (UNLIKELY(offset + access->size > limit))
			cut_lane(inspection, lane, offset, limit - smaller_of(offset, limit));
	}
}

static void report_failures(const struct inspection *inspection, struct failures failures,
			    bool is_unwritten)
{
	const struct memory_access *access = inspection->access;
	const uint64_t active = active_lanes(inspection->core->wave);
	const uint64_t lanes = access->is_scalar && active ? active : failures.lanes;

	report_miss(inspection->core,
		    &(struct miss){ .space = access->space,
				    .access = access->kind,
				    .is_unwritten = is_unwritten,
				    .address = failures.address,
				    .size = access->size,
				    .site = site_of_lane(inspection->core, access->in,
							 __builtin_ctzll(lanes)),
				    .lanes = __builtin_popcountll(lanes) });
}

NEVER_INLINE void inspect_closely(struct core *core, struct watch *watch,
				  struct memory_access *access)
{
	struct inspection inspection = { .core = core, .watch = watch, .access = access };

	if (is_in_handler(core->wave))
		return;
	if (access->space == SPACE_GLOBAL)
		inspect_global(&inspection);
	else if (access->space == SPACE_LDS)
		inspect_lds(&inspection);
	else
		inspect_scratch(&inspection);
	if (UNLIKELY(inspection.strays.lanes))
		report_failures(&inspection, inspection.strays, false);
	if (UNLIKELY(inspection.unwritten.lanes))
		report_failures(&inspection, inspection.unwritten, true);
}

/* Once a group has filled its tiles, no access to them can be wrong or teach anything new. */
static void inspect_access(struct core *core, struct observation *own, struct memory_access *access)
{
	struct watch *watch = own->group;
	const struct extent extent = extent_of(access);

	if (access->space != SPACE_LDS || !has_extent(access) ||
	    extent.start + extent.size > watch->lds_filled)
		inspect_closely(core, watch, access);
}

static void inspect_instruction(struct core *core, struct observation *own,
				const struct instruction *in)
{
	struct suspects *suspects = ((struct watch *)own->group)->suspects[core->wave->index];

	if (UNLIKELY(suspects && suspects->count))
		follow_suspects(suspects, core, in);
	else
		core->group->followed_waves &= ~(1U << core->wave->index);
}

const struct observer memory_observer = {
	.dispatch_begins = begin_dispatch,
	.dispatch_ends = end_dispatch,
	.group_begins = begin_group,
	.free_group = free_watch,
	.instruction = inspect_instruction,
	.access = inspect_access,
};
