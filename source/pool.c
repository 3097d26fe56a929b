/* Hands out pieces of large chunks. */
#include "source/pool.h"

#include <stdarg.h>
#include <stdio.h>

#define CHUNK_SIZE 32768
#define FIRST_ROOM 8

struct chunk {
	struct chunk *next;
	size_t used, size;
	_Alignas(max_align_t) char bytes[];
};

struct map_entry {
	uint64_t key;
	void *value;
};

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		refuse_as(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			  "cannot allocate %zu bytes for debug information. Free some host memory",
			  size);
	return memory;
}

void *pool_take(struct pool *pool, size_t size)
{
	struct chunk *chunk = pool->chunks;

	size += -size % _Alignof(max_align_t);
	if (!chunk || chunk->size - chunk->used < size) {
		size_t room = size > CHUNK_SIZE ? size : CHUNK_SIZE;

		chunk = allocate(sizeof(*chunk) + room);
		chunk->next = pool->chunks;
		chunk->size = room;
		pool->chunks = chunk;
	}
	chunk->used += size;
	return memset(chunk->bytes + chunk->used - size, 0, size);
}

char *pool_text(struct pool *pool, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int length = vsnprintf(NULL, 0, format, arguments);

	va_end(arguments);

	size_t size = length < 0 ? 1 : (size_t)length + 1;
	char *text = pool_take(pool, size);

	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

void pool_free(struct pool *pool)
{
	while (pool->chunks) {
		struct chunk *chunk = pool->chunks;

		pool->chunks = chunk->next;
		free(chunk);
	}
}

void pool_reset(struct pool *pool)
{
	if (pool->chunks && !pool->chunks->next)
		pool->chunks->used = 0;
	else
		pool_free(pool);
}

void *list_make_room(struct pool *pool, void *items, size_t count, size_t *room, size_t item_size)
{
	if (count < *room)
		return items;

	size_t wanted = count ? 2 * count : FIRST_ROOM;
	void *moved = pool_take(pool, wanted * item_size);

	*room = wanted;
	return count ? memcpy(moved, items, count * item_size) : moved;
}

/* The entry with that key, or the free one where it belongs. */
static struct map_entry *map_probe(const struct map *map, uint64_t key)
{
	const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
	size_t at = (size_t)(key * golden_ratio >> 32) % map->room;

	while (map->entries[at].value && map->entries[at].key != key)
		at = (at + 1) % map->room;
	return &map->entries[at];
}

void *map_find(const struct map *map, uint64_t key)
{
	return map->room ? map_probe(map, key)->value : NULL;
}

void map_add(struct pool *pool, struct map *map, uint64_t key, void *value)
{
	if (2 * map->count >= map->room) {
		struct map larger = { NULL, map->count, map->room ? 2 * map->room : FIRST_ROOM };

		larger.entries = pool_take(pool, larger.room * sizeof(*larger.entries));
		for (size_t i = 0; i < map->room; i++)
			if (map->entries[i].value)
				*map_probe(&larger, map->entries[i].key) = map->entries[i];
		*map = larger;
	}
	*map_probe(map, key) = (struct map_entry){ key, value };
	map->count++;
}
