/* Numbers of each type, from text to bytes and back. Nothing here has state. */
#ifndef HSALITE_TOOLS_DATA_NUMBERS_H
#define HSALITE_TOOLS_DATA_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The values are NumPy's letters. */
enum number_kind {
	NUMBER_UNKNOWN, /* or no number at all */
	NUMBER_SIGNED = 'i',
	NUMBER_UNSIGNED = 'u',
	NUMBER_FLOAT = 'f',
};

struct number_type {
	enum number_kind kind;
	size_t size;
};

struct number_words {
	char text[96];
};

/* Reads a name such as "f32", and moves past it. Gives NUMBER_UNKNOWN for any other text. */
struct number_type number_type_read(const char **text);

/* Such as "f32", and "float32" for NumPy. */
struct number_words number_type_name(struct number_type type);
struct number_words number_type_dtype(struct number_type type);

/* Writes type.size bytes, or else says why not. */
bool number_parse(struct number_type type, const char *text, void *bytes, struct number_words *why);

/* A floating-point number gets the fewest digits that give it back. */
void number_print(FILE *stream, struct number_type type, const void *bytes);

#endif
