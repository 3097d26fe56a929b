/* hsalite inspect: what a file of GPU code holds, as the loader sees it. Needs no GPU. */
#include "tools/inspect/inspect.h"

#include <stdlib.h>

#include "loader/metadata.h"
#include "tools/code/code_file.h"
#include "tools/code/names.h"
#include "tools/report.h"

static const char help[] =
	"usage: hsalite inspect FILE [KERNEL] [OPTION]...\n"
	"Shows the kernels of a code object, an offload bundle, or a HIP program or library.\n"
	"It needs no GPU, and points out what is odd in the file.\n"
	"\n"
	"  --gpu TARGET     only the code that this GPU would be given\n"
	"  --block N        the occupancy in blocks of N work-items (each kernel's largest)\n"
	"  --descriptor     also each kernel's descriptor, field by field\n"
	"  --relocations    also the relocations that loading applies\n"
	"  --disassemble    also the instructions; this needs LLVM's library\n"
	"  --json           write JSON\n"
	"\n"
	"Example:\n"
	"  hsalite inspect hello.co hello --disassemble\n";

struct request {
	const char *kernel;		  /* the symbol's name, or NULL for all */
	const struct code_object *object; /* likewise */
	const struct processor *gpu;	  /* or NULL for that of each object */
	uint32_t block;
	bool descriptor, relocations, disassembly, json;
};

static void report_argument(const struct kernel_argument *argument)
{
	report_line("%6u %4u  %s%s%s%s%s", argument->offset, argument->size,
		    argument_kind_name(argument->kind), argument->type_name[0] ? "  " : "",
		    escape(argument->type_name).text, argument->name[0] ? "  " : "",
		    escape(argument->name).text);
	report_open_object(NULL, NULL);
	report_number("offset", NULL, argument->offset);
	report_number("size", NULL, argument->size);
	report_text("kind", NULL, argument_kind_name(argument->kind));
	report_text("name", NULL, argument->name);
	report_text("type_name", NULL, argument->type_name);
	report_close();
}

static void report_metadata(const struct kernel_metadata *metadata, bool may_call_host)
{
	const uint32_t *required = metadata->required_group_size;

	report_number("sgprs", "SGPRs", metadata->sgpr_count);
	report_number("vgprs", "VGPRs", metadata->vgpr_count);
	report_number("max_block", "largest block", metadata->max_group_size);
	if (required[0]) {
		char *text = new_text("%u,%u,%u", required[0], required[1], required[2]);

		report_text("required_block", "required block", text);
		free(text);
	}
	report_flag("needs_pcie_atomics", "needs PCIe atomics",
		    kernel_may_call_host(metadata) && may_call_host);
	report_flag("hip_needs_pcie_atomics",
		    metadata->lists_hostcall_buffer && !may_call_host ? "HIP asks for them anyway"
								      : NULL,
		    metadata->lists_hostcall_buffer);
	report_open_list("arguments",
			 metadata->argument_count ? "arguments (offset, size, kind)" : NULL);
	for (size_t i = 0; i < metadata->argument_count; i++)
		report_argument(&metadata->arguments[i]);
	report_close();
}

static void report_kernel(const struct code_object *object, const struct code_symbol *kernel,
			  const struct kernel_metadata *metadata, bool may_call_host,
			  const struct request *request)
{
	char *name = linker_name(kernel), *demangled = demangle(name);
	char *heading = new_text("kernel %s", name);

	report_gap();
	report_open_object(NULL, heading);
	report_text("name", NULL, name);
	if (demangled)
		report_text("demangled", "in C++", demangled);
	report_kernel_oddities(object, kernel, metadata);
	report_number("wavefront_size", "wavefront size", kernel->wavefront_size);
	report_number("lds_bytes", "LDS bytes per block", kernel->group_segment_size);
	report_number("scratch_bytes", "scratch bytes per lane", kernel->private_segment_size);
	report_flag("dynamic_stack", "dynamic stack", kernel->uses_dynamic_stack);
	report_number("argument_bytes", "argument bytes",
		      metadata ? metadata->kernarg_size : kernel->kernarg_size);
	report_occupancy(request->gpu ?: object->target.processor, kernel, metadata,
			 request->block);
	report_flag("has_metadata", metadata ? NULL : "metadata", metadata);
	if (metadata)
		report_metadata(metadata, may_call_host);
	report_initial_registers(object, kernel);
	if (request->descriptor)
		report_descriptor(object, kernel);
	report_close();
	free(heading);
	free(demangled);
	free(name);
}

