/* Every kind of code object that a compiler makes loads and runs. */
#include <string.h>

#include "hsa/api/standard/groups.h"

static void check_build(struct gpu *gpu, const char *name)
{
	check_add_constants(gpu, gpu_load(gpu, name), DEFAULT_ADDEND);
}

/* V3 cannot say "any" of a feature, so the build has to match the card. */
static void version_3_runs(void **state)
{
	struct gpu *gpu = *state;
	char isa[128] = "";

	if (!HAS_CLANG_15)
		skip_because("there is no clang 15 to write version 3");
	if (strstr("gfx942 gfx950 gfx1150 gfx1151 gfx1200 gfx1201", gpu->name))
		skip_because("no compiler writes version 3 for this GPU");
	assert_success(hsa_isa_get_info_alt(isa_of(gpu), HSA_ISA_INFO_NAME, isa));
	check_build(gpu, strstr(isa, "gfx906:sramecc-") ? "api-small-v3-no-ecc" : "api-small-v3");
}

static void version_4_runs(void **state)
{
	check_build(*state, "api-small-v4");
}

static void version_5_runs(void **state)
{
	check_build(*state, "api-small");
}

static void version_6_runs(void **state)
{
	check_build(*state, "api-small-v6");
}

/* The members of each generic processor are from LLVM's AMDGPUUsage.rst. */
static void a_generic_object_runs_on_its_family_only(void **state)
{
	struct gpu *gpu = *state;
	const struct {
		const char *target;
		bool fits;
	} objects[] = {
		{ "gfx9-generic", strstr("gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c", gpu->name) },
		{ "gfx10-3-generic", strncmp(gpu->name, "gfx103", 6) == 0 },
		{ "gfx11-generic", strncmp(gpu->name, "gfx11", 5) == 0 },
		{ "gfx12-generic", strncmp(gpu->name, "gfx12", 5) == 0 },
	};

	skip_on_rocr("ROCr 6.3.3 has no generic ISA, and refuses these objects by name");
	for (size_t i = 0; i < COUNT_OF(objects); i++) {
		struct path path = kernel_path(objects[i].target, "api-small-generic");

		if (objects[i].fits)
			check_add_constants(gpu, gpu_load_path(gpu, path.text), DEFAULT_ADDEND);
		else
			assert_status(hsa_executable_load_agent_code_object(
					      gpu_executable(gpu), gpu->agent,
					      gpu_reader(gpu, path.text), NULL, NULL),
				      HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
	}
}

static void a_stripped_object_runs(void **state)
{
	check_build(*state, "api-small-stripped");
}

/* The two builds differ in one constant of their code, which a stale instruction cache keeps. */
static void new_code_at_a_reused_address_runs(void **state)
{
	struct gpu *gpu = *state;
	uint64_t previous = 0;
	bool reused = false;

	for (int round = 0; round < 16 && !reused; round++) {
		hsa_executable_t executable =
			gpu_load(gpu, round % 2 ? "api-small-2000" : "api-small");
		uint64_t address = find_kernel(gpu, executable, "add_constants").object;
		const struct resource *mark = gpu->resources;

		check_add_constants(gpu, executable, round % 2 ? 2000 : DEFAULT_ADDEND);
		gpu_release_since(gpu, mark);
		gpu_release(gpu, executable.handle);
		reused = address == previous;
		previous = address;
	}
	assert_true(reused);
}

int loading_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(version_3_runs),
		gpu_test(version_4_runs),
		gpu_test(version_5_runs),
		gpu_test(version_6_runs),
		gpu_test(a_generic_object_runs_on_its_family_only),
		gpu_test(a_stripped_object_runs),
		gpu_test(new_code_at_a_reused_address_runs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
