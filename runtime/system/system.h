/* What the files of this folder share. Any thread may call anything. */
#ifndef HSALITE_RUNTIME_SYSTEM_SYSTEM_H
#define HSALITE_RUNTIME_SYSTEM_SYSTEM_H

#include "runtime/agent/agent.h"
#include "runtime/base/events.h"

/* Fills the 128 bytes of an EXTENSIONS attribute. */
hsa_status_t answer_extensions(void *value);

/* These read an agent's slow facts on first need. */
hsa_status_t agent_read_product(struct agent *agent);
hsa_status_t agent_read_caches(struct agent *agent);

/* What the parts of this build offer, with this driver. */
struct features system_features(void);

#endif
