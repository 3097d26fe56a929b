/*
 * A debugger inside the program: stop waves, look at them, change them, and let them go on.
 *
 *	hsalite_debug_attach(&session);
 *	hsalite_debug_break_at_symbol(session, "scale", 0, &breakpoint);
 *	... load and launch, by any API ...
 *	hsalite_debug_wait(session, timeout, &event);
 *	hsalite_debug_read_register(session, event.wave, HSALITE_REGISTER_VGPR, 0, lane, &value);
 *	hsalite_debug_resume(session);
 *
 * When one wave stops, all of the program's queues are taken off their GPUs, and stay off until
 * hsalite_debug_resume(). Only then are there waves to list, read and write. Host threads run on.
 *
 * Any thread may call anything, but nothing may be used while, or after, the session is detached.
 * After a failure, hsalite_last_error() says what went wrong. A struct begins with its own size.
 */
#ifndef HSALITE_DEBUG_H
#define HSALITE_DEBUG_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hsalite_debug hsalite_debug;

/* Sessions */

/*
 * Calls hsa_init, and puts the process into the driver's debug mode. A process has one session at
 * a time. Attach before launching: on gfx11 a wave that started earlier ignores traps.
 */
hsa_status_t hsalite_debug_attach(hsalite_debug **session);

/*
 * Removes every breakpoint and watchpoint, resumes, and calls hsa_shut_down. For a core file, it
 * closes that. Takes NULL too.
 */
void hsalite_debug_detach(hsalite_debug *session);

/*
 * Opens a GPU core file as a session that is stopped for good. It needs neither a GPU nor hsa_init,
 * and any number may be open. Calls that read work as in a live session; the others fail with
 * HSA_STATUS_ERROR_INVALID_ARGUMENT. Each stopped wave has an event, the fatal ones first, and
 * after them a wait times out at once. No other API takes its agents and queues, but the members
 * of a queue can be read. A damaged file gives HSA_STATUS_ERROR_INVALID_FILE.
 */
hsa_status_t hsalite_debug_open_core(const char *path, hsalite_debug **session);

typedef struct {
	uint32_t size;	  /* set it to sizeof(hsalite_debug_core) */
	uint32_t process; /* the id that it had, or 0 */
	/* These may hold any byte, and last as long as the session. AMD's runtime leaves them "".
	 */
	const char *program;
	const char *report; /* of the failure */
	uint32_t gpus, queues;
	uint32_t unread_queues; /* those of them whose waves are not in the file */
} hsalite_debug_core;

/* What a core file says of itself. Fails for a live session. */
hsa_status_t hsalite_debug_describe_core(hsalite_debug *session, hsalite_debug_core *core);

/* Code objects */

typedef struct {
	uint32_t size; /* set it to sizeof(hsalite_debug_code) */
	uint64_t id;   /* from 1 up, in the order of loading; never used again */
	hsa_agent_t gpu;
	uint64_t address, length; /* of what is loaded */
	uint64_t load_delta;	  /* a loaded address minus the file's own */
	/* These three last until the code object is unloaded. */
	const char *uri;
	const void *file; /* the ELF file, with its debug information */
	size_t file_size;
} hsalite_debug_code;

/* The loaded code objects for an index from 0 up; then HSA_STATUS_ERROR_INVALID_INDEX. */
hsa_status_t hsalite_debug_code_at(hsalite_debug *session, uint32_t index,
				   hsalite_debug_code *code);

/*
 * The callback runs on the thread that loads or unloads, after the load but before any of that
 * code can run, or just before the unload. It may call this header's functions other than detach,
 * and so can set breakpoints in time. NULL removes it.
 */
typedef void (*hsalite_debug_code_callback)(const hsalite_debug_code *code, bool is_loaded,
					    void *data);
void hsalite_debug_on_code(hsalite_debug *session, hsalite_debug_code_callback callback,
			   void *data);

typedef struct {
	uint32_t size;	    /* set it to sizeof(hsalite_debug_place) */
	uint64_t code;	    /* the code object's id */
	uint64_t in_file;   /* the address as the ELF file has it */
	const char *symbol; /* the function there, or ""; may hold any byte; lasts like the URI */
	uint64_t offset;    /* from the symbol, or else from the code object's address */
} hsalite_debug_place;

