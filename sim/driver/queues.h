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
	uint32_t save_bytes;	 /* of one XCC */
	uint32_t metadata_bytes; /* after the ring; no simulated GPU reads them */
	unsigned percentage;
	unsigned sdma_engine, sdma_slot; /* the slot is the queue's number on its engine */
	bool has_cu_mask;
	uint32_t gws_grant;  /* 0 unless it is cooperative; each ALLOC_QUEUE_GWS has its own */
	bool suspended;	     /* by the debugger */
	bool stalled;	     /* for good: its packet processor has faulted */
	bool dying;	     /* DESTROY_QUEUE waits for the debugger to resume it */
	uint64_t exceptions; /* raised for the debugger */
	struct mapping *held[HELD_COUNT];

	/* The state of its packet processor: one of these. */
	struct aql *aql;
	struct sdma *sdma;

	struct isa_queue *waves;      /* made by the first dispatch */
	_Atomic uint64_t last_kernel; /* the descriptor that was dispatched last */
	bool off_gpu;
	struct isa_save_area *saved; /* for each XCC; NULL if the last save found no dispatch */
	uint64_t unrung_since;
};

static inline bool queue_is_active(const struct queue *queue)
{
	return queue->percentage && queue->ring && !queue->suspended && !queue->device->faulted;
}

static inline bool is_on_xgmi_engine(const struct queue *queue)
{
	return queue->sdma_engine >= queue->device->gpu->sdma_engines;
}

/* How far apart the XCCs' parts of the save area lie. */
static inline uint32_t save_stride(const struct queue *queue)
{
	return is_linux_7_3() ? queue->save_bytes : queue->device->gpu->save_bytes;
}

/* queues.c. Destroying drops the driver lock while it waits for a debugger. */

/* The queue with the highest id below this one, or NULL. The kernel too lists the newest first. */
struct queue *queue_below(unsigned id);
#define FOR_EACH_QUEUE(name)                                        \
	for (struct queue * (name) = queue_below(MAX_QUEUES); name; \
	     (name) = queue_below((name)->id))

/* NULL, with the reason logged, if there is none. */
struct queue *queue_of(uint32_t id);
struct queue *queue_with_doorbell(const struct device *device, unsigned doorbell_id);
int create_queue(struct create_queue_args *args);
int destroy_queue(struct id_args *args);
int update_queue(struct update_queue_args *args);
int set_cu_mask(struct cu_mask_args *args);

/* gws.c. The grant is 0 if the process has no cooperative queue on that GPU. */
int alloc_queue_gws(struct gws_args *args);
uint32_t gws_grant_of(const struct device *device);

/* sdma_engines.c: gives a new SDMA queue its engine. */
int sdma_take_engine(struct queue *queue, const struct create_queue_args *args);

/* queue_buffers.c: checks a queue's buffers, and holds their mappings in place. */
int queue_hold_buffers(struct queue *queue, const struct create_queue_args *args);
int queue_hold_new_ring(struct queue *queue, uint64_t ring, uint64_t bytes);
void queue_release_buffers(struct queue *queue);

#endif
