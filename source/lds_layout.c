/*
 * Works out where a kernel has its __shared__ variables. DWARF does not say: clang 19 gives them
 * all the address 0, and clang 22 gives none. But LLVM lays them out by fixed rules
 * (AMDGPULowerModuleLDSPass.cpp, Support/OptimizedStructLayout.cpp), and the kernel's descriptor
 * has the size of the result.
 *
 * What is open is which variables the kernel has, and which of those lie in the block that several
 * kernels have in common. So every choice is tried, and an address counts only if all choices that
 * give the right size agree on it.
 */
#include "source/code.h"
#include "source/types.h"

#define MAX_STEPS 2000000
#define OLDEST_ORDERING_CLANG 19 /* clang 15 orders the variables of a block otherwise */
#define MAX_VARIABLES 256
#define MAX_NATURAL_ALIGNMENT 16

enum block {
	ABSENT,
	COMMON_BLOCK, /* it comes first */
	KERNELS_BLOCK,
};

struct lds_variable {
	const char *symbol;
	uint64_t size, alignment, order;
	bool is_own;	    /* it is declared in the kernel */
	bool may_be_common; /* a function that several kernels call may use it */
	bool is_wanted;
	enum block block;
	bool is_placed;
	uint64_t address;
};

struct lds_place {
	bool is_certain;
	uint64_t address;
};

struct layout_search {
	struct pool pool;
	struct code *code;
	const struct function *kernel;
	Dwarf_Die wanted;
	LIST_OF(struct lds_variable) variables; /* in the order in which LLVM prefers them */
	uint64_t size, steps, fits;
	bool knows_order;
	bool own_may_be_absent, is_doubtful;
	bool wanted_is_local; /* then its function is running, which speaks for its presence */
	uint64_t address;
};

/* Which variables are in LDS */

static int note_first_of_two(Dwarf_Attribute *attribute, void *first)
{
	unsigned name = dwarf_whatattr(attribute);

	if (name != DW_AT_type && name != DW_AT_decl_file)
		return DWARF_CB_OK;
	*(unsigned *)first = name;
	return DWARF_CB_ABORT;
}

static bool has_const_type(Dwarf_Die die)
{
	return die_reference(die, DW_AT_type, &die) && dwarf_tag(&die) == DW_TAG_const_type;
}

bool is_unplaced_shared(Dwarf_Die variable)
{
	Dwarf_Attribute attribute, address;
	unsigned first = 0;
	Dwarf_Addr value;
	Dwarf_Op *ops;
	size_t count;

	/*
	 * With no location, only LLVM's order of attributes tells a static variable from a local.
	 */
	dwarf_getattrs(&variable, note_first_of_two, &first, 0);
	if (first != DW_AT_type || !dwarf_hasattr(&variable, DW_AT_name) ||
	    dwarf_hasattr(&variable, DW_AT_artificial))
		return false;
	if (!dwarf_attr(&variable, DW_AT_location, &attribute))
		return !dwarf_hasattr(&variable, DW_AT_const_value) &&
		       !dwarf_hasattr(&variable, DW_AT_declaration) && !has_const_type(variable);
	if (dwarf_getlocation(&attribute, &ops, &count) || count != 4 ||
	    !is_local_space((uint64_t)ops[1].atom - DW_OP_lit0))
		return false;
	if (ops[0].atom == DW_OP_addr)
		return ops[0].number == 0;
	return dwarf_getlocation_attr(&attribute, ops, &address) == 0 &&
	       dwarf_formaddr(&address, &value) == 0 && value == 0;
}

/* The name that the variable had in the compiler, by which equals are ordered. */
static const char *symbol_of(struct pool *pool, struct shared_variable variable)
{
	const char *name = die_name(variable.die), *linkage = die_linkage_name(variable.die);
	Dwarf_Die unit;

	if (linkage || !variable.function.addr)
		return linkage ? linkage : name;

	const char *function = die_name(variable.function);
	int language = dwarf_srclang(dwarf_diecu(&variable.die, &unit, NULL, NULL));

	if (language == DW_LANG_OpenCL || language == DW_LANG_C99 || language == DW_LANG_C11)
		return pool_text(pool, "%s.%s", function, name);
	linkage = die_linkage_name(variable.function);
	if (linkage && !strncmp(linkage, "_Z", 2))
		return pool_text(pool, "_ZZ%sE%zu%s", linkage + 2, strlen(name), name);
	return pool_text(pool, "_ZZ%zu%sE%zu%s", strlen(function), function, strlen(name), name);
}

