/* The MessagePack reader on every encoding of the format's specification. */
#include "files.h"
#include "loader/msgpack.h"

struct sample {
	const char *bytes;
	size_t size;
};

#define SAMPLE(literal) { literal, sizeof(literal) - 1 }

static struct msgpack reader_of(struct sample sample)
{
	const uint8_t *bytes = (const uint8_t *)sample.bytes;

	return (struct msgpack){ .next = bytes, .end = bytes + sample.size };
}

static void a_number_reads_the_same_in_every_width(void **state)
{
	static const struct sample samples[] = {
		SAMPLE("\x7f"),
		SAMPLE("\xcc\x7f"),
		SAMPLE("\xcd\0\x7f"),
		SAMPLE("\xce\0\0\0\x7f"),
		SAMPLE("\xcf\0\0\0\0\0\0\0\x7f"),
		SAMPLE("\xd0\x7f"),
		SAMPLE("\xd1\0\x7f"),
		SAMPLE("\xd2\0\0\0\x7f"),
		SAMPLE("\xd3\0\0\0\0\0\0\0\x7f"),
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		struct msgpack reader = reader_of(samples[i]);

		assert_int_equal(msgpack_u32(&reader), 127);
		assert_ptr_equal(reader.next, reader.end);
	}
}

static void negative_wide_and_other_values_are_no_u32(void **state)
{
	static const struct sample samples[] = {
		SAMPLE("\xff"), SAMPLE("\xd0\x80"), SAMPLE("\xcf\0\0\0\1\0\0\0\0"),
		SAMPLE("\xc0"), SAMPLE("\xc3"),	    SAMPLE("\xa1z"),
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		struct msgpack reader = reader_of(samples[i]);

		assert_int_equal(msgpack_u32(&reader), 0);
		assert_non_null(reader.problem);
	}
}

static void every_value_is_skipped_exactly_and_none_when_cut_short(void **state)
{
	static const struct sample samples[] = {
		SAMPLE("\xc0"),
		SAMPLE("\xc2"),
		SAMPLE("\xe0"),
		SAMPLE("\xd1\xff\xff"),
		SAMPLE("\xa2xy"),
		SAMPLE("\xd9\2xy"),
		SAMPLE("\xda\0\2xy"),
		SAMPLE("\xdb\0\0\0\2xy"),
		SAMPLE("\xc4\2xy"),
		SAMPLE("\xc5\0\2xy"),
		SAMPLE("\xc6\0\0\0\2xy"),
		SAMPLE("\xc7\2Txy"),
		SAMPLE("\xc8\0\2Txy"),
		SAMPLE("\xc9\0\0\0\2Txy"),
		SAMPLE("\xcawxyz"),
		SAMPLE("\xcbstuvwxyz"),
		SAMPLE("\xd4Tz"),
		SAMPLE("\xd5Tyz"),
		SAMPLE("\xd6Twxyz"),
		SAMPLE("\xd7Tstuvwxyz"),
		SAMPLE("\xd8Tklmnopqrstuvwxyz"),
		SAMPLE("\x92\1\x90"),
		SAMPLE("\xdc\0\2\1\2"),
		SAMPLE("\xdd\0\0\0\2\1\2"),
		SAMPLE("\x81\1\x80"),
		SAMPLE("\xde\0\1\1\2"),
		SAMPLE("\xdf\0\0\0\1\1\2"),
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		for (size_t size = 0; size <= samples[i].size; size++) {
			struct msgpack reader =
				reader_of((struct sample){ samples[i].bytes, size });

			msgpack_skip(&reader, 2);
			assert_int_equal(reader.problem == NULL, size == samples[i].size);
			assert_ptr_equal(reader.next, reader.end);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_number_reads_the_same_in_every_width),
		cmocka_unit_test(negative_wide_and_other_values_are_no_u32),
		cmocka_unit_test(every_value_is_skipped_exactly_and_none_when_cut_short),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
