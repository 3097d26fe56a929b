/* hsa_status_string. Each text begins with the status's name, which is what people search for. */
#include "runtime/base/api.h"

#define STATUS(name, meaning) { name, #name ": " meaning, sizeof(#name ": ") - 1 }

static const struct {
	unsigned status;
	const char *text;
	size_t meaning_offset;
} statuses[] = {
	STATUS(HSA_STATUS_SUCCESS, "it worked"),
	STATUS(HSA_STATUS_INFO_BREAK, "a callback ended the iteration"),
	STATUS(HSA_STATUS_ERROR, "it failed, for a reason that has no status of its own"),
	STATUS(HSA_STATUS_ERROR_INVALID_ARGUMENT, "an argument is out of range or NULL"),
	STATUS(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "the agent has no such queues"),
	STATUS(HSA_STATUS_ERROR_INVALID_ALLOCATION, "no such allocation exists, or can exist"),
	STATUS(HSA_STATUS_ERROR_INVALID_AGENT, "that is no agent, or not the right kind"),
	STATUS(HSA_STATUS_ERROR_INVALID_REGION, "that is no region"),
	STATUS(HSA_STATUS_ERROR_INVALID_SIGNAL, "that is no live signal"),
	STATUS(HSA_STATUS_ERROR_INVALID_QUEUE, "that is no live queue"),
	STATUS(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "the host, the driver or the GPU ran short"),
	STATUS(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "the GPU cannot read a packet"),
	STATUS(HSA_STATUS_ERROR_RESOURCE_FREE, "something could not be released"),
	STATUS(HSA_STATUS_ERROR_NOT_INITIALIZED, "hsa_init is not in force"),
	STATUS(HSA_STATUS_ERROR_REFCOUNT_OVERFLOW, "hsa_init was called too often"),
	STATUS(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "the arguments do not go together"),
	STATUS(HSA_STATUS_ERROR_INVALID_INDEX, "an index is out of range"),
	STATUS(HSA_STATUS_ERROR_INVALID_ISA, "that is no ISA, or the code does not fit it"),
	STATUS(HSA_STATUS_ERROR_INVALID_ISA_NAME, "no ISA has that name"),
	STATUS(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "that is no usable code object"),
	STATUS(HSA_STATUS_ERROR_INVALID_EXECUTABLE, "that is no live executable"),
	STATUS(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "a frozen executable cannot change"),
	STATUS(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "no symbol has that name"),
	STATUS(HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED, "a name is defined twice"),
	STATUS(HSA_STATUS_ERROR_VARIABLE_UNDEFINED, "the code uses a name that is not defined"),
	STATUS(HSA_STATUS_ERROR_EXCEPTION, "a kernel trapped"),
	STATUS(HSA_STATUS_ERROR_INVALID_CODE_SYMBOL, "that is no symbol of a code object"),
	STATUS(HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL, "that is no symbol of an executable"),
	STATUS(HSA_STATUS_ERROR_INVALID_FILE, "the file cannot be read"),
	STATUS(HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER, "that is no live reader"),
	STATUS(HSA_STATUS_ERROR_INVALID_CACHE, "that is no cache"),
	STATUS(HSA_STATUS_ERROR_INVALID_WAVEFRONT, "that is no wavefront"),
	STATUS(HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP, "that is no live signal group"),
	STATUS(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE, "the call is not allowed at this point"),
	STATUS(HSA_STATUS_ERROR_FATAL, "the GPU is lost to this process"),
	STATUS(HSA_STATUS_ERROR_INVALID_MEMORY_POOL, "that is no memory pool"),
	STATUS(HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, "a kernel used an impossible address"),
	STATUS(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "a kernel ran into an illegal instruction"),
	STATUS(HSA_STATUS_ERROR_MEMORY_FAULT, "the GPU touched memory that it may not"),
	STATUS(HSA_STATUS_CU_MASK_REDUCED, "some of the CUs asked for are not available"),
	STATUS(HSA_STATUS_ERROR_OUT_OF_REGISTERS,
	       "a work-group needs more registers than a CU has"),
	STATUS(HSA_STATUS_ERROR_RESOURCE_BUSY, "it is in use; try again"),
	STATUS(HSA_STATUS_ERROR_NOT_SUPPORTED, "this GPU, driver or runtime cannot do that"),
	STATUS(HSA_STATUS_ERROR_XNACK_DISABLED, "that needs XNACK, which is off"),
	STATUS(HSALITE_STATUS_NO_PCIE_ATOMICS, "host calls need PCIe atomics, and there are none"),
	STATUS(HSALITE_STATUS_TIMEOUT, "the wait ran out of time"),
	STATUS(HSALITE_STATUS_NOT_IMPLEMENTED, "hsalite does not have this function"),
};

const char *status_meaning(hsa_status_t status)
{
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		if (statuses[i].status == status)
			return statuses[i].text + statuses[i].meaning_offset;
	return NULL;
}

/* It works without hsa_init, so that a failure of that call can be printed too. */
hsa_status_t hsa_status_string(hsa_status_t status, const char **status_string)
{
	REQUIRE_POINTER(status_string);
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		if (statuses[i].status == status)
			return ANSWER(status_string, const char *, statuses[i].text);
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "hsa_status_string: %#x is no status",
		    status);
}
