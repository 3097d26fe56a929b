/* Names things, and reports a broken rule. */
#include "isa/check/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define MESSAGE_SIZE 1024

static __attribute__((format(printf, 1, 2))) struct short_text format_short(const char *format, ...)
{
	struct short_text result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}

struct short_text register_name(unsigned reg)
{
	const char *half = reg % 2 ? "hi" : "lo";

	if (reg >= REG_AGPR)
		return format_short("a%u", reg - REG_AGPR);
	if (reg >= REG_VGPR)
		return format_short("v%u", reg - REG_VGPR);
	if (reg >= REG_FLAT_SCRATCH)
		return format_short("flat_scratch_%s", half);
	if (reg >= REG_EXEC)
		return format_short("exec_%s", half);
	if (reg >= REG_M0)
		return format_short("m0");
	if (reg >= REG_TTMP)
		return format_short("ttmp%u", reg - REG_TTMP);
	return reg >= REG_VCC ? format_short("vcc_%s", half) : format_short("s%u", reg);
}

struct short_text instruction_name(const struct instruction *in)
{
	char words[MAX_INSTRUCTION_WORDS * 9 + 1] = " ";

	for (unsigned i = 0; i < in->length / 4; i++)
		snprintf(words + 9 * i, 10, " %08" PRIx32, in->words[i]);
	if (in->opcode && in->second_opcode)
		return format_short("%s :: %s [%s]", in->opcode->name, in->second_opcode->name,
				    words + 1);
	return format_short("%s [%s]", in->opcode ? in->opcode->name : "an illegal instruction",
			    words + 1);
}

struct short_text wave_name(const struct group_state *group, const struct wave *wave)
{
	return format_short("wave %u of group (%u, %u, %u)", wave->index, group->id[0],
			    group->id[1], group->id[2]);
}

static void stop_core(struct core *core, const struct instruction *in, bool is_named,
		      const char *reason)
{
	char message[3 * MESSAGE_SIZE];

	core->stop = STOP_BROKEN_RULE;
	if (core->callbacks->broken_by_wave) {
		core->callbacks->broken_by_wave(core->context, core, in, is_named, reason);
		return;
	}
	snprintf(message, sizeof(message),
		 "cannot run %s at 0x%" PRIx64 " on %s (dispatch %" PRIu64 ", %s): %s.",
		 in ? instruction_name(in).text : "the code", in ? in->address : core->wave->pc,
		 core->target->name, core->dispatch_id, wave_name(core->group, core->wave).text,
		 reason);
	core->callbacks->broken_rule(core->context, message);
}

void break_rule(struct core *core, const struct instruction *in, const char *format, ...)
{
	char reason[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	stop_core(core, in, false, reason);
}

void break_named_rule(struct core *core, const struct instruction *in, enum isa_rule rule,
		      const char *format, ...)
{
	char reason[MESSAGE_SIZE];
	char advised[2 * MESSAGE_SIZE];
	va_list arguments;

	if (waives(core, rule))
		return;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	snprintf(advised, sizeof(advised), "%s. " WAIVER_ADVICE, reason, isa_rule_name(rule));
	stop_core(core, in, true, advised);
}
