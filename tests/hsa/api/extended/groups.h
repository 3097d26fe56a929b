/* The groups of tests in this program, one per file. Each returns its number of failures. */
#ifndef TESTS_API_EXTENDED_GROUPS_H
#define TESTS_API_EXTENDED_GROUPS_H

#include "hsa/api/common.h"

int batch_tests(void);
int cooperative_tests(void);
int deallocation_tests(void);
int described_queue_tests(void);

#endif
