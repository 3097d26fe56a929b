/*
 * Reads HSA_CU_MASK, with which a scheduler shares out a GPU's compute units. The syntax is that of
 * ROCr, core/util/flag.cpp: sets such as "0,2:0-7,16-23" or "1:0xff00", with ';' between them.
 */
#include "runtime/agent/withheld_cus.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/base/api.h"
#include "runtime/base/environment.h"
#include "runtime/base/log.h"

#define MASK_BITS (MAX_CU_MASK_WORDS * 32)
#define EVEN_BITS 0x55555555U
#define NOT_A_LIST "it has something other than numbers and ranges with commas between them"

/* A number beyond these masks stands for nothing on any machine, and is left out. */
struct cu_set {
	uint32_t gpus[MAX_CU_MASK_WORDS], cus[MAX_CU_MASK_WORDS];
};

uint32_t existing_cus(const struct agent *gpu, uint32_t word)
{
	uint32_t cus = word < MAX_CU_MASK_WORDS ? gpu->node->cus : 0;

	if (cus <= word * 32)
		return 0;
	return UINT32_MAX >> (32 - min(cus - word * 32, 32));
}

bool has_any_cu(const uint32_t mask[MAX_CU_MASK_WORDS])
{
	for (size_t i = 0; i < MAX_CU_MASK_WORDS; i++)
		if (mask[i])
			return true;
	return false;
}

bool splits_a_pair(const struct agent *gpu, const uint32_t mask[MAX_CU_MASK_WORDS])
{
	for (size_t i = 0; i < MAX_CU_MASK_WORDS; i++)
		if ((mask[i] ^ mask[i] >> 1) & EVEN_BITS)
			return family_of(gpu)->pairs_cus;
	return false;
}

static bool has_bit(const uint32_t *mask, size_t bit)
{
	return mask[bit / 32] >> bit % 32 & 1;
}

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return true;
}

/* The parsers return what is wrong, or NULL. This one reads "0,2-4" up to the character `end`. */
static const char *parse_list(const char *text, char end, uint32_t *mask)
{
	do {
		unsigned long first, last;

		if (!take_number(&text, &first))
			return NOT_A_LIST;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_number(&text, &last))
				return NOT_A_LIST;
		}
		if (last < first)
			return "one of its ranges runs backwards";
		for (; first <= last && first < MASK_BITS; first++) {
			if (has_bit(mask, first))
				return "it lists a number twice";
			mask[first / 32] |= 1U << first % 32;
		}
		text += *text == ',';
	} while (*text != end);
	return NULL;
}

static const char *parse_hex(const char *digits, uint32_t *mask)
{
	size_t count = strlen(digits);

	if (strspn(digits, "0123456789abcdefABCDEF") != count)
		return "its mask has something other than hexadecimal digits after the 0x";
	if (strspn(digits, "0") == count)
		return "its mask has no CU, and only ROCR_VISIBLE_DEVICES can hide a GPU";
	for (size_t i = 0; i < count && i < MASK_BITS / 4; i++) {
		const char digit[] = { digits[count - 1 - i], '\0' };

		mask[i / 8] |= (uint32_t)strtoul(digit, NULL, 16) << i % 8 * 4;
	}
	return NULL;
}

/* `named` collects the GPUs of the sets so far. */
static const char *parse_set(const char *text, struct cu_set *set, uint32_t *named)
{
	const char *colon = strchr(text, ':');

	if (!colon || strchr(colon + 1, ':'))
		return "it needs one colon, between the GPUs and their CUs";

	const char *cus = colon + 1;
	const char *problem = parse_list(text, ':', set->gpus);

	if (problem)
		return problem;
	for (size_t i = 0; i < MAX_CU_MASK_WORDS; i++) {
		if (named[i] & set->gpus[i])
			return "an earlier set names one of its GPUs";
		named[i] |= set->gpus[i];
	}
	return strncasecmp(cus, "0x", 2) ? parse_list(cus, '\0', set->cus)
					 : parse_hex(cus + 2, set->cus);
}

/* A queue without CUs would never finish a kernel, so the GPU then keeps them all. */
static void confine_gpu(struct agent *gpu, const struct cu_set *set, const char *text)
{
	uint32_t allowed[MAX_CU_MASK_WORDS];
	int count = 0;

	for (uint32_t i = 0; i < MAX_CU_MASK_WORDS; i++) {
		allowed[i] = set->cus[i] & existing_cus(gpu, i);
		count += __builtin_popcount(allowed[i]);
	}
	if (!count) {
		log_warning(
			"ignoring \"%s\" in HSA_CU_MASK for %s: it lists none of that GPU's CUs\n"
			"Give numbers from 0 to %u",
			escape(text).text, gpu->label, gpu->node->cus - 1);
	} else if (splits_a_pair(gpu, allowed)) {
		log_warning(
			"ignoring \"%s\" in HSA_CU_MASK for %s: its CUs work in pairs\nList both "
			"of 2n and 2n+1, or neither",
			escape(text).text, gpu->label);
	} else {
		for (uint32_t i = 0; i < MAX_CU_MASK_WORDS; i++)
			gpu->withheld_cus[i] = existing_cus(gpu, i) & ~allowed[i];
		log_step("HSA_CU_MASK leaves %s %d of its CUs", gpu->label, count);
	}
}

static void confine_gpus(const struct cu_set *set, const char *text)
{
	size_t count = 0;
	bool names_any = false;

	for (; gpu_at(count); count++)
		if (has_bit(set->gpus, count)) {
			confine_gpu(gpu_at(count), set, text);
			names_any = true;
		}
	if (count && !names_any)
		log_warning(
			"ignoring \"%s\" in HSA_CU_MASK: it names no GPU\nGive an index below %zu: "
			"only the visible GPUs count, from 0",
			escape(text).text, count);
}

/* Spaces count nowhere in this variable. Returns NULL if the host is out of memory. */
static char *copy_without_padding(const char *text)
{
	char *copy = calloc(strlen(text) + 1, 1);

	for (char *end = copy; copy && *text; text++)
		if (!strchr(VALUE_PADDING, *text))
			*end++ = *text;
	return copy;
}

hsa_status_t withheld_cus_read(void)
{
	const char *variable = getenv("HSA_CU_MASK");
	uint32_t named[MAX_CU_MASK_WORDS] = { 0 };

	if (!variable)
		return HSA_STATUS_SUCCESS;

	char *sets = copy_without_padding(variable);

	if (!sets)
		return fail_for_memory("read HSA_CU_MASK");
	for (char *rest = sets; rest && *rest;) {
		const char *text = strsep(&rest, ";");
		struct cu_set set = { 0 };
		const char *problem = parse_set(text, &set, named);

		if (problem) {
			log_warning(
				"ignoring HSA_CU_MASK from the set \"%s\" on: %s\nWrite sets of GPUs "
				"and their CUs, as in 0:0-7,16-23;1,2:0xff",
				escape(text).text, problem);
			break;
		}
		confine_gpus(&set, text);
	}
	free(sets);
	return HSA_STATUS_SUCCESS;
}
