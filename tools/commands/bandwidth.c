/* hsalite bandwidth: times copies between the host and every GPU. */
#include <stdlib.h>
#include <string.h>

#include "tools/gpus.h"
#include "tools/report.h"

#define MAX_SIZE (UINT64_C(4) << 30)
#define PATIENCE_NS UINT64_C(60000000000)
#define COLUMN_WIDTH 10

static const char help[] =
	"usage: hsalite bandwidth [--size BYTES] [--repeat N] [--json]\n"
	"Measures copies between the host and each GPU, between GPUs and within each, and checks\n"
	"what arrives.\n"
	"\n"
	"  --size BYTES    of one copy; may end in K, M or G (64M; 4M on the simulator)\n"
	"  --repeat N      report the fastest of so many copies (5)\n"
	"  --json          write JSON\n"
	"\n"
	"Example:\n"
	"  hsalite bandwidth --size 256M\n";

/* The host's memory, or a GPU's. */
struct place {
	char name[COLUMN_WIDTH + 16];
	hsa_agent_t agent;
	hsa_amd_memory_pool_t pool;
	bool is_host;
};

struct trial {
	size_t size;
	uint64_t repeats;
	uint8_t *pattern, *arrived;
	hsa_signal_t done;
};

static void *allocate_at(const struct place *place, const struct place *peer, size_t size)
{
	void *address;

	if (hsa_amd_memory_pool_allocate(place->pool, size, 0, &address) != HSA_STATUS_SUCCESS)
		quit(EXIT_FAILED, "%s. Try a smaller --size", hsalite_last_error());
	if (peer != place && !peer->is_host)
		check(hsa_amd_agents_allow_access(1, &peer->agent, NULL, address));
	return address;
}

static bool can_copy(const struct place *from, const struct place *to)
{
	hsa_amd_memory_pool_link_info_t link;

	if (from->is_host || to->is_host)
		return from != to;
	return from == to ||
	       (find_link(from->agent, to->pool, &link) && find_link(to->agent, from->pool, &link));
}

static uint64_t time_copy(const struct trial *trial, const struct place *from, const void *source,
			  const struct place *to, void *target)
{
	hsa_signal_store_relaxed(trial->done, 1);

	uint64_t start = now_ns();

	check(hsa_amd_memory_async_copy(target, to->agent, source, from->agent, trial->size, 0,
					NULL, trial->done));
	while (hsa_signal_wait_scacquire(trial->done, HSA_SIGNAL_CONDITION_LT, 1, PATIENCE_NS,
					 HSA_WAIT_STATE_BLOCKED) >= 1)
		if (now_ns() - start >= PATIENCE_NS)
			quit(EXIT_FAILED, "a copy from %s to %s does not end. Run `hsalite doctor`",
			     from->name, to->name);
	return now_ns() - start;
}

/* In bytes per nanosecond, which is GB/s. */
static double measure(const struct trial *trial, const struct place *from, const struct place *to)
{
	void *source = allocate_at(from, to, trial->size),
	     *target = allocate_at(to, from, trial->size);
	uint64_t fastest = UINT64_MAX;

	/* A buffer may be reused, so the target is cleared of the last pair's pattern. */
	memset(trial->arrived, 0, trial->size);
	check(hsa_memory_copy(target, trial->arrived, trial->size));
	check(hsa_memory_copy(source, trial->pattern, trial->size));
	time_copy(trial, from, source, to, target); /* the first one also sets up a queue */
	for (uint64_t i = 0; i < trial->repeats; i++) {
		uint64_t time = time_copy(trial, from, source, to, target);

		fastest = time < fastest ? time : fastest;
	}
	check(hsa_memory_copy(trial->arrived, target, trial->size));
	if (memcmp(trial->arrived, trial->pattern, trial->size) != 0)
		quit(EXIT_FAILED,
		     "a copy from %s to %s has changed the data. Look for IOMMU or PCIe "
		     "errors with `sudo dmesg`",
		     from->name, to->name);
	check(hsa_amd_memory_pool_free(source));
	check(hsa_amd_memory_pool_free(target));
	return (double)trial->size / (double)fastest;
}

