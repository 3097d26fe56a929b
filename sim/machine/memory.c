/*
 * How much memory the machine has, and how each kernel shares it out (Linux: ttm/ttm_device.c,
 * amdgpu/amdgpu_ttm.c, amdgpu_amdkfd.c and amdgpu_amdkfd_gpuvm.c).
 *
 * An APU has a carve-out, which the firmware hides from Linux, and reaches ordinary RAM as GTT.
 * Which of the two stands behind its VRAM depends on the kernel.
 */
#include "machine/topology.h"

#define MIB (1ULL << 20)
#define SYSTEM_RESERVE (1536 * MIB)	    /* AMDGPU_RESERVE_MEM_LIMIT */
#define LEAST_GTT_OF_LINUX_6_1 (3072 * MIB) /* AMDGPU_DEFAULT_GTT_SIZE_MB */

static uint64_t bank_bytes(const struct node *node)
{
	return property(&node->bank, "size_in_bytes");
}

static uint64_t round_to_pages(const struct machine *machine, uint64_t bytes)
{
	return bytes & ~(host_page_of(machine) - 1);
}

static unsigned cpu_nodes_of(const struct topology *topology)
{
	return topology->node_count - topology->gpu_count;
}

static bool has_carve_out(const struct node *node)
{
	return node->target && node->target->is_apu && node->target->card.vram_mib;
}

/* An APU's bank has a size only if a copied topology states one. An option sets that aside. */
static void forget_stated_banks(struct topology *topology)
{
	FOR_EACH_NODE(node, topology)
		if (node->target && node->target->is_apu)
			property_set(&node->bank, "size_in_bytes", 0);
}

void topology_set_ram(struct topology *topology, uint64_t bytes)
{
	FOR_EACH_NODE(node, topology)
		if (!node->target)
			property_set(&node->bank, "size_in_bytes", bytes / cpu_nodes_of(topology));
	forget_stated_banks(topology);
}

void topology_set_ttm_limit(struct topology *topology, uint64_t bytes)
{
	topology->ttm_limit = bytes;
	forget_stated_banks(topology);
}

bool topology_set_carve_out(struct topology *topology, uint64_t bytes)
{
	bool found = false;

	FOR_EACH_NODE(node, topology) {
		if (has_carve_out(node)) {
			node->carve_out = bytes;
			found = true;
		}
	}
	forget_stated_banks(topology);
	return found;
}

/* A copy does not say what its figure is. TTM's limit is half of the RAM or, if raised, more. */
static bool states_gtt(const struct node *node, const struct machine *machine)
{
	return !has_carve_out(node) ||
	       (bank_bytes(node) >= round_to_pages(machine, machine->system_bytes / 2) &&
		bank_bytes(node) < machine->system_bytes);
}

static uint64_t ttm_limit_of(const struct topology *topology, const struct machine *machine)
{
	FOR_EACH_NODE(node, topology)
		if (node->target && node->target->is_apu && bank_bytes(node) &&
		    states_gtt(node, machine))
			return bank_bytes(node) *
			       (has_carve_out(node) ? 1 : cpu_nodes_of(topology));
	return topology->ttm_limit ? topology->ttm_limit : machine->system_bytes / 2;
}

void memory_set_limits(const struct topology *topology, struct machine *machine)
{
	uint64_t ram = 0, most;

	FOR_EACH_NODE(node, topology)
		ram += node->target ? 0 : bank_bytes(node);
	machine->system_bytes = ram;
	machine->ttm_limit = round_to_pages(machine, ttm_limit_of(topology, machine));
	if (machine->kfd_minor == LINUX_6_1) {
		machine->resident_limit = ram - ram / 16;
		machine->gtt_limit = ram / 2 - ram / 8;
		return;
	}
	most = ram - ram / 64;
	machine->resident_limit = most < 2 * SYSTEM_RESERVE ? most / 2 : most - SYSTEM_RESERVE;
	machine->gtt_limit = machine->ttm_limit;
}

static uint64_t gtt_bytes_of(const struct node *node, const struct machine *machine)
{
	uint64_t ram = machine->system_bytes, bytes = machine->ttm_limit;

	if (machine->kfd_minor == LINUX_6_1)
		bytes = ram / 2 > LEAST_GTT_OF_LINUX_6_1 ? ram / 2 : LEAST_GTT_OF_LINUX_6_1;
	return node->target->is_apu && bytes > ram ? ram : bytes;
}

static bool prefers_gtt(const struct gpu *gpu, const struct machine *machine)
{
	if (machine->kfd_minor == LINUX_7_3)
		return gpu->own_bytes < gpu->gtt_bytes;
	return machine->kfd_minor == LINUX_6_12 || !gpu->own_bytes;
}

static void size_apu(struct gpu *gpu, struct node *node, const struct topology *topology,
		     const struct machine *machine)
{
	uint64_t bytes = bank_bytes(node);

	gpu->own_bytes = node->carve_out;
	gpu->vram_is_gtt = bytes ? states_gtt(node, machine) : prefers_gtt(gpu, machine);
	if (bytes && !gpu->vram_is_gtt)
		gpu->own_bytes = bytes;
	if (bytes)
		return;
	if (!gpu->vram_is_gtt)
		bytes = gpu->own_bytes;
	else /* An MI300A has the share of its own socket. */
		bytes = machine->ttm_limit / (has_carve_out(node) ? 1 : cpu_nodes_of(topology));
	property_set(&node->bank, "size_in_bytes", round_to_pages(machine, bytes));
}

void memory_size_gpu(struct gpu *gpu, struct node *node, const struct topology *topology,
		     const struct machine *machine)
{
	gpu->gtt_bytes = gtt_bytes_of(node, machine);
	if (node->target->is_apu)
		size_apu(gpu, node, topology, machine);
	else
		gpu->own_bytes = bank_bytes(node);
	gpu->vram_bytes = bank_bytes(node);
}
