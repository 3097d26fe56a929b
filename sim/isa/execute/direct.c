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

static uint16_t place_of_stage(size_t source)
{
	return (offsetof(struct wave, staged) + source * 2 * sizeof(lane_row)) / PLACE_UNIT;
}

/* A half is taken from the low end of its word, whatever lies above. */
static bool is_taken_as_is(const struct operand *source, const struct operation *operation,
			   unsigned index)
{
	return !source->modified || (source->part == WORD_0 && is_half(operation->sources[index]) &&
				     !source->cleared && !source->flipped);
}

static void stage_and_run(struct core *core, const struct instruction *in)
{
	const struct alu *alu = in->alu;
	const bool is_wave64 = in->is_wave64;

	for (unsigned i = 0; i < 3; i++)
		if (in->call.sources[i] == place_of_stage(i))
			widen_if_mixed(*stage_source(core, alu, i, is_wave64), alu, i, is_wave64);
	alu->operation->direct(core, in);
}

void finish_with_nans(struct core *core, const struct instruction *in, uint64_t lanes)
{
	struct wave *wave = core->wave;
	const struct direct_call *call = &in->call;
	const struct lane_inputs inputs = { .carries = scalar_pair(wave, call->carry_in),
					    .mode = wave->mode,
					    .kind = call->kind,
					    .is_wave64 = lanes >> BATCH };

	in->alu->operation->lanes(core->staged_results[0], row_at(wave, call->sources[0]),
				  row_at(wave, call->sources[1]), row_at(wave, call->sources[2]),
				  inputs);
	store_result(wave, in->alu, lanes, core->staged_results[0]);
}

/* run_directly itself can spread one word over the lanes. Anything more is staged beforehand. */
static bool needs_staging(const struct alu *alu)
{
	unsigned spread = 0;

	for (unsigned i = 0; i < 3; i++) {
		const struct operand *source = &alu->sources[i];

		if (source->kind == ABSENT)
			continue;
		if (!is_taken_as_is(source, alu->operation, i) || source->kind > SCALAR)
			return true;
		if (source->kind != VECTOR)
			spread += registers_of(source->type);
	}
	return spread > 1;
}

/* Returns what runs the instruction's first operation. */
static execute_function *plan_call(struct instruction *in)
{
	const struct alu *alu = in->alu;
	const bool is_staged = needs_staging(alu);
	struct direct_call *call = &in->call;

	*call = (struct direct_call){ .scalar = REG_NONE,
				      .kind = alu->kind,
				      .carry_in = alu->carry_in,
				      .carry_out = in->writes_exec ? REG_EXEC : alu->carry_out,
				      .result = place_of_register(alu->result) };
	for (unsigned i = 0; i < 3; i++) {
		const struct operand *source = &alu->sources[i];

		if (source->kind == ABSENT) {
			call->sources[i] = place_of_register(REG_VGPR);
		} else if (source->kind == VECTOR && is_taken_as_is(source, alu->operation, i)) {
			call->sources[i] = place_of_register(source->reg);
		} else if (is_staged) {
			call->sources[i] = place_of_stage(i);
		} else {
			call->sources[i] = place_of_stage(0);
			call->scalar = source->kind == SCALAR ? source->reg : REG_ZERO;
			call->constant = source->kind == SCALAR ? 0 : (uint32_t)source->constant;
		}
	}
	return is_staged ? stage_and_run : alu->operation->direct;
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

void plan_direct_calls(struct instruction *in, struct instruction *spare)
{
	if (!can_run_directly(in))
		return;
	if (in->alu->operation->result == TYPE_f16)
		in->mode_bits |= MODE_OF_HALF_RESULTS;
	in->short_cut = plan_call(in);
	if (in->alu_count == 1)
		return;
	*spare = *in;
	spare->alu[0] = in->alu[1];
	spare->alu_count = 1;
	spare->short_cut = plan_call(spare);
	in->second_half = spare;
}
