/* Reads the KFD topology from sysfs. Links and caches are read only when somebody asks. */
#include "kfd/topology.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kfd/driver.h"
#include "kfd/host_limits.h"
#include "kfd/sysfs.h"

#define NODES "/sys/devices/virtual/kfd/kfd/topology/nodes"
#define MAX_ENTRIES 65536 /* of any list; far beyond a real machine */

/* Linux, include/uapi/linux/kfd_sysfs.h. */
enum {
	HEAP_PUBLIC_VRAM = 1
};
enum {
	CACHE_FOR_INSTRUCTIONS = 1 << 1,
	CACHE_OF_COMPUTE_UNIT = 1 << 3
};
enum {
	LINK_FLAGS_VALID = 1 << 0,
	LINK_NOT_COHERENT = 1 << 1,
	LINK_NO_ATOMICS_32 = 1 << 2,
	LINK_NO_ATOMICS_64 = 1 << 3,
	LINK_NO_PEER_DMA = 1 << 4,
};
#define FIRMWARE_VERSION_MASK 0x3ff /* gfx900 adds 32768 */

static struct kfd_node *nodes;
static size_t node_count;

static uint32_t number(const struct sysfs_text *file, const char *key)
{
	return (uint32_t)sysfs_property(file, key);
}

static uint32_t list_length(const struct sysfs_text *file, const char *key)
{
	uint64_t length = sysfs_property(file, key);

	return length < MAX_ENTRIES ? (uint32_t)length : MAX_ENTRIES;
}

static uint32_t quotient(uint32_t total, uint32_t per_part)
{
	return per_part ? total / per_part : 0;
}

static void parse_gpu(struct kfd_node *node, const struct sysfs_text *file)
{
	node->version = number(file, "gfx_target_version");
	node->device_id = number(file, "device_id");
	node->pci_domain = number(file, "domain");
	node->pci_location = number(file, "location_id");
	node->render_minor = number(file, "drm_render_minor");
	node->unique_id = sysfs_property(file, "unique_id");
	node->hive_id = sysfs_property(file, "hive_id");
	node->clock_mhz = number(file, "max_engine_clk_fcompute");

	node->simds_per_cu = number(file, "simd_per_cu");
	node->cus = quotient(number(file, "simd_count"), node->simds_per_cu);
	node->waves_per_cu = node->simds_per_cu * number(file, "max_waves_per_simd");
	node->wavefront_size = number(file, "wave_front_size");
	node->lds_size = number(file, "lds_size_in_kb") * 1024;
	node->arrays_per_engine = number(file, "simd_arrays_per_engine");
	node->engines = quotient(number(file, "array_count"), node->arrays_per_engine);
	node->xccs = number(file, "num_xcc");
	if (!node->xccs)
		node->xccs = 1;
	node->scratch_slots_per_cu = number(file, "max_slots_scratch_cu");
	node->has_gws = number(file, "num_gws");

	node->sdma_engines = number(file, "num_sdma_engines");
	node->sdma_xgmi_engines = number(file, "num_sdma_xgmi_engines");
	node->listed_firmware = number(file, "fw_version");
	node->firmware = node->listed_firmware & FIRMWARE_VERSION_MASK;
	node->sdma_firmware = number(file, "sdma_fw_version") & FIRMWARE_VERSION_MASK;
	node->save_area_size = number(file, "cwsr_size");
	node->control_stack_size = number(file, "ctl_stack_size");
}

/* The driver gives a node one bank. A CPU node without memory has none. */
static int read_memory_bank(struct kfd_node *node)
{
	struct sysfs_text file;
	int error = sysfs_read(&file, NODES "/%u/mem_banks/0/properties", node->number);

	node->memory_size = sysfs_property(&file, "size_in_bytes");
	node->memory_width = number(&file, "width");
	node->memory_clock_mhz = number(&file, "mem_clk_max");
	node->has_large_bar = number(&file, "heap_type") == HEAP_PUBLIC_VRAM;
	return sysfs_has_failed(error) ? error : 0;
}

static int read_node(struct kfd_node *node)
{
	struct sysfs_text id, file;
	int error = sysfs_read(&id, NODES "/%u/gpu_id", node->number);

	if (!error)
		error = sysfs_read(&file, NODES "/%u/properties", node->number);
	if (error)
		return error;

	node->gpu_id = (uint32_t)strtoul(id.text, NULL, 10);
	node->capability = number(&file, "capability");
	node->debug_properties = number(&file, "debug_prop");
	node->cache_count = list_length(&file, "caches_count");
	node->io_link_count = list_length(&file, "io_links_count");
	node->p2p_link_count = list_length(&file, "p2p_links_count");
	node->cpu_cores = number(&file, "cpu_cores_count");
	node->clock_mhz = number(&file, "max_engine_clk_ccompute");
	if (node->gpu_id)
		parse_gpu(node, &file);
	return read_memory_bank(node);
}

