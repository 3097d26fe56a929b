/* Decodes the packet and the kernel descriptor, and gives each wave its first registers. */
#include "isa/schedule/launch.h"
#include "isa/check/waitcnt.h"
#include "isa/memory/access.h"
#include "isa/schedule/record.h"
#include "isa/schedule/residency.h"
#include "isa/simd.h"

#include <assert.h>
#include <string.h>

#define MAX_GFX9_SGPR_SLOTS 112
#define ITEM_ID_BITS 10
#define PRELOAD_SKIP 256 /* a kernel with preloaded arguments has its fallback here */

/* hsa_kernel_dispatch_packet_t, from the HSA Platform System Architecture Specification. */
struct dispatch_packet {
	uint16_t header;
	uint16_t setup;
	uint16_t group_size[3];
	uint16_t reserved;
	uint32_t grid[3];
	uint32_t private_bytes;
	uint32_t lds_bytes;
	uint64_t kernel_object;
	uint64_t kernarg_address;
	uint64_t reserved_too;
	uint64_t completion_signal;
};

/* "Kernel Descriptor" in AMDGPUUsage.rst. */
struct kernel_descriptor {
	uint32_t sizes[4]; /* for the runtime; the hardware takes them from the packet */
	uint64_t entry_offset;
	uint32_t reserved[5];
	uint32_t rsrc3;
	uint32_t rsrc1;
	uint32_t rsrc2;
	uint16_t properties;
	uint16_t preload;
	uint32_t reserved_too;
};

static_assert(MAX_USER_SGPRS == BATCH, "they are copied as one");
static_assert(sizeof(struct dispatch_packet) == 64, "AQL packets have 64 bytes");
static_assert(sizeof(struct kernel_descriptor) == 64, "kernel descriptors have 64 bytes");

/* Bit positions. The first seven properties each ask for user SGPRs. */
enum {
	PROPERTY_WAVE32 = 10
};
enum {
	RSRC1_SGPRS = 6,
	RSRC1_FLOAT_MODE = 12,
	RSRC1_DX10_CLAMP = 21,
	RSRC1_IEEE = 23,
	RSRC1_FP16_OVERFLOW = 26,
	RSRC1_WGP_MODE = 29
};
enum {
	RSRC2_SCRATCH = 0,
	RSRC2_USER_SGPRS = 1,
	RSRC2_GROUP_ID = 7,
	RSRC2_GROUP_INFO = 10,
	RSRC2_ITEM_IDS = 11,
	RSRC2_EXCEPTIONS = 24
};

static uint32_t initial_mode(const struct family *family,
			     const struct kernel_descriptor *descriptor)
{
	const uint32_t rsrc1 = descriptor->rsrc1;

	return bits_at(rsrc1, RSRC1_FLOAT_MODE, 8) |
	       (family->has_fixed_ieee_mode ? MODE_DX10_CLAMP | MODE_IEEE : 0) |
	       (bit_at(rsrc1, RSRC1_DX10_CLAMP) ? MODE_DX10_CLAMP : 0) |
	       (bit_at(rsrc1, RSRC1_IEEE) ? MODE_IEEE : 0) |
	       (bit_at(rsrc1, RSRC1_FP16_OVERFLOW) ? MODE_FP16_OVERFLOW : 0) |
	       bits_at(descriptor->rsrc2, RSRC2_EXCEPTIONS, 7) << MODE_EXCEPTION_SHIFT;
}

/*
 * On RDNA the packet processor says how many lanes are interleaved (ROCr, FillBufRsrcWord3_Gfx10).
 */
static void describe_scratch(const struct dispatch *dispatch, uint32_t descriptor[4])
{
	memcpy(descriptor, dispatch->launch.scratch.descriptor, 4 * sizeof(*descriptor));
	if (dispatch->queue->gpu->target->family->has_wave32)
		descriptor[3] = merge_bits(
			descriptor[3],
			in_field(__builtin_ctz(dispatch->kernel.lanes / 8), BUFFER_INDEX_STRIDE),
			in_field(UINT32_MAX, BUFFER_INDEX_STRIDE));
}

