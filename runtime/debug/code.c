/* Shows a session's code objects, and what is at an address in them. */
#include <inttypes.h>

#include "gpu/encodings.h"
#include "runtime/debug/session.h"

#define RSRC2_WORKGROUP_ID_Z (1U << 9) /* LLVM, AMDGPUUsage.rst, "Kernel Descriptor" */

/* The last answer of hsalite_debug_code_at(), from which a listing goes on. NULL for none. */
static const struct loaded_code *listed_code;
static uint32_t listed_index;

void code_forget_listing(void)
{
	listed_code = NULL;
}

static const struct loaded_code *code_of_index(uint32_t index)
{
	bool goes_on = listed_code && listed_index <= index;
	const struct loaded_code *code = goes_on ? listed_code : next_uploaded_code(NULL);

	for (uint32_t i = goes_on ? listed_index : 0; code && i < index; i++)
		code = next_uploaded_code(code);
	if (code) {
		listed_code = code;
		listed_index = index;
	}
	return code;
}

hsalite_debug_code code_describe(const struct loaded_code *code)
{
	return (hsalite_debug_code){
		.size = sizeof(hsalite_debug_code),
		.id = code->load_number,
		.gpu = agent_handle(code->agent),
		.address = (uintptr_t)code->base,
		.length = code->object->image_size,
		.load_delta = code->link.l_addr,
		.uri = code->link.l_name,
		.file = code->object->bytes,
		.file_size = code->object->size,
	};
}

hsa_status_t hsalite_debug_code_at(hsalite_debug *session, uint32_t index,
				   hsalite_debug_code *result)
{
	ENTER_TO_READ(session, core);

	const struct loaded_code *live = core ? NULL : code_of_index(index);

	if (core ? index >= core->code_count : !live)
		return fail(HSA_STATUS_ERROR_INVALID_INDEX, "there is no code object of index %u",
			    index);

	hsalite_debug_code found = core ? core->codes[index].public : code_describe(live);

	return sized_struct_write(__func__, "code", result, &found, sizeof(found));
}

struct shown_code {
	hsalite_debug_code public;
	const struct code_object *object;
	const struct gpu_family *family;
	const struct function_index *functions; /* NULL if the host is out of memory */
};

static hsa_status_t find_code(const struct core *core, uint64_t address, struct shown_code *found)
{
	const struct core_code *stored = core ? core_code_at(core, address) : NULL;
	const struct loaded_code *live = core ? NULL : uploaded_code_at(address);

	if (stored)
		*found = (struct shown_code){ stored->public, stored->file->object, stored->family,
					      stored->file->functions };
	else if (live)
		*found = (struct shown_code){ code_describe(live), live->object,
					      family_of(live->agent), functions_of(live) };
	else
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "no loaded code object holds %p",
			    (void *)address);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_debug_locate(hsalite_debug *session, uint64_t address,
				  hsalite_debug_place *place)
{
	struct shown_code code;

	ENTER_TO_READ(session, core);
	TRY(find_code(core, address, &code));

	uint64_t offset = address - code.public.address;
	const struct code_function *function =
		code.functions ? function_index_at(code.functions, offset) : NULL;
	hsalite_debug_place found = { .code = code.public.id,
				      .in_file = address - code.public.load_delta,
				      .symbol = function ? function->name : "",
				      .offset = offset - (function ? function->offset : 0) };

	return ANSWER_SIZED(place, found);
}

bool kernel_reads_group_z(const struct core *core, uint64_t kernel_object)
{
	struct shown_code code;

	if (find_code(core, kernel_object, &code) != HSA_STATUS_SUCCESS)
		return false;

	const struct code_symbol *kernel =
		code_object_kernel_at(code.object, kernel_object - code.public.address);

	return kernel && code_object_descriptor(code.object, kernel).rsrc2 & RSRC2_WORKGROUP_ID_Z;
}

/* The file is read and not the GPU, since a caller may walk through whole functions. */
static uint32_t length_in_file(const struct shown_code *code, uint64_t offset)
{
	for (size_t i = 0; i < code->object->segment_count; i++) {
		const struct code_segment *segment = &code->object->segments[i];
		uint64_t at = offset - segment->offset;
		uint32_t words[2] = { 0 };

		if (!segment->is_executable || at >= segment->file_size)
			continue;
		memcpy(words, segment->bytes + at, min(sizeof(words), segment->file_size - at));

		uint32_t length = instruction_length(code->family->encodings, words);

		return length <= segment->file_size - at ? length : 0;
	}
	return 0;
}

hsa_status_t hsalite_debug_instruction_length(hsalite_debug *session, uint64_t address,
					      uint32_t *length)
{
	struct shown_code code;

	ENTER_TO_READ(session, core);
	REQUIRE(address % TRAP_SIZE == 0, "address", "be a multiple of 4");
	REQUIRE_POINTER(length);
	TRY(find_code(core, address, &code));
	*length = length_in_file(&code, address - code.public.address);
	if (!*length)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "no instruction begins at %#" PRIx64
			    "\nStart at a function, and add the length of each instruction",
			    address);
	return HSA_STATUS_SUCCESS;
}
