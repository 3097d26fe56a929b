/* The driver's hold on the shader cores of isa/. Locking is as driver/process.h says. */
#ifndef SIM_GPU_CORES_H
#define SIM_GPU_CORES_H

#include "driver/queues.h"

/* Gives the queue its waves. A dispatch's cookie is an atomic_bool, set when it has finished. */
void cores_attach(struct queue *queue, uint64_t descriptor_address);

/* Passes on a change of the device's traps. */
void cores_update_traps(const struct device *device);

/* Stops every wave. When they go on, none has an old translation. */
void cores_hold(void);

/* Lets the waves of the queues that are on a GPU run, and stops those of the others. */
void cores_follow_queues(void);

void cores_forget_translations(void);
void cores_after_fork(void);

#endif
