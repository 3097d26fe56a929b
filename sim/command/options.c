/* The command line: turns options into a topology and the settings of a run. */
#include "command/command.h"
#include "report/rules.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TARGET "gfx1102"
#define DEFAULT_PATIENCE_MS 10000
#define MOST_SDMA_QUEUES 128 /* KFD_MAX_SDMA_QUEUES */
#define CARD_MACHINES "radeon-pro-vii, rx7600xt-x2-no-atomics, rx7900xtx-x5"
#define APU_MACHINES "strix-halo, radeon-780m-laptop, rx9070xt-and-ryzen"
#define LIST_WIDTH 80 /* no word starts beyond this column */
#define MOST_MIB (1ULL << 24)

static const char help[] =
	"usage: hsalite-sim [OPTION]... -- PROGRAM [ARG]...\n"
	"Runs a program, and its children, on simulated AMD GPUs.\n"
	"\n"
	"The machine (one " DEFAULT_TARGET " by default):\n"
	"  --gpu TARGET          add a GPU; may be repeated\n"
	"  --machine NAME|DIR    " CARD_MACHINES ",\n"
	"                        " APU_MACHINES ",\n"
	"                        or a copy of a machine's /sys/class/kfd/kfd/topology\n"
	"  --hive                xGMI links all the GPUs with each other\n"
	"  --no-pcie-atomics     the links from the GPUs to the host carry no atomics\n"
	"  --small-bar           the CPU cannot reach VRAM\n"
	"  --ram SIZE            the memory that Linux sees, such as 32G or 512M (the host's)\n"
	"  --carve-out SIZE      the memory that an APU's firmware keeps for its GPU\n"
	"  --ttm-limit SIZE      the most RAM that the driver may take, ttm.pages_limit (half)\n"
	"  --linux 6.1|6.12|7.3  the kernel whose driver is simulated (6.12)\n"
	"  --small-save-area     Linux 6.12 before its repair: gfx1151's save area is too small\n"
	"  --64k-pages           the host's pages have 64 KiB, as on some arm64 and POWER systems\n"
	"  --no-cwsr             the driver has cwsr_enable=0: no wave saving, no handler of its own\n"
	"  --no-svm              the kernel is built without shared virtual memory\n"
	"  --held-sdma N         another process holds N host-facing SDMA queues of each GPU\n"
	"  --deny WHAT           kfd=ERROR or renderN=ERROR: opening /dev/kfd, or the render node\n"
	"                        of GPU N (from 0), fails with ENOENT, EACCES or EPERM;\n"
	"                        gpuN: a device cgroup hides GPU N\n"
	"Finding mistakes:\n"
	"  --check               find bugs in kernels: bounds, freed and uninitialised memory, races\n"
	"  --json[=FILE]         give the findings as lines of JSON, in the file or in place of text\n"
	"  --chaos SEED          vary what the hardware may vary\n"
	"  --vary NAME           turn one variation on: early-fetch, late-index, stale-index,\n"
	"                        reorder, write-back, eintr, wakeups, junk, early-poll,\n"
	"                        repeat-scratch, late-tables\n"
	"  --patience MS         how long a wait may last that looks like a hang (10000)\n"
	"  --races               find races in LDS, and nothing else of --check\n"
	"  --waive RULE          run on past a broken rule, named as in its report; may be repeated\n"
	"  --max-instructions N  end a dispatch that runs longer, and show its waves\n"
	"Watching:\n"
	"  --log                 tell ioctls, doorbells, packets and signals on standard error\n"
	"  --trace[=GROUP[,WAVE]]  show the instructions of one wave (0,0) of every dispatch\n"
	"  --counters[=FILE]     count what each kernel and source line costs; FILE is a page of HTML\n"
	"  --stats FILE          write a line of JSON with those counts for each dispatch\n"
	"  --threads N           run waves on N threads; with 1 a dispatch repeats exactly\n"
	"  --skip-kernels        complete dispatches without running them, to time the host's side\n"
	"\n"
	"The exit status is the program's, but 125 after a finding or a broken rule, 2 for wrong\n"
	"usage, 126 if it cannot be run and 127 if it was not found.\n"
	"\n"
	"Example:\n"
	"  hsalite-sim --gpu gfx906 --log -- hsalite run hello.co hello\n"
	"\n";

