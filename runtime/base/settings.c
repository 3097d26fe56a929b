/* Reads the environment variables that ROCr's users know, as they really type them. */
#include "runtime/base/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"

#define DEFAULT_PRINTF_SIZE ((size_t)4 << 20)	  /* as in HIP */
#define DEFAULT_SCRATCH_LIMIT ((size_t)140 << 20) /* ROCr, core/util/flag.h */
#define PADDING " \t\r\n\"'"

struct settings settings;

/* Quotes survive in a Docker env file or a systemd unit, and a CR in a script from Windows. */
struct value {
	char text[64]; /* anything longer is cut, and so makes no sense */
};

static struct value trim(const char *text, size_t length)
{
	struct value value;

	for (; length && strchr(PADDING, text[0]); length--)
		text++;
	while (length && strchr(PADDING, text[length - 1]))
		length--;
	snprintf(value.text, sizeof(value.text), "%.*s", (int)min(length, INT32_MAX), text);
	return value;
}

/* An unset variable reads as an empty one. */
static struct value read_variable(const char *name)
{
	const char *text = getenv(name);

	return text ? trim(text, strlen(text)) : (struct value){ "" };
}

static int read_switch(const char *name, int fallback)
{
	static const char *const words[] = { "0", "1", "false", "true", "off", "on", "no", "yes" };
	struct value value = read_variable(name);

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(value.text, words[i]))
			return (int)(i % 2);
	if (value.text[0])
		log_warning("ignoring %s=%s: set it to 0 or 1", name, escape(value.text).text);
	return fallback;
}

/* Bytes, or with K, M or G after the number, KiB, MiB or GiB. */
static size_t read_size(const char *name, size_t fallback, size_t least, size_t most)
{
	struct value value = read_variable(name);
	char *unit;
	unsigned long long size = strtoull(value.text, &unit, 10);
	int shift = !strcasecmp(unit, "K")   ? 10
		    : !strcasecmp(unit, "M") ? 20
		    : !strcasecmp(unit, "G") ? 30
					     : 0;
	bool is_number = unit != value.text && value.text[0] != '-' && (shift || !unit[0]);

	if (is_number && size <= most >> shift && size << shift >= least)
		return size << shift;
	if (value.text[0])
		log_warning("ignoring %s=%s: give %zu to %zu bytes, such as 65536, 64K or 16M",
			    name, escape(value.text).text, least, most);
	return fallback;
}

/* A set-user-ID program must not write where its caller says. */
static const char *read_path(const char *name)
{
	const char *path = secure_getenv(name);

	return path && path[0] ? path : NULL;
}

void settings_read(void)
{
	bool logs_ioctls = !strcmp(read_variable("HSALITE_LOG").text, "2");

	settings = (struct settings){
		.log_level = logs_ioctls ? LOG_IOCTLS : read_switch("HSALITE_LOG", LOG_OFF),
		.trace_file = read_path("HSALITE_TRACE"),
		.share_buffers = read_switch("HSALITE_BUFFER_CACHE", true),
		.strict_report = read_path("HSALITE_STRICT"),
		.use_sdma = read_switch("HSA_ENABLE_SDMA", true),
		.use_interrupts = read_switch("HSA_ENABLE_INTERRUPT", true),
		.show_fine_vram = read_switch("HSA_FORCE_FINE_GRAIN_PCIE", false),
		.use_svm = read_switch("HSA_USE_SVM", true),
		.scratch_limit =
			read_size("HSA_SCRATCH_SINGLE_LIMIT", DEFAULT_SCRATCH_LIMIT, 0, SIZE_MAX),
		.keeps_scratch = read_switch("HSA_NO_SCRATCH_RECLAIM", false),
		.limits_scratch_waves = !read_switch("HSA_NO_SCRATCH_THREAD_LIMITER", false),
		.warn_of_host_calls = read_switch("HSALITE_HOSTCALL_WARNING", true),
		.force_host_calls = read_switch("HSALITE_FORCE_HOSTCALL", false),
		.printf_size =
			read_size("HSALITE_PRINTF_BUFFER", DEFAULT_PRINTF_SIZE, 1, MAX_PRINTF_SIZE),
		.xnack = read_switch("HSA_XNACK", -1),
	};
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

	snprintf(name, sizeof(name), "HSA_OVERRIDE_GFX_VERSION_%u", node->number);
	if (!read_variable(name).text[0])
		*strrchr(name, '_') = '\0';

	struct value value = read_variable(name);
	uint32_t version = parse_version(value.text);
	const struct processor *wanted = supported_processor(version);

	if (wanted && wanted->isa == device->processor->isa)
		return wanted;
	if (version)
		log_warning(
			"ignoring %s=%s for the %s of node %u: %s code cannot run on it\nUnset it, or "
			"set it for one GPU with HSA_OVERRIDE_GFX_VERSION_<node>",
			name, value.text, gpu_version_name(node->version).text, node->number,
			gpu_version_name(version).text);
	else if (value.text[0])
		log_warning(
			"ignoring %s=%s: write three numbers with dots between them, such as 11.0.0",
			name, escape(value.text).text);
	return device->processor;
}

/* An entry is an index, or the start of one GPU's UUID. Returns `count` for anything else. */
static size_t find_gpu(const char *entry, const struct kfd_node *const *gpus, size_t count)
{
	char *end, uuid[24];
	unsigned long index = strtoul(entry, &end, 0);
	size_t found = count, length = strlen(entry);

	if (end != entry && !*end)
		return min(index, count);
	for (size_t i = 0; i < count && length > strlen("GPU-"); i++) {
		snprintf(uuid, sizeof(uuid), "GPU-%016" PRIx64, gpus[i]->unique_id);
		if (!gpus[i]->unique_id || strncasecmp(uuid, entry, length) != 0)
			continue;
		if (found != count)
			return count;
		found = i;
	}
	return found;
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
		size_t position = find_gpu(trim(rest, length).text, gpus, count);

		if (position == count || contains(chosen, taken, position)) {
			snprintf(why_not->text, sizeof(why_not->text),
				 "is read only up to \"%.64s\", which %s",
				 escape_bytes(rest, length).text,
				 position == count ? "is not the index or UUID of one GPU"
						   : "repeats a GPU");
			break;
		}
		chosen[taken++] = position;
		rest += length;
	}
	if (mask && count && !taken)
		log_warning(
			"ROCR_VISIBLE_DEVICES=\"%s\" hides every GPU, because it does not begin with an "
			"index below %zu or a GPU's UUID\nUnset it to use them all",
			escape(mask).text, count);
	return taken;
}
