/* A backtrace with variables: shows the stack of the lane that has the product 6 at a trap. */
#include <hsalite/source.h>

#include "../lesson.h"

#define ITEMS 4
#define STACK_BYTES 1024

static void check_source(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		errx(1, "%s", hsalite_source_error());
}

/* The frames are the wave's, and the variables in them are the lane's. */
static void show_stack(hsalite_source *source, uint64_t wave, uint32_t lane)
{
	hsalite_backtrace backtrace = { .size = sizeof(backtrace) };
	hsalite_value n = { .size = sizeof(n) };

	check_source(hsalite_source_backtrace(source, wave, &backtrace));
	for (uint32_t i = 0; i < backtrace.count; i++) {
		const hsalite_scope scope = { .wave = wave, .lane = lane, .frame = i };

		check_source(hsalite_source_evaluate(source, &scope, "n", 0, &n));
		printf("lane %u: n = %s in %s, line %u\n", lane, n.text,
		       backtrace.frames[i]->function, backtrace.frames[i]->line.number);
	}
}

int main(int argc, char **argv)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	hsalite_debug *session;
	hsalite_source *source;
	uint64_t met = 0;

	check(hsalite_debug_attach(&session));
	check_source(hsalite_source_open(session, &source));

	struct lesson lesson = open_lesson(argc, argv);
	uint32_t *out = allocate(lesson, ITEMS * sizeof(*out));
	hsalite_launch_options options = { sizeof(options), .grid = { ITEMS }, .block = { ITEMS },
					   .stack_size = STACK_BYTES };

	check(hsalite_launch(find_kernel(lesson, "factorial"), &options,
			     &(hsalite_argument){ &out, sizeof(out) }, 1));

	/* Each lane reaches the bottom at another depth, so the wave stops once for each. */
	for (int stops = 0; stops < ITEMS; stops++) {
		do
			check(hsalite_debug_wait(session, HSALITE_FOREVER, &event));
		while (event.kind != HSALITE_EVENT_WAVE_STOPPED);
		check(hsalite_debug_find_wave(session, event.wave, &wave));
		check_source(hsalite_source_test(source, &(hsalite_scope){ .wave = wave.id },
						 wave.exec, "product == 6", &met));
		if (met)
			show_stack(source, wave.id, (uint32_t)__builtin_ctzll(met));
		check(hsalite_debug_resume(session));
	}
	check(hsalite_wait(lesson.gpu, HSALITE_FOREVER));

	hsalite_source_close(source);
	hsalite_debug_detach(session);
	hsalite_gpu_close(lesson.gpu);
	return 0;
}
