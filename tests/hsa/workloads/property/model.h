/*
 * The plain model that the property test holds a runtime to: a table of buffers, each with the
 * bytes that it should have and the GPUs that should reach it.
 *
 * A worker's table and bytes are its own, so a seed fixes what each buffer must hold whatever the
 * timing. The workers meet in the runtime's blocks, engines and scratch, in the VRAM that is left,
 * and in the arena, whose pages they all lock.
 */
#ifndef TESTS_WORKLOADS_PROPERTY_MODEL_H
#define TESTS_WORKLOADS_PROPERTY_MODEL_H

#include <stdatomic.h>

#include "hsa/api/common.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define GPUS 2
#define WORKERS 4
#define SLOTS 12

/* The arena is dealt out to the workers in turn, in stripes that do not keep to pages. */
#define STRIPE_BYTES 5000
#define STRIPES 24
#define ARENA_BYTES ((size_t)STRIPES * STRIPE_BYTES)

enum kind {
	VRAM,
	HOST_POOL,
	LOCKED,
	PAGEABLE,
	KINDS
};

struct buffer {
	enum kind kind;
	uint8_t *base; /* what was allocated or locked; null in an empty slot */
	size_t size;
	unsigned int gpu;    /* the owner of VRAM */
	unsigned int access; /* a bit for each GPU that must reach it */
	void *user_data;

	/* The part that is modelled: all of it, the end of a huge one, or a stripe of a lock. */
	uint8_t *bytes;
	uint8_t *bytes_on_gpu;
	uint8_t *shadow;
	size_t length;
};

struct machine {
	uint64_t seed;
	struct gpu *gpus[GPUS];
	struct kernel small_scratch[GPUS], large_scratch[GPUS];
	bool has_peers;

	size_t vram_size;
	atomic_long vram_left[GPUS]; /* what the workers may still take, and count on getting */

	/* Each step holds this to read. A worker holds it to write to have idle GPUs to itself. */
	pthread_rwlock_t activity;

	uint8_t *arena;
	uint8_t arena_shadow[ARENA_BYTES];
};

#define LONGEST_CHAIN 3

struct worker {
	struct machine *machine;
	pthread_t thread;
	unsigned int index;
	uint64_t random;
	unsigned long step;
	const char *step_name;

	struct buffer buffers[SLOTS];
	hsa_queue_t *queues[GPUS];
	struct map_args *kernarg;
	hsa_signal_t signals[LONGEST_CHAIN + 1];
};

/* cmocka's assertions are for one thread. These tell the seed and the step, and end the process. */
__attribute__((format(printf, 2, 3))) _Noreturn void worker_fail(const struct worker *worker,
								 const char *format, ...);
#define CHECK(worker, condition) \
	((condition) ? (void)0   \
		     : worker_fail(worker, "%s:%d: not so: %s", __FILE__, __LINE__, #condition))
#define CHECK_CALL(worker, call) check_status(worker, call, #call)
void check_status(const struct worker *worker, hsa_status_t status, const char *call);

/* A number below the limit. */
size_t roll(struct worker *worker, size_t limit);

/* Gives false, and leaves the slot empty, if the model has no VRAM left. */
bool buffer_create(struct worker *worker, struct buffer *buffer, enum kind kind);
/* Compares its bytes first. */
void buffer_destroy(struct worker *worker, struct buffer *buffer);

/* Opens a pool's buffer to just these GPUs, beside its owner. */
void buffer_set_access(struct worker *worker, struct buffer *buffer, unsigned int access);
/* Adds any of these GPUs that lack access. */
void buffer_open_to(struct worker *worker, struct buffer *buffer, unsigned int access);
/* Fails unless this part of the buffer has the model's bytes. */
void buffer_compare(struct worker *worker, const struct buffer *buffer, size_t offset, size_t size);

/* A step gives false if the worker's buffers did not allow it. */
struct step {
	const char *name;
	bool (*take)(struct worker *worker);
	unsigned int weight;
};

#define STEP_KINDS 9
extern const struct step steps[STEP_KINDS];

#endif
