/*
 * AMD's ROCdbgapi debugs the kernel, in this process or in a core file, and debug.h must then see
 * the same. A process has one debugger at a time, so they take turns on the same waves.
 */
#include <hsalite/launch.h>
#include <link.h>

#include <array>

#include "view.h"

extern "C" r_debug _amdgpu_r_debug;

/* More groups than an MI300 has XCCs, so that each part of the save area has waves. */
constexpr uint32_t GROUPS_X = 5, GROUPS_Y = 2, ALL_ITEMS = GROUPS_X * GROUPS_Y * ITEMS;
constexpr uint64_t TRAP_SIZE = 4, FIRST_SIZE = 8; /* the loop's first instruction has a literal */

using wave_list = std::vector<amd_dbgapi_wave_id_t>;
using views = std::map<uint32_t, view>; /* by their marks */

static void passed(const char *what)
{
	CHECK_EQUAL(disagreements.size(), 0);
	printf("%s works\n", what);
	fflush(stdout);
}

struct program {
	hsalite_gpu *gpu;
	hsalite_module *module;
	hsalite_kernel *kernel;
	uint32_t *out;

	void load(const char *path)
	{
		CALL(hsalite_gpu_open(0, &gpu));
		CALL(hsalite_module_load_file(gpu, path, &module));
		CALL(hsalite_module_find_kernel(module, "hold", &kernel));
		CALL(hsalite_allocate(gpu, HSALITE_MEMORY_HOST, ALL_ITEMS * 4, (void **)&out));
	}

	void launch(uint32_t groups_x, uint32_t groups_y, uint32_t aborts)
	{
		hsalite_launch_options options = {
			sizeof(options), { groups_x * ITEMS, groups_y }, { ITEMS }, 0, 0
		};
		hsalite_argument arguments[] = { { &out, sizeof(out) },
						 { &aborts, sizeof(aborts) } };

		CALL(hsalite_launch(kernel, &options, arguments, 2));
	}
};

/* Code objects */

struct code_object {
	std::string uri;
	uint64_t load_delta;
};

static code_object only_code_object(const target &self)
{
	auto ids = list(amd_dbgapi_process_code_object_list, self.process);

	CHECK_EQUAL(ids.size(), 1);
	return { ask_text(amd_dbgapi_code_object_get_info, ids[0],
			  AMD_DBGAPI_CODE_OBJECT_INFO_URI_NAME),
		 ask<uint64_t>(amd_dbgapi_code_object_get_info, ids[0],
			       AMD_DBGAPI_CODE_OBJECT_INFO_LOAD_ADDRESS) };
}

static void compare_code(hsalite_debug *session, const code_object &theirs)
{
	hsalite_debug_code code = { sizeof(code) };

	CALL(hsalite_debug_code_at(session, 0, &code));
	CHECK(theirs.uri == code.uri);
	CHECK_EQUAL(theirs.load_delta, code.load_delta);
}

/* A process cannot stop at a breakpoint in its own host code, so it owns up afterwards. */
static void report_loading(const target &self)
{
	amd_dbgapi_breakpoint_action_t action;

	CHECK_EQUAL(self.loader_address, _amdgpu_r_debug.r_brk);
	CALL(amd_dbgapi_report_breakpoint_hit(self.loader_breakpoint,
					      (amd_dbgapi_client_thread_id_t)&self, &action));
	CALL(amd_dbgapi_event_processed(
		await(self, AMD_DBGAPI_EVENT_KIND_CODE_OBJECT_LIST_UPDATED)));
	CALL(amd_dbgapi_event_processed(await(self, AMD_DBGAPI_EVENT_KIND_BREAKPOINT_RESUME)));
}

/* Stops and steps */

static wave_list await_stops(const target &self, size_t count, uint32_t reason, uint64_t pc)
{
	wave_list waves;

	while (waves.size() < count) {
		amd_dbgapi_event_id_t event = await(self, AMD_DBGAPI_EVENT_KIND_WAVE_STOP);

		waves.push_back(ask<amd_dbgapi_wave_id_t>(amd_dbgapi_event_get_info, event,
							  AMD_DBGAPI_EVENT_INFO_WAVE));
		CALL(amd_dbgapi_event_processed(event));
		CHECK_EQUAL(ASK_WAVE(uint32_t, waves.back(), STOP_REASON), reason);
		if (pc)
			CHECK_EQUAL(ASK_WAVE(uint64_t, waves.back(), PC), pc);
	}
	return waves;
}

