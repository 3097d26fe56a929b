/* Words the refusal and the warning. */
#include "runtime/hostcall/refusal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/base/name_list.h"
#include "runtime/base/settings.h"

#define HOST_CALLS \
	"host calls (printf, assert or malloc), which need PCIe atomics, and the link to this GPU has none"
#define REMEDY \
	"Rebuild with -mprintf-kind=buffered and -DNDEBUG, or run `hsalite doctor` to find the port that blocks them"

#define SHARED_SLOT \
	"has both buffered printf and host calls (assert or malloc), and before V5 a code object has one argument for the two\nRebuild with -mcode-object-version=5 or -DNDEBUG"

static bool hides_host_calls(const struct loaded_code *code, const struct kernel_metadata *kernel)
{
	return kernel->may_hide_host_calls && code->has_host_calls;
}

hsa_status_t check_host_calls(const struct loaded_code *code, const struct kernel_metadata *kernel)
{
	if (hides_host_calls(code, kernel))
		return fail(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "its file " SHARED_SLOT);
	/* Every -O0 kernel lists the buffer, and any with an indirect call, so ask the code. */
	if (has_host_atomics(code->agent) || !kernel->lists_hostcall_buffer ||
	    !code->has_host_calls)
		return HSA_STATUS_SUCCESS;
	return fail(HSALITE_STATUS_NO_PCIE_ATOMICS, "the kernel makes " HOST_CALLS "\n" REMEDY
						    ". If only its neighbours in the file make "
						    "them, HSALITE_FORCE_HOSTCALL=1 runs it");
}

/*
 * HIP ignores a failed load too, and then skips every kernel of the file. So either the process
 * ends here, or `hsalite exec --strict` learns of the refusal through this file.
 */
static hsa_status_t refuse_strictly(void)
{
	if (!settings.strict_report) {
		ANNOUNCE(aborting);
		fflush(NULL);
		_exit(EXIT_FAILURE);
	}

	FILE *report = fopen(settings.strict_report, "ae");

	if (report) {
		fprintf(report, "%s\n", hsalite_last_error());
		fclose(report);
	}
	return HSALITE_STATUS_NO_PCIE_ATOMICS;
}

/*
 * A client that has asked about the link decides for itself what to launch, and HIP then drops
 * kernels. One that has not asked launches them all, or has our services, which refuse the launch.
 */
static bool may_drop_kernels(const struct agent *gpu)
{
	return settings.strictness < 0 ? gpu->has_told_of_host_link : settings.strictness;
}

static void describe_drop(const struct loaded_code *code, const char *kernels)
{
	failure_set(
		last_failure(), HSALITE_STATUS_NO_PCIE_ATOMICS,
		"on %s, HIP will not run %s, and will not say so. %s", code->agent->label, kernels,
		code->has_host_calls
			? "The code makes " HOST_CALLS "\n" REMEDY
			: "The code makes no host calls, but the compiler could not prove that, so HIP "
			  "asks for PCIe atomics, and the link to this GPU has none\nRebuild with -O2 "
			  "and without indirect calls");
}

static bool (*_Atomic launch_guard)(const char *kernel, const char *refusal);

void hsalite_set_launch_guard(bool (*guard)(const char *kernel, const char *refusal))
{
	launch_guard = guard;
}

/* HSALITE_STRICT asks for a verdict at the load, one way or the other. */
static bool is_guarded(const struct loaded_code *code, const char *kernel)
{
	bool (*guard)(const char *kernel, const char *refusal) = launch_guard;

	if (!guard || settings.strictness >= 0)
		return false;
	describe_drop(code, readable_name(kernel, strlen(kernel)).text);
	return guard(kernel, hsalite_last_error());
}

/* A drop involves no call of ours, so without a guard the freeze is the last chance. */
static hsa_status_t warn_of_host_calls(struct loaded_code *code)
{
	struct name_list names = { 0 }, hiding = { 0 };

	if (has_host_atomics(code->agent) ||
	    (!settings.warn_of_host_calls && !settings.strict_report))
		return HSA_STATUS_SUCCESS;
	/* The HSA API itself needs no metadata, so an object whose note is damaged still loads. */
	if (code_read_metadata(code) != HSA_STATUS_SUCCESS)
		return HSA_STATUS_SUCCESS;
	for (size_t i = 0; i < code->metadata->kernel_count; i++) {
		const struct kernel_metadata *kernel = &code->metadata->kernels[i];

		if (kernel->lists_hostcall_buffer && !is_guarded(code, kernel->name))
			name_list_add_function(&names, kernel->name, strlen(kernel->name));
		else if (!kernel->lists_hostcall_buffer && hides_host_calls(code, kernel))
			name_list_add_function(&hiding, kernel->name, strlen(kernel->name));
	}
	if (hiding.count)
		log_warning("on %s, a host call will crash or hang %s. The code " SHARED_SLOT,
			    code->agent->label, hiding.text);
	if (!names.count)
		return HSA_STATUS_SUCCESS;

	describe_drop(code, names.text);
	if (!may_drop_kernels(code->agent)) {
		failure_add(last_failure(), "\nHSALITE_HOSTCALL_WARNING=0 turns this warning off");
		log_failure(HSALITE_LEVEL_WARNING, last_failure());
		return HSA_STATUS_SUCCESS;
	}
	failure_prefix(last_failure(), "%s",
		       settings.strict_report ? "refusing to load code: " : "ending the program: ");
	if (!settings.strict_report)
		failure_add(last_failure(),
			    "\nHSALITE_STRICT=0 loads it, so that its other kernels run");
	log_failure(HSALITE_LEVEL_ERROR, last_failure());
	return refuse_strictly();
}

SUBSCRIBE(.program_freezing = warn_of_host_calls)
