/* The helpers of this suite. */
#include "hsa/sharing/sharing.h"

#include <dlfcn.h>

#include "support/command.h"

/* Patterns */

static void *new_pattern(size_t size, uint64_t seed)
{
	void *pattern = malloc(size);

	if (!pattern)
		fail_test("out of memory");
	fill_with_noise(pattern, size, seed);
	return pattern;
}

/* ROCr 6.3's blocking copy takes virtual memory for the host's, so there an engine does it. */
static void copy_bytes(void *to, const void *from, size_t size, bool is_upload)
{
	if (!on_rocr()) {
		assert_success(hsa_memory_copy(to, from, size));
		return;
	}

	struct gpu *gpu = gpu_open(0);
	struct place host = { gpu_host_buffer(gpu, size), gpu->cpu };
	struct place other = { is_upload ? to : (void *)from, gpu->agent };

	if (is_upload)
		memcpy(host.bytes, from, size);
	wait_for(start_copy(gpu, is_upload ? other : host, is_upload ? host : other, size,
			    NO_SIGNAL),
		 0);
	if (!is_upload)
		memcpy(to, host.bytes, size);
	gpu_close(gpu);
}

void put_pattern(void *buffer, size_t size, uint64_t seed)
{
	void *pattern = new_pattern(size, seed);

	copy_bytes(buffer, pattern, size, true);
	free(pattern);
}

void assert_pattern(const void *buffer, size_t size, uint64_t seed)
{
	void *pattern = new_pattern(size, seed);

	assert_holds(buffer, pattern, size);
	free(pattern);
}

void assert_kernel_sees(struct gpu *gpu, const void *buffer, uint64_t seed)
{
	uint32_t pattern[WORDS];

	fill_with_noise(pattern, BYTES, seed);
	assert_kernel_reads(gpu, buffer, pattern, WORDS);
}

void step_in_place(struct gpu *gpu, void *buffer)
{
	const struct resource *mark = gpu->resources;

	gpu_run(gpu, map_packet(gpu, load_step(gpu), buffer, buffer, WORDS));
	gpu_release_since(gpu, mark);
}

void assert_stepped_pattern(const void *buffer, uint64_t seed)
{
	uint32_t pattern[WORDS], seen[WORDS] = { 0 };

	fill_with_noise(pattern, BYTES, seed);
	copy_bytes(seen, buffer, BYTES, false);
	assert_stepped(seen, pattern, WORDS);
}

hsa_amd_pointer_info_t info_of(const void *address)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	assert_success(hsa_amd_pointer_info(address, &info, NULL, NULL, NULL));
	return info;
}

bool system_has(hsa_system_info_t feature)
{
	bool has;

	assert_success(hsa_system_get_info(feature, &has));
	return has;
}

/* It is looked up, since the control lacks it. */
const char *last_error(void)
{
	const char *(*function)(void);

	*(void **)&function = dlsym(RTLD_DEFAULT, "hsalite_last_error");
	return function ? function() : "";
}

void assert_explained(const char *words)
{
	if (!on_rocr())
		assert_contains(last_error(), words);
}

/* Virtual memory */

char *reserve(size_t size)
{
	void *address;

	assert_success(hsa_amd_vmem_address_reserve(&address, size, 0, 0));
	return address;
}

char *reserve_host_memory(size_t size)
{
	void *address;

	assert_success(
		hsa_amd_vmem_address_reserve(&address, size, 0, HSA_AMD_VMEM_ADDRESS_NO_REGISTER));
	return address;
}

hsa_amd_vmem_alloc_handle_t create_handle(hsa_amd_memory_pool_t pool, size_t size)
{
	hsa_amd_vmem_alloc_handle_t handle;

	assert_success(hsa_amd_vmem_handle_create(pool, size, MEMORY_TYPE_PINNED, 0, &handle));
	return handle;
}

void map_new(void *address, size_t size, hsa_amd_memory_pool_t pool)
{
	hsa_amd_vmem_alloc_handle_t handle = create_handle(pool, size);

	assert_success(hsa_amd_vmem_map(address, size, 0, handle, 0));
	assert_success(hsa_amd_vmem_handle_release(handle));
}

hsa_status_t set_access(void *address, size_t size, hsa_agent_t agent,
			hsa_access_permission_t rights)
{
	return hsa_amd_vmem_set_access(address, size,
				       &(hsa_amd_memory_access_desc_t){ rights, agent }, 1);
}

void grant(void *address, size_t size, hsa_agent_t agent)
{
	assert_success(set_access(address, size, agent, HSA_ACCESS_PERMISSION_RW));
}

hsa_access_permission_t access_of(void *address, hsa_agent_t agent)
{
	hsa_access_permission_t rights;

	assert_success(hsa_amd_vmem_get_access(address, &rights, agent));
	return rights;
}

void unmap_and_free(void *address, size_t size)
{
	assert_success(hsa_amd_vmem_unmap(address, size));
	assert_success(hsa_amd_vmem_address_free(address, size));
}

void unmap_pair_and_free(char *address, size_t size)
{
	if (on_rocr()) /* 6.3 takes one at a time */
		assert_success(hsa_amd_vmem_unmap(address + size, size));
	assert_success(hsa_amd_vmem_unmap(address, on_rocr() ? size : 2 * size));
	assert_success(hsa_amd_vmem_address_free(address, 2 * size));
}

/* IPC */

hsa_amd_ipc_memory_t handle_of_memory(void *buffer, size_t size)
{
	hsa_amd_ipc_memory_t handle = { 0 };

	assert_success(hsa_amd_ipc_memory_create(buffer, size, &handle));
	return handle;
}

void *attach_memory(const struct gpu *gpu, hsa_amd_ipc_memory_t handle, size_t size)
{
	void *buffer;

	assert_success(hsa_amd_ipc_memory_attach(&handle, size, 1, &gpu->agent, &buffer));
	return buffer;
}

hsa_signal_t new_ipc_signal(hsa_signal_value_t value)
{
	hsa_signal_t signal;

	assert_success(hsa_amd_signal_create(value, 0, NULL, HSA_AMD_SIGNAL_IPC, &signal));
	return signal;
}

hsa_amd_ipc_signal_t handle_of_signal(hsa_signal_t signal)
{
	hsa_amd_ipc_signal_t handle = { 0 };

	assert_success(hsa_amd_ipc_signal_create(signal, &handle));
	return handle;
}

hsa_signal_t attach_signal(hsa_amd_ipc_signal_t handle)
{
	hsa_signal_t signal;

	assert_success(hsa_amd_ipc_signal_attach(&handle, &signal));
	return signal;
}
