/* Finding a GPU, loading code and submitting packets, in the standard API alone. */
#include "support/gpu.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PACKET_BYTES 64
#define DYNAMIC_STACK_BYTES 1024 /* HIP's default */
#define HOLD_BACK_SECONDS 0.03

/* The runtime */

bool on_rocr(void)
{
	const char *runtime = getenv("HSALITE_TEST_RUNTIME");

	return runtime && strcmp(runtime, "rocr") == 0;
}

void runs_on_the_requested_runtime(void **state)
{
	const char *expected = on_rocr() ? "/libhsa-runtime64.so" : "/libhsalite.so";
	struct file maps = read_file("/proc/self/maps");
	uintptr_t code = (uintptr_t)hsa_init;
	char *rest = maps.bytes;
	bool found = false;

	(void)state;
	assert_int_equal(strstr(maps.bytes, "/libhsalite.so") != NULL, !on_rocr());
	for (char *line; (line = strsep(&rest, "\n")) && !found;) {
		char *dash;
		uintptr_t start = strtoull(line, &dash, 16);

		if (*dash == '-' && start <= code && code < strtoull(dash + 1, NULL, 16)) {
			print_message("hsa_init is in %s\n", line);
			found = strstr(line, expected) != NULL;
		}
	}
	free(maps.bytes);
	assert_true(found);
}

/* What a GPU's user has been given, newest first */

enum resource_kind {
	BUFFER,
	SIGNAL,
	EXECUTABLE,
	READER,
	HEAP
};

struct resource {
	enum resource_kind kind;
	uint64_t handle;
	struct resource *next;
};

static void own(struct gpu *gpu, enum resource_kind kind, uint64_t handle)
{
	struct resource *resource = malloc(sizeof(*resource));

	if (!resource)
		fail_test("out of memory");
	*resource = (struct resource){ kind, handle, gpu->resources };
	gpu->resources = resource;
}

static void release(struct resource **link)
{
	struct resource resource = **link;
	uint64_t handle = resource.handle;

	free(*link);
	*link = resource.next;
	switch (resource.kind) {
	case BUFFER:
		assert_success(hsa_amd_memory_pool_free((void *)handle));
		break;
	case SIGNAL:
		assert_success(hsa_signal_destroy((hsa_signal_t){ handle }));
		break;
	case EXECUTABLE:
		assert_success(hsa_executable_destroy((hsa_executable_t){ handle }));
		break;
	case READER:
		assert_success(
			hsa_code_object_reader_destroy((hsa_code_object_reader_t){ handle }));
		break;
	case HEAP:
		free((void *)handle);
		break;
	}
}

void gpu_release(struct gpu *gpu, uint64_t handle)
{
	struct resource **link = &gpu->resources;

	while (*link && (*link)->handle != handle)
		link = &(*link)->next;
	if (!*link)
		fail_test("%#" PRIx64 " did not come from this GPU", handle);
	release(link);
}

void gpu_release_since(struct gpu *gpu, const struct resource *mark)
{
	while (gpu->resources != mark)
		release(&gpu->resources);
}

/* GPUs */

struct gpu_search {
	unsigned int gpus_to_pass;
	hsa_agent_t found;
};

static hsa_status_t match_gpu(hsa_agent_t agent, void *data)
{
	struct gpu_search *search = data;
	hsa_device_type_t type;

	assert_success(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type != HSA_DEVICE_TYPE_GPU || search->gpus_to_pass-- > 0)
		return HSA_STATUS_SUCCESS;
	search->found = agent;
	return HSA_STATUS_INFO_BREAK;
}

struct pool_search {
	uint32_t flags;
	hsa_amd_memory_pool_t found;
};

static hsa_status_t match_pool(hsa_amd_memory_pool_t pool, void *data)
{
	struct pool_search *search = data;
	uint32_t flags;

	assert_success(
		hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	search->found = pool;
	return flags == search->flags ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static hsa_amd_memory_pool_t find_pool(hsa_agent_t owner, uint32_t flags)
{
	struct pool_search search = { .flags = flags };

	assert_status(hsa_amd_agent_iterate_memory_pools(owner, match_pool, &search),
		      HSA_STATUS_INFO_BREAK);
	return search.found;
}

static void print_queue_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	(void)data;
	fprintf(stderr, "queue %" PRIu64 " failed with status %#x\n", queue->id, status);
}

struct gpu *gpu_open(unsigned int index)
{
	const uint32_t fine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
	const uint32_t coarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
	struct gpu_search search = { .gpus_to_pass = index };
	struct gpu *gpu = calloc(1, sizeof(*gpu));
	uint32_t queue_size;

	if (!gpu)
		fail_test("out of memory");
	assert_success(hsa_init());
	assert_status(hsa_iterate_agents(match_gpu, &search), HSA_STATUS_INFO_BREAK);
	gpu->agent = search.found;
	assert_success(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_NAME, gpu->name));
	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_NEAREST_CPU, &gpu->cpu));

	gpu->vram = find_pool(gpu->agent, coarse);
	gpu->host_fine = find_pool(gpu->cpu, fine);
	gpu->host_coarse = find_pool(gpu->cpu, coarse);
	gpu->kernarg = find_pool(gpu->cpu, fine | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);

	assert_success(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &queue_size));
	assert_success(hsa_queue_create(gpu->agent, queue_size, HSA_QUEUE_TYPE_MULTI,
					print_queue_error, NULL, UINT32_MAX, UINT32_MAX,
					&gpu->queue));
	return gpu;
}

