/* Remembers files, kernels and places. One lock guards them all, and the symbol reader. */
#include "program/code.h"
#include "program/list.h"
#include "program/symbols.h"
#include "report/report.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECENT_PLACES 32
#define UNKNOWN_NAME "unnamed code"

/* How much further than its file's size a code object's code may reach. */
#define SEGMENT_PADDING 0x10000

/* Reserved for the implementation, like every name that begins with two underscores. */
#define VENDOR_PREFIX "__amd_"

struct code_file {
	char *name; /* a URI, or the path of a file of the host */
	struct file_bytes bytes;
	struct symbols *symbols; /* NULL if the file cannot be read */
	void *places;		 /* by address in the file */
	void *kernels;		 /* by loaded address */
	struct code_file *next;
};

/* An item of one of the search trees. */
struct known {
	uint64_t address;
	union {
		struct place place;
		struct program_kernel kernel;
		const struct program_kernel *current;
	};
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct symbol_reader *reader;
static _Atomic uint64_t list_address;
static struct code_file *files;
static struct code_file no_file;
static void *current_kernels; /* since the code last changed */
static atomic_bool code_has_changed;

static void reset_lock(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void load_reader(void)
{
	char path[PATH_MAX + sizeof(SYMBOLS_LIBRARY)];

	snprintf(path, sizeof(path), "%s/" SYMBOLS_LIBRARY, run_machine()->libraries);

	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

	reader = library ? dlsym(library, "hsalite_sim_symbol_reader") : NULL;
	if (!reader)
		rule_broken(
			NO_RULE,
			"cannot load the reader of names and source lines: %s. Install libdw, and all of lib/hsalite",
			dlerror());
	/* Linux 6.1 has no call by which a runtime names its list, so debuggers look for this. */
	if (!list_address)
		list_address = (uintptr_t)dlsym(RTLD_DEFAULT, "_amdgpu_r_debug");
	pthread_atfork(NULL, NULL, reset_lock);
}

void program_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_reader);
}

void program_set_list(uint64_t r_debug)
{
	list_address = r_debug;
}

void program_code_changed(void)
{
	code_has_changed = true;
}

