/* What ROCdbgapi needs of a debugger, and short ways to ask it things. For one thread. */
#ifndef HSALITE_TESTS_APPS_DBGAPI_CLIENT_H
#define HSALITE_TESTS_APPS_DBGAPI_CLIENT_H

#include <amd-dbgapi/amd-dbgapi.h>
#include <elf.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "tests/hsa/clients/programs/check.h"

/* ROCr's note in a core file: NT_AMDGPU_CORE_STATE in its amd_core_dump.cpp. */
constexpr uint32_t CORE_STATE_NOTE = 33;

/* This process, or a core file, which is read here without any of hsalite's code. */
struct amd_dbgapi_client_process_s {
	int memory = -1;
	bool is_core = false;
	std::vector<Elf64_Phdr> segments;
	std::vector<char> core_state;

	amd_dbgapi_process_id_t process = {};
	uint64_t loader_address = 0; /* where the library wants a breakpoint in the host's code */
	amd_dbgapi_breakpoint_id_t loader_breakpoint = {};
};
using target = amd_dbgapi_client_process_s;

template <class Value, class Id, class Query>
Value ask(amd_dbgapi_status_t (*get_info)(Id, Query, size_t, void *), Id id, Query query)
{
	Value value;

	check_equal(get_info(id, query, sizeof(value), &value), 0, "the status of a query", query);
	return value;
}

template <class Id, class Query>
std::string ask_text(amd_dbgapi_status_t (*get_info)(Id, Query, size_t, void *), Id id, Query query)
{
	char *answer = ask<char *>(get_info, id, query);
	std::string text = answer;

	free(answer);
	return text;
}

