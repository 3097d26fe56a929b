/* The steps that lead to general code, and out of a row. */
#include "isa/step.h"
#include "isa/observer.h"

STEP_FUNCTION(next_step_if_undisturbed)
{
	if (UNLIKELY(core->stop || wave->pc != end_of(step->in) ||
		     (core->observed && has_caught_attention(core))))
		return step;
	return next_step(core, wave, step);
}

STEP_FUNCTION(run_generally)
{
	wave->pc = end_of(step->in);
	step->in->execute(core, step->in);
	return next_step_if_undisturbed(core, wave, step);
}

static STEP_FUNCTION(leave_steps)
{
	return go_to_target(core, wave, step);
}

void end_steps(struct step *step, const struct instruction *last)
{
	*step = (struct step){ .run = leave_steps, .in = last };
	set_target(step, end_of(last));
}