/* Nodes are numbered without gaps. A GPU that a container may not use answers EPERM. */
static int read_nodes(void)
{
	for (; node_count < MAX_ENTRIES; node_count++) {
		struct kfd_node node = { .number = (uint32_t)node_count };

		node.read_error = read_node(&node);
		if (node.read_error == -ENOENT && node_count > 0)
			break;
		if (node.read_error && node.read_error != -EPERM)
			return node.read_error;

		struct kfd_node *grown = reallocarray(nodes, node_count + 1, sizeof(node));

		if (!grown)
			return -ENOMEM;
		nodes = grown;
		nodes[node_count] = node;
	}
	return 0;
}

int kfd_topology_read(void)
{
	if (nodes)
		return 0;

	int error = read_nodes();

	if (!error)
		return 0;
	error = kfd_fail(-error, "cannot read " NODES "/%zu: %s\n%s", node_count, strerror(-error),
			 remedy_for_files(-error, "Check that /sys is mounted"));
	free(nodes);
	nodes = NULL;
	node_count = 0;
	return error;
}

size_t kfd_node_count(void)
{
	return node_count;
}

const struct kfd_node *kfd_node_at(size_t number)
{
	return &nodes[number];
}

/* Returns false for a link that cannot carry data. Without valid flags, a link can do it all. */
static bool parse_link(struct kfd_link *link, const struct sysfs_text *file)
{
	uint32_t flags = number(file, "flags");

	if (!(flags & LINK_FLAGS_VALID))
		flags = 0;
	*link = (struct kfd_link){
		.to = number(file, "node_to"),
		.type = number(file, "type"),
		.weight = number(file, "weight"),
		.min_latency = number(file, "min_latency"),
		.max_latency = number(file, "max_latency"),
		.min_bandwidth = number(file, "min_bandwidth"),
		.max_bandwidth = number(file, "max_bandwidth"),
		.sdma_engines = number(file, "recommended_sdma_engine_id_mask"),
		.has_atomics_32 = !(flags & LINK_NO_ATOMICS_32),
		.has_atomics_64 = !(flags & LINK_NO_ATOMICS_64),
		.is_coherent = !(flags & LINK_NOT_COHERENT),
	};
	return !(flags & LINK_NO_PEER_DMA);
}

static int fail_to_read(const struct kfd_node *node, const char *what, int error)
{
	return kfd_fail(-error, "cannot read the %s of " NODES "/%u: %s", what, node->number,
			strerror(-error));
}

/* The direct links come first. Returns 1 for one that can be used, 0 for another, or an error. */
static int read_link(const struct kfd_node *node, uint32_t index, struct kfd_link *link)
{
	bool is_direct = index < node->io_link_count;
	struct sysfs_text file;
	int error = sysfs_read(&file, NODES "/%u/%s_links/%u/properties", node->number,
			       is_direct ? "io" : "p2p",
			       is_direct ? index : index - node->io_link_count);

	if (error)
		return sysfs_has_failed(error) ? fail_to_read(node, "links", error) : 0;
	return parse_link(link, &file);
}

int kfd_read_links(const struct kfd_node *node, struct kfd_link **links, size_t *count)
{
	uint32_t total = node->io_link_count + node->p2p_link_count;

	*count = 0;
	*links = calloc(total + 1, sizeof(**links));
	if (!*links)
		return fail_to_read(node, "links", -ENOMEM);
	for (uint32_t i = 0; i < total; i++) {
		int found = read_link(node, i, *links + *count);

		if (found < 0)
			return found;
		*count += (size_t)found;
	}
	return 0;
}

int kfd_read_host_link(const struct kfd_node *gpu, struct kfd_link *link)
{
	for (uint32_t i = 0; i < gpu->io_link_count; i++) {
		int found = read_link(gpu, i, link);

		if (found < 0)
			return found;
		if (found && link->to < node_count && !nodes[link->to].gpu_id &&
		    !nodes[link->to].read_error)
			return 0;
	}
	*link = (struct kfd_link){ 0 };
	return 0;
}

int kfd_read_gpu_caches(const struct kfd_node *node, struct kfd_cache **caches, size_t *count)
{
	struct sysfs_text file;

	*count = 0;
	*caches = calloc(node->cache_count + 1, sizeof(**caches));
	if (!*caches)
		return fail_to_read(node, "caches", -ENOMEM);
	for (uint32_t i = 0; i < node->cache_count; i++) {
		int error = sysfs_read(&file, NODES "/%u/caches/%u/properties", node->number, i);
		uint32_t type = number(&file, "type");

		if (sysfs_has_failed(error))
			return fail_to_read(node, "caches", error);
		if ((type & CACHE_OF_COMPUTE_UNIT) && !(type & CACHE_FOR_INSTRUCTIONS))
			(*caches)[(*count)++] = (struct kfd_cache){
				.level = number(&file, "level"),
				.size_kib = number(&file, "size"),
				.line_size = number(&file, "cache_line_size"),
			};
	}
	return 0;
}
