/* The core of a debugger: stops a kernel at a breakpoint, reads a register, and changes it. */
#include <hsalite/debug.h>

#include "../lesson.h"

#define ITEMS 4
#define RESULTS 8

/* A scalar register has one value. A vector register has one for each lane. */
static void show_v0(hsalite_debug *session, const hsalite_debug_wave *wave)
{
	printf("v0:");
	for (uint32_t lane = 0; lane < wave->lanes; lane++) {
		uint64_t value;

		if (!(wave->exec >> lane & 1))
			continue;
		check(hsalite_debug_read_register(session, wave->id, HSALITE_REGISTER_VGPR, 0, lane,
						  &value));
		printf(" %" PRIu64, value);
	}
	putchar('\n');
}

int main(int argc, char **argv)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	hsalite_debug *session;
	uint64_t breakpoint;

	/* The trap goes into the code when that is loaded. */
	check(hsalite_debug_attach(&session));
	check(hsalite_debug_break_at_symbol(session, "tenfold", 0, &breakpoint));

	struct lesson lesson = open_lesson(argc, argv);
	uint32_t *out = allocate(lesson, RESULTS * sizeof(*out));

	launch(find_kernel(lesson, "tenfold"), ITEMS, ITEMS, out);
	do
		check(hsalite_debug_wait(session, HSALITE_FOREVER, &event));
	while (event.kind != HSALITE_EVENT_WAVE_STOPPED);

	/* The queue is off the GPU now, and the wave is a record in its save area. */
	check(hsalite_debug_find_wave(session, event.wave, &wave));
	printf("%s, with EXEC %#" PRIx64 "\n", hsalite_stop_reason_text(wave.reason), wave.exec);
	show_v0(session, &wave);

	/* At a kernel's start v0 is threadIdx.x, so lane 2 will take itself for work-item 6. */
	check(hsalite_debug_write_register(session, wave.id, HSALITE_REGISTER_VGPR, 0, 2, 6));
	show_v0(session, &wave);

	check(hsalite_debug_resume(session));
	check(hsalite_wait(lesson.gpu, HSALITE_FOREVER));
	printf("out:");
	for (int i = 0; i < RESULTS; i++)
		printf(" %u", out[i]);
	putchar('\n');

	hsalite_debug_detach(session);
	hsalite_gpu_close(lesson.gpu);
	return 0;
}
