/* The refusals of the checks in api.h. There are hundreds of checks, so they share this code. */
#include "runtime/base/api.h"

hsa_status_t refuse_closed(const char *function)
{
	if (is_in_sink())
		return fail(HSA_STATUS_ERROR_NOT_INITIALIZED,
			    "%s cannot be called from the message sink, which may hold any of the "
			    "runtime's locks. Hand the work to another thread",
			    function);
	return fail(HSA_STATUS_ERROR_NOT_INITIALIZED,
		    "%s needs a running runtime: call hsa_init first", function);
}

hsa_status_t refuse_arguments(const char *function, const char *condition)
{
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "%s refuses its arguments: they must satisfy `%s`", function, condition);
}

hsa_status_t refuse_handle(const char *function, hsa_status_t status)
{
	const char *meaning;

	if (!runtime_is_open())
		return refuse_closed(function);
	hsa_status_string(status, &meaning);
	return fail(status, "%s was given a wrong handle, or one that is destroyed (%s)", function,
		    meaning);
}

hsa_status_t refuse_attribute(const char *function, unsigned attribute)
{
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%s: this object has no attribute %#x",
		    function, attribute);
}
