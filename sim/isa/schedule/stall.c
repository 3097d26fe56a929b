/* Counts the groups that have only waited since the GPU's last progress, and how they wait. */
#include "isa/schedule/stall.h"
#include "isa/schedule/claims.h"
#include "isa/schedule/group.h"
#include "isa/schedule/scheduler.h"

#include <inttypes.h>
#include <stdio.h>

#define MESSAGE_SIZE 768

static uint64_t milliseconds(void)
{
	return monotonic_ns() / 1000000;
}

static unsigned resident_groups(const struct dispatch *dispatch)
{
	unsigned count = 0;

	for (unsigned xcc = 0; xcc < MAX_XCCS; xcc++)
		count += dispatch->xcc_groups[xcc];
	return count;
}

static bool scratch_is_the_limit(const struct dispatch *dispatch)
{
	return dispatch->usable_slots / dispatch->kernel.group_waves < dispatch->groups_per_xcc;
}

static unsigned most_resident_groups(const struct dispatch *dispatch)
{
	return dispatch->queue->gpu->config.xcc_count *
	       smaller_of(dispatch->groups_per_xcc,
			  dispatch->usable_slots / dispatch->kernel.group_waves);
}

static void report(const struct dispatch *dispatch, const char *reason)
{
	const struct isa_queue *queue = dispatch->queue;
	char message[2 * MESSAGE_SIZE];

	snprintf(message, sizeof(message),
		 "dispatch %" PRIu64 " on %s has stood still for %u ms: %s. " WAIVER_ADVICE ".",
		 dispatch->launch.dispatch_id, queue->gpu->target->name, core_options.patience_ms,
		 reason, isa_rule_name(ISA_RULE_GRID_SYNC));
	queue->gpu->config.callbacks->broken_rule(queue->config.context, message);
}

static void report_large_grid(const struct dispatch *dispatch)
{
	char reason[MESSAGE_SIZE];

	snprintf(
		reason, sizeof(reason),
		"only %u of its %" PRIu64
		" work-groups can be resident at once, and all of those are waiting. Hardware would hang at a grid-wide barrier. %s",
		most_resident_groups(dispatch), dispatch->group_count,
		scratch_is_the_limit(dispatch)
			? "Give the queue scratch for all the waves, or launch fewer groups"
			: "Launch fewer groups, or use fewer registers and less LDS");
	report(dispatch, reason);
}

static void report_missing_waves(const struct dispatch *dispatch)
{
	char reason[MESSAGE_SIZE];

	snprintf(
		reason, sizeof(reason),
		"%u of its %" PRIu64
		" work-groups are left, and all wait at a GWS barrier that expects more waves. Hardware would hang. Let every group reach the barrier, and give ds_gws_init and ds_gws_barrier one less than the number of waves",
		resident_groups(dispatch), dispatch->group_count);
	report(dispatch, reason);
}

/*
 * Groups that poll memory may be waiting for the host, and those at a semaphore for a later
 * dispatch. That is no mistake, unless the queue promised that all groups would be resident.
 */
static dispatch_report *diagnose(const struct dispatch *dispatch)
{
	const struct stall *stall = &dispatch->stall;

	if (stall->idle_groups < resident_groups(dispatch))
		return NULL;
	if (!has_unstarted_groups(dispatch))
		return stall->groups_at_barrier == stall->idle_groups ? report_missing_waves : NULL;
	if (stall->idle_groups >= most_resident_groups(dispatch) &&
	    (dispatch->launch.is_cooperative || stall->groups_at_barrier))
		return report_large_grid;
	return NULL;
}

dispatch_report *note_idle_turn(struct group *group)
{
	struct dispatch *dispatch = group->dispatch;
	struct stall *stall = &dispatch->stall;
	const uint64_t progress = dispatch->queue->gpu->progress;

	if (!core_options.patience_ms || bit_at(core_options.waived_rules, ISA_RULE_GRID_SYNC))
		return NULL;
	if (stall->progress != progress)
		*stall = (struct stall){ .progress = progress };
	if (group->idle_at_progress != progress) {
		group->idle_at_progress = progress;
		stall->idle_groups++;
		stall->groups_at_barrier += is_held_by_gws_barrier(group);
	}
	dispatch_report *due = diagnose(dispatch);

	if (!due)
		return NULL;
	if (!stall->since_ms)
		stall->since_ms = milliseconds();
	return milliseconds() - stall->since_ms > core_options.patience_ms ? due : NULL;
}
