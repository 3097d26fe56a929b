/*
 * Finds what changed by comparing the wave with a copy, so no instruction has to know of tracing.
 */
#include "isa/check/trace.h"
#include "isa/check/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LANES_PER_LINE 8

static void print_vector(unsigned reg, const uint32_t *values, unsigned lanes)
{
	fprintf(stderr, "    %-8s =", register_name(reg).text);
	if (memcmp(values, values + 1, (lanes - 1) * sizeof(*values)) == 0) {
		fprintf(stderr, " %08" PRIx32 " in every lane\n", values[0]);
		return;
	}
	for (unsigned lane = 0; lane < lanes; lane++) {
		if (lane && lane % LANES_PER_LINE == 0)
			fprintf(stderr, "\n%14s", "");
		fprintf(stderr, " %08" PRIx32, values[lane]);
	}
	fputc('\n', stderr);
}

static void print_changes(struct wave *before, struct wave *after)
{
	for (unsigned reg = 0; reg < REG_DISCARD; reg++)
		if (before->sgpr[reg] != after->sgpr[reg])
			fprintf(stderr, "    %-8s = %08" PRIx32 "\n", register_name(reg).text,
				after->sgpr[reg]);
	if (before->scc != after->scc)
		fprintf(stderr, "    %-8s = %d\n", "scc", after->scc);
	if (before->mode != after->mode)
		fprintf(stderr, "    %-8s = %08" PRIx32 "\n", "mode", after->mode);
	for (unsigned reg = REG_VGPR; reg < REG_END; reg++)
		if (memcmp(vector_register(before, reg), vector_register(after, reg),
			   sizeof(after->vgpr[0])) != 0)
			print_vector(reg, vector_register(after, reg), after->lanes);
}

void execute_traced(struct core *core, const struct instruction *in)
{
	struct wave *wave = core->wave;
	struct wave *before = aligned_alloc(_Alignof(struct wave), sizeof(*before));

	if (!before) {
		break_rule(core, in, "the host has no memory left for the trace");
		return;
	}
	*before = *wave;
	/* The line comes first, since a broken rule ends the process. */
	fprintf(stderr, "trace %" PRIu64 ": %012" PRIx64 " exec=%0*" PRIx64 " %s\n",
		core->dispatch_id, in->address, wave->lanes / 4, active_lanes(wave),
		instruction_name(in).text);
	in->execute(core, in);
	flockfile(stderr);
	print_changes(before, wave);
	funlockfile(stderr);
	free(before);
}
