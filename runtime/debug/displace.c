/*
 * How a wave gets past a breakpoint. Taking the breakpoint out for a moment would let other waves
 * miss it, so the wave single-steps a copy of the instruction elsewhere, and is then moved back.
 * That needs no decoder: the PC shows how long the instruction was, or where it branched to.
 */
#include "runtime/copy/blit.h"
#include "runtime/debug/session.h"

#define SLOTS 4096 /* what a note can say; slot 0 has the s_endpgm */
#define SLOT_SIZE 16
/* Mapped on both sides of the slots, so that a copied branch, and its prefetch, cannot fault. */
#define BRANCH_REACH ((128 + 4) << 10)
#define AREA_SIZE (2 * BRANCH_REACH + SLOTS * SLOT_SIZE)

#define IS_SCALAR_ONE_WORD(word) ((word) >> 28 == 0xb)
#define SCALAR_DESTINATION(word) ((word) >> 16 & 0x7f)
#define VCC_OPERAND 106

static struct slot {
	uint64_t origin;
	bool is_current;
} slots[SLOTS];

static unsigned slot_count = 1;

/* Never freed: a killed wave may still be on its way there after the session has ended. */
static struct kfd_buffer area;
static kfd_device_set can_run_end; /* GPUs that have been told of the s_endpgm in it */

static uint32_t *words_of(unsigned slot)
{
	return (uint32_t *)((char *)area.address + BRANCH_REACH + (size_t)slot * SLOT_SIZE);
}

static hsa_status_t map_area(const struct agent *gpu)
{
	if (area.address ? kfd_buffer_map_on(&area, area.mapped_on | gpu->device->bit)
			 : kfd_buffer_create_on(&area, gpu->device, AREA_SIZE, KFD_SHARED_MEMORY))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot move a wave on %s: %s",
			    gpu->label, kfd_error());
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t find_slot(uint64_t pc, unsigned *slot)
{
	const struct loaded_code *code = uploaded_code_at(pc);

	for (*slot = 1; *slot < slot_count; ++*slot)
		if (slots[*slot].origin == pc && slots[*slot].is_current)
			return HSA_STATUS_SUCCESS;
	if (slot_count == SLOTS)
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"cannot resume from so many different breakpoints at once\nRemove some");

	uint64_t left = (uintptr_t)code->base + code->object->image_size - pc;
	uint32_t words[SLOT_SIZE / 4] = { 0 };

	TRY(map_area(code->agent));
	TRY(code_read(code, pc, words, min(left, SLOT_SIZE)));
	memcpy(words_of(*slot), words, SLOT_SIZE);
	TRY(blit_flush_code(code->agent));
	slots[slot_count++] = (struct slot){ pc, true };
	return HSA_STATUS_SUCCESS;
}

hsa_status_t displace(const struct wave *wave)
{
	struct note note = note_of(wave);
	unsigned slot;

	TRY(find_slot(saved_wave_pc(&wave->saved), &slot));
	note.slot = slot;
	set_note(wave, note);
	saved_wave_set_pc(&wave->saved, (uintptr_t)words_of(slot));
	saved_wave_set_stepping(&wave->saved);
	return HSA_STATUS_SUCCESS;
}

/* s_getpc, s_swappc and s_call write the address of the next instruction to their destination. */
static void mend_return_address(const struct saved_wave *saved, unsigned slot)
{
	uint32_t word = *words_of(slot), destination = SCALAR_DESTINATION(word);
	uint32_t *pair = destination + 1 < saved->sgpr_count ? &saved->sgprs[destination] : NULL;

	if (destination == VCC_OPERAND)
		pair = saved->vcc;
	if (IS_SCALAR_ONE_WORD(word) && pair && read_pair(pair) == (uintptr_t)(words_of(slot) + 1))
		write_pair(pair, slots[slot].origin + sizeof(word));
}

void displace_undo(const struct wave *wave)
{
	const struct saved_wave *saved = &wave->saved;
	struct note note = note_of(wave);

	if (!note.slot)
		return;

	uint64_t pc = saved_wave_pc(saved), copy = (uintptr_t)words_of(note.slot);
	bool has_run = pc != copy || (saved_wave_is_stopped(saved) &&
				      may_branch_to_itself(wave, *words_of(note.slot)));

	if (has_run)
		mend_return_address(saved, note.slot);
	if (pc - (uintptr_t)area.address < AREA_SIZE)
		saved_wave_set_pc(saved, slots[note.slot].origin + (pc - copy));
	note.must_pass = !has_run;
	note.slot = 0;
	set_note(wave, note);
}

void displace_forget_code(void)
{
	for (unsigned slot = 1; slot < slot_count; slot++)
		slots[slot].is_current = false;
}

void displace_tidy(void)
{
	if (slot_count > SLOTS / 2)
		slot_count = 1;
}

/* GPUs of several families may share the area, so each encoding takes a word of the slot. */
hsa_status_t displace_find_end(const struct wave *wave, uint64_t *address)
{
	struct agent *gpu = wave->queue->gpu;

	TRY(map_area(gpu));

	uint32_t *word = words_of(0), end = family_of(gpu)->s_endpgm;

	while (*word && *word != end)
		word++;
	*word = end;
	*address = (uintptr_t)word;
	if (!(can_run_end & gpu->device->bit))
		TRY(blit_flush_code(gpu));
	can_run_end |= gpu->device->bit;
	return HSA_STATUS_SUCCESS;
}
