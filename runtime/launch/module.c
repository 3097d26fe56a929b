/* Loads modules, and finds and describes their kernels. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/bundle.h"
#include "runtime/base/api.h"
#include "runtime/base/name_list.h"
#include "runtime/launch/launcher.h"

/* GCC writes metadata that gives the size of the arguments and does not list them. */
static const struct kernel_metadata *description_of(const hsalite_module *module,
						    const struct code_symbol *symbol)
{
	const struct kernel_metadata *metadata = metadata_find(module->code->metadata, symbol);

	return metadata && (metadata->argument_count || !metadata->kernarg_size) ? metadata : NULL;
}

static hsa_status_t list_kernels(hsalite_module *module)
{
	const struct loaded_code *code = module->code;

	TRY(code_read_metadata(module->code));
	module->kernels = calloc(code->object->symbol_count + 1, sizeof(*module->kernels));
	if (!module->kernels)
		return fail_for_memory("load a code object");
	for (const struct code_symbol *symbol = code->object->symbols;
	     symbol < code->object->symbols + code->object->symbol_count; symbol++)
		if (symbol->kind == CODE_SYMBOL_KERNEL)
			module->kernels[module->kernel_count++] =
				(hsalite_kernel){ module, symbol, description_of(module, symbol) };
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t fill_module(hsalite_module *module, struct reader *reader)
{
	struct executable *executable;

	TRY(executable_create(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, &executable));
	module->executable = executable_handle(executable);
	TRY(executable_load(executable, module->gpu->agent, reader, &module->code));
	TRY(list_kernels(module));
	TRY(executable_freeze(executable, FROZEN_BY_LAUNCHER));

	lock_acquire(&module->gpu->lock);
	hsa_status_t status = module_run(module, KERNEL_INIT);

	lock_release(&module->gpu->lock);
	return status;
}

hsa_status_t module_run(hsalite_module *module, enum kernel_kind kind)
{
	hsalite_gpu *gpu = module->gpu;

	for (hsalite_kernel *kernel = module->kernels;
	     kernel < module->kernels + module->kernel_count; kernel++) {
		if (!kernel->metadata || kernel->metadata->kind != kind)
			continue;
		TRY(gpu_check_not_serving());
		TRY(gpu_launch(kernel, NULL, NULL, 0));
		gpu_finish_launches(gpu, gpu->launched, HSALITE_FOREVER);
		if (gpu->has_lost_launches)
			return fail_with(&gpu->failure);
	}
	return HSA_STATUS_SUCCESS;
}

void module_destroy(hsalite_module *module)
{
	if (!module)
		return;

	struct executable *executable = executable_from_handle(module->executable);

	/* The executable goes last, since that calls the debugger's callback, which may throw. */
	free(module->kernels);
	free(module);
	if (executable)
		executable_destroy(executable);
}

/*
 * Chooses the GPU's entry in a bundle, or in a HIP program or library. Only that is copied, and a
 * debugger is told where it is. Any other file leaves an offset and a size of 0.
 */
static hsa_status_t choose_entry(const hsalite_gpu *gpu, const char *name, struct bundle_list *list,
				 struct bundle_entry *entry)
{
	struct loader_error error;

	if (!bundle_list_choose(list, &gpu->agent->target, &error))
		return as_failure(fail_to_load(escape(name).text, &error));
	if (list->count > 1)
		return fail(
			HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
			"cannot load %s: it has a code object for each of %zu source files, and a "
			"module is one\nBuild it with -fgpu-rdc, or use `hsalite run`",
			escape(name).text, list->count);
	*entry = list->count ? list->entries[0] : (struct bundle_entry){ 0 };
	return HSA_STATUS_SUCCESS;
}

static void free_entries(const struct bundle_list *list)
{
	free(list->entries);
}

/* The reader explains what is no regular file. */
static hsa_status_t read_file(const hsalite_gpu *gpu, int fd, const char *path,
			      struct reader **reader)
{
	CLEANUP(free_entries) struct bundle_list list = { 0 };
	struct bundle_entry entry;
	struct loader_error error;
	struct stat file;

	if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
	    !bundle_list_read_file(&list, fd, (uint64_t)file.st_size, &error))
		return as_failure(fail_to_load(escape(path).text, &error));
	TRY(choose_entry(gpu, path, &list, &entry));
	return reader_from_file(fd, path, entry.offset, entry.code.size, reader);
}

