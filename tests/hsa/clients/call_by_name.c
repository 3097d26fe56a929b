/* Usage: call-by-name LIBRARY FUNCTION... Calls each twice, and prints the statuses it returns. */
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;

	if (!library) {
		fprintf(stderr, "cannot open the library: %s\n", argc > 1 ? dlerror() : "name one");
		return 1;
	}
	for (int i = 2; i < argc; i++) {
		hsa_status_t (*function)(void) = dlvsym(library, argv[i], "ROCR_1");

		if (!function) {
			fprintf(stderr, "%s\n", dlerror());
			return 1;
		}

		unsigned first = function();

		printf("%s %#x %#x\n", argv[i], first, function());
	}
	return 0;
}
