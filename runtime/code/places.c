/* Searches the list that debuggers read. Faults and stops are rare, so nothing is indexed. */
#include "runtime/code/places.h"

#include "runtime/base/api.h"

const struct part *next_loaded(const struct part *previous)
{
	struct link_map *link = previous ? previous->link.l_next : _amdgpu_r_debug.r_map;

	return link ? CONTAINER_OF(link, struct part, link) : NULL;
}

const struct part *part_at(uint64_t address)
{
	const struct part *part = next_loaded(NULL);

	while (part && address - (uintptr_t)part->base >= part->object->image_size)
		part = next_loaded(part);
	return part;
}

const struct code_symbol *kernel_at(const struct part *part, uint64_t kernel_object)
{
	for (size_t i = 0; part && i < part->symbol_count; i++)
		if (part->symbols[i].kind == CODE_SYMBOL_KERNEL &&
		    (uintptr_t)part->base + part->symbols[i].offset == kernel_object)
			return &part->symbols[i];
	return NULL;
}

/* Assembly often gives a function no size. */
static bool holds(const struct code_function *function, const void *offset)
{
	return *(const uint64_t *)offset - function->offset < max(function->size, 1);
}

struct code_function function_at(const struct part *part, uint64_t address)
{
	uint64_t offset = address - (uintptr_t)part->base;
	struct code_function function;

	if (code_object_find_function(part->object, holds, &offset, &function))
		return function;
	return (struct code_function){ "", 0, part->object->image_size };
}
