/* The main of the API test programs, and their common uses of small.c. */
#include "hsa/api/common.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define GROUP_SIZE 64
#define CLOCK_ERROR_SECONDS 0.01

int run_groups(int argc, char **argv, int (*const groups[])(void), size_t count)
{
	const struct CMUnitTest identity[] = { cmocka_unit_test(runs_on_the_requested_runtime) };
	int failures = cmocka_run_group_tests(identity, NULL, NULL);

	/* On older kernels ROCr answers a queue error by writing a core file of its own. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);

	hsa_status_t status = hsa_init();

	if (status != HSA_STATUS_SUCCESS) {
		fprintf(stderr, "hsa_init failed with status %#x\n", status);
		return EXIT_FAILURE;
	}
	for (size_t i = 0; i < count; i++)
		failures += groups[i]();
	return hsa_shut_down() == HSA_STATUS_SUCCESS && failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

void skip_on_rocr(const char *reason)
{
	if (on_rocr())
		skip_because(reason);
}

uint32_t *noise_words(struct gpu *gpu, size_t count)
{
	static uint64_t seed;
	uint32_t *words = gpu_host_buffer(gpu, count * sizeof(*words));

	fill_with_noise(words, count * sizeof(*words), ++seed);
	return words;
}

hsa_kernel_dispatch_packet_t map_packet(struct gpu *gpu, struct kernel kernel, uint32_t *out,
					const uint32_t *in, uint32_t count)
{
	struct map_args args = { out, in };

	return gpu_dispatch_packet(gpu, kernel, &args, sizeof(args), count,
				   count < GROUP_SIZE ? count : GROUP_SIZE);
}

uint32_t *run_map(struct gpu *gpu, struct kernel kernel, const uint32_t *in, uint32_t count)
{
	uint32_t *out = noise_words(gpu, count);

	gpu_run(gpu, map_packet(gpu, kernel, out, in, count));
	return out;
}

void check_add_constants(struct gpu *gpu, hsa_executable_t executable, uint32_t addend)
{
	const uint32_t count = 100;
	const uint32_t *in = noise_words(gpu, count);
	const uint32_t *out =
		run_map(gpu, find_kernel(gpu, executable, "add_constants"), in, count);

	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(out[i], in[i] + (in[i] % 2 ? 300 : 20) + addend);
}

struct kernel load_step(struct gpu *gpu)
{
	return find_kernel(gpu, gpu_load(gpu, "api-small"), "step");
}

void assert_stepped(const uint32_t *out, const uint32_t *in, size_t count)
{
	for (size_t i = 0; i < count; i++)
		assert_int_equal(out[i], next_step(in[i]));
}

void check_queue_works(struct gpu *gpu)
{
	const uint32_t count = 500;
	const uint32_t *in = noise_words(gpu, count);

	assert_stepped(run_map(gpu, load_step(gpu), in, count), in, count);
}

hsa_isa_t isa_of(const struct gpu *gpu)
{
	hsa_isa_t isa;

	assert_success(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_ISA, &isa));
	return isa;
}

hsa_amd_memory_pool_access_t pool_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool)
{
	hsa_amd_memory_pool_access_t access;

	assert_success(hsa_amd_agent_memory_pool_get_info(
		agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access));
	return access;
}

hsa_amd_memory_pool_link_info_t link_to_host(const struct gpu *gpu)
{
	hsa_amd_memory_pool_link_info_t link;
	uint32_t hops;

	assert_success(hsa_amd_agent_memory_pool_get_info(
		gpu->agent, gpu->host_fine, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &hops));
	assert_int_equal(hops, 1);
	assert_success(hsa_amd_agent_memory_pool_get_info(
		gpu->agent, gpu->host_fine, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, &link));
	return link;
}

bool can_access(hsa_agent_t agent, const void *buffer)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	hsa_agent_t *agents;
	bool listed = false;
	uint32_t count;

	assert_success(hsa_amd_pointer_info(buffer, &info, malloc, &count, &agents));
	for (uint32_t i = 0; i < count; i++)
		listed |= agents[i].handle == agent.handle;
	free(agents);
	return listed;
}

uint64_t system_ticks(void)
{
	uint64_t ticks;

	assert_success(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks));
	return ticks;
}

void assert_happened_since(uint64_t before, uint64_t start, uint64_t end)
{
	uint64_t error = ticks_from_seconds(CLOCK_ERROR_SECONDS);

	assert_in_range(start, before - error, end);
	assert_in_range(end, start, system_ticks() + error);
}

static void *update_after_delay(void *data)
{
	const struct later *later = data;

	usleep((useconds_t)(LATER_SECONDS * 1e6));
	later->update(later->signal, later->value);
	return NULL;
}

void start_later(struct later *later)
{
	assert_int_equal(pthread_create(&later->thread, NULL, update_after_delay, later), 0);
}

void finish_later(struct later *later)
{
	assert_int_equal(pthread_join(later->thread, NULL), 0);
}
