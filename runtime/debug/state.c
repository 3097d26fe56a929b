/* Shows and changes what a stopped program has: its waves, their registers, and memory. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/copy/blit.h"
#include "runtime/debug/session.h"
#include "runtime/memory/memory.h"

#define TTMPS 16

static hsa_status_t answer_wave(const char *caller, const struct wave *wave,
				hsalite_debug_wave *result)
{
	struct note note = note_of(wave);
	hsalite_debug_wave info;
	const hsa_kernel_dispatch_packet_t *packet = wave_describe(wave, true, &info);
	const struct code_symbol *kernel = packet ? kernel_at(packet->kernel_object) : NULL;

	info.id = note.id;
	info.reason = note.reason;
	if (note.reason == HSALITE_STOP_WATCHPOINT)
		info.point = watchpoint_of(wave);
	if (passes_breakpoint(note.reason))
		info.point = breakpoint_at(info.pc);
	if (kernel)
		info.kernel_entry = packet->kernel_object - kernel->offset + kernel->entry_offset;
	return sized_struct_write(caller, "wave", result, &info, sizeof(info));
}

hsa_status_t hsalite_debug_wave_at(hsalite_debug *session, uint32_t index, hsalite_debug_wave *wave)
{
	ENTER(session);

	size_t count = debugger.resume_due ? 0 : debugger.waves.count;

	if (index >= count)
		return fail(HSA_STATUS_ERROR_INVALID_INDEX,
			    "there is no wave of index %u: the stopped queues have %zu", index,
			    count);
	return answer_wave(__func__, &debugger.waves.items[index], wave);
}

hsa_status_t hsalite_debug_find_wave(hsalite_debug *session, uint64_t id, hsalite_debug_wave *wave)
{
	struct wave *found;

	ENTER(session);
	TRY(wave_find(id, &found));
	return answer_wave(__func__, found, wave);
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

	ENTER(session);
	REQUIRE_POINTER(value);
	TRY(wave_find(id, &wave));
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

struct access {
	const char *caller;
	uint64_t address;
	void *bytes; /* only read, for a write */
	size_t size;
	bool is_write;
};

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

/* A lane's words lie a row apart, so whole rows go through a buffer. */
static hsa_status_t access_scratch(const struct access *access, const struct wave *wave,
				   uint32_t lane)
{
	hsalite_debug_wave info;

	wave_describe(wave, true, &info);
	REQUIRE_FOR(access->caller, lane < info.lanes, "lane",
		    "be one of the wave's lanes, from 0 up");
	TRY(check_range(access, info.scratch_size, "a lane's scratch"));

	struct agent *gpu = wave->queue->gpu;
	size_t row_size = info.lanes * sizeof(uint32_t), skipped = access->address % 4;
	size_t size = round_up(skipped + access->size, 4) / 4 * row_size;
	char *first = wave_scratch(wave) + access->address / 4 * row_size;
	uint8_t *rows = malloc(size), *bytes = access->bytes;
	hsa_status_t status =
		rows ? blit_read(gpu, rows, first, size) : fail_for_memory("reach scratch");

	for (size_t i = 0; rows && status == HSA_STATUS_SUCCESS && i < access->size; i++) {
		uint8_t *byte =
			&rows[(skipped + i) / 4 * row_size + lane * 4UL + (skipped + i) % 4];

		*(access->is_write ? byte : &bytes[i]) = access->is_write ? bytes[i] : *byte;
	}
	if (status == HSA_STATUS_SUCCESS && access->is_write)
		status = blit_write(gpu, first, rows, size);
	free(rows);
	return status;
}

static hsa_status_t access_memory(const struct access *access, hsalite_address_space space,
				  uint64_t id, uint32_t lane)
{
	struct wave *wave;

	REQUIRE_FOR(access->caller, space <= HSALITE_SPACE_SCRATCH, "space",
		    "be one of the three address spaces");
	REQUIRE_FOR(access->caller, access->bytes, "bytes", NOT_NULL);
	if (access->size == 0)
		return HSA_STATUS_SUCCESS;
	if (space == HSALITE_SPACE_GLOBAL)
		return access_global(access);
	TRY(wave_find(id, &wave));
	if (space == HSALITE_SPACE_SCRATCH)
		return access_scratch(access, wave, lane);
	TRY(check_range(access, wave->saved.lds_size, "the group's LDS"));
	return access_host(access, wave->saved.lds + access->address);
}

hsa_status_t hsalite_debug_read_memory(hsalite_debug *session, hsalite_address_space space,
				       uint64_t wave, uint32_t lane, uint64_t address, void *bytes,
				       size_t size)
{
	ENTER(session);
	return access_memory(&(struct access){ __func__, address, bytes, size, false }, space, wave,
			     lane);
}

hsa_status_t hsalite_debug_write_memory(hsalite_debug *session, hsalite_address_space space,
					uint64_t wave, uint32_t lane, uint64_t address,
					const void *bytes, size_t size)
{
	ENTER(session);
	return access_memory(&(struct access){ __func__, address, (void *)bytes, size, true },
			     space, wave, lane);
}
