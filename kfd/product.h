/*
 * What a processor is sold as, which the KFD topology does not say: libdrm knows it of a GPU, and
 * procfs and sysfs of a CPU. Each call reads afresh and is slow. Any thread may call anything.
 */
#ifndef HSALITE_KFD_PRODUCT_H
#define HSALITE_KFD_PRODUCT_H

#include "kfd/topology.h"

struct kfd_product {
	char name[64];	   /* "" if unknown */
	uint64_t clock_hz; /* the rate of a GPU's timestamps */
	uint32_t family_id;
	bool is_integrated;
};

int kfd_read_gpu_product(const struct kfd_node *node, struct kfd_product *product);
int kfd_read_cpu_product(struct kfd_product *product);

/* The caches of a CPU node, like kfd_read_gpu_caches(). */
int kfd_read_cpu_caches(const struct kfd_node *node, struct kfd_cache **caches, size_t *count);

#endif
