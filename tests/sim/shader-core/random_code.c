/*
 * Random instructions on random registers. None may crash the simulator, and each build of the core
 * that this CPU can run must leave the same machine with its short cuts as the portable one
 * without, and the same with blocks as without. The arguments are the folder of the builds'
 * modules, and their names.
 */
#include "isa/decode/decode.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "sim/shader-core/one_step.h"
#include "sim/shader-core/rig.h"

#define TRIALS 60000
#define LINE_TRIALS 6000
#define MAX_BUILDS 3
#define VGPRS 256

static struct build {
	const char *name;
	one_step_function *step;
	line_function *run_line;
} builds[MAX_BUILDS];
static unsigned build_count;
static uint64_t seed = 1;

static unsigned random_below(unsigned limit)
{
	return next_random(&seed) % limit;
}

/* A quarter are small enough for an LDS address or an index. Few are NaNs, in any format. */
static void randomise(uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const uint32_t word = next_random(&seed) & 0xfbfffbff;

		words[i] = word % 4 ? word : word >> (word >> 8) % 32 & 0x3ff;
	}
}

static uint32_t edge_value(void)
{
	static const uint32_t edges[] = { 0,	      0x80000000, 0x00000001, 0x007fffff,
					  0x00800000, 0x3f800000, 0x7f7fffff, 0x7f800000,
					  0xffc00001, 0x7f800001, 0x7c00fc00, 0x7e017c01,
					  0x7bff0001, 0x03ff0400, 0xffffffff };

	return edges[random_below(COUNT_OF(edges))];
}

/* Both bf16 and f16 take each half of these for a moderate number, or for zero. */
static uint32_t tame_halves(void)
{
	const uint32_t pair =
		(next_random(&seed) & 0x8fff8fff) | (random_below(2) ? 0x40004000 : 0x31003100);

	return random_below(4) ? pair & 0xfdfffdff : pair & 0xffff0000;
}

/* The short cuts are for rows with a pattern, which random words would never have. */
static void fill_row(uint32_t *row, unsigned pattern)
{
	static const unsigned strides[] = { 0, 0, 1, 2, 4, 8, 12, 16 };
	const uint32_t stride = strides[random_below(COUNT_OF(strides))];
	const unsigned period = random_below(2) ? MAX_LANES : 1 + random_below(20);
	const uint32_t start = random_below(MEMORY_BYTES / 4) & (random_below(4) ? ~15U : ~0U);

	randomise(row, MAX_LANES);
	for (unsigned lane = 0; lane < MAX_LANES; lane++) {
		if (pattern == 1 && random_below(3) == 0)
			row[lane] = edge_value();
		else if (pattern == 2)
			row[lane] = start + stride * (lane % period);
		else if (pattern == 3)
			row[lane] = tame_halves();
		else if (pattern == 4)
			row[lane] = random_below(MEMORY_BYTES);
	}
}

static void fill_sources(struct wave *wave, const struct instruction *in)
{
	const bool reaches_memory = in->opcode->format >= DS;
	const unsigned pattern = reaches_memory ? 2 * random_below(3) : random_below(4);

	for (const struct register_use *use = in->uses; use < in->uses + in->use_count; use++)
		for (unsigned i = 0; use->first >= REG_VGPR && i < use->count; i++)
			fill_row(vector_register(wave, use->first + i), pattern);
	if (in->opcode->format == MUBUF && in->transfer.base < REG_EXEC - 4 && random_below(4)) {
		uint32_t *descriptor = &wave->sgpr[in->transfer.base];

		descriptor[1] &= 0xffff;
		descriptor[2] = random_below(2) ? UINT32_MAX : random_below(2 * MEMORY_BYTES);
		descriptor[3] &= ~(1U << 23);
	}
}

static void choose_instruction(const struct target *target, struct machine *machine,
			       struct instruction *in, bool only_sopp)
{
	uint32_t *code = machine->code;

