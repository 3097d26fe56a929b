/* ISA handles. One target has one handle, for the life of the process. Any thread may ask. */
#ifndef HSALITE_RUNTIME_AGENT_ISA_H
#define HSALITE_RUNTIME_AGENT_ISA_H

#include <hsa/hsa.h>

#include "loader/target.h"

hsa_status_t isa_of_target(const struct target_id *target, hsa_isa_t *isa);

#endif
