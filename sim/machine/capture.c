/*
 * Reads a copy of a real machine's KFD topology. Copies are often partial, so each node starts from
 * its target's defaults and takes over what the copy has. Nodes are numbered anew, and links to
 * absent nodes are dropped. Nothing in the copy is trusted.
 */
#include "machine/capture_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LAST_NODE 255	   /* the highest number that a node may have */
#define KEYS_ADDED_LATER 2 /* the sizes of the save area */
#define MOST_ENTRIES 4096  /* in a folder of banks, caches or links */

struct capture {
	const char *directory;
	struct topology *topology;
	int renumbered[LAST_NODE + 1]; /* -1: absent */
};

/* A file of properties as it was found. */
struct listing {
	char name[64];
	struct properties properties;
};

/* What the driver works from must fit its fields, and make sense. Other keys are only shown. */
struct limit {
	const char *key;
	uint64_t least, most;
};

static const struct limit gpu_limits[] = {
	{ "simd_per_cu", 1, 4 },
	{ "simd_count", 4, 4096 },
	{ "max_waves_per_simd", 1, 64 },
	{ "simd_arrays_per_engine", 1, 4 },
	{ "array_count", 1, 256 },
	{ "num_xcc", 1, 8 },
	{ "drm_render_minor", 128, 255 },
	{ "location_id", 0, UINT16_MAX },
	{ "domain", 0, UINT16_MAX },
	{ "device_id", 0, UINT16_MAX },
	{ "gfx_target_version", 1, 999999 },
	{ "num_sdma_engines", 0, 16 },
	{ "num_sdma_xgmi_engines", 0, 16 },
	{ "num_sdma_queues_per_engine", 0, 16 },
	{ "fw_version", 0, UINT32_MAX },
	{ "capability", 0, UINT32_MAX },
	{ "max_engine_clk_fcompute", 0, UINT32_MAX },
	{ "cwsr_size", 0, UINT32_MAX },
	{ "ctl_stack_size", 0, UINT32_MAX },
	{ 0 },
};

/* A bank's keys have never changed, so any other is a slip of the pen. */
static const struct limit bank_limits[] = {
	{ "heap_type", 0, 5 },	    { "size_in_bytes", 0, 1ULL << 56 }, { "flags", 0, UINT32_MAX },
	{ "width", 0, UINT32_MAX }, { "mem_clk_max", 0, UINT32_MAX },	{ 0 },
};

static const struct limit *limit_of(const struct limit *limits, const char *key)
{
	while (limits->key && strcmp(limits->key, key) != 0)
		limits++;
	return limits->key ? limits : NULL;
}

/* Old kernels give 0 for these, which leaves the default. */
static bool is_unknown(const char *key, uint64_t value)
{
	return !value &&
	       (strcmp(key, "drm_render_minor") == 0 || strcmp(key, "gfx_target_version") == 0);
}

static void take_over(const struct capture *capture, const struct listing *found,
		      const struct limit *limits, struct properties *properties)
{
	for (unsigned i = 0; i < found->properties.count; i++) {
		const char *key = found->properties.items[i].key;
		uint64_t value = found->properties.items[i].value;
		unsigned line = found->properties.items[i].line;
		const struct limit *limit = limits ? limit_of(limits, key) : NULL;

		if (is_unknown(key, value))
			continue;
		if (!limit && limits == bank_limits)
			capture_refuse(capture->directory,
				       "%s:%u: a memory bank has no %s; check the spelling",
				       found->name, line, key);
		if (limit && (value < limit->least || value > limit->most))
			capture_refuse(capture->directory,
				       "%s:%u: %s is %" PRIu64 "; choose from %" PRIu64
				       " to %" PRIu64,
				       found->name, line, key, value, limit->least, limit->most);
		property_set(properties, key, value);
		if (properties->count > MAX_PROPERTIES - KEYS_ADDED_LATER)
			capture_refuse(capture->directory,
				       "%s:%u: %s is one unknown key too many; remove some",
				       found->name, line, key);
	}
}

