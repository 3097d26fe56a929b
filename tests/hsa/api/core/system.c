/* Statuses, extensions, agents, caches and instruction sets. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hsa/api/core/groups.h"

static void every_status_has_its_own_string(void **state)
{
	const int ranges[][2] = {
		{ HSA_STATUS_SUCCESS, HSA_STATUS_INFO_BREAK },
		{ HSA_STATUS_ERROR_INVALID_MEMORY_POOL, HSA_STATUS_ERROR_OUT_OF_REGISTERS },
		{ HSA_STATUS_ERROR, HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL },
		{ HSA_STATUS_ERROR_INVALID_FILE, HSA_STATUS_ERROR_FATAL },
	};
	const char *strings[64];
	size_t count = 0;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(ranges); i++) {
		for (int status = ranges[i][0]; status <= ranges[i][1]; status++)
			assert_success(hsa_status_string(status, &strings[count++]));
	}
	for (size_t i = 0; i < count; i++) {
		assert_true(strlen(strings[i]) > 0);
		for (size_t earlier = 0; earlier < i; earlier++)
			assert_string_not_equal(strings[i], strings[earlier]);
	}
	assert_error(hsa_status_string(0x7777, &strings[0]), INVALID_ARGUMENT);
	assert_error(hsa_status_string(HSA_STATUS_SUCCESS, NULL), INVALID_ARGUMENT);
}

static void the_system_clock_runs_at_its_stated_rate(void **state)
{
	const double pause = 0.05;
	double start = seconds_now();
	uint64_t before = system_ticks();

	(void)state;
	usleep((useconds_t)(pause * 1e6));
	uint64_t elapsed = system_ticks() - before;

	assert_in_range(elapsed, ticks_from_seconds(pause * 0.99),
			ticks_from_seconds((seconds_now() - start) * 1.01));
}

static void system_queries_check_their_arguments(void **state)
{
	uint64_t value;

	(void)state;
	assert_error(hsa_system_get_info(NO_SUCH_ATTRIBUTE, &value), INVALID_ARGUMENT);
	assert_error(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, NULL), INVALID_ARGUMENT);
}

static void extensions_have_names_and_versions(void **state)
{
	const uint16_t loader = HSA_EXTENSION_AMD_LOADER;
	struct gpu *gpu = *state;
	bool supported[4] = { false };
	const char *name;
	uint16_t minor;

	assert_success(hsa_extension_get_name(HSA_EXTENSION_IMAGES, &name));
	assert_string_equal(name, "HSA_EXTENSION_IMAGES");
	assert_success(hsa_extension_get_name(loader, &name));
	assert_string_equal(name, "HSA_EXTENSION_AMD_LOADER");

	assert_success(hsa_system_major_extension_supported(loader, 1, &minor, &supported[0]));
	assert_success(hsa_system_extension_supported(loader, 1, 0, &supported[1]));
	assert_success(
		hsa_agent_major_extension_supported(loader, gpu->agent, 1, &minor, &supported[2]));
	assert_success(hsa_agent_extension_supported(loader, gpu->agent, 1, 0, &supported[3]));
	assert_true(supported[0] && supported[1] && supported[2] && supported[3]);

	assert_success(hsa_system_major_extension_supported(loader, 9, &minor, &supported[0]));
	assert_success(hsa_system_extension_supported(HSA_EXTENSION_PROFILING_EVENTS, 1, 0,
						      &supported[1]));
	assert_success(
		hsa_agent_major_extension_supported(loader, gpu->agent, 9, &minor, &supported[2]));
	assert_success(hsa_agent_extension_supported(loader, gpu->agent, 9, 0, &supported[3]));
	assert_false(supported[0] || supported[1] || supported[2] || supported[3]);
}

static void extension_queries_check_their_arguments(void **state)
{
	const uint16_t loader = HSA_EXTENSION_AMD_LOADER;
	const uint16_t unknown = 0x7777;
	struct gpu *gpu = *state;
	const char *name;
	bool supported;
	uint16_t minor;

	assert_error(hsa_extension_get_name(unknown, &name), INVALID_ARGUMENT);
	assert_error(hsa_extension_get_name(loader, NULL), INVALID_ARGUMENT);
	assert_error(hsa_system_extension_supported(unknown, 1, 0, &supported), INVALID_ARGUMENT);
	assert_error(hsa_system_extension_supported(loader, 1, 0, NULL), INVALID_ARGUMENT);
	assert_error(hsa_system_major_extension_supported(loader, 1, NULL, &supported),
		     INVALID_ARGUMENT);
	assert_error(hsa_system_major_extension_supported(loader, 1, &minor, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_agent_extension_supported(unknown, gpu->agent, 1, 0, &supported),
		     INVALID_ARGUMENT);
	assert_error(hsa_agent_extension_supported(loader, NO_AGENT, 1, 0, &supported),
		     INVALID_AGENT);
	assert_error(hsa_agent_major_extension_supported(loader, NO_AGENT, 1, &minor, &supported),
		     INVALID_AGENT);
	assert_error(hsa_system_get_major_extension_table(loader, 1, 8, NULL), INVALID_ARGUMENT);
}

static void agents_come_cpu_first_and_a_callback_can_stop_the_walk(void **state)
{
	struct gpu *gpu = *state;
	struct handles all = { 0 };
	struct handles first = { .result = HSA_STATUS_ERROR_FATAL };
	hsa_device_type_t type;

	assert_success(hsa_iterate_agents(collect_agent, &all));
	assert_true(has_handle(&all, gpu->cpu.handle) && has_handle(&all, gpu->agent.handle));
	assert_success(
		hsa_agent_get_info((hsa_agent_t){ all.items[0] }, HSA_AGENT_INFO_DEVICE, &type));
	assert_int_equal(type, HSA_DEVICE_TYPE_CPU);
	assert_error(hsa_iterate_agents(collect_agent, &first), FATAL);
	assert_int_equal(first.count, 1);
	assert_string_equal(gpu->name, required_variable("HSALITE_TEST_TARGET"));
}

static void agent_queries_check_their_arguments(void **state)
{
	struct gpu *gpu = *state;
	struct handles found = { 0 };
	char value[64];
	uint16_t mask;

	assert_error(hsa_iterate_agents(NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_agent_get_info(NO_AGENT, HSA_AGENT_INFO_NAME, value), INVALID_AGENT);
	assert_error(hsa_agent_get_info(gpu->agent, NO_SUCH_ATTRIBUTE, value), INVALID_ARGUMENT);
	assert_error(hsa_agent_get_info(gpu->cpu, NO_SUCH_ATTRIBUTE, value), INVALID_ARGUMENT);
	assert_error(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_NAME, NULL), INVALID_ARGUMENT);
	assert_error(hsa_agent_iterate_caches(NO_AGENT, collect_cache, &found), INVALID_AGENT);
	assert_error(hsa_agent_iterate_caches(gpu->agent, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_agent_iterate_isas(NO_AGENT, collect_isa, &found), INVALID_AGENT);
	assert_error(hsa_agent_iterate_isas(gpu->agent, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_agent_get_exception_policies(NO_AGENT, HSA_PROFILE_BASE, &mask),
		     INVALID_AGENT);
	assert_error(hsa_agent_get_exception_policies(gpu->agent, 7, &mask), INVALID_ARGUMENT);
	assert_error(hsa_agent_get_exception_policies(gpu->agent, HSA_PROFILE_BASE, NULL),
		     INVALID_ARGUMENT);
}

static void caches_have_the_levels_that_the_agent_reports(void **state)
{
	struct gpu *gpu = *state;
	struct handles caches = { 0 };
	uint32_t sizes[4];
	bool listed[COUNT_OF(sizes)] = { false };
	uint8_t level;

	assert_success(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_CACHE_SIZE, sizes));
	assert_success(hsa_agent_iterate_caches(gpu->agent, collect_cache, &caches));
	assert_true(caches.count > 0);
	for (size_t i = 0; i < caches.count; i++) {
		hsa_cache_t cache = { caches.items[i] };

		assert_success(hsa_cache_get_info(cache, HSA_CACHE_INFO_LEVEL, &level));
		assert_in_range(level, 1, COUNT_OF(sizes));
		listed[level - 1] = true;
		assert_error(hsa_cache_get_info(cache, NO_SUCH_ATTRIBUTE, &level),
			     INVALID_ARGUMENT);
		assert_error(hsa_cache_get_info(cache, HSA_CACHE_INFO_LEVEL, NULL),
			     INVALID_ARGUMENT);
	}
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		assert_int_equal(listed[i], sizes[i] > 0);
	assert_error(hsa_cache_get_info((hsa_cache_t){ 0 }, HSA_CACHE_INFO_LEVEL, &level),
		     INVALID_CACHE);
}

static void a_gpu_has_one_isa_which_its_name_finds(void **state)
{
	struct gpu *gpu = *state;
	struct handles isas = { 0 };
	char prefix[128], name[128] = "", old_name[128] = "";
	uint32_t length;
	hsa_isa_t found;

	assert_success(hsa_agent_iterate_isas(gpu->cpu, collect_isa, &isas));
	assert_int_equal(isas.count, 0);
	assert_success(hsa_agent_iterate_isas(gpu->agent, collect_isa, &isas));
	assert_int_equal(isas.count, 1);
	assert_int_equal(isas.items[0], isa_of(gpu).handle);

	assert_success(hsa_isa_get_info_alt(isa_of(gpu), HSA_ISA_INFO_NAME_LENGTH, &length));
	assert_success(hsa_isa_get_info_alt(isa_of(gpu), HSA_ISA_INFO_NAME, name));
	assert_success(hsa_isa_get_info(isa_of(gpu), HSA_ISA_INFO_NAME, 0, old_name));
	assert_string_equal(name, old_name);
	assert_int_equal(length, strlen(name) + 1);
	snprintf(prefix, sizeof(prefix), "amdgcn-amd-amdhsa--%s", gpu->name);
	assert_memory_equal(name, prefix, strlen(prefix));
	assert_success(hsa_isa_from_name(name, &found));
	assert_int_equal(found.handle, isa_of(gpu).handle);
}

static hsa_isa_t isa_named(const char *target)
{
	char name[128];
	hsa_isa_t isa;

	snprintf(name, sizeof(name), "amdgcn-amd-amdhsa--%s", target);
	assert_success(hsa_isa_from_name(name, &isa));
	return isa;
}

static void isas_are_compatible_where_their_target_ids_match(void **state)
{
	const struct {
		const char *code;
		const char *agent;
		bool compatible;
	} cases[] = {
		{ "gfx1102", "gfx1102", true },
		{ "gfx1100", "gfx1102", false },
		{ "gfx900", "gfx906:sramecc+:xnack-", false },
		{ "gfx906", "gfx906:sramecc+:xnack-", true },
		{ "gfx906:xnack-", "gfx906:sramecc+:xnack-", true },
		{ "gfx906:xnack+", "gfx906:sramecc+:xnack-", false },
		{ "gfx906:sramecc-", "gfx906:sramecc+:xnack-", false },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		bool compatible = !cases[i].compatible;

		assert_success(hsa_isa_compatible(isa_named(cases[i].code),
						  isa_named(cases[i].agent), &compatible));
		assert_int_equal(compatible, cases[i].compatible);
	}
}

static void an_isa_has_the_agents_wavefront_size(void **state)
{
	struct gpu *gpu = *state;
	struct handles wavefronts = { 0 };
	uint32_t size;

	assert_success(hsa_isa_iterate_wavefronts(isa_of(gpu), collect_wavefront, &wavefronts));
	assert_true(wavefronts.count > 0);
	hsa_wavefront_t wavefront = { wavefronts.items[0] };

	assert_success(hsa_wavefront_get_info(wavefront, HSA_WAVEFRONT_INFO_SIZE, &size));
	assert_int_equal(size, strncmp(gpu->name, "gfx9", 4) == 0 ? 64 : 32);
	assert_error(hsa_wavefront_get_info(wavefront, NO_SUCH_ATTRIBUTE, &size), INVALID_ARGUMENT);
	assert_error(hsa_wavefront_get_info(wavefront, HSA_WAVEFRONT_INFO_SIZE, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_wavefront_get_info((hsa_wavefront_t){ 0 }, HSA_WAVEFRONT_INFO_SIZE, &size),
		     INVALID_WAVEFRONT);
}

static void isa_queries_check_their_arguments(void **state)
{
	const hsa_isa_t none = { 0 };
	hsa_isa_t isa = isa_of(*state);
	hsa_round_method_t method;
	hsa_isa_t found;
	uint32_t value;
	uint16_t mask;
	bool result;

	assert_error(hsa_isa_from_name("amdgcn-amd-amdhsa--gfx0", &found), INVALID_ISA_NAME);
	assert_error(hsa_isa_from_name("", &found), INVALID_ISA_NAME);
	assert_error(hsa_isa_from_name(NULL, &found), INVALID_ARGUMENT);
	assert_error(hsa_isa_from_name("amdgcn-amd-amdhsa--gfx906", NULL), INVALID_ARGUMENT);
	assert_error(hsa_isa_get_info_alt(none, HSA_ISA_INFO_NAME_LENGTH, &value), INVALID_ISA);
	assert_error(hsa_isa_get_info_alt(isa, NO_SUCH_ATTRIBUTE, &value), INVALID_ARGUMENT);
	assert_error(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, NULL), INVALID_ARGUMENT);
	assert_error(
		hsa_isa_get_info(isa, HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE, 1, &value),
		INVALID_INDEX);
	assert_error(hsa_isa_compatible(none, isa, &result), INVALID_ISA);
	assert_error(hsa_isa_compatible(isa, isa, NULL), INVALID_ARGUMENT);
	assert_error(hsa_isa_iterate_wavefronts(isa, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_isa_get_exception_policies(none, HSA_PROFILE_BASE, &mask), INVALID_ISA);
	assert_error(hsa_isa_get_exception_policies(isa, 7, &mask), INVALID_ARGUMENT);
	assert_error(hsa_isa_get_round_method(isa, 3, HSA_FLUSH_MODE_FTZ, &method),
		     INVALID_ARGUMENT);
	assert_error(hsa_isa_get_round_method(isa, HSA_FP_TYPE_32, 0, &method), INVALID_ARGUMENT);
	assert_error(hsa_isa_get_round_method(none, HSA_FP_TYPE_32, HSA_FLUSH_MODE_FTZ, &method),
		     INVALID_ISA);
}

int system_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(every_status_has_its_own_string),
		gpu_test(the_system_clock_runs_at_its_stated_rate),
		gpu_test(system_queries_check_their_arguments),
		gpu_test(extensions_have_names_and_versions),
		gpu_test(extension_queries_check_their_arguments),
		gpu_test(agents_come_cpu_first_and_a_callback_can_stop_the_walk),
		gpu_test(agent_queries_check_their_arguments),
		gpu_test(caches_have_the_levels_that_the_agent_reports),
		gpu_test(a_gpu_has_one_isa_which_its_name_finds),
		gpu_test(isas_are_compatible_where_their_target_ids_match),
		gpu_test(an_isa_has_the_agents_wavefront_size),
		gpu_test(isa_queries_check_their_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
