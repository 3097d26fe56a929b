/*
 * A small, correct client of /dev/kfd, from which each scenario departs in one way when it is told
 * to be wrong. Its layouts come from the distribution's kernel header and the HSA headers, and none
 * from the simulator. Whatever fails prints a line and exits with 1. For one thread.
 */
#ifndef TESTS_SIM_DRIVER_CLIENT_H
#define TESTS_SIM_DRIVER_CLIENT_H

#include <errno.h>
#include <hsa/amd_hsa_signal.h>
#include <linux/kfd_ioctl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* main.c */

extern bool wrong;

void add_scenario(const char *name, void (*body)(void));

#define SCENARIO(name)                                            \
	static void name(void);                                   \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		add_scenario(#name, name);                        \
	}                                                         \
	static void name(void)

__attribute__((format(printf, 1, 2))) _Noreturn void give_up(const char *format, ...);
void expect(uint64_t found, uint64_t wanted, const char *what);
double seconds(void);

/* driver.c */

#define PAGE 4096UL
#define MIB (1UL << 20)

#define VRAM KFD_IOC_ALLOC_MEM_FLAGS_VRAM
#define GTT KFD_IOC_ALLOC_MEM_FLAGS_GTT
#define USERPTR KFD_IOC_ALLOC_MEM_FLAGS_USERPTR
#define PUBLIC KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC
#define COHERENT KFD_IOC_ALLOC_MEM_FLAGS_COHERENT
#define WRITABLE (1U << 31)
#define EXECUTABLE KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE
#define ANY_USE (WRITABLE | EXECUTABLE)
#define COARSE (GTT | ANY_USE)
#define ONLY_COHERENT (COARSE | COHERENT) /* which the newest GPUs cache */
#define FINE (ONLY_COHERENT | KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED)

/* Newer than some distributions' header (Linux 6.12, uapi kfd_ioctl.h). */
struct runtime_enable {
	uint64_t r_debug;
	uint32_t mode, capabilities;
};
#define RUNTIME_ENABLE _IOWR('K', 0x25, struct runtime_enable)

/* Likewise (Linux 7.3). The last two fields lie over the start's own, where the header has them. */
struct long_queue_args {
	union {
		struct kfd_ioctl_create_queue_args start;
		struct {
			uint64_t older_fields[11];
			uint32_t sdma_engine_id, metadata_ring_size;
		};
	};
};
#define LONG_CREATE_QUEUE _IOWR('K', 0x02, struct long_queue_args)

struct gpu {
	unsigned node;
	uint32_t id, version, render_minor;
	unsigned units, engines, xccs, waves_per_unit;
	int render;
	uint64_t *doorbells;
};

struct buffer {
	void *at;
	size_t size;
	uint64_t handle, mmap_offset;
};

struct process {
	int kfd;
	unsigned gpu_count, unreadable_nodes;
	struct gpu gpus[16];
	struct buffer event_page;
	uint32_t fault_event;
};

extern struct process self;
#define GPU0 (&self.gpus[0])
#define GPU1 (&self.gpus[1])

/* Returns the errno, and repeats the call while it is interrupted. */
int try_call(unsigned long request, void *args);
void require(int error, const char *what);
#define CALL(name, args) require(try_call(AMDKFD_IOC_##name, args), #name)

/* A value from a file below the topology's nodes. 0 if the key is not there. */
uint64_t node_property(unsigned node, const char *file, const char *key);
int open_render_node(const struct gpu *gpu);

/* Opens /dev/kfd, acquires every usable GPU, and sets up the event page and a memory event. */
void open_driver(void);
void enable_runtime(void);

void *reserve(size_t size);
struct buffer allocate_at(const struct gpu *gpu, void *address, size_t size, uint32_t flags);
void map_for_cpu(struct buffer buffer, int fd);
void map_on(struct buffer buffer, const struct gpu *gpu);
void unmap_from(struct buffer buffer, const struct gpu *gpu);
void free_buffer(struct buffer buffer);

/* Mapped on that GPU and, unless it is private VRAM, for the CPU. */
struct buffer new_buffer(const struct gpu *gpu, size_t size, uint32_t flags);

/* Sets one attribute of an SVM range, and returns the errno. */
int try_svm_set(const void *address, size_t size, uint32_t type, uint32_t value);
void svm_set(const void *address, size_t size, uint32_t type, uint32_t value);

uint32_t new_event(void);

