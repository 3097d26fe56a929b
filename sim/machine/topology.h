/*
 * A machine while the command puts it together: KFD's nodes, as the lists of properties that sysfs
 * shows. Only the command's one thread uses any of this. A function that can fail prints why and
 * returns false.
 */
#ifndef SIM_MACHINE_TOPOLOGY_H
#define SIM_MACHINE_TOPOLOGY_H

#include "machine/machine.h"
#include "machine/targets.h"

#define MAX_NODES (MAX_GPUS + 16)
#define MAX_CACHES 8
#define MAX_PROPERTIES 64
#define MAX_KEY 48

/* Linux, amdkfd/kfd_crat.h. */
enum {
	LINK_PCIE = 2,
	LINK_XGMI = 11,
	LINK_ENABLED = 1 << 0,
	LINK_NON_COHERENT = 1 << 1,
	LINK_NO_ATOMICS = 3 << 2,
};

struct properties {
	unsigned count;
	struct {
		char key[MAX_KEY];
		uint64_t value;
		unsigned line; /* in a file that was read */
	} items[MAX_PROPERTIES];
};

struct link {
	bool exists;
	bool indirect; /* listed under p2p_links */
	struct properties properties;
};

struct node {
	const struct target *target; /* NULL for a CPU */
	uint32_t gpu_id;
	uint32_t revision;
	uint64_t carve_out; /* of an APU, in bytes */
	char name[MAX_KEY];
	struct properties properties;
	struct properties bank;
	unsigned cache_count;
	struct properties caches[MAX_CACHES];
	struct link links[MAX_NODES]; /* by the node at the other end */
};

struct topology {
	unsigned node_count, gpu_count;
	uint64_t ttm_limit; /* 0 leaves it to the kernel */
	struct node nodes[MAX_NODES];
};

#define FOR_EACH_NODE(name, topology)                                      \
	for (__typeof__ (&(topology)->nodes[0])(name) = (topology)->nodes; \
	     (name) < (topology)->nodes + (topology)->node_count; (name)++)

/* A missing key reads as 0. Keys past MAX_PROPERTIES are dropped. */
uint64_t property(const struct properties *properties, const char *key);
bool has_property(const struct properties *properties, const char *key);
void property_set(struct properties *properties, const char *key, uint64_t value);

/* Each adds a node with default properties and no links. The caller minds the limits. */
struct node *topology_add_cpu(struct topology *topology);
struct node *topology_add_gpu(struct topology *topology, const struct target *target);

/* Makes the link from one node to another anew, as one over PCIe. */
struct link *topology_new_link(struct topology *topology, unsigned from, unsigned to);

/* Links every GPU that has no link to a CPU with the first CPU, and with the other such GPUs. */
void topology_link(struct topology *topology);

void topology_shrink_bars(struct topology *topology);
void topology_drop_atomics(struct topology *topology);
void topology_drop_svm(struct topology *topology);
void topology_age_to_linux_6_1(struct topology *topology);
void topology_advance_to_linux_7_3(struct topology *topology);

/* Brings the counts up to date, and gives the machine the facts that the driver works from. */
void topology_finish(struct topology *topology, struct machine *machine);

/* memory.c. Setting the carve-out is false, with nothing printed, if no GPU has one. */
void topology_set_ram(struct topology *topology, uint64_t bytes);
void topology_set_ttm_limit(struct topology *topology, uint64_t bytes);
bool topology_set_carve_out(struct topology *topology, uint64_t bytes);

/* Two steps of topology_finish, in this order. The second fills in an APU's bank. */
void memory_set_limits(const struct topology *topology, struct machine *machine);
void memory_size_gpu(struct gpu *gpu, struct node *node, const struct topology *topology,
		     const struct machine *machine);

/* hive.c: links all GPUs with each other by xGMI. */
bool topology_join_hive(struct topology *topology);

/* named.c: one of the real machines. False, with nothing printed, for an unknown name. */
bool topology_of_name(struct topology *topology, const char *name);

/* capture.c: a copy of a machine's /sys/class/kfd/kfd/topology. Quits if it is of no use. */
void topology_of_directory(struct topology *topology, const char *directory);

/* sysfs.c and pci.c: write the machine's files into the tree. */
void sysfs_write(const struct topology *topology, const struct machine *machine);
void pci_write(const struct gpu *gpu, unsigned index);

#endif
