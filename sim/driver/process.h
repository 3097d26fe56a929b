/*
 * The driver's state for this process, made by its first use of the driver and kept until exit.
 *
 * Two locks guard it. The driver lock is held by every ioctl and by the scheduler's thread while it
 * works. The shader cores' threads never take it, so its holder may wait for them. They take the
 * table lock, which nests inside the driver lock and guards what translates an address: the page
 * tables, SVM ranges, host ranges, and the caches. Functions expect the driver lock and not the
 * table lock, unless they say otherwise. Those that can fail return a negated errno.
 */
#ifndef SIM_DRIVER_PROCESS_H
#define SIM_DRIVER_PROCESS_H

#include "driver/abi.h"
#include "driver/numbers.h"
#include "driver/ranges.h"
#include "machine/targets.h"
#include "report/report.h"

#include <errno.h>

#define DOORBELLS 1024
#define MAX_QUEUES 1024

/* Pages that a GPU can map: a stretch of a backing file, or the program's own. */
struct memory {
	uint64_t size;
	int fd;		 /* of the backing file, which may be another process's */
	uint64_t offset; /* in that file */
	uint8_t *view;	 /* the simulator's mapping of the file; NULL for the program's pages */
	uint8_t *host;	 /* where they are reached: the program's mapping while there is one */
	bool gone;	 /* the program's pages, no longer there */
	struct window *window; /* that holds the view; NULL if the file is another's */
};

/* A GPU as this process knows it. */
struct device {
	unsigned index;
	const struct gpu *gpu;
	const struct target *target;
	const struct file *render; /* whose address space was acquired */

	struct numbers buffers;	   /* by the low half of a handle */
	struct ranges hdp_watched; /* of struct object, by serial */
	uint64_t vram_used;
	uint64_t vram_reported;		      /* as used: each buffer counts in whole blocks */
	struct ranges page_table;	      /* of struct mapping */
	uint64_t table_jobs, table_jobs_done; /* the second is under the table lock */
	struct memory doorbells, hdp_registers;

	unsigned queue_count;
	bool faulted; /* its queues are off the GPU for good */

	uint64_t exceptions;	      /* raised for the debugger */
	struct fault_data kept_fault; /* the first in debug mode; none if its gpu_id is 0 */

	struct isa_gpu *cores;
	struct isa_traps traps;
	void *code_lines; /* what the instruction cache holds, as a search tree */
	struct shadow *shadows;
};

struct debugger {
	bool attached;
	int fd; /* gets a byte for each exception that is subscribed to */
	uint64_t subscribed;
	struct debug_settings {
		bool in_force; /* on the GPUs */
		bool replaces_traps;
		uint32_t traps, launch_mode, flags;
	} settings;
	unsigned runtime_releases; /* each lets one RUNTIME_ENABLE return */
	bool runtime_interrupted;  /* so the next RUNTIME_ENABLE only waits */
	atomic_uint wakeups;
};

struct process {
	struct device devices[MAX_GPUS];
	unsigned device_count;
	struct queue *queues[MAX_QUEUES];
	unsigned queue_slots; /* none is in use from here on */
	bool xnack;

	struct runtime_info runtime;
	struct debugger debugger;
	uint64_t exceptions; /* raised for the debugger */

	int backing_fd;
	struct window *window; /* from which small buffers are cut */
	uint64_t backing_used, system_used, gtt_used;
	struct ranges host_ranges; /* of struct memory, at the program's addresses; may overlap */
	struct ranges svm_ranges;
	uint64_t svm_bytes; /* under the table lock */

	struct ranges objects; /* by serial */
	struct ranges orphans; /* those that only dmabufs, mappings or other processes hold */
	uint64_t next_orphan;
	struct ranges shares; /* the objects that have a record, by its offset */
	struct exporter *exporters;
	struct client *clients;

	struct events *events;
	struct scheduler *_Atomic scheduler;
	struct interrupt *_Atomic posted;
	struct interrupt *pending;

	struct process *before_fork; /* never used; keeps leak checkers quiet */
};

/* NULL before the first open, and again in the child of a fork. Needs no lock. */
extern struct process *_Atomic process;

void driver_lock(void);
void driver_unlock(void);
void table_lock(void);
void table_unlock(void);

/* These two need no lock. */
bool thread_holds_a_lock(void);
bool driver_lock_is_wanted(void);

int process_open(void);
bool process_has_queues(void);

/* The first GPU from that index on that the process can see, or NULL. */
struct device *device_from(unsigned index);
#define FOR_EACH_DEVICE(name) \
	for (struct device * (name) = device_from(0); name; (name) = device_from((name)->index + 1))

/* NULL, with the reason logged, if the process has no such GPU. */
struct device *device_of(uint32_t gpu_id);

/* The same, for calls that need ACQUIRE_VM first: EINVAL for no such GPU, else the given error. */
int device_acquired(uint32_t gpu_id, int error, struct device **device);

/* The GPU's constant-rate counter. Needs no lock. */
uint64_t device_ticks(const struct device *device);

static inline uint64_t device_bit(const struct device *device)
{
	return 1ULL << device->index;
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* The kernel's PAGE_SIZE, in which it allocates and maps. */
static inline uint64_t host_page(void)
{
	return host_page_of(run_machine());
}

static inline uint64_t whole_pages(uint64_t bytes)
{
	return (bytes + host_page() - 1) & ~(host_page() - 1);
}

int get_version(struct version_args *args);
int get_apertures(struct apertures_args *args);
int acquire_vm(struct acquire_args *args);
int set_memory_policy(struct policy_args *args);
int set_scratch_backing(struct gpu_value_args *args);
int set_trap_handler(struct trap_args *args);
int set_xnack_mode(struct xnack_args *args);
int get_clock_counters(struct clock_args *args);
int get_tile_config(struct tile_args *args);

#endif
