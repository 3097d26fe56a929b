/* Attaching and detaching, code objects and their events, and what comes and goes in a session. */
#include <poll.h>
#include <pthread.h>
#include <string.h>

#include "hsalite/debug-api/rig.h"

static void detach(void)
{
	hsalite_debug_detach(session);
	session = NULL;
}

static bool is_readable(int milliseconds)
{
	struct pollfd descriptor = { .fd = hsalite_debug_descriptor(session), .events = POLLIN };

	return poll(&descriptor, 1, milliseconds) == 1 && descriptor.revents == POLLIN;
}

static void a_second_session_is_refused_until_the_first_has_ended(void **state)
{
	hsalite_debug *second;

	(void)state;
	assert_refused(hsalite_debug_attach(&second));
	assert_message("already");
	detach();
	hsalite_debug_detach(NULL);
	assert_refused(hsalite_debug_attach(NULL));

	/* This time the queue and the code are there before the session. */
	assert_ok(hsalite_debug_attach(&session));
	assert_int_equal(code_at(0).address, code.address);
	uint64_t point = break_at(address_of("hold_registers", MARK));

	launch_one(module, "hold_registers", host_memory(gpu, sizeof(struct held)));
	assert_int_equal(next_stop(HSALITE_STOP_BREAKPOINT).point, point);
	finish();
}

static void a_wave_that_started_before_the_session_can_be_read(void **state)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	(void)state;
	detach();
	struct gate *gate = start_spinning(gpu, module);

	assert_ok(hsalite_debug_attach(&session));
	assert_ok(hsalite_debug_stop(session, NULL));
	assert_ok(hsalite_debug_wave_at(session, 0, &wave));
	assert_int_equal(wave.reason, HSALITE_STOP_NONE);
	assert_in_range(wave.pc, address_of("spin", ""), address_of("spin", "s_endpgm"));
	assert_int_equal(wave.kernel_entry, wave.knows_dispatch ? address_of("spin", "") : 0);
	open_gate(gate);
	finish();
	assert_true(gate->has_passed);
}

static void a_cu_mask_keeps_only_gfx110x_out_of_debug_mode(void **state)
{
	const uint32_t mask = 0xf;
	hsa_queue_t *queue;

	(void)state;
	detach();
	assert_ok(hsalite_gpu_queue(gpu, &queue));
	assert_ok(hsa_amd_queue_cu_set_mask(queue, 32, &mask));
	if (begins_with(required_variable("HSALITE_TEST_TARGET"), "gfx110")) {
		assert_refused(hsalite_debug_attach(&session));
		assert_message("CU mask");
	} else {
		assert_ok(hsalite_debug_attach(&session));
	}
}

static void detaching_while_stopped_lets_the_kernel_finish(void **state)
{
	uint64_t point;

	(void)state;
	break_at(address_of("exchange", MARK));
	break_at(code.load_delta + last_instruction("exchange")->address);
	unsigned *out = launch_groups("exchange", 3, NOBODY);

	next_stop(HSALITE_STOP_BREAKPOINT);
	assert_ok(hsalite_debug_watch(session, (uintptr_t)out, 4, HSALITE_WATCH_WRITES, &point));
	detach();
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	assert_exchanged(out, 3);

	/* Outside debug mode __builtin_debugtrap() does nothing. */
	launch_one(module, "pause", out);
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	assert_int_equal(*out, 1);
}

static void detaching_releases_waves_whose_events_nobody_took(void **state)
{
	(void)state;
	break_at(address_of("exchange", MARK));
	unsigned *out = launch_groups("exchange", 3, NOBODY);

	assert_true(is_readable(EVENT_PATIENCE_NS / 1000000));
	detach();
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	assert_exchanged(out, 3);
}

