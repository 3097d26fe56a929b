/* The types of values: those that DWARF describes, C's own, and those made from them. */
#ifndef HSALITE_SOURCE_TYPES_H
#define HSALITE_SOURCE_TYPES_H

#include "source/index.h"

/*
 * Address spaces, in DW_AT_address_class and before DW_OP_xderef. Clang 22 has the numbers of
 * AMDGPUUsage.rst, "DWARF Address Space Mapping", and clang 19 has the old ones.
 */
enum {
	SPACE_GENERIC = 1,
	SPACE_LOCAL = 3,
	SPACE_PRIVATE = 5,
	SPACE_OLD_PRIVATE = 1,
	SPACE_OLD_LOCAL = 2,
};

static inline bool is_local_space(uint64_t space)
{
	return space == SPACE_LOCAL || space == SPACE_OLD_LOCAL;
}

/* Without typedefs and qualifiers, which only show in its name. It lasts as long as its pool. */
struct type {
	hsalite_type_kind kind;
	uint64_t size;
	const char *name;	     /* NULL for a pointer or an array that has no typedef */
	const struct type *target;   /* what it points to or holds, or what underlies an enum */
	uint64_t count;		     /* of an array; 0 if it is not known */
	uint64_t alignment;	     /* if the source asks for one */
	Dwarf_Die die;		     /* of a struct or an enum that DWARF describes */
	hsalite_address_space space; /* of a pointer */
	bool is_const, is_reference, is_vector, is_character, is_bfloat;
	bool is_raw;	  /* a register, or a symbol without a description */
	bool prefers_hex; /* it is most likely an address or a mask */
};

struct member {
	const char *name; /* "" for an anonymous one; that of its type for a base class */
	const struct type *type;
	uint64_t offset;
	uint32_t bit_offset, bit_size; /* of a bit-field, from the offset on */
	bool is_base;
};

typedef LIST_OF(struct member) member_list;

extern const struct type type_void, type_bool, type_char, type_float, type_double, type_dim3;

/* For a size of 1, 2, 4 or 8. */
const struct type *type_integer(uint64_t size, bool is_signed);

/* The first is for a variable, a member or a function, and the second for a type's own entry. */
const struct type *type_of(struct pool *pool, Dwarf_Die holder);
const struct type *type_from(struct pool *pool, Dwarf_Die die);

struct type *type_copy(struct pool *pool, const struct type *type);
const struct type *type_pointer(struct pool *pool, const struct type *target,
				hsalite_address_space space);
const struct type *type_array(struct pool *pool, const struct type *element, uint64_t count);

member_list type_members(struct pool *pool, const struct type *type);

/* Printable, and as C would write it. */
const char *type_name(struct pool *pool, const struct type *type);

static inline bool type_is_integer(const struct type *type)
{
	return type->kind >= HSALITE_TYPE_SIGNED && type->kind <= HSALITE_TYPE_ENUM;
}

/* A number or a pointer that fits 64 bits. */
static inline bool type_is_scalar(const struct type *type)
{
	return type->kind >= HSALITE_TYPE_SIGNED && type->kind <= HSALITE_TYPE_POINTER &&
	       type->size && type->size <= sizeof(uint64_t);
}

static inline bool type_is_signed(const struct type *type)
{
	return (type->kind == HSALITE_TYPE_ENUM ? type->target : type)->kind == HSALITE_TYPE_SIGNED;
}

/* Between the bits of a floating-point type and a double. */
double real_from_bits(const struct type *type, uint64_t bits);
uint64_t real_to_bits(const struct type *type, double real);

#endif
