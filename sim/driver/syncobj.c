/*
 * DRM's sync objects (Linux, drm_syncobj.c). Their only fences here are updates of a page table.
 * Those are done in order, and as late as can be: when somebody waits for one or asks about it.
 */
#include "driver/gem.h"
#include "driver/memory.h"

#include <stdlib.h>

#define WAIT_DEADLINE (1U << 3) /* a hint, which Linux 6.1 lacks */
#define WAITS_FOR_SUBMIT \
	(DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)
#define ENDLESS (24ULL * 3600 * SECOND)
#define POLL_INTERVAL MILLISECOND

struct syncobj {
	bool has_fence;
	uint64_t last_point; /* 0 unless it is a timeline */
	struct ranges jobs;  /* those not yet waited for, by the first point of each */
};

struct syncobj *syncobj_of(const struct client *client, uint32_t number)
{
	struct syncobj *syncobj = numbers_find(&client->syncobjs, number - FIRST_HANDLE);

	if (!syncobj)
		explain(RULE_GEM_VA, "this open file of GPU %u has no syncobj %u",
			client->device->index, number);
	return syncobj;
}

static void syncobj_clear(struct syncobj *syncobj)
{
	while (syncobj->jobs.root)
		ranges_remove(&syncobj->jobs, syncobj->jobs.root);
	syncobj->has_fence = false;
	syncobj->last_point = 0;
}

void syncobj_submit(struct syncobj *syncobj, uint64_t point, uint64_t job)
{
	if (!point)
		syncobj_clear(syncobj);
	syncobj->has_fence = true;
	/* A wait for a point that was skipped is a wait for this one. */
	if (job)
		ranges_insert(&syncobj->jobs, syncobj->last_point + (point > syncobj->last_point),
			      UINT64_MAX, (void *)job);
	if (point > syncobj->last_point)
		syncobj->last_point = point;
}

static bool is_submitted(const struct syncobj *syncobj, uint64_t point)
{
	return syncobj->has_fence && point <= syncobj->last_point;
}

/* Point 0 stands for the newest fence. */
static void finish_jobs(struct device *device, struct syncobj *syncobj, uint64_t point)
{
	uint64_t wanted = point ? point : syncobj->last_point;
	struct range *next;

	while ((next = ranges_find(&syncobj->jobs, 0, UINT64_MAX)) && next->start <= wanted) {
		table_lock();
		if ((uintptr_t)next->item > device->table_jobs_done)
			device->table_jobs_done = (uintptr_t)next->item;
		table_unlock();
		ranges_remove(&syncobj->jobs, next);
	}
}

