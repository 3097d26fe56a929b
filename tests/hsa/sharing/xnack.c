/* With XNACK a GPU faults the host's pages in, so they need no attribute and can be discarded. */
#include <stdio.h>
#include <sys/mman.h>

#include "hsa/sharing/sharing.h"

#define SIZE (256 * PAGE)

static void a_kernel_uses_memory_that_the_runtime_never_saw(void **state)
{
	uint32_t *words = malloc(BYTES);

	assert_true(system_has(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT));
	fill_with_noise(words, BYTES, 1);
	step_in_place(*state, words);
	assert_stepped_pattern(words, 1);
	free(words);
}

/* What the host may take back whenever it likes. */
static size_t discarded_kib(void)
{
	FILE *totals = fopen("/proc/self/smaps_rollup", "r");
	char line[128];
	size_t kib = 0;

	if (!totals)
		skip_because("This kernel does not sum up a process's mappings.");
	while (fgets(line, sizeof(line), totals))
		if (strstr(line, "LazyFree:"))
			kib = strtoul(strchr(line, ' '), NULL, 10);
	fclose(totals);
	return kib;
}

static void a_discard_waits_and_spares_the_pages_at_its_edges(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr 6.3 lacks the call.");

	char *start = reserve_host_memory(SIZE), *last = start + SIZE - PAGE;
	hsa_signal_t go = gpu_signal(gpu, 1), done = gpu_signal(gpu, 1);
	void *inner = start + 1;
	size_t size = SIZE - 2, before = discarded_kib();

	memset(start, 1, SIZE);
	fill_with_noise(start, PAGE, 2);
	fill_with_noise(last, PAGE, 3);
	assert_success(hsa_amd_svm_discard_batch_async(&inner, &size, 1, 1, &go, done));
	assert_stays_at(done, 1);
	assert_int_equal(discarded_kib(), before);
	hsa_signal_store_screlease(go, 0);
	wait_for(done, 0);
	/* Linux counts them in batches. */
	assert_in_range(discarded_kib() - before, SIZE / KIB / 2, (SIZE - 2 * PAGE) / KIB);
	madvise(start, SIZE, MADV_PAGEOUT); /* as a host that is short of memory would */
	assert_pattern(start, PAGE, 2);
	assert_pattern(last, PAGE, 3);
	fill_with_noise(start + PAGE, BYTES, 4);
	assert_kernel_sees(gpu, start + PAGE, 4);
	assert_success(hsa_amd_vmem_address_free(start, SIZE));
}

static void a_late_discard_spares_the_next_owner_of_its_addresses(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr 6.3 lacks the call.");

	void *start = reserve_host_memory(SIZE);
	hsa_signal_t go = gpu_signal(gpu, 1), done = gpu_signal(gpu, 1);
	size_t size = SIZE, before = discarded_kib();

	assert_success(hsa_amd_svm_discard_batch_async(&start, &size, 1, 1, &go, done));
	assert_stays_at(done, 1);
	assert_success(hsa_amd_vmem_address_free(start, SIZE));
	assert_ptr_equal(
		mmap(start, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		start);
	memset(start, 1, SIZE);
	hsa_signal_store_screlease(go, 0);
	wait_for(done, 0);
	assert_int_equal(discarded_kib(), before);
	munmap(start, SIZE);
}

static void only_reserved_host_memory_is_discarded(void **state)
{
	skip_on_rocr("ROCr 6.3 lacks the call.");

	void *ranges[] = { reserve_host_memory(SIZE), reserve(SIZE), map_noise(SIZE) };
	size_t sizes[] = { SIZE, SIZE, SIZE }, too_much = SIZE + 1;
	hsa_signal_t done = gpu_signal(*state, 1);

	assert_error(hsa_amd_svm_discard_batch_async(ranges, sizes, 2, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_svm_discard_batch_async(ranges + 2, sizes, 1, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_svm_discard_batch_async(ranges, &too_much, 1, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_svm_discard_batch_async(ranges, sizes, 0, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_stays_at(done, 1);
}

int test_xnack(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_uses_memory_that_the_runtime_never_saw),
		cmocka_unit_test(a_discard_waits_and_spares_the_pages_at_its_edges),
		cmocka_unit_test(a_late_discard_spares_the_next_owner_of_its_addresses),
		cmocka_unit_test(only_reserved_host_memory_is_discarded),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
