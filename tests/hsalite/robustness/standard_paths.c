/* The main paths of the standard API. Each gives back what it has made, but for the runtime. */
#include <fcntl.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "hsalite/robustness/inject.h"
#include "hsalite/robustness/paths.h"

#define SIZE 256
#define LARGE_FILE_SIZE (4 << 20) /* for which the runtime maps memory of its own */
#define QUEUE_SIZE 64
#define UNKNOWN_PACKET_TYPE 99
#define MANY_SIGNALS 300 /* more than the runtime's first block of them holds */

struct handles {
	uint64_t items[512];
	size_t count;
};

static hsa_agent_t cpu, gpus[2];
static hsa_amd_memory_pool_t host, vram[2];

#define COLLECTOR(name, type)                               \
	static hsa_status_t name(type object, void *data)   \
	{                                                   \
		struct handles *list = data;                \
                                                            \
		CHECK(list->count < COUNT_OF(list->items)); \
		list->items[list->count++] = object.handle; \
		return HSA_STATUS_SUCCESS;                  \
	}
COLLECTOR(collect_agent, hsa_agent_t)
COLLECTOR(collect_pool, hsa_amd_memory_pool_t)
COLLECTOR(collect_cache, hsa_cache_t)
COLLECTOR(collect_isa, hsa_isa_t)

static struct handles *emptied(struct handles *list)
{
	list->count = 0;
	return list;
}

/* A GPU that cannot be acquired is left out, and the runtime starts without it. */
static hsa_status_t start_with_every_gpu(struct handles *agents)
{
	hsa_status_t status = hsa_init();

	if (status != HSA_STATUS_SUCCESS)
		return status;
	status = hsa_iterate_agents(collect_agent, emptied(agents));
	if (hsalite_skipped_gpu(0))
		status = report_failure(hsalite_skipped_gpu(0));
	if (status != HSA_STATUS_SUCCESS)
		MUST(hsa_shut_down());
	return status;
}

/* That is fine-grained memory for the CPU, and coarse-grained VRAM for a GPU. */
static hsa_amd_memory_pool_t first_pool(hsa_agent_t agent)
{
	struct handles pools;

	STEP(hsa_amd_agent_iterate_memory_pools(agent, collect_pool, emptied(&pools)));
	return (hsa_amd_memory_pool_t){ pools.items[0] };
}

static void start(void)
{
	struct handles agents;

	STEP(start_with_every_gpu(&agents));
	references.is_initialised = true;
	CHECK(agents.count == 1 + COUNT_OF(gpus));
	cpu.handle = agents.items[0];
	host = first_pool(cpu);
	for (size_t i = 0; i < COUNT_OF(gpus); i++) {
		gpus[i].handle = agents.items[1 + i];
		vram[i] = first_pool(gpus[i]);
	}
}

struct machine start_machine(void)
{
	start();
	return (struct machine){ cpu, gpus[0], vram[0] };
}

/* A query's buffer is large enough for any of them. */
#define NOTE(query, ...)                           \
	do {                                       \
		char value[128] = { 0 };           \
                                                   \
		STEP(query(__VA_ARGS__, value));   \
		note_answer(value, sizeof(value)); \
	} while (0)

void path_start(void)
{
	failures_begin();
	start();
	NOTE(hsa_system_get_info, HSA_AMD_SYSTEM_INFO_XNACK_ENABLED);
	NOTE(hsa_amd_memory_pool_get_info, host, HSA_AMD_MEMORY_POOL_INFO_SIZE);
	for (size_t i = 0; i < COUNT_OF(gpus); i++) {
		NOTE(hsa_amd_memory_pool_get_info, vram[i], HSA_AMD_MEMORY_POOL_INFO_SIZE);
		NOTE(hsa_amd_agent_memory_pool_get_info, gpus[i], host,
		     HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO);
	}
}

