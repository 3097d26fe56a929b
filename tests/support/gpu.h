/*
 * A strictly correct client of the standard HSA API, for tests that run on either runtime.
 *
 * Whatever a gpu_* function hands out is released by gpu_close, unless gpu_release does so earlier.
 * Any failure fails the test, so call these only from the thread that runs it.
 */
#ifndef TESTS_SUPPORT_GPU_H
#define TESTS_SUPPORT_GPU_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "support/environment.h"

#define assert_status(call, status) assert_int_equal(call, status)
#define assert_success(call) assert_status(call, HSA_STATUS_SUCCESS)

/* Far more than any test's work needs. A wait that lasts this long fails the test. */
#define PATIENCE_SECONDS 20

/* The runtime */

/* HSALITE_TEST_RUNTIME is "rocr" for AMD's runtime; unset, or "hsalite", for ours. */
bool on_rocr(void);
/* A test: /proc/self/maps shows that this runtime, and no other, is loaded and serves the calls. */
void runs_on_the_requested_runtime(void **state);

/* GPUs */

struct gpu {
	hsa_agent_t agent;
	hsa_agent_t cpu;
	char name[64];
	hsa_amd_memory_pool_t vram;
	hsa_amd_memory_pool_t host_fine;
	hsa_amd_memory_pool_t host_coarse;
	hsa_amd_memory_pool_t kernarg;
	hsa_queue_t *queue; /* of the smallest size; its errors are printed */
	struct resource *resources;
};

/* Holds a reference on the runtime until gpu_close. index counts GPUs only. */
struct gpu *gpu_open(unsigned int index);
void gpu_close(struct gpu *gpu);
/* Takes the address of a buffer, or the handle of a signal or an executable. */
void gpu_release(struct gpu *gpu, uint64_t handle);
/* Releases all that was handed out since gpu->resources had this value. */
void gpu_release_since(struct gpu *gpu, const struct resource *mark);

/* A test whose *state is GPU 0, freshly opened. */
#define gpu_test(function) cmocka_unit_test_setup_teardown(function, gpu_set_up, gpu_tear_down)
int gpu_set_up(void **state);
int gpu_tear_down(void **state);

/* Memory */

/* Open to this GPU, and not initialised. */
void *gpu_allocate(struct gpu *gpu, hsa_amd_memory_pool_t pool, size_t size);
/* Has a buffer that the test allocated released like one of these. */
void gpu_adopt(struct gpu *gpu, void *buffer);
/* Zeroed, fine-grained host memory that is open to this GPU. */
void *gpu_host_buffer(struct gpu *gpu, size_t size);

/* Bytes without a short period, so that a misplaced block shows. */
void fill_with_noise(void *bytes, size_t size, uint64_t seed);

/* Signals */

hsa_signal_t gpu_signal(struct gpu *gpu, hsa_signal_value_t value);
uint64_t ticks_from_seconds(double seconds);
/* Sleeps until the signal has the value. A wake-up that only the timeout brings is a failure. */
void wait_for(hsa_signal_t signal, hsa_signal_value_t value);
/* Gives work that ought to be held back some time to get through, then checks that it has not. */
void assert_stays_at(hsa_signal_t signal, hsa_signal_value_t value);

/* Code */

struct kernel {
	uint64_t object;
	uint32_t kernarg_size;
	uint32_t group_size;
	uint32_t private_size; /* with room for a stack, if the kernel's is dynamic */
};

/* An empty executable. */
hsa_executable_t gpu_executable(struct gpu *gpu);
/* A reader of a file's bytes. */
hsa_code_object_reader_t gpu_reader(struct gpu *gpu, const char *path);
/* Adds this GPU's build of a test kernel file to an executable. */
hsa_status_t gpu_load_into(struct gpu *gpu, hsa_executable_t executable, const char *name);
/* Each gives a frozen executable. */
hsa_executable_t gpu_load(struct gpu *gpu, const char *name);
hsa_executable_t gpu_load_path(struct gpu *gpu, const char *path);

hsa_executable_symbol_t find_symbol(const struct gpu *gpu, hsa_executable_t executable,
				    const char *name);
/* The name is without ".kd". */
struct kernel find_kernel(const struct gpu *gpu, hsa_executable_t executable, const char *name);
void *find_variable(const struct gpu *gpu, hsa_executable_t executable, const char *name);

/* Packets */

/* With the barrier bit and system-scope fences. */
uint16_t packet_header(hsa_packet_type_t type);
/* A 1-D dispatch. The arguments are copied to kernarg memory, and the hidden ones are zero. */
hsa_kernel_dispatch_packet_t gpu_dispatch_packet(struct gpu *gpu, struct kernel kernel,
						 const void *args, size_t args_size, uint32_t grid,
						 uint16_t group);
/* A barrier-AND packet. Either signal may be null. */
hsa_barrier_and_packet_t barrier_packet(hsa_signal_t dependency, hsa_signal_t completion);
/* Puts any 64-byte packet into the queue and rings the doorbell. */
void submit(hsa_queue_t *queue, const void *packet);
/* Submits to the GPU's queue and waits for the end. */
void gpu_run(struct gpu *gpu, hsa_kernel_dispatch_packet_t packet);

#endif