static hsa_status_t read_memory(const hsalite_gpu *gpu, struct span file, struct reader **reader)
{
	const char *name = "the code object";
	CLEANUP(free_entries) struct bundle_list list = { 0 };
	struct bundle_entry entry;
	struct loader_error error;

	if (!bundle_list_read(&list, file, NULL, NULL, &error))
		return as_failure(fail_to_load(name, &error));
	TRY(choose_entry(gpu, name, &list, &entry));
	return reader_from_memory(file.bytes + entry.offset,
				  entry.code.size ? entry.code.size : file.size, reader);
}

struct loading {
	struct reader *reader;
	hsalite_module *module; /* until the GPU has it */
};

static void end_loading(const struct loading *loading)
{
	reader_release(loading->reader);
	module_destroy(loading->module);
}

/* Takes the caller's reference to the reader. */
static hsa_status_t load_module(hsalite_gpu *gpu, struct reader *reader, hsalite_module **result)
{
	HOLD(gpu);
	CLEANUP(end_loading) struct loading loading = { reader, calloc(1, sizeof(hsalite_module)) };
	hsalite_module *module = loading.module;

	if (!module)
		return fail_for_memory("load a code object");
	module->gpu = gpu;
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer knows nothing of CLEANUP. */
	TRY(fill_module(module, reader));
	lock_acquire(&gpu->lock);
	LIST_INSERT_HEAD(&gpu->modules, module, siblings);
	lock_release(&gpu->lock);
	loading.module = NULL;
	*result = module;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_module_load_file(hsalite_gpu *gpu, const char *path, hsalite_module **module)
{
	struct reader *reader;

	REQUIRE_INIT();
	REQUIRE_POINTER(gpu);
	REQUIRE_POINTER(path);
	REQUIRE_POINTER(module);
	*module = NULL;

	/* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
	int fd = (int)TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));

	if (fd < 0)
		return fail(HSA_STATUS_ERROR_INVALID_FILE, "cannot open %s: %s\nCheck the path",
			    escape(path).text, strerror(errno));

	hsa_status_t status = read_file(gpu, fd, path, &reader);

	close(fd);
	return status == HSA_STATUS_SUCCESS ? load_module(gpu, reader, module) : status;
}

hsa_status_t hsalite_module_load_memory(hsalite_gpu *gpu, const void *bytes, size_t size,
					hsalite_module **module)
{
	struct reader *reader;

	REQUIRE_INIT();
	REQUIRE_POINTER(gpu);
	REQUIRE_POINTER(bytes);
	REQUIRE_POINTER(module);
	*module = NULL;
	TRY(read_memory(gpu, (struct span){ bytes, size }, &reader));
	return load_module(gpu, reader, module);
}

void hsalite_module_unload(hsalite_module *module)
{
	if (!module || !runtime_is_open())
		return;

	hsalite_gpu *gpu = module->gpu;

	HOLD(gpu);
	lock_acquire(&gpu->lock);
	/*
	 * A callback cannot wait for its own launch, so the module stays until the GPU is closed.
	 */
	if (gpu_finish_launches(gpu, gpu->launched, HSALITE_FOREVER) != HSA_STATUS_SUCCESS) {
		lock_release(&gpu->lock);
		return;
	}
	gpu_keep_failure(gpu, module_run(module, KERNEL_FINI));
	LIST_REMOVE(module, siblings);
	lock_release(&gpu->lock);
	module_destroy(module);
}

hsa_executable_t hsalite_module_executable(const hsalite_module *module)
{
	return module ? module->executable : executable_handle(NULL);
}

hsalite_kernel *hsalite_module_kernel_at(hsalite_module *module, uint32_t index)
{
	return module && index < module->kernel_count ? &module->kernels[index] : NULL;
}

static hsa_status_t fail_to_find(const hsalite_module *module, const char *name)
{
	const char *file = module->code->reader->name.text;
	struct name_list names = { 0 };

	for (size_t i = 0; i < module->code->metadata->kernel_count; i++)
		if (!module->code->metadata->kernels[i].symbol &&
		    !strcmp(module->code->metadata->kernels[i].name, name))
			return fail(
				HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
				"%s has a kernel %s but does not export it\nBuild it with hsalite-cc, or "
				"with -fvisibility=protected",
				file, escape(name).text);
	for (uint32_t i = 0; i < module->kernel_count; i++) {
		const struct code_symbol *symbol = module->kernels[i].symbol;

		name_list_add_function(&names, symbol->name,
				       symbol->name_length - KERNEL_SUFFIX_LENGTH);
	}
	return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "%s has no kernel named %s. %s%s", file,
		    escape(name).text, names.count ? "Its kernels: " : "It has no kernels at all",
		    names.text);
}

