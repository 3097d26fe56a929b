/* Runs each example on one wave, and compares its last lane. */
#include "examples.h"

#include <inttypes.h>

void check_examples(const struct example *examples, size_t count)
{
	for (const struct example *it = examples; it < examples + count; it++) {
		if (!load_snippet("%s", it->code))
			continue;
		*waves = (struct wave){ .exec = low_bits(lanes), .mode = it->mode };
		for (unsigned lane = 0; lane < lanes; lane++)
			for (size_t i = 0; i < COUNT_OF(it->sources); i++)
				write_pair(&waves->v[lane][2 * i], it->sources[i]);
		run_waves(1);

		const uint64_t result = read_pair(&waves->v[lanes - 1][6]);
		const uint64_t error =
			result > it->result ? result - it->result : it->result - result;
		const bool vcc = waves->vcc >> (lanes - 1) & 1;

		if (error > it->ulp || vcc != it->vcc)
			mismatch("mode %#x, %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ": got %#" PRIx64
				 " and VCC %d, not %#" PRIx64 " and %d",
				 it->mode, it->sources[0], it->sources[1], it->sources[2], result,
				 vcc, it->result, it->vcc);
	}
}
