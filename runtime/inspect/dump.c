/* Decides whether a failure gets a core file, and under which name. */
#include "runtime/inspect/dump.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "kfd/debug.h"
#include "runtime/base/api.h"
#include "runtime/base/environment.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/inspect/debug_mode.h"
#include "runtime/queue/fault.h"

/* ROCr, amd_core_dump.cpp. */
#define KERNEL_PATTERN_FILE "/proc/sys/kernel/core_pattern"
#define KERNEL_PATTERN_SUFFIX ".gpu"
#define LAST_RESORT_PATTERN "gpucore.%p"

/* Set at hsa_init. The environment may change, so the texts are copies; "" for none. */
static struct {
	char own_pattern[PATH_MAX + 1]; /* HSALITE_CORE */
	char amd_pattern[PATH_MAX + 1]; /* HSA_COREDUMP_PATTERN */
	bool follows_ulimit;		/* unless HSA_DISABLE_COREDUMP_ON_EXCEPTION */
	bool is_lightweight;		/* HSA_ENABLE_LIGHTWEIGHT_COREDUMP */
} wishes;

/* The first failure is the cause of the others. Under the list of queues. */
static bool has_dumped;

/* What a letter after % stands for. Any other stands for nothing, as in ROCr and in Linux. */
static const char *expand_letter(char letter, char text[PATH_MAX])
{
	memset(text, 0, PATH_MAX);
	if (letter == '%')
		return "%";
	if (letter == 'p' || letter == 'i')
		snprintf(text, PATH_MAX, "%d", letter == 'p' ? getpid() : gettid());
	if (letter == 't')
		snprintf(text, PATH_MAX, "%lld", (long long)time(NULL));
	if (letter == 'h')
		gethostname(text, PATH_MAX - 1);
	if (letter == 'e' && readlink("/proc/self/exe", text, PATH_MAX - 1) > 0)
		return basename(text);
	return text;
}

static hsa_status_t expand_pattern(const char *pattern, char path[PATH_MAX])
{
	char text[PATH_MAX];
	size_t length = 0;

	path[0] = '\0';
	for (const char *rest = pattern; *rest; rest++) {
		const char itself[] = { *rest, '\0' };
		const char *part = *rest == '%' && rest[1] ? expand_letter(*++rest, text) : itself;

		length += (size_t)snprintf(path + length, PATH_MAX - length, "%s", part);
		if (length >= PATH_MAX)
			return fail(HSA_STATUS_ERROR_INVALID_FILE,
				    "its name is too long\nGive one of under %d bytes", PATH_MAX);
	}
	if (!length)
		return fail(HSA_STATUS_ERROR_INVALID_FILE,
			    "%s stands for no name\nWrite %%%% for a percent sign",
			    escape(pattern).text);
	return HSA_STATUS_SUCCESS;
}

/* A pattern that begins with a bar names a program, which ROCr starts, and we do not. */
static hsa_status_t name_as_amd(char path[PATH_MAX])
{
	char line[256] = "", with_suffix[sizeof(line) + sizeof(KERNEL_PATTERN_SUFFIX)];
	const char *pattern = wishes.amd_pattern;
	FILE *file = pattern[0] ? NULL : fopen(KERNEL_PATTERN_FILE, "re");

	if (file && fgets(line, sizeof(line), file) && line[0] != '\n') {
		line[strcspn(line, "\n")] = '\0';
		snprintf(with_suffix, sizeof(with_suffix), "%s" KERNEL_PATTERN_SUFFIX, line);
		pattern = with_suffix;
	}
	if (file)
		fclose(file);
	/* With an @, Linux sends its core files to a socket. */
	return expand_pattern(strchr("|@", pattern[0]) ? LAST_RESORT_PATTERN : pattern, path);
}

static uint64_t soft_limit(int resource)
{
	struct rlimit limit = { 0 };

	getrlimit(resource, &limit);
	return limit.rlim_cur;
}

/* ROCr writes none on the GPUs whose waves it cannot save. */
static bool would_amd_dump(const struct agent *gpu)
{
	return wishes.follows_ulimit && soft_limit(RLIMIT_CORE) && prctl(PR_GET_DUMPABLE) == 1 &&
	       !halted_waves_risk_reset(gpu->device->processor, kfd_debug_is_enabled());
}

