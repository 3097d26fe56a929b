/*
 * What every API function does first and last: check its arguments, and hand back an answer.
 * The macros return from the function that uses them.
 */
#ifndef HSALITE_RUNTIME_BASE_API_H
#define HSALITE_RUNTIME_BASE_API_H

#include <string.h>

#include "runtime/base/failure.h"
#include "runtime/base/state.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* What a status means, without its name; NULL for a number that is no status. */
const char *status_meaning(hsa_status_t status);

/*
 * A refusal names the public function that the program called, and the argument as that function's
 * declaration in include/ has it. A rule follows "It must ", and has no name from our source in it.
 */
__attribute__((cold)) hsa_status_t refuse_closed(const char *function);
__attribute__((cold)) hsa_status_t refuse_argument(const char *function, const char *argument,
						   const char *rule);
__attribute__((cold)) hsa_status_t refuse_handle(const char *function, const char *argument,
						 hsa_status_t status);
__attribute__((cold)) hsa_status_t refuse_attribute(const char *function, unsigned attribute);
/* That one also warns. This is for an attribute that we know, and only other objects have. */
__attribute__((cold)) hsa_status_t refuse_attribute_of_others(const char *function,
							      unsigned attribute);

/* Tells the compiler and the linter that a refusal is never a success. */
static inline hsa_status_t as_failure(hsa_status_t status)
{
	if (status == HSA_STATUS_SUCCESS)
		__builtin_unreachable();
	return status;
}

#define REFUSE_UNLESS(condition, refusal)           \
	do {                                        \
		if (!(condition))                   \
			return as_failure(refusal); \
	} while (0)

/*
 * The checks. A helper that serves several public functions is told which one has called it, and
 * uses the _FOR forms. KIND is the end of an HSA_STATUS_ERROR_INVALID_ name.
 */
#define REQUIRE_INIT_FOR(caller) REFUSE_UNLESS(runtime_is_open(), refuse_closed(caller))
#define REQUIRE_FOR(caller, condition, argument, rule) \
	REFUSE_UNLESS(condition, refuse_argument(caller, argument, rule))
#define REQUIRE_HANDLE_FOR(caller, object, KIND, argument) \
	REFUSE_UNLESS(                                     \
		runtime_is_open() && (object),             \
		refuse_handle(caller, argument, (hsa_status_t)HSA_STATUS_ERROR_INVALID_##KIND))

#define NOT_NULL "not be NULL"
#define NOT_ZERO "not be 0"
#define SIZED_STRUCT "point to a struct whose member `size` is set to the struct's sizeof"

#define REQUIRE_INIT() REQUIRE_INIT_FOR(__func__)
#define REQUIRE(condition, argument, rule) REQUIRE_FOR(__func__, condition, argument, rule)
#define REQUIRE_POINTER(argument) REQUIRE((argument) != NULL, #argument, NOT_NULL)
#define REQUIRE_HANDLE(object, KIND, argument) REQUIRE_HANDLE_FOR(__func__, object, KIND, argument)

/* Passes on the failure of a step that needs no undoing. */
#define TRY(call)                                \
	do {                                     \
		hsa_status_t tried = (call);     \
		if (tried != HSA_STATUS_SUCCESS) \
			return tried;            \
	} while (0)

/*
 * A step of an iteration. Its callback may destroy what is iterated over, or shut the runtime down,
 * so the condition looks the handle up again. If it is gone, the iteration is over.
 */
#define VISIT(call, is_still_there)                \
	do {                                       \
		TRY(call);                         \
		if (!(is_still_there))             \
			return HSA_STATUS_SUCCESS; \
	} while (0)

static inline hsa_status_t answer_bytes(void *value, const void *bytes, size_t size)
{
	memcpy(value, bytes, size);
	return HSA_STATUS_SUCCESS;
}

/* The end of a get_info function: ANSWER(value, uint32_t, 64), ANSWER(value, bool[2], 1, 0). */
#define ANSWER(value, type, ...) \
	answer_bytes(value, &(__typeof__(type)){ __VA_ARGS__ }, sizeof(type))

#define UNKNOWN_ATTRIBUTE(attribute) as_failure(refuse_attribute(__func__, attribute))

/*
 * A public struct begins with its own size, so that a program with an older header has a shorter
 * one. This writes as much as both have, and leaves that size in the program's.
 */
hsa_status_t sized_struct_write(const char *function, const char *argument, void *theirs,
				const void *ours, size_t our_size);
#define ANSWER_SIZED(theirs, ours) \
	sized_struct_write(__func__, #theirs, theirs, &(ours), sizeof(ours))

/* The other way. `ours` is all zeros, and theirs must have at least the type's first version. */
hsa_status_t sized_struct_read(const char *function, const char *argument, void *ours,
			       size_t our_size, const void *theirs, size_t first_size,
			       const char *type);

hsa_status_t answer_failure(const char *function, hsalite_failure *result,
			    const struct failure *failure);

static inline bool is_power_of_two(uint64_t value)
{
	return value && !(value & (value - 1));
}

static inline uint64_t min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