/* The queue goes first, so that after a failed test no packet is left to use what is freed. */
void gpu_close(struct gpu *gpu)
{
	assert_success(hsa_queue_destroy(gpu->queue));
	gpu_release_since(gpu, NULL);
	free(gpu);
	assert_success(hsa_shut_down());
}

int gpu_set_up(void **state)
{
	*state = gpu_open(0);
	return 0;
}

int gpu_tear_down(void **state)
{
	gpu_close(*state);
	return 0;
}

/* Memory */

void *gpu_allocate(struct gpu *gpu, hsa_amd_memory_pool_t pool, size_t size)
{
	void *buffer;

	assert_success(hsa_amd_memory_pool_allocate(pool, size, 0, &buffer));
	own(gpu, BUFFER, (uintptr_t)buffer);
	assert_success(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, buffer));
	return buffer;
}

void gpu_adopt(struct gpu *gpu, void *buffer)
{
	own(gpu, BUFFER, (uintptr_t)buffer);
}

void *gpu_host_buffer(struct gpu *gpu, size_t size)
{
	return memset(gpu_allocate(gpu, gpu->host_fine, size), 0, size);
}

/* The top byte of Knuth's MMIX generator. */
void fill_with_noise(void *bytes, size_t size, uint64_t seed)
{
	for (size_t i = 0; i < size; i++) {
		seed = seed * 6364136223846793005 + 1442695040888963407;
		((uint8_t *)bytes)[i] = seed >> 56;
	}
}

/* Signals */

hsa_signal_t gpu_signal(struct gpu *gpu, hsa_signal_value_t value)
{
	hsa_signal_t signal;

	assert_success(hsa_signal_create(value, 0, NULL, &signal));
	own(gpu, SIGNAL, signal.handle);
	return signal;
}

uint64_t ticks_from_seconds(double seconds)
{
	uint64_t frequency;

	assert_success(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency));
	return (uint64_t)(seconds * (double)frequency);
}

void wait_for(hsa_signal_t signal, hsa_signal_value_t value)
{
	uint64_t timeout = ticks_from_seconds(PATIENCE_SECONDS + 1);
	double deadline = seconds_now() + PATIENCE_SECONDS;
	hsa_signal_value_t seen;

	do {
		seen = hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, value, timeout,
						 HSA_WAIT_STATE_BLOCKED);
		if (seconds_now() > deadline)
			fail_test("no wake-up in %d s; the signal is %" PRId64
				  " and should be %" PRId64,
				  PATIENCE_SECONDS, seen, value);
	} while (seen != value);
}

void assert_stays_at(hsa_signal_t signal, hsa_signal_value_t value)
{
	usleep((useconds_t)(HOLD_BACK_SECONDS * 1e6));
	assert_int_equal(hsa_signal_load_scacquire(signal), value);
}

/* Code */

hsa_executable_t gpu_executable(struct gpu *gpu)
{
	hsa_executable_t executable;

	assert_success(hsa_executable_create_alt(
		HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
	own(gpu, EXECUTABLE, executable.handle);
	return executable;
}

hsa_code_object_reader_t gpu_reader(struct gpu *gpu, const char *path)
{
	struct file file = read_file(path);
	hsa_code_object_reader_t reader;

	own(gpu, HEAP, (uintptr_t)file.bytes);
	assert_success(hsa_code_object_reader_create_from_memory(file.bytes, file.size, &reader));
	own(gpu, READER, reader.handle);
	return reader;
}

hsa_status_t gpu_load_into(struct gpu *gpu, hsa_executable_t executable, const char *name)
{
	hsa_code_object_reader_t reader = gpu_reader(gpu, kernel_path(gpu->name, name).text);

	return hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL, NULL);
}

hsa_executable_t gpu_load(struct gpu *gpu, const char *name)
{
	return gpu_load_path(gpu, kernel_path(gpu->name, name).text);
}

hsa_executable_t gpu_load_path(struct gpu *gpu, const char *path)
{
	hsa_code_object_reader_t reader = gpu_reader(gpu, path);
	hsa_executable_t executable = gpu_executable(gpu);

	assert_success(
		hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL, NULL));
	assert_success(hsa_executable_freeze(executable, NULL));
	return executable;
}

