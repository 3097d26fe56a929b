/*
 * Core files: when one is written, what it shows once the runtime is gone, and how a damaged one is
 * refused. Offsets are those of docs/core-files.md, and so pin the format.
 * Usage: debug-cores DEBUG-CRASH [FOLDER_OF_AMDS_RUNTIME]
 */
#undef _FORTIFY_SOURCE /* which would define open() itself */
#include "hsalite/debug-api/rig.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define CORE "gpu.core"
#define S_NOP_11 0xbf80000bU /* MARK, as llvm-mc encodes it for every family */
#define BUFFER_WORD 0xfeedf00dU
#define LARGE_BUFFER (8 << 20)

/* In AMD's note, from its start: the name has 8 bytes, and one GPU is listed. */
enum {
	VERSION_AT = 20,
	GPU_COUNT_AT = VERSION_AT + 24,
	QUEUE_COUNT_AT = VERSION_AT + 32,
	GPU_AT = VERSION_AT + 56,
	QUEUE_AT = GPU_AT + 120,
};

static const char *crash_program, *amd_runtime;
static char folder[32], messages[4096];

/* These two stand before the C library's, to act as other file systems. */
static _Atomic bool lacks_tmpfile, is_disk_full;

int open(const char *path, int flags, ...)
{
	int (*next)(const char *, int, ...) = dlsym(RTLD_NEXT, "open");
	bool is_tmpfile = (flags & O_TMPFILE) == O_TMPFILE;
	va_list rest;

	va_start(rest, flags);
	mode_t mode = is_tmpfile || flags & O_CREAT ? va_arg(rest, mode_t) : 0;

	va_end(rest);
	if (!is_tmpfile || !lacks_tmpfile)
		return next(path, flags, mode);
	errno = EOPNOTSUPP;
	return -1;
}

int fdatasync(int fd)
{
	if (!is_disk_full)
		return fsync(fd);
	errno = ENOSPC;
	return -1;
}

static bool is_target(const char *beginning)
{
	return begins_with(required_variable("HSALITE_TEST_TARGET"), beginning);
}

static void limit_cores(rlim_t size)
{
	struct rlimit limit;

	assert_int_equal(getrlimit(RLIMIT_CORE, &limit), 0);
	limit.rlim_cur = size;
	if (setrlimit(RLIMIT_CORE, &limit) != 0)
		skip_because("the hard limit of `ulimit -c` is too low");
}

static size_t count_files(const char *pattern)
{
	glob_t found;
	size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

	globfree(&found);
	return count;
}

static void keep_message(const char *text, void *data)
{
	(void)data;
	snprintf(messages + strlen(messages), sizeof(messages) - strlen(messages), "%s\n", text);
}

static int enter_folder(void **state)
{
	(void)state;
	strcpy(folder, "/tmp/hsalite-test.XXXXXX");
	messages[0] = '\0';
	lacks_tmpfile = is_disk_full = false;
	session = NULL;
	gpu = NULL;
	limit_cores(0);
	unsetenv("HSA_DISABLE_COREDUMP_ON_EXCEPTION");
	setenv("HSA_COREDUMP_PATTERN", "amd.%p", 1);
	setenv("HSALITE_CORE", CORE, 1);
	return mkdtemp(folder) ? chdir(folder) : -1;
}

static int leave_folder(void **state)
{
	tear_down_rig(state);

	struct command_result removal = RUN_COMMAND("rm", "-r", folder);

	command_result_free(&removal);
	return chdir("/");
}

#define CORE_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

/* Each MARK becomes s_trap 2, so that a kernel aborts where the tests know its state. */
static void load_trapping_kernels(void)
{
	const uint32_t trap = is_target("gfx11") || is_target("gfx12") ? 0xbf900002 : 0xbf920002;
	struct file file = read_file(kernels_path().text);

	for (size_t at = 0; at + sizeof(trap) <= file.size; at += sizeof(trap))
		if (!memcmp(file.bytes + at, &(uint32_t){ S_NOP_11 }, sizeof(trap)))
			memcpy(file.bytes + at, &trap, sizeof(trap));
	assert_ok(hsalite_gpu_open(0, &gpu));
	assert_ok(hsalite_module_load_memory(gpu, file.bytes, file.size, &module));
	free(file.bytes);
}

