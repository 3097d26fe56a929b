/* An output callback for tests. */
#include "hsalite/launch/output.h"

#include <string.h>

static void append(void *data, int stream, const char *text, size_t length)
{
	struct output *output = data;
	size_t *used = &output->length[stream - 1];

	if (length < sizeof(output->text[0]) - *used) {
		memcpy(output->text[stream - 1] + *used, text, length);
		*used += length;
	}
}

struct output *capture(hsalite_services *services)
{
	static struct output output;

	memset(&output, 0, sizeof(output));
	assert_ok(hsalite_services_set_output(services, append, &output));
	return &output;
}

bool was_launched(hsalite_gpu *gpu, hsa_status_t status)
{
	if (!in_profile("no-pcie-atomics")) {
		assert_ok(status);
		return true;
	}
	assert_status(status, HSALITE_STATUS_NO_PCIE_ATOMICS);
	assert_status(hsalite_wait(gpu, 0), HSALITE_STATUS_NO_PCIE_ATOMICS);
	return false;
}

bool wait_for_trap(hsalite_gpu *gpu, const char *kernel)
{
	if (!traps_are_reported()) {
		assert_status(hsalite_wait(gpu, 200000000), HSALITE_STATUS_TIMEOUT);
		assert_message(kernel);
		assert_message("does not report a wave that has trapped");
		assert_message("Linux 6.5 and newer do, so try");
		return false;
	}
	assert_status(hsalite_wait(gpu, PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
	assert_message(kernel);
	assert_message("a wave trapped");
	return true;
}

/* With traps off and an old driver, all that tells of the assert is its message. */
void wait_for_assert(hsalite_gpu *gpu, const char *kernel)
{
	bool has_traps_off = strstr(required_variable("HSALITE_TEST_TARGET"), "gfx110");

	assert_status(hsalite_wait(gpu, PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
	assert_message(kernel);
	assert_message(has_traps_off && in_profile("linux-6.1") ? "an assert failed"
								: "a wave trapped");
}
