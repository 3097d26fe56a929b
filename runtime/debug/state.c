/* Shows and changes what a stopped program has: its waves, their registers, and memory. */
#include <inttypes.h>

#include "runtime/copy/blit.h"
#include "runtime/debug/session.h"
#include "runtime/memory/memory.h"

#define TTMPS 16
#define ONE_OF_THE_LANES "be one of the wave's lanes, from 0 up"

uint64_t kernel_entry_of(const hsa_kernel_dispatch_packet_t *packet)
{
	const struct code_symbol *kernel = kernel_at(packet->kernel_object);

	return kernel ? packet->kernel_object - kernel->offset + kernel->entry_offset : 0;
}

/* Here and below, the core is NULL for the live session. */
static hsa_status_t find_wave_in(const struct core *core, uint64_t id, struct wave **wave)
{
	if (!core)
		return wave_find(id, wave);
	if (id - 1 >= core->wave_count)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "there is no wave %" PRIu64 ": the core file has %zu", id,
			    core->wave_count);
	*wave = &core->waves[id - 1].wave;
	return HSA_STATUS_SUCCESS;
}

static const struct core_wave *as_core_wave(const struct wave *wave)
{
	return CONTAINER_OF(wave, const struct core_wave, wave);
}

static hsalite_debug_wave describe_wave(const struct core *core, const struct wave *wave)
{
	if (core)
		return as_core_wave(wave)->info;

	struct note note = note_of(wave);
	hsalite_debug_wave info;
	const hsa_kernel_dispatch_packet_t *packet = wave_describe(wave, true, &info);

	info.id = note.id;
	info.reason = note.reason;
	if (note.reason == HSALITE_STOP_WATCHPOINT)
		info.point = watchpoint_of(wave);
	if (passes_breakpoint(note.reason))
		info.point = breakpoint_at(info.pc);
	if (packet) {
		info.packet = *packet;
		info.kernel_entry = kernel_entry_of(&info.packet);
	}
	return info;
}

hsa_status_t hsalite_debug_wave_at(hsalite_debug *session, uint32_t index, hsalite_debug_wave *wave)
{
	ENTER_TO_READ(session, core);

	size_t live_count = debugger.resume_due ? 0 : debugger.waves.count;
	size_t count = core ? core->wave_count : live_count;

	if (index >= count)
		return fail(HSA_STATUS_ERROR_INVALID_INDEX,
			    "there is no wave of index %u: the stopped queues have %zu", index,
			    count);

	hsalite_debug_wave info =
		describe_wave(core, core ? &core->waves[index].wave : &debugger.waves.items[index]);

	return ANSWER_SIZED(wave, info);
}

hsa_status_t hsalite_debug_find_wave(hsalite_debug *session, uint64_t id, hsalite_debug_wave *wave)
{
	struct wave *found;

	ENTER_TO_READ(session, core);
	TRY(find_wave_in(core, id, &found));

	hsalite_debug_wave info = describe_wave(core, found);

	return ANSWER_SIZED(wave, info);
}

/* The items of a group fill its waves in order, x first. Those beyond the grid take no lanes. */
static hsa_status_t place_lane(const hsalite_debug_wave *wave, uint32_t lane,
			       hsalite_debug_item *item)
{
	const hsa_kernel_dispatch_packet_t *packet = &wave->packet;
	const uint32_t grid[] = { packet->grid_size_x, packet->grid_size_y, packet->grid_size_z };
	const uint32_t whole[] = { packet->workgroup_size_x, packet->workgroup_size_y,
				   packet->workgroup_size_z };
	uint32_t rest = wave->index_in_group * wave->lanes + lane;

	for (size_t i = 0; i < 3; i++) {
		uint64_t first = (uint64_t)wave->group[i] * whole[i];

		if (!whole[i] || first >= grid[i])
			return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
				    "the work-items of wave %" PRIu64
				    " are not known, since its packet is not\nAttach before the "
				    "launch, or set HSALITE_CORE for a core file",
				    wave->id);
		item->group[i] = wave->group[i];
		item->group_size[i] = (uint32_t)min(whole[i], grid[i] - first);
		item->groups[i] = (grid[i] - 1) / whole[i] + 1;
		item->local[i] = rest % item->group_size[i];
		item->global[i] = (uint32_t)first + item->local[i];
		rest /= item->group_size[i];
	}
	if (rest)
		return fail(HSA_STATUS_ERROR_INVALID_INDEX,
			    "lane %u of wave %" PRIu64
			    " has no work-item: it lies beyond the end of its group",
			    lane, wave->id);
	return HSA_STATUS_SUCCESS;
}