/* Without forward progress, the queue is saved and restored once and not for each call. */
template <class Work> void for_each_wave(const target &self, const wave_list &waves, Work work)
{
	CALL(amd_dbgapi_process_set_progress(self.process, AMD_DBGAPI_PROGRESS_NO_FORWARD));
	for (auto wave : waves)
		work(wave);
	CALL(amd_dbgapi_process_set_progress(self.process, AMD_DBGAPI_PROGRESS_NORMAL));
}

static void resume(amd_dbgapi_wave_id_t wave)
{
	CALL(amd_dbgapi_wave_resume(wave, AMD_DBGAPI_RESUME_MODE_NORMAL,
				    AMD_DBGAPI_EXCEPTION_NONE));
}

static void step(amd_dbgapi_wave_id_t wave)
{
	CALL(amd_dbgapi_wave_resume(wave, AMD_DBGAPI_RESUME_MODE_SINGLE_STEP,
				    AMD_DBGAPI_EXCEPTION_NONE));
}

static uint32_t exchange_word(const target &self, uint64_t address, uint32_t word)
{
	amd_dbgapi_size_t size = sizeof(word);
	uint32_t before = read_at<uint32_t>(self.memory, address);

	CALL(amd_dbgapi_write_memory(self.process, AMD_DBGAPI_WAVE_NONE, AMD_DBGAPI_LANE_NONE,
				     AMD_DBGAPI_ADDRESS_SPACE_GLOBAL, address, &size, &word));
	return before;
}

/* Brings all waves to the breakpoint, and puts their PCs back to it as a debugger has to. */
static void run_to_breakpoint(const target &self, const wave_list &waves, uint64_t address)
{
	for_each_wave(self, waves, resume);
	await_stops(self, waves.size(), AMD_DBGAPI_WAVE_STOP_REASON_BREAKPOINT,
		    address + TRAP_SIZE);
	for_each_wave(self, waves, [&](amd_dbgapi_wave_id_t wave) {
		CALL(amd_dbgapi_write_register(wave, find_register(wave, "pc"), 0, 8, &address));
	});
}

static void pass_breakpoint(const target &self, const wave_list &waves, uint64_t address,
			    uint32_t original)
{
	std::map<uint64_t, amd_dbgapi_displaced_stepping_id_t> copies;

	for_each_wave(self, waves, [&](amd_dbgapi_wave_id_t wave) {
		CHECK_EQUAL(read_register(wave, find_register(wave, "v41"))[0], 0);
		CALL(amd_dbgapi_displaced_stepping_start(wave, &original, &copies[wave.handle]));
		step(wave);
	});
	await_stops(self, waves.size(), AMD_DBGAPI_WAVE_STOP_REASON_SINGLE_STEP, 0);
	for_each_wave(self, waves, [&](amd_dbgapi_wave_id_t wave) {
		CALL(amd_dbgapi_displaced_stepping_complete(wave, copies[wave.handle]));
		CHECK_EQUAL(ASK_WAVE(uint64_t, wave, PC), address + FIRST_SIZE);
		CHECK_EQUAL(read_register(wave, find_register(wave, "v41"))[0],
			    read_register(wave, find_register(wave, "v40"))[0] | STEP_BIT);
	});
}

/* The dispatch */

