/* Threads of the program that sleep in sched_yield, to leave the cores to the waves. */
#ifndef SIM_LIBC_YIELD_H
#define SIM_LIBC_YIELD_H

/* Call after a signal has changed. Needs no lock. */
void yield_end(void);

#endif
