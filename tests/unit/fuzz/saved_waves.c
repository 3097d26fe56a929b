/* The input is a queue's save area, which a wild store can reach. See inputs.h. */
#include "trap/saved_waves.h"

#include <stdlib.h>
#include <string.h>

#include "inputs.h"
#include "target.h"

#define HARDWARE_WORDS 16
#define TTMP_COUNT 16
#define SOME_PC UINT64_C(0x7f1234567890)

struct area {
	void *bytes;
	size_t size;
};

static bool holds(const struct area *area, const uint32_t *words, size_t count)
{
	return is_within(words, count * sizeof(*words), area->bytes, area->size);
}

static void check_places(const struct saved_wave *wave, const struct area *area)
{
	PROMISE(wave->lanes == 32 || wave->lanes == 64);
	PROMISE(holds(area, wave->vgprs, (size_t)wave->vgpr_count * wave->lanes));
	PROMISE(holds(area, wave->agprs, (size_t)wave->agpr_count * wave->lanes));
	PROMISE(holds(area, wave->sgprs, wave->sgpr_count));
	PROMISE(holds(area, wave->ttmps, TTMP_COUNT));
	PROMISE(holds(area, wave->m0, HARDWARE_WORDS + TTMP_COUNT));
	PROMISE(holds(area, wave->raw_pc, 2) && holds(area, wave->exec, 2));
	PROMISE(holds(area, wave->vcc, 2));
	PROMISE(is_within(wave->lds, wave->lds_size, area->bytes, area->size));
}

/* Does to the wave what a debugger does. */
static bool check_wave(const struct saved_wave *wave, void *area)
{
	check_places(wave, area);
	PROMISE(holds(area, saved_wave_debugger_words(wave), 2));
	PROMISE(saved_wave_is_stopped(wave) || saved_wave_trap_id(wave) == 0);
	PROMISE(saved_wave_get(wave, registers_of(wave)->ring_slot) < 1U << RING_SLOT_WIDTH);
	saved_wave_set_pc(wave, SOME_PC);
	PROMISE(saved_wave_pc(wave) == SOME_PC);
	saved_wave_release(wave);
	PROMISE(!saved_wave_is_stopped(wave) && saved_wave_pc(wave) == SOME_PC);
	return true;
}

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	if (size < 1 + sizeof(struct save_area_header))
		return false;

	uint32_t gpu = saving_gpus[bytes[0] % (sizeof(saving_gpus) / sizeof(saving_gpus[0]))];
	struct area area = { malloc(size - 1), size - 1 };

	PROMISE(area.bytes != NULL);
	memcpy(area.bytes, bytes + 1, area.size);

	bool is_accepted =
		saved_waves_visit(save_format_of(gpu), area.bytes, area.size, check_wave, &area);

	free(area.bytes);
	return is_accepted;
}
