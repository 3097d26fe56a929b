/* plug-in-host LIBRARY WAY: calls spare.hip in a library whose HIP the program cannot see. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;

	if (!library) {
		fprintf(stderr, "cannot open the plug-in: %s\n", dlerror());
		return 2;
	}
	((void (*)(const char *))dlsym(library, "use_kernels"))(argv[2]);
	return 0;
}
