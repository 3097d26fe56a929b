/* Provokes each of the library's callbacks. */
#include "hsalite/robustness/callers.h"

#include <hsa/hsa_ven_amd_loader.h>
#include <hsalite/debug.h>

static hsa_signal_t signal_with_handler;
static hsa_queue_t *queue;
static hsa_executable_t executable;
static hsa_code_object_t code_object;
static hsalite_gpu *launcher;
static hsalite_module *module;
static hsalite_services *services;
static hsalite_debug *session;

#define CALLBACK(type, name, result, ...) \
	static type name(__VA_ARGS__)     \
	{                                 \
		in_callback();            \
		return result;            \
	}
#define UNUSED __attribute__((unused))

/* Handlers */

/* It asks to be called again, which does no harm: in_callback() acts only once. */
static bool on_signal(hsa_signal_value_t value, UNUSED void *data)
{
	static bool was_called;

	CHECK(value == 0);
	in_callback();
	return was_called = !was_called;
}

static void signal_handler(struct gpu *gpu)
{
	MUST(hsa_signal_create(0, 1, &gpu->cpu, &signal_with_handler));
	MUST(hsa_amd_signal_async_handler(signal_with_handler, HSA_SIGNAL_CONDITION_EQ, 0,
					  on_signal, NULL));
}

static void destroy_signal(void)
{
	MUST(hsa_signal_destroy(signal_with_handler));
}

CALLBACK(void, on_call, , UNUSED void *data)

static void async_function(UNUSED struct gpu *gpu)
{
	MUST(hsa_amd_async_function(on_call, NULL));
}

static void load_plain(struct gpu *gpu)
{
	executable = gpu_load_path(gpu, code_path("plain").text);
}

static void destroy_executable(void)
{
	MUST(hsa_executable_destroy(executable));
}

CALLBACK(void, on_queue_error, , UNUSED hsa_status_t status, UNUSED hsa_queue_t *source,
	 UNUSED void *data)

static void create_queue(const struct gpu *gpu)
{
	MUST(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, on_queue_error, NULL, 0, 0,
			      &queue));
}

static void destroy_queue(void)
{
	MUST(hsa_queue_destroy(queue));
}

/* Its pointer is null. */
static void fail_in_kernel(struct gpu *gpu, const char *name)
{
	load_plain(gpu);
	create_queue(gpu);

	hsa_kernel_dispatch_packet_t packet =
		gpu_dispatch_packet(gpu, find_kernel(gpu, executable, name), NULL, 0, 1, 1);

	submit(queue, &packet);
}

static void queue_error(struct gpu *gpu)
{
	fail_in_kernel(gpu, "trap");
}

CALLBACK(hsa_status_t, on_event, HSA_STATUS_SUCCESS, UNUSED const hsa_amd_event_t *event,
	 UNUSED void *data)

static void system_event(struct gpu *gpu)
{
	MUST(hsa_amd_register_system_event_handler(on_event, NULL));
	MUST(hsa_amd_register_system_event_handler(on_event, NULL));
	fail_in_kernel(gpu, "square");
}

/* Iterations. One that loses its object ends, and that is no error. */

#define VISITOR(name, ...) \
	CALLBACK(hsa_status_t, name, HSA_STATUS_SUCCESS, __VA_ARGS__, UNUSED void *data)

VISITOR(on_agent, UNUSED hsa_agent_t agent)
VISITOR(on_pool, UNUSED hsa_amd_memory_pool_t pool)
VISITOR(on_region, UNUSED hsa_region_t region)
VISITOR(on_cache, UNUSED hsa_cache_t cache)
VISITOR(on_isa, UNUSED hsa_isa_t isa)
VISITOR(on_executable, UNUSED hsa_executable_t visited)
VISITOR(on_symbol, UNUSED hsa_executable_t owner, UNUSED hsa_executable_symbol_t symbol)
VISITOR(on_agent_symbol, UNUSED hsa_executable_t owner, UNUSED hsa_agent_t agent,
	UNUSED hsa_executable_symbol_t symbol)
VISITOR(on_loaded, UNUSED hsa_executable_t owner, UNUSED hsa_loaded_code_object_t loaded)
VISITOR(on_code_symbol, UNUSED hsa_code_object_t owner, UNUSED hsa_code_symbol_t symbol)

#define ITERATION(name, prepare, call)    \
	static void name(struct gpu *gpu) \
	{                                 \
		prepare(gpu);             \
		MUST(call);               \
	}

static void deserialize(UNUSED struct gpu *gpu)
{
	static struct file file;

	file = read_file(code_path("plain").text);
	MUST(hsa_code_object_deserialize(file.bytes, file.size, NULL, &code_object));
}

