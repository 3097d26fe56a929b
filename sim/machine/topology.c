/*
 * Builds KFD's topology from the target rows, and alters it as the options ask. The keys are those
 * of Linux's amdkfd/kfd_topology.c.
 */
#include "machine/topology.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MIB (1ULL << 20)
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* Linux, amdkfd/kfd_crat.h and uapi kfd_sysfs.h. */
enum {
	HEAP_PUBLIC = 1,
	HEAP_PRIVATE = 2,
	CACHE_DATA = 9,
	CACHE_INSTRUCTION = 10,
	CAPABILITY_DEBUGGER = 0x200f8000,
	CAPABILITY_SVM = 0x08000000,
	AMD_VENDOR = 0x1002,
	FIRST_RENDER_MINOR = 128,
};
#define CAPABILITY_QUEUE_RESET 0x80000000U
#define FIRST_SIMD_ID 0x80001000U

struct pair {
	const char *key;
	uint64_t value;
};

static unsigned position_of(const struct properties *properties, const char *key)
{
	unsigned i = 0;

	while (i < properties->count && strcmp(properties->items[i].key, key) != 0)
		i++;
	return i;
}

uint64_t property(const struct properties *properties, const char *key)
{
	unsigned i = position_of(properties, key);

	return i < properties->count ? properties->items[i].value : 0;
}

bool has_property(const struct properties *properties, const char *key)
{
	return position_of(properties, key) < properties->count;
}

void property_set(struct properties *properties, const char *key, uint64_t value)
{
	unsigned i = position_of(properties, key);

	if (i == MAX_PROPERTIES)
		return;
	if (i == properties->count)
		snprintf(properties->items[properties->count++].key, MAX_KEY, "%s", key);
	properties->items[i].value = value;
}

static void property_remove(struct properties *properties, const char *key)
{
	unsigned i = position_of(properties, key);

	if (i == properties->count)
		return;
	properties->count--;
	memmove(&properties->items[i], &properties->items[i + 1],
		(properties->count - i) * sizeof(properties->items[0]));
}

static void set_all(struct properties *properties, const struct pair *pairs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		property_set(properties, pairs[i].key, pairs[i].value);
}

static void set_bank(struct node *node, unsigned heap, uint64_t bytes, unsigned bits, unsigned mhz)
{
	const struct pair pairs[] = {
		{ "heap_type", heap }, { "size_in_bytes", bytes }, { "flags", 0 },
		{ "width", bits },     { "mem_clk_max", mhz },
	};

	set_all(&node->bank, pairs, COUNT(pairs));
}

static struct node *add_node(struct topology *topology)
{
	static const char *const keys[] = {
		"cpu_cores_count",
		"simd_count",
		"mem_banks_count",
		"caches_count",
		"io_links_count",
		"p2p_links_count",
		"cpu_core_id_base",
		"simd_id_base",
		"max_waves_per_simd",
		"lds_size_in_kb",
		"gds_size_in_kb",
		"num_gws",
		"wave_front_size",
		"array_count",
		"simd_arrays_per_engine",
		"cu_per_simd_array",
		"simd_per_cu",
		"max_slots_scratch_cu",
		"gfx_target_version",
		"vendor_id",
		"device_id",
		"location_id",
		"domain",
		"drm_render_minor",
		"hive_id",
		"num_sdma_engines",
		"num_sdma_xgmi_engines",
		"num_sdma_queues_per_engine",
		"num_cp_queues",
	};
	struct node *node = &topology->nodes[topology->node_count++];

	for (size_t i = 0; i < COUNT(keys); i++)
		property_set(&node->properties, keys[i], 0);
	return node;
}

struct node *topology_add_cpu(struct topology *topology)
{
	struct node *node = add_node(topology);

	property_set(&node->properties, "cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN));
	property_set(&node->properties, "max_engine_clk_ccompute", 3000);
	set_bank(node, 0, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), 64, 3200);
	return node;
}

static void add_cache(struct node *node, unsigned level, unsigned type)
{
	const struct card *card = &node->target->card;
	const struct pair pairs[] = {
		{ "processor_id_low", property(&node->properties, "simd_id_base") },
		{ "level", level },
		{ "size", type == CACHE_DATA ? card->cache_kib[level - 1] : 32 },
		{ "cache_line_size", card->cache_line },
		{ "cache_lines_per_tag", 0 },
		{ "association", 0 },
		{ "latency", 0 },
		{ "type", type },
	};

	set_all(&node->caches[node->cache_count++], pairs, COUNT(pairs));
}

