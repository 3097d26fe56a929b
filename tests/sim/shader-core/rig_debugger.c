/* The fields are those of control_stack_iterate and register_address in ROCdbgapi. */
#include "sim/shader-core/rig_debugger.h"

#include <string.h>

#define STACK_ROOM 4096
#define UNIT_ROOM 0xad000 /* the most that any target has for a compute unit */
#define ENTRY_OFFSET 256
#define PARKED_PC 4 /* the ttmps that this handler keeps it in */

#define PARK                                                        \
	"s_mov_b32 ttmp4, ttmp0\n s_and_b32 ttmp5, ttmp1, 0xffff\n" \
	"s_sendmsg sendmsg(MSG_INTERRUPT)\n s_getpc_b64 ttmp[0:1]\n"

static const char handler[] = PARK "s_bitset1_b32 ttmp12, 13\n"
				   "s_setreg_b32 hwreg(HW_REG_STATUS), ttmp12\n"
				   "s_rfe_b64 ttmp[0:1]";

/* It writes from SCC to HALT, and so leaves the barrier's bit alone. */
static const char gfx12_handler[] = PARK "s_bitset1_b32 ttmp12, 14\n s_lshr_b32 ttmp12, ttmp12, 9\n"
					 "s_setreg_b32 hwreg(HW_REG_STATE_PRIV, 9, 6), ttmp12\n"
					 "s_rfe_b64 ttmp[0:1]";

/* What a state word says. */
struct shape {
	unsigned lanes;
	unsigned vgprs;
	unsigned agprs;
	unsigned sgprs;
	unsigned lds_words;
};

static unsigned usual_lanes(const struct rig *rig)
{
	return is_rdna(rig->target) ? 32 : 64;
}

struct debugger *debugger_attach(struct rig *rig, struct isa_traps traps)
{
	struct debugger *debugger = rig_allocate(rig, sizeof(*debugger));
	const uint32_t data_room = RIG_UNITS / rig->xccs * UNIT_ROOM;

	debugger->rig = rig;
	debugger->traps = traps;
	debugger->traps.handler = (uintptr_t)rig_assemble(
		rig, is_gfx12(rig->target) ? gfx12_handler : handler, usual_lanes(rig));
	isa_gpu_set_traps(rig->gpu, &debugger->traps);
	for (unsigned xcc = 0; xcc < rig->xccs; xcc++) {
		uint8_t *middle = (uint8_t *)rig_allocate(rig, STACK_ROOM + data_room) + STACK_ROOM;

		debugger->areas[xcc] = (struct isa_save_area){ .stack_end = middle,
							       .data = middle,
							       .stack_room = STACK_ROOM,
							       .data_room = data_room };
	}
	return debugger;
}

void debugger_start(struct debugger *debugger, const char *text, const void *arguments)
{
	const unsigned lanes = usual_lanes(debugger->rig);
	const uint8_t *kernel = rig_assemble_kernel(debugger->rig, text, lanes);

	debugger->entry = kernel + ENTRY_OFFSET;
	rig_start(debugger->rig, (struct rig_launch){ .kernel = kernel,
						      .grid = { lanes },
						      .block = { lanes },
						      .lds_bytes = 4096,
						      .arguments = arguments });
}

static unsigned bits(uint32_t word, unsigned high, unsigned low)
{
	return word >> low & ((2U << (high - low)) - 1);
}

static struct shape read_state(const char *target, uint32_t word)
{
	const unsigned count = bits(word, 5, 0) + 1;
	const unsigned sgprs = 16 * bits(word, 8, 6);
	const unsigned accum_offset = 4 * (bits(word, 29, 24) + 1);

	if (is_rdna(target) && bits(word, 24, 24))
		return (struct shape){ 32, 8 * count, 0, 128, 128 * bits(word, 17, 10) };
	if (is_rdna(target))
		return (struct shape){ 64, 4 * count, 0, 128, 128 * bits(word, 17, 10) };
	if (has_unified_registers(target))
		return (struct shape){ 64, accum_offset, 8 * count - accum_offset, sgprs,
				       (strcmp(target, "gfx950") == 0 ? 320 : 128) *
					       bits(word, 16, 9) };
	return (struct shape){ 64, 4 * count, strcmp(target, "gfx908") == 0 ? 4 * count : 0, sgprs,
			       128 * bits(word, 17, 9) };
}

static unsigned read_engine(const char *target, uint32_t word)
{
	if (is_rdna(target))
		return bits(word, 26, 24);
	if (has_unified_registers(target))
		return bits(word, strcmp(target, "gfx90a") == 0 ? 11 : 10, 9);
	return bits(word, strcmp(target, "gfx908") == 0 ? 13 : 12, 11);
}

