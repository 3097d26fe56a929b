/*
 * What each fuzz target defines. It is linked with libfuzzer.c by scripts/fuzz, and with
 * mutations.c as an ordinary test. A target runs on one thread.
 */
#ifndef HSALITE_TESTS_FUZZ_TARGET_H
#define HSALITE_TESTS_FUZZ_TARGET_H

#include "../loader/promises.h"

/*
 * Gives any bytes to one parser. Aborts if a promise breaks, and returns whether they were taken.
 */
input_check fuzz_target;

#endif