/* LLVM raises it to suit the widest access that the size allows. */
static uint64_t alignment_of(Dwarf_Die variable, const struct type *type)
{
	uint64_t asked = die_number(variable, DW_AT_alignment, type->alignment), alignment = 1;

	while (alignment < UINT32_MAX &&
	       (alignment < asked || (alignment < type->size && alignment < MAX_NATURAL_ALIGNMENT)))
		alignment *= 2;
	return alignment;
}

static const struct code_symbol *kernel_of(const struct code *code, Dwarf_Die function,
					   struct pool *pool)
{
	const char *linkage = die_linkage_name(function);

	return code_object_find(code->object, pool_text(pool, "%s" KERNEL_SUFFIX,
							linkage ? linkage : die_name(function)));
}

/* The most that two kernels can have in common. */
static uint64_t largest_other_size(const struct code *code, const struct code_symbol *kernel)
{
	uint64_t largest = 0;

	for (size_t i = 0; i < code->object->symbol_count; i++)
		if (&code->object->symbols[i] != kernel &&
		    code->object->symbols[i].group_segment_size > largest)
			largest = code->object->symbols[i].group_segment_size;
	return largest;
}

static int compare_variables(const void *left, const void *right)
{
	const struct lds_variable *a = left, *b = right;
	int order = strcmp(a->symbol, b->symbol);

	if (a->alignment != b->alignment)
		return a->alignment > b->alignment ? -1 : 1;
	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	return order ? order : (a->order > b->order) - (a->order < b->order);
}

static void list_variables(struct layout_search *search)
{
	const hsalite_lines *lines = search->code->lines;
	uint64_t most_in_common = largest_other_size(search->code, search->kernel->kernel);

	for (size_t i = 0; i < lines->shared.count; i++) {
		struct shared_variable shared = lines->shared.items[i];
		const struct code_symbol *owner =
			shared.function.addr
				? kernel_of(search->code, shared.function, &search->pool)
				: NULL;

		if (owner && owner != search->kernel->kernel)
			continue;

		const struct type *type = type_of(&search->pool, shared.die);
		struct lds_variable variable = {
			.symbol = symbol_of(&search->pool, shared),
			.size = type->size,
			.alignment = alignment_of(shared.die, type),
			.order = i,
			.is_own = owner,
			.may_be_common = !owner && type->size <= most_in_common,
			.is_wanted = shared.die.addr == search->wanted.addr,
		};

		if (variable.is_wanted)
			search->wanted_is_local = shared.function.addr;
		if (variable.size && variable.size <= search->size)
			LIST_ADD(&search->pool, search->variables, variable);
	}
	if (search->variables.count)
		qsort(search->variables.items, search->variables.count, sizeof(struct lds_variable),
		      compare_variables);
}

/* Trying the choices */

static uint64_t align_up(uint64_t address, uint64_t alignment)
{
	return address + -address % alignment;
}

/* The next variable is always the first of those that need the least padding. Returns the end. */
static uint64_t lay_out_block(struct layout_search *search, enum block block, uint64_t start)
{
	for (uint64_t end = 0;;) {
		struct lds_variable *best = NULL;

		search->steps += search->variables.count;
		for (size_t i = 0; i < search->variables.count; i++) {
			struct lds_variable *next = &search->variables.items[i];

			if (next->block == block && !next->is_placed &&
			    (!best ||
			     align_up(end, next->alignment) < align_up(end, best->alignment)))
				best = next;
		}
		if (!best)
			return start + end;
		if (!end)
			start = align_up(start, best->alignment);
		end = align_up(end, best->alignment);
		best->address = start + end;
		best->is_placed = true;
		end += best->size;
	}
}

