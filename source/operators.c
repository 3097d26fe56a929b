/* C's operators and conversions. Overflow wraps round, as it does on the GPU. */
#include <limits.h>

#include "source/value.h"

#define MAX_NESTING 32 /* of anonymous members and base classes */
#define MAX_SEARCHED_STRUCTS 4096

static const struct type *int_type(void)
{
	return type_integer(WORD_SIZE, true);
}

static bool is_pointer(struct value value)
{
	return value.type->kind == HSALITE_TYPE_POINTER;
}

static bool is_real(struct value value)
{
	return value.type->kind == HSALITE_TYPE_FLOAT;
}

static double real_of(struct context *context, struct value value)
{
	uint64_t bits = value_bits(context, value);

	if (is_real(value))
		return real_from_bits(value.type, bits);
	return type_is_signed(value.type) ? (double)(int64_t)bits : (double)bits;
}

static uint64_t whole_of(struct context *context, struct value value)
{
	if (is_real(value))
		refuse("that takes whole numbers only, and not a %s. Cast it, as in (int)x",
		       type_name(context->pool, value.type));
	return value_bits(context, value);
}

/* Addresses */

static uint64_t generic_address(struct context *context, hsalite_address_space space,
				uint64_t address)
{
	if (context->is_dry || space == HSALITE_SPACE_GLOBAL || space == HSALITE_SPACE_GENERIC)
		return address;
	return address + (space == HSALITE_SPACE_LDS ? context_wave(context)->lds_aperture
						     : context_wave(context)->scratch_aperture);
}

static struct piece memory_of(struct value value)
{
	struct piece piece;

	if (!value_exists(value))
		refuse_as(HSALITE_STATUS_OPTIMISED_OUT,
			  "a value is optimised out here, so it has no address. Compile the kernel "
			  "with -O0 -g to keep it");
	if (value.bit_size || !value_piece(value, &piece) || piece.kind != PIECE_MEMORY ||
	    piece.size != ENDLESS)
		refuse("only a variable or memory has an address, and not a bit-field or what the "
		       "compiler keeps in registers");
	return piece;
}

static struct value pointer_to(struct context *context, struct value value,
			       const struct type *target)
{
	struct piece piece = memory_of(value);

	return value_constant(context, type_pointer(context->pool, target, HSALITE_SPACE_GENERIC),
			      generic_address(context, piece.space, piece.number));
}

/* An array stands for the address of its first element. */
static struct value decay(struct context *context, struct value value)
{
	value = referent(context, value);
	if (value.type->kind != HSALITE_TYPE_ARRAY)
		return value;
	return pointer_to(context, value, value.type->target);
}

/* A plain number is an address too, and what has no type is taken for an int. */
struct value dereference(struct context *context, struct value pointer)
{
	if (pointer.type->kind == HSALITE_TYPE_ARRAY)
		return value_element(pointer, 0);

	uint64_t address = whole_of(context, pointer);

	if (!is_pointer(pointer))
		return value_in_memory(context, int_type(), HSALITE_SPACE_GENERIC, address);

	const struct type *target = pointer.type->target;

	if (target->kind == HSALITE_TYPE_OTHER && !target->size) {
		struct type *word = type_copy(context->pool, int_type());

		word->is_raw = true;
		target = word;
	}
	return value_in_memory(context, target, pointer.type->space, address);
}

struct value referent(struct context *context, struct value value)
{
	uint64_t address;

	if (!value.type->is_reference)
		return value;
	return value_try_bits(context, value, &address)
		       ? dereference(context, value)
		       : (struct value){ .type = value.type->target };
}

static uint64_t stride_of(struct value pointer)
{
	return pointer.type->target->size ? pointer.type->target->size : 1;
}

/* Members and elements */

static bool search_members(struct context *context, struct value whole, const char *name, int depth,
			   int *budget, struct value *found)
{
	if (whole.type->kind != HSALITE_TYPE_STRUCT || depth > MAX_NESTING || --*budget < 0)
		return false;

	member_list members = type_members(context->pool, whole.type);

	for (size_t i = 0; i < members.count; i++) {
		*found = value_member(whole, &members.items[i]);
		if (!members.items[i].is_base && !strcmp(members.items[i].name, name))
			return true;
	}
	for (size_t i = 0; i < members.count; i++)
		if ((members.items[i].is_base || !*members.items[i].name) &&
		    search_members(context, value_member(whole, &members.items[i]), name, depth + 1,
				   budget, found))
			return true;
	return false;
}

bool find_member(struct context *context, struct value whole, const char *name, struct value *found)
{
	static const char axes[] = "xyzw";
	const char *axis = name[0] && !name[1] ? strchr(axes, name[0]) : NULL;
	int budget = MAX_SEARCHED_STRUCTS;

	if (whole.type->is_vector && axis && (uint64_t)(axis - axes) < whole.type->count) {
		*found = value_element(whole, (uint64_t)(axis - axes));
		return true;
	}
	return search_members(context, whole, name, 0, &budget, found);
}

