/* A remedy names the limit that was met, and not another that gives the same errno. */
#include "kfd/host_limits.h"
#include "support/command.h"
#include "support/environment.h"

/* Limits this large leave room even for a sanitizer's shadow memory. */
#define TIB ((size_t)1 << 40)
#define LIMIT (96 * TIB)

static void set_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	assert_int_equal(getrlimit(resource, &limit), 0);
	limit.rlim_cur = value;
	assert_int_equal(setrlimit(resource, &limit), 0);
}

static int lift_limits(void **state)
{
	(void)state;
	set_limit(RLIMIT_AS, RLIM_INFINITY);
	set_limit(RLIMIT_DATA, RLIM_INFINITY);
	return 0;
}

static void a_limit_on_memory_is_blamed_only_if_the_size_exceeds_it(void **state)
{
	(void)state;
	assert_string_equal(remedy_for_memory(UNKNOWN_SIZE, "other"), "other");
	set_limit(RLIMIT_AS, LIMIT);
	assert_string_equal(remedy_for_memory(4096, "other"), "other");
	assert_contains(remedy_for_memory(LIMIT - 4096, "other"), "ulimit -v");
	assert_contains(remedy_for_memory(UNKNOWN_SIZE, "other"), "ulimit -v");
	set_limit(RLIMIT_AS, 8 * LIMIT);
	set_limit(RLIMIT_DATA, LIMIT);
	assert_contains(remedy_for_memory(UNKNOWN_SIZE, "other"), "ulimit -d");
}

static void a_thread_without_room_for_its_stack_blames_the_address_space(void **state)
{
	pthread_attr_t usual, huge;

	(void)state;
	assert_contains(remedy_for_threads(), "pids.max");
	assert_int_equal(pthread_getattr_default_np(&usual), 0);
	assert_int_equal(pthread_attr_init(&huge), 0);
	assert_int_equal(pthread_attr_setstacksize(&huge, LIMIT), 0);
	assert_int_equal(pthread_setattr_default_np(&huge), 0);
	set_limit(RLIMIT_AS, LIMIT);
	assert_contains(remedy_for_threads(), "ulimit -v");
	assert_int_equal(pthread_setattr_default_np(&usual), 0);
	pthread_attr_destroy(&huge);
	pthread_attr_destroy(&usual);
}

static void the_two_limits_on_open_files_are_told_apart(void **state)
{
	(void)state;
	assert_contains(remedy_for_files(EMFILE, "other"), "ulimit -n");
	assert_contains(remedy_for_files(ENFILE, "other"), "fs.file-max");
	assert_string_equal(remedy_for_files(ENOENT, "other"), "other");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_limit_on_memory_is_blamed_only_if_the_size_exceeds_it,
				       lift_limits),
		cmocka_unit_test_setup(a_thread_without_room_for_its_stack_blames_the_address_space,
				       lift_limits),
		cmocka_unit_test(the_two_limits_on_open_files_are_told_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
