/* The input is the linker's name of a kernel. */
#include <string.h>

#include "loader/cxx_names.h"
#include "target.h"

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	struct cxx_name name;

	memset(&name, '?', sizeof(name));
	if (!cxx_name_decode((const char *)bytes, size, &name))
		return false;
	PROMISE(memchr(name.text, '\0', sizeof(name.text)) != NULL);
	PROMISE(!name_fits("", name.text));
	return true;
}
