/*
 * Machines that people own. The first three have the figures that rocminfo printed on them, but
 * for the serial numbers. docs/hsalite-sim.md says which figures of the others are real.
 */
#include "machine/topology.h"

#include <string.h>

#define MOST_CARDS 5
#define MIB (1ULL << 20)

static const struct named_machine {
	const char *name;
	unsigned cpu_threads, cpu_mhz;
	uint64_t memory_kib;
	unsigned carve_out_mib, ttm_limit_mib; /* 0 leaves the default */
	bool no_atomics;
	struct named_card {
		const char *target;
		unsigned bus, mhz;
		uint64_t serial;
	} cards[MOST_CARDS];
} machines[] = {
	{ "radeon-pro-vii", 32, 5500, 131700300, .cards = { { "gfx906", 0x03, 1700, 0 } } },
	{ "rx7600xt-x2-no-atomics", 16, 3300, 65780988, .no_atomics = true,
	  .cards = { { "gfx1102", 0x03, 2539, 0 }, { "gfx1102", 0x06, 2493, 0 } } },
	{ "rx7900xtx-x5", 128, 2000, 263788012,
	  .cards = { { "gfx1100", 0xc3, 2526, 0xa1b2c3d4e5f60002 },
		     { "gfx1100", 0x83, 2526, 0xa1b2c3d4e5f60003 },
		     { "gfx1100", 0x48, 2526, 0xa1b2c3d4e5f60004 },
		     { "gfx1100", 0x03, 2526, 0xa1b2c3d4e5f60005 },
		     { "gfx1100", 0x06, 2526, 0xa1b2c3d4e5f60006 } } },
	{ "strix-halo", 32, 5100, 131072000, .ttm_limit_mib = 122880,
	  .cards = { { "gfx1151", 0xc4, 2900, 0 } } },
	{ "radeon-780m-laptop", 16, 5100, 57361248, .carve_out_mib = 8192,
	  .cards = { { "gfx1103", 0xc6, 2799, 0 } } },
	{ "rx9070xt-and-ryzen", 32, 5700, 64880640,
	  .cards = { { "gfx1201", 0x03, 2400, 0xa1b2c3d4e5f60007 },
		     { "gfx1036", 0x13, 2200, 0 } } },
};

static void build(struct topology *topology, const struct named_machine *machine)
{
	struct node *cpu = topology_add_cpu(topology);

	property_set(&cpu->properties, "cpu_cores_count", machine->cpu_threads);
	property_set(&cpu->properties, "max_engine_clk_ccompute", machine->cpu_mhz);
	property_set(&cpu->bank, "size_in_bytes", machine->memory_kib * 1024);
	for (unsigned i = 0; i < MOST_CARDS && machine->cards[i].target; i++) {
		const struct named_card *card = &machine->cards[i];
		struct node *gpu = topology_add_gpu(topology, target_named(card->target));

		property_set(&gpu->properties, "location_id", card->bus << 8);
		property_set(&gpu->properties, "max_engine_clk_fcompute", card->mhz);
		property_set(&gpu->properties, "unique_id", card->serial);
	}
	topology_link(topology);
	if (machine->no_atomics)
		topology_drop_atomics(topology);
	if (machine->carve_out_mib)
		topology_set_carve_out(topology, machine->carve_out_mib * MIB);
	topology->ttm_limit = machine->ttm_limit_mib * MIB;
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