#define ASK_WAVE(type, wave, what) \
	ask<type>(amd_dbgapi_wave_get_info, wave, AMD_DBGAPI_WAVE_INFO_##what)

template <class Id, class Owner, class... More>
std::vector<Id> list(amd_dbgapi_status_t (*get_list)(Owner, size_t *, Id **, More...), Owner owner)
{
	size_t count;
	Id *ids;

	CALL(get_list(owner, &count, &ids, More{}...));
	std::vector<Id> all(ids, ids + count);

	free(ids);
	return all;
}

static amd_dbgapi_status_t describe_target(target *self, amd_dbgapi_client_process_info_t query,
					   size_t, void *value)
{
	if (query == AMD_DBGAPI_CLIENT_PROCESS_INFO_OS_PID && !self->is_core) {
		*(pid_t *)value = getpid();
	} else if (query == AMD_DBGAPI_CLIENT_PROCESS_INFO_CORE_STATE && self->is_core) {
		size_t size = self->core_state.size();

		*(amd_dbgapi_core_state_data_t *)value = { AMD_DBGAPI_ENDIAN_LITTLE, size,
							   memcpy(malloc(size),
								  self->core_state.data(), size) };
	} else {
		return AMD_DBGAPI_STATUS_ERROR_NOT_AVAILABLE;
	}
	return AMD_DBGAPI_STATUS_SUCCESS;
}

/* As gdb does, this takes the end of a segment that the file leaves out for zeros. */
static ssize_t read_core(const target *self, uint64_t address, void *bytes, size_t size)
{
	for (const Elf64_Phdr &segment : self->segments) {
		uint64_t offset = address - segment.p_vaddr;

		if (segment.p_type != PT_LOAD || offset >= segment.p_memsz)
			continue;
		if (offset < segment.p_filesz)
			return pread(self->memory, bytes, std::min(size, segment.p_filesz - offset),
				     segment.p_offset + offset);
		size = std::min(size, segment.p_memsz - offset);
		memset(bytes, 0, size);
		return size;
	}
	return -1;
}

static amd_dbgapi_status_t transfer(target *self, uint64_t address, amd_dbgapi_size_t *size,
				    void *read, const void *write)
{
	ssize_t done = self->is_core ? read ? read_core(self, address, read, *size) : -1
		       : read	     ? pread(self->memory, read, *size, address)
				     : pwrite(self->memory, write, *size, address);

	if (done <= 0)
		return AMD_DBGAPI_STATUS_ERROR_MEMORY_ACCESS;
	*size = done;
	return AMD_DBGAPI_STATUS_SUCCESS;
}

static void start_library()
{
	static amd_dbgapi_callbacks_t callbacks = {
		malloc,
		free,
		describe_target,
		[](target *self, uint64_t address, amd_dbgapi_breakpoint_id_t id) {
			self->loader_address = address;
			self->loader_breakpoint = id;
			return AMD_DBGAPI_STATUS_SUCCESS;
		},
		[](target *, amd_dbgapi_breakpoint_id_t) { return AMD_DBGAPI_STATUS_SUCCESS; },
		transfer,
		[](amd_dbgapi_log_level_t, const char *message) {
			fprintf(stderr, "ROCdbgapi: %s\n", message);
		},
	};

	amd_dbgapi_set_log_level(getenv("DBGAPI_VERBOSE") ? AMD_DBGAPI_LOG_LEVEL_VERBOSE
							  : AMD_DBGAPI_LOG_LEVEL_WARNING);
	CALL(amd_dbgapi_initialize(&callbacks));
}

/* The next event must be of this kind. The harness ends a process that waits for too long. */
static amd_dbgapi_event_id_t await(const target &self, amd_dbgapi_event_kind_t wanted)
{
	pollfd notifier = { ask<int>(amd_dbgapi_process_get_info, self.process,
				     AMD_DBGAPI_PROCESS_INFO_NOTIFIER),
			    POLLIN, 0 };

	for (;;) {
		amd_dbgapi_event_id_t event;
		amd_dbgapi_event_kind_t kind;
		char bytes[64];

		CALL(amd_dbgapi_process_next_pending_event(self.process, &event, &kind));
		if (kind != AMD_DBGAPI_EVENT_KIND_NONE) {
			CHECK_EQUAL(kind, wanted);
			return event;
		}
		CHECK(poll(&notifier, 1, -1) == 1 && read(notifier.fd, bytes, sizeof(bytes)) > 0);
	}
}

static void attach(target &self)
{
	start_library();
	CALL(amd_dbgapi_process_attach(&self, &self.process));

	amd_dbgapi_event_id_t event = await(self, AMD_DBGAPI_EVENT_KIND_RUNTIME);

	CHECK_EQUAL(ask<amd_dbgapi_runtime_state_t>(amd_dbgapi_event_get_info, event,
						    AMD_DBGAPI_EVENT_INFO_RUNTIME_STATE),
		    AMD_DBGAPI_RUNTIME_STATE_LOADED_SUCCESS);
	CALL(amd_dbgapi_event_processed(event));
}

static void attach_to_own_process(target &self)
{
	self.memory = open("/proc/self/mem", O_RDWR);
	CHECK(self.memory >= 0);
	attach(self);
}

template <class Value> Value read_at(int file, uint64_t offset)
{
	Value value;

	CHECK_EQUAL(pread(file, &value, sizeof(value), offset), sizeof(value));
	return value;
}

static void attach_to_core(target &self, const char *path)
{
	self.is_core = true;
	self.memory = open(path, O_RDONLY);

	auto header = read_at<Elf64_Ehdr>(self.memory, 0);

	CHECK(header.e_type == ET_CORE && header.e_machine == EM_AMDGPU);
	for (unsigned i = 0; i < header.e_phnum; i++)
		self.segments.push_back(
			read_at<Elf64_Phdr>(self.memory, header.e_phoff + i * header.e_phentsize));
	for (const Elf64_Phdr &segment : self.segments) {
		if (segment.p_type != PT_NOTE || !self.core_state.empty())
			continue;
		struct named_note {
			Elf64_Nhdr header;
			char name[8];
		};
		auto note = read_at<named_note>(self.memory, segment.p_offset);

		CHECK(note.header.n_type == CORE_STATE_NOTE && !strcmp(note.name, "AMDGPU"));
		self.core_state.resize(note.header.n_descsz);
		CHECK_EQUAL(pread(self.memory, self.core_state.data(), note.header.n_descsz,
				  segment.p_offset + sizeof(note)),
			    note.header.n_descsz);
	}
	attach(self);
}

#endif
