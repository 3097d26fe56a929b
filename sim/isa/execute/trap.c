/*
 * Traps, exceptions and the hardware registers. The kernel's first-level handler is not executed:
 * enter_trap leaves the state that it would (Linux, cwsr_trap_handler_gfx*.asm).
 */
#include "isa/check/waitcnt.h"
#include "isa/debug_trap.h"
#include "isa/operations.h"
#include "isa/split_registers.h"

#define TTMP_DEBUG_MODE (1U << 23)
#define DEBUG_TRAP_ID 3 /* of llvm.debugtrap (LLVM, AMDGPUUsage.rst) */
#define TRAP_BYTES 4
#define CAUSE_DEBUG_TRAP (1U << 31) /* among late causes only: it never reaches TRAPSTS */
#define IB_STATUS_REPLAY 0x1f8000U  /* the bits that go to the top of the flags' ttmp */
#define IB_STATUS_SHIFT 11
#define STATE_PRIV_NOT_KEPT 0x8c00U /* gfx12: the system priority and the poison error */
#define STATUS_WRITABLE                                                                \
	(STATUS_SPI_PRIORITY | STATUS_USER_PRIORITY | STATUS_HALT | STATUS_ECC_ERROR | \
	 STATUS_SKIP_EXPORT)

/* SCRATCH_EN, from "Wave State Registers" in the RDNA guides, and VSKIP from Vega's. */
#define STATUS_SCRATCH_GFX11 (1U << 29)
#define STATE_PRIV_SCRATCH (1U << 18)
#define MODE_VSKIP_GFX9 (1U << 28)

/* From LLVM's SIDefines.h. Where the families differ, the suffix says whose it is. */
enum {
	HWREG_MODE = 1,
	HWREG_STATUS = 2,
	HWREG_TRAPSTS = 3,
	HWREG_HW_ID_GFX9 = 4,
	HWREG_GPR_ALLOC = 5,
	HWREG_LDS_ALLOC = 6,
	HWREG_IB_STS = 7,
	HWREG_SH_MEM_BASES = 15,
	HWREG_XCC_ID_GFX942 = 20,
	HWREG_FLAT_SCRATCH_LO = 20,
	HWREG_FLAT_SCRATCH_HI = 21,
	HWREG_HW_ID1_GFX11 = 23,
	HWREG_IB_STS2_GFX11 = 28,
	HWREG_SHADER_CYCLES_GFX11 = 29,
	HWREG_SHADER_CYCLES_HI_GFX12 = 30
};

uint32_t read_status(const struct wave *wave)
{
	return wave->status | (wave->scc ? STATUS_SCC : 0) |
	       (active_lanes(wave) ? 0 : STATUS_EXECZ) |
	       (lane_mask(wave, REG_VCC) ? 0 : STATUS_VCCZ);
}

void raise_exception(struct core *core, uint32_t causes)
{
	core->wave->trap_status |= causes;
	core->stop = STOP_EXCEPTION;
}

void raise_late(struct core *core, uint32_t causes, unsigned delay)
{
	struct late_trap *late = &core->wave->late;

	late->delay = late->raised ? smaller_of(late->delay, delay) : delay;
	late->raised = true;
	late->causes |= causes;
	if (!core->stop)
		core->stop = STOP_RESCHEDULE;
}

void raise_from_memory(struct core *core, uint32_t causes, unsigned delay)
{
	raise_late(core, causes, core->traps.precise_memory ? AT_ONCE : delay);
}

void raise_debug_trap(const struct core *core, struct wave *wave)
{
	if (core->traps.debug_mode && core->traps.handler && can_trap(wave) && !is_halted(wave))
		wave->late = (struct late_trap){ .raised = true,
						 .delay = AT_ONCE,
						 .causes = wave->late.causes | CAUSE_DEBUG_TRAP };
}

bool has_reason_to_trap(const struct target *target, const struct wave *wave)
{
	const struct debug_causes *debug = &target->causes;
	const uint32_t enabled = TRAPSTS_MEM_VIOL | TRAPSTS_ILLEGAL_INST | debug->wave_start |
				 debug->wave_end | debug->step |
				 (wave->mode & MODE_MATH) >> MODE_EXCEPTION_SHIFT |
				 (wave->mode & MODE_WATCH ? TRAPSTS_WATCHES : 0);

	return can_trap(wave) && (wave->trap_status & enabled);
}

/* The second level runs in the plain scheduling mode, and has to put the program's back. */
static void put_gfx12_state_aside(struct wave *wave)
{
	uint32_t *ttmp = &wave->sgpr[REG_TTMP];

	ttmp[12] = read_split_register(wave, SPLIT_STATE_PRIV) & ~STATE_PRIV_NOT_KEPT;
	ttmp[1] = with_scheduling_mode(ttmp[1], wave);
	ttmp[11] = with_scheduling_mode(ttmp[11], wave);
	wave->scheduling_mode = 0;
}

