/* PROGRAM SITUATION [ARGUMENT]: runs one situation as a cmocka test. */
#include <stdio.h>
#include <string.h>

#include "hsa/pitfalls/situation.h"

const char *situation_argument;

static struct CMUnitTest situations[32];
static size_t situation_count;

void add_situation(const char *name, CMUnitTestFunction body)
{
	if (situation_count == COUNT_OF(situations))
		abort();
	situations[situation_count++] = (struct CMUnitTest){ .name = name, .test_func = body };
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc >= 2 && i < situation_count; i++) {
		const struct CMUnitTest chosen[] = { situations[i] };

		if (strcmp(chosen->name, argv[1]) != 0)
			continue;
		situation_argument = argv[2];
		return cmocka_run_group_tests(chosen, NULL, NULL);
	}
	fprintf(stderr, "%s takes the name of a situation\n", argv[0]);
	return 2;
}
