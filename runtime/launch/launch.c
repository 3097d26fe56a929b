/* hsalite_launch: check the request, turn it into a dispatch packet, and submit it. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/launch/launcher.h"

#define DEFAULT_STACK_SIZE 1024 /* as in HIP */
#define KERNARG_SLACK 64	/* the compiler may widen its last load of the arguments */

static hsa_status_t read_options(struct launch *launch, const hsalite_launch_options *given)
{
	hsalite_launch_options *options = &launch->options;

	if (given)
		TRY(sized_struct_read("hsalite_launch", "options", options, sizeof(*options), given,
				      offsetof(hsalite_launch_options, lds_size),
				      "hsalite_launch_options"));
	for (int i = 0; i < 3; i++) {
		options->grid[i] += !options->grid[i];
		options->block[i] += !options->block[i];
	}
	if (!options->stack_size)
		options->stack_size = DEFAULT_STACK_SIZE;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t check_block(const struct launch *launch)
{
	const struct kernel_metadata *metadata = launch->kernel->metadata;
	const uint32_t *block = launch->options.block;
	const uint32_t *required = metadata ? metadata->required_group_size : NULL;
	uint64_t most = MAX_GROUP_SIZE, items = 1;

	if (metadata && metadata->max_group_size)
		most = min(most, metadata->max_group_size);
	for (int i = 0; i < 3; i++)
		items *= min(block[i], MAX_GROUP_SIZE + 1);
	if (items > most)
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"a block of %u x %u x %u is too large: the kernel takes at most %" PRIu64
			" work-items in one\nUse a smaller block",
			block[0], block[1], block[2], most);
	if (required && required[0] && memcmp(required, block, 3 * sizeof(*block)) != 0)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "it was compiled for blocks of exactly %u x %u x %u\nUse those",
			    required[0], required[1], required[2]);
	return HSA_STATUS_SUCCESS;
}

/* The compiler sees to this, unless it took the GPU for one with a larger register file. */
static hsa_status_t check_registers(const struct launch *launch)
{
	const struct code_symbol *kernel = launch->kernel->symbol;
	const struct processor *chip = launch->kernel->module->gpu->agent->device->processor;
	const uint32_t *block = launch->options.block;
	uint32_t items = block[0] * block[1] * block[2];
	uint32_t needed = kernel->vgpr_granules * 256U / kernel->wavefront_size;

	if (!(chip->isa->traits & ISA_RDNA))
		return HSA_STATUS_SUCCESS;

	uint32_t most = most_vgprs(chip, items, kernel->wavefront_size, kernel->spans_two_cus);

	if (needed <= most)
		return HSA_STATUS_SUCCESS;
	return fail(
		HSA_STATUS_ERROR_OUT_OF_REGISTERS,
		"it needs %u VGPRs, and a %s has only %u for each of a block's %u work-items\nUse "
		"a smaller block, or rebuild it for %s and unset HSA_OVERRIDE_GFX_VERSION",
		needed, chip->name, most, items, chip->name);
}

static hsa_status_t size_packet(struct launch *launch)
{
	const struct hsalite_kernel *kernel = launch->kernel;
	const struct code_symbol *symbol = kernel->symbol;
	const uint32_t *grid = launch->options.grid, *block = launch->options.block;
	uint64_t stack = symbol->private_segment_size;
	uint32_t most = family_of(kernel->module->gpu->agent)->scratch->max_wave_size;
	uint16_t dimensions = 3;

	while (dimensions > 1 && grid[dimensions - 1] == 1 && block[dimensions - 1] == 1)
		dimensions--;
	/*
	 * The descriptor has the frames that the compiler could see, and the GPU checks for no
	 * more.
	 */
	if (symbol->uses_dynamic_stack)
		stack += launch->options.stack_size;
	if (stack * symbol->wavefront_size > most)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "it needs %" PRIu64
			    " bytes of scratch per lane, and the hardware allows %u\nMove its "
			    "large arrays off the stack",
			    stack, most / symbol->wavefront_size);
	launch->packet = (hsa_kernel_dispatch_packet_t){
		.header = ORDERED_HEADER(HSA_PACKET_TYPE_KERNEL_DISPATCH),
		.setup = dimensions,
		.workgroup_size_x = (uint16_t)block[0],
		.workgroup_size_y = (uint16_t)block[1],
		.workgroup_size_z = (uint16_t)block[2],
		.grid_size_x = grid[0],
		.grid_size_y = grid[1],
		.grid_size_z = grid[2],
		.private_segment_size = (uint32_t)stack,
		.group_segment_size = (uint32_t)min((uint64_t)symbol->group_segment_size +
							    launch->options.lds_size,
						    UINT32_MAX),
		.kernel_object = (uintptr_t)kernel->module->code->base + symbol->offset,
	};
	return HSA_STATUS_SUCCESS;
}