struct word {
	const char *name;
	int value;
};

static const struct word kernels[] = {
	{ "6.1", LINUX_6_1 }, { "6.12", LINUX_6_12 }, { "7.3", LINUX_7_3 }, { 0 }
};
static const struct word errors[] = {
	{ "ENOENT", ENOENT }, { "EACCES", EACCES }, { "EPERM", EPERM }, { 0 }
};
static const struct word variations[] = {
	{ "early-fetch", VARY_EARLY_FETCH },
	{ "late-index", VARY_LATE_INDEX },
	{ "stale-index", VARY_STALE_INDEX | VARY_LATE_INDEX },
	{ "reorder", VARY_REORDER },
	{ "write-back", VARY_WRITE_BACK },
	{ "eintr", VARY_EINTR },
	{ "wakeups", VARY_WAKEUPS },
	{ "junk", VARY_JUNK },
	{ "early-poll", VARY_EARLY_POLL },
	{ "repeat-scratch", VARY_REPEAT_SCRATCH },
	{ "late-tables", VARY_LATE_TABLES },
	{ 0 },
};

/* What can only be applied once all options are known. */
struct request {
	struct topology *topology;
	struct machine *machine;
	const char *machine_name;
	bool hive, no_atomics, small_bar;
	uint64_t ram, carve_out, ttm_limit; /* 0 unless given */
	unsigned gpus_named;		    /* one more than the highest GPU in a --deny */
};

static bool is_plain(const struct target *target)
{
	return target->runs && !target->variant;
}

static bool is_variant(const struct target *target)
{
	return target->variant;
}

static bool is_only_listed(const struct target *target)
{
	return !target->runs;
}

static void print_targets(FILE *stream, const char *title, bool (*belongs)(const struct target *),
			  int width)
{
	int column = fprintf(stream, "%s", title);

	for (const struct target *target = targets; target->name; target++) {
		if (!belongs(target))
			continue;
		if (column > width)
			column = fprintf(stream, "\n%*s", (int)strlen(title), "");
		column += fprintf(stream, " %s", target_option(target));
	}
	fputc('\n', stream);
}

static int parse_word(const char *option, const char *text, const struct word *words)
{
	char choices[1024] = "";

	for (size_t length = 0; words->name; words++) {
		if (strcmp(words->name, text) == 0)
			return words->value;
		length += snprintf(choices + length, sizeof(choices) - length, " %s", words->name);
	}
	quit(EXIT_USAGE, "%s does not take '%s'; choose from%s", option, text, choices);
}

static uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((unsigned char)text[0]) || *end || errno || number < least || number > most)
		quit(EXIT_USAGE, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		     option, least, most, text);
	return number;
}

static uint64_t parse_size(const char *option, const char *text)
{
	char *unit;
	uint64_t number = strtoull(text, &unit, 10);
	uint64_t unit_mib = strcmp(unit, "G") == 0 ? 1024 : strcmp(unit, "M") == 0;

	if (!isdigit((unsigned char)text[0]) || !unit_mib || !number ||
	    number > MOST_MIB / unit_mib)
		quit(EXIT_USAGE, "%s takes a size from 1M to %lluG, such as 512M or 96G, not '%s'",
		     option, MOST_MIB / 1024, text);
	return number * unit_mib << 20;
}

static void add_gpu(struct topology *topology, const char *name)
{
	const struct target *target = target_named(name);

	if (!target) {
		fprintf(stderr, "hsalite-sim: there is no target '%s';", name);
		print_targets(stderr, " choose from", is_plain, INT_MAX);
		exit(EXIT_USAGE);
	}
	if (topology->gpu_count == MAX_GPUS)
		quit(EXIT_USAGE, "a machine has at most %d GPUs", MAX_GPUS);
	if (!topology->node_count)
		topology_add_cpu(topology);
	topology_add_gpu(topology, target);
}