/* As in gdb, `.` and `->` both take a struct or a pointer to one. */
struct value apply_member(struct context *context, struct value whole, const char *name)
{
	struct value found;

	if (is_pointer(whole) || (whole.type->kind == HSALITE_TYPE_ARRAY && !whole.type->is_vector))
		whole = dereference(context, whole);
	if (!find_member(context, whole, name, &found))
		refuse("the type %s has no member \"%s\". Print the whole value to see its members",
		       type_name(context->pool, whole.type), escape(name).text);
	return referent(context, found);
}

struct value apply_index(struct context *context, struct value base, struct value index)
{
	struct piece piece;

	if (is_pointer(base) || is_pointer(index))
		return dereference(context, apply_binary(context, '+', base, index));
	if (base.type->kind != HSALITE_TYPE_ARRAY)
		refuse("a value of type %s has no elements. Only an array or a pointer takes [ ]",
		       type_name(context->pool, base.type));

	uint64_t at = whole_of(context, index);
	bool is_in_memory = value_piece(base, &piece) && piece.size == ENDLESS;

	/* In memory, a look past the end shows what the kernel would find there. */
	if (at >= base.type->count && !is_in_memory && !context->is_dry && value_exists(base))
		refuse("there is no element %" PRId64 ": the array has %" PRIu64, (int64_t)at,
		       base.type->count);
	return value_element(base, at);
}

static struct value repeat(struct context *context, struct value first, struct value count)
{
	uint64_t number = context->is_dry ? 1 : whole_of(context, count);

	memory_of(first);
	if ((int64_t)number <= 0)
		refuse("the count after @ is %" PRId64 ". It must be 1 or more", (int64_t)number);
	first.type = type_array(context->pool, first.type, number);
	return first;
}

/* Conversions */

bool is_true(struct context *context, struct value value)
{
	value = decay(context, value);
	return is_real(value) ? real_of(context, value) != 0 : value_bits(context, value) != 0;
}

static uint64_t whole_from_real(double real)
{
	if (!(real >= -0x1p63 && real < 0x1p64))
		refuse("%g does not fit an integer", real);
	return real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
}

struct value apply_cast(struct context *context, const struct type *type, struct value operand)
{
	operand = decay(context, operand);
	if (!type_is_scalar(type))
		refuse("cannot convert to %s: only to a number or a pointer. Cast its address, as in "
		       "*(T *)&x",
		       type_name(context->pool, type));
	if (type->kind == HSALITE_TYPE_BOOL)
		return value_constant(context, type, is_true(context, operand));
	if (type->kind == HSALITE_TYPE_FLOAT)
		return value_constant(context, type, real_to_bits(type, real_of(context, operand)));
	if (is_real(operand) && type->kind != HSALITE_TYPE_POINTER)
		return value_constant(context, type, whole_from_real(real_of(context, operand)));

	uint64_t bits = whole_of(context, operand);

	if (type->kind == HSALITE_TYPE_POINTER && type->space == HSALITE_SPACE_GENERIC &&
	    is_pointer(operand))
		bits = generic_address(context, operand.type->space, bits);
	return value_constant(context, type, bits);
}

static const struct type *promoted(struct value value)
{
	const struct type *type = value.type;

	if (is_real(value))
		return type->size == sizeof(double) ? &type_double : &type_float;
	if (type->size < WORD_SIZE || (value.bit_size && value.bit_size < 8 * WORD_SIZE))
		return int_type();
	return type_integer(type->size, type_is_signed(type));
}

/* C's usual arithmetic conversions. */
static const struct type *common_type(struct context *context, struct value left,
				      struct value right)
{
	const struct type *a = promoted(left), *b = promoted(right);

	if (is_real(left) != is_real(right))
		return is_real(left) ? a : b;

	const struct type *common = a->size != b->size	? (a->size > b->size ? a : b)
				    : type_is_signed(a) ? b
							: a;

	if (is_real(left) || !(left.type->prefers_hex || right.type->prefers_hex))
		return common;

	struct type *hex = type_copy(context->pool, common);

	hex->prefers_hex = true;
	return hex;
}

struct value apply_choice(struct context *context, struct value chosen, struct value other)
{
	if (!type_is_scalar(chosen.type) || !type_is_scalar(other.type) || is_pointer(chosen) ||
	    is_pointer(other) ||
	    (chosen.type->kind == other.type->kind && promoted(chosen) == promoted(other)))
		return chosen;
	return apply_cast(context, common_type(context, chosen, other), chosen);
}

/* Arithmetic */

static bool is_comparison(int operation)
{
	return operation == '<' || operation == '>' ||
	       (operation >= AT_MOST && operation <= UNEQUAL);
}

/* None of the three holds for a NaN. */
static struct value compare(struct context *context, int operation, bool is_less, bool is_equal,
			    bool is_greater)
{
	bool holds = (is_less && (operation == '<' || operation == AT_MOST)) ||
		     (is_greater && (operation == '>' || operation == AT_LEAST)) ||
		     (is_equal ? operation >= AT_MOST && operation <= EQUAL : operation == UNEQUAL);

	return value_constant(context, &type_bool, holds);
}

