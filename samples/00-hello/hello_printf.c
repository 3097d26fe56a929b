/*
 * Launches the kernel of hello.hip through hsalite/launch.h, which also serves its printf.
 *
 *	cc hello_printf.c $(pkg-config --cflags --libs hsalite) -o hello_printf
 *	hsalite-cc hello.hip -o hello.co
 *	./hello_printf hello.co
 */
#include <hsalite/launch.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	hsalite_launch_options options = { .size = sizeof(options), .grid = { 4 }, .block = { 4 } };
	hsalite_gpu *gpu;
	hsalite_module *module;
	hsalite_kernel *kernel;

	if (argc != 2) {
		fprintf(stderr, "usage: hello_printf hello.co\n");
		return 2;
	}

	/* Success is 0, so the first call that fails ends the chain. */
	bool failed =
		hsalite_gpu_open(0, &gpu) || hsalite_module_load_file(gpu, argv[1], &module) ||
		hsalite_module_find_kernel(module, "hello", &kernel) ||
		hsalite_launch(kernel, &options, NULL, 0) || hsalite_wait(gpu, HSALITE_FOREVER);

	if (failed)
		fprintf(stderr, "hello_printf: %s\n", hsalite_last_error());
	hsalite_gpu_close(gpu);
	return failed;
}
