/*
 * What hsalite adds to the HSA API as a whole: messages for failures, and statuses of its own.
 * Any thread may call these at any time, also before hsa_init.
 */
#ifndef HSALITE_RUNTIME_H
#define HSALITE_RUNTIME_H

#include <hsa/hsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The kernel makes host calls, and the link to the GPU cannot carry the atomics that they need. */
#define HSALITE_STATUS_NO_PCIE_ATOMICS ((hsa_status_t)0x1f01)
/* A wait ran out of time. The work goes on. */
#define HSALITE_STATUS_TIMEOUT ((hsa_status_t)0x1f02)
/* The function belongs to a part of AMD's API that hsalite leaves out. */
#define HSALITE_STATUS_NOT_IMPLEMENTED ((hsa_status_t)0x1f03)

/* Such as "0.1.0". */
const char *hsalite_version(void);

/*
 * Why this thread's last failing hsa_ or hsalite_ call failed, and what to do, as one line of
 * printable text. It is "" before any failure, and lasts until the thread's next one.
 */
const char *hsalite_last_error(void);

/* Why the queue has stopped, or NULL while it is healthy. The text lasts as long as the queue. */
const char *hsalite_queue_error(const hsa_queue_t *queue);

/*
 * The GPUs that hsa_init found and left out, each with the reason, for an index from 0 up; then
 * NULL. The text lasts until hsa_shut_down.
 */
const char *hsalite_skipped_gpu(uint32_t index);

/*
 * The library prints a failed hsa_init, GPU faults that nobody handles, and one-time warnings.
 * This sends them to a function in place of standard error; NULL goes back to that. The function
 * may be called on any thread and with any lock held, so the calls that it makes are refused, but
 * for those on the values of signals.
 */
void hsalite_set_message_sink(void (*sink)(const char *message, void *data), void *data);

#ifdef __cplusplus
}
#endif

#endif