/* Fails with HSA_STATUS_ERROR_INVALID_ARGUMENT for an address in no loaded code object. */
hsa_status_t hsalite_debug_locate(hsalite_debug *session, uint64_t address,
				  hsalite_debug_place *place);

/*
 * The bytes of the instruction that begins at an address in loaded code, with its literal. This
 * goes by the encoding's format, so it does not show that the opcode exists.
 */
hsa_status_t hsalite_debug_instruction_length(hsalite_debug *session, uint64_t address,
					      uint32_t *length);

/* Events */

typedef enum {
	HSALITE_EVENT_WAVE_STOPPED = 0,
	HSALITE_EVENT_WAVE_ENDED = 1, /* only of a wave that was being stepped */
	/* Stops the queues. The next resume passes it to the runtime, which reports the address. */
	HSALITE_EVENT_MEMORY_FAULT = 2,
	HSALITE_EVENT_CODE_LOADED = 3, /* these two stop nothing */
	HSALITE_EVENT_CODE_UNLOADED = 4,
	/* Nor do these, which come only after hsalite_debug_follow_dispatches(). */
	HSALITE_EVENT_DISPATCH_STARTED = 5,
	HSALITE_EVENT_DISPATCH_ENDED = 6,
} hsalite_debug_event_kind;

typedef struct {
	uint32_t size; /* set it to sizeof(hsalite_debug_event) */
	hsalite_debug_event_kind kind;
	hsa_agent_t gpu;
	uint64_t wave; /* its id, in the two events of waves */
	uint64_t code; /* its id, in the two events of code */
	/* The rest are for the two events of dispatches. */
	const hsa_queue_t *queue; /* it may have been destroyed since */
	uint64_t dispatch;	  /* the packet's index in its queue */
	uint64_t kernel_entry;	  /* the address of the kernel's first instruction */
	hsa_kernel_dispatch_packet_t packet;
} hsalite_debug_event;

/*
 * Turns the events of dispatches on or off, for those submitted from now on through any API. A
 * start comes before the events of its waves, and an end after them. A dispatch whose queue fails
 * has no end.
 */
hsa_status_t hsalite_debug_follow_dispatches(hsalite_debug *session, bool follows);

/*
 * Takes the oldest event, waiting at most so many nanoseconds; then HSALITE_STATUS_TIMEOUT. Each
 * wave that stops has an event of its own, and the queues are stopped whenever that is returned.
 */
hsa_status_t hsalite_debug_wait(hsalite_debug *session, uint64_t timeout_ns,
				hsalite_debug_event *event);

/* For poll(): readable while an event may be waiting. Neither read it nor close it. A core file has
 * none, and gives -1. */
int hsalite_debug_descriptor(const hsalite_debug *session);

/* Stopping and going on */

/* Takes a queue off its GPU wherever its waves are, or all of them for NULL. Makes no event. */
hsa_status_t hsalite_debug_stop(hsalite_debug *session, const hsa_queue_t *queue);

/*
 * Lets the queues run, and with them every wave but those whose event has not been taken yet. A
 * wave that stopped for a fatal reason stays halted, and the runtime now learns of it, as it would
 * have without a debugger.
 *
 * If some waves' events have been taken and others have not, the queues start 10 ms later, unless
 * the program has asked for the next event by then.
 */
hsa_status_t hsalite_debug_resume(hsalite_debug *session);

/*
 * Runs one instruction of a wave, and gives that wave's event: it has stopped again or ended.
 * Waves that have a stop reason stay where they are; the others run meanwhile. Afterwards the
 * queues are stopped, also after HSALITE_STATUS_TIMEOUT, which a wave at a barrier can cause. That
 * step then finishes after a resume, with an event.
 */
hsa_status_t hsalite_debug_step(hsalite_debug *session, uint64_t wave, uint64_t timeout_ns,
				hsalite_debug_event *event);

