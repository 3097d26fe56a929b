/* Checks the caller's arguments against what the kernel takes, and lays them out for it. */
#include "runtime/base/api.h"
#include "runtime/launch/launcher.h"

#define MAX_KERNARG_SIZE ((size_t)1 << 20) /* HIP allows 4 KiB */
#define MAX_NATURAL_ALIGNMENT 16

/* A value is aligned to the largest power of two that divides its size, as in a C struct. */
static size_t natural_offset(size_t end_of_last, size_t size)
{
	return round_up(end_of_last, min(size & -size, MAX_NATURAL_ALIGNMENT));
}

static hsa_status_t measure_undescribed(const struct launch *launch, size_t *size)
{
	uint32_t stated = launch->kernel->symbol->kernarg_size;
	size_t end = 0;

	for (uint32_t i = 0; i < launch->argument_count; i++)
		end = natural_offset(end, launch->arguments[i].size) + launch->arguments[i].size;
	if (stated && end > stated)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "the arguments take %zu bytes, and its descriptor says %u", end,
			    stated);
	*size = max(end, stated);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t check_described(const struct launch *launch,
				    const struct kernel_metadata *metadata)
{
	if (launch->argument_count != metadata->explicit_count)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "it takes %zu argument%s and was given %u", metadata->explicit_count,
			    metadata->explicit_count == 1 ? "" : "s", launch->argument_count);
	for (uint32_t i = 0; i < launch->argument_count; i++) {
		const struct kernel_argument *wanted = &metadata->arguments[i];

		if (launch->arguments[i].size != wanted->size)
			return fail(
				HSA_STATUS_ERROR_INVALID_ARGUMENT,
				"argument %u%s%s has %u bytes and was given %zu\nCheck its type",
				i + 1, wanted->name[0] ? ", " : "", escape(wanted->name).text,
				wanted->size, launch->arguments[i].size);
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t kernarg_measure(const struct launch *launch, size_t *size)
{
	const struct kernel_metadata *metadata = launch->kernel->metadata;

	for (uint32_t i = 0; i < launch->argument_count; i++) {
		const hsalite_argument *argument = &launch->arguments[i];

		if (!argument->value || !argument->size || argument->size > MAX_KERNARG_SIZE)
			return fail(
				HSA_STATUS_ERROR_INVALID_ARGUMENT,
				"argument %u needs the address and the size of its value, even if that is a "
				"null pointer",
				i + 1);
	}
	TRY(metadata ? check_described(launch, metadata) : measure_undescribed(launch, size));
	if (metadata)
		*size = metadata->kernarg_size;
	if (*size > MAX_KERNARG_SIZE)
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"its arguments take %zu bytes, and the limit is %zu\nPass a pointer to them",
			*size, MAX_KERNARG_SIZE);
	return HSA_STATUS_SUCCESS;
}

/* The caller gives the size of an OpenCL __local array, and the kernel gets its place in LDS. */
static uint64_t reserve_lds(struct launch *launch, const struct kernel_argument *wanted,
			    const void *value)
{
	uint64_t start = round_up(launch->packet.group_segment_size, wanted->pointee_alignment);
	uint32_t size = 0;

	memcpy(&size, value, min(wanted->size, sizeof(size)));
	launch->packet.group_segment_size = (uint32_t)min(start + size, UINT32_MAX);
	return start;
}

void kernarg_write(struct launch *launch, char *block, size_t size)
{
	const struct kernel_metadata *metadata = launch->kernel->metadata;
	size_t end = 0;

	memset(block, 0, size);
	for (size_t i = 0; i < launch->argument_count; i++) {
		const hsalite_argument *given = &launch->arguments[i];
		size_t offset =
			metadata ? metadata->arguments[i].offset : natural_offset(end, given->size);

		if (metadata && metadata->arguments[i].kind == ARGUMENT_DYNAMIC_SHARED_POINTER) {
			uint64_t place = reserve_lds(launch, &metadata->arguments[i], given->value);

			memcpy(block + offset, &place, min(given->size, sizeof(place)));
		} else {
			memcpy(block + offset, given->value, given->size);
		}
		end = offset + given->size;
	}
}