static void await_trap(void)
{
	assert_status(hsalite_wait(gpu, PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
}

static void close_runtime(void)
{
	hsalite_gpu_close(gpu);
	gpu = NULL;
}

static void trap_once(void)
{
	load_trapping_kernels();
	launch_one(module, "give_up", NULL);
	await_trap();
	close_runtime();
}

static hsalite_debug_core open_core(const char *path)
{
	hsalite_debug_core core = { .size = sizeof(core) };

	assert_ok(hsalite_debug_open_core(path, &session));
	assert_ok(hsalite_debug_describe_core(session, &core));
	return core;
}

static void assert_in_function(uint64_t address, const char *function)
{
	hsalite_debug_place place = { .size = sizeof(place) };

	assert_ok(hsalite_debug_locate(session, address, &place));
	assert_string_equal(place.symbol, function);
}

static uint32_t *filled_buffer(size_t size)
{
	void *buffer;

	assert_ok(hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, size, &buffer));
	assert_ok(hsa_amd_memory_fill(buffer, BUFFER_WORD, 1));
	return buffer;
}

/* What is in one */

static void a_trap_leaves_its_lanes_lds_scratch_arguments_and_buffers(void **state)
{
	hsalite_debug_item item = { .size = sizeof(item) };
	struct stat status;

	(void)state;
	load_trapping_kernels();

	uint64_t buffer = (uintptr_t)filled_buffer(4);
	uint64_t out = (uintptr_t)launch_groups("exchange", 3, NOBODY);

	await_trap();
	assert_message("hsalite debug --core " CORE);
	close_runtime();
	assert_int_equal(stat(CORE, &status), 0);
	assert_int_equal(status.st_mode & 07777, 0600);
	assert_int_equal(count_files("*"), 1);

	hsalite_debug_core core = open_core(CORE);
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_ABORT);

	assert_int_equal(core.process, getpid());
	assert_contains(core.program, "debug-cores");
	assert_contains(core.report, "in kernel exchange");
	assert_int_equal(core.unread_queues, 0);
	code = code_at(0);
	assert_int_equal(stat(kernels_path().text, &status), 0);
	assert_int_equal(code.file_size, status.st_size);
	assert_int_equal(wave.pc, address_of("exchange", MARK));
	assert_int_equal(wave.kernel_entry, address_of("exchange", ""));
	assert_in_function(wave.pc, "exchange");
	assert_string_equal(wave.processor, required_variable("HSALITE_TEST_TARGET"));
	for (uint32_t lane = 0; lane < lanes; lane++) {
		uint64_t slot = read_register(wave.id, HSALITE_REGISTER_VGPR, 11, lane);

		assert_ok(hsalite_debug_work_item(session, wave.id, lane, &item));
		assert_int_equal(item.groups[0], 3);
		assert_int_equal(read_word(HSALITE_SPACE_GENERIC, wave.id, lane,
					   wave.scratch_aperture + slot),
				 KEPT(item.local[0]));
		assert_int_equal(read_word(HSALITE_SPACE_LDS, wave.id, 0, 4UL * lane),
				 STAGED(item.group[0], lane));
	}
	assert_int_equal(
		read_word(HSALITE_SPACE_GLOBAL, 0, 0, (uintptr_t)wave.packet.kernarg_address),
		(uint32_t)out);
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, buffer), BUFFER_WORD);
	assert_refused(
		hsalite_debug_read_memory(session, HSALITE_SPACE_GLOBAL, 0, 0, NOWHERE, &out, 1));
	assert_message("not in the core file");
}

