/* hsalite doctor: why a GPU does not work, from the driver up to a real launch. */
#include "tools/doctor/doctor.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/apu_memory.h"
#include "tools/report.h"

static const char help[] =
	"usage: hsalite doctor [OPTION]...\n"
	"Finds out why a GPU does not work: examines the driver, permissions, limits, variables and\n"
	"each GPU's link, and then runs kernels on each. Whatever is wrong comes with a remedy.\n"
	"\n"
	"  --report DIR         also save the findings, the log and the topology, without serial\n"
	"                       numbers; `hsalite-sim --machine DIR` replays that machine\n"
	"  --timeout SECONDS    how long the launch on one GPU may take (20)\n"
	"  --launch N           only the launch on GPU N, step by step and with no time limit\n"
	"  --json               write JSON\n"
	"\n"
	"The exit status is 0 if there is a usable GPU and kernels run on each, and else 1.\n"
	"Naming the port that blocks PCIe atomics needs root.\n"
	"\n"
	"Example:\n"
	"  hsalite-sim --machine rx7600xt-x2-no-atomics -- hsalite doctor\n";

/* What hsa_init warns of. Its failure, and the skipped GPUs, are asked for afterwards. */
static void hear_warning(const char *message, void *unused)
{
	hsalite_failure warning = { .size = sizeof(warning) };
	hsalite_level level;

	(void)message;
	(void)unused;
	check(hsalite_message_details(&level, &warning));
	if (level == HSALITE_LEVEL_WARNING && warning.cause != HSALITE_CAUSE_SKIPPED_GPU)
		find_failure(WARNING, "runtime", &warning);
}

static void examine_skipped_gpus(enum level level)
{
	hsalite_failure reason = { .size = sizeof(reason) };

	for (uint32_t i = 0; hsalite_skipped_gpu_failure(i, &reason) == HSA_STATUS_SUCCESS; i++)
		find_failure(level, "gpus", &reason);
}

static void examine_failed_start(void)
{
	hsalite_failure failure = library_failure();

	if (failure.cause == HSALITE_CAUSE_NO_USABLE_GPU)
		examine_skipped_gpus(PROBLEM);
	else
		find_failure(PROBLEM, "runtime", &failure);
}

static void examine_gpu(const struct gpu *gpu, size_t index)
{
	char *label = new_text("GPU %zu", index);
	struct apu_memory memory;

	find(FINE, "gpus", "%s is %s (%s) at %s, with %s of VRAM", label, escape(gpu->name).text,
	     target_name(&gpu->target).text, gpu->address.text, size_text(gpu->vram_size).text);
	if (explain_apu_memory(gpu, &memory))
		find(NOTE, "memory", "%s is an APU, on which a program can have %s: %s\n%s", label,
		     size_text(memory.usable).text, memory.reason, memory.remedy);
	if (gpu->has_large_bar)
		find(FINE, "bar", "%s: the CPU reaches all of its VRAM", label);
	else
		find(NOTE, "bar",
		     "%s has a small BAR: the CPU reaches its VRAM only through copies, and other GPUs "
		     "not at all over PCIe\nTurn on Above 4G Decoding and Resizable BAR in the BIOS",
		     label);
	if (gpu->has_host_atomics)
		find(FINE, "atomics", "%s has PCIe atomics", label);
	else
		find(WARNING, "atomics",
		     "%s has no PCIe atomics, which a kernel's printf, assert and malloc need: %s\nUntil "
		     "then, build with -mprintf-kind=buffered and -DNDEBUG",
		     label, find_atomics_blocker(gpu->address.text).text);
	examine_debug_support(label, gpu_number(gpu, HSA_AMD_AGENT_INFO_DRIVER_NODE_ID));
	free(label);
}

/* Returns how many GPUs the runtime offers. */
static size_t examine_gpus(void)
{
	size_t count;

	hsalite_set_message_sink(hear_warning, NULL);
	if (hsa_init() != HSA_STATUS_SUCCESS) {
		examine_failed_start();
		return 0;
	}

	struct gpu *gpus = list_gpus(&count);

	examine_skipped_gpus(count ? WARNING : PROBLEM);
	for (size_t i = 0; i < count; i++)
		examine_gpu(&gpus[i], i);
	free(gpus);
	hsa_shut_down();
	return count;
}

static size_t examine_machine(void)
{
	examine_versions();

	bool has_driver = examine_driver();

	examine_limits();
	examine_variables();
	if (has_driver || access(KFD_PATH, F_OK) != 0)
		examine_unlisted_cards();
	return has_driver ? examine_gpus() : 0;
}

static void give_verdict(size_t working, size_t count, bool as_json)
{
	report_begin(as_json);
	report_flag("kernels_can_run", NULL, count && working == count);
	report_number("usable_gpus", NULL, count);
	report_number("working_gpus", NULL, working);
	findings_report();
	report_gap();
	if (!working)
		report_line("Kernels cannot run.");
	else if (working < count)
		report_line("Kernels run on only %zu of the %zu usable GPUs.", working, count);
	else
		report_line("Kernels can run.");
	report_end();
}

static int doctor(char **words)
{
	const char *folder = NULL, *timeout = "20", *launch = NULL;
	bool as_json = false;
	const struct option_target options[] = {
		{ "report", .value = &folder },
		{ "timeout", .value = &timeout },
		{ "launch", .value = &launch },
		{ "json", .flag = &as_json },
		{ 0 },
	};

	parse_options_only(&doctor_command, words, options);
	if (launch)
		return try_launch((uint32_t)parse_number("--launch", launch, 0, UINT32_MAX));

	uint64_t timeout_ns = parse_seconds_to_ns("--timeout", timeout);
	int log_fd = folder ? start_saved_report(folder) : open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (!as_json)
		findings_show_as_text();

	/* Only the launches are logged, and into the report. */
	unsetenv("HSALITE_LOG");
	unsetenv("HSALITE_TRACE");
	unsetenv("HSALITE_CORE");

	size_t count = examine_machine(), working = 0;

	/* With the ioctls, of which the last is the one that hangs. */
	setenv("HSALITE_LOG", "2", 1);
	for (size_t i = 0; i < count; i++)
		working += examine_launch(i, timeout_ns, log_fd);
	if (folder && !count)
		log_failed_start(timeout_ns, log_fd);
	close(log_fd);
	if (folder)
		finish_saved_report(folder);
	give_verdict(working, count, as_json);
	findings_free();
	return count && working == count ? EXIT_DONE : EXIT_FAILED;
}

const struct command doctor_command = { "doctor", "find out why a GPU does not work", help, doctor,
					false };
