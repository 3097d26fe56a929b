/* MessagePack decoding. The tags are from the format's specification (msgpack, spec.md). */
#include "loader/msgpack.h"

enum type {
	TYPE_INVALID,
	TYPE_NIL,
	TYPE_BOOLEAN,
	TYPE_UNSIGNED,
	TYPE_SIGNED,
	TYPE_STRING,
	TYPE_OPAQUE, /* floats, binary data and extensions: only ever skipped */
	TYPE_ARRAY,
	TYPE_MAP,
};

/* A tag below TAG_NIL, or from TAG_SMALL_NEGATIVE on, has a small number in its low bits. */
enum {
	TAG_SMALL_MAP = 0x80,
	TAG_SMALL_ARRAY = 0x90,
	TAG_SMALL_STRING = 0xa0,
	TAG_NIL = 0xc0,
	TAG_SMALL_NEGATIVE = 0xe0,
};

/* After any other tag comes a big-endian number: the value itself, a length or a count. */
static const struct format {
	uint8_t type;
	uint8_t number_size;
	uint8_t added; /* to that number */
} formats[TAG_SMALL_NEGATIVE] = {
	[0xc0] = { TYPE_NIL, 0, 0 },
	[0xc2] = { TYPE_BOOLEAN, 0, 0 },
	[0xc3] = { TYPE_BOOLEAN, 0, 1 },
	/* Binary data. */
	[0xc4] = { TYPE_OPAQUE, 1, 0 },
	[0xc5] = { TYPE_OPAQUE, 2, 0 },
	[0xc6] = { TYPE_OPAQUE, 4, 0 },
	/* Extensions, whose length leaves out their type byte. */
	[0xc7] = { TYPE_OPAQUE, 1, 1 },
	[0xc8] = { TYPE_OPAQUE, 2, 1 },
	[0xc9] = { TYPE_OPAQUE, 4, 1 },
	/* Floats. */
	[0xca] = { TYPE_OPAQUE, 0, 4 },
	[0xcb] = { TYPE_OPAQUE, 0, 8 },
	/* Integers. */
	[0xcc] = { TYPE_UNSIGNED, 1, 0 },
	[0xcd] = { TYPE_UNSIGNED, 2, 0 },
	[0xce] = { TYPE_UNSIGNED, 4, 0 },
	[0xcf] = { TYPE_UNSIGNED, 8, 0 },
	[0xd0] = { TYPE_SIGNED, 1, 0 },
	[0xd1] = { TYPE_SIGNED, 2, 0 },
	[0xd2] = { TYPE_SIGNED, 4, 0 },
	[0xd3] = { TYPE_SIGNED, 8, 0 },
	/* Extensions of a fixed size, plus their type byte. */
	[0xd4] = { TYPE_OPAQUE, 0, 1 + 1 },
	[0xd5] = { TYPE_OPAQUE, 0, 2 + 1 },
	[0xd6] = { TYPE_OPAQUE, 0, 4 + 1 },
	[0xd7] = { TYPE_OPAQUE, 0, 8 + 1 },
	[0xd8] = { TYPE_OPAQUE, 0, 16 + 1 },
	/* Strings, arrays and maps too long for a small tag. */
	[0xd9] = { TYPE_STRING, 1, 0 },
	[0xda] = { TYPE_STRING, 2, 0 },
	[0xdb] = { TYPE_STRING, 4, 0 },
	[0xdc] = { TYPE_ARRAY, 2, 0 },
	[0xdd] = { TYPE_ARRAY, 4, 0 },
	[0xde] = { TYPE_MAP, 2, 0 },
	[0xdf] = { TYPE_MAP, 4, 0 },
};

struct head {
	enum type type;
	uint64_t number;
};

void msgpack_fail(struct msgpack *reader, const char *problem)
{
	if (!reader->problem)
		reader->problem = problem;
	reader->next = reader->end;
}

