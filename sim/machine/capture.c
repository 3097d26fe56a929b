/*
 * Reads a copy of a real machine's KFD topology. Copies are often partial, so each node starts from
 * its target's defaults and takes over what the copy has. Nodes are numbered anew, and links to
 * absent nodes are dropped. Nothing in the copy is trusted.
 */
#include "machine/topology.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAST_NODE 255	  /* the highest number looked for */
#define MOST_ENTRIES 4096 /* in a folder of caches or links */
#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

struct capture {
	const char *directory;
	struct topology *topology;
	int renumbered[LAST_NODE + 1]; /* -1: absent */
};

__attribute__((format(printf, 2, 3))) static bool refuse(const struct capture *capture,
							 const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "hsalite-sim: cannot use the topology in %s: ", capture->directory);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputs(".\n", stderr);
	return false;
}

/* The start of a node's file as a string, which the next call overwrites; NULL if it is absent. */
static char *read_file(const struct capture *capture, unsigned node, const char *name)
{
	static char text[8192];
	char path[PATH_MAX];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "%s/nodes/%u/%s", capture->directory, node, name);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	if (length < 0)
		return NULL;
	text[length] = '\0';
	return text;
}

/* Takes the lines that are a key and a decimal number, and skips the rest. */
static bool read_properties(const struct capture *capture, unsigned node, const char *name,
			    struct properties *properties)
{
	char *text = read_file(capture, node, name);

	if (!text)
		return false;
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
		size_t length = strspn(line, KEY_LETTERS);
		uint64_t value;
		char *end;

		if (!length || length >= MAX_KEY || line[length] != ' ')
			continue;
		line[length] = '\0';
		value = strtoull(line + length + 1, &end, 10);
		if (end != line + length + 1 && *end != ',')
			property_set(properties, line, value);
	}
	return true;
}

static bool read_entry(const struct capture *capture, unsigned node, const char *folder,
		       unsigned entry, struct properties *properties)
{
	char name[64];

	snprintf(name, sizeof(name), "%s/%u/properties", folder, entry);
	return entry < MOST_ENTRIES && read_properties(capture, node, name, properties);
}

/* A real node lists each instance of a cache. One of each kind is kept. */
static void read_caches(const struct capture *capture, unsigned number, struct node *node)
{
	struct properties cache = { 0 };

	for (unsigned entry = 0; read_entry(capture, number, "caches", entry, &cache); entry++) {
		bool known = false;

		if (entry == 0)
			node->cache_count = 0;
		for (unsigned i = 0; i < node->cache_count; i++)
			known |= property(&node->caches[i], "level") == property(&cache, "level") &&
				 property(&node->caches[i], "type") == property(&cache, "type");
		if (!known && node->cache_count < MAX_CACHES)
			node->caches[node->cache_count++] = cache;
	}
}

static void read_identity(const struct capture *capture, unsigned number, struct node *node)
{
	const char *text = read_file(capture, number, "gpu_id");
	uint64_t gpu_id = text ? strtoull(text, NULL, 10) : 0;

	if (gpu_id && gpu_id <= UINT16_MAX)
		node->gpu_id = gpu_id;
	text = read_file(capture, number, "name");
	if (text)
		snprintf(node->name, sizeof(node->name), "%.*s", (int)strspn(text, KEY_LETTERS " "),
			 text);
}

static bool check_gpu(const struct capture *capture, unsigned number, const struct node *node)
{
	static const struct {
		const char *key;
		uint64_t least, most;
	} limits[] = {
		{ "simd_per_cu", 1, 4 },	  { "simd_count", 4, 4096 },
		{ "max_waves_per_simd", 1, 64 },  { "simd_arrays_per_engine", 1, 4 },
		{ "array_count", 1, 256 },	  { "num_xcc", 1, 8 },
		{ "drm_render_minor", 128, 255 }, { "location_id", 0, UINT16_MAX },
		{ "domain", 0, UINT16_MAX },	  { "gfx_target_version", 1, 999999 },
	};
	const struct properties *properties = &node->properties;

	for (size_t i = 0; i < sizeof(limits) / sizeof(*limits); i++) {
		uint64_t value = property(properties, limits[i].key);

		if (value < limits[i].least || value > limits[i].most)
			return refuse(capture,
				      "node %u has %s %" PRIu64 ", outside %" PRIu64 " to %" PRIu64,
				      number, limits[i].key, value, limits[i].least,
				      limits[i].most);
	}
	if (property(properties, "array_count") <
	    property(properties, "simd_arrays_per_engine") * property(properties, "num_xcc"))
		return refuse(capture, "node %u lacks a shader engine for each XCC", number);
	for (const struct node *other = capture->topology->nodes; other < node; other++)
		if (other->target && (other->gpu_id == node->gpu_id ||
				      property(&other->properties, "drm_render_minor") ==
					      property(properties, "drm_render_minor")))
			return refuse(capture,
				      "node %u lacks a gpu_id and a render node of its own",
				      number);
	return true;
}