/* `end` is just above the record, without the LDS and the gap. */
static struct saved_wave read_wave(const char *target, struct shape shape, uint32_t word,
				   uint32_t *end)
{
	const bool rdna = is_rdna(target);
	const unsigned top = shape.sgprs < 108 ? shape.sgprs : 108;
	struct saved_wave wave = { .lanes = shape.lanes,
				   .engine = read_engine(target, word),
				   .scratch_slot = bits(word, rdna ? 9 : 8, 0),
				   .has_scratch = word >> (rdna ? 11 : 15) & 1 };

	wave.ttmps = end - 16;
	wave.hardware = wave.ttmps - 16;
	wave.sgprs = wave.hardware - shape.sgprs;
	wave.agprs = wave.sgprs - (size_t)shape.agprs * shape.lanes;
	wave.vgprs = wave.agprs - (size_t)shape.vgprs * shape.lanes;
	wave.vcc = &wave.sgprs[top - 2];
	wave.flat_scratch = rdna ? &wave.hardware[9] : &wave.sgprs[top - 6];
	wave.mode = &wave.hardware[rdna ? 8 : 9];
	wave.math_causes = &wave.hardware[is_gfx12(target) ? 11 : SAVED_TRAPSTS];
	wave.halt_bit = is_gfx12(target) ? STATE_PRIV_HALT : STATUS_HALT;
	wave.scc_bit = is_gfx12(target) ? 1 << 9 : 1;
	return wave;
}

static void list_waves(struct debugger *debugger, unsigned xcc)
{
	const struct isa_save_area *area = &debugger->areas[xcc];
	const char *target = debugger->rig->target;
	const bool rdna = is_rdna(target);
	const uint32_t *stack = (uint32_t *)area->stack_end - area->stack_used / 4;
	uint32_t *end = (uint32_t *)area->data + area->data_used / 4;
	uint32_t *lds = NULL; /* between a group's first wave and its last */
	struct shape shape = { 0 };

	for (unsigned i = 2; i < area->stack_used / 4; i++) {
		if (stack[i] >> 31) {
			shape = read_state(target, stack[i]);
			i += rdna;
			continue;
		}
		end -= rdna ? 0 : 16;
		assert_int_equal(stack[i] >> (rdna ? 12 : 17) & 1, !lds);
		if (!lds)
			lds = end -= shape.lds_words;
		assert_in_range(debugger->wave_count, 0, RIG_WAVE_SLOTS - 1);

		struct saved_wave *wave = &debugger->waves[debugger->wave_count++];

		*wave = read_wave(target, shape, stack[i], end);
		wave->lds = lds;
		wave->xcc = xcc;
		end = wave->vgprs;
		if (stack[i] >> (rdna ? 29 : 16) & 1)
			lds = NULL;
	}
	assert_null(lds);
	assert_ptr_equal(end, area->data);
}

struct rig_events debugger_save(struct debugger *debugger)
{
	isa_queue_save(debugger->rig->queue, debugger->areas);
	debugger->wave_count = 0;
	for (unsigned xcc = 0; xcc < debugger->rig->xccs; xcc++)
		list_waves(debugger, xcc);
	return rig_catch_up(debugger->rig);
}

struct rig_events debugger_wait(struct debugger *debugger)
{
	rig_wait(debugger->rig);

	const struct rig_events events = debugger_save(debugger);

	if (events.broken_rules)
		fail_test("%s", events.message);
	return events;
}

int64_t stopped_at(const struct debugger *debugger, const struct saved_wave *wave)
{
	const uint8_t *pc;

	assert_true(wave->hardware[SAVED_STATUS] & wave->halt_bit);
	memcpy(&pc, &wave->ttmps[PARKED_PC], sizeof(pc));
	return pc - debugger->entry;
}

void debugger_restore(struct debugger *debugger)
{
	isa_queue_restore(debugger->rig->queue, debugger->areas);
	isa_queue_resume(debugger->rig->queue);
}

void release_wave(const struct saved_wave *wave)
{
	memcpy(&wave->hardware[SAVED_PC], &wave->ttmps[PARKED_PC], 8);
	wave->hardware[SAVED_STATUS] &= ~wave->halt_bit;
	wave->hardware[SAVED_TRAPSTS] = 0;
	*wave->math_causes = 0;
}

void debugger_continue(struct debugger *debugger)
{
	for (unsigned i = 0; i < debugger->wave_count; i++)
		if (debugger->waves[i].hardware[SAVED_STATUS] & debugger->waves[i].halt_bit)
			release_wave(&debugger->waves[i]);
	debugger_restore(debugger);
}
