/* Prints the length of each instruction, given a line of its first two words. Usage: PROCESSOR */
#include <stdio.h>
#include <stdlib.h>

#include "gpu/family.h"

int main(int argc, char **argv)
{
	const struct gpu_family *family = processor_find(argv[argc - 1])->family;
	char line[256], *rest;

	while (fgets(line, sizeof(line), stdin)) {
		uint32_t words[2] = { (uint32_t)strtoul(line, &rest, 16) };

		words[1] = (uint32_t)strtoul(rest, NULL, 16);
		printf("%u\n", instruction_length(family->encodings, words));
	}
	return 0;
}
