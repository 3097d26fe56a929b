/* Which profiles a test runs in. A simulated machine is in one; a real one may be in several. */
#include <string.h>

#include "support/environment.h"

bool in_profile(const char *name)
{
	const char *profiles = getenv("HSALITE_TEST_PROFILE");

	return profiles && strstr(profiles, name);
}

bool has_traps_off(void)
{
	const char *target = getenv("HSALITE_TEST_TARGET");

	return target && !strncmp(target, "gfx110", strlen("gfx110"));
}

bool traps_are_reported(void)
{
	return !in_profile("linux-6.1") || !has_traps_off();
}
