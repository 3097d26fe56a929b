/* The steps that any program takes to run a kernel. */
#include "client.h"

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DISPATCH_HEADER                                                      \
	(HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE |         \
	 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
	 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

struct hsa hsa;

void check(hsa_status_t status, const char *function)
{
	if (status != HSA_STATUS_SUCCESS)
		errx(1, "%s failed with status %#x", function, status);
}

struct code read_kernels(long count)
{
	char path[sizeof(KERNEL_FOLDER) + 64];
	struct stat file;

	snprintf(path, sizeof(path), "%s/kernels-%ld.co", KERNEL_FOLDER, count);

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &file) != 0)
		err(1, "cannot open %s (the target bench-host builds 1, 2000 and 20000)", path);

	struct code code = { malloc(file.st_size), file.st_size };

	if (!code.bytes || read(fd, code.bytes, code.size) != file.st_size)
		err(1, "cannot read %s", path);
	close(fd);
	return code;
}

struct kernel_name kernel_name(long number)
{
	struct kernel_name name;

	snprintf(name.text, sizeof(name.text),
		 "_ZN7library6detail12tiled_kernelIfLi%ldEEEvPKT_S4_PS2_m.kd", number);
	return name;
}

static void *find_function(void *runtime, const char *name)
{
	void *function = dlsym(runtime, name);

	if (!function)
		errx(1, "this is no HSA runtime: %s", dlerror());
	return function;
}

/* Binding is lazy, as it is for a program that links the runtime. */
void *open_runtime(const char *library)
{
	void *runtime = dlopen(library, RTLD_LAZY);

	if (!runtime)
		errx(1, "cannot open the runtime: %s", dlerror());
#define FIND(name) hsa.name = find_function(runtime, "hsa_" #name);
	HSA_FUNCTIONS(FIND)
	return runtime;
}

static hsa_status_t note_agent(hsa_agent_t agent, void *data)
{
	struct client *client = data;
	hsa_device_type_t type;

	CALL(agent_get_info, agent, HSA_AGENT_INFO_DEVICE, &type);

	hsa_agent_t *first = type == HSA_DEVICE_TYPE_GPU ? &client->gpu : &client->cpu;

	if (!first->handle)
		*first = agent;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *data)
{
	struct client *client = data;
	uint32_t flags;

	CALL(amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
	if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
		client->kernarg_pool = pool;
	else if (flags == HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
		client->host_pool = pool;
	return HSA_STATUS_SUCCESS;
}

void client_start(struct client *client, struct code code, const struct kernel_name *name)
{
	*client = (struct client){ 0 };
	check(hsa.init(), "hsa_init");
	CALL(iterate_agents, note_agent, client);
	CALL(amd_agent_iterate_memory_pools, client->cpu, note_pool, client);
	CALL(queue_create, client->gpu, QUEUE_PACKETS, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
	     UINT32_MAX, &client->queue);
	client->kernel = find_kernel(client, load_and_freeze(client, code), name);
	client->kernarg = allocate(client, client->kernarg_pool, client->kernel.kernarg_size);
	memset(client->kernarg, 0, client->kernel.kernarg_size);
	CALL(signal_create, 1, 0, NULL, &client->done);
	dispatch(client, client->done);
	wait_until_done(client->done, HSA_WAIT_STATE_BLOCKED);
}

hsa_executable_t load_and_freeze(const struct client *client, struct code code)
{
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;

	CALL(code_object_reader_create_from_memory, code.bytes, code.size, &reader);
	CALL(executable_create_alt, HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
	     &executable);
	CALL(executable_load_agent_code_object, executable, client->gpu, reader, NULL, NULL);
	CALL(executable_freeze, executable, NULL);
	return executable;
}

#define QUERY(symbol, attribute, value)                                                         \
	CALL(executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_##attribute, \
	     value)

struct kernel find_kernel(const struct client *client, hsa_executable_t executable,
			  const struct kernel_name *name)
{
	hsa_executable_symbol_t symbol;
	struct kernel kernel;

	CALL(executable_get_symbol_by_name, executable, name->text, &client->gpu, &symbol);
	QUERY(symbol, OBJECT, &kernel.object);
	QUERY(symbol, KERNARG_SEGMENT_SIZE, &kernel.kernarg_size);
	QUERY(symbol, GROUP_SEGMENT_SIZE, &kernel.group_size);
	QUERY(symbol, PRIVATE_SEGMENT_SIZE, &kernel.private_size);
	return kernel;
}

void *allocate(const struct client *client, hsa_amd_memory_pool_t pool, size_t size)
{
	void *buffer;

	CALL(amd_memory_pool_allocate, pool, size, 0, &buffer);
	CALL(amd_agents_allow_access, 1, &client->gpu, NULL, buffer);
	return buffer;
}

void dispatch(const struct client *client, hsa_signal_t done)
{
	hsa_queue_t *queue = client->queue;
	uint64_t index = hsa.queue_add_write_index_relaxed(queue, 1);
	hsa_kernel_dispatch_packet_t *packet = queue->base_address;

	while (index - hsa.queue_load_read_index_scacquire(queue) >= QUEUE_PACKETS)
		continue;
	hsa.signal_silent_store_relaxed(done, 1);
	packet += index % QUEUE_PACKETS;
	packet->setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
	packet->workgroup_size_x = packet->workgroup_size_y = packet->workgroup_size_z = 1;
	packet->grid_size_x = packet->grid_size_y = packet->grid_size_z = 1;
	packet->private_segment_size = client->kernel.private_size;
	packet->group_segment_size = client->kernel.group_size;
	packet->kernel_object = client->kernel.object;
	packet->kernarg_address = client->kernarg;
	packet->completion_signal = done;
	/*
	 * The packet processor may take the slot once its type is valid, so the header goes last.
	 */
	__atomic_store_n(&packet->header, DISPATCH_HEADER, __ATOMIC_RELEASE);
	hsa.signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

void wait_until_done(hsa_signal_t done, hsa_wait_state_t state)
{
	while (hsa.signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, state) != 0)
		continue;
}
