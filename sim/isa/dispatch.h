/*
 * The shader core as the rest of the simulator sees it: a packet processor hands over a
 * dispatch, worker threads run its waves, and callbacks reach memory and report back.
 *
 * The core owns waves, LDS, scratch slots and the instruction cache. The driver owns address
 * spaces, packets, signals and every decision that the kernel or the firmware takes.
 *
 * Threads: any thread may call any function here. Callbacks run on the workers (named sim-wave-N,
 * started by the first dispatch, all signals blocked), several at once, with no lock of the core
 * held. A function marked BLOCKS waits for callbacks in flight, so it may not be called from a
 * callback or under a lock that a callback takes. All others may be. Saving and restoring also
 * make callbacks on the caller's thread.
 */
#ifndef SIM_ISA_DISPATCH_H
#define SIM_ISA_DISPATCH_H

#include "isa/rules.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct core;
struct instruction;
struct isa_gpu;
struct isa_queue;
struct program_kernel;

/* Settings for the whole process. All zero is the default: as fast as possible, nothing shown. */
struct isa_options {
	bool chaos; /* vary the order of waves; junk in uninitialised registers and LDS */
	uint64_t chaos_seed;
	unsigned threads;	   /* workers; 0 is one for each core that the process may use */
	uint64_t max_instructions; /* for one dispatch, counted by the wave; 0 is no limit */
	unsigned patience_ms;	/* with a grid-wide barrier that nobody can pass; 0 is for ever */
	unsigned waived_rules;	/* bit N: enum isa_rule N is not enforced */
	const char *stats_path; /* gains one line of JSON for each finished dispatch */
	bool trace;		/* print the instructions of one wave of every dispatch */
	uint32_t trace_group;	/* that wave's work-group, counted with X fastest */
	uint32_t trace_wave;	/* its number inside the group */
};

/* Call while no dispatch runs. The options are copied, stats_path too. Workers never retire. */
void isa_configure(const struct isa_options *options);

/*
 * Call in the child of a fork, before anything else here. Every GPU, queue and worker is
 * forgotten without being freed, no callback is made, and the options stay.
 */
void isa_after_fork(void);

/* Whether waves are running, on as many threads as the process has cores. It takes no lock. */
bool isa_has_every_core(void);

/* sched_yield, for the simulator's own threads. The program's calls of that are hooked. */
void give_way(void);

enum isa_access {
	ISA_READ,
	ISA_WRITE,
	ISA_ATOMIC, /* read and write; asked apart, since it may need PCIe atomics */
	ISA_EXECUTE /* given to memory_fault alone: code comes through fetch */
};

/* GPU addresses from start to start + size, which lie at host in the same order. */
struct isa_span {
	uint64_t start;
	uint64_t size;
	void *host;
	bool is_cached; /* host is a cached copy of coherent memory, which system scope passes */
};

#define ISA_CODE_LINE 64 /* bytes in a line of the instruction cache */

/*
 * What the driver supplies. `queue` is the context given to isa_queue_create. All but
 * broken_by_wave are required.
 */
