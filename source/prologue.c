/*
 * Finds where a function keeps its caller's registers, at each of its instructions. Stock clang
 * leaves its unwind tables empty, so this reads the code. It counts on what LLVM's frame lowering
 * does (SIFrameLowering.cpp): a register is saved in the first block, before it is changed; its
 * place then holds until an epilogue restores it; and an epilogue runs straight to a jump.
 */
#include "source/code.h"

#define FIRST_SAVED_VGPR 40 /* from here on, every other eight are the callee's to save */

struct scan {
	struct pool *pool;
	struct function *function;
	uint64_t next; /* the address after the instruction */
	bool is_in_first_block, has_all_lanes, has_had_frame;
	struct move sum; /* the last, since an offset too large for a spill goes through an SGPR */
	struct keeping now[OWN_FRAME + 1], body[OWN_FRAME + 1];
	bool has_restored;
	struct spill_run run; /* its start is 0 outside of one */
};

static void keep(struct scan *scan, uint32_t saved, struct keeping keeping)
{
	scan->now[saved] = keeping;
	LIST_ADD(scan->pool, scan->function->changes,
		 (struct change){ scan->next, saved, keeping });
}

static void note_save(struct scan *scan, uint32_t saved, struct keeping keeping)
{
	keep(scan, saved, keeping);
	scan->body[saved] = keeping;
}

static void note_restore(struct scan *scan, uint32_t saved, struct keeping keeping)
{
	keep(scan, saved, keeping);
	scan->has_restored = true;
	if (saved == FRAME_POINTER && keeping.kind == KEPT_IN_PLACE)
		keep(scan, OWN_FRAME, keeping);
}

/* What follows a jump is reached from the body. */
static void return_to_body(struct scan *scan)
{
	for (uint32_t i = 0; scan->has_restored && i <= OWN_FRAME; i++)
		if (scan->now[i].kind != scan->body[i].kind)
			keep(scan, i, scan->body[i]);
	scan->has_restored = false;
}

static bool is_callee_saved(uint32_t number)
{
	uint32_t vgpr = number - FIRST_VGPR;

	if (number < FIRST_VGPR)
		return number >= RETURN_ADDRESS && number < SGPR_COUNT && number != STACK_POINTER;
	return number < FIRST_AGPR && vgpr >= FIRST_SAVED_VGPR &&
	       (vgpr - FIRST_SAVED_VGPR) % 16 < 8;
}

static bool awaits_saving(const struct scan *scan, uint32_t number)
{
	return scan->is_in_first_block && is_callee_saved(number) &&
	       scan->body[number].kind == KEPT_IN_PLACE;
}

static bool is_kept_in(const struct scan *scan, uint32_t saved, uint32_t holder)
{
	return scan->now[saved].kind == KEPT_IN_REGISTER && scan->now[saved].holder == holder;
}

static void begin_frame(struct scan *scan)
{
	scan->has_had_frame = true;
	if (scan->now[FRAME_POINTER].kind == KEPT_IN_PLACE)
		note_save(scan, FRAME_POINTER, (struct keeping){ .kind = KEPT_NOWHERE });
	note_save(scan, OWN_FRAME, (struct keeping){ .kind = KEPT_NOWHERE });
}

static void follow_copy(struct scan *scan, struct move move)
{
	struct keeping copy = { .kind = KEPT_IN_REGISTER,
				.holder = move.to,
				.has_all_lanes = scan->has_all_lanes };
	bool is_save = move.from == FRAME_POINTER
			       ? move.to < SGPR_COUNT
			       : move.to >= FIRST_AGPR && move.from >= FIRST_VGPR;

	if (move.to == FRAME_POINTER && move.from == STACK_POINTER && !scan->has_had_frame)
		begin_frame(scan);
	else if (move.to == FRAME_POINTER || is_kept_in(scan, move.to, move.from))
		note_restore(scan, move.to, (struct keeping){ .kind = KEPT_IN_PLACE });
	else if (move.to == STACK_POINTER &&
		 (move.from == FRAME_POINTER || move.from == BASE_POINTER))
		note_restore(scan, STACK_POINTER, (struct keeping){ .kind = KEPT_IN_PLACE });
	else if (is_save && awaits_saving(scan, move.from))
		note_save(scan, move.from, copy);
	/* With no lane to spare it goes on to memory, and its copy is soon overwritten. */
	else if (move.to >= FIRST_VGPR && is_kept_in(scan, FRAME_POINTER, move.from) &&
		 !scan->has_restored)
		note_save(scan, FRAME_POINTER, (struct keeping){ .kind = KEPT_NOWHERE });
}

static void follow_sum(struct scan *scan, struct move move)
{
	if (move.to == FRAME_POINTER && move.from == STACK_POINTER && !scan->has_had_frame) {
		scan->function->aligns_frame = true;
		begin_frame(scan);
	} else if (move.to == STACK_POINTER && move.number > 0 && !scan->function->frame_size) {
		scan->function->frame_size = (uint32_t)move.number;
		note_save(scan, STACK_POINTER, (struct keeping){ .kind = KEPT_NOWHERE });
	} else if (move.to == STACK_POINTER &&
		   -(uint32_t)move.number == scan->function->frame_size) {
		note_restore(scan, STACK_POINTER, (struct keeping){ .kind = KEPT_IN_PLACE });
	} else if (move.to != STACK_POINTER && move.to != FRAME_POINTER) {
		scan->sum = move;
	}
}

