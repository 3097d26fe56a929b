/* The refusals of the checks in api.h, and the structs that a program has asked for. */
#include "runtime/base/api.h"

#include <stdatomic.h>

#include "runtime/base/log.h"

#define MAX_NOTED_ATTRIBUTES 32

static hsa_status_t blame(hsa_status_t status, const char *function, const char *argument)
{
	hsalite_failure *facts = &last_failure()->facts;

	facts->cause = argument ? HSALITE_CAUSE_ARGUMENT : HSALITE_CAUSE_OTHER;
	facts->function = function;
	facts->argument = argument;
	return status;
}

hsa_status_t refuse_closed(const char *function)
{
	const char *problem =
		is_in_sink() ? "cannot be called from the message sink, which may hold "
			       "any of the runtime's locks\nHand the work to another thread"
			     : "needs a running runtime: call hsa_init first";

	return blame(fail(HSA_STATUS_ERROR_NOT_INITIALIZED, "%s %s", function, problem), function,
		     NULL);
}

hsa_status_t refuse_argument(const char *function, const char *argument, const char *rule)
{
	return blame(fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			  "%s refuses its argument `%s`\nIt must %s", function, argument, rule),
		     function, argument);
}

hsa_status_t refuse_handle(const char *function, const char *argument, hsa_status_t status)
{
	if (!runtime_is_open())
		return refuse_closed(function);
	return blame(fail(status,
			  "%s refuses its argument `%s`: %s\nPass a handle of that kind which this "
			  "runtime has given out, and which is not destroyed",
			  function, argument, status_meaning(status)),
		     function, argument);
}

/* Tells whether this is new. Once the table is full, nothing is: a program may try every number. */
static bool note_attribute(const char *function, unsigned attribute)
{
	static _Atomic uint64_t noted[MAX_NOTED_ATTRIBUTES];
	uint64_t key = (uint64_t)(uintptr_t)function << 32 ^ attribute;

	for (size_t i = 0; i < ARRAY_SIZE(noted); i++) {
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&noted[i], &found, key) || found == key)
			return found != key;
	}
	return false;
}

static hsa_status_t fail_for_attribute(const char *function, const char *object, unsigned attribute,
				       const char *advice)
{
	return blame(fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			  "%s refuses its argument `attribute`: this %s has no attribute %#x%s",
			  function, object, attribute, advice),
		     function, "attribute");
}

/* HIP drops a GPU that fails one query, and says only that there is no device. */
hsa_status_t refuse_attribute(const char *function, unsigned attribute)
{
	hsa_status_t status = fail_for_attribute(
		function, "object", attribute,
		"\nIf the program is for a newer ROCm than hsalite " HSALITE_VERSION
		" knows, upgrade hsalite");

	if (note_attribute(function, attribute))
		log_failure(HSALITE_LEVEL_WARNING, last_failure());
	return status;
}

hsa_status_t refuse_attribute_of_others(const char *function, unsigned attribute)
{
	hsa_status_t status = fail_for_attribute(function, "kind of object", attribute, "");

	log_step("%s", last_failure()->message);
	return status;
}

hsa_status_t sized_struct_write(const char *function, const char *argument, void *theirs,
				const void *ours, size_t our_size)
{
	uint32_t *size = theirs;

	if (!size || *size < sizeof(*size))
		return refuse_argument(function, argument, SIZED_STRUCT);
	*size = (uint32_t)min(*size, our_size);
	return answer_bytes(size + 1, (const uint32_t *)ours + 1, *size - sizeof(*size));
}

hsa_status_t sized_struct_read(const char *function, const char *argument, void *ours,
			       size_t our_size, const void *theirs, size_t first_size,
			       const char *type)
{
	uint32_t size = *(const uint32_t *)theirs;

	if (size < first_size)
		return blame(
			fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			     "%s refuses its argument `%s`, whose size is %u\nSet it to sizeof(%s)",
			     function, argument, size, type),
			function, argument);
	/* A program that was built with a later header may ask for what this version cannot do. */
	for (size_t i = our_size; i < size; i++)
		if (((const char *)theirs)[i])
			return refuse_argument(function, argument,
					       "set only the options that hsalite " HSALITE_VERSION
					       " has. Upgrade for the rest");
	return answer_bytes(ours, theirs, min(size, our_size));
}

hsa_status_t answer_failure(const char *function, hsalite_failure *result,
			    const struct failure *failure)
{
	hsalite_failure answer = failure->facts;

	answer.message = failure->message;
	answer.problem = failure->problem;
	answer.remedy = failure->remedy;
	answer.kernel = failure->kernel.text;
	answer.function = answer.function ? answer.function : "";
	answer.argument = answer.argument ? answer.argument : "";
	return sized_struct_write(function, "failure", result, &answer, sizeof(answer));
}

hsa_status_t hsalite_last_failure(hsalite_failure *failure)
{
	return answer_failure(__func__, failure, last_failure());
}