/* Place 0 is the host: of its sockets, the one nearest to the GPU at the other end. */
static struct place place_at(const struct gpu *gpus, size_t index, size_t other_end)
{
	const struct gpu *gpu = &gpus[index ? index - 1 : other_end ? other_end - 1 : 0];
	struct place place = { "host", gpu->cpu, gpu->host_memory, true };

	if (index) {
		place = (struct place){ .agent = gpu->agent, .pool = gpu->vram };
		snprintf(place.name, sizeof(place.name), "GPU %u", (unsigned)index - 1);
	}
	return place;
}

/* Prints a cell of the table, or adds an object to the JSON. */
static void report_copy(const struct trial *trial, const struct place *from, const struct place *to)
{
	if (!can_copy(from, to)) {
		report_words("%*s", COLUMN_WIDTH, "-");
		return;
	}

	double speed = measure(trial, from, to);

	report_words("%*.2f", COLUMN_WIDTH, speed);
	report_open_object(NULL, NULL);
	report_text("from", NULL, from->name);
	report_text("to", NULL, to->name);
	report_real("gb_per_second", speed);
	report_close();
}

static void report_matrix(const struct trial *trial, const struct gpu *gpus, size_t count)
{
	report_words("%-*s", COLUMN_WIDTH, "from \\ to");
	for (size_t column = 0; column <= count; column++)
		report_words("%*s", COLUMN_WIDTH, place_at(gpus, column, 0).name);
	report_words("\n");
	report_open_list("copies", NULL);
	for (size_t row = 0; row <= count; row++) {
		report_words("%-*s", COLUMN_WIDTH, place_at(gpus, row, 0).name);
		for (size_t column = 0; column <= count; column++) {
			struct place from = place_at(gpus, row, column),
				     to = place_at(gpus, column, row);

			report_copy(trial, &from, row == column ? &from : &to);
		}
		report_words("\n");
	}
	report_close();
}

static void run_trial(struct trial *trial, const struct gpu *gpus, size_t count, bool as_json)
{
	trial->pattern = allocate(trial->size, 1);
	trial->arrived = allocate(trial->size, 1);
	for (size_t i = 0; i < trial->size; i++)
		trial->pattern[i] = (uint8_t)(i % 251 + 1); /* a prime, so a shifted page shows */
	check(hsa_signal_create(0, 0, NULL, &trial->done));

	report_begin(as_json);
	report_flag("simulated", NULL, is_simulated());
	report_number("bytes", NULL, trial->size);
	if (is_simulated())
		report_line(
			"These figures are simulated: they time this CPU, and say nothing of a GPU.");
	report_line("GB/s for copies of %s", size_text(trial->size).text);
	report_matrix(trial, gpus, count);
	report_end();
	free(trial->pattern);
	free(trial->arrived);
}

static int bandwidth(char **words)
{
	const char *size = is_simulated() ? "4M" : "64M", *repeats = "5";
	bool as_json = false;
	const struct option_target options[] = {
		{ "size", .value = &size },
		{ "repeat", .value = &repeats },
		{ "json", .flag = &as_json },
		{ 0 },
	};
	size_t count;

	parse_options_only(&bandwidth_command, words, options);

	struct trial trial = { .size = parse_size("--size", size, 1, MAX_SIZE),
			       .repeats = parse_number("--repeat", repeats, 1, 1000000) };

	if (hsa_init() != HSA_STATUS_SUCCESS) { /* it has printed why */
		suggest_simulator();
		return EXIT_FAILED;
	}

	struct gpu *gpus = list_gpus(&count);

	if (!count)
		quit(EXIT_FAILED, "there is no GPU to measure. `hsalite info` says why");
	run_trial(&trial, gpus, count, as_json);
	free(gpus);
	hsa_shut_down();
	return EXIT_DONE;
}

const struct command bandwidth_command = { "bandwidth", "measure copies to and from each GPU", help,
					   bandwidth, false };
