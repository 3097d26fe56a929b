/*
 * A work-item that returns before a barrier does no harm, even if it has stored something on its
 * way out. So one that missed a barrier is reported only once it is seen at work behind it: at
 * another barrier, in LDS, or at an instruction that the others reach after passing.
 */
#include "check/barriers.h"
#include "check/findings.h"
#include "check/races/fences.h"
#include "check/wave_threads.h"
#include "isa/schedule/objects.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#define WORK_FILTER_BITS 512

/* Where a wave is one thread, EXEC says nothing of who has come, and waves may meet anywhere. */
enum thread_model {
	NOT_KNOWN_YET,
	LANES_ARE_THREADS,
	WAVES_ARE_THREADS
};

/* Addresses are those of users_address. */
struct wave_course {
	uint64_t members;	    /* its lanes that are work-items */
	uint64_t absent;	    /* those that have missed a barrier, and are not reported yet */
	uint64_t missed[MAX_LANES]; /* the first such barrier of each */
	/* Since the last barrier: */
	uint64_t barrier; /* where it has arrived, or 0 */
	uint64_t present;
	uint64_t last_work; /* its last access, or 0 */
	uint64_t last_workers;
	uint64_t work[WORK_FILTER_BITS / 64]; /* all its accesses, by a hash */
};

/* A wave that ended without a barrier. It ran ahead, so the others may yet come where it was. */
struct early_wave {
	unsigned index;
	uint64_t lanes;
	uint64_t work;
	uint64_t missed;
};

struct group_course {
	_Atomic enum thread_model *model; /* of its dispatch */
	bool is_out_of_step; /* its waves have met at different barriers, and so will again */
	unsigned early_count;
	struct early_wave early[MAX_GROUP_WAVES];
	struct wave_course waves[];
};

static void *dispatch_begins(const struct dispatch *dispatch)
{
	return dispatch->launch.program_kernel->is_runtimes
		       ? NULL
		       : must(calloc(1, sizeof(_Atomic enum thread_model)));
}

static void dispatch_ends(void *state, const struct dispatch *dispatch, bool finished)
{
	(void)dispatch, (void)finished;
	free(state);
}

/* It is asked only before a report, since the answer takes a search through the code. */
static bool are_lanes_threads(struct core *core, _Atomic enum thread_model *model)
{
	if (*model == NOT_KNOWN_YET)
		*model = are_waves_threads(core, group_of(core)->dispatch->kernel.entry)
				 ? WAVES_ARE_THREADS
				 : LANES_ARE_THREADS;
	return *model == LANES_ARE_THREADS;
}

static void begin_interval(struct wave_course *wave)
{
	wave->barrier = 0;
	wave->present = 0;
	wave->last_work = 0;
	memset(wave->work, 0, sizeof(wave->work));
}

static void group_begins(struct core *core, struct observation *own)
{
	const struct group *group = group_of(core);

	if (!own->group)
		own->group = must(
			malloc(sizeof(struct group_course) +
			       group->dispatch->kernel.group_waves * sizeof(struct wave_course)));

	struct group_course *course = own->group;

	course->model = own->dispatch;
	course->is_out_of_step = false;
	course->early_count = 0;
	for (unsigned i = 0; i < group->wave_count; i++) {
		course->waves[i].members = active_lanes(group->waves[i]);
		course->waves[i].absent = 0;
		begin_interval(&course->waves[i]);
	}
}

static void report_skip(struct core *core, const struct group_course *course, unsigned wave,
			uint64_t lanes, uint64_t missed, uint64_t work)
{
	const struct group *group = group_of(core);
	struct wave *skipper = group->waves[wave];
	const struct dispatch *dispatch = group->dispatch;
	struct site site = { .kernel = dispatch->launch.program_kernel, .address = missed };

	if (!are_lanes_threads(core, course->model))
		return;
	memcpy(site.block, group->state.id, sizeof(site.block));
	item_id(group, wave * dispatch->kernel.lanes + __builtin_ctzll(lanes), site.thread);

	struct site afterwards = site;

	afterwards.address = work;
	report_finding(&(struct finding){ .kind = FINDING_DIVERGENT_BARRIER,
					  .site = site,
					  .other = &afterwards,
					  .other_label = "the work goes on in",
					  .count = __builtin_popcountll(lanes),
					  .core = core,
					  .wave = skipper->ended ? core->wave : skipper },
		       "skips a barrier at which other threads of its block wait");
}

static void report_absent(struct core *core, const struct group_course *course,
			  struct wave_course *wave, uint64_t lanes, uint64_t work)
{
	report_skip(core, course, core->wave->index, lanes, wave->missed[__builtin_ctzll(lanes)],
		    work);
	wave->absent &= ~lanes;
}

