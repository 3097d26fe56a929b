/* The functions of a code object. Only debuggers and reports ask, so no list is kept. */
#include "loader/internal.h"

bool code_object_find_function(const struct code_object *object, code_function_test *matches,
			       const void *wanted, struct code_function *function)
{
	struct elf_symbols table = { 0 };
	struct elf_file file;
	bool found = false;
	bool is_readable = elf_file_open(&file, object->bytes, object->size, NULL) &&
			   elf_file_fullest_symbols(&file, &table, NULL);

	for (size_t i = 1; is_readable && !found && i < table.count; i++) {
		Elf64_Sym entry;

		if (!elf_symbols_get(&table, i, &entry, &function->name, NULL))
			break;
		function->offset = entry.st_value - object->link_address;
		function->size = entry.st_size;
		found = ELF64_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF &&
			matches(function, wanted);
	}
	elf_file_close(&file);
	return found;
}