/* Where the kernel shares those registers with the debugger, they have only what it asks for. */
static bool knows_whole_group(const struct core *core, const struct wave *wave,
			      const hsalite_debug_wave *info, const uint32_t groups[3])
{
	struct saved_bits has_yz = registers_of(&wave->saved)->has_group_yz;

	if (!has_yz.mask || (groups[1] == 1 && groups[2] == 1))
		return true;
	return saved_wave_get(&wave->saved, has_yz) &&
	       (groups[2] == 1 || kernel_reads_group_z(core, info->packet.kernel_object));
}

hsa_status_t hsalite_debug_work_item(hsalite_debug *session, uint64_t id, uint32_t lane,
				     hsalite_debug_item *item)
{
	hsalite_debug_item found = { 0 };
	struct wave *wave;

	ENTER_TO_READ(session, core);
	TRY(find_wave_in(core, id, &wave));
	REQUIRE(lane < wave->saved.lanes, "lane", ONE_OF_THE_LANES);

	hsalite_debug_wave info = describe_wave(core, wave);

	TRY(place_lane(&info, lane, &found));
	if (!knows_whole_group(core, wave, &info, found.groups))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "the work-items of wave %" PRIu64
			    " are not known: this GPU records a group's Y and Z only if the kernel "
			    "reads them\nUse blockIdx.y and blockIdx.z in the kernel",
			    id);
	return ANSWER_SIZED(item, found);
}

/* Registers */

struct register_words {
	uint32_t *words;
	uint32_t count; /* 2 for a pair */
	uint32_t mask;	/* of a single word */
};

static hsa_status_t find_hardware_register(const struct saved_wave *saved, hsalite_register kind,
					   struct register_words *found)
{
	const struct wave_registers *registers = registers_of(saved);
	const struct saved_bits kinds[] = {
		[HSALITE_REGISTER_STATUS] = registers->status,
		[HSALITE_REGISTER_MODE] = registers->mode,
		[HSALITE_REGISTER_TRAPSTS] = registers->trapsts,
		[HSALITE_REGISTER_SCC] = registers->scc,
		[HSALITE_REGISTER_STATE_PRIV] = registers->state_priv,
		[HSALITE_REGISTER_EXCP_FLAG_PRIV] = registers->excp_flag_priv,
		[HSALITE_REGISTER_EXCP_FLAG_USER] = registers->excp_flag_user,
		[HSALITE_REGISTER_TRAP_CTRL] = registers->trap_ctrl,
	};

