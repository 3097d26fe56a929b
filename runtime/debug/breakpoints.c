/* Breakpoints: an s_trap 1 over the first word of an instruction. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/copy/blit.h"
#include "runtime/debug/session.h"

/* An instruction that has been overwritten, for one breakpoint or for several. */
struct site {
	struct range word;
	TAILQ_HEAD(, placing) placings; /* a stop is put down to the first, which is the oldest */
	const struct loaded_code *code;
	uint32_t hidden; /* the word that belongs there */
};

/* One by symbol has a site in each code object that has the function. One by address has one. */
struct breakpoint {
	struct range point;
	LIST_HEAD(, placing) placings;

	bool has_symbol;
	TAILQ_ENTRY(breakpoint) with_symbols;
	uint64_t offset;
	char symbol[];
};

/* One breakpoint at one site. */
struct placing {
	struct site *site;
	struct breakpoint *breakpoint;
	TAILQ_ENTRY(placing) at_site;
	LIST_ENTRY(placing) of_breakpoint;
};

static struct registry sites = REGISTRY_INIT, breakpoints = REGISTRY_INIT;
static TAILQ_HEAD(, breakpoint) with_symbols = TAILQ_HEAD_INITIALIZER(with_symbols);

static struct site *site_at(uint64_t address)
{
	return address % TRAP_SIZE == 0 ? registry_find(&sites, address) : NULL;
}

/* The first that has a byte from `start` up to `end`, or NULL. */
static struct site *first_site_in(uint64_t start, uint64_t end)
{
	struct range below, above;

	registry_find_around(&sites, start, &below, &above);

	uint64_t first = start - below.start < below.size ? start : above.start;

	return first < end ? registry_find(&sites, first) : NULL;
}

uint64_t breakpoint_at(uint64_t address)
{
	const struct site *site = site_at(address);

	return site ? TAILQ_FIRST(&site->placings)->breakpoint->point.start : 0;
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
	for (struct site *site = first_site_in(address, address + size); site;
	     site = first_site_in(site->word.start + TRAP_SIZE, address + size))
		for (uint64_t i = 0, at = site->word.start - address; i < TRAP_SIZE; i++, at++)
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
	for (struct site *site = first_site_in(address, address + size); site;
	     site = first_site_in(site->word.start + TRAP_SIZE, address + size))
		for (uint64_t i = 0, at = site->word.start - address; i < TRAP_SIZE; i++, at++)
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

/* A wave that has given up its VGPRs cannot be saved, and ends instead. */
static hsa_status_t check_can_stop(const struct site *site, uint64_t address)
{
	const struct gpu_family *family = family_of(site->code->agent);
	uint32_t before;

	if (!family->release_vgprs || site->hidden != family->s_endpgm ||
	    !is_code(site->code, address - sizeof(before)))
		return HSA_STATUS_SUCCESS;
	TRY(code_read(site->code, address - sizeof(before), &before, sizeof(before)));
	if (before == family->release_vgprs)
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"cannot break at %#" PRIx64 ": a wave has given up its registers before "
			"this s_endpgm, and can no longer stop\nBreak at the s_sendmsg, 4 bytes earlier",
			address);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t plant_site(struct site *site, uint64_t address)
{
	uint32_t trap = breakpoint_instruction(site->code->agent);

	TRY(code_read(site->code, address, &site->hidden, sizeof(site->hidden)));
	TRY(check_can_stop(site, address));
	if (!registry_add(&sites, &site->word, (void *)address, TRAP_SIZE))
		return fail_for_memory("set a breakpoint");
	return put_code(site->code, address, &trap, TRAP_SIZE);
}

static void site_destroy(struct site *site)
{
	registry_remove(&sites, &site->word);
	free(site);
}

static hsa_status_t site_create(const struct loaded_code *code, uint64_t address,
				struct site **result)
{
	struct site *site = calloc(1, sizeof(*site));

	if (!site)
		return fail_for_memory("set a breakpoint");
	site->code = code;
	TAILQ_INIT(&site->placings);

	hsa_status_t status = plant_site(site, address);

	if (status == HSA_STATUS_SUCCESS)
		*result = site;
	else
		site_destroy(site);
	return status;
}

static hsa_status_t place_at(struct breakpoint *breakpoint, const struct loaded_code *code,
			     uint64_t address)
{
	if (!is_code(code, address))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot break at %#" PRIx64 ": no loaded instruction can begin there\n"
			    "Give a multiple of 4 within the code",
			    address);

	struct placing *placing = malloc(sizeof(*placing));
	struct site *site = site_at(address);

	if (!placing)
		return fail_for_memory("set a breakpoint");

	hsa_status_t status = site ? HSA_STATUS_SUCCESS : site_create(code, address, &site);

	if (status != HSA_STATUS_SUCCESS) {
		free(placing);
		return status;
	}
	*placing = (struct placing){ .site = site, .breakpoint = breakpoint };
	TAILQ_INSERT_TAIL(&site->placings, placing, at_site);
	LIST_INSERT_HEAD(&breakpoint->placings, placing, of_breakpoint);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t place_by_symbol(struct breakpoint *breakpoint, const struct loaded_code *code)
{
	const struct function_index *functions = functions_of(code);

	if (!functions)
		return fail_for_memory("set a breakpoint");

	const struct code_function *function = function_index_find(functions, breakpoint->symbol);

	if (!function)
		return HSA_STATUS_SUCCESS;
	if (function->size && breakpoint->offset >= function->size)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot break at %s+%" PRIu64 ": the function has only %" PRIu64
			    " bytes",
			    escape(breakpoint->symbol).text, breakpoint->offset, function->size);
	return place_at(breakpoint, code,
			(uintptr_t)code->base + function->offset + breakpoint->offset);
}