/* The entries of one of a node's folders, whose numbers may have gaps. */
struct entries {
	const char *directory;
	char folder[32];
	unsigned next, count;
};

static struct entries entries_of(const struct capture *capture, unsigned node, const char *folder)
{
	struct entries entries = { .directory = capture->directory };

	snprintf(entries.folder, sizeof(entries.folder), "nodes/%u/%s", node, folder);
	entries.count = capture_count(capture->directory, entries.folder, MOST_ENTRIES);
	return entries;
}

static bool next_entry(struct entries *entries, struct listing *found)
{
	while (entries->next < entries->count) {
		snprintf(found->name, sizeof(found->name), "%s/%u/properties", entries->folder,
			 entries->next++);
		if (capture_properties(entries->directory, found->name, &found->properties))
			return true;
	}
	return false;
}

static void read_bank(const struct capture *capture, unsigned number, struct node *node)
{
	struct entries entries = entries_of(capture, number, "mem_banks");
	struct listing found;

	if (next_entry(&entries, &found))
		take_over(capture, &found, bank_limits, &node->bank);
}

/* A real node lists each instance of a cache. One of each kind is kept. */
static void read_caches(const struct capture *capture, unsigned number, struct node *node)
{
	struct entries entries = entries_of(capture, number, "caches");
	struct listing found;
	unsigned count = 0;

	while (next_entry(&entries, &found)) {
		const struct properties *cache = &found.properties;
		bool known = false;

		for (unsigned i = 0; i < count; i++)
			known |= property(&node->caches[i], "level") == property(cache, "level") &&
				 property(&node->caches[i], "type") == property(cache, "type");
		if (known)
			continue;
		if (count == MAX_CACHES)
			capture_refuse(capture->directory,
				       "%s: a node has at most %d kinds of cache; remove some",
				       found.name, MAX_CACHES);
		node->caches[count++] = *cache;
		node->cache_count = count;
	}
}

static void read_identity(const struct capture *capture, unsigned number, struct node *node)
{
	const char *text;
	uint64_t gpu_id;
	char name[32];

	snprintf(name, sizeof(name), "nodes/%u/gpu_id", number);
	gpu_id = capture_number(capture->directory, name, UINT16_MAX);
	if (gpu_id)
		node->gpu_id = gpu_id;
	snprintf(name, sizeof(name), "nodes/%u/name", number);
	text = capture_line(capture->directory, name, sizeof(node->name) - 1);
	if (text)
		snprintf(node->name, sizeof(node->name), "%s", text);
}

static void check_gpu(const struct capture *capture, unsigned number, const struct node *node)
{
	const struct properties *properties = &node->properties;
	uint64_t save = property(properties, "cwsr_size");
	uint64_t stack = property(properties, "ctl_stack_size");

	if (property(properties, "array_count") <
	    property(properties, "simd_arrays_per_engine") * property(properties, "num_xcc"))
		capture_refuse(capture->directory, "node %u lacks a shader engine for each XCC",
			       number);
	if ((save || stack) && (!stack || save <= stack))
		capture_refuse(capture->directory,
			       "node %u needs a ctl_stack_size and a larger cwsr_size, or neither",
			       number);
	for (const struct node *other = capture->topology->nodes; other < node; other++)
		if (other->target && (other->gpu_id == node->gpu_id ||
				      property(&other->properties, "drm_render_minor") ==
					      property(properties, "drm_render_minor")))
			capture_refuse(capture->directory,
				       "node %u lacks a gpu_id and a render node of its own",
				       number);
}

static const struct target *target_of(const struct properties *properties)
{
	uint64_t version = property(properties, "gfx_target_version");

	return version ? target_like(version, property(properties, "device_id"))
		       : target_of_old_device(property(properties, "device_id"));
}

