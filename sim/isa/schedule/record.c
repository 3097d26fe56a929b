/* From low to high: VGPRs, AGPRs, SGPRs, hardware registers, ttmps, LDS, and on gfx9 a gap. */
#include "isa/schedule/record.h"
#include "isa/split_registers.h"

#include <string.h>

#define GFX9_GAP 64
#define SAVED_TTMPS 0x2ff0 /* 4 to 11, and 13: the first level needs the others itself */
#define STATUS_NOT_RESTORED (STATUS_SCC | STATUS_EXECZ | STATUS_VCCZ | STATUS_IN_BARRIER)

/* Positions among the hardware registers. */
enum {
	SAVED_M0 = 0,
	SAVED_PC = 1,
	SAVED_EXEC = 3,
	SAVED_STATUS = 5,
	SAVED_TRAPSTS = 6,
	SAVED_XNACK_MASK_GFX9 = 7,
	SAVED_MODE_GFX11 = 8,
	SAVED_MODE_GFX9 = 9,
	SAVED_FLAT_SCRATCH_GFX11 = 9,
	SAVED_BARRIER_GFX12 = 14,
	SAVED_REGISTERS = 16
};

/* gfx12's own, by their positions (Linux, cwsr_trap_handler_gfx12.asm). */
static const uint8_t saved_split_registers[SAVED_REGISTERS] = {
	[5] = SPLIT_STATE_PRIV,	     [6] = SPLIT_EXCP_FLAG_PRIV, [8] = SPLIT_MODE,
	[11] = SPLIT_EXCP_FLAG_USER, [12] = SPLIT_TRAP_CTRL,	 [13] = SPLIT_STATUS,
};

/* A record has only the wave's own SGPR slots. */
struct scalars {
	uint32_t slots[SCALAR_OPERANDS];
	uint32_t hardware[SAVED_REGISTERS];
	uint32_t ttmps[TTMPS];
};

/* Copies between a wave and the next bytes of its record, so that one walk serves both ways. */
struct cursor {
	uint8_t *next;
	bool saving;
};

static bool is_gfx9(const struct target *target)
{
	return target->instruction_set & GFX9;
}

uint32_t record_size(const struct target *target, const struct kernel *kernel)
{
	const uint32_t vector_words = (kernel->plain_vgprs + kernel->agprs) * kernel->lanes;

	return 4 * (vector_words + kernel->sgpr_slots + SAVED_REGISTERS + TTMPS) +
	       (is_gfx9(target) ? GFX9_GAP : 0);
}

static void exchange(struct cursor *cursor, void *state, size_t size)
{
	memcpy(cursor->saving ? cursor->next : state, cursor->saving ? state : cursor->next, size);
	cursor->next += size;
}

static void exchange_record(struct cursor cursor, const struct group *group, struct wave *wave,
			    struct scalars *scalars, uint32_t lds_bytes)
{
	const struct kernel *kernel = &group->dispatch->kernel;

	for (unsigned i = 0; i < kernel->plain_vgprs; i++)
		exchange(&cursor, vector_register(wave, REG_VGPR + i), 4 * wave->lanes);
	for (unsigned i = 0; i < kernel->agprs; i++)
		exchange(&cursor, vector_register(wave, REG_AGPR + i), 4 * wave->lanes);
	exchange(&cursor, scalars->slots, 4 * kernel->sgpr_slots);
	exchange(&cursor, scalars->hardware, sizeof(scalars->hardware));
	exchange(&cursor, scalars->ttmps, sizeof(scalars->ttmps));
	exchange(&cursor, group->state.lds.host, lds_bytes);
}

/* How many of the slots are registers. */
static unsigned sgprs_of(const struct kernel *kernel)
{
	return smaller_of(kernel->sgpr_slots, REG_TTMP);
}

void tie_aliases(const struct kernel *kernel, struct wave *wave)
{
	memcpy(wave->aliased, &wave->sgpr[sgprs_of(kernel) - ALIASED_SGPRS], sizeof(wave->aliased));
	memcpy(&wave->sgpr[REG_FLAT_SCRATCH_GFX9], wave->aliased, sizeof(wave->aliased));
}

static void gather_gfx9(const struct target *target, const struct kernel *kernel,
			const struct wave *wave, struct scalars *scalars)
{
	const uint32_t *named = &wave->sgpr[REG_FLAT_SCRATCH_GFX9];
	uint32_t *last = &scalars->slots[sgprs_of(kernel) - ALIASED_SGPRS];

	for (unsigned i = 0; i < ALIASED_SGPRS; i++)
		if (named[i] != wave->aliased[i])
			last[i] = named[i];
	if (target->architected_scratch)
		memcpy(last, &wave->sgpr[REG_FLAT_SCRATCH], 8);
	memcpy(&scalars->hardware[SAVED_XNACK_MASK_GFX9], last + 2, 8);
	scalars->hardware[SAVED_MODE_GFX9] = wave->mode;
}

