/* The callbacks of the stand-in driver, and its way to start a dispatch. */
#include "sim/shader-core/rig.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "support/environment.h"

#define MEMORY_SIZE ((size_t)256 << 20)
#define PAGE 4096
#define SPAN_SIZE 65536 /* small, so that accesses straddle spans */
#define PATIENCE_SECONDS 60
#define LINGER_MICROSECONDS 20000

/* What ROCr writes for the scratch of gfx9 and of gfx10 (amd_aql_queue.cpp, InitScratchSRD). */
#define SCRATCH_SWIZZLE 0x80000000U
#define SCRATCH_LAST_WORD 0x00ea4facU
#define SCRATCH_LAST_WORD_GFX10 0x21814facU

const char *const all_targets[12] = { "gfx900",	 "gfx906",  "gfx908",  "gfx90a",
				      "gfx942",	 "gfx950",  "gfx1030", "gfx1100",
				      "gfx1101", "gfx1102", "gfx1151", "gfx1201" };

bool is_rdna(const char *target)
{
	return strncmp(target, "gfx1", 4) == 0;
}

bool is_gfx12(const char *target)
{
	return strncmp(target, "gfx12", 5) == 0;
}

bool has_unified_registers(const char *target)
{
	return strcmp(target, "gfx90a") == 0 || is_gfx942_or_gfx950(target);
}

bool is_gfx942_or_gfx950(const char *target)
{
	return strcmp(target, "gfx942") == 0 || strcmp(target, "gfx950") == 0;
}

int llvm_version(const char *target)
{
	return strcmp(target, "gfx950") == 0 ? GFX950_LLVM_VERSION : LLVM_VERSION;
}

bool llvm_knows(const char *target)
{
	return llvm_version(target) != 0;
}

const char *llvm_mc(const char *target)
{
	return strcmp(target, "gfx950") == 0 ? GFX950_LLVM_FOLDER "/llvm-mc"
					     : LLVM_FOLDER "/llvm-mc";
}

static bool translate(void *context, uint64_t address, enum isa_access access,
		      struct isa_span *span)
{
	const struct rig *rig = context;
	const uint64_t offset = (address - (uintptr_t)rig->memory) / SPAN_SIZE * SPAN_SIZE;

	(void)access;
	if (offset >= rig->mapped)
		return false;
	*span = (struct isa_span){ (uintptr_t)rig->memory + offset, SPAN_SIZE, rig->memory + offset,
				   false };
	if (span->host == rig->cached) {
		span->host = rig->cache;
		span->is_cached = true;
	}
	return true;
}

static bool fetch(void *context, uint64_t address, uint8_t line[ISA_CODE_LINE])
{
	struct isa_span span;

	if (!translate(context, address, ISA_EXECUTE, &span))
		return false;
	memcpy(line, (const void *)(uintptr_t)address, ISA_CODE_LINE);
	return true;
}

static struct rig_events *begin_report(struct rig *rig)
{
	pthread_mutex_lock(&rig->lock);
	return &rig->events;
}

static void end_report(struct rig *rig)
{
	pthread_cond_broadcast(&rig->changed);
	pthread_mutex_unlock(&rig->lock);
}

static void memory_fault(void *rig, uint64_t address, enum isa_access access)
{
	struct rig_events *events = begin_report(rig);

	events->faults++;
	events->fault_address = address;
	events->fault_access = access;
	end_report(rig);
}

static void interrupt(void *rig, uint32_t m0, bool privileged)
{
	struct rig_events *events = begin_report(rig);

	events->interrupts++;
	events->m0 = m0;
	events->privileged = privileged;
	end_report(rig);
}

static void broken_rule(void *rig, const char *message)
{
	struct rig_events *events = begin_report(rig);

	events->broken_rules++;
	snprintf(events->message, sizeof(events->message), "%s", message);
	end_report(rig);
}

static void done(void *rig, void *cookie, bool finished)
{
	struct rig_events *events = begin_report(rig);

	(void)cookie;
	events->finished += finished;
	events->cancelled += !finished;
	end_report(rig);
}

static void write_back(void *rig)
{
	begin_report(rig)->write_backs++;
	end_report(rig);
}

static uint64_t read_clock(void *rig)
{
	(void)rig;
	return (uint64_t)(seconds_now() * 1e8);
}

static void refresh(void *rig)
{
	begin_report(rig)->refreshes++;
	end_report(rig);
}

static void *pass_cache(void *rig, uint64_t address, unsigned size)
{
	(void)rig, (void)size;
	return (void *)(uintptr_t)address;
}

static const struct isa_callbacks callbacks = {
	.translate = translate,
	.fetch = fetch,
	.memory_fault = memory_fault,
	.interrupt = interrupt,
	.write_back = write_back,
	.refresh = refresh,
	.pass_cache = pass_cache,
	.broken_rule = broken_rule,
	.clock = read_clock,
	.done = done,
};

struct rig *rig_open_with_xccs(const char *target, unsigned xccs)
{
	const struct isa_gpu_config config = { .target = target,
					       .compute_units = RIG_UNITS,
					       .waves_per_unit = RIG_WAVES_PER_UNIT,
					       .xcc_count = xccs,
					       .shader_engines = RIG_ENGINES,
					       .sram_ecc = !is_rdna(target) &&
							   strcmp(target, "gfx900") != 0,
					       .lds_aperture = UINT64_C(1) << 48,
					       .scratch_aperture = UINT64_C(2) << 48,
					       .callbacks = &callbacks };
	struct rig *rig = malloc(sizeof(*rig));

