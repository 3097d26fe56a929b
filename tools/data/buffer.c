/* Buffers from and to raw files, NumPy's files, and text. */
#include "tools/data/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

#define MAX_BUFFER_SIZE (UINT64_C(1) << 40)
#define ZIP_MAGIC "PK\3\4"

void reject_argument(const char *word, const char *why)
{
	quit(EXIT_USAGE, "cannot use the argument \"%s\": %s", escape(word).text, why);
}

static bool has_ending(const char *path, const char *ending)
{
	const char *dot = strrchr(path, '.');

	return dot && !strcasecmp(dot, ending);
}

/* Takes a type's name from the text, if that mark follows it. */
static bool take_type(struct buffer *buffer, const char **text, char mark)
{
	const char *rest = *text;
	struct number_type type = number_type_read(&rest);

	if (type.kind == NUMBER_UNKNOWN || *rest != mark)
		return false;
	buffer->type = type;
	*text = rest + 1;
	return true;
}

static void parse_list(struct buffer *buffer, const char *word, const char *text)
{
	char *list = new_text("%s", text), *rest = list;
	struct number_words why;
	size_t count = 1;

	for (const char *at = text; (at = strchr(at, ',')); at++)
		count++;
	buffer->shape = (struct shape){ { count }, 1 };
	buffer->size = count * buffer->type.size;
	buffer->image = allocate(buffer->size, 1);
	for (size_t i = 0; i < count; i++) {
		const char *number = strsep(&rest, ",");

		number += strspn(number, " ");
		if (!number_parse(buffer->type, number, buffer->image + i * buffer->type.size,
				  &why))
			quit(EXIT_USAGE, "cannot use \"%s\", number %zu of the argument \"%s\": %s",
			     escape(number).text, i + 1, escape(word).text, why.text);
	}
	free(list);
}

static void parse_shape(struct buffer *buffer, const char *word, const char *text)
{
	struct shape *shape = &buffer->shape;
	uint64_t length;

	buffer->starts_as_zeros = true;
	buffer->size = buffer->type.size;
	while (shape->count < NPY_MAX_DIMENSIONS && read_number(&text, &length) && length >= 1) {
		if (length > MAX_BUFFER_SIZE / buffer->size)
			reject_argument(word, "a buffer has at most 1 TiB");
		shape->lengths[shape->count++] = length;
		buffer->size *= length;
		if (!*text)
			return;
		if (*text++ != ',')
			break;
	}
	reject_argument(word, "after the type, give how many numbers there are, as in f32:1000; or "
			      "rows and columns, as in f32:32,64");
}

/* A path may hold colons, so the size is what follows the last one. */
static void parse_output(struct buffer *buffer, const char *word, const char *text)
{
	const char *last = strrchr(text, ':');

	if (!last || last == text)
		reject_argument(word, "write it as out:PATH:BYTES or out:PATH:TYPE:SHAPE");

	const char *before = memrchr(text, ':', (size_t)(last - text));
	const char *rest = before ? before + 1 : "";
	bool has_type = before != text && take_type(buffer, &rest, ':');

	buffer->starts_as_zeros = true;
	buffer->path = new_text("%.*s", (int)((has_type ? before : last) - text), text);
	if (has_type)
		parse_shape(buffer, word, rest);
	else if (has_ending(buffer->path, ".npy") || strcasestr(buffer->path, ".npy:"))
		reject_argument(word, "a NumPy file needs a type from i8 to f64 and a shape, as in "
				      "out:b.npy:f32:1000");
	else
		buffer->size = parse_size("out:PATH:BYTES", last + 1, 1, MAX_BUFFER_SIZE);

	if (has_ending(buffer->path, ".npy")) {
		struct npy_header header = npy_make_header(buffer->type, &buffer->shape);

		buffer->header_size = header.size;
		buffer->image = memcpy(allocate(header.size, 1), header.bytes, header.size);
	}
}

struct buffer *buffer_parse(enum buffer_use use, const char *word, const char *text)
{
	struct buffer *buffer = allocate(1, sizeof(*buffer));

	buffer->use = use;
	if (use == BUFFER_OUT) {
		parse_output(buffer, word, text);
	} else if (take_type(buffer, &text, '=')) {
		if (use == BUFFER_INOUT)
			reject_argument(word,
					"a list has no file to be saved to. To see it afterwards, "
					"write show: for inout:");
		parse_list(buffer, word, text);
	} else if (use == BUFFER_SHOW) {
		if (!take_type(buffer, &text, ':'))
			reject_argument(word, "write it as in show:i32:16 or show:f32=1,2,3");
		parse_shape(buffer, word, text);
	} else if (*text) {
		buffer->path = new_text("%s", text);
	} else {
		reject_argument(word, "write a buffer as in:PATH, inout:PATH or in:f32=1,2,3");
	}
	return buffer;
}

void buffer_free(struct buffer *buffer)
{
	if (!buffer)
		return;
	free(buffer->path);
	free(buffer->image);
	free(buffer);
}

/* A pipe has no telling name, so the magic alone makes a file NumPy's. */
void buffer_load(struct buffer *buffer, struct size_limit limit)
{
	if (!buffer->path || buffer->use == BUFFER_OUT)
		return;

	struct bytes file = read_whole_file(buffer->path, limit);
	struct npy_array array = { 0 };
	const char *problem = NULL;

	buffer->image = file.data;
	if (npy_has_magic(file.data, file.size) || has_ending(buffer->path, ".npy"))
		problem = npy_read(file.data, file.size, &array);
	if ((problem || has_ending(buffer->path, ".npz")) && file.size >= strlen(ZIP_MAGIC) &&
	    !memcmp(file.data, ZIP_MAGIC, strlen(ZIP_MAGIC)))
		problem = "it is an archive of arrays. Unzip it, or save one with numpy.save()";
	if (problem)
		quit(EXIT_FAILED, "cannot use %s as an array: %s", escape(buffer->path).text,
		     problem);
	buffer->type = array.type;
	buffer->header_size = array.header_size;
	buffer->size = file.size - array.header_size;
}

void buffer_drop_contents(struct buffer *buffer)
{
	buffer->image = resize(buffer->image, buffer->header_size + 1, 1);
}

void *buffer_make_room(struct buffer *buffer)
{
	buffer->image = resize(buffer->image, buffer->header_size + buffer->size + 1, 1);
	return buffer->image + buffer->header_size;
}

void buffer_print(const struct buffer *buffer)
{
	size_t count = buffer->size / buffer->type.size;
	size_t columns = buffer->shape.lengths[buffer->shape.count - 1];

	for (size_t i = 0; i < count && !ferror(stdout); i++) {
		number_print(stdout, buffer->type, buffer->image + i * buffer->type.size);
		putchar((i + 1) % columns ? ' ' : '\n');
	}
}
