/* Compiler output on every target, against the same C on the host. It must break no rule. */
#include "sim/shader-core/kernels/work.h"
#include "sim/shader-core/rig_debugger.h"

#include <string.h>

#define GROUPS 12
#define ITEMS (GROUPS * GROUP_SIZE)

/* The builds of kernels/compiled.c, and the start of the names of the targets that have each. */
static const struct build {
	const char *name;
	const char *targets[5];
} builds[] = {
	{ "isa-O2", { "gfx" } },
	{ "isa-O0", { "gfx906", "gfx942", "gfx1030", "gfx1102", "gfx1201" } },
	{ "isa-wave64", { "gfx1030", "gfx1100", "gfx1201" } },
	{ "isa-preload", { "gfx90a", "gfx942" } },

};

static bool has_build(const char *target, const struct build *build)
{
	for (unsigned i = 0; i < COUNT_OF(build->targets) && build->targets[i]; i++)
		if (strncmp(target, build->targets[i], strlen(build->targets[i])) == 0)
			return true;
	return false;
}

typedef void runner(struct rig *rig, struct rig_launch launch);

/* Every wave steps, and the whole queue is saved and restored whenever one has stopped. */
static void run_saving_at_every_instruction(struct rig *rig, struct rig_launch launch)
{
	struct debugger *debugger = debugger_attach(
		rig, (struct isa_traps){ .launch = { .mode_mask = MODE_STEP, .mode = MODE_STEP } });
	unsigned saves = 0;

	rig_start(rig, launch);
	for (; !debugger_wait(debugger).finished; saves++)
		debugger_continue(debugger);
	assert_in_range(saves, 30, UINT32_MAX); /* no kernel here is shorter */
}

/* Runs a kernel of each build, with two zeroed buffers as its arguments, and has them checked. */
static void run_everywhere(runner *run, const char *kernel, struct rig_launch launch,
			   bool (*is_right)(void *const *buffers, uint32_t width))
{
	for (unsigned i = 0; i < COUNT_OF(all_targets); i++) {
		for (const struct build *build = builds; build < builds + COUNT_OF(builds);
		     build++) {
			if (!has_build(all_targets[i], build))
				continue;
			struct rig *rig = rig_open(all_targets[i]);
			void **buffers = rig_allocate(rig, 2 * sizeof(*buffers));

			buffers[0] = rig_allocate(rig, ITEMS * sizeof(uint64_t));
			buffers[1] = rig_allocate(rig, sizeof(uint64_t));
			launch.kernel = rig_load(rig, build->name, kernel);
			launch.arguments = buffers;
			run(rig, launch);
			if (!is_right(buffers, launch.grid[0]))
				fail_test("%s of %s is wrong on %s", kernel, build->name,
					  rig->target);
			rig_close(rig);
		}
	}
}

static bool work_is_right(void *const *buffers, uint32_t width)
{
	const uint64_t *results = buffers[0];

	for (uint32_t item = 0; item < width; item++)
		if (results[item] != all_work(item, item / GROUP_SIZE))
			return false;
	return true;
}

static void arithmetic_calls_and_stacks_agree_with_the_host(void **state)
{
	(void)state;
	run_everywhere(rig_run, "work",
		       (struct rig_launch){ .grid = { ITEMS }, .block = { GROUP_SIZE } },
		       work_is_right);
}

static bool sharing_is_right(void *const *buffers, uint32_t width)
{
	const uint64_t *results = buffers[0];
	uint8_t bytes[GROUP_SIZE + 8] = { 0 };

	for (uint32_t first = 0; first < width; first += GROUP_SIZE) {
		for (uint32_t place = 0; place < GROUP_SIZE; place++)
			bytes[place] = (uint8_t)mix(first + place, 1);
		for (uint32_t place = 0; place < GROUP_SIZE; place++)
			if (results[first + place] != walk(&bytes[GROUP_SIZE - 1 - place], 8) +
							      GROUP_SIZE * (GROUP_SIZE - 1) / 2)
				return false;
	}
	return *(const uint64_t *)buffers[1] == (uint64_t)(width * (width - 1) / 2) << 20;
}

static void groups_share_lds_across_barriers(void **state)
{
	(void)state;
	run_everywhere(rig_run, "share",
		       (struct rig_launch){ .grid = { ITEMS }, .block = { GROUP_SIZE } },
		       sharing_is_right);
}

static bool visits_are_right(void *const *buffers, uint32_t width)
{
	const uint32_t *visits = buffers[0];

	for (unsigned i = 0; i < 16 * 16 * 16; i++)
		if (visits[i] != (i % 16 < width && i / 16 % 16 < 9 && i / 256 < 7))
			return false;
	return true;
}

static void a_grid_with_partial_groups_visits_each_item_once(void **state)
{
	(void)state;
	run_everywhere(rig_run, "count_visits",
		       (struct rig_launch){ .grid = { 13, 9, 7 }, .block = { 5, 4, 3 } },
		       visits_are_right);
}

static void spill_everywhere(runner *run)
{
	static const char *const targets[] = { "gfx900",  "gfx908",  "gfx90a", "gfx942",
					       "gfx1030", "gfx1101", "gfx1201" };
	enum {
		VALUES = 48
	};

	for (unsigned i = 0; i < COUNT_OF(targets); i++) {
		struct rig *rig = rig_open(targets[i]);
		uint32_t *words = rig_allocate(rig, sizeof(*words) * GROUP_SIZE * VALUES);
		uint32_t **argument = rig_allocate(rig, sizeof(*argument));

		*argument = words;
		for (uint32_t word = 0; word < GROUP_SIZE * VALUES; word++)
			words[word] = word;
		run(rig, (struct rig_launch){ .kernel = rig_load(rig, "isa-spill", "spill"),
					      .grid = { GROUP_SIZE },
					      .block = { GROUP_SIZE },
					      .arguments = argument });
		for (uint32_t word = 0; word < GROUP_SIZE * VALUES; word++)
			assert_int_equal(words[word],
					 word / VALUES * VALUES + VALUES - 1 - word % VALUES);
		rig_close(rig);
	}
}

static void spilled_registers_come_back(void **state)
{
	(void)state;
	spill_everywhere(rig_run);
}

static void saving_at_every_instruction_changes_no_result(void **state)
{
	(void)state;
	run_everywhere(run_saving_at_every_instruction, "share",
		       (struct rig_launch){ .grid = { 2 * GROUP_SIZE }, .block = { GROUP_SIZE } },
		       sharing_is_right);
	spill_everywhere(run_saving_at_every_instruction);
}

/* With an argument, that is the seed of chaos. */
int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_calls_and_stacks_agree_with_the_host),
		cmocka_unit_test(groups_share_lds_across_barriers),
		cmocka_unit_test(spilled_registers_come_back),
		cmocka_unit_test(saving_at_every_instruction_changes_no_result),
		cmocka_unit_test(a_grid_with_partial_groups_visits_each_item_once),
	};

	isa_configure(
		&(struct isa_options){ .chaos = argc > 1,
				       .chaos_seed = argc > 1 ? strtoull(argv[1], NULL, 0) : 0,
				       .threads = 3 });
	return cmocka_run_group_tests(tests, NULL, NULL);
}