/* As in the kernel, 16 bits that say nothing about the GPU's position. Distinct for each index. */
static uint32_t hashed_gpu_id(unsigned index)
{
	return 1024 + (47000 + index * 24421) % 64000;
}

/* Programs select a GPU by a prefix of this, so even the first digits differ. */
static uint64_t made_up_serial(unsigned index)
{
	return (index + 1ULL) * 0x9e3779b97f4a7c15;
}

struct node *topology_add_gpu(struct topology *topology, const struct target *target)
{
	const struct family *family = target->family;
	const struct card *card = &target->card;
	unsigned index = topology->gpu_count++;
	unsigned arrays = card->has_one_array ? 1 : family->arrays_per_engine;
	const struct pair pairs[] = {
		{ "simd_count", (uint64_t)card->compute_units * family->simds_per_unit },
		{ "simd_id_base", FIRST_SIMD_ID + index * 512 },
		{ "max_waves_per_simd", card->waves_per_simd },
		{ "lds_size_in_kb", family->lds_kib },
		{ "num_gws", card->lacks_gws ? 0 : family->gws_resources },
		{ "wave_front_size", family->wave_size },
		{ "array_count", (uint64_t)card->engines * arrays },
		{ "simd_arrays_per_engine", arrays },
		{ "cu_per_simd_array", card->units_per_array },
		{ "simd_per_cu", family->simds_per_unit },
		{ "max_slots_scratch_cu", 32 },
		{ "gfx_target_version", target->version },
		{ "vendor_id", AMD_VENDOR },
		{ "device_id", card->device_id },
		{ "location_id", (3 + 3 * index) << 8 },
		{ "drm_render_minor", FIRST_RENDER_MINOR + index },
		{ "num_sdma_engines", card->sdma_engines },
		{ "num_sdma_xgmi_engines", card->sdma_xgmi_engines },
		{ "num_sdma_queues_per_engine", card->sdma_queues_per_engine },
		{ "num_cp_queues", card->hardware_queues },
		{ "max_engine_clk_fcompute", card->engine_mhz },
		{ "local_mem_size", 0 },
		{ "fw_version", card->firmware },
		{ "capability", card->capability },
		{ "capability2", 0 }, /* from later kernels: readers must skip unknown keys */
		{ "debug_prop", card->debug_properties },
		{ "sdma_fw_version", card->sdma_firmware },
		{ "unique_id", card->has_serial ? made_up_serial(index) : 0 },
		{ "num_xcc", card->xccs },
		{ "max_engine_clk_ccompute", 3000 },
	};
	struct node *node = add_node(topology);

	node->target = target;
	node->gpu_id = hashed_gpu_id(index);
	node->revision = card->revision;
	snprintf(node->name, sizeof(node->name), "%s", target->asic);
	set_all(&node->properties, pairs, COUNT(pairs));
	node->carve_out = target->is_apu ? card->vram_mib * MIB : 0;
	set_bank(node, HEAP_PUBLIC, target->is_apu ? 0 : card->vram_mib * MIB, card->memory_bits,
		 card->memory_mhz);
	add_cache(node, 1, CACHE_INSTRUCTION);
	for (unsigned level = 1; level <= 3 && card->cache_kib[level - 1]; level++)
		add_cache(node, level, CACHE_DATA);
	return node;
}

static bool has_large_bar(const struct node *node)
{
	return property(&node->bank, "heap_type") == HEAP_PUBLIC;
}

struct link *topology_new_link(struct topology *topology, unsigned from, unsigned to)
{
	bool to_gpu = topology->nodes[to].target;
	bool indirect = to_gpu && topology->nodes[from].target;
	const struct pair pairs[] = {
		{ "type", LINK_PCIE },
		{ "version_major", 0 },
		{ "version_minor", 0 },
		{ "node_from", from },
		{ "node_to", to },
		{ "weight", indirect ? 40 : 20 },
		{ "min_latency", 0 },
		{ "max_latency", 0 },
		{ "min_bandwidth", 0 },
		{ "max_bandwidth", 32000 },
		{ "recommended_transfer_size", 0 },
		{ "recommended_sdma_engine_id_mask", 0 },
		{ "flags", LINK_ENABLED | (to_gpu ? LINK_NON_COHERENT : 0) },
	};
	struct link *link = &topology->nodes[from].links[to];

