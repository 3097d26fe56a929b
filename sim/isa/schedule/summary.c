/* Both texts are built in memory first, so that those of two dispatches cannot mix. */
#include "isa/schedule/summary.h"
#include "isa/check/report.h"
#include "isa/decode/decode.h"
#include "isa/units.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void fail(const struct dispatch *dispatch, const char *message)
{
	const struct isa_queue *queue = dispatch->queue;

	queue->gpu->config.callbacks->broken_rule(queue->config.context, message);
}

/* NULL without memory. The caller frees it. */
static char *render(const struct dispatch *dispatch, void (*print)(FILE *, const struct dispatch *))
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return NULL;
	print(stream, dispatch);
	fclose(stream);
	return text;
}

static void print_counts(FILE *out, const uint64_t *counts)
{
	uint64_t by_unit[UNITS] = { 0 };
	const char *separator = "";

	fputs("\"opcodes\":{", out);
	for (unsigned row = 0; row < opcode_count; row++) {
		if (!counts[row])
			continue;
		fprintf(out, "%s\"%s\":%" PRIu64, separator, opcodes[row].name, counts[row]);
		by_unit[unit_of(opcodes[row].format)] += counts[row];
		separator = ",";
	}
	fputs("},\"units\":{", out);
	for (enum unit unit = 0; unit < UNITS; unit++)
		fprintf(out, "%s\"%s\":%" PRIu64, unit ? "," : "", unit_key(unit), by_unit[unit]);
	fputc('}', out);
}

static void print_statistics(FILE *out, const struct dispatch *dispatch)
{
	const struct kernel *kernel = &dispatch->kernel;

	fprintf(out,
		"{\"target\":\"%s\",\"doorbell\":%u,\"dispatch\":%" PRIu64 ",\"entry\":\"0x%" PRIx64
		"\",",
		dispatch->queue->gpu->target->name, dispatch->queue->config.doorbell_id,
		dispatch->launch.dispatch_id, kernel->entry);
	fprintf(out, "\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u],\"wave_size\":%u,", kernel->grid[0],
		kernel->grid[1], kernel->grid[2], kernel->group_size[0], kernel->group_size[1],
		kernel->group_size[2], kernel->lanes);
	fprintf(out, "\"waves\":%" PRIu64 ",\"instructions\":%" PRIu64 ",", dispatch->waves_started,
		atomic_load(&dispatch->executed));
	print_counts(out, dispatch->opcode_counts);
	observe_statistics(out, dispatch);
	fputs("}\n", out);
}

void write_statistics(const struct dispatch *dispatch)
{
	char *line = render(dispatch, print_statistics);
	const int file =
		open(core_options.stats_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	if (!line || file < 0 || write(file, line, strlen(line)) != (ssize_t)strlen(line)) {
		char message[512];

		snprintf(message, sizeof(message),
			 "cannot write statistics to %s: %s. Name another file.",
			 core_options.stats_path, strerror(errno));
		fail(dispatch, message);
	}
	if (file >= 0)
		close(file);
	free(line);
}

static const char *state_of(const struct wave *wave)
{
	if (is_halted(wave))
		return "halted";
	if (wave->gws_wait.ticket)
		return "waiting for GWS";
	return wave->status & STATUS_IN_BARRIER ? "at a barrier" : "running";
}

static void print_waves(FILE *out, const struct dispatch *dispatch)
{
	const uint64_t entry = dispatch->kernel.entry;
	const struct group *group;

	fprintf(out,
		"dispatch %" PRIu64 " on %s has not ended after %" PRIu64
		" instructions. Look for an endless loop, or raise --max-instructions. Its waves:",
		dispatch->launch.dispatch_id, dispatch->queue->gpu->target->name,
		core_options.max_instructions);
	TAILQ_FOREACH(group, &dispatch->resident, resident_link) {
		for (unsigned i = 0; group->started && i < group->wave_count; i++) {
			const struct wave *wave = group->waves[i];

			if (wave->ended)
				continue;
			fprintf(out,
				"\n  %s: %s, pc 0x%" PRIx64 " (entry%c0x%" PRIx64
				"), exec %0*" PRIx64,
				wave_name(&group->state, wave).text, state_of(wave), wave->pc,
				wave->pc < entry ? '-' : '+',
				wave->pc < entry ? entry - wave->pc : wave->pc - entry,
				wave->lanes / 4, active_lanes(wave));
		}
	}
}

void report_runaway(const struct dispatch *dispatch)
{
	char *text = render(dispatch, print_waves);

	fail(dispatch, text ? text : "a dispatch has run past --max-instructions.");
	free(text);
}
