/* hsalite run: loads a file, launches one of its kernels, and saves the results. */
#include <hsalite/debug.h>

#include "tools/backtrace.h"
#include "tools/kernel_text.h"
#include "tools/request.h"
#include "tools/streams.h"

#define WATCHED_TURN_NS 2000000
#define PLAIN_TURN_NS 50000000

static const char help[] =
	"usage: hsalite run FILE KERNEL [OPTION]... [ARG]...\n"
	"Launches a kernel and waits for it. Standard output has what it prints, and then what is shown.\n"
	"FILE is a code object, an offload bundle, or a HIP program or library. KERNEL is the\n"
	"linker's name, or as much of a C++ name as tells it from the others. If several source\n"
	"files have a kernel of one name, KERNEL@2 is the second.\n"
	"\n"
	"  --device N           the GPU, as `hsalite info` counts them (0)\n"
	"  --grid X[,Y[,Z]]     work-items in all, not blocks (1)\n"
	"  --block X[,Y[,Z]]    work-items in a work-group (1)\n"
	"  --lds BYTES          LDS beyond the kernel's own: HIP's `extern __shared__` (0)\n"
	"  --stack BYTES        stack per lane for recursion and indirect calls (16K)\n"
	"  --timeout SECONDS    end the kernel, and fail, if it takes longer\n"
	"\n"
	"One ARG for each of the kernel's arguments:\n"
	"  i8: i16: i32: i64:   a signed integer, as in i32:-5\n"
	"  u8: u16: u32: u64:   an unsigned one, as in u64:0x10\n"
	"  f16: f32: f64:       a floating-point number, as in f32:1.5\n"
	"  bytes:HEX            a struct or a vector, byte by byte\n"
	"  null                 a null pointer\n"
	"  in:PATH              a buffer with the file's contents, or with the array of an .npy file\n"
	"  in:TYPE=LIST         a buffer with those numbers, as in in:f32=1,2,3\n"
	"  inout:PATH           the same, and saved to the file if the kernel succeeds\n"
	"  out:PATH:BYTES       a buffer of zeros, saved likewise\n"
	"  out:PATH:TYPE:SHAPE  the same in numbers, as in out:b.npy:f32:1000 for NumPy\n"
	"  show:TYPE:SHAPE      a buffer of zeros, printed afterwards, as in show:i32:16\n"
	"  show:TYPE=LIST       a buffer with those numbers, printed afterwards\n"
	"  lds:BYTES            an OpenCL __local array\n"
	"BYTES may end in K, M or G. TYPE is one of i8 to f64. SHAPE is a count, or ROWS,COLUMNS.\n"
	"\n"
	"An access past the end of a buffer fails the run. Compile with -g to be told the source\n"
	"line and the backtrace of a trap or fault.\n"
	"\n"
	"The exit status is 0 when done, 1 if it was refused or failed, and 2 for wrong usage.\n"
	"\n"
	"Example:\n"
	"  hsalite run add.co add --grid 1000 --block 64 in:a.bin in:b.bin out:sum.bin:4000 u32:1000\n"
	"  hsalite run add.co add --grid 3 --block 3 in:f32=1,2,3 in:b.npy show:f32:3 u32:3\n";

/* A run in debug mode, and the wave that it has to tell of if it fails. */
struct watcher {
	hsalite_debug *session; /* NULL for a plain run */
	hsalite_source *source;
	hsalite_debug_wave wave;
	hsalite_backtrace backtrace; /* with no frames if there is none */
	bool has_wave, has_fault;
};

/* Only a stopped queue has waves, and they are gone once the runtime has heard of a failure. */
static void note_wave(struct watcher *watcher, hsalite_stop_reason least)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	for (uint32_t i = 0;
	     !watcher->has_wave &&
	     hsalite_debug_wave_at(watcher->session, i, &wave) == HSA_STATUS_SUCCESS;
	     i++) {
		watcher->wave = wave;
		watcher->has_wave = wave.reason >= least;
		if (watcher->has_wave &&
		    hsalite_source_open(watcher->session, &watcher->source) == HSA_STATUS_SUCCESS)
			hsalite_source_backtrace(watcher->source, wave.id, &watcher->backtrace);
	}
}

/* Lets go of whatever has stopped, so that the runtime deals with it as it always does. */
static void take_events(struct watcher *watcher)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	bool is_stopped = false;

	while (hsalite_debug_wait(watcher->session, 0, &event) == HSA_STATUS_SUCCESS) {
		watcher->has_fault |= event.kind == HSALITE_EVENT_MEMORY_FAULT;
		is_stopped |= event.kind <= HSALITE_EVENT_MEMORY_FAULT;
	}
	if (is_stopped) {
		note_wave(watcher, HSALITE_STOP_ABORT);
		check(hsalite_debug_resume(watcher->session));
	}
}

