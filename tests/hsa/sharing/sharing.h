/* What the tests of this suite share. */
#ifndef TESTS_SHARING_SHARING_H
#define TESTS_SHARING_SHARING_H

#include <sys/types.h>

#include "hsa/workloads/workload.h"

/* The words that a check reads or writes, unless it is given a size. */
#define WORDS 256
#define BYTES (WORDS * sizeof(uint32_t))

/* The groups of tests, each in the file of its name. */
int test_virtual(void);
int test_rights(void);
int test_dmabuf(void);
int test_ipc_memory(void);
int test_ipc_signals(void);
int test_two_gpus(void);
int test_svm(void);
int test_xnack(void);
int test_absent(void);
int test_threads(void);
int test_lifecycle(void);

/* Patterns: words that follow from a seed, so that another process can expect them. */

void put_pattern(void *buffer, size_t size, uint64_t seed);
void assert_pattern(const void *buffer, size_t size, uint64_t seed);
/* A kernel reads the pattern's first words, or replaces each of them by its next step. */
void assert_kernel_sees(struct gpu *gpu, const void *buffer, uint64_t seed);
void step_in_place(struct gpu *gpu, void *buffer);
void assert_stepped_pattern(const void *buffer, uint64_t seed);

hsa_amd_pointer_info_t info_of(const void *address);
bool system_has(hsa_system_info_t feature);
const char *last_error(void);
/* On hsalite, the last error has these words. */
void assert_explained(const char *words);

/* Virtual memory */

char *reserve(size_t size);
/* Host memory for the SVM calls. */
char *reserve_host_memory(size_t size);
hsa_amd_vmem_alloc_handle_t create_handle(hsa_amd_memory_pool_t pool, size_t size);
/* Maps new memory, whose handle is released at once. */
void map_new(void *address, size_t size, hsa_amd_memory_pool_t pool);
hsa_status_t set_access(void *address, size_t size, hsa_agent_t agent,
			hsa_access_permission_t rights);
void grant(void *address, size_t size, hsa_agent_t agent);
hsa_access_permission_t access_of(void *address, hsa_agent_t agent);
void unmap_and_free(void *address, size_t size);
/* For a reservation that two mappings of this size fill. */
void unmap_pair_and_free(char *address, size_t size);

/* IPC */

hsa_amd_ipc_memory_t handle_of_memory(void *buffer, size_t size);
void *attach_memory(const struct gpu *gpu, hsa_amd_ipc_memory_t handle, size_t size);
hsa_signal_t new_ipc_signal(hsa_signal_value_t value);
hsa_amd_ipc_signal_t handle_of_signal(hsa_signal_t signal);
hsa_signal_t attach_signal(hsa_amd_ipc_signal_t handle);

/* Partners: further processes of this program, each of which plays a role on its own GPU 0. */

struct partner {
	int socket;
	pid_t process;
};

#define ROLE(name)                                                  \
	static void name(struct gpu *gpu, struct partner test);     \
	__attribute__((constructor)) static void offer_##name(void) \
	{                                                           \
		role_offer(#name, name);                            \
	}                                                           \
	static void name(struct gpu *gpu, struct partner test)

void role_offer(const char *name, void (*play)(struct gpu *gpu, struct partner test));
/* The main of a partner. */
int role_play(const char *name);

/* The setting is NAME=VALUE for its environment, or NULL. */
struct partner partner_start(const char *role, const char *setting);
/* Waits for its end, and fails the test if any of its checks has failed. */
void partner_finish(struct partner partner);

void send_bytes(struct partner to, const void *bytes, size_t size);
void receive_bytes(struct partner from, void *bytes, size_t size);
#define SEND(to, object) send_bytes(to, &(object), sizeof(object))
#define RECEIVE(from, object) receive_bytes(from, &(object), sizeof(object))
void send_descriptor(struct partner to, int fd);
int receive_descriptor(struct partner from);
/* Returns once the other side has called it too. */
void meet(struct partner partner);

#endif
