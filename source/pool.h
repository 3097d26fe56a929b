/* Memory that is given back all at once, and what grows inside it. Its owner's thread uses it. */
#ifndef HSALITE_SOURCE_POOL_H
#define HSALITE_SOURCE_POOL_H

#include "source/failure.h"

/* All zeros is an empty one, as it is for the lists and maps below. */
struct pool {
	struct chunk *chunks;
};

/* These give zeros, and refuse if the host is out of memory. */
void *allocate(size_t size);
void *pool_take(struct pool *pool, size_t size);

PRINTF_LIKE(2) char *pool_text(struct pool *pool, const char *format, ...);

/* The first keeps a little for the next use. */
void pool_reset(struct pool *pool);
void pool_free(struct pool *pool);

#define LIST_OF(type)               \
	struct {                    \
		type *items;        \
		size_t count, room; \
	}

/* Appends an item, and may move the others. */
#define LIST_ADD(pool, list, ...)                                                      \
	((list).items = list_make_room(pool, (list).items, (list).count, &(list).room, \
				       sizeof(*(list).items)),                         \
	 (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

void *list_make_room(struct pool *pool, void *items, size_t count, size_t *room, size_t item_size);

/* From numbers to pointers that are not NULL. */
struct map {
	struct map_entry *entries;
	size_t count, room;
};

void *map_find(const struct map *map, uint64_t key);
void map_add(struct pool *pool, struct map *map, uint64_t key, void *value);

#endif
