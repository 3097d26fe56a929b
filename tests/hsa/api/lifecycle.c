/* hsa_init and hsa_shut_down: before the first, nested, from several threads, and over again. */
#include <glob.h>

#include "hsa/api/common.h"
#include "hsa/api/handles.h"

static void assert_not_initialised(void)
{
	struct handles agents = { 0 };
	hsa_executable_t executable;
	hsa_signal_t signal;
	hsa_queue_t *queue;
	uint64_t value = 0;
	hsa_isa_t isa;
	void *buffer;

	assert_error(hsa_shut_down(), NOT_INITIALIZED);
	assert_error(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &value), NOT_INITIALIZED);
	assert_error(hsa_iterate_agents(collect_agent, &agents), NOT_INITIALIZED);
	assert_error(hsa_agent_get_info(NO_AGENT, HSA_AGENT_INFO_NODE, &value), NOT_INITIALIZED);
	assert_error(hsa_signal_create(0, 0, NULL, &signal), NOT_INITIALIZED);
	assert_error(hsa_queue_create(NO_AGENT, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue),
		     NOT_INITIALIZED);
	assert_error(hsa_isa_from_name("amdgcn-amd-amdhsa--gfx906", &isa), NOT_INITIALIZED);
	assert_error(hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, NULL,
					   &executable),
		     NOT_INITIALIZED);
	assert_error(hsa_memory_copy(&value, &agents, 1), NOT_INITIALIZED);
	assert_error(hsa_amd_memory_pool_allocate((hsa_amd_memory_pool_t){ 0 }, 1, 0, &buffer),
		     NOT_INITIALIZED);
	assert_error(hsa_amd_memory_lock(&value, 1, NULL, 0, &buffer), NOT_INITIALIZED);
}

static void calls_fail_before_init_but_statuses_have_strings(void **state)
{
	const char *text = NULL;

	(void)state;
	assert_not_initialised();
	assert_success(hsa_status_string(HSA_STATUS_ERROR_NOT_INITIALIZED, &text));
	assert_non_null(text);
}

static void only_the_last_shut_down_ends_the_runtime(void **state)
{
	(void)state;
	assert_success(hsa_init());
	struct gpu *gpu = gpu_open(0);

	assert_success(hsa_shut_down());
	check_queue_works(gpu);
	gpu_close(gpu);
	assert_not_initialised();
}

static void *initialise(void *status)
{
	*(hsa_status_t *)status = hsa_init();
	return NULL;
}

static void threads_that_race_to_init_are_all_counted(void **state)
{
	pthread_t threads[4];
	hsa_status_t statuses[COUNT_OF(threads)];

	(void)state;
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, initialise, &statuses[i]), 0);
	for (size_t i = 0; i < COUNT_OF(threads); i++) {
		assert_int_equal(pthread_join(threads[i], NULL), 0);
		assert_success(statuses[i]);
	}
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		assert_success(hsa_shut_down());
	assert_not_initialised();
}

static bool clear_signal(hsa_signal_value_t value, void *signal)
{
	(void)value;
	hsa_signal_store_screlease(*(hsa_signal_t *)signal, 0);
	return false;
}

/* Uses each part of a runtime that is started on demand: scratch, a copy queue and handlers. */
static void run_session(void)
{
	struct gpu *gpu = gpu_open(0);
	const uint32_t *in = noise_words(gpu, 1);
	uint32_t *vram = gpu_allocate(gpu, gpu->vram, sizeof(*in));
	hsa_signal_t copied = gpu_signal(gpu, 1), handled = gpu_signal(gpu, 1);
	struct kernel kernel = find_kernel(gpu, gpu_load(gpu, "api-compute"), "small_scratch");
	uint32_t words[SMALL_SCRATCH_WORDS];

	assert_success(hsa_amd_signal_async_handler(copied, HSA_SIGNAL_CONDITION_EQ, 0,
						    clear_signal, &handled));
	assert_success(hsa_amd_memory_async_copy(vram, gpu->agent, in, gpu->cpu, sizeof(*in), 0,
						 NULL, copied));
	wait_for(handled, 0);
	assert_int_equal(*run_map(gpu, kernel, vram, 1), shuffle(words, SMALL_SCRATCH_WORDS, *in));
	gpu_close(gpu);
	assert_not_initialised();
}

static void the_runtime_works_again_after_a_shut_down(void **state)
{
	(void)state;
	for (int session = 0; session < 3; session++)
		run_session();
}

static size_t count_open_files(void)
{
	glob_t entries;

	assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &entries), 0);
	size_t count = entries.gl_pathc;

	globfree(&entries);
	return count;
}

/* A program may leave its objects to hsa_shut_down. */
static uint64_t abandon_objects(size_t vram_bytes)
{
	struct gpu *gpu = gpu_open(0);
	uint64_t free_before;
	hsa_signal_t signal;
	hsa_queue_t *queue;
	void *buffer;

	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_AVAIL, &free_before));
	assert_success(hsa_amd_memory_pool_allocate(gpu->vram, vram_bytes, 0, &buffer));
	assert_success(hsa_signal_create(1, 0, NULL, &signal));
	assert_success(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_EQ, 0,
						    clear_signal, NULL));
	assert_success(
		hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
	gpu_close(gpu);
	return free_before;
}

static void shut_down_releases_what_the_program_left(void **state)
{
	const size_t size = 256 << 20;

	(void)state;
	skip_on_rocr("ROCr keeps abandoned queues and buffers until the process ends");
	uint64_t free_at_first = abandon_objects(size);
	size_t files = count_open_files();

	assert_true(abandon_objects(size) > free_at_first - size / 2);
	assert_int_equal(count_open_files(), files);
	run_session();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_on_the_requested_runtime),
		cmocka_unit_test(calls_fail_before_init_but_statuses_have_strings),
		cmocka_unit_test(only_the_last_shut_down_ends_the_runtime),
		cmocka_unit_test(threads_that_race_to_init_are_all_counted),
		cmocka_unit_test(the_runtime_works_again_after_a_shut_down),
		cmocka_unit_test(shut_down_releases_what_the_program_left),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
