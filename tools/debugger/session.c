/*
 * The debugger's life inside the program: it attaches before main(), waits for the GPU's events on
 * a thread of its own, and keeps the program from ending while the prompt is up.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "kfd/host_limits.h"
#include "tools/debugger/debugger.h"
#include "tools/debugger/launch.h"
#include "tools/gpus.h"
#include "tools/streams.h"

#define FAULT_REPORT_SECONDS 10

struct debugger debugger;

/* Recursive, because a failure under the prompt may call exit(). */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pid_t debugged_process;

/* Ctrl-C */

static void on_interrupt(int number)
{
	int saved_errno = errno;
	const uint64_t one = 1;

	/* A forked child has inherited the handler, and is to end as it would have. */
	if (getpid() != debugged_process || write(debugger.interrupts, &one, sizeof(one)) < 0) {
		signal(number, SIG_DFL);
		raise(number);
	}
	errno = saved_errno;
}

static void catch_interrupts(void)
{
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = on_interrupt, .sa_flags = SA_RESTART },
		  NULL);
}

bool take_interrupt(void)
{
	eventfd_t count;

	return eventfd_read(debugger.interrupts, &count) == 0;
}

/* The program's end */

static void wait_for_prompt(void)
{
	if (getpid() != debugged_process)
		return;
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
}

static char *fault_report;
static sem_t has_fault_report;

/* Only listens: whether the fault is handled stays the program's matter. */
static hsa_status_t keep_fault_report(const hsa_amd_event_t *event, void *unused)
{
	(void)unused;
	if (event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT && !fault_report) {
		fault_report = new_text("%s", hsalite_last_error());
		sem_post(&has_fault_report);
	}
	return HSA_STATUS_ERROR;
}

/*
 * A kernel whose last store faults still ends, and while the prompt holds the fault back the
 * program can finish none the wiser.
 */
_Noreturn static void fail_for_unnoticed_fault(void)
{
	struct timespec deadline = { .tv_sec = time(NULL) + FAULT_REPORT_SECONDS };

	if (sem_timedwait(&has_fault_report, &deadline) == 0)
		tell("%s", fault_report);
	tell("the program has exited with status 0 in spite of a memory fault");
	fflush(NULL);
	_exit(EXIT_FAILED);
}

/* The last exit handler to run. It keeps the lock, so that no prompt can follow. */
static void announce_exit(int status, void *unused)
{
	(void)unused;
	if (getpid() != debugged_process)
		return;
	pthread_mutex_lock(&lock);
	if (status == 0 && debugger.has_memory_fault)
		fail_for_unnoticed_fault();
	if (debugger.has_run)
		printf("[The program has exited with status %d]\n", status);
}

/* Events */

static void take_first_commands(void)
{
	if (is_interactive() && line_origin() == FROM_INPUT)
		puts("Set breakpoints with `break`, then type `run`. `help` lists the commands.");
	take_commands();
}

static void on_code(const hsalite_debug_code *loaded, bool is_loaded, void *unused)
{
	(void)unused;
	pthread_mutex_lock(&lock);
	if (is_loaded) {
		const struct code *code = code_add(loaded);

		if (code)
			points_add_code(code);
		/* Both go before whatever the program has installed up to now. */
		catch_interrupts();
		atexit(wait_for_prompt);
		if (!debugger.has_run)
			take_first_commands();
	} else {
		points_remove_code(loaded);
		code_remove(loaded->id);
	}
	pthread_mutex_unlock(&lock);
}

static void warn_unless_done(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS && status != HSALITE_STATUS_TIMEOUT)
		tell("%s", hsalite_last_error());
}

static void serve_interrupt(void)
{
	warn_unless_done(hsalite_debug_stop(debugger.session, NULL));
	scripts_abandon();
	puts("\nInterrupted.");
	announce_all_waves();
	take_commands();
	warn_unless_done(hsalite_debug_resume(debugger.session));
}

