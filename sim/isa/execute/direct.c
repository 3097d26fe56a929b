/*
 * Decides which instructions take the short cut, and prepares the operands of those that need it.
 */
#include "isa/execute/direct.h"
#include "isa/execute/sources.h"
#include "isa/operations.h"

#include <assert.h>

static_assert(sizeof(struct wave) / PLACE_UNIT <= UINT16_MAX, "a place has 16 bits");

static uint16_t place_of_register(unsigned reg)
{
	return (offsetof(struct wave, vgpr) + (reg - REG_VGPR) * sizeof(lane_row)) / PLACE_UNIT;
}

static uint16_t place_of_stage(size_t source, size_t word)
{
	return (offsetof(struct wave, staged) + (source * 2 + word) * sizeof(lane_row)) /
	       PLACE_UNIT;
}

/* A half is taken from the low end of its word, whatever lies above. */
static bool is_taken_as_is(const struct operand *source, const struct operation *operation,
			   unsigned index)
{
	return !source->modified || (source->part == WORD_0 && is_half(operation->sources[index]) &&
				     !source->cleared && !source->flipped);
}

static STEP_FUNCTION(stage_scalar)
{
	const struct staging *staging = &step->staging;
	const uint32_t value = wave->sgpr[staging->scalar.reg] | staging->scalar.constant;
	uint32_t *to = *row_at(wave, staging->to);

	FOR_LANES(wave->sgpr[staging->upper_exec])
		to[lane] = value;
	return next_step(core, wave, step);
}

ALWAYS_INLINE void stage_bits(struct wave *wave, struct staging staging, bool widens)
{
	const uint32_t *from = *row_at(wave, staging.from);
	uint32_t *to = *row_at(wave, staging.to);

	FOR_LANES(wave->sgpr[staging.upper_exec]) {
		const u32 part = (u32)((i32)(from[lane] << staging.left) >> staging.right);
		const u32 bits = (part & staging.kept) ^ staging.flipped;

		to[lane] = widens ? f32_bits(f32_of_half(bits)) : bits;
	}
}

static STEP_FUNCTION(stage_part)
{
	stage_bits(wave, step->staging, false);
	return next_step(core, wave, step);
}

static STEP_FUNCTION(stage_half_as_float)
{
	stage_bits(wave, step->staging, true);
	return next_step(core, wave, step);
}

static STEP_FUNCTION(stage_any_source)
{
	const struct alu *alu = &step->in->alu[step->staging.left];
	const unsigned index = step->staging.right;
	const bool is_wave64 = wave->sgpr[step->staging.upper_exec];

	widen_if_mixed(*stage_source(core, alu, index, is_wave64), alu, index, is_wave64);
	return next_step(core, wave, step);
}

const struct step *finish_with_nans(struct core *core, struct wave *wave, const struct step *step,
				    unsigned first)
{
	const struct direct_call *call = &step->call;
	const struct alu *alu = &step->in->alu[call->alu];
	const uint64_t lanes = active_lanes(wave) & UINT64_MAX << first;
	const struct lane_inputs inputs = { .carries = scalar_pair(wave, call->carry_in),
					    .mode = wave->mode,
					    .kind = call->kind,
					    .is_wave64 = lanes >> BATCH };

	alu->operation->lanes(core->staged_results[0], row_at(wave, call->sources[0]),
			      row_at(wave, call->sources[1]), row_at(wave, call->sources[2]),
			      inputs);
	store_result(wave, alu, lanes, core->staged_results[0]);
	return next_step(core, wave, step);
}

static uint8_t upper_exec_of(const struct instruction *in)
{
	return in->is_wave64 ? REG_EXEC + 1 : REG_ZERO;
}

static struct scalar_word word_of(const struct operand *source, unsigned word)
{
	if (source->kind == SCALAR)
		return (struct scalar_word){ .reg = source->reg + word };
	return (struct scalar_word){ (uint32_t)(source->constant >> 32 * word), REG_ZERO };
}

static bool is_plain_scalar(const struct alu *alu, unsigned index)
{
	const struct operand *source = &alu->sources[index];

	return (source->kind == SCALAR || source->kind == CONSTANT) &&
	       is_taken_as_is(source, alu->operation, index);
}