static const struct target *target_of(const struct properties *properties)
{
	uint64_t version = property(properties, "gfx_target_version");

	return version ? target_like(version)
		       : target_of_old_device(property(properties, "device_id"));
}

static struct node *start_node(struct capture *capture, unsigned number,
			       const struct properties *found)
{
	struct topology *topology = capture->topology;
	bool is_gpu = property(found, "simd_count"), is_cpu = property(found, "cpu_cores_count");

	if (topology->node_count == MAX_NODES - 1 || (is_gpu && topology->gpu_count == MAX_GPUS))
		refuse(capture, "it has more than %d GPUs or %d nodes", MAX_GPUS, MAX_NODES - 1);
	else if (is_gpu && is_cpu)
		refuse(capture, "node %u is an APU, and lacks a GPU node apart from the CPU's",
		       number);
	else if (!is_gpu)
		return topology_add_cpu(topology);
	else if (!target_of(found))
		refuse(capture,
		       "node %u lacks gfx_target_version, and device 0x%" PRIx64 " is unknown",
		       number, property(found, "device_id"));
	else
		return topology_add_gpu(topology, target_of(found));
	return NULL;
}

static bool read_node(struct capture *capture, unsigned number, const struct properties *found)
{
	struct node *node = start_node(capture, number, found);

	if (!node)
		return false;
	capture->renumbered[number] = (int)(node - capture->topology->nodes);
	for (unsigned i = 0; i < found->count; i++) {
		const char *key = found->items[i].key;
		bool blank_allowed = strcmp(key, "drm_render_minor") != 0 &&
				     strcmp(key, "gfx_target_version") != 0;

		if (found->items[i].value || blank_allowed)
			property_set(&node->properties, key, found->items[i].value);
	}
	read_entry(capture, number, "mem_banks", 0, &node->bank);
	if (!node->target)
		return true;
	read_identity(capture, number, node);
	read_caches(capture, number, node);
	return check_gpu(capture, number, node);
}

static void read_links(const struct capture *capture, unsigned number, bool indirect)
{
	const char *folder = indirect ? "p2p_links" : "io_links";
	int from = capture->renumbered[number];
	struct link link = { .exists = true, .indirect = indirect };

	for (unsigned i = 0; read_entry(capture, number, folder, i, &link.properties); i++) {
		uint64_t old = property(&link.properties, "node_to");
		int to = old <= LAST_NODE ? capture->renumbered[old] : -1;

		if (to < 0 || to == from)
			continue;
		property_set(&link.properties, "node_from", from);
		property_set(&link.properties, "node_to", to);
		capture->topology->nodes[from].links[to] = link;
	}
}

static bool check_runs(const struct capture *capture)
{
	uint64_t version = 0;

	for (unsigned n = 0; n < capture->topology->node_count; n++) {
		const struct node *node = &capture->topology->nodes[n];

		if (node->target && node->target->runs)
			return true;
		if (node->target)
			version = property(&node->properties, "gfx_target_version");
	}
	if (!version)
		return refuse(capture,
			      "it lacks a nodes/N/properties that describes a GPU; copy the "
			      "whole of /sys/class/kfd/kfd/topology");
	return refuse(capture,
		      "it lacks a GPU that the simulator can run: gfx%u%x%x is not among the "
		      "targets that --help lists",
		      (unsigned)(version / 10000), (unsigned)(version / 100 % 100),
		      (unsigned)(version % 100));
}

bool topology_of_directory(struct topology *topology, const char *directory)
{
	struct capture capture = { .directory = directory, .topology = topology };

	for (unsigned number = 0; number <= LAST_NODE; number++) {
		struct properties found = { 0 };

		capture.renumbered[number] = -1;
		if (read_properties(&capture, number, "properties", &found) && found.count) {
			if (!read_node(&capture, number, &found))
				return false;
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
	return check_runs(&capture);
}
