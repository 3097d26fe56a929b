/*
 * What buffers cost, against the limits of Linux's amdgpu/amdgpu_amdkfd_gpuvm.c. Locking is as
 * driver/process.h says.
 */
#ifndef SIM_DRIVER_BUDGET_H
#define SIM_DRIVER_BUDGET_H

#include "driver/objects.h"

/* The sign is 1 when the object gets its pages, and -1 when it gives them back. */
void budget_account(const struct object *object, int64_t sign);

/* How large an object that has no pages yet may be. */
uint64_t budget_room(const struct object *object);

/* Explains that it does not fit, and returns -ENOMEM. */
int budget_refuse(const struct object *object);

uint64_t system_room(void); /* under KFD's limit on resident memory */
uint64_t budget_available_vram(const struct device *device);

#endif
