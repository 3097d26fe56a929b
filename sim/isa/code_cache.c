/* Fetches and decodes on first use. Whoever loses a race to publish takes the winner's copy. */
#include "isa/code_cache.h"
#include "isa/decode/decode.h"
#include "isa/execute/direct.h"
#include "isa/execute/scalar.h"
#include "isa/matrix/tame.h"
#include "isa/memory/whole.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define LINE_WORDS (ISA_CODE_LINE / 4)
#define SHELF_BYTES (96 * 1024)
#define HOST_LINE 64

static_assert(sizeof(struct block) + (LONGEST_BLOCK * MAX_STEPS + 1) * sizeof(struct step) <=
		      SHELF_BYTES,
	      "any block must fit");

struct code_line {
	struct code_line *next; /* in its bucket */
	uint64_t address;
	uint32_t words[LINE_WORDS];
	struct instruction *_Atomic decoded[2][LINE_WORDS]; /* for wave32 and wave64 */
	struct block *_Atomic blocks[BLOCK_KINDS][LINE_WORDS];
};

/* Instructions and blocks lie close together, in the order in which waves first came to them. */
struct shelf {
	struct shelf *older;
	size_t used;
	_Alignas(HOST_LINE) char bytes[SHELF_BYTES];
};

struct code_cache *code_cache_create(void)
{
	struct code_cache *cache = calloc(1, sizeof(*cache));