/* Gives a sentence about the file, or returns false after a warning. */
static bool dump_once(const struct failure *failure, const struct agent *gpu,
		      const struct queue *failed, char *sentence, size_t size)
{
	struct dump dump = { .failure = failure,
			     .gpu = gpu,
			     .failed = failed,
			     .max_size = soft_limit(RLIMIT_FSIZE),
			     .lacks_allocations = wishes.is_lightweight };

	if (has_dumped)
		return false;
	has_dumped = true;
	if (!wishes.own_pattern[0])
		dump.max_size = min(dump.max_size, soft_limit(RLIMIT_CORE));

	hsa_status_t status = wishes.own_pattern[0] ? expand_pattern(wishes.own_pattern, dump.path)
						    : name_as_amd(dump.path);

	if (status != HSA_STATUS_SUCCESS || dump_write(&dump) != HSA_STATUS_SUCCESS) {
		failure_prefix(last_failure(),
			       "cannot write the core file %s: ", escape(dump.path).text);
		log_failure(HSALITE_LEVEL_WARNING, last_failure());
		return false;
	}
	snprintf(sentence, size, "`hsalite debug --core %s` shows the waves%s",
		 escape(dump.path).text,
		 dump.lacks_allocations ? ", but not the program's buffers" : "");
	return true;
}

static bool is_memory_fault(const struct failure *failure)
{
	return failure->facts.cause == HSALITE_CAUSE_MEMORY_FAULT ||
	       failure->facts.cause == HSALITE_CAUSE_CORRUPT_MEMORY;
}

/* A reader that has left a pipe, as `head` does, is no fault of the kernel. */
static bool is_trap(const struct failure *failure, const struct queue *queue)
{
	return failure->facts.cause == HSALITE_CAUSE_WAVE &&
	       (uint64_t)signal_load(queue->exceptions) != EXCEPTION_CLOSED_PIPE;
}

void dump_after_failure(struct failure *failure, const struct agent *gpu, struct queue *queue)
{
	bool is_asked_for = wishes.own_pattern[0];
	bool is_due = queue ? is_trap(failure, queue) && (is_asked_for || would_amd_dump(gpu))
			    : is_memory_fault(failure) && is_asked_for;
	char sentence[2 * sizeof(struct escaped)];

	if (is_due && dump_once(failure, gpu, queue, sentence, sizeof(sentence)))
		failure_add(failure, ". %s", sentence);
}

/* ROCr writes one for a memory fault only if the program does not handle that. */
static void dump_before_abort(void)
{
	char sentence[2 * sizeof(struct escaped)];

	for (size_t i = 0; gpu_at(i); i++) {
		const struct failure *fault = fault_of(gpu_at(i));

		if (!fault || !is_memory_fault(fault) || !would_amd_dump(gpu_at(i)))
			continue;
		lock_acquire(&queues_lock);
		if (dump_once(fault, gpu_at(i), NULL, sentence, sizeof(sentence)))
			log_message(HSALITE_LEVEL_ERROR, "%s", sentence);
		lock_release(&queues_lock);
	}
}

static bool needs_debug_mode(void)
{
	for (size_t i = 0; gpu_at(i); i++)
		if (gpu_at(i)->device->processor->runs_with_traps_off)
			return true;
	return false;
}

/* The failure may be hours away, so the user hears now of what would spoil its file. */
static void prepare_for_dump(void)
{
	char path[PATH_MAX];

	if (expand_pattern(wishes.own_pattern, path) || new_file_check(path)) {
		failure_prefix(last_failure(), "HSALITE_CORE=%s will not be written as it is: ",
			       escape(wishes.own_pattern).text);
		log_failure(HSALITE_LEVEL_WARNING, last_failure());
	}
	if (gpu_at(0) && kfd_has_cwsr() && debug_mode_hold() && needs_debug_mode())
		log_warning(
			"a core file will have no waves that have trapped, since this GPU needs "
			"debug mode for that: %s",
			kfd_error());
}

static void read_pattern(const char *name, char pattern[PATH_MAX + 1])
{
	const char *value = read_path(name);
	size_t length;

	value = value ? value + strspn(value, VALUE_PADDING) : "";
	for (length = strlen(value); length && strchr(VALUE_PADDING, value[length - 1]);)
		length--;
	snprintf(pattern, PATH_MAX + 1, "%.*s", (int)min(length, PATH_MAX), value);
}

static void read_wishes(void)
{
	read_pattern("HSALITE_CORE", wishes.own_pattern);
	read_pattern("HSA_COREDUMP_PATTERN", wishes.amd_pattern);
	wishes.follows_ulimit = !read_switch("HSA_DISABLE_COREDUMP_ON_EXCEPTION", false);
	wishes.is_lightweight = read_switch("HSA_ENABLE_LIGHTWEIGHT_COREDUMP", false);
	has_dumped = false;
	if (wishes.own_pattern[0])
		prepare_for_dump();
}

SUBSCRIBE(.runtime_started = read_wishes, .memory_stopping = debug_mode_let_go,
	  .aborting = dump_before_abort)
