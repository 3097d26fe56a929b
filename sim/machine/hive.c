/* Joins a machine's GPUs into one xGMI hive, with the links of Linux's amdkfd/kfd_topology.c. */
#include "machine/topology.h"

#include <stdio.h>

#define MOST_IN_HIVE 8
#define HIVE_ID 0x5151515151515151 /* made up */
#define XGMI_WEIGHT 15
#define XGMI_BANDWIDTH 50000 /* MB/s, as between two gfx90a */
#define MI300X_XGMI_ENGINES 14

/* On a full board of MI300X the driver recommends one engine for each pair. */
/* clang-format off */
static const uint8_t board_engines[MOST_IN_HIVE][MOST_IN_HIVE] = {
	{  0, 14, 12,  2,  4,  8, 10,  6 },
	{ 14,  0,  2, 10,  8,  4,  6, 12 },
	{ 10,  2,  0, 12, 14,  6,  4,  8 },
	{  2, 12, 10,  0,  6, 14,  8,  4 },
	{  4,  8, 14,  6,  0, 10, 12,  2 },
	{  8,  4,  6, 14, 12,  0,  2, 10 },
	{ 10,  6,  4,  8, 12,  2,  0, 14 },
	{  6, 12,  8,  4,  2, 10, 14,  0 },
};
/* clang-format on */

struct hive {
	struct topology *topology;
	unsigned count, nodes[MOST_IN_HIVE];
};

static uint64_t recommended_engines(const struct hive *hive, unsigned from, unsigned to)
{
	const struct properties *properties = &hive->topology->nodes[hive->nodes[from]].properties;
	unsigned host = property(properties, "num_sdma_engines");
	unsigned xgmi = property(properties, "num_sdma_xgmi_engines");

	if (hive->count == MOST_IN_HIVE && xgmi >= MI300X_XGMI_ENGINES)
		return 1ULL << board_engines[from][to];
	return xgmi ? ((1ULL << xgmi) - 1) << host : (1ULL << host) - 1;
}

static void add_xgmi_link(const struct hive *hive, unsigned from, unsigned to)
{
	struct link *link = topology_new_link(hive->topology, hive->nodes[from], hive->nodes[to]);
	struct properties *properties = &link->properties;

	link->indirect = false;
	property_set(properties, "type", LINK_XGMI);
	property_set(properties, "weight", XGMI_WEIGHT);
	property_set(properties, "min_bandwidth", XGMI_BANDWIDTH);
	property_set(properties, "max_bandwidth", XGMI_BANDWIDTH);
	property_set(properties, "recommended_sdma_engine_id_mask",
		     recommended_engines(hive, from, to));
	property_set(properties, "flags", LINK_ENABLED);
}

bool topology_join_hive(struct topology *topology)
{
	struct hive hive = { .topology = topology };
	const struct target *target = NULL;

	if (topology->gpu_count < 2 || topology->gpu_count > MOST_IN_HIVE) {
		fprintf(stderr,
			"hsalite-sim: --hive joins 2 to %d GPUs, and the machine has %u. Give one "
			"--gpu for each.\n",
			MOST_IN_HIVE, topology->gpu_count);
		return false;
	}
	for (unsigned n = 0; n < topology->node_count; n++) {
		const struct target *next = topology->nodes[n].target;

		if (!next)
			continue;
		if (!next->has_xgmi || (target && next != target)) {
			fprintf(stderr,
				"hsalite-sim: --hive cannot join GPU %u, a %s, which %s. Give GPUs "
				"of one target that has xGMI, such as gfx90a.\n",
				hive.count, next->name,
				next->has_xgmi ? "is unlike GPU 0" : "has no xGMI");
			return false;
		}
		target = next;
		hive.nodes[hive.count++] = n;
	}
	for (unsigned from = 0; from < hive.count; from++) {
		property_set(&topology->nodes[hive.nodes[from]].properties, "hive_id", HIVE_ID);
		for (unsigned to = 0; to < hive.count; to++)
			if (to != from)
				add_xgmi_link(&hive, from, to);
	}
	return true;
}
