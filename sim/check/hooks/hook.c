/* Finds the real functions, and tells a program's calls from a runtime's own. */
#include "check/hooks/hook.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OWN_FRAMES 4 /* at most */
#define REMEMBERED_CALLERS 16
#define EXIT_NOT_FOUND 127 /* as the dynamic linker's */

/* As the library that holds the address sees it: in itself, and then in those that it needs. */
static void *symbol_seen_from(const Dl_info *library, const char *name)
{
	void *handle = dlopen(library->dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	void *symbol = handle ? dlsym(handle, name) : NULL;

	if (handle)
		dlclose(handle);
	dlerror();
	return symbol;
}

/*
 * A plug-in's libraries are not among the global ones, and may be unloaded with it. What is found
 * there is therefore not remembered.
 */
void *real_function(void *_Atomic *cache, const char *name, void *caller)
{
	void *function = *cache;
	Dl_info library;

	if (!function)
		*cache = function = dlsym(RTLD_NEXT, name);
	if (!function && dladdr(caller, &library))
		function = symbol_seen_from(&library, name);
	if (!function) {
		dprintf(STDERR_FILENO,
			"hsalite-sim: the program calls %s, which none of its libraries has. Link it with the runtime.\n",
			name);
		_exit(EXIT_NOT_FOUND);
	}
	return function;
}

/* HIP and OpenCL keep queues, arguments and pools in such buffers, and count on their zeros. */
static bool implements_a_language(void *caller)
{
	static const char *const entry_points[] = { "hipMalloc", "clIcdGetPlatformIDsKHR" };
	Dl_info library, definer;

	if (!dladdr(caller, &library))
		return false;
	for (size_t i = 0; i < sizeof(entry_points) / sizeof(*entry_points); i++) {
		void *symbol = symbol_seen_from(&library, entry_points[i]);

		if (symbol && dladdr(symbol, &definer) && definer.dli_fbase == library.dli_fbase)
			return true;
	}
	return false;
}

/* dladdr goes through all of a library's symbols, which is too slow for every copy. */
static bool is_runtimes_call(struct hooked_call call)
{
	static __thread struct verdict {
		void *caller;
		bool is_runtime;
	} verdicts[REMEMBERED_CALLERS];
	struct verdict *verdict = &verdicts[(uintptr_t)call.caller % REMEMBERED_CALLERS];

	if (verdict->caller != call.caller)
		*verdict = (struct verdict){ call.caller, implements_a_language(call.caller) };
	return verdict->is_runtime;
}

static struct host_call trace_call(struct hooked_call call)
{
	struct host_call traced = { call.function, { call.caller } };
	void *frames[OWN_FRAMES + CALL_FRAMES] = { 0 };
	const int count = backtrace(frames, OWN_FRAMES + CALL_FRAMES);

	for (int i = 0; i < count && i <= OWN_FRAMES; i++)
		if (frames[i] == call.caller)
			memcpy(traced.frames, &frames[i], sizeof(traced.frames));
	return traced;
}

status note_allocation(struct hooked_call call, status result, void *const *address,
		       struct new_buffer buffer)
{
	if (result != 0 || !address)
		return result;
	buffer.start = (uintptr_t)*address;
	if (is_runtimes_call(call)) {
		hsalite_sim_allocated(&buffer, NULL);
	} else {
		const struct host_call traced = trace_call(call);

		hsalite_sim_allocated(&buffer, &traced);
	}
	return result;
}

status note_release(struct hooked_call call, status result, const void *address, uint64_t name)
{
	if (name) {
		const struct host_call traced = trace_call(call);

		hsalite_sim_freed((uintptr_t)address, name, result == 0 ? &traced : NULL);
	}
	return result;
}

uint64_t begin_release(struct hooked_call call, const void *address)
{
	return is_runtimes_call(call) ? 0 : hsalite_sim_freeing((uintptr_t)address);
}

status note_copy(struct hooked_call call, status result, const void *to, const void *from,
		 size_t size, bool is_complete)
{
	if (result == 0 && size && !is_runtimes_call(call)) {
		const struct host_call traced = trace_call(call);

		hsalite_sim_copied((uintptr_t)to, (uintptr_t)from, size, is_complete, &traced);
	}
	return result;
}
