/* Which pairs of accesses are races, cell by cell. */
#include "check/races/conflicts.h"

#include <string.h>

/* Some bytes of a page, as offsets. */
struct stretch {
	unsigned from, to;
};

static struct stretch stretch_of(const struct piece *piece)
{
	const unsigned from = piece->address % MARKED_PAGE;

	return (struct stretch){ from, from + piece->length };
}

static struct stretch part_in_cell(struct stretch whole, unsigned cell, unsigned shift)
{
	return (struct stretch){ later_of(whole.from, cell << shift),
				 smaller_of(whole.to, (cell + 1) << shift) };
}

#define FOR_EACH_CELL(layer, stretch)                                   \
	for (unsigned cell = (stretch).from >> (layer)->shift,          \
		      last_cell = ((stretch).to - 1) >> (layer)->shift; \
	     cell <= last_cell; cell++)

static uint64_t sectors_of(struct stretch stretch)
{
	return (UINT64_C(2) << (stretch.to - 1) / SECTOR) - (UINT64_C(1) << stretch.from / SECTOR);
}

/* In LDS, what nobody has touched since the last barrier needs no closer look. */
ALWAYS_INLINE bool is_settled(const struct viewpoint *view, const struct layer *layer,
			      struct stretch stretch)
{
	return !layer->marks || (view->in_lds && (layer->latest <= view->group->barrier ||
						  !(layer->recent & sectors_of(stretch))));
}

ALWAYS_INLINE void note_recent(const struct viewpoint *view, struct layer *layer,
			       struct stretch stretch, uint64_t time)
{
	if (!view->in_lds)
		return;
	layer->recent =
		(layer->latest > view->group->barrier ? layer->recent : 0) | sectors_of(stretch);
	layer->latest = later_of(layer->latest, time);
}

/* As a vector, a mark is put together once, and is one store. */
ALWAYS_INLINE void fill_cells(struct layer *layer, struct stretch stretch, struct mark mark)
{
	typedef uint64_t whole_mark
		__attribute__((vector_size(sizeof(mark)), aligned(8), may_alias));
	whole_mark *cells = (whole_mark *)&layer->marks[stretch.from >> layer->shift];
	size_t count = (stretch.to - stretch.from) >> layer->shift;
	const whole_mark whole = { mark.fields, join_words(mark.wave, (uint32_t)mark.code) };

	for (; count >= 4; count -= 4, cells += 4)
		cells[0] = cells[1] = cells[2] = cells[3] = whole;
	while (count--)
		*cells++ = whole;
}

static struct mark mark_of(struct mark mark, const struct piece *piece)
{
	return with_lanes(mark, piece->start, piece->lane_bytes, piece->first_lane);
}

static __attribute__((cold)) void note_conflict(struct visit *visit, const struct piece *piece,
						const struct mark *rival, struct stretch part)
{
	const struct mark own = mark_of(visit->mark, piece);
	const uint64_t page = piece->address - piece->address % MARKED_PAGE;
	struct conflict *conflict = &visit->conflict;

	if (!conflict->lanes)
		*conflict = (struct conflict){ own, *rival, page + part.from, 0 };
	conflict->lanes |= low_bits(lane_of_mark(&own, page + part.to - 1) + 1) &
			   ~low_bits(lane_of_mark(&own, page + part.from));
}

/*
 * On most GPUs an atomic store is the same instruction as a plain one. So a store does not race
 * with an exchange, which is how a lock is taken; it does with an addition. Each wave that made a
 * repeated write may read it back, and only the last of them is remembered.
 */
static bool may_race(const struct mark *old, enum deed deed)
{
	if (old->deed == DEED_READ || deed == DEED_READ)
		return !old->is_repeat;
	return old->deed != DEED_SIGNAL && deed != DEED_SIGNAL &&
	       (old->deed == DEED_WRITE || deed == DEED_WRITE);
}

