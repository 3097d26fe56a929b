/* The input is a compressed offload bundle, or several, which the command expands. */
#include <stdlib.h>

#include "target.h"
#include "tools/code/decompress.h"

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	struct expansions expansions = { 0 };
	struct loader_error error;
	struct bundle_list list;
	bool is_read = bundle_list_read(&list, (struct span){ bytes, size }, expand_bundle,
					&expansions, &error);

	if (!is_read)
		check_message(error.message);
	PROMISE(expansions.total_size <= EXEMPT_EXPANDED_SIZE ||
		expansions.total_size <= size * MAX_EXPANSION_RATIO);
	/* Reads both ends of each entry, for the sanitizer to see. */
	for (size_t i = 0; i < list.count; i++) {
		const volatile uint8_t *code = list.entries[i].code.bytes;

		if (list.entries[i].code.size)
			(void)(code[0] + code[list.entries[i].code.size - 1]);
	}
	free(list.entries);
	expansions_free(&expansions);
	return is_read && list.count > 0;
}