	if (cache)
		pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

void code_cache_destroy(struct code_cache *cache)
{
	if (!cache)
		return;
	for (unsigned bucket = 0; bucket < CODE_BUCKETS; bucket++) {
		for (struct code_line *line = cache->buckets[bucket], *next; line; line = next) {
			next = line->next;
			free(line);
		}
	}
	for (struct shelf *shelf = cache->shelf, *older; shelf; shelf = older) {
		older = shelf->older;
		free(shelf);
	}
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

static struct code_line *search(struct code_line *line, uint64_t address)
{
	while (line && line->address != address)
		line = line->next;
	return line;
}

void *checked_allocation(struct core *core, void *memory)
{
	if (!memory)
		break_rule(core, NULL, "the host has no memory left for decoded code");
	return memory;
}

static struct code_line *_Atomic *bucket_of(const struct core *core, uint64_t address)
{
	return &core->code->buckets[address / ISA_CODE_LINE % CODE_BUCKETS];
}

static struct code_line *fetch_line(struct core *core, uint64_t address, bool may_fault)
{
	const uint64_t start = address - address % ISA_CODE_LINE;
	struct code_line *fresh = checked_allocation(core, calloc(1, sizeof(*fresh)));
	struct code_line *head = NULL, *line = NULL;

	if (!fresh)
		return NULL;
	if (!core->callbacks->fetch(core->context, start, (uint8_t *)fresh->words)) {
		free(fresh);
		if (may_fault) {
			core->callbacks->memory_fault(core->context, address, ISA_EXECUTE);
			raise_exception(core, TRAPSTS_MEM_VIOL | TRAPSTS_XNACK_ERROR);
		}
		return NULL;
	}
	fresh->address = start;
	while (!line) {
		fresh->next = head;
		if (atomic_compare_exchange_strong(bucket_of(core, address), &head, fresh))
			return fresh;
		line = search(head, start);
	}
	free(fresh);
	return line;
}

ALWAYS_INLINE struct code_line *find_line(struct core *core, uint64_t address, bool may_fault)
{
	struct code_line *head =
		atomic_load_explicit(bucket_of(core, address), memory_order_acquire);
	struct code_line *line = search(head, address - address % ISA_CODE_LINE);

	return LIKELY(line) ? line : fetch_line(core, address, may_fault);
}

/* Reads no word beyond the instruction's end, where nothing may be mapped. */
static bool fetch_and_decode(struct core *core, uint64_t address, bool may_fault,
			     struct instruction *in)
{
	uint32_t words[MAX_INSTRUCTION_WORDS] = { 0 };
	unsigned count = 0;

	do {
		const uint64_t next = address + 4 * count;
		const struct code_line *line = find_line(core, next, may_fault);

		if (!line)
			return false;
		words[count++] = line->words[next / 4 % LINE_WORDS];
		*in = (struct instruction){ .address = address };
		memcpy(in->words, words, sizeof(words));
		decode(core->target, core->wave->lanes, in);
	} while (in->length > 4 * count);
	return true;
}

/* Needs the lock. NULL without memory. */
static void *take_from_shelf(struct code_cache *cache, size_t size)
{
	struct shelf *shelf = cache->shelf;

	if (!shelf || shelf->used + size > SHELF_BYTES) {
		shelf = aligned_alloc(_Alignof(struct shelf), sizeof(*shelf));
		if (!shelf)
			return NULL;
		shelf->older = cache->shelf;
		shelf->used = 0;
		cache->shelf = shelf;
	}
	shelf->used += size;
	return shelf->bytes + shelf->used - size;
}

void *code_cache_allocate(struct core *core, size_t size)
{
	pthread_mutex_lock(&core->code->lock);

	void *memory = take_from_shelf(core->code, HOST_LINE * divide_up(size, HOST_LINE));

	pthread_mutex_unlock(&core->code->lock);
	return checked_allocation(core, memory);
}

/* Gives a decoded instruction its short cut, if it can take one. */
static bool find_short_cut(struct core *core, struct instruction *in)
{
	struct plan plan = { .in = in };

	plan_direct_calls(&plan);
	plan_scalar_call(&plan);
	plan_branch(&plan);
	plan_whole_access(&plan);
	plan_tame_product(&plan);
	if (!plan.count)
		return true;
	struct step *steps = code_cache_allocate(core, (plan.count + 1) * sizeof(*steps));

	if (!steps)
		return false;
	memcpy(steps, plan.steps, plan.count * sizeof(*steps));
	end_steps(steps + plan.count, in);
	in->steps = steps;
	in->step_count = plan.count;
	in->mode_bits |= plan.mode_bits;
	return true;
}

static const struct instruction *add_instruction(struct core *core, uint64_t address,
						 bool may_fault, struct instruction *_Atomic *slot)
{
	struct instruction decoded, *known = NULL;

	if (!fetch_and_decode(core, address, may_fault, &decoded))
		return NULL;
	struct instruction *in = code_cache_allocate(core, sizeof(*in));

	if (!in)
		return NULL;
	*in = decoded;
	if (!find_short_cut(core, in))
		return NULL;
	/* Pairs with the load in find_instruction. */
	return atomic_compare_exchange_strong(slot, &known, in) ? in : known;
}

ALWAYS_INLINE const struct instruction *find_instruction(struct core *core, uint64_t address,
							 bool may_fault)
{
	struct code_line *line = find_line(core, address, may_fault);

	if (!line)
		return NULL;
	struct instruction *_Atomic *slot =
		&line->decoded[core->wave->lanes / 64][address / 4 % LINE_WORDS];
	struct instruction *known = atomic_load_explicit(slot, memory_order_acquire);

	return LIKELY(known) ? known : add_instruction(core, address, may_fault, slot);
}

const struct instruction *code_cache_at(struct core *core, uint64_t address)
{
	return find_instruction(core, address, true);
}

const struct instruction *code_cache_peek(struct core *core, uint64_t address)
{
	return find_instruction(core, address, false);
}

const struct block *code_cache_find_block(struct core *core, enum block_kind kind)
{
	const uint64_t address = core->wave->pc;
	struct code_line *line = find_line(core, address, true);

	if (!line)
		return NULL;
	struct block *_Atomic *slot = &line->blocks[kind][address / 4 % LINE_WORDS];
	struct block *known = atomic_load_explicit(slot, memory_order_acquire);

	if (LIKELY(known))
		return known;
	struct block *fresh = block_create(core, kind);

	return fresh && atomic_compare_exchange_strong(slot, &known, fresh) ? fresh : known;
}
