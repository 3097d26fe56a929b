/* Sets up a session, and wraps the calls that the tests expect to succeed. */
#include "hsalite/debug-api/rig.h"

#include <unistd.h>

hsalite_debug *session;
hsalite_gpu *gpu;
hsalite_module *module;
hsalite_debug_code code;
unsigned lanes;

int set_up_rig(void **state)
{
	(void)state;
	assert_ok(hsalite_debug_attach(&session));
	assert_ok(hsalite_gpu_open(0, &gpu));
	module = load_kernels(gpu);
	code = code_at(0);
	return 0;
}

int tear_down_rig(void **state)
{
	(void)state;
	hsalite_debug_detach(session);
	hsalite_gpu_close(gpu);
	return 0;
}

static void attach_says_that_the_kernel_is_too_old(void **state)
{
	(void)state;
	assert_refused(hsalite_debug_attach(&session));
	assert_message("Linux");
}

int check_refusal(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(attach_says_that_the_kernel_is_too_old),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

int prepare(void **state)
{
	bool is_rdna = begins_with(required_variable("HSALITE_TEST_TARGET"), "gfx1");

	(void)state;
	lanes = is_rdna && !getenv("HSALITE_TEST_WAVE64") ? 32 : 64;
	read_listing(kernels_path().text);
	return 0;
}

/* Code */

struct path kernels_path(void)
{
	return kernel_path(required_variable("HSALITE_TEST_TARGET"),
			   getenv("HSALITE_TEST_WAVE64") ? "debug-waves-wave64" : "debug-waves");
}

hsalite_module *load_kernels(hsalite_gpu *on)
{
	hsalite_module *loaded;

	assert_ok(hsalite_module_load_file(on, kernels_path().text, &loaded));
	assert_int_equal(next_event().kind, HSALITE_EVENT_CODE_LOADED);
	return loaded;
}

hsalite_debug_code code_at(uint32_t index)
{
	hsalite_debug_code found = { .size = sizeof(found) };

	assert_ok(hsalite_debug_code_at(session, index, &found));
	return found;
}

uint64_t address_of(const char *function, const char *beginning)
{
	return code.load_delta + find_instruction(function, beginning)->address;
}

uint64_t break_at(uint64_t address)
{
	uint64_t point;

	assert_ok(hsalite_debug_break_at(session, address, &point));
	return point;
}

/* Launches */

void *device_word(hsalite_gpu *on)
{
	void *word;

	assert_ok(hsalite_allocate(on, HSALITE_MEMORY_DEVICE, sizeof(unsigned), &word));
	return word;
}

void launch_one(hsalite_module *from, const char *kernel, void *argument)
{
	assert_ok(LAUNCH(kernel_of(from, kernel), NULL, ARGUMENT(argument)));
}

unsigned *launch_groups(const char *kernel, unsigned groups, unsigned argument)
{
	void *out = host_memory(gpu, sizeof(unsigned) * groups * EXCHANGE_BLOCK);

	assert_ok(LAUNCH(kernel_of(module, kernel),
			 OPTIONS(.grid = { groups * EXCHANGE_BLOCK }, .block = { EXCHANGE_BLOCK }),
			 ARGUMENT(out), ARGUMENT(argument)));
	return out;
}

struct gate *start_spinning(hsalite_gpu *on, hsalite_module *from)
{
	struct gate *gate = host_memory(on, sizeof(*gate));
	double deadline = seconds_now() + EVENT_PATIENCE_NS / 1e9;

	launch_one(from, "spin", gate);
	while (!__atomic_load_n(&gate->has_started, __ATOMIC_ACQUIRE)) {
		assert_true(seconds_now() < deadline);
		usleep(200);
	}
	return gate;
}

void open_gate(struct gate *gate)
{
	__atomic_store_n(&gate->is_open, 1, __ATOMIC_RELEASE);
}

unsigned expected_exchange(unsigned group, unsigned item)
{
	return STAGED(group, EXCHANGE_BLOCK - 1 - item) + KEPT(item) + FIRST_ADDEND;
}

void assert_exchanged(const unsigned *out, unsigned groups)
{
	for (unsigned i = 0; i < groups * EXCHANGE_BLOCK; i++)
		assert_int_equal(out[i], expected_exchange(i / EXCHANGE_BLOCK, i % EXCHANGE_BLOCK));
}

/* Events and waves */

hsalite_debug_event next_event(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	assert_ok(hsalite_debug_wait(session, EVENT_PATIENCE_NS, &event));
	return event;
}

void assert_no_event(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	assert_status(hsalite_debug_wait(session, 0, &event), HSALITE_STATUS_TIMEOUT);
}

hsalite_debug_wave wave_of(uint64_t id)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	assert_ok(hsalite_debug_find_wave(session, id, &wave));
	assert_int_equal(wave.id, id);
	return wave;
}

unsigned count_waves(void)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	unsigned count = 0;

	while (hsalite_debug_wave_at(session, count, &wave) == HSA_STATUS_SUCCESS)
		count++;
	assert_status(hsalite_debug_wave_at(session, count, &wave), HSA_STATUS_ERROR_INVALID_INDEX);
	return count;
}

hsalite_debug_wave next_stop(hsalite_stop_reason reason)
{
	hsalite_debug_event event = next_event();

	assert_int_equal(event.kind, HSALITE_EVENT_WAVE_STOPPED);
	hsalite_debug_wave wave = wave_of(event.wave);

	assert_string_equal(hsalite_stop_reason_text(wave.reason),
			    hsalite_stop_reason_text(reason));
	assert_int_equal(wave.gpu.handle, event.gpu.handle);
	return wave;
}

hsalite_debug_event step(uint64_t wave)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	assert_ok(hsalite_debug_step(session, wave, EVENT_PATIENCE_NS, &event));
	assert_int_equal(event.wave, wave);
	return event;
}

void finish(void)
{
	assert_ok(hsalite_debug_resume(session));
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	assert_no_event();
}

uint64_t read_register(uint64_t wave, hsalite_register kind, uint32_t number, uint32_t lane)
{
	uint64_t value;

	assert_ok(hsalite_debug_read_register(session, wave, kind, number, lane, &value));
	return value;
}

uint32_t read_word(hsalite_address_space space, uint64_t wave, uint32_t lane, uint64_t address)
{
	uint32_t word;

	assert_ok(hsalite_debug_read_memory(session, space, wave, lane, address, &word,
					    sizeof(word)));
	return word;
}