static int compare_symbols(const void *symbol, const void *kernel)
{
	const struct code_symbol *other = ((const hsalite_kernel *)kernel)->symbol;

	return ((const struct code_symbol *)symbol > other) -
	       ((const struct code_symbol *)symbol < other);
}

/* The kernels are in the order of their symbols. */
static hsalite_kernel *find_exactly(const hsalite_module *module, const char *name)
{
	const struct code_symbol *symbol = code_object_find(module->code->object, name);

	if (!symbol)
		return NULL;
	return bsearch(symbol, module->kernels, module->kernel_count, sizeof(*module->kernels),
		       compare_symbols);
}

/* A whole name wins over others of which it is only a part, as "scale" does over "math::scale". */
static hsa_status_t find_by_cxx_name(const hsalite_module *module, const char *name,
				     hsalite_kernel **kernel)
{
	hsalite_kernel *fitting = NULL, *whole = NULL;
	struct name_list names = { 0 };
	size_t whole_count = 0;

	for (hsalite_kernel *other = module->kernels;
	     other < module->kernels + module->kernel_count; other++) {
		size_t length = other->symbol->name_length - KERNEL_SUFFIX_LENGTH;
		struct cxx_name decoded;

		if (!cxx_name_decode(other->symbol->name, length, &decoded) ||
		    !name_fits(name, decoded.text))
			continue;
		name_list_add(&names, other->symbol->name, length);
		fitting = other;
		if (!strcmp(name, decoded.text) && whole_count++ == 0)
			whole = other;
	}
	if (!fitting)
		return fail_to_find(module, name);
	if (names.count > 1 && whole_count != 1)
		return fail(
			HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
			"%s has several kernels named %s: %s\nAdd the namespace or the template "
			"arguments, or give one of those names",
			module->code->reader->name.text, escape(name).text, names.text);
	*kernel = whole ? whole : fitting;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_module_find_kernel(hsalite_module *module, const char *name,
					hsalite_kernel **kernel)
{
	char *symbol_name;

	REQUIRE_INIT();
	REQUIRE_POINTER(module);
	REQUIRE_POINTER(name);
	REQUIRE_POINTER(kernel);
	*kernel = NULL;
	if (asprintf(&symbol_name, "%s.kd", name) < 0)
		return fail_for_memory("find a kernel");
	*kernel = find_exactly(module, symbol_name);
	free(symbol_name);
	if (!*kernel)
		*kernel = find_exactly(module, name);
	return *kernel ? HSA_STATUS_SUCCESS : find_by_cxx_name(module, name, kernel);
}

static hsa_status_t find_variable(const hsalite_module *module, const char *name, void **address,
				  size_t *size)
{
	const struct loaded_code *code = module->code;
	const struct code_symbol *symbol = code_object_find(code->object, name);
	struct name_list names = { 0 };

	if (symbol && symbol->kind == CODE_SYMBOL_VARIABLE) {
		*address = code->base + symbol->offset;
		*size = symbol->size;
		return HSA_STATUS_SUCCESS;
	}
	for (size_t i = 0; i < code->object->symbol_count; i++)
		if (code->object->symbols[i].kind == CODE_SYMBOL_VARIABLE)
			name_list_add(&names, code->object->symbols[i].name,
				      code->object->symbols[i].name_length);
	return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
		    "%s exports no variable named %s. Its variables: %s", code->reader->name.text,
		    escape(name).text, names.count ? names.text : "none");
}

