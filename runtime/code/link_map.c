/* Changes the list in the steps that a debugger expects, calling r_brk before and after. */
#include "runtime/code/link_map.h"

#include <stddef.h>

#include "runtime/base/locks.h"
#include "trap/registers.h"

struct r_debug _amdgpu_r_debug;

static struct lock lock = LOCK_INIT(LOCK_CODE);
static struct link_map *last;

/* A debugger puts a breakpoint here. The empty statement keeps the calls from being dropped. */
__attribute__((noinline)) static void tell_debugger(void)
{
	__asm__ volatile("" ::: "memory");
}

const struct r_debug *link_map_start(void)
{
	_amdgpu_r_debug.r_version = TRAP_ABI_VERSION;
	_amdgpu_r_debug.r_brk = (ElfW(Addr))tell_debugger;
	return &_amdgpu_r_debug;
}

/* The debugger ignores the list unless the state is RT_CONSISTENT, which this store releases. */
static void set_state(int state)
{
	__atomic_store_n(&_amdgpu_r_debug.r_state, state, __ATOMIC_RELEASE);
	tell_debugger();
}

uint64_t link_map_add(struct link_map *entry)
{
	static uint64_t added;

	set_state(RT_ADD);
	entry->l_prev = last;
	entry->l_next = NULL;
	*(last ? &last->l_next : &_amdgpu_r_debug.r_map) = entry;
	last = entry;
	set_state(RT_CONSISTENT);
	return ++added;
}

void link_map_remove(struct link_map *entry)
{
	set_state(RT_DELETE);
	*(entry->l_prev ? &entry->l_prev->l_next : &_amdgpu_r_debug.r_map) = entry->l_next;
	*(entry->l_next ? &entry->l_next->l_prev : &last) = entry->l_prev;
	set_state(RT_CONSISTENT);
}

void link_map_lock(void)
{
	lock_acquire(&lock);
}

void link_map_unlock(void)
{
	lock_release(&lock);
}
