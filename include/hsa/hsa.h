/*
 * The HSA 1.2 core runtime API, source and binary compatible with AMD's ROCr 6.3.3.
 *
 * Programs include this file; the declarations are in the topic headers below. Any thread may call
 * any function between hsa_init and the matching hsa_shut_down, but an object must not be destroyed
 * while another thread uses it.
 *
 * Two shapes recur. A *_get_info call writes one attribute, whose type stands beside its
 * enumerator. An *_iterate_* call stops at the first callback that returns anything but
 * HSA_STATUS_SUCCESS, and returns that status.
 */
#ifndef HSALITE_HSA_H
#define HSALITE_HSA_H

#include "hsa_agent.h"
#include "hsa_base.h"
#include "hsa_code_object.h"
#include "hsa_executable.h"
#include "hsa_memory.h"
#include "hsa_queue.h"
#include "hsa_signal.h"

#endif