static void destroy_code_object(void)
{
	MUST(hsa_code_object_destroy(code_object));
}

static void load_twice(struct gpu *gpu)
{
	load_plain(gpu);
	load_plain(gpu);
}

ITERATION(agents, (void), hsa_iterate_agents(on_agent, NULL))
ITERATION(pools, (void), hsa_amd_agent_iterate_memory_pools(gpu->agent, on_pool, NULL))
ITERATION(regions, (void), hsa_agent_iterate_regions(gpu->agent, on_region, NULL))
ITERATION(caches, (void), hsa_agent_iterate_caches(gpu->agent, on_cache, NULL))
ITERATION(isas, (void), hsa_agent_iterate_isas(gpu->agent, on_isa, NULL))
ITERATION(executables, load_twice, hsa_ven_amd_loader_iterate_executables(on_executable, NULL))
ITERATION(symbols, load_plain, hsa_executable_iterate_symbols(executable, on_symbol, NULL))
ITERATION(agent_symbols, load_plain,
	  hsa_executable_iterate_agent_symbols(executable, gpu->agent, on_agent_symbol, NULL))
ITERATION(loaded_code_objects, load_plain,
	  hsa_ven_amd_loader_executable_iterate_loaded_code_objects(executable, on_loaded, NULL))
ITERATION(code_symbols, deserialize,
	  hsa_code_object_iterate_symbols(code_object, on_code_symbol, NULL))

/* Allocators */

static void *buffer;

CALLBACK(void *, allocate_list, malloc(size), size_t size)

static void pointer_info(struct gpu *gpu)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	hsa_agent_t *list;
	uint32_t count;

	buffer = gpu_host_buffer(gpu, 1);
	MUST(hsa_amd_pointer_info(buffer, &info, allocate_list, &count, &list));
	free(list);
}

static void free_buffer(void)
{
	MUST(hsa_memory_free(buffer));
}

CALLBACK(void, on_deallocation, , UNUSED void *address, UNUSED void *data)

static void deallocation(struct gpu *gpu)
{
	buffer = gpu_host_buffer(gpu, 1);
	MUST(hsa_amd_register_deallocation_callback(buffer, on_deallocation, NULL));
	free_buffer();
}

static hsa_status_t allocate_copy(size_t size, UNUSED hsa_callback_data_t data, void **address)
{
	*address = buffer = allocate_list(size);
	return HSA_STATUS_SUCCESS;
}

static void serialize(struct gpu *gpu)
{
	void *copy;
	size_t size;

	deserialize(gpu);

	hsa_status_t status = hsa_code_object_serialize(
		code_object, allocate_copy, (hsa_callback_data_t){ 0 }, NULL, &copy, &size);

	CHECK(status == HSA_STATUS_SUCCESS || status == HSA_STATUS_ERROR_INVALID_CODE_OBJECT ||
	      status == HSA_STATUS_ERROR_NOT_INITIALIZED);
	free(buffer);
}

/* The services of launch.h */

CALLBACK(void, on_output, , UNUSED void *data, UNUSED int stream, UNUSED const char *text,
	 UNUSED size_t length)
CALLBACK(void, on_service, , UNUSED void *data, UNUSED const uint64_t *request,
	 UNUSED uint64_t *answer)

static void set_callbacks(void)
{
	MUST(hsalite_services_set_output(services, on_output, NULL));
	MUST(hsalite_services_register(services, SUM_SERVICE, on_service, NULL));
}

static hsalite_kernel *launched;
static struct work launched_work;

static void launch(const char *file, const char *name)
{
	MUST(hsalite_gpu_open(0, &launcher));
	services = hsalite_gpu_services(launcher);
	set_callbacks();
	MUST(hsalite_module_load_file(launcher, code_path(file).text, &module));
	MUST(hsalite_module_find_kernel(module, name, &launched));
	launched_work = new_work(launcher, 1);
	MUST(launch_work(launched, launched_work));
}

static void launch_service(UNUSED struct gpu *gpu)
{
	launch("talk", "ask");
}

static void launch_printf(UNUSED struct gpu *gpu)
{
	launch("talk", "greet");
}

static void launch_buffered(UNUSED struct gpu *gpu)
{
	launch("buffered", "greet");
	hsalite_wait(launcher, HSALITE_FOREVER);
}

static void close_launcher(void)
{
	hsalite_gpu_close(launcher);
	launcher = NULL;
}

static void wait_for_launcher(void)
{
	CHECK(hsalite_wait(launcher, HSALITE_FOREVER) == HSA_STATUS_ERROR_INVALID_RUNTIME_STATE);
	CHECK(hsalite_gpu_time_launches(launcher, true) == HSA_STATUS_ERROR_INVALID_RUNTIME_STATE);
	launch_work(launched, launched_work);
	hsalite_module_unload(module);
}

