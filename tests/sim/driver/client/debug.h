/*
 * The raw client as its own debugger. The layouts are newer than some distributions' header, and
 * follow Linux 6.12, uapi kfd_ioctl.h.
 */
#ifndef TESTS_SIM_DRIVER_DEBUG_H
#define TESTS_SIM_DRIVER_DEBUG_H

#include "client.h"

enum operation {
	ENABLE,
	DISABLE,
	SEND_RUNTIME_EVENT,
	SET_EXCEPTIONS,
	SET_OVERRIDE,
	SET_LAUNCH_MODE,
	SUSPEND,
	RESUME,
	SET_WATCH,
	CLEAR_WATCH,
	SET_FLAGS,
	QUERY_EVENT,
	QUERY_INFO,
	QUEUE_SNAPSHOT,
	DEVICE_SNAPSHOT,
};

#define BAD_GROUP_SIZE (1ULL << 20)
#define QUEUE_NEW (1ULL << 30)
#define QUEUE_DELETED (1ULL << 31)
#define PAGE_FAULT (1ULL << 32)
#define RUNTIME_CHANGED (1ULL << 47)

/* Each operation's fields, in their order. An address or a mask takes two words. */
struct debug_call {
	uint32_t pid, operation, words[6];
};
#define DBG_TRAP _IOWR('K', 0x26, struct debug_call)

struct runtime_info {
	uint64_t r_debug;
	uint32_t state, ttmps;
};

struct save_header {
	uint32_t stack_offset, stack_size, data_end, data_size, debug_offset, debug_size;
	uint64_t error_word;
	uint32_t error_event, reserved;
};

/* What the last call left in its fields, and the two ends of the debugger's pipe. */
extern uint32_t answer[6];
extern int notifier[2];

/* The result, or the negated errno. */
int debug_call(enum operation operation, const uint32_t words[6]);
#define DEBUG(operation, ...) debug_call(operation, (uint32_t[6]){ __VA_ARGS__ })
#define GIVES(wanted, call) expect_result(call, wanted, #call)
void expect_result(int found, int wanted, const char *call);

/* Enables debug mode, and returns the runtime's state. */
uint32_t attach(uint64_t subscription);

/* Waits for a byte, then checks and clears the next event. */
void expect_event(uint64_t exceptions, uint32_t gpu_id, uint32_t queue_id);

/* A queue that is no longer new, in a process that has just entered debug mode. */
struct queue debugged_queue(uint64_t subscription);
void suspend(const struct queue *queue);
void resume(const struct queue *queue);

/* GET_QUEUE_WAVE_STATE into the queue's own area. Returns the errno. */
int get_wave_state(const struct queue *queue);

/* The data of the queue's only saved wave, or NULL if the headers show none. */
uint32_t *saved_wave(const struct queue *queue, size_t *dwords);

#endif
