/* Moves and selections pass a suspect value on, a write ends it, and all else is a use. */
#include "check/suspects.h"
#include "isa/operations.h"

#define ALL_LANES UINT64_MAX

bool can_wait_for_use(const struct memory_access *access)
{
	const struct instruction *in = access->in;

	return (in->opcode->operation == &op_load || in->opcode->operation == &op_scalar_load) &&
	       !in->transfer.lds_operand && !(in->opcode->flags & (LOW_HALF | HIGH_HALF)) &&
	       in->transfer.result != REG_DISCARD;
}

static void set_suspect(struct suspects *suspects, unsigned reg, struct suspect fresh)
{
	struct suspect *old = &suspects->registers[reg];

	if (old->lanes) {
		suspects->loads[old->load].registers--;
		suspects->count--;
	}
	*old = fresh;
	if (fresh.lanes) {
		suspects->loads[fresh.load].registers++;
		suspects->count++;
		suspects->summary |= register_summary(reg, 1);
	}
	if (!suspects->count)
		suspects->summary = 0;
}

static void clear_lanes(struct suspects *suspects, unsigned reg, uint64_t lanes)
{
	struct suspect rest = suspects->registers[reg];

	if (rest.lanes & lanes) {
		rest.lanes &= ~lanes;
		set_suspect(suspects, reg, rest);
	}
}

/* A register remembers one load, so lanes that came from another are let off. */
static void add_lanes(struct suspects *suspects, unsigned reg, struct suspect added)
{
	const struct suspect *old = &suspects->registers[reg];

	if (!added.lanes)
		return;
	if (old->load == added.load && old->word == added.word)
		added.lanes |= old->lanes;
	set_suspect(suspects, reg, added);
}

/* NULL if all are in use, by values that are still waiting. */
static struct suspect_load *find_load(struct suspects *suspects, const struct core *core,
				      const struct memory_access *access, bool is_unwritten)
{
	struct suspect_load *unused = NULL;

	for (struct suspect_load *load = suspects->loads; load < suspects->loads + SUSPECT_LOADS;
	     load++) {
		if (!load->registers)
			unused = unused ? unused : load;
		else if (load->instruction == access->in->address && load->which == access->which &&
			 load->space == access->space && load->is_unwritten == is_unwritten)
			return load;
	}
	if (unused)
		*unused = (struct suspect_load){ .instruction = access->in->address,
						 .users_address = users_address(core, access->in),
						 .space = access->space,
						 .which = access->which,
						 .size = access->size,
						 .is_unwritten = is_unwritten };
	return unused;
}

void suspect_words(struct suspects *suspects, const struct core *core,
		   const struct memory_access *access, unsigned lane, uint64_t address,
		   unsigned words, bool is_unwritten)
{
	struct suspect_load *load = find_load(suspects, core, access, is_unwritten);
	const unsigned count = divide_up(access->size, 4);
	const unsigned first = access->in->transfer.result + access->which * count;
	const uint64_t own = access->is_scalar ? ALL_LANES : UINT64_C(1) << lane;

	if (!load)
		return;
	/* Unwritten words beside written ones may be a struct's padding. */
	load->wholly &= ~own;
	if (!is_unwritten || words == low_bits(count))
		load->wholly |= own;
	for (unsigned each = 0; each < MAX_LANES; each++)
		if (bit_at(own, each))
			load->addresses[each] = address;
	for (unsigned word = 0; word < count; word++)
		if (bit_at(words, word))
			add_lanes(suspects, first + word,
				  (struct suspect){ own, load - suspects->loads, word });
}

static void report_use(struct suspects *suspects, const struct core *core,
		       const struct instruction *in, unsigned reg, uint64_t lanes)
{
	const struct suspect suspect = suspects->registers[reg];
	const struct suspect_load *load = &suspects->loads[suspect.load];
	const unsigned lane = __builtin_ctzll(lanes);
	struct miss miss = { .space = load->space,
			     .access = ISA_READ,
			     .is_unwritten = load->is_unwritten,
			     .address = load->addresses[lane] + 4 * suspect.word,
			     .size = smaller_of(load->size, 4),
			     .site = site_of_lane(core, in, lane),
			     .lanes = __builtin_popcountll(lanes) };

	miss.site.address = load->users_address;
	report_miss(core, &miss);
	for (unsigned other = 0; load->registers && other < REG_END; other++)
		if (suspects->registers[other].load == suspect.load)
			clear_lanes(suspects, other, other < REG_VGPR ? ALL_LANES : lanes);
}

static void use_registers(struct suspects *suspects, const struct core *core,
			  const struct instruction *in, unsigned first, unsigned count,
			  bool only_copies)
{
	for (unsigned reg = first; reg < first + count && reg < REG_END; reg++) {
		const struct suspect *suspect = &suspects->registers[reg];
		const uint64_t lanes =
			suspect->lanes & active_lanes(core->wave) &
			(only_copies ? suspects->loads[suspect->load].wholly : ALL_LANES);

		if (lanes)
			report_use(suspects, core, in, reg, lanes);
	}
}

