/* Prints those of rocminfo's rows for each GPU that depend on the hardware, as in machines/. */
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
	const char *label;
	unsigned attribute;
} numbers[] = {
	{ "Node", HSA_AGENT_INFO_NODE },
	{ "Chip ID", HSA_AMD_AGENT_INFO_CHIP_ID },
	{ "ASIC Revision", HSA_AMD_AGENT_INFO_ASIC_REVISION },
	{ "Cacheline Size", HSA_AMD_AGENT_INFO_CACHELINE_SIZE },
	{ "Max Clock Freq. (MHz)", HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY },
	{ "BDFID", HSA_AMD_AGENT_INFO_BDFID },
	{ "Internal Node ID", HSA_AMD_AGENT_INFO_DRIVER_NODE_ID },
	{ "Compute Unit", HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT },
	{ "SIMDs per CU", HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU },
	{ "Shader Engines", HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES },
	{ "Shader Arrs. per Eng.", HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE },
	{ "WatchPts on Addr. Ranges", HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS },
	{ "Wavefront Size", HSA_AGENT_INFO_WAVEFRONT_SIZE },
	{ "Max Waves Per CU", HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU },
	{ "Packet Processor uCode", HSA_AMD_AGENT_INFO_UCODE_VERSION },
	{ "SDMA engine uCode", HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION },
};

static void check(hsa_status_t status)
{
	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return;
	fprintf(stderr, "an HSA call failed with 0x%x\n", status);
	exit(1);
}

static hsa_status_t print_first_pool(hsa_amd_memory_pool_t pool, void *number)
{
	size_t size = 0;

	check(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
	printf("%u\tpool 1\tSize\t%zu\n", *(unsigned *)number, size / 1024);
	return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t print_first_isa(hsa_isa_t isa, void *number)
{
	char name[128] = "";

	check(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name));
	printf("%u\tisa 1\tName\t%s\n", *(unsigned *)number, name);
	return HSA_STATUS_INFO_BREAK;
}

static void print_text(hsa_agent_t agent, unsigned number, const char *label, unsigned attribute)
{
	char text[64] = "";

	check(hsa_agent_get_info(agent, attribute, text));
	printf("%u\tagent\t%s\t%s\n", number, label, text);
}

static hsa_status_t print_agent(hsa_agent_t agent, void *counter)
{
	unsigned number = ++*(unsigned *)counter;
	uint32_t caches[4] = { 0 };
	hsa_device_type_t type;

	check(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type != HSA_DEVICE_TYPE_GPU)
		return HSA_STATUS_SUCCESS;
	print_text(agent, number, "Name", HSA_AGENT_INFO_NAME);
	print_text(agent, number, "Uuid", HSA_AMD_AGENT_INFO_UUID);
	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		uint32_t value = 0;

		check(hsa_agent_get_info(agent, numbers[i].attribute, &value));
		printf("%u\tagent\t%s\t%u\n", number, numbers[i].label, value);
	}
	check(hsa_agent_get_info(agent, HSA_AGENT_INFO_CACHE_SIZE, caches));
	for (unsigned level = 1; level <= 4 && caches[level - 1]; level++)
		printf("%u\tagent/Cache Info\tL%u\t%u\n", number, level, caches[level - 1] / 1024);
	check(hsa_amd_agent_iterate_memory_pools(agent, print_first_pool, &number));
	check(hsa_agent_iterate_isas(agent, print_first_isa, &number));
	return HSA_STATUS_SUCCESS;
}

int main(void)
{
	unsigned count = 0;

	check(hsa_init());
	check(hsa_iterate_agents(print_agent, &count));
	check(hsa_shut_down());
	return 0;
}