static struct node *start_node(struct capture *capture, unsigned number,
			       const struct properties *found)
{
	struct topology *topology = capture->topology;
	const char *copy = capture->directory;
	bool is_gpu = property(found, "simd_count"), is_cpu = property(found, "cpu_cores_count");

	if (topology->node_count == MAX_NODES - 1 || (is_gpu && topology->gpu_count == MAX_GPUS))
		capture_refuse(copy, "it has more than %d GPUs or %d nodes", MAX_GPUS,
			       MAX_NODES - 1);
	if (is_gpu && is_cpu)
		capture_refuse(copy, "node %u is an APU, and lacks a GPU node apart from the CPU's",
			       number);
	if (!is_gpu && !is_cpu && target_of(found))
		capture_refuse(copy, "node %u names a GPU, and lacks a simd_count above 0", number);
	if (!is_gpu)
		return topology_add_cpu(topology);
	if (!target_of(found))
		capture_refuse(copy,
			       "node %u lacks gfx_target_version, and device 0x%" PRIx64
			       " is unknown",
			       number, property(found, "device_id"));
	return topology_add_gpu(topology, target_of(found));
}

static void read_node(struct capture *capture, unsigned number, const struct listing *found)
{
	struct node *node = start_node(capture, number, &found->properties);

	capture->renumbered[number] = (int)(node - capture->topology->nodes);
	take_over(capture, found, node->target ? gpu_limits : NULL, &node->properties);
	read_bank(capture, number, node);
	if (!node->target)
		return;
	read_identity(capture, number, node);
	read_caches(capture, number, node);
	check_gpu(capture, number, node);
}

static void read_links(const struct capture *capture, unsigned number, bool indirect)
{
	struct entries entries = entries_of(capture, number, indirect ? "p2p_links" : "io_links");
	int from = capture->renumbered[number];
	struct listing found;

	while (next_entry(&entries, &found)) {
		uint64_t old = property(&found.properties, "node_to");
		int to = old <= LAST_NODE ? capture->renumbered[old] : -1;
		struct link *link;

		if (!has_property(&found.properties, "node_to"))
			capture_refuse(capture->directory,
				       "%s lacks node_to; add it, or remove the link", found.name);
		if (to < 0 || to == from)
			continue;
		link = &capture->topology->nodes[from].links[to];
		*link = (struct link){ .exists = true, .indirect = indirect };
		take_over(capture, &found, NULL, &link->properties);
		property_set(&link->properties, "node_from", from);
		property_set(&link->properties, "node_to", to);
	}
}

static void check_runs(const struct capture *capture)
{
	uint64_t version = 0;

	for (unsigned n = 0; n < capture->topology->node_count; n++) {
		const struct node *node = &capture->topology->nodes[n];

		if (node->target && node->target->runs)
			return;
		if (node->target)
			version = property(&node->properties, "gfx_target_version");
	}
	if (!version)
		capture_refuse(capture->directory,
			       "it lacks a nodes/N/properties that describes a GPU; copy the "
			       "whole of /sys/class/kfd/kfd/topology");
	capture_refuse(capture->directory,
		       "it lacks a GPU that the simulator can run: gfx%u%x%x is not among the "
		       "targets that --help lists",
		       (unsigned)(version / 10000), (unsigned)(version / 100 % 100),
		       (unsigned)(version % 100));
}

void topology_of_directory(struct topology *topology, const char *directory)
{
	struct capture capture = { .directory = directory, .topology = topology };
	unsigned count = capture_count(directory, "nodes", LAST_NODE + 1);

	for (unsigned number = 0; number <= LAST_NODE; number++) {
		struct listing found;

		capture.renumbered[number] = -1;
		snprintf(found.name, sizeof(found.name), "nodes/%u/properties", number);
		if (number < count &&
		    capture_properties(directory, found.name, &found.properties)) {
			read_node(&capture, number, &found);
		} else if (number == 0) {
			capture.renumbered[0] = 0;
			topology_add_cpu(topology);
		}
	}
	if (topology->node_count == topology->gpu_count)
		topology_add_cpu(topology);
	for (unsigned number = 0; number <= LAST_NODE; number++) {
		if (capture.renumbered[number] < 0)
			continue;
		read_links(&capture, number, true);
		read_links(&capture, number, false);
	}
	topology_link(topology);
	check_runs(&capture);
}