/*
 * The same, but the wave runs on until it stops by itself, as at a breakpoint, or ends. If a memory
 * fault keeps it from running, the event is of that kind, and a wait gives that too. After
 * HSALITE_STATUS_TIMEOUT the wave has no stop reason, so it runs whenever another is stepped; a
 * timeout of 0 does only that.
 */
hsa_status_t hsalite_debug_advance(hsalite_debug *session, uint64_t wave, uint64_t timeout_ns,
				   hsalite_debug_event *event);

/* The wave ends at the next resume, as if it had reached the end of its kernel. */
hsa_status_t hsalite_debug_kill(hsalite_debug *session, uint64_t wave);

/* Waves */

typedef enum {
	HSALITE_STOP_NONE = 0, /* it was running when its queue was stopped */
	HSALITE_STOP_BREAKPOINT = 1,
	HSALITE_STOP_STEP = 2,
	HSALITE_STOP_WATCHPOINT = 3, /* the access lies before the PC */
	HSALITE_STOP_TRAP = 4,	     /* __builtin_debugtrap(), or any s_trap but the next */
	/* Those from here on are fatal. */
	HSALITE_STOP_ABORT = 5, /* __builtin_trap() or a failed assert; the PC is at its s_trap */
	HSALITE_STOP_MATH_ERROR = 6,
	HSALITE_STOP_ILLEGAL_INSTRUCTION = 7,
	HSALITE_STOP_MEMORY_FAULT = 8, /* the access lies at or before the PC */
	HSALITE_STOP_APERTURE_VIOLATION = 9,
} hsalite_stop_reason;

typedef struct {
	uint32_t size; /* set it to sizeof(hsalite_debug_wave) */
	hsalite_stop_reason reason;
	uint64_t id;	/* from 1 up; stays with the wave */
	uint64_t point; /* the breakpoint or watchpoint that stopped it, or 0 */
	uint64_t pc;	/* at a breakpoint, the breakpoint's address */
	uint64_t exec;	/* a bit for each active lane */
	hsa_agent_t gpu;
	const hsa_queue_t *queue;
	uint32_t lanes, sgprs, vgprs, agprs;
	uint32_t lds_size, scratch_size; /* bytes, of its work-group and of each lane */
	/* Some GPUs record the rest only for waves that start in debug mode. */
	bool knows_dispatch;
	uint64_t dispatch;     /* the packet's index in its queue */
	uint64_t kernel_entry; /* the address of the kernel's first instruction; 0 if unknown */
	uint32_t group[3];
	uint32_t index_in_group;
	hsa_kernel_dispatch_packet_t packet; /* all zeros if unknown */
	/* These are always known. A generic pointer into LDS or scratch is an aperture + an offset.
	 */
	uint64_t lds_aperture, scratch_aperture;
	const char *processor; /* such as "gfx1102"; it lasts for ever */
} hsalite_debug_wave;

/* The waves of the stopped queues for an index from 0 up; then HSA_STATUS_ERROR_INVALID_INDEX. */
hsa_status_t hsalite_debug_wave_at(hsalite_debug *session, uint32_t index,
				   hsalite_debug_wave *wave);
hsa_status_t hsalite_debug_find_wave(hsalite_debug *session, uint64_t id, hsalite_debug_wave *wave);

typedef struct {
	uint32_t size;		/* set it to sizeof(hsalite_debug_item) */
	uint32_t local[3];	/* within its group: HIP's threadIdx */
	uint32_t global[3];	/* within the grid */
	uint32_t group[3];	/* blockIdx */
	uint32_t group_size[3]; /* blockDim; less than the packet's in a partial group */
	uint32_t groups[3];	/* gridDim, with partial groups */
} hsalite_debug_item;

/*
 * The work-item that a lane runs, whether or not the lane is active. The wave must know its
 * dispatch. A lane beyond the end of its group gives HSA_STATUS_ERROR_INVALID_INDEX.
 */
hsa_status_t hsalite_debug_work_item(hsalite_debug *session, uint64_t wave, uint32_t lane,
				     hsalite_debug_item *item);

/* A few words for a reason, such as "breakpoint". */
const char *hsalite_stop_reason_text(hsalite_stop_reason reason);

