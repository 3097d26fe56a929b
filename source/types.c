/* Reads types from DWARF, makes others, and names them. */
#include "source/types.h"

#include <math.h>

#define MAX_DEPTH 64 /* a damaged file may have a type that holds itself */
#define MAX_SIZE (UINT64_C(1) << 48)
#define MAX_MEMBERS 4096
#define RENUMBERING_CLANG 22

const struct type type_void = { .name = "void" };
const struct type type_bool = { .kind = HSALITE_TYPE_BOOL, .size = 1, .name = "bool" };
const struct type type_char = { HSALITE_TYPE_SIGNED, 1, "char", .is_character = true };
const struct type type_float = { .kind = HSALITE_TYPE_FLOAT, .size = 4, .name = "float" };
const struct type type_double = { .kind = HSALITE_TYPE_FLOAT, .size = 8, .name = "double" };
const struct type type_dim3 = { .kind = HSALITE_TYPE_STRUCT, .size = 12, .name = "dim3" };

const struct type *type_integer(uint64_t size, bool is_signed)
{
	static const struct type types[][2] = {
		{ { .kind = HSALITE_TYPE_UNSIGNED, .size = 1, .name = "unsigned char" },
		  { .kind = HSALITE_TYPE_SIGNED, .size = 1, .name = "signed char" } },
		{ { .kind = HSALITE_TYPE_UNSIGNED, .size = 2, .name = "unsigned short" },
		  { .kind = HSALITE_TYPE_SIGNED, .size = 2, .name = "short" } },
		{ { .kind = HSALITE_TYPE_UNSIGNED, .size = 4, .name = "unsigned int" },
		  { .kind = HSALITE_TYPE_SIGNED, .size = 4, .name = "int" } },
		{ { .kind = HSALITE_TYPE_UNSIGNED, .size = 8, .name = "unsigned long" },
		  { .kind = HSALITE_TYPE_SIGNED, .size = 8, .name = "long" } },
	};

	return &types[(size > 1) + (size > 2) + (size > 4)][is_signed];
}

struct type *type_copy(struct pool *pool, const struct type *type)
{
	return memcpy(pool_take(pool, sizeof(*type)), type, sizeof(*type));
}

const struct type *type_pointer(struct pool *pool, const struct type *target,
				hsalite_address_space space)
{
	return type_copy(pool, &(struct type){ .kind = HSALITE_TYPE_POINTER,
					       .size = space == HSALITE_SPACE_GENERIC ? 8 : 4,
					       .target = target,
					       .space = space });
}

const struct type *type_array(struct pool *pool, const struct type *element, uint64_t count)
{
	if (element->size && count > MAX_SIZE / element->size)
		refuse("an array of %" PRIu64 " elements is larger than any memory. Ask for fewer",
		       count);
	return type_copy(pool, &(struct type){ .kind = HSALITE_TYPE_ARRAY,
					       .size = count * element->size,
					       .target = element,
					       .count = count });
}

/* From DWARF */

static struct type read_type(struct pool *pool, Dwarf_Die die, int depth);

static struct type read_type_of(struct pool *pool, Dwarf_Die holder, int depth)
{
	Dwarf_Die die;

	return depth < MAX_DEPTH && die_reference(holder, DW_AT_type, &die)
		       ? read_type(pool, die, depth + 1)
		       : type_void;
}

static const struct type *read_target(struct pool *pool, Dwarf_Die holder, int depth)
{
	struct type target = read_type_of(pool, holder, depth);

	return type_copy(pool, &target);
}

static void read_encoding(struct type *type, Dwarf_Die die)
{
	uint64_t encoding = die_number(die, DW_AT_encoding, 0);

	if (encoding == DW_ATE_boolean)
		type->kind = HSALITE_TYPE_BOOL;
	else if (encoding == DW_ATE_float &&
		 (type->size == 2 || type->size == 4 || type->size == 8))
		type->kind = HSALITE_TYPE_FLOAT;
	else if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		type->kind = HSALITE_TYPE_SIGNED;
	else if (encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
		 encoding == DW_ATE_UTF)
		type->kind = HSALITE_TYPE_UNSIGNED;
	type->is_character = !strcmp(type->name, "char");
	type->is_bfloat = !strcmp(type->name, "__bf16");
}

