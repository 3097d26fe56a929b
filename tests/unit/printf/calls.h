/*
 * Random printf calls, each with what the host's printf gives for it. The same seed always gives
 * the same calls. For one thread.
 */
#ifndef TESTS_FORMAT_CALLS_H
#define TESTS_FORMAT_CALLS_H

#include "support/test.h"

#define PICK(array) ((array)[below(COUNT_OF(array))])

/* OpenCL C has vectors, and lacks `*`, wide characters and the longer length modifiers. */
enum language {
	HIP,
	OPENCL
};

struct message {
	uint64_t words[1024];
	size_t count;
};

struct call {
	enum language language;
	char format[512];
	char source[8192];	  /* the arguments as a kernel writes them, each after a comma */
	struct message arguments; /* the same as HIP sends them */
	char expected[65536];
	int expected_size;
};

void seed_calls(unsigned seed);
unsigned below(unsigned limit);
uint64_t random_word(void);

void add_word(struct message *message, uint64_t word);
void add_string(struct message *message, const char *string);

/* The call prints its number first, and is good until the next. Its source may use `zero`. */
const struct call *next_call(enum language language, unsigned number);

#endif
