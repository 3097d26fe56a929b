/* Launches an endless kernel, and exits without waiting for it when the test opens a pipe. */
#include <fcntl.h>
#include <hsalite/launch.h>

int main(int argc, char **argv)
{
	static hsalite_gpu *gpu; /* never closed, so kept where a leak checker finds it */
	hsalite_module *module;
	hsalite_kernel *kernel;

	if (argc != 2 || hsalite_gpu_open(0, &gpu) ||
	    hsalite_module_load_file(gpu, argv[1], &module) ||
	    hsalite_module_find_kernel(module, "spin", &kernel) ||
	    hsalite_launch(kernel, NULL, NULL, 0))
		return 1;
	return open("leave", O_RDONLY) >= 0 && open("leaving", O_WRONLY) >= 0 ? 3 : 1;
}
