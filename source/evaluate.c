/* The calls that give values: a frame's variables, expressions, conditions and assignments. */
#include "source/value.h"

#define MAX_LANES 64
#define MAX_EXPRESSION_LENGTH 65536

/* The arguments of any of the calls. */
struct request {
	hsalite_source *source;
	const hsalite_scope *scope;
	const char *text;
	char format;
	uint64_t number; /* an index, an address, or a bit for each lane */
	hsalite_value *value;
	uint64_t *met;

	struct stack stack;
	struct context context;
};

static void begin_call(struct request *request)
{
	hsalite_source *source = request->source;

	REQUIRE_POINTER(source, "source");
	if (request->format && !strchr("xduft", request->format))
		refuse("there is no format '%s'. Use x, d, u, f, t or 0",
		       escape_bytes(&request->format, 1).text);
	source->call_count++;
	pool_reset(&source->call);
	request->context = (struct context){ .source = source, .pool = &source->call };
}

static void require_lane(const struct request *request, uint32_t lane)
{
	if (request->context.stack && lane >= request->stack.wave.lanes)
		refuse("there is no lane %u: the wave has %u", lane, request->stack.wave.lanes);
}

static void enter_scope(struct request *request)
{
	struct context *context = &request->context;
	struct stack *stack = &request->stack;
	size_t frames_before = 0;

	begin_call(request);
	REQUIRE_POINTER(request->scope, "scope");
	if (!request->scope->wave)
		return;
	stack_begin(stack, request->source, context->pool, request->scope->wave);
	context->stack = stack;
	context->lane = request->scope->lane;
	for (;; context->depth++) {
		context->site = stack->calls.items[context->depth].site;
		context->level = request->scope->frame - frames_before;
		frames_before += context->site->levels.count;
		if (context->level < context->site->levels.count)
			return;
		if (!stack_unwind(stack))
			refuse_as(HSA_STATUS_ERROR_INVALID_INDEX,
				  "there is no frame %u: the wave has %zu", request->scope->frame,
				  frames_before);
	}
}

static const char *text_of(const struct request *request, const char *name)
{
	if (!request->text)
		refuse("the argument `%s` is NULL. It must point to something", name);
	if (strnlen(request->text, MAX_EXPRESSION_LENGTH + 1) > MAX_EXPRESSION_LENGTH)
		refuse("an expression has at most %d bytes. Split it up", MAX_EXPRESSION_LENGTH);
	return request->text;
}

static void expect_end(const char *rest)
{
	if (*rest == '=')
		refuse("a value cannot hold an assignment. To compare, write ==");
	if (*rest)
		refuse("an operator is missing before \"%s\"", escape(rest).text);
}

/* Describing a value */

static void describe_scalar(struct context *context, struct value value, hsalite_value *result)
{
	result->is_known = value_try_bits(context, value, &result->integer);
	if (!result->is_known)
		return;
	if (value.type->kind == HSALITE_TYPE_FLOAT) {
		result->real = real_from_bits(value.type, result->integer);
		return;
	}
	result->real = type_is_signed(value.type) ? (double)(int64_t)result->integer
						  : (double)result->integer;

	struct context aside = *context;
	struct value pointed = dereference(&aside, value);

	result->pointed_space = pointed.pieces->space;
	result->pointed_address = pointed.pieces->number;
}

static hsalite_value describe(struct context *context, struct value value, char format)
{
	hsalite_value result = { .kind = value.type->kind,
				 .name = "",
				 .type = type_name(context->pool, value.type),
				 .bytes = value.type->size,
				 .is_per_lane = context->is_per_lane,
				 .names_lanes = context->names_lanes };
	struct piece piece;

	result.text = value_text(context, value, format);
	result.is_in_memory = value_piece(value, &piece) && piece.kind == PIECE_MEMORY &&
			      piece.size == ENDLESS && !value.bit_size;
	if (result.is_in_memory) {
		result.pointed_space = result.space = piece.space;
		result.pointed_address = result.address = piece.number;
	}
	if (type_is_scalar(value.type))
		describe_scalar(context, value, &result);
	return result;
}

static void evaluate(void *data)
{
	struct request *request = data;
	const char *rest = text_of(request, "expression");

	enter_scope(request);
	require_lane(request, request->context.lane);

	struct value value = parse_expression(&request->context, &rest);
	const char *end = rest;

	if (!parse_assignment_operator(&rest))
		expect_end(rest);

	hsalite_value result = describe(&request->context, value, request->format);

	result.used_length = (size_t)(end - request->text);
	answer_sized(request->value, &result, sizeof(result), "value");
}

