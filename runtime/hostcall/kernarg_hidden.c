/* Fills in a kernel's hidden arguments, and makes the buffers that they point to. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/base/api.h"
#include "runtime/hostcall/buffered.h"
#include "runtime/hostcall/hostcall.h"
#include "runtime/hostcall/refusal.h"
#include "runtime/hostcall/services.h"

static bool lists_argument(const struct kernel_metadata *kernel, enum argument_kind kind)
{
	for (size_t i = kernel->explicit_count; i < kernel->argument_count; i++)
		if (kernel->arguments[i].kind == kind)
			return true;
	return false;
}

/* The compiler lists the buffer for kernels of an object without any printf too. */
bool prints_into_buffer(const struct loaded_code *code, const struct kernel_metadata *kernel)
{
	return kernel && code->metadata->printf_format_count &&
	       lists_argument(kernel, ARGUMENT_HIDDEN_PRINTF_BUFFER);
}

struct grid_text {
	char text[72];
};

static struct grid_text describe_grid(const uint64_t sizes[3], unsigned dimensions)
{
	struct grid_text grid = { "" };

	for (size_t i = 0, length = 0; i < dimensions; i++)
		length += (size_t)snprintf(grid.text + length, sizeof(grid.text) - length,
					   "%s%" PRIu64, i ? " x " : "", sizes[i]);
	return grid;
}

/* Such a kernel has been compiled to leave a partial block out of gridDim and get_num_groups(). */
static hsa_status_t check_whole_blocks(const struct kernel_metadata *kernel,
				       const hsa_kernel_dispatch_packet_t *packet)
{
	const uint64_t grid[] = { packet->grid_size_x, packet->grid_size_y, packet->grid_size_z };
	const uint64_t block[] = { packet->workgroup_size_x, packet->workgroup_size_y,
				   packet->workgroup_size_z };
	uint64_t below[3], above[3];
	unsigned dimensions = 1;

	if (!kernel->needs_uniform_groups ||
	    !(grid[0] % block[0] || grid[1] % block[1] || grid[2] % block[2]))
		return HSA_STATUS_SUCCESS;
	for (unsigned i = 0; i < 3; i++) {
		below[i] = max(grid[i] - grid[i] % block[i], block[i]);
		above[i] = min(round_up(grid[i], block[i]), UINT32_MAX / block[i] * block[i]);
		if (above[i] > 1)
			dimensions = i + 1;
	}

	bool has_two = memcmp(below, above, sizeof(below)) != 0;

	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "it was compiled for whole blocks, and a grid of %s is not a multiple of the "
		    "block, %s\nUse a grid of %s%s%s, or rebuild with -fno-offload-uniform-block",
		    describe_grid(grid, dimensions).text, describe_grid(block, dimensions).text,
		    describe_grid(below, dimensions).text, has_two ? " or " : "",
		    has_two ? describe_grid(above, dimensions).text : "");
}

static hsa_status_t make_buffers(hsalite_services *services, const struct loaded_code *code,
				 const struct kernel_metadata *kernel, struct queue *queue)
{
	/* Without atomics, only a kernel that is forced could have a use for these two. */
	bool can_call = has_host_atomics(services->gpu) || services->is_forced;

	if (!services->is_forced)
		TRY(check_host_calls(code, kernel));
	if (can_call && kernel->lists_hostcall_buffer)
		TRY(hostcall_attach(services, queue));
	if (can_call && lists_argument(kernel, ARGUMENT_HIDDEN_HEAP_V1))
		TRY(heap_prepare(&services->heap));
	return prints_into_buffer(code, kernel) ? buffered_prepare(services, code->metadata)
						: HSA_STATUS_SUCCESS;
}

/* Whatever is not listed is 0: the grid's offset, and the pointers for features that we lack. */
static uint64_t hidden_value(const hsalite_services *services, const struct code_symbol *symbol,
			     const amd_queue_t *queue, const hsa_kernel_dispatch_packet_t *packet,
			     enum argument_kind kind)
{
	const uint32_t grid[] = { packet->grid_size_x, packet->grid_size_y, packet->grid_size_z };
	const uint32_t block[] = { packet->workgroup_size_x, packet->workgroup_size_y,
				   packet->workgroup_size_z };