static void follow_write_lane(struct scan *scan, struct move move)
{
	struct keeping lane = { .kind = KEPT_IN_LANE, .holder = move.to, .number = move.number };

	if (scan->is_in_first_block && is_kept_in(scan, FRAME_POINTER, move.from))
		note_save(scan, FRAME_POINTER, lane);
	else if (move.from < SGPR_COUNT && awaits_saving(scan, move.from))
		note_save(scan, move.from, lane);
}

static bool is_in_lane(const struct keeping *keeping, struct move move)
{
	return keeping->kind == KEPT_IN_LANE && keeping->holder == move.from &&
	       keeping->number == move.number;
}

static void follow_read_lane(struct scan *scan, struct move move)
{
	if (is_in_lane(&scan->now[move.to], move))
		note_restore(scan, move.to, (struct keeping){ .kind = KEPT_IN_PLACE });
	else if (is_in_lane(&scan->now[FRAME_POINTER], move))
		note_restore(scan, FRAME_POINTER,
			     (struct keeping){ .kind = KEPT_IN_REGISTER, .holder = move.to });
}

static struct keeping slot_at(const struct scan *scan, uint32_t base, int32_t offset)
{
	struct keeping slot = { KEPT_IN_SCRATCH, base, 0, offset, scan->has_all_lanes };

	if (scan->sum.kind && scan->sum.to == base) {
		slot.holder = scan->sum.from;
		slot.addend = scan->sum.number;
	}
	/* Clang 15 saves some registers before it has a frame, and restores them afterwards. */
	if (slot.holder == STACK_POINTER ? scan->now[STACK_POINTER].kind != KEPT_IN_PLACE
					 : slot.holder != FRAME_POINTER || !scan->has_had_frame)
		slot.kind = KEPT_NOWHERE;
	return slot;
}

static void follow_load(struct scan *scan, struct move move)
{
	struct keeping slot = slot_at(scan, move.from, move.number), *now = &scan->now[move.to];

	if (now->kind == KEPT_IN_SCRATCH && slot.kind == KEPT_IN_SCRATCH &&
	    now->holder == slot.holder && now->addend == slot.addend && now->number == slot.number)
		note_restore(scan, move.to, (struct keeping){ .kind = KEPT_IN_PLACE });
}

static void follow_lanes(struct scan *scan, struct move move)
{
	scan->has_all_lanes = move.kind == MOVE_ALL_LANES;
	if (move.kind != MOVE_OWN_LANES && !scan->run.start) {
		scan->run = (struct spill_run){ .start = scan->next, .holder = move.to };
	} else if (move.kind == MOVE_OWN_LANES && scan->run.start) {
		scan->run.end = scan->next;
		LIST_ADD(scan->pool, scan->function->spill_runs, scan->run);
		scan->run.start = 0;
	}
}

static void follow_move(struct scan *scan, struct move move)
{
	switch (move.kind) {
	case MOVE_COPY:
		follow_copy(scan, move);
		break;
	case MOVE_ADD:
		follow_sum(scan, move);
		break;
	case MOVE_WRITE_LANE:
		follow_write_lane(scan, move);
		break;
	case MOVE_READ_LANE:
		follow_read_lane(scan, move);
		break;
	case MOVE_STORE:
		if (awaits_saving(scan, move.from))
			note_save(scan, move.from, slot_at(scan, move.to, move.number));
		break;
	case MOVE_LOAD:
		follow_load(scan, move);
		break;
	case MOVE_ALL_LANES:
	case MOVE_OTHER_LANES:
	case MOVE_OWN_LANES:
		follow_lanes(scan, move);
		break;
	case MOVE_CALL:
	case MOVE_JUMP:
	case MOVE_BRANCH:
		scan->is_in_first_block = false;
		follow_lanes(scan, (struct move){ .kind = MOVE_OWN_LANES });
		if (move.kind != MOVE_BRANCH)
			return_to_body(scan);
		if (move.kind == MOVE_CALL && scan->now[RETURN_ADDRESS].kind == KEPT_IN_PLACE)
			note_save(scan, RETURN_ADDRESS, (struct keeping){ .kind = KEPT_NOWHERE });
		break;
	case MOVE_NONE:
		break;
	}
}

static void scan_function(hsalite_source *source, struct code *code, struct function *function)
{
	struct scan scan = { .pool = &code->pool, .function = function, .is_in_first_block = true };
	uint32_t length;

	function->changes.count = function->spill_runs.count = 0;
	for (scan.next = function->entry; scan.next - function->entry < function->size;) {
		struct move move = code_move_at(code, scan.next);

		if (hsalite_debug_instruction_length(source->session, scan.next, &length) !=
		    HSA_STATUS_SUCCESS) {
			keep(&scan, RETURN_ADDRESS, (struct keeping){ .kind = KEPT_NOWHERE });
			break;
		}
		scan.next += length;
		follow_move(&scan, move);
	}
	function->is_scanned = true;
}

struct keeping keeping_at(hsalite_source *source, const struct site *site, uint32_t saved)
{
	struct keeping keeping = { .kind = KEPT_IN_PLACE };
	struct function *function = site->function;

	if (!function->is_scanned)
		scan_function(source, site->code, function);
	for (size_t i = 0;
	     i < function->changes.count && function->changes.items[i].address <= site->address;
	     i++)
		if (function->changes.items[i].saved == saved)
			keeping = function->changes.items[i].keeping;
	return keeping;
}

const struct spill_run *spill_run_at(hsalite_source *source, const struct site *site)
{
	struct function *function = site->function;

	if (!function->is_scanned)
		scan_function(source, site->code, function);
	for (size_t i = 0; i < function->spill_runs.count; i++) {
		const struct spill_run *run = &function->spill_runs.items[i];

		if (site->address >= run->start && site->address < run->end)
			return run;
	}
	return NULL;
}
