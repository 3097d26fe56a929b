# Programs in the standard API. Each binary runs on hsalite and, as the control, on AMD's runtime.

# The kernels

function(api_kernel name source)
  hsalite_test_kernel(api-${name} kernels/${source} ${ARGN} OPTIONS -nogpulib
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/arguments.h
            ${CMAKE_CURRENT_SOURCE_DIR}/kernels/device.h)
  add_dependencies(api-kernels kernel-api-${name})
endfunction()

set(rdna_targets ${HSALITE_TARGETS})
list(FILTER rdna_targets INCLUDE REGEX "^gfx1")
set(v3_targets ${HSALITE_TARGETS})
list(REMOVE_ITEM v3_targets gfx942 gfx950 gfx1150 gfx1151 gfx1200 gfx1201) # newer than the last clang that writes V3

add_custom_target(api-kernels)
# clang 22 would turn a small array into a vector, and spill many copies of it.
api_kernel(compute compute.c OPTIONS -mllvm -disable-promote-alloca-to-vector)
api_kernel(compute-O0 compute.c OPTIONS -O0)
api_kernel(compute-wave64 compute.c OPTIONS -mwavefrontsize64 TARGETS ${rdna_targets})
api_kernel(external external.c OPTIONS -Wl,-z,undefs)
api_kernel(grid grid.c DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/grid.h)
api_kernel(small small.c)
api_kernel(small-2000 small.c OPTIONS -DADDEND=2000)
api_kernel(small-stripped small.c OPTIONS -Wl,--strip-all)
if(HSALITE_HAS_CLANG_15)
  api_kernel(small-v3 small.c OPTIONS -mcode-object-version=3 TARGETS ${v3_targets})
  api_kernel(small-v3-no-ecc small.c OPTIONS -mcode-object-version=3 --gpu gfx906:sramecc-
    TARGETS gfx906)
endif()
api_kernel(small-v4 small.c OPTIONS -mcode-object-version=4)
api_kernel(small-v6 small.c OPTIONS -mcode-object-version=6 -w) # clang 19 warns of V6 itself
api_kernel(small-generic small.c OPTIONS -w TARGETS gfx9-generic gfx10-3-generic gfx11-generic gfx12-generic)

# The programs. They name the runtime by its SONAME, and LD_LIBRARY_PATH picks one.

set(runtimes hsalite)
if(HSALITE_WITH_PEERS)
  list(APPEND runtimes rocr)
endif()

# Some of these ask about the link's atomics, as HIP does, and yet skip no kernel.
set(hsalite_environment
  HSALITE_TEST_RUNTIME=hsalite LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib/hsalite HSALITE_STRICT=0)
# ROCr finds the symbols of a stripped object only with LOADER_USE_DYNSYM.
set(rocr_environment
  HSALITE_TEST_RUNTIME=rocr LD_LIBRARY_PATH=${HSALITE_PEERS}/lib LOADER_USE_DYNSYM=1)

# Under Linux 6.1, which has no event age, ROCr hangs in a rare run. Only --full takes that risk.
if(HSALITE_TEST_LEVEL STREQUAL "all")
  set(rocr_options NO_PROFILES)
endif()

add_library(api-common OBJECT common.c handles.c)
target_link_libraries(api-common PUBLIC test-support)

function(api_program name)
  hsalite_test_program(api-${name} ${ARGN} LIBRARIES api-common test-support hsa-runtime64)
  # A RUNPATH yields to LD_LIBRARY_PATH; an RPATH would not.
  target_link_options(api-${name} PRIVATE LINKER:--enable-new-dtags)
  add_dependencies(api-${name} api-kernels)
endfunction()

# api_test(NAME SOURCES SOURCE... [KEYWORD OF hsalite_gpu_test...])
function(api_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg UNSAFE_ON_HARDWARE "" "SOURCES;SIMULATOR;NOT_IN;NOT_ON;ENVIRONMENT")
  api_program(${name} ${arg_SOURCES})
  set(options ${ARGN})
  list(REMOVE_ITEM options SOURCES ${arg_SOURCES})
  foreach(on IN LISTS runtimes)
    hsalite_gpu_test(${name}/${on} ${options} ${${on}_options}
      COMMAND $<TARGET_FILE:api-${name}> ENVIRONMENT ${${on}_environment})
  endforeach()
endfunction()

set(with_grid_barrier NOT_ON gfx1036) # whose firmware gets no global wave sync

api_test(standard SOURCES standard/main.c
  standard/compute.c standard/loading.c standard/queue.c standard/signal.c)
api_test(core SOURCES core/main.c
  core/code_object.c core/executable.c core/queue.c core/region.c core/signal.c core/system.c)
api_test(amd SOURCES amd/main.c amd/copy.c amd/loader.c amd/pool.c amd/queue.c amd/signal.c)
api_test(extended SOURCES extended/main.c
  extended/batch.c extended/cooperative.c extended/deallocation.c extended/described_queue.c
  NOT_IN chaos ${with_grid_barrier})
