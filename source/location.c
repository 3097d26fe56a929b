/*
 * Finds a variable's pieces from its DWARF location. Only the forms whose meaning on a GPU is clear
 * are followed, and anything else counts as optimised out.
 */
#include "source/value.h"

#define MAX_OPERANDS 16
#define MAX_PIECES 1024

/*
 * LLVM, AMDGPUUsage.rst, "DWARF Register Mapping". Vector registers come once for each wave size.
 */
static bool register_from_dwarf(uint64_t dwarf, uint32_t *number)
{
	static const struct {
		uint32_t dwarf, count, first;
	} runs[] = {
		{ 32, 64, 0 },
		{ 1088, SGPR_COUNT - 64, 64 },
		{ 1536, 256, FIRST_VGPR },
		{ 2048, 256, FIRST_AGPR },
		{ 2560, 256, FIRST_VGPR },
		{ 3072, 256, FIRST_AGPR },
	};

	for (size_t i = 0; i < COUNT_OF(runs); i++) {
		*number = runs[i].first + (uint32_t)(dwarf - runs[i].dwarf);
		if (dwarf - runs[i].dwarf < runs[i].count)
			return true;
	}
	return false;
}

struct location {
	struct context *context;
	struct code *code;
	const struct type *type;
	Dwarf_Attribute attribute;
	bool outlasts_call; /* in a caller: its registers are not among those that the call clobbers
			     */
	bool is_whole;	    /* it is not in pieces */
};

/* What the operations of one piece have done so far. */
struct machine {
	uint64_t operands[MAX_OPERANDS];
	size_t count;
	enum {
		FROM_CONSTANTS,
		FROM_FILE,
		FROM_FRAME,
		FROM_REGISTER,
	} origin;
	uint64_t space;
	bool is_value;
};

static const struct piece unknown = { .kind = PIECE_UNKNOWN };

/* An inactive lane is somewhere else in the code, so what DWARF says of registers is not for it. */
static struct piece register_piece(const struct location *location, uint64_t dwarf)
{
	struct context *context = location->context;
	struct cell cell;
	uint32_t number;

	if (!context->stack || !register_from_dwarf(dwarf, &number) || !location->outlasts_call ||
	    !(context->stack->active_lanes >> context->lane & 1) ||
	    !stack_find_register(context->stack, context->depth, number, context->lane, &cell))
		return unknown;
	if (cell.is_in_scratch)
		return (struct piece){ PIECE_MEMORY, WORD_SIZE, cell.number, HSALITE_SPACE_SCRATCH,
				       .lane = cell.lane };

	hsalite_register kind = register_kind(&cell.number);

	return (struct piece){ PIECE_REGISTER, WORD_SIZE, cell.number, .register_kind = kind,
			       .lane = cell.lane };
}

static bool push(struct machine *machine, uint64_t operand)
{
	if (machine->count == MAX_OPERANDS)
		return false;
	machine->operands[machine->count++] = operand;
	return true;
}

/* Before the end of the prologue, the arguments have not been stored. */
static bool push_frame(const struct location *location, struct machine *machine, uint32_t pointer,
		       uint64_t offset)
{
	struct context *context = location->context;
	uint64_t base;

	if (!context->stack || machine->origin != FROM_CONSTANTS)
		return false;

	const struct scope *function = scope_function(context->site->levels.items[0].scope);

	machine->origin = FROM_FRAME;
	return function &&
	       context->site->address - context->site->code->loaded.load_delta >=
		       function->prologue_end &&
	       stack_find_base(context->stack, context->depth, pointer, &base) &&
	       push(machine, base + offset);
}

/* A kernel may name no register, since its frame is at 0. */
static bool push_frame_base(const struct location *location, struct machine *machine,
			    uint64_t offset)
{
	const struct site *site = location->context->site;
	const struct scope *function = site ? scope_function(site->levels.items[0].scope) : NULL;
	uint32_t pointer = FRAME_POINTER;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!function || !site->function)
		return false;

	Dwarf_Die die = function->die;

	if (!site->function->kernel &&
	    (dwarf_getlocation(dwarf_attr(&die, DW_AT_frame_base, &attribute), &ops, &count) ||
	     count != 1 || ops[0].atom != DW_OP_regx ||
	     !register_from_dwarf(ops[0].number, &pointer) ||
	     (pointer != FRAME_POINTER && pointer != STACK_POINTER)))
		return false;
	return push_frame(location, machine, pointer, offset);
}

