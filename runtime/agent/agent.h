/*
 * Agents: the CPU sockets and the visible GPUs, in the order in which the API lists them.
 *
 * They are made by hsa_init and live until hsa_shut_down. The members above `lock` never change.
 */
#ifndef HSALITE_RUNTIME_AGENT_AGENT_H
#define HSALITE_RUNTIME_AGENT_AGENT_H

#include <stdatomic.h>

#include "kfd/memory.h"
#include "kfd/product.h"
#include "loader/target.h"
#include "runtime/agent/pool.h"
#include "runtime/base/failure.h"
#include "runtime/base/locks.h"

/* The same on every supported GPU. */
#define MAX_GROUP_SIZE 1024
#define MAX_FBARRIERS 32

#define MAX_CU_MASK_WORDS 16

struct agent {
	const struct kfd_node *node;
	char label[64]; /* "GPU 0 (gfx1102, 0000:03:00.0)", for messages */
	struct pool pools[4];
	size_t pool_count;

	/* A CPU has none of the rest, apart from the product, the caches and the links. */
	const struct kfd_device *device;
	size_t index; /* among the GPUs; other layers keep their own state for a GPU by it */
	struct target_id target;
	struct agent *nearest_cpu;
	struct kfd_link host_link; /* towards the CPU: the direction that atomics take */
	uint32_t withheld_cus[MAX_CU_MASK_WORDS]; /* by HSA_CU_MASK, from all of its queues */

	struct lock lock; /* guards what follows, which is made on first need */
	bool has_product;
	struct kfd_product product;
	struct kfd_cache *caches;
	size_t cache_count;
	struct kfd_link *links;
	size_t link_count;
	char cache_names[4][80]; /* by level */
	struct kfd_buffer flush_registers;
	struct kfd_buffer trap_handler;
	/* These two are set with it, so whoever has a queue reads them without the lock. */
	struct trap_reports *trap_reports; /* NULL if the handler reports through the driver */
	bool has_first_level_handler;

	atomic_bool has_told_of_host_link; /* the program knows whether it has atomics */
	atomic_bool claims_coherence;	   /* only remembered, for hsa_amd_coherency_get_type */
};

hsa_status_t agents_create(void);
void agents_destroy(void);

/* The reasons for leaving GPUs out outlast the agents, since a start may fail for want of one. */
void skipped_gpus_forget(void);

size_t agent_count(void);
struct agent *agent_at(size_t index);
/* These return NULL if there is none. */
struct agent *gpu_at(size_t index);
struct agent *agent_from_handle(hsa_agent_t handle);
struct agent *gpu_from_handle(hsa_agent_t handle);
struct agent *gpu_of_driver_id(uint32_t gpu_id);

kfd_device_set visible_devices(void);
/* The driver wants a GPU's name even for host memory, and a mask may have hidden them all. */
const struct kfd_device *any_device(void);
bool is_xnack_on(void);

/* Gives NULL if there is no link. */
hsa_status_t agent_find_link(struct agent *from, const struct agent *to,
			     const struct kfd_link **link);

static inline hsa_agent_t agent_handle(const struct agent *agent)
{
	return (hsa_agent_t){ (uintptr_t)agent };
}

static inline const struct gpu_family *family_of(const struct agent *gpu)
{
	return gpu->device->processor->family;
}

/* Signals and the hostcall buffer are made of 64-bit words, so the 32-bit kind is of no use. */
static inline bool has_host_atomics(const struct agent *gpu)
{
	return gpu->host_link.has_atomics_64;
}

#endif
