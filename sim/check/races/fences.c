/*
 * From the code sequences for agent scope, under "Memory Model" in LLVM's AMDGPUUsage.rst. An
 * acquire at work-group scope has buffer_gl0_inv alone, a narrower scope, or no instruction.
 */
#include "check/races/fences.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#define GROUP_BARRIER (-1)
#define WAIT_COUNT ((struct field){ 0, 6 })

/* What the operands must be. */
enum proviso {
	ANY_OPERANDS,
	COUNT_IS_ZERO,
	VM_FIELD_IS_ZERO,
	SCOPE_IS_AGENT,
	BARRIER_IS_GROUPS
};

static const struct {
	const char *name;
	unsigned instruction_sets;
	enum fence fence;
	enum proviso proviso;
} fences[] = {
	{ .name = "none" },
	{ "s_waitcnt", GFX9, FENCE_RELEASE, VM_FIELD_IS_ZERO },
	{ "s_waitcnt_vscnt", GFX103 | GFX11, FENCE_RELEASE, COUNT_IS_ZERO },
	{ "s_wait_idle", GFX103 | SINCE_11, FENCE_RELEASE, ANY_OPERANDS },
	{ "s_waitcnt", GFX12, FENCE_RELEASE, ANY_OPERANDS },
	{ "s_wait_storecnt", GFX12, FENCE_RELEASE, COUNT_IS_ZERO },
	{ "s_wait_storecnt_dscnt", GFX12, FENCE_RELEASE, VM_FIELD_IS_ZERO },

	{ "buffer_wbinvl1", GFX9, FENCE_ACQUIRE, ANY_OPERANDS },
	{ "buffer_wbinvl1_vol", GFX9, FENCE_ACQUIRE, ANY_OPERANDS },
	{ "buffer_inv", SINCE_942, FENCE_ACQUIRE, SCOPE_IS_AGENT },
	{ "buffer_gl1_inv", GFX103 | GFX11, FENCE_ACQUIRE, ANY_OPERANDS },
	{ "global_inv", GFX12, FENCE_ACQUIRE, SCOPE_IS_AGENT },
	{ "global_wbinv", GFX12, FENCE_ACQUIRE, SCOPE_IS_AGENT },

	{ "s_barrier", GFX9 | GFX103 | GFX11, FENCE_BARRIER, ANY_OPERANDS },
	{ "s_barrier_signal", GFX12, FENCE_BARRIER, BARRIER_IS_GROUPS },
	{ "s_barrier_signal_isfirst", GFX12, FENCE_BARRIER, BARRIER_IS_GROUPS },

	{ "ds_gws_barrier", UNTIL_90A | GFX103, FENCE_GRID_BARRIER, ANY_OPERANDS },
	{ "ds_gws_sema_v", UNTIL_90A | GFX103, FENCE_GRID_BARRIER, ANY_OPERANDS },
	{ "ds_gws_sema_br", UNTIL_90A | GFX103, FENCE_GRID_BARRIER, ANY_OPERANDS },
	{ "ds_gws_sema_release_all", UNTIL_90A | GFX103, FENCE_GRID_BARRIER, ANY_OPERANDS },
	{ "ds_gws_sema_p", UNTIL_90A | GFX103, FENCE_GRID_BARRIER, ANY_OPERANDS },
};

uint8_t *fence_rows;

void prepare_fences(void)
{
	if (fence_rows)
		return;
	fence_rows = must(calloc(opcode_count, sizeof(*fence_rows)));
	for (unsigned i = 0; i < opcode_count; i++)
		for (unsigned row = 0; row < COUNT_OF(fences); row++)
			if ((opcodes[i].instruction_sets & fences[row].instruction_sets) &&
			    strcmp(opcodes[i].name, fences[row].name) == 0)
				fence_rows[i] = row;
}

enum fence fence_of_opcode(const struct opcode *opcode)
{
	return fences[fence_rows[opcode - opcodes]].fence;
}

static bool meets(const struct core *core, const struct instruction *in, enum proviso proviso)
{
	const struct family *family = core->target->family;

	switch (proviso) {
	case COUNT_IS_ZERO:
		return !field_of(in->words[0], WAIT_COUNT);
	case VM_FIELD_IS_ZERO:
		return !field_of(in->words[0], family->vm_count_low) &&
		       !field_of(in->words[0], family->vm_count_high);
	case SCOPE_IS_AGENT:
		return in->transfer.agent_scope;
	case BARRIER_IS_GROUPS:
		return (int32_t)read_scalar(core->wave, &in->alu[0].sources[0]) == GROUP_BARRIER;
	default:
		return true;
	}
}

enum fence fence_by_operands(const struct core *core, const struct instruction *in, unsigned row)
{
	return meets(core, in, fences[row].proviso) ? fences[row].fence : NO_FENCE;
}
