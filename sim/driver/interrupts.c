/*
 * Where a GPU's interrupts go: to a signal event, to a debugger, to a queue's error word, or to the
 * memory events (Linux, amdkfd/kfd_int_process_v9.c and _v11.c, kfd_debug.c, kfd_process.c).
 */
#include "driver/debug.h"
#include "driver/events.h"
#include "driver/files.h"
#include "driver/memory.h"
#include "driver/queues.h"
#include "gpu/context.h"
#include "gpu/scheduler.h"
#include "gpu/vm.h"

#include <stdlib.h>

#define LONGEST_DELAY (2 * MILLISECOND)
#define EXCEPTION_SHIFT 10 /* below it, M0 holds the doorbell id */
#define M0_EVENT_BITS 0xffffff

void interrupt_post(struct interrupt interrupt)
{
	struct interrupt *posted = must(malloc(sizeof(*posted)));

	*posted = interrupt;
	if (varies(VARY_WAKEUPS) && interrupt.kind != INTERRUPT_FAULT && random_below(2))
		posted->due = now() + random_below(LONGEST_DELAY);
	posted->next = process->posted;
	while (!atomic_compare_exchange_weak(&process->posted, &posted->next, posted))
		continue;
	scheduler_wake();
}

bool tell_runtime(const struct queue *queue, uint64_t mask)
{
	struct save_header header;

	/* The kernel goes through the CPU's mappings here, not the GPU's. */
	if (copy_from_user(&header, queue->save_area, sizeof(header)) != 0 ||
	    !host_allows(header.error_word, sizeof(uint64_t), true) || header.error_word % 8) {
		explain(RULE_FAULTS, "the save area of queue %u names no error word", queue->id);
		return false;
	}
	LOG("queue %u: exceptions " HEX " go to its error word and event %u", queue->id, mask,
	    header.error_event);
	atomic_fetch_or((_Atomic uint64_t *)header.error_word, mask);
	set_event(&(struct id_args){ .id = header.error_event });
	return true;
}

bool report_exceptions(struct queue *queue, uint64_t mask)
{
	return debug_raise(&queue->exceptions, mask) ||
	       (process->runtime.state == RUNTIME_ENABLED && tell_runtime(queue, mask));
}

static void handle_wave(struct device *device, uint32_t m0)
{
	uint32_t mask = (m0 & device->target->family->exception_bits) >> EXCEPTION_SHIFT;
	struct queue *queue = queue_with_doorbell(device, m0 % DOORBELLS);

	if ((mask & WAVE_EXCEPTIONS) && queue && report_exceptions(queue, mask))
		return;
	if (mask & WAVE_EXCEPTIONS)
		explain(RULE_FAULTS, "a wave's exceptions 0x%x for doorbell %u reach no runtime",
			mask, m0 % DOORBELLS);
	events_interrupt(m0 & M0_EVENT_BITS);
}

bool evict_for_fault(struct device *device, const struct fault_data *fault)
{
	device->faulted = true;
	contexts_follow_queues();
	return events_report(EVENT_MEMORY, &(struct event_data){ .fault = *fault });
}

/* The kernel evicts the queues of every GPU, and never brings them back (kgd2kfd_pre_reset). */
void gpu_reset(unsigned index)
{
	const struct reset_data reset = { .memory_lost = 1,
					  .gpu_id = run_machine()->gpus[index].gpu_id };

	if (!process)
		return;
	driver_lock();
	FOR_EACH_DEVICE(device)
		device->faulted = true;
	contexts_follow_queues();
	lose_vram(&process->devices[index]);
	LOG("GPU %u is reset", index);
	if (!process->devices[index].gpu->hidden &&
	    !events_report(EVENT_HARDWARE, &(struct event_data){ .reset = reset }))
		explain(RULE_FAULTS, "no hardware exception event is there to tell of the reset");
	driver_unlock();
}

static void report_fault(struct device *device, unsigned queue_id, uint64_t address,
			 enum isa_access access)
{
	static const char *const verbs[] = {
		[ISA_READ] = "reads",
		[ISA_WRITE] = "writes",
		[ISA_ATOMIC] = "updates",
		[ISA_EXECUTE] = "fetches from",
	};
	const char *reason;
	enum rule rule = vm_diagnose(device, address, &reason);
	const struct fault_data fault = {
		.not_present = rule != RULE_PERMISSION,
		.read_only = rule == RULE_PERMISSION && access != ISA_EXECUTE,
		.address = address & ~(PAGE - 1),
		.gpu_id = device->gpu->gpu_id,
	};

	if (device->faulted)
		return;
	explain(rule, "queue %u on GPU %u %s " HEX ", %s", queue_id, device->index, verbs[access],
		address, reason);
	if (process->debugger.attached && !device->kept_fault.gpu_id)
		device->kept_fault = fault;
	if (!debug_raise(&device->exceptions, EXCEPTION_BIT(EXCEPTION_PAGE_FAULT)) &&
	    !evict_for_fault(device, &fault))
		uphold_rule(RULE_FAULTS,
			    "queue %u on GPU %u %s " HEX
			    ", %s, and no memory event is there to tell",
			    queue_id, device->index, verbs[access], address, reason);
}

void report_queue_fault(const struct queue *queue, uint64_t address, enum isa_access access)
{
	if (queue->stalled)
		return;
	process->queues[queue->id]->stalled = true;
	report_fault(queue->device, queue->id, address, access);
}

static void handle(const struct interrupt *interrupt)
{
	uint32_t id = interrupt->value;

	switch (interrupt->kind) {
	case INTERRUPT_SIGNAL:
		events_interrupt(id);
		if (varies(VARY_WAKEUPS) && random_below(4) == 0)
			interrupt_post(
				(struct interrupt){ .kind = INTERRUPT_SPURIOUS, .value = id });
		break;
	case INTERRUPT_SPURIOUS:
		explain(RULE_WAKEUPS, "event %u is set once more, without cause", id);
		set_event(&(struct id_args){ .id = id });
		break;
	case INTERRUPT_WAVE:
		handle_wave(interrupt->device, id);
		break;
	case INTERRUPT_FAULT:
		report_fault(interrupt->device, interrupt->queue_id, interrupt->value,
			     interrupt->access);
		break;
	}
}

/* What was posted is newest first, and joins the pending list oldest first. */
static void collect_posted(void)
{
	struct interrupt *posted = atomic_exchange(&process->posted, NULL);
	struct interrupt **end = &process->pending;

	while (*end)
		end = &(*end)->next;
	while (posted) {
		struct interrupt *older = posted->next;

		posted->next = *end;
		*end = posted;
		posted = older;
	}
}

bool interrupts_handle(void)
{
	bool any = false;

	collect_posted();
	for (struct interrupt **link = &process->pending; *link;) {
		struct interrupt *interrupt = *link;

		if (interrupt->due && interrupt->due > now()) {
			link = &interrupt->next;
			continue;
		}
		*link = interrupt->next;
		handle(interrupt);
		free(interrupt);
		any = true;
	}
	return any;
}
