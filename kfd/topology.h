/*
 * The machine as the driver describes it in sysfs: CPU and GPU nodes, their memory, and the links
 * between them. The driver fixes a process's GPUs when it first opens /dev/kfd, so the nodes are
 * read once and live as long as the process.
 *
 * The caller serialises kfd_topology_read(). After it the facts never change, and any thread may
 * call the rest.
 */
#ifndef HSALITE_KFD_TOPOLOGY_H
#define HSALITE_KFD_TOPOLOGY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bits of a node's capability (Linux, include/uapi/linux/kfd_sysfs.h). */
#define KFD_CAN_USE_IOMMU_V2 (1U << 1)
#define KFD_WATCH_POINTS(capability) (1U << ((capability) >> 8 & 0xf))
#define KFD_ASIC_REVISION(capability) ((capability) >> 22 & 0xf)
#define KFD_HAS_SRAMECC (1U << 26)
#define KFD_HAS_SVM (1U << 27)
#define KFD_HAS_COHERENT_HOST_ACCESS (1U << 28)
#define KFD_HAS_DEBUG_FIRMWARE (1U << 29)

/* Bits of its debug_prop. The same file. */
#define KFD_SMALLEST_WATCH(properties) (1U << ((properties) & 0xf))
#define KFD_ALWAYS_RECORDS_LAUNCHES (1U << 10)

/* Linux, amdkfd/kfd_crat.h. */
enum kfd_link_type {
	KFD_LINK_HYPERTRANSPORT = 1,
	KFD_LINK_PCIE = 2,
	KFD_LINK_QPI = 5,
	KFD_LINK_INFINIBAND = 9,
	KFD_LINK_XGMI = 11,
};

/* One direction of a connection. The two directions often differ. */
struct kfd_link {
	uint32_t to; /* a node's number */
	uint32_t type;
	uint32_t weight;
	uint32_t min_latency, max_latency, min_bandwidth, max_bandwidth;
	uint32_t sdma_engines; /* those that the driver recommends, as bits; 0 before KFD 1.17 */
	bool has_atomics_32, has_atomics_64, is_coherent;
};

/* A data or unified cache. */
struct kfd_cache {
	uint32_t level;
	uint32_t size_kib;
	uint32_t line_size;
};

/* A CPU socket, or a GPU. What does not apply to its kind is 0. */
struct kfd_node {
	uint32_t number;
	int read_error; /* a negative errno if the node is hidden from us; then the rest is 0 */

	uint32_t cpu_cores;
	uint32_t clock_mhz;
	uint32_t capability, debug_properties;

	uint64_t memory_size; /* host memory or VRAM */
	uint32_t memory_width, memory_clock_mhz;
	bool has_large_bar; /* the CPU can reach all of the VRAM */

	uint32_t gpu_id; /* the driver's name for a GPU: a hash, not an index */
	uint32_t version;
	uint32_t device_id, pci_domain, pci_location, render_minor;
	uint64_t unique_id, hive_id;
	uint32_t cus, simds_per_cu, waves_per_cu, wavefront_size, lds_size;
	uint32_t xccs, engines, arrays_per_engine; /* the engines of all XCCs together */
	uint32_t scratch_slots_per_cu;
	bool has_gws; /* global wave sync, which a cooperative queue needs */
	uint32_t sdma_engines, sdma_xgmi_engines;
	uint32_t firmware, sdma_firmware;
	uint32_t listed_firmware; /* with the high bits that are no part of the version */
	uint32_t save_area_size, control_stack_size; /* 0 where the kernel does not publish them */

	uint32_t cache_count, io_link_count, p2p_link_count;
};

int kfd_topology_read(void);

size_t kfd_node_count(void);
const struct kfd_node *kfd_node_at(size_t number);

/* Reads the links that start at a node into a new array. The caller frees it, even on failure. */
int kfd_read_links(const struct kfd_node *node, struct kfd_link **links, size_t *count);

/*
 * A GPU's own link to a CPU node, or zeros. It takes one file, where all links take one per node.
 */
int kfd_read_host_link(const struct kfd_node *gpu, struct kfd_link *link);

/* Likewise a GPU's caches: one entry per instance, so there may be hundreds. */
int kfd_read_gpu_caches(const struct kfd_node *node, struct kfd_cache **caches, size_t *count);

#endif
