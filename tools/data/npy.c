/*
 * Reads and writes the header of an .npy file. After the magic, the version and a length, that is a
 * dictionary as Python prints it: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
 */
#include "tools/data/npy.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE (sizeof(MAGIC) - 1)
#define VERSION_SIZE 2
#define NEWEST_VERSION 3
#define HEADER_ALIGNMENT 64

#define SAVE_AGAIN ". Save it again with numpy.save()"
#define DAMAGED "its header is damaged" SAVE_AGAIN
#define CUT_SHORT "it is cut short" SAVE_AGAIN
#define NO_NUMBERS \
	"its elements are not plain numbers. Convert it with astype(), or give its bytes with tofile()"

struct text {
	const char *next, *end;
};

struct dictionary {
	struct text descr;
	bool has_order, is_fortran, has_shape;
	uint64_t element_count; /* UINT64_MAX for as many or more */
	unsigned long_axes;	/* of more than one element */
};

static void skip_space(struct text *text)
{
	while (text->next < text->end && *text->next && strchr(" \t\r\n", *text->next))
		text->next++;
}

static bool take(struct text *text, const char *word)
{
	size_t length = strlen(word);

	skip_space(text);
	if ((size_t)(text->end - text->next) < length || memcmp(text->next, word, length) != 0)
		return false;
	text->next += length;
	return true;
}

static bool is_word(struct text text, const char *word)
{
	return (size_t)(text.end - text.next) == strlen(word) && take(&text, word);
}

static bool take_string(struct text *text, struct text *string)
{
	if (!take(text, "'") && !take(text, "\""))
		return false;
	string->next = text->next;
	string->end = memchr(text->next, text->next[-1], (size_t)(text->end - text->next));
	if (string->end)
		text->next = string->end + 1;
	return string->end != NULL;
}

static bool take_number(struct text *text, uint64_t *number)
{
	skip_space(text);

	const char *first = text->next;

	for (*number = 0; text->next < text->end && *text->next >= '0' && *text->next <= '9';)
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *text->next++ - '0', number))
			return false;
	return text->next > first;
}

static bool take_shape(struct text *text, struct dictionary *dictionary)
{
	uint64_t length, *count = &dictionary->element_count;

	*count = 1;
	dictionary->long_axes = 0;
	if (!take(text, "("))
		return false;
	while (!take(text, ")")) {
		if (!take_number(text, &length))
			return false;
		take(text, "L"); /* from Python 2 */
		dictionary->long_axes += length > 1;
		if (__builtin_mul_overflow(*count, length, count))
			*count = UINT64_MAX;
		if (!take(text, ","))
			return take(text, ")");
	}
	return true;
}

static const char *take_entry(struct text *text, struct dictionary *dictionary)
{
	struct text key;
	bool is_read = false;

	if (!take_string(text, &key) || !take(text, ":"))
		return DAMAGED;
	if (is_word(key, "descr")) {
		if (take(text, "[")) /* the fields of a record */
			return NO_NUMBERS;
		is_read = take_string(text, &dictionary->descr);
	} else if (is_word(key, "fortran_order")) {
		dictionary->is_fortran = take(text, "True");
		is_read = dictionary->has_order = dictionary->is_fortran || take(text, "False");
	} else if (is_word(key, "shape")) {
		is_read = dictionary->has_shape = take_shape(text, dictionary);
	}
	return is_read ? NULL : DAMAGED;
}

static const char *read_dictionary(struct text text, struct dictionary *dictionary)
{
	if (!take(&text, "{"))
		return DAMAGED;
	for (bool may_go_on = true; !take(&text, "}"); may_go_on = take(&text, ",")) {
		const char *problem = may_go_on ? take_entry(&text, dictionary) : DAMAGED;

		if (problem)
			return problem;
	}
	skip_space(&text);
	return text.next == text.end && dictionary->descr.end && dictionary->has_order &&
			       dictionary->has_shape
		       ? NULL
		       : DAMAGED;
}