static void fill_user_sgprs(struct dispatch *dispatch, const struct dispatch_packet *packet,
			    uint32_t properties)
{
	const struct isa_launch *launch = &dispatch->launch;
	const uint32_t private_bytes = 4 * divide_up(packet->private_bytes, 4);
	uint32_t scratch_descriptor[4];
	const struct {
		const void *value;
		unsigned words;
	} offers[] = {
		{ scratch_descriptor, 4 },
		{ &launch->packet_address, 2 },
		{ &dispatch->queue->config.address, 2 },
		{ &packet->kernarg_address, 2 },
		{ &launch->dispatch_id, 2 },
		{ &launch->scratch.base, 2 },
		{ &private_bytes, 1 },
	};
	struct kernel *kernel = &dispatch->kernel;

	describe_scratch(dispatch, scratch_descriptor);
	for (unsigned i = 0; i < COUNT_OF(offers); i++) {
		if (bit_at(properties, i)) {
			memcpy(&kernel->user_sgprs[kernel->user_sgpr_count], offers[i].value,
			       4 * offers[i].words);
			kernel->user_sgpr_count += offers[i].words;
		}
	}
}

/* gfx9 counts SGPRs by eights, and allocates sixteens. RDNA gives every wave all of them. */
static void count_registers(const struct target *target, const struct kernel_descriptor *descriptor,
			    struct kernel *kernel)
{
	const unsigned sixteens = bits_at(descriptor->rsrc1, RSRC1_SGPRS, 4) / 2 + 1;
	const unsigned accum_offset = 4 * (bits_at(descriptor->rsrc3, 0, 6) + 1);

	kernel->sgpr_slots = target->family->has_wave32
				     ? SCALAR_OPERANDS
				     : smaller_of(16 * sixteens, MAX_GFX9_SGPR_SLOTS);
	kernel->vgpr_count = (bits_at(descriptor->rsrc1, 0, 6) + 1) * target->vgpr_granule *
			     (64 / kernel->lanes);
	kernel->plain_vgprs = smaller_of(
		kernel->vgpr_count, target->unified_registers ? accum_offset : REG_AGPR - REG_VGPR);
	if (target->unified_registers)
		kernel->agprs =
			smaller_of(kernel->vgpr_count - kernel->plain_vgprs, REG_END - REG_AGPR);
	else if (target->instruction_set & GFX908)
		kernel->agprs = kernel->plain_vgprs;
}

static void read_descriptor(struct dispatch *dispatch, const struct dispatch_packet *packet)
{
	const struct target *target = dispatch->queue->gpu->target;
	struct kernel *kernel = &dispatch->kernel;
	struct kernel_descriptor descriptor;

	memcpy(&descriptor, dispatch->launch.descriptor, sizeof(descriptor));
	kernel->lanes = target->family->has_wave32 && bit_at(descriptor.properties, PROPERTY_WAVE32)
				? 32
				: 64;
	count_registers(target, &descriptor, kernel);
	kernel->mode = initial_mode(target->family, &descriptor);
	kernel->rsrc2 = descriptor.rsrc2;
	kernel->kernarg_bytes = descriptor.sizes[2];
	kernel->in_wgp_mode = bit_at(descriptor.rsrc1, RSRC1_WGP_MODE);
	kernel->uses_scratch = bit_at(descriptor.rsrc2, RSRC2_SCRATCH) && packet->private_bytes;
	/* The register that takes the entry point drops the low 8 bits. */
	kernel->entry = (packet->kernel_object + descriptor.entry_offset) & ~low_bits(8);
	fill_user_sgprs(dispatch, packet, descriptor.properties);
	if (target->kernarg_preload && bits_at(descriptor.preload, 0, 7)) {
		kernel->preload_count = smaller_of(bits_at(descriptor.preload, 0, 7),
						   MAX_USER_SGPRS - kernel->user_sgpr_count);
		kernel->preload_offset = 4 * bits_at(descriptor.preload, 7, 9);
		kernel->entry += PRELOAD_SKIP;
	}
}

/* Numbers the work-items of a group with X fastest, and returns how many there are. */
static unsigned number_items(const uint32_t size[3], uint32_t *ids)
{
	unsigned count = 0;

	for (uint32_t z = 0; z < size[2]; z++)
		for (uint32_t y = 0; y < size[1]; y++)
			for (uint32_t x = 0; x < size[0]; x++)
				ids[count++] = x | y << ITEM_ID_BITS | z << 2 * ITEM_ID_BITS;
	return count;
}

