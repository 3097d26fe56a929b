/*
 * Part of hsa.h: queues and the 64-byte AQL packets that go into them.
 *
 * To submit: add 1 to the write index, wait until that slot is less than the queue's size ahead of
 * the read index, fill the packet, store its first 32 bits with release order, and store the slot's
 * index to the doorbell signal. Indices never wrap; a slot is at index modulo size.
 */
#ifndef HSALITE_HSA_QUEUE_H
#define HSALITE_HSA_QUEUE_H

#include "hsa_memory.h"
#include "hsa_signal.h"

HSA_BEGIN_DECLARATIONS

/* Packet headers */

/* Where each field of a header starts. */
typedef enum {
	HSA_PACKET_HEADER_TYPE = 0,
	HSA_PACKET_HEADER_BARRIER = 8, /* if set, every earlier packet finishes first */
	HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE = 9,
	HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE = 11,
	HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE = HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
	HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE = HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
} hsa_packet_header_t;

typedef enum {
	HSA_PACKET_HEADER_WIDTH_TYPE = 8,
	HSA_PACKET_HEADER_WIDTH_BARRIER = 1,
	HSA_PACKET_HEADER_WIDTH_SCACQUIRE_FENCE_SCOPE = 2,
	HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE = 2,
	HSA_PACKET_HEADER_WIDTH_ACQUIRE_FENCE_SCOPE = 2,
	HSA_PACKET_HEADER_WIDTH_RELEASE_FENCE_SCOPE = 2,
} hsa_packet_header_width_t;

typedef enum {
	HSA_PACKET_TYPE_VENDOR_SPECIFIC = 0,
	HSA_PACKET_TYPE_INVALID = 1, /* not written yet: the packet processor waits here */
	HSA_PACKET_TYPE_KERNEL_DISPATCH = 2,
	HSA_PACKET_TYPE_BARRIER_AND = 3,
	HSA_PACKET_TYPE_AGENT_DISPATCH = 4,
	HSA_PACKET_TYPE_BARRIER_OR = 5,
} hsa_packet_type_t;

/* Whose writes a packet sees (acquire), and who sees the packet's (release). */
typedef enum {
	HSA_FENCE_SCOPE_NONE = 0,
	HSA_FENCE_SCOPE_AGENT = 1,
	HSA_FENCE_SCOPE_SYSTEM = 2,
} hsa_fence_scope_t;

/* Packets. Reserved fields are 0. A completion signal, if any, is decremented at the end. */

typedef enum {
	HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS = 0,
} hsa_kernel_dispatch_packet_setup_t;

typedef enum {
	HSA_KERNEL_DISPATCH_PACKET_SETUP_WIDTH_DIMENSIONS = 2,
} hsa_kernel_dispatch_packet_setup_width_t;

typedef struct hsa_kernel_dispatch_packet_s {
	uint16_t header;
	uint16_t setup; /* 1 to 3 dimensions; sizes in the others are 1 */
	uint16_t workgroup_size_x;
	uint16_t workgroup_size_y;
	uint16_t workgroup_size_z;
	uint16_t reserved0;
	uint32_t grid_size_x; /* in work-items, not groups */
	uint32_t grid_size_y;
	uint32_t grid_size_z;
	uint32_t private_segment_size; /* bytes of scratch per work-item */
	uint32_t group_segment_size;   /* bytes of LDS per group */
	uint64_t kernel_object;
	void *kernarg_address; /* must stay untouched until the dispatch ends */
	uint64_t reserved2;
	hsa_signal_t completion_signal;
} hsa_kernel_dispatch_packet_t;

/* Holds back later packets until each dependency has been 0. Null signals count as met. */
typedef struct hsa_barrier_and_packet_s {
	uint16_t header;
	uint16_t reserved0;
	uint32_t reserved1;
	hsa_signal_t dep_signal[5];
	uint64_t reserved2;
	hsa_signal_t completion_signal;
} hsa_barrier_and_packet_t;

/* Holds back later packets until one dependency is 0. Null signals are never met. */
typedef struct hsa_barrier_or_packet_s {
	uint16_t header;
	uint16_t reserved0;
	uint32_t reserved1;
	hsa_signal_t dep_signal[5];
	uint64_t reserved2;
	hsa_signal_t completion_signal;
} hsa_barrier_or_packet_t;

