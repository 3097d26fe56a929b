/* Sets up a source, and runs kernels to marked lines. */
#include "hsalite/source-api/rig.h"

#define STACK_SIZE 8192

hsalite_debug *session;
hsalite_source *source;
hsalite_gpu *gpu;
hsalite_scope scope;
int traced[8];

static hsalite_module *module;
static hsalite_debug_code code = { .size = sizeof(code) };
static uint64_t last_point;

struct path program_code(void)
{
	return kernel_path(required_variable("HSALITE_TEST_TARGET"),
			   required_variable("HSALITE_TEST_BUILD"));
}

int set_up_rig(void **state)
{
	(void)state;
	assert_ok(hsalite_debug_attach(&session));
	assert_done(hsalite_source_open(session, &source));
	assert_ok(hsalite_gpu_open(0, &gpu));
	assert_ok(hsalite_module_load_file(gpu, program_code().text, &module));
	assert_ok(hsalite_debug_code_at(session, 0, &code));
	scope = (hsalite_scope){ 0 };
	last_point = 0;
	return 0;
}

int tear_down_rig(void **state)
{
	(void)state;
	hsalite_source_close(source);
	hsalite_debug_detach(session);
	hsalite_gpu_close(gpu);
	return 0;
}

hsalite_line marked_line(const char *mark)
{
	static const char *const paths[] = { KERNEL_FOLDER "/program.h",
					     KERNEL_FOLDER "/program.hip" };
	hsalite_line line = { "", 0 };
	char comment[64];

	snprintf(comment, sizeof(comment), "/* line: %s */", mark);
	for (size_t i = 0; i < COUNT_OF(paths) && !line.number; i++) {
		struct file file = read_file(paths[i]);
		const char *found = strstr(file.bytes, comment);

		line = (hsalite_line){ strrchr(paths[i], '/') + 1, found != NULL };
		for (const char *at = file.bytes; found && at < found; at++)
			line.number += *at == '\n';
		free(file.bytes);
	}
	assert_true(line.number);
	return line;
}

void assert_at_mark(hsalite_line line, const char *mark)
{
	assert_int_equal(line.number, marked_line(mark).number);
	assert_string_equal(strrchr(line.path, '/') + 1, marked_line(mark).path);
}

uint64_t address_of_mark(const char *mark)
{
	hsalite_line line = marked_line(mark);
	const uint64_t *addresses;
	size_t count;

	assert_done(hsalite_lines_find(hsalite_source_lines(source, code.id), line.path,
				       &line.number, &addresses, &count));
	assert_int_equal(line.number, marked_line(mark).number);
	assert_int_equal(count, 1);
	return addresses[0] + code.load_delta;
}

uint64_t break_at_mark(const char *mark)
{
	assert_ok(hsalite_debug_break_at(session, address_of_mark(mark), &last_point));
	return last_point;
}

void launch(const char *kernel, uint32_t items, void *out, int number)
{
	assert_ok(LAUNCH(kernel_of(module, kernel),
			 OPTIONS(.grid = { items }, .block = { items < BLOCK ? items : BLOCK },
				 .stack_size = STACK_SIZE),
			 ARGUMENT(out), ARGUMENT(number)));
}

hsalite_debug_wave next_stop(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	do
		assert_ok(hsalite_debug_wait(session, PATIENCE_NS, &event));
	while (event.kind != HSALITE_EVENT_WAVE_STOPPED);
	assert_ok(hsalite_debug_find_wave(session, event.wave, &wave));
	scope = (hsalite_scope){ wave.id, LANE, 0 };
	return wave;
}

int *run_to(const char *mark, const char *kernel, int number)
{
	int *out = host_memory(gpu, BLOCK * sizeof(*out));

	break_at_mark(mark);
	launch(kernel, BLOCK, out, number);
	while (next_stop().index_in_group != 0)
		assert_ok(hsalite_debug_resume(session));
	return out;
}

void finish(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	double deadline = seconds_now() + PATIENCE_NS / 1e9;

	if (last_point)
		assert_ok(hsalite_debug_remove(session, last_point));
	last_point = 0;
	assert_ok(hsalite_debug_resume(session));
	while (hsalite_wait(gpu, 1000000) == HSALITE_STATUS_TIMEOUT && seconds_now() < deadline)
		if (hsalite_debug_wait(session, 0, &event) == HSA_STATUS_SUCCESS)
			assert_ok(hsalite_debug_resume(session));
	assert_ok(hsalite_wait(gpu, 0));
}

hsalite_backtrace backtrace_now(void)
{
	hsalite_backtrace backtrace = { .size = sizeof(backtrace) };

	assert_done(hsalite_source_backtrace(source, scope.wave, &backtrace));
	if (backtrace.cut_short)
		fail_test("the backtrace ends in %s+%#lx: %s",
			  backtrace.frames[backtrace.count - 1]->function,
			  backtrace.frames[backtrace.count - 1]->pc -
				  backtrace.frames[backtrace.count - 1]->entry,
			  backtrace.cut_short);
	return backtrace;
}

hsalite_value value_of(const char *expression)
{
	hsalite_value value = { .size = sizeof(value) };

	if (hsalite_source_evaluate(source, &scope, expression, 0, &value) != HSA_STATUS_SUCCESS)
		fail_test("%s: %s", expression, hsalite_source_error());
	return value;
}

uint64_t known_number(const char *expression)
{
	hsalite_value value = value_of(expression);

	if (!value.is_known)
		fail_test("%s is %s in frame %u", expression, value.text, scope.frame);
	return value.integer;
}
