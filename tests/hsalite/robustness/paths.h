/* The library's main paths, as small programs in which any step may fail. */
#ifndef TESTS_STRESS_PATHS_H
#define TESTS_STRESS_PATHS_H

#include <hsalite/debug.h>

#include "hsalite/robustness/work.h"

#define POLL_NS 1000000

/* When a step fails, the sweep either has it repeated, or leaves the path by longjmp. */
#define STEP(call)                                                              \
	for (hsa_status_t status_; (status_ = (call)) != HSA_STATUS_SUCCESS;) { \
		step_failed(status_, #call);                                    \
	}

void step_failed(hsa_status_t status, const char *call);

/* For a failure that is not a call's on this thread. The message may be NULL if it was printed. */
hsa_status_t report_failure(const char *message);

/* What comes before this is the subject of another path. */
void failures_begin(void);

/* A path's answers must be those of a run without failures. */
void note_answer(const void *bytes, size_t size);

/* What holds the runtime open. The sweep closes it when the path ends or is left. */
extern struct references {
	bool is_initialised;
	hsalite_gpu *gpu;
	hsalite_debug *session;
} references;

/* standard_paths.c */
void path_start(void);
void path_agents(void);
void path_memory(void);
void path_signals(void);
void path_handlers(void);
void path_queues(void);
void path_queue_error(void);
void path_code(void);
void path_legacy_code(void);
void path_scratch(void);
void path_copies(void);
void path_async_copies(void);

/* Starts the runtime, and gives the first of its GPUs. */
struct machine {
	hsa_agent_t cpu, gpu;
	hsa_amd_memory_pool_t vram;
};

struct machine start_machine(void);

/* sharing_paths.c */
void path_virtual_memory(void);
void path_shared_memory(void);
void path_shared_signals(void);
void path_svm(void);
void path_batch(void);
void path_cooperative_queue(void);

/* launch_paths.c */
void path_launch(void);
void path_trap(void);
void path_timeline(void);
void path_buffered(void);
void path_hostcall(void);
void path_debugger(void);

#endif