hsa_status_t hsalite_module_find_variable(hsalite_module *module, const char *name, void **address,
					  size_t *size)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(module);
	REQUIRE_POINTER(name);
	REQUIRE_POINTER(address);
	REQUIRE_POINTER(size);
	return find_variable(module, name, address, size);
}

/* Finds the variable, and lets earlier launches finish with it. */
static hsa_status_t reach_variable(hsalite_module *module, const char *name, size_t size,
				   void **address)
{
	size_t room;

	TRY(find_variable(module, name, address, &room));
	if (size > room)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot copy %zu bytes of the variable %s: it has %zu", size,
			    escape(name).text, room);
	return hsalite_wait(module->gpu, HSALITE_FOREVER);
}

hsa_status_t hsalite_module_read_variable(hsalite_module *module, const char *name, void *value,
					  size_t size)
{
	void *address;

	REQUIRE_INIT();
	REQUIRE_POINTER(module);
	REQUIRE_POINTER(name);
	REQUIRE_POINTER(value);
	HOLD(module->gpu);
	TRY(reach_variable(module, name, size, &address));
	return hsa_memory_copy(value, address, size);
}

hsa_status_t hsalite_module_write_variable(hsalite_module *module, const char *name,
					   const void *value, size_t size)
{
	void *address;

	REQUIRE_INIT();
	REQUIRE_POINTER(module);
	REQUIRE_POINTER(name);
	REQUIRE_POINTER(value);
	HOLD(module->gpu);
	TRY(reach_variable(module, name, size, &address));
	return hsa_memory_copy(address, value, size);
}

hsa_status_t hsalite_kernel_get_info(const hsalite_kernel *kernel, hsalite_kernel_info *info)
{
	REQUIRE_POINTER(kernel);

	const struct kernel_metadata *metadata = kernel->metadata;
	hsalite_kernel_info answer = {
		.wavefront_size = kernel->symbol->wavefront_size,
		.symbol_name = kernel->symbol->name,
		.symbol = { (uintptr_t)kernel->symbol },
		.argument_count = metadata ? (uint32_t)metadata->explicit_count : 0,
		.describes_arguments = metadata,
		.makes_host_calls = metadata && kernel_may_call_host(metadata) &&
				    kernel->module->code->has_host_calls,
	};

	return ANSWER_SIZED(info, answer);
}

static hsalite_argument_kind public_kind(enum argument_kind kind)
{
	switch (kind) {
	case ARGUMENT_BY_VALUE:
		return HSALITE_ARGUMENT_VALUE;
	case ARGUMENT_GLOBAL_BUFFER:
		return HSALITE_ARGUMENT_POINTER;
	case ARGUMENT_DYNAMIC_SHARED_POINTER:
		return HSALITE_ARGUMENT_LDS;
	default:
		return HSALITE_ARGUMENT_OTHER;
	}
}

hsa_status_t hsalite_kernel_get_argument(const hsalite_kernel *kernel, uint32_t index,
					 hsalite_argument_info *info)
{
	REQUIRE_POINTER(kernel);
	if (!kernel->metadata || index >= kernel->metadata->explicit_count)
		return fail(
			HSA_STATUS_ERROR_INVALID_INDEX,
			"%s describes no argument %u\nAsk hsalite_kernel_get_info how many it has",
			kernel_name(kernel->symbol).text, index);

	const struct kernel_argument *argument = &kernel->metadata->arguments[index];
	hsalite_argument_info answer = {
		.kind = public_kind(argument->kind),
		.name = argument->name,
		.type_name = argument->type_name,
		.value_size = argument->size,
	};

	return ANSWER_SIZED(info, answer);
}
