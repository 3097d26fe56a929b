/* Fetches and decodes on first use. Whoever loses a race to publish takes the winner's copy. */
#include "isa/code_cache.h"
#include "isa/block.h"
#include "isa/decode/decode.h"
#include "isa/execute/direct.h"
#include "isa/matrix/tame.h"
#include "isa/memory/whole.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define LINE_WORDS (ISA_CODE_LINE / 4)
#define BUCKETS 2048
#define SHELF_INSTRUCTIONS 128

struct code_line {
	struct code_line *next; /* in its bucket */
	uint64_t address;
	uint32_t words[LINE_WORDS];
	struct instruction *_Atomic decoded[2][LINE_WORDS]; /* for wave32 and wave64 */
	struct block *_Atomic blocks[2][LINE_WORDS];
};

/* Instructions that run one after another then lie so too, which the host's prefetch can follow. */
struct shelf {
	struct shelf *older;
	unsigned count;
	struct instruction instructions[SHELF_INSTRUCTIONS];
};

struct code_cache {
	pthread_mutex_t lock; /* for the shelves, and to fill a line's slot */
	struct shelf *shelf;
	struct code_line *_Atomic buckets[BUCKETS];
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
	for (unsigned bucket = 0; bucket < BUCKETS; bucket++) {
		for (struct code_line *line = cache->buckets[bucket], *next; line; line = next) {
			next = line->next;
			for (unsigned i = 0; i < 2 * LINE_WORDS; i++)
				free(line->blocks[i / LINE_WORDS][i % LINE_WORDS]);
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
	return &core->code->buckets[address / ISA_CODE_LINE % BUCKETS];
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

/*
 * Needs the lock. Makes sure of two places, since an instruction may take one for its second half.
 */
static bool has_room(struct code_cache *cache)
{
	if (cache->shelf && cache->shelf->count + 2 <= SHELF_INSTRUCTIONS)
		return true;
	struct shelf *shelf = aligned_alloc(_Alignof(struct shelf), sizeof(*shelf));

	if (!shelf)
		return false;
	shelf->older = cache->shelf;
	shelf->count = 0;
	cache->shelf = shelf;
	return true;
}

/* NULL without memory. */
static struct instruction *publish(struct code_cache *cache, struct instruction *_Atomic *slot,
				   const struct instruction *decoded)
{
	pthread_mutex_lock(&cache->lock);

	struct instruction *in = atomic_load_explicit(slot, memory_order_relaxed);

	if (!in && has_room(cache)) {
		in = &cache->shelf->instructions[cache->shelf->count];
		*in = *decoded;
		in->short_cut = in->execute;
		plan_direct_calls(in, in + 1);
		plan_whole_access(in);
		plan_tame_product(in);
		cache->shelf->count += in->second_half ? 2 : 1;
		/* Pairs with the load in find_instruction. */
		atomic_store_explicit(slot, in, memory_order_release);
	}
	pthread_mutex_unlock(&cache->lock);
	return in;
}

static const struct instruction *find_instruction(struct core *core, uint64_t address,
						  bool may_fault)
{
	struct code_line *line = find_line(core, address, may_fault);

	if (!line)
		return NULL;
	struct instruction *_Atomic *slot =
		&line->decoded[core->wave->lanes / 64][address / 4 % LINE_WORDS];
	const struct instruction *known = atomic_load_explicit(slot, memory_order_acquire);
	struct instruction decoded;

	if (known)
		return known;
	if (!fetch_and_decode(core, address, may_fault, &decoded))
		return NULL;
	return checked_allocation(core, publish(core->code, slot, &decoded));
}

const struct instruction *code_cache_at(struct core *core, uint64_t address)
{
	return find_instruction(core, address, true);
}

const struct instruction *code_cache_peek(struct core *core, uint64_t address)
{
	return find_instruction(core, address, false);
}

const struct block *code_cache_block(struct core *core)
{
	const uint64_t address = core->wave->pc;
	struct code_line *line = find_line(core, address, true);

	if (!line)
		return NULL;
	struct block *_Atomic *slot =
		&line->blocks[core->wave->lanes / 64][address / 4 % LINE_WORDS];
	struct block *known = atomic_load_explicit(slot, memory_order_acquire);

	if (LIKELY(known))
		return known;
	struct block *fresh = block_create(core);

	if (fresh && atomic_compare_exchange_strong(slot, &known, fresh))
		return fresh;
	free(fresh);
	return known;
}
