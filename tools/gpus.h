/* What the subcommands want to know of a GPU, all asked through the HSA API. Needs hsa_init. */
#ifndef HSALITE_TOOLS_GPUS_H
#define HSALITE_TOOLS_GPUS_H

#include <hsa/hsa_ext_amd.h>

#include "loader/target.h"

#define KFD_PATH "/dev/kfd"
#define SIMULATOR_HINT "Without a GPU, use the simulator: put `hsalite-sim --` before the command"

struct pci_address {
	char text[16];
};

/* Such as "0000:03:00.0". The location holds the bus, the device and the function. */
struct pci_address pci_address(uint32_t domain, uint32_t location);

struct gpu {
	hsa_agent_t agent;
	hsa_amd_memory_pool_t vram;
	hsa_agent_t cpu; /* the nearest */
	hsa_amd_memory_pool_t host_memory;

	char name[64]; /* from a file, so it may hold any byte */
	struct pci_address address;
	struct target_id target;
	size_t vram_size;
	bool has_large_bar;
	bool has_host_atomics;
};

struct gpu describe_gpu(hsa_agent_t agent);

/* In the order in which --device counts them. The caller frees the array. */
struct gpu *list_gpus(size_t *count);

uint32_t gpu_number(const struct gpu *gpu, unsigned attribute);

/* Returns false if the agent cannot reach the pool. */
bool find_link(hsa_agent_t from, hsa_amd_memory_pool_t to, hsa_amd_memory_pool_link_info_t *link);

/* Has a freed buffer unmapped at once, so that its use faults. For before the runtime starts. */
void bypass_buffer_cache(void);

/* For after a failed start: tells of the simulator if the machine has no driver at all. */
void suggest_simulator(void);

/* The library must not know. The command does, so that it passes off no figure as a real one. */
bool is_simulated(void);

#endif
