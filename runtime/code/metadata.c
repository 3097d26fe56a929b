/* What a launcher needs to know of a loaded code object, and the HSA API does not. */
#include "runtime/base/api.h"
#include "runtime/code/executable.h"

hsa_status_t part_read_metadata(struct part *part)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct loader_error error;

	if (part->metadata)
		return HSA_STATUS_SUCCESS;
	pthread_mutex_lock(&lock);
	if (!part->metadata) {
		part->has_host_calls = code_object_may_call_host(part->object);
		part->metadata = metadata_parse(part->object, &error);
	}
	pthread_mutex_unlock(&lock);
	return part->metadata ? HSA_STATUS_SUCCESS : fail_to_load(part->reader->name.text, &error);
}
