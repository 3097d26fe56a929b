/*
 * The DWARF of one code object, with an index of its scopes and names that one walk makes. It is
 * for one thread at a time, since libdw fills caches as it reads. Addresses are the file's own.
 */
#ifndef HSALITE_SOURCE_INDEX_H
#define HSALITE_SOURCE_INDEX_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "source/pool.h"

/* A function, an inlined copy of one, or a block, that has code. */
struct scope {
	Dwarf_Die die;
	int tag;
	struct scope *outer; /* NULL for a function */
	struct scope *first_inner, *next;
	uint64_t entry;	       /* its lowest address */
	uint64_t prologue_end; /* of a function; its entry if it is optimised */
};

struct function_range {
	uint64_t start, end;
	struct scope *function;
};

/* A variable, a type or an enumerator outside of all functions, or a type within one. */
struct global {
	const char *name;
	const char *container; /* such as "math::", or "" */
	Dwarf_Die die;
	Dwarf_Die parent;
};

/* A variable that may be in LDS. */
struct shared_variable {
	Dwarf_Die die;
	Dwarf_Die function; /* all zeros outside of one */
};

/* A row of the line table at which a statement begins, or the beginning of an inlined call. */
struct statement {
	uint64_t address;
	hsalite_line line;
	const struct scope *caller; /* only of a call */
};

struct hsalite_lines {
	void *image; /* our copy, since libelf writes to an image with compressed sections */
	Elf *elf;
	Dwarf *dwarf;
	struct pool pool;
	LIST_OF(struct function_range) ranges; /* by rising address */
	LIST_OF(struct global) globals;	       /* by name */
	LIST_OF(struct shared_variable) shared;
	LIST_OF(struct statement) statements;
	struct map paths;   /* libdw's, with the directory before them */
	struct map strays;  /* for a row that has the wrong line, the row that has the right one */
	struct pool search; /* holds the result of the last one */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument */
#define FOR_EACH_CHILD(child, parent)                                      \
	for (Dwarf_Die child, *more_ = first_child(parent, &child); more_; \
	     more_ = dwarf_siblingof(&child, &child) ? NULL : more_)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline Dwarf_Die *first_child(const Dwarf_Die *parent, Dwarf_Die *child)
{
	Dwarf_Die copy = *parent;

	return dwarf_child(&copy, child) ? NULL : child;
}

/* These also look at the declaration or the abstract origin. The first gives "" for no name. */
const char *die_name(Dwarf_Die die);
const char *die_linkage_name(Dwarf_Die die);
uint64_t die_number(Dwarf_Die die, unsigned attribute, uint64_t otherwise);
bool die_reference(Dwarf_Die die, unsigned attribute, Dwarf_Die *target);

/* The major version of the clang that has written it; 0 for another compiler. */
long clang_version_of(Dwarf_Die die);

/* Fills in all but the first three members. */
void index_build(hsalite_lines *lines);

/* Whether the variable is __shared__, as far as DWARF tells, and its address is not given. */
bool is_unplaced_shared(Dwarf_Die variable);

/* The innermost one, or NULL. It takes NULL for the lines too. */
const struct scope *scope_at(const hsalite_lines *lines, uint64_t address);

/* The function, or the inlined copy of one, that the scope is or lies in. These take NULL too. */
const struct scope *scope_owner(const struct scope *scope);
const struct scope *scope_function(const struct scope *scope);

bool scope_is_optimised(const struct scope *function);

/* Returns the first of `count` with that name. */
const struct global *globals_named(const hsalite_lines *lines, const char *name, size_t *count);

/* The number may be 0 while there is a path: the compiler gives some code no line. */
hsalite_line line_of_row(hsalite_lines *lines, uint64_t address);
hsalite_line line_of_call(hsalite_lines *lines, const struct scope *inlined);

/* DWARF does not mark system headers, so they are known by where they are installed. */
bool is_toolchain_file(const char *path);

#endif
