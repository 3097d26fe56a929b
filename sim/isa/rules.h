/* The rules that a kernel must keep, by the names under which they are waived. For any thread. */
#ifndef SIM_ISA_RULES_H
#define SIM_ISA_RULES_H

enum isa_rule {
	ISA_RULE_WAITCNT,
	ISA_RULE_D16_HAZARD,
	ISA_RULE_VGPR_COUNT,
	ISA_RULE_EVEN_TUPLES,
	ISA_RULE_M0_HAZARD,
	ISA_RULE_LDS_RACE, /* it and the next four are findings, which end no run */
	ISA_RULE_RACE,
	ISA_RULE_DIVERGENT_BARRIER,
	ISA_RULE_UNINITIALISED,
	ISA_RULE_LEAK,
	ISA_RULE_HALT_AT_END,
	ISA_RULE_GRID_SYNC,
	ISA_RULES
};

/* Ends the report of a rule that can be waived, the driver's too. It takes the rule's name. */
#define WAIVER_ADVICE "To run on all the same, give hsalite-sim --waive %s"

static inline const char *isa_rule_name(enum isa_rule rule)
{
	static const char *const names[ISA_RULES] = {
		[ISA_RULE_WAITCNT] = "waitcnt",
		[ISA_RULE_D16_HAZARD] = "d16-hazard",
		[ISA_RULE_VGPR_COUNT] = "vgpr-count",
		[ISA_RULE_EVEN_TUPLES] = "even-tuples",
		[ISA_RULE_M0_HAZARD] = "m0-hazard",
		[ISA_RULE_LDS_RACE] = "lds-race",
		[ISA_RULE_HALT_AT_END] = "halt-at-end",
		[ISA_RULE_GRID_SYNC] = "grid-sync",
		[ISA_RULE_RACE] = "race",
		[ISA_RULE_DIVERGENT_BARRIER] = "divergent-barrier",
		[ISA_RULE_UNINITIALISED] = "uninitialised",
		[ISA_RULE_LEAK] = "leak",
	};

	return names[rule];
}

#endif
