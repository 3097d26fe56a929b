/* The table of AMD's loader extension, in its newest version. Constant. */
#ifndef HSALITE_RUNTIME_CODE_LOADER_EXTENSION_H
#define HSALITE_RUNTIME_CODE_LOADER_EXTENSION_H

#include <hsa/hsa_ven_amd_loader.h>

extern const hsa_ven_amd_loader_1_03_pfn_t loader_extension;

#endif
