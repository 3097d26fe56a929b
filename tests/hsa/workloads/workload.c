/* The helpers of the workloads. */
#include "hsa/workloads/workload.h"

#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define LEVEL_GROWTH 4
#define COST_ATTEMPTS 3

void open_to_both(const struct gpu *first, const struct gpu *second, const void *buffer)
{
	const hsa_agent_t both[] = { first->agent, second->agent };

	assert_success(hsa_amd_agents_allow_access(COUNT_OF(both), both, NULL, buffer));
}

/* Memory */

size_t free_vram(const struct gpu *gpu)
{
	uint64_t bytes;

	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_AVAIL, &bytes));
	return bytes;
}

void take_all_vram(struct gpu *gpu)
{
	void *buffer;

	for (size_t size = 1024 * MIB; size >= PAGE; size /= 2)
		while (hsa_amd_memory_pool_allocate(gpu->vram, size, 0, &buffer) ==
		       HSA_STATUS_SUCCESS)
			gpu_adopt(gpu, buffer);
}

uint8_t *map_noise(size_t size)
{
	static uint64_t seed = 1000;
	uint8_t *bytes =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(bytes, MAP_FAILED);
	fill_with_noise(bytes, size, ++seed);
	return bytes;
}

void assert_holds(const void *buffer, const void *expected, size_t size)
{
	void *seen = calloc(1, size);

	assert_success(hsa_memory_copy(seen, buffer, size));
	assert_true(memcmp(seen, expected, size) == 0);
	free(seen);
}

void assert_kernel_reads(struct gpu *gpu, const void *in_on_gpu, const void *in, uint32_t count)
{
	const struct resource *mark = gpu->resources;

	assert_stepped(run_map(gpu, load_step(gpu), in_on_gpu, count), in, count);
	gpu_release_since(gpu, mark);
}

/* Scratch */

struct kernel load_scratch_kernel(struct gpu *gpu)
{
	return find_kernel(gpu, gpu_load(gpu, "api-compute"), "small_scratch");
}

/* A packet may ask for more scratch than its kernel uses, as one with a dynamic stack does. */
void run_with_scratch(struct gpu *gpu, hsa_queue_t *queue, struct kernel kernel, uint32_t bytes)
{
	const uint32_t count = 64;
	const uint32_t *in = noise_words(gpu, count);
	uint32_t *out = noise_words(gpu, count), words[SMALL_SCRATCH_WORDS];
	hsa_kernel_dispatch_packet_t packet = map_packet(gpu, kernel, out, in, count);

	assert_in_range(kernel.private_size, 1, bytes);
	packet.private_segment_size = bytes;
	packet.completion_signal = gpu_signal(gpu, 1);
	submit(queue, &packet);
	wait_for(packet.completion_signal, 0);
	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(out[i], shuffle(words, SMALL_SCRATCH_WORDS, in[i]));
}

/* Copies */

struct place noise_on_host(struct gpu *gpu, size_t size)
{
	return (struct place){ noise_words(gpu, size / sizeof(uint32_t)), gpu->cpu };
}

struct place place_in_vram(struct gpu *gpu, size_t size)
{
	return (struct place){ gpu_allocate(gpu, gpu->vram, size), gpu->agent };
}

hsa_signal_t start_copy(struct gpu *gpu, struct place to, struct place from, size_t size,
			hsa_signal_t dependency)
{
	hsa_signal_t done = gpu_signal(gpu, 1);

	assert_success(hsa_amd_memory_async_copy(to.bytes, to.owner, from.bytes, from.owner, size,
						 dependency.handle != 0,
						 dependency.handle ? &dependency : NULL, done));
	return done;
}

/* Costs */

double cpu_seconds(clockid_t clock)
{
	struct timespec time;

	assert_int_equal(clock_gettime(clock, &time), 0);
	return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* A busy machine can spoil a measurement. One of the few would hide growth, so take the median. */
void assert_cost_is_level(struct gpu *gpu, double (*cost)(struct gpu *gpu, size_t count),
			  size_t count)
{
	double a = cost(gpu, count), b = cost(gpu, count), c = cost(gpu, count);
	double few = fmax(fmin(a, b), fmin(fmax(a, b), c));

	for (int attempt = 0; attempt < COST_ATTEMPTS; attempt++) {
		double many = cost(gpu, 10 * count);

		print_message("each of %zu costs %.2f us, and each of %zu %.2f us\n", count,
			      few * 1e6, 10 * count, many * 1e6);
		if (many < LEVEL_GROWTH * few)
			return;
	}
	fail_test("the cost of each grows with their number");
}

/* The simulator's log */

size_t log_mark(void)
{
	struct stat status;

	assert_int_equal(stat(required_variable("HSALITE_TEST_LOG"), &status), 0);
	assert_true(status.st_size > 0);
	return status.st_size;
}

size_t log_count(size_t mark, const char *text)
{
	struct file log = read_file(required_variable("HSALITE_TEST_LOG"));
	char *rest = log.bytes + mark;
	size_t count = 0;

	assert_non_null(strstr(log.bytes, "sim: open /dev/kfd"));
	for (const char *line; (line = strsep(&rest, "\n"));)
		count += strstr(line, text) != NULL;
	free(log.bytes);
	return count;
}
