/* Fetches and decodes on first use. Whoever loses a race to publish takes the winner's copy. */
#include "isa/code_cache.h"
#include "isa/decode/decode.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define LINE_WORDS (ISA_CODE_LINE / 4)
#define BUCKETS 2048

struct code_line {
	struct code_line *next; /* in its bucket */
	uint64_t address;
	uint32_t words[LINE_WORDS];
	struct instruction *_Atomic decoded[2][LINE_WORDS]; /* for wave32 and wave64 */
};

struct code_cache {
	enum host host;
	struct code_line *_Atomic buckets[BUCKETS];
};

enum host best_host(void)
{
#if defined(__x86_64__)
	__builtin_cpu_init();
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
	    __builtin_cpu_supports("bmi2"))
		return HOST_AVX2;
#endif
	return HOST_PORTABLE;
}

struct code_cache *code_cache_create(enum host host)
{
	struct code_cache *cache = calloc(1, sizeof(*cache));

	if (cache)
		cache->host = host;
	return cache;
}

void code_cache_destroy(struct code_cache *cache)
{
	for (unsigned bucket = 0; cache && bucket < BUCKETS; bucket++) {
		for (struct code_line *line = cache->buckets[bucket], *next; line; line = next) {
			next = line->next;
			for (unsigned i = 0; i < LINE_WORDS; i++) {
				free(line->decoded[0][i]);
				free(line->decoded[1][i]);
			}
			free(line);
		}
	}
	free(cache);
}

static struct code_line *search(struct code_line *line, uint64_t address)
{
	while (line && line->address != address)
		line = line->next;
	return line;
}

/* Passes a new block on, and reports if there is none. */
static void *checked(struct core *core, void *block)
{
	if (!block)
		break_rule(core, NULL, "the host has no memory left for decoded code");
	return block;
}

static struct code_line *find_line(struct core *core, uint64_t address)
{
	const uint64_t start = address - address % ISA_CODE_LINE;
	struct code_line *_Atomic *bucket = &core->code->buckets[address / ISA_CODE_LINE % BUCKETS];
	struct code_line *head = atomic_load_explicit(bucket, memory_order_acquire);
	struct code_line *line = search(head, start);

	if (line)
		return line;
	struct code_line *fresh = checked(core, calloc(1, sizeof(*fresh)));

	if (!fresh)
		return NULL;
	if (!core->callbacks->fetch(core->context, start, (uint8_t *)fresh->words)) {
		free(fresh);
		core->callbacks->memory_fault(core->context, address, ISA_EXECUTE);
		raise_exception(core, TRAPSTS_MEM_VIOL | TRAPSTS_XNACK_ERROR);
		return NULL;
	}
	fresh->address = start;
	while (!line) {
		fresh->next = head;
		if (atomic_compare_exchange_strong(bucket, &head, fresh))
			return fresh;
		line = search(head, start);
	}
	free(fresh);
	return line;
}

/* Reads no word beyond the instruction's end, where nothing may be mapped. */
static bool fetch_and_decode(struct core *core, uint64_t address, struct instruction *in)
{
	uint32_t words[MAX_INSTRUCTION_WORDS] = { 0 };
	unsigned count = 0;

	do {
		const uint64_t next = address + 4 * count;
		const struct code_line *line = find_line(core, next);

		if (!line)
			return false;
		words[count++] = line->words[next / 4 % LINE_WORDS];
		*in = (struct instruction){ .address = address };
		memcpy(in->words, words, sizeof(words));
		decode(core->target, core->wave->lanes, core->code->host, in);
	} while (in->length > 4 * count);
	return true;
}

/* A third of gfx11's code is s_delay_alu. The search stays in the line, so it fetches nothing. */
static unsigned count_idle_followers(const struct core *core, const struct code_line *line,
				     const struct instruction *in)
{
	const uint64_t first = (in->address + in->length - line->address) / 4;
	unsigned count = 0;

	for (; in->is_direct && first + count < LINE_WORDS; count++) {
		struct instruction next = { .words = { line->words[first + count] } };

		decode(core->target, core->wave->lanes, core->code->host, &next);
		if (!next.is_direct || next.opcode->format != SOPP)
			break;
	}
	return count;
}

const struct instruction *code_cache_at(struct core *core, uint64_t address)
{
	struct code_line *line = find_line(core, address);

	if (!line)
		return NULL;
	struct instruction *_Atomic *slot =
		&line->decoded[core->wave->lanes / 64][address / 4 % LINE_WORDS];
	struct instruction *known = atomic_load_explicit(slot, memory_order_acquire);

	if (known)
		return known;
	struct instruction decoded;

	if (!fetch_and_decode(core, address, &decoded))
		return NULL;
	decoded.idle_followers = count_idle_followers(core, line, &decoded);

	struct instruction *fresh = checked(core, make_runnable(&decoded));

	if (fresh && atomic_compare_exchange_strong(slot, &known, fresh))
		return fresh;
	free(fresh);
	return known;
}