static void detaching_releases_a_wave_that_steps_into_a_barrier(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	void *gate = host_memory(gpu, sizeof(struct gate));

	(void)state;
	break_at(address_of("meet_late", AWAITS_BARRIER));
	assert_ok(LAUNCH(kernel_of(module, "meet_late"),
			 OPTIONS(.grid = { 2 * lanes }, .block = { 2 * lanes }), ARGUMENT(gate)));
	assert_status(hsalite_debug_step(session, next_stop(HSALITE_STOP_BREAKPOINT).id,
					 A_MOMENT_NS, &event),
		      HSALITE_STATUS_TIMEOUT);
	assert_ok(hsalite_debug_resume(session));
	detach();
	open_gate(gate);
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
}

/* The launch is the queue's first to need scratch. */
static void the_host_copies_loads_and_launches_while_the_queues_are_stopped(void **state)
{
	unsigned *word = host_memory(gpu, sizeof(*word));
	void *in_vram = device_word(gpu);

	(void)state;
	launch_one(module, "pause", word);
	next_stop(HSALITE_STOP_TRAP);
	*word = 42;
	assert_ok(hsa_memory_copy(in_vram, word, sizeof(*word)));
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, (uintptr_t)in_vram), 42);
	module = load_kernels(gpu);
	unsigned *out = launch_groups("exchange", 2, NOBODY);

	finish();
	assert_exchanged(out, 2);
}

static void a_queue_made_while_all_are_stopped_can_be_debugged(void **state)
{
	hsalite_gpu *other;

	(void)state;
	assert_ok(hsalite_debug_stop(session, NULL));
	assert_ok(hsalite_gpu_open(0, &other));
	launch_one(load_kernels(other), "pause", device_word(other));
	assert_ok(hsalite_debug_resume(session));
	next_stop(HSALITE_STOP_TRAP);
	finish();
	assert_ok(hsalite_wait(other, EVENT_PATIENCE_NS));
	hsalite_gpu_close(other);
}

/* Counts stops and resumes from them, until code is unloaded. */
static void *resume_each_stop(void *stops)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	while (hsalite_debug_wait(session, EVENT_PATIENCE_NS, &event) == HSA_STATUS_SUCCESS &&
	       event.kind == HSALITE_EVENT_WAVE_STOPPED) {
		++*(unsigned *)stops;
		hsalite_debug_resume(session);
	}
	return NULL;
}

static void one_thread_debugs_while_another_launches(void **state)
{
	const unsigned launches = 10;
	unsigned stops = 0, *out = NULL;
	pthread_t thread;

	(void)state;
	break_at(address_of("exchange", MARK));
	assert_int_equal(pthread_create(&thread, NULL, resume_each_stop, &stops), 0);
	for (unsigned i = 0; i < launches; i++)
		out = launch_groups("exchange", 1, NOBODY);
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	hsalite_module_unload(module);
	pthread_join(thread, NULL);
	assert_int_equal(stops, launches * EXCHANGE_BLOCK / lanes);
	assert_exchanged(out, 1);
}

static void a_queue_destroyed_while_stopped_takes_its_waves_with_it(void **state)
{
	(void)state;
	launch_groups("exchange", 2, 0);
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_TRAP);

	hsalite_gpu_close(gpu);
	gpu = NULL;
	assert_refused(hsalite_debug_find_wave(session, wave.id, &wave));
	assert_int_equal(count_waves(), 0);
	assert_int_equal(next_event().kind, HSALITE_EVENT_CODE_UNLOADED);
	assert_ok(hsalite_debug_resume(session));

	assert_ok(hsalite_gpu_open(0, &gpu));
	module = load_kernels(gpu);
	unsigned *out = launch_groups("exchange", 1, 0);

	assert_true(next_stop(HSALITE_STOP_TRAP).id > wave.id);
	finish();
	assert_exchanged(out, 1);
}