static bool push_register(const struct location *location, struct machine *machine,
			  const Dwarf_Op *op)
{
	struct context *context = location->context;
	uint32_t number;
	uint64_t bits;

	if (!register_from_dwarf(op->number, &number) || machine->origin == FROM_FRAME)
		return false;
	if (number == FRAME_POINTER || number == STACK_POINTER)
		return push_frame(location, machine, number, op->number2);
	machine->origin = FROM_REGISTER;
	return value_try_bits(context,
			      value_from_piece(context, type_integer(WORD_SIZE, false),
					       register_piece(location, op->number)),
			      &bits) &&
	       push(machine, bits + op->number2);
}

static bool push_address(struct location *location, struct machine *machine, Dwarf_Op *op)
{
	Dwarf_Addr address = op->number;
	Dwarf_Attribute entry;

	machine->origin = FROM_FILE;
	if (op->atom != DW_OP_addr && (dwarf_getlocation_attr(&location->attribute, op, &entry) ||
				       dwarf_formaddr(&entry, &address)))
		return false;
	return push(machine, address);
}

/*
 * These give the right low bits whatever lies above a register's 32. Division and its kin do not.
 */
static bool combine(struct machine *machine, uint8_t atom)
{
	if (machine->count < 2)
		return false;

	uint64_t right = machine->operands[--machine->count];
	uint64_t *left = &machine->operands[machine->count - 1];

	if (atom == DW_OP_plus || atom == DW_OP_minus)
		*left += atom == DW_OP_plus ? right : -right;
	else if (atom == DW_OP_mul)
		*left *= right;
	else if (atom == DW_OP_and)
		*left &= right;
	else if (atom == DW_OP_or)
		*left |= right;
	else if (atom == DW_OP_xor)
		*left ^= right;
	else if (atom == DW_OP_shl && right < 64)
		*left <<= right;
	else
		return false;
	return true;
}

