/* What the command processor does to an amd_signal_t. */
#include "driver/dmabuf.h"
#include "driver/events.h"
#include "gpu/aql.h"
#include "gpu/vm.h"
#include "libc/yield.h"

#include <unistd.h>

#define SPLIT_WINDOW_US 100

/* The fields that the command processor uses, read before the value lets the program free them. */
struct signal {
	_Atomic uint64_t *words;
	bool in_system;
	uint64_t mailbox;
	uint32_t event;
};

static _Atomic uint64_t *field(const struct signal *signal, unsigned offset)
{
	return signal->words + offset / sizeof(uint64_t);
}

static bool find(const struct queue *queue, uint64_t address, enum isa_access access,
		 struct signal *signal)
{
	struct reach reach;

	if (!queue_reach(queue, address, access, &reach))
		return false;
	if (address % 8 || reach_left(&reach, address) < SIGNAL_END + sizeof(uint64_t))
		rule_broken(RULE_UNMAPPED, "queue %u is given " HEX ", where no signal can lie",
			    queue->id, address);
	if (reach.cached)
		uphold_rule(RULE_COHERENCE,
			    "queue %u uses the signal at " HEX ", which lacks the %s flag",
			    queue->id, address,
			    reach.coherent || queue->device->target->caching ==
						      CACHES_ALL_BUT_UNCACHED
				    ? "UNCACHED"
				    : "COHERENT");
	signal->words = reach_at(&reach, address);
	signal->in_system = reach.in_system;
	signal->mailbox = atomic_load_explicit(field(signal, SIGNAL_MAILBOX), memory_order_relaxed);
	signal->event = atomic_load_explicit(field(signal, SIGNAL_EVENT), memory_order_relaxed);
	if (signal->mailbox && access == ISA_WRITE && reach.mapping &&
	    share_is_foreign(reach.mapping->object))
		explain(RULE_SHARED_SIGNAL,
			"queue %u takes the mailbox of another process's signal at " HEX
			" for its own",
			queue->id, address);
	return true;
}

static void notify(const struct queue *queue, const struct signal *signal)
{
	_Atomic uint64_t *mailbox =
		signal->mailbox ? queue_qword(queue, signal->mailbox, ISA_WRITE) : NULL;

	yield_end();
	if (!mailbox)
		return;
	*mailbox = signal->event;
	interrupt_post((struct interrupt){ .kind = INTERRUPT_SIGNAL, .value = signal->event });
}

bool signal_read(const struct queue *queue, uint64_t address, int64_t *value)
{
	struct signal signal;

	if (!find(queue, address, ISA_READ, &signal))
		return false;
	*value = (int64_t)*field(&signal, SIGNAL_VALUE);
	return true;
}

/* Without PCIe atomics the decrement is a read and a write, and what comes between is lost. */
static uint64_t decrement(const struct queue *queue, const struct signal *signal, uint64_t address)
{
	_Atomic uint64_t *value = field(signal, SIGNAL_VALUE);
	uint64_t before;

	if (queue->device->gpu->pcie_atomics || !signal->in_system)
		return --*value;
	before = *value;
	if (varies(VARY_WAKEUPS))
		usleep(SPLIT_WINDOW_US);
	if (atomic_exchange(value, before - 1) != before)
		explain(RULE_ATOMICS,
			"queue %u's decrement of the signal at " HEX " undoes a change", queue->id,
			address);
	return before - 1;
}

void signal_complete(const struct queue *queue, uint64_t address, uint64_t index,
		     uint64_t start_ticks)
{
	struct signal signal;
	int64_t value;

	if (!find(queue, address, ISA_WRITE, &signal))
		return;
	if (aql_field(queue, QUEUE_PROPERTIES) & QUEUE_PROFILING) {
		atomic_store_explicit(field(&signal, SIGNAL_START), start_ticks,
				      memory_order_relaxed);
		atomic_store_explicit(field(&signal, SIGNAL_END), device_ticks(queue->device),
				      memory_order_relaxed);
	}
	value = (int64_t)decrement(queue, &signal, address);
	LOG(AT_PACKET "signal " HEX " falls to %" PRId64, queue->id, index, address, value);
	notify(queue, &signal);
}

uint64_t inactive_signal(const struct queue *queue)
{
	_Atomic uint64_t *handle =
		queue_qword(queue, queue->aql->descriptor + QUEUE_INACTIVE_SIGNAL, ISA_READ);

	return handle ? *handle : 0;
}

void signal_store(const struct queue *queue, uint64_t address, uint64_t value)
{
	struct signal signal;

	if (!find(queue, address, ISA_WRITE, &signal))
		return;
	*field(&signal, SIGNAL_VALUE) = value;
	notify(queue, &signal);
}
