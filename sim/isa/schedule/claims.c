/* Deals out the numbers of a dispatch's work-groups. */
#include "isa/schedule/claims.h"

#define LARGEST_CLAIM 32

/* A claim is small beside what a slice holds, and beside what is left for the other workers. */
static uint64_t size_of_claim(const struct group *group, uint64_t finished)
{
	const uint64_t left = group->dispatch->group_count - group->number;

	return 1 + smaller_of(smaller_of(finished / 8, left / 256), LARGEST_CLAIM - 1);
}

bool take_number(struct group *group, uint64_t finished)
{
	struct dispatch *dispatch = group->dispatch;

	if (!has_claim(group)) {
		if (dispatch->offer_count)
			return false;
		const uint64_t size = size_of_claim(group, finished);
		const uint64_t first = atomic_fetch_add(&dispatch->next_group, size);

		group->claim =
			(struct claim){ first, smaller_of(first + size, dispatch->group_count) };
		if (!has_claim(group))
			return false;
	}
	group->number = group->claim.next++;
	return true;
}

bool has_unstarted_groups(const struct dispatch *dispatch)
{
	return dispatch->next_group < dispatch->group_count || dispatch->offer_count;
}

void offer_claim(struct group *group)
{
	if (!has_claim(group))
		return;
	TAILQ_INSERT_TAIL(&group->dispatch->offers, group, offer_link);
	group->dispatch->offer_count++;
}

void withdraw_offer(struct group *group)
{
	if (!has_claim(group))
		return;
	TAILQ_REMOVE(&group->dispatch->offers, group, offer_link);
	group->dispatch->offer_count--;
}

void take_over_claim(struct group *group)
{
	struct group *owner = TAILQ_FIRST(&group->dispatch->offers);

	if (!owner)
		return;
	withdraw_offer(owner);
	group->claim = owner->claim;
	owner->claim = (struct claim){ 0 };
}
