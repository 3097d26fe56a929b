/*
 * Values, and the context in which expressions give them. A value says where its bytes are, and is
 * read only when they are needed. All of this lasts for one call of the library, or for one lane.
 */
#ifndef HSALITE_SOURCE_VALUE_H
#define HSALITE_SOURCE_VALUE_H

#include "source/stack.h"
#include "source/types.h"

#define WORD_SIZE 4
#define ENDLESS UINT64_MAX

struct context {
	hsalite_source *source;
	struct pool *pool;
	struct stack *stack; /* NULL without a wave */
	struct site *site;   /* NULL outside of any frame */
	size_t depth, level; /* of the call in the stack, and of the function among those inlined */
	uint32_t lane;
	bool is_dry; /* only types matter, as in sizeof: nothing is read, and all reads give 0 */
	bool is_per_lane, names_lanes; /* what the evaluation has met so far */
};

/* A run of a value's bytes. */
struct piece {
	enum {
		PIECE_UNKNOWN,
		PIECE_CONSTANT,
		PIECE_MEMORY,
		PIECE_REGISTER,
	} kind;
	uint64_t size;
	uint64_t number; /* the constant, the address, or the register's number */
	hsalite_address_space space;
	hsalite_register register_kind;
	uint32_t lane;
};

struct value {
	const struct type *type;
	const struct piece *pieces; /* what lies beyond them is unknown */
	size_t piece_count;
	uint64_t offset; /* of its first byte in them */
	uint32_t bit_offset, bit_size;
};

/* value.c */

struct value value_from_piece(struct context *context, const struct type *type, struct piece piece);
struct value value_constant(struct context *context, const struct type *type, uint64_t bits);
/* A generic address becomes one in the space that it points into. */
struct value value_in_memory(struct context *context, const struct type *type,
			     hsalite_address_space space, uint64_t address);

struct value value_member(struct value whole, const struct member *member);
struct value value_element(struct value array, uint64_t index);

/* These are for a scalar, and extend its sign. The first is false if it is optimised out. */
bool value_try_bits(struct context *context, struct value value, uint64_t *bits);
uint64_t value_bits(struct context *context, struct value value);
void value_store(struct context *context, struct value target, uint64_t bits);

/* Whether any of its bytes is known. */
bool value_exists(struct value value);

/* The piece that holds all of the value, moved on to its first byte. False if there is none. */
bool value_piece(struct value value, struct piece *piece);

/* Refuses if there is no wave. */
const hsalite_debug_wave *context_wave(const struct context *context);

/* operators.c */

/* Binary operators of two characters. The others are their own character. */
enum {
	SHIFT_LEFT = 256,
	SHIFT_RIGHT,
	AT_MOST,
	AT_LEAST,
	EQUAL,
	UNEQUAL,
	LOGICAL_AND,
	LOGICAL_OR,
};

struct value apply_binary(struct context *context, int operation, struct value left,
			  struct value right);
struct value apply_unary(struct context *context, int operation, struct value operand);
struct value apply_index(struct context *context, struct value base, struct value index);
struct value apply_member(struct context *context, struct value whole, const char *name);
struct value apply_cast(struct context *context, const struct type *type, struct value operand);
struct value apply_choice(struct context *context, struct value chosen, struct value other);
struct value dereference(struct context *context, struct value pointer);
bool is_true(struct context *context, struct value value);

/* What a reference refers to, and any other value as it is. */
struct value referent(struct context *context, struct value value);
bool find_member(struct context *context, struct value whole, const char *name,
		 struct value *found);

/* location.c */

struct value variable_value(struct context *context, struct code *code, Dwarf_Die variable);

/* names.c */

/* Fills in the variables of the context's level, if that has not been done. */
const struct level *level_with_variables(struct context *context);

struct value name_value(struct context *context, const char *name);
/* NULL if no type has that name, or if a variable hides it. */
const struct type *name_type(struct context *context, const char *name);

/* parser.c and registers.c. These move the text on past what they have read. */

struct value parse_expression(struct context *context, const char **text);
/* Reads `=` or one such as `+=`, and gives '=' or the operator; otherwise 0. */
int parse_assignment_operator(const char **text);
/* What follows a `$`. */
struct value parse_register(struct context *context, const char **text);

/* format.c */

const char *value_text(struct context *context, struct value value, char format);

#endif