/* A call to whoever serves a soft queue; the program gives meaning to type and arg. */
typedef struct hsa_agent_dispatch_packet_s {
	uint16_t header;
	uint16_t type;
	uint32_t reserved0;
	void *return_address;
	uint64_t arg[4];
	uint64_t reserved2;
	hsa_signal_t completion_signal;
} hsa_agent_dispatch_packet_t;

/* Queues */

typedef enum {
	HSA_QUEUE_TYPE_MULTI = 0,	/* any number of producers */
	HSA_QUEUE_TYPE_SINGLE = 1,	/* one producer, whose doorbell values only rise */
	HSA_QUEUE_TYPE_COOPERATIVE = 2, /* for kernels that synchronise across the grid */
} hsa_queue_type_t;

typedef uint32_t hsa_queue_type32_t;

typedef enum {
	HSA_QUEUE_FEATURE_KERNEL_DISPATCH = 1,
	HSA_QUEUE_FEATURE_AGENT_DISPATCH = 2,
} hsa_queue_feature_t;

/* Read-only for programs. It is the first member of an amd_queue_t, which holds the indices. */
typedef struct hsa_queue_s {
	hsa_queue_type32_t type;
	uint32_t features;  /* bits of hsa_queue_feature_t */
	void *base_address; /* the ring */
	hsa_signal_t doorbell_signal;
	uint32_t size; /* in packets, a power of two */
	uint32_t reserved1;
	uint64_t id; /* unique in the process */
} hsa_queue_t;

/*
 * callback, if any, is told on a runtime thread of an error that stops the queue. The segment sizes
 * are hints, and UINT32_MAX gives none.
 */
hsa_status_t
hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
		 void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data), void *data,
		 uint32_t private_segment_size, uint32_t group_segment_size, hsa_queue_t **queue);
/* A ring and indices without a packet processor: the program consumes the packets itself. */
hsa_status_t hsa_soft_queue_create(hsa_region_t region, uint32_t size, hsa_queue_type32_t type,
				   uint32_t features, hsa_signal_t doorbell_signal,
				   hsa_queue_t **queue);
/* Stops the queue for good and abandons its work. It still has to be destroyed. */
hsa_status_t hsa_queue_inactivate(hsa_queue_t *queue);
hsa_status_t hsa_queue_destroy(hsa_queue_t *queue);

/* The write index. Add and compare-and-swap return the old value. */

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue);
uint64_t hsa_queue_load_write_index_scacquire(const hsa_queue_t *queue);
void hsa_queue_store_write_index_relaxed(const hsa_queue_t *queue, uint64_t value);
void hsa_queue_store_write_index_screlease(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_scacquire(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_scacq_screl(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_cas_write_index_relaxed(const hsa_queue_t *queue, uint64_t expected,
					   uint64_t value);
uint64_t hsa_queue_cas_write_index_scacquire(const hsa_queue_t *queue, uint64_t expected,
					     uint64_t value);
uint64_t hsa_queue_cas_write_index_screlease(const hsa_queue_t *queue, uint64_t expected,
					     uint64_t value);
uint64_t hsa_queue_cas_write_index_scacq_screl(const hsa_queue_t *queue, uint64_t expected,
					       uint64_t value);

/* The read index frees slots and says nothing of completion. Store it on soft queues only. */

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue);
uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue);
void hsa_queue_store_read_index_relaxed(const hsa_queue_t *queue, uint64_t value);
void hsa_queue_store_read_index_screlease(const hsa_queue_t *queue, uint64_t value);

/* The HSA 1.0 spellings of the same memory orders */

uint64_t hsa_queue_load_write_index_acquire(const hsa_queue_t *queue);
void hsa_queue_store_write_index_release(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_acquire(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_release(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_acq_rel(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_cas_write_index_acquire(const hsa_queue_t *queue, uint64_t expected,
					   uint64_t value);
uint64_t hsa_queue_cas_write_index_release(const hsa_queue_t *queue, uint64_t expected,
					   uint64_t value);
uint64_t hsa_queue_cas_write_index_acq_rel(const hsa_queue_t *queue, uint64_t expected,
					   uint64_t value);
uint64_t hsa_queue_load_read_index_acquire(const hsa_queue_t *queue);
void hsa_queue_store_read_index_release(const hsa_queue_t *queue, uint64_t value);

HSA_END_DECLARATIONS

#endif