static void pass_through_first_level(struct core *core)
{
	struct wave *wave = core->wave;
	uint32_t *flags = &wave->sgpr[REG_TTMP + core->target->trap_flags_ttmp];

	set_scalar_pair(wave, REG_TTMP + 2, core->traps.handler);
	wave->sgpr[REG_TTMP + 12] = read_status(wave) & ~(STATUS_SPI_PRIORITY | STATUS_ECC_ERROR);
	if (core->target->family->has_split_registers)
		put_gfx12_state_aside(wave);
	set_scalar_pair(wave, REG_TTMP + 14, core->traps.memory);
	*flags = merge_bits(*flags, core->traps.debug_mode ? TTMP_DEBUG_MODE : 0, TTMP_DEBUG_MODE);
	if (core->target->family->saves_ib_status) {
		*flags = merge_bits(*flags, wave->ib_status << IB_STATUS_SHIFT,
				    IB_STATUS_REPLAY << IB_STATUS_SHIFT);
		wave->ib_status = 0;
	}
	/* The first level has loaded the handler's address and tested it. */
	if (core->target->family->has_split_counters)
		wait_for_all_loads(wave);
	else
		wait_for_loads(wave, COUNTER_LGKM, 0);
	wave->scc = true;
}

static void call_handler(struct core *core, unsigned trap_id)
{
	struct wave *wave = core->wave;

	wave->status |= STATUS_PRIV;
	set_scalar_pair(wave, REG_TTMP,
			wave->pc | (uint64_t)trap_id << core->target->family->trap_id.first);
	if (!core->traps.is_first_level)
		pass_through_first_level(core);
	wave->pc = core->traps.handler;
}

void enter_trap(struct core *core, unsigned trap_id)
{
	struct wave *wave = core->wave;
	const bool has_handler = can_trap(wave) && core->traps.handler;

	if (trap_id && !has_handler) {
		wave->pc += TRAP_BYTES;
		return;
	}
	if (has_handler && !trap_id && (wave->late.causes & CAUSE_DEBUG_TRAP)) {
		trap_id = DEBUG_TRAP_ID;
		wave->pc -=
			TRAP_BYTES; /* the handler goes past the s_trap that it takes to be here */
	}
	wave->trap_status |= wave->late.causes & ~CAUSE_DEBUG_TRAP;
	wave->late = (struct late_trap){ 0 };
	if (has_handler) {
		call_handler(core, trap_id);
	} else if (can_trap(wave) && !core->traps.is_first_level) {
		wave->pc -= 8; /* away from an s_endpgm, at which a wave cannot halt */
		wave->status |= STATUS_HALT;
	} else {
		wave->status |= STATUS_HALT | STATUS_FATAL_HALT;
	}
}

INSTRUCTION(trap, none, none, none, none, 0)
{
	const unsigned trap_id = bits_at(in->words[0], 0, core->target->family->trap_id.width);

	core->wave->pc = in->address;
	core->stop = STOP_RESCHEDULE;
	enter_trap(core, trap_id);
}

INSTRUCTION(return_from_trap, none, u64, none, none, 0)
{
	struct wave *wave = core->wave;

	wave->pc = read_scalar(wave, &in->alu[0].sources[0]) & low_bits(PC_BITS) & ~UINT64_C(3);
	wave->status &= ~STATUS_PRIV;
	core->stop = STOP_RETURNED;
}

INSTRUCTION(illegal, none, none, none, none, 0)
{
	core->wave->pc = in->address;
	raise_exception(core, TRAPSTS_ILLEGAL_INST);
}

INSTRUCTION(refused, none, u32, u32, u32, 0)
{
	break_rule(core, in, "%s", in->objection);
}

/* The numbers from 20 on are RDNA's. On gfx9 they are reserved, or hold performance samples. */
static bool is_simulated_register(const struct target *target, unsigned id)
{
	if (!(target->instruction_set & GFX9))
		return id != HWREG_HW_ID_GFX9;
	return id < HWREG_FLAT_SCRATCH_LO || (id == HWREG_XCC_ID_GFX942 && target->has_xcc_id);
}

/* The sizes count as Linux's cwsr_trap_handler_gfx9.asm reads them. Every base is 0. */
static uint32_t register_allocation(const struct target *target, const struct wave *wave)
{
	const uint32_t sgprs = target->family->simd_sgprs ? (wave->sgpr_slots / 16U - 1) << 24 : 0;

	if (target->unified_registers)
		return sgprs | (wave->plain_vgprs / 4U - 1) << 12 | (wave->vgpr_count / 8 - 1) << 6;
	return sgprs | (wave->vgpr_count / 4 - 1) << target->family->vgpr_size_shift;
}

