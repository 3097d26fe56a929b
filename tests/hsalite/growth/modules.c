/* The cost of one module of launch.h, however many a GPU has. */
#include "hsalite/growth/level.h"
#include "hsalite/launch/fixture.h"

static double time_unloading(void *gpu, unsigned count)
{
	struct file file = read_file(
		kernel_path(required_variable("HSALITE_TEST_TARGET"), "growth-tiny").text);
	hsalite_module **modules = test_calloc(count, sizeof(void *));

	for (unsigned i = 0; i < count; i++)
		assert_ok(hsalite_module_load_memory(gpu, file.bytes, file.size, &modules[i]));

	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++)
		hsalite_module_unload(modules[i]);

	double time = cpu_seconds() - start;

	test_free(modules);
	free(file.bytes);
	return time;
}

static void unloading_the_oldest_costs_the_same_among_many(void **state)
{
	assert_level(time_unloading, *state, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(unloading_the_oldest_costs_the_same_among_many),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