/* A resume restores every wave, so all the stops that are passed over share one. */
static void serve_events(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	bool has_stopped = false;
	hsa_status_t status;

	while ((status = hsalite_debug_wait(debugger.session, 0, &event)) == HSA_STATUS_SUCCESS) {
		if (event.kind == HSALITE_EVENT_CODE_LOADED ||
		    event.kind == HSALITE_EVENT_CODE_UNLOADED)
			continue;
		has_stopped = true;
		if (announce_event(&event)) {
			take_commands();
			break;
		}
	}
	warn_unless_done(status);
	if (has_stopped)
		warn_unless_done(hsalite_debug_resume(debugger.session));
}

static void *serve(void *unused)
{
	struct pollfd awaited[] = {
		{ .fd = debugger.interrupts, .events = POLLIN },
		{ .fd = hsalite_debug_descriptor(debugger.session), .events = POLLIN },
	};

	(void)unused;
	while (poll(awaited, COUNT_OF(awaited), -1) < 0 ||
	       !((awaited[0].revents | awaited[1].revents) & POLLNVAL)) {
		pthread_mutex_lock(&lock);
		if (take_interrupt())
			serve_interrupt();
		else
			serve_events();
		pthread_mutex_unlock(&lock);
	}
	tell("the program has closed the debugger's descriptors, and cannot be debugged any more");
	return NULL;
}

/* The thread takes Ctrl-C even if the program blocks it, and none of the program's signals. */
static void start_serving(void)
{
	sigset_t blocked, before;
	pthread_t thread;

	sigfillset(&blocked);
	sigdelset(&blocked, SIGINT);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);

	int error = pthread_create(&thread, NULL, serve, NULL);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		quit(EXIT_FAILED, "cannot start the debugger's thread: %s. %s", strerror(error),
		     remedy_for_threads());
}

static bool is_meant_for_this_process(void)
{
	const char *text = getenv(DEBUGGED_PROCESS_VARIABLE);
	uint64_t process;

	return text && read_number(&text, &process) && process == (uint64_t)getpid();
}

static void push_scripts(void)
{
	char *paths = new_text("%s", getenv(SCRIPTS_VARIABLE) ?: ""), *rest = paths;

	for (const char *path; (path = strsep(&rest, "\n")) && *path;) {
		const char *error = script_push_file(path);

		if (error)
			quit(EXIT_FAILED, CANNOT_READ_SCRIPT, escape(path).text, error);
	}
	free(paths);
}

__attribute__((constructor)) static void start(void)
{
	if (!is_meant_for_this_process())
		return;
	reserve_standard_descriptors();
	push_scripts();
	debugged_process = getpid();
	debugger.has_one_file = getenv(ONE_FILE_VARIABLE);
	debugger.interrupts = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (debugger.interrupts < 0)
		quit(EXIT_FAILED, "cannot make an eventfd: %s. %s", strerror(errno),
		     remedy_for_files(errno, "Allow that system call"));
	catch_interrupts();
	if (getenv(CORE_FILE_VARIABLE))
		debug_core_file(getenv(CORE_FILE_VARIABLE));
	if (hsalite_debug_attach(&debugger.session) != HSA_STATUS_SUCCESS) {
		tell("%s", hsalite_last_error());
		suggest_simulator();
		exit(EXIT_FAILED);
	}
	if (hsalite_source_open(debugger.session, &debugger.source) != HSA_STATUS_SUCCESS)
		quit(EXIT_FAILED, "%s", hsalite_source_error());
	sem_init(&has_fault_report, 0, 0);
	check(hsa_amd_register_system_event_handler(keep_fault_report, NULL));
	on_exit(announce_exit, NULL);
	hsalite_debug_on_code(debugger.session, on_code, NULL);

	/* With one file, the prompt waits until it is loaded, so that there is code to look at. */
	if (!debugger.has_one_file) {
		pthread_mutex_lock(&lock);
		take_first_commands();
		pthread_mutex_unlock(&lock);
	}
	start_serving();
}
