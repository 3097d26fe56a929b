/* The environment variables that hsalite reads, most of which ROCr's users know. */
#include "runtime/base/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/environment.h"
#include "runtime/base/ignored_variables.h"
#include "runtime/base/log.h"
#include "runtime/base/name_list.h"

#define DEFAULT_PRINTF_SIZE ((size_t)4 << 20)	  /* as in HIP */
#define DEFAULT_SCRATCH_LIMIT ((size_t)140 << 20) /* ROCr, core/util/flag.h */
#define OVERRIDE_FOR_NODE "HSA_OVERRIDE_GFX_VERSION_"
#define NO_UUID "GPU-XX" /* what every GPU without a serial number gives as its UUID */

struct settings settings;

void settings_read(void)
{
	bool logs_ioctls = !strcmp(read_variable("HSALITE_LOG").text, "2");
	const char *strict = read_path("HSALITE_STRICT");
	bool has_report = strict && strchr(strict, '/');

	settings = (struct settings){
		.log_level = logs_ioctls ? LOG_IOCTLS : read_switch("HSALITE_LOG", LOG_OFF),
		.trace_file = read_path("HSALITE_TRACE"),
		.share_buffers = read_switch("HSALITE_BUFFER_CACHE", true) &&
				 !read_switch("HSA_DISABLE_FRAGMENT_ALLOCATOR", false),
		.strict_report = has_report ? strict : NULL,
		.strictness = has_report ? 1
			      : strict	 ? read_switch("HSALITE_STRICT", -1)
					 : -1,
		.use_sdma = read_switch("HSA_ENABLE_SDMA", true),
		.use_interrupts = read_switch("HSA_ENABLE_INTERRUPT", true),
		.show_fine_vram = read_switch("HSA_FORCE_FINE_GRAIN_PCIE", false),
		.use_svm = read_switch("HSA_USE_SVM", true),
		.scratch_limit =
			read_size("HSA_SCRATCH_SINGLE_LIMIT", DEFAULT_SCRATCH_LIMIT, 0, SIZE_MAX),
		.keeps_scratch = read_switch("HSA_NO_SCRATCH_RECLAIM", false),
		.limits_scratch_waves = !read_switch("HSA_NO_SCRATCH_THREAD_LIMITER", false),
		.masks_new_queues = !read_switch("HSA_CU_MASK_SKIP_INIT", false),
		.warn_of_host_calls = read_switch("HSALITE_HOSTCALL_WARNING", true),
		.force_host_calls = read_switch("HSALITE_FORCE_HOSTCALL", false),
		.printf_size =
			read_size("HSALITE_PRINTF_BUFFER", DEFAULT_PRINTF_SIZE, 1, MAX_PRINTF_SIZE),
		.xnack = read_switch("HSA_XNACK", -1),
	};
	warn_of_ignored_variables();
}

/* "11.0.2" gives 110002, and anything of another shape 0. */
static uint32_t parse_version(const char *text)
{
	uint32_t version = 0;

	for (int part = 0; part < 3; part++) {
		size_t digits = strspn(text, "0123456789");

		if (digits < 1 || digits > 2 || text[digits] != (part < 2 ? '.' : '\0'))
			return 0;
		version = version * 100 + (uint32_t)strtoul(text, NULL, 10);
		text += digits + 1;
	}
	return version;
}

const struct processor *settings_processor(const struct kfd_device *device)
{
	const struct kfd_node *node = device->node;
	char name[48];

	snprintf(name, sizeof(name), OVERRIDE_FOR_NODE "%u", node->number);
	if (!read_variable(name).text[0])
		*strrchr(name, '_') = '\0';

	struct value value = read_variable(name);
	uint32_t version = parse_version(value.text);
	const struct processor *wanted = supported_processor(version);
	const char *why_not =
		wanted ? why_code_is_unsafe(wanted, device->processor) : "cannot run on it";

	if (!why_not)
		return wanted;
	if (version)
		log_warning("ignoring %s=%s for the %s of node %u: %s code %s\nUnset it, or "
			    "set it for one GPU with HSA_OVERRIDE_GFX_VERSION_<node>",
			    name, value.text, gpu_version_name(node->version).text, node->number,
			    gpu_version_name(version).text, why_not);
	else if (value.text[0])
		log_warning(
			"ignoring %s=%s: write three numbers with dots between them, such as 11.0.0",
			name, escape(value.text).text);
	return device->processor;
}

