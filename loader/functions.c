/* Lists the functions in an object's symbol table, and sorts them twice. */
#include "loader/functions.h"

#include "loader/internal.h"

/* Names may share their bytes, so the list ends where they would take too long to compare. */
static void list_functions(struct function_index *index, const struct code_object *object,
			   const struct elf_symbols *table)
{
	uint64_t name_bytes = 0;

	for (size_t i = 1; i < table->count && name_bytes <= CODE_OBJECT_MAX_NAME_BYTES; i++) {
		const char *name;
		Elf64_Sym entry;

		if (!elf_symbols_get(table, i, &entry, &name, NULL))
			break;
		if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_shndx == SHN_UNDEF)
			continue;
		name_bytes += strlen(name);
		index->all[index->count++] =
			(struct code_function){ name, entry.st_value - object->link_address,
						entry.st_size };
	}
}

/* Assembly often gives a function no size, and a damaged file may give it any. */
static uint64_t end_of(const struct code_function *function)
{
	uint64_t size = function->size ? function->size : 1;

	return range_fits(function->offset, size, UINT64_MAX) ? function->offset + size
							      : UINT64_MAX;
}

static int compare_names(const void *left, const void *right)
{
	const struct code_function *a = *(const struct code_function *const *)left,
				   *b = *(const struct code_function *const *)right;
	int order = strcmp(a->name, b->name);

	return order ? order : (a > b) - (a < b);
}

/* A function comes before those that lie within it. */
static int compare_ranges(const void *left, const void *right)
{
	const struct code_function *a = *(const struct code_function *const *)left,
				   *b = *(const struct code_function *const *)right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	if (end_of(a) != end_of(b))
		return end_of(a) > end_of(b) ? -1 : 1;
	return (a > b) - (a < b);
}

/* What is kept has rising names, or rising starts and ends, as a binary search needs. */
static void sort_functions(struct function_index *index)
{
	const struct code_function **names = index->by_name, **ranges = index->by_offset;

	for (size_t i = 0; i < index->count; i++)
		names[i] = ranges[i] = &index->all[i];
	qsort(names, index->count, sizeof(void *), compare_names);
	qsort(ranges, index->count, sizeof(void *), compare_ranges);
	for (size_t i = 0; i < index->count; i++) {
		if (i == 0 || strcmp(names[i]->name, names[index->name_count - 1]->name) != 0)
			names[index->name_count++] = names[i];
		if (i == 0 || end_of(ranges[i]) > end_of(ranges[index->offset_count - 1]))
			ranges[index->offset_count++] = ranges[i];
	}
}

static bool fill_index(struct function_index *index, const struct code_object *object,
		       const struct elf_symbols *table)
{
	index->all = calloc(table->count + 1, sizeof(*index->all));
	if (!index->all)
		return false;
	list_functions(index, object, table);
	index->by_name = calloc(2 * index->count + 1, sizeof(void *));
	if (!index->by_name)
		return false;
	index->by_offset = index->by_name + index->count;
	sort_functions(index);
	return true;
}

/* The object has passed these checks once, so only a lack of memory can fail them. */
struct function_index *function_index_create(const struct code_object *object)
{
	struct function_index *index = calloc(1, sizeof(*index));
	struct elf_symbols table;
	struct elf_file file;

	if (!index)
		return NULL;
	if (!elf_file_open(&file, object->bytes, object->size, NULL) ||
	    !elf_file_fullest_symbols(&file, &table, NULL) || !fill_index(index, object, &table)) {
		function_index_destroy(index);
		index = NULL;
	}
	elf_file_close(&file);
	return index;
}

void function_index_destroy(struct function_index *index)
{
	if (!index)
		return;
	free(index->all);
	free(index->by_name);
	free(index);
}

static int match_name(const void *name, const void *element)
{
	return strcmp(name, (*(const struct code_function *const *)element)->name);
}

const struct code_function *function_index_find(const struct function_index *index,
						const char *name)
{
	const struct code_function **found =
		bsearch(name, index->by_name, index->name_count, sizeof(void *), match_name);

	return found ? *found : NULL;
}

static int match_offset(const void *key, const void *element)
{
	const struct code_function *function = *(const struct code_function *const *)element;
	uint64_t offset = *(const uint64_t *)key;

	return (offset >= end_of(function)) - (offset < function->offset);
}

const struct code_function *function_index_at(const struct function_index *index, uint64_t offset)
{
	const struct code_function **found = bsearch(&offset, index->by_offset, index->offset_count,
						     sizeof(void *), match_offset);

	return found ? *found : NULL;
}