static void its_registers_can_be_read_and_nothing_can_be_changed(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	uint64_t point;

	(void)state;
	load_trapping_kernels();
	launch_one(module, "hold_registers", host_memory(gpu, sizeof(struct held)));
	await_trap();
	close_runtime();
	open_core(CORE);

	hsalite_debug_wave wave = next_stop(HSALITE_STOP_ABORT);

	assert_status(hsalite_debug_wait(session, HSALITE_FOREVER, &event), HSALITE_STATUS_TIMEOUT);
	assert_int_equal(count_waves(), 1);
	assert_int_equal(read_register(wave.id, HSALITE_REGISTER_SGPR, 20, 0), HELD_SGPR);
	assert_int_equal(read_register(wave.id, HSALITE_REGISTER_VGPR, 10, 0), HELD_VGPR);
	assert_int_equal(read_register(wave.id, HSALITE_REGISTER_VCC, 0, 0), HELD_VCC);
	assert_int_equal(read_register(wave.id, HSALITE_REGISTER_EXEC, 0, 0), 1);
	assert_refused(
		hsalite_debug_write_register(session, wave.id, HSALITE_REGISTER_M0, 0, 0, 1));
	assert_message("nothing in a core file can run or change");
	assert_refused(
		hsalite_debug_write_memory(session, HSALITE_SPACE_GLOBAL, 0, 0, wave.pc, "", 1));
	assert_refused(hsalite_debug_break_at(session, wave.pc, &point));
	assert_refused(hsalite_debug_step(session, wave.id, 0, &event));
	assert_refused(hsalite_debug_resume(session));
	assert_refused(hsalite_debug_find_wave(session, 2, &wave));
	hsalite_debug_detach(session);
	assert_refused(hsalite_debug_wave_at(session, 0, &wave));
}

static void another_queue_is_in_it_and_then_runs_on(void **state)
{
	hsalite_module *other_module;
	hsalite_gpu *other;

	(void)state;
	load_trapping_kernels();
	assert_ok(hsalite_gpu_open(0, &other));
	assert_ok(hsalite_module_load_file(other, kernels_path().text, &other_module));

	struct gate *gate = start_spinning(other, other_module);

	launch_one(module, "give_up", NULL);
	await_trap();
	open_gate(gate);
	assert_ok(hsalite_wait(other, PATIENCE_NS));
	hsalite_gpu_close(other);
	assert_int_equal(open_core(CORE).queues, 2);
	assert_int_equal(count_waves(), 2);

	hsalite_debug_wave trapped = next_stop(HSALITE_STOP_ABORT),
			   running = wave_of(3 - trapped.id);

	assert_no_event();
	assert_in_function(trapped.pc, "give_up");
	assert_in_function(running.pc, "spin");
	assert_int_equal(running.reason, HSALITE_STOP_NONE);
	assert_int_not_equal(running.queue->id, trapped.queue->id);
}

/* Without SVM, a lock has a second address, at which the CPU has nothing. */
static void locked_memory_is_in_it_at_the_address_that_kernels_use(void **state)
{
	static uint32_t words[3000];
	void *on_gpu;

	(void)state;
	for (int has_svm = 0; has_svm < 2; has_svm++) {
		setenv("HSA_USE_SVM", has_svm ? "1" : "0", 1);
		load_trapping_kernels();
		words[COUNT_OF(words) - 1] = BUFFER_WORD + has_svm;
		assert_ok(hsa_amd_memory_lock(words, sizeof(words), NULL, 0, &on_gpu));
		launch_one(module, "give_up", NULL);
		await_trap();
		close_runtime();
		open_core(CORE);
		assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0,
					   (uintptr_t)on_gpu + sizeof(words) - 4),
				 BUFFER_WORD + has_svm);
		hsalite_debug_detach(session);
		assert_int_equal(unlink(CORE), 0);
	}
}

/* When there is one */

static void asking_for_one_changes_no_debug_trap_and_shuts_out_no_session(void **state)
{
	(void)state;
	load_trapping_kernels();

	unsigned *out = host_memory(gpu, sizeof(*out));

	launch_one(module, "pause", out);
	assert_ok(hsalite_wait(gpu, PATIENCE_NS));
	assert_int_equal(*out, 1);
	assert_ok(hsalite_debug_attach(&session));
	launch_one(module, "pause", out);
	next_stop(HSALITE_STOP_TRAP);
	finish();
	hsalite_debug_detach(session);
	assert_int_equal(count_files("*"), 0);
	launch_one(module, "give_up", NULL);
	await_trap();
	open_core(CORE);
	next_stop(HSALITE_STOP_ABORT);
}

