/* Builds a kernel's argument block: the caller's values, and the hidden arguments after them. */
#include "runtime/api.h"
#include "runtime/launch/launcher.h"

#define MAX_KERNARG_SIZE ((size_t)1 << 20) /* HIP allows 4 KiB */
#define MAX_NATURAL_ALIGNMENT 16

/* A value is aligned to the largest power of two that divides its size, as in a C struct. */
static size_t natural_offset(size_t end_of_last, size_t size)
{
	return round_up(end_of_last, smaller(size & -size, MAX_NATURAL_ALIGNMENT));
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
	*size = larger(end, stated);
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
				"argument %u%s%s has %u bytes and was given %zu. Check its type",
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
			"its arguments take %zu bytes, and the limit is %zu. Pass a pointer to them",
			*size, MAX_KERNARG_SIZE);
	return HSA_STATUS_SUCCESS;
}

/* Whatever is not listed is 0: the grid's offset, and the pointers for features that we lack. */
static uint64_t hidden_value(const struct launch *launch, const hsalite_gpu *gpu,
			     enum argument_kind kind)
{
	const uint32_t *grid = launch->options.grid, *block = launch->options.block;

	switch (kind) {
	case ARGUMENT_HIDDEN_BLOCK_COUNT_X ... ARGUMENT_HIDDEN_BLOCK_COUNT_Z: /* whole blocks only
									       */
		return grid[kind - ARGUMENT_HIDDEN_BLOCK_COUNT_X] /
		       block[kind - ARGUMENT_HIDDEN_BLOCK_COUNT_X];
	case ARGUMENT_HIDDEN_REMAINDER_X ... ARGUMENT_HIDDEN_REMAINDER_Z:
		return grid[kind - ARGUMENT_HIDDEN_REMAINDER_X] %
		       block[kind - ARGUMENT_HIDDEN_REMAINDER_X];
	case ARGUMENT_HIDDEN_GROUP_SIZE_X ... ARGUMENT_HIDDEN_GROUP_SIZE_Z:
		return block[kind - ARGUMENT_HIDDEN_GROUP_SIZE_X];
	case ARGUMENT_HIDDEN_GRID_DIMS:
		return launch->packet.setup;
	case ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE:
		return launch->options.lds_size;
	case ARGUMENT_HIDDEN_PRIVATE_BASE:
		return gpu->queue->abi->private_segment_aperture_base_hi;
	case ARGUMENT_HIDDEN_SHARED_BASE:
		return gpu->queue->abi->group_segment_aperture_base_hi;
	case ARGUMENT_HIDDEN_QUEUE_PTR:
		return (uintptr_t)gpu->queue->abi;
	case ARGUMENT_HIDDEN_HOSTCALL_BUFFER:
		return hostcall_address(gpu->hostcall);
	default:
		return 0;
	}
}

/* The caller gives the size of an OpenCL __local array, and the kernel gets its place in LDS. */
static uint64_t reserve_lds(struct launch *launch, const struct kernel_argument *wanted,
			    const void *value)
{
	uint64_t start = round_up(launch->packet.group_segment_size, wanted->pointee_alignment);
	uint32_t size = 0;

	memcpy(&size, value, smaller(wanted->size, sizeof(size)));
	launch->packet.group_segment_size = (uint32_t)smaller(start + size, UINT32_MAX);
	return start;
}

void kernarg_write(struct launch *launch, const hsalite_gpu *gpu, char *block, size_t size)
{
	const struct kernel_metadata *metadata = launch->kernel->metadata;
	const hsalite_argument *given = launch->arguments;

	memset(block, 0, size);
	for (size_t i = 0, offset = 0; !metadata && i < launch->argument_count; i++) {
		offset = natural_offset(offset, given[i].size);
		memcpy(block + offset, given[i].value, given[i].size);
		offset += given[i].size;
	}
	for (size_t i = 0; metadata && i < metadata->argument_count; i++) {
		const struct kernel_argument *wanted = &metadata->arguments[i];
		uint64_t value;

		if (i >= metadata->explicit_count) {
			value = hidden_value(launch, gpu, wanted->kind);
		} else if (wanted->kind == ARGUMENT_DYNAMIC_SHARED_POINTER) {
			value = reserve_lds(launch, wanted, given[i].value);
		} else {
			memcpy(block + wanted->offset, given[i].value, wanted->size);
			continue;
		}
		memcpy(block + wanted->offset, &value, smaller(wanted->size, sizeof(value)));
	}
}