void path_agents(void)
{
	static const unsigned slow_facts[] = {
		HSA_AMD_AGENT_INFO_PRODUCT_NAME,
		HSA_AGENT_INFO_CACHE_SIZE,
		HSA_AMD_AGENT_INFO_MEMORY_AVAIL,
		HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY,
	};
	hsa_amd_hdp_flush_t flush;
	struct handles list;

	start();
	failures_begin();
	for (size_t i = 0; i < COUNT_OF(slow_facts); i++)
		NOTE(hsa_agent_get_info, gpus[0], slow_facts[i]);
	/* The driver says ENOMEM of a GPU without these registers, so a failure gives none. */
	STEP(hsa_agent_get_info(gpus[0], (hsa_agent_info_t)HSA_AMD_AGENT_INFO_HDP_FLUSH, &flush));
	CHECK(flush.HDP_MEM_FLUSH_CNTL || inject_error());
	STEP(hsa_agent_iterate_isas(gpus[0], collect_isa, emptied(&list)));
	NOTE(hsa_isa_get_info_alt, (hsa_isa_t){ list.items[0] }, HSA_ISA_INFO_NAME);
	STEP(hsa_agent_iterate_caches(gpus[1], collect_cache, emptied(&list)));
	note_answer(&list.count, sizeof(list.count));
	NOTE(hsa_agent_get_info, cpu, HSA_AGENT_INFO_NAME);
	STEP(hsa_agent_iterate_caches(cpu, collect_cache, emptied(&list)));
	note_answer(&list.count, sizeof(list.count));
}

static void *allocate(hsa_amd_memory_pool_t pool)
{
	void *buffer;

	STEP(hsa_amd_memory_pool_allocate(pool, SIZE, 0, &buffer));
	if (pool.handle == host.handle)
		STEP(hsa_amd_agents_allow_access(COUNT_OF(gpus), gpus, NULL, buffer));
	return buffer;
}

static void note_pointer(void *address)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	hsa_agent_t *agents;
	uint32_t count;

	STEP(hsa_amd_pointer_info(address, &info, malloc, &count, &agents));
	free(agents);
	note_answer(&info.type, sizeof(info.type));
	note_answer(&count, sizeof(count));
}

void path_memory(void)
{
	static char pageable[SIZE];
	void *locked;

	start();
	failures_begin();

	void *buffers[] = { allocate(host), allocate(vram[0]) };

	STEP(hsa_amd_agents_allow_access(1, &gpus[1], NULL, buffers[0]));
	STEP(hsa_amd_memory_lock(pageable, SIZE, gpus, 1, &locked));
	STEP(hsa_amd_memory_lock(pageable, SIZE, NULL, 0, &locked));
	note_pointer(pageable);
	STEP(hsa_amd_memory_unlock(pageable));
	STEP(hsa_amd_memory_unlock(pageable));
	note_pointer(pageable);
	for (size_t i = 0; i < COUNT_OF(buffers); i++) {
		note_pointer(buffers[i]);
		STEP(hsa_amd_memory_pool_free(buffers[i]));
		note_pointer(buffers[i]);
	}
	/* One that may come from a cache, and that is left to hsa_shut_down. */
	note_pointer(allocate(host));
}

static hsa_signal_t new_signal(hsa_signal_value_t value)
{
	hsa_signal_t signal;

	STEP(hsa_signal_create(value, 0, NULL, &signal));
	return signal;
}

