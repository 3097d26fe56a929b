/* assert for kernels: a failing lane prints to the host's standard error, then its wave traps. */
#ifndef HSALITE_ASSERT_H
#define HSALITE_ASSERT_H

#include <string.h>

__HSALITE_EXTERN uint64_t __ockl_fprintf_stderr_begin(void);
__HSALITE_EXTERN uint64_t __ockl_fprintf_append_string_n(uint64_t message, const char *text,
							 uint64_t size, uint32_t is_last);

__HSALITE_INLINE uint64_t __hsalite_append(uint64_t message, const char *text, int is_last)
{
	return __ockl_fprintf_append_string_n(message, text, strlen(text) + 1, is_last);
}

__HSALITE_INLINE __attribute__((noreturn)) void
__hsalite_assert_failed(const char *place, const char *function, const char *condition)
{
	uint64_t message = __ockl_fprintf_stderr_begin();

	/* The runtime knows a failed assert by this format. */
	message = __hsalite_append(message, "%s: %s: assertion `%s' failed\n", 0);
	message = __hsalite_append(message, place, 0);
	message = __hsalite_append(message, function, 0);
	__hsalite_append(message, condition, 1);
	__builtin_trap();
}

#define __HSALITE_QUOTE(text) #text
#define __HSALITE_PLACE(line) __FILE__ ":" __HSALITE_QUOTE(line)

#if !defined(__cplusplus) && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif

#endif

/* Outside the guard, as C lets NDEBUG change between inclusions. */
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition)      \
	((condition) ? (void)0 \
		     : __hsalite_assert_failed(__HSALITE_PLACE(__LINE__), __func__, #condition))
#endif
