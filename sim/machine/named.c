/*
 * Three real machines, with the figures that rocminfo printed on them. The serial numbers of the
 * five RX 7900 XTX are made up.
 */
#include "machine/topology.h"

#include <string.h>

#define MOST_CARDS 5

static const struct named_machine {
	const char *name;
	unsigned cpu_threads, cpu_mhz;
	uint64_t memory_kib;
	const char *target;
	bool no_atomics;
	struct {
		unsigned bus, mhz;
		uint64_t serial;
	} cards[MOST_CARDS];
} machines[] = {
	{ "radeon-pro-vii", 32, 5500, 131700300, "gfx906", false, { { 0x03, 1700, 0 } } },
	{ "rx7600xt-x2-no-atomics",
	  16,
	  3300,
	  65780988,
	  "gfx1102",
	  true,
	  { { 0x03, 2539, 0 }, { 0x06, 2493, 0 } } },
	{ "rx7900xtx-x5",
	  128,
	  2000,
	  263788012,
	  "gfx1100",
	  false,
	  { { 0xc3, 2526, 0xa1b2c3d4e5f60002 },
	    { 0x83, 2526, 0xa1b2c3d4e5f60003 },
	    { 0x48, 2526, 0xa1b2c3d4e5f60004 },
	    { 0x03, 2526, 0xa1b2c3d4e5f60005 },
	    { 0x06, 2526, 0xa1b2c3d4e5f60006 } } },
};

static void build(struct topology *topology, const struct named_machine *machine)
{
	struct node *cpu = topology_add_cpu(topology);

	property_set(&cpu->properties, "cpu_cores_count", machine->cpu_threads);
	property_set(&cpu->properties, "max_engine_clk_ccompute", machine->cpu_mhz);
	property_set(&cpu->bank, "size_in_bytes", machine->memory_kib * 1024);
	for (unsigned i = 0; i < MOST_CARDS && machine->cards[i].bus; i++) {
		struct node *gpu = topology_add_gpu(topology, target_named(machine->target));

		property_set(&gpu->properties, "location_id", machine->cards[i].bus << 8);
		property_set(&gpu->properties, "max_engine_clk_fcompute", machine->cards[i].mhz);
		property_set(&gpu->properties, "unique_id", machine->cards[i].serial);
	}
	topology_link(topology);
	if (machine->no_atomics)
		topology_drop_atomics(topology);
}

bool topology_of_name(struct topology *topology, const char *name)
{
	for (size_t i = 0; i < sizeof(machines) / sizeof(*machines); i++) {
		if (strcmp(machines[i].name, name) == 0) {
			build(topology, &machines[i]);
			return true;
		}
	}
	return false;
}