static hsa_status_t wait_for_second(hsa_signal_t *signals, hsa_signal_condition_t *tests,
				    hsa_signal_value_t *operands)
{
	uint32_t position = hsa_amd_signal_wait_any(2, signals, tests, operands, UINT64_MAX,
						    HSA_WAIT_STATE_BLOCKED, NULL);

	return position == 1 ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

void path_signals(void)
{
	hsa_signal_condition_t tests[] = { HSA_SIGNAL_CONDITION_EQ, HSA_SIGNAL_CONDITION_EQ };
	hsa_signal_value_t operands[] = { 1, 1 }, value;
	hsa_signal_t signals[MANY_SIGNALS], found;
	hsa_signal_group_t group;

	start();
	failures_begin();
	for (int i = 0; i < MANY_SIGNALS; i++)
		signals[i] = new_signal(i);
	/* Long enough to sleep. */
	CHECK(hsa_signal_wait_scacquire(signals[0], HSA_SIGNAL_CONDITION_NE, 0, 2 * POLL_NS,
					HSA_WAIT_STATE_BLOCKED) == 0);
	STEP(wait_for_second(signals, tests, operands));
	STEP(hsa_signal_group_create(2, signals, 1, &cpu, &group));
	STEP(hsa_signal_group_wait_any_scacquire(group, tests, operands, HSA_WAIT_STATE_BLOCKED,
						 &found, &value));
	CHECK(found.handle == signals[1].handle);
	STEP(hsa_signal_group_destroy(group));
	for (int i = 0; i < MANY_SIGNALS; i++) {
		CHECK(hsa_signal_load_relaxed(signals[i]) == i);
		STEP(hsa_signal_destroy(signals[i]));
	}
}

static void count_down(void *signal)
{
	hsa_signal_subtract_screlease((hsa_signal_t){ (uintptr_t)signal }, 1);
}

static bool count_down_once(hsa_signal_value_t value, void *signal)
{
	(void)value;
	count_down(signal);
	return false;
}

void path_handlers(void)
{
	hsa_signal_t polled;

	start();

	hsa_signal_t trigger = new_signal(1), left = new_signal(3);

	failures_begin();
	STEP(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &polled));
	STEP(hsa_amd_signal_async_handler(trigger, HSA_SIGNAL_CONDITION_EQ, 0, count_down_once,
					  (void *)left.handle));
	STEP(hsa_amd_signal_async_handler(polled, HSA_SIGNAL_CONDITION_EQ, 0, count_down_once,
					  (void *)left.handle));
	STEP(hsa_amd_async_function(count_down, (void *)left.handle));
	wait_for(left, 2);
	/* Lets the handlers' thread fall asleep. */
	hsa_signal_wait_scacquire(left, HSA_SIGNAL_CONDITION_LT, 2, 2 * POLL_NS,
				  HSA_WAIT_STATE_BLOCKED);
	hsa_signal_store_screlease(trigger, 0);
	hsa_signal_store_screlease(polled, 0);
	wait_for(left, 0);
	/* This one is still waiting at the end. */
	STEP(hsa_amd_signal_async_handler(trigger, HSA_SIGNAL_CONDITION_EQ, 1, count_down_once,
					  (void *)left.handle));
}

static atomic_uint queue_errors;

static void count_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	(void)queue;
	(void)data;
	CHECK(status != HSA_STATUS_SUCCESS);
	queue_errors++;
}

/* While calls keep failing, the callback may have to wait. Afterwards it must come. */
static void await_queue_error(void)
{
	for (int polls = 0; !atomic_exchange(&queue_errors, 0); polls += inject_error() != 0) {
		if (polls > 1)
			inject_stop();
		usleep(POLL_NS / 1000);
	}
}

static hsa_queue_t *new_queue(void)
{
	hsa_queue_t *queue;

	STEP(hsa_queue_create(gpus[0], QUEUE_SIZE, HSA_QUEUE_TYPE_MULTI, count_error, NULL, 0, 0,
			      &queue));
	return queue;
}

static hsa_status_t decline_event(const hsa_amd_event_t *event, void *data)
{
	(void)event;
	(void)data;
	return HSA_STATUS_ERROR;
}

