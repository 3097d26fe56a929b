/*
 * The kernels of this folder, and what they should compute. Each takes a `struct work`, and leaves
 * lane * lane + salt for every lane. Any thread may call anything.
 */
#ifndef TESTS_STRESS_WORK_H
#define TESTS_STRESS_WORK_H

#include <hsalite/launch.h>

#include "hsalite/robustness/trial.h"

#define LANES 2
#define SUM_SERVICE 16 /* what the kernel `ask` calls */

struct work {
	uint32_t *out;
	uint32_t salt;
};

#define WORK_SIZE (offsetof(struct work, salt) + sizeof(uint32_t))

bool is_done(struct work work);

/* The file stress-NAME.co, built for the target under test. */
struct path code_path(const char *name);

hsa_status_t launch_work(hsalite_kernel *kernel, struct work work);

/* The rest fail the trial if anything goes wrong. */

/* A kernel of a new module. */
hsalite_kernel *load_kernel(hsalite_gpu *gpu, const char *file, const char *name);

/* The results go to new host memory. */
struct work new_work(hsalite_gpu *gpu, uint32_t salt);

/* Gives the work its memory, and the packet a completion signal of 1. */
hsa_kernel_dispatch_packet_t work_packet(struct gpu *gpu, struct kernel kernel, struct work *work);

/* Dispatches a kernel that needs the services, and returns its completion signal. */
hsa_signal_t dispatch_served(struct gpu *gpu, hsa_queue_t *queue, hsalite_services *services,
			     hsa_executable_t executable, const char *name, struct work *work);

/* Dispatches a kernel of stress-plain.co, waits, and checks the result. */
void run_work(struct gpu *gpu, hsa_queue_t *queue, struct kernel kernel, uint32_t salt);

/* Callbacks. The data of count_line() is an atomic_uint. */
void count_line(void *lines, int stream, const char *text, size_t length);
void serve_sum(void *unused, const uint64_t *request, uint64_t *answer);

#endif
