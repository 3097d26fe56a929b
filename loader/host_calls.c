/*
 * Tells from the instructions whether an object may make host calls. The metadata cannot: it lists
 * the hostcall buffer for every kernel at -O0, and for any with an indirect call.
 */
#include <string.h>

#include "loader/internal.h"

static uint32_t word_at(const struct code_segment *segment, uint64_t at)
{
	uint32_t word = 0;

	if (range_fits(at, sizeof(word), segment->file_size))
		memcpy(&word, segment->bytes + at, sizeof(word));
	return word;
}

/*
 * Every host call of AMD's device library ends by interrupting the host, so code without that
 * instruction makes none. gfx11's __builtin_trap() has it too, but goes on to read a register that
 * no library touches. Data that looks the same only makes us more careful.
 */
bool code_object_may_call_host(const struct code_object *object)
{
	const struct gpu_isa *isa = object->target.processor->isa;

	for (size_t i = 0; i < object->segment_count; i++) {
		const struct code_segment *segment = &object->segments[i];

		for (uint64_t at = -segment->offset % 4;
		     segment->is_executable && at < segment->file_size; at += 4)
			if (word_at(segment, at) == isa->send_interrupt &&
			    (!isa->after_software_trap ||
			     word_at(segment, at + 4) != isa->after_software_trap))
				return true;
	}
	return false;
}
