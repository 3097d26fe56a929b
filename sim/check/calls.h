/*
 * What the hooks of check/hooks/ tell the simulator about the program's calls. They are a library
 * of their own, preloaded only with --check, so these functions are exported. For any thread.
 */
#ifndef SIM_CHECK_CALLS_H
#define SIM_CHECK_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
#define CALL_FRAMES 6

struct host_call {
	const char *function;	   /* such as "hipMalloc"; NULL if there was no such call */
	void *frames[CALL_FRAMES]; /* return addresses, the innermost first; NULL after the last */
};

struct new_buffer {
	uint64_t start, size;
	/* Its own bytes after the end, if it is cut from a pool. With 0 it has whole pages. */
	uint64_t padding;
	bool is_on_device;   /* even on an APU, whose pool may be the host's memory */
	bool starts_defined; /* its allocator promises what it holds */
};

/* The call is NULL if a runtime such as HIP has taken the buffer for itself. */
EXPORTED void hsalite_sim_allocated(const struct new_buffer *buffer, const struct host_call *call);

/*
 * Before a call that frees: names the live buffer that starts there, or gives 0. By the time the
 * call is back, another thread may have a new buffer at that address.
 */
EXPORTED uint64_t hsalite_sim_freeing(uint64_t start);

/* After it. The call is NULL if it has failed. */
EXPORTED void hsalite_sim_freed(uint64_t start, uint64_t name, const struct host_call *call);

/* Whether copies from that buffer are still to be judged, for which the GPU must be idle. */
EXPORTED bool hsalite_sim_has_pending_copies(uint64_t start);

/* After a copy. One that is not complete is judged when its source is freed, or at exit. */
EXPORTED void hsalite_sim_copied(uint64_t to, uint64_t from, uint64_t size, bool is_complete,
				 const struct host_call *call);

#endif