static enum isa_launch_status read_shape(struct dispatch *dispatch,
					 const struct dispatch_packet *packet)
{
	struct kernel *kernel = &dispatch->kernel;
	const unsigned dimensions = bits_at(packet->setup, 0, 2);
	uint64_t items = 1;

	dispatch->group_count = 1;
	for (unsigned i = 0; i < 3; i++) {
		kernel->grid[i] = i < dimensions ? packet->grid[i] : 1;
		kernel->group_size[i] = i < dimensions ? packet->group_size[i] : 1;
		if (!dimensions || !kernel->group_size[i])
			return ISA_BAD_DIMENSIONS;
		kernel->groups[i] = divide_up(kernel->grid[i], kernel->group_size[i]);
		items *= kernel->group_size[i];
		/* So many would never end anyway. */
		if (__builtin_mul_overflow(dispatch->group_count, kernel->groups[i],
					   &dispatch->group_count))
			dispatch->group_count = INT64_MAX;
	}
	if (items > MAX_GROUP_SIZE)
		return ISA_GROUP_TOO_LARGE;
	kernel->group_waves =
		divide_up(number_items(kernel->group_size, kernel->item_ids), kernel->lanes);
	return ISA_LAUNCHED;
}

static unsigned xcc_scratch_slots(const struct dispatch *dispatch)
{
	return dispatch->launch.scratch.wave_count / dispatch->queue->gpu->config.xcc_count;
}

enum isa_launch_status prepare_dispatch(struct dispatch *dispatch)
{
	const struct isa_gpu *gpu = dispatch->queue->gpu;
	struct kernel *kernel = &dispatch->kernel;
	struct dispatch_packet packet;

	memcpy(&packet, dispatch->launch.packet, sizeof(packet));
	read_descriptor(dispatch, &packet);

	const enum isa_launch_status status = read_shape(dispatch, &packet);

	if (status != ISA_LAUNCHED)
		return status;
	if (packet.lds_bytes > gpu->target->lds_bytes)
		return ISA_BAD_GROUP_SEGMENT;
	kernel->lds_bytes =
		gpu->target->lds_granule * divide_up(packet.lds_bytes, gpu->target->lds_granule);
	kernel->asked_lds_bytes = packet.lds_bytes;
	kernel->private_bytes = packet.private_bytes;
	kernel->kernarg_address = packet.kernarg_address;
	if (kernel->group_waves > gpu->xcc_slots ||
	    divide_up(kernel->group_waves, SIMDS_PER_GROUP) * kernel->vgpr_count * kernel->lanes >
		    gpu->target->simd_vgprs * UINT64_C(64))
		return ISA_TOO_MANY_REGISTERS;
	dispatch->group_save_bytes =
		kernel->group_waves * record_size(gpu->target, kernel) + kernel->lds_bytes;
	dispatch->groups_per_xcc = count_groups_per_xcc(gpu, kernel);
	dispatch->usable_slots = gpu->xcc_slots;
	if (kernel->uses_scratch)
		dispatch->usable_slots = smaller_of(gpu->xcc_slots, xcc_scratch_slots(dispatch));
	return dispatch->usable_slots < kernel->group_waves ? ISA_TOO_LITTLE_SCRATCH : ISA_LAUNCHED;
}

static void spoil_registers(const struct target *target, struct wave *wave, uint64_t *random)
{
	const size_t words = smaller_of(wave->vgpr_count, REG_AGPR - REG_VGPR) * MAX_LANES;

	fill_with_junk(wave->sgpr, REG_M0 + 1, random);
	fill_with_junk((uint32_t *)wave->vgpr, words, random);
	if (target->instruction_set & SINCE_908)
		fill_with_junk((uint32_t *)&wave->vgpr[REG_AGPR - REG_VGPR], words, random);
	wave->scc = next_random(random) % 2;
}

uint64_t offset_in_scratch(const struct group *group, const struct wave *wave)
{
	const struct dispatch *dispatch = group->dispatch;
	const uint64_t slot = (uint64_t)group->state.xcc * xcc_scratch_slots(dispatch) + wave->slot;

	return dispatch->kernel.uses_scratch ? slot * dispatch->launch.scratch.wave_bytes : 0;
}

