/* Breakpoints: an s_trap 1 over the first word of an instruction. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/copy/blit.h"
#include "runtime/debug/session.h"

/* One place of one breakpoint. Several may have the same address. */
static struct site {
	struct site *next;
	uint64_t point, address;
	const struct loaded_code *code;
	uint32_t hidden; /* the word that belongs there */
} *sites;

/* A breakpoint by symbol, which gets a site in each code object that has the function. */
static struct pending_breakpoint {
	struct pending_breakpoint *next;
	uint64_t point, offset;
	char symbol[];
} *pending_breakpoints;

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

static hsa_status_t put_code(const struct loaded_code *code, uint64_t address, const void *bytes,
			     size_t size)
{
	TRY(blit_write(code->agent, (void *)address, bytes, size));
	return blit_flush_code(code->agent);
}

hsa_status_t code_read(const struct loaded_code *code, uint64_t address, void *bytes, size_t size)
{
	TRY(blit_read(code->agent, bytes, (void *)address, size));
	for (const struct site *site = sites; site; site = site->next)
		for (uint64_t i = 0, at = site->address - address; i < TRAP_SIZE; i++, at++)
			if (at < size)
				((uint8_t *)bytes)[at] = ((const uint8_t *)&site->hidden)[i];
	return HSA_STATUS_SUCCESS;
}

hsa_status_t code_write(const struct loaded_code *code, uint64_t address, const void *bytes,
			size_t size)
{
	uint8_t *copy = malloc(size);
	uint32_t trap = breakpoint_instruction(code->agent);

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

	hsa_status_t status = put_code(code, address, copy, size);

	free(copy);
	return status;
}

uint32_t code_word(uint64_t address)
{
	const struct site *site = site_at(address);
	const struct loaded_code *code = uploaded_code_at(address);
	uint32_t word;

	if (site)
		return site->hidden;
	return code && address % TRAP_SIZE == 0 && !code_read(code, address, &word, sizeof(word))
		       ? word
		       : 0;
}

static bool is_code(const struct loaded_code *code, uint64_t address)
{
	for (size_t i = 0; code && i < code->object->segment_count; i++) {
		const struct code_segment *segment = &code->object->segments[i];

		if (address - (uintptr_t)code->base - segment->offset < segment->size)
			return segment->is_executable && address % TRAP_SIZE == 0;
	}
	return false;
}

static hsa_status_t add_site(const struct loaded_code *code, uint64_t address, uint64_t point)
{
	struct site model = { sites, point, address, code, 0 };

	if (!is_code(code, address))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot break at %#" PRIx64 ": no loaded instruction can begin there\n"
			    "Give a multiple of 4 within the code",
			    address);
	TRY(code_read(code, address, &model.hidden, sizeof(model.hidden)));

	struct site *site = malloc(sizeof(*site));
	hsa_status_t status =
		site ? put_code(code, address, &(uint32_t){ breakpoint_instruction(code->agent) },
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

static hsa_status_t resolve_pending(const struct pending_breakpoint *pending,
				    const struct loaded_code *code)
{
	const struct function_index *functions = functions_of(code);

	if (!functions)
		return fail_for_memory("set a breakpoint");

	const struct code_function *function = function_index_find(functions, pending->symbol);

	if (!function)
		return HSA_STATUS_SUCCESS;
	if (function->size && pending->offset >= function->size)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot break at %s+%" PRIu64 ": the function has only %" PRIu64
			    " bytes",
			    escape(pending->symbol).text, pending->offset, function->size);
	return add_site(code, (uintptr_t)code->base + function->offset + pending->offset,
			pending->point);
}

void breakpoints_add_code(const struct loaded_code *code)
{
	for (const struct pending_breakpoint *pending = pending_breakpoints; pending;
	     pending = pending->next)
		if (resolve_pending(pending, code) != HSA_STATUS_SUCCESS)
			log_failure(HSALITE_LEVEL_WARNING, last_failure());
}

void breakpoints_forget_code(const struct loaded_code *code)
{
	for (struct site **link = &sites, *site; (site = *link);) {
		if (site->code != code) {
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

	for (struct pending_breakpoint **link = &pending_breakpoints, *pending;
	     (pending = *link);) {
		if (point && pending->point != point) {
			link = &pending->next;
			continue;
		}
		*link = pending->next;
		free(pending);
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
			put_code(site->code, site->address, &site->hidden, TRAP_SIZE);
		free(site);
		found = true;
	}
	return found;
}

hsa_status_t hsalite_debug_break_at(hsalite_debug *session, uint64_t address, uint64_t *point)
{
	ENTER(session);
	REQUIRE_POINTER(point);
	TRY(add_site(uploaded_code_at(address), address, debugger.last_point + 1));
	*point = ++debugger.last_point;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_debug_break_at_symbol(hsalite_debug *session, const char *symbol,
					   uint64_t offset, uint64_t *point)
{
	ENTER(session);
	REQUIRE_POINTER(symbol);
	REQUIRE(offset % TRAP_SIZE == 0, "offset", "be a multiple of 4");
	REQUIRE_POINTER(point);

	size_t size = strlen(symbol) + 1;
	struct pending_breakpoint *pending = malloc(sizeof(*pending) + size);
	hsa_status_t status = HSA_STATUS_SUCCESS;

	if (!pending)
		return fail_for_memory("set a breakpoint");
	*pending =
		(struct pending_breakpoint){ pending_breakpoints, debugger.last_point + 1, offset };
	memcpy(pending->symbol, symbol, size);
	pending_breakpoints = pending;
	for (const struct loaded_code *code = NULL; !status && (code = next_uploaded_code(code));)
		status = resolve_pending(pending, code);
	if (status == HSA_STATUS_SUCCESS)
		*point = ++debugger.last_point;
	else
		breakpoints_remove(pending->point);
	return status;
}
