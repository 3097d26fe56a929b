/*
 * Compares an access with the marks of earlier ones, and leaves its own. Whichever of two accesses
 * runs second finds the other, so their order does not matter. For the thread that runs the group.
 */
#ifndef SIM_CHECK_RACES_CONFLICTS_H
#define SIM_CHECK_RACES_CONFLICTS_H

#include "check/races/order.h"

/* Bytes of one page that neighbouring lanes touch. */
struct piece {
	uint64_t address;
	uint64_t start; /* of the first lane, which may lie in the page before */
	uint16_t length;
	uint8_t first_lane;
	uint8_t lane_bytes; /* as in a mark */
};

struct conflict {
	struct mark own, rival;
	uint64_t address;
	uint64_t lanes; /* of the whole access, with any rival; 0 if there is no conflict */
};

/* One access on its way through its pieces. */
struct visit {
	struct group_order *order;
	struct viewpoint view;
	struct mark mark;
	uint64_t began;		  /* the time of its first piece */
	const uint8_t *data;	  /* of a store, lane after lane; NULL if it is not known */
	unsigned size;		  /* of each lane's data */
	bool follows_own_read;	  /* the wave has just loaded from where it now stores */
	struct conflict conflict; /* the first */
	uint64_t heard; /* the time of the latest write that it could read; 0 if there is none */
};

/* Each returns false without memory. */
typedef bool visit_function(struct visit *visit, struct marked_page *page,
			    const struct piece *piece);

visit_function visit_to_read, visit_to_write, visit_to_update;

/* The rest of visit_to_read, for a read that is known to race with no earlier access. */
bool leave_read_mark(const struct viewpoint *view, struct mark mark, struct marked_page *page,
		     const struct piece *piece);

/* Only hears. An atomic or volatile load races with nothing, and shows that it reads a signal. */
visit_function visit_to_listen;

#endif
