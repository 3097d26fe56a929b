/*
 * The input is the folder of KFD's nodes. Each file is a NUL, its path, a newline and its text.
 * A text of '!' and one more byte stands for the errno with that value.
 *
 * The library reads the topology once in a process. To do so again, and from memory, this file
 * includes its source.
 */
#include <stdarg.h>
#include <stdio.h>

#include "target.h"

#define sysfs_read read_from_input
#include "kfd/topology.c" /* NOLINT(bugprone-suspicious-include): see above */
#include "runtime/base/failure.h"

/* A count of 65,536 absent links is fine, but would take all the time. */
#define MAX_READS 500

/* As the runtime passes it on. */
static void check_failure(void)
{
	failure_set(last_failure(), HSA_STATUS_ERROR, "%s", kfd_error());
	check_message(hsalite_last_error());
}

static const char *input;
static size_t input_size, read_count;

int read_from_input(struct sysfs_text *file, const char *format, ...)
{
	char path[256], key[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	PROMISE(strncmp(path, NODES "/", sizeof(NODES)) == 0);

	size_t key_size = snprintf(key, sizeof(key), "%c%s\n", '\0', path + sizeof(NODES));
	const char *found = memmem(input, input_size, key, key_size);

	file->text[0] = '\0';
	if (++read_count > MAX_READS)
		return -EIO;
	if (!found)
		return -ENOENT;

	const char *text = found + key_size;
	size_t length = strnlen(text, input_size - (size_t)(text - input));

	if (length >= 2 && text[0] == '!')
		return -(unsigned char)text[1];
	if (length >= sizeof(file->text))
		length = sizeof(file->text) - 1;
	*(char *)mempcpy(file->text, text, length) = '\0';
	return 0;
}

static bool check_result(int error)
{
	PROMISE(error <= 0);
	if (error)
		check_failure();
	return !error;
}

static bool check_node(const struct kfd_node *node)
{
	struct kfd_link *links, host_link;
	struct kfd_cache *caches;
	size_t link_count, cache_count;
	bool has_links = check_result(kfd_read_links(node, &links, &link_count));
	bool has_caches = check_result(kfd_read_gpu_caches(node, &caches, &cache_count));

	PROMISE(!node->read_error || (!node->gpu_id && !link_count && !cache_count));
	PROMISE(!node->gpu_id || node->xccs > 0);
	PROMISE(link_count + cache_count <= read_count);
	if (check_result(kfd_read_host_link(node, &host_link)) && host_link.type)
		PROMISE(host_link.to < kfd_node_count() && !kfd_node_at(host_link.to)->gpu_id);
	free(links);
	free(caches);
	return has_links && has_caches;
}

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	input = (const char *)bytes;
	input_size = size;
	read_count = 0;

	bool is_accepted = check_result(kfd_topology_read());

	PROMISE(is_accepted == (kfd_node_count() > 0));
	for (size_t i = 0; i < kfd_node_count(); i++) {
		PROMISE(kfd_node_at(i)->number == i);
		is_accepted &= check_node(kfd_node_at(i));
	}
	free(nodes);
	nodes = NULL;
	node_count = 0;
	return is_accepted;
}
