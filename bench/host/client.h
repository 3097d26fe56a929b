/*
 * A small client of the standard HSA API, on whichever runtime it is told to open. Any failure ends
 * the program with a message. For the main thread only.
 */
#ifndef BENCH_HOST_CLIENT_H
#define BENCH_HOST_CLIENT_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define QUEUE_PACKETS 1024
#define SMALL_BUFFER_BYTES 4096

#define HSA_FUNCTIONS(X)                         \
	X(init)                                  \
	X(iterate_agents)                        \
	X(agent_get_info)                        \
	X(amd_agent_iterate_memory_pools)        \
	X(amd_memory_pool_get_info)              \
	X(amd_memory_pool_allocate)              \
	X(amd_memory_pool_free)                  \
	X(amd_agents_allow_access)               \
	X(amd_pointer_info)                      \
	X(code_object_reader_create_from_memory) \
	X(executable_create_alt)                 \
	X(executable_load_agent_code_object)     \
	X(executable_freeze)                     \
	X(executable_get_symbol_by_name)         \
	X(executable_symbol_get_info)            \
	X(queue_create)                          \
	X(queue_add_write_index_relaxed)         \
	X(queue_load_read_index_scacquire)       \
	X(signal_create)                         \
	X(signal_destroy)                        \
	X(signal_load_scacquire)                 \
	X(signal_store_screlease)                \
	X(signal_silent_store_relaxed)           \
	X(signal_wait_scacquire)                 \
	X(amd_signal_async_handler)

#define DECLARE(name) __typeof__(hsa_##name) *(name);
extern struct hsa {
	HSA_FUNCTIONS(DECLARE)
} hsa;
#undef DECLARE

#define CALL(function, ...) check(hsa.function(__VA_ARGS__), "hsa_" #function)

struct code {
	void *bytes;
	size_t size;
};

struct kernel_name {
	char text[80];
};

struct kernel {
	uint64_t object;
	uint32_t kernarg_size, group_size, private_size;
};

struct client {
	hsa_agent_t cpu, gpu;
	hsa_amd_memory_pool_t host_pool, kernarg_pool;
	hsa_queue_t *queue;
	hsa_signal_t done;
	struct kernel kernel;
	void *kernarg;
};

void check(hsa_status_t status, const char *function);

/* The object that make-kernels made with this many kernels, and the symbol of one of them. */
struct code read_kernels(long count);
struct kernel_name kernel_name(long number);

/* Gives the handle from dlopen. */
void *open_runtime(const char *library);

/* Everything from hsa_init to the completion of a first dispatch. */
void client_start(struct client *client, struct code code, const struct kernel_name *name);

hsa_executable_t load_and_freeze(const struct client *client, struct code code);
struct kernel find_kernel(const struct client *client, hsa_executable_t executable,
			  const struct kernel_name *name);

/* Host memory that the GPU may use. */
void *allocate(const struct client *client, hsa_amd_memory_pool_t pool, size_t size);

/* Sets the signal to 1, and submits the client's kernel, which brings it to 0. */
void dispatch(const struct client *client, hsa_signal_t done);
void wait_until_done(hsa_signal_t done, hsa_wait_state_t state);

#endif