/* A double has enough digits for a float's result to be rounded rightly from it. */
static struct value on_reals(struct context *context, int operation, const struct type *type,
			     double a, double b)
{
	if (is_comparison(operation))
		return compare(context, operation, a < b, a == b, a > b);
	if (operation > CHAR_MAX || !strchr("+-*/", operation))
		refuse("that takes whole numbers only, and not a %s. Cast it, as in (int)x",
		       type->name);
	return value_constant(context, type,
			      real_to_bits(type, operation == '+'   ? a + b
						 : operation == '-' ? a - b
						 : operation == '*' ? a * b
								    : a / b));
}

static uint64_t divide(struct context *context, int operation, bool is_signed, uint64_t a,
		       uint64_t b)
{
	if (context->is_dry)
		return 0;
	if (!b)
		refuse("the expression divides by zero");
	if (!is_signed)
		return operation == '/' ? a / b : a % b;
	if (b == UINT64_MAX) /* the host would trap on the most negative number */
		return operation == '/' ? -a : 0;
	return (uint64_t)(operation == '/' ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static struct value on_integers(struct context *context, int operation, const struct type *type,
				uint64_t a, uint64_t b)
{
	bool is_signed = type_is_signed(type);
	bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;

	if (is_comparison(operation))
		return compare(context, operation, is_less, a == b, !is_less && a != b);
	return value_constant(context, type,
			      operation == '+'	 ? a + b
			      : operation == '-' ? a - b
			      : operation == '*' ? a * b
			      : operation == '&' ? a & b
			      : operation == '|' ? a | b
			      : operation == '^' ? a ^ b
						 : divide(context, operation, is_signed, a, b));
}

static struct value shift(struct context *context, int operation, struct value left,
			  struct value right)
{
	uint64_t bits = whole_of(context, left), count = whole_of(context, right);
	const struct type *type = common_type(context, left, left);

	if (count >= 8 * type->size)
		refuse("cannot shift a value of %" PRIu64 " bits by %" PRId64
		       ". Use a count from 0 to one less, or a long, as in 1L << 40",
		       8 * type->size, (int64_t)count);
	if (operation == SHIFT_LEFT)
		return value_constant(context, type, bits << count);
	return value_constant(context, type,
			      type_is_signed(type) ? (uint64_t)((int64_t)bits >> count)
						   : bits >> count);
}

static struct value on_pointers(struct context *context, int operation, struct value left,
				struct value right)
{
	uint64_t a = whole_of(context, left), b = whole_of(context, right);

	if (is_pointer(left) && is_pointer(right)) {
		a = generic_address(context, left.type->space, a);
		b = generic_address(context, right.type->space, b);
		if (operation == '-')
			return value_constant(
				context, type_integer(sizeof(a), true),
				(uint64_t)((int64_t)(a - b) / (int64_t)stride_of(left)));
	} else if (operation == '+' && is_pointer(right)) {
		return value_constant(context, right.type, b + a * stride_of(right));
	} else if (is_pointer(left) && (operation == '+' || operation == '-')) {
		return value_constant(context, left.type,
				      a + (operation == '+' ? b : -b) * stride_of(left));
	}
	if (!is_comparison(operation))
		refuse("a pointer can only be compared, moved or subtracted. Cast it, as in (long)p");
	return compare(context, operation, a < b, a == b, a > b);
}

struct value apply_binary(struct context *context, int operation, struct value left,
			  struct value right)
{
	if (operation == '@')
		return repeat(context, left, right);
	left = decay(context, left);
	right = decay(context, right);
	if (is_pointer(left) || is_pointer(right))
		return on_pointers(context, operation, left, right);
	if (operation == SHIFT_LEFT || operation == SHIFT_RIGHT)
		return shift(context, operation, left, right);

	const struct type *type = common_type(context, left, right);

	left = apply_cast(context, type, left);
	right = apply_cast(context, type, right);
	if (is_real(left))
		return on_reals(context, operation, type, real_of(context, left),
				real_of(context, right));
	return on_integers(context, operation, type, value_bits(context, left),
			   value_bits(context, right));
}

struct value apply_unary(struct context *context, int operation, struct value operand)
{
	if (operation == '*')
		return dereference(context, operand);
	/* What has no type is counted in bytes. */
	if (operation == '&')
		return pointer_to(context, operand,
				  operand.type->is_raw ? &type_void : operand.type);
	if (operation == '!')
		return value_constant(context, &type_bool, !is_true(context, operand));

	const struct type *type = common_type(context, operand, operand);

	if (is_real(operand) && operation != '~') {
		double real = real_of(context, operand);

		return value_constant(context, type,
				      real_to_bits(type, operation == '-' ? -real : real));
	}

	uint64_t bits = whole_of(context, operand);

	return value_constant(context, type,
			      operation == '-'	 ? -bits
			      : operation == '~' ? ~bits
						 : bits);
}
