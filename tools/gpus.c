/* Asks the runtime about its GPUs. */
#include "tools/gpus.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/command.h"

static void ask(hsa_agent_t agent, unsigned attribute, void *value)
{
	check(hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, value));
}

uint32_t gpu_number(const struct gpu *gpu, unsigned attribute)
{
	uint32_t number = 0;

	ask(gpu->agent, attribute, &number);
	return number;
}

static hsa_status_t keep_coarse_pool(hsa_amd_memory_pool_t pool, void *result)
{
	uint32_t flags;

	check(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
		*(hsa_amd_memory_pool_t *)result = pool;
	return HSA_STATUS_SUCCESS;
}

bool find_link(hsa_agent_t from, hsa_amd_memory_pool_t to, hsa_amd_memory_pool_link_info_t *link)
{
	uint32_t hops;

	check(hsa_amd_agent_memory_pool_get_info(
		from, to, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &hops));
	/* hsalite, like the driver, sums up any path as one link. */
	if (hops == 1)
		check(hsa_amd_agent_memory_pool_get_info(
			from, to, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, link));
	return hops == 1;
}

struct pci_address pci_address(uint32_t domain, uint32_t location)
{
	struct pci_address address;

	snprintf(address.text, sizeof(address.text), "%04x:%02x:%02x.%x", domain & 0xffff,
		 location >> 8 & 0xff, location >> 3 & 0x1f, location & 7);
	return address;
}

static void read_identity(struct gpu *gpu)
{
	struct loader_error error;
	char isa_name[128] = "";
	hsa_isa_t isa;

	ask(gpu->agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME, gpu->name);
	gpu->address = pci_address(gpu_number(gpu, HSA_AMD_AGENT_INFO_DOMAIN),
				   gpu_number(gpu, HSA_AMD_AGENT_INFO_BDFID));
	ask(gpu->agent, HSA_AGENT_INFO_ISA, &isa);
	check(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, isa_name));
	if (!target_parse(isa_name, &gpu->target, &error))
		quit(EXIT_FAILED, "%s", error.message);
}

struct gpu describe_gpu(hsa_agent_t agent)
{
	struct gpu gpu = { .agent = agent };
	hsa_amd_memory_pool_link_info_t link;

	read_identity(&gpu);
	ask(agent, HSA_AMD_AGENT_INFO_NEAREST_CPU, &gpu.cpu);
	check(hsa_amd_agent_iterate_memory_pools(agent, keep_coarse_pool, &gpu.vram));
	check(hsa_amd_agent_iterate_memory_pools(gpu.cpu, keep_coarse_pool, &gpu.host_memory));
	check(hsa_amd_memory_pool_get_info(gpu.vram, HSA_AMD_MEMORY_POOL_INFO_SIZE,
					   &gpu.vram_size));
	gpu.has_large_bar = find_link(gpu.cpu, gpu.vram, &link);
	gpu.has_host_atomics =
		find_link(agent, gpu.host_memory, &link) && link.atomic_support_64bit;
	return gpu;
}

struct gpu_list {
	struct gpu *gpus;
	size_t count;
};

static hsa_status_t add_if_gpu(hsa_agent_t agent, void *data)
{
	struct gpu_list *list = data;
	hsa_device_type_t type;

	ask(agent, HSA_AGENT_INFO_DEVICE, &type);
	if (type == HSA_DEVICE_TYPE_GPU) {
		list->gpus = resize(list->gpus, list->count + 1, sizeof(*list->gpus));
		list->gpus[list->count++] = describe_gpu(agent);
	}
	return HSA_STATUS_SUCCESS;
}

struct gpu *list_gpus(size_t *count)
{
	struct gpu_list list = { 0 };

	check(hsa_iterate_agents(add_if_gpu, &list));
	*count = list.count;
	return list.gpus;
}

void bypass_buffer_cache(void)
{
	setenv("HSALITE_BUFFER_CACHE", "0", 1);
}

void suggest_simulator(void)
{
	if (access(KFD_PATH, F_OK) != 0 && errno == ENOENT)
		tell(SIMULATOR_HINT);
}

bool is_simulated(void)
{
	return getenv("HSALITE_SIM_ROOT");
}
