/* The groups of tests in this program, one per file. Each returns its number of failures. */
#ifndef TESTS_API_STANDARD_GROUPS_H
#define TESTS_API_STANDARD_GROUPS_H

#include "hsa/api/common.h"

int compute_tests(void);
int loading_tests(void);
int signal_tests(void);
int queue_tests(void);

#endif