static void it_replaces_no_file_and_follows_no_link(void **state)
{
	(void)state;
	assert_int_equal(symlink("elsewhere", CORE), 0);
	trap_once();
	assert_contains(messages, "HSALITE_CORE=" CORE " will not be written");
	assert_contains(messages,
			"cannot write the core file " CORE ": a file of that name exists");
	assert_int_equal(count_files("*"), 1);
	assert_int_not_equal(access(CORE, F_OK), 0);
	setenv("HSALITE_CORE", "missing/" CORE, 1);
	trap_once();
	assert_contains(messages, "missing/" CORE ": No such file");
}

static void a_full_disk_leaves_nothing_with_or_without_unnamed_files(void **state)
{
	struct stat status;

	(void)state;
	is_disk_full = true;
	trap_once();
	assert_contains(messages, "No space left on device");
	lacks_tmpfile = true;
	trap_once();
	assert_int_equal(count_files("*"), 0);
	is_disk_full = false;
	trap_once();
	assert_int_equal(count_files("*"), 1);
	assert_int_equal(stat(CORE, &status), 0);
	assert_int_equal(status.st_mode & 07777, 0600);
	open_core(CORE);
}

static void its_name_may_have_the_program_and_the_process(void **state)
{
	char name[64];

	(void)state;
	setenv("HSALITE_CORE", "\"%e 100%%.%p\"\r", 1);
	trap_once();
	snprintf(name, sizeof(name), "debug-cores 100%%.%d", getpid());
	open_core(name);
}

/* gfx1100 to gfx1103 have none, as on ROCr. */
static void ulimit_decides_without_the_variable_and_no_file_is_cut(void **state)
{
	size_t expected = !has_traps_off();
	char name[32];
	uint32_t word;

	(void)state;
	unsetenv("HSALITE_CORE");
	trap_once();
	limit_cores(4096);
	trap_once();
	assert_int_equal(strstr(messages, "and the limit is 4096") != NULL, expected);
	limit_cores(LARGE_BUFFER);
	setenv("HSA_DISABLE_COREDUMP_ON_EXCEPTION", "1", 1);
	trap_once();
	assert_int_equal(count_files("*"), 0);
	unsetenv("HSA_DISABLE_COREDUMP_ON_EXCEPTION");
	load_trapping_kernels();

	uint64_t buffer = (uintptr_t)filled_buffer(LARGE_BUFFER);

	launch_one(module, "give_up", NULL);
	await_trap();
	assert_int_equal(count_files("*"), expected);
	if (!expected)
		return;
	assert_message("but not the program's buffers");
	snprintf(name, sizeof(name), "amd.%d", getpid());
	open_core(name);
	assert_in_function(next_stop(HSALITE_STOP_ABORT).pc, "give_up");
	assert_refused(hsalite_debug_read_memory(session, HSALITE_SPACE_GLOBAL, 0, 0, buffer, &word,
						 sizeof(word)));
}

static void crash(const char *kernel, const char *runtime, rlim_t limit)
{
	char libraries[4200];

	snprintf(libraries, sizeof(libraries), "LD_LIBRARY_PATH=%s", runtime);
	limit_cores(limit);

	struct command_result result = RUN_COMMAND("env", libraries, crash_program, kernel);

	assert_exit_status(&result, 128 + SIGABRT);
	command_result_free(&result);
}

static void a_memory_fault_leaves_the_wave_that_made_it(void **state)
{
	(void)state;
	crash("load_from_nowhere", "", 0);
	assert_contains(open_core(CORE).report, "memory fault in the page at 0x7000");
	assert_in_function(next_stop(HSALITE_STOP_MEMORY_FAULT).pc, "load_from_nowhere");
	/* A sanitizer sets the limit on core files to 0 as its program starts. */
	if (has_traps_off() || getenv("HSALITE_TEST_SANITIZER"))
		return;
	hsalite_debug_detach(session);
	unsetenv("HSALITE_CORE");
	setenv("HSA_COREDUMP_PATTERN", "unhandled", 1);
	crash("load_from_nowhere", "", LARGE_BUFFER);
	open_core("unhandled");
	assert_in_function(next_stop(HSALITE_STOP_MEMORY_FAULT).pc, "load_from_nowhere");
}

