/* Prints a line for each supported processor: its name, its wave size and some instructions. */
#include <inttypes.h>
#include <stdio.h>

#include "gpu/family.h"

int main(void)
{
	const struct processor *processor;

	for (size_t i = 0; (processor = processor_at(i)); i++)
		if (processor->family)
			printf("%s %u %08x %08x %08x %" PRIx64 "\n", processor->name,
			       processor->isa->default_wave_size, processor->family->s_endpgm,
			       processor->family->s_trap, processor->isa->send_interrupt,
			       processor->family->branch_opcodes);
	return 0;
}