typedef enum {
	HSALITE_REGISTER_SGPR = 0, /* these four take a number */
	HSALITE_REGISTER_VGPR = 1, /* VGPRs and AGPRs take a lane too */
	HSALITE_REGISTER_AGPR = 2,
	/* A save keeps 4 to 11 and 13. 4 to 7 and 11 are read-only, and on gfx12 also 10. */
	HSALITE_REGISTER_TTMP = 3,
	HSALITE_REGISTER_PC = 4, /* these three have 64 bits */
	HSALITE_REGISTER_EXEC = 5,
	HSALITE_REGISTER_VCC = 6,
	HSALITE_REGISTER_M0 = 7,
	HSALITE_REGISTER_STATUS = 8, /* before gfx12, bit 0 is SCC */
	HSALITE_REGISTER_MODE = 9,
	HSALITE_REGISTER_TRAPSTS = 10, /* before gfx12 */
	HSALITE_REGISTER_SCC = 11,
	HSALITE_REGISTER_STATE_PRIV = 12, /* these four are on gfx12 alone */
	HSALITE_REGISTER_EXCP_FLAG_PRIV = 13,
	HSALITE_REGISTER_EXCP_FLAG_USER = 14,
	HSALITE_REGISTER_TRAP_CTRL = 15,
} hsalite_register;

hsa_status_t hsalite_debug_read_register(hsalite_debug *session, uint64_t wave,
					 hsalite_register kind, uint32_t number, uint32_t lane,
					 uint64_t *value);
hsa_status_t hsalite_debug_write_register(hsalite_debug *session, uint64_t wave,
					  hsalite_register kind, uint32_t number, uint32_t lane,
					  uint64_t value);

/* Memory */

typedef enum {
	/*
	 * What the program has allocated, locked or loaded. The rest of the process, such as
	 * packets and kernel arguments, can only be read. Needs neither a wave nor a stop.
	 */
	HSALITE_SPACE_GLOBAL = 0,
	HSALITE_SPACE_LDS = 1,	   /* of the wave's work-group */
	HSALITE_SPACE_SCRATCH = 2, /* of one lane of the wave; read in blocks, kept for the stop */
	HSALITE_SPACE_GENERIC = 3, /* any of the three, as a pointer in that lane means it */
} hsalite_address_space;

/* Breakpoints do not show in what is read, and outlast what is written. */
hsa_status_t hsalite_debug_read_memory(hsalite_debug *session, hsalite_address_space space,
				       uint64_t wave, uint32_t lane, uint64_t address, void *bytes,
				       size_t size);
hsa_status_t hsalite_debug_write_memory(hsalite_debug *session, hsalite_address_space space,
					uint64_t wave, uint32_t lane, uint64_t address,
					const void *bytes, size_t size);

/* Breakpoints and watchpoints. Both are points, numbered together from 1 up. */

/*
 * The address must be that of an instruction at which a wave can stop, which gfx11's s_endpgm after
 * MSG_DEALLOC_VGPRS is not. The breakpoint goes when its code is unloaded.
 */
hsa_status_t hsalite_debug_break_at(hsalite_debug *session, uint64_t address, uint64_t *point);

/* In every code object that has a function of this linker's name, loaded now or later. */
hsa_status_t hsalite_debug_break_at_symbol(hsalite_debug *session, const char *symbol,
					   uint64_t offset, uint64_t *point);

typedef enum {
	HSALITE_WATCH_WRITES = 0, /* atomics too */
	HSALITE_WATCH_READS = 1,
	HSALITE_WATCH_ALL = 2,
} hsalite_watch_kind;

/*
 * Watches global memory on every GPU. The hardware has four watchpoints. Each covers an aligned
 * block of at least 64 or 128 bytes, by the GPU, so an access close to the range stops a wave too.
 */
hsa_status_t hsalite_debug_watch(hsalite_debug *session, uint64_t address, uint64_t size,
				 hsalite_watch_kind kind, uint64_t *point);

hsa_status_t hsalite_debug_remove(hsalite_debug *session, uint64_t point);

#ifdef __cplusplus
}
#endif

#endif