void path_queues(void)
{
	const uint32_t two_cus = 3;
	hsa_amd_profiling_dispatch_time_t time;
	hsa_queue_t *soft;

	start();

	hsa_signal_t done = new_signal(1);
	hsa_barrier_and_packet_t barrier = barrier_packet((hsa_signal_t){ 0 }, done);

	failures_begin();
	STEP(hsa_amd_register_system_event_handler(decline_event, NULL));

	hsa_queue_t *queue = new_queue();

	STEP(hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_HIGH));
	STEP(hsa_amd_queue_cu_set_mask(queue, 32, &two_cus));
	STEP(hsa_amd_profiling_set_profiler_enabled(queue, true));
	submit(queue, &barrier);
	wait_for(done, 0);
	STEP(hsa_amd_profiling_get_dispatch_time(gpus[0], done, &time));
	STEP(hsa_queue_destroy(queue));
	STEP(hsa_soft_queue_create((hsa_region_t){ host.handle }, QUEUE_SIZE, HSA_QUEUE_TYPE_MULTI,
				   HSA_QUEUE_FEATURE_AGENT_DISPATCH, done, &soft));
	STEP(hsa_queue_destroy(soft));
}

void path_queue_error(void)
{
	const hsa_barrier_and_packet_t nonsense = { .header = packet_header(UNKNOWN_PACKET_TYPE) };

	start();

	hsa_queue_t *queue = new_queue();

	failures_begin();
	submit(queue, &nonsense);
	await_queue_error();
	STEP(hsa_queue_destroy(queue));
	new_queue();
}

static hsa_executable_t load(void)
{
	static int fd = -1; /* stays open, since a path may be left at any step */
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;

	if (fd < 0)
		fd = open(code_path("plain").text, O_RDONLY);
	STEP(hsa_code_object_reader_create_from_file(fd, &reader));
	STEP(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
				       NULL, &executable));
	STEP(hsa_executable_global_variable_define(executable, "spare", &fd));
	STEP(hsa_executable_load_agent_code_object(executable, gpus[0], reader, NULL, NULL));
	STEP(hsa_executable_freeze(executable, NULL));
	STEP(hsa_code_object_reader_destroy(reader));
	return executable;
}

/* A queue that has failed is replaced. */
static hsa_status_t dispatch(hsa_queue_t **queue, const hsa_kernel_dispatch_packet_t *packet)
{
	if (hsalite_queue_error(*queue)) {
		MUST(hsa_queue_destroy(*queue));
		*queue = new_queue();
	}
	submit(*queue, packet);
	while (hsa_signal_wait_scacquire(packet->completion_signal, HSA_SIGNAL_CONDITION_EQ, 0,
					 POLL_NS, HSA_WAIT_STATE_BLOCKED))
		if (hsalite_queue_error(*queue)) {
			await_queue_error();
			return report_failure(hsalite_queue_error(*queue));
		}
	return HSA_STATUS_SUCCESS;
}

/* Calls failures_begin() when all is ready. The second dispatch claims a much larger stack. */
static void run_kernel(hsa_executable_t executable, const char *name)
{
	hsa_kernel_dispatch_packet_t packet = {
		.header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH),
		.setup = 1,
		.workgroup_size_x = LANES,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = LANES,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.completion_signal = new_signal(0),
	};
	struct work *work = packet.kernarg_address = allocate(host);
	struct kernel kernel = find_kernel(&(struct gpu){ .agent = gpus[0] }, executable, name);
	hsa_queue_t *queue = new_queue();

	failures_begin();
	packet.kernel_object = kernel.object;
	for (uint32_t round = 1; round <= 2; round++) {
		*work = (struct work){ (uint32_t *)(work + 1), round };
		packet.private_segment_size = kernel.private_size * round * round;
		hsa_signal_store_relaxed(packet.completion_signal, 1);
		STEP(dispatch(&queue, &packet));
		CHECK(is_done(*work));
	}
	STEP(hsa_queue_destroy(queue));
}

void path_legacy_code(void)
{
	static char padded[LARGE_FILE_SIZE];
	struct file file = read_file(code_path("plain").text);
	hsa_code_object_t object;
	hsa_code_symbol_t symbol;

	start();
	memcpy(padded, file.bytes, file.size);
	free(file.bytes);
	failures_begin();
	STEP(hsa_code_object_deserialize(padded, sizeof(padded), NULL, &object));
	STEP(hsa_code_object_get_symbol(object, "square.kd", &symbol));
	NOTE(hsa_code_symbol_get_info, symbol, HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE);
	STEP(hsa_code_object_destroy(object));
}

