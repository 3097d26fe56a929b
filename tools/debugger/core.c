/* The prompt on a core file. */
#include "tools/debugger/debugger.h"

static void describe_core(void)
{
	hsalite_debug_core core = { .size = sizeof(core) };

	check(hsalite_debug_describe_core(debugger.session, &core));
	if (*core.program) {
		fputs("Core file of ", stdout);
		print_escaped(stdout, core.program);
		printf(", process %u\n", core.process);
	}

	char *report = new_text("%s", core.report), *rest = report;

	for (const char *line; (line = strsep(&rest, "\n"));)
		if (*line) {
			print_escaped(stdout, line);
			putchar('\n');
		}
	free(report);
	if (core.unread_queues)
		printf("The waves of %u of its %u queues are not in the file.\n",
		       core.unread_queues, core.queues);
}

/* The fatal stops come first. After a memory fault, it may be that no wave has stopped. */
static void announce_failure(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave;

	if (hsalite_debug_wait(debugger.session, 0, &event) != HSA_STATUS_SUCCESS ||
	    !find_wave(event.wave, &wave) || !announce_stop(&wave, false, false))
		announce_all_waves();
}

void debug_core_file(const char *path)
{
	hsalite_debug_code code = { .size = sizeof(code) };

	check(hsalite_debug_open_core(path, &debugger.session));
	if (hsalite_source_open(debugger.session, &debugger.source) != HSA_STATUS_SUCCESS)
		quit(EXIT_FAILED, "%s", hsalite_source_error());
	debugger.is_core = debugger.has_run = true;
	for (uint32_t i = 0;
	     hsalite_debug_code_at(debugger.session, i, &code) == HSA_STATUS_SUCCESS; i++)
		code_add(&code);
	describe_core();
	announce_failure();
	for (;;)
		take_commands();
}