	do {
		*in = (struct instruction){ 0 };
		for (unsigned i = 0; i < MAX_INSTRUCTION_WORDS; i++)
			code[i] = next_random(&seed);
		if (only_sopp)
			code[0] = merge_bits(code[0], 0xbf800000, 0xff800000);
		/* Half of all words are VOP2, which has few opcodes. */
		if (!bit_at(code[0], 31) && code[0] < 0x7c000000 && random_below(32))
			continue;
		/* Most fields of a long format are modifiers and offsets, which real code leaves at
		 * 0. */
		if (code[0] >> 30 == 3 && random_below(2)) {
			code[0] &= 0xffff00ff;
			code[1] &= code[0] >> 27 == 0x1a ? 0x07ffffff : UINT32_MAX;
			code[2] &= 0x0000ffff;
		}
		/* An MFMA nearly always adds to its own result. */
		if (code[0] >> 23 == 0x1a7 && random_below(2))
			code[1] = merge_bits(code[1], (256 + (code[0] & 0xff)) << 18, 0x1ff << 18) |
				  0x20100;
		memcpy(in->words, code, sizeof(in->words));
		decode(target, machine->wave.lanes, in);
	} while (!in->opcode);
}

/* In a few operations, such as a dot product, the compiler decides which NaN survives. */
static bool is_nan(uint32_t word)
{
	return (word & 0x7f800000) == 0x7f800000 || (word & 0x7c00) == 0x7c00 ||
	       (word & 0x7c000000) == 0x7c000000;
}

static bool have_like_vgprs(const struct wave *a, const struct wave *b, bool takes_any_nan)
{
	if (memcmp(a->vgpr, b->vgpr, sizeof(a->vgpr)) == 0)
		return true;
	for (unsigned reg = 0; reg < COUNT_OF(a->vgpr); reg++)
		for (unsigned lane = 0; lane < MAX_LANES; lane++)
			if (a->vgpr[reg][lane] != b->vgpr[reg][lane] &&
			    !(takes_any_nan && is_nan(a->vgpr[reg][lane]) &&
			      is_nan(b->vgpr[reg][lane])))
				return false;
	return true;
}

static bool have_like_loads(const struct pending_loads *a, const struct pending_loads *b)
{
	for (enum counter counter = 0; counter < COUNTERS; counter++)
		if (a->queues[counter].issued != b->queues[counter].issued ||
		    a->queues[counter].summary != b->queues[counter].summary)
			return false;
	return true;
}

static bool are_alike(const struct machine *a, const struct machine *b, bool takes_any_nan)
{
	return have_like_vgprs(&a->wave, &b->wave, takes_any_nan) &&
	       have_like_loads(&a->wave.pending, &b->wave.pending) && a->wave.pc == b->wave.pc &&
	       a->wave.scc == b->wave.scc &&
	       memcmp(a->wave.sgpr, b->wave.sgpr, REG_DISCARD * sizeof(*a->wave.sgpr)) == 0 &&
	       memcmp(a->lds, b->lds, sizeof(a->lds)) == 0 &&
	       memcmp(a->page, b->page, sizeof(a->page)) == 0;
}

static void choose_state(struct machine *machine, const struct target *target)
{
	struct wave *wave = &machine->wave;

	machine->sram_ecc = random_below(2);
	wave->lanes = target->family->has_wave32 && random_below(4) ? 32 : 64;
	wave->pc = CODE_ADDRESS;
	wave->vgpr_count = VGPRS;
	wave->mode = random_below(4) ? MODE_USUAL | (random_below(4) ? MODE_IEEE : 0)
				     : next_random(&seed);
	randomise(wave->sgpr, REG_DISCARD);
	if (random_below(2))
		set_scalar_pair(wave, REG_EXEC, UINT64_MAX);
}

static void short_cuts_and_simd_change_no_result(void **state)
{
	static struct machine start, expected, found;
	unsigned short_cuts[FORMATS] = { 0 };

	(void)state;
	randomise((uint32_t *)start.wave.vgpr, sizeof(start.wave.vgpr) / 4);
	randomise(start.lds, COUNT_OF(start.lds));
	randomise(start.page, COUNT_OF(start.page));
	for (unsigned trial = 0; trial < TRIALS; trial++) {
		const struct target *target =
			target_find(all_targets[trial % COUNT_OF(all_targets)]);
		struct instruction in;

		choose_state(&start, target);
		choose_instruction(target, &start, &in, false);
		fill_sources(&start.wave, &in);
		expected = start;

		const enum stop stop = builds[0].step(&expected, target->name, false);

		assert_false(expected.is_unexplained);
		for (const struct build *build = builds; build < builds + build_count; build++) {
			found = start;
			if (build->step(&found, target->name, true) != stop ||
			    !are_alike(&expected, &found,
				       !(in.opcode->operation->traits & PASSES_NANS)))
				fail_test(
					"the %s build differs in %s [%08x %08x %08x] on %s with MODE %08x",
					build->name, in.opcode->name, in.words[0], in.words[1],
					in.words[2], target->name, start.wave.mode);
		}
		short_cuts[in.opcode->format] += found.took_short_cut;
	}
	for (enum format format = SOP2; format <= MUBUF; format++)
		if (format != SCRATCH && short_cuts[format] < 10)
			fail_test("only %u instructions of format %u took a short cut",
				  short_cuts[format], format);
}

