/*
 * What the loader's tests share: reading and patching the files that the build made, and reading
 * llvm-readelf's account of them. Paths are relative to $HSALITE_TEST_KERNELS. A helper that
 * cannot do its job fails the test, so call them on the test's own thread only.
 */
#ifndef HSALITE_TESTS_LOADER_FILES_H
#define HSALITE_TESTS_LOADER_FILES_H

#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "loader/metadata.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define PLAIN "loader/plain.co"
#define HANDMADE "gfx906/loader-handmade.co"

/* High enough that a relocation which loses the upper half is noticed. */
#define LOAD_ADDRESS UINT64_C(0x7f1234400000)

/* kernels/shapes.c and kernels/arguments.cl in every version, from both compilers. */
struct build {
	const char *shapes;
	const char *arguments;
	const char *processor;
	unsigned version;
};

enum {
	BUILD_COUNT = HAS_CLANG_15 ? 10 : 6
};
extern const struct build builds[BUILD_COUNT];

/* A private copy of a file, which a test may patch. It lasts until the next read_file(). */
struct file {
	uint8_t *bytes;
	size_t size;
};

struct file read_file(const char *path);
/* Likewise, but it lasts until the caller frees it. */
struct file keep_file(const char *path);

Elf64_Ehdr *header_of(struct file file);
Elf64_Phdr *load_segment_of(struct file file, unsigned number);
Elf64_Shdr *section_of(struct file file, const char *name);
void *contents_of(struct file file, const char *section);
Elf64_Sym *symbol_of(struct file file, const char *table, const char *name);

/* The object lasts until the next open_file() or read_file(), and so does its metadata. */
const struct code_object *open_file(struct file file);
const struct code_object *open_path(const char *path);
const struct metadata *metadata_of(const struct code_object *object);
const struct code_symbol *must_find(const struct code_object *object, const char *name);

void assert_contains(const char *text, const char *part);
void assert_refused(struct file file, const char *message_part);

/* Runs llvm-readelf. next_words() splits its next line, and closes the pipe at the end. */
struct listing {
	FILE *pipe;
	char line[1024];
	const char *words[16]; /* "" from word_count on */
	size_t word_count;
};

void list_with_readelf(struct listing *listing, const char *option, const char *path);
bool next_words(struct listing *listing);
bool word_is(const struct listing *listing, size_t index, const char *text);
uint64_t word_value(const struct listing *listing, size_t index, int base);

#endif
