/* Words the refusal and the warning. */
#include "runtime/hostcall/atomics.h"

#include <stdio.h>

#include "runtime/api.h"
#include "runtime/name_list.h"
#include "runtime/settings.h"

#define WHY                                                                                           \
	"host calls (printf, assert or malloc), which need PCIe atomics, and the link to this GPU "   \
	"has none. Rebuild with -mprintf-kind=buffered, -DNDEBUG and optimisation, or move the card " \
	"to a slot whose ports carry atomics"

hsa_status_t atomics_check_kernel(const struct agent *gpu, const struct kernel_metadata *kernel)
{
	if (has_host_atomics(gpu) || !kernel->lists_hostcall_buffer)
		return HSA_STATUS_SUCCESS;
	return fail(HSALITE_STATUS_NO_PCIE_ATOMICS, "the kernel makes " WHY);
}

/* HIP ignores a failed load too, so `hsalite exec --strict` learns of it through this file. */
static hsa_status_t refuse_strictly(void)
{
	FILE *report = fopen(settings.strict_report, "ae");

	if (report) {
		fprintf(report, "%s\n", hsalite_last_error());
		fclose(report);
	}
	return HSALITE_STATUS_NO_PCIE_ATOMICS;
}

hsa_status_t atomics_check_object(const struct agent *gpu, const struct code_object *object)
{
	if (has_host_atomics(gpu) || (!settings.warn_of_host_calls && !settings.strict_report))
		return HSA_STATUS_SUCCESS;

	/* The HSA API itself needs no metadata, so an object whose note is damaged still loads. */
	const struct metadata *metadata = metadata_parse(object, NULL);
	struct name_list names = { 0 };

	for (size_t i = 0; metadata && i < metadata->kernel_count; i++)
		if (metadata->kernels[i].lists_hostcall_buffer)
			name_list_add(&names, metadata->kernels[i].name,
				      strlen(metadata->kernels[i].name));
	metadata_free(metadata);
	if (!names.count)
		return HSA_STATUS_SUCCESS;

	set_last_error("%s will not run on %s, and HIP will not say so: %s " WHY, names.text,
		       gpu->label, names.count == 1 ? "the kernel makes" : "the kernels make");
	say("%s%s", hsalite_last_error(),
	    settings.strict_report ? "" : ". HSALITE_HOSTCALL_WARNING=0 turns this warning off");
	return settings.strict_report ? refuse_strictly() : HSA_STATUS_SUCCESS;
}