/* Leaves a slot with room for the arguments at the head of the spare ones. */
static hsa_status_t prepare_slot(hsalite_gpu *gpu, size_t kernarg_size)
{
	struct launch_slot **link = &gpu->spare;

	while (*link && (*link)->sleepers)
		link = &(*link)->next;

	struct launch_slot *slot = *link ? *link : calloc(1, sizeof(*slot));

	if (!slot)
		return fail_for_memory("keep track of it");
	*link = slot->next;
	slot->next = gpu->spare;
	gpu->spare = slot;

	if (!slot->completion)
		TRY(signal_create(0, SIGNAL_FOR_SLEEPERS, &slot->completion));
	if (slot->kernarg.size >= kernarg_size + KERNARG_SLACK)
		return HSA_STATUS_SUCCESS;
	kfd_buffer_destroy(&slot->kernarg);
	if (kfd_buffer_create_on(&slot->kernarg, gpu->agent->device, kernarg_size + KERNARG_SLACK,
				 KFD_SHARED_MEMORY))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "there is no memory for its arguments: %s", kfd_error());
	return HSA_STATUS_SUCCESS;
}

/* Submitting fails only if the queue has, and the next wait reports that. */
static void submit_launch(hsalite_gpu *gpu, struct launch *launch)
{
	struct launch_slot *slot = gpu->spare;

	launch->packet.completion_signal = signal_handle(slot->completion);
	hsa_signal_silent_store_relaxed(launch->packet.completion_signal, 1);
	queue_submit(gpu->queue, &(union aql_packet){ .dispatch = launch->packet });

	gpu->spare = slot->next;
	slot->next = NULL;
	slot->kernel = launch->kernel;
	*(gpu->oldest ? &gpu->newest->next : &gpu->oldest) = slot;
	gpu->newest = slot;
	gpu->launched++;
	gpu->may_call_host |=
		launch->kernel->metadata && launch->kernel->metadata->lists_hostcall_buffer;
}

/* Waits until the GPU can take the launch. Other threads may launch meanwhile. */
static hsa_status_t wait_for_turn(hsalite_gpu *gpu, bool needs_printf_buffer)
{
	uint64_t end;

	do {
		end = max(gpu->launched + 1, MAX_LAUNCHES) - MAX_LAUNCHES;
		if (needs_printf_buffer)
			end = max(end, gpu->last_printer);
		TRY(gpu_finish_launches(gpu, end, HSALITE_FOREVER));
	} while (gpu->launched - gpu->finished >= MAX_LAUNCHES ||
		 (needs_printf_buffer && gpu->last_printer > gpu->finished));
	if (!gpu->has_lost_launches)
		return HSA_STATUS_SUCCESS;
	fail_with(&gpu->failure);
	return fail_while(
		gpu->failure.facts.status,
		"an earlier launch has failed. hsalite_wait reports it, and then takes new ones. It is: ");
}

static hsa_status_t check_and_submit(hsalite_gpu *gpu, struct launch *launch,
				     const hsalite_launch_options *options)
{
	const struct hsalite_kernel *kernel = launch->kernel;
	bool prints = prints_into_buffer(kernel->module->code, kernel->metadata);
	uint32_t lds_limit = gpu->agent->node->lds_size;
	size_t kernarg_size;

	REQUIRE_FOR("hsalite_launch", launch->arguments || launch->argument_count == 0, "arguments",
		    "not be NULL if there are any");
	TRY(read_options(launch, options));
	TRY(check_block(launch));
	TRY(check_registers(launch));
	TRY(size_packet(launch));
	TRY(kernarg_measure(launch, &kernarg_size));

	TRY(wait_for_turn(gpu, prints));
	TRY(gpu_open_queue(gpu));
	TRY(prepare_slot(gpu, kernarg_size));
	launch->packet.kernarg_address = gpu->spare->kernarg.address;
	kernarg_write(launch, launch->packet.kernarg_address, kernarg_size);
	if (launch->packet.group_segment_size > lds_limit)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "it needs %u bytes of LDS, and a block can have %u\nAsk for less",
			    launch->packet.group_segment_size, lds_limit);
	TRY(services_prepare(gpu->services, kernel->module->code, kernel->metadata, gpu->queue,
			     &launch->packet));
	submit_launch(gpu, launch);
	if (prints)
		gpu->last_printer = gpu->launched;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t gpu_launch(hsalite_kernel *kernel, const hsalite_launch_options *options,
			const hsalite_argument *arguments, uint32_t argument_count)
{
	struct launch launch = { .kernel = kernel,
				 .arguments = arguments,
				 .argument_count = argument_count };
	hsalite_gpu *gpu = kernel->module->gpu;
	hsa_status_t status = check_and_submit(gpu, &launch, options);

	if (status != HSA_STATUS_SUCCESS)
		failure_prefix(last_failure(),
			       "cannot launch %s on %s: ", kernel_name(kernel->symbol).text,
			       gpu->agent->label);
	return status;
}

hsa_status_t hsalite_launch(hsalite_kernel *kernel, const hsalite_launch_options *options,
			    const hsalite_argument *arguments, uint32_t argument_count)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(kernel);

	hsalite_gpu *gpu = kernel->module->gpu;

	HOLD(gpu);
	lock_acquire(&gpu->lock);
	hsa_status_t status =
		gpu_keep_failure(gpu, gpu_launch(kernel, options, arguments, argument_count));

	lock_release(&gpu->lock);
	return status;
}