/* A node that is hidden from us could be a GPU too. */
static void check_override(const char *entry)
{
	size_t name_length = strcspn(entry, "=");
	struct escaped name = escape_bytes(entry, name_length);
	const char *value = entry + name_length + (entry[name_length] == '=');
	const char *why = "the driver has no such node";
	struct name_list gpus = { 0 };

	if (!trim_value(value, strlen(value)).text[0])
		return;
	for (size_t i = 0; i < kfd_node_count(); i++) {
		const struct kfd_node *node = kfd_node_at(i);
		bool is_gpu = node->gpu_id || node->read_error;
		char number[12];

		snprintf(number, sizeof(number), "%u", node->number);
		if (!strcmp(name.text + strlen(OVERRIDE_FOR_NODE), number)) {
			if (is_gpu)
				return;
			why = "that node is a CPU";
		}
		if (is_gpu)
			name_list_add(&gpus, number, strlen(number));
	}
	log_warning(
		"ignoring %s, which names no GPU: %s\nEnd the name with the node of a GPU (%s), "
		"not with its index",
		name.text, why, gpus.text);
}

void settings_check_overrides(void)
{
	for (char **entry = environ; entry && *entry; entry++)
		if (!strncmp(*entry, OVERRIDE_FOR_NODE, strlen(OVERRIDE_FOR_NODE)))
			check_override(*entry);
}

/* The GPUs that one entry of ROCR_VISIBLE_DEVICES fits. It chooses one only if there is one. */
struct matches {
	size_t count, position;	    /* of the last */
	struct name_list positions; /* of them all */
	bool are_alike;		    /* so that no longer entry would tell them apart */
};

/* An entry is an index, or the start of a UUID. */
static struct matches find_gpus(const char *entry, const struct kfd_node *const *gpus, size_t count)
{
	struct matches matches = { .are_alike = true };
	char *end, uuid[24], number[24];
	unsigned long index = strtoul(entry, &end, 0);
	size_t length = strlen(entry);

	if (end != entry && !*end)
		return (struct matches){ .count = index < count, .position = index };
	for (size_t i = 0; i < count && length > strlen("GPU-"); i++) {
		snprintf(uuid, sizeof(uuid), "GPU-%016" PRIx64, gpus[i]->unique_id);
		if (!gpus[i]->unique_id || strncasecmp(uuid, entry, length) != 0)
			continue;
		if (matches.count++ && gpus[i]->unique_id != gpus[matches.position]->unique_id)
			matches.are_alike = false;
		matches.position = i;
		snprintf(number, sizeof(number), "%zu", i);
		name_list_add(&matches.positions, number, strlen(number));
	}
	return matches;
}

/* An entry that was copied from a listing looks right to its user, so say why it is not. */
static bool warn_of_shared_uuid(const char *entry, const struct matches *matches, bool is_first)
{
	const char *effect = is_first ? "hides every GPU, because of" : "is read only up to";

	if (!strcasecmp(entry, NO_UUID))
		log_warning(
			"ROCR_VISIBLE_DEVICES %s \"%s\": all GPUs without a serial number share "
			"that UUID\nGive the GPU's index instead",
			effect, entry);
	else if (matches->count > 1 && matches->are_alike)
		log_warning(
			"ROCR_VISIBLE_DEVICES %s \"%s\": several GPUs share that UUID\nGive one "
			"of their indices instead: %s",
			effect, entry, matches->positions.text);
	else if (matches->count > 1)
		log_warning("ROCR_VISIBLE_DEVICES %s \"%s\": several GPUs have a UUID that begins "
			    "so\nGive more digits, or one of their indices: %s",
			    effect, entry, matches->positions.text);
	else
		return false;
	return true;
}

static const char *describe_wrong_entry(const struct matches *matches)
{
	if (!matches->count)
		return "is not the index or UUID of one GPU";
	return matches->count == 1 ? "repeats a GPU" : "fits the UUIDs of several GPUs";
}

static bool contains(const size_t *list, size_t count, size_t item)
{
	while (count && list[count - 1] != item)
		count--;
	return count;
}

/* As in ROCr, the first entry that is wrong or repeated ends the list. */
size_t settings_choose_gpus(const struct kfd_node *const *gpus, size_t count, size_t *chosen,
			    struct escaped *why_not)
{
	const char *mask = getenv("ROCR_VISIBLE_DEVICES");
	size_t taken = 0;

	for (; !mask && taken < count; taken++)
		chosen[taken] = taken;
	*why_not = escape("does not list it");
	for (const char *rest = mask; rest && *rest && taken < count; rest += *rest == ',') {
		size_t length = strcspn(rest, ",");
		struct value entry = trim_value(rest, length);
		struct matches matches = find_gpus(entry.text, gpus, count);

		if (matches.count != 1 || contains(chosen, taken, matches.position)) {
			snprintf(why_not->text, sizeof(why_not->text),
				 "is read only up to \"%.64s\", which %s",
				 escape_bytes(rest, length).text, describe_wrong_entry(&matches));
			if (warn_of_shared_uuid(entry.text, &matches, !taken))
				return taken;
			break;
		}
		chosen[taken++] = matches.position;
		rest += length;
	}
	if (mask && count && !taken)
		log_warning(
			"ROCR_VISIBLE_DEVICES=\"%s\" hides every GPU, because it does not begin with an "
			"index below %zu or a GPU's UUID\nUnset it to use them all",
			escape(mask).text, count);
	return taken;
}