/* The wave's place is made up from its slot and its group's number, in the fields of HW_ID. */
static uint32_t read_hardware_register(struct core *core, unsigned id)
{
	const struct wave *wave = core->wave;
	const uint32_t unit = core->group->unit;
	const bool is_split = core->target->family->has_split_registers;
	const bool has_scratch = scalar_pair(wave, REG_FLAT_SCRATCH);

	if (is_split && is_split_register(id))
		return read_split_register(wave, id) |
		       (id == SPLIT_STATE_PRIV && has_scratch ? STATE_PRIV_SCRATCH : 0);
	if (!is_simulated_register(core->target, id))
		return 0;
	switch (id) {
	case HWREG_MODE:
		return wave->mode;
	case HWREG_STATUS:
		return read_status(wave) | (has_scratch && (core->target->instruction_set & GFX11)
						    ? STATUS_SCRATCH_GFX11
						    : 0);
	case HWREG_TRAPSTS:
		return wave->trap_status;
	case HWREG_IB_STS:
		return wave->ib_status;
	case HWREG_HW_ID_GFX9:
		return wave->index / 4 | wave->index % 4 << 4 | unit / SHADER_ENGINES % 16 << 8 |
		       engine_of(core->group) << 13;
	case HWREG_HW_ID1_GFX11:
		return wave->index / 4 | wave->index % 4 << 8 | unit / SHADER_ENGINES % 16 << 10 |
		       engine_of(core->group) << 18;
	case HWREG_GPR_ALLOC:
		return register_allocation(core->target, wave);
	case HWREG_LDS_ALLOC:
		return (uint32_t)core->group->lds.size / (is_split ? 512 : 256) << 12;
	case HWREG_SH_MEM_BASES:
		return (wave->sgpr[REG_SHARED_BASE + 1] & 0xffff0000) |
		       wave->sgpr[REG_PRIVATE_BASE + 1] >> 16;
	case HWREG_FLAT_SCRATCH_LO:
		return core->target->has_xcc_id ? core->group->xcc : wave->sgpr[REG_FLAT_SCRATCH];
	case HWREG_FLAT_SCRATCH_HI:
		return wave->sgpr[REG_FLAT_SCRATCH + 1];
	case HWREG_IB_STS2_GFX11:
		return wave->lanes / 64 << 11;
	case HWREG_SHADER_CYCLES_GFX11:
		return bits_at(core->callbacks->clock(core->context), 0, is_split ? 32 : 20);
	case HWREG_SHADER_CYCLES_HI_GFX12:
		return is_split ? core->callbacks->clock(core->context) >> 32 : 0;
	default:
		return 0;
	}
}

static void write_hardware_register(struct core *core, unsigned id, uint32_t value)
{
	struct wave *wave = core->wave;
	const bool privileged = wave->status & STATUS_PRIV;
	const bool may_move_scratch = !(core->target->instruction_set & GFX9) &&
				      (privileged || !core->target->architected_scratch);

	if (core->target->family->has_split_registers && is_split_register(id)) {
		write_split_register(wave, id, value, privileged);
	} else if (id == HWREG_MODE) {
		wave->mode = value;
	} else if (id == HWREG_TRAPSTS) {
		wave->trap_status = value;
	} else if (id == HWREG_STATUS && privileged) {
		wave->status = merge_bits(wave->status, value, STATUS_WRITABLE);
		wave->scc = value & STATUS_SCC;
	} else if (id == HWREG_IB_STS && privileged) {
		wave->ib_status = value & IB_STATUS_REPLAY;
	} else if ((id == HWREG_FLAT_SCRATCH_LO || id == HWREG_FLAT_SCRATCH_HI) &&
		   may_move_scratch) {
		wave->sgpr[REG_FLAT_SCRATCH + id - HWREG_FLAT_SCRATCH_LO] = value;
	}
}

/* The operand of s_getreg and s_setreg names a register and a run of its bits. */
static struct field register_field(const struct instruction *in)
{
	return (struct field){ bits_at(in->words[0], 6, 5), bits_at(in->words[0], 11, 5) + 1 };
}

INSTRUCTION(get_register, u32, u32, none, none, 0)
{
	const uint32_t value = read_hardware_register(core, bits_at(in->words[0], 0, 6));

	write_scalar(core->wave, in->alu[0].result, field_of(value, register_field(in)), false);
}

INSTRUCTION(set_register, none, u32, u32, none, 0)
{
	const unsigned id = bits_at(in->words[0], 0, 6);
	const struct field field = register_field(in);
	const uint32_t value = read_scalar(core->wave, &in->alu[0].sources[1]);

	write_hardware_register(core, id,
				merge_bits(read_hardware_register(core, id), value << field.first,
					   low_bits(field.width) << field.first));
	if ((core->wave->mode & MODE_VSKIP_GFX9) && (core->target->instruction_set & GFX9))
		break_rule(
			core, in,
			"it sets VSKIP in MODE, which is not simulated. Branch around the vector instructions");
	else if (is_stepping(core->wave))
		core->stop = STOP_RESCHEDULE;
}

/* The opcode's kind is the position of its four bits in MODE. */
INSTRUCTION(set_float_mode, none, none, none, none, 0)
{
	const unsigned first = in->opcode->kind;

	core->wave->mode = merge_bits(core->wave->mode, in->words[0] << first, 0xfU << first);
}

INSTRUCTION(clear_exceptions, none, none, none, none, 0)
{
	core->wave->trap_status &= ~low_bits(9);
}