static void set_system_sgprs(const struct group *group, struct wave *wave)
{
	const struct dispatch *dispatch = group->dispatch;
	const struct isa_gpu *gpu = dispatch->queue->gpu;
	const uint32_t rsrc2 = dispatch->kernel.rsrc2;
	const uint64_t scratch_offset = offset_in_scratch(group, wave);
	uint32_t *next = &wave->sgpr[bits_at(rsrc2, RSRC2_USER_SGPRS, 5)];

	for (unsigned i = 0; i < 3; i++)
		if (bit_at(rsrc2, RSRC2_GROUP_ID + i) && !gpu->target->family->has_ids_in_ttmps)
			*next++ = group->state.id[i];
	if (bit_at(rsrc2, RSRC2_GROUP_INFO))
		*next++ = (uint32_t)(wave->index == 0) << 31 | group->wave_count;
	set_scalar_pair(wave, REG_FLAT_SCRATCH, 0);
	if (bit_at(rsrc2, RSRC2_SCRATCH) && gpu->target->architected_scratch)
		set_scalar_pair(wave, REG_FLAT_SCRATCH,
				dispatch->launch.scratch.base + scratch_offset);
	else if (bit_at(rsrc2, RSRC2_SCRATCH))
		*next = (uint32_t)scratch_offset;
	set_scalar_pair(wave, REG_SHARED_BASE, gpu->config.lds_aperture);
	set_scalar_pair(wave, REG_SHARED_LIMIT, gpu->config.lds_aperture + UINT32_MAX);
	set_scalar_pair(wave, REG_PRIVATE_BASE, gpu->config.scratch_aperture);
	set_scalar_pair(wave, REG_PRIVATE_LIMIT, gpu->config.scratch_aperture + UINT32_MAX);
}

/* What a debugger finds a wave by (ROCdbgapi, architecture.cpp). */
static void set_trap_temporaries(const struct group *group, struct wave *wave)
{
	const struct dispatch *dispatch = group->dispatch;
	const uint32_t slot = bits_at(dispatch->launch.ring_slot, 0, 25);
	uint32_t *ttmp = &wave->sgpr[REG_TTMP];

	memcpy(&ttmp[8], group->state.id, sizeof(group->state.id));
	if (dispatch->queue->gpu->target->slot_in_ttmp11) {
		ttmp[11] = wave->index | slot << 6;
		return;
	}
	ttmp[4] = 0;
	ttmp[5] = 0;
	ttmp[6] = slot;
	ttmp[11] = wave->index | (uint32_t)!dispatch->kernel.uses_scratch << 6;
}

/*
 * "Compute Shader" in AMD's RDNA4 guide. Y and Z come together, if the kernel asks for one of them,
 * and LLVM counts on a Z of 0 where it has asked for Y alone. The other ttmps are not set.
 */
static void set_ids_in_ttmps(const struct group *group, struct wave *wave)
{
	const struct dispatch *dispatch = group->dispatch;
	const bool has_z = bit_at(dispatch->kernel.rsrc2, RSRC2_GROUP_ID + 2);
	const bool has_y_and_z = has_z || bit_at(dispatch->kernel.rsrc2, RSRC2_GROUP_ID + 1);
	uint32_t *ttmp = &wave->sgpr[REG_TTMP];

	if (has_y_and_z)
		ttmp[7] =
			bits_at(group->state.id[1], 0, 16) | (has_z ? group->state.id[2] << 16 : 0);
	ttmp[8] = bits_at(dispatch->launch.ring_slot, 0, 25) | (uint32_t)wave->index << 25 |
		  (uint32_t)has_y_and_z << 30;
	ttmp[9] = group->state.id[0];
}

static void set_item_ids(const struct dispatch *dispatch, struct wave *wave,
			 const uint32_t *restrict ids, unsigned count)
{
	const unsigned dimensions = bits_at(dispatch->kernel.rsrc2, RSRC2_ITEM_IDS, 2) + 1;
	const bool packed = dispatch->queue->gpu->target->packed_ids;
	const uint64_t lanes = low_bits(count);
	const uint32_t mask = low_bits(ITEM_ID_BITS * (packed ? dimensions : 1));

	for (unsigned i = 0; i < (packed ? 1 : smaller_of(dimensions, 3)); i++) {
		_Alignas(64) lane_row row;

		FOR_LANES(lanes >> BATCH)
			row[lane] = ids[lane] >> ITEM_ID_BITS * i & mask;
		blend_row(wave->vgpr[i], row, lanes);
	}
	set_scalar_pair(wave, REG_EXEC, lanes);
}

