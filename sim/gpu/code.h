/*
 * Two ways in which a GPU sees old code: its instruction cache, and CPU stores that are still in
 * the host data path (HDP). Locking is as driver/process.h says.
 */
#ifndef SIM_GPU_CODE_H
#define SIM_GPU_CODE_H

#include "driver/objects.h"
#include "driver/queues.h"

/* Reads a line for the instruction cache, and remembers it. Needs no lock. */
bool code_fetch(struct device *device, uint64_t address, uint8_t line[ISA_CODE_LINE]);
void code_invalidate(struct device *device);

void hdp_flush(struct device *device);

/* Flushes if the program has written the flush register since the last look. */
void hdp_poll(struct device *device);

/* Ends the run if the dispatch would start from an old descriptor or old code. */
void code_check(const struct queue *queue, uint64_t packet, uint64_t descriptor, uint64_t entry);

/* From the CPU's mapping of a buffer for writing until its end. Only code in VRAM is watched. */
void hdp_watch(struct object *object);
void hdp_forget(struct object *object);

#endif
