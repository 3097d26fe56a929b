/*
 * In LDS, and within a group on gfx9, an atomic load is the same instruction as a plain one. But a
 * compiler would not leave a plain load in a loop that changes neither its address nor memory.
 */
#include "check/races/spins.h"
#include "isa/code_cache.h"
#include "isa/operations.h"

#define LONGEST_SPIN 24 /* instructions */

/* Only for code that the wave could reach, since a failed fetch is a fault. */
static const struct instruction *instruction_at(struct core *core, uint64_t address)
{
	const uint64_t pc = core->wave->pc;

	core->wave->pc = address;

	const struct instruction *in = code_cache_find(core);

	core->wave->pc = pc;
	return in && in->opcode ? in : NULL;
}

static bool is_access(const struct instruction *in)
{
	return in->opcode->operation->traits & (LOADS | STORES);
}

static bool leaves_the_line(const struct instruction *in)
{
	const struct operation *operation = in->opcode->operation;

	return operation == &op_end_program || operation == &op_set_pc ||
	       operation == &op_swap_pc || operation == &op_call || operation == &op_barrier ||
	       (operation == &op_branch && in->alu[0].kind == ALWAYS);
}

static bool feeds_address(const struct instruction *load, unsigned first, unsigned count)
{
	for (unsigned i = 0; i < load->use_count; i++)
		if (first < load->uses[i].first + load->uses[i].count &&
		    load->uses[i].first < first + count)
			return true;
	return false;
}

/* An address may be set anew in each round, but only to a constant. */
static bool moves_address(const struct instruction *in, const struct instruction *load)
{
	bool reads_register = false;
	bool writes_address = false;

	if (in == load)
		return feeds_address(load, load->transfer.result, load->transfer.result_count);
	for (const struct register_use *use = in->uses; use < in->uses + in->use_count; use++) {
		reads_register |= !use->written;
		writes_address |= use->written && feeds_address(load, use->first, use->count);
	}
	return writes_address && reads_register;
}

static bool is_spin(struct core *core, uint64_t address, uint64_t end, const struct opcode *opcode)
{
	const struct instruction *body[LONGEST_SPIN];
	const struct instruction *load = NULL;
	unsigned count = 0;

	while (address < end) {
		const struct instruction *in = instruction_at(core, address);

		if (!in || count == LONGEST_SPIN || leaves_the_line(in) ||
		    (is_access(in) && (load || in->opcode != opcode)))
			return false;
		if (is_access(in))
			load = in;
		body[count++] = in;
		address += in->length;
	}
	for (unsigned i = 0; load && i < count; i++)
		if (moves_address(body[i], load))
			return false;
	return load;
}

bool begins_spin(struct core *core, uint64_t address)
{
	const struct instruction *load = instruction_at(core, address);

	for (unsigned i = 0; load && i < LONGEST_SPIN; i++) {
		const struct instruction *in = instruction_at(core, address);

		if (!in || (in->opcode->operation->traits & STORES))
			break;
		address += in->length;
		if (in->opcode->operation == &op_branch && in->immediate < 0)
			return is_spin(core, address + 4 * (int64_t)in->immediate, in->address,
				       load->opcode);
		if (leaves_the_line(in))
			break;
	}
	return false;
}
