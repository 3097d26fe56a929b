/*
 * Which CUs of a GPU the process may use. A mask has a bit for each, in words of 32. Any thread
 * may ask about one.
 */
#ifndef HSALITE_RUNTIME_AGENT_WITHHELD_CUS_H
#define HSALITE_RUNTIME_AGENT_WITHHELD_CUS_H

#include "runtime/agent/agent.h"

/*
 * For hsa_init: sets each GPU's `withheld_cus` from HSA_CU_MASK, and warns of what it cannot use.
 */
hsa_status_t withheld_cus_read(void);

/* The bits of one word of a mask that stand for CUs which the GPU has. */
uint32_t existing_cus(const struct agent *gpu, uint32_t word);

bool has_any_cu(const uint32_t mask[MAX_CU_MASK_WORDS]);

/* Where CUs work in pairs, the driver refuses a mask that has one without the other. */
bool splits_a_pair(const struct agent *gpu, const uint32_t mask[MAX_CU_MASK_WORDS]);

#endif