/* The names of a second object are indexed, and a host copy of its image is made on demand. */
static void load_two_objects(void)
{
	static const char *const names[] = { "plain", "buffered" };
	static int fds[] = { -1, -1 };
	hsa_loaded_code_object_t loaded;
	hsa_executable_t executable;
	const void *base, *copy;

	STEP(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
				       NULL, &executable));
	for (size_t i = 0; i < 2; i++) {
		hsa_code_object_reader_t reader;

		if (fds[i] < 0)
			fds[i] = open(code_path(names[i]).text, O_RDONLY);
		STEP(hsa_code_object_reader_create_from_file(fds[i], &reader));
		STEP(hsa_executable_load_agent_code_object(executable, gpus[0], reader, NULL,
							   &loaded));
		STEP(hsa_code_object_reader_destroy(reader));
	}
	STEP(hsa_ven_amd_loader_loaded_code_object_get_info(
		loaded, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE, &base));
	STEP(hsa_ven_amd_loader_query_host_address(base, &copy));
	STEP(hsa_executable_destroy(executable));
}

void path_code(void)
{
	start();
	failures_begin();
	load_two_objects();

	hsa_executable_t executable = load();

	inject_stop();
	run_kernel(executable, "square");
	STEP(hsa_executable_destroy(executable));
}

void path_scratch(void)
{
	start();
	run_kernel(load(), "square_on_stack");
}

/* Host memory, the first GPU twice, the second GPU, and host memory again. */
struct chain {
	char *stations[5];
};

static struct chain make_chain(void)
{
	struct chain chain = { { allocate(host), allocate(vram[0]), allocate(vram[0]),
				 allocate(vram[1]), allocate(host) } };

	fill_with_noise(chain.stations[0], SIZE, 1);
	return chain;
}

void path_copies(void)
{
	uint32_t word;

	start();

	struct chain chain = make_chain();

	failures_begin();
	for (size_t i = 1; i < COUNT_OF(chain.stations); i++)
		STEP(hsa_memory_copy(chain.stations[i], chain.stations[i - 1], SIZE));
	CHECK(memcmp(chain.stations[0], chain.stations[4], SIZE) == 0);
	STEP(hsa_amd_memory_fill(chain.stations[1], 77, 1));
	STEP(hsa_memory_copy(&word, chain.stations[1], sizeof(word)));
	CHECK(word == 77);
}

/* A copy that fails after its call has returned makes its signal negative. */
static hsa_status_t copy_later(void *to, const void *from, const hsa_signal_t signals[3],
			       bool has_to_wait)
{
	hsa_signal_t done = signals[2];

	hsa_signal_store_relaxed(done, 1);
	hsa_signal_store_relaxed(signals[1], has_to_wait);

	hsa_status_t status =
		hsa_amd_memory_async_copy(to, gpus[0], from, gpus[0], SIZE, 2, signals, done);

	hsa_signal_store_screlease(signals[1], 0);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
				      HSA_WAIT_STATE_BLOCKED))
		return report_failure(NULL);
	return HSA_STATUS_SUCCESS;
}

void path_async_copies(void)
{
	start();

	const hsa_signal_t signals[] = { new_signal(0), new_signal(0), new_signal(1) };
	struct chain chain = make_chain();

	/* The internal queues are the subject of path_copies(). */
	STEP(hsa_memory_copy(chain.stations[3], chain.stations[2], SIZE));
	failures_begin();
	for (int has_to_wait = 0; has_to_wait < 2; has_to_wait++) {
		fill_with_noise(chain.stations[0], SIZE, 2 + has_to_wait);
		STEP(copy_later(chain.stations[1], chain.stations[0], signals, has_to_wait));
		STEP(copy_later(chain.stations[2], chain.stations[1], signals, has_to_wait));
		STEP(copy_later(chain.stations[4], chain.stations[2], signals, has_to_wait));
		CHECK(memcmp(chain.stations[0], chain.stations[4], SIZE) == 0);
	}
}
