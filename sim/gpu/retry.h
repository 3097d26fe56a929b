/* XNACK: a GPU that retries an access until the driver has mapped the page. */
#ifndef SIM_GPU_RETRY_H
#define SIM_GPU_RETRY_H

#include "gpu/vm.h"

/* Maps the page if the driver would. Needs the table lock, and no other. */
bool retry_resolves(const struct device *device, uint64_t address, enum isa_access access);

/* For an access of a wave that was retried. Needs no lock. */
void retry_check_code(const struct queue *queue, uint64_t address);

#endif
