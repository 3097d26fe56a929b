/*
 * A GPU's data cache, which exists only under the write-back variation. Locking is as
 * driver/process.h says.
 */
#ifndef SIM_GPU_CACHES_H
#define SIM_GPU_CACHES_H

#include "driver/objects.h"
#include "gpu/vm.h"

/* Aims a wave's translation at the cache instead of memory. Needs the table lock, and no other. */
void cache_redirect(struct device *device, uint64_t address, struct reach *reach);

/* A system-scope release. Needs no lock. */
void cache_write_back(struct device *device);

/* An acquire: later reads see what memory holds now, unless the GPU has written there. */
void cache_refresh(struct device *device);

/* A packet's acquire fence. */
void cache_acquire(struct device *device, bool at_system_scope);

/* A running kernel's acquire, which is owed only for coherent memory. Needs no lock. */
void cache_refresh_coherent(struct device *device);

/* As pass_cache in isa/dispatch.h. Needs no lock. */
void *cache_pass(struct device *device, uint64_t address, unsigned size);

/* The address of a store that is still held back, or 0. */
uint64_t cache_first_dirty(struct device *device);

/* For a mapping that no wave can reach any more. */
void cache_drop(struct device *device, struct mapping *mapping);

#endif