/* Only OpenCL has pointers that are private, so in other languages the number means generic. */
static bool has_old_private_pointers(Dwarf_Die die)
{
	Dwarf_Die unit;

	return dwarf_diecu(&die, &unit, NULL, NULL) && dwarf_srclang(&unit) == DW_LANG_OpenCL &&
	       clang_version_of(die) < RENUMBERING_CLANG;
}

static hsalite_address_space space_of_pointer(Dwarf_Die die)
{
	uint64_t space = die_number(die, DW_AT_address_class, 0);

	if (is_local_space(space))
		return HSALITE_SPACE_LDS;
	if (space == SPACE_PRIVATE || (space == SPACE_OLD_PRIVATE && has_old_private_pointers(die)))
		return HSALITE_SPACE_SCRATCH;
	return HSALITE_SPACE_GENERIC;
}

static struct type read_pointer(struct pool *pool, Dwarf_Die die, int depth)
{
	struct type type =
		*type_pointer(pool, read_target(pool, die, depth), space_of_pointer(die));

	type.is_reference = dwarf_tag(&die) != DW_TAG_pointer_type;
	return type;
}

static struct type read_array(struct pool *pool, Dwarf_Die die, int depth)
{
	const struct type *inner = read_target(pool, die, depth);
	uint64_t counts[MAX_DEPTH], alignment = inner->alignment;
	int rank = 0;

	FOR_EACH_CHILD(range, &die)
		if (dwarf_tag(&range) == DW_TAG_subrange_type && depth + rank < MAX_DEPTH)
			counts[rank++] =
				die_number(range, DW_AT_count,
					   die_number(range, DW_AT_upper_bound, UINT64_MAX) + 1);
	while (rank--)
		inner = type_array(pool, inner, counts[rank] > MAX_SIZE ? 0 : counts[rank]);

	struct type type = *inner;

	type.alignment = alignment;
	type.is_vector = type.kind == HSALITE_TYPE_ARRAY && dwarf_hasattr(&die, DW_AT_GNU_vector);
	/* A vector of three has the size of four. */
	if (type.is_vector && type.count == 3)
		type.size += type.target->size;
	return type;
}

static struct type read_type(struct pool *pool, Dwarf_Die die, int depth)
{
	struct type type = { .size = die_number(die, DW_AT_byte_size, 0) % MAX_SIZE,
			     .name = die_name(die),
			     .die = die };
	int tag = dwarf_tag(&die);

	switch (tag) {
	case DW_TAG_typedef:
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		type = read_type_of(pool, die, depth);
		type.name = tag == DW_TAG_typedef ? die_name(die) : type.name;
		type.is_const |= tag == DW_TAG_const_type;
		break;
	case DW_TAG_base_type:
		read_encoding(&type, die);
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return read_pointer(pool, die, depth);
	case DW_TAG_array_type:
		return read_array(pool, die, depth);
	case DW_TAG_enumeration_type:
		type.kind = HSALITE_TYPE_ENUM;
		type.target = dwarf_hasattr(&die, DW_AT_type) ? read_target(pool, die, depth)
							      : type_integer(type.size, true);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		type.kind = HSALITE_TYPE_STRUCT;
		break;
	case DW_TAG_subroutine_type:
		type.name = "function";
		break;
	default:
		break;
	}
	type.alignment = die_number(die, DW_AT_alignment, type.alignment);
	return type;
}

const struct type *type_of(struct pool *pool, Dwarf_Die holder)
{
	return read_target(pool, holder, 0);
}

const struct type *type_from(struct pool *pool, Dwarf_Die die)
{
	struct type type = read_type(pool, die, 0);

	return type_copy(pool, &type);
}

static struct member read_member(struct pool *pool, Dwarf_Die die)
{
	struct member member = { .name = die_name(die),
				 .type = type_of(pool, die),
				 .offset = die_number(die, DW_AT_data_member_location, 0),
				 .is_base = dwarf_tag(&die) == DW_TAG_inheritance };
	uint64_t width = die_number(die, DW_AT_bit_size, 0);
	uint64_t first = die_number(die, DW_AT_data_bit_offset, 0);

	if (member.is_base && member.type->name)
		member.name = member.type->name;
	if (!width || width > 64 || !type_is_scalar(member.type))
		return member;
	/* The older form counts from the top of the unit that holds the field. */
	if (dwarf_hasattr(&die, DW_AT_bit_offset))
		first = 8 * (member.offset + die_number(die, DW_AT_byte_size, member.type->size)) -
			die_number(die, DW_AT_bit_offset, 0) - width;
	member.offset = first / 8;
	member.bit_offset = first % 8;
	member.bit_size = (uint32_t)width;
	return member;
}