int syncobj_create(struct client *client, struct drm_syncobj_create *args)
{
	struct syncobj *syncobj;

	if (args->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
		return refuse(EINVAL, NO_RULE, "a syncobj has no flags 0x%x", args->flags);
	syncobj = must(calloc(1, sizeof(*syncobj)));
	syncobj->has_fence = args->flags;
	args->handle = FIRST_HANDLE + numbers_add(&client->syncobjs, syncobj);
	return 0;
}

int syncobj_destroy(struct client *client, struct drm_syncobj_destroy *args)
{
	struct syncobj *syncobj = syncobj_of(client, args->handle);

	if (!syncobj || args->pad)
		return -EINVAL;
	finish_jobs(client->device, syncobj, 0);
	numbers_remove(&client->syncobjs, args->handle - FIRST_HANDLE);
	free(syncobj);
	return 0;
}

/* An element of a call's arrays. Without an array of points, the point is 0. */
struct element {
	struct syncobj *syncobj;
	uint64_t point;
};

static int element_at(const struct client *client, const struct drm_syncobj_timeline_array *arrays,
		      uint64_t i, struct element *element)
{
	uint32_t number = 0;

	*element = (struct element){ 0 };
	if (copy_from_user(&number, arrays->handles + i * sizeof(number), sizeof(number)) ||
	    (arrays->points &&
	     copy_from_user(&element->point, arrays->points + i * sizeof(uint64_t),
			    sizeof(uint64_t))))
		return -EFAULT;
	element->syncobj = syncobj_of(client, number);
	return element->syncobj ? 0 : -ENOENT;
}

/* Gives ETIME if the wait is not over. */
static int wait_once(struct client *client, struct drm_syncobj_timeline_wait *args)
{
	const struct drm_syncobj_timeline_array arrays = { args->handles, args->points, 0, 0 };
	uint32_t submitted = 0;

	for (uint32_t i = 0; i < args->count_handles; i++) {
		struct element element;
		int error = element_at(client, &arrays, i, &element);

		if (error)
			return error;
		if (!is_submitted(element.syncobj, element.point)) {
			if (args->flags & WAITS_FOR_SUBMIT)
				continue;
			return refuse(EINVAL, RULE_GEM_VA, "point %" PRIu64 " was never submitted",
				      element.point);
		}
		if (!(args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE))
			finish_jobs(client->device, element.syncobj, element.point);
		if (submitted++ == 0)
			args->first_signaled = i;
	}
	if (args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL)
		return submitted == args->count_handles ? 0 : -ETIME;
	return submitted ? 0 : -ETIME;
}

/* The timeout is a time of the monotonic clock. Only another thread can submit the point. */
int syncobj_timeline_wait(struct client *client, struct drm_syncobj_timeline_wait *args)
{
	uint32_t known = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | WAITS_FOR_SUBMIT |
			 (is_linux_6_1() ? 0 : WAIT_DEADLINE);
	uint64_t start = now(), deadline = args->timeout_nsec < 0 ? 0 : args->timeout_nsec;
	int result;

	if ((args->flags & ~known) || (!args->count_handles && is_linux_6_1()))
		return refuse(EINVAL, NO_RULE, "a wait has unknown flags, or no syncobj");
	if (!args->count_handles)
		return 0;
	while ((result = wait_once(client, args)) == -ETIME && now() < deadline) {
		atomic_uint nobody = 0;
		bool slept;

		if (deadline > start + ENDLESS &&
		    now() - start > run_machine()->patience_ms * MILLISECOND)
			uphold_rule(
				RULE_GEM_VA,
				"a wait without end has lasted %u ms, for a timeline point that "
				"was never submitted%s",
				run_machine()->patience_ms,
				is_linux_7_3() ? "" : "; this kernel's GEM_VA submits none");
		driver_unlock();
		slept = sleep_on(&nobody, 0, POLL_INTERVAL);
		driver_lock();
		if (!slept)
			return -EINTR;
	}
	return result;
}

int syncobj_wait(struct client *client, struct drm_syncobj_wait *args)
{
	struct drm_syncobj_timeline_wait wait = { .handles = args->handles,
						  .timeout_nsec = args->timeout_nsec,
						  .count_handles = args->count_handles,
						  .flags = args->flags };
	int result;

	if (args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)
		return refuse(EINVAL, NO_RULE, "WAIT_AVAILABLE is for timelines");
	result = syncobj_timeline_wait(client, &wait);
	args->first_signaled = wait.first_signaled;
	return result;
}

int syncobj_await_inputs(struct client *client, uint64_t numbers, uint32_t count)
{
	struct drm_syncobj_timeline_wait wait = { .handles = numbers, .count_handles = count };

	return count ? wait_once(client, &wait) : 0;
}

enum action {
	ONLY_CHECK,
	RESET,
	SIGNAL,
	QUERY
};

static int act_on_each(struct client *client, const struct drm_syncobj_timeline_array *arrays,
		       enum action action)
{
	int error = 0;

	for (uint64_t i = 0; !error && i < arrays->count_handles; i++) {
		struct element element;

		error = element_at(client, arrays, i, &element);
		if (error || action == ONLY_CHECK)
			continue;
		/* Only a question about what was submitted leaves the jobs undone. */
		if (!arrays->flags)
			finish_jobs(client->device, element.syncobj, 0);
		if (action == RESET)
			syncobj_clear(element.syncobj);
		else if (action == SIGNAL)
			syncobj_submit(element.syncobj, element.point, 0);
		else
			error = copy_to_user(arrays->points + i * sizeof(uint64_t),
					     &element.syncobj->last_point, sizeof(uint64_t));
	}
	return error;
}

static int act_on_all(struct client *client, const struct drm_syncobj_timeline_array *arrays,
		      enum action action)
{
	uint32_t known = action == QUERY ? DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED : 0;
	int error;

	if ((arrays->flags & ~known) || !arrays->count_handles)
		return refuse(EINVAL, NO_RULE, "the call has unknown flags, or no syncobj");
	error = act_on_each(client, arrays, ONLY_CHECK);
	return error ? error : act_on_each(client, arrays, action);
}

static struct drm_syncobj_timeline_array without_points(const struct drm_syncobj_array *args)
{
	return (struct drm_syncobj_timeline_array){ .handles = args->handles,
						    .count_handles = args->count_handles,
						    .flags = args->pad };
}

int syncobj_reset(struct client *client, struct drm_syncobj_array *args)
{
	const struct drm_syncobj_timeline_array arrays = without_points(args);

	return act_on_all(client, &arrays, RESET);
}

int syncobj_signal(struct client *client, struct drm_syncobj_array *args)
{
	const struct drm_syncobj_timeline_array arrays = without_points(args);

	return act_on_all(client, &arrays, SIGNAL);
}

int syncobj_timeline_signal(struct client *client, struct drm_syncobj_timeline_array *args)
{
	return act_on_all(client, args, SIGNAL);
}

int syncobj_query(struct client *client, struct drm_syncobj_timeline_array *args)
{
	return act_on_all(client, args, QUERY);
}