static bool run_operation(struct location *location, struct machine *machine, Dwarf_Op *op)
{
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return push(machine, op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return push(machine, op->number);
	switch (op->atom) {
	case DW_OP_addr:
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return push_address(location, machine, op);
	case DW_OP_fbreg:
		return push_frame_base(location, machine, op->number);
	case DW_OP_bregx:
		return push_register(location, machine, op);
	case DW_OP_plus_uconst:
		return push(machine, op->number) && combine(machine, DW_OP_plus);
	case DW_OP_not:
		return push(machine, UINT64_MAX) && combine(machine, DW_OP_xor);
	case DW_OP_stack_value:
		machine->is_value = true;
		return true;
	default:
		return combine(machine, op->atom);
	}
}

/*
 * Clang may mark a local with the address space of its memory, and keeps the mark when it moves the
 * local to a register. So "at v1" means "in v1", unless a register is too small to hold it.
 */
static struct piece piece_behind_register(const struct location *location,
					  const struct machine *machine, const Dwarf_Op *ops,
					  size_t count)
{
	const size_t marked_count = 4;
	bool is_scalar = type_is_scalar(location->type);

	if (machine->space != SPACE_GENERIC && machine->space != SPACE_PRIVATE)
		return unknown;
	if (location->is_whole && !is_scalar && location->type->size > WORD_SIZE)
		return (struct piece){ PIECE_MEMORY, ENDLESS, (uint32_t)machine->operands[0],
				       HSALITE_SPACE_SCRATCH, .lane = location->context->lane };
	if (count != marked_count || ops[0].number2 || (location->is_whole && !is_scalar))
		return unknown;
	return register_piece(location, ops[0].number);
}

static struct piece run_piece(struct location *location, Dwarf_Op *ops, size_t count)
{
	struct machine machine = { .count = 0 };

	if (count == 1 && ops[0].atom == DW_OP_regx)
		return register_piece(location, ops[0].number);
	for (size_t i = 0; i < count; i++) {
		/* Clang's way to name an address space: its number, a swap and an xderef. */
		if (ops[i].atom == DW_OP_swap && i + 1 < count && ops[i + 1].atom == DW_OP_xderef &&
		    machine.count >= 2) {
			machine.space = machine.operands[--machine.count];
			i++;
		} else if (!run_operation(location, &machine, &ops[i])) {
			return unknown;
		}
	}
	if (machine.count != 1)
		return unknown;

	struct piece piece = { PIECE_MEMORY, ENDLESS, machine.operands[0],
			       .lane = location->context->lane };

	if (machine.is_value && machine.origin == FROM_CONSTANTS)
		return (struct piece){ PIECE_CONSTANT, sizeof(uint64_t), .number = piece.number };
	if (machine.is_value && machine.origin == FROM_REGISTER)
		return (struct piece){ PIECE_CONSTANT, WORD_SIZE, .number = piece.number };
	/* The linker gives a variable that it has dropped the address 0. */
	if (machine.is_value || machine.origin == FROM_CONSTANTS ||
	    (machine.origin == FROM_FILE && !piece.number))
		return unknown;
	if (machine.origin == FROM_REGISTER)
		return piece_behind_register(location, &machine, ops, count);
	if (machine.origin == FROM_FRAME)
		piece.space = HSALITE_SPACE_SCRATCH;
	else if (is_local_space(machine.space))
		piece.space = HSALITE_SPACE_LDS;
	else
		piece.number += location->code->loaded.load_delta;
	return piece;
}

static struct value run_location(struct location *location, Dwarf_Op *ops, size_t count)
{
	struct context *context = location->context;
	LIST_OF(struct piece) pieces = { 0 };

	location->is_whole = ops[count - 1].atom != DW_OP_piece;
	if (location->is_whole)
		return value_from_piece(context, location->type, run_piece(location, ops, count));
	for (size_t first = 0, i = 0; i < count && pieces.count < MAX_PIECES; i++) {
		if (ops[i].atom != DW_OP_piece)
			continue;

		struct piece piece = run_piece(location, ops + first, i - first);
		uint64_t size = ops[i].number % UINT32_MAX;

		if (piece.size < size)
			piece = unknown;
		piece.size = size;
		LIST_ADD(context->pool, pieces, piece);
		first = i + 1;
	}
	return (struct value){ location->type, pieces.items, .piece_count = pieces.count };
}

static bool are_same_operations(const Dwarf_Op *left, const Dwarf_Op *right, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (left[i].atom != right[i].atom || left[i].number != right[i].number ||
		    left[i].number2 != right[i].number2)
			return false;
	return true;
}

/* A register that the call clobbers is described up to the end of the call, and no further. */
static bool outlasts_call(struct location *location, const Dwarf_Op *ops, size_t count)
{
	const struct context *context = location->context;
	Dwarf_Op *after;
	size_t after_count;

	if (!context->depth)
		return true;

	uint64_t pc = context->stack->calls.items[context->depth].pc;

	return dwarf_getlocation_addr(&location->attribute, pc - location->code->loaded.load_delta,
				      &after, &after_count, 1) == 1 &&
	       after_count == count && are_same_operations(ops, after, count);
}

static struct piece shared_piece(struct context *context, struct code *code, Dwarf_Die variable)
{
	struct piece piece = { PIECE_MEMORY, ENDLESS, .space = HSALITE_SPACE_LDS };
	uint64_t entry = context_wave(context)->kernel_entry;
	struct stack *stack = context->stack;

	while (!entry && stack_unwind(stack))
		continue;

	struct site *site = entry ? site_at(context->source, context->pool, entry)
				  : stack->calls.items[stack->calls.count - 1].site;

	return site->code == code && site->function && site->function->kernel &&
			       lds_address_of(code, site->function, variable, &piece.number)
		       ? piece
		       : unknown;
}

static struct piece constant_piece(Dwarf_Attribute *attribute)
{
	struct piece piece = { PIECE_CONSTANT, .size = sizeof(piece.number) };
	Dwarf_Sword number;
	Dwarf_Block block;

	if (dwarf_whatform(attribute) == DW_FORM_sdata && dwarf_formsdata(attribute, &number) == 0)
		piece.number = (uint64_t)number;
	else if (dwarf_formblock(attribute, &block) == 0 && block.length <= sizeof(piece.number))
		memcpy(&piece.number, block.data, piece.size = block.length);
	else if (dwarf_formudata(attribute, &piece.number))
		return unknown;
	return piece;
}

struct value variable_value(struct context *context, struct code *code, Dwarf_Die variable)
{
	struct location location = { context, code, .type = type_of(context->pool, variable) };
	uint64_t address = context->site ? context->site->address - code->loaded.load_delta : 0;
	Dwarf_Attribute constant;
	Dwarf_Op *ops;
	size_t count;

	if (context->is_dry)
		return value_in_memory(context, location.type, HSALITE_SPACE_GLOBAL, 0);
	if (dwarf_attr_integrate(&variable, DW_AT_const_value, &constant))
		return value_from_piece(context, location.type, constant_piece(&constant));
	if (is_unplaced_shared(variable))
		return value_from_piece(context, location.type,
					shared_piece(context, code, variable));
	if (!dwarf_attr(&variable, DW_AT_location, &location.attribute) ||
	    dwarf_getlocation_addr(&location.attribute, address, &ops, &count, 1) != 1 || !count)
		return (struct value){ .type = location.type };
	location.outlasts_call = outlasts_call(&location, ops, count);
	context->is_per_lane |= ops[0].atom != DW_OP_addr && ops[0].atom != DW_OP_addrx;
	return run_location(&location, ops, count);
}
