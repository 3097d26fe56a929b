/*
 * Prints every attribute of the system and of each agent, cache, ISA, wavefront, region, pool and
 * symbol, a line each, in a form that is equal for two runtimes that give the same answers.
 *
 * A value is shown with the number of bytes that the call wrote, which catches a wrong type too.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "hsa/api/common.h"
#include "hsa/api/handles.h"

#define ROOM 512
#define LABEL_BYTES 128

static const struct attribute {
	const char *name;
	int number;
} attributes[] = {
#define ATTRIBUTE(name) { #name, name },
#include "attribute_list.h" /* each enumerator of the headers with _INFO_ in its name */
#undef ATTRIBUTE
};

enum kind {
	SYSTEM,
	AGENT,
	CACHE,
	ISA,
	WAVEFRONT,
	REGION,
	POOL,
	AGENT_POOL,
	SYMBOL
};

/* The beginnings of the names of each kind's attributes. */
static const char *const prefixes[][3] = {
	[SYSTEM] = { "HSA_SYSTEM_INFO_", "HSA_AMD_SYSTEM_INFO_" },
	[AGENT] = { "HSA_AGENT_INFO_", "HSA_AMD_AGENT_INFO_", "HSA_EXT_AGENT_INFO_" },
	[CACHE] = { "HSA_CACHE_INFO_" },
	[ISA] = { "HSA_ISA_INFO_" },
	[WAVEFRONT] = { "HSA_WAVEFRONT_INFO_" },
	[REGION] = { "HSA_REGION_INFO_", "HSA_AMD_REGION_INFO_" },
	[POOL] = { "HSA_AMD_MEMORY_POOL_INFO_" },
	[AGENT_POOL] = { "HSA_AMD_AGENT_MEMORY_POOL_INFO_" },
	[SYMBOL] = { "HSA_EXECUTABLE_SYMBOL_INFO_", "HSA_CODE_SYMBOL_INFO_KERNEL_WAVEFRONT_SIZE" },
};

struct object {
	enum kind kind;
	uint64_t handle;
	hsa_agent_t seen_from; /* for AGENT_POOL */
};

static struct handles agents;

static hsa_status_t query(struct object object, int attribute, void *value)
{
	uint64_t handle = object.handle;

	switch (object.kind) {
	case SYSTEM:
		return hsa_system_get_info(attribute, value);
	case AGENT:
		return hsa_agent_get_info((hsa_agent_t){ handle }, attribute, value);
	case CACHE:
		return hsa_cache_get_info((hsa_cache_t){ handle }, attribute, value);
	case ISA:
		return hsa_isa_get_info_alt((hsa_isa_t){ handle }, attribute, value);
	case WAVEFRONT:
		return hsa_wavefront_get_info((hsa_wavefront_t){ handle }, attribute, value);
	case REGION:
		return hsa_region_get_info((hsa_region_t){ handle }, attribute, value);
	case POOL:
		return hsa_amd_memory_pool_get_info((hsa_amd_memory_pool_t){ handle }, attribute,
						    value);
	case AGENT_POOL:
		return hsa_amd_agent_memory_pool_get_info(
			object.seen_from, (hsa_amd_memory_pool_t){ handle }, attribute, value);
	default:
		return hsa_executable_symbol_get_info((hsa_executable_symbol_t){ handle },
						      attribute, value);
	}
}

/* Values */

union value {
	char text[ROOM];
	uint8_t bytes[ROOM];
	uint32_t words[ROOM / sizeof(uint32_t)];
	uint64_t wide[ROOM / sizeof(uint64_t)];
	hsa_amd_memory_pool_link_info_t link;
};

/* endings is a list of words, each followed by a space. */
static bool ends_with_one_of(const char *name, const char *endings)
{
	for (const char *end; (end = strchr(endings, ' ')); endings = end + 1) {
		size_t length = end - endings;

		if (strlen(name) >= length &&
		    !memcmp(name + strlen(name) - length, endings, length))
			return true;
	}
	return false;
}