static struct gpu *denied_gpu(struct request *request, const char *number)
{
	unsigned index = parse_number("the GPU of --deny", number, 0, MAX_GPUS - 1);

	if (index >= request->gpus_named)
		request->gpus_named = index + 1;
	return &request->machine->gpus[index];
}

static void deny(struct request *request, char *text)
{
	const char *what = strsep(&text, "=");

	if (text && strcmp(what, "kfd") == 0) {
		request->machine->kfd_error = parse_word("--deny", text, errors);
	} else if (text && strncmp(what, "render", 6) == 0) {
		denied_gpu(request, what + 6)->render_error = parse_word("--deny", text, errors);
	} else if (!text && strncmp(what, "gpu", 3) == 0) {
		struct gpu *gpu = denied_gpu(request, what + 3);

		gpu->hidden = true;
		gpu->render_error = EPERM;
	} else {
		quit(EXIT_USAGE, "--deny takes kfd=ERROR, renderN=ERROR or gpuN");
	}
}

/*
 * Some variations hide each other's mistakes, so a seed turns on three in four. Two hide nothing,
 * and are always on. The rest are left out: AMD's runtime 6.3 does not survive them, or they are
 * only suspected.
 */
static void choose_chaos(struct machine *machine, uint64_t seed)
{
	uint64_t bits = (seed + 1) * 0x9e3779b97f4a7c15;

	machine->cores.chaos = true;
	machine->cores.chaos_seed = seed;
	machine->variations |=
		VARY_JUNK | VARY_LATE_TABLES | ((bits >> 56 | bits >> 48) & (VARY_JUNK - 1));
}

static void waive(struct machine *machine, const char *name)
{
	struct word words[ISA_RULES + RULES] = { 0 }; /* NO_RULE leaves room for the end mark */
	int choice;

	for (int rule = 0; rule < ISA_RULES; rule++)
		words[rule] = (struct word){ isa_rule_name(rule), rule };
	for (int rule = NO_RULE + 1; rule < RULES; rule++)
		words[ISA_RULES + rule - 1] = (struct word){ rules[rule].name, ISA_RULES + rule };
	choice = parse_word("--waive", name, words);
	if (choice < ISA_RULES)
		machine->cores.waived_rules |= 1U << choice;
	else
		machine->waived_rules |= UINT64_C(1) << (choice - ISA_RULES);
}

static void choose_trace(struct isa_options *cores, char *text)
{
	cores->trace = true;
	if (text)
		cores->trace_group = parse_number("--trace", strsep(&text, ","), 0, UINT32_MAX);
	if (text)
		cores->trace_wave = parse_number("the wave of --trace", text, 0, 31);
}

/* Every process of the run appends to the file, from whichever directory it is in. */
static void start_stats(struct machine *machine, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0 || !realpath(path, machine->stats_path))
		quit(EXIT_USAGE, "cannot write statistics to %s: %s", path, strerror(errno));
	close(fd);
}

static FILE *json;

static void choose_json(struct machine *machine, const char *path)
{
	machine->only_json = !path;
	json = path ? fopen(path, "we") : stderr;
	if (!json)
		quit(EXIT_USAGE, "cannot write findings to %s: %s. Name another file", path,
		     strerror(errno));
}

FILE *options_json(void)
{
	return json;
}

/* The ending is asked for so that a slip of the hand cannot put the page over a source file. */
static void start_counters(struct machine *machine, const char *page)
{
	machine->counters = true;
	if (!page)
		return;
	const char *ending = strrchr(page, '.');

	if (!ending || strcasecmp(ending, ".html") != 0)
		quit(EXIT_USAGE,
		     "--counters writes a page, so give it a name that ends in .html, not '%s'",
		     page);

	const int fd = open(page, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_CLOEXEC, 0666);

	if (fd < 0 || !realpath(page, machine->counters_page))
		quit(EXIT_USAGE, "cannot write the report to %s: %s. Name another file", page,
		     strerror(errno));
	close(fd);
}