static void reset_wave(const struct core *core, const struct kernel *kernel, struct wave *wave)
{
	const struct isa_wave_launch *launch = &core->traps.launch;
	const uint32_t start_cause = core->target->causes.wave_start;

	wave->pc = kernel->entry;
	wave->ended = false;
	wave->lanes = kernel->lanes;
	wave->mode = merge_bits(kernel->mode, launch->mode, launch->mode_mask);
	wave->status = STATUS_VALID | privilege_at_start(&core->traps) |
		       (launch->halted ? STATUS_HALT : 0);
	wave->late = (struct late_trap){ 0 };
	if (launch->trapped && start_cause && can_trap(wave))
		wave->late = (struct late_trap){ .raised = true, .causes = start_cause };
	wave->gws_wait.ticket = 0;
	wave->trap_status = 0;
	wave->ib_status = 0;
	wave->scheduling_mode = 0;
	wave->vgpr_count = kernel->vgpr_count;
	wave->plain_vgprs = kernel->plain_vgprs;
	wave->sgpr_slots = kernel->sgpr_slots;
	wave->after_m0_write = 0;
	wave->doorbell_due = 0;
	wait_for_all_loads(wave);
	wave->call_depth = 0;
}

static void preload_arguments(struct core *core, const struct kernel *kernel, struct wave *wave)
{
	const uint64_t address = kernel->kernarg_address + kernel->preload_offset;
	const struct places place = { .addresses = &address, .lanes = 1 };

	core->wave = wave;
	core->stop = STOP_NONE;
	move_lane(core, &place, 0, &wave->sgpr[kernel->user_sgpr_count], 4 * kernel->preload_count,
		  ISA_READ);
}

/* Returns whether the group is whole. One at the grid's edge has a smaller shape of its own. */
static bool place_group(struct group *group, uint32_t size[3])
{
	const struct kernel *kernel = &group->dispatch->kernel;
	const struct isa_gpu_config *gpu = &group->dispatch->queue->gpu->config;
	uint64_t rest = group->number;

	for (unsigned i = 0; i < 3; i++) {
		group->state.id[i] = rest % kernel->groups[i];
		rest /= kernel->groups[i];
		size[i] = smaller_of(kernel->group_size[i],
				     kernel->grid[i] - group->state.id[i] * kernel->group_size[i]);
	}
	group->state.unit =
		group->number / gpu->xcc_count % divide_up(gpu->compute_units, gpu->xcc_count);
	return memcmp(size, kernel->group_size, sizeof(kernel->group_size)) == 0;
}

void start_group(struct core *core, struct group *group)
{
	const struct dispatch *dispatch = group->dispatch;
	const struct family *family = core->target->family;
	const struct kernel *kernel = &dispatch->kernel;
	const uint32_t *ids = kernel->item_ids;
	uint32_t partial_ids[MAX_GROUP_SIZE];
	uint32_t size[3];

	if (!place_group(group, size)) {
		memset(partial_ids, 0, sizeof(partial_ids));
		number_items(size, partial_ids);
		ids = partial_ids;
	}
	const unsigned items = size[0] * size[1] * size[2];

	group->wave_count = divide_up(items, kernel->lanes);
	group->state.barrier_members = group->wave_count;
	group->state.barrier_signals = 0;
	group->next_wave = 0;
	group->started = true;
	group->random =
		core_options.chaos_seed ^ (group->number << 24) ^ dispatch->launch.dispatch_id;
	if (core_options.chaos)
		fill_with_junk(group->state.lds.host, kernel->lds_bytes / 4, &group->random);
	for (unsigned index = 0, first = 0; first < items; index++, first += kernel->lanes) {
		struct wave *wave = group->waves[index];

		wave->index = index;
		reset_wave(core, kernel, wave);
		if (group->wave_count > 1)
			wave->status |= STATUS_IN_GROUP;
		if (core_options.chaos)
			spoil_registers(core->target, wave, &group->random);
		blend_batch(wave->sgpr, kernel->user_sgprs, low_bits(kernel->user_sgpr_count));
		set_system_sgprs(group, wave);
		if (core->traps.launch.ttmps_unset || family->has_ids_in_ttmps)
			fill_with_junk(&wave->sgpr[REG_TTMP], TTMPS, &group->random);
		else
			set_trap_temporaries(group, wave);
		if (family->has_ids_in_ttmps)
			set_ids_in_ttmps(group, wave);
		set_item_ids(dispatch, wave, ids + first, smaller_of(items - first, kernel->lanes));
		if (kernel->preload_count)
			preload_arguments(core, kernel, wave);
		if (!family->has_wave32)
			tie_aliases(kernel, wave);
	}
}
