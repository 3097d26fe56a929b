/* The input is a section of notes. It goes at the very end of an object that is otherwise sound. */
#include "../loader/files.h"
#include "target.h"

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	static struct file sound;

	if (!sound.bytes)
		sound = keep_file("loader/two-files.co");

	struct file file = { malloc(sound.size + size), sound.size + size };

	PROMISE(file.bytes != NULL);
	memcpy(mempcpy(file.bytes, sound.bytes, sound.size), bytes, size);

	Elf64_Shdr *notes = section_of(file, ".note");

	notes->sh_offset = sound.size;
	notes->sh_size = size;

	const struct code_object *object = code_object_open(file.bytes, file.size, NULL);

	PROMISE(object != NULL);

	bool is_accepted = check_metadata(object);

	code_object_close(object);
	free(file.bytes);
	return is_accepted;
}