	link->exists = true;
	link->indirect = indirect;
	set_all(&link->properties, pairs, COUNT(pairs));
	return link;
}

static void add_pcie_link(struct topology *topology, unsigned from, unsigned to)
{
	if (!topology->nodes[from].links[to].exists &&
	    (!topology->nodes[to].target || has_large_bar(&topology->nodes[to])))
		topology_new_link(topology, from, to);
}

/* Linux, kfd_fill_gpu_direct_io_link_to_cpu. */
static void add_host_link(struct topology *topology, unsigned from, unsigned to,
			  const struct target *target)
{
	static const struct pair inside_a_socket[] = {
		{ "type", LINK_XGMI },	     { "weight", 13 },		{ "min_bandwidth", 819200 },
		{ "max_bandwidth", 819200 }, { "flags", LINK_ENABLED },
	};

	if (target->xgmi_to_host)
		set_all(&topology_new_link(topology, from, to)->properties, inside_a_socket,
			COUNT(inside_a_socket));
	else
		add_pcie_link(topology, from, to);
}

static const struct link *link_to_cpu(const struct topology *topology, const struct node *node)
{
	for (unsigned to = 0; to < topology->node_count; to++)
		if (!topology->nodes[to].target && node->links[to].exists &&
		    !node->links[to].indirect)
			return &node->links[to];
	return NULL;
}

void topology_link(struct topology *topology)
{
	unsigned cpu = 0, added[MAX_NODES], count = 0;

	while (topology->nodes[cpu].target)
		cpu++;
	for (unsigned gpu = 0; gpu < topology->node_count; gpu++) {
		if (!topology->nodes[gpu].target)
			continue;
		if (link_to_cpu(topology, &topology->nodes[gpu]))
			continue;
		topology->nodes[gpu].links[cpu].exists = false;
		add_host_link(topology, gpu, cpu, topology->nodes[gpu].target);
		add_host_link(topology, cpu, gpu, topology->nodes[gpu].target);
		for (unsigned i = 0; i < count; i++) {
			add_pcie_link(topology, gpu, added[i]);
			add_pcie_link(topology, added[i], gpu);
		}
		added[count++] = gpu;
	}
}

static bool is_pcie(const struct link *link)
{
	return link->exists && property(&link->properties, "type") != LINK_XGMI;
}

/* An APU's memory and atomics do not cross a real bus (Linux, amdgpu_device_init). */
static bool is_card(const struct node *node)
{
	return node->target && !node->target->is_apu;
}

void topology_shrink_bars(struct topology *topology)
{
	for (unsigned gpu = 0; gpu < topology->node_count; gpu++) {
		if (!is_card(&topology->nodes[gpu]))
			continue;
		property_set(&topology->nodes[gpu].bank, "heap_type", HEAP_PRIVATE);
		for (unsigned from = 0; from < topology->node_count; from++)
			if (is_pcie(&topology->nodes[from].links[gpu]))
				topology->nodes[from].links[gpu].exists = false;
	}
}

void topology_drop_atomics(struct topology *topology)
{
	for (unsigned gpu = 0; gpu < topology->node_count; gpu++) {
		for (unsigned cpu = 0; cpu < topology->node_count; cpu++) {
			struct link *link = &topology->nodes[gpu].links[cpu];

			if (is_card(&topology->nodes[gpu]) && !topology->nodes[cpu].target &&
			    is_pcie(link))
				property_set(&link->properties, "flags",
					     LINK_ENABLED | LINK_NO_ATOMICS);
		}
	}
}

void topology_drop_svm(struct topology *topology)
{
	FOR_EACH_NODE(node, topology)
		if (node->target)
			property_set(&node->properties, "capability",
				     property(&node->properties, "capability") & ~CAPABILITY_SVM);
}

