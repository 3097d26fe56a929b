/* Keeps one record for each kind and place. Its lock is taken before that of the buffers. */
#include "check/findings.h"
#include "check/records.h"
#include "check/wording.h"
#include "isa/debug_trap.h"
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct known_finding {
	enum finding_kind kind;
	const struct program_kernel *kernel;
	const struct place *places[2]; /* in order, since a race is the same from both sides */
	struct record *record;	       /* NULL beyond the limit */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct records *records;
static void *known_findings;

static void reset_lock(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* The hooks of libc/ may want a lock that the caller has. */
static void map_records(void)
{
	char path[PATH_MAX + sizeof(RECORDS_FILE)];
	long address = -1;
	int fd;

	snprintf(path, sizeof(path), "%s" RECORDS_FILE, run_root());
	fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd >= 0 && ftruncate(fd, sizeof(*records)) == 0)
		address = syscall(SYS_mmap, NULL, sizeof(*records), PROT_READ | PROT_WRITE,
				  MAP_SHARED, fd, 0L);
	if (address == -1) {
		dprintf(STDERR_FILENO, "hsalite-sim: cannot keep findings in %s: %s.\n", path,
			strerror(errno));
		run_machine()->rule_was_broken = true;
	} else {
		records = (struct records *)address;
	}
	if (fd >= 0)
		close(fd);
	pthread_atfork(NULL, NULL, reset_lock);
}

static int compare_numbers(uintptr_t a, uintptr_t b)
{
	return (a > b) - (a < b);
}

/* An unrolled loop has many instructions, and one line. */
static int compare_places(const struct place *a, const struct place *b)
{
	const bool a_has_line = a && a->file, b_has_line = b && b->file;

	if (a == b || (!a_has_line && !b_has_line))
		return compare_numbers((uintptr_t)a, (uintptr_t)b);
	if (a_has_line != b_has_line)
		return a_has_line - b_has_line;
	return compare_numbers(a->line, b->line) ?: strcmp(a->file, b->file);
}

static int compare_findings(const void *first, const void *second)
{
	const struct known_finding *a = first, *b = second;
	int order = compare_numbers(a->kind, b->kind);

	if (!order)
		order = compare_numbers((uintptr_t)a->kernel, (uintptr_t)b->kernel);
	for (unsigned i = 0; i < 2 && !order; i++)
		order = compare_places(a->places[i], b->places[i]);
	return order;
}

static void render(char *to, size_t room, void (*print)(FILE *, const struct report *),
		   const struct report *report)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (stream) {
		print(stream, report);
		fclose(stream);
		snprintf(to, room, "%s", text);
	}
	free(text);
}

/* NULL beyond the limit. */
static struct record *add_record(const struct report *report)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, map_records);
	if (!records)
		return NULL;
	if (!finding_kinds[report->finding->kind].is_note)
		records->fails_the_run = true;

	const uint64_t index = records->taken++;

	if (index >= MOST_RECORDS)
		return NULL;
	struct record *record = &records->items[index];

	record->kind = report->finding->kind;
	render(record->summary, sizeof(record->summary), print_summary_line, report);
	render(record->members, sizeof(record->members), print_json_members, report);
	return record;
}

/* One write, so that the reports of different processes do not mix. */
static struct record *announce(struct report report)
{
	static char text[8 * RECORD_TEXT];
	struct buffer_facts buffer;

	if (report.finding->address && buffer_near(report.finding->address, &buffer))
		report.buffer = &buffer;

	struct record *record = add_record(&report);

	if (!records || (record && !run_machine()->only_json)) {
		render(text, sizeof(text), print_report, &report);
		dprintf(STDERR_FILENO, "%s", text);
	}
	return record;
}

static const struct place *place_of_site(const struct site *site)
{
	if (!site)
		return NULL;
	return site->kernel ? place_in_kernel(site->kernel, site->address)
			    : place_on_host((const void *)site->address);
}

void report_finding(const struct finding *finding, const char *format, ...)
{
	char message[RECORD_TEXT];
	const struct report report = { finding, message, place_of_site(&finding->site),
				       place_of_site(finding->other), NULL };
	const bool is_in_order = compare_places(report.place, report.other_place) <= 0;
	struct known_finding key = { .kind = finding->kind, .kernel = finding->site.kernel };
	const int saved = errno;

	key.places[!is_in_order] = report.place;
	key.places[is_in_order] = report.other_place;
	pthread_mutex_lock(&lock);

	struct known_finding **known = tfind(&key, &known_findings, compare_findings);

	if (!known) {
		va_list arguments;

		va_start(arguments, format);
		vsnprintf(message, sizeof(message), format, arguments);
		va_end(arguments);
		key.record = announce(report);
		if (finding->core && finding->wave)
			raise_debug_trap(finding->core, finding->wave);
		known = must(tsearch(memcpy(must(malloc(sizeof(key))), &key, sizeof(key)),
				     &known_findings, compare_findings));
	}
	if ((*known)->record)
		(*known)->record->count += finding->count ? finding->count : 1;
	pthread_mutex_unlock(&lock);
	errno = saved;
}

void record_end_of_run(bool is_rule, const char *message)
{
	const struct finding finding = { .kind = is_rule ? FINDING_BROKEN_RULE
							 : FINDING_CANNOT_RUN };
	struct record *record = add_record(&(struct report){ &finding, .message = message });

	if (record)
		record->count = 1;
}
