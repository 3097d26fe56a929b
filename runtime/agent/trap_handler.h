/* Gives a GPU our trap handler, before its first queue. Any thread may call it. */
#ifndef HSALITE_RUNTIME_AGENT_TRAP_HANDLER_H
#define HSALITE_RUNTIME_AGENT_TRAP_HANDLER_H

#include "runtime/agent/agent.h"

/* Does nothing the second time. */
hsa_status_t trap_handler_install(struct agent *gpu);

#endif