/* The format */

static Elf64_Phdr segment_of(struct file file, size_t index)
{
	Elf64_Phdr segment;

	memcpy(&segment, file.bytes + sizeof(Elf64_Ehdr) + index * sizeof(segment),
	       sizeof(segment));
	return segment;
}

static uint64_t number_at(struct file file, size_t offset, size_t size)
{
	uint64_t number = 0;

	memcpy(&number, file.bytes + offset, size);
	return number;
}

static size_t offset_of_address(struct file file, uint64_t address)
{
	for (size_t i = 2; i < number_at(file, offsetof(Elf64_Ehdr, e_phnum), 2); i++)
		if (address - segment_of(file, i).p_vaddr < segment_of(file, i).p_filesz)
			return segment_of(file, i).p_offset + address - segment_of(file, i).p_vaddr;
	fail_test("%#lx is not in the file", address);
}

static size_t offset_of_own_note(struct file file, uint32_t type)
{
	size_t at = segment_of(file, 1).p_offset;

	while (number_at(file, at + 8, 4) != type)
		at += 20 + (number_at(file, at + 4, 4) + 3) / 4 * 4;
	assert_string_equal(file.bytes + at + 12, "HSALITE");
	return at + 20;
}

static void assert_file_refused(const char *path, const char *cause)
{
	assert_status(hsalite_debug_open_core(path, &session), HSA_STATUS_ERROR_INVALID_FILE);
	assert_message(path);
	assert_message(cause);
}

static void assert_bytes_refused(const void *bytes, size_t size, const char *cause)
{
	FILE *copy = fopen("damaged", "we");

	if (!copy)
		fail_test("cannot make a damaged copy");
	assert_int_equal(fwrite(bytes, 1, size, copy), size);
	assert_int_equal(fclose(copy), 0);
	assert_file_refused("damaged", cause);
}

static void a_damaged_one_is_refused_with_the_cause(void **state)
{
	(void)state;
	setenv("HSA_ENABLE_LIGHTWEIGHT_COREDUMP", "1", 1);
	trap_once();
	unsetenv("HSA_ENABLE_LIGHTWEIGHT_COREDUMP");

	struct file file = read_file(CORE);
	size_t note = segment_of(file, 0).p_offset,
	       code_note = offset_of_own_note(file, 0x48534104);
	size_t save_area = offset_of_address(file, number_at(file, note + QUEUE_AT + 32, 8));
	size_t fourth = sizeof(Elf64_Ehdr) + 3 * sizeof(Elf64_Phdr);
	const struct {
		size_t offset, size;
		uint64_t value;
		const char *cause;
	} damages[] = {
		{ 1, 1, 'X', "not an ELF file" },
		{ offsetof(Elf64_Ehdr, e_type), 2, ET_DYN, "no 64-bit core file" },
		{ offsetof(Elf64_Ehdr, e_machine), 2, EM_X86_64, "core file of a CPU" },
		{ offsetof(Elf64_Ehdr, e_phoff), 8, UINT64_MAX, "its program headers" },
		{ fourth + offsetof(Elf64_Phdr, p_vaddr), 8, segment_of(file, 2).p_vaddr, "twice" },
		{ note + 4, 4, UINT32_MAX, "runs past its segment" },
		{ note + 8, 4, 34, "no note that lists the GPUs" },
		{ note + VERSION_AT, 8, 2, "version 2" },
		{ note + GPU_COUNT_AT, 4, 9, "no room for the GPUs" },
		{ note + QUEUE_COUNT_AT, 4, 0, "after the last queue" },
		{ note + GPU_AT + 108, 4, 0, "0 XCCs" },
		{ note + QUEUE_AT + 44, 4, 0, "on a GPU that it does not list" },
		{ save_area + 12, 4, 4, "sizes that do not add up" },
		{ code_note + 24, 8, NOWHERE, "code object" },
		{ offset_of_address(file, number_at(file, code_note + 24, 8)), 1, 0,
		  "is not valid" },
	};

	assert_int_equal(number_at(file, offset_of_own_note(file, 0x48534101), 4), getpid());
	for (size_t i = 0; i < COUNT_OF(damages); i++) {
		uint64_t before = number_at(file, damages[i].offset, damages[i].size);

		memcpy(file.bytes + damages[i].offset, &damages[i].value, damages[i].size);
		assert_bytes_refused(file.bytes, file.size, damages[i].cause);
		memcpy(file.bytes + damages[i].offset, &before, damages[i].size);
	}
	assert_bytes_refused(file.bytes, 0, "empty");
	assert_bytes_refused(file.bytes, 20, "ends after 20 bytes");
	assert_bytes_refused(file.bytes, file.size - 1, "before the end of its memory");
	assert_file_refused("missing", "No such file");
	assert_int_equal(mkfifo("pipe", 0600), 0);
	assert_file_refused("pipe", "not a regular file");
	free(file.bytes);
}

