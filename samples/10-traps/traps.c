/* Lets a wave trap twice, and decodes what the trap handler leaves in its ttmp registers. */
#include <hsalite/debug.h>

#include "../lesson.h"

#define BLOCK 128
#define GROUPS 4

#define BITS(word, high, low) ((word) >> (low) & ((1U << ((high) - (low) + 1)) - 1))

static hsalite_debug *session;

static uint32_t ttmp(uint64_t wave, uint32_t number)
{
	uint64_t value;

	check(hsalite_debug_read_register(session, wave, HSALITE_REGISTER_TTMP, number, 0, &value));
	return (uint32_t)value;
}

/* Only gfx12 has this register. */
static bool is_gfx12(uint64_t wave)
{
	uint64_t value;

	return hsalite_debug_read_register(session, wave, HSALITE_REGISTER_STATE_PRIV, 0, 0,
					   &value) == HSA_STATUS_SUCCESS;
}

/* ROCdbgapi expects this layout of any runtime's handler; see docs/internals/trap-abi.md. */
static void show_ttmps(uint64_t wave)
{
	uint32_t ttmp6 = ttmp(wave, 6), ttmp11 = ttmp(wave, 11);
	uint32_t group = ttmp(wave, 8), wave_in_group = BITS(ttmp11, 5, 0), pc_low = ttmp(wave, 7);

	if (is_gfx12(wave)) {
		group = ttmp(wave, 9);
		wave_in_group = BITS(ttmp(wave, 8), 29, 25);
		pc_low = ttmp(wave, 10);
	}

	uint64_t parked_pc = (uint64_t)BITS(ttmp11, 22, 7) << 32 | pc_low;
	hsalite_debug_place place = { .size = sizeof(place) };

	printf("  from the launch:  group %u, wave %u\n", group, wave_in_group);
	printf("  from the handler: stopped %u, trap id %u\n", BITS(ttmp6, 30, 30),
	       BITS(ttmp6, 28, 25));

	/* gfx942 and gfx10.3 do not park their waves, so this is no address there. */
	if (hsalite_debug_locate(session, parked_pc, &place) == HSA_STATUS_SUCCESS)
		printf("  parked PC:        stumble + %#" PRIx64 "\n", place.offset);
}

static void show_next_stop(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	do
		check(hsalite_debug_wait(session, HSALITE_FOREVER, &event));
	while (event.kind != HSALITE_EVENT_WAVE_STOPPED);
	check(hsalite_debug_find_wave(session, event.wave, &wave));
	printf("%s, with EXEC %#" PRIx64 "\n", hsalite_stop_reason_text(wave.reason), wave.exec);
	show_ttmps(wave.id);
}

int main(int argc, char **argv)
{
	/* Only a debugger sees a wave's registers, and gfx1102 takes traps only under one. */
	check(hsalite_debug_attach(&session));

	struct lesson lesson = open_lesson(argc, argv);

	launch(find_kernel(lesson, "stumble"), GROUPS * BLOCK, BLOCK,
	       allocate(lesson, sizeof(uint32_t)));

	show_next_stop();
	check(hsalite_debug_resume(session)); /* the wave goes on */
	show_next_stop();
	check(hsalite_debug_resume(session)); /* it stays halted, and the runtime is told */

	hsa_status_t status = hsalite_wait(lesson.gpu, HSALITE_FOREVER);

	printf("the wait ends %s\n", status == HSA_STATUS_ERROR_EXCEPTION
					     ? "in HSA_STATUS_ERROR_EXCEPTION"
					     : "otherwise");
	hsalite_debug_detach(session);
	hsalite_gpu_close(lesson.gpu);
	return 0;
}
