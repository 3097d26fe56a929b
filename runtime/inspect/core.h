/*
 * A GPU core file that is open for reading, which needs neither a GPU nor the runtime. Nothing in
 * the file is trusted. An open core never changes, so any thread may read it.
 */
#ifndef HSALITE_RUNTIME_INSPECT_CORE_H
#define HSALITE_RUNTIME_INSPECT_CORE_H

#include "loader/functions.h"
#include "runtime/inspect/core_format.h"
#include "runtime/inspect/waves.h"

struct core_segment {
	uint64_t address, size, offset;
};

/* Bytes of the file that stay in memory. */
struct core_copy {
	struct core_copy *next;
	uint64_t bytes[];
};

/* A code object's file, which several loads may share. */
struct core_code_file {
	struct range stored; /* in the core's memory */
	const struct code_object *object;
	struct function_index *functions;
};

struct core_code {
	hsalite_debug_code public;
	const struct core_code_file *file;
	const struct gpu_family *family;
};

struct core_wave {
	struct wave wave; /* it has no queue */
	hsalite_debug_wave info;
	uint64_t scratch; /* as wave_scratch() gives it */
};

struct core {
	int fd;
	uint64_t file_size;
	struct core_copy *copies;
	uint64_t copied_size;
	struct core_segment *segments; /* by address, without overlap */
	size_t segment_count;

	hsalite_debug_core about;
	struct runtime_entry runtime;
	struct gpu_entry *gpus; /* as many as `about` says */
	struct queue_entry *queue_entries;
	hsa_queue_t *rings; /* one for each of those */
	size_t queue_entry_count;

	struct registry code_files;
	struct core_code *codes;
	const struct core_code **codes_by_address;
	size_t code_count;

	struct core_wave *waves; /* a wave's id is its index + 1 */
	size_t wave_count;
	const struct core_wave **stops; /* those with a reason, the fatal ones first */
	size_t stop_count;
};

hsa_status_t core_open(const char *path, struct core **core);
void core_close(struct core *core);

/* Memory as the process had it. */
bool core_has(const struct core *core, uint64_t address, uint64_t size);
hsa_status_t core_read(const struct core *core, uint64_t address, void *bytes, size_t size);

/* Returns NULL if there is none. */
const struct core_code *core_code_at(const struct core *core, uint64_t address);

/* The rest are steps of core_open(), whose failures complete "cannot open the core file: ". */

#define fail_for_damage(format, ...)                                                             \
	fail(HSA_STATUS_ERROR_INVALID_FILE,                                                      \
	     format "\nThe file is damaged: copy it again, or have the program write a new one", \
	     ##__VA_ARGS__)

/* Room for a copy that lasts with the core. All of them together cannot exceed the file. */
hsa_status_t core_keep(struct core *core, uint64_t size, void **bytes);
/* Returns NULL if there is none. */
const struct gpu_entry *core_gpu(const struct core *core, uint32_t gpu_id);

/* Takes a segment's notes: in a first pass all but those of code, and in a second those. */
hsa_status_t core_read_notes(struct core *core, const char *notes, size_t size, bool takes_code);
hsa_status_t core_add_code(struct core *core, const struct code_note *note, const char *uri);
hsa_status_t core_index_code(struct core *core);
void core_free_code(struct core *core);
hsa_status_t core_find_waves(struct core *core);

#endif