member_list type_members(struct pool *pool, const struct type *type)
{
	static const char *const axes[] = { "x", "y", "z" };
	member_list members = { 0 };

	if (!type->die.addr) {
		for (size_t i = 0; i < COUNT_OF(axes); i++)
			LIST_ADD(pool, members,
				 (struct member){ axes[i], type_integer(4, false),
						  .offset = 4 * i });
		return members;
	}
	/* A static member is only declared here, and a virtual base has no fixed place. */
	FOR_EACH_CHILD(child, &type->die)
		if ((dwarf_tag(&child) == DW_TAG_member ||
		     dwarf_tag(&child) == DW_TAG_inheritance) &&
		    !dwarf_hasattr(&child, DW_AT_declaration) &&
		    !dwarf_hasattr(&child, DW_AT_virtuality) && members.count < MAX_MEMBERS)
			LIST_ADD(pool, members, read_member(pool, child));
	return members;
}

/* Names */

const char *type_name(struct pool *pool, const struct type *type)
{
	const char *declarator = "";

	for (; !type->name; type = type->target) {
		if (type->kind == HSALITE_TYPE_POINTER) {
			declarator =
				pool_text(pool, "%c%s", type->is_reference ? '&' : '*', declarator);
			continue;
		}
		if (*declarator == '*' || *declarator == '&')
			declarator = pool_text(pool, "(%s)", declarator);
		declarator = type->count
				     ? pool_text(pool, "%s[%" PRIu64 "]", declarator, type->count)
				     : pool_text(pool, "%s[]", declarator);
	}
	return pool_text(pool, "%s%s%s%s", type->is_const ? "const " : "",
			 *type->name ? escape(type->name).text : "{...}", *declarator ? " " : "",
			 declarator);
}

/*
 * Floating point. Not every host compiler has the two types of 16 bits, so they are done by hand.
 */

struct short_float {
	int fraction_bits, bias;
};

#define SHORT_SIGN 0x8000

static struct short_float short_float_of(const struct type *type)
{
	return type->is_bfloat ? (struct short_float){ 7, 127 } : (struct short_float){ 10, 15 };
}

double real_from_bits(const struct type *type, uint64_t bits)
{
	double wide;
	float single;

	memcpy(&wide, &bits, sizeof(wide));
	memcpy(&single, &bits, sizeof(single));
	if (type->size > 2)
		return type->size == sizeof(wide) ? wide : single;

	struct short_float form = short_float_of(type);
	int one = 1 << form.fraction_bits, fraction = (int)(bits % SHORT_SIGN) % one;
	int exponent = (int)(bits % SHORT_SIGN) / one;

	if (exponent > 2 * form.bias)
		wide = fraction ? NAN : INFINITY;
	else
		wide = ldexp(exponent ? one + fraction : 2 * fraction,
			     exponent - form.bias - form.fraction_bits);
	return bits & SHORT_SIGN ? -wide : wide;
}

static uint64_t short_float_bits(struct short_float form, double magnitude)
{
	uint64_t infinity = (uint64_t)(2 * form.bias + 1) << form.fraction_bits;

	if (isnan(magnitude))
		return infinity | 1U << (form.fraction_bits - 1);
	if (magnitude >= ldexp(2, form.bias))
		return infinity;

	int exponent = magnitude < ldexp(1, 1 - form.bias) ? 1 - form.bias : ilogb(magnitude);

	/* The leading one, and a carry from rounding, add to the exponent. */
	return ((uint64_t)(exponent + form.bias - 1) << form.fraction_bits) +
	       (uint64_t)nearbyint(ldexp(magnitude, form.fraction_bits - exponent));
}

uint64_t real_to_bits(const struct type *type, double real)
{
	float single = (float)real;
	uint64_t bits = 0;

	if (type->size == sizeof(real))
		memcpy(&bits, &real, sizeof(real));
	else if (type->size == sizeof(single))
		memcpy(&bits, &single, sizeof(single));
	else
		bits = short_float_bits(short_float_of(type), fabs(real)) |
		       (signbit(real) ? SHORT_SIGN : 0);
	return bits;
}
