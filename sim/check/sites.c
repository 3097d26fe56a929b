/* Says which thread of a wave did something, and on which of the user's lines. */
#include "check/findings.h"
#include "isa/check/report.h"
#include "isa/schedule/objects.h"

#include <inttypes.h>

#define CALL_BYTES 4

/* A run without observers looks its kernel up only when it has to report. */
static const struct program_kernel *kernel_of(const struct core *core)
{
	const struct dispatch *dispatch = group_of(core)->dispatch;

	return dispatch->launch.program_kernel ?: program_kernel_at(dispatch->kernel.entry);
}

NEVER_INLINE uint64_t address_of_users_call(const struct core *core, uint64_t own)
{
	const struct wave *wave = core->wave;

	if (place_in_kernel(kernel_of(core), own)->is_users)
		return own;
	for (unsigned depth = wave->call_depth; depth--;)
		if (place_in_kernel(kernel_of(core), wave->returns[depth] - CALL_BYTES)->is_users)
			return wave->returns[depth] - CALL_BYTES;
	return own;
}

uint64_t users_address(const struct core *core, const struct instruction *in)
{
	const uint64_t own = in ? in->address : core->wave->pc;

	return LIKELY(!core->wave->call_depth) ? own : address_of_users_call(core, own);
}

struct site site_of_lane(const struct core *core, const struct instruction *in, unsigned lane)
{
	const uint32_t *block = core->group->id;
	struct site site = { .kernel = kernel_of(core),
			     .address = users_address(core, in),
			     .block = { block[0], block[1], block[2] } };

	item_id(group_of(core), core->wave->index * core->wave->lanes + lane, site.thread);
	return site;
}

void report_broken_rule(const struct core *core, const struct instruction *in, bool is_named,
			const char *queue, const char *reason)
{
	const uint64_t active = active_lanes(core->wave);
	const struct finding finding = {
		.kind = is_named ? FINDING_BROKEN_RULE : FINDING_CANNOT_RUN,
		.site = site_of_lane(core, in, active ? __builtin_ctzll(active) : 0),
	};

	report_finding(
		&finding, "cannot run %s at 0x%" PRIx64 " on %s (%s, dispatch %" PRIu64 "): %s",
		in ? instruction_name(in).text : "the code", in ? in->address : core->wave->pc,
		core->target->name, queue, core->dispatch_id, reason);
}
