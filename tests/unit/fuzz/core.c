/* The input is a GPU core file. Whatever opens is looked at as `hsalite debug --core` would. */
#include <hsalite/debug.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "target.h"

static void look_at_code(hsalite_debug *session)
{
	hsalite_debug_code code = { .size = sizeof(code) };
	hsalite_debug_place place = { .size = sizeof(place) };

	for (uint32_t i = 0; hsalite_debug_code_at(session, i, &code) == HSA_STATUS_SUCCESS; i++) {
		PROMISE(code.file_size > 4 && !memcmp(code.file, "\177ELF", 4));
		PROMISE(strlen(code.uri) < 64 << 20);
		PROMISE(!hsalite_debug_locate(session, code.address + code.length - 1, &place));
		PROMISE(place.code == code.id);
	}
}

/* The calls whose results are not looked at may fail, but must not crash. */
static void look_at_wave(hsalite_debug *session, const hsalite_debug_wave *wave)
{
	hsalite_debug_item item = { .size = sizeof(item) };
	uint32_t last = wave->lanes - 1, length;
	uint64_t value;

	PROMISE(wave->lanes == 32 || wave->lanes == 64);
	PROMISE(!strncmp(wave->processor, "gfx", 3) && !wave->queue->base_address);
	PROMISE(!hsalite_debug_read_register(session, wave->id, HSALITE_REGISTER_PC, 0, 0, &value));
	PROMISE(value == wave->pc);
	PROMISE(!hsalite_debug_read_register(session, wave->id, HSALITE_REGISTER_VGPR,
					     wave->vgprs - 1, last, &value));
	PROMISE(!wave->lds_size || !hsalite_debug_read_memory(session, HSALITE_SPACE_LDS, wave->id,
							      0, wave->lds_size - 1, &value, 1));
	if (hsalite_debug_work_item(session, wave->id, last, &item) == HSA_STATUS_SUCCESS)
		PROMISE(item.local[0] < item.group_size[0] && item.group[0] < item.groups[0]);
	hsalite_debug_read_memory(session, HSALITE_SPACE_SCRATCH, wave->id, last, 1, &value,
				  sizeof(value));
	hsalite_debug_read_memory(session, HSALITE_SPACE_GENERIC, wave->id, last, wave->pc, &value,
				  sizeof(value));
	hsalite_debug_instruction_length(session, wave->pc, &length);
}

static void look_at_waves(hsalite_debug *session)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	for (uint32_t i = 0; hsalite_debug_wave_at(session, i, &wave) == HSA_STATUS_SUCCESS; i++)
		look_at_wave(session, &wave);
	while (hsalite_debug_wait(session, HSALITE_FOREVER, &event) == HSA_STATUS_SUCCESS)
		PROMISE(!hsalite_debug_find_wave(session, event.wave, &wave) && wave.reason);
}

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	int fd = memfd_create("core", MFD_CLOEXEC);
	hsalite_debug *session;
	char path[32];

	PROMISE(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	bool is_accepted = hsalite_debug_open_core(path, &session) == HSA_STATUS_SUCCESS;

	close(fd);
	if (!is_accepted) {
		check_message(hsalite_last_error());
		return false;
	}
	look_at_code(session);
	look_at_waves(session);
	hsalite_debug_detach(session);
	return true;
}
