/* Which profiles a test runs in. A simulated machine is in one; a real one may be in several. */
#include <string.h>

#include "support/environment.h"

bool in_profile(const char *name)
{
	const char *profiles = getenv("HSALITE_TEST_PROFILE");

	return profiles && strstr(profiles, name);
}
