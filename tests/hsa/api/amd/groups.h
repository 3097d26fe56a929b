/* The groups of tests in this program, one per file. Each returns its number of failures. */
#ifndef TESTS_API_AMD_GROUPS_H
#define TESTS_API_AMD_GROUPS_H

#include "hsa/api/common.h"
#include "hsa/api/handles.h"

int pool_tests(void);
int copy_tests(void);
int signal_tests(void);
int queue_tests(void);
int loader_tests(void);

#endif
