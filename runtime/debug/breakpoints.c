/* Breakpoints: an s_trap 1 over the first word of an instruction. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/copy/blit.h"
#include "runtime/debug/session.h"

/* One place of one breakpoint. Several may have the same address. */
static struct site {
	struct site *next;
	uint64_t point, address;
	const struct part *part;
	uint32_t hidden; /* the word that belongs there */
} *sites;

/* A breakpoint by symbol, which gets a site in each code object that has the function. */
static struct wish {
	struct wish *next;
	uint64_t point, offset;
	char symbol[];
} *wishes;

static struct site *site_at(uint64_t address)
{
	struct site *found = NULL;

	/* The list has the newest first, and a stop is put down to the oldest. */
	for (struct site *site = sites; site; site = site->next)
		if (site->address == address)
			found = site;
	return found;
}

uint64_t breakpoint_at(uint64_t address)
{
	const struct site *site = site_at(address);

	return site ? site->point : 0;
}

static hsa_status_t put(const struct part *part, uint64_t address, const void *bytes, size_t size)
{
	TRY(blit_write(part->agent, (void *)address, bytes, size));
	return blit_flush_code(part->agent);
}

hsa_status_t code_read(const struct part *part, uint64_t address, void *bytes, size_t size)
{
	TRY(blit_read(part->agent, bytes, (void *)address, size));
	for (const struct site *site = sites; site; site = site->next)
		for (uint64_t i = 0, at = site->address - address; i < TRAP_SIZE; i++, at++)
			if (at < size)
				((uint8_t *)bytes)[at] = ((const uint8_t *)&site->hidden)[i];
	return HSA_STATUS_SUCCESS;
}

hsa_status_t code_write(const struct part *part, uint64_t address, const void *bytes, size_t size)
{
	uint8_t *copy = malloc(size);
	uint32_t trap = breakpoint_instruction(part->agent);

	if (!copy)
		return fail_for_memory("write to code");
	memcpy(copy, bytes, size);
	for (struct site *site = sites; site; site = site->next)
		for (uint64_t i = 0, at = site->address - address; i < TRAP_SIZE; i++, at++)
			if (at < size) {
				((uint8_t *)&site->hidden)[i] = ((const uint8_t *)bytes)[at];
				copy[at] = ((const uint8_t *)&trap)[i];
			}
	displace_forget_code();

	hsa_status_t status = put(part, address, copy, size);

	free(copy);
	return status;
}

uint32_t code_word(uint64_t address)
{
	const struct site *site = site_at(address);
	const struct part *part = part_at(address);
	uint32_t word;

	if (site)
		return site->hidden;
	return part && address % TRAP_SIZE == 0 && !code_read(part, address, &word, sizeof(word))
		       ? word
		       : 0;
}

static bool is_code(const struct part *part, uint64_t address)
{
	for (size_t i = 0; part && i < part->object->segment_count; i++) {
		const struct code_segment *segment = &part->object->segments[i];

		if (address - (uintptr_t)part->base - segment->offset < segment->size)
			return segment->is_executable && address % TRAP_SIZE == 0;
	}
	return false;
}

static hsa_status_t add_site(const struct part *part, uint64_t address, uint64_t point)
{
	struct site model = { sites, point, address, part, 0 };

	if (!is_code(part, address))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot break at %#" PRIx64 ": no loaded instruction can begin there. "
			    "Give a multiple of 4 within the code",
			    address);
	TRY(code_read(part, address, &model.hidden, sizeof(model.hidden)));

	struct site *site = malloc(sizeof(*site));
	hsa_status_t status =
		site ? put(part, address, &(uint32_t){ breakpoint_instruction(part->agent) },
			   TRAP_SIZE)
		     : fail_for_memory("set a breakpoint");

	if (!site || status != HSA_STATUS_SUCCESS) {
		free(site);
		return status;
	}
	*site = model;
	sites = site;
	return HSA_STATUS_SUCCESS;
}

static bool has_name(const struct code_function *function, const void *name)
{
	return strcmp(function->name, name) == 0;
}

static hsa_status_t grant(const struct wish *wish, const struct part *part)
{
	struct code_function function;

	errno = 0;
	if (!code_object_find_function(part->object, has_name, wish->symbol, &function))
		return errno == ENOMEM ? fail_for_memory("set a breakpoint") : HSA_STATUS_SUCCESS;
	if (function.size && wish->offset >= function.size)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot break at %s+%" PRIu64 ": the function has only %" PRIu64
			    " bytes",
			    escape(wish->symbol).text, wish->offset, function.size);
	return add_site(part, (uintptr_t)part->base + function.offset + wish->offset, wish->point);
}

void breakpoints_add_code(const struct part *part)
{
	for (const struct wish *wish = wishes; wish; wish = wish->next)
		if (grant(wish, part) != HSA_STATUS_SUCCESS)
			log_warning("%s", hsalite_last_error());
}

void breakpoints_forget_code(const struct part *part)
{
	for (struct site **link = &sites, *site; (site = *link);) {
		if (site->part != part) {
			link = &site->next;
			continue;
		}
		*link = site->next;
		free(site);
	}
	displace_forget_code();
}

bool breakpoints_remove(uint64_t point)
{
	bool found = false;

	for (struct wish **link = &wishes, *wish; (wish = *link);) {
		if (point && wish->point != point) {
			link = &wish->next;
			continue;
		}
		*link = wish->next;
		free(wish);
		found = true;
	}
	for (struct site **link = &sites, *site; (site = *link);) {
		if (point && site->point != point) {
			link = &site->next;
			continue;
		}
		*link = site->next;
		/* This fails only on a GPU that is lost, where the code no longer matters. */
		if (!site_at(site->address))
			put(site->part, site->address, &site->hidden, TRAP_SIZE);
		free(site);
		found = true;
	}
	return found;
}

hsa_status_t hsalite_debug_break_at(hsalite_debug *session, uint64_t address, uint64_t *point)
{
	ENTER(session);
	REQUIRE(point != NULL);
	TRY(add_site(part_at(address), address, debugger.last_point + 1));
	*point = ++debugger.last_point;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_debug_break_at_symbol(hsalite_debug *session, const char *symbol,
					   uint64_t offset, uint64_t *point)
{
	ENTER(session);
	REQUIRE(symbol != NULL && offset % TRAP_SIZE == 0 && point != NULL);

	size_t size = strlen(symbol) + 1;
	struct wish *wish = malloc(sizeof(*wish) + size);
	hsa_status_t status = HSA_STATUS_SUCCESS;

	if (!wish)
		return fail_for_memory("set a breakpoint");
	*wish = (struct wish){ wishes, debugger.last_point + 1, offset };
	memcpy(wish->symbol, symbol, size);
	wishes = wish;
	for (const struct part *part = NULL; !status && (part = next_loaded(part));)
		status = grant(wish, part);
	if (status == HSA_STATUS_SUCCESS)
		*point = ++debugger.last_point;
	else
		breakpoints_remove(wish->point);
	return status;
}