static const char *read_descr(struct text descr, struct number_type *type, size_t *element_size)
{
	static const struct {
		char code[4];
		enum number_kind kind;
		uint8_t size, parts;
	} known[] = {
		{ "b1", NUMBER_UNSIGNED, 1, 1 }, { "i1", NUMBER_SIGNED, 1, 1 },
		{ "u1", NUMBER_UNSIGNED, 1, 1 }, { "i2", NUMBER_SIGNED, 2, 1 },
		{ "u2", NUMBER_UNSIGNED, 2, 1 }, { "i4", NUMBER_SIGNED, 4, 1 },
		{ "u4", NUMBER_UNSIGNED, 4, 1 }, { "i8", NUMBER_SIGNED, 8, 1 },
		{ "u8", NUMBER_UNSIGNED, 8, 1 }, { "f2", NUMBER_FLOAT, 2, 1 },
		{ "f4", NUMBER_FLOAT, 4, 1 },	 { "f8", NUMBER_FLOAT, 8, 1 },
		{ "c8", NUMBER_FLOAT, 4, 2 },	 { "c16", NUMBER_FLOAT, 8, 2 },
	};
	bool is_big_endian = take(&descr, ">");

	if (!is_big_endian && !take(&descr, "<") && !take(&descr, "|"))
		take(&descr, "=");
	if (is_word(descr, "f16") || is_word(descr, "c32"))
		return "its numbers are long doubles, which no GPU has. Convert it with astype()";
	for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++) {
		if (!is_word(descr, known[i].code))
			continue;
		*type = (struct number_type){ known[i].kind, known[i].size };
		*element_size = type->size * known[i].parts;
		return is_big_endian && type->size > 1
			       ? "its numbers are big endian. Save a.astype(a.dtype.newbyteorder('<'))"
			       : NULL;
	}
	return NO_NUMBERS;
}

static const char *find_dictionary(const uint8_t *bytes, size_t size, struct text *text)
{
	size_t start = MAGIC_SIZE + VERSION_SIZE;
	uint32_t length = 0;

	if (!npy_has_magic(bytes, size))
		return "it is not in NumPy's format. Save it with numpy.save(), or rename it";
	if (size < start + sizeof(length))
		return CUT_SHORT;
	if (bytes[MAGIC_SIZE] < 1 || bytes[MAGIC_SIZE] > NEWEST_VERSION || bytes[MAGIC_SIZE + 1])
		return "its format's version is not 1.0, 2.0 or 3.0" SAVE_AGAIN;

	size_t width = bytes[MAGIC_SIZE] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);

	memcpy(&length, bytes + start, width);
	start += width;
	if (length > NPY_MAX_HEADER_SIZE)
		return "its header is over 10,000 bytes. Save an array of plain numbers";
	if (length > size - start)
		return CUT_SHORT;
	*text = (struct text){ (const char *)bytes + start, (const char *)bytes + start + length };
	return NULL;
}

bool npy_has_magic(const uint8_t *bytes, size_t size)
{
	return size >= MAGIC_SIZE && !memcmp(bytes, MAGIC, MAGIC_SIZE);
}

const char *npy_read(const uint8_t *bytes, size_t size, struct npy_array *array)
{
	struct dictionary dictionary = { 0 };
	struct text text;
	size_t element_size;
	const char *problem = find_dictionary(bytes, size, &text);

	if (!problem)
		problem = read_dictionary(text, &dictionary);
	if (!problem)
		problem = read_descr(dictionary.descr, &array->type, &element_size);
	if (problem)
		return problem;
	if (dictionary.is_fortran && dictionary.long_axes > 1 && dictionary.element_count)
		return "it is in Fortran's order, as a transposed array is. Save "
		       "numpy.ascontiguousarray(a), or a.T for the same bytes";
	array->header_size = (size_t)((const uint8_t *)text.end - bytes);
	size -= array->header_size;
	if (dictionary.element_count > size / element_size)
		return CUT_SHORT;
	if (dictionary.element_count * element_size < size)
		return "more follows its array. Save each array to a file of its own";
	return NULL;
}

struct npy_header npy_make_header(struct number_type type, const struct shape *shape)
{
	struct npy_header header = { MAGIC "\1\0", MAGIC_SIZE + VERSION_SIZE + sizeof(uint16_t) };
	char *start = (char *)header.bytes + header.size, *end = start;

	end += sprintf(end, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
		       type.size == 1 ? '|' : '<', type.kind, type.size);
	for (size_t i = 0; i < shape->count; i++)
		end += sprintf(end, "%s%" PRIu64, i ? ", " : "", shape->lengths[i]);
	end = stpcpy(end, shape->count == 1 ? ",), }" : "), }");
	while ((header.size + (size_t)(end - start) + 1) % HEADER_ALIGNMENT)
		*end++ = ' ';
	*end++ = '\n';

	uint16_t length = (uint16_t)(end - start);

	memcpy(start - sizeof(length), &length, sizeof(length));
	header.size += length;
	return header;
}