/* The services under packets of the program's own */

static hsa_signal_t dispatch(struct gpu *gpu, const char *file, const char *name)
{
	struct work work = { .salt = 1 };

	executable = gpu_load_path(gpu, code_path(file).text);
	create_queue(gpu);
	MUST(hsalite_services_create(gpu->agent, &services));
	set_callbacks();
	return dispatch_served(gpu, queue, services, executable, name, &work);
}

static void dispatch_service(struct gpu *gpu)
{
	dispatch(gpu, "talk", "ask");
}

static void dispatch_printf(struct gpu *gpu)
{
	dispatch(gpu, "talk", "greet");
}

static void dispatch_buffered(struct gpu *gpu)
{
	wait_for(dispatch(gpu, "buffered", "greet"), 0);
	MUST(hsalite_services_finish(services));
}

static void destroy_services(void)
{
	if (!services)
		return;
	destroy_queue();
	hsalite_services_destroy(services);
	services = NULL;
	destroy_executable();
}

static void finish_services(void)
{
	MUST(hsalite_services_finish(services));
}

/* The debugger's news of code */

static void on_code(UNUSED const hsalite_debug_code *code, bool is_loaded, void *wanted)
{
	if (is_loaded == *(const bool *)wanted)
		in_callback();
}

static void watch_code(struct gpu *gpu, bool of_loads)
{
	static bool wanted;

	wanted = of_loads;
	MUST(hsalite_debug_attach(&session));
	hsalite_debug_on_code(session, on_code, &wanted);
	executable = gpu_executable(gpu);
	MUST(gpu_load_into(gpu, executable, "stress-plain"));
	MUST(hsa_executable_freeze(executable, NULL));
}

static void code_loaded(struct gpu *gpu)
{
	watch_code(gpu, true);
}

static void code_unloaded(struct gpu *gpu)
{
	watch_code(gpu, false);
	destroy_executable();
}

/* Both are in use by the call that is telling of the code, so both stay. */
static void try_to_destroy_code_and_session(void)
{
	CHECK(hsa_executable_destroy(executable) != HSA_STATUS_SUCCESS);
	hsalite_debug_detach(session);
}

static void change_executable(void)
{
	CHECK(hsa_executable_freeze(executable, NULL) != HSA_STATUS_SUCCESS);
	CHECK(hsa_executable_global_variable_define(executable, "late", &buffer) !=
	      HSA_STATUS_SUCCESS);
}

static void detach(void)
{
	hsalite_debug_detach(session);
}

#define CALLER(function, ...) { .name = #function, .provoke = function, __VA_ARGS__ }
#define HANDLER .is_on_another_thread = true
#define WAVE_SERVER .is_on_another_thread = true, .serves_a_wave = true
#define OF_LAUNCHER .destroy = close_launcher, close_launcher, wait_for_launcher
#define OF_SERVICES .destroy = destroy_services, destroy_services, finish_services
#define OF_DEBUGGER .destroy = try_to_destroy_code_and_session, detach, change_executable

const struct caller callers[] = {
	CALLER(signal_handler, HANDLER, .destroy = destroy_signal),
	CALLER(async_function, HANDLER),
	CALLER(queue_error, HANDLER, .destroy = destroy_queue),
	CALLER(system_event, HANDLER, .destroy = destroy_queue),
	CALLER(agents),
	CALLER(pools),
	CALLER(regions),
	CALLER(caches),
	CALLER(isas),
	CALLER(executables, .destroy = destroy_executable),
	CALLER(symbols, .destroy = destroy_executable),
	CALLER(agent_symbols, .destroy = destroy_executable),
	CALLER(loaded_code_objects, .destroy = destroy_executable),
	CALLER(code_symbols, .destroy = destroy_code_object),
	CALLER(pointer_info, .destroy = free_buffer),
	CALLER(deallocation),
	CALLER(serialize, .destroy = destroy_code_object),
	CALLER(launch_service, WAVE_SERVER, OF_LAUNCHER),
	CALLER(launch_printf, WAVE_SERVER, OF_LAUNCHER),
	CALLER(launch_buffered, OF_LAUNCHER),
	CALLER(dispatch_service, WAVE_SERVER, OF_SERVICES),
	CALLER(dispatch_printf, WAVE_SERVER, OF_SERVICES),
	CALLER(dispatch_buffered, OF_SERVICES),
	CALLER(code_loaded, OF_DEBUGGER),
	CALLER(code_unloaded, OF_DEBUGGER),
};
const size_t caller_count = COUNT_OF(callers);
