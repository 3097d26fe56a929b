/* The ds_gws_* instructions, as "LDS & GDS Instructions" in AMD's CDNA2 guide describes them. */
#include "isa/gws.h"
#include "isa/check/waitcnt.h"
#include "isa/operations.h"

/* The guide leaves M0 out of the resource's number (LLVM, AMDGPUISelDAGToDAG.cpp). */
static const struct field m0_resource = { 16, 6 };

typedef void gws_action(struct gws_resource *resource, uint32_t value, struct gws_wait *wait);

static uint64_t waiting_waves(const struct gws_resource *resource)
{
	return resource->tickets - atomic_load_explicit(&resource->released, memory_order_relaxed);
}

/* Pairs with is_released. */
static void release_waves(struct gws_resource *resource, uint64_t count)
{
	atomic_fetch_add_explicit(&resource->released, count, memory_order_release);
}

/* The tickets of waves that died with their queue must not use up a later signal. */
static void set_counter(struct gws_resource *resource, uint32_t value, struct gws_wait *wait)
{
	(void)wait;
	release_waves(resource, waiting_waves(resource));
	resource->counter = value;
}

static void signal_semaphore(struct gws_resource *resource, uint32_t count, struct gws_wait *wait)
{
	const uint32_t woken = smaller_of(count, waiting_waves(resource));

	(void)wait;
	release_waves(resource, woken);
	resource->counter += count - woken;
}

static void signal_once(struct gws_resource *resource, uint32_t value, struct gws_wait *wait)
{
	(void)value;
	signal_semaphore(resource, 1, wait);
}

static void await_semaphore(struct gws_resource *resource, uint32_t value, struct gws_wait *wait)
{
	(void)value;
	if (resource->counter)
		resource->counter--;
	else
		wait->ticket = ++resource->tickets;
}

/*
 * The counter is the number of waves to wait for before the last, which brings the next one. That
 * wave draws a ticket too, so that the scheduler sees it pass and does not take it for stalled.
 */
static void arrive_at_barrier(struct gws_resource *resource, uint32_t value, struct gws_wait *wait)
{
	wait->ticket = ++resource->tickets;
	wait->at_barrier = resource->counter != 0;
	if (resource->counter)
		resource->counter--;
	else
		set_counter(resource, value, wait);
}

/* Only the first active lane counts. */
static uint32_t operand_value(struct wave *wave, const struct instruction *in)
{
	const uint64_t lanes = active_lanes(wave);

	if (in->transfer.data[0] == REG_NONE)
		return 0;
	return vector_register(wave, in->transfer.data[0])[lanes ? __builtin_ctzll(lanes) : 0];
}

static void check_access(struct core *core, const struct instruction *in)
{
	if (!core->gws_grant)
		break_rule(
			core, in,
			"the process has no global wave sync on this GPU, so hardware would fault or hang. Launch the kernel on a cooperative queue, which asks for it with ALLOC_QUEUE_GWS");
	else if (core->target->family->m0_needs_wait_state &&
		 core->wave->after_m0_write == in->address)
		break_named_rule(
			core, in, ISA_RULE_M0_HAZARD,
			"it follows a write of m0 at once, so hardware may use the old value. Put an s_nop between them");
}

static void run_gws(struct core *core, const struct instruction *in, gws_action *action)
{
	struct wave *wave = core->wave;
	const unsigned number =
		(field_of(wave->sgpr[REG_M0], m0_resource) + in->transfer.offsets[0]) %
		GWS_RESOURCES;

	check_access(core, in);
	if (core->stop == STOP_BROKEN_RULE)
		return;
	struct gws_resource *resource = &core->gws->resources[number];

	count_access(wave, COUNTER_LGKM);
	wave->gws_wait = (struct gws_wait){ .resource = number };
	pthread_mutex_lock(&core->gws->lock);
	if (action == set_counter)
		resource->grant = core->gws_grant;

	const bool is_initialised = resource->grant == core->gws_grant;

	if (is_initialised)
		action(resource, operand_value(wave, in), &wave->gws_wait);
	pthread_mutex_unlock(&core->gws->lock);
	if (!is_initialised)
		break_rule(
			core, in,
			"GWS resource %u has not been initialised, so hardware would count from what its last user left. Run ds_gws_init first: for a barrier, with one less than the number of waves",
			number);
	else if (wave->gws_wait.ticket)
		core->stop = STOP_SLEEPING;
}

#define GWS(name, value_type, action)                                   \
	INSTRUCTION(gws_##name, none, value_type, none, none, USES_GWS) \
	{                                                               \
		run_gws(core, in, action);                              \
	}

GWS(init, u32, set_counter)
GWS(release_all, none, set_counter)
GWS(signal, none, signal_once)
GWS(signal_many, u32, signal_semaphore)
GWS(wait, none, await_semaphore)
GWS(barrier, u32, arrive_at_barrier)