hsa_status_t hsalite_source_evaluate(hsalite_source *source, const hsalite_scope *scope,
				     const char *expression, char format, hsalite_value *value)
{
	return attempt(evaluate,
		       &(struct request){ source, scope, expression, format, .value = value });
}

/* Listing variables */

struct listing {
	struct request *request;
	Dwarf_Die variable;
	hsalite_value result;
};

static void describe_variable(void *data)
{
	struct listing *listing = data;
	struct context *context = &listing->request->context;
	struct value value = variable_value(context, context->site->code, listing->variable);

	listing->result = describe(context, referent(context, value), listing->request->format);
}

static void list_variable(void *data)
{
	struct request *request = data;
	struct context *context = &request->context;

	enter_scope(request);
	require_lane(request, context->lane);
	context_wave(context);

	const struct level *level = level_with_variables(context);

	if (request->number >= level->variables.count)
		refuse_as(HSA_STATUS_ERROR_INVALID_INDEX,
			  "there is no variable of index %" PRIu64 ": the frame has %zu",
			  request->number, level->variables.count);

	struct listing listing = { request,
				   level->variables.items[request->number],
				   { .type = "" } };

	if (attempt(describe_variable, &listing) != HSA_STATUS_SUCCESS)
		listing.result.text = pool_text(context->pool, "<%s>", hsalite_source_error());
	listing.result.name = die_name(listing.variable);
	listing.result.is_argument = request->number < level->argument_count;
	answer_sized(request->value, &listing.result, sizeof(listing.result), "value");
}

hsa_status_t hsalite_source_variable_at(hsalite_source *source, const hsalite_scope *scope,
					uint32_t index, char format, hsalite_value *value)
{
	return attempt(list_variable, &(struct request){ source, scope, .format = format,
							 .number = index, .value = value });
}

/* Conditions */

static bool judge(struct context *context, const char *condition)
{
	struct value value = parse_expression(context, &condition);

	expect_end(condition);
	return is_true(context, value);
}

static void test_lanes(void *data)
{
	struct request *request = data;
	struct context *context = &request->context;
	uint64_t met = 0;

	REQUIRE_POINTER(request->met, "met");
	*request->met = 0;

	const char *condition = text_of(request, "condition");

	enter_scope(request);
	context->pool = &request->source->lane;
	for (uint64_t left = request->number; left; left &= left - 1) {
		context->lane = (uint32_t)__builtin_ctzll(left);
		*request->met = UINT64_C(1) << context->lane;
		require_lane(request, context->lane);
		pool_reset(context->pool);
		met |= (uint64_t)judge(context, condition) << context->lane;
	}
	*request->met = met;
}

hsa_status_t hsalite_source_test(hsalite_source *source, const hsalite_scope *scope, uint64_t lanes,
				 const char *condition, uint64_t *met)
{
	return attempt(test_lanes,
		       &(struct request){ source, scope, condition, .number = lanes, .met = met });
}

static void check_in_level(void *data)
{
	struct request *request = data;

	judge(&request->context, request->text);
}

static void check_condition(void *data)
{
	struct request *request = data;
	struct context *context = &request->context;
	size_t users_level = 0;

	text_of(request, "condition");
	begin_call(request);
	context->site = site_at(request->source, context->pool, request->number);
	context->is_dry = true;
	for (context->level = context->site->levels.count; context->level--;) {
		if (attempt(check_in_level, request) == HSA_STATUS_SUCCESS)
			return;
		if (!context->site->levels.items[context->level].frame.is_toolchain)
			users_level = context->level;
	}
	/* It fails in them all, and the words should be about the user's own function. */
	context->level = users_level;
	check_in_level(request);
}

hsa_status_t hsalite_source_check(hsalite_source *source, uint64_t address, const char *condition)
{
	return attempt(check_condition,
		       &(struct request){ source, .text = condition, .number = address });
}

/* Assignments */

struct assignment {
	struct value target;
	uint64_t bits;
};

/* A register takes a real number as its bits, and a whole one only if none of it is lost. */
static uint64_t bits_for_raw(struct context *context, struct value target, struct value source)
{
	uint64_t size = target.type->size;

	if (source.type->kind == HSALITE_TYPE_FLOAT && size >= sizeof(float))
		source = apply_cast(context, size == sizeof(float) ? &type_float : &type_double,
				    source);
	else if (source.type->kind == HSALITE_TYPE_FLOAT || !type_is_scalar(source.type))
		source = apply_cast(context, type_integer(sizeof(uint64_t), true), source);

	uint64_t bits = value_bits(context, source);

	if (size < sizeof(bits) && bits >> 8 * size && (int64_t)bits >> (8 * size - 1) != -1)
		refuse("0x%" PRIx64 " does not fit %" PRIu64 " bytes", bits, size);
	return bits;
}