struct isa_callbacks {
	/*
	 * Finds a span around address, all of which allows this access; the larger, the faster.
	 * Its ends are multiples of 4096. The core remembers it, for this kind of access and this
	 * dispatch alone, until isa_forget_translations. False leads to memory_fault.
	 */
	bool (*translate)(void *queue, uint64_t address, enum isa_access access,
			  struct isa_span *span);
	/*
	 * Copies the aligned line of code at address, as the GPU would see it now. The core runs
	 * that copy, on every queue of the GPU, until isa_gpu_invalidate_code. It fetches only
	 * lines that a wave reaches. False leads to memory_fault.
	 */
	bool (*fetch)(void *queue, uint64_t address, uint8_t line[ISA_CODE_LINE]);
	/*
	 * A wave's access failed. Some instructions later the wave enters the trap handler, or
	 * halts if it cannot. Other waves run on until their queues are paused.
	 */
	void (*memory_fault)(void *queue, uint64_t address, enum isa_access access);
	/* s_sendmsg MSG_INTERRUPT, with the wave's M0 and STATUS.PRIV. */
	void (*interrupt)(void *queue, uint32_t m0, bool privileged);
	/* buffer_wbl2: a kernel on gfx90a or gfx942 writes the GPU's cache back by itself. */
	void (*write_back)(void *queue);
	/* A kernel's system-scope acquire: its later loads see what the host has stored. */
	void (*refresh)(void *queue);
	/*
	 * Makes the cache and memory agree on some bytes of a span that is_cached, and returns
	 * their place in memory. A system-scope access goes there, and then calls this again.
	 */
	void *(*pass_cache)(void *queue, uint64_t address, unsigned size);
	/*
	 * The run cannot go on: a broken rule, an instruction that the core refuses, or
	 * max_instructions. The message may have several lines, and has neither a prefix nor a
	 * final newline. If the callback returns, the dispatch stays stopped for good.
	 */
	void (*broken_rule)(void *queue, const char *message);
	/*
	 * Optional. It takes the place of broken_rule where one wave is to blame, which is the
	 * core's. The instruction may be NULL. A rule that is named can be waived.
	 */
	void (*broken_by_wave)(void *queue, const struct core *core, const struct instruction *in,
			       bool is_named, const char *reason);
	/* The GPU's constant-rate clock, in its own ticks. */
	uint64_t (*clock)(void *queue);
	/*
	 * Called exactly once for each dispatch that was started, with the launch's cookie. If it
	 * finished, all its stores happen before this call. If its queue was destroyed first,
	 * finished is false and the call comes from inside isa_queue_destroy.
	 */
	void (*done)(void *queue, void *cookie, bool finished);
};

struct isa_gpu_config {
	const char *target;		       /* "gfx906" */
	unsigned compute_units;		       /* over all XCCs */
	unsigned waves_per_unit;	       /* with compute_units, bounds the resident waves */
	unsigned xcc_count;		       /* 0 means 1 */
	unsigned shader_engines;	       /* over all XCCs; 0 means one in each */
	bool sram_ecc;			       /* it is switched on, which changes d16 loads */
	uint64_t lds_aperture;		       /* base of 4 GiB of flat addresses */
	uint64_t scratch_aperture;	       /* likewise */
	const struct isa_callbacks *callbacks; /* must outlive the GPU */
};

/* Starts no thread and is cheap. NULL for a target that the core lacks, or without memory. */
struct isa_gpu *isa_gpu_create(const struct isa_gpu_config *config);

/* Its queues must be gone. */
void isa_gpu_destroy(struct isa_gpu *gpu);

#define ISA_WATCHES 4

/* An access hits if one of its bytes has the address's value in all the bits of the mask. */
struct isa_watch {
	uint64_t address;
	uint64_t mask;
	unsigned accesses; /* 1 << ISA_READ, 1 << ISA_WRITE, 1 << ISA_ATOMIC; 0 is off */
};

/* What a debugger has asked of the waves that start from now on. */
struct isa_wave_launch {
	/* These bits of MODE take these values: 11 steps, 18:12 math, 19 watch, 21 wave end. */
	uint32_t mode_mask;
	uint32_t mode;
	bool halted;
	bool trapped;	  /* before their first instruction; gfx942 and gfx11 can do that */
	bool ttmps_unset; /* ttmp4 to ttmp11 hold junk, and do not say which wave it is */
};

/*
 * What the kernel's first-level handler knows, and the GPU's debug registers. A new GPU has all
 * zero: traps enabled and no handler.
 */
struct isa_traps {
	uint64_t handler; /* SET_TRAP_HANDLER's tba_addr; 0 is none */
	uint64_t memory;  /* its tma_addr */
	/* The kernel has no handler of its own, so the hardware jumps straight to this one. */
	bool is_first_level;
	bool debug_mode;
	/*
	 * As gfx1100 to gfx1102 are outside debug mode: waves start with PRIV=1, s_trap does
	 * nothing, and an exception halts the wave. Applies to waves that start, or are restored,
	 * afterwards.
	 */
	bool disabled;
	bool precise_memory; /* a fault or a watch hit traps before the next instruction */
	struct isa_wave_launch launch;
	struct isa_watch watches[ISA_WATCHES];
};

/* Running waves have the new settings once isa_forget_translations has returned. */
void isa_gpu_set_traps(struct isa_gpu *gpu, const struct isa_traps *traps);

