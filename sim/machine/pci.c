/*
 * Writes a GPU's place in the PCI tree and its DRM entries. As on recent cards, the GPU sits behind
 * a switch of its own, below a root port. On a machine without PCIe atomics it is the root port
 * that cannot complete them. An APU has no switch, and its function claims no atomics: it has them
 * by a path of its own.
 */
#include "machine/topology.h"
#include "machine/tree.h"

#include <linux/pci_regs.h>
#include <stdio.h>
#include <string.h>

#define CAPABILITY 0x58 /* where the PCI Express capability lies; any aligned place would do */
#define COMPLETER (PCI_EXP_DEVCAP2_ATOMIC_COMP32 | PCI_EXP_DEVCAP2_ATOMIC_COMP64)

struct function {
	uint32_t location; /* bus, device and function, as in location_id */
	uint32_t vendor, device, revision, class;
	uint32_t port_type, capabilities, control;
};

static void put(uint8_t *config, unsigned offset, unsigned bytes, uint32_t value)
{
	for (unsigned i = 0; i < bytes; i++)
		config[offset + i] = value >> (8 * i);
}

static void write_hex(const char *path, const char *name, int digits, uint32_t value)
{
	char text[16];

	snprintf(text, sizeof(text), "0x%0*x\n", digits, value);
	tree_text(text, "%s/%s", path, name);
}

/* Appends the function's name to the path of its parent, writes it there, and returns the name. */
static const char *add_function(char *path, uint32_t domain, const struct function *function)
{
	char *name = stpcpy(path + strlen(path), "/");
	uint8_t config[256] = { 0 };

	sprintf(name, "%04x:%02x:%02x.%x", domain, function->location >> 8,
		function->location >> 3 & 0x1f, function->location & 7);
	put(config, PCI_VENDOR_ID, 2, function->vendor);
	put(config, PCI_DEVICE_ID, 2, function->device);
	put(config, PCI_STATUS, 2, PCI_STATUS_CAP_LIST);
	put(config, PCI_CLASS_REVISION, 4, function->class << 8 | function->revision);
	put(config, PCI_HEADER_TYPE, 1, function->port_type != PCI_EXP_TYPE_LEG_END);
	put(config, PCI_CAPABILITY_LIST, 1, CAPABILITY);
	put(config, CAPABILITY + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_EXP);
	put(config, CAPABILITY + PCI_EXP_FLAGS, 2, function->port_type << 4 | 2);
	put(config, CAPABILITY + PCI_EXP_DEVCAP2, 4, function->capabilities);
	put(config, CAPABILITY + PCI_EXP_DEVCTL2, 2, function->control);
	tree_file(config, sizeof(config), 0444, "%s/config", path);
	write_hex(path, "vendor", 4, function->vendor);
	write_hex(path, "device", 4, function->device);
	write_hex(path, "class", 6, function->class);
	tree_link(path, "/sys/bus/pci/devices/%s", name);
	return name;
}

static void add_bridges(char *path, const struct gpu *gpu, unsigned index)
{
	enum {
		BRIDGE = 0x060400
	};
	unsigned bus = gpu->location >> 8;
	const struct function bridges[] = {
		{ (2 + index % 30) << 3 | index / 30, 0x8086, 0x3c04, 0, BRIDGE,
		  PCI_EXP_TYPE_ROOT_PORT, gpu->pcie_atomics ? COMPLETER : 0, 0 },
		{ (bus - 2) << 8, 0x1002, 0x1478, 0, BRIDGE, PCI_EXP_TYPE_UPSTREAM,
		  PCI_EXP_DEVCAP2_ATOMIC_ROUTE, 0 },
		{ (bus - 1) << 8, 0x1002, 0x1479, 0, BRIDGE, PCI_EXP_TYPE_DOWNSTREAM,
		  PCI_EXP_DEVCAP2_ATOMIC_ROUTE, 0 },
	};
	unsigned count = bus >= 3 && !gpu->is_apu ? 3 : 1; /* the switch needs two bus numbers */

	for (unsigned i = 0; i < count; i++)
		add_function(path, gpu->domain, &bridges[i]);
}

static void add_drm_minor(const char *device, const char *prefix, unsigned number)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/drm/%s%u", device, prefix, number);
	tree_link(device, "%s/device", path);
	tree_link(path, "/sys/class/drm/%s%u", prefix, number);
	tree_link(path, "/sys/dev/char/%d:%u", DRM_MAJOR, number);
}

/* The files do not change, so they show an idle machine. */
static void write_memory_sizes(const char *path, const struct gpu *gpu)
{
	tree_number(gpu->own_bytes, path, "mem_info_vram_total");
	tree_number(visible_bytes_of(gpu), path, "mem_info_vis_vram_total");
	tree_number(gpu->gtt_bytes, path, "mem_info_gtt_total");
	tree_number(0, path, "mem_info_vram_used");
	tree_number(0, path, "mem_info_vis_vram_used");
	tree_number(0, path, "mem_info_gtt_used");
}

void pci_write(const struct gpu *gpu, unsigned index)
{
	const struct function function = {
		.location = gpu->location,
		.vendor = 0x1002,
		.device = gpu->device_id,
		.revision = gpu->revision,
		.class = 0x030000,
		.port_type = PCI_EXP_TYPE_LEG_END,
		.capabilities = gpu->is_apu ? 0 : COMPLETER,
		.control = gpu->is_apu ? 0 : PCI_EXP_DEVCTL2_ATOMIC_REQ,
	};
	char path[128], uevent[128];

	snprintf(path, sizeof(path), "/sys/devices/pci%04x:00", gpu->domain);
	add_bridges(path, gpu, index);
	snprintf(uevent, sizeof(uevent), "DRIVER=amdgpu\nPCI_SLOT_NAME=%s\n",
		 add_function(path, gpu->domain, &function));
	tree_text(uevent, "%s/uevent", path);
	write_hex(path, "revision", 2, gpu->revision);
	write_hex(path, "subsystem_vendor", 4, function.vendor);
	write_hex(path, "subsystem_device", 4, 0);
	write_memory_sizes(path, gpu);
	tree_link("/sys/bus/pci", "%s/subsystem", path);
	/* libdrm tells GPUs apart by their card. */
	add_drm_minor(path, "card", index);
	add_drm_minor(path, "renderD", gpu->render_minor);
}
