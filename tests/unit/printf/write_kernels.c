/* write-kernels BATCH FILE: writes the source of kernels that make a batch of random calls. */
#include <stdio.h>
#include <string.h>

#include "unit/printf/generated.h"

static void write_call(FILE *file, const struct call *call, unsigned number)
{
	fprintf(file, "\tresults[%u] = printf(\"", number);
	for (const char *c = call->format; *c; c++)
		fprintf(file, *c < ' ' || *c == '"' ? "\\%03o" : "%c", *c);
	fprintf(file, "\"%s);\n", call->source);
}

static int write_batch(const struct batch *batch, const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file) {
		perror(path);
		return 1;
	}
	if (batch->language == OPENCL)
		fputs("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", file);
	seed_calls(batch->seed);
	for (unsigned first = 0; first < batch->count; first += CALLS_PER_KERNEL) {
		fprintf(file,
			batch->language == HIP
				? "extern \"C\" __global__ void calls_%u(int *results, unsigned zero)\n{\n"
				: "kernel void calls_%u(global int *results, unsigned zero)\n{\n",
			first);
		for (unsigned i = first; i < first + CALLS_PER_KERNEL; i++)
			write_call(file, next_call(batch->language, i), i);
		fputs("}\n", file);
	}
	return fclose(file) != 0;
}

int main(int argc, char **argv)
{
	const struct batch *batches[] = { &hostcall_batch, &buffered_batch, &opencl_batch };

	for (size_t i = 0; argc == 3 && i < COUNT_OF(batches); i++)
		if (!strcmp(argv[1], batches[i]->name))
			return write_batch(batches[i], argv[2]);
	fputs("usage: write-kernels hostcall|buffered|opencl FILE\n", stderr);
	return 2;
}
