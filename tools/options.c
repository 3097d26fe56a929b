/* Reads a subcommand's options, and the numbers that people write in them. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/command.h"
#include "tools/streams.h"

#define MAX_OPTIONS 16
#define MAX_SECONDS 1e9

/* What getopt_long returns. */
enum {
	FOUND_OPERAND = 1,
	FOUND_HELP = 'h',
	FOUND_NO_VALUE = ':',
	FOUND_FIRST_TARGET = 256,
};

static void list_options(const struct option_target *targets, struct option *options)
{
	*options++ = (struct option){ "help", no_argument, NULL, FOUND_HELP };
	for (int i = 0; i < MAX_OPTIONS && targets[i].name; i++)
		options[i] = (struct option){ targets[i].name,
					      targets[i].value ? required_argument : no_argument,
					      NULL, FOUND_FIRST_TARGET + i };
}

static void set_option(const struct option_target *target)
{
	if (target->value)
		*target->value = optarg;
	else
		*target->flag = true;
}

size_t parse_options(const struct command *command, char **words,
		     const struct option_target *targets)
{
	struct option options[MAX_OPTIONS + 2] = { 0 };
	const char *letters = command->takes_program ? "+:h" : "-:h";
	size_t operands = 0;
	int count = 0, found;

	while (words[count])
		count++;
	list_options(targets, options);
	for (int at = optind; (found = getopt_long(count, words, letters, options, NULL)) != -1;
	     at = optind) {
		if (found >= FOUND_FIRST_TARGET) {
			set_option(&targets[found - FOUND_FIRST_TARGET]);
		} else if (found == FOUND_OPERAND) {
			words[operands++] = optarg;
		} else if (found == FOUND_HELP) {
			fputs(command->help, stdout);
			finish_standard_output();
			exit(EXIT_DONE);
		} else {
			quit(EXIT_USAGE, "%s %s. See `hsalite %s --help`", escape(words[at]).text,
			     found == FOUND_NO_VALUE ? "needs a value" : "is not an option",
			     command->name);
		}
	}
	while (optind < count)
		words[operands++] = words[optind++];
	words[operands] = NULL;
	return operands;
}

void parse_options_only(const struct command *command, char **words,
			const struct option_target *targets)
{
	if (parse_options(command, words, targets))
		quit(EXIT_USAGE, "%s takes only options, not \"%s\". See `hsalite %s --help`",
		     command->name, escape(words[0]).text, command->name);
}

bool read_number(const char **text, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, &end, strncasecmp(*text, "0x", 2) ? 10 : 16);
	*text = end;
	return errno == 0;
}

uint64_t parse_number(const char *what, const char *text, uint64_t least, uint64_t most)
{
	const char *rest = text;
	uint64_t number;

	if (!read_number(&rest, &number) || *rest || number < least || number > most)
		quit(EXIT_USAGE,
		     "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", what,
		     least, most, escape(text).text);
	return number;
}

/* The power of two that an ending such as "M" or "MiB" stands for, or -1. */
static int shift_of_unit(const char *unit)
{
	static const char letters[] = "KMG";

	if (!unit[0])
		return 0;

	const char *letter = strchr(letters, toupper((unsigned char)unit[0]));

	if (!letter || (unit[1] && strcasecmp(unit + 1, "iB") != 0))
		return -1;
	return 10 * (int)(letter - letters + 1);
}

uint64_t parse_size(const char *what, const char *text, uint64_t least, uint64_t most)
{
	const char *unit = text;
	uint64_t number = 0;
	int shift = read_number(&unit, &number) ? shift_of_unit(unit) : -1;

	if (shift < 0 || number > most >> shift || number << shift < least)
		quit(EXIT_USAGE,
		     "%s takes from %" PRIu64 " to %" PRIu64
		     " bytes, written like 4096 or 4K, not \"%s\"",
		     what, least, most, escape(text).text);
	return number << shift;
}

uint64_t parse_seconds_to_ns(const char *what, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "s") != 0) ||
	    !(seconds > 0 && seconds <= MAX_SECONDS))
		quit(EXIT_USAGE, "%s takes a time in seconds, such as 10 or 0.5, not \"%s\"", what,
		     escape(text).text);
	return (uint64_t)(seconds * 1e9);
}
