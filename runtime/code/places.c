/* From an address to the code object, the kernel and the function that are there. */
#include "runtime/code/places.h"

#include "runtime/base/api.h"

const struct loaded_code *next_uploaded_code(const struct loaded_code *previous)
{
	link_map_lock();
	struct link_map *link = previous ? previous->link.l_next : _amdgpu_r_debug.r_map;

	link_map_unlock();
	return link ? CONTAINER_OF(link, struct loaded_code, link) : NULL;
}

const struct loaded_code *uploaded_code_at(uint64_t address)
{
	const struct loaded_code *code = code_at(address);

	return code && code->is_on_gpu ? code : NULL;
}

const struct code_symbol *kernel_at(uint64_t kernel_object)
{
	const struct loaded_code *code = uploaded_code_at(kernel_object);

	for (size_t i = 0; code && i < code->object->symbol_count; i++) {
		const struct code_symbol *symbol = &code->object->symbols[i];

		if (symbol->kind == CODE_SYMBOL_KERNEL &&
		    (uintptr_t)code->base + symbol->offset == kernel_object)
			return symbol;
	}
	return NULL;
}

/* Assembly often gives a function no size. */
static bool function_holds(const struct code_function *function, const void *offset)
{
	return *(const uint64_t *)offset - function->offset < max(function->size, 1);
}

struct code_function function_at(const struct loaded_code *code, uint64_t address)
{
	uint64_t offset = address - (uintptr_t)code->base;
	struct code_function function;

	if (code_object_find_function(code->object, function_holds, &offset, &function))
		return function;
	return (struct code_function){ "", 0, code->object->image_size };
}
