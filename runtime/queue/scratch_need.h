/* What the dispatches at the head of a stopped queue need of scratch. For the service thread. */
#ifndef HSALITE_RUNTIME_QUEUE_SCRATCH_NEED_H
#define HSALITE_RUNTIME_QUEUE_SCRATCH_NEED_H

#include "runtime/queue/queue.h"

/* The hardware deals a block's slots out evenly among the shader engines, so these are for each. */
struct scratch_need {
	uint32_t wave_size; /* bytes, for the stalled dispatch; 0 if all fit what there is */
	uint32_t largest_wave_size; /* with those that follow it */
	uint32_t group_waves;	    /* of one work-group: with fewer slots, nothing could start */
	uint32_t useful_waves;	    /* more would stay empty */
};

hsa_status_t scratch_measure_need(const struct queue *queue, uint32_t lanes,
				  struct scratch_need *need);

#endif
