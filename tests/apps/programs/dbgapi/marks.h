/* What the kernel leaves in its registers and memory, for both debuggers to find. */
#ifndef HSALITE_TESTS_APPS_DBGAPI_MARKS_H
#define HSALITE_TESTS_APPS_DBGAPI_MARKS_H

#define ITEMS 128 /* in a group */

/* v40 and a3 have this, LDS has it at 4 * item, and scratch has its complement at v43. */
#define MARK(x, y, item) (0x4000000 + ((y) << 16) + ((x) << 8) + (item))

#define STEP_BIT 0x10000000  /* the loop's first instruction gives v41 the mark with this bit */
#define SCALAR_MARK 0x5ca1a7 /* s40 */
#define M0_MARK 0x1234
#define VCC_MARK 0x600dcc

#endif
