/* A build with assertions ends a thread's first step against the order of the locks. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/locks.h"
#include "support/test.h"

static bool aborts(enum lock_rank outer_rank, enum lock_rank inner_rank, bool releases_between)
{
	struct lock outer = LOCK_INIT(outer_rank), inner = LOCK_INIT(inner_rank);
	pid_t child = fork();
	int status;

	if (child == 0) {
		signal(SIGABRT, SIG_DFL);
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		lock_acquire(&outer);
		if (releases_between)
			lock_release(&outer);
		lock_acquire(&inner);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(status == 0 || WTERMSIG(status) == SIGABRT);
	return status != 0;
}

static void only_a_later_rank_may_be_taken_under_a_lock(void **state)
{
	(void)state;
	assert_false(aborts(LOCK_RUNTIME, LOCK_SINK, false));
	assert_true(aborts(LOCK_SINK, LOCK_RUNTIME, false));
	assert_true(aborts(LOCK_QUEUE, LOCK_QUEUE, false));
	assert_false(aborts(LOCK_SINK, LOCK_RUNTIME, true));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_later_rank_may_be_taken_under_a_lock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
