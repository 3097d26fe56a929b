/* Writes KFD's part of /sys, the device nodes, and the files that say that the driver is loaded. */
#include "machine/topology.h"
#include "machine/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#define KFD "/sys/devices/virtual/kfd/kfd"
#define AMDGPU_PARAMETERS "/sys/module/amdgpu/parameters"
#define NODE KFD "/topology/nodes/%u"

static const char *as_text(const struct properties *properties, const char *last_line)
{
	static char text[(MAX_PROPERTIES + 1) * (MAX_KEY + 24)];
	char *end = text;

	for (unsigned i = 0; i < properties->count; i++)
		end += sprintf(end, "%s %" PRIu64 "\n", properties->items[i].key,
			       properties->items[i].value);
	snprintf(end, text + sizeof(text) - end, "%s", last_line);
	return text;
}

static void write_attribute(unsigned number, const char *name, const char *text, bool hidden)
{
	if (hidden)
		tree_file(NULL, 0, DENIED_MODE, NODE "/%s", number, name);
	else
		tree_text(text, NODE "/%s", number, name);
}

static void write_entry(unsigned number, const char *folder, unsigned entry, const char *text,
			bool hidden)
{
	char name[64];

	snprintf(name, sizeof(name), "%s/%u/properties", folder, entry);
	write_attribute(number, name, text, hidden);
}

static void write_node(const struct topology *topology, unsigned number, bool hidden)
{
	static const char *const link_folders[] = { "io_links", "p2p_links" };
	const struct node *node = &topology->nodes[number];
	unsigned links[2] = { 0 };
	char text[MAX_KEY + 2];

	snprintf(text, sizeof(text), "%" PRIu32 "\n", node->gpu_id);
	write_attribute(number, "gpu_id", text, hidden);
	snprintf(text, sizeof(text), "%s\n", node->name);
	write_attribute(number, "name", text, hidden);
	write_attribute(number, "properties", as_text(&node->properties, ""), hidden);
	write_entry(number, "mem_banks", 0, as_text(&node->bank, ""), hidden);

	tree_directory(NODE "/caches", number);
	for (unsigned i = 0; i < node->cache_count; i++)
		write_entry(number, "caches", i, as_text(&node->caches[i], "sibling_map 1,0,0,0\n"),
			    hidden);

	tree_directory(NODE "/%s", number, link_folders[0]);
	tree_directory(NODE "/%s", number, link_folders[1]);
	for (unsigned to = 0; to < topology->node_count; to++) {
		const struct link *link = &node->links[to];

		if (link->exists)
			write_entry(number, link_folders[link->indirect], links[link->indirect]++,
				    as_text(&link->properties, ""), hidden);
	}
}

static void write_parameters(const struct machine *machine)
{
	tree_text(machine->no_cwsr ? "0\n" : "1\n", AMDGPU_PARAMETERS "/cwsr_enable");
	tree_text("-1\n", AMDGPU_PARAMETERS "/gttsize");
	tree_text("-1\n", AMDGPU_PARAMETERS "/noretry");
	tree_text("N\n", AMDGPU_PARAMETERS "/no_system_mem_limit");
	tree_number(machine->ttm_limit / host_page_of(machine), "/sys/module/ttm/parameters",
		    "pages_limit");
}

void sysfs_write(const struct topology *topology, const struct machine *machine)
{
	const struct gpu *gpu = machine->gpus;

	tree_text("amdgpu 14422016 0 - Live 0x0000000000000000\n", "/proc/modules");
	tree_text("live\n", "/sys/module/amdgpu/initstate");
	tree_text("0\n", "/sys/module/amdgpu/refcnt");
	write_parameters(machine);
	tree_directory("/sys/module/amdgpu/holders");
	tree_link(KFD, "/sys/class/kfd/kfd");
	tree_text("1\n", KFD "/topology/generation_id");
	tree_text("platform_oem 0\nplatform_id 0\nplatform_rev 0\n",
		  KFD "/topology/system_properties");
	if (machine->kfd_error != ENOENT)
		tree_file(NULL, makedev(KFD_MAJOR, 0), DEVICE_MODE, "/dev/kfd");
	tree_directory("/dev/dri");

	for (unsigned number = 0; number < topology->node_count; number++) {
		bool is_gpu = topology->nodes[number].target;

		write_node(topology, number, is_gpu && gpu->hidden);
		if (!is_gpu)
			continue;
		pci_write(gpu, gpu - machine->gpus);
		tree_text("0\n", RECOVER_FILE, (unsigned)(gpu - machine->gpus));
		if (gpu->render_error != ENOENT)
			tree_file(NULL, makedev(DRM_MAJOR, gpu->render_minor), DEVICE_MODE,
				  "/dev/dri/renderD%u", gpu->render_minor);
		gpu++;
	}
}
