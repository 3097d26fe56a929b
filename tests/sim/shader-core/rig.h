/*
 * A stand-in for the driver, so that the shader core runs inside the test's own process: one GPU,
 * one queue, and one block of memory that has the same addresses on both sides. For the thread
 * that runs the test; a failure here fails the test.
 */
#ifndef TESTS_SIM_ISA_RIG_H
#define TESTS_SIM_ISA_RIG_H

#include <pthread.h>

#include "isa/dispatch.h"
#include "support/test.h"

#define RIG_DOORBELL 0x2a5
#define RIG_UNITS 2
#define RIG_WAVES_PER_UNIT 16
#define RIG_WAVE_SLOTS (RIG_UNITS * RIG_WAVES_PER_UNIT)
#define RIG_ENGINES 4
#define RIG_SCRATCH_WAVE_BYTES (4096 * 64)

/* Targets that differ only in the size of their register file, or not at all, are not all here. */
extern const char *const all_targets[12];

/* What the callbacks have reported. */
struct rig_events {
	unsigned finished;
	unsigned cancelled;
	unsigned faults;
	uint64_t fault_address;
	enum isa_access fault_access;
	unsigned interrupts;
	uint32_t m0;
	bool privileged;
	unsigned broken_rules;
	unsigned write_backs, refreshes; /* of the data cache; nobody waits for these */
	char message[4096];
};

struct rig {
	const char *target;
	unsigned xccs;
	struct isa_gpu *gpu;
	struct isa_queue *queue;
	uint8_t *memory;
	size_t used;
	_Atomic size_t mapped; /* the GPU reaches this much of the memory */
	uint8_t *scratch;
	void *cached, *cache; /* see rig_allocate_cached */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct rig_events events; /* under the lock */
	unsigned awaited;
	uint64_t dispatches;
};

struct rig_launch {
	const void *kernel; /* its descriptor */
	uint32_t grid[3];   /* 0 counts as 1 */
	uint16_t block[3];
	uint32_t lds_bytes; /* beyond what the descriptor asks for */
	const void *arguments;
	bool is_cooperative;
	uint32_t gws_grant;
};

/* SRAM ECC is on where the target has it. */
struct rig *rig_open(const char *target);
struct rig *rig_open_with_xccs(const char *target, unsigned xccs);
void rig_close(struct rig *rig);
bool is_rdna(const char *target);
bool is_gfx12(const char *target);
bool has_unified_registers(const char *target);
bool is_gfx942_or_gfx950(const char *target);

/* gfx950 came with LLVM 20. Before that, the rig gives it code for gfx942, which it also runs. */
bool llvm_knows(const char *target);
int llvm_version(const char *target);
const char *llvm_mc(const char *target);

/* Zeroed memory that the GPU reaches, aligned to a page. */
void *rig_allocate(struct rig *rig, size_t size);

/* The one block for which waves reach rig->cache instead. Nothing copies between the two. */
void *rig_allocate_cached(struct rig *rig);

/* Loads the code object NAME, as built for the rig's target, and returns a kernel's descriptor. */
const void *rig_load(struct rig *rig, const char *name, const char *kernel);

/* Assembles text with llvm-mc into the rig's memory, where an s_endpgm follows it. */
uint32_t *rig_assemble(struct rig *rig, const char *text, unsigned lanes);

/*
 * The same, as a kernel with 64 VGPRs and 256 bytes of scratch. It starts with its arguments'
 * address in s[0:1] and its group's number in s2 (ttmp9 on gfx12), in IEEE mode and with denormals
 * kept.
 */
uint8_t *rig_assemble_kernel(struct rig *rig, const char *text, unsigned lanes);

enum isa_launch_status rig_try_start(struct rig *rig, struct rig_launch launch);
void rig_start(struct rig *rig, struct rig_launch launch);

/* Waits for the next end of a dispatch, fault, interrupt or broken rule. */
struct rig_events rig_wait(struct rig *rig);

/* From now on rig_wait waits for something newer than what this returns. */
struct rig_events rig_catch_up(struct rig *rig);

/* What has been reported after some milliseconds more. */
struct rig_events rig_linger(struct rig *rig);

/* Starts a dispatch, and requires that it finishes. */
void rig_run(struct rig *rig, struct rig_launch launch);

/* Runs assembly as one work-group, with 4 KiB of LDS, until something is reported. */
struct rig_events rig_run_assembly(struct rig *rig, const char *text, uint16_t items,
				   const void *arguments);

/* A new file in the temporary folder, which the caller removes. */
struct temporary {
	char path[64];
};

struct temporary write_temporary(const char *text);

#endif