	if (kind >= ARRAY_SIZE(kinds))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "there is no register of kind %u: use an HSALITE_REGISTER_ name", kind);
	if (!kinds[kind].mask)
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"the wave has no such register\nUse TRAPSTS before gfx12, and from it on "
			"STATE_PRIV, EXCP_FLAG_PRIV, EXCP_FLAG_USER and TRAP_CTRL");
	*found = (struct register_words){ &saved->m0[kinds[kind].word], 1, kinds[kind].mask };
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t find_register(const struct saved_wave *saved, hsalite_register kind,
				  uint32_t number, uint32_t lane, struct register_words *found)
{
	const struct {
		uint32_t *first;
		uint32_t numbers, lanes, words;
	} kinds[] = {
		[HSALITE_REGISTER_SGPR] = { saved->sgprs, saved->sgpr_count, 1, 1 },
		[HSALITE_REGISTER_VGPR] = { saved->vgprs, saved->vgpr_count, saved->lanes, 1 },
		[HSALITE_REGISTER_AGPR] = { saved->agprs, saved->agpr_count, saved->lanes, 1 },
		[HSALITE_REGISTER_TTMP] = { saved->ttmps, TTMPS, 1, 1 },
		[HSALITE_REGISTER_PC] = { saved->raw_pc, 1, 1, 2 },
		[HSALITE_REGISTER_EXEC] = { saved->exec, 1, 1, saved->lanes / 32 },
		[HSALITE_REGISTER_VCC] = { saved->vcc, 1, 1, 2 },
		[HSALITE_REGISTER_M0] = { saved->m0, 1, 1, 1 },
	};

	if (kind >= ARRAY_SIZE(kinds))
		return find_hardware_register(saved, kind, found);
	if (kind > HSALITE_REGISTER_TTMP)
		number = 0;
	if (kinds[kind].lanes == 1)
		lane = 0;
	if (number >= kinds[kind].numbers)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "there is no register %u of that kind: the wave has %u of them", number,
			    kinds[kind].numbers);
	if (lane >= kinds[kind].lanes)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "there is no lane %u: the wave has %u", lane, saved->lanes);
	*found = (struct register_words){ kinds[kind].first + (size_t)number * kinds[kind].lanes +
						  lane,
					  kinds[kind].words, UINT32_MAX };
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_debug_read_register(hsalite_debug *session, uint64_t id, hsalite_register kind,
					 uint32_t number, uint32_t lane, uint64_t *value)
{
	struct register_words found;
	struct wave *wave;

	ENTER_TO_READ(session, core);
	REQUIRE_POINTER(value);
	TRY(find_wave_in(core, id, &wave));
	TRY(find_register(&wave->saved, kind, number, lane, &found));
	if (kind == HSALITE_REGISTER_PC)
		*value = wave_pc(wave);
	else
		*value = found.count == 2
				 ? read_pair(found.words)
				 : (*found.words & found.mask) >> __builtin_ctz(found.mask);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_debug_write_register(hsalite_debug *session, uint64_t id,
					  hsalite_register kind, uint32_t number, uint32_t lane,
					  uint64_t value)
{
	struct register_words found;
	struct wave *wave;

	ENTER(session);
	TRY(wave_find(id, &wave));
	TRY(find_register(&wave->saved, kind, number, lane, &found));

	uint32_t changes =
		(*found.words ^ (uint32_t)value << __builtin_ctz(found.mask)) & found.mask;

	if (changes & saved_wave_stop_bits(&wave->saved, found.words))
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"cannot change ttmp4 to ttmp7, ttmp11, HALT or SKIP_EXPORT, nor on gfx12 "
			"ttmp10 or bit 31 of ttmp8: they hold the wave's stop\nLeave those bits as they are");
	if (kind == HSALITE_REGISTER_PC) {
		REQUIRE(value % TRAP_SIZE == 0 && value >> 48 == 0, "value",
			"be a multiple of 4 that fits in 48 bits, for the PC");
		saved_wave_set_pc(&wave->saved,
				  value + saved_wave_pc(&wave->saved) - wave_pc(wave));
	} else if (found.count == 2) {
		write_pair(found.words, value);
	} else {
		*found.words ^= changes;
	}

	return HSA_STATUS_SUCCESS;
}

/* Memory */

static hsa_status_t access_host(const struct access *access, void *memory)
{
	memmove(access->is_write ? memory : access->bytes,
		access->is_write ? access->bytes : memory, access->size);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t access_global(const struct access *access)
{
	const struct loaded_code *code = uploaded_code_at(access->address);
	struct location at;

	TRY(memory_locate((void *)access->address, access->size,
			  access->is_write ? HSA_ACCESS_PERMISSION_WO : HSA_ACCESS_PERMISSION_RO,
			  &at));
	/* Rings, signals and the arguments of launch.h's launches are no allocations. */
	if (!at.on_gpus && !access->is_write && kfd_peek(access->bytes, at.on_host, access->size))
		return HSA_STATUS_SUCCESS;
	if (!at.on_gpus)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot %s %#" PRIx64
			    ": it is in nothing that the program has allocated, locked or loaded",
			    access->is_write ? "write" : "read", access->address);
	if (code)
		return access->is_write
			       ? code_write(code, access->address, access->bytes, access->size)
			       : code_read(code, access->address, access->bytes, access->size);
	if (!at.vram_of)
		return access_host(access, at.on_host);
	return access->is_write ? blit_write(at.vram_of, at.on_gpus, access->bytes, access->size)
				: blit_read(at.vram_of, access->bytes, at.on_gpus, access->size);
}

