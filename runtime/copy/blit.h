/*
 * Work for the copy and fill kernels, and for the runtime's own purposes, on internal queues. This
 * is how bytes reach VRAM that the CPU cannot see.
 *
 * Any thread may call, under any lock above LOCK_LANE. The GPU must be able to reach every address,
 * but for those named `host`. A call returns when its work is done, unless it says otherwise.
 */
#ifndef HSALITE_RUNTIME_COPY_BLIT_H
#define HSALITE_RUNTIME_COPY_BLIT_H

#include "runtime/copy/lane.h"

/* This returns at once, with a mark to wait for. Such copies run in order. */
hsa_status_t blit_start_copy(struct agent *gpu, void *destination, const void *source, size_t size,
			     int64_t *mark);
hsa_status_t blit_wait(struct agent *gpu, int64_t mark);

/* So does this. */
enum lane_answer blit_copy_async(struct async_copy *async);

hsa_status_t blit_copy(struct agent *gpu, void *destination, const void *source, size_t size);
hsa_status_t blit_fill(struct agent *gpu, void *destination, uint32_t pattern, size_t count);

/* These two are in staging.c. After a failure, `host` has only bytes of the source, or its own. */
hsa_status_t blit_write(struct agent *gpu, void *destination, const void *host, size_t size);
hsa_status_t blit_read(struct agent *gpu, void *host, const void *source, size_t size);

/* Needed after new code is written: no fence of a packet touches the instruction caches. */
hsa_status_t blit_flush_code(struct agent *gpu);

void blit_start(void);
void blit_stop(struct agent *gpu);
void staging_stop(struct agent *gpu);

#endif
