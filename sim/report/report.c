/* The one place where the library prints. */
#include "report/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* One write, so that the lines of different threads and processes do not mix. */
__attribute__((format(printf, 4, 0))) static void
print(const char *prefix, enum rule rule, const char *advice, const char *format, va_list arguments)
{
	char text[16384];
	int saved = errno;

	vsnprintf(text, sizeof(text), format, arguments);
	if (rule == NO_RULE)
		dprintf(STDERR_FILENO, "%s: %s\n", prefix, text);
	else
		dprintf(STDERR_FILENO, "%s: rule %d (%s): %s. On real hardware %s.%s\n", prefix,
			rule, rules[rule].title, text, rules[rule].hardware, advice);
	errno = saved;
}

static bool is_waived(enum rule rule)
{
	return run_machine()->waived_rules >> rule & 1;
}

__attribute__((format(printf, 3, 0))) static _Noreturn void
end_run(enum rule rule, const char *advice, const char *format, va_list arguments)
{
	static atomic_flag reporting = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&reporting))
		pause();
	if (ftrylockfile(stdout) == 0)
		fflush(stdout);
	print("hsalite-sim", rule, advice, format, arguments);
	run_machine()->rule_was_broken = true;
	_exit(EXIT_RULE_BROKEN);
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
		print("sim", rule, " The rule is waived.", format, arguments);
	va_end(arguments);
}

void explain(enum rule rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (run_machine()->log)
		print("sim", rule, "", format, arguments);
	va_end(arguments);
}

int refuse(int error, enum rule rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (run_machine()->log)
		print("sim", rule, "", format, arguments);
	va_end(arguments);
	return -error;
}

void *must(void *allocation)
{
	if (!allocation)
		rule_broken(NO_RULE, "the simulator is out of memory");
	return allocation;
}