/* Waits on one event. The age is used and updated unless it is null. Returns the wait_result. */
uint32_t wait_event(uint32_t id, uint64_t *age, uint32_t timeout_ms);

/* Gives up if a GPU has faulted. */
void check_for_faults(void);

/* Of value 1, with a mailbox. */
amd_signal_t *new_signal(const struct gpu *gpu, uint32_t flags);

/* kernel.c */

struct code {
	struct buffer buffer;
	char *file;
};

struct code load_code(const struct gpu *gpu, uint32_t flags);
uint64_t find_symbol(struct code code, const char *name);

/* queue.c */

struct queue {
	struct gpu *gpu;
	struct kfd_ioctl_create_queue_args args;
	struct buffer ring, save_area, scratch;
	amd_queue_t *fields;
	amd_signal_t *inactive;
	uint64_t *doorbell;
	uint64_t written; /* packets or bytes */
	struct code code;
	uint32_t *result; /* fine-grained, for kernels to write */
};

#define RING_PACKETS 64
#define SYSTEM_FENCES (HSA_FENCE_SCOPE_SYSTEM << 9 | HSA_FENCE_SCOPE_SYSTEM << 11)
#define BARRIER_BIT (1 << 8)

/* Makes an AQL queue's buffers and arguments, which a scenario may change before it is created. */
struct queue plan_queue(struct gpu *gpu);
struct queue plan_queue_without_code(struct gpu *gpu);
void use_ring(struct queue *queue, struct buffer ring);
void use_fields(struct queue *queue, struct buffer page);
void create_queue(struct queue *queue);
void find_doorbell(struct queue *queue);
struct queue new_queue(struct gpu *gpu);
void destroy_queue(struct queue *queue);
void set_percentage(const struct queue *queue, uint32_t percentage);

/* With the barrier bit, system-scope fences and a new signal. */
hsa_kernel_dispatch_packet_t dispatch_of(struct queue *queue, const char *descriptor, void *word,
					 uint32_t value);
hsa_barrier_and_packet_t barrier_of(struct queue *queue);

void write_packet(struct queue *queue, const void *packet);
void ring(struct queue *queue, uint64_t value);

/* Writes and rings. Returns the packet's signal. */
amd_signal_t *submit(struct queue *queue, const void *packet);

/* Polls until the signal is 0. Gives up on a fault, a queue error, or a long wait. */
void await(const struct queue *queue, const amd_signal_t *signal);
void await_value(const struct queue *queue, const volatile void *qword, int64_t wanted);
void await_scratch_request(const struct queue *queue, int64_t code);
void await_read_index(const struct queue *queue);

/* Runs a packet, or a kernel whose result it checks, to the end. */
void run(struct queue *queue, const void *packet);
void prove_queue_works(struct queue *queue);

/* Sends ACQUIRE_MEM as that gfx_target_version wants it. */
void flush_code(struct queue *queue, uint32_t version);

/* Fills in the scratch fields as that gfx_target_version wants them, and resumes the queue. */
void give_scratch(struct queue *queue, uint32_t version, uint32_t lane_bytes, size_t missing_bytes);

/* sdma.c */

#define HALVES(address) (uint32_t)(uintptr_t)(address), (uint32_t)((uintptr_t)(address) >> 32)
#define SDMA_COPY(to, from, size) 0x1, (size) - 1, 0, HALVES(from), HALVES(to)
#define SDMA_FENCE(address, value) 0x5, HALVES(address), (value)
#define SDMA_AWAIT_ZERO(address) 0xb0000008, HALVES(address), 0, UINT32_MAX, 0x0fff0004
#define SDMA_DECREMENT(address) 0x5e00000a, HALVES(address), UINT32_MAX, UINT32_MAX, 0, 0, 0

#define SDMA_BY_ENGINE 4 /* the queue type */

/* Returns the errno. Only the type SDMA_BY_ENGINE heeds the engine. */
int try_sdma_queue(struct queue *queue, struct gpu *gpu, uint32_t type, uint32_t engine);
struct queue new_sdma_queue(struct gpu *gpu);
void sdma_write(struct queue *queue, const uint32_t *dwords, size_t size);
#define SDMA_WRITE(queue, ...) \
	sdma_write(queue, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }))
void sdma_pad(struct queue *queue, size_t size);

/* Adds a fence, rings, and waits for the fence. */
void sdma_finish(struct queue *queue);

#endif