static struct assignment read_assignment(struct context *context, const char *text)
{
	struct value target = parse_expression(context, &text);
	int operation = parse_assignment_operator(&text);

	if (!operation)
		refuse("that is no assignment. Write one such as `n = 1` or `$s4 = 1`");

	struct value source = parse_expression(context, &text);

	expect_end(text);
	value_bits(context, target); /* refuses what is no number, or cannot be reached */
	if (operation != '=')
		source = apply_binary(context, operation, target, source);
	if (target.type->is_raw)
		return (struct assignment){ target, bits_for_raw(context, target, source) };
	return (struct assignment){ target,
				    value_bits(context, apply_cast(context, target.type, source)) };
}

static bool is_same_place(struct value left, struct value right)
{
	struct piece a, b;

	left.type = right.type = &type_char;
	if (!value_piece(left, &a) || !value_piece(right, &b) || a.kind != b.kind ||
	    a.number != b.number || a.space != b.space || a.register_kind != b.register_kind)
		return false;
	return a.lane == b.lane ||
	       (a.kind == PIECE_MEMORY ? a.space != HSALITE_SPACE_SCRATCH
				       : a.register_kind != HSALITE_REGISTER_VGPR &&
						 a.register_kind != HSALITE_REGISTER_AGPR);
}

static void assign(void *data)
{
	struct request *request = data;
	struct context *context = &request->context;
	struct assignment assignments[MAX_LANES];
	const char *text = text_of(request, "assignment");
	size_t count = 0;

	enter_scope(request);
	if (!request->number)
		refuse("no lane is active, or none was chosen. Name one, as in $v0[3]");
	for (uint64_t left = request->number; left; left &= left - 1) {
		context->lane = (uint32_t)__builtin_ctzll(left);
		require_lane(request, context->lane);

		struct assignment next = read_assignment(context, text);
		size_t same = 0;

		while (same < count && !is_same_place(assignments[same].target, next.target))
			same++;
		if (same == count)
			assignments[count++] = next;
		else if (assignments[same].bits != next.bits)
			refuse("the value differs from lane to lane, and they share its target. "
			       "Name one lane, as in $v0[3]");
	}
	for (size_t i = 0; i < count; i++)
		value_store(context, assignments[i].target, assignments[i].bits);
}

hsa_status_t hsalite_source_assign(hsalite_source *source, const hsalite_scope *scope,
				   uint64_t lanes, const char *assignment)
{
	return attempt(assign, &(struct request){ source, scope, assignment, .number = lanes });
}

/* Returned values */

/* A number comes back in v0 and v1. The optimiser may drop one that no caller needs. */
static void find_returned(void *data)
{
	struct request *request = data;
	struct context *context = &request->context;

	enter_scope(request);
	require_lane(request, context->lane);

	const struct site *site = site_at(request->source, context->pool, request->number);
	const struct scope *function = scope_function(site->levels.items[0].scope);
	const struct type *type = function ? type_of(context->pool, function->die) : &type_void;

	if (!function || !type_is_scalar(type) || scope_is_optimised(function) ||
	    !(context_wave(context)->exec >> context->lane & 1))
		refuse_as(
			HSALITE_STATUS_OPTIMISED_OUT,
			"the returned value is not known. That takes an active lane, and a function "
			"built with -O0 -g that returns a number or a pointer");

	struct piece words[2];

	for (uint32_t i = 0; i < COUNT_OF(words); i++)
		words[i] = (struct piece){ PIECE_REGISTER, WORD_SIZE, i,
					   .register_kind = HSALITE_REGISTER_VGPR,
					   .lane = context->lane };
	context->is_per_lane = true;

	struct value value = { type, words, .piece_count = COUNT_OF(words) };
	hsalite_value result = describe(context, referent(context, value), request->format);

	answer_sized(request->value, &result, sizeof(result), "value");
}

hsa_status_t hsalite_source_returned(hsalite_source *source, const hsalite_scope *scope,
				     uint64_t entry, char format, hsalite_value *value)
{
	return attempt(find_returned, &(struct request){ source, scope, .format = format,
							 .number = entry, .value = value });
}