ALWAYS_INLINE void compare_with_layer(struct visit *visit, const struct layer *layer,
				      const struct piece *piece)
{
	const struct stretch stretch = stretch_of(piece);

	if (is_settled(&visit->view, layer, stretch))
		return;
	FOR_EACH_CELL(layer, stretch) {
		const struct mark *old = &layer->marks[cell];

		if (UNLIKELY(!is_ordered(&visit->view, old)) && may_race(old, visit->mark.deed))
			note_conflict(visit, piece, old, part_in_cell(stretch, cell, layer->shift));
	}
}

ALWAYS_INLINE void compare_with_pair(struct visit *visit, const struct layer pair[2],
				     const struct piece *piece)
{
	compare_with_layer(visit, &pair[0], piece);
	compare_with_layer(visit, &pair[1], piece);
}

/*
 * Reads do not race with each other, nor do atomics. Two of each are enough if they are as far
 * apart as any: whoever races with one of them all cannot be of the wave, or the group, of both.
 */
ALWAYS_INLINE bool add_to_pair(struct viewpoint view, struct mark mark, struct layer pair[2],
			       const struct piece *piece)
{
	const struct stretch stretch = stretch_of(piece);
	const bool was_settled = is_settled(&view, &pair[0], stretch);

	if (!fit_cells(&pair[0], stretch.from | stretch.to))
		return false;
	mark = mark_of(mark, piece);
	note_recent(&view, &pair[0], stretch, mark.time);
	if (was_settled) {
		fill_cells(&pair[0], stretch, mark);
		return true;
	}
	note_recent(&view, &pair[1], stretch, mark.time);
	FOR_EACH_CELL(&pair[0], stretch) {
		struct mark *first = &pair[0].marks[cell];

		if (!is_ordered(&view, first)) {
			if (!fit_cells(&pair[1], 1U << pair[0].shift))
				return false;
			struct mark *second = &pair[1].marks[cell];

			if (view.in_lds || !is_in_group(view.group, first) ||
			    is_in_group(view.group, second) || is_ordered(&view, second))
				*second = *first;
		}
		*first = mark;
	}
	return true;
}

bool visit_to_read(struct visit *visit, struct marked_page *page, const struct piece *piece)
{
	compare_with_layer(visit, &page->writes, piece);
	compare_with_pair(visit, page->atomics, piece);
	return add_to_pair(visit->view, visit->mark, page->reads, piece);
}

bool leave_read_mark(const struct viewpoint *view, struct mark mark, struct marked_page *page,
		     const struct piece *piece)
{
	return add_to_pair(*view, mark, page->reads, piece);
}

static void hear_layer(struct visit *visit, const struct layer *layer, struct stretch stretch)
{
	if (!layer->marks)
		return;
	FOR_EACH_CELL(layer, stretch) {
		const struct mark *old = &layer->marks[cell];

		if ((!visit->view.in_lds || is_in_group(visit->order, old)) &&
		    (old->wave != visit->mark.wave || old->deed != DEED_WRITE))
			visit->heard = later_of(visit->heard, old->time);
	}
}

/* A cell's time never falls, so whoever hears a write has heard those before it as well. */
static void come_after(struct visit *visit, uint64_t time)
{
	if (UNLIKELY(time > visit->mark.time))
		visit->mark.time = visit->order->time = time + 1;
}

bool visit_to_update(struct visit *visit, struct marked_page *page, const struct piece *piece)
{
	compare_with_layer(visit, &page->writes, piece);
	compare_with_pair(visit, page->reads, piece);
	hear_layer(visit, &page->writes, stretch_of(piece));
	hear_layer(visit, &page->atomics[0], stretch_of(piece));
	come_after(visit, visit->heard);
	return add_to_pair(visit->view, visit->mark, page->atomics, piece);
}

static const uint8_t *data_at(const struct visit *visit, const struct piece *piece, unsigned offset)
{
	const unsigned skipped = piece->address - piece->start + offset - stretch_of(piece).from;

	return visit->data + (size_t)piece->first_lane * visit->size + skipped;
}

