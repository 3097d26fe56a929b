/* The calls that need only a file, also on damaged ones. */
#include <elf.h>

#include "hsalite/source-api/rig.h"

#define ROUNDS 300

static void a_line_and_its_address_lead_to_each_other(void **state)
{
	struct file file = read_file(program_code().text);
	hsalite_line line = marked_line("bottom");
	const uint64_t *addresses;
	hsalite_lines *lines;
	size_t count;

	(void)state;
	assert_done(hsalite_lines_open(file.bytes, file.size, &lines));
	free(file.bytes);
	line.number--; /* an empty one */
	assert_done(hsalite_lines_find(lines, line.path, &line.number, &addresses, &count));
	assert_int_equal(count, 1);
	assert_int_equal(line.number, marked_line("bottom").number);
	assert_at_mark(hsalite_lines_at(lines, addresses[0]), "bottom");
	assert_done(hsalite_lines_find(lines, "gram.h", &line.number, &addresses, &count));
	assert_int_equal(count + line.number, 0);
	hsalite_lines_close(lines);
}

static void what_has_no_lines_is_refused_and_finds_nothing(void **state)
{
	hsalite_parameter parameter = { .size = sizeof(parameter) };
	hsalite_lines *lines;

	(void)state;
	assert_source(hsalite_lines_open(".debug_line", 11, &lines),
		      HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	assert_contains(hsalite_source_error(), "-g");
	assert_null(lines);
	assert_int_equal(hsalite_lines_at(lines, 4096).number, 0);
	assert_int_equal(hsalite_lines_skip_prologue(lines, 4096), 4096);
	assert_source(hsalite_lines_parameter_at(lines, 4096, 0, &parameter),
		      HSA_STATUS_ERROR_INVALID_INDEX);
	assert_source(hsalite_lines_open(NULL, 0, &lines), HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

/* Changes a few bytes in the sections that are not loaded, which are mostly DWARF. */
static void damage(char *bytes, unsigned *seed)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
	const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);

	for (int left = 1 + rand_r(seed) % 8; left;) {
		const Elf64_Shdr *section = &sections[rand_r(seed) % header->e_shnum];

		if (section->sh_type != SHT_PROGBITS || section->sh_addr || !section->sh_size)
			continue;
		bytes[section->sh_offset + (size_t)rand_r(seed) % section->sh_size] =
			(char)rand_r(seed);
		left--;
	}
}

static void damaged_debug_information_is_survived(void **state)
{
	hsalite_parameter parameter = { .size = sizeof(parameter) };
	unsigned seed = 1, answers = 0;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct file file = read_file(program_code().text);
		const uint64_t *addresses;
		hsalite_lines *lines;
		uint32_t number = 1 + (uint32_t)round % 100;
		size_t count;

		damage(file.bytes, &seed);
		hsalite_lines_open(file.bytes, file.size, &lines);
		assert_done(hsalite_lines_find(lines, "program.hip", &number, &addresses, &count));
		for (size_t i = 0; i < count; i++) {
			answers += hsalite_lines_at(lines, addresses[i]).number != 0;
			hsalite_lines_parameter_at(lines, addresses[i], 0, &parameter);
		}
		hsalite_lines_close(lines);
		free(file.bytes);
	}
	assert_true(answers > ROUNDS / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_line_and_its_address_lead_to_each_other),
		cmocka_unit_test(what_has_no_lines_is_refused_and_finds_nothing),
		cmocka_unit_test(damaged_debug_information_is_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
