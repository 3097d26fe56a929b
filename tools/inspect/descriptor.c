/*
 * Decodes a kernel descriptor, and works out from it what a wave finds in its registers when it
 * starts. The facts are from LLVM's AMDGPUUsage.rst: "Kernel Descriptor" and "Initial Kernel
 * Execution State".
 */
#include <string.h>

#include "tools/inspect/inspect.h"
#include "tools/report.h"

enum word {
	RSRC1,
	RSRC2,
	RSRC3,
	PROPERTIES,
	PRELOAD,
};

/* Named after the assembler's .amdhsa_ directives, where one sets the field as it is. */
static const struct field {
	const char *name;
	enum word word;
	unsigned shift, width;
	unsigned needed_trait;
} fields[] = {
	{ "vgpr_granules_minus_1", RSRC1, 0, 6, 0 },
	{ "sgpr_granules_minus_1", RSRC1, 6, 4, 0 },
	{ "float_round_mode_32", RSRC1, 12, 2, 0 },
	{ "float_round_mode_16_64", RSRC1, 14, 2, 0 },
	{ "float_denorm_mode_32", RSRC1, 16, 2, 0 },
	{ "float_denorm_mode_16_64", RSRC1, 18, 2, 0 },
	{ "dx10_clamp", RSRC1, 21, 1, 0 },
	{ "ieee_mode", RSRC1, 23, 1, 0 },
	{ "fp16_overflow", RSRC1, 26, 1, 0 },
	{ "workgroup_processor_mode", RSRC1, 29, 1, ISA_RDNA },
	{ "memory_ordered", RSRC1, 30, 1, ISA_RDNA },
	{ "forward_progress", RSRC1, 31, 1, ISA_RDNA },
	{ "enable_private_segment", RSRC2, 0, 1, 0 },
	{ "user_sgpr_count", RSRC2, 1, 5, 0 },
	{ "system_sgpr_workgroup_id_x", RSRC2, 7, 1, 0 },
	{ "system_sgpr_workgroup_id_y", RSRC2, 8, 1, 0 },
	{ "system_sgpr_workgroup_id_z", RSRC2, 9, 1, 0 },
	{ "system_sgpr_workgroup_info", RSRC2, 10, 1, 0 },
	{ "system_vgpr_workitem_id", RSRC2, 11, 2, 0 },
	{ "exception_fp_ieee_invalid_op", RSRC2, 24, 1, 0 },
	{ "exception_fp_denorm_src", RSRC2, 25, 1, 0 },
	{ "exception_fp_ieee_div_zero", RSRC2, 26, 1, 0 },
	{ "exception_fp_ieee_overflow", RSRC2, 27, 1, 0 },
	{ "exception_fp_ieee_underflow", RSRC2, 28, 1, 0 },
	{ "exception_fp_ieee_inexact", RSRC2, 29, 1, 0 },
	{ "exception_int_div_zero", RSRC2, 30, 1, 0 },
	{ "accum_granules_minus_1", RSRC3, 0, 6, ISA_ACCUMULATORS },
	{ "tg_split", RSRC3, 16, 1, ISA_ACCUMULATORS },
	{ "shared_vgpr_count", RSRC3, 0, 4, ISA_RDNA },
	{ "user_sgpr_private_segment_buffer", PROPERTIES, 0, 1, 0 },
	{ "user_sgpr_dispatch_ptr", PROPERTIES, 1, 1, 0 },
	{ "user_sgpr_queue_ptr", PROPERTIES, 2, 1, 0 },
	{ "user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1, 0 },
	{ "user_sgpr_dispatch_id", PROPERTIES, 4, 1, 0 },
	{ "user_sgpr_flat_scratch_init", PROPERTIES, 5, 1, 0 },
	{ "user_sgpr_private_segment_size", PROPERTIES, 6, 1, 0 },
	{ "wavefront_size32", PROPERTIES, 10, 1, ISA_RDNA },
	{ "uses_dynamic_stack", PROPERTIES, 11, 1, 0 },
	{ "user_sgpr_kernarg_preload_length", PRELOAD, 0, 7, 0 },
	{ "user_sgpr_kernarg_preload_offset", PRELOAD, 7, 9, 0 },
};

/* A value in SGPRs, and the field that asks for it. With no size, the field gives that too. */
struct sgpr_value {
	const char *field;
	unsigned size;
	const char *meaning;
};

static const struct sgpr_value user_values[] = {
	{ "user_sgpr_private_segment_buffer", 4, "scratch buffer descriptor" },
	{ "user_sgpr_dispatch_ptr", 2, "address of the dispatch packet" },
	{ "user_sgpr_queue_ptr", 2, "address of the queue" },
	{ "user_sgpr_kernarg_segment_ptr", 2, "address of the arguments" },
	{ "user_sgpr_dispatch_id", 2, "dispatch id" },
	{ "user_sgpr_flat_scratch_init", 2, "flat scratch base" },
	{ "user_sgpr_private_segment_size", 1, "scratch bytes per work-item" },
	{ "user_sgpr_kernarg_preload_length", 0, "preloaded arguments" },
};

static const struct sgpr_value group_ids[] = {
	{ "system_sgpr_workgroup_id_x", 1, "work-group id x" },
	{ "system_sgpr_workgroup_id_y", 1, "work-group id y" },
	{ "system_sgpr_workgroup_id_z", 1, "work-group id z" },
};

static const struct sgpr_value group_info = { "system_sgpr_workgroup_info", 1, "work-group info" };
static const struct sgpr_value wave_offset = { "enable_private_segment", 1,
					       "offset of the wave's scratch" };

static uint32_t value_of(const struct kernel_descriptor *descriptor, const struct field *field)
{
	const uint32_t words[] = { descriptor->rsrc1, descriptor->rsrc2, descriptor->rsrc3,
				   descriptor->properties, descriptor->kernarg_preload };

	return words[field->word] >> field->shift & ((1U << field->width) - 1);
}

static uint32_t value_named(const struct kernel_descriptor *descriptor, const char *name)
{
	const struct field *field = fields;

	while (strcmp(field->name, name) != 0)
		field++;
	return value_of(descriptor, field);
}

void report_descriptor(const struct code_object *object, const struct code_symbol *kernel)
{
	struct kernel_descriptor descriptor = code_object_descriptor(object, kernel);
	unsigned traits = object->target.processor->isa->traits;

	report_open_object("descriptor", "descriptor");
	report_hex("address", "address", object->link_address + kernel->offset);
	report_hex("entry", "entry", object->link_address + kernel->entry_offset);
	report_hex("rsrc1", "COMPUTE_PGM_RSRC1", descriptor.rsrc1);
	report_hex("rsrc2", "COMPUTE_PGM_RSRC2", descriptor.rsrc2);
	report_hex("rsrc3", "COMPUTE_PGM_RSRC3", descriptor.rsrc3);
	for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
		if ((traits & field->needed_trait) == field->needed_trait)
			report_number(field->name, field->name, value_of(&descriptor, field));
	report_close();
}

static void report_register(const char *name, const char *meaning)
{
	report_text(name, name, meaning);
}

/* Returns the number of the next free SGPR. */
static unsigned report_sgprs(const struct kernel_descriptor *descriptor,
			     const struct sgpr_value *value, unsigned first)
{
	unsigned count = value_named(descriptor, value->field) * (value->size ? value->size : 1);
	char name[32];

	if (count > 1)
		snprintf(name, sizeof(name), "s[%u:%u]", first, first + count - 1);
	else
		snprintf(name, sizeof(name), "s%u", first);
	if (count)
		report_register(name, value->meaning);
	return first + count;
}

static void report_item_ids(unsigned last_dimension, bool are_packed)
{
	static const char *const apart[] = { "v0", "v1", "v2" };
	static const char *const packed[] = { "v0 bits 9:0", "v0 bits 19:10", "v0 bits 29:20" };
	static const char *const meanings[] = { "work-item id x", "work-item id y",
						"work-item id z" };

	for (unsigned i = 0; i <= last_dimension && i < COUNT_OF(meanings); i++)
		report_register(are_packed ? packed[i] : apart[i], meanings[i]);
}

void report_initial_registers(const struct code_object *object, const struct code_symbol *kernel)
{
	static const char *const ttmps[] = { "ttmp9", "ttmp7 bits 15:0", "ttmp7 bits 31:16" };
	struct kernel_descriptor descriptor = code_object_descriptor(object, kernel);
	unsigned traits = object->target.processor->isa->traits, next = 0;

	report_open_object("initial_registers", "registers at the start");
	for (size_t i = 0; i < COUNT_OF(user_values); i++)
		next = report_sgprs(&descriptor, &user_values[i], next);
	/* The compiler may pad the user SGPRs, so the rest starts where the descriptor says. */
	next = value_named(&descriptor, "user_sgpr_count");
	for (size_t i = 0; i < COUNT_OF(group_ids); i++)
		if (!(traits & ISA_IDS_IN_TTMP))
			next = report_sgprs(&descriptor, &group_ids[i], next);
		else if (value_named(&descriptor, group_ids[i].field))
			report_register(ttmps[i], group_ids[i].meaning);
	next = report_sgprs(&descriptor, &group_info, next);
	if (!(traits & ISA_OWN_SCRATCH_BASE))
		report_sgprs(&descriptor, &wave_offset, next);
	report_item_ids(value_named(&descriptor, "system_vgpr_workitem_id"),
			traits & ISA_PACKED_IDS);
	report_close();
}
