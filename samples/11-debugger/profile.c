/*
 * A sampling profiler: stops a kernel every millisecond, and counts where its waves are.
 * The kernel takes a buffer and a number, like the one in hot_loop.hip.
 *
 *	cc profile.c $(pkg-config --cflags --libs hsalite) -o profile
 *	./profile hot_loop.co hot_loop 1000000
 */
#include <hsalite/debug.h>
#include <hsalite/launch.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEMS 256
#define SAMPLES 800
#define MAX_LAUNCHES 1000
#define PERIOD_NS 1000000

/* Success is 0. */
static void check(hsa_status_t status)
{
	if (status) {
		fprintf(stderr, "profile: %s\n", hsalite_last_error());
		exit(1);
	}
}

/* Adds each wave to the count for its address in the file. Returns how many there were. */
static unsigned take_samples(hsalite_debug *session, unsigned *counts)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	hsalite_debug_place place = { .size = sizeof(place) };
	unsigned waves = 0;

	check(hsalite_debug_stop(session, NULL));
	for (; !hsalite_debug_wave_at(session, waves, &wave); waves++) {
		check(hsalite_debug_locate(session, wave.pc, &place));
		counts[place.in_file]++;
	}
	check(hsalite_debug_resume(session));
	return waves;
}

int main(int argc, char **argv)
{
	hsalite_launch_options options = { sizeof(options), .grid = { ITEMS }, .block = { ITEMS } };
	hsalite_debug_code code = { .size = sizeof(code) };
	hsalite_debug *session;
	hsalite_gpu *gpu;
	hsalite_module *module;
	hsalite_kernel *kernel;
	void *buffer;

	if (argc != 4) {
		fprintf(stderr, "usage: profile FILE KERNEL NUMBER\n");
		return 2;
	}
	uint32_t number = strtoul(argv[3], NULL, 0);
	hsalite_argument arguments[] = { { &buffer, sizeof(buffer) }, { &number, sizeof(number) } };

	check(hsalite_debug_attach(&session));
	check(hsalite_gpu_open(0, &gpu));
	check(hsalite_module_load_file(gpu, argv[1], &module));
	check(hsalite_module_find_kernel(module, argv[2], &kernel));
	check(hsalite_allocate(gpu, HSALITE_MEMORY_HOST, ITEMS * sizeof(uint32_t), &buffer));
	check(hsalite_debug_code_at(session, 0, &code));

	size_t end = code.address + code.length - code.load_delta;
	unsigned *counts = calloc(end, sizeof(*counts)), total = 0;

	if (!counts)
		return 1;

	/* A kernel that ends before there are enough samples is launched again. */
	hsa_status_t status = HSA_STATUS_SUCCESS;

	for (unsigned launches = 0; total < SAMPLES && launches < MAX_LAUNCHES; launches++) {
		check(status);
		check(hsalite_launch(kernel, &options, arguments, 2));
		while (total < SAMPLES &&
		       (status = hsalite_wait(gpu, PERIOD_NS)) == HSALITE_STATUS_TIMEOUT)
			total += take_samples(session, counts);
	}

	for (size_t address = 0; address < end; address++) {
		if (counts[address])
			printf("%6zx  %5.1f%%\n", address, 100.0 * counts[address] / total);
	}
	printf("%u samples\n", total);
	free(counts);
	hsalite_debug_detach(session);
	hsalite_gpu_close(gpu); /* which ends the kernel */
	return 0;
}
