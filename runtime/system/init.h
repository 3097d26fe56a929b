/* Starts the runtime. Any thread may call it, with no lock held. runtime_release() undoes it. */
#ifndef HSALITE_RUNTIME_SYSTEM_INIT_H
#define HSALITE_RUNTIME_SYSTEM_INIT_H

#include <hsa/hsa.h>

/* hsa_init, for a public function that reports the failure itself. */
hsa_status_t runtime_open(const char *caller);

#endif
