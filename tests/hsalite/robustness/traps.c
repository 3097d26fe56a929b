/*
 * What becomes of a trap or a fault where the driver does less than usual, or is slow; and what the
 * runtime asks of the driver meanwhile. The numbers are from Linux, uapi/linux/kfd_ioctl.h.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "hsalite/robustness/work.h"

enum {
	UPDATE_QUEUE = 0x07,
	WAIT_EVENTS = 0x0c,
	RUNTIME_ENABLE = 0x25,
};

static atomic_bool refuses_runtime_enable, delays_events;
static atomic_uint updates, delays;
static hsa_signal_t completion, is_reported;

static bool has_cwsr(void)
{
	return !getenv("HSALITE_TEST_NO_CWSR");
}

/* This comes before the simulator's in the search for the symbol. */
int ioctl(int fd, unsigned long request, ...)
{
	int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
	unsigned command = _IOC_TYPE(request) == 'K' ? _IOC_NR(request) : 0;
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (command == RUNTIME_ENABLE && refuses_runtime_enable) {
		errno = ETIMEDOUT; /* as when the MES firmware does not answer */
		return -1;
	}
	updates += command == UPDATE_QUEUE;
	/* Unlike the simulator, the driver then waits for the queue's waves to end. */
	if (command == UPDATE_QUEUE && !has_cwsr() && completion.handle)
		wait_for(completion, 0);

	int result = next(fd, request, argument);

	if (command == WAIT_EVENTS && delays_events && gettid() != getpid()) {
		delays++;
		usleep(300000);
	}
	return result;
}

static void launch_trap(hsalite_gpu *gpu)
{
	MUST(hsalite_launch(load_kernel(gpu, "plain", "trap"), NULL, NULL, 0));
	CHECK(hsalite_wait(gpu, HSALITE_FOREVER) == HSA_STATUS_ERROR_EXCEPTION);
	CHECK(strstr(hsalite_last_error(), "kernel trap failed"));
	CHECK(strstr(hsalite_last_error(), "a wave trapped"));
}

static void launch_squares(hsalite_gpu *gpu)
{
	struct work work = new_work(gpu, 7);

	MUST(launch_work(load_kernel(gpu, "plain", "square"), work));
	MUST(hsalite_wait(gpu, HSALITE_FOREVER));
	CHECK(is_done(work));
}

/* Each new queue gets the doorbell of the one that failed. */
static void work_and_traps_alternate(const void *must_refuse)
{
	hsalite_gpu *gpu;

	refuses_runtime_enable = must_refuse;
	MUST(hsalite_gpu_open(0, &gpu));
	for (int round = 0; round < 3; round++) {
		launch_squares(gpu);
		if (!(must_refuse && has_traps_off()))
			launch_trap(gpu);
	}
	hsalite_gpu_close(gpu);
}

static void only_the_guilty_queue_fails(const void *must_refuse)
{
	hsalite_gpu *before, *guilty, *after;

	refuses_runtime_enable = must_refuse && !has_traps_off();
	MUST(hsalite_gpu_open(0, &before));
	MUST(hsalite_gpu_open(0, &guilty));
	MUST(hsalite_gpu_open(0, &after));
	launch_squares(before);
	launch_squares(guilty);
	launch_squares(after);
	launch_trap(guilty);
	launch_squares(before);
	launch_squares(after);
	hsalite_gpu_close(after);
	hsalite_gpu_close(guilty);
	hsalite_gpu_close(before);
}

static void note_report(hsa_status_t status, hsa_queue_t *queue, void *unused)
{
	(void)queue, (void)unused;
	CHECK(status == HSA_STATUS_ERROR_EXCEPTION);
	CHECK(strstr(hsalite_last_error(), "kernel trap"));
	hsa_signal_store_screlease(is_reported, 1);
}

static void check_is_still_running(const char *message, void *unused)
{
	(void)message, (void)unused;
	usleep(50000);
	CHECK(hsa_signal_load_scacquire(completion) == 1);
}

/*
 * The driver resets the GPU if it cannot take a queue off. With traps off a halted wave can cause
 * that, and without CWSR any wave that does not end.
 */
static void reporting_risks_no_reset(const void *unused)
{
	struct gpu *gpu = gpu_open(0);
	hsa_executable_t executable = gpu_load_path(gpu, code_path("plain").text);
	hsa_kernel_dispatch_packet_t packet =
		gpu_dispatch_packet(gpu, find_kernel(gpu, executable, "trap"), NULL, 0, 1, 1);
	hsa_queue_t *queue;

	(void)unused;
	packet.completion_signal = completion = gpu_signal(gpu, 1);
	is_reported = gpu_signal(gpu, 0);
	MUST(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, note_report, NULL, 0, 0,
			      &queue));
	hsalite_set_message_sink(check_is_still_running, NULL);
	submit(queue, &packet);
	wait_for(is_reported, 1);
	CHECK(updates == !has_traps_off());
	if (has_cwsr() || has_traps_off())
		assert_stays_at(completion, 1);
	MUST(hsa_queue_destroy(queue));
	gpu_close(gpu);
}

/* The driver has the fault, but the thread that listens for it has not woken yet. */
static void a_wait_does_not_overtake_a_fault(const void *unused)
{
	hsalite_gpu *bystander, *guilty;

	(void)unused;
	MUST(hsalite_gpu_open(0, &bystander));
	MUST(hsalite_gpu_open(0, &guilty));
	launch_squares(bystander);
	launch_squares(guilty);

	hsalite_kernel *kernel = load_kernel(guilty, "plain", "square");

	usleep(100000); /* so that no earlier wake-up is mistaken for the fault's */
	delays_events = true;
	MUST(launch_work(kernel, (struct work){ NULL, 0 }));
	while (!delays)
		usleep(1000);
	CHECK(hsalite_wait(bystander, 0) == (hsa_status_t)HSA_STATUS_ERROR_MEMORY_FAULT);
	CHECK(hsalite_wait(guilty, HSALITE_FOREVER) == (hsa_status_t)HSA_STATUS_ERROR_MEMORY_FAULT);
	hsalite_gpu_close(guilty);
	hsalite_gpu_close(bystander);
}

int main(int argc, char **argv)
{
	struct tally tally = { .argv = argv };
	const bool refuse = true;

	(void)argc;
	require_simulator();
	tally_trial(&tally, "work goes on after a trap", work_and_traps_alternate, NULL);
	tally_trial(&tally, "a failed RUNTIME_ENABLE costs no more than it must",
		    work_and_traps_alternate, &refuse);
	tally_trial(&tally, "a direct report reaches its own queue", only_the_guilty_queue_fails,
		    &refuse);
	tally_trial(&tally, "reporting risks no reset", reporting_risks_no_reset, NULL);
	tally_trial(&tally, "a wait does not overtake a fault", a_wait_does_not_overtake_a_fault,
		    NULL);
	return tally_status(&tally);
}