static int compare_known(const void *first, const void *second)
{
	const struct known *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

/* A new item is zeroed. */
static struct known *find_or_add(void **tree, uint64_t address)
{
	struct known **found = tfind(&(struct known){ .address = address }, tree, compare_known);
	struct known *fresh;

	if (found)
		return *found;
	fresh = must(calloc(1, sizeof(*fresh)));
	fresh->address = address;
	must(tsearch(fresh, tree, compare_known));
	return fresh;
}

static struct code_file *find_file(const char *name)
{
	struct code_file *file = files;

	while (file && strcmp(file->name, name) != 0)
		file = file->next;
	return file;
}

static struct code_file *add_file(const char *name, struct file_bytes bytes)
{
	struct code_file *file = must(malloc(sizeof(*file)));

	*file = (struct code_file){ .name = must(strdup(name)), .bytes = bytes, .next = files };
	if (bytes.start)
		file->symbols = reader->open(bytes.start, bytes.size);
	files = file;
	return file;
}

static bool is_elf_file(struct file_bytes bytes)
{
	return bytes.start && bytes.size >= SELFMAG && memcmp(bytes.start, ELFMAG, SELFMAG) == 0;
}

static bool are_equal(struct file_bytes a, struct file_bytes b)
{
	return a.start && b.start && a.size == b.size && memcmp(a.start, b.start, a.size) == 0;
}

/*
 * The memory that a URI names may hold other code by now, or nothing: a program may free it once
 * the code is loaded. A file on disk is taken to stay as it is.
 */
static struct code_file *file_of_uri(const char *uri)
{
	struct code_file *known = find_file(uri);

	if (known && !strncmp(uri, "file:", strlen("file:")))
		return known;
	const struct file_bytes bytes = bytes_of_uri(uri);

	if (known && (!is_elf_file(bytes) || are_equal(known->bytes, bytes))) {
		free(bytes.start);
		return known;
	}
	return add_file(uri, bytes);
}

static bool file_holds(const struct code_file *file, uint64_t address)
{
	return file->symbols ? reader->holds(file->symbols, address)
			     : address < file->bytes.size + SEGMENT_PADDING;
}

static const struct program_kernel *identify_kernel(uint64_t address)
{
	static struct listed_code listed;
	struct code_file *file =
		list_find(list_address, address, &listed) ? file_of_uri(listed.uri) : NULL;
	struct place place = { .function = UNKNOWN_NAME };
	const char *symbol = NULL;

	if (file && !file_holds(file, address - listed.load_delta))
		file = NULL;
	if (file && file->symbols)
		symbol = reader->describe(file->symbols, address - listed.load_delta, &place);

	struct program_kernel *kernel =
		&find_or_add(&(file ? file : &no_file)->kernels, address - place.offset)->kernel;

	if (!kernel->name)
		*kernel = (struct program_kernel){
			.name = place.function,
			.symbol = symbol ? symbol : "",
			.is_runtimes = file ? !strncmp(place.function, VENDOR_PREFIX,
						       strlen(VENDOR_PREFIX))
					    : list_address != 0,
			.load_delta = file ? listed.load_delta : address,
			.file = file,
		};
	return kernel;
}

const struct program_kernel *program_kernel_at(uint64_t address)
{
	program_prepare();
	pthread_mutex_lock(&lock);
	if (atomic_exchange(&code_has_changed, false)) {
		tdestroy(current_kernels, free);
		current_kernels = NULL;
	}
	struct known *known = find_or_add(&current_kernels, address);

	if (!known->current)
		known->current = identify_kernel(address);

	const struct program_kernel *kernel = known->current;

	pthread_mutex_unlock(&lock);
	return kernel;
}

static const struct place *place_in_file(struct code_file *file, uint64_t address)
{
	struct place *place = &find_or_add(&file->places, address)->place;

	if (!place->function && file->symbols)
		reader->describe(file->symbols, address, place);
	if (!place->function) {
		place->function = file->name && file->name[0] == '/' ? file->name : UNKNOWN_NAME;
		place->offset = address;
	}
	return place;
}

const struct place *place_in_kernel(const struct program_kernel *kernel, uint64_t address)
{
	static __thread struct recent {
		const struct program_kernel *kernel;
		uint64_t address;
		const struct place *place;
	} recents[RECENT_PLACES];
	struct recent *recent = &recents[address / 4 % RECENT_PLACES];

	if (recent->kernel != kernel || recent->address != address) {
		pthread_mutex_lock(&lock);
		*recent = (struct recent){ kernel, address,
					   place_in_file(kernel->file ? kernel->file : &no_file,
							 address - kernel->load_delta) };
		pthread_mutex_unlock(&lock);
	}
	return recent->place;
}

struct host_search {
	uint64_t address, load_delta;
	char path[PATH_MAX];
};

static int search_library(struct dl_phdr_info *library, size_t size, void *argument)
{
	struct host_search *search = argument;

	(void)size;
	for (const ElfW(Phdr) *segment = library->dlpi_phdr;
	     segment < library->dlpi_phdr + library->dlpi_phnum; segment++) {
		if (segment->p_type == PT_LOAD &&
		    search->address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
			search->load_delta = library->dlpi_addr;
			return realpath(*library->dlpi_name ? library->dlpi_name : "/proc/self/exe",
					search->path)
				       ? 1
				       : -1;
		}
	}
	return 0;
}

/* The byte before a return address belongs to the call. */
const struct place *place_on_host(const void *return_address)
{
	struct host_search search = { .address = (uintptr_t)return_address - 1 };
	const bool is_found = dl_iterate_phdr(search_library, &search) > 0;

	program_prepare();
	pthread_mutex_lock(&lock);

	struct code_file *file = is_found ? find_file(search.path) : &no_file;
	const struct place *place =
		place_in_file(file ? file : add_file(search.path, bytes_of_file(search.path)),
			      search.address - search.load_delta);

	pthread_mutex_unlock(&lock);
	return place;
}