/* Adds the steps that bring a source into its staging rows. */
static void plan_staging(struct plan *plan, unsigned which, unsigned index)
{
	const struct alu *alu = &plan->in->alu[which];
	const struct operand *source = &alu->sources[index];
	struct staging staging = { .to = place_of_stage(index, 0),
				   .upper_exec = upper_exec_of(plan->in) };

	if (is_plain_scalar(alu, index)) {
		for (unsigned word = 0; word <= is_wide(source->type); word++) {
			staging.to = place_of_stage(index, word);
			staging.scalar = word_of(source, word);
			add_step(plan, stage_scalar)->staging = staging;
		}
	} else if (source->kind == VECTOR && !is_wide(source->type) && source->part <= DWORD) {
		const struct field field = field_of_part(source->part);
		const bool is_mixed = source->type != alu->operation->sources[index];

		staging.from = place_of_register(source->reg);
		staging.left = 32 - field.first - field.width;
		staging.right = 32 - field.width;
		staging.kept =
			~source->cleared & low_bits(source->sign_extended ? 32 : field.width);
		staging.flipped = source->flipped;
		add_step(plan, is_mixed ? stage_half_as_float : stage_part)->staging = staging;
	} else {
		staging.left = which;
		staging.right = index;
		add_step(plan, stage_any_source)->staging = staging;
	}
}

/* run_directly itself can spread one word over the lanes. Anything more is staged beforehand. */
static void plan_call(struct plan *plan, unsigned which)
{
	const struct instruction *in = plan->in;
	const struct alu *alu = &in->alu[which];
	struct direct_call call = { .result = place_of_register(alu->result),
				    .spread.reg = REG_NONE,
				    .upper_exec = upper_exec_of(in),
				    .kind = alu->kind,
				    .carry_in = alu->carry_in,
				    .carry_out = in->writes_exec ? REG_EXEC : alu->carry_out,
				    .alu = which };

	if (alu->unused_bits == UNUSED_KEEP)
		call.kept_half = alu->result_part == WORD_1 ? SPARES_LOW : SPARES_HIGH;
	for (unsigned i = 0; i < 3; i++) {
		const struct operand *source = &alu->sources[i];

		if (source->kind == ABSENT) {
			call.sources[i] = place_of_register(REG_VGPR);
		} else if (source->kind == VECTOR && is_taken_as_is(source, alu->operation, i)) {
			call.sources[i] = place_of_register(source->reg);
		} else if (call.spread.reg == REG_NONE && is_plain_scalar(alu, i) &&
			   !is_wide(source->type)) {
			call.sources[i] = offsetof(struct wave, spread) / PLACE_UNIT;
			call.spread = word_of(source, 0);
		} else {
			call.sources[i] = place_of_stage(i, 0);
			plan_staging(plan, which, i);
		}
	}
	add_step(plan, alu->operation->direct)->call = call;
}

/* The result is whole words, or a half that goes where a half can. */
static bool has_plain_result(const struct alu *alu)
{
	if (alu->clamp || alu->output_scale)
		return false;
	if (!is_half(alu->operation->result))
		return alu->result_part == DWORD;
	return alu->result_part == WORD_0
		       ? alu->unused_bits == UNUSED_KEEP || alu->unused_bits == UNUSED_ZERO
		       : alu->result_part == WORD_1 && alu->unused_bits == UNUSED_KEEP;
}

static bool reads_result_of(const struct alu *second, const struct alu *first)
{
	for (unsigned i = 0; i < 3; i++) {
		const struct operand *source = &second->sources[i];

		if (source->kind == VECTOR && source->reg == first->result &&
		    !(first->result_part == WORD_0 && source->part == WORD_1))
			return true;
	}
	return false;
}

static bool can_run_directly(const struct instruction *in)
{
	if (in->execute != execute_on_lanes || in->dpp.form || (in->opcode->flags & RELATIVE_BOTH))
		return false;
	if (in->writes_exec && in->alu->carry_out != REG_NONE)
		return false;
	for (const struct alu *alu = in->alu; alu < in->alu + in->alu_count; alu++)
		if (!alu->operation->direct || !has_plain_result(alu) ||
		    (alu->operation->traits & ALWAYS_FLUSHES))
			return false;
	return in->alu_count == 1 || !reads_result_of(&in->alu[1], &in->alu[0]);
}

void plan_direct_calls(struct plan *plan)
{
	const struct instruction *in = plan->in;

	if (!can_run_directly(in))
		return;
	if (in->alu->operation->result == TYPE_f16)
		plan->mode_bits |= MODE_OF_HALF_RESULTS;
	for (unsigned which = 0; which < in->alu_count; which++)
		plan_call(plan, which);
}
