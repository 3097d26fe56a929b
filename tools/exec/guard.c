/* Remembers which kernels a program uses and which HIP would skip, and ends it when one is both. */
#include "tools/exec/guard.h"

#include <hsalite/runtime.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Static kernels of different files may share a name, and then share its fate. */
struct kernel {
	char *name;
	char *refusal; /* NULL unless HIP would skip it */
	bool is_used;
};

struct host_function {
	const void *address;
	struct kernel *kernel;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *kernels, *host_functions; /* trees, by name and by address */
static const char *any_refusal;
static bool are_all_used;

_Noreturn static void end_program(const char *reason)
{
	fflush(NULL);
	fprintf(stderr, "hsalite: ending the program: %s\n", reason);
	_exit(EXIT_FAILURE);
}

static void *or_else_end(void *memory)
{
	if (!memory)
		end_program("the host is out of memory");
	return memory;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct kernel *)a)->name, ((const struct kernel *)b)->name);
}

static int compare_addresses(const void *a, const void *b)
{
	uintptr_t left = (uintptr_t)((const struct host_function *)a)->address;
	uintptr_t right = (uintptr_t)((const struct host_function *)b)->address;

	return (left > right) - (left < right);
}

static void *find_entry(const void *key, void **tree, int (*compare)(const void *, const void *))
{
	void **node = tfind(key, tree, compare);

	return node ? *node : NULL;
}

static void *find_or_add_entry(const void *key, size_t size, void **tree,
			       int (*compare)(const void *, const void *))
{
	void *entry = find_entry(key, tree, compare);

	if (entry)
		return entry;
	entry = memcpy(or_else_end(malloc(size)), key, size);
	return *(void **)or_else_end(tsearch(entry, tree, compare));
}

/* The name is copied, since its library may be closed. Another may then come to the same address.
 */
void guard_note_kernel(const void *host_function, const char *name)
{
	pthread_mutex_lock(&lock);
	struct kernel *kernel = find_or_add_entry(&(struct kernel){ .name = (char *)name },
						  sizeof(*kernel), &kernels, compare_names);
	struct host_function *function =
		find_or_add_entry(&(struct host_function){ .address = host_function },
				  sizeof(*function), &host_functions, compare_addresses);

	if (kernel->name == name)
		kernel->name = or_else_end(strdup(name));
	function->kernel = kernel;
	pthread_mutex_unlock(&lock);
}

void guard_note_use(const void *host_function)
{
	pthread_mutex_lock(&lock);
	const struct host_function *function =
		find_entry(&(struct host_function){ .address = host_function }, &host_functions,
			   compare_addresses);

	if (function && function->kernel->refusal)
		end_program(function->kernel->refusal);
	if (function)
		function->kernel->is_used = true;
	pthread_mutex_unlock(&lock);
}

void guard_note_use_of_all(void)
{
	pthread_mutex_lock(&lock);
	if (any_refusal)
		end_program(any_refusal);
	are_all_used = true;
	pthread_mutex_unlock(&lock);
}

/* HIP loads a kernel within its first launch, so one that is used already is left to the library.
 */
static bool take_on_kernel(const char *name, const char *refusal)
{
	pthread_mutex_lock(&lock);
	struct kernel *kernel =
		find_entry(&(struct kernel){ .name = (char *)name }, &kernels, compare_names);
	bool is_taken_on = kernel && !kernel->is_used && !are_all_used;

	if (is_taken_on && !kernel->refusal)
		any_refusal = kernel->refusal = or_else_end(strdup(refusal));
	pthread_mutex_unlock(&lock);
	return is_taken_on;
}

__attribute__((constructor)) static void start_guarding(void)
{
	hsalite_set_launch_guard(take_on_kernel);
}
