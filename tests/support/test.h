/*
 * cmocka with the headers that it needs before it. Its assertions, and so every helper in this
 * folder, are for the thread that runs the test.
 */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* cmocka leaves a test by longjmp without declaring so. The abort tells compilers and analysers. */
#define fail_test(...) (print_error(__VA_ARGS__), print_error("\n"), fail(), abort())

/* Skips the test, and says why. */
#define skip_because(reason) (print_message("%s\n", reason), skip(), abort())

#endif