static void stopping_one_queue_leaves_another_running(void **state)
{
	hsalite_gpu *other;
	hsa_queue_t *queue;

	(void)state;
	assert_ok(hsalite_gpu_open(0, &other));
	struct gate *running = start_spinning(other, load_kernels(other));
	struct gate *stopped = start_spinning(gpu, module);

	assert_ok(hsalite_gpu_queue(gpu, &queue));
	assert_ok(hsalite_debug_stop(session, queue));
	assert_int_equal(count_waves(), 1);
	open_gate(running);
	open_gate(stopped);
	assert_ok(hsalite_wait(other, EVENT_PATIENCE_NS));
	assert_false(stopped->has_passed);
	finish();
	hsalite_gpu_close(other);
}

static void the_descriptor_is_readable_while_an_event_waits(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_module *second;

	(void)state;
	assert_status(hsalite_debug_wait(session, A_MOMENT_NS, &event), HSALITE_STATUS_TIMEOUT);
	assert_false(is_readable(0));
	assert_ok(hsalite_module_load_file(gpu, kernels_path().text, &second));
	hsalite_module_unload(second);
	for (int i = 0; i < 2; i++) {
		assert_true(is_readable(0));
		assert_ok(hsalite_debug_wait(session, 0, &event));
	}
	assert_no_event();
	assert_false(is_readable(0));
	launch_one(module, "pause", host_memory(gpu, sizeof(unsigned)));
	assert_true(is_readable(EVENT_PATIENCE_NS / 1000000));
	next_stop(HSALITE_STOP_TRAP);
	finish();
	assert_false(is_readable(0));
}

static void a_code_object_gives_its_file_and_its_place(void **state)
{
	struct file file = read_file(kernels_path().text);
	hsalite_kernel_info kernel = { .size = sizeof(kernel) };
	uint64_t descriptor;
	int64_t to_entry;

	(void)state;
	assert_int_not_equal(code.id, 0);
	assert_int_equal(code.gpu.handle, hsalite_gpu_agent(gpu).handle);
	assert_true(begins_with(code.uri, "file://") || begins_with(code.uri, "memory://"));
	assert_int_equal(code.file_size, file.size);
	assert_memory_equal(code.file, file.bytes, file.size);
	free(file.bytes);
	assert_status(hsalite_debug_code_at(session, 1, &code), HSA_STATUS_ERROR_INVALID_INDEX);
	code = code_at(0);

	/* A kernel's descriptor holds the distance to its code at offset 16. */
	assert_ok(hsalite_kernel_get_info(kernel_of(module, "spin"), &kernel));
	assert_ok(hsa_executable_symbol_get_info(
		kernel.symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &descriptor));
	assert_in_range(descriptor, code.address, code.address + code.length - 1);
	assert_ok(hsalite_debug_read_memory(session, HSALITE_SPACE_GLOBAL, 0, 0, descriptor + 16,
					    &to_entry, sizeof(to_entry)));
	assert_int_equal(descriptor + to_entry, address_of("spin", ""));
}

