/* Sessions that show a core file. The handle of one is the address of its core. */
#include <stdlib.h>

#include "runtime/debug/session.h"

struct core_session {
	struct range handle;
	struct core *core;
	size_t events_taken;
};

static struct registry sessions = REGISTRY_INIT;

static struct core_session *session_of(const void *handle)
{
	return handle == &debugger ? NULL : registry_find(&sessions, (uintptr_t)handle);
}

const struct core *core_of(const hsalite_debug *session)
{
	const struct core_session *found = session_of(session);

	return found ? found->core : NULL;
}

hsa_status_t hsalite_debug_open_core(const char *path, hsalite_debug **session)
{
	struct core *core;

	REFUSE_UNLESS(!is_in_sink(), refuse_closed(__func__));
	REQUIRE_POINTER(path);
	REQUIRE_POINTER(session);
	cancellation_suspend();
	hsa_status_t status = core_open(path, &core);

	cancellation_resume();
	TRY(status);

	struct core_session *opened = calloc(1, sizeof(*opened));

	if (!opened || !registry_add(&sessions, &opened->handle, core, 1)) {
		free(opened);
		core_close(core);
		return fail_for_memory("open a core file");
	}
	opened->core = core;
	*session = (hsalite_debug *)core;
	return HSA_STATUS_SUCCESS;
}

bool core_session_close(hsalite_debug *session)
{
	lock_acquire(&debugger.lock);
	struct core_session *found = session_of(session);
	bool was_open = found;

	if (found) {
		registry_remove(&sessions, &found->handle);
		core_close(found->core);
		free(found);
	}
	lock_release(&debugger.lock);
	return was_open;
}

hsa_status_t core_session_take_event(const struct core *core, hsalite_debug_event *event)
{
	struct core_session *session = session_of(core);

	if (session->events_taken == core->stop_count)
		return fail(HSALITE_STATUS_TIMEOUT, "the core file has no more stopped waves");

	const hsalite_debug_wave *wave = &core->stops[session->events_taken++]->info;
	hsalite_debug_event next = { .kind = HSALITE_EVENT_WAVE_STOPPED,
				     .gpu = wave->gpu,
				     .wave = wave->id };

	return sized_struct_write("hsalite_debug_wait", "event", event, &next, sizeof(next));
}

hsa_status_t hsalite_debug_describe_core(hsalite_debug *session, hsalite_debug_core *core)
{
	ENTER_TO_READ(session, opened);
	REQUIRE(opened != NULL, "session", "come from hsalite_debug_open_core");
	return ANSWER_SIZED(core, opened->about);
}
