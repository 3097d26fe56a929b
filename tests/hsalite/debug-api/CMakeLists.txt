# hsalite/debug.h, the samples that use it, and what a debugger outside the process finds.

set(shared ${CMAKE_CURRENT_SOURCE_DIR}/kernels/waves.h)
hsalite_test_kernel(debug-waves kernels/waves.hip DEPENDS ${shared})
hsalite_test_kernel(debug-waves-wave64 kernels/waves.hip DEPENDS ${shared}
  OPTIONS -mwavefrontsize64 TARGETS gfx1102)

add_library(debug-rig OBJECT listing.c rig.c)
target_link_libraries(debug-rig PUBLIC test-support hsalite)

# debug_test(NAME [KEYWORD OF hsalite_gpu_test...])
function(debug_test name)
  hsalite_test_program(debug-${name} ${name}.c
    LIBRARIES debug-rig runtime-fixture test-support hsalite)
  add_dependencies(debug-${name} kernel-debug-waves kernel-debug-waves-wave64)
  hsalite_gpu_test(${name} COMMAND $<TARGET_FILE:debug-${name}> UNSAFE_ON_HARDWARE
    ${ARGN})
endfunction()

debug_test(session)
debug_test(state)
debug_test(control)
debug_test(exceptions)
debug_test(dispatches)
debug_test(lanes)
target_link_libraries(debug-lanes PRIVATE hsalite-source)
debug_test(two_gpus SIMULATOR --gpu <target> --gpu <target>)

foreach(name state control)
  hsalite_gpu_test(${name}/wave64 COMMAND $<TARGET_FILE:debug-${name}>
    TARGETS gfx1102 ENVIRONMENT HSALITE_TEST_WAVE64=1 UNSAFE_ON_HARDWARE)
endforeach()
# Interrupts that come late meet a session that has ended.
hsalite_gpu_test(session/late-interrupts COMMAND $<TARGET_FILE:debug-session>
  SIMULATOR --vary wakeups NO_PROFILES)
hsalite_gpu_test(dispatches/late-index COMMAND $<TARGET_FILE:debug-dispatches>
  SIMULATOR --vary late-index TARGETS gfx906 NO_PROFILES)
# The other families of trap handlers are not left to the sample of the matrix.
if("gfx942" IN_LIST HSALITE_TARGETS)
  foreach(name state control exceptions lanes)
    hsalite_gpu_test(${name}/families COMMAND $<TARGET_FILE:debug-${name}>
      TARGETS gfx942 gfx1030 gfx1201 NO_PROFILES UNSAFE_ON_HARDWARE)
  endforeach()
endif()

hsalite_threaded_tests("^(session|control|exceptions|dispatches|two_gpus)/")
hsalite_quick_tests("^(session|control|state)/gfx" debug-session debug-control debug-state)

# The samples

hsalite_test_kernel(debug-hot_loop ${PROJECT_SOURCE_DIR}/samples/11-debugger/hot_loop.hip)
hsalite_test_program(debug-samples samples.c listing.c
  LIBRARIES runtime-fixture test-support hsalite)
add_dependencies(debug-samples kernel-debug-hot_loop sample-profile sample-trace)
hsalite_gpu_test(samples COMMAND $<TARGET_FILE:debug-samples> ${PROJECT_BINARY_DIR}/samples
  UNSAFE_ON_HARDWARE)

# Programs in the standard API, which run on hsalite and, as the control, on AMD's runtime

foreach(name outside loads crash)
  hsalite_test_program(debug-${name} ${name}.c LIBRARIES test-support hsa-runtime64 ${CMAKE_DL_LIBS})
  # A RUNPATH yields to LD_LIBRARY_PATH; an RPATH would not.
  target_link_options(debug-${name} PRIVATE LINKER:--enable-new-dtags)
  add_dependencies(debug-${name} kernel-debug-waves)
endforeach()
set(embedded ${HSALITE_KERNEL_DIR}/gfx1102/debug-waves.co)
set_source_files_properties(loads.c PROPERTIES OBJECT_DEPENDS ${embedded}
  COMPILE_DEFINITIONS EMBEDDED_FILE="${embedded}")

# Core files. Each family saves its waves in its own way, and gfx90a records less outside debug mode.
set(families ${HSALITE_MAIN_TARGETS})
set(amds_runtime)
if(HSALITE_WITH_PEERS)
  list(APPEND families gfx908 gfx90a gfx942 gfx1030 gfx1201)
  set(amds_runtime ${HSALITE_PEERS}/lib)
endif()
if(HSALITE_TEST_LEVEL STREQUAL "full")
  set(families ${HSALITE_TARGETS})
endif()
hsalite_test_program(debug-cores cores.c
  LIBRARIES debug-rig runtime-fixture test-support hsalite ${CMAKE_DL_LIBS})
add_dependencies(debug-cores debug-crash)
hsalite_gpu_test(cores COMMAND $<TARGET_FILE:debug-cores> $<TARGET_FILE:debug-crash> ${amds_runtime}
  TARGETS ${families} NO_PROFILES NOT_IN linux-6.1 UNSAFE_ON_HARDWARE)

function(outside_tests runtime libraries)
  set(environment HSALITE_TEST_RUNTIME=${runtime} LD_LIBRARY_PATH=${libraries})
  set(families gfx906 gfx942 gfx1030 gfx1102 gfx1151 gfx1201)
  if(NOT HSALITE_WITH_PEERS)
    set(families ${HSALITE_MAIN_TARGETS})
  endif()
  hsalite_gpu_test(outside/${runtime} COMMAND $<TARGET_FILE:debug-outside>
    ENVIRONMENT ${environment} TARGETS ${families} NO_PROFILES NOT_IN linux-6.1
    UNSAFE_ON_HARDWARE)
  if(HSALITE_WITH_PEERS) # gdb is installed with them
    hsalite_gpu_test(link-map/${runtime} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/link_map.sh
      gdb_follows_each_code_object $<TARGET_FILE:debug-loads>
      ENVIRONMENT ${environment} TARGETS gfx1102 NO_PROFILES UNSAFE_ON_HARDWARE)
  endif()
endfunction()

outside_tests(hsalite ${PROJECT_BINARY_DIR}/lib/hsalite)
if(HSALITE_WITH_PEERS)
  outside_tests(rocr ${HSALITE_PEERS}/lib)
endif()
