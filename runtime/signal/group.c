/* Waits on several signals at once: HSA's signal groups, and AMD's wait-any and wait-all. */
#include <stdlib.h>

#include "runtime/agent/agent.h"
#include "runtime/base/api.h"
#include "runtime/base/registry.h"
#include "runtime/signal/wait.h"

struct signal_group {
	struct range handle;
	uint32_t count;
	hsa_signal_t signals[];
};

static struct registry groups = REGISTRY_INIT;

/* What the caller lists, in HSA's three arrays. */
struct wait_list {
	const hsa_signal_t *signals;
	const hsa_signal_condition_t *tests;
	const hsa_signal_value_t *operands;
	uint32_t count;
};

/* The signal is NULL if that entry is none, which callers use to leave gaps. */
static struct condition condition_at(const struct wait_list *list, uint32_t i)
{
	return (struct condition){ signal_from_handle(list->signals[i]), list->tests[i],
				   list->operands[i] };
}

/*
 * The position is UINT32_MAX after a failure or the timeout, and if there is nothing to wait for.
 */
static hsa_status_t wait_for_listed(const struct wait_list *list, uint64_t timeout,
				    hsa_wait_state_t state, uint32_t *position,
				    hsa_signal_value_t *value)
{
	struct condition *conditions =
		calloc(list->count + 1, sizeof(*conditions) + sizeof(*position));
	uint32_t count = 0;
	int64_t seen;

	*position = UINT32_MAX;
	if (!conditions)
		return fail_for_memory("wait for several signals");

	uint32_t *positions = (uint32_t *)(conditions + list->count + 1);

	for (uint32_t i = 0; i < list->count; i++) {
		conditions[count] = condition_at(list, i);
		positions[count] = i;
		count += conditions[count].signal != NULL;
	}

	size_t found = count ? wait_for_program(conditions, count, timeout, state, &seen) : 0;

	if (found < count)
		*position = positions[found];
	if (found < count && value)
		*value = seen;
	free(conditions);
	return found < count ? HSA_STATUS_SUCCESS : wait_check();
}

uint32_t hsa_amd_signal_wait_any(uint32_t signal_count, hsa_signal_t *signals,
				 hsa_signal_condition_t *conds, hsa_signal_value_t *values,
				 uint64_t timeout_hint, hsa_wait_state_t wait_hint,
				 hsa_signal_value_t *satisfying_value)
{
	struct wait_list list = { signals, conds, values, signal_count };
	uint32_t position = UINT32_MAX;

	if (signals && conds && values)
		wait_for_listed(&list, timeout_hint, wait_hint, &position, satisfying_value);
	return position;
}

uint32_t hsa_amd_signal_wait_all(uint32_t signal_count, hsa_signal_t *signals,
				 hsa_signal_condition_t *conds, hsa_signal_value_t *values,
				 uint64_t timeout_hint, hsa_wait_state_t wait_hint,
				 hsa_signal_value_t *satisfying_values)
{
	struct wait_list list = { signals, conds, values, signal_count };
	uint64_t deadline = deadline_after(timeout_hint);

	if (!signals || !conds || !values)
		return UINT32_MAX;
	for (uint32_t i = 0; i < signal_count; i++) {
		struct condition wanted = condition_at(&list, i);
		int64_t seen = 0;

		if (wanted.signal &&
		    wait_for_program(&wanted, 1, time_until(deadline), wait_hint, &seen))
			return UINT32_MAX;
		if (satisfying_values)
			satisfying_values[i] = seen;
	}
	return 0;
}

hsa_status_t hsa_signal_group_create(uint32_t num_signals, const hsa_signal_t *signals,
				     uint32_t num_consumers, const hsa_agent_t *consumers,
				     hsa_signal_group_t *signal_group)
{
	REQUIRE_INIT();
	REQUIRE(num_signals > 0, "num_signals", NOT_ZERO);
	REQUIRE_POINTER(signals);
	REQUIRE_POINTER(signal_group);
	REQUIRE(consumers != NULL || num_consumers == 0, "consumers",
		"not be NULL if there are any");
	for (uint32_t i = 0; i < num_signals; i++)
		REQUIRE_HANDLE(signal_from_handle(signals[i]), SIGNAL, "signals");
	for (uint32_t i = 0; i < num_consumers; i++)
		REQUIRE_HANDLE(agent_from_handle(consumers[i]), AGENT, "consumers");

	struct signal_group *group = malloc(sizeof(*group) + num_signals * sizeof(*signals));

	if (!group || !registry_add(&groups, &group->handle, group, 1)) {
		free(group);
		return fail_for_memory("create a signal group");
	}
	group->count = num_signals;
	memcpy(group->signals, signals, num_signals * sizeof(*signals));
	signal_group->handle = (uintptr_t)group;
	return HSA_STATUS_SUCCESS;
}

static void group_destroy(struct signal_group *group)
{
	registry_remove(&groups, &group->handle);
	free(group);
}

hsa_status_t hsa_signal_group_destroy(hsa_signal_group_t signal_group)
{
	struct signal_group *group = registry_find(&groups, signal_group.handle);

	REQUIRE_HANDLE(group, SIGNAL_GROUP, "signal_group");
	group_destroy(group);
	return HSA_STATUS_SUCCESS;
}

void signal_groups_destroy_all(void)
{
	for (struct signal_group *group; (group = registry_any(&groups));)
		group_destroy(group);
}

static hsa_status_t wait_for_group(const char *caller, hsa_signal_group_t signal_group,
				   const hsa_signal_condition_t *conditions,
				   const hsa_signal_value_t *compare_values,
				   hsa_wait_state_t wait_state_hint, hsa_signal_t *signal,
				   hsa_signal_value_t *value)
{
	const struct signal_group *group = registry_find(&groups, signal_group.handle);

	REQUIRE_HANDLE_FOR(caller, group, SIGNAL_GROUP, "signal_group");
	REQUIRE_FOR(caller, conditions, "conditions", NOT_NULL);
	REQUIRE_FOR(caller, compare_values, "compare_values", NOT_NULL);
	REQUIRE_FOR(caller, signal, "signal", NOT_NULL);
	REQUIRE_FOR(caller, value, "value", NOT_NULL);

	struct wait_list list = { group->signals, conditions, compare_values, group->count };
	uint32_t position;

	TRY(wait_for_listed(&list, WAIT_FOREVER, wait_state_hint, &position, value));
	REQUIRE_HANDLE_FOR(caller, position < group->count, SIGNAL, "signal_group");
	*signal = group->signals[position];
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_group_wait_any_relaxed(hsa_signal_group_t signal_group,
					       const hsa_signal_condition_t *conditions,
					       const hsa_signal_value_t *compare_values,
					       hsa_wait_state_t wait_state_hint,
					       hsa_signal_t *signal, hsa_signal_value_t *value)
{
	return wait_for_group(__func__, signal_group, conditions, compare_values, wait_state_hint,
			      signal, value);
}

hsa_status_t hsa_signal_group_wait_any_scacquire(hsa_signal_group_t signal_group,
						 const hsa_signal_condition_t *conditions,
						 const hsa_signal_value_t *compare_values,
						 hsa_wait_state_t wait_state_hint,
						 hsa_signal_t *signal, hsa_signal_value_t *value)
{
	return wait_for_group(__func__, signal_group, conditions, compare_values, wait_state_hint,
			      signal, value);
}
