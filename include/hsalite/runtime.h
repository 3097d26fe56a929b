/*
 * What hsalite adds to the HSA API as a whole: failures and messages, and statuses of its own.
 * Any thread may call these at any time, also before hsa_init.
 */
#ifndef HSALITE_RUNTIME_H
#define HSALITE_RUNTIME_H

#include <hsa/hsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The kernel makes host calls, and the link to the GPU cannot carry the atomics that they need. */
#define HSALITE_STATUS_NO_PCIE_ATOMICS ((hsa_status_t)0x1f01)
/* A wait ran out of time. The work goes on. */
#define HSALITE_STATUS_TIMEOUT ((hsa_status_t)0x1f02)
/* The function belongs to a part of AMD's API that hsalite leaves out. */
#define HSALITE_STATUS_NOT_IMPLEMENTED ((hsa_status_t)0x1f03)

/* A timeout that never runs out. */
#define HSALITE_FOREVER UINT64_MAX

/* Such as "0.2.0". */
const char *hsalite_version(void);

/* Failures */

/*
 * Why this thread's last failing hsa_ or hsalite_ call failed, and what to do, as one line of
 * printable text. It is "" before any failure, and lasts until the thread's next one.
 */
const char *hsalite_last_error(void);

/* Why the queue has stopped, or NULL while it is healthy. The text lasts as long as the queue. */
const char *hsalite_queue_error(const hsa_queue_t *queue);

/*
 * The GPUs that hsa_init found and left out, each with the reason, for an index from 0 up; then
 * NULL. The text lasts until hsa_shut_down.
 */
const char *hsalite_skipped_gpu(uint32_t index);

/* Later versions may add causes. */
typedef enum {
	HSALITE_CAUSE_OTHER = 0,	  /* the status and the words are all that there is */
	HSALITE_CAUSE_ARGUMENT = 1,	  /* a function has refused one of its arguments */
	HSALITE_CAUSE_SKIPPED_GPU = 2,	  /* hsa_init has left a GPU out */
	HSALITE_CAUSE_NO_USABLE_GPU = 3,  /* it has left them all out */
	HSALITE_CAUSE_WAVE = 4,		  /* a wave has trapped, or raised an exception */
	HSALITE_CAUSE_DISPATCH = 5,	  /* a GPU could not start a kernel */
	HSALITE_CAUSE_PACKET = 6,	  /* it could not read a packet */
	HSALITE_CAUSE_MEMORY_FAULT = 7,	  /* it has touched a page that it cannot reach */
	HSALITE_CAUSE_CORRUPT_MEMORY = 8, /* it has found an ECC error */
	HSALITE_CAUSE_RESET = 9,
} hsalite_cause;

/* An allocation in or beside the page of a memory fault. */
typedef struct {
	uint64_t address, size;
	bool is_freed;
} hsalite_fault_buffer;

/*
 * What is not known is 0, or "". The texts are printable, and last as the failure's message does.
 */
typedef struct {
	uint32_t size; /* set it to sizeof(hsalite_failure) */
	hsa_status_t status;
	hsalite_cause cause;
	const char *message; /* the problem and the remedy, in one line */
	const char *problem, *remedy;
	const char *function, *argument; /* the call that was refused, and for which argument */
	hsa_agent_t gpu;		 /* whose queue has stopped, or which is lost */
	const char *kernel;		 /* the likeliest, by its linker's name */

	uint64_t page; /* of a memory fault */
	uint32_t buffer_count;
	hsalite_fault_buffer buffers[3];

	uint64_t pc, exec; /* of the wave that has stopped; exec has a bit for each active lane */
	bool knows_group;
	uint32_t group[3];
	uint32_t index_in_group;
} hsalite_failure;

/* The failure behind hsalite_last_error(). Its status is success before any failure. */
hsa_status_t hsalite_last_failure(hsalite_failure *failure);

/* The failure behind hsalite_queue_error(). Its status is success while the queue is healthy. */
hsa_status_t hsalite_queue_failure(const hsa_queue_t *queue, hsalite_failure *failure);

/*
 * The failure behind hsalite_skipped_gpu(); then HSA_STATUS_ERROR_INVALID_INDEX. This works after a
 * failed hsa_init too, and the texts last until the runtime next starts.
 */
hsa_status_t hsalite_skipped_gpu_failure(uint32_t index, hsalite_failure *failure);

/* Messages */

/*
 * The library prints a failed hsa_init, GPU faults that the program may not ask for, warnings, and
 * the log. This sends them to a function in place of standard error; NULL goes back to that. The
 * function may be called on any thread and with any lock held. So the calls that it makes are
 * refused, but for those of this header and those on the values of signals, and after an exception
 * from it the program should only end.
 */
void hsalite_set_message_sink(void (*sink)(const char *message, void *data), void *data);

typedef enum {
	HSALITE_LEVEL_ERROR = 0,
	HSALITE_LEVEL_WARNING = 1,
	HSALITE_LEVEL_INFO = 2,	 /* a step, with HSALITE_LOG=1 */
	HSALITE_LEVEL_DEBUG = 3, /* an ioctl, with HSALITE_LOG=2 */
} hsalite_level;

/* For the sink: the level of the message that it has, and its facts. Either may be NULL. */
hsa_status_t hsalite_message_details(hsalite_level *level, hsalite_failure *failure);

/* Launch guards */

/*
 * Without PCIe atomics, the library ends a program like HIP as soon as that loads a kernel which it
 * would skip. A tool that sees the program's launches can wait for one. The guard is asked about
 * each such kernel, on the loading thread. By returning true it promises to end the program, with
 * the refusal as its words, before that kernel is launched. NULL is no guard. This needs no
 * hsa_init.
 */
void hsalite_set_launch_guard(bool (*guard)(const char *kernel, const char *refusal));

#ifdef __cplusplus
}
#endif

#endif