static void note_absent(struct wave_course *wave, uint64_t lanes, uint64_t barrier)
{
	FOR_EACH_LANE(lanes & ~wave->absent)
		wave->missed[lane] = barrier;
	wave->absent |= lanes;
}

/* A group of one wave on gfx12 passes no barrier, so a wave's own lanes are compared here. */
static void arrive(struct core *core, struct group_course *course, const struct instruction *in)
{
	struct wave_course *wave = &course->waves[core->wave->index];

	wave->barrier = users_address(core, in);
	wave->present = active_lanes(core->wave) & wave->members;
	if (wave->present & wave->absent)
		report_absent(core, course, wave, wave->present & wave->absent, wave->barrier);
	if (wave->present)
		note_absent(wave, wave->members & ~wave->present, wave->barrier);
}

static bool may_be_barrier(const struct opcode *opcode)
{
	return fence_of_opcode(opcode) == FENCE_BARRIER;
}

static void check_instruction(struct core *core, struct observation *own,
			      const struct instruction *in)
{
	if (UNLIKELY(fence_of(core, in) == FENCE_BARRIER))
		arrive(core, own->group, in);
}

static unsigned hash_of_work(uint64_t address)
{
	return address / 4 % WORK_FILTER_BITS;
}

static void find_early_waves(struct core *core, struct group_course *course, uint64_t work)
{
	for (unsigned i = 0; i < course->early_count; i++) {
		struct early_wave *early = &course->early[i];

		if (early->work != work)
			continue;
		report_skip(core, course, early->index, early->lanes, early->missed, work);
		early->work = 0;
	}
}

static void check_access(struct core *core, struct observation *own, struct memory_access *access)
{
	struct group_course *course = own->group;
	struct wave_course *wave = &course->waves[core->wave->index];
	const uint64_t lanes = access->lanes & wave->members;

	if (access->space == SPACE_SCRATCH || access->is_scalar || !lanes ||
	    is_in_handler(core->wave))
		return;
	const uint64_t work = users_address(core, access->in);

	if (UNLIKELY(lanes & wave->absent) &&
	    (access->space == SPACE_LDS || (lanes & ~wave->absent)))
		report_absent(core, course, wave, lanes & wave->absent, work);
	find_early_waves(core, course, work);
	wave->last_work = work;
	wave->last_workers = lanes;
	wave->work[hash_of_work(work) / 64] |= UINT64_C(1) << hash_of_work(work) % 64;
}

/* Then it lies before the barrier, even if a loop brings the others there again. */
static bool was_done_by_those_present(const struct group *group, const struct group_course *course,
				      uint64_t work)
{
	const unsigned hash = hash_of_work(work);

	for (unsigned i = 0; i < group->wave_count; i++)
		if (course->waves[i].present && bit_at(course->waves[i].work[hash / 64], hash % 64))
			return true;
	return false;
}

/* Waves that wait at different barriers have skipped the one that comes first in the code. */
static uint64_t first_barrier(const struct group *group, const struct group_course *course)
{
	uint64_t first = 0;

	for (unsigned i = 0; i < group->wave_count; i++)
		if (course->waves[i].present && (!first || course->waves[i].barrier < first))
			first = course->waves[i].barrier;
	return first;
}

static void judge_wave(struct core *core, struct group_course *course, unsigned index,
		       uint64_t barrier)
{
	struct wave_course *wave = &course->waves[index];

	if (wave->present) {
		if (wave->barrier == barrier)
			return;
		report_skip(core, course, index, wave->present, barrier, wave->barrier);
		course->is_out_of_step = true;
	} else if (wave->barrier) { /* it came with no active lane */
		note_absent(wave, wave->members, barrier);
	} else if (wave->last_work && course->early_count < MAX_GROUP_WAVES &&
		   !was_done_by_those_present(group_of(core), course, wave->last_work)) {
		course->early[course->early_count++] =
			(struct early_wave){ index, wave->last_workers, wave->last_work, barrier };
	}
}

static void barrier_passed(struct core *core, struct observation *own)
{
	const struct group *group = group_of(core);
	struct group_course *course = own->group;
	const uint64_t barrier = course->is_out_of_step ? 0 : first_barrier(group, course);

	for (unsigned i = 0; barrier && i < group->wave_count; i++)
		judge_wave(core, course, i, barrier);
	for (unsigned i = 0; i < group->wave_count; i++)
		begin_interval(&course->waves[i]);
}

const struct observer *barrier_observer(void)
{
	static const struct observer observer = {
		.dispatch_begins = dispatch_begins,
		.dispatch_ends = dispatch_ends,
		.group_begins = group_begins,
		.free_group = free,
		.barrier_passed = barrier_passed,
		.wants_opcode = may_be_barrier,
		.instruction = check_instruction,
		.access = check_access,
	};

	prepare_fences();
	return &observer;
}
