/* Prints the log, and what ends a run. */
#include "report/report.h"

#include "check/findings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define LONGEST_REPORT 17408

__attribute__((format(printf, 4, 0))) static void compose(char text[LONGEST_REPORT], enum rule rule,
							  const char *advice, const char *format,
							  va_list arguments)
{
	char own[16384];

	vsnprintf(own, sizeof(own), format, arguments);
	if (rule == NO_RULE)
		snprintf(text, LONGEST_REPORT, "%s", own);
	else
		snprintf(text, LONGEST_REPORT, "rule %d (%s): %s. On real hardware %s.%s", rule,
			 rules[rule].title, own, rules[rule].hardware, advice);
}

/* One write, so that the lines of different threads and processes do not mix. */
__attribute__((format(printf, 3, 0))) static void log_line(enum rule rule, const char *advice,
							   const char *format, va_list arguments)
{
	char text[LONGEST_REPORT];
	int saved = errno;

	compose(text, rule, advice, format, arguments);
	dprintf(STDERR_FILENO, "sim: %s\n", text);
	errno = saved;
}

static bool is_waived(enum rule rule)
{
	return run_machine()->waived_rules >> rule & 1;
}

void begin_last_report(void)
{
	static atomic_flag reporting = ATOMIC_FLAG_INIT;
	static __thread bool is_the_reporter; /* a report can itself fail, for lack of memory */

	while (!is_the_reporter && atomic_flag_test_and_set(&reporting))
		pause();
	is_the_reporter = true;
	if (ftrylockfile(stdout) == 0)
		fflush(stdout);
}

void fail_the_run(void)
{
	run_machine()->rule_was_broken = true;
	_exit(EXIT_RULE_BROKEN);
}

__attribute__((format(printf, 3, 0))) static _Noreturn void
end_run(enum rule rule, const char *advice, const char *format, va_list arguments)
{
	char text[LONGEST_REPORT];

	begin_last_report();
	compose(text, rule, advice, format, arguments);
	if (!run_machine()->only_json)
		dprintf(STDERR_FILENO, "hsalite-sim: %s\n", text);
	record_end_of_run(rule != NO_RULE, text);
	fail_the_run();
}

void rule_broken(enum rule rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	end_run(rule, is_waived(rule) ? " The rule is waived, but nothing can follow this." : "",
		format, arguments);
	va_end(arguments);
}

void uphold_rule(enum rule rule, const char *format, ...)
{
	static atomic_bool logged[RULES];
	char advice[96];
	va_list arguments;

	va_start(arguments, format);
	if (!is_waived(rule)) {
		snprintf(advice, sizeof(advice), " " WAIVER_ADVICE ".", rules[rule].name);
		end_run(rule, advice, format, arguments);
	}
	if (run_machine()->log && !atomic_exchange(&logged[rule], true))
		log_line(rule, " The rule is waived.", format, arguments);
	va_end(arguments);
}

void explain(enum rule rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (run_machine()->log)
		log_line(rule, "", format, arguments);
	va_end(arguments);
}

int refuse(int error, enum rule rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (run_machine()->log)
		log_line(rule, "", format, arguments);
	va_end(arguments);
	return -error;
}

void *must(void *allocation)
{
	if (!allocation)
		rule_broken(NO_RULE, "the simulator is out of memory");
	return allocation;
}