/* Its GPU's entry comes from the driver. We leave out the revision and the subsystem's ids. */
static void that_of_amds_runtime_opens_and_has_the_same_note(void **state)
{
	glob_t found;

	(void)state;
	if (!amd_runtime || !is_target("gfx9") || is_target("gfx950"))
		skip_because("this needs ROCr 6.3.3, which writes core files only on gfx9");
	trap_once();
	unsetenv("HSA_COREDUMP_PATTERN");
	crash("give_up", amd_runtime, LARGE_BUFFER);
	assert_int_equal(glob("gpucore.*", 0, NULL, &found), 0);

	hsalite_debug_core core = open_core(found.gl_pathv[0]);
	struct file files[] = { read_file(CORE), read_file(found.gl_pathv[0]) };
	const char *ours = files[0].bytes + segment_of(files[0], 0).p_offset;
	const char *theirs = files[1].bytes + segment_of(files[1], 0).p_offset;

	assert_int_equal(core.gpus, 1);
	assert_true(core.queues >= 2);
	assert_string_equal(core.report, "");
	assert_memory_equal(files[0].bytes, files[1].bytes, offsetof(Elf64_Ehdr, e_phnum));
	assert_memory_equal(ours + 8, theirs + 8, QUEUE_COUNT_AT - 8);
	assert_memory_equal(ours + GPU_AT + 8, theirs + GPU_AT + 8, 64);
	assert_memory_equal(ours + GPU_AT + 84, theirs + GPU_AT + 84, 36);
	free(files[0].bytes);
	free(files[1].bytes);
	globfree(&found);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		CORE_TEST(a_trap_leaves_its_lanes_lds_scratch_arguments_and_buffers),
		CORE_TEST(its_registers_can_be_read_and_nothing_can_be_changed),
		CORE_TEST(another_queue_is_in_it_and_then_runs_on),
		CORE_TEST(locked_memory_is_in_it_at_the_address_that_kernels_use),
		CORE_TEST(asking_for_one_changes_no_debug_trap_and_shuts_out_no_session),
		CORE_TEST(it_replaces_no_file_and_follows_no_link),
		CORE_TEST(a_full_disk_leaves_nothing_with_or_without_unnamed_files),
		CORE_TEST(its_name_may_have_the_program_and_the_process),
		CORE_TEST(ulimit_decides_without_the_variable_and_no_file_is_cut),
		CORE_TEST(a_memory_fault_leaves_the_wave_that_made_it),
		CORE_TEST(a_damaged_one_is_refused_with_the_cause),
		CORE_TEST(that_of_amds_runtime_opens_and_has_the_same_note),
	};

	crash_program = argv[1];
	amd_runtime = argc > 2 ? argv[2] : NULL;
	hsalite_set_message_sink(keep_message, NULL);
	return RUN_DEBUG_TESTS(tests);
}
