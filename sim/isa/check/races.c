/* The order in which the waves ran does not matter: either one of a pair finds the other's mark. */
#include "isa/check/races.h"

#include <inttypes.h>

void check_lds_access(struct core *core, const struct instruction *in, uint64_t address,
		      unsigned size, enum isa_access access)
{
	static const char *const verbs[] = { "read", "written", "changed atomically" };
	const struct group_state *group = core->group;
	const uint32_t self = 1U << core->wave->index;

	for (uint64_t byte = address; byte < smaller_of(address + size, group->lds.size); byte++) {
		struct lds_history *history = &group->lds_history[byte];

		if (history->barriers != group->barriers)
			*history = (struct lds_history){ .barriers = group->barriers };
		history->waves[access] |= self;
		for (enum isa_access other = ISA_READ; other <= ISA_ATOMIC; other++) {
			const uint32_t rivals = history->waves[other] & ~self;

			if (!rivals || (other == access && access != ISA_WRITE))
				continue;
			break_named_rule(
				core, in, ISA_RULE_LDS_RACE,
				"a race: byte %" PRIu64
				" of LDS is %s here and %s by wave %d, with no barrier between. Hardware may do the two in either order. Add a barrier (__syncthreads)",
				byte, verbs[access], verbs[other], __builtin_ctz(rivals));
			return;
		}
	}
}