static void gather_gfx12(const struct group *group, const struct wave *wave,
			 struct scalars *scalars)
{
	for (unsigned i = 0; i < SAVED_REGISTERS; i++)
		if (saved_split_registers[i])
			scalars->hardware[i] = read_split_register(wave, saved_split_registers[i]);
	if (wave->status & STATUS_IN_GROUP)
		scalars->hardware[SAVED_BARRIER_GFX12] = barrier_state(&group->state);
	scalars->ttmps[11] = with_scheduling_mode(scalars->ttmps[11], wave);
}

static bool is_first_alive(const struct group *group, const struct wave *wave)
{
	for (unsigned i = 0; i < wave->index; i++)
		if (!group->waves[i]->ended)
			return false;
	return true;
}

/* The first wave of a group restores the barrier's signals. */
static void restore_gfx12(struct group *group, struct wave *wave, const struct scalars *scalars)
{
	for (unsigned i = 0; i < SAVED_REGISTERS; i++)
		if (saved_split_registers[i])
			write_split_register(wave, saved_split_registers[i], scalars->hardware[i],
					     true);
	if (is_first_alive(group, wave))
		group->state.barrier_signals =
			field_of(scalars->hardware[SAVED_BARRIER_GFX12], BARRIER_SIGNALS);
	wave->scheduling_mode = field_of(scalars->ttmps[11], TTMP_SCHEDULING_MODE);
}

void write_record(struct group *group, struct wave *wave, uint32_t lds_bytes, uint8_t *record)
{
	const struct target *target = group->dispatch->queue->gpu->target;
	const struct kernel *kernel = &group->dispatch->kernel;
	struct scalars scalars = { .hardware = { [SAVED_M0] = wave->sgpr[REG_M0],
						 [SAVED_STATUS] = read_status(wave),
						 [SAVED_TRAPSTS] = wave->trap_status } };

	memcpy(scalars.slots, wave->sgpr, 4 * sgprs_of(kernel));
	memcpy(&scalars.hardware[SAVED_PC], &wave->pc, 8);
	memcpy(&scalars.hardware[SAVED_EXEC], &wave->sgpr[REG_EXEC], 8);
	for (unsigned i = 0; i < TTMPS; i++)
		scalars.ttmps[i] = bit_at(SAVED_TTMPS, i) ? wave->sgpr[REG_TTMP + i]
							  : next_random(&group->random);
	if (is_gfx9(target)) {
		gather_gfx9(target, kernel, wave, &scalars);
	} else {
		scalars.hardware[SAVED_MODE_GFX11] = wave->mode;
		memcpy(&scalars.hardware[SAVED_FLAT_SCRATCH_GFX11], &wave->sgpr[REG_FLAT_SCRATCH],
		       8);
	}
	if (target->family->has_split_registers)
		gather_gfx12(group, wave, &scalars);
	exchange_record((struct cursor){ record, true }, group, wave, &scalars, lds_bytes);
}

void read_record(struct group *group, struct wave *wave, uint32_t lds_bytes, const uint8_t *record)
{
	const struct target *target = group->dispatch->queue->gpu->target;
	const struct kernel *kernel = &group->dispatch->kernel;
	struct scalars scalars;
	const uint32_t *hardware = scalars.hardware;

	exchange_record((struct cursor){ (uint8_t *)record, false }, group, wave, &scalars,
			lds_bytes);
	fill_with_junk(wave->sgpr, REG_TTMP + TTMPS, &group->random);
	memcpy(wave->sgpr, scalars.slots, 4 * sgprs_of(kernel));
	for (unsigned i = 0; i < TTMPS; i++)
		if (bit_at(SAVED_TTMPS, i))
			wave->sgpr[REG_TTMP + i] = scalars.ttmps[i];
	wave->sgpr[REG_M0] = hardware[SAVED_M0];
	memcpy(&wave->sgpr[REG_EXEC], &hardware[SAVED_EXEC], 8);
	wave->pc = join_words(hardware[SAVED_PC], hardware[SAVED_PC + 1]) & low_bits(PC_BITS) &
		   ~UINT64_C(3);
	if (target->family->has_split_registers) {
		restore_gfx12(group, wave, &scalars);
	} else {
		wave->status = hardware[SAVED_STATUS] & ~STATUS_NOT_RESTORED;
		wave->scc = hardware[SAVED_STATUS] & STATUS_SCC;
		wave->trap_status = hardware[SAVED_TRAPSTS];
		wave->mode = hardware[is_gfx9(target) ? SAVED_MODE_GFX9 : SAVED_MODE_GFX11];
	}
	if (is_gfx9(target))
		tie_aliases(kernel, wave);
	if (!is_gfx9(target) || target->architected_scratch)
		memcpy(&wave->sgpr[REG_FLAT_SCRATCH],
		       is_gfx9(target) ? wave->aliased : &hardware[SAVED_FLAT_SCRATCH_GFX11], 8);
}
