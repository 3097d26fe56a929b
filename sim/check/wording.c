/* Every text is cut to a fixed length, which keeps a report within its record. */
#include "check/wording.h"
#include "report/text.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_TEXT 1000

static void print_cut(FILE *out, void (*print)(FILE *, const char *), const char *text)
{
	char cut[LONGEST_TEXT + sizeof("...")];

	snprintf(cut, sizeof(cut), "%.*s%s", LONGEST_TEXT, text,
		 strlen(text) > LONGEST_TEXT ? "..." : "");
	print(out, cut);
}

static const char *path_from_here(const char *path)
{
	char here[PATH_MAX];
	const size_t length = getcwd(here, sizeof(here)) ? strlen(here) : 0;

	if (length && !strncmp(path, here, length) && path[length] == '/')
		path += length + 1;
	return strncmp(path, "./", 2) ? path : path + 2;
}

static void print_place(FILE *out, const struct place *place)
{
	print_cut(out, print_plain, place->file ? path_from_here(place->file) : place->function);
	if (place->file)
		fprintf(out, ":%u", place->line);
	else
		fprintf(out, "+0x%" PRIx64, place->offset);
}

static void print_actor(FILE *out, const struct site *site)
{
	if (!site->kernel)
		fputs("the host", out);
	else if (site->lacks_thread)
		fputs("a thread", out);
	else
		fprintf(out, "thread (%u, %u, %u) of block (%u, %u, %u)", site->thread[0],
			site->thread[1], site->thread[2], site->block[0], site->block[1],
			site->block[2]);
}

static void print_kernel(FILE *out, const struct program_kernel *kernel)
{
	if (kernel) {
		fputs(" in ", out);
		print_cut(out, print_plain, kernel->name);
	}
}

static void print_call(FILE *out, const char *words, const struct host_call *call)
{
	fprintf(out, "%s by %s at ", words, call->function);
	print_place(out, place_on_host(users_return_address(call)));
}

static void print_buffer(FILE *out, const struct buffer_facts *buffer, uint64_t address)
{
	fprintf(out, "  This is offset %" PRId64 " of a buffer of %" PRIu64 " byte%s",
		(int64_t)(address - buffer->start), buffer->size, buffer->size == 1 ? "" : "s");
	print_call(out, ", allocated", &buffer->allocation);
	if (buffer->release.function)
		print_call(out, " and freed", &buffer->release);
	fputs(".\n", out);
}

static const char *advice_of(const struct finding *finding)
{
	return finding->advice ? finding->advice : finding_kinds[finding->kind].advice;
}

void print_report(FILE *out, const struct report *report)
{
	const struct finding *finding = report->finding;
	const struct kind_text *kind = &finding_kinds[finding->kind];

	fprintf(out, "hsalite-sim: %s%s", kind->is_note ? "note: " : "", kind->title);
	print_kernel(out, finding->site.kernel);
	fputs("\n  ", out);
	print_place(out, report->place);
	fputs(": ", out);
	print_actor(out, &finding->site);
	fputc(' ', out);
	print_cut(out, print_plain, report->message);
	fputs(".\n", out);
	if (finding->other) {
		fputs("  ", out);
		print_place(out, report->other_place);
		fprintf(out, ": %s ", finding->other_label);
		print_actor(out, finding->other);
		if (finding->other->kernel != finding->site.kernel)
			print_kernel(out, finding->other->kernel);
		fputs(".\n", out);
	}
	if (report->buffer)
		print_buffer(out, report->buffer, finding->address);
	if (advice_of(finding))
		fprintf(out, "  %s\n", advice_of(finding));
	if (!report->place->file)
		fputs("  The code has no source lines. To see them, compile it with -g.\n", out);
}

void print_summary_line(FILE *out, const struct report *report)
{
	fputs(finding_kinds[report->finding->kind].title, out);
	if (report->place) {
		fputs(" at ", out);
		print_place(out, report->place);
	}
	if (report->other_place) {
		fputs(" and ", out);
		print_place(out, report->other_place);
	}
	print_kernel(out, report->finding->site.kernel);
}

static void print_member(FILE *out, const char *key, const char *text)
{
	fprintf(out, "\"%s\":", key);
	print_cut(out, print_json_string, text);
	fputc(',', out);
}

static void print_json_site(FILE *out, const struct site *site, const struct place *place)
{
	if (site->kernel)
		print_member(out, "kernel", site->kernel->name);
	if (site->kernel && !site->lacks_thread)
		fprintf(out, "\"block\":[%u,%u,%u],\"thread\":[%u,%u,%u],", site->block[0],
			site->block[1], site->block[2], site->thread[0], site->thread[1],
			site->thread[2]);
	if (place->file) {
		print_member(out, "file", place->file);
		fprintf(out, "\"line\":%u,", place->line);
	}
	print_member(out, "function", place->function);
	fprintf(out, "\"offset\":%" PRIu64, place->offset);
}

static void print_json_call(FILE *out, const char *key, const struct host_call *call)
{
	fprintf(out, ",\"%s\":{", key);
	print_member(out, "by", call->function);
	print_json_site(out, &(struct site){ 0 }, place_on_host(users_return_address(call)));
	fputc('}', out);
}

void print_json_members(FILE *out, const struct report *report)
{
	const struct finding *finding = report->finding;
	const struct buffer_facts *buffer = report->buffer;

	print_member(out, "kind", finding_kinds[finding->kind].name);
	print_member(out, "title", finding_kinds[finding->kind].title);
	print_member(out, "message", report->message);
	if (report->place) {
		print_json_site(out, &finding->site, report->place);
		fputc(',', out);
	}
	if (finding->other) {
		fputs("\"other\":{", out);
		print_json_site(out, finding->other, report->other_place);
		fputs("},", out);
	}
	if (buffer) {
		fprintf(out, "\"buffer\":{\"size\":%" PRIu64 ",\"offset\":%" PRId64, buffer->size,
			(int64_t)(finding->address - buffer->start));
		print_json_call(out, "allocated", &buffer->allocation);
		if (buffer->release.function)
			print_json_call(out, "freed", &buffer->release);
		fputs("},", out);
	}
	if (advice_of(finding))
		print_member(out, "advice", advice_of(finding));
}
