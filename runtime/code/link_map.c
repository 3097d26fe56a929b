/* Changes the list in the steps that a debugger expects, calling r_brk before and after. */
#include "runtime/code/link_map.h"

#include <pthread.h>
#include <stddef.h>

#include "trap/registers.h"

struct r_debug _amdgpu_r_debug;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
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
static void announce(int state)
{
	__atomic_store_n(&_amdgpu_r_debug.r_state, state, __ATOMIC_RELEASE);
	tell_debugger();
}

void link_map_add(struct link_map *entry)
{
	pthread_mutex_lock(&lock);
	announce(RT_ADD);
	entry->l_prev = last;
	entry->l_next = NULL;
	*(last ? &last->l_next : &_amdgpu_r_debug.r_map) = entry;
	last = entry;
	announce(RT_CONSISTENT);
	pthread_mutex_unlock(&lock);
}

void link_map_remove(struct link_map *entry)
{
	pthread_mutex_lock(&lock);
	announce(RT_DELETE);
	*(entry->l_prev ? &entry->l_prev->l_next : &_amdgpu_r_debug.r_map) = entry->l_next;
	*(entry->l_next ? &entry->l_next->l_prev : &last) = entry->l_prev;
	announce(RT_CONSISTENT);
	pthread_mutex_unlock(&lock);
}

void link_map_lock(void)
{
	pthread_mutex_lock(&lock);
}

void link_map_unlock(void)
{
	pthread_mutex_unlock(&lock);
}
