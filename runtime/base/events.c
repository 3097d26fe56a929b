/* The list of subscribers, and the one event that the log shows too. */
#include "runtime/base/events.h"

#include "runtime/base/activity.h"
#include "runtime/base/log.h"

struct subscriber *subscribers;
atomic_bool are_doorbells_followed;

void activity_report(const struct activity *activity)
{
	log_step("%s %s: %s", activity->kind, activity->name.text, activity->detail);
	ANNOUNCE(activity_reported, activity);
}
