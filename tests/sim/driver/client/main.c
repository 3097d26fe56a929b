/* raw-client SCENARIO [wrong]: runs one scenario, correctly or with its mistake. */
#include "client.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

bool wrong;

static struct {
	const char *name;
	void (*body)(void);
} scenarios[256];
static unsigned scenario_count;

void add_scenario(const char *name, void (*body)(void))
{
	if (scenario_count == sizeof(scenarios) / sizeof(*scenarios))
		give_up("too many scenarios");
	scenarios[scenario_count].name = name;
	scenarios[scenario_count++].body = body;
}

void give_up(const char *format, ...)
{
	va_list arguments;
	char text[512];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	fprintf(stderr, "client: %s\n", text);
	_exit(1);
}

void expect(uint64_t found, uint64_t wanted, const char *what)
{
	if (found != wanted)
		give_up("%s is %" PRIu64 ", not %" PRIu64, what, found, wanted);
}

double seconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	wrong = argc == 3 && strcmp(argv[2], "wrong") == 0;
	for (unsigned i = 0; argc == 2 + wrong && i < scenario_count; i++) {
		if (strcmp(scenarios[i].name, argv[1]) == 0) {
			open_driver();
			scenarios[i].body();
			return 0;
		}
	}
	fputs("usage: raw-client SCENARIO [wrong]\n", stderr);
	return 2;
}