static hsa_status_t check_range(const struct access *access, uint32_t size, const char *what)
{
	if (access->address <= size && access->size <= size - access->address)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "cannot reach %zu bytes at %#" PRIx64 ": %s has %u", access->size,
		    access->address, what, size);
}

static hsa_status_t read_core_scratch(const struct access *access, const struct core *core,
				      const struct core_wave *wave, uint32_t lane)
{
	for (size_t done = 0, part; done < access->size; done += part) {
		uint64_t address = access->address + done;

		part = min(access->size - done, 4 - address % 4);
		TRY(core_read(core, wave->scratch + scratch_offset(wave->info.lanes, lane, address),
			      (char *)access->bytes + done, part));
	}
	return HSA_STATUS_SUCCESS;
}

/* Each aperture has 4 GiB. Within one, the address becomes an offset. */
static hsalite_address_space resolve_generic(struct access *access, const hsalite_debug_wave *wave)
{
	bool is_lds = access->address >> 32 == wave->lds_aperture >> 32;

	if (!is_lds && access->address >> 32 != wave->scratch_aperture >> 32)
		return HSALITE_SPACE_GLOBAL;
	access->address = (uint32_t)access->address;
	return is_lds ? HSALITE_SPACE_LDS : HSALITE_SPACE_SCRATCH;
}

static hsa_status_t access_memory(struct access *access, const struct core *core,
				  hsalite_address_space space, uint64_t id, uint32_t lane)
{
	hsalite_debug_wave info = { 0 };
	struct wave *wave = NULL;

	REQUIRE_FOR(access->caller, space <= HSALITE_SPACE_GENERIC, "space",
		    "be one of the four address spaces");
	REQUIRE_FOR(access->caller, access->bytes, "bytes", NOT_NULL);
	if (access->size == 0)
		return HSA_STATUS_SUCCESS;
	if (space != HSALITE_SPACE_GLOBAL) {
		TRY(find_wave_in(core, id, &wave));
		info = describe_wave(core, wave);
	}
	if (space == HSALITE_SPACE_GENERIC)
		space = resolve_generic(access, &info);
	if (space == HSALITE_SPACE_GLOBAL)
		return core ? core_read(core, access->address, access->bytes, access->size)
			    : access_global(access);
	if (space == HSALITE_SPACE_LDS) {
		TRY(check_range(access, info.lds_size, "the group's LDS"));
		return access_host(access, wave->saved.lds + access->address);
	}
	REQUIRE_FOR(access->caller, lane < info.lanes, "lane", ONE_OF_THE_LANES);
	TRY(check_range(access, info.scratch_size, "a lane's scratch"));
	return core ? read_core_scratch(access, core, as_core_wave(wave), lane)
		    : scratch_access(access, wave, lane);
}

hsa_status_t hsalite_debug_read_memory(hsalite_debug *session, hsalite_address_space space,
				       uint64_t wave, uint32_t lane, uint64_t address, void *bytes,
				       size_t size)
{
	ENTER_TO_READ(session, core);
	return access_memory(&(struct access){ __func__, address, bytes, size, false }, core, space,
			     wave, lane);
}

hsa_status_t hsalite_debug_write_memory(hsalite_debug *session, hsalite_address_space space,
					uint64_t wave, uint32_t lane, uint64_t address,
					const void *bytes, size_t size)
{
	ENTER(session);
	return access_memory(&(struct access){ __func__, address, (void *)bytes, size, true }, NULL,
			     space, wave, lane);
}
