/*
 * Fails every call that the library makes on each of its main paths, one trial for each, in two
 * ways. Either that one call fails, and the program repeats its step; or all calls of the kind fail
 * from then on, and the program shuts down and begins again. It needs two GPUs.
 *
 *   stress-failures [PATH...]
 */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hsalite/robustness/inject.h"
#include "hsalite/robustness/ledger.h"
#include "hsalite/robustness/paths.h"

#define GPUS 2

static const struct main_path {
	const char *name;
	void (*run)(void);
} paths[] = {
	{ "start", path_start },
	{ "agents", path_agents },
	{ "memory", path_memory },
	{ "signals", path_signals },
	{ "handlers", path_handlers },
	{ "queues", path_queues },
	{ "bad-packet", path_queue_error },
	{ "code", path_code },
	{ "legacy", path_legacy_code },
	{ "scratch", path_scratch },
	{ "copies", path_copies },
	{ "async", path_async_copies },
	{ "virtual", path_virtual_memory },
	{ "shared", path_shared_memory },
	{ "ipc-signal", path_shared_signals },
	{ "svm", path_svm },
	{ "batch", path_batch },
	{ "coop", path_cooperative_queue },
	{ "launch", path_launch },
	{ "buffered", path_buffered },
	{ "hostcall", path_hostcall },
	{ "debugger", path_debugger },
	{ "trap", path_trap },
	{ "timeline", path_timeline },
};

/* Shared with the trials. */
static struct {
	struct outcome {
		struct holdings while_open, kept;
		uint64_t answers;
	} usual;	 /* of the path without failures */
	size_t reported; /* trials in which a step failed; the library got round the other failures
			  */
} *shared;

struct references references;
static struct outcome outcome;
static bool is_injecting, gives_up, has_failed;
static jmp_buf way_out;

/* What the library has printed, and what the path has heard by other routes. */
static char heard[8192];
static pthread_mutex_t heard_lock = PTHREAD_MUTEX_INITIALIZER;

static void hear(const char *message, void *unused)
{
	(void)unused;
	pthread_mutex_lock(&heard_lock);
	snprintf(heard + strlen(heard), sizeof(heard) - strlen(heard), "%s\n", message);
	pthread_mutex_unlock(&heard_lock);
}

#define REPORTED ((hsa_status_t)0x7fff)

hsa_status_t report_failure(const char *message)
{
	if (message)
		hear(message, NULL);
	return REPORTED;
}

static bool gives_the_cause(const char *message)
{
	return strstr(message, strerror(inject_error())) ||
	       (inject_error() == ENOMEM &&
		(strstr(message, "out of memory") || strstr(message, "no memory")));
}

void step_failed(hsa_status_t status, const char *call)
{
	pthread_mutex_lock(&heard_lock);
	const char *message = status == REPORTED ? heard : hsalite_last_error();

	if (!inject_error() || has_failed)
		trial_fail("%s fails%s: %s", call, has_failed ? " again" : "", message);
	if (!gives_the_cause(message))
		trial_fail("%s does not say why it fails: \"%s\"", call, message);
	pthread_mutex_unlock(&heard_lock);
	has_failed = true;
	shared->reported++;
	if (gives_up)
		longjmp(way_out, 1);
}

void failures_begin(void)
{
	if (is_injecting)
		inject_start();
}

void note_answer(const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		outcome.answers = outcome.answers * 31 + ((const uint8_t *)bytes)[i];
}

static void close_runtime(void)
{
	hsalite_debug_detach(references.session);
	/* Waves that a detach has sent astray get a moment in which to fault. */
	if (references.session)
		hsalite_wait(references.gpu, 10 * POLL_NS);
	hsalite_gpu_close(references.gpu);
	if (references.is_initialised)
		MUST(hsa_shut_down());
	references = (struct references){ 0 };
	inject_stop();
	is_injecting = false;
	outcome.kept = ledger_holdings();
}

