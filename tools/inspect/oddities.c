/* Points out where a file's metadata is at odds with itself, or with the descriptors. */
#include <stdlib.h>

#include "tools/inspect/inspect.h"
#include "tools/report.h"

/* Frees the text. */
static void report_oddity(char *text)
{
	report_text(NULL, "odd", text);
	free(text);
}

static void compare_with_descriptor(const char *what, uint32_t stated, uint32_t obeyed)
{
	if (stated && stated != obeyed)
		report_oddity(new_text("the metadata says %u %s, and the descriptor %u. A launch "
				       "goes by the descriptor",
				       stated, what, obeyed));
}

static uint32_t vgprs_in_descriptor(const struct code_object *object,
				    const struct code_symbol *kernel)
{
	bool is_doubled = object->target.processor->isa->traits & ISA_ACCUMULATORS ||
			  kernel->wavefront_size == 32;

	return kernel->vgpr_granules * (is_doubled ? 8U : 4U);
}

void report_kernel_oddities(const struct code_object *object, const struct code_symbol *kernel,
			    const struct kernel_metadata *metadata)
{
	report_open_list("oddities", NULL);
	if (metadata) {
		compare_with_descriptor("lanes in a wave", metadata->wavefront_size,
					kernel->wavefront_size);
		compare_with_descriptor("bytes of LDS", metadata->group_segment_size,
					kernel->group_segment_size);
		compare_with_descriptor("bytes of scratch", metadata->private_segment_size,
					kernel->private_segment_size);
		if (metadata->vgpr_count > vgprs_in_descriptor(object, kernel))
			compare_with_descriptor("VGPRs", metadata->vgpr_count,
						vgprs_in_descriptor(object, kernel));
	}
	for (size_t i = 0; metadata && i < metadata->argument_count; i++) {
		const char *problem = kernel_argument_problem(metadata, i);

		if (problem)
			report_oddity(
				new_text("in the metadata, the argument at offset %u %s. The HSA "
					 "API loads such a file; launch.h and `hsalite run` do not",
					 metadata->arguments[i].offset, problem));
	}
	report_close();
}

void report_object_oddities(const struct metadata *metadata, const struct loader_error *error)
{
	report_open_list("oddities", NULL);
	if (!metadata)
		report_oddity(new_text("its metadata is left out: %s", error->message));
	for (size_t i = 0; metadata && i < metadata->kernel_count; i++)
		if (!metadata->kernels[i].symbol)
			report_oddity(
				new_text("the metadata has a kernel %s, which is not exported",
					 metadata->kernels[i].name));
	report_close();
}