	switch (kind) {
	/* These count whole blocks only. */
	case ARGUMENT_HIDDEN_BLOCK_COUNT_X ... ARGUMENT_HIDDEN_BLOCK_COUNT_Z:
		return grid[kind - ARGUMENT_HIDDEN_BLOCK_COUNT_X] /
		       block[kind - ARGUMENT_HIDDEN_BLOCK_COUNT_X];
	case ARGUMENT_HIDDEN_REMAINDER_X ... ARGUMENT_HIDDEN_REMAINDER_Z:
		return grid[kind - ARGUMENT_HIDDEN_REMAINDER_X] %
		       block[kind - ARGUMENT_HIDDEN_REMAINDER_X];
	case ARGUMENT_HIDDEN_GROUP_SIZE_X ... ARGUMENT_HIDDEN_GROUP_SIZE_Z:
		return block[kind - ARGUMENT_HIDDEN_GROUP_SIZE_X];
	case ARGUMENT_HIDDEN_GRID_DIMS:
		return packet->setup;
	case ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE:
		return packet->group_segment_size - symbol->group_segment_size;
	case ARGUMENT_HIDDEN_PRIVATE_BASE:
		return queue->private_segment_aperture_base_hi;
	case ARGUMENT_HIDDEN_SHARED_BASE:
		return queue->group_segment_aperture_base_hi;
	case ARGUMENT_HIDDEN_QUEUE_PTR:
		return (uintptr_t)queue;
	case ARGUMENT_HIDDEN_HOSTCALL_BUFFER:
		return hostcall_address(services->hostcall);
	case ARGUMENT_HIDDEN_PRINTF_BUFFER:
		return (uintptr_t)services->printf_buffer;
	case ARGUMENT_HIDDEN_HEAP_V1:
		return (uintptr_t)services->heap.state.address;
	default:
		return 0;
	}
}

hsa_status_t services_prepare(hsalite_services *services, struct loaded_code *code,
			      const struct kernel_metadata *kernel, struct queue *queue,
			      const hsa_kernel_dispatch_packet_t *packet)
{
	if (!kernel)
		return HSA_STATUS_SUCCESS;
	TRY(check_whole_blocks(kernel, packet));
	lock_acquire(&services->lock);
	hsa_status_t status = make_buffers(services, code, kernel, queue);

	for (size_t i = kernel->explicit_count;
	     status == HSA_STATUS_SUCCESS && i < kernel->argument_count; i++) {
		const struct kernel_argument *argument = &kernel->arguments[i];
		uint64_t value =
			hidden_value(services, kernel->symbol, queue->abi, packet, argument->kind);
		char *place = (char *)packet->kernarg_address + argument->offset;

		memset(place, 0, argument->size);
		memcpy(place, &value, min(argument->size, sizeof(value)));
	}
	lock_release(&services->lock);
	return status;
}

hsa_status_t hsalite_services_prepare(hsalite_services *services, hsa_executable_symbol_t kernel,
				      const hsa_queue_t *queue_handle,
				      const hsa_kernel_dispatch_packet_t *packet)
{
	const struct code_symbol *symbol = (const struct code_symbol *)kernel.handle;
	struct loaded_code *code = code_of_symbol(kernel.handle);
	struct queue *queue = queue_from_handle(queue_handle);

	REQUIRE_HANDLE(code && symbol->kind == CODE_SYMBOL_KERNEL, EXECUTABLE_SYMBOL, "kernel");
	REQUIRE_HANDLE(queue, QUEUE, "queue");
	REQUIRE_POINTER(services);
	REQUIRE(code->agent == services->gpu, "kernel", "be loaded on the GPU of the services");
	REQUIRE(queue->gpu == services->gpu, "queue", "be on the GPU of the services");
	REQUIRE_POINTER(packet);
	REQUIRE(packet->kernarg_address || symbol->kernarg_size == 0, "packet",
		"have the address of the kernel's arguments");
	REQUIRE(packet->workgroup_size_x && packet->workgroup_size_y && packet->workgroup_size_z,
		"packet", "have no work-group size of 0");
	TRY(code_read_metadata(code));

	hsa_status_t status = services_prepare(
		services, code, metadata_find(code->metadata, symbol), queue, packet);

	if (status != HSA_STATUS_SUCCESS)
		failure_prefix(last_failure(), "cannot launch %s on %s: ", kernel_name(symbol).text,
			       services->gpu->label);
	return status;
}