static void print_text(const char *text)
{
	putchar('"');
	for (; *text; text++)
		printf(*text >= ' ' && *text <= '~' ? "%c" : "\\x%02x", (uint8_t)*text);
	putchar('"');
}

static void print_agent_handle(uint64_t handle)
{
	for (size_t i = 0; i < agents.count; i++) {
		if (agents.items[i] == handle)
			printf("agent%zu", i);
	}
}

static void print_numbers(const union value *value, size_t size)
{
	printf("[%zu]", size);
	if (size <= sizeof(uint64_t)) {
		printf(" %#" PRIx64, value->wide[0]);
		return;
	}
	for (size_t i = 0; i * sizeof(uint32_t) < size; i++)
		printf(" %#x", value->words[i]);
}

static void print_link(const hsa_amd_memory_pool_link_info_t *link)
{
	printf("type %d, latency %u-%u, bandwidth %u-%u, atomics %d %d, coherent %d, distance %u",
	       link->link_type, link->min_latency, link->max_latency, link->min_bandwidth,
	       link->max_bandwidth, link->atomic_support_32bit, link->atomic_support_64bit,
	       link->coherent_support, link->numa_distance);
}

static void print_value(const char *name, const union value *value, size_t size)
{
	/* Addresses, handles and readings, which differ from run to run. */
	const char *varying =
		"_TIMESTAMP _BUILD_VERSION _INFO_ISA _MEMORY_AVAIL _HDP_FLUSH _KERNEL_OBJECT _VARIABLE_ADDRESS ";

	if (strcmp(name, "HSA_CACHE_INFO_NAME") == 0)
		print_text((const char *)value->wide[0]);
	else if (ends_with_one_of(name, "_NAME _UUID "))
		print_text(value->text);
	else if (ends_with_one_of(name, "_NEAREST_CPU _INFO_AGENT "))
		print_agent_handle(value->wide[0]);
	else if (ends_with_one_of(name, "_LINK_INFO "))
		print_link(&value->link);
	else if (ends_with_one_of(name, varying))
		printf("[%zu] %s", size, value->wide[0] ? "not 0" : "0");
	else
		print_numbers(value, size);
}

/* A byte was written if it differs from the filler in either of two calls. */
static void print_attribute(struct object object, const struct attribute *attribute)
{
	union value value, over_ones;
	size_t size = ROOM;

	memset(&value, 0, sizeof(value));
	memset(&over_ones, 0xff, sizeof(over_ones));
	hsa_status_t status = query(object, attribute->number, &value);

	if (status != HSA_STATUS_SUCCESS) {
		printf("status %#x", status);
		return;
	}
	assert_success(query(object, attribute->number, &over_ones));
	while (size > 0 && value.bytes[size - 1] == 0 && over_ones.bytes[size - 1] == 0xff)
		size--;
	print_value(attribute->name, &value, size);
}

static void print_object(const char *label, struct object object)
{
	for (size_t i = 0; i < COUNT_OF(attributes); i++) {
		for (size_t j = 0; j < COUNT_OF(prefixes[0]); j++) {
			const char *prefix = prefixes[object.kind][j];

			if (!prefix || strncmp(attributes[i].name, prefix, strlen(prefix)) != 0)
				continue;
			printf("%s %s = ", label, attributes[i].name);
			print_attribute(object, &attributes[i]);
			putchar('\n');
		}
	}
}

/* Objects */

