/* Hands debug mode over under the lock with which queues are served, so that none sees the gap. */
#include "runtime/inspect/debug_mode.h"

#include "kfd/debug.h"
#include "runtime/queue/queue.h"

static bool is_wanted, is_held;

bool debug_mode_is_held(void)
{
	return is_held;
}

static void take_if_wanted(void)
{
	is_held = is_wanted && kfd_debug_enable_unheard() == 0;
}

static void drop_if_held(void)
{
	if (is_held)
		kfd_debug_disable();
	is_held = false;
}

int debug_mode_hold(void)
{
	lock_acquire(&queues_lock);
	int error = kfd_debug_enable_unheard();

	is_wanted = is_held = !error;
	lock_release(&queues_lock);
	return error;
}

int debug_mode_borrow(int descriptor)
{
	lock_acquire(&queues_lock);
	drop_if_held();

	int error = kfd_debug_enable(descriptor);

	if (error)
		take_if_wanted();
	lock_release(&queues_lock);
	return error;
}

void debug_mode_give_back(void)
{
	lock_acquire(&queues_lock);
	kfd_debug_disable();
	take_if_wanted();
	lock_release(&queues_lock);
}

void debug_mode_let_go(void)
{
	lock_acquire(&queues_lock);
	drop_if_held();
	is_wanted = false;
	lock_release(&queues_lock);
}
