/* Sums up the findings of a run, once the program has ended. */
#include "check/records.h"
#include "command/command.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct records *map_records(const char *root)
{
	char path[PATH_MAX + sizeof(RECORDS_FILE)];
	void *records = MAP_FAILED;
	int fd;

	snprintf(path, sizeof(path), "%s" RECORDS_FILE, root);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	if (lseek(fd, 0, SEEK_END) == sizeof(struct records))
		records = mmap(NULL, sizeof(struct records), PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	return records == MAP_FAILED ? NULL : records;
}

static bool is_complete(const struct record *record)
{
	return record->count && record->kind < FINDING_KINDS;
}

static bool ended_the_run(const struct record *record)
{
	return record->kind == FINDING_BROKEN_RULE || record->kind == FINDING_CANNOT_RUN;
}

static void print_summary(const struct record *first, const struct record *end)
{
	unsigned findings = 0, notes = 0, counted = 0;

	for (const struct record *record = first; record < end; record++) {
		if (is_complete(record)) {
			++*(finding_kinds[record->kind].is_note ? &notes : &findings);
			counted += !ended_the_run(record);
		}
	}
	if (!counted)
		return;
	fprintf(stderr, "hsalite-sim: %u finding%s", findings, findings == 1 ? "" : "s");
	if (notes)
		fprintf(stderr, " and %u note%s", notes, notes == 1 ? "" : "s");
	fputs(":\n", stderr);
	for (const struct record *record = first; record < end; record++)
		if (is_complete(record))
			fprintf(stderr, "  %" PRIu64 " time%s: %.*s\n", record->count,
				record->count == 1 ? "" : "s", RECORD_TEXT, record->summary);
}

bool findings_conclude(const char *root, FILE *json)
{
	const struct records *records = map_records(root);

	if (!records)
		return false;
	const uint64_t taken = records->taken;
	const struct record *end = records->items + (taken < MOST_RECORDS ? taken : MOST_RECORDS);

	for (const struct record *record = records->items; json && record < end; record++)
		if (is_complete(record))
			fprintf(json, "{%.*s\"count\":%" PRIu64 "}\n", (int)sizeof(record->members),
				record->members, record->count);
	if (!json || fileno(json) != STDERR_FILENO)
		print_summary(records->items, end);
	if (taken > MOST_RECORDS)
		fprintf(stderr,
			"hsalite-sim: %" PRIu64 " more places are left out, beyond the first %d.\n",
			taken - MOST_RECORDS, MOST_RECORDS);
	if (json && fflush(json) != 0)
		perror("hsalite-sim: cannot write the findings as JSON");
	return records->fails_the_run;
}
