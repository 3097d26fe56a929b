/* A page's layers of marks, and its lock. */
#include "check/races/marks.h"
#include "check/races/store.h"
#include "isa/dispatch.h"

#define SPINS 200

static size_t layer_size(unsigned shift)
{
	return (MARKED_PAGE >> shift) * sizeof(struct mark);
}

bool split_cells(struct layer *layer, unsigned shift)
{
	struct mark *marks = store_allocate(layer_size(shift));

	if (!marks)
		return false;
	for (unsigned i = 0; layer->marks && i < (unsigned)MARKED_PAGE >> shift; i++)
		marks[i] = layer->marks[i >> (layer->shift - shift)];
	store_free(layer->marks, layer_size(layer->shift));
	layer->marks = marks;
	layer->shift = shift;
	return true;
}

/* It is taken for every access and held for nanoseconds, so a mutex would double the cost. */
void lock_page(struct marked_page *page)
{
	unsigned spins = 0;

	while (atomic_exchange_explicit(&page->is_locked, true, memory_order_acquire))
		while (atomic_load_explicit(&page->is_locked, memory_order_relaxed))
			if (++spins > SPINS)
				give_way();
}

/* Pairs with lock_page. */
void unlock_page(struct marked_page *page)
{
	atomic_store_explicit(&page->is_locked, false, memory_order_release);
}

void empty_page(void *page)
{
	struct marked_page *marked = page;

	store_free(marked->writes.marks, layer_size(marked->writes.shift));
	for (size_t i = 0; i < COUNT_OF(marked->reads); i++) {
		store_free(marked->reads[i].marks, layer_size(marked->reads[i].shift));
		store_free(marked->atomics[i].marks, layer_size(marked->atomics[i].shift));
	}
	store_free(marked->values, MARKED_PAGE);
}
