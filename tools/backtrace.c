/* Prints a failed wave's frames on standard error. */
#include "tools/backtrace.h"

#include "tools/command.h"

/* Of a deep recursion, the two ends tell most. */
#define INNER_FRAMES 24
#define OUTER_FRAMES 8

static void print_line(hsalite_line line)
{
	print_escaped(stderr, line.path);
	fprintf(stderr, ":%u", line.number);
}

static void tell_frame(uint32_t index, const hsalite_frame *frame)
{
	fprintf(stderr, "hsalite:   #%u ", index);
	if (*frame->function)
		print_escaped(stderr, frame->function);
	else
		fprintf(stderr, "%#llx", (unsigned long long)frame->pc);
	if (frame->line.number) {
		fputs(" at ", stderr);
		print_line(frame->line);
	}
	fputs(frame->inlined_copy ? " (inlined)\n" : "\n", stderr);
}

static void tell_frames(const hsalite_backtrace *backtrace)
{
	for (uint32_t i = 0; i < backtrace->count; i++) {
		if (i == INNER_FRAMES && backtrace->count > INNER_FRAMES + OUTER_FRAMES) {
			i = backtrace->count - OUTER_FRAMES;
			tell("  ... %u more ...", i - INNER_FRAMES);
		}
		tell_frame(i, backtrace->frames[i]);
	}
	if (backtrace->cut_short)
		tell("  the backtrace ends here: %s", backtrace->cut_short);
}

void tell_backtrace(hsalite_stop_reason reason, const hsalite_backtrace *backtrace)
{
	if (backtrace->count > 1 || backtrace->cut_short)
		tell_frames(backtrace);

	/* The compiler gives some code no line, and then the call that it was inlined at will do.
	 */
	uint32_t index = backtrace->first_of_user;

	while (index + 1 < backtrace->count && !backtrace->frames[index]->line.number &&
	       backtrace->frames[index]->inlined_copy)
		index++;
	if (index >= backtrace->count || !backtrace->frames[index]->line.number)
		return;

	/* Any other exception lets the wave run on for a while. */
	bool is_exact = reason <= HSALITE_STOP_ABORT || reason == HSALITE_STOP_ILLEGAL_INSTRUCTION;

	fprintf(stderr, "hsalite: %s %s ", hsalite_stop_reason_text(reason),
		is_exact ? "at" : "at or before");
	print_line(backtrace->frames[index]->line);
	fputc('\n', stderr);
}
