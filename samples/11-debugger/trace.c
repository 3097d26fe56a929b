/*
 * An instruction tracer: stops a kernel at its first instruction, and steps it to its end.
 * The kernel takes a buffer and a number, like the one in hot_loop.hip.
 *
 *	cc trace.c $(pkg-config --cflags --libs hsalite) -o trace
 *	./trace hot_loop.co hot_loop 3
 */
#include <hsalite/debug.h>
#include <hsalite/launch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEMS 32 /* one wave, on any GPU */

/* Success is 0. */
static void check(hsa_status_t status)
{
	if (status) {
		fprintf(stderr, "trace: %s\n", hsalite_last_error());
		exit(1);
	}
}

/* The instruction that the wave runs next: its address in the file, and its first word. */
static void show(hsalite_debug *session, uint64_t id)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	hsalite_debug_place place = { .size = sizeof(place) };
	uint32_t word;

	check(hsalite_debug_find_wave(session, id, &wave));
	check(hsalite_debug_locate(session, wave.pc, &place));
	check(hsalite_debug_read_memory(session, HSALITE_SPACE_GLOBAL, 0, 0, wave.pc, &word,
					sizeof(word)));
	printf("%6" PRIx64 "  %08" PRIX32 "  exec %016" PRIx64 "\n", place.in_file, word,
	       wave.exec);
	if (wave.reason >= HSALITE_STOP_ABORT) {
		fprintf(stderr, "trace: %s\n", hsalite_stop_reason_text(wave.reason));
		exit(1);
	}
}

int main(int argc, char **argv)
{
	hsalite_launch_options options = { sizeof(options), .grid = { ITEMS }, .block = { ITEMS } };
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug *session;
	hsalite_gpu *gpu;
	hsalite_module *module;
	hsalite_kernel *kernel;
	uint64_t breakpoint;
	void *buffer;

	if (argc != 4) {
		fprintf(stderr, "usage: trace FILE KERNEL NUMBER\n");
		return 2;
	}
	uint32_t number = strtoul(argv[3], NULL, 0);
	hsalite_argument arguments[] = { { &buffer, sizeof(buffer) }, { &number, sizeof(number) } };

	/* A breakpoint on a symbol waits for the code to be loaded. */
	check(hsalite_debug_attach(&session));
	check(hsalite_debug_break_at_symbol(session, argv[2], 0, &breakpoint));

	check(hsalite_gpu_open(0, &gpu));
	check(hsalite_module_load_file(gpu, argv[1], &module));
	check(hsalite_module_find_kernel(module, argv[2], &kernel));
	check(hsalite_allocate(gpu, HSALITE_MEMORY_HOST, ITEMS * sizeof(uint32_t), &buffer));
	check(hsalite_launch(kernel, &options, arguments, 2));

	/* Loading made an event too. */
	do
		check(hsalite_debug_wait(session, HSALITE_FOREVER, &event));
	while (event.kind == HSALITE_EVENT_CODE_LOADED);

	while (event.kind == HSALITE_EVENT_WAVE_STOPPED) {
		show(session, event.wave);
		check(hsalite_debug_step(session, event.wave, HSALITE_FOREVER, &event));
	}

	hsalite_debug_detach(session); /* which resumes */
	check(hsalite_wait(gpu, HSALITE_FOREVER));
	hsalite_gpu_close(gpu);
	return 0;
}
