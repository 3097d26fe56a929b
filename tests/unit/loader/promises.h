/*
 * Puts any bytes through the loader, and aborts if a promise of its headers breaks. The tests here
 * and the targets of tests/unit/fuzz share these. Any thread may call them.
 */
#ifndef HSALITE_TESTS_LOADER_PROMISES_H
#define HSALITE_TESTS_LOADER_PROMISES_H

#include "loader/code_object.h"

#define PROMISE(condition) ((condition) ? (void)0 : break_promise(#condition))
_Noreturn void break_promise(const char *promise);

static inline bool is_within(const void *part, size_t part_size, const void *whole, size_t size)
{
	uintptr_t offset = (uintptr_t)part - (uintptr_t)whole;

	return offset <= size && part_size <= size - offset;
}

/* A refusal is one line of printable text. */
void check_message(const char *message);

/* Each returns whether the bytes were accepted. */
typedef bool input_check(const uint8_t *bytes, size_t size);

/* Opens and lays out the object, and parses its metadata. */
input_check check_code_object;

/* The last of those steps alone. */
bool check_metadata(const struct code_object *object);

/* Lists the entries, and chooses those for a gfx906. A file without any is not accepted. */
input_check check_bundles;

/* Checks a read-only copy that ends `slack` bytes before an unmapped page. */
bool check_guarded(input_check *check, const uint8_t *bytes, size_t size, size_t slack);

#endif
