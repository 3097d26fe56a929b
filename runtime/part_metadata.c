/* What a launcher needs to know of a loaded code object, and the HSA API does not. */
#include "runtime/api.h"
#include "runtime/executable.h"

/*
 * Every host call of AMD's device library ends in `s_sendmsg MSG_INTERRUPT`, so code without that
 * word makes none. gfx11's __builtin_trap() has it too, but goes on with `s_mov_b32 m0, ttmp2`, a
 * register that no library touches. Data that looks the same only makes us more careful.
 */
static bool has_host_calls(const struct part *part)
{
	const struct gpu_family *family = family_of(part->agent);

	for (size_t i = 0; i < part->object->segment_count; i++) {
		const struct code_segment *segment = &part->object->segments[i];
		const char *code = (const char *)part->host_image + segment->offset;

		for (size_t at = -segment->offset % 4;
		     segment->is_executable && at + 4 <= segment->file_size; at += 4) {
			uint32_t word, next = 0;

			memcpy(&word, code + at, sizeof(word));
			if (word != family->send_interrupt)
				continue;
			memcpy(&next, code + at + 4,
			       smaller(sizeof(next), segment->file_size - at - 4));
			if (!family->after_trap_interrupt || next != family->after_trap_interrupt)
				return true;
		}
	}
	return false;
}

hsa_status_t part_read_metadata(struct part *part)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct loader_error error;

	if (part->metadata)
		return HSA_STATUS_SUCCESS;
	pthread_mutex_lock(&lock);
	if (!part->metadata) {
		part->has_host_calls = has_host_calls(part);
		part->metadata = metadata_parse(part->object, &error);
	}
	pthread_mutex_unlock(&lock);
	return part->metadata ? HSA_STATUS_SUCCESS : fail_to_load(part->reader->name.text, &error);
}
