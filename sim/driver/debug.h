/*
 * Debug mode: the DBG_TRAP ioctl of a process that debugs itself. Locking is as driver/process.h
 * says. Each operation's handler runs only after debug_trap has checked the process's state.
 */
#ifndef SIM_DRIVER_DEBUG_H
#define SIM_DRIVER_DEBUG_H

#include "driver/debug_abi.h"
#include "driver/queues.h"

/* Whether the GPUs are set up for the debugger, which takes both it and the runtime. */
static inline bool debug_is_active(void)
{
	return process->debugger.attached && process->runtime.state == RUNTIME_ENABLED;
}

/* Such a GPU has traps in debug mode only, and then takes neither CU masks nor GWS. */
static inline bool debug_restricts(const struct device *device)
{
	return device->target->traps_off;
}

/* debug.c. The wait drops the driver lock while it sleeps, and is false after a signal. */
int debug_trap(struct debug_args *args);
int runtime_enable(struct runtime_args *args);
bool debug_wait(void);
void debug_wake_waiters(void);

/* debug_events.c. Adds to a status word in debug mode. True if the debugger has subscribed. */
bool debug_raise(uint64_t *status, uint64_t exceptions);
int debug_subscribe(struct debug_args *args);
int debug_send_to_runtime(struct debug_args *args);
int debug_query_event(struct debug_args *args);
int debug_query_info(struct debug_args *args);
int debug_queue_snapshot(struct debug_args *args);
int debug_device_snapshot(struct debug_args *args);

/* debug_control.c. Suspending and resuming return a count. */
void debug_update_gpus(void);
void debug_activate(void);
void debug_deactivate(void);
int debug_set_launch_override(struct debug_args *args);
int debug_set_launch_mode(struct debug_args *args);
int debug_suspend_queues(struct debug_args *args);
int debug_resume_queues(struct debug_args *args);
int debug_set_watch(struct debug_args *args);
int debug_clear_watch(struct debug_args *args);
int debug_set_flags(struct debug_args *args);

#endif