static bool has_bytes(struct msgpack *reader, uint64_t count)
{
	if (count <= (size_t)(reader->end - reader->next))
		return true;
	msgpack_fail(reader, "it ends within a value");
	return false;
}

static struct format format_of(uint8_t tag)
{
	if (tag < TAG_SMALL_MAP)
		return (struct format){ TYPE_UNSIGNED, 0, tag };
	if (tag < TAG_SMALL_ARRAY)
		return (struct format){ TYPE_MAP, 0, tag - TAG_SMALL_MAP };
	if (tag < TAG_SMALL_STRING)
		return (struct format){ TYPE_ARRAY, 0, tag - TAG_SMALL_ARRAY };
	if (tag < TAG_NIL)
		return (struct format){ TYPE_STRING, 0, tag - TAG_SMALL_STRING };
	if (tag < TAG_SMALL_NEGATIVE)
		return formats[tag];
	return (struct format){ TYPE_SIGNED, 0, tag };
}

static bool has_contents(enum type type)
{
	return type == TYPE_STRING || type == TYPE_OPAQUE || type == TYPE_ARRAY || type == TYPE_MAP;
}

/* Reads a tag and its number. Only a negative integer comes back as TYPE_SIGNED. */
static struct head read_head(struct msgpack *reader)
{
	const struct head invalid = { TYPE_INVALID, 0 };

	if (!has_bytes(reader, 1))
		return invalid;

	struct format format = format_of(*reader->next++);
	struct head head = { format.type, 0 };

	if (!has_bytes(reader, format.number_size))
		return invalid;
	if (head.type == TYPE_SIGNED && format.number_size != 0 && *reader->next <= INT8_MAX)
		head.type = TYPE_UNSIGNED;
	for (unsigned i = 0; i < format.number_size; i++)
		head.number = head.number << 8 | *reader->next++;
	head.number += format.added;

	/* An element takes a byte at least, so this also stops a count that is absurd. */
	if (has_contents(head.type) && !has_bytes(reader, head.number))
		return invalid;
	return head;
}

static uint64_t expect(struct msgpack *reader, enum type type, const char *problem)
{
	struct head head = read_head(reader);

	if (head.type == type)
		return head.number;
	msgpack_fail(reader, problem);
	return 0;
}

size_t msgpack_map(struct msgpack *reader)
{
	return expect(reader, TYPE_MAP, "a map is expected");
}

size_t msgpack_array(struct msgpack *reader)
{
	return expect(reader, TYPE_ARRAY, "an array is expected");
}

struct msgpack_string msgpack_string(struct msgpack *reader)
{
	size_t length = expect(reader, TYPE_STRING, "a string is expected");
	struct msgpack_string string = { (const char *)reader->next, length };

	reader->next += length;
	return string;
}

uint32_t msgpack_u32(struct msgpack *reader)
{
	uint64_t number = expect(reader, TYPE_UNSIGNED, "a number of 0 or more is expected");

	if (number <= UINT32_MAX)
		return number;
	msgpack_fail(reader, "a number has more than 32 bits");
	return 0;
}

bool msgpack_flag(struct msgpack *reader)
{
	struct head head = read_head(reader);

	if (head.type == TYPE_BOOLEAN || head.type == TYPE_UNSIGNED)
		return head.number != 0;
	msgpack_fail(reader, "true or false is expected");
	return false;
}

void msgpack_skip(struct msgpack *reader, unsigned levels)
{
	struct head head = read_head(reader);

	if (head.type == TYPE_INVALID) {
		msgpack_fail(reader, "a value has an unknown tag");
	} else if (head.type == TYPE_STRING || head.type == TYPE_OPAQUE) {
		reader->next += head.number;
	} else if (head.type == TYPE_ARRAY || head.type == TYPE_MAP) {
		uint64_t values = head.type == TYPE_MAP ? 2 * head.number : head.number;

		if (levels == 0)
			msgpack_fail(reader, "it is nested too deeply");
		for (; values > 0 && !reader->problem; values--)
			msgpack_skip(reader, levels - 1);
	}
}