api_test(lifecycle SOURCES lifecycle.c)
# A gfx90c starts with XNACK on, and would then find the host's page.
api_test(fault SOURCES fault.c UNSAFE_ON_HARDWARE ENVIRONMENT HSA_XNACK=0)
api_test(two-gpus SOURCES two_gpus.c SIMULATOR --gpu <target> --gpu <target>)
api_test(cu-mask SOURCES cu_mask.c SIMULATOR --gpu <target> --gpu <target> NO_PROFILES
  NOT_ON gfx90c gfx1036) # which have too few CUs

# Without SDMA every copy falls back to kernels. ROCr has no such fallback for a box.
hsalite_gpu_test(amd/hsalite-without-sdma COMMAND $<TARGET_FILE:api-amd>
  ENVIRONMENT ${hsalite_environment} HSA_ENABLE_SDMA=0)

# The grid's barrier differs with the family, and several engines count a batch's copies down.
set(extended COMMAND $<TARGET_FILE:api-extended> ENVIRONMENT ${hsalite_environment} NO_PROFILES
  ${with_grid_barrier})
hsalite_gpu_test(extended/chaos ${extended} SIMULATOR --chaos 1)
hsalite_gpu_test(extended/no-atomics ${extended} SIMULATOR --no-pcie-atomics)
if(gfx942 IN_LIST HSALITE_TARGETS)
  hsalite_gpu_test(extended/instinct ${extended} TARGETS gfx90a gfx942)
endif()

hsalite_threaded_tests("^(standard|core|amd|extended|lifecycle|fault|two-gpus)/")
hsalite_quick_tests("^(standard|core|amd|lifecycle|fault)/hsalite/"
  api-standard api-core api-amd api-lifecycle api-fault)

# The two runtimes side by side

# The list of attributes is taken from the headers, so that none can be forgotten.
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/hsa/*.h)
list(FILTER headers EXCLUDE REGEX "loader\\.h$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(attribute_list)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\tHSA_[A-Z_]+_INFO_[A-Z0-9_]+ = [0-9]" names "${text}")
  list(TRANSFORM names REPLACE "\t([A-Z0-9_]+) .*" "ATTRIBUTE(\\1)\n")
  string(APPEND attribute_list ${names})
endforeach()
file(CONFIGURE OUTPUT attribute_list.h CONTENT "${attribute_list}")
api_program(attributes attributes/print.c)
target_include_directories(api-attributes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(NOT HSALITE_WITH_PEERS)
  return()
endif()

set(compare bash ${CMAKE_CURRENT_SOURCE_DIR}/attributes/compare.sh $<TARGET_FILE:api-attributes>
  ${PROJECT_BINARY_DIR}/lib/hsalite ${HSALITE_PEERS}/lib)
# No kernel gives both runtimes a queue on gfx1151, since they differ on its save area.
hsalite_gpu_test(attributes COMMAND ${compare} NOT_ON gfx950 gfx1151)
set(machines radeon-pro-vii rx7600xt-x2-no-atomics rx7900xtx-x5
  radeon-780m-laptop rx9070xt-and-ryzen)
set(their_targets gfx906 gfx1102 gfx1100 gfx1103 gfx1201)
foreach(machine target IN ZIP_LISTS machines their_targets)
  hsalite_gpu_test(attributes/${machine} COMMAND ${compare}
    TARGETS ${target} SIMULATOR --machine ${machine} NO_PROFILES)
endforeach()

# The variables that change which GPUs there are, and what they claim to be.
hsalite_gpu_test(attributes/reordered COMMAND ${compare} ENVIRONMENT ROCR_VISIBLE_DEVICES=1,0
  TARGETS gfx1102 SIMULATOR --gpu gfx906 --gpu gfx1102 NO_PROFILES)
hsalite_gpu_test(attributes/hidden COMMAND ${compare} ENVIRONMENT ROCR_VISIBLE_DEVICES=1,7,0
  TARGETS gfx1102 SIMULATOR --gpu gfx906 --gpu gfx1102 NO_PROFILES)
hsalite_gpu_test(attributes/overridden COMMAND ${compare}
  ENVIRONMENT HSA_OVERRIDE_GFX_VERSION_2=11.0.0
  TARGETS gfx1102 SIMULATOR --gpu gfx1102 --gpu gfx1102 NO_PROFILES)
hsalite_gpu_test(attributes/xnack COMMAND ${compare} ENVIRONMENT HSA_XNACK=1
  TARGETS gfx90a NO_PROFILES)

hsalite_host_test(exports COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh
  ${HSALITE_PEERS}/lib/libhsa-runtime64.so.1
  ${PROJECT_BINARY_DIR}/lib/hsalite/libhsa-runtime64.so.1 ${PROJECT_BINARY_DIR}/lib/libhsalite.so)
