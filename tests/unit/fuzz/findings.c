/* Inputs with which libFuzzer has broken a parser, each cut down to what matters. */
#include "inputs.h"
#include "support/test.h"
#include "trap/saved_waves.h"

static bool note_lds_size(const struct saved_wave *wave, void *sizes)
{
	*(uint32_t *)sizes += wave->lds_size;
	return true;
}

/* The words of a gfx11 control stack are those of ROCdbgapi, src/architecture.cpp. */
static void a_later_wave_cannot_claim_more_lds_than_its_group_saved(void **state)
{
	const uint32_t sizes = 1U << 31, first_wave = 1 << 12, lds_granule = 1 << 10;
	struct {
		struct save_area_header header;
		uint32_t stack[8];
		uint32_t lds[128];
		uint32_t waves[2][16 + 16 + 128 + 4 * 64]; /* ttmps, hardware, SGPRs and 4 VGPRs */
	} area = {
		{ sizeof(area.header), sizeof(area.stack), sizeof(area),
		  sizeof(area.lds) + sizeof(area.waves) },
		.stack = { 0, 0, sizes | lds_granule, 0, first_wave, sizes | 255 * lds_granule },
	};
	uint32_t total = 0;

	(void)state;
	assert_true(saved_waves_visit(save_format_of(110002), &area, sizeof(area), note_lds_size,
				      &total));
	assert_int_equal(total, 2 * sizeof(area.lds));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_later_wave_cannot_claim_more_lds_than_its_group_saved),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
