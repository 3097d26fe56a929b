/* Queues as the driver knows them. Locking is as driver/process.h says. */
#ifndef SIM_DRIVER_QUEUES_H
#define SIM_DRIVER_QUEUES_H

#include "driver/process.h"

enum {
	HELD_RING,
	HELD_WRITE_POINTER,
	HELD_READ_POINTER,
	HELD_EOP,
	HELD_SAVE_AREA,
	HELD_COUNT
};

struct queue {
	unsigned id;
	struct device *device;
	unsigned doorbell_id;
	uint64_t ring, ring_bytes, write_pointer, read_pointer, save_area;
	unsigned percentage;
	bool on_xgmi_engine;
	struct mapping *held[HELD_COUNT];

	/* The state of its packet processor: one of these. */
	struct aql *aql;
	struct sdma *sdma;

	struct isa_queue *waves; /* made by the first dispatch */
	uint64_t unrung_since;
};

static inline bool queue_is_active(const struct queue *queue)
{
	return queue->percentage && queue->ring && !queue->device->faulted;
}

/* queues.c */
struct queue *queue_with_doorbell(const struct device *device, unsigned doorbell_id);
int create_queue(struct create_queue_args *args);
int destroy_queue(struct id_args *args);
int update_queue(struct update_queue_args *args);
int set_cu_mask(struct cu_mask_args *args);
int alloc_queue_gws(struct gws_args *args);

/* queue_buffers.c: checks a queue's buffers, and holds their mappings in place. */
int queue_hold_buffers(struct queue *queue, const struct create_queue_args *args);
int queue_hold_new_ring(struct queue *queue, uint64_t ring, uint64_t bytes);
void queue_release_buffers(struct queue *queue);

#endif