static void report_variables(const struct code_object *object)
{
	report_open_list("variables", NULL);
	for (const struct code_symbol *symbol = object->symbols;
	     symbol < object->symbols + object->symbol_count; symbol++) {
		if (symbol->kind != CODE_SYMBOL_VARIABLE)
			continue;
		report_line("%s %s, %s", symbol->is_const ? "constant" : "variable",
			    escape(symbol->name).text, size_text(symbol->size).text);
		report_open_object(NULL, NULL);
		report_text("name", NULL, symbol->name);
		report_number("size", NULL, symbol->size);
		report_flag("const", NULL, symbol->is_const);
		report_close();
	}
	report_close();
}

static void report_object(const struct code_object *object, const struct request *request)
{
	const struct code_symbol *only =
		request->kernel ? code_object_find(object, request->kernel) : NULL;

	if ((request->kernel && !only) || (request->object && request->object != object))
		return;

	struct loader_error error;
	const struct metadata *metadata = metadata_survey(object, &error);
	bool may_call_host = code_object_may_call_host(object);
	char *heading = new_text("code object V%u for %s", object->version,
				 target_name(&object->target).text);

	report_open_object(NULL, heading);
	free(heading);
	report_text("target", NULL, target_name(&object->target).text);
	report_number("version", NULL, object->version);
	report_size("file_bytes", "size", object->size);
	report_size("image_bytes", "size when loaded", object->image_size);
	report_object_oddities(metadata, &error);
	if (!only)
		report_variables(object);
	report_open_list("kernels", NULL);
	for (const struct code_symbol *symbol = object->symbols;
	     symbol < object->symbols + object->symbol_count; symbol++)
		if (symbol->kind == CODE_SYMBOL_KERNEL && (!only || symbol == only))
			report_kernel(object, symbol,
				      metadata ? metadata_find(metadata, symbol) : NULL,
				      may_call_host, request);
	report_close();
	report_gap();
	if (request->relocations)
		report_relocations(object);
	if (request->disassembly)
		report_disassembly(object, only);
	report_close();
	metadata_release(metadata);
}

/* Whatever can be refused is refused before the report begins, so that JSON is never cut short. */
static void report_file(const struct code_file *file, const struct request *request)
{
	if (request->disassembly && !disassembler_load())
		quit(EXIT_FAILED, NO_DISASSEMBLER);
	report_begin(request->json);
	report_text("file", NULL, file->path);
	report_flag("bundled", NULL, file->is_bundled);
	report_open_list("code_objects", NULL);
	for (size_t i = 0; i < file->count; i++)
		report_object(file->objects[i], request);
	report_close();
	report_end();
}

/* A feature that is left out is taken to be as it usually is: sramecc on, and xnack off. */
static struct target_id parse_gpu(const char *text)
{
	struct loader_error error;
	struct target_id named;

	if (!target_parse(text, &named, &error))
		quit(EXIT_USAGE, "%s", error.message);

	struct target_id gpu = target_of_gpu(named.processor, named.sramecc != FEATURE_OFF,
					     named.xnack == FEATURE_ON);

	gpu.generic_version = named.generic_version;
	return gpu;
}

static int inspect(char **words)
{
	struct request request = { 0 };
	const char *gpu_name = NULL, *block = NULL;
	const struct option_target options[] = {
		{ "gpu", .value = &gpu_name },
		{ "block", .value = &block },
		{ "descriptor", .flag = &request.descriptor },
		{ "relocations", .flag = &request.relocations },
		{ "disassemble", .flag = &request.disassembly },
		{ "json", .flag = &request.json },
		{ 0 },
	};
	size_t count = parse_options(&inspect_command, words, options);

	if (count < 1 || count > 2)
		quit(EXIT_USAGE,
		     "inspect takes one file, and perhaps a kernel's name. See `hsalite "
		     "inspect --help`");

	struct target_id gpu = gpu_name ? parse_gpu(gpu_name) : (struct target_id){ 0 };
	struct code_file file;

	request.gpu = gpu.processor;
	request.block = block ? (uint32_t)parse_number("--block", block, 1, 1024) : 0;
	code_file_open(&file, words[0], gpu_name ? &gpu : NULL);
	if (count == 2) {
		struct found_kernel found = code_file_find_kernel(&file, words[1], false);

		request.kernel = found.symbol->name;
		request.object = found.is_numbered ? found.object : NULL;
	}
	report_file(&file, &request);
	code_file_close(&file);
	return EXIT_DONE;
}

const struct command inspect_command = { "inspect", "show the kernels in a file", help, inspect,
					 false };