/*
 * The last hsa_shut_down sweeps up the driver's objects, so a leak of those must be seen before it.
 * The rest depends on what the library's threads are doing at the moment.
 */
static struct holdings lasting_holdings(void)
{
	struct holdings held = ledger_holdings();

	held.of[HEAP_BLOCK] = held.of[MAPPED_BYTE] = SIZE_MAX;
	held.of[DRIVER_EVENT] = held.of[THREAD] = SIZE_MAX;
	return held;
}

/*
 * The topology and an ISA; /dev/kfd, the render nodes and the timeline's file; the event page, the
 * doorbells, and the area in which the debugger's waves pass breakpoints.
 */
static void check_what_is_kept(void)
{
	const struct holdings by_design = { {
		[HEAP_BLOCK] = 2,
		[MAPPED_BYTE] = SIZE_MAX,
		[DESCRIPTOR] = 1 + GPUS + (getenv("HSALITE_TRACE") != NULL),
		[DRIVER_BUFFER] = 1 + GPUS,
	} };

	ledger_check(&by_design, "after shutting down");
}

static void run_without_failures(const void *argument)
{
	const struct main_path *path = argument;

	path->run();
	outcome.while_open = lasting_holdings();
	close_runtime();
	check_what_is_kept();
	shared->usual = outcome;
	path->run();
	close_runtime();
	ledger_check(&shared->usual.kept, "after a second round");
}

static void run_to_the_end(const struct main_path *path)
{
	outcome.answers = 0;
	path->run();
	if (outcome.answers != shared->usual.answers)
		trial_fail("the library gives wrong answers with no error");
	/* Getting round a failure may take things that the usual way does not. */
	if (has_failed)
		ledger_check(&shared->usual.while_open, "at the end of the path");
}

static void run_with_a_failure(const void *path)
{
	is_injecting = true;
	if (setjmp(way_out)) {
		close_runtime();
		ledger_check(&shared->usual.kept, "after giving up");
	}
	run_to_the_end(path);
	close_runtime();
	ledger_check(&shared->usual.kept, "after shutting down");
	_exit(EXIT_SUCCESS); /* a sanitizer's search for leaks would only repeat the ledger's */
}

/* Returns how many trials went wrong. */
static size_t sweep(const struct main_path *path, bool failures_last)
{
	size_t counts[CALL_KINDS + 1] = { 0 }, wrong = 0, total = 0;

	gives_up = failures_last;
	shared->reported = 0;
	inject_begin_sweep(failures_last);
	for (; !counts[CALL_KINDS]; total++) {
		if (!trial_passes(run_with_a_failure, path)) {
			inject_print_point();
			wrong++;
		}
		counts[inject_take_result()]++;
	}
	printf("%-10s %-8s %5zu %5zu %5zu %5zu %6zu %5zu %7zu %8zu %5zu\n", path->name,
	       failures_last ? "for good" : "once", counts[CALL_ALLOCATE], counts[CALL_MMAP],
	       counts[CALL_OPEN], counts[CALL_READ], counts[CALL_THREAD], counts[CALL_IOCTL],
	       counts[CALL_RELEASE], shared->reported, wrong);
	CHECK(total > 1 && (shared->reported > 0 || !failures_last));
	return wrong;
}

int main(int argc, char **argv)
{
	size_t wrong = 0, swept = 0;

	require_simulator();
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	CHECK(shared != MAP_FAILED);
	hsalite_set_message_sink(hear, NULL);
	puts("path       fails    alloc  mmap  open  read thread ioctl release reported wrong");
	for (const struct main_path *path = paths; path < paths + COUNT_OF(paths); path++) {
		if (!is_chosen(path->name, argv))
			continue;
		if (!trial_passes(run_without_failures, path))
			trial_fail("the path %s goes wrong without any failure", path->name);
		wrong += sweep(path, false);
		/* A sanitizer makes every trial five times dearer, and these meet no new call. */
		if (!under_sanitizer())
			wrong += sweep(path, true);
		swept++;
	}
	CHECK(swept >= (size_t)argc - 1);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
