/* What to try on a kernel. For the command's one thread. */
#ifndef SIM_COUNTERS_REPORT_ADVICE_H
#define SIM_COUNTERS_REPORT_ADVICE_H

#include "counters/report/words.h"

/* One sentence, about the largest waste that the counts show. */
struct words advice_for(const struct profile *profile);

#endif