/* The size is rounded up for what follows: the end of the block, or `extern __shared__`. */
static bool gives_size(uint64_t end, uint64_t size)
{
	for (uint64_t alignment = 1; alignment <= MAX_NATURAL_ALIGNMENT; alignment *= 2)
		if (align_up(end, alignment) == size)
			return true;
	return false;
}

static void judge_choice(struct layout_search *search)
{
	const struct lds_variable *wanted = NULL;
	size_t counts[KERNELS_BLOCK + 1] = { 0 };

	for (size_t i = 0; i < search->variables.count; i++) {
		struct lds_variable *variable = &search->variables.items[i];

		variable->is_placed = false;
		counts[variable->block]++;
		wanted = variable->is_wanted && variable->block != ABSENT ? variable : wanted;
	}

	uint64_t common_end = lay_out_block(search, COMMON_BLOCK, 0);

	if (!gives_size(lay_out_block(search, KERNELS_BLOCK, common_end), search->size))
		return;
	if (!wanted ||
	    (!search->knows_order && (counts[COMMON_BLOCK] > 1 || counts[KERNELS_BLOCK] > 1)) ||
	    (search->fits++ && wanted->address != search->address))
		search->is_doubtful = true;
	else
		search->address = wanted->address;
}

static void try_choices(struct layout_search *search, size_t index, uint64_t used)
{
	search->is_doubtful |= ++search->steps > MAX_STEPS;
	if (search->is_doubtful || used > search->size)
		return;
	if (index == search->variables.count) {
		judge_choice(search);
		return;
	}

	struct lds_variable *variable = &search->variables.items[index];
	bool is_expected = variable->is_own || (variable->is_wanted && search->wanted_is_local);

	for (enum block block = ABSENT; block <= KERNELS_BLOCK; block++) {
		if ((block == ABSENT && is_expected && !search->own_may_be_absent) ||
		    (block == COMMON_BLOCK && !variable->may_be_common))
			continue;
		variable->block = block;
		try_choices(search, index + 1, used + (block == ABSENT ? 0 : variable->size));
	}
}

/* Where the kernel's own variables leave no room for another, that need not be tried. */
static void drop_what_cannot_fit(struct layout_search *search)
{
	uint64_t own = 0;
	size_t kept = 0;

	for (size_t i = 0; i < search->variables.count; i++)
		own += search->variables.items[i].is_own ? search->variables.items[i].size : 0;
	if (own > search->size)
		return;
	for (size_t i = 0; i < search->variables.count; i++)
		if (search->variables.items[i].is_own ||
		    search->variables.items[i].size <= search->size - own)
			search->variables.items[kept++] = search->variables.items[i];
	search->variables.count = kept;
}

static void search_layouts(void *data)
{
	struct layout_search *search = data;

	search->knows_order = clang_version_of(search->wanted) >= OLDEST_ORDERING_CLANG;
	list_variables(search);
	drop_what_cannot_fit(search);
	search->is_doubtful = search->variables.count > MAX_VARIABLES;
	try_choices(search, 0, 0);
	if (search->fits)
		return;
	/* The compiler has dropped one that is not used. */
	search->own_may_be_absent = true;
	try_choices(search, 0, 0);
}

bool lds_address_of(struct code *code, struct function *kernel, Dwarf_Die variable,
		    uint64_t *address)
{
	struct lds_place *place = map_find(&kernel->lds_places, (uintptr_t)variable.addr);

	if (!place) {
		struct layout_search search = { .code = code,
						.kernel = kernel,
						.wanted = variable,
						.size = kernel->kernel->group_segment_size };
		bool is_done = attempt(search_layouts, &search) == HSA_STATUS_SUCCESS;

		pool_free(&search.pool);
		place = pool_take(&code->pool, sizeof(*place));
		*place = (struct lds_place){ is_done && search.fits && !search.is_doubtful,
					     search.address };
		map_add(&code->pool, &kernel->lds_places, (uintptr_t)variable.addr, place);
	}
	*address = place->address;
	return place->is_certain;
}