void topology_age_to_linux_6_1(struct topology *topology)
{
	static const char *const newer[] = { "capability2", "debug_prop", "cwsr_size",
					     "ctl_stack_size" };

	for (unsigned n = 0; n < topology->node_count; n++) {
		struct node *node = &topology->nodes[n];
		struct properties *properties = &node->properties;

		for (size_t i = 0; i < COUNT(newer); i++)
			property_remove(properties, newer[i]);
		if (property(properties, "num_xcc") == 1)
			property_remove(properties, "num_xcc");
		if (node->target)
			property_set(properties, "capability",
				     property(properties, "capability") & ~CAPABILITY_DEBUGGER);
		for (unsigned to = 0; to < topology->node_count; to++)
			property_remove(&node->links[to].properties,
					"recommended_sdma_engine_id_mask");
	}
}

/* The driver recommends engines only where a link has one in the other direction. */
static void recommend_host_engines(struct topology *topology, unsigned gpu)
{
	struct node *node = &topology->nodes[gpu];
	uint64_t mask = (1ULL << property(&node->properties, "num_sdma_engines")) - 1;

	for (unsigned to = 0; to < topology->node_count; to++) {
		struct link *out = &node->links[to], *in = &topology->nodes[to].links[gpu];

		if (topology->nodes[to].target || !out->exists || out->indirect || !in->exists ||
		    property(&out->properties, "recommended_sdma_engine_id_mask"))
			continue;
		property_set(&out->properties, "recommended_sdma_engine_id_mask", mask);
		property_set(&in->properties, "recommended_sdma_engine_id_mask", mask);
	}
}

void topology_advance_to_linux_7_3(struct topology *topology)
{
	for (unsigned n = 0; n < topology->node_count; n++) {
		struct node *node = &topology->nodes[n];
		struct properties *properties = &node->properties;

		if (!node->target)
			continue;
		recommend_host_engines(topology, n);
		if (node->target->resets_queues)
			property_set(properties, "capability",
				     property(properties, "capability") | CAPABILITY_QUEUE_RESET);
	}
}

static uint32_t round_up(uint32_t bytes, uint32_t unit)
{
	return (bytes + unit - 1) / unit * unit;
}

static uint32_t save_bytes_for(const struct gpu *gpu, const struct family *family,
			       uint32_t vgpr_bytes, uint32_t page)
{
	enum {
		SGPRS = 0x4000,
		HWREGS = 0x1000
	};
	uint32_t unit_bytes = vgpr_bytes + SGPRS + family->lds_kib * 1024 + HWREGS;

	return round_up(gpu->stack_bytes + gpu->compute_units / gpu->xccs * unit_bytes, page);
}

/* Linux, kfd_queue_ctx_save_restore_size. A topology that states the sizes is believed. */
static void size_save_area(struct gpu *gpu, const struct node *node, const struct machine *machine)
{
	enum {
		HEADER = 40,
		TERMINATOR = 8
	};
	const struct target *target = node->target;
	const struct family *family = target->family;
	uint32_t page = host_page_of(machine);
	uint32_t stack_unit = machine->kfd_minor == LINUX_7_3 ? PAGE : page;
	unsigned waves = gpu->compute_units / gpu->xccs * family->saved_waves_per_unit;
	unsigned limit = gpu->engines / gpu->xccs * family->saved_waves_per_engine;

	if (limit && waves > limit)
		waves = limit;
	gpu->debug_bytes = round_up(waves * 32, 64);
	gpu->stack_bytes = property(&node->properties, "ctl_stack_size");
	gpu->full_save_bytes = gpu->save_bytes = property(&node->properties, "cwsr_size");
	if (gpu->stack_bytes && gpu->save_bytes)
		return;
	gpu->stack_bytes =
		round_up(HEADER + waves * family->stack_bytes_per_wave + TERMINATOR, stack_unit);
	if (family->most_stack_bytes && gpu->stack_bytes > family->most_stack_bytes)
		gpu->stack_bytes = family->most_stack_bytes;
	gpu->full_save_bytes = gpu->save_bytes =
		save_bytes_for(gpu, family, target->vgpr_bytes_per_unit, page);
	if (machine->small_save_area && target->mistaken_vgpr_bytes)
		gpu->save_bytes = save_bytes_for(gpu, family, target->mistaken_vgpr_bytes, page);
}

/* AMD's runtime lets a link's recommendation of a host-facing engine stand. */
static bool needs_xgmi_engine(const struct gpu *gpu, const struct link *link)
{
	uint64_t recommended = property(&link->properties, "recommended_sdma_engine_id_mask");

	return gpu->sdma_xgmi_engines && !(recommended & ((1ULL << gpu->sdma_engines) - 1));
}

