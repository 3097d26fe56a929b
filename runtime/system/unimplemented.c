/* The stubs of the functions that this build lacks. Each fails, and says so once. */
#include "runtime/base/log.h"

static void refuse(const char *name, bool is_first_time, const char *reason)
{
	failure_set(last_failure(), HSALITE_STATUS_NOT_IMPLEMENTED, "%s is not implemented: %s",
		    name, reason);
	last_failure()->facts.function = name;
	if (is_first_time)
		log_failure(HSALITE_LEVEL_ERROR, last_failure());
}

/*
 * The caller's arguments are ignored, which every calling convention that we run on allows. The
 * name in C is another, since a header may declare the function with them.
 */
#define STUB(name, reason, type, result)             \
	type stub_of_##name(void) __asm__(#name);    \
	type stub_of_##name(void)                    \
	{                                            \
		refuse(#name, FIRST_TIME(), reason); \
		return result;                       \
	}

#define FUNCTION(version, name)
#define UNIMPLEMENTED(version, name, feature)                                                   \
	STUB(name, "hsalite leaves out " feature "\nUse AMD's runtime if the program needs it", \
	     hsa_status_t, HSALITE_STATUS_NOT_IMPLEMENTED)
#define IN_PART(version, name, part) \
	IN_PART_GIVING(version, name, part, hsa_status_t, HSALITE_STATUS_NOT_IMPLEMENTED)

#ifdef HSALITE_MINIMAL
#define IN_PART_GIVING(version, name, part, type, result)                                        \
	STUB(name,                                                                               \
	     "this build of hsalite leaves out " part "\nBuild it without -DHSALITE_MINIMAL=ON", \
	     type, result)
#else
#define IN_PART_GIVING(version, name, part, type, result)
#endif

#include "runtime/system/functions.def"
