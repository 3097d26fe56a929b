/* Puts races into words. Any thread may call this; a dispatch's lock guards what is held back. */
#ifndef SIM_CHECK_RACES_REPORTS_H
#define SIM_CHECK_RACES_REPORTS_H

#include "check/races/conflicts.h"

#include <pthread.h>

/*
 * A load beside an atomic is a race, unless it only fetches the first guess for an atomic of its
 * own wave, as in every loop of compare-and-swap. That shows later, so such races are held back.
 */
struct race_reports {
	const struct dispatch *dispatch;
	uint32_t stride; /* as in struct grid_order */
	pthread_mutex_t lock;
	void *held;    /* a tree of struct race, by their instructions */
	void *guesses; /* a tree of those loads' codes */
};

void reports_begin(struct race_reports *reports, const struct dispatch *dispatch, uint32_t stride);

/* Reports what was held back. */
void reports_end(struct race_reports *reports);

void report_conflict(struct race_reports *reports, const struct core *core,
		     const struct conflict *conflict, bool in_lds);

/* The load with this mark's code has been followed by an atomic at its address. */
void note_guess(struct race_reports *reports, int32_t code);

/* Says that the rest of the dispatch is not checked. */
void report_unchecked(const struct dispatch *dispatch, const char *reason);

#endif