static uint64_t lanes_written(const struct core *core, unsigned reg)
{
	return reg < REG_VGPR ? ALL_LANES : active_lanes(core->wave);
}

static void overwrite_registers(struct suspects *suspects, const struct core *core, unsigned first,
				unsigned count)
{
	for (unsigned reg = first; reg < first + count && reg < REG_END; reg++)
		clear_lanes(suspects, reg, lanes_written(core, reg));
}

static bool is_move(const struct operation *operation)
{
	return operation == &op_move_b32 || operation == &op_move_b64 ||
	       operation == &op_move_pair || operation == &op_s_move_b32 ||
	       operation == &op_s_move_b64;
}

static bool is_selection(const struct operation *operation)
{
	return operation == &op_cndmask_b32 || operation == &op_cndmask_b16 ||
	       operation == &op_s_select_b32 || operation == &op_s_select_b64;
}

/* The lanes whose result is the second source. */
static uint64_t lanes_of_second(const struct wave *wave, const struct operation *operation,
				const struct alu *alu)
{
	if (!is_selection(operation))
		return 0;
	if (operation->traits & READS_CARRY)
		return lane_mask(wave, alu->carry_in);
	return wave->scc ? 0 : ALL_LANES;
}

static bool is_register(const struct operand *operand)
{
	return operand->kind == VECTOR || operand->kind == SCALAR;
}

static struct suspect passed_on(const struct suspects *suspects, const struct core *core,
				const struct operation *operation, const struct alu *alu,
				unsigned word)
{
	const uint64_t second = lanes_of_second(core->wave, operation, alu);

	for (unsigned i = 0; i < 2; i++) {
		if (!is_register(&alu->sources[i]))
			continue;
		struct suspect suspect = suspects->registers[alu->sources[i].reg + word];

		suspect.lanes &= (i ? second : ~second) & lanes_written(core, alu->result);
		if (suspect.lanes)
			return suspect;
	}
	return (struct suspect){ 0 };
}

/* Only the vector ALU's instructions name an operation for each half. */
static const struct operation *operation_of(const struct instruction *in, unsigned half)
{
	return in->alu_count ? in->alu[half].operation : in->opcode->operation;
}

/* Both halves of a dual instruction read before either writes. */
static void follow_alus(struct suspects *suspects, const struct core *core,
			const struct instruction *in)
{
	const unsigned count = in->alu_count ? in->alu_count : 1;
	struct suspect results[2][2] = { 0 };

	for (unsigned i = 0; i < count; i++) {
		const struct alu *alu = &in->alu[i];
		const struct operation *operation = operation_of(in, i);
		const bool passes = is_move(operation) || is_selection(operation);

		for (unsigned word = 0; passes && word < registers_of(operation->result); word++)
			results[i][word] = passed_on(suspects, core, operation, alu, word);
		for (const struct operand *source = alu->sources;
		     !passes && source < alu->sources + 3; source++)
			if (is_register(source))
				use_registers(suspects, core, in, source->reg,
					      registers_of(source->type), false);
	}
	for (unsigned i = 0; i < count; i++) {
		const struct alu *alu = &in->alu[i];
		const struct operation *operation = operation_of(in, i);

		overwrite_registers(suspects, core, alu->result, registers_of(operation->result));
		for (unsigned word = 0; word < 2; word++)
			add_lanes(suspects, alu->result + word, results[i][word]);
	}
}

static bool only_copies(const struct instruction *in, unsigned reg)
{
	const struct operation *operation = in->opcode->operation;

	if ((operation->traits & (LOADS | STORES)) == STORES)
		return reg == in->transfer.data[0] || reg == in->transfer.data[1];
	return operation == &op_write_lane;
}

static void follow_uses(struct suspects *suspects, const struct core *core,
			const struct instruction *in)
{
	const struct register_use *end = in->uses + in->use_count;

	for (const struct register_use *use = in->uses; use < end; use++)
		if (!use->written)
			use_registers(suspects, core, in, use->first, use->count,
				      only_copies(in, use->first));
	for (const struct register_use *use = in->uses; use < end; use++)
		if (use->written)
			overwrite_registers(suspects, core, use->first, use->count);
}

static bool has_transfer(const struct instruction *in)
{
	return in->opcode->format == SMEM ||
	       (in->opcode->format >= DS && in->opcode->format <= MTBUF);
}

void follow_suspects(struct suspects *suspects, const struct core *core,
		     const struct instruction *in)
{
	if (!in->opcode || in->objection)
		return;
	if (in->use_summary & suspects->summary) {
		const struct operation *operation = in->opcode->operation;
		const bool is_plain =
			in->dpp.form == NO_DPP && !(in->opcode->flags & RELATIVE_BOTH);

		if (is_plain &&
		    (in->opcode->format == VOPD || is_move(operation) || is_selection(operation)))
			follow_alus(suspects, core, in);
		else
			follow_uses(suspects, core, in);
	}
	if (has_transfer(in))
		overwrite_registers(suspects, core, in->transfer.result, in->transfer.result_count);
}