static bool fits_turn(const struct instruction *in, unsigned turn)
{
	const char *name = in->opcode->name;

	if (in->objection || strstr(name, "time") || strstr(name, "gws"))
		return false;
	if (turn == 0)
		return strstr(name, "load") || strstr(name, "ds_read");
	if (turn == 1)
		return in->opcode->format == SOPP &&
		       (strstr(name, "s_wait") || strstr(name, "branch"));
	return true;
}

/* A quarter are loads, and a quarter are waits and short branches. */
static void choose_line(const struct target *target, struct machine *machine)
{
	uint32_t line[COUNT_OF(machine->code) + MAX_INSTRUCTION_WORDS];

	for (unsigned used = 0; used < COUNT_OF(machine->code);) {
		const unsigned turn = random_below(4);
		struct instruction in;

		do
			choose_instruction(target, machine, &in, turn == 1);
		while (!fits_turn(&in, turn));
		if (turn == 1)
			in.words[0] &= strstr(in.opcode->name, "branch") ? 0xffff0003 : 0xffff0171;
		memcpy(line + used, in.words, in.length);
		used += in.length / 4;
	}
	memcpy(machine->code, line, sizeof(machine->code));
}

static void blocks_change_no_result_and_miss_no_rule(void **state)
{
	static struct machine start, expected, found;
	unsigned long_runs = 0, with_pending_loads = 0;

	(void)state;
	randomise((uint32_t *)start.wave.vgpr, sizeof(start.wave.vgpr) / 4);
	for (unsigned trial = 0; trial < LINE_TRIALS; trial++) {
		const struct target *target =
			target_find(all_targets[trial % COUNT_OF(all_targets)]);
		const struct build *build = &builds[random_below(build_count)];

		choose_state(&start, target);
		choose_line(target, &start);
		expected = found = start;

		const enum stop stop =
			build->run_line(&found, target->name, COUNT_OF(start.code), LONGEST_BLOCK);

		/* An instruction that breaks the rule on waits does not count as run. */
		if (build->run_line(&expected, target->name, found.executed + (stop != STOP_NONE),
				    1) != stop ||
		    expected.executed != found.executed || !are_alike(&expected, &found, false))
			fail_test("the %s build differs in trial %u on %s, after %u instructions",
				  build->name, trial, target->name, found.executed);
		long_runs += found.executed >= 6;
		with_pending_loads += stop == STOP_BROKEN_RULE && found.wave.pending.summary;
	}
	assert_in_range(long_runs, LINE_TRIALS / 10, LINE_TRIALS);
	assert_in_range(with_pending_loads, LINE_TRIALS / 100, LINE_TRIALS);
}

static bool can_run(const char *name)
{
#ifdef __x86_64__
	if (strcmp(name, "x86-64-v3") == 0)
		return __builtin_cpu_supports("x86-64-v3");
	if (strcmp(name, "x86-64-v4") == 0)
		return __builtin_cpu_supports("x86-64-v4");
#endif
	return strcmp(name, "portable") == 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(short_cuts_and_simd_change_no_result),
					    cmocka_unit_test(
						    blocks_change_no_result_and_miss_no_rule) };

	for (int i = 2; i < argc && build_count < MAX_BUILDS; i++) {
		char path[PATH_MAX];

		if (!can_run(argv[i])) {
			printf("This CPU cannot run the build for %s.\n", argv[i]);
			continue;
		}
		snprintf(path, sizeof(path), "%s/libone-step-%s.so", argv[1], argv[i]);

		void *module = dlopen(path, RTLD_NOW);

		if (!module) {
			fprintf(stderr, "%s\n", dlerror());
			return 1;
		}
		builds[build_count++] = (struct build){ argv[i], dlsym(module, "run_one_step"),
							dlsym(module, "run_line") };
	}
	return build_count ? cmocka_run_group_tests(tests, NULL, NULL) : 2;
}
