/*
 * Runs the kernel "seed" of a code object, and saves what the runtime's parsers are given: its
 * printf stream, or its save area when it traps. The linker's --wrap sends their calls here.
 * Usage: fuzz-capture CODE_OBJECT SEED_FILE
 */
#include <hsalite/debug.h>
#include <hsalite/launch.h>
#include <stdio.h>
#include <string.h>

#include "inputs.h"
#include "runtime/hostcall/buffered.h"
#include "runtime/hostcall/printf.h"
#include "trap/saved_waves.h"

#define WRAPPED(function) __typeof__(function) __real_##function, __wrap_##function

WRAPPED(printer_take_fragment);
WRAPPED(buffered_print_records);
WRAPPED(saved_waves_visit);

static FILE *seed;

bool __wrap_printer_take_fragment(struct printer *printer, const uint64_t words[HOSTCALL_WORDS],
				  uint64_t *answer)
{
	if (ftell(seed) == 0)
		fputc(INPUT_HOSTCALLS, seed);
	fwrite(words, sizeof(*words), HOSTCALL_WORDS, seed);
	return __real_printer_take_fragment(printer, words, answer);
}

hsa_status_t __wrap_buffered_print_records(hsalite_services *services,
					   const struct metadata *formats, const char *records,
					   size_t used)
{
	fputc(INPUT_BUFFER, seed);
	for (size_t i = 0; i < formats->printf_format_count; i++)
		fwrite(formats->printf_formats[i], strlen(formats->printf_formats[i]) + 1, 1, seed);
	fputc('\0', seed);
	fwrite(records, used, 1, seed);
	return __real_buffered_print_records(services, formats, records, used);
}

/* Leaves out the unused part of the control stack, which is most of the area. */
static void write_save_area(const struct save_format *format, const char *area)
{
	struct save_area_header header = *(const struct save_area_header *)area;
	const char *stack = area + header.stack_offset;
	int gpu = 0;

	while (save_format_of(saving_gpus[gpu]) != format)
		gpu++;
	header.stack_offset = sizeof(header);
	header.data_end = header.stack_offset + header.stack_size + header.data_size;
	fputc(gpu, seed);
	fwrite(&header, sizeof(header), 1, seed);
	fwrite(stack, header.stack_size + header.data_size, 1, seed);
}

bool __wrap_saved_waves_visit(const struct save_format *format, void *part, size_t size,
			      saved_wave_visitor *visit, void *context)
{
	if (ftell(seed) == 0 && ((const struct save_area_header *)part)->data_size != 0)
		write_save_area(format, part);
	return __real_saved_waves_visit(format, part, size, visit, context);
}

/* The resume passes the trap on to the runtime, which may then write a core file. */
static void pass_on_a_stop(hsalite_debug *session)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	while (!hsalite_debug_wait(session, HSALITE_FOREVER, &event) &&
	       event.kind != HSALITE_EVENT_WAVE_STOPPED)
		continue;
	hsalite_debug_resume(session);
}

/* A work-group of two waves, or of three, so that they share their LDS. */
static bool run(const char *path)
{
	hsalite_launch_options options = { sizeof(options), .grid = { 65 }, .block = { 65 } };
	hsalite_gpu *gpu = NULL;
	hsalite_module *module;
	hsalite_kernel *kernel;
	hsalite_debug *session = NULL;
	/* On some GPUs, the waves of a trap are read only for a debugger. */
	bool is_launched = !(strstr(basename(path), "trap") && hsalite_debug_attach(&session)) &&
			   !hsalite_gpu_open(0, &gpu) &&
			   !hsalite_module_load_file(gpu, path, &module) &&
			   !hsalite_module_find_kernel(module, "seed", &kernel) &&
			   !hsalite_launch(kernel, &options, NULL, 0);

	if (is_launched && session)
		pass_on_a_stop(session);
	if (is_launched)
		hsalite_wait(gpu, HSALITE_FOREVER);
	else
		fprintf(stderr, "fuzz-capture: %s\n", hsalite_last_error());
	hsalite_gpu_close(gpu);
	hsalite_debug_detach(session);
	return is_launched;
}

int main(int argc, char **argv)
{
	seed = argc == 3 ? fopen(argv[2], "wb") : NULL;
	if (!seed) {
		fprintf(stderr,
			"fuzz-capture: give a code object, and a file that can be written\n");
		return 2;
	}

	bool has_seed = run(argv[1]) && ftell(seed) > 0;

	if (fclose(seed) == 0 && has_seed)
		return 0;
	fprintf(stderr, "fuzz-capture: %s has given no seed\n", argv[1]);
	return 1;
}
