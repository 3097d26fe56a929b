/*
 * Stands in for libamd_smi.so.26, which Debian's rocrtst is linked with and Debian no longer has.
 * rocrtst uses it only to print clocks and temperatures, so every call may say that it cannot.
 */
#define STATUS_NOT_SUPPORTED 2 /* AMD SMI, amdsmi.h */

#define UNSUPPORTED(name)                    \
	int amdsmi_##name(void)              \
	{                                    \
		return STATUS_NOT_SUPPORTED; \
	}

UNSUPPORTED(get_clk_freq)
UNSUPPORTED(get_gpu_board_info)
UNSUPPORTED(get_gpu_fan_speed)
UNSUPPORTED(get_gpu_fan_speed_max)
UNSUPPORTED(get_gpu_id)
UNSUPPORTED(get_gpu_overdrive_level)
UNSUPPORTED(get_gpu_perf_level)
UNSUPPORTED(get_processor_handles)
UNSUPPORTED(get_processor_type)
UNSUPPORTED(get_socket_handles)
UNSUPPORTED(get_temp_metric)
UNSUPPORTED(init)
UNSUPPORTED(shut_down)
