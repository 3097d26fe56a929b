/* hsalite info: the GPUs that can be used, and why the others cannot. */
#include <stdlib.h>

#include "tools/apu_memory.h"
#include "tools/gpus.h"
#include "tools/report.h"

static const char help[] =
	"usage: hsalite info [--json]\n"
	"Lists the GPUs that hsalite can use, and those that it skips with the reason for each.\n"
	"\n"
	"  --json    write JSON\n"
	"\n"
	"The exit status is 0 if a GPU can be used, and 1 if none can.\n"
	"\n"
	"Example:\n"
	"  hsalite-sim --machine rx7900xtx-x5 -- hsalite info\n";

static const struct {
	const char *key, *label;
	unsigned attribute;
} numbers[] = {
	{ "node", "driver's node", HSA_AMD_AGENT_INFO_DRIVER_NODE_ID },
	{ "compute_units", "compute units", HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT },
	{ "wavefront_size", "wavefront size", HSA_AGENT_INFO_WAVEFRONT_SIZE },
	{ "clock_mhz", "top clock in MHz", HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY },
	{ "compute_firmware", "compute firmware", HSA_AMD_AGENT_INFO_UCODE_VERSION },
	{ "sdma_firmware", "SDMA firmware", HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION },
};

static void report_link(const struct gpu *from, const struct gpu *to, size_t to_index)
{
	hsa_amd_memory_pool_link_info_t link;
	char label[40];

	snprintf(label, sizeof(label), "link to GPU %zu", to_index);
	report_open_object(NULL, NULL);
	report_number("to", NULL, to_index);
	if (find_link(from->agent, to->vram, &link)) {
		report_text("type", label,
			    link.link_type == HSA_AMD_LINK_INFO_TYPE_XGMI ? "XGMI" : "PCIe");
		report_number("distance", NULL, link.numa_distance);
	} else {
		report_text("type", label, "none");
	}
	report_close();
}

static void report_apu_memory(const struct gpu *gpu)
{
	struct apu_memory memory;

	if (!explain_apu_memory(gpu, &memory))
		return;
	report_open_object("apu_memory", "memory of this APU");
	report_size("usable_bytes", "a program can have", memory.usable);
	report_size("available_bytes", "free just now", memory.available);
	report_size("carve_out_bytes", "carve-out", memory.carve_out);
	report_text("limited_by", NULL, memory.limited_by);
	report_text("reason", "why", memory.reason);
	report_text("remedy", "to raise it", memory.remedy);
	report_close();
}

static void report_gpu(const struct gpu *gpus, size_t count, size_t index)
{
	const struct gpu *gpu = &gpus[index];
	char *heading = new_text("GPU %zu: %s", index, gpu->name);
	char uuid[24];

	check(hsa_agent_get_info(gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_UUID, uuid));
	report_open_object(NULL, heading);
	free(heading);
	report_number("index", NULL, index);
	report_text("target", "target", target_name(&gpu->target).text);
	report_text("name", NULL, gpu->name);
	report_text("pci_address", "PCI address", gpu->address.text);
	report_text("uuid", "UUID", uuid);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		report_number(numbers[i].key, numbers[i].label,
			      gpu_number(gpu, numbers[i].attribute));
	report_size("vram_bytes", "VRAM", gpu->vram_size);
	report_flag("large_bar", "large BAR", gpu->has_large_bar);
	report_flag("pcie_atomics", "PCIe atomics", gpu->has_host_atomics);
	report_apu_memory(gpu);
	report_open_list("links", NULL);
	for (size_t other = 0; other < count; other++)
		if (other != index)
			report_link(gpu, &gpus[other], other);
	report_close();
	report_close();
}

static int info(char **words)
{
	bool as_json = false;
	const struct option_target options[] = { { "json", .flag = &as_json }, { 0 } };

	parse_options_only(&info_command, words, options);

	/* A failed hsa_init prints its reason itself. */
	bool has_started = hsa_init() == HSA_STATUS_SUCCESS;
	size_t count = 0;
	struct gpu *gpus = has_started ? list_gpus(&count) : NULL;

	if (!has_started)
		suggest_simulator();
	report_begin(as_json);
	report_text("version", NULL, hsalite_version());
	if (!has_started)
		report_text("error", NULL, hsalite_last_error());
	report_open_list("gpus", NULL);
	for (size_t i = 0; i < count; i++)
		report_gpu(gpus, count, i);
	report_close();
	report_open_list("skipped", NULL);
	for (uint32_t i = 0; hsalite_skipped_gpu(i); i++) {
		report_text(NULL, NULL, hsalite_skipped_gpu(i));
		report_line("%s", hsalite_skipped_gpu(i));
	}
	report_close();
	report_end();

	free(gpus);
	if (has_started)
		hsa_shut_down();
	return count ? EXIT_DONE : EXIT_FAILED;
}

const struct command info_command = { "info", "list the GPUs", help, info, false };