/* Regions and pools are named by their flags, since one more or less would shift the numbers. */
static const char *memory_name(struct object object)
{
	uint32_t flags;

	assert_success(query(object, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
	if (flags & HSA_REGION_GLOBAL_FLAG_KERNARG)
		return "kernarg";
	if (flags & HSA_REGION_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED)
		return "extended-fine";
	if (flags & HSA_REGION_GLOBAL_FLAG_FINE_GRAINED)
		return "fine";
	return flags ? "coarse" : "group";
}

static void print_regions(const char *owner, hsa_agent_t agent)
{
	struct handles regions = { 0 };

	assert_success(hsa_agent_iterate_regions(agent, collect_region, &regions));
	for (size_t i = 0; i < regions.count; i++) {
		struct object region = { .kind = REGION, .handle = regions.items[i] };
		char label[LABEL_BYTES];
		bool in_host;

		assert_success(query(region, HSA_AMD_REGION_INFO_HOST_ACCESSIBLE, &in_host));
		snprintf(label, sizeof(label), "%s/region:%s-%s", owner,
			 in_host ? "host" : "device", memory_name(region));
		print_object(label, region);
	}
}

static void print_pools(const char *owner, hsa_agent_t agent)
{
	struct handles pools = { 0 };

	assert_success(hsa_amd_agent_iterate_memory_pools(agent, collect_pool, &pools));
	for (size_t i = 0; i < pools.count; i++) {
		struct object pool = { .kind = POOL, .handle = pools.items[i] };
		char label[LABEL_BYTES];

		snprintf(label, sizeof(label), "%s/pool:%s", owner, memory_name(pool));
		print_object(label, pool);
		for (size_t from = 0; from < agents.count; from++) {
			snprintf(label, sizeof(label), "%s/pool:%s/from-agent%zu", owner,
				 memory_name(pool), from);
			print_object(
				label,
				(struct object){ AGENT_POOL, pool.handle, { agents.items[from] } });
		}
	}
}

static void print_list(const char *owner, const char *name, enum kind kind,
		       const struct handles *list)
{
	for (size_t i = 0; i < list->count; i++) {
		char label[LABEL_BYTES];

		snprintf(label, sizeof(label), "%s/%s%zu", owner, name, i);
		print_object(label, (struct object){ .kind = kind, .handle = list->items[i] });
	}
}

static void print_agent(size_t index)
{
	hsa_agent_t agent = { agents.items[index] };
	struct handles caches = { 0 }, isas = { 0 }, wavefronts = { 0 };
	hsa_device_type_t type;
	char label[32];

	assert_success(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	snprintf(label, sizeof(label), "agent%zu:%s", index,
		 type == HSA_DEVICE_TYPE_CPU ? "cpu" : "gpu");
	print_object(label, (struct object){ .kind = AGENT, .handle = agent.handle });

	assert_success(hsa_agent_iterate_caches(agent, collect_cache, &caches));
	assert_success(hsa_agent_iterate_isas(agent, collect_isa, &isas));
	for (size_t i = 0; i < isas.count; i++)
		assert_success(hsa_isa_iterate_wavefronts((hsa_isa_t){ isas.items[i] },
							  collect_wavefront, &wavefronts));
	print_list(label, "cache", CACHE, &caches);
	print_list(label, "isa", ISA, &isas);
	print_list(label, "wavefront", WAVEFRONT, &wavefronts);
	print_regions(label, agent);
	print_pools(label, agent);
}

static void print_symbols(struct gpu *gpu)
{
	hsa_executable_t executable = gpu_load(gpu, "api-compute");
	struct handles symbols = { 0 };

	assert_success(hsa_executable_iterate_symbols(executable, collect_symbol, &symbols));
	for (size_t i = 0; i < symbols.count; i++) {
		struct object symbol = { .kind = SYMBOL, .handle = symbols.items[i] };
		char label[LABEL_BYTES] = "symbol:";

		assert_success(
			query(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, label + strlen(label)));
		print_object(label, symbol);
	}
}

static void every_attribute_is_printed(void **state)
{
	assert_success(hsa_iterate_agents(collect_agent, &agents));
	print_object("system", (struct object){ .kind = SYSTEM });
	for (size_t i = 0; i < agents.count; i++)
		print_agent(i);
	print_symbols(*state);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_on_the_requested_runtime),
		gpu_test(every_attribute_is_printed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