hsa_executable_symbol_t find_symbol(const struct gpu *gpu, hsa_executable_t executable,
				    const char *name)
{
	hsa_executable_symbol_t symbol;
	hsa_status_t status =
		hsa_executable_get_symbol_by_name(executable, name, &gpu->agent, &symbol);

	if (status != HSA_STATUS_SUCCESS)
		fail_test("looking up %s gives status %#x", name, status);
	return symbol;
}

#define query_symbol(symbol, attribute, value)         \
	assert_success(hsa_executable_symbol_get_info( \
		symbol, HSA_EXECUTABLE_SYMBOL_INFO_##attribute, value))

struct kernel find_kernel(const struct gpu *gpu, hsa_executable_t executable, const char *name)
{
	struct kernel kernel;
	char descriptor[256];
	bool dynamic_stack;

	snprintf(descriptor, sizeof(descriptor), "%s.kd", name);
	hsa_executable_symbol_t symbol = find_symbol(gpu, executable, descriptor);

	query_symbol(symbol, KERNEL_OBJECT, &kernel.object);
	query_symbol(symbol, KERNEL_KERNARG_SEGMENT_SIZE, &kernel.kernarg_size);
	query_symbol(symbol, KERNEL_GROUP_SEGMENT_SIZE, &kernel.group_size);
	query_symbol(symbol, KERNEL_PRIVATE_SEGMENT_SIZE, &kernel.private_size);
	query_symbol(symbol, KERNEL_DYNAMIC_CALLSTACK, &dynamic_stack);
	if (dynamic_stack)
		kernel.private_size += DYNAMIC_STACK_BYTES;
	return kernel;
}

void *find_variable(const struct gpu *gpu, hsa_executable_t executable, const char *name)
{
	uint64_t address;

	query_symbol(find_symbol(gpu, executable, name), VARIABLE_ADDRESS, &address);
	return (void *)address;
}

/* Packets */

uint16_t packet_header(hsa_packet_type_t type)
{
	return type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
	       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
	       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

hsa_kernel_dispatch_packet_t gpu_dispatch_packet(struct gpu *gpu, struct kernel kernel,
						 const void *args, size_t args_size, uint32_t grid,
						 uint16_t group)
{
	size_t size = args_size + kernel.kernarg_size + 1;
	void *kernarg = memset(gpu_allocate(gpu, gpu->kernarg, size), 0, size);

	if (args_size > 0)
		memcpy(kernarg, args, args_size);
	return (hsa_kernel_dispatch_packet_t){
		.header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH),
		.setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
		.workgroup_size_x = group,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = grid,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.private_segment_size = kernel.private_size,
		.group_segment_size = kernel.group_size,
		.kernel_object = kernel.object,
		.kernarg_address = kernarg,
	};
}

hsa_barrier_and_packet_t barrier_packet(hsa_signal_t dependency, hsa_signal_t completion)
{
	return (hsa_barrier_and_packet_t){
		.header = packet_header(HSA_PACKET_TYPE_BARRIER_AND),
		.dep_signal = { dependency },
		.completion_signal = completion,
	};
}

void submit(hsa_queue_t *queue, const void *packet)
{
	uint64_t index = hsa_queue_add_write_index_scacq_screl(queue, 1);
	uint32_t *slot =
		(uint32_t *)((char *)queue->base_address + index % queue->size * PACKET_BYTES);
	double deadline = seconds_now() + PATIENCE_SECONDS;
	uint32_t first_word;

	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) {
		if (seconds_now() > deadline)
			fail_test("the queue stays full");
		sched_yield();
	}
	/* The packet processor may take the slot once its type is valid, so that word goes last. */
	memcpy(&first_word, packet, sizeof(first_word));
	memcpy(slot + 1, (const char *)packet + sizeof(first_word),
	       PACKET_BYTES - sizeof(first_word));
	__atomic_store_n(slot, first_word, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

void gpu_run(struct gpu *gpu, hsa_kernel_dispatch_packet_t packet)
{
	packet.completion_signal = gpu_signal(gpu, 1);
	submit(gpu->queue, &packet);
	wait_for(packet.completion_signal, 0);
}