#define ASK_DISPATCH(type, what) \
	ask<type>(amd_dbgapi_dispatch_get_info, dispatch, AMD_DBGAPI_DISPATCH_INFO_##what)

using triple = std::array<uint32_t, 3>;
using short_triple = std::array<uint16_t, 3>;

static void check_dispatch(const target &self, const program &launched)
{
	auto dispatches = list(amd_dbgapi_process_dispatch_list, self.process);
	hsalite_kernel_info kernel = { sizeof(kernel) };
	uint64_t descriptor;
	hsa_queue_t *queue;

	CHECK_EQUAL(dispatches.size(), 1);
	amd_dbgapi_dispatch_id_t dispatch = dispatches[0];

	CALL(hsalite_gpu_queue(launched.gpu, &queue));
	CALL(hsalite_kernel_get_info(launched.kernel, &kernel));
	CALL(hsa_executable_symbol_get_info(kernel.symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					    &descriptor));
	CHECK(ASK_DISPATCH(triple, GRID_SIZES) == (triple{ GROUPS_X * ITEMS, GROUPS_Y, 1 }));
	CHECK(ASK_DISPATCH(short_triple, WORKGROUP_SIZES) == (short_triple{ ITEMS, 1, 1 }));
	CHECK_EQUAL(ASK_DISPATCH(uint64_t, GROUP_SEGMENT_SIZE), ITEMS * 4);
	CHECK_EQUAL(ASK_DISPATCH(uint64_t, KERNEL_DESCRIPTOR_ADDRESS), descriptor);
	CHECK_EQUAL(ASK_DISPATCH(uint64_t, OS_QUEUE_PACKET_ID),
		    hsa_queue_load_write_index_relaxed(queue) - 1);
	CHECK(read_at<uint32_t *>(self.memory,
				  ASK_DISPATCH(uint64_t, KERNEL_ARGUMENT_SEGMENT_ADDRESS)) ==
	      launched.out);
	CHECK_EQUAL(ask<uint64_t>(amd_dbgapi_queue_get_info,
				  ASK_DISPATCH(amd_dbgapi_queue_id_t, QUEUE),
				  AMD_DBGAPI_QUEUE_INFO_ADDRESS),
		    (uintptr_t)queue->base_address);
}

/* The two turns */

static uint32_t our_mark(hsalite_debug *session, uint64_t wave)
{
	return our_register(session, wave, HSALITE_REGISTER_VGPR, 40);
}

/* Each wave comes round to the same place, is compared, and is let out of its loop. */
static void look_through_debug_h(views theirs, uint64_t loop, const code_object &code)
{
	hsalite_debug *session;
	uint64_t point;

	CALL(hsalite_debug_attach(&session));
	compare_code(session, code);
	CALL(hsalite_debug_break_at(session, loop, &point));
	while (!theirs.empty()) {
		hsalite_debug_event event = { sizeof(event) };
		hsalite_debug_wave wave = { sizeof(wave) };

		CALL(hsalite_debug_wait(session, HSALITE_FOREVER, &event));
		if (event.kind != HSALITE_EVENT_WAVE_STOPPED)
			continue;
		CALL(hsalite_debug_find_wave(session, event.wave, &wave));
		uint32_t mark = our_mark(session, wave.id);

		compare(session, wave, theirs.at(mark));
		if (wave.knows_dispatch)
			CHECK_EQUAL(mark, MARK(wave.group[0], wave.group[1],
					       wave.index_in_group * wave.lanes));
		theirs.erase(mark);
		CALL(hsalite_debug_write_register(session, wave.id, HSALITE_REGISTER_SGPR, 41, 0,
						  1));
		CALL(hsalite_debug_resume(session));
	}
	hsalite_debug_detach(session);
}

static void debug_own_process(const char *path)
{
	target self;
	program launched;
	views seen;

	CALL(hsa_init());
	attach_to_own_process(self);
	CHECK_EQUAL(list(amd_dbgapi_process_code_object_list, self.process).size(), 0);
	passed("attach");

	launched.load(path);
	report_loading(self);
	code_object code = only_code_object(self);

	passed("code-objects");

	hsalite_kernel_info kernel = { sizeof(kernel) };

	CALL(hsalite_kernel_get_info(launched.kernel, &kernel));
	launched.launch(GROUPS_X, GROUPS_Y, false);
	wave_list waves = await_stops(self, ALL_ITEMS / kernel.wavefront_size,
				      AMD_DBGAPI_WAVE_STOP_REASON_DEBUG_TRAP, 0);
	uint64_t loop = ASK_WAVE(uint64_t, waves[0], PC);

	CHECK_EQUAL(list(amd_dbgapi_process_wave_list, self.process).size(), waves.size());
	CHECK_EQUAL(read_at<uint32_t>(self.memory, loop + 4), STEP_BIT);
	passed("stops");

	check_dispatch(self, launched);
	for_each_wave(self, waves, [](amd_dbgapi_wave_id_t wave) {
		triple group = ASK_WAVE(triple, wave, WORKGROUP_COORD);

		check_marks(view_of(wave), group[0], group[1],
			    ASK_WAVE(uint32_t, wave, WAVE_NUMBER_IN_WORKGROUP));
	});
	passed("dispatch");

	uint32_t *trap =
		ask<uint32_t *>(amd_dbgapi_architecture_get_info,
				ASK_WAVE(amd_dbgapi_architecture_id_t, waves[0], ARCHITECTURE),
				AMD_DBGAPI_ARCHITECTURE_INFO_BREAKPOINT_INSTRUCTION);
	uint32_t original = exchange_word(self, loop, *trap);

	run_to_breakpoint(self, waves, loop);
	pass_breakpoint(self, waves, loop, original);
	passed("breakpoint");

	for (uint64_t pc : { loop + FIRST_SIZE + 4, loop + FIRST_SIZE + 8 }) {
		for_each_wave(self, waves, step);
		await_stops(self, waves.size(), AMD_DBGAPI_WAVE_STOP_REASON_SINGLE_STEP, pc);
	}
	passed("step");

	run_to_breakpoint(self, waves, loop);
	for_each_wave(self, waves, [&](amd_dbgapi_wave_id_t wave) {
		words marks = read_register(wave, find_register(wave, "v40"));

		CALL(amd_dbgapi_write_register(wave, find_register(wave, "v42"), 0,
					       marks.size() * 4, marks.data()));
		seen[marks[0]] = view_of(wave);
	});
	CHECK_EQUAL(seen.size(), waves.size());
	exchange_word(self, loop, original);
	CALL(amd_dbgapi_process_detach(self.process));
	look_through_debug_h(seen, loop, code);
	passed("registers");

	CALL(hsalite_wait(launched.gpu, HSALITE_FOREVER));
	for (uint32_t i = 0; i < ALL_ITEMS; i++)
		CHECK_EQUAL(launched.out[i],
			    MARK(i / ITEMS % GROUPS_X, i / ITEMS / GROUPS_X, i % ITEMS));
	hsalite_gpu_close(launched.gpu);
	CALL(hsa_shut_down());
	passed("result");
}

/* Core files */

static void crash(const char *path)
{
	program launched;

	launched.load(path);
	launched.launch(1, 1, true);
	CHECK(hsalite_wait(launched.gpu, HSALITE_FOREVER));
	hsalite_gpu_close(launched.gpu);
}

static void debug_core(const char *path)
{
	hsalite_debug_wave wave = { sizeof(wave) };
	hsalite_debug *session;
	target self;
	views seen;

	attach_to_core(self, path);
	wave_list waves = list(amd_dbgapi_process_wave_list, self.process);

	for (size_t i = 0; i < waves.size(); i++)
		CALL(amd_dbgapi_event_processed(await(self, AMD_DBGAPI_EVENT_KIND_WAVE_STOP)));
	for (auto id : waves) {
		view each = view_of(id);
		uint32_t index = (each.mark() - MARK(0, 0, 0)) / each.lanes;

		check_marks(each, 0, 0, index);
		CHECK_EQUAL(ASK_WAVE(uint32_t, id, STOP_REASON),
			    index ? AMD_DBGAPI_WAVE_STOP_REASON_NONE
				  : AMD_DBGAPI_WAVE_STOP_REASON_ASSERT_TRAP);
		/* The handler leaves the PC past any s_trap. For an abort, debug.h points at it. */
		each.pc -= index ? 0 : TRAP_SIZE;
		seen[each.mark()] = each;
	}
	CHECK_EQUAL(seen.size(), ITEMS / seen.at(MARK(0, 0, 0)).lanes);

	CALL(hsalite_debug_open_core(path, &session));
	compare_code(session, only_code_object(self));
	uint32_t count = 0;

	for (; !hsalite_debug_wave_at(session, count, &wave); count++)
		compare(session, wave, seen.at(our_mark(session, wave.id)));
	CHECK_EQUAL(count, seen.size());
	hsalite_debug_detach(session);
	CALL(amd_dbgapi_process_detach(self.process));
	passed("core");
}

int main(int argc, char **argv)
{
	std::map<std::string, void (*)(const char *)> commands = { { "live", debug_own_process },
								   { "crash", crash },
								   { "core", debug_core } };

	if (argc != 3 || !commands.count(argv[1])) {
		fprintf(stderr, "usage: judge live|crash CODE_OBJECT, or judge core CORE_FILE\n");
		return 2;
	}
	commands[argv[1]](argv[2]);
	return 0;
}
