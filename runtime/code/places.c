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

	return code ? code_object_kernel_at(code->object, kernel_object - (uintptr_t)code->base)
		    : NULL;
}

const struct function_index *functions_of(const struct loaded_code *code)
{
	static struct lock lock = LOCK_INIT(LOCK_METADATA);

	lock_acquire(&lock);
	if (!code->functions)
		((struct loaded_code *)code)->functions = function_index_create(code->object);

	const struct function_index *functions = code->functions;

	lock_release(&lock);
	return functions;
}

struct code_function function_at(const struct loaded_code *code, uint64_t address)
{
	const struct function_index *functions = functions_of(code);
	const struct code_function *function =
		functions ? function_index_at(functions, address - (uintptr_t)code->base) : NULL;

	return function ? *function : (struct code_function){ "", 0, code->object->image_size };
}
