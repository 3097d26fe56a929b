/* Shared virtual memory: the attributes of the host's own pages, and moving them. */
#include <sys/mman.h>

#include "hsa/sharing/sharing.h"

#define SIZE (4 * PAGE)
#define ATTRIBUTE(name) HSA_AMD_SVM_ATTRIB_##name

static hsa_status_t set(void *start, size_t size, uint64_t attribute, uint64_t value)
{
	return hsa_amd_svm_attributes_set(start, size,
					  &(hsa_amd_svm_attribute_pair_t){ attribute, value }, 1);
}

static uint64_t get(void *start, size_t size, uint64_t attribute)
{
	hsa_amd_svm_attribute_pair_t pair = { attribute, 0x77 };

	assert_success(hsa_amd_svm_attributes_get(start, size, &pair, 1));
	return pair.value;
}

static uint64_t svm_access_of(void *start, size_t size, hsa_agent_t agent)
{
	hsa_amd_svm_attribute_pair_t pair = { ATTRIBUTE(ACCESS_QUERY), agent.handle };

	assert_success(hsa_amd_svm_attributes_get(start, size, &pair, 1));
	assert_int_equal(pair.value, agent.handle);
	return pair.attribute;
}

static void fresh_pages_have_the_drivers_defaults(void **state)
{
	const struct gpu *gpu = *state;
	uint8_t *pages = map_noise(SIZE);

	assert_true(system_has(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED));
	assert_false(system_has(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT));
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(GLOBAL_FLAG)),
			 HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED);
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(READ_ONLY)), 0);
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(MIGRATION_GRANULARITY)), 9);
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(PREFERRED_LOCATION)), 0);
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(PREFETCH_LOCATION)), 0);
	assert_int_equal(svm_access_of(pages, SIZE, gpu->agent), ATTRIBUTE(AGENT_NO_ACCESS));
	assert_int_equal(svm_access_of(pages, SIZE, gpu->cpu), ATTRIBUTE(AGENT_ACCESSIBLE));
	munmap(pages, SIZE);
}

static void an_attribute_reads_back_from_the_pages_that_it_touches(void **state)
{
	static const uint64_t flags[] = { ATTRIBUTE(READ_ONLY), ATTRIBUTE(HIVE_LOCAL),
					  ATTRIBUTE(READ_MOSTLY) };
	const struct gpu *gpu = *state;
	const uint64_t places[] = { gpu->agent.handle, gpu->cpu.handle, 0 };
	uint8_t *pages = map_noise(SIZE);

	/* The driver's answer for a range leaves out any pages that it has never heard of. */
	assert_success(set(pages, SIZE, ATTRIBUTE(READ_ONLY), 0));
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		assert_success(set(pages + PAGE - 1, 2, flags[i], 1));
		for (size_t other = 0; other < COUNT_OF(flags); other++)
			assert_int_equal(get(pages, 2 * PAGE, flags[other]) != 0, other == i);
		assert_int_equal(get(pages, 3 * PAGE, flags[i]), 0);
		assert_success(set(pages, SIZE, flags[i], 0));
	}
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		assert_success(set(pages, PAGE, ATTRIBUTE(PREFERRED_LOCATION), places[i]));
		assert_int_equal(get(pages, PAGE, ATTRIBUTE(PREFERRED_LOCATION)), places[i]);
		assert_int_equal(get(pages, SIZE, ATTRIBUTE(PREFERRED_LOCATION)), 0);
	}
	assert_success(set(pages, SIZE, ATTRIBUTE(MIGRATION_GRANULARITY), 40));
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(MIGRATION_GRANULARITY)), 18);
	assert_success(
		set(pages, PAGE, ATTRIBUTE(GLOBAL_FLAG), HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED));
	assert_int_equal(get(pages, PAGE, ATTRIBUTE(GLOBAL_FLAG)),
			 HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED);
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(GLOBAL_FLAG)),
			 HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE);
	munmap(pages, SIZE);
}

static void a_kernel_uses_pages_with_either_kind_of_access(void **state)
{
	static const uint64_t kinds[] = { ATTRIBUTE(AGENT_ACCESSIBLE),
					  ATTRIBUTE(AGENT_ACCESSIBLE_IN_PLACE) };
	struct gpu *gpu = *state;

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		uint8_t *pages = map_noise(SIZE);

		fill_with_noise(pages, BYTES, 1);
		assert_success(set(pages, SIZE, kinds[i], gpu->agent.handle));
		assert_int_equal(svm_access_of(pages, SIZE, gpu->agent), kinds[i]);
		step_in_place(gpu, pages);
		assert_stepped_pattern(pages, 1);
		assert_success(set(pages, SIZE, ATTRIBUTE(AGENT_NO_ACCESS), gpu->agent.handle));
		assert_int_equal(svm_access_of(pages, SIZE, gpu->agent),
				 ATTRIBUTE(AGENT_NO_ACCESS));
		munmap(pages, SIZE);
	}
}

/* As hipMallocManaged makes it. */
static void managed_memory_serves_kernels_and_copies(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr 6.3 has no reservations of host memory.");

	char *start = reserve_host_memory(SIZE);
	struct place managed = { start, gpu->cpu }, vram = place_in_vram(gpu, BYTES);

	assert_success(set(start, SIZE, ATTRIBUTE(AGENT_ACCESSIBLE), gpu->agent.handle));
	fill_with_noise(start, BYTES, 2);
	step_in_place(gpu, start);
	wait_for(start_copy(gpu, vram, managed, BYTES, NO_SIGNAL), 0);
	assert_stepped_pattern(vram.bytes, 2);
	assert_success(hsa_amd_vmem_address_free(start, SIZE));
}