/*
 * Neither the debugger's events nor the loss of text end a wait, so they are asked for in turn. A
 * kernel may end while its memory fault is still on the way to the runtime.
 */
static hsa_status_t wait_and_watch(hsalite_gpu *gpu, uint64_t deadline, struct watcher *watcher)
{
	uint64_t turn = watcher->session ? WATCHED_TURN_NS : PLAIN_TURN_NS;

	for (uint64_t now = now_ns(); now < deadline && !kernel_text_is_lost(); now = now_ns()) {
		hsa_status_t status =
			hsalite_wait(gpu, deadline - now < turn ? deadline - now : turn);

		if (status != HSA_STATUS_SUCCESS && status != HSALITE_STATUS_TIMEOUT)
			return status;
		if (watcher->session)
			take_events(watcher);
		if (status == HSA_STATUS_SUCCESS && !watcher->has_fault)
			return status;
	}
	if (watcher->session && !kernel_text_is_lost() &&
	    hsalite_debug_stop(watcher->session, NULL) == HSA_STATUS_SUCCESS)
		note_wave(watcher, HSALITE_STOP_NONE);
	return HSALITE_STATUS_TIMEOUT;
}

static void tell_failure(hsa_status_t status, const struct request *request, uint64_t deadline,
			 bool is_watched)
{
	const char *hint = ". On gfx1100 to gfx1103 a trap before Linux 6.5 looks the same, and so "
			   "does an illegal instruction unless the kernel is built with -g";

	if (status != HSALITE_STATUS_TIMEOUT) {
		hsalite_failure failure = library_failure();

		tell("%s", failure.message);
		arguments_explain(&request->arguments, &failure);
		if (request->has_dynamic_stack && (failure.cause == HSALITE_CAUSE_WAVE ||
						   failure.cause == HSALITE_CAUSE_MEMORY_FAULT))
			tell("kernel %s has recursion or indirect calls, so its stack may have overflowed. "
			     "Try a larger --stack; `hsalite debug` shows an overflow at each stop",
			     escape(request->kernel).text);
		return;
	}
	if (kernel_text_is_lost() && now_ns() < deadline) /* it is not late, only unheard */
		return;
	tell("ending kernel %s, which has not finished in %g s. Raise --timeout, or look for an "
	     "endless loop with `hsalite debug`%s",
	     escape(request->kernel).text, (double)request->timeout_ns / 1e9,
	     is_watched ? "" : hint);
}

static bool launch(hsalite_gpu *gpu, hsalite_kernel *kernel, const struct request *request)
{
	struct watcher watcher = { .backtrace.size = sizeof(watcher.backtrace) };

	/* An old driver refuses, and so does any under a debugger. That costs only the line. */
	if (request->lines && hsalite_debug_attach(&watcher.session) != HSA_STATUS_SUCCESS)
		watcher.session = NULL;

	uint64_t deadline = deadline_in(request->timeout_ns);

	kernel_text_set_deadline(deadline);

	hsa_status_t status = hsalite_launch(kernel, &request->options, request->arguments.values,
					     request->arguments.count);

	if (status == HSA_STATUS_SUCCESS)
		status = wait_and_watch(gpu, deadline, &watcher);
	if (now_ns() >= deadline)
		give_up_stalled_messages();
	if (status != HSA_STATUS_SUCCESS) {
		tell_failure(status, request, deadline, watcher.session);
		tell_backtrace(watcher.wave.reason, &watcher.backtrace);
	}
	hsalite_source_close(watcher.source);
	hsalite_debug_detach(watcher.session);
	return status == HSA_STATUS_SUCCESS && !kernel_text_is_lost();
}

static bool run_on(hsalite_gpu *gpu, struct request *request)
{
	kernel_text_start(gpu);

	hsalite_kernel *kernel = request_load_kernel(request, gpu);

	arguments_place(&request->arguments, gpu);
	if (!launch(gpu, kernel, request) ||
	    !arguments_check_margins(&request->arguments, request->kernel))
		return false;
	arguments_fetch(&request->arguments);
	return true;
}

static int run(char **words)
{
	struct request request = request_parse(&run_command, words);
	hsalite_gpu *gpu = request_open_gpu(&request);
	bool is_done = gpu && run_on(gpu, &request);

	hsalite_gpu_close(gpu);
	is_done &= kernel_text_check(request.kernel); /* destructors may print too */
	if (is_done) {
		arguments_show(&request.arguments);
		finish_standard_output();
		arguments_save(&request.arguments, request.timeout_ns);
	}
	request_free(&request);
	return is_done ? EXIT_DONE : EXIT_FAILED;
}

const struct command run_command = { "run", "launch a kernel from a file", help, run, false };
