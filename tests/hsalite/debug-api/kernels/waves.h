/* What the kernels of waves.hip and their tests agree on. */
#ifndef TESTS_DEBUG_KERNELS_WAVES_H
#define TESTS_DEBUG_KERNELS_WAVES_H

#define MARK "s_nop 11"

#define HELD_SGPR 0x12345678U /* in s20, which is inverted after MARK */
#define HELD_VGPR 1000U	      /* plus the lane, in v10 */
#define HELD_AGPR 2000U	      /* plus the lane, in a3 where there is one */
#define HELD_M0 0x4321U
#define HELD_VCC 0x5a5aU

struct held {
	unsigned sgpr, vgpr, agpr, scc, m0, vcc;
};

#define EXCHANGE_BLOCK 128U
/* In a grid of 2 by 3 by any number of groups, each row of two has words of its own. */
#define EXCHANGE_ROW(y, z) (((y) + 3 * (z)) * 2 * EXCHANGE_BLOCK)
#define NOBODY EXCHANGE_BLOCK /* no wave begins with this work-item */
#define FIRST_ADDEND 5U
#define KEPT(item) (0x10000U * ((item) + 1))
#define STAGED(group, item) (1000U * (group) + 7 * (item) + 3)

struct gate {
	unsigned has_started, is_open, has_passed;
};

#define NOWHERE 0x7000 /* below the lowest address that Linux maps */

#endif