static void find_peers(struct gpu *gpu, const struct topology *topology, const struct node *node)
{
	uint64_t hive = property(&node->properties, "hive_id");
	unsigned index = 0;

	for (unsigned n = 0; n < topology->node_count; n++) {
		const struct node *other = &topology->nodes[n];
		bool in_hive = hive && hive == property(&other->properties, "hive_id");

		if (!other->target)
			continue;
		if (other == node || node->links[n].exists || in_hive)
			gpu->peers |= 1ULL << index;
		if (other != node && in_hive && needs_xgmi_engine(gpu, &node->links[n]))
			gpu->xgmi_peers |= 1ULL << index;
		index++;
	}
}

static void describe_gpu(struct gpu *gpu, const struct topology *topology, const struct node *node)
{
	const struct properties *properties = &node->properties;
	unsigned simds = property(properties, "simd_per_cu");
	unsigned arrays = property(properties, "simd_arrays_per_engine");
	unsigned xccs = property(properties, "num_xcc");

	gpu->gpu_id = node->gpu_id;
	gpu->version = property(properties, "gfx_target_version");
	gpu->render_minor = property(properties, "drm_render_minor");
	gpu->device_id = property(properties, "device_id");
	gpu->revision = node->revision;
	gpu->domain = property(properties, "domain");
	gpu->location = property(properties, "location_id");
	gpu->firmware = property(properties, "fw_version");
	gpu->capability = property(properties, "capability");
	gpu->debug_properties = property(properties, "debug_prop");
	gpu->compute_units = simds ? property(properties, "simd_count") / simds : 0;
	gpu->engines = arrays ? property(properties, "array_count") / arrays : 0;
	gpu->arrays_per_engine = arrays;
	gpu->xccs = xccs ? xccs : 1;
	gpu->waves_per_unit = simds * property(properties, "max_waves_per_simd");
	gpu->has_gws = property(properties, "num_gws");
	gpu->engine_mhz = property(properties, "max_engine_clk_fcompute");
	gpu->memory_mhz = property(&node->bank, "mem_clk_max");
	gpu->memory_bits = property(&node->bank, "width");
	gpu->sdma_engines = property(properties, "num_sdma_engines");
	gpu->sdma_xgmi_engines = property(properties, "num_sdma_xgmi_engines");
	gpu->sdma_queues_per_engine = property(properties, "num_sdma_queues_per_engine");
	gpu->is_apu = node->target->is_apu;
	find_peers(gpu, topology, node);
	gpu->large_bar = has_large_bar(node);
	gpu->pcie_atomics =
		!(property(&link_to_cpu(topology, node)->properties, "flags") & LINK_NO_ATOMICS);
}

/*
 * The stable release of 6.12 that corrected gfx1151's save area also began to state the sizes, and
 * AMD's runtime 7.2 needs them there. A machine with that GPU is given this release.
 */
static bool states_save_area(const struct topology *topology, const struct machine *machine)
{
	if (machine->kfd_minor == LINUX_6_12 && !machine->small_save_area)
		FOR_EACH_NODE(node, topology)
			if (node->target && node->target->mistaken_vgpr_bytes)
				return true;
	return machine->kfd_minor == LINUX_7_3;
}

void topology_finish(struct topology *topology, struct machine *machine)
{
	machine->node_count = topology->node_count;
	memory_set_limits(topology, machine);
	for (unsigned n = 0; n < topology->node_count; n++) {
		struct node *node = &topology->nodes[n];
		unsigned links[2] = { 0 };

		for (unsigned to = 0; to < topology->node_count; to++)
			links[node->links[to].indirect] += node->links[to].exists;
		property_set(&node->properties, "mem_banks_count", 1);
		property_set(&node->properties, "caches_count", node->cache_count);
		property_set(&node->properties, "io_links_count", links[0]);
		property_set(&node->properties, "p2p_links_count", links[1]);
		if (node->target) {
			struct gpu *gpu = &machine->gpus[machine->gpu_count++];

			describe_gpu(gpu, topology, node);
			memory_size_gpu(gpu, node, topology, machine);
			size_save_area(gpu, node, machine);
			if (states_save_area(topology, machine)) {
				property_set(&node->properties, "cwsr_size", gpu->save_bytes);
				property_set(&node->properties, "ctl_stack_size", gpu->stack_bytes);
			}
		}
	}
}
