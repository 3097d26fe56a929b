/* The same calls for the kernel and for the host, whose printf says what the kernel's must. */
#define PRINT_FORMATS(lane)                                                                        \
	do {                                                                                       \
		printf("lane %u: %d %5d|%-5d|%+d %x %#o\n", lane, -7, 42, 42, 3, 0xbeefU, 8U);     \
		printf("lane %u: %lld %llu %zu %c%%\n", lane, -(1LL << 40), ~0ULL, sizeof(int),    \
		       'a' + (lane));                                                              \
		printf("lane %u: %f %.3e %g %10.2f\n", lane, (lane) + 0.5, 12345.678, 1e-5, -2.0); \
		printf("lane %u: %s|%10s|%.2s|%*d\n", lane, "text", "right", "cut", 6, 99);        \
	} while (0)