static const struct option options[] = {
	{ "gpu", required_argument, NULL, 'g' },
	{ "machine", required_argument, NULL, 'm' },
	{ "hive", no_argument, NULL, 'x' },
	{ "no-pcie-atomics", no_argument, NULL, 'a' },
	{ "small-bar", no_argument, NULL, 'b' },
	{ "ram", required_argument, NULL, 'R' },
	{ "carve-out", required_argument, NULL, 'C' },
	{ "ttm-limit", required_argument, NULL, 'T' },
	{ "small-save-area", no_argument, NULL, 'A' },
	{ "linux", required_argument, NULL, 'k' },
	{ "64k-pages", no_argument, NULL, 'P' },
	{ "no-cwsr", no_argument, NULL, 'w' },
	{ "no-svm", no_argument, NULL, 'S' },
	{ "held-sdma", required_argument, NULL, 'H' },
	{ "deny", required_argument, NULL, 'd' },
	{ "check", no_argument, NULL, 'K' },
	{ "json", optional_argument, NULL, 'J' },
	{ "chaos", required_argument, NULL, 'c' },
	{ "vary", required_argument, NULL, 'v' },
	{ "patience", required_argument, NULL, 'p' },
	{ "races", no_argument, NULL, 'r' },
	{ "waive", required_argument, NULL, 'W' },
	{ "max-instructions", required_argument, NULL, 'i' },
	{ "log", no_argument, NULL, 'l' },
	{ "trace", optional_argument, NULL, 't' },
	{ "counters", optional_argument, NULL, 'o' },
	{ "stats", required_argument, NULL, 's' },
	{ "threads", required_argument, NULL, 'j' },
	{ "skip-kernels", no_argument, NULL, 'n' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static void apply(struct request *request, int option, char *text)
{
	struct machine *machine = request->machine;

	switch (option) {
	case 'g':
		add_gpu(request->topology, text);
		break;
	case 'm':
		request->machine_name = text;
		break;
	case 'x':
		request->hive = true;
		break;
	case 'a':
		request->no_atomics = true;
		break;
	case 'b':
		request->small_bar = true;
		break;
	case 'R':
		request->ram = parse_size("--ram", text);
		break;
	case 'C':
		request->carve_out = parse_size("--carve-out", text);
		break;
	case 'T':
		request->ttm_limit = parse_size("--ttm-limit", text);
		break;
	case 'A':
		machine->small_save_area = true;
		break;
	case 'k':
		machine->kfd_minor = parse_word("--linux", text, kernels);
		break;
	case 'P':
		machine->large_pages = true;
		break;
	case 'w':
		machine->no_cwsr = true;
		break;
	case 'n':
		machine->skip_kernels = true;
		break;
	case 'S':
		machine->no_svm = true;
		break;
	case 'H':
		machine->held_sdma_queues = parse_number("--held-sdma", text, 0, MOST_SDMA_QUEUES);
		break;
	case 'd':
		deny(request, text);
		break;
	case 'K':
		machine->check = true;
		break;
	case 'J':
		choose_json(machine, text);
		break;
	case 'c':
		choose_chaos(machine, parse_number("--chaos", text, 0, UINT64_MAX));
		break;
	case 'v':
		machine->variations |= parse_word("--vary", text, variations);
		break;
	case 'p':
		machine->patience_ms = parse_number("--patience", text, 1, UINT32_MAX);
		break;
	case 'r':
		machine->races = true;
		break;
	case 'W':
		waive(machine, text);
		break;
	case 'i':
		machine->cores.max_instructions =
			parse_number("--max-instructions", text, 1, UINT64_MAX);
		break;
	case 'l':
		machine->log = true;
		break;
	case 't':
		choose_trace(&machine->cores, text);
		break;
	case 'o':
		start_counters(machine, text);
		break;
	case 's':
		start_stats(machine, text);
		break;
	case 'j':
		machine->cores.threads = parse_number("--threads", text, 1, 256);
		break;
	default:
		fputs(help, stdout);
		print_targets(stdout, "Targets:", is_plain, LIST_WIDTH);
		print_targets(stdout, "Other chips, of gfx942 and gfx1103:", is_variant,
			      LIST_WIDTH);
		print_targets(stdout,
			      "Listed in the topology, but running nothing:", is_only_listed,
			      LIST_WIDTH);
		exit(0);
	}
}

static void choose_machine(struct topology *topology, const char *name)
{
	if (topology->gpu_count)
		quit(EXIT_USAGE, "--machine and --gpu exclude each other; give one of them");
	if (topology_of_name(topology, name))
		return;
	if (access(name, F_OK) != 0)
		quit(EXIT_USAGE,
		     "'%s' is neither a directory nor one of " CARD_MACHINES ", " APU_MACHINES,
		     name);
	topology_of_directory(topology, name);
}

static void size_memory(const struct request *request)
{
	if (request->ram)
		topology_set_ram(request->topology, request->ram);
	if (request->ttm_limit)
		topology_set_ttm_limit(request->topology, request->ttm_limit);
	if (request->carve_out && !topology_set_carve_out(request->topology, request->carve_out))
		quit(EXIT_USAGE,
		     "--carve-out is for a Ryzen APU, and the machine has none; add one, as with --gpu gfx1151");
}

static void check_small_save_area(const struct machine *machine)
{
	if (machine->kfd_minor != LINUX_6_12)
		quit(EXIT_USAGE, "--small-save-area is a fault of Linux 6.12; leave out --linux");
	for (unsigned i = 0; i < machine->gpu_count; i++)
		if (machine->gpus[i].save_bytes < machine->gpus[i].full_save_bytes)
			return;
	quit(EXIT_USAGE,
	     "--small-save-area is for a gfx1151 whose topology states no cwsr_size, and the machine has none; give --gpu gfx1151");
}

static void build_machine(const struct request *request)
{
	struct topology *topology = request->topology;

	if (request->machine_name)
		choose_machine(topology, request->machine_name);
	else if (!topology->gpu_count)
		add_gpu(topology, DEFAULT_TARGET);
	if (request->gpus_named > topology->gpu_count)
		quit(EXIT_USAGE, "--deny names GPU %u, but the machine's GPUs are 0 to %u",
		     request->gpus_named - 1, topology->gpu_count - 1);
	topology_link(topology);
	if (request->hive && !topology_join_hive(topology))
		exit(EXIT_USAGE);
	if (request->small_bar)
		topology_shrink_bars(topology);
	if (request->no_atomics)
		topology_drop_atomics(topology);
	if (request->machine->no_svm)
		topology_drop_svm(topology);
	if (request->machine->kfd_minor == LINUX_6_1)
		topology_age_to_linux_6_1(topology);
	if (request->machine->kfd_minor == LINUX_7_3)
		topology_advance_to_linux_7_3(topology);
	size_memory(request);
	topology_finish(topology, request->machine);
	if (request->machine->small_save_area)
		check_small_save_area(request->machine);
}

char **options_parse(int argc, char **argv, struct topology *topology, struct machine *machine)
{
	struct request request = { .topology = topology, .machine = machine };
	int option;

	machine->kfd_minor = LINUX_6_12;
	machine->patience_ms = DEFAULT_PATIENCE_MS;
	opterr = 0;
	for (int at = optind; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;
	     at = optind) {
		if (option == '?' || option == ':')
			quit(EXIT_USAGE, "%s %s; see hsalite-sim --help", argv[at],
			     option == ':' ? "needs a value" : "is not an option");
		apply(&request, option, optarg);
	}
	if (optind == argc)
		quit(EXIT_USAGE, "no program to run; see hsalite-sim --help");
	build_machine(&request);
	return argv + optind;
}