static void placing_destroy(struct placing *placing)
{
	TAILQ_REMOVE(&placing->site->placings, placing, at_site);
	LIST_REMOVE(placing, of_breakpoint);
	free(placing);
}

/* It has the next point, which the caller uses up once all has gone well. NULL for no memory. */
static struct breakpoint *breakpoint_create(const char *symbol, uint64_t offset)
{
	size_t size = symbol ? strlen(symbol) + 1 : 0;
	struct breakpoint *breakpoint = calloc(1, sizeof(*breakpoint) + size);

	if (!breakpoint ||
	    !registry_add(&breakpoints, &breakpoint->point, (void *)(debugger.last_point + 1), 1)) {
		free(breakpoint);
		return NULL;
	}
	if (symbol) {
		breakpoint->has_symbol = true;
		breakpoint->offset = offset;
		memcpy(breakpoint->symbol, symbol, size);
		TAILQ_INSERT_TAIL(&with_symbols, breakpoint, with_symbols);
	}
	return breakpoint;
}

static void breakpoint_destroy(struct breakpoint *breakpoint)
{
	for (struct placing *placing = LIST_FIRST(&breakpoint->placings), *next; placing;
	     placing = next) {
		struct site *site = placing->site;

		next = LIST_NEXT(placing, of_breakpoint);
		placing_destroy(placing);
		if (!TAILQ_EMPTY(&site->placings))
			continue;
		/* This fails only on a GPU that is lost, where the code no longer matters. */
		put_code(site->code, site->word.start, &site->hidden, TRAP_SIZE);
		site_destroy(site);
	}
	if (breakpoint->has_symbol)
		TAILQ_REMOVE(&with_symbols, breakpoint, with_symbols);
	registry_remove(&breakpoints, &breakpoint->point);
	free(breakpoint);
}

void breakpoints_add_code(const struct loaded_code *code)
{
	for (struct breakpoint *each = TAILQ_FIRST(&with_symbols); each;
	     each = TAILQ_NEXT(each, with_symbols))
		if (place_by_symbol(each, code) != HSA_STATUS_SUCCESS)
			log_failure(HSALITE_LEVEL_WARNING, last_failure());
}

/* A breakpoint by address goes with its site. */
static void forget_site(struct site *site)
{
	for (struct placing *placing = TAILQ_FIRST(&site->placings), *next; placing;
	     placing = next) {
		struct breakpoint *breakpoint = placing->breakpoint;

		next = TAILQ_NEXT(placing, at_site);
		placing_destroy(placing);
		if (!breakpoint->has_symbol)
			breakpoint_destroy(breakpoint);
	}
	site_destroy(site);
}

void breakpoints_forget_code(const struct loaded_code *code)
{
	uint64_t start = (uintptr_t)code->base,
		 end = code->is_on_gpu ? start + code->object->image_size : start;

	for (struct site *site; (site = first_site_in(start, end));)
		forget_site(site);
	displace_forget_code();
}

bool breakpoints_remove(uint64_t point)
{
	bool found = false;

	for (struct breakpoint *breakpoint;
	     (breakpoint = point ? registry_find(&breakpoints, point) : registry_any(&breakpoints));
	     found = true)
		breakpoint_destroy(breakpoint);
	return found;
}

static hsa_status_t finish_setting(struct breakpoint *breakpoint, hsa_status_t status,
				   uint64_t *point)
{
	if (status == HSA_STATUS_SUCCESS)
		*point = ++debugger.last_point;
	else
		breakpoint_destroy(breakpoint);
	return status;
}

hsa_status_t hsalite_debug_break_at(hsalite_debug *session, uint64_t address, uint64_t *point)
{
	ENTER(session);
	REQUIRE_POINTER(point);

	struct breakpoint *breakpoint = breakpoint_create(NULL, 0);

	if (!breakpoint)
		return fail_for_memory("set a breakpoint");
	return finish_setting(breakpoint, place_at(breakpoint, uploaded_code_at(address), address),
			      point);
}

hsa_status_t hsalite_debug_break_at_symbol(hsalite_debug *session, const char *symbol,
					   uint64_t offset, uint64_t *point)
{
	ENTER(session);
	REQUIRE_POINTER(symbol);
	REQUIRE(offset % TRAP_SIZE == 0, "offset", "be a multiple of 4");
	REQUIRE_POINTER(point);

	struct breakpoint *breakpoint = breakpoint_create(symbol, offset);
	hsa_status_t status = HSA_STATUS_SUCCESS;

	if (!breakpoint)
		return fail_for_memory("set a breakpoint");
	for (const struct loaded_code *code = NULL; !status && (code = next_uploaded_code(code));)
		status = place_by_symbol(breakpoint, code);
	return finish_setting(breakpoint, status, point);
}
