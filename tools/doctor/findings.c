/* Keeps the doctor's findings, and shows them as text and as JSON. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tools/doctor/doctor.h"
#include "tools/report.h"

#define LEVEL_WIDTH 9

static const char *const level_names[] = { "ok", "note", "warning", "problem" };

static struct finding {
	enum level level;
	const char *topic;
	char *text;
	char *remedy; /* NULL if all is fine */
} *findings;
static size_t count;
static bool is_shown;

void findings_show_as_text(void)
{
	is_shown = true;
}

static void print_finding(FILE *stream, const struct finding *finding)
{
	fprintf(stream, "%-*s%s\n", LEVEL_WIDTH, level_names[finding->level], finding->text);
	if (finding->remedy)
		fprintf(stream, "%*s-> %s\n", LEVEL_WIDTH, "", finding->remedy);
	fflush(stream);
}

/* Each further line is a further sentence. */
static char *join_remedies(char *lines)
{
	if (!lines || !lines[0])
		return new_text(
			"Look for the driver's account with `sudo dmesg | grep -iE 'amdgpu|kfd'`");

	char *remedy = new_text("%s", strsep(&lines, "\n"));

	while (lines) {
		char *longer = new_text("%s. %s", remedy, strsep(&lines, "\n"));

		free(remedy);
		remedy = longer;
	}
	return remedy;
}

void find(enum level level, const char *topic, const char *format, ...)
{
	char text[4096], *lines = text;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	findings = resize(findings, count + 1, sizeof(*findings));

	struct finding *finding = &findings[count++];

	*finding = (struct finding){ level, topic, new_text("%s", strsep(&lines, "\n")), NULL };
	if (level != FINE)
		finding->remedy = join_remedies(lines);
	if (is_shown)
		print_finding(stdout, finding);
}

void find_failure(enum level level, const char *topic, const hsalite_failure *failure)
{
	find(level, topic, "%s\n%s", failure->problem, failure->remedy);
}

void findings_print(FILE *stream)
{
	for (size_t i = 0; i < count; i++)
		print_finding(stream, &findings[i]);
}

void findings_report(void)
{
	report_open_list("findings", NULL);
	for (const struct finding *finding = findings; finding < findings + count; finding++) {
		report_open_object(NULL, NULL);
		report_text("level", NULL, level_names[finding->level]);
		report_text("topic", NULL, finding->topic);
		report_text("text", NULL, finding->text);
		if (finding->remedy)
			report_text("remedy", NULL, finding->remedy);
		report_close();
	}
	report_close();
}

void findings_free(void)
{
	for (; count; count--) {
		free(findings[count - 1].text);
		free(findings[count - 1].remedy);
	}
	free(findings);
	findings = NULL;
}
