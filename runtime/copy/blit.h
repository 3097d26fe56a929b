/*
 * Work that the runtime gives a GPU for its own purposes, on one internal queue per GPU that is
 * made on first need. This is how bytes reach VRAM that the CPU cannot see.
 *
 * Each call returns when its work is done. Any thread may call; a GPU serves one at a time.
 */
#ifndef HSALITE_RUNTIME_COPY_BLIT_H
#define HSALITE_RUNTIME_COPY_BLIT_H

#include "runtime/agent/agent.h"

/* The GPU must be able to reach both sides. */
hsa_status_t blit_copy(struct agent *gpu, void *destination, const void *source, size_t size);
hsa_status_t blit_fill(struct agent *gpu, void *destination, uint32_t pattern, size_t count);

/* The host side may be any memory at all. */
hsa_status_t blit_write(struct agent *gpu, void *destination, const void *host, size_t size);
hsa_status_t blit_read(struct agent *gpu, void *host, const void *source, size_t size);

/* Needed after new code is written: no fence of a packet touches the instruction caches. */
hsa_status_t blit_flush_code(struct agent *gpu);

void blit_stop(struct agent *gpu);

#endif
