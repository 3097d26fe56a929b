/*
 * Random instructions on random registers, straight on a core. None may crash the simulator, and
 * the portable loops must leave the same wave as those for AVX2.
 */
#include "isa/code_cache.h"
#include "isa/decode/decode.h"

#include <stdio.h>
#include <string.h>

#include "sim/shader-core/rig.h"

#define CODE_ADDRESS 0x10000
#define TRIALS 40000
#define VGPRS 256

struct machine {
	struct wave wave;
	uint32_t lds[256];
	uint32_t page[1024]; /* every address leads here */
};

static uint32_t code[ISA_CODE_LINE / 4];
static uint64_t seed = 1;

static bool translate(void *machine, uint64_t address, enum isa_access access,
		      struct isa_span *span)
{
	(void)access;
	*span = (struct isa_span){ address & ~UINT64_C(4095), 4096,
				   ((struct machine *)machine)->page, false };
	return true;
}

static bool fetch(void *machine, uint64_t address, uint8_t line[ISA_CODE_LINE])
{
	(void)machine;
	memcpy(line, code, sizeof(code));
	return address == CODE_ADDRESS;
}

static void ignore_interrupt(void *machine, uint32_t m0, bool privileged)
{
	(void)machine, (void)m0, (void)privileged;
}

static void ignore_write_back(void *machine)
{
	(void)machine;
}

static void require_explanation(void *machine, const char *message)
{
	(void)machine;
	assert_non_null(strstr(message, "at 0x10000 on gfx"));
}

static uint64_t stopped_clock(void *machine)
{
	(void)machine;
	return 0;
}

/* A quarter are small enough for an LDS address or an index. Few are NaNs, in any format. */
static void randomise(uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const uint32_t word = next_random(&seed) & 0xfbfffbff;

		words[i] = word % 4 ? word : word >> (word >> 8) % 32 & 0x3ff;
	}
}

static const struct opcode *choose_instruction(const struct target *target, unsigned lanes)
{
	for (;;) {
		struct instruction in = { 0 };

		for (unsigned i = 0; i < MAX_INSTRUCTION_WORDS; i++)
			in.words[i] = code[i] = next_random(&seed);
		/* Half of all words are VOP2, which has few opcodes. */
		if (!bit_at(code[0], 31) && code[0] < 0x7c000000 && next_random(&seed) % 32)
			continue;
		decode(target, lanes, HOST_PORTABLE, &in);
		if (in.opcode)
			return in.opcode;
	}
}

static enum stop step(struct machine *machine, const struct target *target, enum host host)
{
	static const struct isa_callbacks callbacks = { .translate = translate,
							.fetch = fetch,
							.interrupt = ignore_interrupt,
							.write_back = ignore_write_back,
							.refresh = ignore_write_back,
							.broken_rule = require_explanation,
							.clock = stopped_clock };
	struct group_state group = { .lds = { .size = sizeof(machine->lds),
					      .host = machine->lds } };
	struct core core = { .wave = &machine->wave,
			     .target = target,
			     .callbacks = &callbacks,
			     .code = code_cache_create(host),
			     .group = &group,
			     .context = machine };
	const enum stop stop = core_run(&core, 1);

	code_cache_destroy(core.code);
	return stop;
}

/* Which operand's payload survives in a NaN is up to the host's compiler. */
static bool is_nan(uint32_t word)
{
	return (word & 0x7f800000) == 0x7f800000 || (word & 0x7c00) == 0x7c00 ||
	       (word & 0x7c000000) == 0x7c000000;
}

static bool are_alike(const struct machine *a, const struct machine *b)
{
	if (memcmp(a->wave.vgpr, b->wave.vgpr, sizeof(a->wave.vgpr)) != 0)
		for (unsigned reg = 0; reg < COUNT_OF(a->wave.vgpr); reg++)
			for (unsigned lane = 0; lane < MAX_LANES; lane++)
				if (a->wave.vgpr[reg][lane] != b->wave.vgpr[reg][lane] &&
				    !(is_nan(a->wave.vgpr[reg][lane]) &&
				      is_nan(b->wave.vgpr[reg][lane])))
					return false;
	return a->wave.pc == b->wave.pc &&
	       memcmp(a->wave.sgpr, b->wave.sgpr, sizeof(a->wave.sgpr)) == 0 &&
	       memcmp(a->lds, b->lds, sizeof(a->lds)) == 0 &&
	       memcmp(a->page, b->page, sizeof(a->page)) == 0;
}

static void both_kinds_of_host_survive_random_code_alike(void **state)
{
	static struct machine start, portable, fastest;

	(void)state;
	randomise((uint32_t *)start.wave.vgpr, sizeof(start.wave.vgpr) / 4);
	for (unsigned trial = 0; trial < TRIALS; trial++) {
		const struct target *target =
			target_find(all_targets[trial % COUNT_OF(all_targets)]);
		struct wave *wave = &start.wave;

		wave->lanes = target->family->has_wave32 && next_random(&seed) % 4 ? 32 : 64;
		wave->pc = CODE_ADDRESS;
		wave->vgpr_count = VGPRS;
		wave->mode = next_random(&seed) % 2 ? MODE_USUAL | MODE_IEEE : next_random(&seed);
		randomise(wave->sgpr, REG_DISCARD);
		if (next_random(&seed) % 2)
			set_scalar_pair(wave, REG_EXEC, UINT64_MAX);

		const struct opcode *opcode = choose_instruction(target, wave->lanes);

		portable = start;
		fastest = start;
		assert_int_equal(step(&portable, target, HOST_PORTABLE),
				 step(&fastest, target, best_host()));
		if (!are_alike(&portable, &fastest))
			fail_test("the hosts differ in %s [%08x %08x %08x] on %s with MODE %08x",
				  opcode->name, code[0], code[1], code[2], target->name,
				  wave->mode);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		both_kinds_of_host_survive_random_code_alike) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
