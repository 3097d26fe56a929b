/* Connects queues to the shader cores, and answers the cores' callbacks on their threads. */
#include "gpu/cores.h"

#include "check/findings.h"
#include "driver/events.h"
#include "gpu/caches.h"
#include "gpu/code.h"
#include "gpu/retry.h"
#include "gpu/scheduler.h"

#include <stdio.h>

#define CAPABILITY_SRAM_ECC 0x04000000U /* HSA_CAP_SRAM_EDCSUPPORTED (Linux, kfd_sysfs.h) */

static bool configured;

static bool translate(void *context, uint64_t address, enum isa_access access,
		      struct isa_span *span)
{
	const struct queue *queue = context;
	struct reach reach;
	bool found;

	table_lock();
	found = vm_walk_checked(queue->device, address, access, &reach);
	if (found)
		cache_redirect(queue->device, address, &reach);
	table_unlock();
	if (!found)
		return false;
	if (reach.retried)
		retry_check_code(queue, address);
	if (access == ISA_ATOMIC && reach.in_system && (reach.coherent || !reach.cached) &&
	    !queue->device->gpu->pcie_atomics)
		uphold_rule(RULE_ATOMICS,
			    "a wave of queue %u on GPU %u makes an atomic access to " HEX,
			    queue->id, queue->device->index, address);
	*span = reach.span;
	return true;
}

static bool fetch(void *context, uint64_t address, uint8_t line[ISA_CODE_LINE])
{
	return code_fetch(((struct queue *)context)->device, address, line);
}

static void memory_fault(void *context, uint64_t address, enum isa_access access)
{
	const struct queue *queue = context;

	interrupt_post((struct interrupt){ .kind = INTERRUPT_FAULT,
					   .device = queue->device,
					   .value = address,
					   .access = access,
					   .queue_id = queue->id });
}

static void interrupt(void *context, uint32_t m0, bool privileged)
{
	interrupt_post((struct interrupt){ .kind = privileged ? INTERRUPT_WAVE : INTERRUPT_SIGNAL,
					   .device = ((struct queue *)context)->device,
					   .value = m0 });
}

static void write_back(void *context)
{
	cache_write_back(((struct queue *)context)->device);
}

static void refresh(void *context)
{
	cache_refresh_coherent(((struct queue *)context)->device);
}

static void *pass_cache(void *context, uint64_t address, unsigned size)
{
	return cache_pass(((struct queue *)context)->device, address, size);
}

static void broken_rule(void *context, const char *message)
{
	const struct queue *queue = context;

	rule_broken(NO_RULE, "queue %u on GPU %u: %s", queue->id, queue->device->index, message);
}

static void broken_by_wave(void *context, const struct core *core, const struct instruction *in,
			   bool is_named, const char *reason)
{
	const struct queue *queue = context;
	char name[48];

	snprintf(name, sizeof(name), "queue %u on GPU %u", queue->id, queue->device->index);
	program_prepare();
	begin_last_report();
	report_broken_rule(core, in, is_named, name, reason);
	fail_the_run();
}

static uint64_t read_clock(void *context)
{
	return device_ticks(((struct queue *)context)->device);
}

static void done(void *context, void *cookie, bool finished)
{
	(void)context;
	atomic_store_explicit((atomic_bool *)cookie, finished, memory_order_release);
	scheduler_wake();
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
	.broken_by_wave = broken_by_wave,
	.clock = read_clock,
	.done = done,
};

static void configure(void)
{
	const struct machine *machine = run_machine();
	struct isa_options options = machine->cores;

	options.stats_path = machine->stats_path[0] ? machine->stats_path : NULL;
	options.patience_ms = machine->patience_ms;
	isa_configure(&options);
	configured = true;
}

static void create_cores(struct device *device)
{
	const struct isa_gpu_config config = {
		.target = device->target->name,
		.compute_units = device->gpu->compute_units,
		.waves_per_unit = device->gpu->waves_per_unit,
		.xcc_count = device->gpu->xccs,
		.shader_engines = device->gpu->engines,
		.sram_ecc = device->gpu->capability & CAPABILITY_SRAM_ECC,
		.lds_aperture = LDS_APERTURE,
		.scratch_aperture = SCRATCH_APERTURE,
		.callbacks = &callbacks,
	};

	if (!configured)
		configure();
	device->cores = isa_gpu_create(&config);
	if (!device->cores)
		rule_broken(NO_RULE, "cannot start the shader cores of GPU %u (%s)", device->index,
			    config.target);
	isa_gpu_set_traps(device->cores, &device->traps);
}

void cores_update_traps(const struct device *device)
{
	if (device->cores)
		isa_gpu_set_traps(device->cores, &device->traps);
}

void cores_attach(struct queue *queue, uint64_t descriptor_address)
{
	const struct isa_queue_config config = { queue, descriptor_address, queue->doorbell_id };

	if (!queue->device->cores)
		create_cores(queue->device);
	queue->waves = must(isa_queue_create(queue->device->cores, &config));
}

/* Without CWSR a queue leaves the GPU by letting its waves run to their end. */
static bool waves_are_stopped(const struct queue *queue)
{
	return queue->off_gpu && (!run_machine()->no_cwsr || queue->device->faulted);
}

static void steer(bool hold_all)
{
	bool any_paused = false;

	for (unsigned id = 0; id < process->queue_slots; id++) {
		const struct queue *queue = process->queues[id];

		if (!queue || !queue->waves)
			continue;
		if (hold_all || waves_are_stopped(queue)) {
			isa_queue_pause(queue->waves);
			any_paused = true;
		} else {
			isa_queue_resume(queue->waves);
		}
	}
	if (any_paused)
		isa_forget_translations();
}

void cores_hold(void)
{
	steer(true);
}

void cores_follow_queues(void)
{
	steer(false);
}

void cores_forget_translations(void)
{
	if (configured)
		isa_forget_translations();
}

void cores_after_fork(void)
{
	if (configured)
		isa_after_fork();
}