static void an_address_is_located_as_llvm_does(void **state)
{
	const struct instruction *leave = find_instruction("triple", "s_setpc_b64");
	hsalite_debug_place place = { .size = sizeof(place) };

	(void)state;
	assert_ok(hsalite_debug_locate(session, code.load_delta + leave->address, &place));
	assert_int_equal(place.code, code.id);
	assert_int_equal(place.in_file, leave->address);
	assert_string_equal(place.symbol, "triple");
	assert_int_equal(place.offset, leave->address - find_instruction("triple", "")->address);
	assert_ok(hsalite_debug_locate(session, code.address + 8, &place));
	assert_string_equal(place.symbol, "");
	assert_int_equal(place.offset, 8);
	assert_status(hsalite_debug_locate(session, NOWHERE, &place),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

struct listener {
	unsigned loads, unloads;
	uint64_t id, point;
};

static void break_in_new_code(const hsalite_debug_code *new_code, bool is_loaded, void *data)
{
	struct listener *listener = data;

	listener->id = new_code->id;
	listener->loads += is_loaded;
	listener->unloads += !is_loaded;
	if (is_loaded)
		listener->point = break_at(new_code->load_delta +
					   find_instruction("hold_registers", MARK)->address);
}

static void loads_and_unloads_make_callbacks_and_events(void **state)
{
	struct listener listener = { 0 };

	(void)state;
	hsalite_debug_on_code(session, break_in_new_code, &listener);
	hsalite_module *second = load_kernels(gpu);

	assert_int_equal(listener.loads, 1);
	assert_int_equal(listener.id, code.id + 1);
	launch_one(second, "hold_registers", host_memory(gpu, sizeof(struct held)));
	assert_int_equal(next_stop(HSALITE_STOP_BREAKPOINT).point, listener.point);
	finish();

	hsalite_module_unload(second);
	hsalite_debug_event event = next_event();

	assert_int_equal(event.kind, HSALITE_EVENT_CODE_UNLOADED);
	assert_int_equal(event.code, code.id + 1);
	assert_int_equal(listener.unloads, 1);
	assert_refused(hsalite_debug_remove(session, listener.point));

	hsalite_debug_on_code(session, NULL, NULL);
	load_kernels(gpu);
	assert_int_equal(code_at(1).id, code.id + 2);
	assert_int_equal(listener.loads, 1);
}

static void missing_sessions_and_structs_are_refused(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	(void)state;
	assert_refused(hsalite_debug_wait(NULL, 0, &event));
	assert_refused(hsalite_debug_resume(NULL));
	assert_refused(hsalite_debug_stop(NULL, NULL));
	assert_refused(hsalite_debug_remove(NULL, 1));
	assert_status(hsalite_debug_wait(session, 0, NULL), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_refused(hsalite_debug_code_at(session, 0, NULL));
	assert_refused(hsalite_debug_code_at(session, 0, &(hsalite_debug_code){ 0 }));
	assert_refused(hsalite_debug_locate(session, code.address, NULL));
	assert_refused(hsalite_debug_locate(session, code.address, &(hsalite_debug_place){ 0 }));
}

static void each_stop_reason_has_a_text_of_its_own(void **state)
{
	(void)state;
	assert_string_equal(hsalite_stop_reason_text(HSALITE_STOP_BREAKPOINT), "breakpoint");
	assert_non_null(hsalite_stop_reason_text((hsalite_stop_reason)99));
	for (hsalite_stop_reason a = 0; a <= HSALITE_STOP_APERTURE_VIOLATION; a++) {
		for (hsalite_stop_reason b = 0; b < a; b++)
			assert_string_not_equal(hsalite_stop_reason_text(a),
						hsalite_stop_reason_text(b));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(a_second_session_is_refused_until_the_first_has_ended),
		DEBUG_TEST(a_wave_that_started_before_the_session_can_be_read),
		DEBUG_TEST(a_cu_mask_keeps_only_gfx110x_out_of_debug_mode),
		DEBUG_TEST(detaching_while_stopped_lets_the_kernel_finish),
		DEBUG_TEST(detaching_releases_waves_whose_events_nobody_took),
		DEBUG_TEST(detaching_releases_a_wave_that_steps_into_a_barrier),
		DEBUG_TEST(the_host_copies_loads_and_launches_while_the_queues_are_stopped),
		DEBUG_TEST(a_queue_made_while_all_are_stopped_can_be_debugged),
		DEBUG_TEST(one_thread_debugs_while_another_launches),
		DEBUG_TEST(a_queue_destroyed_while_stopped_takes_its_waves_with_it),
		DEBUG_TEST(stopping_one_queue_leaves_another_running),
		DEBUG_TEST(the_descriptor_is_readable_while_an_event_waits),
		DEBUG_TEST(a_code_object_gives_its_file_and_its_place),
		DEBUG_TEST(an_address_is_located_as_llvm_does),
		DEBUG_TEST(loads_and_unloads_make_callbacks_and_events),
		DEBUG_TEST(missing_sessions_and_structs_are_refused),
		cmocka_unit_test(each_stop_reason_has_a_text_of_its_own),
	};

	return RUN_DEBUG_TESTS(tests);
}