/* Narrows the part to its first byte that changes, if one does. */
static bool changes_value(const struct visit *visit, const struct marked_page *page,
			  const struct piece *piece, struct stretch *part)
{
	for (unsigned offset = part->from; visit->data && offset < part->to; offset++) {
		if (page->values[offset] != *data_at(visit, piece, offset)) {
			part->from = offset;
			return true;
		}
	}
	return false;
}

/* Returns whether the write only repeats one that it has no order with. */
static bool compare_writes(struct visit *visit, const struct marked_page *page,
			   const struct piece *piece, const struct mark *old, struct stretch part)
{
	const bool are_lanes = old->wave == visit->mark.wave;

	if (!may_race(old, visit->mark.deed))
		return false;
	/* Lanes that all count one up store the same, and yet all but one of them are lost. */
	if (changes_value(visit, page, piece, &part) || (are_lanes && visit->follows_own_read)) {
		note_conflict(visit, piece, old, part);
		return false;
	}
	return !are_lanes || old->is_repeat;
}

/* Returns whether the write only repeats others in all of its cells. */
static bool replace_writes(struct visit *visit, struct marked_page *page, const struct piece *piece)
{
	const struct stretch stretch = stretch_of(piece);
	struct layer *writes = &page->writes;
	struct mark mark = mark_of(visit->mark, piece);
	bool only_repeats = true;

	FOR_EACH_CELL(writes, stretch) {
		struct mark *old = &writes->marks[cell];
		const bool is_of_this_access = old->wave == mark.wave && old->time >= visit->began;

		mark.is_repeat = UNLIKELY(is_of_this_access || !is_ordered(&visit->view, old)) &&
				 compare_writes(visit, page, piece, old,
						part_in_cell(stretch, cell, writes->shift));
		only_repeats &= mark.is_repeat;
		come_after(visit, old->time);
		mark.time = visit->mark.time;
		*old = mark;
	}
	return only_repeats;
}

bool visit_to_write(struct visit *visit, struct marked_page *page, const struct piece *piece)
{
	const struct stretch stretch = stretch_of(piece);
	struct layer *writes = &page->writes;
	const bool was_settled = is_settled(&visit->view, writes, stretch);
	bool only_repeats = false;

	if (!page->values)
		page->values = store_allocate(MARKED_PAGE);
	if (!page->values || !fit_cells(writes, stretch.from | stretch.to))
		return false;
	if (was_settled)
		fill_cells(writes, stretch, mark_of(visit->mark, piece));
	else
		only_repeats = replace_writes(visit, page, piece);
	note_recent(&visit->view, writes, stretch, visit->mark.time);
	if (visit->data)
		memcpy(page->values + stretch.from, data_at(visit, piece, stretch.from),
		       piece->length);
	compare_with_pair(visit, page->atomics, piece);
	if (!only_repeats)
		compare_with_pair(visit, page->reads, piece);
	return true;
}

/* The load of a flag may have passed for a plain one at first. */
static void forget_own_reads(const struct visit *visit, struct layer *layer, struct stretch stretch)
{
	if (!layer->marks)
		return;
	FOR_EACH_CELL(layer, stretch)
		if (layer->marks[cell].wave == visit->mark.wave &&
		    layer->marks[cell].code == visit->mark.code)
			layer->marks[cell] = (struct mark){ 0 };
}

bool visit_to_listen(struct visit *visit, struct marked_page *page, const struct piece *piece)
{
	const struct stretch stretch = stretch_of(piece);

	hear_layer(visit, &page->writes, stretch);
	hear_layer(visit, &page->atomics[0], stretch);
	if (visit->mark.deed != DEED_READ || !page->writes.marks)
		return true;
	forget_own_reads(visit, &page->reads[0], stretch);
	forget_own_reads(visit, &page->reads[1], stretch);
	FOR_EACH_CELL(&page->writes, stretch)
		if (page->writes.marks[cell].wave != visit->mark.wave)
			page->writes.marks[cell].deed = DEED_SIGNAL;
	return true;
}
