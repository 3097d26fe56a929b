/* The observer behind --counters and the same figures in --stats. */
#ifndef SIM_COUNTERS_COUNTERS_H
#define SIM_COUNTERS_COUNTERS_H

struct observer;

extern const struct observer counting_observer;

#endif
