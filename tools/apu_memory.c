/*
 * An APU's "VRAM" is either the carve-out or ordinary RAM, as the driver has chosen. The rules are
 * those of Linux's amdgpu_amdkfd.c and amdgpu_amdkfd_gpuvm.c.
 */
#include "tools/apu_memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "kfd/driver.h"
#include "kfd/sysfs.h"
#include "kfd/topology.h"
#include "tools/report.h"

#define KEPT_FOR_LINUX (UINT64_C(1536) << 20)

static uint64_t machine_ram(void)
{
	uint64_t total = 0;

	for (size_t i = 0; i < kfd_node_count(); i++)
		if (!kfd_node_at(i)->gpu_id)
			total += kfd_node_at(i)->memory_size;
	return total;
}

/* What all programs together may give to GPUs, as host buffers too. */
static uint64_t driver_budget(uint64_t ram)
{
	struct sysfs_text file;
	uint64_t most = ram - ram / 64;

	if (!sysfs_read(&file, "/sys/module/amdgpu/parameters/no_system_mem_limit") &&
	    file.text[0] == 'Y')
		return ram;
	return most < 2 * KEPT_FOR_LINUX ? most / 2 : most - KEPT_FOR_LINUX;
}

/* AMD's own package of the driver brings its memory manager under another name. */
static const char *ttm_module(void)
{
	return access("/sys/module/amdttm", F_OK) == 0 ? "amdttm" : "ttm";
}

#define EXPLAIN(field, ...) snprintf(memory->field, sizeof(memory->field), __VA_ARGS__)

static void explain_carve_out(struct apu_memory *memory)
{
	memory->limited_by = "carve-out";
	EXPLAIN(reason, "that is the RAM which the firmware sets aside for it, and nothing spills "
			"into the rest");
	EXPLAIN(remedy,
		"Raise the UMA frame buffer size in the BIOS. Or make it small, and Linux 6.10 or "
		"newer gives it ordinary RAM up to %s.pages_limit",
		ttm_module());
}

static void explain_shared_ram(struct apu_memory *memory)
{
	uint64_t ram = machine_ram(), budget = driver_budget(ram);

	if (memory->usable < budget) {
		memory->limited_by = "ttm";
		EXPLAIN(reason,
			"it shares the machine's %s of RAM, of which %s.pages_limit allows it that much",
			size_text(ram).text, ttm_module());
		EXPLAIN(remedy,
			"For up to %s, put %s.pages_limit=%" PRIu64 " on the kernel's command line",
			size_text(budget).text, ttm_module(), budget / (uint64_t)getpagesize());
		return;
	}
	memory->usable = budget;
	memory->limited_by = "ram";
	EXPLAIN(reason,
		"it shares the machine's %s of RAM, and the driver keeps the rest for Linux",
		size_text(ram).text);
	if (memory->carve_out)
		EXPLAIN(remedy,
			"The firmware sets aside %s more, which programs do not get: lower the UMA "
			"frame buffer size in the BIOS, or add RAM",
			size_text(memory->carve_out).text);
	else
		EXPLAIN(remedy, "Only more RAM raises it");
}

bool explain_apu_memory(const struct gpu *gpu, struct apu_memory *memory)
{
	uint64_t properties;
	struct sysfs_text file;

	check(hsa_agent_get_info(gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES,
				 &properties));
	if (!(properties >> HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU & 1))
		return false;
	if (kfd_topology_read())
		quit(EXIT_FAILED, "%s", kfd_error());

	const struct kfd_node *node =
		kfd_node_at(gpu_number(gpu, HSA_AMD_AGENT_INFO_DRIVER_NODE_ID));
	int error = sysfs_read(&file, "/sys/class/drm/renderD%u/device/mem_info_vram_total",
			       node->render_minor);

	*memory = (struct apu_memory){ .usable = gpu->vram_size,
				       .carve_out = error ? 0 : strtoull(file.text, NULL, 10) };
	check(hsa_agent_get_info(gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_AVAIL,
				 &memory->available));
	if (memory->carve_out == gpu->vram_size)
		explain_carve_out(memory);
	else
		explain_shared_ram(memory);
	return true;
}