static void a_prefetch_waits_for_every_dependency_and_shows_meanwhile(void **state)
{
	struct gpu *gpu = *state;
	const hsa_agent_t places[] = { gpu->agent, gpu->cpu };
	uint8_t *pages = map_noise(SIZE);

	assert_success(set(pages, SIZE, ATTRIBUTE(AGENT_ACCESSIBLE), gpu->agent.handle));
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		hsa_signal_t after[] = { gpu_signal(gpu, 1), gpu_signal(gpu, 1) };
		hsa_signal_t done = gpu_signal(gpu, 3);

		fill_with_noise(pages, BYTES, 3 + i);
		assert_success(hsa_amd_svm_prefetch_async(pages, SIZE, places[i], 2, after, done));
		hsa_signal_store_screlease(after[i], 0);
		assert_stays_at(done, 3);
		assert_int_equal(get(pages, SIZE, ATTRIBUTE(PREFETCH_LOCATION)), places[i].handle);
		hsa_signal_store_screlease(after[1 - i], 0);
		wait_for(done, 2);
		assert_int_equal(get(pages, SIZE, ATTRIBUTE(PREFETCH_LOCATION)), places[i].handle);
		step_in_place(gpu, pages);
		assert_stepped_pattern(pages, 3 + i);
	}
	munmap(pages, SIZE);
}

static void bad_lists_of_attributes_are_refused(void **state)
{
	const struct gpu *gpu = *state;
	uint8_t *pages = map_noise(SIZE);
	hsa_amd_svm_attribute_pair_t twice[] = { { ATTRIBUTE(READ_ONLY), 1 },
						 { ATTRIBUTE(READ_ONLY), 0 } };
	hsa_amd_svm_attribute_pair_t same_agent[] = {
		{ ATTRIBUTE(AGENT_ACCESSIBLE), gpu->agent.handle },
		{ ATTRIBUTE(AGENT_NO_ACCESS), gpu->agent.handle },
	};

	assert_error(hsa_amd_svm_attributes_set(pages, SIZE, twice, 2), INCOMPATIBLE_ARGUMENTS);
	assert_error(hsa_amd_svm_attributes_set(pages, SIZE, same_agent, 2),
		     INCOMPATIBLE_ARGUMENTS);
	assert_int_equal(get(pages, SIZE, ATTRIBUTE(READ_ONLY)), 0);
	assert_error(set(pages, SIZE, NO_SUCH_ATTRIBUTE, 0), INVALID_ARGUMENT);
	assert_error(set(pages, SIZE, ATTRIBUTE(PREFETCH_LOCATION), 0), INVALID_ARGUMENT);
	assert_error(set(pages, SIZE, ATTRIBUTE(GLOBAL_FLAG), 2), INVALID_ARGUMENT);
	assert_error(set(pages, SIZE, ATTRIBUTE(AGENT_ACCESSIBLE), 0), INVALID_AGENT);
	assert_int_equal(munmap(pages + PAGE, PAGE), 0);
	assert_status(set(pages, SIZE, ATTRIBUTE(READ_ONLY), 1), HSA_STATUS_ERROR);
	munmap(pages, PAGE);
	munmap(pages + 2 * PAGE, SIZE - 2 * PAGE);
}

static void bad_ranges_and_signals_are_refused(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr does not check these.");

	void *start = reserve_host_memory(SIZE);
	hsa_signal_t done = gpu_signal(gpu, 1), junk = { 0x1234 };
	size_t size = SIZE;

	assert_error(set(NULL, SIZE, ATTRIBUTE(READ_ONLY), 1), INVALID_ARGUMENT);
	assert_error(set(start, 0, ATTRIBUTE(READ_ONLY), 1), INVALID_ARGUMENT);
	assert_error(set(start, SIZE_MAX, ATTRIBUTE(READ_ONLY), 1), INVALID_ARGUMENT);
	assert_error(hsa_amd_svm_attributes_get(start, SIZE, NULL, 1), INVALID_ARGUMENT);
	assert_error(hsa_amd_svm_prefetch_async(start, SIZE, NO_AGENT, 0, NULL, done),
		     INVALID_AGENT);
	assert_error(hsa_amd_svm_prefetch_async(start, SIZE, gpu->agent, 1, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_svm_prefetch_async(start, SIZE, gpu->agent, 1, &junk, done),
		     INVALID_SIGNAL);
	assert_error(hsa_amd_svm_prefetch_async(start, SIZE, gpu->agent, 0, NULL, junk),
		     INVALID_SIGNAL);
	assert_error(hsa_amd_svm_discard_batch_async(&start, &size, 1, 0, NULL, done),
		     XNACK_DISABLED);
	assert_int_equal(hsa_signal_load_scacquire(done), 1);
	assert_success(hsa_amd_vmem_address_free(start, SIZE));
}

int test_svm(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fresh_pages_have_the_drivers_defaults),
		cmocka_unit_test(an_attribute_reads_back_from_the_pages_that_it_touches),
		cmocka_unit_test(a_kernel_uses_pages_with_either_kind_of_access),
		cmocka_unit_test(managed_memory_serves_kernels_and_copies),
		cmocka_unit_test(a_prefetch_waits_for_every_dependency_and_shows_meanwhile),
		cmocka_unit_test(bad_lists_of_attributes_are_refused),
		cmocka_unit_test(bad_ranges_and_signals_are_refused),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