	if (!rig)
		fail_test("no memory for a rig");
	*rig = (struct rig){ .target = target,
			     .xccs = xccs,
			     .mapped = MEMORY_SIZE,
			     .lock = PTHREAD_MUTEX_INITIALIZER,
			     .changed = PTHREAD_COND_INITIALIZER };
	rig->memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	assert_ptr_not_equal(rig->memory, MAP_FAILED);
	rig->gpu = isa_gpu_create(&config);
	assert_non_null(rig->gpu);
	rig->queue = isa_queue_create(
		rig->gpu,
		&(struct isa_queue_config){ .context = rig, .doorbell_id = RIG_DOORBELL });
	assert_non_null(rig->queue);
	rig->scratch = rig_allocate(rig, (size_t)RIG_WAVE_SLOTS * RIG_SCRATCH_WAVE_BYTES);
	return rig;
}

struct rig *rig_open(const char *target)
{
	return rig_open_with_xccs(target, 1);
}

void rig_close(struct rig *rig)
{
	if (rig->queue)
		isa_queue_destroy(rig->queue);
	isa_gpu_destroy(rig->gpu);
	munmap(rig->memory, MEMORY_SIZE);
	free(rig);
}

void *rig_allocate(struct rig *rig, size_t size)
{
	void *block = rig->memory + rig->used;

	rig->used += (size + PAGE - 1) / PAGE * PAGE;
	assert_in_range(rig->used, 0, MEMORY_SIZE);
	return block;
}

void *rig_allocate_cached(struct rig *rig)
{
	rig_allocate(rig, -rig->used % SPAN_SIZE);
	rig->cached = rig_allocate(rig, SPAN_SIZE);
	rig->cache = rig_allocate(rig, SPAN_SIZE);
	return rig->cached;
}

/* The offsets are those of hsa_kernel_dispatch_packet_t. */
static void write_packet(uint8_t *packet, struct rig_launch launch)
{
	uint32_t sizes[2]; /* the descriptor's LDS and scratch */

	memcpy(sizes, launch.kernel, sizeof(sizes));
	sizes[0] += launch.lds_bytes;
	for (unsigned i = 0; i < 3; i++) {
		launch.grid[i] += !launch.grid[i];
		launch.block[i] += !launch.block[i];
	}
	packet[2] = 3;
	memcpy(packet + 4, launch.block, sizeof(launch.block));
	memcpy(packet + 12, launch.grid, sizeof(launch.grid));
	memcpy(packet + 24, &sizes[1], 4);
	memcpy(packet + 28, &sizes[0], 4);
	memcpy(packet + 32, &launch.kernel, 8);
	memcpy(packet + 40, &launch.arguments, 8);
}

enum isa_launch_status rig_try_start(struct rig *rig, struct rig_launch launch)
{
	const uint64_t base = (uintptr_t)rig->scratch;
	uint8_t *packet = rig_allocate(rig, 64);
	struct isa_launch filled = {
		.packet_address = (uintptr_t)packet,
		.dispatch_id = rig->dispatches++,
		.is_cooperative = launch.is_cooperative,
		.gws_grant = launch.gws_grant,
		.scratch = { .base = base,
			     .descriptor = { (uint32_t)base,
					     (uint32_t)(base >> 32) | SCRATCH_SWIZZLE,
					     RIG_WAVE_SLOTS * RIG_SCRATCH_WAVE_BYTES,
					     is_rdna(rig->target) ? SCRATCH_LAST_WORD_GFX10
								  : SCRATCH_LAST_WORD },
			     .wave_bytes = RIG_SCRATCH_WAVE_BYTES,
			     .wave_count = RIG_WAVE_SLOTS },
	};

	write_packet(packet, launch);
	memcpy(filled.packet, packet, sizeof(filled.packet));
	memcpy(filled.descriptor, launch.kernel, sizeof(filled.descriptor));
	return isa_dispatch(rig->queue, &filled);
}

void rig_start(struct rig *rig, struct rig_launch launch)
{
	assert_int_equal(rig_try_start(rig, launch), ISA_LAUNCHED);
}

static unsigned count_events(const struct rig_events *events)
{
	return events->finished + events->cancelled + events->faults + events->interrupts +
	       events->broken_rules;
}

struct rig_events rig_wait(struct rig *rig)
{
	const struct timespec deadline = { .tv_sec = time(NULL) + PATIENCE_SECONDS };
	int error = 0;

	pthread_mutex_lock(&rig->lock);
	while (!error && count_events(&rig->events) <= rig->awaited)
		error = pthread_cond_timedwait(&rig->changed, &rig->lock, &deadline);

	const struct rig_events events = rig->events;

	pthread_mutex_unlock(&rig->lock);
	if (error)
		fail_test("nothing was reported on %s within %d seconds", rig->target,
			  PATIENCE_SECONDS);
	rig->awaited++;
	return events;
}

struct rig_events rig_catch_up(struct rig *rig)
{
	const struct rig_events events = *begin_report(rig);

	end_report(rig);
	rig->awaited = count_events(&events);
	return events;
}

struct rig_events rig_linger(struct rig *rig)
{
	usleep(LINGER_MICROSECONDS);

	const struct rig_events events = *begin_report(rig);

	end_report(rig);
	return events;
}

void rig_run(struct rig *rig, struct rig_launch launch)
{
	rig_start(rig, launch);

	const struct rig_events events = rig_wait(rig);

	if (events.finished != rig->awaited)
		fail_test("a dispatch on %s did not finish: %u faults. %s", rig->target,
			  events.faults, events.message);
}

struct rig_events rig_run_assembly(struct rig *rig, const char *text, uint16_t items,
				   const void *arguments)
{
	rig_start(rig, (struct rig_launch){ .kernel = rig_assemble_kernel(
						    rig, text, is_rdna(rig->target) ? 32 : 64),
					    .grid = { items },
					    .block = { items },
					    .lds_bytes = 4096,
					    .arguments = arguments });
	return rig_wait(rig);
}