/* Empties the instruction cache. Dispatches started afterwards fetch their code anew. */
void isa_gpu_invalidate_code(struct isa_gpu *gpu);

/*
 * BLOCKS, for some microseconds. On return no worker uses a span that translate gave before the
 * call, and no wave of a queue that was paused before the call is running. To unmap: take the
 * range out of the table, drop the table's lock, call this, and only then release the memory.
 */
void isa_forget_translations(void);

struct isa_queue_config {
	void *context;	      /* handed to every callback */
	uint64_t address;     /* of the amd_queue_t */
	uint32_t doorbell_id; /* what MSG_GET_DOORBELL answers; 10 bits */
};

/* The dispatches of one queue share its scratch slots, and pause together. NULL without memory. */
struct isa_queue *isa_queue_create(struct isa_gpu *gpu, const struct isa_queue_config *config);

/* Waves stop within microseconds and keep their state. Pausing does not nest. */
void isa_queue_pause(struct isa_queue *queue);
void isa_queue_resume(struct isa_queue *queue);

/* Where one XCC's waves go, in host memory. The two parts need not be neighbours. */
struct isa_save_area {
	void *stack_end; /* the control stack grows down from here */
	void *data;	 /* the waves' records grow up from here */
	uint32_t stack_room;
	uint32_t data_room;
	uint32_t stack_used; /* set by a save; both are 0 without waves */
	uint32_t data_used;
};

/*
 * BLOCKS. Pauses the queue and writes its waves, in the hardware's layout, to one area for each
 * XCC. Waves first take the traps that are due and leave the handler, which may send interrupts.
 * Does nothing if the queue is saved already, so edits to the records stay.
 */
void isa_queue_save(struct isa_queue *queue, struct isa_save_area *areas);

/*
 * Reads the waves back from the areas as the save left them, with every edit to their records.
 * The queue stays paused until isa_queue_resume. Does nothing unless the queue is saved.
 */
void isa_queue_restore(struct isa_queue *queue, const struct isa_save_area *areas);

/* BLOCKS. Kills the queue's waves. No callback names the queue after this returns. */
void isa_queue_destroy(struct isa_queue *queue);

/* The queue's scratch fields, decoded and checked by the packet processor. Zero without any. */
struct isa_scratch {
	uint64_t base;		/* scratch_backing_memory_location */
	uint32_t descriptor[4]; /* scratch_resource_descriptor, as the runtime wrote it */
	uint32_t wave_bytes;	/* TMPRING's WAVESIZE times the family's granule */
	uint32_t wave_count;	/* slots of that size from base on, all engines and XCCs */
};

struct isa_launch {
	uint8_t packet[64];	/* the AQL kernel dispatch packet */
	uint8_t descriptor[64]; /* what its kernel_object points at */
	uint64_t packet_address;
	uint64_t dispatch_id; /* the packet's index, never wrapped */
	uint32_t ring_slot;   /* that index modulo the ring's size */
	struct isa_scratch scratch;
	bool is_cooperative; /* its queue is one whose groups may wait for each other */
	uint32_t
		gws_grant; /* 0 without GWS. The resources must be initialised for each new value */
	void *cookie;	   /* handed to done */
	const struct program_kernel *program_kernel; /* for observers; the core never reads it */
};

enum isa_launch_status {
	ISA_LAUNCHED,
	ISA_BAD_DIMENSIONS,	/* no dimensions, or a work-group size of 0 */
	ISA_BAD_GROUP_SEGMENT,	/* more LDS than a work-group can have */
	ISA_GROUP_TOO_LARGE,	/* more than 1024 work-items */
	ISA_TOO_MANY_REGISTERS, /* one work-group does not fit a compute unit */
	ISA_TOO_LITTLE_SCRATCH, /* fewer scratch slots than one work-group has waves */
	ISA_OUT_OF_MEMORY	/* on the host */
};

/*
 * Starts a dispatch and returns at once; done may be called before it does. The launch is copied.
 * Dispatches overlap and finish in any order: barriers and fences are the caller's business. With
 * any other status than ISA_LAUNCHED nothing runs and done is not called. An empty grid finishes.
 */
enum isa_launch_status isa_dispatch(struct isa_queue *queue, const struct isa_launch *launch);

#endif
